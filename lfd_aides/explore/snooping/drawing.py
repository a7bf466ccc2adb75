"""The figures of lesson 04, with one look for the wrong way, the right way and the truth."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator, default_rng

from lfd_aides._text import signed
from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, call
from lfd_aides.explore.snooping.experiments import best_columns, best_on_test, nearest_labels
from lfd_aides.figures import Choice, Figure, Handle, Panel, Slider, Trials, look

Experiment = Callable[..., Any]

# By way of fitting: wrong, right, right with spare rows, and one that a student adds.
_STYLES = [(look.RED, "-"), (look.BLUE, "--"), (look.GREEN, "-."), (look.PURPLE, "-")]
_MARKERS = "Xo^s"
_SHADE = look.tint(look.ORANGE)
_PERCENT = "{x:.0%}"
_MEAN = "Mean of the trials"


def patient_scores(experiment: Experiment) -> Figure:
    """A strip for each group's scores and ±1 labels, from `experiment(rng, d, rows)`."""
    stops = [24, 50, 100, 200, 500, 1000, 2000, 5000]
    widths = Slider("d", "Columns measured, d", stops, show="{:,}")
    ways = Choice("rows", "Choose columns on", ["all rows", "training rows only"])
    studies = {at: experiment(default_rng(0), *at) for at in product(stops, ways.stops)}
    groups = list(studies[widths.default, ways.default])
    reach = max(np.abs(score).max() for study in studies.values() for score, _ in study.values())

    def draw(ax: Axes, d: int, rows: str) -> str:
        tallies = []
        for place, (group, (score, y)) in enumerate(studies[d, rows].items()):
            heights = np.linspace(-0.33, 0.33, len(y)) - place  # only to keep markers apart
            look.classes(ax, np.column_stack([score, heights]), y, [-1, 1])
            ax.axhline(-0.5 - place, color=look.GREY, lw=0.8)
            wrong = np.sum(np.where(score > 0, 1, -1) != y)
            tallies.append(f"{wrong} of {len(y)} {group} patients")
        return f"With d = {d:,}, choosing on {rows}, g is wrong on {', '.join(tallies)}."

    panel = Panel(
        "One marker for each patient", "← g says well        score        g says ill →", "",
        look.around([-reach, reach]), (0.5 - len(groups), 0.5),
        yticks={-place: group for place, group in enumerate(groups)},
        legend=look.class_keys(["really well", "really ill"]),
        backdrop=lambda ax: ax.axvline(0, color=look.INK, lw=1.5),
    )  # fmt: skip
    presets = {"5,000 columns": {"d": 5000}, "The right way": {"d": 5000, "rows": ways.stops[1]}}
    return Figure("A score made of noise", [widths, ways], [panel], draw, presets)


def selection_leak(experiment: Experiment, trials: int = 100) -> Figure:
    """Each way's E_cv, from `experiment(X, y, k)`, on 50 rows and d columns of pure noise."""
    stops = [100, 120, 200, 500, 1000, 2000, 5000]
    widths = Slider("d", "Columns measured, d", stops, 120, "{:,}")
    counts = Slider("k", "Columns kept, k", [1, 10, 100], 100)

    def trial(rng: Generator) -> dict[str, Any]:  # one wide table serves every setting
        X, y = rng.normal(size=(50, stops[-1])), np.tile([1, -1], 25)
        found = [[experiment(X[:, :d], y, k) for d in stops] for k in counts.stops]
        return {way: [[errors[way] for errors in row] for row in found] for way in found[0][0]}

    E_cv = Trials(trial, trials=trials).results
    ways = Choice("rows", "Choose them on", E_cv)
    claims = _curves(widths, E_cv, {"guessing": 0.5}, by=[counts], traced=True)

    def draw(spread: Axes, curve: Axes, d: int, k: int, rows: str) -> str:
        claimed = E_cv[rows][:, counts.index(k), widths.index(d)]
        _histogram(spread, claimed, ways.index(rows), step=1 / 50)
        claims.draw(curve, d, k, mark=[rows])
        return (
            f"With {k} of {d:,} noise columns, chosen on {rows}, E_cv averages {claimed.mean():.1%}"
            f" over {trials} tables. It runs from {claimed.min():.0%} to {claimed.max():.0%}."
        )

    panels = [_histogram_panel("E_cv"), claims.panel(_MEAN, "E_cv", [0], yformat=_PERCENT)]
    presets = {
        "5,000 columns": {"d": 5000},
        "The right way": {"d": 5000, "rows": ways.stops[-1]},
        "One column": {"d": 5000, "k": 1},
    }
    return Figure("Cross-validation on noise", [widths, counts, ways], panels, draw, presets)


