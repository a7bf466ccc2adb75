"""The figures of lesson 09. Each way to estimate E_out keeps one color, line and marker."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.polynomial.legendre import legvander
from numpy.random import default_rng
from numpy.typing import ArrayLike

from lfd_aides._validation import Array, as_matrix, as_targets, is_number, require_count
from lfd_aides.checks import Mistake, call
from lfd_aides.explore._inputs import labelled, two_classes
from lfd_aides.explore.penalties import experiments
from lfd_aides.explore.penalties.experiments import Draw, Tables
from lfd_aides.figures import Choice, Figure, Panel, Slider, look
from lfd_aides.penalties import ridge_permutation_penalty
from lfd_aides.preprocessing import Normalize

_STYLES = {
    "E_out": (look.INK, "-", "*"),
    "no penalty": (look.GREY, ":", "v"),
    "leave-one-out": (look.BLUE, "-", "o"),
    "cross-validation": (look.BLUE, "-", "o"),
    "Rademacher": (look.GREEN, "--", "^"),
    "permutation": (look.RED, "-", "s"),
    "VC": (look.PURPLE, "-.", "D"),
    "real optimism": (look.INK, "-", "o"),
    "permutation penalty": (look.RED, "--", "s"),
}
_ORDERS = range(16)
_DRAWS = [*range(1, 13), 15, 20, 25, 30, 40, 50, 75, 100, 150, 200, 300, 400]
_NOISES = [0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2]
_REGRETS = (0.005, 10)  # what lies beyond is drawn at the edge
_REGRET_TICKS = {0.01: "1%", 0.1: "10%", 1: "100%", 10: "≥ 1,000%"}
_FIT = look.key("fit g", line="-")


def random_signs(
    x: ArrayLike, seed: int = 0, experiment: Callable[..., Draw] = experiments.on_coin_flips
) -> Figure:
    """Polynomials fitted to random targets at the inputs x. `experiment(rng, Z)` is one draw."""
    return _draw_by_draw(_Inputs(x), experiment, seed, "random target")


def shuffled_targets(
    x: ArrayLike,
    y: ArrayLike,
    seed: int = 0,
    experiment: Callable[..., Draw] = experiments.on_a_shuffle,
) -> Figure:
    """Polynomials fitted to shuffles of y. `experiment(rng, Z, y)` is one draw."""
    inputs = _Inputs(x)
    real = inputs.targets(y)
    centered, digits = real - real.mean(), _decimals(real.var())
    exact = [ridge_permutation_penalty(inputs.Z(Q), real) for Q in _ORDERS]
    E_in = [np.var(Z @ experiments.fit(Z, centered) - centered) for Z in map(inputs.Z, _ORDERS)]
    ylabel = _name(y, "target y")
    figure = _draw_by_draw(inputs, lambda *given: experiment(*given, real), seed, ylabel, digits)

    def draw(fit: Axes, history: Axes, draws: int, order: int) -> str:
        look.points(fit, np.column_stack([inputs.x, real]), look.FAINT, "s", ms=5, zorder=1)
        history.axhline(exact[order], color=look.INK, ls="--", lw=1.5)
        return (
            f"{figure.draw(fit, history, draws, order)} For least squares, the exact permutation "
            f"penalty is {exact[order]:.{digits}f}. On the real targets E_in is "
            f"{E_in[order]:.{digits}f}, so the estimate of E_out is "
            f"{E_in[order] + exact[order]:.{digits}f}."
        )

    keys = look.key("real", look.FAINT, "s"), look.key("exact, for least squares", line="--")
    panels = [replace(p, legend=[*p.legend, k]) for p, k in zip(figure.panels, keys, strict=True)]
    controls = [Slider("draws", "Number of draws", _DRAWS, 5), figure.controls[1]]
    return Figure("Fitting shuffles", controls, panels, draw, figure.presets)


def real_optimism(
    x: ArrayLike,
    f: ArrayLike,
    sigma: float,
    seed: int = 0,
    experiment: Callable[..., Tables] = experiments.on_real_readings,
) -> Figure:
    """Many noisy readings of the values f. `experiment(rng, Z, f, sigma)` scores each data set."""
    inputs = _Inputs(x)
    values = as_targets(f, len(inputs.x)).copy()
    if not is_number(sigma) or sigma <= 0 or len(values) > 1000:
        raise ValueError("Give at most 1,000 inputs, and a positive sigma: the noise's spread.")
    orders = Slider("order", "Order Q", range(7), 5)
    stops = sigma * np.array([0.1, 0.25, 0.5, 1, 1.5])
    sigmas = Slider("sigma", "Noise σ", stops, sigma, "{:.3g}")
    found = _stacked(
        experiment(default_rng(seed), inputs.Z(Q), values.copy(), spread)
        for spread in stops
        for Q in orders.stops
    )
    found = {name: t.T.reshape(-1, len(stops), len(orders.stops)) for name, t in found.items()}
    curves = _Traced(orders, found, sigmas)
    noise, digits = default_rng(seed).normal(size=(len(values), 12)), _decimals(sigma**2)

    def draw(fits: Axes, means: Axes, order: int, sigma: float) -> str:
        y = values[:, None] + sigma * noise
        g = inputs.curve(experiments.fit(inputs.Z(order), y))
        fits.plot(inputs.grid, g, color=look.SKY, lw=1, zorder=1)
        look.points(fits, np.column_stack([inputs.x, values]), look.INK, ms=4)
        curves.draw(means, order, sigma)
        said = "; ".join(
            f"{name} {mean:z.{digits}f} ± {doubt:.{digits}f}"
            for name, (mean, doubt) in curves.at(order, sigma).items()
        )
        return f"At order {order} and σ = {sigma:.3g}, the means over the data sets are: {said}."

    keys = [look.key("target f", marker="o", ms=4), look.key("a fit g", look.SKY, line="-")]
    heights = values.min() - 2 * sigma, values.max() + 2 * sigma
    return Figure(
        "The penalty and the real optimism",
        [orders, sigmas],
        [
            inputs.panel("Least squares on 12 data sets", _name(f, "target y"), heights, keys),
            curves.panel("Mean over all the data sets", "squared error", backdrop=_zero_line),
        ],
        draw,
        presets={"Order 0": {"order": 0}, "Little noise": {"sigma": stops[0]}},
    )


def choose_order(
    trials: int = 2000, seed: int = 0, experiment: Callable[..., Tables] = experiments.contest
) -> Figure:
    """Methods choose a polynomial's order, 0 to 20. `experiment(rng, noises)` is one trial."""
    results = _repeat(experiment, trials, seed, (len(_NOISES), 21), np.array(_NOISES))
    axes = {"xlabel": "order Q", "xlim": (-0.8, 20.8), "xticks": range(0, 21, 5)}
    return _contest("Choosing the order", results, np.arange(21), 7, axes, "order {:g}".format)


