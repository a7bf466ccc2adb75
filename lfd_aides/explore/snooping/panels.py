"""The panels of lesson 04, with one look for the wrong way, the right way and the truth."""

from collections.abc import Mapping
from itertools import cycle, islice
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lfd_aides._validation import Array
from lfd_aides.figures import Panel, Slider, look

# By way of fitting: wrong, right, right with spare rows, and one that a student adds.
_STYLES = [(look.RED, "-"), (look.BLUE, "--"), (look.GREEN, "-."), (look.PURPLE, "-")]


class Means(look.Curves):
    """Each way's mean against a slider, and last the truth. Only the first, the leak, is traced."""

    def __init__(self, along: Slider, results: Mapping[str, Any], **options: Any) -> None:
        super().__init__(along, results, traced=True, **options)
        self._along, self._ways = along, {}
        styles = [*islice(cycle(_STYLES), len(results) - 1), (look.INK, ":")]
        for (name, found), style in zip(results.items(), styles, strict=True):
            curve = look.Curves(along, {name: found}, styles=[style], traced=True, **options)
            self._ways[name] = curve, style[0]

    def show(self, ax: Axes, way: str, stop: float, *others: Any, whole: bool = False) -> None:
        """Draw the curves, with a dot on the first and a ringed dot on that of `way`."""
        first, *rest = self._ways
        now = {name: (stop, mean) for name, (mean, _) in self.at(stop, *others).items()}
        for name, (curve, color) in self._ways.items():
            curve.draw(ax, stop, *others, mark=[name] * (name == way), whole=whole or name in rest)
            look.points(ax, [now[name]] * (name in (first, way)), color, ms=7, mew=0, zorder=6)
        # The first name moves along under its curve. The rest stand apart, above every band.
        side = "left" if self._along.index(stop) < len(self._along.stops) / 2 else "right"
        look.label(ax, now[first], first, dy=-18, ha=side, color=look.RED)
        spots = np.linspace(self._along.stops[-1], self._along.stops[0], len(rest))[::-1]
        at = [(x, max(map(sum, self.at(self._along.nearest(x), *others).values()))) for x in spots]
        look.tags(ax, at, rest, [self._ways[name][1] for name in rest])


def cloud_panel(claim: str, errors: Any, log: bool = False) -> Panel:
    """Claimed error against true error. What falls below the diagonal is too good to be true."""
    low, high = np.quantile(errors, [0, 0.995]) * [0.7, 1.5] if log else (0, np.max(errors) + 0.1)
    limits = low, high

    def backdrop(ax: Axes) -> None:
        look.polygon(ax, [(low, low), (high, low), (high, high)], look.tint(look.ORANGE))
        ax.plot(limits, limits, color=look.INK, ls=":", lw=1.5)

    ticks = Slider.log_stops(low, high, 2) if log and 10 < high / low < 1000 else None
    format = None if log else "{x:.0%}"
    return Panel(
        "One dot for each trial", "true error, E_out", f"claimed error, {claim}", limits, limits,
        xlog=log, ylog=log, xticks=ticks, yticks=ticks, xformat=format, yformat=format,
        backdrop=backdrop,
    )  # fmt: skip


def cloud(ax: Axes, pairs: Array, way: int) -> None:
    """Draw and count the trials on each side of the diagonal. One off the scale is on the edge."""
    claim, truth = pairs.T
    low = claim < truth
    dots, color = np.clip(pairs[:, ::-1], *ax.get_xlim()), _STYLES[way % len(_STYLES)][0]
    look.points(ax, dots[~low], look.GREY, ms=5, mew=0.3, clip_on=False)
    look.points(ax, dots[low], color, ms=5, mew=0.3, clip_on=False)
    ax.text(0.03, 0.92, f"{sum(claim > truth)} too high", transform=ax.transAxes, color=look.GREY)
    ax.text(0.98, 0.04, f"{sum(low)} too low", transform=ax.transAxes, color=color, ha="right")


def piles(ax: Axes, errors: Mapping[str, Array], chosen: str) -> None:
    """Draw a shelf for each way, on which equal errors pile up. All but `chosen` are pale."""
    for shelf, (way, (color, _)) in enumerate(zip(errors, cycle(_STYLES))):
        x = np.sort(errors[way].round(3))
        below = np.arange(len(x)) - np.searchsorted(x, x)
        heights = 0.06 + 0.8 * below / max(below.max(), 9) - shelf
        look.points(ax, np.c_[x, heights], look.tint(color, 1 if way == chosen else 0.45), ms=7)
        ax.axhline(-shelf, color=look.FAINT, lw=1)
        look.label(ax, (1.02, 0.85 - shelf), way, ha="right", color=color)


def error_panel(title: str, xlabel: str, ylim: tuple[float, float]) -> Panel:
    """Errors from 0 to 100% along the x axis, with a line at the error of a coin."""
    return Panel(
        title, xlabel, "", (-0.08, 1.03), ylim, xticks={0: "0%", 0.5: "a coin", 1: "100%"},
        yticks=[], backdrop=lambda ax: ax.axvline(0.5, color=look.INK, ls=":", lw=1.5),
    )  # fmt: skip
