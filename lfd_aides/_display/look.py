"""One look for every figure, made of artists that are cheap to draw."""

from collections.abc import Sequence
from typing import Any

import contourpy
import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.rcsetup import cycler
from matplotlib.transforms import offset_copy
from numpy.typing import ArrayLike, NDArray

# Okabe and Ito's colorblind-safe palette.
BLUE, RED, GREEN, PURPLE, ORANGE, SKY = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9",
)  # fmt: skip
INK, GREY, FAINT = "#1A1A1A", "#6B6B6B", "#C8C8C8"

# Class n has this color and this shape in every lesson. +1 is class 0 and −1 is class 1.
COLORS = (BLUE, RED, GREEN, PURPLE, ORANGE, SKY, GREY, "#8C510A", "#332288", "#999933")
MARKERS = ("o", "X", "^", "s", "D", "v", "P", "<", ">", "p")

# Start from matplotlib's defaults, so that a user's own style cannot spoil a figure.
_GROUPS = ("axes.", "font.", "text.", "xtick.", "ytick.", "legend.", "figure.facecolor")
STYLE: dict[Any, Any] = {
    key: value
    for key, value in matplotlib.rcParamsDefault.items()
    if key.startswith(_GROUPS) and matplotlib.rcParams[key] != value
} | {
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "axes.grid": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=COLORS),
    "font.size": 10.5,
    "text.color": INK,
    "text.parse_math": False,  # "$1 to $1,000" is money
    "xtick.color": INK,
    "ytick.color": INK,
    "lines.linewidth": 2,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0.3,
    "legend.columnspacing": 1.0,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.25,
}


def tint(color: str, strength: float = 0.18) -> tuple[float, float, float]:
    """A paler color that is opaque, which paints faster than a transparent one."""
    red, green, blue = (1 - strength * (1 - channel) for channel in to_rgb(color))
    return red, green, blue


def key(label: str, color: Any = INK, marker: str = "", line: str = "", **style: Any) -> Line2D:
    """A legend entry for a marker, a line or both."""
    return Line2D([], [], label=label, color=color, marker=marker, **_or(style, ls=line, ms=7))


def ring_key(label: str) -> Line2D:
    return key(label, marker="o", mfc="none", ms=9)


def area_key(label: str, color: Any, **style: Any) -> Patch:
    return Patch(label=label, facecolor=color, **style)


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


def grid(xlim: tuple[float, float], ylim: tuple[float, float], side: int = 80) -> NDArray[Any]:
    """side² points that cover a panel, one to a row, for `regions` and `shade`."""
    x, y = np.meshgrid(np.linspace(*xlim, side), np.linspace(*ylim, side))
    return np.column_stack([x.ravel(), y.ravel()])


def regions(ax: Axes, grid: NDArray[Any], score: ArrayLike) -> None:
    """Tint the plane as class 0 where the score on `grid` is positive, and as class 1 elsewhere.

    A smooth score gives a smooth border even on a coarse grid.
    """
    (left, bottom), (right, top) = grid[0], grid[-1]
    polygon(ax, [(left, bottom), (right, bottom), (right, top), (left, top)], tint(RED), zorder=0)
    shade(ax, grid, score, tint(BLUE))


def shade(ax: Axes, grid: NDArray[Any], score: ArrayLike, color: Any) -> None:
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


def readout(ax: Axes, text: str, **style: Any) -> None:
    """A line of changing text under the title of a panel that has `readout=True`."""
    ax.text(0.5, 1.02, text, transform=ax.transAxes, ha="center", va="bottom", **style)


def picture(
    ax: Axes,
    values: ArrayLike,
    extent: tuple[float, float, float, float],
    cmap: str = "gray_r",
    limits: tuple[float, float] = (-1, 1),
) -> None:
    """A matrix as blocks of color over (left, right, bottom, top). NaN shows as white."""
    shares = (np.asarray(values, dtype=float) - limits[0]) / (limits[1] - limits[0])
    colors = matplotlib.colormaps[cmap](shares, bytes=True)
    colors[np.isnan(shares)] = 255
    image = _Blocks(ax, extent=extent, origin="upper")
    image.set_data(colors)
    ax.add_image(image)


def digit_sheet(digits: ArrayLike, columns: int, gap: int = 2) -> NDArray[Any]:
    """Rows of 256 pixels laid out as one matrix for `picture`, with NaN between them."""
    images = np.reshape(np.asarray(digits, dtype=float), (-1, 16, 16))
    padding = ((0, -len(images) % columns), (0, gap), (0, gap))
    tiles = np.pad(images, padding, constant_values=np.nan).reshape(-1, columns, 16 + gap, 16 + gap)
    sheet = tiles.swapaxes(1, 2).reshape(-1, columns * (16 + gap))
    return sheet[: len(sheet) - gap, : sheet.shape[1] - gap]


class _Blocks(AxesImage):
    """Enlarges by repeating pixels, many times faster than matplotlib's general resampling."""

    def draw(self, renderer: Any) -> None:
        left, bottom, right, top = np.rint(self.get_window_extent(renderer).extents).astype(int)
        packed = np.ascontiguousarray(self.get_array()).view(np.uint32)[::-1, :, 0]
        rows, columns = (
            np.arange(pixels) * count // max(pixels, 1)
            for pixels, count in zip(
                (abs(top - bottom), abs(right - left)), packed.shape, strict=True
            )
        )
        enlarged = packed.take(columns, axis=1).take(rows, axis=0)
        context = renderer.new_gc()
        context.set_clip_rectangle(self.get_clip_box())
        pixels = enlarged[..., None].view(np.uint8)
        renderer.draw_image(context, min(left, right), min(bottom, top), pixels)


def _or(style: dict[str, Any], **defaults: Any) -> dict[str, Any]:
    return defaults | style


def _contours(grid: NDArray[Any], score: ArrayLike) -> Any:
    side = round(np.sqrt(len(grid)))
    return contourpy.contour_generator(
        grid[:side, 0],
        grid[::side, 1],
        np.reshape(np.asarray(score, dtype=float), (side, side)),
        fill_type="ChunkCombinedCode",
    )
