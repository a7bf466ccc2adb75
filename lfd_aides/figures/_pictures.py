"""A kernel's supply of encoded pictures, within a fixed budget of memory."""

from collections import OrderedDict
from weakref import ref

from threadpoolctl import ThreadpoolController

from lfd_aides.figures._canvas import Canvas, Frame
from lfd_aides.figures._description import Description, State
from lfd_aides.figures._style import PAINTING

Size = tuple[int, int]
DENSITY = 2  # the kernel cannot know the screen, so draw for a dense one


class Pictures:
    """Keeps the most recently used canvases and pictures, of all figures together."""

    def __init__(self, most_bytes: int = 24_000_000, most_canvases: int = 3) -> None:
        self.most_bytes = most_bytes
        self.most_canvases = most_canvases
        self._canvases: OrderedDict[tuple[Description, Size, float], Canvas] = OrderedDict()
        self._pictures: OrderedDict[tuple[ref[Description], State], tuple[bytes, str]] = (
            OrderedDict()
        )
        self._threads = ThreadpoolController()
        self.bytes = 0

    def frame(self, figure: Description, state: State, size: Size, density: float) -> Frame:
        with PAINTING:
            return self._canvas(figure, size, density).render(state)

    def get(self, figure: Description, state: State) -> tuple[bytes, str]:
        """The JPEG and the sentence."""
        key = ref(figure), state
        with PAINTING:
            if key not in self._pictures:
                canvas = self._canvas(figure, figure.size, DENSITY)
                # After a matrix product, idle threads spin and take a core from the browser.
                with self._threads.limit(limits=1), canvas.painted(state) as frame:
                    self._pictures[key] = frame.encode("jpeg"), frame.sentence
                self.bytes += len(self._pictures[key][0])
            self._pictures.move_to_end(key)
            found = self._pictures[key]
            while self.bytes > self.most_bytes:
                self.bytes -= len(self._pictures.popitem(last=False)[1][0])
            return found

    def forget(self, figure: Description) -> None:
        with PAINTING:
            for sheet in [sheet for sheet in self._canvases if sheet[0] is figure]:
                self._canvases.pop(sheet).release()
            for key in [key for key in self._pictures if key[0]() is figure]:
                self.bytes -= len(self._pictures.pop(key)[0])

    def _canvas(self, figure: Description, size: Size, density: float) -> Canvas:
        key = figure, (size[0], size[1]), density
        if key not in self._canvases:
            if len(self._canvases) >= self.most_canvases:
                self._canvases.popitem(last=False)[1].release()
            self._canvases[key] = Canvas(*key)
        self._canvases.move_to_end(key)
        return self._canvases[key]


pictures = Pictures()
