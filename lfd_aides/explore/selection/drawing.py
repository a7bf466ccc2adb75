"""The figures of lesson 05."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator, default_rng
from numpy.typing import ArrayLike

from lfd_aides._text import counted
from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, call
from lfd_aides.explore._inputs import column_names, labelled
from lfd_aides.explore.selection import experiments
from lfd_aides.figures import Choice, Figure, Panel, Slider, look
from lfd_aides.neighbors import NearestNeighbor
from lfd_aides.pca import PCA
from lfd_aides.preprocessing import Normalize
from lfd_aides.selection import ForwardSelection, greedy_search

Experiment = Callable[..., Any]

_MOST_COLUMNS = 13  # more names would not fit beside the bars
_ROWS = range(20, 1001)  # the search keeps d·N² numbers
_NOISE = 0, 1, 2, 3, 5, 10, 20, 30, 50, 100, 300, 1000
_ONE, _OTHER, _REFERENCE = (look.INK, "-"), (look.PURPLE, "--"), (look.GREY, ":")


def noise_columns(
    trials: int = 30, seed: int = 0, experiment: Experiment = experiments.buried
) -> Figure:
    """1-NN on two useful columns and m of noise.

    `experiment(rng, m, N)` returns N examples and then 100 new points as one table, their labels,
    the row nearest to each new point, and E_out.
    """
    noises, linked = _noise_slider(0), 15
    sizes = Slider("N", "Training examples N", (25, 100, 400), 100)
    shown = {}
    for m, N in product(noises.stops, sizes.stops):
        shapes: Any = [(N + 100, 2 + m), (N + 100,), (100,), ()]
        X, y, nearest, _ = call(experiment, default_rng([seed, 0]), m, N, shape=shapes)
        shown[m, N] = X[:, :2].copy(), y, nearest[:linked].astype(int)

    def trial(rng: Generator, m: int, N: int) -> dict[str, float]:
        return {"1-NN": experiment(rng, m, N)[3]}

    cost = look.Curves.of(trial, noises, sizes, trials=trials, seed=seed, traced=True)
    limits = (-1.08, 1.08)
    grid = look.grid(limits, limits, 4)

    def draw(points: Axes, curve: Axes, m: int, N: int) -> str:
        plane, y, found = shown[m, N]
        new, wrong = plane[N : N + linked], y[found] != y[N : N + linked]
        look.classes(points, plane[:N], y[:N], [1, -1], ms=6 if N < 400 else 4.5, zorder=1.5)
        look.segments(points, new[~wrong], plane[found[~wrong]], color=look.GREY, lw=1.3)
        look.segments(points, new[wrong], plane[found[wrong]], color=look.INK, lw=2.6)
        look.points(points, new, "white", "*", ms=11, mec=look.INK, mew=1)
        (error,) = cost.draw(curve, m, N)
        return (
            f"With {_noise(m)} beside the 2 useful ones, 1-NN on {N} examples has E_out = "
            f"{error:.1%}, as a mean over {trials} data sets. In the one "
            f"shown, the neighbor has the wrong label for {wrong.sum()} of {linked} new points."
        )

    return Figure(
        "Nearest neighbor with irrelevant columns",
        [noises, sizes],
        [
            Panel(
                "Who counts as nearest", "x₁, useful", "x₂, useful",
                limits, limits, backdrop=lambda ax: look.regions(ax, grid, grid.sum(axis=1)),
                legend=[
                    *look.class_keys(["+1", "−1"]), look.key("new", marker="*", mfc="white", ms=11),
                    look.key("right", look.GREY, line="-", lw=1.3),
                    look.key("wrong", line="-", lw=2.6),
                ],
            ),
            _error_panel(cost),
        ],
        draw,
        presets={
            "One of noise": {"m": 1},
            "Ten of noise": {"m": 10},
            "A hundred of noise": {"m": 100},
            "A thousand of noise": {"m": 1000},
            "Little data, no noise": {"N": 25},
            "Much data, ten of noise": {"m": 10, "N": 400},
        },
    )  # fmt: skip


def greedy_steps(error: Callable[[list[int]], float], names: Sequence[str]) -> Figure:
    """Both searches over the named columns. `error(columns)` is a share of mistakes."""
    names, d = _short_names(names), len(names)
    steps = {
        search: {len(step.kept): step for step in greedy_search(error, d, search == "forward")}
        for search in ("forward", "backward")
    }
    sizes = range(1, d + 1)
    paths = {search: [steps[search][k].error for k in sizes] for search in steps}
    kept_count = Slider("k", "Columns kept, k", sizes, 1)
    curves = look.Curves(kept_count, paths, log=False, traced=True)
    tried = [e for path in steps.values() for step in path.values() for e in step.tried.values()]
    if not all(0 <= e <= 1 for e in tried):
        raise ValueError("error(columns) must return a share of mistakes, from 0 to 1.")

    def draw(trials: Axes, curve: Axes, k: int, search: str) -> str:
        kept, E_cv, moves = steps[search][k]
        look.points(trials, [(-0.035, i) for i in kept], look.GREEN, "s", ms=9)
        curves.draw(curve, k, mark=[search])
        if not moves:
            return f"Backward selection starts from all {d} columns, with E_cv = {E_cv:.1%}."
        best = min(moves, key=moves.__getitem__)
        look.bars(trials, list(moves), np.sqrt(list(moves.values())), look.FAINT, horizontal=True)
        look.bars(trials, best, np.sqrt(E_cv), look.ORANGE, horizontal=True, zorder=2)
        verb = "adds" if search == "forward" else "drops"
        look.label(trials, [np.sqrt(E_cv), best], f"best: {E_cv:.1%}", dx=4, ha="left")
        ties = sum(e == E_cv for e in moves.values())
        tie = f", the first of {ties} that tie" if ties > 1 else ""
        holds = f": {', '.join(names[i] for i in kept)}" if k <= 5 else ""
        return (
            f"{search.capitalize()} selection tries {counted(len(moves), 'column')} and {verb} "
            f"{names[best]}{tie}. E_cv is now {E_cv:.1%}, with {counted(k, 'column')}{holds}."
        )

    reach = max(np.sqrt(max(tried)) + 0.03, np.sqrt(np.max(list(paths.values()))) + 0.35)
    return Figure(
        "Greedy search, one step at a time",
        [kept_count, Choice("search", "Search", steps)],
        [
            Panel(
                "Each move that it tries", "E_cv after it (square-root scale)", "",
                (-0.07, reach), (d - 0.4, -0.6), yticks=dict(enumerate(names)),
                xticks={e**0.5: f"{e:.0%}" for e in (0, 0.03, 0.1, 0.25, 0.5) if e < reach**2},
                legend=[
                    look.key("kept", look.GREEN, "s"), look.area_key("tried", look.FAINT),
                    look.area_key("best move", look.ORANGE),
                ],
            ),
            curves.panel(
                "The path that it takes", "E_cv", xlabel="columns kept, k", xticks=sizes,
                ylim=(0, 1.1 * np.max(list(paths.values())) + 0.01), yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={
            "Forward, two columns": {"k": 2},
            "Forward, three columns": {"k": min(3, d)},
            "Backward, two columns": {"k": 2, "search": "backward"},
            "Backward, at the start": {"k": d, "search": "backward"},
        },
    )  # fmt: skip


def hidden_pair(
    trials: int = 60, seed: int = 0, experiment: Experiment = experiments.staircase
) -> Figure:
    """How often each search finds the first two of d columns.

    `experiment(rng, d)` returns 40 rows, their labels, and the two columns that each search keeps.
    """
    widths = Slider("d", "Columns in all, d", [2, 3, 4, 6, 8, 12, 16, 20])
    shown = {
        d: call(experiment, default_rng([seed, 0]), d, shape=[(40, d), (40,), (2,), (2,)])
        for d in widths.stops
    }

    def trial(rng: Generator, d: int) -> dict[str, bool]:
        pairs = zip(("forward", "backward"), experiment(rng, d)[2:], strict=True)
        return {search: max(pair) == 1 for search, pair in pairs}

    shares = look.Curves.of(trial, widths, trials=trials, seed=seed, traced=True, log=False)

    def draw(plane: Axes, curve: Axes, d: int) -> str:
        X, y, kept, _ = shown[d]
        pair = np.sort(kept).astype(int)
        look.classes(plane, X[:, pair], y, [1, -1], ms=8)
        across, up = np.take(column_names(X), pair)
        look.readout(plane, f"{across} across, {up} up")
        by_forward, by_backward = shares.draw(curve, d)
        return (
            f"Among {d} columns, forward selection finds the pair in {by_forward:.0%} of "
            f"{trials} data sets, and backward selection in {by_backward:.0%}. In the one "
            f"shown, forward ends with {across} and {up}."
        )

    def quarters(ax: Axes) -> None:
        look.segments(ax, [(-2, 0), (0, -2)], [(2, 0), (0, 2)], color=look.FAINT)

    return Figure(
        "Two features that only work together",
        [widths],
        [
            Panel(
                "What forward selection keeps", "one column", "the other",
                (-1.08, 1.08), (-1.08, 1.08), xticks=[-1, 0, 1], yticks=[-1, 0, 1],
                readout=True, backdrop=quarters,
                legend=look.class_keys(["f = +1", "f = −1"]),
            ),
            shares.panel(
                "Who finds x₁ and x₂", "share of data sets", ylim=(0, 1.05), yformat="{x:.0%}",
                xticks=[2, 4, 8, 12, 16, 20],
            ),
        ],
        draw,
        presets={"Four columns": {"d": 4}, "Twenty columns": {"d": 20}},
    )  # fmt: skip


def against_pca(
    X: ArrayLike,
    y: ArrayLike,
    names: Sequence[str] | None = None,
    shuffles: int = 2,
    seed: int = 0,
    experiment: Experiment = experiments.select_or_rotate,
) -> Figure:
    """k selected columns against k components, in 5-fold cross-validation.

    `experiment(X, y, X_new)` returns three lists, with an entry for each k: the guesses after
    selection, those after PCA, and the search's own error. The plane is a picture of all the rows,
    and plays no part in the errors.
    """
    rows, y = labelled(X, y)
    labels, classes = np.unique(y, return_inverse=True)
    names, (N, d) = _short_names(column_names(X, names)), rows.shape
    if N not in _ROWS or not 2 <= len(labels) <= len(look.COLORS):
        raise ValueError(
            f"This figure takes {_ROWS[0]} to {_ROWS[-1]:,} rows in 2 to {len(look.COLORS)} "
            f"classes, not {N:,} in {len(labels)}. Give it a sample, or use lfd_aides.selection."
        )
    rng, wrong, claimed = default_rng(seed), np.zeros((2, shuffles, d, N)), np.zeros((shuffles, d))
    for shuffle in range(shuffles):
        for held in rng.permutation(N) % 5 == np.arange(5)[:, None]:
            shapes: Any = [(d, held.sum()), (d, held.sum()), (d,)]
            *guesses, own = call(experiment, rows[~held], classes[~held], rows[held], shape=shapes)
            wrong[:, shuffle][..., held] = guesses != classes[held]
            claimed[shuffle] += own / 5
    errors, missed = wrong.mean(axis=(1, 3)), wrong.mean(axis=1) > 0.5
    sizes = Slider("k", "Features kept, k", range(1, d + 1), d)
    methods = Choice("method", "Show the plane of", ["selection", "PCA"])
    results = {"selection": errors[0], "PCA": errors[1], "search's own score": claimed.mean(axis=0)}
    curves = look.Curves(sizes, results, styles=[_ONE, _OTHER, _REFERENCE], log=False, traced=True)
    Z = Normalize().fit_transform(rows)
    pair = ForwardSelection(NearestNeighbor(5), 2).fit(Z, classes).columns_
    planes = [(Z[:, pair], [names[i] for i in pair]), (PCA(2).fit_transform(Z), ["z₁", "z₂"])]

    def draw(plane: Axes, curve: Axes, k: int, method: str) -> str:
        points, (across, up) = planes[methods.index(method)]
        look.classes(plane, points, classes, range(len(labels)), ms=5)
        look.rings(plane, points[missed[methods.index(method), k - 1]], ms=9)
        look.readout(plane, f"{across} across, {up} up")
        by_selection, by_pca, claim = curves.draw(curve, k, mark=methods.stops)
        return (
            f"With {k} of {d} features, the error on held-out rows is {by_selection:.1%} "
            f"after forward selection and {by_pca:.1%} after PCA. The search's own score "
            f"claims {claim:.1%}."
        )

    keys = [*look.class_keys(labels.tolist()), look.ring_key("always missed")]
    return Figure(
        "Selection against PCA",
        [sizes, methods],
        [
            Panel("The first two features", "one feature", "the other", readout=True, legend=keys),
            curves.panel(
                "Error with k features", "cross-validation error", xticks=sizes.stops,
                ylim=(0, 1.1 * errors.max() + 0.01), yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={"Two features": {"k": 2}, "Most features": {"k": -(-3 * d // 5)}},
    )  # fmt: skip


def lucky_columns(
    trials: int = 40, seed: int = 0, experiment: Experiment = experiments.search_on_noise
) -> Figure:
    """`experiment(rng, d, k)` gives E_cv on noise with selection before the loop, and inside it."""
    widths = Slider("d", "Columns to choose from, d", [4, 6, 10, 20, 50, 100])
    counts = Slider("k", "Columns kept, k", [1, 2, 4], 4)
    errors = np.array(
        [[[call(experiment, default_rng([seed, n]), d, k, shape=(2,)) for d in widths.stops]
          for k in counts.stops] for n in range(trials)]
    )  # fmt: skip
    estimates = look.Curves(
        widths,
        {"before the loop": errors[..., 0], "inside the loop": errors[..., 1], "truth": 0.5},
        by=[counts],
        styles=[(look.RED, "--"), (look.BLUE, "-"), _REFERENCE],
        traced=True,
    )
    rows = np.array([1, 0])[:, None] + np.linspace(-0.3, 0.3, trials)

    def draw(dots: Axes, curve: Axes, d: int, k: int) -> str:
        own, honest = errors[:, counts.index(k), widths.index(d)].T
        look.points(dots, np.column_stack([own, rows[0]]), look.RED, "X", ms=7)
        look.points(dots, np.column_stack([honest, rows[1]]), look.BLUE, ms=7)
        estimates.draw(curve, d, k)
        return (
            f"Keeping {k} of {d} columns of noise, the search's own score claims an error of "
            f"{own.mean():.1%}. Repeating the search inside each fold gives {honest.mean():.1%}. "
            f"The truth is 50%. Both are means over {trials} data sets."
        )

    truth = look.key("truth", look.GREY, line=":")
    return Figure(
        "A search on pure noise",
        [widths, counts],
        [
            Panel(
                "One mark for each data set", "estimated error", "selection is done",
                (-0.03, 1.05), (-0.5, 1.5), xformat="{x:.0%}", xticks=[0, 0.25, 0.5, 0.75, 1],
                yticks={1: "before\nthe loop", 0: "inside\nthe loop"}, legend=[truth],
                backdrop=lambda ax: ax.axvline(0.5, color=look.GREY, ls=":", lw=1.5),
            ),
            estimates.panel(
                "On average", "estimated error", xlabel="columns to choose from, d",
                xticks=[4, 10, 20, 50, 100], ylim=(0, 0.65), yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={"A hundred columns": {"d": 100}, "One of a hundred": {"d": 100, "k": 1}},
    )  # fmt: skip


def your_filter(
    relevance: Callable[[Array, Array], Any], trials: int = 20, seed: int = 0
) -> Figure:
    """1-NN on the two columns that `relevance(X, y)` scores highest, each column on its own."""
    N, noises, waiting = 40, _noise_slider(30), None

    def trial(rng: Generator, m: int) -> tuple[float, float, bool, Array]:
        X, y, _, unfiltered = experiments.buried(rng, m, N)
        scores = call(relevance, X[:N], y[:N], shape=(2 + m,))
        kept = _top_two(scores)
        guesses = y[experiments.nearest_rows(X[:N, kept], X[N:, kept])]
        return unfiltered, np.mean(guesses != y[N:]), kept.max() == 1, scores

    try:
        runs = [[trial(default_rng([seed, n]), m) for m in noises.stops] for n in range(trials)]
        *errors, found = np.array([[parts[:3] for parts in run] for run in runs]).transpose(2, 0, 1)
    except Mistake as mistake:
        errors, waiting = [np.full(len(noises.stops), np.nan)] * 2, mistake
    cost = look.Curves(noises, {"all columns": errors[0], "your two": errors[1]})

    def draw(columns: Axes, curve: Axes, m: int) -> str:
        if waiting:
            raise waiting.with_traceback(None)
        scores = runs[0][noises.index(m)][3]
        dots = np.column_stack([np.arange(1, m + 3), scores.clip(0, 1)])
        look.points(columns, dots[2:], look.GREY, "s", ms=3, mew=0)
        look.points(columns, dots[:2], look.GREEN, "^", ms=9)
        look.rings(columns, dots[_top_two(scores)], ms=15)
        unfiltered, filtered = cost.draw(curve, m, mark=["your two"])
        return (
            f"Among {_noise(m)}, your scores pick both useful columns in "
            f"{found[:, noises.index(m)].sum():.0f} of {trials} data sets of {N} examples. 1-NN's "
            f"E_out is {filtered:.1%} on your two columns, and {unfiltered:.1%} on "
            "all of them."
        )

    return Figure(
        "Your filter in front of nearest neighbor",
        [noises],
        [
            Panel(
                "Your scores on one data set", "column number", "relevance",
                (0.75, 1300), (-0.05, 1.05), xlog=True, xticks=[1, 10, 100, 1000],
                legend=[
                    look.key("useful", look.GREEN, "^"), look.key("noise", look.GREY, "s", ms=3),
                    look.ring_key("kept"),
                ],
            ),
            _error_panel(cost),
        ],
        draw,
        presets={"A thousand of noise": {"m": 1000}},
    )  # fmt: skip


def _noise_slider(default: int) -> Slider:
    return Slider("m", "Columns of noise m", _NOISE, default, "{:,}")


def _error_panel(cost: look.Curves) -> Panel:
    labels = "What it costs", "E_out"
    return cost.panel(*labels, xlabel="columns of noise m", ylim=(0, 0.55), yformat="{x:.0%}")


def _noise(m: int) -> str:
    return f"{counted(m, 'column')} of noise"


def _top_two(scores: Array) -> Array:
    """Ties go to the later columns, so that equal scores do not find the useful ones by default."""
    return np.argsort(scores, kind="stable")[-2:]


def _short_names(names: Sequence[str]) -> list[str]:
    if not 2 <= len(names) <= _MOST_COLUMNS:
        raise ValueError(
            f"This figure has room for 2 to {_MOST_COLUMNS} columns, not {len(names)}. "
            "For a wider table, use lfd_aides.selection."
        )
    return [_short(str(name).replace("_", " ")) for name in names]


def _short(name: str) -> str:
    """A long name keeps its first word."""
    return name if len(name) <= 20 else name.split()[0][:20]
