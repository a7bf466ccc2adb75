"""f = sign(x₁ + x₂), buried under more and more columns of noise."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.random import Generator

from lfd_aides._display import Figure, Panel, Slider, look
from lfd_aides._display.figure import Unfinished
from lfd_aides._validation import Array
from lfd_aides.checks._core import draw_with

_NOISE = (0, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 40, 60, 80, 100, 150, 200, 300, 500, 700, 1000)
_PLACES = np.add(_NOISE, 1)  # so that 0 has a place on a log axis
_QUERIES = 100


def noise_columns(trials: int = 40, seed: int = 0) -> Figure:
    """1-NN on two useful columns and m of noise, all uniform on [−1, 1]."""
    sizes, linked = (25, 100, 400), 15
    rng = np.random.default_rng(seed)
    errors = np.zeros((len(sizes), len(_NOISE)))
    for _ in range(trials):
        X, y, queries, truth = _draw_data(rng, max(sizes))
        nearest = _nearest_by_noise(queries, X, sizes)
        errors += np.mean(y[nearest] != truth, axis=2) / trials
    plane, new = X[:, :2].copy(), queries[:linked, :2].copy()  # the last data set is the one shown
    limits = (-1.08, 1.08)
    grid = look.grid(limits, limits, 4)

    def draw(points: Axes, curve: Axes, m: int, N: int) -> str:
        size, stop = sizes.index(N), _NOISE.index(m)
        found = nearest[size, stop, :linked]
        wrong = y[found] != truth[:linked]
        look.classes(points, plane[:N], y[:N], [1, -1], ms=6 if N < 400 else 4.5, zorder=1.5)
        look.segments(points, new[~wrong], plane[found[~wrong]], color=look.GREY, lw=1.3)
        look.segments(points, new[wrong], plane[found[wrong]], color=look.INK, lw=2.6)
        look.points(points, new, "white", "*", ms=11, mec=look.INK, mew=1)
        curve.plot(_PLACES, errors[size], color=look.INK)
        look.here(curve, [m + 1, errors[size, stop]])
        return (
            f"With {_noise(m)} beside the 2 useful ones, 1-NN on {N} examples has an out-of-sample "
            f"error of {errors[size, stop]:.1%}, as a mean over {trials} data sets. In the one "
            f"shown, the neighbor has the wrong label for {wrong.sum()} of {linked} new points."
        )

    return Figure(
        "Nearest neighbor drowns in irrelevant columns",
        [_noise_slider(0), Slider("N", "Training examples N", sizes, 100)],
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
            _error_panel([look.key("1-NN", line="-")]),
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


def your_filter(
    relevance: Callable[[Array, Array], Any], trials: int = 20, seed: int = 0
) -> Figure:
    """1-NN on the two columns that `relevance(X, y)` scores highest, each column on its own."""
    N = 40
    rng = np.random.default_rng(seed)
    unfiltered, filtered, found = np.zeros((3, len(_NOISE)))
    waiting = None
    for _ in range(trials):
        X, y, queries, truth = _draw_data(rng, N)
        try:
            scores = draw_with(relevance, X.astype(float), y, shape=X.shape[1:])
        except Unfinished as reason:
            waiting = str(reason)
            break
        unfiltered += np.mean(y[_nearest_by_noise(queries, X, [N])[0]] != truth, axis=1) / trials
        for stop, m in enumerate(_NOISE):
            kept = _top_two(scores[: m + 2])
            nearest = _rough_distances(queries[:, kept], X[:, kept]).argmin(axis=1)
            filtered[stop] += np.mean(y[nearest] != truth) / trials
            found[stop] += kept.max() == 1

    def draw(columns: Axes, curve: Axes, m: int) -> str:
        if waiting:
            raise Unfinished(waiting)
        stop = _NOISE.index(m)
        dots = np.column_stack([np.arange(1, m + 3), scores[: m + 2].clip(0, 1)])
        look.points(columns, dots[2:], look.GREY, "s", ms=3, mew=0)
        look.points(columns, dots[:2], look.GREEN, "^", ms=9)
        look.rings(columns, dots[_top_two(scores[: m + 2])], ms=15)
        curve.plot(_PLACES, unfiltered, color=look.INK)
        curve.plot(_PLACES, filtered, color=look.PURPLE, ls="--")
        look.here(curve, [m + 1, filtered[stop]])
        return (
            f"Among {_noise(m)}, your scores pick both useful columns in {found[stop]:.0f} of "
            f"{trials} data sets of {N} examples. 1-NN's out-of-sample error is "
            f"{filtered[stop]:.1%} on your two columns, and {unfiltered[stop]:.1%} on all of them."
        )

    return Figure(
        "Your filter in front of nearest neighbor",
        [_noise_slider(30)],
        [
            Panel(
                "Your scores on one data set", "column number", "relevance (no unit)",
                (0.75, 1300), (-0.05, 1.05), xlog=True, xticks=[1, 10, 100, 1000],
                legend=[
                    look.key("useful", look.GREEN, "^"), look.key("noise", look.GREY, "s", ms=3),
                    look.ring_key("kept"),
                ],
            ),
            _error_panel(
                [look.key("all columns", line="-"), look.key("your two", look.PURPLE, line="--")]
            ),
        ],
        draw,
        presets={"A thousand of noise": {"m": 1000}},
    )  # fmt: skip


def _draw_data(rng: Generator, N: int) -> tuple[Array, Array, Array, Array]:
    """Training inputs and labels, then new inputs and theirs."""
    X = 2 * rng.random((N + _QUERIES, 2 + max(_NOISE)), dtype=np.float32) - 1
    y = np.where(X[:, 0] + X[:, 1] > 0, 1, -1)
    return X[:N], y[:N], X[N:], y[N:]


def _nearest_by_noise(queries: Array, X: Array, sizes: Sequence[int]) -> Array:
    """[size, stop, query]: the nearest of the first N rows, as each block of columns joins."""
    distances = np.zeros((len(queries), len(X)), dtype=X.dtype)
    edges = [0, *(2 + m for m in _NOISE)]
    nearest = []
    for block in map(slice, edges, edges[1:]):
        distances += _rough_distances(queries[:, block], X[:, block])
        nearest.append([distances[:, :N].argmin(axis=1) for N in sizes])
    return np.swapaxes(nearest, 0, 1)


def _rough_distances(queries: Array, X: Array) -> Array:
    """Squared distances less ‖query‖², which is the same for all rows and changes no order."""
    return (X**2).sum(axis=1) - 2 * queries @ X.T


def _top_two(scores: Array) -> Array:
    """Ties go to the later columns, so that equal scores do not find the useful ones by default."""
    return np.argsort(scores, kind="stable")[-2:]


def _noise_slider(default: int) -> Slider:
    return Slider("m", "Columns of noise m", _NOISE, default, "{:,}")


def _error_panel(keys: list[Artist]) -> Panel:
    return Panel(
        "What it costs", "columns of noise m", "out-of-sample error", (0.8, 1300), (0, 0.55),
        xlog=True, xticks={m + 1: f"{m:,}" for m in (0, 3, 10, 30, 100, 1000)}, yformat="{x:.0%}",
        backdrop=lambda ax: ax.axhline(0.5, color=look.GREY, ls=":", lw=1.5),
        legend=[*keys, look.key("a coin", look.GREY, line=":")],
    )  # fmt: skip


def _noise(m: int) -> str:
    return f"{m:,} column{'s' * (m != 1)} of noise"