def pca_leak(experiment: Experiment) -> Figure:
    """Each way's E_test against its E_out, from `experiment(rng, stretch, k)`."""
    stretches = Slider("stretch", "Stretch of x₁, x₂ and x₃", [1, 1.25, 1.5, 2], 2, "× {:g}")
    counts = Slider("k", "Components kept, k", range(1, 6), 3)
    figure = _test_against_truth(experiment, stretches, counts, trials=300)
    presets = {
        "No stretch": {"stretch": 1},
        "The right way": {"stretch": 1, "rows": figure.controls[2].stops[-1]},
        "Keep all five": {"stretch": 1, "k": 5},
        "Stretched, keep two": {"k": 2},
    }
    return replace(figure, title="PCA before the split", presets=presets)


def scaling_leak(experiment: Experiment, trials: int = 400) -> Figure:
    """Each way's E_test against its E_out, from `experiment(rng, d, transform)`."""
    widths = Slider("d", "Number of columns d", [5, 12, 20, 24, 28])
    transforms = Choice("transform", "Transform Φ", ["normalize", "whiten"])
    figure = _test_against_truth(experiment, widths, transforms, trials)
    presets = {
        f"{transform.capitalize()} on {rows}": {"d": 28, "transform": transform, "rows": rows}
        for transform, rows in product(transforms.stops, figure.controls[2].stops)
    }
    return replace(figure, title="Normalizing or whitening before the split", presets=presets)


def real_selection_leak(X: Array, y: Array, experiment: Experiment) -> Figure:
    """Each way's E_cv and E_out, from `experiment(X, y, X_new, y_new)`. The labels are ±1."""
    classes = [np.flatnonzero(y == sign) for sign in (1, -1)]
    fewest = min(map(len, classes))
    stops = [N for N in (20, 40, 60, 100, 160, 220) if 2 * fewest - N >= 400]
    sizes = Slider("N", "Examples N", stops)

    def trial(rng: Generator, N: int) -> Any:
        drawn = np.column_stack([rng.permutation(rows)[:fewest] for rows in classes]).ravel()
        return experiment(X[drawn[:N]], y[drawn[:N]], X[drawn[-400:]], y[drawn[-400:]])

    errors = Trials(trial, sizes, trials=50).results
    ways = Choice("rows", "Choose columns on", errors)
    E_cv = {way: pairs[..., 0] for way, pairs in errors.items()}
    claims = _curves(sizes, E_cv, {"E_out": errors[ways.default][..., 1]}, traced=True, log=False)

    def draw(cloud: Axes, curve: Axes, N: int, rows: str) -> str:
        pairs = errors[rows][:, sizes.index(N)]
        _cloud(cloud, pairs, ways.index(rows))
        claims.draw(curve, N, mark=[rows])
        claimed, true = pairs.mean(axis=0)
        return (
            f"With N = {N} and the columns chosen on {rows}, E_cv averages {claimed:.1%} over "
            f"{len(pairs)} trials. E_out, measured on 400 new rows, averages {true:.1%}."
        )

    cloud = _cloud_panel("One marker for each trial", "E_cv", [*errors.values()])
    panels = [cloud, claims.panel(_MEAN, "error", [0], yformat=_PERCENT)]
    presets = {"All": {"N": stops[-1]}, "The right way": {"N": 40, "rows": ways.stops[-1]}}
    return Figure("Choosing columns of real data", [sizes, ways], panels, draw, presets)


