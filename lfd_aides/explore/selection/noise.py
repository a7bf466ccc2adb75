"""Figures of nearest neighbor among columns of noise, without a filter and with one."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lfd_aides._text import counted
from lfd_aides.checks import Mistake, call
from lfd_aides.explore._batch import rough_distances
from lfd_aides.figures import Figure, Panel, Slider, Trials, look

_NOISE = 0, 1, 2, 3, 5, 10, 20, 30, 50, 100, 300, 1000
_ERROR_AXIS: dict[str, Any] = {"ylabel": "E_out", "ylim": (0, 0.58), "yformat": "{x:.0%}"}


def noise_columns(experiment: Callable[..., Any]) -> Figure:
    """1-NN's neighbors and its mean error, with two useful columns and m of noise.

    `experiment(rng, m, N)` returns N examples and then the new points as one table, their labels,
    the row nearest to each new point, and E_out.
    """
    m = Slider("m", "Columns of noise m", _NOISE, show="{:,}")
    N = Slider("N", "Training examples N", [25, 100, 400], default=100)
    runs = Trials(experiment, m, N, trials=30)
    (E_out,) = runs.results.values()
    levels = {"twice the error at m = 0": 2 * E_out[..., :1].mean(axis=0), "a coin toss": 0.5}
    errors = look.Curves(m, {"1-NN": E_out, **levels}, by=[N], traced=True)
    square = (-1.05, 1.05), (-1.27, 1.27)
    grid = look.grid(*square, 4)

    def backdrop(plane: Axes) -> None:
        look.regions(plane, grid, grid.sum(axis=1))
        look.tags(plane, [(0.8, 1), (-0.8, -1.35)], ["label +1", "label −1"], look.COLORS)

    def draw(plane: Axes, curve: Axes, m: int, N: int) -> str:
        X, y, nearest = runs.first(m, N)
        new, neighbors = X[N : N + 25, :2], X[nearest[:25], :2]
        wrong = y[nearest[:25]] != y[N : N + 25]
        look.classes(plane, X[:N, :2], y[:N], [1, -1], ms=7 if N < 400 else 4.5, zorder=1.5)
        for which, fill, width in (~wrong, "white", 0.7), (wrong, look.INK, 2.2):
            look.segments(plane, new[which], neighbors[which], color=look.INK, lw=width)
            look.points(plane, new[which], fill, "*", ms=13, mec=look.INK, mew=1)
        error, *_ = errors.draw(curve, m, N)
        return (
            f"With {counted(m, 'column')} of noise and {N} examples, E_out = {error:.1%}, averaged "
            f"over 30 data sets. In the one shown, 1-NN gets {wrong.sum()} of the 25 stars wrong."
        )

    plane = Panel("New points (black if wrong)", "x₁", "x₂", *square, width=1.2, backdrop=backdrop)
    presets = {
        "One of noise": {"m": 1},
        "A hundred of noise": {"m": 100},
        "A thousand of noise": {"m": 1000},
        "Little data, no noise": {"N": 25},
        "Much data, ten of noise": {"m": 10, "N": 400},
    }
    panels = [plane, errors.panel(**_ERROR_AXIS)]
    return Figure("Nearest neighbor with irrelevant columns", [m, N], panels, draw, presets)


def your_filter(relevance: Callable[..., Any]) -> Figure:
    """1-NN on the two columns that `relevance(X, y)` scores highest, and on all of them."""
    m = Slider("m", "Columns of noise m", _NOISE, default=30, show="{:,}")

    def trial(rng: np.random.Generator, m: int) -> tuple[Any, ...]:
        X = rng.uniform(-1, 1, (2 + m, 140)).T  # 40 examples, then 100 new points
        y = np.sign(X[:, 0] + X[:, 1])
        scores = call(relevance, X[:40], y[:40], shape=(2 + m,))
        kept = np.argsort(scores, kind="stable")[-2:]  # a tie goes to the noise, which comes last
        nearest = [rough_distances(Z[40:], Z[:40]).argmin(axis=1) for Z in (X, X[:, kept])]
        return scores, kept, {"E_out": np.mean(y[nearest] != y[40:], axis=1), "both": max(kept) < 2}

    try:
        runs, waiting = Trials(trial, m, trials=20), None
        E_out = runs.results["E_out"]
    except Mistake as mistake:  # an unsolved exercise must not stop Run All
        E_out, waiting = np.full((len(_NOISE), 2), np.nan), mistake
    errors = look.Curves(m, {"all columns": E_out[..., 0], "your two": E_out[..., 1]})

    def draw(columns: Axes, curve: Axes, m: int) -> str:
        if waiting:
            raise waiting.with_traceback(None)
        scores, kept = runs.first(m)
        dots = np.column_stack([np.arange(1, m + 3), scores.clip(0, 1)])
        look.points(columns, dots[2:], look.GREY, "s", ms=4, mew=0)
        look.points(columns, dots[:2], look.GREEN, "^", ms=9)
        look.rings(columns, dots[kept], ms=13)
        look.tags(columns, dots[:2], ["x₁", "x₂"], [look.GREEN] * 2)
        unfiltered, filtered = errors.draw(curve, m, mark=["your two"])
        return (
            f"Among {counted(m, 'column')} of noise, your scores pick both useful columns in "
            f"{runs.at(m)['both'].sum():.0f} of 20 data sets of 40 examples. 1-NN's E_out is "
            f"{filtered:.1%} on your two columns, and {unfiltered:.1%} on all of them."
        )

    columns = Panel(
        "Your scores (rings mark the best two)", "column number", "relevance", (0.7, 1300),
        (-0.05, 1.05), xlog=True, xticks=[1, 10, 100, 1000],
    )  # fmt: skip
    panels = [columns, errors.panel(**_ERROR_AXIS)]
    presets = {"A thousand of noise": {"m": 1000}}
    return Figure("Your filter in front of nearest neighbor", [m], panels, draw, presets)
