"""A kernel's supply of pictures. It keeps canvases, and leaves it to the browser to keep frames."""

from collections import OrderedDict

from threadpoolctl import ThreadpoolController

from lfd_aides.figures._canvas import Canvas, Frame, Layers
from lfd_aides.figures._description import Description, State
from lfd_aides.figures._style import PAINTING

Size = tuple[int, int]
_MOST_CANVASES = 14  # a lesson's worth, so that no first step waits for one


class Pictures:
    def __init__(self) -> None:
        self._canvases: OrderedDict[tuple[Description, Size, float], Canvas] = OrderedDict()
        self._threads = ThreadpoolController()
        self._with_pixels: Canvas | None = None

    def frame(self, figure: Description, state: State, size: Size, density: float) -> Frame:
        with PAINTING:
            canvas = self.canvas(figure, size, density)
            if self._with_pixels and self._with_pixels is not canvas:
                self._with_pixels.forget_pixels()
            self._with_pixels = canvas
            return canvas.render(state)

    def layers(self, figure: Description, state: State) -> Layers:
        # After a matrix product, idle threads spin and take a core from the browser.
        with PAINTING, self._threads.limit(limits=1):
            return self.canvas(figure).layers(state)

    def sentence(self, figure: Description, state: State) -> str:
        with self.canvas(figure).drawn(state) as (sentence, _):
            return sentence

    def forget(self, figure: object) -> None:
        with PAINTING:
            for key in [key for key in self._canvases if key[0] is figure]:
                self._canvases.pop(key).forget_pixels()

    def canvas(self, figure: Description, size: Size | None = None, density: float = 1) -> Canvas:
        width, height = size or figure.size
        key = figure, (width, height), density
        with PAINTING:
            if key not in self._canvases:
                if len(self._canvases) >= _MOST_CANVASES:
                    self._canvases.popitem(last=False)
                self._canvases[key] = Canvas(*key)
            self._canvases.move_to_end(key)
            return self._canvases[key]


pictures = Pictures()