def choose_lambda(
    trials: int = 2000, seed: int = 0, experiment: Callable[..., Tables] = experiments.decay_contest
) -> Figure:
    """Methods choose the weight decay. `experiment(rng, noises, lams)` is one trial."""
    lams = np.logspace(-3, 3, 19)
    results = _repeat(experiment, trials, seed, (len(_NOISES), len(lams)), np.array(_NOISES), lams)
    axes = {"xlabel": "weight decay λ", "xlim": (6e-4, 1700), "xlog": True, "xticks": lams[::6]}
    return _contest("Choosing λ", results, lams, 12, axes, "λ = {:,.4g}".format)


def count_fits(
    trials: int = 1000, seed: int = 0, experiment: Callable[..., Tables] = experiments.on_a_budget
) -> Figure:
    """Methods choose the order with K fits of each. `experiment(rng, noises, K)` is one trial."""
    budgets = Slider("fits", "Fits K of each order", [2, 3, 5, 10])
    noises = Slider("noise", "Noise variance σ²", [0.02, 0.2, 1])
    runs = [
        _repeat(experiment, trials, seed, (len(noises.stops), 21), np.array(noises.stops), K)
        for K in budgets.stops
    ]
    results = {name: np.stack([run[name] for run in runs], axis=2) for name in runs[0]}
    E_out = results.pop("E_out")
    picks = {name: estimates.argmin(axis=-1) for name, estimates in results.items()}
    misses = {name: np.clip(Q - E_out.argmin(axis=-1), -12, 12) for name, Q in picks.items()}
    shares = {name: np.mean(m[..., None] == range(-12, 13), axis=0) for name, m in misses.items()}
    medians = {name: np.median(_regret(E_out, Q), axis=0) for name, Q in picks.items()}
    price = _Traced(budgets, {name: m.clip(*_REGRETS) for name, m in medians.items()}, noises)

    def draw(cost: Axes, spread: Axes, fits: int, noise: float) -> str:
        price.draw(cost, fits, noise)
        at = noises.index(noise), budgets.index(fits)
        for name, (color, _, marker) in price.styles.items():
            spread.plot(range(-12, 13), shares[name][at], color=color, marker=marker, ms=4, lw=1.5)
        said = ", ".join(f"{name} {median[at]:.1%}" for name, median in medians.items())
        return (
            f"With {fits} fits of each order, at noise {noise:g}, the median regret in {trials:,} "
            f"trials is: {said}."
        )

    return Figure(
        "What a fit buys",
        [budgets, noises],
        [
            price.panel(
                "Regret for the price", "median regret", ylim=(0.004, 12), ylog=True,
                yticks=_REGRET_TICKS,
            ),
            Panel(
                "How far off the choice is", "chosen order − best order", "share of trials",
                (-13, 13), (-0.01, 1.05 * np.max([*shares.values()])), yformat="{x:.0%}",
                xticks={-12: "≤ −12", -6: "−6", 0: "0", 6: "6", 12: "≥ 12"},
                legend=_keys(price.styles),
            ),
        ],
        draw,
        presets={"Ten fits": {"fits": 10}, "Five fits, noise 1": {"fits": 5, "noise": 1}},
    )  # fmt: skip


