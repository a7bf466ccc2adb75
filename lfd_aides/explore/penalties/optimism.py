"""Figures of a fit to one input x, and of its optimism on coin flips, shuffles and readings."""

from collections.abc import Callable
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.polynomial.legendre import Legendre, legvander
from numpy.random import Generator, default_rng

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, call
from lfd_aides.figures import Figure, Panel, Slider, Trials, look
from lfd_aides.penalties import ridge_permutation_penalty

Draw = Callable[..., tuple[Array, Array, Any]]  # returns targets, weights and their optimism

_DRAWS = [*range(1, 13), 15, 20, 25, 30, 40, 50, 75, 100, 150, 200, 300, 400]
_FIT = look.key("fit g", line="-")


def random_signs(x: Array, experiment: Draw) -> Figure:
    """Polynomials fitted to random targets at the inputs x. `experiment(rng, Z)` is one draw."""
    x, orders = np.array(x), Slider("order", "Order Q", range(16), 5)

    def all_draws(rng: Generator, order: int) -> tuple[Any, ...]:
        """Return the targets of every draw, their weights, and their optimism."""
        Z = _features(x, order)
        return tuple(zip(*(experiment(rng, Z) for _ in range(_DRAWS[-1])), strict=True))

    runs = Trials(all_draws, orders, trials=1)
    ((optimism,),) = runs.results.values()  # [order, draw]

    def draw(fit: Axes, history: Axes, draws: int, order: int) -> str:
        targets, w = (part[draws - 1] for part in runs.first(order))
        look.points(fit, np.c_[x, targets])
        fit.plot(*Legendre(w, domain=(x.min(), x.max())).linspace(150), color=look.INK)
        counts, each = np.arange(1, draws + 1), optimism[order, :draws]
        history.axhline(0, color=look.GREY, lw=0.8)
        look.points(history, np.c_[counts, each], look.SKY, ms=4.5, mew=0, zorder=1)
        look.rings(history, (draws, each[-1]), ms=9)
        history.plot(counts, each.cumsum() / counts, color=look.RED, lw=2.5)
        return (
            f"On draw {draws}, the fit of order {order} has an optimism of {each[-1]:z.3f}. "
            f"The mean so far is {each.mean():z.3f}."
        )

    keys = [look.key("this draw's targets", look.BLUE, "o"), _FIT]
    fit = _over(x, "The newest draw", runs.first(0)[0], keys, "random target")
    # Room below 0, or the axis would say which sign to expect.
    limits = (0.8, 500), look.around([*optimism.flat, -0.3 * optimism.max()])
    keys = [look.key("a draw", look.SKY, "o"), look.key("mean", look.RED, line="-")]
    labels = "Draw by draw", "number of draws", "optimism, E_out − E_in"
    history = Panel(*labels, *limits, xlog=True, xticks=[1, 10, 100], legend=keys)
    controls = [Slider("draws", "Number of draws", _DRAWS), orders]
    presets = {f"All draws, order {Q}": {"draws": 400, "order": Q} for Q in (0, 5, 9)}
    return Figure("Fitting random targets", controls, [fit, history], draw, presets)


def _on_a_shuffle(rng: Generator, Z: Array, y: Array) -> tuple[Array, Array, Any]:
    """Return a shuffle of y, the least-squares weights for it, and the optimism of that fit."""
    shuffled = rng.permutation(y)
    w = np.linalg.lstsq(Z, shuffled, rcond=None)[0]
    return shuffled, w, 2 * np.mean((shuffled - y.mean()) * (Z @ w - y.mean()))


def shuffled_targets(x: Array, y: Array, experiment: Draw = _on_a_shuffle) -> Figure:
    """Polynomials fitted to shuffles of y. `experiment(rng, Z, y)` is one draw."""
    x, y = np.array(x), np.array(y)
    plain = random_signs(x, lambda rng, Z: experiment(rng, Z, y))

    def draw(fit: Axes, history: Axes, draws: int, order: int) -> str:
        exact = ridge_permutation_penalty(_features(x, order), y)
        E_in = np.mean((Legendre.fit(x, y, order)(x) - y) ** 2)
        look.points(fit, np.c_[x, y], look.FAINT, "s", ms=5, zorder=1)
        history.axhline(exact, color=look.INK, ls="--", lw=1.5)
        return (
            f"{plain.draw(fit, history, draws, order)} For least squares, the exact permutation "
            f"penalty is {exact:.3f}. On the real targets E_in is {E_in:.3f}, so the estimate of "
            f"E_out is {E_in + exact:.3f}."
        )

    fit, history = plain.panels
    panels = [
        replace(fit, ylabel="target y", legend=[*fit.legend, look.key("real", look.FAINT, "s")]),
        replace(history, legend=[*history.legend, look.key("exact, for least squares", line="--")]),
    ]
    controls = [Slider("draws", "Number of draws", _DRAWS, 5), plain.controls[1]]
    return Figure("Fitting shuffles", controls, panels, draw, plain.presets)


