"""The figures of lesson 04: one for each way in which test rows reach the final hypothesis."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator, default_rng

from lfd_aides._text import signed
from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.explore.snooping import panels
from lfd_aides.figures import Choice, Figure, Handle, Panel, Slider, Trials, look
from lfd_aides.neighbors import NearestNeighbor

Experiment = Callable[..., Any]
_MEAN, _PERCENT = "Mean of the trials", "{x:.0%}"


def patient_scores(experiment: Experiment) -> Figure:
    """A strip for each group's scores and ±1 labels, from `experiment(rng, d, rows)`."""
    stops = [24, 35, 50, 70, 100, 150, 200, 300, 500, 1000, 2000, 5000]
    widths = Slider("d", "Columns measured, d", stops, show="{:,}")
    ways = Choice("rows", "Choose columns on", ["all rows", "training rows only"])
    studies = {at: experiment(default_rng(0), *at) for at in product(stops, ways.stops)}
    groups: Any = {-n: name for n, name in enumerate(studies[widths.default, ways.default])}
    reach = max(np.abs(score).max() for study in studies.values() for score, _ in study.values())

    def draw(strips: Axes, bars: Axes, d: int, rows: str) -> str:
        tallies = []
        for place, (group, (score, y)) in enumerate(studies[d, rows].items()):
            heights = np.linspace(-0.33, 0.33, len(y)) - place  # only to keep markers apart
            look.classes(strips, np.column_stack([score, heights]), y, [-1, 1], ms=8)
            wrong = np.sum(np.where(score > 0, 1, -1) != y)
            look.bars(bars, -place, wrong / len(y), look.GREY, width=0.4, horizontal=True)
            look.label(bars, (0.02, 0.34 - place), f"{wrong} of {len(y)}", ha="left")
            tallies.append(f"{wrong} of {len(y)} {group} patients")
        return f"With d = {d:,}, choosing on {rows}, g is wrong on {', '.join(tallies)}."

    def sides(ax: Axes) -> None:
        for edge, color, verdict in (-reach, look.BLUE, "well"), (reach, look.RED, "ill"):
            ax.axvspan(0, 2 * edge, color=look.tint(color, 0.1))
            look.label(ax, (edge / 2, 0.65), f"g says {verdict}", color=color)
        ax.hlines(0.5 - np.arange(len(groups)), -2 * reach, 2 * reach, color="white", lw=4)
        ax.axvline(0, color=look.INK, lw=1.5)

    xlim, ylim = look.around([-reach, reach]), (0.5 - len(groups), 0.82)
    xlabel = "score (● is really well, ✖ is really ill)"
    strips = Panel("", xlabel, "", xlim, ylim, yticks=groups, width=2.4, backdrop=sides)
    bars = panels.error_panel("", "mistakes of g", ylim)
    presets = {"The right way": {"d": 5000, "rows": ways.stops[1]}}
    return Figure("The broken machine", [widths, ways], [strips, bars], draw, presets)


def selection_leak(experiment: Experiment, trials: int = 100) -> Figure:
    """Each way's E_cv, from `experiment(X, y, k)`, on 50 rows and d columns of pure noise."""
    stops = [120, 200, 300, 500, 1000, 2000, 5000]
    widths = Slider("d", "Columns measured, d", stops, show="{:,}")
    counts = Slider("k", "Columns kept, k", [1, 10, 100], 100)

    def trial(rng: Generator) -> dict[str, Any]:  # one wide table serves every setting
        X, y = rng.normal(size=(50, stops[-1])), np.tile([1, -1], 25)
        found = [[experiment(X[:, :d], y, k) for d in stops] for k in counts.stops]
        return {way: [[errors[way] for errors in row] for row in found] for way in found[0][0]}

    E_cv = Trials(trial, trials=trials).results
    ways = Choice("rows", "Choose them on", E_cv)
    means = panels.Means(widths, E_cv | {"a coin": 0.5}, by=[counts])

    def draw(spread: Axes, curve: Axes, d: int, k: int, rows: str) -> str:
        claims = {way: E_cv[way][:, counts.index(k), widths.index(d)] for way in E_cv}
        panels.piles(spread, claims, rows)
        means.show(curve, rows, d, k)
        return (
            f"With {k} of {d:,} noise columns, chosen on {rows}, E_cv averages "
            f"{claims[rows].mean():.1%} over {trials} trials. It runs from "
            f"{claims[rows].min():.0%} to {claims[rows].max():.0%}."
        )

    spread = panels.error_panel("One dot for each trial", "E_cv", (0.95 - len(E_cv), 1))
    both, most = [spread, means.panel(_MEAN, "E_cv", [-0.07, 0.7], yformat=_PERCENT)], {"d": 5000}
    presets = {"The right way": {**most, "rows": ways.stops[-1]}, "One column": {**most, "k": 1}}
    return Figure("Cross-validation on noise", [widths, counts, ways], both, draw, presets)


