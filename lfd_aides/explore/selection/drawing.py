"""The figures of lesson 05."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._text import counted
from lfd_aides._validation import Array, as_labels, as_matrix
from lfd_aides.checks import Mistake, call
from lfd_aides.explore.selection import experiments
from lfd_aides.figures import Choice, Figure, Panel, Slider, look
from lfd_aides.selection import greedy_search

_MOST_COLUMNS = 13  # more names would not fit beside the bars
_ROWS = range(10, 1001)  # the search keeps d·N² numbers
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ONE, _OTHER, _REFERENCE = (look.INK, "-"), (look.PURPLE, "--"), (look.GREY, ":")


def noise_columns(trials: int = 40, seed: int = 0) -> Figure:
    """1-NN on two useful columns and m of noise, all uniform on [−1, 1]."""
    noises, linked = _noise_slider(0), 15
    sizes = Slider("N", "Training examples N", (25, 100, 400), 100)
    rng, errors = np.random.default_rng(seed), []
    for _ in range(trials):
        X, y, queries, truth = experiments.buried_target(rng, sizes.stops[-1])
        nearest = experiments.nearest_by_noise(queries, X, sizes.stops)
        errors.append(np.mean(y[nearest] != truth, axis=2))
    cost = look.Curves(
        noises, {"1-NN": errors, "a coin": 0.5}, by=[sizes], styles=[_ONE, _REFERENCE]
    )
    plane, new = X[:, :2].copy(), queries[:linked, :2].copy()  # the last data set is the one shown
    limits = (-1.08, 1.08)
    grid = look.grid(limits, limits, 4)

    def draw(points: Axes, curve: Axes, m: int, N: int) -> str:
        found = nearest[sizes.index(N), noises.index(m), :linked]
        wrong = y[found] != truth[:linked]
        look.classes(points, plane[:N], y[:N], [1, -1], ms=6 if N < 400 else 4.5, zorder=1.5)
        look.segments(points, new[~wrong], plane[found[~wrong]], color=look.GREY, lw=1.3)
        look.segments(points, new[wrong], plane[found[wrong]], color=look.INK, lw=2.6)
        look.points(points, new, "white", "*", ms=11, mec=look.INK, mew=1)
        error, _ = cost.draw(curve, m, N)
        return (
            f"With {_noise(m)} beside the 2 useful ones, 1-NN on {N} examples has an out-of-sample "
            f"error of {error:.1%}, as a mean over {trials} data sets. In the one "
            f"shown, the neighbor has the wrong label for {wrong.sum()} of {linked} new points."
        )

    return Figure(
        "Nearest neighbor drowns in irrelevant columns",
        [noises, sizes],
        [
            Panel(
                "Who counts as nearest", "x₁, useful (no unit)", "x₂, useful (no unit)",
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
            "Ten of noise": {"m": 10},
            "A hundred of noise": {"m": 100},
            "A thousand of noise": {"m": 1000},
            "Little data, no noise": {"N": 25},
            "Much data, ten of noise": {"m": 10, "N": 400},
        },
    )  # fmt: skip


def greedy_steps(error: Callable[[list[int]], float], names: Sequence[str]) -> Figure:
    """Both searches over the named columns. `error(columns)` is a share of mistakes."""
    names, d = _column_names(names), len(names)
    steps = {
        search: {len(step.kept): step for step in greedy_search(error, d, search == "forward")}
        for search in ("forward", "backward")
    }
    sizes = range(1, d + 1)
    paths = {search: [steps[search][k].error for k in sizes] for search in steps}
    kept_count = Slider("k", "Columns kept, k", sizes, 1)
    curves = look.Curves(kept_count, paths, log=False)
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
        look.label(trials, [np.sqrt(E_cv), best], f"{verb}: {E_cv:.1%}", dx=4, ha="left")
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


def hidden_pair(trials: int = 100, seed: int = 0) -> Figure:
    """f = sign(x₁x₂) among d uniform columns. Each search keeps two, by leave-one-out 1-NN."""
    widths = Slider("d", "Columns in all, d", range(2, 23), 2)
    rng, found = np.random.default_rng(seed), np.zeros((2, trials, len(widths.stops)))
    for trial in range(trials):  # the last is the one shown
        X = rng.uniform(-1, 1, (40, widths.stops[-1])).astype(np.float32)
        y = X[:, 0] * X[:, 1] > 0
        pairs = experiments.pairs_kept(rng, X, y, widths.stops)
        found[:, trial] = pairs[..., 1] == 1
    results = {"forward": found[0], "backward": found[1], "2/d": np.divide(2, widths.stops)}
    shares = look.Curves(widths, results, styles=[_ONE, _OTHER, _REFERENCE])

    def draw(forward: Axes, backward: Axes, curve: Axes, d: int) -> str:
        names = []
        for ax, pair in zip((forward, backward), pairs[:, widths.index(d)], strict=True):
            if pair[1] == 1:
                _checkerboard(ax)
            look.classes(ax, X[:, pair], y, [True, False], ms=8)
            across, up = (f"x{i + 1}".translate(_SUBSCRIPTS) for i in pair)
            look.readout(ax, f"{across} across, {up} up")
            names.append(f"{across} and {up}")
        by_forward, by_backward, _ = shares.draw(curve, d, mark=["forward", "backward"])
        return (
            f"Among {d} columns, forward selection finds the pair in {by_forward:.0%} of "
            f"{trials} data sets, and backward selection in {by_backward:.0%}. In the one "
            f"shown, forward keeps {names[0]}, and backward keeps {names[1]}."
        )

    return Figure(
        "Two features that only work together",
        [widths],
        [
            *(
                Panel(
                    f"What {search} keeps", "one column (no unit)", "the other (no unit)",
                    (-1.08, 1.08), (-1.08, 1.08), xticks=[-1, 0, 1], yticks=[-1, 0, 1],
                    readout=True, legend=look.class_keys(["f = +1", "f = −1"]),
                )
                for search in ("forward", "backward")
            ),
            shares.panel(
                "Who finds x₁ and x₂", "share of data sets", xlabel="columns in all, d",
                ylim=(0, 1.05), yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={"Four columns": {"d": 4}, "Twenty columns": {"d": 20}},
    )  # fmt: skip


def against_pca(
    X: ArrayLike, y: ArrayLike, names: Sequence[str], shuffles: int = 6, seed: int = 0
) -> Figure:
    """5-NN on k selected columns or k components, each learned inside 5-fold cross-validation.

    The two planes are pictures of all the rows, and play no part in the errors.
    """
    X, names = as_matrix(X), _column_names(names)
    labels, classes = np.unique(as_labels(y, len(X)), return_inverse=True)
    N, d = X.shape
    if d != len(names):
        raise ValueError(f"X has {d} columns, but there are {len(names)} names. Give one for each.")
    if N not in _ROWS or len(labels) > len(look.COLORS):
        raise ValueError(
            f"This figure takes {_ROWS[0]} to {_ROWS[-1]:,} rows in at most {len(look.COLORS)} "
            f"classes, not {N:,} in {len(labels)}. Give it a sample, or use lfd_aides.selection."
        )
    sizes = Slider("k", "Features kept, k", range(1, d + 1), 2)
    rng = np.random.default_rng(seed)
    runs = [experiments.selection_and_pca(rng, X, classes) for _ in range(shuffles)]
    wrong, claimed = map(np.array, zip(*runs, strict=True))
    errors, missed = wrong.mean(axis=3), wrong.mean(axis=0) > 0.5
    results = {"selection": errors[:, 0], "PCA": errors[:, 1], "own score": claimed}
    curves = look.Curves(sizes, results, styles=[_ONE, _OTHER, _REFERENCE], log=False)
    pair, planes = experiments.first_two(X, classes)

    def draw(selected: Axes, rotated: Axes, curve: Axes, k: int) -> str:
        for ax, plane, rows in zip((selected, rotated), planes, missed[:, k - 1], strict=True):
            look.rings(ax, plane[rows], ms=8)
        by_selection, by_pca, claim = curves.draw(curve, k, mark=["selection", "PCA"])
        return (
            f"With {k} of {d} features, 5-NN's error on held-out rows is {by_selection:.1%} "
            f"after forward selection and {by_pca:.1%} after PCA. The search's own score "
            f"claims {claim:.1%}."
        )

    def plane_panel(title: str, axis_names: list[str], plane: Array) -> Panel:
        return Panel(
            title, axis_names[0], axis_names[1],
            backdrop=partial(look.classes, X=plane, y=classes, labels=range(len(labels)), ms=4.5),
            legend=[*look.class_keys(labels.tolist()), look.ring_key("missed")],
        )  # fmt: skip

    return Figure(
        "Selection against PCA",
        [sizes],
        [
            plane_panel("Selection's first two", [f"{names[i]} (in σ)" for i in pair], planes[0]),
            plane_panel("PCA's first two", ["z₁ (no unit)", "z₂ (no unit)"], planes[1]),
            curves.panel(
                "Error with k features", "cross-validation error", xlabel="features kept, k",
                xticks=sizes.stops[:: 1 + d // 8], ylim=(0, 1.1 * errors.max() + 0.01),
                yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={
            "One feature": {"k": 1},
            "Most features": {"k": -(-3 * d // 5)},
            "Every feature": {"k": d},
        },
    )  # fmt: skip


def lucky_columns(trials: int = 40, seed: int = 0) -> Figure:
    """Forward selection of k among d columns for 1-NN, when the labels are coin flips."""
    N, most = 30, 4
    stops = (4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18, 20, 25, 30, 35, 40, 50, 60, 70, 80, 100)
    widths = Slider("d", "Columns to choose from, d", stops, 4)
    counts = Slider("k", "Columns kept, k", range(1, most + 1), most)
    rng = np.random.default_rng(seed)
    claimed, nested = np.zeros((2, trials, len(stops), most))
    for trial in range(trials):
        X = rng.standard_normal((N, max(stops)), dtype=np.float32)
        y = rng.random(N) < 0.5
        claimed[trial], nested[trial] = experiments.claimed_and_nested(X, y, stops, most)
    before, inside = claimed.swapaxes(1, 2), nested.swapaxes(1, 2)
    estimates = look.Curves(
        widths,
        {"before the loop": before, "inside the loop": inside, "truth": 0.5},
        by=[counts],
        styles=[(look.RED, "--"), (look.BLUE, "-"), _REFERENCE],
    )
    rows = np.array([1, 0])[:, None] + np.linspace(-0.3, 0.3, trials)

    def draw(dots: Axes, curve: Axes, d: int, k: int) -> str:
        own, honest = (errors[:, widths.index(d), k - 1] for errors in (claimed, nested))
        look.points(dots, np.column_stack([own, rows[0]]), look.RED, "X", ms=7)
        look.points(dots, np.column_stack([honest, rows[1]]), look.BLUE, ms=7)
        estimates.draw(curve, d, k)
        return (
            f"Keeping {k} of {d} columns of noise, the search's own score claims an error of "
            f"{own.mean():.1%}. Repeating the search inside each fold gives {honest.mean():.1%}. "
            f"The truth is 50%. Both are means over {trials} data sets of {N} examples."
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
                xticks=[4, 10, 20, 50, 100], ylim=(0, 0.6), yformat="{x:.0%}",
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
    yours = partial(call, relevance, shape=(2 + noises.stops[-1],))
    try:
        *errors, found, scores = experiments.filtered(yours, np.random.default_rng(seed), trials, N)
    except Mistake as mistake:
        errors, waiting = [np.full(len(noises.stops), np.nan)] * 2, mistake
    results = {"all columns": errors[0], "your two": errors[1], "a coin": 0.5}
    cost = look.Curves(noises, results, styles=[_ONE, _OTHER, _REFERENCE])

    def draw(columns: Axes, curve: Axes, m: int) -> str:
        if waiting:
            raise waiting.with_traceback(None)
        dots = np.column_stack([np.arange(1, m + 3), scores[: m + 2].clip(0, 1)])
        look.points(columns, dots[2:], look.GREY, "s", ms=3, mew=0)
        look.points(columns, dots[:2], look.GREEN, "^", ms=9)
        look.rings(columns, dots[experiments.top_two(scores[: m + 2])], ms=15)
        unfiltered, filtered, _ = cost.draw(curve, m, mark=["your two"])
        return (
            f"Among {_noise(m)}, your scores pick both useful columns in "
            f"{found[:, noises.index(m)].sum():.0f} of {trials} data sets of {N} examples. 1-NN's "
            f"out-of-sample error is {filtered:.1%} on your two columns, and {unfiltered:.1%} on "
            "all of them."
        )

    return Figure(
        "Your filter in front of nearest neighbor",
        [noises],
        [
            Panel(
                "Your scores on one data set", "column number", "relevance (no unit)",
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
    return Slider("m", "Columns of noise m", experiments.NOISE, default, "{:,}")


def _error_panel(cost: look.Curves) -> Panel:
    labels = "What it costs", "out-of-sample error"
    return cost.panel(*labels, xlabel="columns of noise m", ylim=(0, 0.55), yformat="{x:.0%}")


def _noise(m: int) -> str:
    return f"{counted(m, 'column')} of noise"


def _checkerboard(ax: Axes) -> None:
    for x, y in (2, 2), (-2, -2), (2, -2), (-2, 2):
        color = look.tint(look.BLUE if x * y > 0 else look.RED)
        look.polygon(ax, [(0, 0), (x, 0), (x, y), (0, y)], color)


def _column_names(names: Sequence[str]) -> list[str]:
    if not 2 <= len(names) <= _MOST_COLUMNS:
        raise ValueError(
            f"This figure has room for 2 to {_MOST_COLUMNS} columns, not {len(names)}. "
            "For a wider table, use lfd_aides.selection."
        )
    return [_short(str(name).replace("_", " ")) for name in names]


def _short(name: str) -> str:
    """A long name keeps its first word."""
    return name if len(name) <= 20 else name.split()[0][:20]
