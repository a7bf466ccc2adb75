"""Points, lines, regions and text as single artists, and the legend keys that go with them."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import contourpy
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox, offset_copy
from numpy.typing import ArrayLike

from lfd_aides._validation import Array
from lfd_aides.figures._style import BLUE, COLORS, GREY, INK, MARKERS, ORANGE, RED, STYLE, styled


def tint(color: str, strength: float = 0.18) -> tuple[float, float, float]:
    """A paler color that is opaque, which paints faster than a transparent one."""
    red, green, blue = (1 - strength * (1 - channel) for channel in to_rgb(color))
    return red, green, blue


def key(label: str, color: Any = INK, marker: str = "", line: str = "", **style: Any) -> Line2D:
    """A legend entry for a marker, a line or both."""
    style = _or(style, ls=line, lw=1.5, ms=7)
    with styled():
        return Line2D([], [], label=_shown(label), color=color, marker=marker, **style)


def ring_key(label: str) -> Line2D:
    return key(label, marker="o", mfc="none", ms=9)


def area_key(label: str, color: Any, **style: Any) -> Patch:
    with styled():
        return Patch(label=_shown(label), facecolor=color, **style)


def class_keys(labels: Sequence[object]) -> list[Line2D]:
    return [key(str(label), COLORS[n], MARKERS[n]) for n, label in enumerate(labels)]


def points(ax: Axes, X: ArrayLike, color: Any = BLUE, marker: str = "o", **style: Any) -> None:
    """The rows of X as markers. Much quicker than `scatter`."""
    x, y = np.reshape(X, (-1, 2)).T
    style = _or(style, ms=6, mec="white", mew=0.4, zorder=3)
    ax.add_artist(Line2D(x, y, color=color, marker=marker, ls="", **style))


def classes(ax: Axes, X: ArrayLike, y: ArrayLike, labels: Sequence[object], **style: Any) -> None:
    """The rows of X, in the color and shape of each label's place in `labels`."""
    for n, label in enumerate(labels):
        points(ax, np.asarray(X)[np.asarray(y) == label], COLORS[n], MARKERS[n], **style)


def rings(ax: Axes, X: ArrayLike, **style: Any) -> None:
    """Circle some points to single them out."""
    points(ax, X, **_or(style, mfc="none", mec=INK, mew=1.2, ms=11, zorder=4))


def here(ax: Axes, X: ArrayLike) -> None:
    """Mark the slider's place on a curve."""
    points(ax, X, ORANGE, ms=12, mec=INK, mew=0.8, zorder=5, clip_on=False)


def grid(xlim: tuple[float, float], ylim: tuple[float, float], side: int = 80) -> Array:
    """side² points that cover a panel, one to a row, for `regions` and `shade`."""
    x, y = np.meshgrid(np.linspace(*xlim, side), np.linspace(*ylim, side))
    return np.column_stack([x.ravel(), y.ravel()])


def regions(ax: Axes, grid: Array, score: ArrayLike) -> None:
    """Tint the plane as class 0 where the score on `grid` is positive, and as class 1 elsewhere.

    A smooth score gives a smooth border even on a coarse grid.
    """
    (left, bottom), (right, top) = grid[0], grid[-1]
    polygon(ax, [(left, bottom), (right, bottom), (right, top), (left, top)], tint(RED), zorder=0)
    shade(ax, grid, score, tint(BLUE))


def shade(ax: Axes, grid: Array, score: ArrayLike, color: Any) -> None:
    """Fill the part of the plane where the score on `grid` is positive."""
    (vertices,), (codes,) = _contours(grid, score).filled(0, np.inf)
    if vertices is not None:
        ax.add_artist(PathPatch(Path(vertices, codes), fc=color, lw=0, zorder=0.5))


def polygon(ax: Axes, corners: ArrayLike, color: Any, **style: Any) -> None:
    ax.add_artist(PathPatch(Path(corners), **_or(style, fc=color, lw=0, zorder=1)))


def segments(ax: Axes, starts: ArrayLike, ends: ArrayLike, **style: Any) -> None:
    """Many straight lines as one artist."""
    starts, ends = np.broadcast_arrays(np.reshape(starts, (-1, 2)), np.reshape(ends, (-1, 2)))
    x, y = np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2).T
    ax.add_artist(Line2D(x, y, **_or(style, color=GREY, lw=1)))