def pca_leak(experiment: Experiment) -> Figure:
    """Each way's E_test against its E_out, from `experiment(rng, stretch, k)`."""
    stretches = Slider("stretch", "Stretch of x₁, x₂, x₃", [1, 1.25, 1.5, 2, 3], 2, "× {:g}")
    counts = Slider("k", "Components kept, k", range(1, 6), 3)
    figure = _against_truth(experiment, stretches, counts, trials=300, start=3)
    presets = {
        "The right way": {"stretch": 1, "rows": figure.controls[2].stops[-1]},
        "Keep all five": {"stretch": 1, "k": 5},
        "Stretched, keep two": {"k": 2},
    }
    return replace(figure, title="PCA before the split", presets=presets)


def scaling_leak(experiment: Experiment, trials: int = 400) -> Figure:
    """Each way's E_test against its E_out, from `experiment(rng, d, transform)`."""
    widths = Slider("d", "Columns, d", [5, 12, 20, 24, 28], 12)
    transforms = Choice("transform", "Transform Φ", ["normalize", "whiten"])
    figure = _against_truth(experiment, widths, transforms, trials, start=5)
    presets = {
        f"{transform.capitalize()} on {rows}": {"d": 28, "transform": transform, "rows": rows}
        for transform, rows in product(transforms.stops, figure.controls[2].stops)
        if (transform, rows) != ("normalize", "training only")
    }
    return replace(figure, title="Normalizing or whitening before the split", presets=presets)


def _against_truth(trial: Experiment, main: Slider, other: Any, trials: int, start: int) -> Figure:
    """A cloud of trials and the mean of E_test ÷ E_out, for `trial(rng, main, other)`."""
    runs = Trials(trial, main, other, trials=trials)
    ways = Choice("rows", "Fit Φ on", runs.results)
    ratios = {way: pairs[..., 0] / pairs[..., 1] for way, pairs in runs.results.items()}
    means = panels.Means(main, ratios | {"honest": 1}, by=[other], start=start)

    def draw(spread: Axes, curve: Axes, rows: str, **values: Any) -> str:
        a, b = values[main.name], values[other.name]
        panels.cloud(spread, runs.at(a, b)[rows], ways.index(rows))
        means.show(curve, rows, a, b)
        share, margin = means.at(a, b)[rows]
        return (
            f"With {main.name} = {a}, {other.name} = {b} and Φ fitted on {rows}, E_test averages "
            f"{share:.0%} of E_out over {trials} trials, give or take {margin:.0%}."
        )

    spread = panels.cloud_panel("E_test", [*runs.results.values()], log=True)
    curve = means.panel(_MEAN, "E_test ÷ E_out", [0.6, 1.27], yformat=_PERCENT)
    return Figure("", [main, other, ways], [spread, curve], draw)