def by_hand(data: Experiment, experiment: Experiment, seed: int = 3) -> Figure:
    """A border to suit 12 test points by hand. The default seed gives the median errors.

    `data(rng, N)` gives X and y = ±1, and `experiment(left, right, X, y)` a border's error.
    """
    rng = default_rng(seed)
    train, test, fresh = (data(rng, N) for N in (200, 12, 5000))
    heights = Slider.linear_stops(-1, 1, 0.1)
    E_test = {border: experiment(*border, *test) for border in product(heights, heights)}
    g = min(E_test, key=lambda border: experiment(*border, *train))
    # Of the borders that tie, the one that a hand would reach first.
    snooped = min(E_test, key=lambda border: (E_test[border], np.abs(np.subtract(border, g)).sum()))

    def show(ax: Axes, left: float, right: float, X: Any, y: Any, size: int) -> None:
        for edge, color in (1, look.BLUE), (-1, look.RED):
            look.polygon(ax, [(-1, left), (1, right), (1, edge), (-1, edge)], look.tint(color))
        look.segments(ax, (-1, g[0]), (1, g[1]), color=look.INK, ls=":", lw=1.5)
        look.segments(ax, (-1, left), (1, right), color=look.INK, lw=2.5, zorder=4)
        look.classes(ax, X[:300], y[:300], [1, -1], ms=size)

    def draw(known: Axes, unknown: Axes, left: float, right: float, new: str) -> str:
        show(known, left, right, test[0], test[1], size=10)
        said = f"Your border has E_test = {E_test[left, right]:.0%}, and g has {E_test[g]:.0%}."
        if new == "hidden":
            look.label(unknown, [0, 0], "locked away", color=look.GREY)
            return said
        show(unknown, left, right, fresh[0], fresh[1], size=5)
        yours = f"your border has E_out = {experiment(left, right, *fresh):.1%}"
        return f"{said} On 5,000 fresh points, {yours}, and g has {experiment(*g, *fresh):.1%}."

    def settled(left: float, right: float, new: str) -> bool:
        return new == "revealed" and E_test[left, right] < E_test[g]

    controls = [
        Slider("left", "Left end", heights, g[0], lambda height: signed(height, 1)),
        Slider("right", "Right end", heights, g[1], lambda height: signed(height, 1)),
        Choice("new", "Fresh data", ["hidden", "revealed"]),
    ]
    handles = [
        Handle("The border's left end", lambda left: (-1, left)),
        Handle("The border's right end", lambda right: (1, right)),
    ]
    lines = [look.key("yours", line="-"), look.key("g", line=":")]
    keys, side, ticks = [*look.class_keys(["y = +1", "y = −1"]), *lines], (-1.12, 1.12), [-1, 0, 1]
    panels = [
        Panel(title, "x₁", "x₂", side, side, xticks=ticks, yticks=ticks, legend=keys)
        for title in ("The 12 test points", "300 of the fresh points")
    ]
    best = {"left": snooped[0], "right": snooped[1]}
    presets: Any = {"Best on the test set": best, "Revealed": {**best, "new": "revealed"}}
    return Figure(
        "Snoop by hand", controls, panels, draw, presets, handles=handles, settled=settled
    )