def real_optimism(x: Array, f: Array, sigma: float, experiment: Callable[..., Any]) -> Figure:
    """Many noisy readings of the values f. `experiment(rng, Z, f, sigma)` scores each data set."""
    x, f, orders = np.array(x), np.array(f), Slider("order", "Order Q", range(7), 5)
    sigmas = Slider("sigma", "Noise σ", sigma * np.array([0.1, 0.25, 0.5, 1, 1.5]), sigma, "{:.3g}")

    def all_data_sets(rng: Generator, order: int, sigma: float) -> Any:
        return experiment(rng, _features(x, order), f, sigma)

    runs = Trials(all_data_sets, orders, sigmas, trials=1)
    scores = {name: np.moveaxis(found[0], -1, 0) for name, found in runs.results.items()}
    styles = [(look.INK, "-"), (look.RED, "--"), (look.GREEN, "-."), (look.PURPLE, ":")]
    curves = look.Curves(orders, scores, by=[sigmas], styles=styles, traced=True)
    noise, grid = default_rng(0).normal(size=(len(x), 12)), np.linspace(x.min(), x.max(), 150)

    def draw(fits: Axes, means: Axes, order: int, sigma: float) -> str:
        w = np.linalg.pinv(_features(x, order)) @ (f[:, None] + sigma * noise)
        fits.plot(grid, _features(grid, order) @ w, color=look.SKY, lw=1, zorder=1)
        look.points(fits, np.c_[x, f], look.INK, ms=4)
        means.axhline(0, color=look.GREY, lw=0.8)
        for mean, (color, _) in zip(curves.draw(means, order, sigma, mark=()), cycle(styles)):
            look.points(means, (order, mean), color, ms=9)  # small, to show the gap at order 0
        found = curves.at(order, sigma).items()
        said = "; ".join(f"{name} {mean:z.3f} ± {half:.3f}" for name, (mean, half) in found)
        return f"At order {order} and σ = {sigma:.3g}, the means over the data sets are: {said}."

    keys = [look.key("target f", marker="o", ms=4), look.key("a fit g", look.SKY, line="-")]
    fits = _over(x, "Least squares on 12 data sets", [f - sigma / 2, f + sigma / 2], keys)
    panels = [fits, curves.panel("Mean over all the data sets", "squared error")]
    presets = {"Order 0": {"order": 0}, "Little noise": {"sigma": sigmas.stops[0]}}
    return Figure("The penalty and the real optimism", [orders, sigmas], panels, draw, presets)


def your_penalty(penalty: Callable[[Array, Array], Any], x: Array, y: Array) -> Figure:
    """A kernel smoother of changing width, scored by `penalty(H, y)` and by real shuffles."""
    x, y, widths = np.array(x), np.array(y), Slider.log_stops(0.01, 1)
    slider = Slider("width", "Width ÷ half the range of x", widths, 0.025)
    hats, grid = [_smoother(x, x, width) for width in widths], np.linspace(x.min(), x.max(), 150)
    shuffles = default_rng(0).permuted(np.tile(y - y.mean(), (2000, 1)), axis=1)
    simulated = [2 * np.mean(shuffles * (shuffles @ H.T)) for H in hats]
    E_in = np.array([np.mean((H @ y - y) ** 2) for H in hats])
    try:
        yours, waiting = np.array([call(penalty, H, y, shape=()) for H in hats]), None
    except Mistake as mistake:
        yours, waiting = np.full(len(widths), np.nan), mistake
    parts = {"yours": yours, "E_in": E_in, "E_in + yours": E_in + yours}
    sums = look.Curves(slider, parts, styles=[(look.RED, "-"), (look.GREY, ":"), (look.INK, "-")])

    def draw(data: Axes, curves: Axes, width: float) -> str:
        look.points(data, np.c_[x, y])
        data.plot(grid, _smoother(grid, x, width) @ y, color=look.INK)
        look.rings(curves, np.c_[widths, simulated], ms=8)
        if waiting:
            raise waiting.with_traceback(None)
        charge, _, estimate = sums.draw(curves, width, mark=["E_in + yours"])
        return (
            f"At width {width:g} your penalty is {charge:.3f}, and {len(shuffles):,} shuffles give "
            f"{simulated[widths.index(width)]:.3f}. Your estimate of E_out is {estimate:.3f}; it "
            f"is lowest at width {widths[np.argmin(E_in + yours)]:g}."
        )

    data = _over(x, "A weighted mean of the neighbors", y, [look.key("data", look.BLUE, "o"), _FIT])
    curves = sums.panel("Your estimate of E_out", "squared error", ylim=look.around(simulated))
    curves = replace(curves, legend=[look.ring_key("shuffles"), *curves.legend])
    return Figure("Your penalty chooses a width", [slider], [data, curves], draw)


def _features(x: Array, order: int) -> Array:
    """Return Z: the Legendre polynomials up to that order, with x stretched to fill [−1, 1]."""
    return legvander(2 * (x - x.min()) / np.ptp(x) - 1, order)


def _smoother(queries: Array, x: Array, width: float) -> Array:
    """Return the Gaussian weight of each x for each query. Every row adds up to 1."""
    squared = (2 * (queries[:, None] - x) / np.ptp(x)) ** 2
    weights = np.exp((squared.min(axis=1, keepdims=True) - squared) / (2 * width**2))
    return weights / weights.sum(axis=1, keepdims=True)


def _over(x: Array, title: str, targets: Any, keys: list[Any], ylabel: str = "target y") -> Panel:
    """Return a panel for targets against x, with room for a fit to overshoot them."""
    limits = look.around(x), look.around(targets, margin=0.3)
    return Panel(title, "input x", ylabel, *limits, legend=keys)
