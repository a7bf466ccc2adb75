"""Figures of greedy search: its steps, what it misses, how it compares, and how it flatters."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lfd_aides._text import counted
from lfd_aides._validation import Array
from lfd_aides.explore._table import Table
from lfd_aides.figures import Choice, Figure, Panel, Slider, Trials, look
from lfd_aides.neighbors import NearestNeighbor
from lfd_aides.pca import PCA
from lfd_aides.preprocessing import Normalize
from lfd_aides.selection import ForwardSelection, greedy_search

_PERCENT = "{x:.0%}"


def greedy_steps(error: Callable[[list[int]], float], names: Sequence[str]) -> Figure:
    """Each move of forward and backward selection. `error(columns)` is a share of mistakes."""
    names, d = _short(names), len(names)
    k = Slider("k", "Columns kept, k", range(1, d + 1))
    steps = {
        "forward": list(greedy_search(error, d, forward=True)),
        "backward": list(greedy_search(error, d, forward=False))[::-1],
    }
    errors = {search: [step.error for step in path] for search, path in steps.items()}
    paths = look.Curves(k, errors, log=False, traced=True)

    def draw(bars: Axes, curve: Axes, k: int, search: str) -> str:
        kept, E_cv, moves = steps[search][k - 1]
        look.points(bars, [(-0.035, i) for i in kept], look.GREEN, "s", ms=9)
        paths.draw(curve, k, mark=[search])
        if not moves:
            return f"Backward selection starts from all {d} columns, with E_cv = {E_cv:.1%}."
        best, *tied = (i for i in moves if moves[i] == E_cv)
        look.bars(bars, list(moves), np.sqrt(list(moves.values())), look.FAINT, horizontal=True)
        look.bars(bars, best, np.sqrt(E_cv), look.ORANGE, horizontal=True, zorder=2)
        look.label(bars, [np.sqrt(E_cv), best], f"best: {E_cv:.1%}", dx=4, ha="left")
        verb = "adds" if search == "forward" else "drops"
        tie = f", the first of {1 + len(tied)} that tie" if tied else ""
        holds = f": {', '.join(names[i] for i in kept)}" if k <= 5 else ""
        return (
            f"{search.capitalize()} selection tries {counted(len(moves), 'column')} and {verb} "
            f"{names[best]}{tie}. E_cv is now {E_cv:.1%}, with {counted(k, 'column')}{holds}."
        )

    longest = max(e for path in steps.values() for step in path for e in step.tried.values())
    reach = max(longest**0.5 + 0.03, np.max([*errors.values()]) ** 0.5 + 0.35)  # room for a label
    ticks = {e**0.5: f"{e:.0%}" for e in (0, 0.03, 0.1, 0.25, 0.5) if e < reach**2}
    keys = [look.key("kept", look.GREEN, "s"), look.area_key("tried", look.FAINT)]
    bars = Panel(
        "Each move that it tries", "E_cv after it (square-root scale)", "", (-0.07, reach),
        (d - 0.4, -0.6), xticks=ticks, yticks=dict(enumerate(names)),
        legend=[*keys, look.area_key("best move", look.ORANGE)],
    )  # fmt: skip
    path = paths.panel("The path that it takes", "E_cv", [0], xticks=k.stops, yformat=_PERCENT)
    presets: dict[str, dict[str, Any]] = {
        "Forward, two columns": {"k": 2},
        "Forward, three columns": {"k": min(3, d)},
        "Backward, two columns": {"k": 2, "search": "backward"},
        "Backward, at the start": {"k": d, "search": "backward"},
    }
    controls = [k, Choice("search", "Search", steps)]
    return Figure("Greedy search, one step at a time", controls, [bars, path], draw, presets)


def hidden_pair(experiment: Callable[..., Any]) -> Figure:
    """How often each search finds the first two of d columns.

    `experiment(rng, d)` returns X, y, and the pairs that forward and backward selection keep.
    """
    d = Slider("d", "Columns in all, d", [2, 3, 4, 6, 8, 12, 16, 20])

    def trial(rng: np.random.Generator, d: int) -> tuple[Any, ...]:
        X, y, forward, backward = experiment(rng, d)
        return X, y, sorted(forward), {"forward": max(forward) < 2, "backward": max(backward) < 2}

    runs = Trials(trial, d, trials=60)
    shares = look.Curves(d, runs.results, log=False, traced=True)

    def draw(plane: Axes, curve: Axes, d: int) -> str:
        X, y, pair = runs.first(d)
        across, up = np.take(Table(X).names, pair)
        look.segments(plane, [(-2, 0), (0, -2)], [(2, 0), (0, 2)], color=look.FAINT)
        look.classes(plane, X[:, pair], y, [1, -1], ms=8)
        look.readout(plane, f"{across} across, {up} up")
        forward, backward = shares.draw(curve, d)
        return (
            f"Among {d} columns, forward selection finds the pair in {forward:.0%} of 60 data "
            f"sets, and backward selection in {backward:.0%}. In the one shown, forward ends "
            f"with {across} and {up}."
        )

    plane = Panel(
        "What forward selection keeps", "one column", "the other", (-1.08, 1.08), (-1.08, 1.08),
        readout=True, legend=look.class_keys(["f = +1", "f = −1"]),
    )  # fmt: skip
    curve = shares.panel(
        "Who finds x₁ and x₂", "share of data sets", [0], xticks=range(4, 21, 4), yformat=_PERCENT
    )
    presets = {"Four columns": {"d": 4}, "Twenty columns": {"d": 20}}
    return Figure("Two features that only work together", [d], [plane, curve], draw, presets)


def against_pca(
    X: Array, y: Array, names: Sequence[str], experiment: Callable[..., Any], seed: int = 0
) -> Figure:
    """The errors of k selected columns and of k components, in two runs of 5-fold validation.

    `experiment(X, y, X_new)` returns three lists, with an entry for each k: the guesses after
    selection, those after PCA, and the search's own error.
    """
    table, (N, d) = Table(X, y, _short(names)), X.shape
    k = Slider("k", "Features kept, k", range(1, d + 1), default=d)
    methods = Choice("method", "Show the plane of", ["selection", "PCA"])

    def cross_validate(rng: np.random.Generator) -> dict[str, Array]:
        folds, wrong, claimed = rng.permutation(N) % 5, np.zeros((2, d, N)), np.zeros((5, d))
        for fold in range(5):
            held = folds == fold
            *guesses, claimed[fold] = experiment(X[~held], y[~held], X[held])
            wrong[..., held] = np.array(guesses) != y[held]
        return {"selection": wrong[0], "PCA": wrong[1], "search's own score": claimed.T}

    runs = Trials(cross_validate, trials=2, seed=seed).results  # each by [run, k, row or fold]
    means = {name: found.mean(axis=(0, 2)) for name, found in runs.items()}
    styles = [(look.INK, "-"), (look.PURPLE, "--"), (look.GREY, ":")]
    errors = look.Curves(k, means, styles=styles, log=False, traced=True)
    Z = Normalize().fit_transform(X)  # on all the rows: for the picture, and not for the errors
    pair = ForwardSelection(NearestNeighbor(5), 2).fit(Z, y).columns_
    planes = {"selection": Z[:, pair], "PCA": PCA(2).fit_transform(Z)}

    def draw(plane: Axes, curve: Axes, k: int, method: str) -> str:
        across, up = np.take(table.names, pair) if method == "selection" else ("z₁", "z₂")
        look.classes(plane, planes[method], table.y, table.classes, ms=5)
        look.rings(plane, planes[method][runs[method][:, k - 1].all(axis=0)], ms=9)
        look.readout(plane, f"{across} across, {up} up")
        selected, rotated, claimed = errors.draw(curve, k, mark=methods.stops)
        return (
            f"With {k} of {d} features, the error on held-out rows is {selected:.1%} after forward "
            f"selection and {rotated:.1%} after PCA. The search's own score claims {claimed:.1%}."
        )

    keys = [*look.class_keys(table.classes), look.ring_key("always missed")]
    plane = Panel("The first two features", "one feature", "the other", readout=True, legend=keys)
    curve = errors.panel(
        "Error with k features", "cross-validation error", [0], xticks=k.stops, yformat=_PERCENT
    )
    presets = {"Two features": {"k": 2}, "Most features": {"k": min(8, d)}}
    return Figure("Selection against PCA", [k, methods], [plane, curve], draw, presets)


def lucky_columns(experiment: Callable[..., Any]) -> Figure:
    """E_cv on noise. `experiment(rng, d, k)` gives it for a search before the loop, and inside."""
    d = Slider("d", "Columns to choose from, d", [4, 6, 10, 20, 50, 100])
    k = Slider("k", "Columns kept, k", [1, 2, 4], default=4)

    def trial(rng: np.random.Generator, d: int, k: int) -> dict[str, float]:
        before, inside = experiment(rng, d, k)
        return {"before the loop": before, "inside the loop": inside}

    runs = Trials(trial, d, k, trials=40)
    styles = [(look.RED, "--"), (look.BLUE, "-"), (look.GREY, ":")]
    means = look.Curves(d, {**runs.results, "truth": 0.5}, by=[k], styles=styles, traced=True)

    def draw(dots: Axes, curve: Axes, d: int, k: int) -> str:
        before, inside = runs.at(d, k).values()
        spread = np.linspace(-0.3, 0.3, len(before))
        look.points(dots, np.column_stack([before, 1 + spread]), look.RED, "X", ms=7)
        look.points(dots, np.column_stack([inside, spread]), look.BLUE, ms=7)
        dots.axvline(0.5, color=look.GREY, ls=":", lw=1.5)
        claimed, honest, _ = means.draw(curve, d, k)
        return (
            f"Keeping {k} of {d} columns of noise, the search's own score claims an error of "
            f"{claimed:.1%}. Repeating the search inside each fold gives {honest:.1%}. "
            "The truth is 50%. Both are means over 40 data sets."
        )

    dots = Panel(
        "One mark for each data set", "estimated error", "selection is done", (-0.03, 1.05),
        (-0.5, 1.5), xformat=_PERCENT, yticks={1: "before\nthe loop", 0: "inside\nthe loop"},
        legend=[look.key("truth", look.GREY, line=":")],
    )  # fmt: skip
    curve = means.panel("On average", "estimated error", [0, 0.6], xticks=d.stops, yformat=_PERCENT)
    presets = {"A hundred columns": {"d": 100}, "One of a hundred": {"d": 100, "k": 1}}
    return Figure("A search on pure noise", [d, k], [dots, curve], draw, presets)


def _short(names: Sequence[str]) -> list[str]:
    """Return the names as labels, with a long one cut to its first word."""
    return [name.replace("_", " ") if len(name) <= 20 else name.split("_")[0] for name in names]
