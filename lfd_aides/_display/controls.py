"""Controls: each has a name, a full label and a finite list of stops."""

import math
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any

import numpy as np


class Control:
    """`show` is a format string or a function that writes a stop with its unit."""

    def __init__(
        self,
        name: str,
        label: str,
        stops: Iterable[Any],
        default: Any = None,
        show: str | Callable[[Any], str] = "{}",
    ) -> None:
        self.name = name
        self.label = label
        self.stops = tuple(stop.item() if isinstance(stop, np.generic) else stop for stop in stops)
        write = show.format if isinstance(show, str) else show
        self.texts = tuple(write(stop) for stop in self.stops)
        if len(set(self.texts)) < len(self.texts):
            raise ValueError(f"Two stops of {name} read the same: {self.texts}")
        self.default = self.stops[0 if default is None else self.index(default)]

    def index(self, value: Any) -> int:
        for index, stop in enumerate(self.stops):
            numeric = isinstance(stop, Real) and isinstance(value, Real)
            if stop == value or (numeric and math.isclose(stop, value)):
                return index
        raise ValueError(f"{self.name} has no stop at {value!r}. Its stops are {self.stops}.")


class Slider(Control):
    """Stops that have an order."""


class Choice(Control):
    """A few named alternatives."""


def linear_stops(low: float, high: float, step: float) -> list[float]:
    """From low to high inclusive, free of rounding dust such as 0.30000000000000004."""
    return [round(low + n * step, 10) + 0.0 for n in range(round((high - low) / step) + 1)]


def log_stops(low: float, high: float, per_decade: int = 10) -> list[float]:
    """From one power of ten to another in round numbers, landing exactly on every power between."""
    by_density: dict[int, list[float]] = {
        1: [1],
        2: [1, 3],
        3: [1, 2, 5],
        5: [1, 1.5, 2.5, 4, 6],
        10: [1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.4, 8],
    }
    leading = by_density[per_decade]
    powers = range(round(math.log10(low)), round(math.log10(high)))
    return [float(f"{digits}e{power}") for power in powers for digits in leading] + [float(high)]
