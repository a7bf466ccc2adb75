"""A kernel's supply of encoded pictures, within a fixed budget of memory."""

from collections import OrderedDict
from weakref import ref

from threadpoolctl import ThreadpoolController

from lfd_aides._display.canvas import PAINTING, Canvas
from lfd_aides._display.figure import Figure, State

DENSITY = 2  # the kernel cannot know the screen, so draw for a dense one


class Pictures:
    """Keeps the most recently used canvases and pictures, of all figures together."""

    def __init__(self, most_bytes: int = 24_000_000, most_canvases: int = 3) -> None:
        self.most_bytes = most_bytes
        self.most_canvases = most_canvases
        self._canvases: OrderedDict[Figure, Canvas] = OrderedDict()
        self._pictures: OrderedDict[tuple[ref[Figure], State], tuple[bytes, str]] = OrderedDict()
        self._threads = ThreadpoolController()
        self.bytes = 0

    def has(self, figure: Figure, state: State) -> bool:
        return (ref(figure), state) in self._pictures

    def get(self, figure: Figure, state: State) -> tuple[bytes, str]:
        """The JPEG and the sentence."""
        key = ref(figure), state
        with PAINTING:
            if key not in self._pictures:
                # After a matrix product, idle threads spin and take a core from the browser.
                with self._threads.limit(limits=1), self._canvas(figure).painted(state) as frame:
                    self._pictures[key] = frame.encode("jpeg"), frame.sentence
                self.bytes += len(self._pictures[key][0])
            self._pictures.move_to_end(key)
            found = self._pictures[key]
            while self.bytes > self.most_bytes:
                self.bytes -= len(self._pictures.popitem(last=False)[1][0])
            return found

    def forget(self, figure: Figure) -> None:
        with PAINTING:
            if figure in self._canvases:
                self._canvases.pop(figure).release()
            for key in [key for key in self._pictures if key[0]() is figure]:
                self.bytes -= len(self._pictures.pop(key)[0])

    def _canvas(self, figure: Figure) -> Canvas:
        if figure not in self._canvases:
            if len(self._canvases) >= self.most_canvases:
                self._canvases.popitem(last=False)[1].release()
            self._canvases[figure] = Canvas(figure, density=DENSITY)
        self._canvases.move_to_end(figure)
        return self._canvases[figure]
