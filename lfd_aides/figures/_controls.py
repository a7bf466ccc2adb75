"""Controls: each has a name, a full label and a finite list of stops."""

import math
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

import numpy as np

_ROUND_NUMBERS: dict[int, list[float]] = {  # by how many there are to a decade
    1: [1],
    2: [1, 3],
    3: [1, 2, 5],
    5: [1, 1.5, 2.5, 4, 6],
    10: [1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.4, 8],
}
_ROUND_NUMBERS[20] = sorted([*_ROUND_NUMBERS[10], 1.1, 1.4, 1.8, 2.25, 2.8, 3.6, 4.5, 5.6, 7.1, 9])


class Control:
    """`name` is the keyword under which `draw` gets the value, and `label` is what people read.

    It opens at `default`, or else at its first stop. `show` is a format string or a function that
    writes a stop with its unit.
    """

    kind = "slider"

    def __init__(
        self,
        name: str,
        label: str,
        stops: Iterable[Any],
        default: Any = None,
        show: str | Callable[[Any], str] | None = None,
    ) -> None:
        self.name = name
        self.label = label
        self.stops = tuple(stop.item() if isinstance(stop, np.generic) else stop for stop in stops)
        if not self.stops:
            raise ValueError(f"{name} has no stops. List the values that it can take.")
        write = show.format if isinstance(show, str) else show or _plainly
        self.texts = tuple(write(stop) for stop in self.stops)
        if len(set(self.texts)) < len(self.texts):
            raise ValueError(
                f"Two stops of {name} read the same: {self.texts}. Drop one, or give a `show` "
                "with more digits."
            )
        self.default = self.stops[0 if default is None else self.index(default)]

    def index(self, value: Any) -> Any:
        """The place of a value among the stops, give or take rounding."""
        if value in self.stops:
            return self.stops.index(value)
        for index, stop in enumerate(self.stops):
            if isinstance(stop, Real) and isinstance(value, Real) and math.isclose(stop, value):
                return index
        raise ValueError(f"{self.name} has no stop at {value!r}. Its stops are {self.stops}.")

    def value(self, entry: Any) -> Any:
        return self.stops[entry]

    def nearest(self, value: Any) -> Any:
        if all(isinstance(number, Real) for number in (value, *self.stops)):
            return min(self.stops, key=lambda stop: abs(stop - value))
        return value


class Slider(Control):
    """Stops that have an order."""

    @staticmethod
    def linear_stops(low: float, high: float, step: float) -> list[float]:
        """From low to high inclusive, free of rounding dust such as 0.30000000000000004."""
        count = math.floor((high - low) / step + 1e-9) + 1
        return [round(low + n * step, 10) + 0.0 for n in range(count)]

    @staticmethod
    def log_stops(low: float, high: float, per_decade: int = 10) -> list[float]:
        """The round numbers from low to high, with every power of ten among them."""
        if per_decade not in _ROUND_NUMBERS or not 0 < low <= high:
            raise ValueError(f"Give 0 < low ≤ high, and a per_decade from {list(_ROUND_NUMBERS)}.")
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        stops = (float(f"{n}e{power}") for power in powers for n in _ROUND_NUMBERS[per_decade])
        return [stop for stop in stops if low <= stop <= high]


class Choice(Control):
    """A few named alternatives."""

    kind = "choice"


def _plainly(stop: Any) -> str:
    return f"{stop:g}" if isinstance(stop, float) else str(stop)