def peeking(
    mistakes: Array, trials: int = 200, experiment: Experiment = best_on_test, traced: bool = False
) -> Figure:
    """The claimed and true errors of the best of M hypotheses, from `experiment(mistakes[:M], K)`.

    `mistakes[m, n]` says whether hypothesis m gets example n wrong. Each trial after the first
    shuffles both hypotheses and examples. A `traced` figure opens at M = 1.
    """
    counts = sorted({min(round(M), len(mistakes)) for M in Slider.log_stops(1, 1000)})
    tried = Slider("M", "Hypotheses tried, M", counts, 1 if traced else min(10, counts[-1]), "{:,}")
    tested = Slider("K", "Test examples K", [25, 50, 100, 200], 50)
    unshuffled = iter([mistakes])

    def trial(rng: Generator) -> list[Any]:
        rows, columns = map(rng.permutation, mistakes.shape)
        table = next(unshuffled, mistakes[rows].take(columns, axis=1))
        return [[experiment(table[:M], K) for M in counts] for K in tested.stops]

    (winners,) = Trials(trial, trials=trials).results.values()
    alone = np.array([[experiment(row[None], K) for row in mistakes] for K in tested.stops])
    claimed, true = {"claimed error": winners[..., 0]}, {"true error": winners[..., 1]}
    errors = _curves(tried, claimed, true, by=[tested], log=True, traced=traced)
    note = f" These are means over {trials} test sets; the left panel shows one." * (trials > 1)

    def draw(field: Axes, curve: Axes, M: int, K: int) -> str:
        look.points(field, alone[tested.index(K), :M, ::-1], look.GREY, ms=4, mew=0)
        look.here(field, winners[0, tested.index(K), tried.index(M), ::-1])
        claim, truth = errors.draw(curve, M, K, mark=["claimed error"])
        return (
            f"The best of {M:,} on a test set of {K} claims an error of {claim:.1%}, and its "
            f"true error is {truth:.1%}.{note}"
        )

    field = _cloud_panel("Each hypothesis, and the winner", "E_test", alone)
    panels = [field, errors.panel("The winner", "error", [0], yformat=_PERCENT)]
    most = {"M": counts[-1]}
    presets = {"Try one": {"M": 1}, "Try all": most, "Try all, K = 200": {**most, "K": 200}}
    return Figure("Choosing a hypothesis on the test set", [tried, tested], panels, draw, presets)


def your_selection(predict_held: Experiment) -> Figure:
    """`predict_held(X, y, held, k)` beside the wrong way, as 10 of 500 columns gain a signal."""
    trials, d, k, y, held = 40, 500, 10, np.tile([1, -1], 40), np.arange(80) >= 40
    stops = Slider.linear_stops(0, 1, 0.1)
    signals = Slider("signal", "Strength of the signal", stops, show="{:.1f} σ")

    def trial(rng: Generator, signal: float) -> dict[str, float]:
        X = rng.normal(size=(len(y), d)) + signal * np.outer(y, rng.permutation(d) < k)
        Z = X[:, best_columns(X, y, k)]
        leaky = nearest_labels(Z[~held], y[~held], Z[held])
        yours = call(predict_held, X, y, held, k, shape=leaky.shape)
        return {"all rows": np.mean(leaky != y[held]), "your function": np.mean(yours != y[held])}

    try:
        errors, waiting = Trials(trial, signals, trials=trials).results, None
    except Mistake as mistake:
        errors, waiting = {"your function": np.full(len(stops), np.nan)}, mistake
    claims = _curves(signals, errors, {"guessing": 0.5})

    def draw(spread: Axes, curve: Axes, signal: float) -> str:
        if waiting:
            raise waiting.with_traceback(None)
        leaky, own, _ = claims.draw(curve, signal, mark=["your function"])
        _histogram(spread, errors["your function"][:, signals.index(signal)], 1, step=1 / 40)
        return (
            f"With a signal of {signal:.1f} σ in {k} of {d} columns, your function's E_test "
            f"averages {own:.1%} over {trials} trials. Choosing on all rows claims {leaky:.1%}."
        )

    panels = [_histogram_panel("your E_test"), claims.panel(_MEAN, "E_test", [0], yformat=_PERCENT)]
    return Figure("Your function on noise, and on a signal", [signals], panels, draw)