def choose_neighbors(
    credit: tuple[ArrayLike, ArrayLike],
    digits: tuple[ArrayLike, ArrayLike],
    seed: int = 0,
    experiment: Callable[..., Tables] = experiments.on_neighbors,
    names: Sequence[str] = ("credit", "digits"),
) -> Figure:
    """k-NN on 100 rows of each (X, y), with two classes. Only the first X is normalized."""
    if isinstance(names, str) or len(names) != 2:
        raise ValueError("Give two names, one for each data set.")
    trials, N = 40, 100
    ks, sources = Slider("k", "Neighbors k", range(1, 50, 2), 49), Choice("data", "Data", names)

    def run(X: ArrayLike, y: ArrayLike, normalize: bool) -> Tables:
        X, y = labelled(X, y)
        if len(X) < N + 50:
            raise ValueError(f"Give at least {N + 50} rows: {N} to train on, and the rest to test.")
        signs = two_classes(y)[0]

        def trial(rng: np.random.Generator) -> Tables:
            rows = rng.permutation(len(X))[: N + 500]
            train = X[rows[:N]]
            Z = Normalize().fit(train).transform(X[rows]) if normalize else X[rows] - train[0]
            return experiment(rng, Z, signs[rows], np.array(ks.stops), N)

        return _repeat(trial, trials, seed, (len(ks.stops),))

    both = run(*credit, True), run(*digits, False)
    results = {name: np.stack([found[name] for found in both], axis=1) for name in both[0]}
    means = _Traced(ks, results, sources)
    outcomes = {
        name: _chosen(results["E_out"], estimates.argmin(axis=-1)).mean(axis=0)
        for name, estimates in results.items()
        if name != "E_out"
    }

    def draw(curves: Axes, at_k: Axes, k: int, data: str) -> str:
        found = dict(zip(results, means.draw(curves, k, data), strict=True))
        for row, name in enumerate(outcomes):
            look.bars(at_k, row, found[name], means.styles[name][0], horizontal=True)
        at_k.axvline(found["E_out"], color=look.INK, lw=2.6, zorder=3)
        said = ", ".join(f"{name} {found[name]:.1%}" for name in outcomes)
        chosen = ", ".join(f"{E_out[sources.index(data)]:.1%}" for E_out in outcomes.values())
        return (
            f"On {data}, {k}-NN has E_out {found['E_out']:.1%}. The estimates are: {said}. When "
            f"each chooses its own k, E_out is {chosen}, in that order."
        )

    top = max(0.65, *(errors.mean(axis=0).max() + 0.05 for errors in results.values()))
    rows: dict[float, str] = dict(enumerate(outcomes))
    return Figure(
        "Choosing the number of neighbors",
        [ks, sources],
        [
            means.panel(
                f"Mean of {trials} training sets", "share misclassified", xlabel="neighbors k",
                xticks=[1, 9, 19, 29, 39, 49], ylim=(-0.015, top), yformat="{x:.0%}",
            ),
            Panel(
                "The estimates at this k", "share misclassified", "", (0, top),
                (len(rows) - 0.4, -0.6), yticks=rows, xformat="{x:.0%}",
                legend=[look.key("E_out", line="-", lw=2.6)],
            ),
        ],
        draw,
        presets={"k = 1": {"k": 1}, f"{names[1]}, k = 1": {"data": names[1], "k": 1}},
    )  # fmt: skip


