"""One look for the wrong way, the right way and the truth, in every figure of lesson 04."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from lfd_aides._display import Panel, look
from lfd_aides._validation import Array

# By way: wrong, right, and right with spare rows.
COLORS = look.RED, look.BLUE, look.GREEN
MARKERS = "X", "o", "^"
LINES = "-", "--", "-."
TRUTH: dict[str, Any] = {"color": look.INK, "ls": ":", "lw": 1.8}
PERCENT = "{x:.0%}"

_MOST_MARKERS = 300


def way_keys(names: Sequence[str]) -> list[Line2D]:
    return [look.key(name, COLORS[way], line=LINES[way]) for way, name in enumerate(names)]


def truth_key(label: str = "true error") -> Line2D:
    return look.key(label, line=TRUTH["ls"], lw=TRUTH["lw"])


def curves(ax: Axes, x: ArrayLike, by_way: Array) -> None:
    for way, y in enumerate(by_way):
        ax.add_artist(Line2D(x, y, color=COLORS[way], ls=LINES[way]))


def claim_panel(title: str, measure: str, limits: tuple[float, float], **options: Any) -> Panel:
    """Claimed error against true error. What falls below the diagonal is too good to be true."""
    low, high = limits
    shade = look.tint(look.ORANGE)

    def backdrop(ax: Axes) -> None:
        look.polygon(ax, [(low, low), (high, low), (high, high)], shade)
        ax.plot(limits, limits, **TRUTH)

    keys = [truth_key("claim = truth"), look.area_key("claim too good", shade)]
    labels = f"true {measure}", f"claimed {measure}"
    return Panel(title, *labels, limits, limits, legend=keys, backdrop=backdrop, **options)


def claims(ax: Axes, claimed: Array, true: Array, way: int) -> None:
    """A marker for each of the first trials. One that is off the scale sits on the edge."""
    trials = np.clip(np.column_stack([true, claimed])[:_MOST_MARKERS], *ax.get_xlim())
    look.points(ax, trials, COLORS[way], MARKERS[way], ms=5, mew=0.3)


def histogram_panel(title: str, **options: Any) -> Panel:
    return Panel(
        title, "claimed error", "trials (tallest bar = 1)", (-0.02, 0.86), (0, 1.05),
        xformat=PERCENT, yticks=[0, 0.5, 1], **options,
    )  # fmt: skip


def histogram(ax: Axes, errors: Array, way: int, step: float) -> None:
    """The errors are multiples of `step`, and each multiple gets a bar."""
    counts = np.bincount(np.rint(errors / step).astype(int))
    at = np.flatnonzero(counts)
    look.bars(ax, at * step, counts[at] / counts.max(), COLORS[way], width=0.85 * step)
