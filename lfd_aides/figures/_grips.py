"""Where a figure's handles stand in its picture, and which state a drag leads to.

A place is (across, down), as shares of the whole picture's width and height.
"""

import itertools
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lfd_aides._validation import Array
from lfd_aides.figures._description import Description, State
from lfd_aides.figures._handles import Free, Handle, Points, Sketch
from lfd_aides.figures._pictures import pictures

_NUDGE = 0.025  # of the panel, for one key press
_MOST_STROKES, _MOST_IN_A_STROKE = 30, 500


class Grips:
    """A grip is known by a key: (control, row) for a point, and (-1, number) for a `Handle`."""

    def __init__(self, figure: Description) -> None:
        self.figure = figure
        self._to_place = pictures.placements(figure)
        self._spots = cache(self._find_spots)

    def described(self, state: State) -> list[dict[str, Any]]:
        found = []
        for number, handle in enumerate(self.figure.handles):
            values = self.figure.values(state)
            point = handle.at(**{name: values[name] for name in handle.moves})
            found.append(self._describe((-1, number), handle, handle.label, point))
        for n, control in enumerate(self.figure.controls):
            if isinstance(control, Sketch):
                pen = self._describe((n, 0), control, control.label, (0, 0))
                found.append(pen | {"at": None, "said": "", "strokes": len(state[n] or ())})
            elif isinstance(control, Points):
                points = control.value(state[n])
                for row, point in enumerate(points):
                    label = control.label + f" {row + 1}" * (len(points) > 1)
                    found.append(self._describe((n, row), control, label, point))
        return found

    def moved(self, state: State, key: tuple[int, int], place: ArrayLike) -> State:
        n, row = key
        if n < 0:
            settings, places = self._spots(row)
            return _with(state, settings[np.argmin(self._gaps(places, place))])
        control: Any = self.figure.controls[n]
        rows = list(control.value(state[n]))
        if isinstance(control, Sketch):  # `place` is then a whole stroke
            stroke = self._points(control, np.asarray(place)[:_MOST_IN_A_STROKE])
            rows = [*rows[: min(row, _MOST_STROKES - 1)], stroke]
        elif row < len(rows):  # it may have been removed in the meantime
            rows[row] = self._points(control, place)[0]
        return _with(state, {n: control.index(rows)})

    def nudged(self, state: State, key: tuple[int, int], direction: ArrayLike) -> State:
        grip = next((grip for grip in self.described(state) if grip["key"] == key), None)
        if grip is None:
            return state
        if key[0] >= 0:
            size = np.subtract(grip["box"][2:], grip["box"][:2])
            return self.moved(state, key, grip["at"] + _NUDGE * size * direction)
        # To the nearest stop that lies that way, and most nearly straight that way.
        settings, places = self._spots(key[1])
        ahead = ((places - grip["at"]) * self.figure.size) @ np.sign(direction)
        with np.errstate(all="ignore"):
            costs = np.where(ahead > 0.01, self._gaps(places, grip["at"]) ** 2 / ahead, np.inf)
        return _with(state, settings[costs.argmin()]) if np.isfinite(costs.min()) else state

    def added(self, state: State, n: int) -> State:
        """One more point, where there is the most room for it."""
        control: Any = self.figure.controls[n]
        taken = [grip["at"] for grip in self.described(state) if grip["at"]]
        free = self._grid(control)
        roomiest = max(free, key=lambda p: self._gaps(taken, self._place(control, p)).min())
        return _with(state, {n: control.index([*control.value(state[n]), roomiest])})

    def _grid(self, control: Free) -> Array:
        """Points spread evenly over a control's panel."""
        left, top, right, bottom = self._box(control.panel)
        x = y = np.arange(0.5, 5) / 5
        places = itertools.product(left + x * (right - left), top + y * (bottom - top))
        return self._points(control, list(places))

    def _place(self, grip: Free | Handle, point: ArrayLike) -> Array:
        return self._to_place[grip.panel][0].transform(point)

    def _box(self, panel: int) -> list[float]:
        return self._to_place[panel][1]

    def _describe(
        self, key: tuple[int, int], grip: Free | Handle, label: str, point: Any
    ) -> dict[str, Any]:
        box = self._box(grip.panel)
        at = np.clip(np.nan_to_num(self._place(grip, point)), box[:2], box[2:]).tolist()
        said = f"at {point[0]:.4g}, {point[1]:.4g}"
        return {"key": key, "label": label, "said": said, "at": at, "box": box}

    def _points(self, control: Free, places: ArrayLike) -> Array:
        """In data coordinates, inside the panel, and rounded to about a pixel."""
        box, back = self._box(control.panel), self._to_place[control.panel][0].inverted()
        inside = np.clip(np.reshape(places, (-1, 2)), box[:2], box[2:])
        points = back.transform(inside)
        pixel = np.abs(back.transform(inside + np.divide(1, self.figure.size)) - points)
        digits = -np.floor(np.log10(pixel)).astype(int)
        return np.reshape(
            list(map(round, points.ravel().tolist(), digits.ravel().tolist())), (-1, 2)
        )

    def _find_spots(self, number: int) -> tuple[list[dict[int, int]], Array]:
        handle, controls = self.figure.handles[number], self.figure.controls
        moved = [n for n, control in enumerate(controls) if control.name in handle.moves]
        stops = itertools.product(*(range(len(controls[n].stops)) for n in moved))
        settings = [dict(zip(moved, indices, strict=True)) for indices in stops]
        points = [
            handle.at(**{controls[n].name: controls[n].stops[i] for n, i in setting.items()})
            for setting in settings
        ]
        return settings, self._place(handle, np.array(points, dtype=float))

    def _gaps(self, places: ArrayLike, place: ArrayLike) -> Array:
        """In pixels."""
        return np.linalg.norm(np.subtract(places, place) * self.figure.size, axis=1)


def _with(state: State, changes: dict[int, Any]) -> State:
    return tuple(changes.get(n, entry) for n, entry in enumerate(state))