def your_penalty(penalty: Callable[[Array, Array], Any], x: ArrayLike, y: ArrayLike) -> Figure:
    """A kernel smoother of changing width, scored by `penalty(H, y)` and by real shuffles."""
    inputs, ylabel = _Inputs(x), _name(y, "target y")
    y = inputs.targets(y)
    widths, digits = Slider.log_stops(0.01, 1), _decimals(y.var())
    hats = [inputs.smoother(inputs.x, width) for width in widths]
    shuffles = default_rng(0).permuted(np.tile(y - y.mean(), (2000, 1)), axis=1)
    simulated = np.array([2 * np.mean(shuffles * (shuffles @ H.T)) for H in hats])
    E_in = np.array([np.mean((H @ y - y) ** 2) for H in hats])
    try:
        yours, waiting = np.array([call(penalty, H, y, shape=()) for H in hats]), None
    except Mistake as mistake:
        yours, waiting = np.full(len(widths), np.nan), mistake
    slider = Slider("width", "Width ÷ half the range of x", widths, 0.025, "{:g}")
    styles = [(look.RED, "-"), (look.GREY, ":"), (look.INK, "-")]
    sums = look.Curves(
        slider, {"yours": yours, "E_in": E_in, "E_in + yours": E_in + yours}, styles=styles
    )

    def draw(data: Axes, curves: Axes, width: float) -> str:
        look.points(data, np.column_stack([inputs.x, y]))
        data.plot(inputs.grid, inputs.smoother(inputs.grid, width) @ y, color=look.INK)
        look.rings(curves, np.column_stack([widths, simulated]), ms=8)
        if waiting:
            raise waiting.with_traceback(None)
        sums.draw(curves, width, mark=["E_in + yours"])
        n = widths.index(width)
        return (
            f"At width {width:g} your penalty is {yours[n]:.{digits}f}, and {len(shuffles):,} "
            f"shuffles give {simulated[n]:.{digits}f}. Your estimate of E_out is "
            f"{E_in[n] + yours[n]:.{digits}f}; it is lowest at width "
            f"{widths[np.argmin(E_in + yours)]:g}."
        )

    keys = [look.key("data", look.BLUE, "o"), _FIT]
    panel = sums.panel(
        "Your estimate of E_out", "squared error", ylim=_span([0, 2 * y.var()], 0.06)
    )
    return Figure(
        "Your penalty chooses a width",
        [slider],
        [
            inputs.panel("A weighted mean of the neighbors", ylabel, _span(y, 0.2), keys),
            replace(panel, legend=[look.ring_key("shuffles"), *panel.legend]),
        ],
        draw,
    )