def real_selection_leak(X: Array, y: Array, experiment: Experiment) -> Figure:
    """Each way's E_cv and E_out, from `experiment(X, y, X_new, y_new)`. The labels are ±1."""
    classes = [np.flatnonzero(y == sign) for sign in (1, -1)]
    fewest = min(map(len, classes))
    stops = [N for N in (20, 40, 60, 100, 160, 220) if 2 * fewest - N >= 400]
    sizes = Slider("N", "Examples, N", stops, min(stops[-2:], default=None))

    def trial(rng: Generator, N: int) -> Any:
        drawn = np.column_stack([rng.permutation(rows)[:fewest] for rows in classes]).ravel()
        return experiment(X[drawn[:N]], y[drawn[:N]], X[drawn[-400:]], y[drawn[-400:]])

    runs = Trials(trial, sizes, trials=50).results
    ways = Choice("rows", "Choose columns on", runs)
    E_cv = {way: pairs[..., 0] for way, pairs in runs.items()}
    means = panels.Means(sizes, E_cv | {"true error": runs[ways.default][..., 1]}, start=stops[-1])

    def draw(spread: Axes, curve: Axes, N: int, rows: str) -> str:
        pairs = runs[rows][:, sizes.index(N)]
        panels.cloud(spread, pairs, ways.index(rows))
        means.show(curve, rows, N)
        claimed, true = pairs.mean(axis=0)
        return (
            f"With N = {N} and the columns chosen on {rows}, E_cv averages {claimed:.1%} over "
            f"{len(pairs)} trials. E_out, measured on 400 new rows, averages {true:.1%}."
        )

    spread = panels.cloud_panel("E_cv", [*runs.values()])
    curve = means.panel(_MEAN, "error", [0, 0.53], yformat=_PERCENT)
    presets = {"The right way": {"N": 40, "rows": ways.stops[-1]}}
    return Figure("Choosing columns of real data", [sizes, ways], [spread, curve], draw, presets)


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

    def draw(known: Axes, unknown: Axes, left: float, right: float, new: str) -> str:
        for ax in known, unknown:
            for edge, color in (1, look.BLUE), (-1, look.RED):
                look.polygon(ax, [(-1, left), (1, right), (1, edge), (-1, edge)], look.tint(color))
            look.segments(ax, (-1, g[0]), (1, g[1]), color=look.INK, ls=":", lw=1.5)
            look.segments(ax, (-1, left), (1, right), color=look.INK, lw=2.5, zorder=4)
        look.classes(known, test[0], test[1], [1, -1], ms=10)
        look.tags(known, [(-0.9, g[0]), (-0.56, 0.78 * left + 0.22 * right)], ["g", "yours"])
        said = f"Your border has E_test = {E_test[left, right]:.0%}, and g has {E_test[g]:.0%}."
        if new == "hidden":
            look.points(unknown, fresh[0][:300], look.GREY, ms=4)
            look.label(unknown, [0, 0.7], "labels locked away", backgroundcolor="white")
            return said
        look.classes(unknown, fresh[0][:300], fresh[1][:300], [1, -1])
        yours = f"your border has E_out = {experiment(left, right, *fresh):.1%}"
        return f"{said} On 5,000 fresh points, {yours}, and g has {experiment(*g, *fresh):.1%}."

    def settled(left: float, right: float, new: str) -> bool:
        change = experiment(left, right, *fresh) - experiment(*g, *fresh)
        return new == "revealed" and E_test[left, right] < E_test[g] and abs(change) < 0.03

    controls = [
        Slider("left", "Left end", heights, g[0], lambda height: signed(height, 1)),
        Slider("right", "Right end", heights, g[1], lambda height: signed(height, 1)),
        Choice("new", "Fresh data", ["hidden", "revealed"]),
    ]
    handles = [Handle("The border's left end", lambda left: (-1, left))]
    handles += [Handle("The border's right end", lambda right: (1, right))]
    side, ticks = (-1.08, 1.08), [-1, 0, 1]
    titles = "12 test points (● is +1, ✖ is −1)", "300 of the fresh points"
    both = [Panel(title, "x₁", "x₂", side, side, xticks=ticks, yticks=ticks) for title in titles]
    best: Any = {"Revealed": {"left": snooped[0], "right": snooped[1], "new": "revealed"}}
    return Figure("Snoop by hand", controls, both, draw, best, handles=handles, settled=settled)


def _best_on_test(mistakes: Array, K: int) -> tuple[float, float]:
    """Return the winner's error on the first K examples, and on all but the first 200."""
    winner = mistakes[mistakes[:, :K].sum(axis=1).argmin()]
    return winner[:K].mean(), winner[200:].mean()


