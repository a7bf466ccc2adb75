"""The figures of lesson 03 in which the student supplies an input: a far point, or a digit."""

from collections import Counter
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.textpath import TextPath
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

import lfd_aides
from lfd_aides._validation import Array, as_labels
from lfd_aides.explore import _batch as batch
from lfd_aides.explore.pca import parts
from lfd_aides.explore.pca.experiments import top_angle
from lfd_aides.figures import Figure, Panel, Points, Sketch, Slider, look

_PEN = 0.13  # a stroke's width, as a share of the digit's longer side: about that of MNIST
_EXAMPLES: dict[str, Any] = {
    "A 4": [[(4.2, 8.6), (2.4, 4.4), (7.6, 4.6)], [(6.8, 8.6), (6.0, 1.4)]],
    "A 2": [[(3, 7.2), (4.2, 8.5), (6.2, 8.4), (6.9, 6.6), (5.5, 4), (2.6, 1.8), (7.8, 1.9)]],
    "No digit": [[(2, 2), (8, 8)], [(2, 8), (8, 2)]],
}


def far_point(marks: ArrayLike, names: parts.Names = None) -> Figure:
    """v₁ of two centered columns, and of the same with one more row, which can be dragged."""
    X, labels, reach = parts.centered_cloud(marks, names, " (centered)")
    before, angles = float(top_angle(X)), np.arange(181)
    # Past √(Nλ₁) from the mean, one row outweighs the cloud in any direction.
    far = max(1.25 * np.linalg.norm(X, 2), reach)
    along, across = parts.direction([before, before + 90])

    def variances(rows: Array) -> Array:
        return np.var(rows @ parts.direction(angles).T, axis=0)

    def angle_with(extra: Array) -> float:
        rows = np.vstack([X, extra])
        return float(top_angle(rows - rows.mean(axis=0)))

    def turn(extra: Array) -> float:
        return abs((angle_with(extra) - before + 90) % 180 - 90)

    def draw(plane: Axes, curve: Axes, extra: Array) -> str:
        rows, angle = np.vstack([X, extra]), angle_with(extra)
        line = rows.mean(axis=0) + np.outer([-4, 4], far * parts.direction(angle))
        look.segments(plane, *line, color=look.BLUE, lw=2)
        look.points(plane, extra, look.RED, "X", ms=12)
        curve.plot(angles, variances(rows), color=look.BLUE)
        look.here(curve, [angle, np.var(rows @ parts.direction(angle))])
        squared = np.sum((rows - rows.mean(axis=0)) ** 2, axis=1)
        return (
            f"The extra row is 1 of {len(rows):,}, and supplies {squared[-1] / squared.sum():.0%} "
            f"of the total variance. With it, v₁ is at {angle:.0f}°. Without it, {before:.0f}°."
        )

    def cloud(ax: Axes) -> None:
        look.points(ax, X, look.GREY, ms=3.5, mew=0)
        parts.draw_axis(ax, before, 2 * far, color=look.INK, ls=":")

    keys = [look.key("with the extra row", look.BLUE, line="-"), look.key("without", line=":")]
    highest = variances(X).max() + 2 * (1.15 * far) ** 2 / (len(X) + 1)
    return Figure(
        "One far point",
        [Points("extra", "The extra row", [0.7 * reach * across])],
        [
            parts.plane_panel("Where v₁ points", labels, 1.15 * far, backdrop=cloud),
            Panel(
                "The variance in each direction", "direction (degrees)", "variance", (0, 180),
                (0, highest), xticks=angles[::30].tolist(), legend=keys,
                backdrop=lambda ax: ax.plot(angles, variances(X), color=look.INK, ls=":"),
            ),
        ],
        draw,
        presets={"Far across": {"extra": [far * across]}, "Far along": {"extra": [far * along]}},
        settled=lambda extra: turn(extra) > 45,
    )  # fmt: skip


