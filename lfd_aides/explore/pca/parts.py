"""What the figures of lesson 03 share: a cloud with its axes, and sheets of digits."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._validation import Array, as_matrix
from lfd_aides.explore._inputs import column_names, digit_rows
from lfd_aides.figures import Panel, look

Names = Sequence[str] | None
Shades = tuple[float, float]  # the values of blank paper and of full ink


def centered_cloud(
    marks: ArrayLike, names: Names, suffix: str = ""
) -> tuple[Array, list[str], float]:
    """Two centered columns, their labels, and a radius that holds them however they turn."""
    X = as_matrix(marks, "The data")
    if X.shape[1] != 2:
        raise ValueError(f"The data has {X.shape[1]} columns. Give two, one for each axis.")
    if not np.ptp(X, axis=0).any():
        raise ValueError("All rows of the data are the same, so no direction has any variance.")
    X, labels = X - X.mean(axis=0), [label + suffix for label in column_names(marks, names)]
    return X, labels, 1.15 * float(np.linalg.norm(X, axis=1).max())


def shaded_digits(X: ArrayLike) -> tuple[Array, Shades]:
    """Pixels may have any range. Most of an image is paper, so that is the end nearer the mean."""
    X = digit_rows(X, fewest=100)
    low, high = X.min(), X.max()
    return X, (low, high) if X.mean() < (low + high) / 2 else (high, low)


def in_scale(value: float, typical: float) -> str:
    """Two decimals, or as many as give a typical value three digits."""
    return f"{value:z.{max(2, 2 - int(np.floor(np.log10(typical))))}f}"


def direction(degrees: Any) -> Array:
    return np.stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], axis=-1)


def draw_axis(
    ax: Axes, angle: Any, reach: float, name: str = "", color: str = look.BLUE, ls: str = "-"
) -> None:
    """A line through the origin at each angle, across the whole panel."""
    end = reach * direction(angle)
    look.segments(ax, -2 * end, 2 * end, color=color, lw=1.5, ls=ls)
    if name:
        look.label(ax, 0.9 * end, name, bbox={"boxstyle": "circle,pad=0.1", "fc": "w", "ec": color})


def plane_panel(title: str, labels: Sequence[str], reach: float, **more: Any) -> Panel:
    limits: dict[str, Any] = {"xlim": (-reach, reach), "ylim": (-reach, reach)}
    return Panel(title, labels[0], labels[1], equal=True, **limits | more)


def sheet_panel(
    title: str, xlim: tuple[int, int], height: int, backdrop: Callable[[Axes], None], **more: Any
) -> Panel:
    """A panel measured in the digits' own pixels, from the top down."""
    return Panel(
        title, "", "", xlim, (height, -2), equal=True, bare=True, backdrop=backdrop, **more
    )


def named_rows(first: Array, shades: Shades, names: dict[int, str], ax: Axes) -> None:
    draw_tiles(ax, first, shades, top=0)
    for height, name in names.items():
        look.label(ax, (-3, height), name, ha="right")


def draw_tiles(ax: Axes, digits: Array, shades: Shades, top: float) -> None:
    sheet = look.digit_sheet(digits, columns=5)
    look.picture(ax, sheet, (0, sheet.shape[1], top + sheet.shape[0], top), limits=shades)
