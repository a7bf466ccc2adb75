"""Controls that are grabbed in the picture itself."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lfd_aides._validation import Array, as_matrix
from lfd_aides.figures._controls import Control

_MOST_POINTS = 40
_last_seen: dict[str, Any] = {}


def dragged(name: str) -> Any:
    """The `Points` of that name as they now stand, one to a row; or a `Sketch`'s strokes."""
    if name not in _last_seen:
        raise ValueError(f"No figure so far has points called {name!r}. There are {[*_last_seen]}.")
    control, entry = _last_seen[name]
    return control.value(entry)


class Free(Control):
    """It has no list of stops. In a state, 0 is its default and any other value stands as it is."""

    most: int | None = None

    def __init__(self, name: str, label: str, default: Any, panel: int) -> None:
        self.name, self.label, self.panel = name, label, panel
        self.default = self.frozen(default)
        self.stops, self.texts = (self.default,), ("as it starts",)
        self.remember(0)

    def frozen(self, value: Any) -> tuple[Any, ...]:
        raise NotImplementedError

    def index(self, value: Any) -> Any:
        return 0 if (entry := self.frozen(value)) == self.default else entry

    def remember(self, entry: Any) -> None:
        _last_seen[self.name] = self, entry


class Points(Free):
    """Points to drag anywhere in a panel. `draw` gets an array with one to a row, and draws them.

    `label` names one point. With `most`, the student can add points up to that many, and remove
    them. `panel` counts from 0. Give that panel limits, since a point can go anywhere within them.
    """

    kind = "points"

    def __init__(
        self, name: str, label: str, default: ArrayLike, *, panel: int = 0, most: int | None = None
    ) -> None:
        super().__init__(name, label, default, panel)
        self.most = most and min(most, _MOST_POINTS)

    def frozen(self, value: Any) -> tuple[Any, ...]:
        points = _rows(value, self.name)
        if len(points) > _MOST_POINTS:
            raise ValueError(
                f"{self.name} has {len(points)} points. {_MOST_POINTS} can be dragged."
            )
        return points

    def value(self, entry: Any) -> Array:
        return np.array(self.default if entry == 0 else entry)


class Sketch(Free):
    """A panel to draw in. `draw` gets a list of strokes, each an array of points, and draws them.

    The first stroke that the student makes replaces those of `default`.
    """

    kind = "sketch"

    def __init__(
        self, name: str, label: str, default: Sequence[ArrayLike] = (), *, panel: int = 0
    ) -> None:
        super().__init__(name, label, default, panel)

    def frozen(self, value: Any) -> tuple[Any, ...]:
        return tuple(_rows(stroke, self.name) for stroke in value)

    def value(self, entry: Any) -> list[Array]:
        return [np.array(stroke) for stroke in (self.default if entry == 0 else entry)]


class Handle:
    """A point by which to move one or two sliders. It snaps to their stops.

    `at` takes those sliders' values by name, and returns the point's place in the panel, as in
    `Handle("The outlier", lambda x, height: (x, height))`.
    """

    def __init__(self, label: str, at: Callable[..., ArrayLike], *, panel: int = 0) -> None:
        self.label, self.at, self.panel = label, at, panel
        self.moves = list(inspect.signature(at).parameters)


def _rows(value: ArrayLike, name: str) -> tuple[tuple[float, float], ...]:
    points = as_matrix(np.atleast_2d(value), name)
    if points.shape[1] != 2:
        raise ValueError(f"Give {name} as points, each a row of two numbers: x and y.")
    return tuple((x, y) for x, y in points.tolist())
