"""Uses a kernel's idle time to draw the pictures that are likely to be asked for next."""

import asyncio
from collections.abc import Iterable, Iterator
from contextlib import suppress

from lfd_aides._display.canvas import PAINTING
from lfd_aides._display.figure import Figure, State
from lfd_aides._display.pictures import Pictures

_STOPS_AHEAD = 6
_MOST_WAITING = 3  # after Run All, a lesson's core figures; the cache has no room for more
_PAUSE = 0.1  # seconds; longer than the gap between two messages of one drag
_QUIET = 0.5  # a longer pause, for work that may need a new canvas
_BREATH = 0.005


class DrawingAhead:
    """Draws one picture at a time, so that a new message never waits for more than one."""

    def __init__(self, pictures: Pictures) -> None:
        self._pictures = pictures
        self._near: dict[Figure, Iterator[State]] = {}  # around the handle that moved last
        self._waiting: dict[Figure, Iterator[State]] = {}  # the main sliders of new figures
        self._turn = 0

    def shown(self, figure: Figure) -> None:
        """Get the whole main slider ready for the first drag."""
        with PAINTING:
            if figure.controls and len(self._waiting) < _MOST_WAITING:
                count = len(figure.controls[0].stops)
                steps = sorted(range(-count, count), key=abs)
                self._waiting[figure] = _along(figure, figure.state(), 0, steps)
            self._schedule(_QUIET)

    def moved(self, figure: Figure, state: State, number: int, direction: int) -> None:
        """Most likely next: onward along that control, and a step or two back."""
        steps = sorted(range(-2, _STOPS_AHEAD + 1), key=lambda n: max(n, -3 * n))
        with PAINTING:
            self._near = {figure: _along(figure, state, number, (direction * n for n in steps))}
            self._schedule(_PAUSE)

    def forget(self, figure: Figure) -> None:
        with PAINTING:
            self._near.pop(figure, None)
            self._waiting.pop(figure, None)

    def _schedule(self, delay: float) -> None:
        self._turn += 1  # voids the earlier timer, which may belong to another thread's loop
        with suppress(RuntimeError):  # outside a kernel there is no event loop, and no idle time
            asyncio.get_running_loop().call_later(delay, self._draw_one, self._turn)

    def _draw_one(self, turn: int) -> None:
        with PAINTING:
            queue = self._near or self._waiting
            if turn != self._turn or not queue:
                return
            figure, states = next(iter(queue.items()))
            state = next((s for s in states if not self._pictures.has(figure, s)), None)
            if state is None:
                del queue[figure]
            else:
                with suppress(Exception):  # the error is shown if the student goes there
                    self._pictures.get(figure, state)
            self._schedule(_QUIET if state is None else _BREATH)


def _along(figure: Figure, state: State, number: int, steps: Iterable[int]) -> Iterator[State]:
    for step in steps:
        if 0 <= (index := state[number] + step) < len(figure.controls[number].stops):
            yield (*state[:number], index, *state[number + 1 :])