class _Traced(look.Curves):
    """Each curve ends in its own marker, since it opens as a single point."""

    def __init__(self, along: Slider, results: Tables, by: Slider | Choice) -> None:
        self.styles = _styles(results)
        lines = [style[:2] for style in self.styles.values()]
        super().__init__(along, results, by=[by], styles=lines, traced=True)

    def draw(self, ax: Axes, *values: Any, mark: Any = ()) -> list[float]:
        means = super().draw(ax, *values, mark=mark)
        for mean, (color, _, marker) in zip(means, self.styles.values(), strict=True):
            look.points(ax, [values[0], mean], color, marker, ms=9)
        return means


class _Inputs:
    """One input, drawn in its own unit. The models see it stretched to fill [−1, 1]."""

    def __init__(self, x: ArrayLike) -> None:
        if np.ndim(x) != 1 or len(np.unique(np.asarray(x))) < len(_ORDERS):
            raise ValueError(
                f"The picture fits orders up to {_ORDERS[-1]}. Give x as one number for each "
                f"point, with at least {len(_ORDERS)} different values."
            )
        self.x, self.name = as_matrix(np.asanyarray(x)[:, None], "x")[:, 0].copy(), _name(x)
        self.grid = np.linspace(self.x.min(), self.x.max(), 150)

    def targets(self, y: ArrayLike) -> Array:
        targets = as_targets(y, len(self.x)).copy()
        if np.ptp(targets) == 0:
            raise ValueError(
                "Every y is the same, so a shuffle does nothing. Give a y that varies."
            )
        return targets

    def Z(self, order: int) -> Array:
        return legvander(2 * (self.x - self.x.min()) / np.ptp(self.x) - 1, order)

    def curve(self, w: Array) -> Array:
        return legvander(np.linspace(-1, 1, len(self.grid)), len(w) - 1) @ w

    def smoother(self, queries: Array, width: float) -> Array:
        squared = (2 * (queries[:, None] - self.x) / np.ptp(self.x)) ** 2
        weights = np.exp((squared.min(axis=1, keepdims=True) - squared) / (2 * width**2))
        return weights / weights.sum(axis=1, keepdims=True)

    def panel(self, title: str, ylabel: str, ylim: tuple[float, float], keys: list[Any]) -> Panel:
        return Panel(title, self.name, ylabel, _span(self.x, 0.03), ylim, legend=keys)


