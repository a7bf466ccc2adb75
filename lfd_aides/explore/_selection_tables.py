"""Selection on a real table: step by step, and against PCA."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._display import Choice, Figure, Panel, Slider, look
from lfd_aides._validation import Array, as_labels, as_matrix
from lfd_aides.explore import _selection_knn as knn
from lfd_aides.pca import PCA
from lfd_aides.preprocessing import Normalize
from lfd_aides.selection import _search

_MOST_COLUMNS = 13  # more names would not fit beside the bars
_ROWS = range(10, 1001)  # the search keeps d·N² numbers


def greedy_steps(error: Callable[[list[int]], float], names: Sequence[str]) -> Figure:
    """Both searches over the named columns. `error(columns)` is a share of mistakes."""
    names, d = _column_names(names), len(names)
    steps = {
        search: {len(step.kept): step for step in _search(error, d, search == "forward")}
        for search in ("forward", "backward")
    }
    sizes = range(1, d + 1)
    paths = {search: [steps[search][k].error for k in sizes] for search in steps}
    tried = [e for path in steps.values() for step in path.values() for e in step.tried.values()]
    if not all(0 <= e <= 1 for e in tried):
        raise ValueError("error(columns) must return a share of mistakes, from 0 to 1.")

    def draw(trials: Axes, curve: Axes, k: int, search: str) -> str:
        kept, E_cv, moves = steps[search][k]
        look.points(trials, [(-0.035, i) for i in kept], look.GREEN, "s", ms=9)
        look.here(curve, [k, E_cv])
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
            f"{search.capitalize()} selection tries {_columns(len(moves))} and {verb} "
            f"{names[best]}{tie}. E_cv is now {E_cv:.1%}, with {_columns(k)}{holds}."
        )

    def curves(ax: Axes) -> None:
        ax.plot(sizes, paths["forward"], color=look.INK)
        ax.plot(sizes, paths["backward"], color=look.PURPLE, ls="--")

    reach = max(np.sqrt(max(tried)) + 0.03, np.sqrt(np.max(list(paths.values()))) + 0.35)
    return Figure(
        "Greedy search, one step at a time",
        [Slider("k", "Columns kept, k", sizes, 1), Choice("search", "Search", steps)],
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
            Panel(
                "The path that it takes", "columns kept, k", "E_cv", (0.5, d + 0.5),
                (0, 1.1 * np.max(list(paths.values())) + 0.01), xticks=sizes, yformat="{x:.0%}",
                backdrop=curves,
                legend=[
                    look.key("forward", line="-"), look.key("backward", look.PURPLE, line="--"),
                ],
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
    sizes = range(1, d + 1)
    rng = np.random.default_rng(seed)
    wrong = np.zeros((2, d, N))  # [method, size, row]: in what share of the shuffles
    claimed = np.zeros(d)
    for _ in range(shuffles):
        folds = rng.permutation(N) % 5
        for held in (folds == fold for fold in range(5)):
            mistakes, own_errors = _one_fold(X, classes, held)
            wrong[:, :, held] += mistakes
            claimed += own_errors / (5 * shuffles)
    wrong /= shuffles
    errors = wrong.mean(axis=2)

    Z = Normalize().fit_transform(X)
    search = _search(knn.leave_one_out(Z, classes, 5), d, forward=True)
    _, pair = next(search), next(search).kept
    planes = Z[:, pair], PCA(2).fit_transform(Z)

    def draw(selected: Axes, rotated: Axes, curve: Axes, k: int) -> str:
        for ax, plane, shares in zip((selected, rotated), planes, wrong[:, k - 1], strict=True):
            look.rings(ax, plane[shares > 0.5], ms=8)
        look.here(curve, [k, errors[0, k - 1], k, errors[1, k - 1]])
        return (
            f"With {k} of {d} features, 5-NN's error on held-out rows is {errors[0, k - 1]:.1%} "
            f"after forward selection and {errors[1, k - 1]:.1%} after PCA. The search's own score "
            f"claims {claimed[k - 1]:.1%}."
        )

    def curves(ax: Axes) -> None:
        ax.plot(sizes, claimed, color=look.GREY, ls=":", lw=1.5)
        ax.plot(sizes, errors[0], color=look.INK)
        ax.plot(sizes, errors[1], color=look.PURPLE, ls="--")

    def plane_panel(title: str, axis_names: list[str], plane: Array) -> Panel:
        low, high = plane.min(axis=0) - 0.3, plane.max(axis=0) + 0.3
        return Panel(
            title, axis_names[0], axis_names[1], (low[0], high[0]), (low[1], high[1]),
            backdrop=partial(look.classes, X=plane, y=classes, labels=range(len(labels)), ms=4.5),
            legend=[*look.class_keys(labels.tolist()), look.ring_key("missed")],
        )  # fmt: skip

    return Figure(
        "Selection against PCA",
        [Slider("k", "Features kept, k", sizes, 2)],
        [
            plane_panel("Selection's first two", [f"{names[i]} (in σ)" for i in pair], planes[0]),
            plane_panel("PCA's first two", ["z₁ (no unit)", "z₂ (no unit)"], planes[1]),
            Panel(
                "Error with k features", "features kept, k", "cross-validation error",
                (0.5, d + 0.5), (0, 1.1 * errors.max() + 0.01), xticks=sizes[:: 1 + d // 8],
                yformat="{x:.0%}", backdrop=curves,
                legend=[
                    look.key("selection", line="-"), look.key("PCA", look.PURPLE, line="--"),
                    look.key("selection's claim", look.GREY, line=":"),
                ],
            ),
        ],
        draw,
        presets={
            "One feature": {"k": 1},
            "Most features": {"k": -(-3 * d // 5)},
            "Every feature": {"k": d},
        },
    )  # fmt: skip


def _one_fold(X: Array, classes: Array, held: Array) -> tuple[Array, Array]:
    """Which held-out rows each method gets wrong at each size, and the search's own errors."""
    d, known = X.shape[1], classes[~held]
    Z = Normalize().fit(X[~held]).transform(X)
    rotated = PCA(d).fit(Z[~held]).transform(Z)
    steps = list(_search(knn.leave_one_out(Z[~held], known, 5), d, forward=True))
    by_column, by_component = (knn.squared_gaps(A[held], A[~held]) for A in (Z, rotated))
    distances = [by_column[step.kept].sum(axis=0) for step in steps], by_component.cumsum(axis=0)
    guesses = np.array([[knn.vote(D, known, 5) for D in method] for method in distances])
    return guesses != classes[held], np.array([step.error for step in steps])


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


def _columns(count: int) -> str:
    return f"{count} column{'s' * (count != 1)}"
