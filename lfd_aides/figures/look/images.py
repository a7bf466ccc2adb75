"""Matrices and digits as blocks of color."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage
from numpy.typing import ArrayLike

from lfd_aides._validation import Array
from lfd_aides.figures._svg import Compact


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


def digit_sheet(digits: ArrayLike, columns: int, gap: int = 2) -> Array:
    """Rows of 256 pixels laid out as one matrix for `picture`, with NaN between them."""
    images = np.reshape(np.asarray(digits, dtype=float), (-1, 16, 16))
    padding = ((0, -len(images) % columns), (0, gap), (0, gap))
    tiles = np.pad(images, padding, constant_values=np.nan).reshape(-1, columns, 16 + gap, 16 + gap)
    sheet = tiles.swapaxes(1, 2).reshape(-1, columns * (16 + gap))
    return sheet[: len(sheet) - gap, : sheet.shape[1] - gap]


class _Blocks(AxesImage):
    def draw(self, renderer: Any) -> None:
        # A browser can enlarge the blocks sharply. A program for slides may blur them.
        self.set_interpolation("none" if isinstance(renderer, Compact) else "nearest")
        super().draw(renderer)
