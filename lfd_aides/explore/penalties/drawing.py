"""The figures of lesson 09. Each way to estimate E_out keeps one color, line and marker."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.polynomial.legendre import legvander
from numpy.typing import ArrayLike

from lfd_aides._text import counted
from lfd_aides._validation import Array, as_matrix, as_targets
from lfd_aides.checks import Mistake, call
from lfd_aides.explore._inputs import unit_interval
from lfd_aides.explore.penalties import experiments
from lfd_aides.explore.penalties.experiments import BUDGETS, KS, LAMBDAS, ORDERS, Trials
from lfd_aides.figures import Choice, Figure, Panel, Slider, look
from lfd_aides.penalties import ridge_permutation_penalty

_STYLES = {
    "E_out": (look.INK, "-"),
    "E_in": (look.GREY, ":"),
    "leave-one-out": (look.BLUE, "-"),
    "Rademacher": (look.GREEN, "--"),
    "permutation": (look.RED, "-"),
    "VC": (look.PURPLE, "-."),
}
_MARKERS = dict(zip(_STYLES, "*vo^sD", strict=True))
_ESTIMATES = ("leave-one-out", "Rademacher", "permutation")
_ORDERS = range(16)
_DRAWS = [*range(1, 13), 15, 20, 25, 30, 40, 50, 75, 100, 150, 200, 300, 400]
_GRID = np.linspace(-1, 1, 150)
_EXACT = look.key("exact", line="--", lw=1.5)
_NOISES = Slider.log_stops(0.02, 2)
_SHORT = {
    "E_in": "E_in", "leave-one-out": "LOO", "Rademacher": "Rad.", "permutation": "perm.", "VC": "VC"
}  # fmt: skip
_ROWS: dict[float, str] = dict(enumerate(_SHORT.values()))
# Later markers are smaller, so that all still show where several methods choose alike.
_SIZES = {"E_out": 9, "E_in": 8, "leave-one-out": 11, "Rademacher": 11, "permutation": 7, "VC": 6}
_SHOWN = 10
_HEIGHTS = (0.3, 20)
_REGRETS = (0.005, 10)  # what lies beyond is drawn at the edge
_REGRET_TICKS = {0.01: "1%", 0.1: "10%", 1: "100%", 10: "1,000%"}


def random_signs(x: ArrayLike, seed: int = 0) -> Figure:
    """Polynomials fitted to coin flips at the inputs x, which lie in [−1, 1]."""
    x = _inputs(x)
    signs = np.random.default_rng(seed).choice([-1.0, 1.0], (_DRAWS[-1], len(x)))
    exact = np.array([2 * (Q + 1) / len(x) for Q in _ORDERS])

    def show_targets(ax: Axes, r: Array) -> None:
        look.classes(ax, np.column_stack([x, r]), r, [1, -1])

    return _one_draw_at_a_time(
        "The Rademacher penalty", x, signs, 0, exact, show_targets,
        Panel(
            "Fitting coin flips", "input x", "random sign r", (-1.06, 1.06), (-2, 2),
            xticks=[-1, 0, 1], yticks=[-1, 0, 1],
            legend=[*look.class_keys(["+1", "−1"]), look.key("fit g", line="-")],
        ),
        lambda order: f"The exact Rademacher penalty is {exact[order]:.3f}.",
    )  # fmt: skip


def shuffled_targets(x: ArrayLike, y: ArrayLike, seed: int = 0) -> Figure:
    """Polynomials fitted to shuffles of y at the inputs x, which lie in [−1, 1]."""
    x = _inputs(x)
    y = _varying(y, len(x))
    shuffles = np.random.default_rng(seed).permuted(np.tile(y, (_DRAWS[-1], 1)), axis=1)
    exact = np.array([ridge_permutation_penalty(legvander(x, Q), y) for Q in _ORDERS])
    E_in = [np.mean((experiments.polynomial(x, y, Q, x) - y) ** 2) for Q in _ORDERS]

    def show_targets(ax: Axes, shuffled: Array) -> None:
        look.points(ax, np.column_stack([x, shuffled]))

    def real_targets(ax: Axes) -> None:
        ax.plot(np.sort(x), y[x.argsort()], color=look.FAINT, marker="s", ms=4, lw=1.2)

    def conclusion(order: int) -> str:
        return (
            f"The exact permutation penalty is {exact[order]:.3f}. On the real targets E_in is "
            f"{E_in[order]:.3f}, so the estimate of E_out is {E_in[order] + exact[order]:.3f}."
        )

    return _one_draw_at_a_time(
        "The permutation penalty", x, shuffles, y.mean(), exact, show_targets,
        Panel(
            "Fitting a shuffle", "input x", "target y", (-1.06, 1.06), _span(y), xticks=[-1, 0, 1],
            backdrop=real_targets,
            legend=[
                look.key("real", look.FAINT, "s", "-"), look.key("shuffled", look.BLUE, "o"),
                look.key("fit g", line="-"),
            ],
        ),
        conclusion,
    )  # fmt: skip


def choose_order(trials: int = 2000, seed: int = 0) -> Figure:
    """Five estimates choose the order of a polynomial, 0 to 20, on 100 examples."""
    results = experiments.run(experiments.by_order, trials, seed)
    axes = {"xlabel": "order Q", "xlim": (-0.8, 20.8)}
    return _contest("Choosing the order", results, ORDERS, _NOISES, axes, "order {:g}".format)


def choose_lambda(trials: int = 2000, seed: int = 0) -> Figure:
    """Five estimates choose the weight decay for a polynomial of order 20, on 100 examples."""
    results = experiments.run(experiments.by_lambda, trials, seed)
    axes = {
        "xlabel": "weight decay λ", "xlim": (0.0006, 1700), "xlog": True,
        "xticks": [0.001, 0.1, 10, 1000],
    }  # fmt: skip
    noises = [noise for noise in _NOISES if noise >= 0.05]  # below, the penalties leave the panel
    return _contest("Choosing λ", results, LAMBDAS, noises, axes, "λ = {:,.4g}".format)


def count_fits(trials: int = 1000, seed: int = 0) -> Figure:
    """K-fold cross-validation against K − 1 shuffles: the same number of fits for each order."""
    rng = np.random.default_rng([seed, 1])
    results = experiments.run(partial(experiments.by_budget, rng=rng), trials, seed)
    budgets, noises = Slider("fits", "Fits of each order", BUDGETS, 5), _noise_slider(_NOISES)
    regrets, misses = experiments.what_fits_buy(results, _NOISES)
    colors = {"cross-validation": look.BLUE, "permutation": look.RED}
    names = [f"{method}, {part}" for method in colors for part in ("median", "tail")]
    price = look.Curves(
        budgets,
        dict(zip(names, np.concatenate(regrets.clip(*_REGRETS)), strict=True)),
        by=[noises],
        styles=[(color, line) for color in colors.values() for line in ("-", "--")],
    )

    def draw(cost: Axes, spread: Axes, fits: int, noise: float) -> str:
        price.draw(cost, fits, noise)
        at = noises.index(noise), budgets.index(fits)
        for shares, color, marker in zip(misses[:, *at], colors.values(), "os", strict=True):
            spread.plot(range(-12, 13), shares, color=color, marker=marker, ms=4.5, lw=1.5)
        folds, shuffles = regrets[:, :, *at]
        return (
            f"With {fits} fits of each order, {fits}-fold cross-validation has a median regret of "
            f"{folds[0]:,.1%}, and stays under {folds[1]:,.0%} in 9 of 10 trials. The penalty from "
            f"{counted(fits - 1, 'shuffle')} has {shuffles[0]:,.1%} and {shuffles[1]:,.0%}."
        )

    return Figure(
        "What a fit buys",
        [budgets, noises],
        [
            price.panel(
                "Regret for the price", "regret", xlabel="fits of each order", xticks=BUDGETS,
                ylim=(0.01, 15), ylog=True, yticks=_REGRET_TICKS,
                legend=[
                    look.key("median", look.GREY, line="-"),
                    look.key("9 in 10 are below", look.GREY, line="--"),
                ],
            ),
            Panel(
                "How far off the choice is", "chosen order − best order", "share of trials",
                (-13, 13), (-0.01, 1.05 * misses.max()), yformat="{x:.0%}",
                xticks={-12: "≤ −12", -6: "−6", 0: "0", 6: "6", 12: "≥ 12"},
                legend=[_key("leave-one-out", "cross-validation"), _key("permutation")],
            ),
        ],
        draw,
        presets={
            "Two fits": {"fits": 2},
            "Leave-one-out": {"fits": 100},
            "Little noise": {"noise": 0.02},
        },
    )  # fmt: skip


def choose_neighbors(
    credit: tuple[ArrayLike, ArrayLike], digits: tuple[ArrayLike, ArrayLike], seed: int = 0
) -> Figure:
    """k-NN on 100 rows of each (X, y), with y = ±1. Credit is normalized on the training rows."""
    rng, trials = np.random.default_rng(seed), 40
    sources = Choice("data", "Data", ["credit", "digits"])

    def run(X: ArrayLike, y: ArrayLike, normalize: bool) -> list[list[Array]]:
        X = as_matrix(X)
        y = as_targets(y, len(X))
        return [experiments.neighbor_trial(X, y, rng, normalize) for _ in range(trials)]

    errors = np.transpose([run(*credit, True), run(*digits, False)], (2, 1, 0, 3))
    ks, results = Slider("k", "Neighbors k", KS, 5), dict(zip(_STYLES, errors, strict=False))
    means = look.Curves(ks, results, by=[sources], styles=[*_STYLES.values()])

    def draw(curves: Axes, sums: Axes, k: int, data: str) -> str:
        at_k = dict(zip(results, means.draw(curves, k, data), strict=True))
        for place, name in enumerate(_ESTIMATES):
            look.bars(sums, place, at_k[name], look.tint(_STYLES[name][0], 0.7))
        look.bars(sums, [1, 2], [at_k["E_in"]] * 2, look.FAINT, zorder=2)
        sums.axhline(at_k["E_out"], color=look.INK, lw=2.6, zorder=3)
        E_out, _, *estimates = errors[:, :, sources.index(data)]
        outcome = [experiments.chosen(E_out, estimate).mean() for estimate in estimates]
        said = ", ".join(f"{name} {at_k[name]:.1%}" for name in _ESTIMATES)
        return (
            f"On {data}, {k}-NN has E_in {at_k['E_in']:.1%} and E_out {at_k['E_out']:.1%}. The "
            f"estimates are: {said}. When each chooses its own k, E_out is {outcome[0]:.1%}, "
            f"{outcome[1]:.1%} and {outcome[2]:.1%}, in that order."
        )

    heights = (-0.015, max(0.55, errors.mean(axis=1).max() + 0.02))
    return Figure(
        "Choosing the number of neighbors",
        [ks, sources],
        [
            means.panel(
                f"Mean of {trials} training sets", "share misclassified", xlabel="neighbors k",
                xticks=[1, 9, 19, 29, 39, 49], ylim=heights, yformat="{x:.0%}",
            ),
            Panel(
                "The estimates at this k", "", "share misclassified", (-0.6, 2.6), heights,
                xticks=dict(enumerate(_ESTIMATES)), yformat="{x:.0%}",
                legend=[
                    look.key("E_out", line="-", lw=2.6),
                    look.area_key("E_in, under the penalty", look.FAINT),
                ],
            ),
        ],
        draw,
        presets={
            "Credit, k = 25": {"k": 25},
            "Digits": {"data": "digits"},
            "Digits, k = 1": {"data": "digits", "k": 1},
        },
    )  # fmt: skip


def your_penalty(penalty: Callable[[Array, Array], Any], x: ArrayLike, y: ArrayLike) -> Figure:
    """A kernel smoother of changing width, scored by `penalty(H, y)` and by real shuffles."""
    x = _inputs(x)
    y = _varying(y, len(x))
    widths = Slider.log_stops(0.01, 1)
    hats = [experiments.smoother(x, x, width) for width in widths]
    shuffles = np.random.default_rng(0).permuted(np.tile(y - y.mean(), (2000, 1)), axis=1)
    simulated = np.array([2 * np.mean(shuffles * (shuffles @ H.T)) for H in hats])
    E_in = np.array([np.mean((H @ y - y) ** 2) for H in hats])
    try:
        yours, waiting = np.array([call(penalty, H, y, shape=()) for H in hats]), None
    except Mistake as mistake:
        yours, waiting = np.full(len(widths), np.nan), mistake
    slider = Slider("width", "Width of the smoother", widths, 0.025, "{:g}")
    styles = [(look.RED, "-"), (look.GREY, ":"), (look.INK, "-")]
    sums = look.Curves(
        slider, {"yours": yours, "E_in": E_in, "E_in + yours": E_in + yours}, styles=styles
    )

    def draw(data: Axes, curves: Axes, width: float) -> str:
        data.plot(_GRID, experiments.smoother(_GRID, x, width) @ y, color=look.INK)
        look.rings(curves, np.column_stack([widths, simulated]), ms=8)
        if waiting:
            raise waiting.with_traceback(None)
        sums.draw(curves, width, mark=["E_in + yours"])
        n = widths.index(width)
        return (
            f"At width {width:g} your penalty is {yours[n]:.3f}, and {len(shuffles):,} shuffles "
            f"give {simulated[n]:.3f}. Your estimate of E_out is {E_in[n] + yours[n]:.3f}; it is "
            f"lowest at width {widths[np.argmin(E_in + yours)]:g}."
        )

    limits = -0.08 * y.var(), 2.2 * y.var()
    panel = sums.panel("Your estimate of E_out", "squared error", xlabel="width (unit of x)")
    return Figure(
        "Your penalty chooses a width",
        [slider],
        [
            Panel(
                "A weighted mean of the neighbors", "input x", "target y", (-1.06, 1.06), _span(y),
                backdrop=lambda ax: look.points(ax, np.column_stack([x, y])),
                legend=[look.key("data", look.BLUE, "o"), look.key("fit g", line="-")],
            ),
            replace(panel, ylim=limits, legend=[look.ring_key("shuffles"), *panel.legend]),
        ],
        draw,
    )  # fmt: skip


def _one_draw_at_a_time(
    title: str,
    x: Array,
    targets: Array,
    center: float,
    exact: Array,
    show_targets: Callable[[Axes, Array], None],
    first_panel: Panel,
    conclusion: Callable[[int], str],
) -> Figure:
    """Each row of `targets` is one draw, and `center` is the mean of a fresh target."""
    counts = np.arange(1, len(targets) + 1)
    optimism = experiments.optimism(x, targets, center, _ORDERS)
    means = optimism.cumsum(axis=1) / counts
    heights = (-0.04 * optimism.max(), 1.04 * optimism.max())
    so_far = Slider("draws", "Number of draws", _DRAWS, 5)
    orders = Slider("order", "Order Q of the polynomial", _ORDERS, 5)
    results = {"mean so far": means.T[np.subtract(_DRAWS, 1)], "exact": exact}
    every = look.Curves(orders, results, by=[so_far], styles=[(look.RED, "-"), (look.INK, "--")])

    def draw(fit: Axes, history: Axes, by_order: Axes, draws: int, order: int) -> str:
        newest = draws - 1
        show_targets(fit, targets[newest])
        fit.plot(_GRID, experiments.polynomial(x, targets[newest], order, _GRID), color=look.INK)
        each = np.column_stack([counts, optimism[order]])[:draws]
        look.points(history, each, look.SKY, ms=4.5, mew=0, zorder=1)
        look.rings(history, each[-1], ms=9)
        look.segments(history, [0.8, exact[order]], [500, exact[order]], color=look.INK, ls="--")
        history.plot(counts[:draws], means[order, :draws], color=look.RED, lw=2.5)
        every.draw(by_order, order, draws, mark=["mean so far"])
        return (
            f"On draw {draws}, a polynomial of order {order} is too optimistic by "
            f"{optimism[order, newest]:.3f}. The mean so far is {means[order, newest]:.3f}. "
            f"{conclusion(order)}"
        )

    return Figure(
        title,
        [so_far, orders],
        [
            first_panel,
            Panel(
                "Draw by draw", "number of draws", "optimism (squared error)", (0.8, 500), heights,
                xlog=True, xticks=[1, 10, 100],
                legend=[
                    look.key("a draw", look.SKY, "o"), look.key("mean", look.RED, line="-"), _EXACT
                ],
            ),
            every.panel("Every order", "optimism (squared error)", xlabel="order Q", ylim=heights),
        ],
        draw,
        presets={
            "One draw": {"draws": 1},
            "All draws": {"draws": 400},
            "All draws, order 0": {"draws": 400, "order": 0},
            "All draws, order 9": {"draws": 400, "order": 9},
        },
    )  # fmt: skip


def _contest(
    title: str,
    results: Trials,
    candidates: Array,
    noises: Sequence[float],
    axes: Mapping[str, Any],
    write: Callable[[float], str],
) -> Figure:
    trials = len(results.E_out(1))
    scores = {noise: experiments.scores(results, noise) for noise in noises}
    shown = results.first(_SHOWN)

    def draw(one: Axes, regrets: Axes, claims: Axes, noise: float, trial: int) -> str:
        curves = {"E_out": shown.E_out(noise), **shown.estimates(noise)}
        best = curves["E_out"][trial - 1].min()
        picks = {}
        for name, errors in curves.items():
            relative = np.minimum(errors[trial - 1] / best, 1e4)
            picks[name] = candidates[relative.argmin()]
            color, line = _STYLES[name]
            width = 2.6 if name == "E_out" else 1.5
            one.add_artist(Line2D(candidates, relative, color=color, ls=line, lw=width))
            lowest = np.clip(relative.min(), _HEIGHTS[0] * 1.08, _HEIGHTS[1] / 1.08)
            _mark(one, name, [picks[name], lowest], _SIZES[name])
        quantiles = np.array([scores[noise][name] for name in _SHORT])
        _intervals(regrets, np.clip(quantiles[:, 0], *_REGRETS))
        _intervals(claims, np.clip(quantiles[:, 1], 0.1, 10))
        medians = ", ".join(f"{name} {score[0][1]:.1%}" for name, score in scores[noise].items())
        return (
            f"At noise {noise:g}, the median regret in {trials:,} trials is: {medians}. At its "
            f"choice, permutation claims a median {scores[noise]['permutation'][1][1]:.2f} times "
            f"E_out, and VC {scores[noise]['VC'][1][1]:.2f}. In trial {trial}, "
            f"{write(picks['E_out'])} is best and permutation picks {write(picks['permutation'])}."
        )

    spread = [
        look.key("median", look.GREY, "o"),
        look.key("middle 80%", look.FAINT, line="-", lw=5),
    ]
    return Figure(
        title,
        [
            _noise_slider(noises),
            Slider("trial", "Trial on the left", range(1, min(trials, _SHOWN) + 1)),
        ],
        [
            Panel(
                "One trial", ylabel="error ÷ best E_out", ylog=True, yticks=[0.5, 1, 2, 5, 10],
                ylim=_HEIGHTS, **axes,
                legend=[_key("E_out"), *(_key(*names) for names in _SHORT.items())],
            ),
            Panel(
                "How good a choice?", "regret", "", (0.0038, 14), (4.6, -0.6), xlog=True,
                xticks=_REGRET_TICKS, yticks=_ROWS, legend=spread,
            ),
            Panel(
                "How true a number?", "estimate ÷ E_out", "", (0.08, 12), (4.6, -0.6), xlog=True,
                xticks=[0.1, 0.3, 1, 3, 10], yticks=_ROWS,
                legend=spread, backdrop=lambda ax: ax.axvline(1, color=look.INK, lw=1),
            ),
        ],
        draw,
        presets={"Little noise": {"noise": noises[0]}, "Much noise": {"noise": noises[-1]}},
    )  # fmt: skip


def _intervals(ax: Axes, quantiles: Array) -> None:
    """A bar and its median for each method. The bars are one artist, which paints faster."""
    low, medians, high = (np.column_stack([values, list(_ROWS)]) for values in quantiles.T)
    look.segments(ax, low, high, color=look.FAINT, lw=7, solid_capstyle="butt")
    for method, median in zip(_SHORT, medians, strict=True):
        _mark(ax, method, median, 10)


def _noise_slider(noises: Sequence[float]) -> Slider:
    return Slider("noise", "Noise variance σ²", noises, 1, "{:g}")


def _key(method: str, label: str = "") -> Line2D:
    (color, line), marker = _STYLES[method], _MARKERS[method]
    return look.key(label or method, color, marker, line, ms=10 if marker == "*" else 6)


def _mark(ax: Axes, method: str, at: ArrayLike, size: float) -> None:
    marker = _MARKERS[method]
    look.points(ax, at, _STYLES[method][0], marker, ms=size * (1.7 if marker == "*" else 1))


def _inputs(x: ArrayLike) -> Array:
    inputs = unit_interval(x)
    if len(np.unique(inputs)) < len(_ORDERS):
        raise ValueError(
            f"The picture fits orders up to {_ORDERS[-1]} on [−1, 1]. Give x as at least "
            f"{len(_ORDERS)} different numbers in that range."
        )
    return inputs


def _varying(y: ArrayLike, N: int) -> Array:
    targets = as_targets(y, N).copy()
    if np.ptp(targets) == 0:
        raise ValueError("Every y is the same, so a shuffle changes nothing. Give a y that varies.")
    return targets


def _span(y: Array) -> tuple[float, float]:
    return y.min() - 0.2 * np.ptp(y), y.max() + 0.2 * np.ptp(y)