def _draw_by_draw(
    inputs: _Inputs, experiment: Callable[..., Draw], seed: int, ylabel: str, digits: int = 3
) -> Figure:
    counts = np.arange(1, _DRAWS[-1] + 1)
    optimism, shown = np.zeros((len(_ORDERS), len(counts))), {}
    for Q in _ORDERS:
        rng, Z = default_rng(seed), inputs.Z(Q)  # so that every order meets the same draws
        for count in counts.tolist():
            result = experiment(rng, Z)
            shapes = [np.shape(part) for part in result] if isinstance(result, tuple) else []
            if shapes != [(len(Z),), (Q + 1,), ()] or not np.isfinite(result[2]):
                raise ValueError(
                    "The experiment must return three things: a target for each row of Z, a weight "
                    "for each column, and the optimism as one finite number."
                )
            optimism[Q, count - 1] = result[2]
            if count in _DRAWS:
                shown[count, Q] = result[:2]
    means = optimism.cumsum(axis=1) / counts

    def draw(fit: Axes, history: Axes, draws: int, order: int) -> str:
        targets, w = shown[draws, order]
        look.points(fit, np.column_stack([inputs.x, targets]))
        fit.plot(inputs.grid, inputs.curve(w), color=look.INK)
        each = np.column_stack([counts, optimism[order]])[:draws]
        look.points(history, each, look.SKY, ms=4.5, mew=0, zorder=1)
        look.rings(history, each[-1], ms=9)
        history.plot(counts[:draws], means[order, :draws], color=look.RED, lw=2.5)
        return (
            f"On draw {draws}, the fit of order {order} has an optimism of "
            f"{each[-1, 1]:z.{digits}f}. The mean so far is {means[order, draws - 1]:z.{digits}f}."
        )

    keys = [look.key("this draw's targets", look.BLUE, "o"), _FIT]
    heights = _span([targets for targets, _ in shown.values()], 0.3)
    return Figure(
        "Fitting random targets",
        [Slider("draws", "Number of draws", _DRAWS), Slider("order", "Order Q", _ORDERS, 5)],
        [
            inputs.panel("The newest draw", ylabel, heights, keys),
            Panel(
                "Draw by draw", "number of draws", "optimism, E_out − E_in", (0.8, 500),
                # Room below 0, or the axis would say which sign to expect.
                _span([optimism.min(), optimism.max(), -0.3 * optimism.max()], 0.04),
                xlog=True, xticks=[1, 10, 100], backdrop=_zero_line,
                legend=[look.key("a draw", look.SKY, "o"), look.key("mean", look.RED, line="-")],
            ),
        ],
        draw,
        presets={f"All draws, order {Q}": {"draws": 400, "order": Q} for Q in (0, 5, 9)},
    )  # fmt: skip


def _contest(
    title: str,
    results: Tables,
    candidates: Array,
    fixed: int,
    axes: Mapping[str, Any],
    write: Callable[[float], str],
) -> Figure:
    """`results` are by [trial, noise, candidate]. The baseline always picks candidate `fixed`."""
    trials, noises = len(results["E_out"]), Slider("noise", "Noise variance σ²", _NOISES, 1)
    picks = {name: errors.argmin(axis=-1) for name, errors in results.items() if name != "E_out"}
    baseline = f"always {write(candidates[fixed])}"
    picks[baseline] = np.full((trials, len(_NOISES)), fixed)
    regrets = np.array([_regret(results["E_out"], pick) for pick in picks.values()])
    scores = np.array([*np.quantile(regrets, [0.1, 0.5, 0.9], axis=1), regrets.mean(axis=1)])
    shown = {name: errors[:10].copy() for name, errors in results.items()}
    styles = _styles(shown) | {baseline: (look.INK, "", "h")}
    rows: dict[float, str] = dict(enumerate(picks))

    def draw(one: Axes, summary: Axes, noise: float, trial: int) -> str:
        at = trial - 1, noises.index(noise)
        for n, (name, errors) in enumerate(shown.items()):
            relative = np.minimum(errors[at] / shown["E_out"][at].min(), 1e4)
            color, line, marker = styles[name]
            width = 2.6 if name == "E_out" else 1.5
            one.add_artist(Line2D(candidates, relative, color=color, ls=line, lw=width))
            lowest = candidates[relative.argmin()], np.clip(relative.min(), 0.33, 45)
            # Later markers are smaller, so that all still show where several choose alike.
            look.points(one, lowest, color, marker, ms=max(14 - 1.7 * n, 6))
        low, median, high, mean = (
            np.column_stack([score.clip(*_REGRETS), list(rows)]) for score in scores[..., at[1]]
        )
        look.segments(summary, low, high, color=look.FAINT, lw=7, solid_capstyle="butt")
        for name, place in zip(picks, median, strict=True):
            look.points(summary, place, styles[name][0], styles[name][2], ms=10)
        look.points(summary, mean, look.INK, "|", mec=look.INK, mew=2, ms=14)
        medians = zip(picks, scores[1, :, at[1]], strict=True)
        return (
            f"At noise {noise:g}, the median regret in {trials:,} trials is: "
            f"{', '.join(f'{name} {regret:.1%}' for name, regret in medians)}. In trial {trial}, "
            f"{write(candidates[shown['E_out'][at].argmin()])} is best."
        )

    return Figure(
        title,
        [noises, Slider("trial", "Trial on the left", range(1, min(trials, 10) + 1))],
        [
            Panel(
                "One trial", ylabel="error ÷ best E_out", ylog=True, yticks=[0.3, 1, 3, 10, 30],
                ylim=(0.3, 50), legend=_keys(_styles(shown)), **axes,
            ),
            Panel(
                "All the trials", "regret", "", (0.0038, 25), (len(rows) - 0.4, -0.6), xlog=True,
                xticks=_REGRET_TICKS, yticks=rows,
                legend=[
                    look.key("median", look.GREY, "o"), look.key("mean", marker="|", mew=2, ms=11),
                    look.key("middle 80%", look.FAINT, line="-", lw=5),
                ],
            ),
        ],
        draw,
        presets={f"Noise {noise}": {"noise": noise} for noise in (0.02, 0.05, 0.3, 2)},
    )  # fmt: skip


