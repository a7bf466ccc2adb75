"""Figures of a fit to one input x, and of its optimism on coin flips, shuffles and readings."""

from collections.abc import Callable
from dataclasses import replace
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
        targets, w = runs.first(order)
        fits = _features(grid, order) @ np.transpose(w[:draws][-12:])
        _curves(fit, grid, fits[:, :-1], look.FAINT)
        look.points(fit, np.c_[x, targets[draws - 1]])
        fit.plot(grid, fits[:, -1], color=look.INK, lw=2.5)
        counts, each = np.arange(1, draws + 1), optimism[order, :draws]
        look.points(history, np.c_[counts, each], look.SKY, ms=5, mew=0, zorder=1.5)
        look.here(history, (draws, each.mean()))
        history.plot(counts, each.cumsum() / counts, color=look.RED, lw=2.5)
        look.label(history, (0.9, 0.92 * reach), f"mean {each.mean():z.2f}", ha="left", c=look.RED)
        return (
            f"Draw {draws} has an optimism of {each[-1]:z.3f} at order {order}. "
            f"The mean so far is {each.mean():z.3f}."
        )

    def halves(ax: Axes) -> None:
        ax.axhspan(-reach, 0, color=look.tint(look.GREY, 0.12), lw=0, zorder=0)
        ax.axhline(0, color=look.GREY, lw=0.8)
        for y, text in (0.92, "E_in flatters the fit"), (-0.92, "E_in is too gloomy"):
            look.label(ax, (480, y * reach), text, ha="right", color=look.GREY)

    # As much room below 0 as above, or the axis would say which sign to expect.
    grid, reach = np.linspace(x.min(), x.max(), 100), 1.2 * np.abs(optimism).max() or 1
    fit = _over(x, "The newest draw, and its fit", runs.first(0)[0], "random target")
    labels = "A dot for each draw", "number of draws", "optimism, E_out − E_in"
    limits = (0.8, 500), (-reach, reach)
    history = Panel(*labels, *limits, xlog=True, xticks=[1, 10, 100], backdrop=halves)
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
    exact = [ridge_permutation_penalty(_features(x, Q), y) for Q in range(16)]
    E_in = [np.mean((Legendre.fit(x, y, Q)(x) - y) ** 2) for Q in range(16)]

    def draw(fit: Axes, history: Axes, draws: int, order: int) -> str:
        look.points(fit, np.c_[x, y], look.tint(look.GREY, 0.6), "s", ms=5, zorder=1)
        history.axhline(exact[order], color=look.INK, ls="--", lw=1.5)
        return (
            f"{plain.draw(fit, history, draws, order)} The exact permutation penalty (dashed) is "
            f"{exact[order]:.3f}. Add the real E_in, {E_in[order]:.3f}, and the estimate "
            f"of E_out is {E_in[order] + exact[order]:.3f}."
        )

    fit, history = plain.panels
    fit = replace(fit, title="Real targets (grey), shuffled (blue)", ylabel="target y")
    controls = [Slider("draws", "Number of draws", _DRAWS, 400), plain.controls[1]]
    presets = {name: at for name, at in plain.presets.items() if at["order"] != 9}
    return Figure("Fitting shuffles", controls, [fit, history], draw, presets)


def real_optimism(x: Array, f: Array, sigma: float, experiment: Callable[..., Any]) -> Figure:
    """Many noisy readings of the values f. `experiment(rng, Z, f, sigma)` scores each data set."""
    x, f, orders = np.array(x), np.array(f), Slider("order", "Order Q", range(7), 5)
    sigmas = Slider("sigma", "Noise σ", sigma * np.array([0.1, 0.25, 0.5, 1, 1.5]), sigma, "{:.3g}")

    def all_data_sets(rng: Generator, order: int, sigma: float) -> Any:
        return experiment(rng, _features(x, order), f, sigma)

    runs = Trials(all_data_sets, sigmas, orders, trials=1)
    scores = {name: np.moveaxis(found[0], -1, 0) for name, found in runs.results.items()}
    styles = [(look.INK, "-"), (look.RED, "--"), (look.GREEN, "-."), (look.PURPLE, ":")]
    curves = look.Curves(sigmas, scores, by=[orders], styles=styles, log=False, legend=True)
    noise, grid = default_rng(0).normal(size=(len(x), 12)), np.linspace(x.min(), x.max(), 100)

    def draw(fits: Axes, means: Axes, order: int, sigma: float) -> str:
        y = f[:, None] + sigma * noise
        _curves(fits, grid, _features(grid, order) @ np.linalg.pinv(_features(x, order)) @ y)
        look.points(fits, np.c_[x, y[:, 0]], ms=5)
        fits.plot(np.sort(x), f[x.argsort()], color=look.INK, lw=2.5)
        curves.draw(means, sigma, order)
        found = curves.at(sigma, order).items()
        said = ", and ".join(f"the {name} averages {m:z.3f} ± {h:.3f}" for name, (m, h) in found)
        return f"At order {order} and σ = {sigma:.3g}, {said}."

    limits = look.around(x), look.around([f - sigma, f + sigma, f + sigmas.stops[-1] * noise[:, 0]])
    target = [look.key("target f", line="-", lw=2.5)]
    fits = Panel("Fits to 12 data sets (dots: one)", "input x", "target y", *limits, legend=target)
    below = [-0.25 * sigma**2]  # or the axis would say which sign to expect
    panels = [fits, curves.panel("Mean of all the data sets", "squared error", below)]
    presets = {"Little noise": {"sigma": sigmas.stops[0]}}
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
        charge, _, estimate = sums.draw(curves, width, mark=["E_in + yours"])
        if waiting:
            raise waiting.with_traceback(None)
        return (
            f"At width {width:g} your penalty is {charge:.3f}, and {len(shuffles):,} shuffles give "
            f"{simulated[widths.index(width)]:.3f}. Your estimate of E_out is {estimate:.3f}; it "
            f"is lowest at width {widths[np.argmin(E_in + yours)]:g}."
        )

    curves = sums.panel("Rings: the penalty by shuffling", "squared error", including=simulated)
    panels = [_over(x, "A weighted mean of the neighbors", y), curves]
    return Figure("Your penalty chooses a width", [slider], panels, draw)


def _features(x: Array, order: int) -> Array:
    """Return Z: the Legendre polynomials up to that order, with x stretched to fill [−1, 1]."""
    return legvander(2 * (x - x.min()) / np.ptp(x) - 1, order)


def _smoother(queries: Array, x: Array, width: float) -> Array:
    """Return the Gaussian weight of each x for each query. Every row adds up to 1."""
    squared = (2 * (queries[:, None] - x) / np.ptp(x)) ** 2
    weights = np.exp((squared.min(axis=1, keepdims=True) - squared) / (2 * width**2))
    return weights / weights.sum(axis=1, keepdims=True)


def _curves(ax: Axes, x: Array, columns: Array, color: Any = look.SKY) -> None:
    """Draw each column against x, all as one artist."""
    heights = np.vstack([columns, np.full(columns.shape[1], np.nan)]).T
    ax.plot(np.tile([*x, np.nan], len(heights)), heights.ravel(), color=color, lw=1, zorder=1)


def _over(x: Array, title: str, targets: Any, ylabel: str = "target y") -> Panel:
    """Return a panel for targets against x, with room for a fit to overshoot them."""
    return Panel(title, "input x", ylabel, look.around(x), look.around(targets, margin=0.2))
