"""The λ slider of lesson 07, and the axis that goes with it: 0, then a logarithmic scale."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._display import Panel, Slider, log_stops, look
from lfd_aides._validation import Array

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Strength:
    """0 has no logarithm, so it stands apart at the left, and no curve joins it to the rest."""

    def __init__(self, low: float, high: float, per_decade: int) -> None:
        self.stops = [0.0, *log_stops(low, high, per_decade)]
        powers = np.log10(self.stops[1:])
        self._places = np.r_[powers[0] - np.ptp(powers) / 5, powers]

    def slider(self, label: str = "Strength of the hint λ", default: float = 0) -> Slider:
        return Slider("lam", label, self.stops, default, plain)

    def panel(self, title: str, ylabel: str, ylim: tuple[float, float], **options: Any) -> Panel:
        zero, low, high = self._places[0], round(self._places[1]), round(self._places[-1])
        powers = [power for power in range(low, high + 1) if power % 2 == 0]
        ticks = {zero: "0"} | {power: _power_of_ten(power) for power in powers}
        margin = (high - zero) / 20
        xlim = zero - margin, high + margin
        return Panel(title, "strength λ (no unit)", ylabel, xlim, ylim, xticks=ticks, **options)

    def curve(self, ax: Axes, values: ArrayLike, color: str = look.INK, **style: Any) -> None:
        values = np.asarray(values)
        ax.plot(self._places[1:], values[1:], color=color, **style)
        look.points(ax, [self._places[0], values[0]], color, ms=7)

    def here(self, ax: Axes, lam: float, *curves: Array) -> None:
        at = self.stops.index(lam)
        look.here(ax, [[self._places[at], values[at]] for values in curves])


def plain(number: float, digits: int = 4) -> str:
    """Rounded to some significant digits, and with no exponent."""
    return np.format_float_positional(number, digits, fractional=False, trim="-")


def _power_of_ten(power: int) -> str:
    return plain(10.0**power) if abs(power) <= 2 else "10" + str(power).translate(_RAISED)
