"""Paints a figure's states on one lasting matplotlib canvas, redrawing only what changes."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import matplotlib.figure
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from lfd_aides._errors import Mistake, own_line
from lfd_aides.figures import _layout
from lfd_aides.figures._description import Description, State
from lfd_aides.figures._limits import fitted_panels
from lfd_aides.figures._style import styled, typeset
from lfd_aides.figures._svg import svg_of

WAITING = "This figure is waiting for your function."
_ENCODINGS: dict[str, dict[str, Any]] = {
    # With colors at full resolution, thin lines stay clean.
    "jpeg": {"quality": 88, "subsampling": 0},
    "png": {"optimize": True},
}


@dataclass(frozen=True)
class Frame:
    image: Image.Image
    sentence: str

    def encode(self, format: str) -> bytes:
        image = self.image
        if format == "png":  # a palette makes it a third of the size
            image = image.convert("RGB").quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
        output = io.BytesIO()
        image.save(output, format, **_ENCODINGS[format])
        return output.getvalue()


class Layers(NamedTuple):
    background: str
    layer: str
    sentence: str


class Canvas:
    """`size` is in CSS pixels, and each of them is `density` real pixels wide."""

    def __init__(
        self, figure: Description, size: tuple[int, int] | None = None, density: float = 1
    ) -> None:
        self.figure = figure
        width, height = size or figure.size
        with styled():
            self.sheet = matplotlib.figure.Figure((width / 100, height / 100), dpi=100 * density)
            FigureCanvasAgg(self.sheet)
            self.axes = _layout.arrange(self.sheet, fitted_panels(figure))
            for ax in self.axes:
                ax.apply_aspect()
        self._fixed = {artist for ax in self.axes for artist in ax.get_children()}
        self._settings = list(map(_settings, self.axes))

    def render(self, state: State) -> Frame:
        agg: Any = self.sheet.canvas
        agg.restore_region(self._pixels)
        with self.drawn(state) as (sentence, artists):
            self._paint(artists, agg.get_renderer())
            return Frame(Image.fromarray(np.asarray(agg.buffer_rgba())).convert("RGB"), sentence)

    def layers(self, state: State) -> Layers:
        background = self._background
        with self.drawn(state) as (sentence, artists):
            layer = svg_of(self.sheet, lambda svg: self._paint(artists, svg), outlines=False)
            return Layers(background, layer, sentence)

    @cached_property
    def _pixels(self) -> Any:
        agg: Any = self.sheet.canvas
        with styled():
            agg.draw()
            return agg.copy_from_bbox(self.sheet.bbox)

    @cached_property
    def _background(self) -> str:
        with styled():
            return svg_of(self.sheet, self.sheet.draw, outlines=True)

    def _paint(self, artists: list[Artist], renderer: Any) -> None:
        spines = [spine for ax in self.axes if ax.axison for spine in ax.spines.values()]
        for artist in sorted(spines + artists, key=lambda artist: artist.get_zorder()):
            artist.draw(renderer)

    @contextmanager
    def drawn(self, state: State) -> Iterator[tuple[str, list[Artist]]]:
        """The sentence and the artists of one state, which stay on the axes inside the block."""
        with styled():
            try:
                sentence = self._draw(state)
                artists = [artist for ax in self.axes for artist in self._added(ax)]
                typeset(artists)
                yield sentence, artists
            finally:
                for ax in self.axes:
                    for artist in self._added(ax):
                        artist.remove()
                    ax.containers.clear()
                    ax.set_prop_cycle(None)

    def forget_pixels(self) -> None:
        """Free them now. A matplotlib figure is full of cycles, and is collected late."""
        vars(self).pop("_pixels", None)
        vars(self.sheet.canvas).pop("renderer", None)
        FigureCanvasAgg(self.sheet)

    def _draw(self, state: State) -> str:
        try:
            sentence = self.figure.draw(*self.axes, **self.figure.values(state))
        except Mistake as mistake:
            where = own_line(mistake) if mistake.kind == "error" else ""
            sentence = f"{WAITING} {mistake} {where}".replace("`", "").strip()
            if not self._added(ax := self.axes[-1]):
                ax.text(0.5, 0.8, "your function\ndraws this", transform=ax.transAxes, ha="center")
        for ax, fixed in zip(self.axes, self._settings, strict=True):
            # The axes were painted once, so the picture would no longer match them.
            if changed := {
                key: fixed[key] for key, now in _settings(ax).items() if now != fixed[key]
            }:
                ax.set(**changed)
                raise ValueError(
                    f"draw changed the {' and '.join(changed)} of its axes. Set that in the Panel."
                )
        return "" if sentence is None else str(sentence)

    def _added(self, ax: Axes) -> list[Artist]:
        return [artist for artist in ax.get_children() if artist not in self._fixed]


def _settings(ax: Axes) -> dict[str, Any]:
    names = "xscale", "yscale", "xlim", "ylim", "title", "xlabel", "ylabel"
    return {name: getattr(ax, f"get_{name}")() for name in names}