def bars(
    ax: Axes, at: ArrayLike, lengths: ArrayLike, color: Any, width: float = 0.7, **style: Any
) -> None:
    """Bars from 0, as one artist. With `horizontal=True` they lie along the x axis."""
    at, lengths = np.atleast_1d(at)[:, None], np.atleast_1d(lengths)[:, None]
    corners = np.stack([at + width / 2 * np.array([-1, -1, 1, 1]), lengths * [0, 1, 1, 0]], axis=2)
    path = Path.make_compound_path_from_polys(
        corners[..., ::-1] if style.pop("horizontal", False) else corners
    )
    ax.add_artist(PathPatch(path, **_or(style, fc=color, lw=0, zorder=1)))


def label(ax: Axes, at: ArrayLike, text: str, dx: float = 0, dy: float = 0, **style: Any) -> None:
    """Text at a data point, moved by (dx, dy) typographic points."""
    x, y = np.asarray(at, dtype=float)
    moved = offset_copy(ax.transData, ax.figure, dx, dy, units="points")  # type: ignore[arg-type]
    ax.text(x, y, text, transform=moved, **_or(style, ha="center", va="center", zorder=6))


def tags(ax: Axes, X: ArrayLike, texts: Sequence[str], colors: Sequence[Any] = ()) -> None:
    """Name each row of X just above it. Names stay in the panel, and off each other and lines."""
    em, box = STYLE["font.size"] * ax.figure.dpi / 72, ax.bbox
    places = ax.transData.transform(np.reshape(X, (-1, 2)))
    drawn = (line for line in ax.lines if line.get_linestyle() != "None")
    lines = [line.get_path().transformed(line.get_transform()) for line in drawn]
    taken: list[tuple[float, float, float]] = []
    for n in np.argsort(-places[:, 1], kind="stable"):
        half = (_length(texts[n]) / 2 + 0.2) * em
        x = min(max(places[n, 0], box.x0 + half), box.x1 - half)
        # Above the point if there is room; otherwise below it, and then further out by turns.
        heights = [
            places[n, 1] + side * step * em for step in np.arange(1.1, 20, 0.3) for side in (1, -1)
        ]
        free = (
            y
            for y in heights
            if box.y0 + 0.6 * em < y < box.y1 - 0.4 * em
            and all(abs(y - v) > 1.25 * em or abs(x - u) > half + w for u, v, w in taken)
            and all(abs(y - v) > em or abs(x - u) > half for u, v in places)
        )
        near = [*islice(free, 4)] or heights[:1]  # further off, it would seem to name another thing
        y = min(near, key=lambda y: _crosses(lines, x - half, y - em / 2, 2 * half, em))
        taken.append((x, y, half))
        halo = {"fc": "white", "alpha": 0.75, "lw": 0, "pad": 1}
        at = ax.transData.inverted().transform([x, y])
        label(ax, at, texts[n], color=colors[n] if colors else INK, bbox=halo)


def _crosses(lines: list[Path], *bounds: float) -> bool:
    return any(line.intersects_bbox(Bbox.from_bounds(*bounds), filled=False) for line in lines)


@lru_cache(1000)
def _length(text: str) -> float:
    """Return the width of a text, as a multiple of the font's size."""
    font = FontProperties(family=STYLE["font.sans-serif"][:1], size=1)
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def readout(ax: Axes, text: str, **style: Any) -> None:
    """A line of changing text under the title of a panel that has `readout=True`."""
    ax.text(0.5, 1.02, text, transform=ax.transAxes, ha="center", va="bottom", **style)


def _shown(label: str) -> str:
    """Older matplotlib hides a legend entry that starts with an underscore."""
    return " " * label.startswith("_") + label


def _or(style: dict[str, Any], **defaults: Any) -> dict[str, Any]:
    return defaults | style


def _contours(grid: Array, score: ArrayLike) -> Any:
    side = round(np.sqrt(len(grid)))
    return contourpy.contour_generator(
        grid[:side, 0],
        grid[::side, 1],
        np.reshape(np.asarray(score, dtype=float), (side, side)),
        fill_type="ChunkCombinedCode",
    )
