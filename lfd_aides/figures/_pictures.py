"""A kernel's supply of pictures, within a fixed budget of memory."""

from collections import OrderedDict
from typing import Any
from weakref import ref

from matplotlib.transforms import Affine2D, Transform
from threadpoolctl import ThreadpoolController

from lfd_aides.figures._canvas import Canvas, Frame, Layers
from lfd_aides.figures._description import Description, State
from lfd_aides.figures._style import PAINTING

Size = tuple[int, int]


class Pictures:
    """Keeps the most recently used canvases and pictures, of all figures together."""

    def __init__(self, most_bytes: int = 8_000_000, most_canvases: int = 12) -> None:
        self.most_bytes = most_bytes
        self.most_canvases = most_canvases  # a lesson's worth, so that no first step waits for one
        self._canvases: OrderedDict[tuple[Description, Size, float], Canvas] = OrderedDict()
        self._pictures: OrderedDict[tuple[ref[Description], State], Layers] = OrderedDict()
        self._threads = ThreadpoolController()
        self._with_pixels: Canvas | None = None
        self.bytes = 0

    def frame(self, figure: Description, state: State, size: Size, density: float) -> Frame:
        with PAINTING:
            canvas = self._canvas(figure, size, density)
            if self._with_pixels and self._with_pixels is not canvas:
                self._with_pixels.forget_pixels()
            self._with_pixels = canvas
            return canvas.render(state)

    def layers(self, figure: Description, state: State) -> Layers:
        key = ref(figure), state
        with PAINTING:
            if key not in self._pictures:
                # After a matrix product, idle threads spin and take a core from the browser.
                with self._threads.limit(limits=1):
                    self._pictures[key] = self._canvas(figure, figure.size, 1).layers(state)
                self.bytes += len(self._pictures[key].layer)
            self._pictures.move_to_end(key)
            found = self._pictures[key]
            while self.bytes > self.most_bytes:
                self.bytes -= len(self._pictures.popitem(last=False)[1].layer)
            return found

    def placements(self, figure: Description) -> list[tuple[Transform, list[float]]]:
        """For each panel: from data to shares of the picture, from its top left; and its edges."""
        with PAINTING:
            canvas = self._canvas(figure, figure.size, 1)
            width, height = canvas.sheet.bbox.size
            to_shares = Affine2D().scale(1 / width, -1 / height).translate(0, 1)
            axes: list[Any] = canvas.axes
            boxes = (ax.get_position() for ax in axes)
            return [
                (ax.transData.frozen() + to_shares, [box.x0, 1 - box.y1, box.x1, 1 - box.y0])
                for ax, box in zip(axes, boxes, strict=True)
            ]

    def forget(self, figure: Description) -> None:
        with PAINTING:
            for sheet in [sheet for sheet in self._canvases if sheet[0] is figure]:
                self._canvases.pop(sheet).forget_pixels()
            for key in [key for key in self._pictures if key[0]() is figure]:
                self.bytes -= len(self._pictures.pop(key).layer)

    def _canvas(self, figure: Description, size: Size, density: float) -> Canvas:
        key = figure, (size[0], size[1]), density
        if key not in self._canvases:
            if len(self._canvases) >= self.most_canvases:
                self._canvases.popitem(last=False)
            self._canvases[key] = Canvas(*key)
        self._canvases.move_to_end(key)
        return self._canvases[key]


pictures = Pictures()