def _repeat(
    experiment: Callable[..., Tables], trials: int, seed: int, shape: tuple[int, ...], *given: Any
) -> Tables:
    """Trial n gets the same random numbers in every figure, so all meet the same problems."""
    require_count("trials", trials, 20_000, "data sets that a figure can hold")
    results = _stacked((experiment(default_rng([seed, n]), *given) for n in range(trials)), shape)
    if "E_out" not in results or len(results) < 2 or not np.isfinite(results["E_out"]).all():
        raise ValueError('The experiment must return a finite "E_out", and some estimate of it.')
    return results


def _stacked(runs: Iterable[Tables], shape: tuple[int, ...] | None = None) -> Tables:
    """An experiment's results, with a first axis for the runs. No `shape` asks for a long row."""
    found = list(runs)
    if not all(isinstance(run, Mapping) and run and run.keys() == found[0].keys() for run in found):
        raise ValueError("The experiment must return a dict, with the same names every time.")
    for name in found[0]:
        wanted = shape or (np.size(found[0][name]),)
        for wrong in {np.shape(run[name]) for run in found} - {wanted}:
            raise ValueError(f"The experiment's {name!r} has shape {wrong}, and needs {wanted}.")
    results = {name: np.array([run[name] for run in found], dtype=float) for name in found[0]}
    for name in (name for name, table in results.items() if np.isnan(table).any()):
        raise ValueError(f"The experiment's {name!r} holds NaN. Look for a division of 0 by 0.")
    return results


def _chosen(E_out: Array, picks: Array) -> Array:
    return np.take_along_axis(E_out, picks[..., None], axis=-1)[..., 0]


def _regret(E_out: Array, picks: Array) -> Array:
    """By what share the chosen candidate's E_out exceeds the best one's."""
    return _chosen(E_out, picks) / E_out.min(axis=-1) - 1


def _styles(names: Iterable[str]) -> dict[str, tuple[str, str, str]]:
    spare = cycle([(look.ORANGE, "--", "X"), (look.SKY, "-", "p"), (look.COLORS[7], ":", "<")])
    return {name: _STYLES.get(name) or next(spare) for name in names}


def _keys(styles: Mapping[str, tuple[str, str, str]]) -> list[Line2D]:
    return [look.key(name, color, marker, line) for name, (color, line, marker) in styles.items()]


def _zero_line(ax: Axes) -> None:
    ax.axhline(0, color=look.GREY, lw=0.8)


def _name(column: ArrayLike, otherwise: str = "input x") -> str:
    return str(getattr(column, "name", None) or otherwise)


def _decimals(variance: float) -> int:
    """Three, or more where the errors are too small to show in three."""
    return max(3, 2 - int(np.floor(np.log10(variance))))


def _span(values: ArrayLike, margin: float) -> tuple[float, float]:
    low, high = np.min(values), np.max(values)
    room = margin * (high - low) or 1
    return low - room, high + room
