"""An experiment of a few lines, repeated at every setting and shown as a live curve."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from matplotlib.axes import Axes

from lfd_aides._errors import Mistake
from lfd_aides._text import counted
from lfd_aides.figures._controls import Control
from lfd_aides.figures._description import Panel
from lfd_aides.figures._figure import Figure
from lfd_aides.figures._trials import name_of
from lfd_aides.figures.look import Curves


def sweep(
    trial: Callable[..., float | Mapping[str, float]],
    *controls: Control,
    trials: int = 100,
    seed: int = 0,
    traced: bool = False,
) -> Figure:
    """The mean of `trial(rng, **values)` against the first control, with its 95% interval.

    A trial returns a number, or a dict with one number for each curve. Trial n gets the same random
    numbers at every setting, so that curves are smooth. All settings are run at once, up to a
    million calls in all, and dragging only shows the results. A `traced` curve appears as the
    slider moves.
    """
    if not controls:
        raise ValueError('Give a control to sweep, such as Slider("k", "Neighbors k", [1, 3, 5]).')
    title, (main, *others) = f"Mean of {counted(trials, 'trial')}", controls
    try:
        curves = Curves.of(trial, main, *others, trials=trials, seed=seed, traced=traced)
    except Mistake as mistake:  # an exercise that is not done yet must not stop Run All
        panel = Panel(title, main.label, "", (0, 1), (0, 1), xticks=[], yticks=[])
        return Figure(title, controls, [panel], _raising(mistake))

    def draw(ax: Axes, /, **values: Any) -> str:
        setting = [values[control.name] for control in controls]
        curves.draw(ax, *setting)
        where = " and ".join(f"{c.label} at {c.texts[c.index(values[c.name])]}" for c in controls)
        found = "; ".join(
            f"{curve}: {_rounded(mean, half_width)}"
            for curve, (mean, half_width) in curves.at(*setting).items()
        )
        interval = " The band and the ± show a 95% interval for the mean." * (trials > 1)
        return f"{title}, with {where}. {found}.{interval}"

    words = name_of(trial).replace("_", " ")
    return Figure(f"{words} against {main.label}", controls, [curves.panel(title, words)], draw)


def _rounded(mean: float, half_width: float) -> str:
    """To as many decimals as give the half-width two digits."""
    if half_width <= 1e-12 * abs(mean):
        return f"{mean:z.6g}"
    decimals = max(0, 1 - math.floor(math.log10(half_width)))
    return f"{mean:z,.{decimals}f} ± {half_width:,.{decimals}f}"


def _raising(mistake: Mistake) -> Callable[..., str]:
    def draw(ax: Axes, /, **values: Any) -> str:
        raise mistake.with_traceback(None)

    return draw