def draw_a_digit(X: ArrayLike, y: ArrayLike) -> Figure:
    """A drawing goes through the PCA of X, and its five nearest rows on k components name it.

    `dragged("strokes")` reads the drawing back.
    """
    X, shades = parts.shaded_digits(X)
    y, pca = as_labels(y, len(X)).copy(), lfd_aides.PCA(256).fit(X)
    V, mean = pca.components_, pca.mean_
    Z, names = pca.transform(X).astype(np.float32), np.unique(y).tolist()[:10]

    def draw(pad: Axes, sheet: Axes, chart: Axes, k: int, strokes: list[Array]) -> str:
        if not strokes:
            return "The pad is empty. Draw one digit from 0 to 9 in it, of any size."
        for stroke in strokes:
            pad.plot(*stroke.T, color=look.INK, lw=7, solid_capstyle="round", marker="o", ms=6)
        x = np.interp(as_pixels(strokes), [0, 1], shades)
        z = V @ (x - mean)
        distances = batch.rough_distances(z[None, :k].astype(np.float32), Z[:, :k])[0]
        nearest = np.argsort(distances, kind="stable")[:5]
        pair = look.digit_sheet([x, mean + z[:k] @ V[:k]], 2)
        look.picture(sheet, pair, (1.5, 86.5, 49, 9), limits=shades)
        parts.draw_tiles(sheet, mean + Z[nearest] @ V, shades, top=66)
        look.rings(chart, Z[nearest, :2], ms=8)
        look.points(chart, z[:2], look.ORANGE, "*", ms=17, mec=look.INK, mew=0.8, zorder=7)
        ((name, votes),) = Counter(y[nearest].tolist()).most_common(1)
        return (
            f"On {k} of 256 components, the five nearest digits are labelled "
            f"{', '.join(map(str, y[nearest]))}. They name your drawing {name}, with {votes} of "
            f"5 votes. Rebuilding loses {np.sum(z[k:] ** 2) / np.sum(z**2):.0%} of its squared "
            "distance from the mean digit."
        )

    def captions(ax: Axes) -> None:
        for at, text in ((21, 4), "16 × 16"), ((67, 4), "rebuilt"), ((44, 60), "the five nearest"):
            look.label(ax, at, text)

    def some_digits(ax: Axes) -> None:
        for name, color in zip(names, look.COLORS, strict=False):
            glyph: Any = TextPath((-0.3, -0.35), str(name)[0], size=1)
            look.points(ax, Z[:200, :2][y[:200] == name], color, glyph, ms=8, mec=color, mew=0.3)

    limits: Any = [(1.15 * column.min(), 1.15 * column.max()) for column in Z[:, :2].T]
    keys = [look.key("yours", look.ORANGE, "*", ms=13, mec=look.INK), look.ring_key("nearest")]
    frame = [(0.1, 0.1), (9.9, 0.1), (9.9, 9.9), (0.1, 9.9)]
    return Figure(
        "Draw a digit",
        [
            Slider("k", "Components kept, k", [2, 3, 5, 10, 15, 20, 30, 50, 100, 256]),
            Sketch("strokes", "The drawing pad", _EXAMPLES["A 4"]),
        ],
        [
            Panel(
                "Draw here", xlim=(0, 10), ylim=(0, 10), equal=True, bare=True,
                backdrop=lambda ax: look.polygon(ax, frame, look.tint(look.GREY, 0.12)),
            ),
            parts.sheet_panel("What the learner gets", (-2, 90), 86, captions),
            Panel("The map of digits", "z₁", "z₂", *limits, backdrop=some_digits, legend=keys),
        ],
        draw,
        presets={"k = 20": {"k": 20}}
        | {name: {"strokes": strokes, "k": 20} for name, strokes in _EXAMPLES.items()},
    )  # fmt: skip


def as_pixels(strokes: list[Array]) -> Array:
    """256 shades from 0 to 1. As with the bundled digits, the ink just fits a centered square."""
    points, side = np.vstack(strokes), 128
    middle, size = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0).max() or 1
    image, radius = Image.new("L", (side, side)), _PEN * side / 2
    pen = ImageDraw.Draw(image)
    for stroke in strokes:
        # MNIST's ink fades out over a pixel or so, which the margin stands for.
        path = side / 2 + (stroke - middle) / size * [1, -1] * (0.95 - _PEN) * side
        pen.line(path.ravel().tolist(), fill=255, width=round(2 * radius))
        for corner in path:
            pen.ellipse([*(corner - radius), *(corner + radius)], fill=255)
    return np.asarray(image.resize((16, 16), Image.Resampling.BILINEAR)).ravel() / 255
