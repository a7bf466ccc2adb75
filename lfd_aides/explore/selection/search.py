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
    roots = {search: np.sqrt([step.error for step in path]) for search, path in steps.items()}
    paths = look.Curves(
        k, {**roots, f"all {d}": roots["forward"][-1]}, log=False, traced=True, legend=True
    )

    def draw(bars: Axes, curve: Axes, k: int, search: str) -> str:
        kept, E_cv, moves = steps[search][k - 1]
        look.points(bars, [(-0.035, i) for i in kept], look.INK, "s", ms=9)
        paths.draw(curve, k, mark=[search], whole=k > 1 or search == "backward")
        if not moves:
            return f"Backward selection starts from all {d} columns, with E_cv = {E_cv:.1%}."
        best, *tied = (i for i in moves if moves[i] == E_cv)
        lengths = np.sqrt(list(moves.values()))
        look.bars(bars, list(moves), lengths, look.FAINT, horizontal=True)
        look.bars(bars, best, E_cv**0.5, look.ORANGE, horizontal=True, zorder=2)
        look.label(bars, (E_cv**0.5, best), f"{E_cv:.1%}", dx=4, ha="left", weight="bold")
        look.points(curve, [(k, length) for length in lengths], look.GREY, ms=5)
        verb, k_before = ("adds", k - 1) if search == "forward" else ("drops", k + 1)
        if k_before:
            before = roots[search][k_before - 1]
            look.segments(bars, (before, -0.5), (before, d), color=look.INK, ls=":")
            look.label(bars, (before, -1), f"before: {before**2:.1%}", dx=-12, ha="left")
        tie = f", the first of {1 + len(tied)} that tie" if tied else ""
        holds = f": {', '.join(names[i] for i in kept)}" if k <= 5 else ""
        return (
            f"{search.capitalize()} selection tries {counted(len(moves), 'column')} and {verb} "
            f"{names[best]}{tie}. E_cv is now {E_cv:.1%}, with {counted(k, 'column')}{holds}."
        )

    reach = max(e for path in steps.values() for step in path for e in step.tried.values()) ** 0.5
    ticks = {e**0.5: f"{e:.0%}" for e in (0, 0.03, 0.1, 0.25, 0.5) if e < reach**2}
    bars = Panel(
        "Moves tried (■ = kept)", "E_cv (square-root scale)", "", (-0.07, reach + 0.25),
        (d - 0.4, -1.6), xticks=ticks, yticks=dict(enumerate(names)), width=1.25,
    )  # fmt: skip
    path = paths.panel("The search's path", "E_cv", [0, reach], yticks=ticks, xticks=k.stops)
    presets: dict[str, dict[str, Any]] = {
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
    d = Slider("d", "Columns in all, d", [2, 3, 4, 6, 8, 12, 20])

    def trial(rng: np.random.Generator, d: int) -> tuple[Any, ...]:
        X, y, forward, backward = experiment(rng, d)
        return X, y, sorted(forward), {"forward": max(forward) < 2, "backward": max(backward) < 2}

    runs = Trials(trial, d, trials=60, seed=2)  # seed 0 gives backward an unusual run of luck
    shares = look.Curves(d, runs.results, log=True, traced=True)

    def draw(plane: Axes, curve: Axes, d: int) -> str:
        X, y, pair = runs.first(d)
        look.classes(plane, X[:, pair], y, [1, -1], ms=10)
        look.readout(plane, "{} across, {} up".format(*np.take(Table(X).names, pair)))
        forward, backward = shares.draw(curve, d)
        return (
            f"Among {d} columns, forward selection finds x₁ and x₂ in {forward:.0%} of 60 data "
            f"sets, and backward selection in {backward:.0%}."
        )

    def blind_guess(curve: Axes) -> None:
        curve.plot(d.stops, [2 / (n * (n - 1)) for n in d.stops], ":", color=look.GREY)
        look.label(curve, (2, 0.06), "a random pair", ha="left", color=look.GREY)

    grid = look.grid(side := (-1.08, 1.08), side)
    plane = Panel(
        "Forward's pair, in one data set", "one column", "the other", side, side, readout=True,
        backdrop=lambda ax: look.regions(ax, grid, grid.prod(axis=1)),
    )  # fmt: skip
    axes: dict[str, Any] = {"xticks": d.stops, "yformat": _PERCENT, "backdrop": blind_guess}
    panels = [plane, shares.panel("Who finds x₁ and x₂", "share of data sets", [0, 1.1], **axes)]
    return Figure("Two useful columns among d", [d], panels, draw, {"Twenty columns": {"d": 20}})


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
            *guesses, claimed[fold] = experiment(table.X[~held], table.y[~held], table.X[held])
            wrong[..., held] = np.array(guesses) != table.y[held]
        return {"selection": wrong[0], "PCA": wrong[1], "own score": claimed.T}

    runs = Trials(cross_validate, trials=2, seed=seed).results  # each by [run, k, row or fold]
    means = {name: found.mean(axis=(0, 2)) for name, found in runs.items()}
    errors = look.Curves(
        k, means | {f"all {d}": means["PCA"][-1]}, log=False, traced=True, legend=True
    )
    Z = Normalize().fit_transform(X)  # on all the rows: for the picture, and not for the errors
    pair = ForwardSelection(NearestNeighbor(5), 2, cv=20).fit(Z, y).columns_  # near leave-one-out
    planes = {"selection": Z[:, pair], "PCA": PCA(2).fit_transform(Z)}

    def draw(plane: Axes, curve: Axes, k: int, method: str) -> str:
        across, up = np.take(table.names, pair) if method == "selection" else ("z₁", "z₂")
        dots = (planes[method] - planes[method].min(axis=0)) / np.ptp(planes[method], axis=0)
        look.classes(plane, dots, table.y, table.classes)
        look.rings(plane, dots[runs[method][:, k - 1].all(axis=0)], ms=10)
        look.readout(plane, f"{across} across, {up} up")
        selected, rotated, claimed, _ = errors.draw(curve, k, mark=methods.stops, whole=k <= 2)
        return (
            f"With {k} of {d} features, the error on held-out rows is {selected:.1%} after forward "
            f"selection and {rotated:.1%} after PCA. The search's own score claims {claimed:.1%}."
        )

    axes: dict[str, Any] = {"xticks": [], "yticks": [], "legend": look.class_keys(table.classes)}
    panels = [
        Panel("Rings mark errors", "one feature", "the other", readout=True, **axes),
        errors.panel("Error with k features", "E_cv", [0], xticks=k.stops, yformat=_PERCENT),
    ]
    title, many = "Selection against PCA", {"k": min(8, d)}
    presets: dict[str, Any] = {"Many features": many, "PCA's plane": {"k": 2, "method": "PCA"}}
    return Figure(title, [k, methods], panels, draw, presets, settled=lambda k, method: k <= 2)


def lucky_columns(experiment: Callable[..., Any]) -> Figure:
    """E_cv on noise. `experiment(rng, d, k)` gives it for a search before the loop, and inside."""
    d = Slider("d", "Columns to choose from, d", [4, 6, 10, 20, 50, 100])
    k = Choice("k", "Columns kept, k", [1, 4], default=4)
    ways = "before the loop", "inside the loop"

    def trial(rng: np.random.Generator, d: int, k: int) -> dict[str, float]:
        return dict(zip(ways, experiment(rng, d, k), strict=True))

    runs = Trials(trial, d, k, trials=40)
    styles = [(look.RED, "--"), (look.BLUE, "-"), (look.GREY, ":")]
    means = look.Curves(d, {**runs.results, "truth": 0.5}, by=[k], styles=styles, traced=True)

    def draw(dots: Axes, curve: Axes, d: int, k: int) -> str:
        before, inside = runs.at(d, k).values()
        spread = np.linspace(-0.3, 0.3, len(before))
        look.points(dots, np.column_stack([spread, before]), look.RED, "X", ms=8)
        look.points(dots, np.column_stack([1 + spread, inside]), look.BLUE, ms=8)
        dots.axhline(0.5, color=look.GREY, ls=":", lw=1.5)
        claimed, honest, _ = means.draw(curve, d, k)
        return (
            f"Keeping {k} of {d} columns of noise, a search before the loop claims an error of "
            f"{claimed:.1%}. One inside the loop gives {honest:.1%}. The truth is 50%."
        )

    axis: dict[str, Any] = {"ylabel": "estimated error", "ylim": (-0.02, 0.9), "yformat": _PERCENT}
    dots = Panel("Each of 40 data sets", "the search", xticks=dict(enumerate(ways)), **axis)
    panels = [dots, means.panel("Their mean", xticks=d.stops, **axis)]
    presets = {"One of a hundred": {"d": 100, "k": 1}}
    return Figure("A search on pure noise", [d, k], panels, draw, presets)


def _short(names: Sequence[str]) -> list[str]:
    """Return the names as labels, with a long one cut to its first word."""
    return [name.replace("_", " ") if len(name) <= 20 else name.split("_")[0] for name in names]