def _test_against_truth(experiment: Experiment, main: Slider, other: Any, trials: int) -> Figure:
    """A cloud of trials and the mean of E_test ÷ E_out, for `experiment(rng, main, other)`."""
    runs = Trials(experiment, main, other, trials=trials)
    ways = Choice("rows", "Fit Φ on", runs.results)
    ratios = {way: pairs[..., 0] / pairs[..., 1] for way, pairs in runs.results.items()}
    shares = _curves(main, ratios, {"honest": 1}, by=[other], traced=True)

    def draw(cloud: Axes, curve: Axes, rows: str, **values: Any) -> str:
        a, b = values[main.name], values[other.name]
        _cloud(cloud, runs.at(a, b)[rows], ways.index(rows))
        shares.draw(curve, a, b, mark=[rows])
        share, margin = shares.at(a, b)[rows]
        return (
            f"With {main.name} = {a}, {other.name} = {b} and Φ fitted on {rows}, E_test averages "
            f"{share:.0%} of E_out over {trials} trials, give or take {margin:.0%}."
        )

    cloud = _cloud_panel("One marker for each trial", "E_test", [*runs.results.values()], log=True)
    panels = [cloud, shares.panel(_MEAN, "E_test ÷ E_out", [0.7, 1.3], yformat=_PERCENT)]
    return Figure("", [main, other, ways], panels, draw)


def _curves(along: Slider, ways: Mapping[str, Array], truth: Any, **options: Any) -> look.Curves:
    styles = [*_STYLES[: len(ways)], (look.INK, ":")]
    return look.Curves(along, {**ways, **truth}, styles=styles, **options)


def _cloud_panel(title: str, claim: str, errors: Any, log: bool = False) -> Panel:
    """Claimed error against true error. What falls below the diagonal is too good to be true."""
    low, high = np.quantile(errors, [0, 0.999]) * [0.8, 1.25] if log else (0, np.max(errors) + 0.03)
    limits = low, high

    def backdrop(ax: Axes) -> None:
        look.polygon(ax, [(low, low), (high, low), (high, high)], _SHADE)
        ax.plot(limits, limits, color=look.INK, ls=":", lw=1.5)

    keys = [look.key("claim = truth", line=":"), look.area_key("claim too good", _SHADE)]
    ticks = Slider.log_stops(low, high, 2) if log and 10 < high / low < 1000 else None
    format = None if log else _PERCENT
    return Panel(
        title, "true error, E_out", f"claimed error, {claim}", limits, limits, xlog=log, ylog=log,
        xticks=ticks, yticks=ticks, xformat=format, yformat=format, legend=keys, backdrop=backdrop,
    )  # fmt: skip


def _cloud(ax: Axes, pairs: Array, way: int) -> None:
    """Draw a marker for each of the first 300 trials. One off the scale sits on the edge."""
    trials = np.clip(pairs[:300, ::-1], *ax.get_xlim())
    look.points(ax, trials, _STYLES[way][0], _MARKERS[way], ms=5, mew=0.3)


def _histogram_panel(claim: str) -> Panel:
    return Panel(
        "How the trials spread", claim, "trials (tallest bar = 1)", (-0.02, 1.02), (0, 1.05),
        xformat=_PERCENT, yticks=[0, 0.5, 1], legend=[look.key("guessing", line=":")],
        backdrop=lambda ax: ax.axvline(0.5, color=look.INK, ls=":", lw=1.5),
    )  # fmt: skip


def _histogram(ax: Axes, errors: Array, way: int, step: float) -> None:
    """Draw a bar for each multiple of `step` among the errors."""
    at, counts = np.unique(np.rint(errors / step), return_counts=True)
    look.bars(ax, at * step, counts / counts.max(), _STYLES[way][0], width=0.85 * step)