def peeking(
    mistakes: Array, trials: int = 200, experiment: Experiment = _best_on_test, traced: bool = False
) -> Figure:
    """The claimed and true errors of the best of M hypotheses, from `experiment(mistakes[:M], K)`.

    `mistakes[m, n]` says whether hypothesis m gets example n wrong. Each trial after the first
    shuffles both hypotheses and examples. A `traced` figure opens at M = 1.
    """
    counts = sorted({min(round(M), len(mistakes)) for M in Slider.log_stops(1, 1000)})
    tried = Slider("M", "Hypotheses tried, M", counts, 1 if traced else min(10, counts[-1]), "{:,}")
    tested = Slider("K", "Test examples, K", [25, 50, 100, 200], 50)
    unshuffled = iter([mistakes])

    def trial(rng: Generator) -> list[Any]:
        rows, columns = map(rng.permutation, mistakes.shape)
        table = next(unshuffled, mistakes[rows].take(columns, axis=1))
        return [[experiment(table[:M], K) for M in counts] for K in tested.stops]

    (winners,) = Trials(trial, trials=trials).results.values()
    alone = {K: np.array([experiment(row[None], K) for row in mistakes]) for K in tested.stops}
    errors = {"winner's claim": winners[..., 0], "its true error": winners[..., 1]}
    means = panels.Means(tried, errors, by=[tested], log=True)
    note = f" These are means over {trials} test sets; the left panel shows one." * (trials > 1)
    numbers = np.arange(len(mistakes)) + 1

    def draw(field: Axes, curve: Axes, M: int, K: int) -> str:
        look.points(field, np.c_[numbers, alone[K][:, 1]], look.GREY, ms=4, mew=0, zorder=3.5)
        look.points(field, np.c_[numbers, alone[K][:, 0]][:M], look.RED, "X")
        pair = winners[0, tested.index(K), tried.index(M)]
        winner = numbers[np.abs(alone[K][:M] - pair).sum(axis=1).argmin()]
        look.segments(field, (winner, pair[0]), (winner, pair[1]), color=look.INK, lw=2, zorder=4)
        look.here(field, (winner, pair[0]))
        look.tags(field, (winner, pair[0] - 0.1), ["winner"])
        means.show(curve, "winner's claim", M, K, whole=not traced)
        (claim, _), (truth, _) = means.at(M, K).values()
        return (
            f"The best of {M:,} on a test set of {K} claims an error of {claim:.1%}, and its "
            f"true error is {truth:.1%}.{note}"
        )

    curve = means.panel("The winner", "error", [0, np.max([*alone.values()])], yformat=_PERCENT)
    field = replace(curve, title="Each one's true error ● and claim ✖", xlabel="hypothesis number")
    presets = {"Try all": {"M": counts[-1]}, "Try all, K = 200": {"M": counts[-1], "K": 200}}
    return Figure("Choosing on the test set", [tried, tested], [field, curve], draw, presets)


def your_selection(predict_held: Experiment) -> Figure:
    """`predict_held(X, y, held, k)` beside the wrong way, as 10 of 500 columns gain a signal."""
    d, k, y, held = 500, 10, np.tile([1, -1], 40), np.arange(80) >= 40
    signals = Slider("signal", "Signal", Slider.linear_stops(0, 1, 0.1), show="{:.1f} σ")

    def snooped(X: Array, y: Array, held: Array, k: int) -> Array:
        Z = X[:, np.argsort(-np.abs(y @ X))[:k]]
        return NearestNeighbor().fit(Z[~held], y[~held]).predict(Z[held])

    @cache  # on the first drawing, so that the wrong way shows while the exercise is unsolved
    def errors(predict: Experiment, color: str) -> look.Curves:
        def test_error(rng: Generator, signal: float) -> float:
            X = rng.normal(size=(len(y), d)) + signal * np.outer(y, rng.permutation(d) < k)
            return np.mean(call(predict, X, y, held, k, shape=y[held].shape) != y[held])

        return look.Curves.of(test_error, signals, trials=40, styles=[(color, "-")], traced=True)

    def draw(ax: Axes, signal: float) -> str:
        (leaky,) = errors(snooped, look.RED).draw(ax, signal, whole=True)
        (yours,) = errors(predict_held, look.BLUE).draw(ax, signal, whole=True)
        return f"Mean E_test at {signal:.1f} σ. Yours: {yours:.1%}; snooped: {leaky:.1%}."

    keys = [look.key("yours", look.BLUE, line="-"), look.key("snooped", look.RED, line="-")]
    panel = errors(snooped, look.RED).panel(_MEAN, "E_test", [0.6], yformat=_PERCENT, legend=keys)
    return Figure("Your function, as a signal grows", [signals], [panel], draw)
