"""Each way to estimate E_out keeps one color, marker and line through lesson 09."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from lfd_aides._display import look

STYLES = {
    "E_in": (look.GREY, "v", ":"),
    "leave-one-out": (look.BLUE, "o", "-"),
    "cross-validation": (look.BLUE, "o", "-"),
    "Rademacher": (look.GREEN, "^", "--"),
    "permutation": (look.RED, "s", "-"),
    "VC": (look.PURPLE, "D", "-."),
    "E_out": (look.INK, "*", "-"),
}


def key(method: str, label: str | None = None) -> Line2D:
    color, marker, line = STYLES[method]
    return look.key(label or method, color, marker, line, lw=1.5, ms=10 if marker == "*" else 6)


def curve(ax: Axes, method: str, x: ArrayLike, y: ArrayLike, **style: Any) -> None:
    color, _, line = STYLES[method]
    style = {"color": color, "ls": line, "lw": 2.6 if method == "E_out" else 1.5, **style}
    ax.add_artist(Line2D(x, y, **style))


def mark(ax: Axes, method: str, at: ArrayLike, size: float = 8) -> None:
    color, marker, _ = STYLES[method]
    look.points(ax, at, color, marker, ms=size * (1.7 if marker == "*" else 1))


def cursor(ax: Axes, x: float) -> None:
    """The slider's place, across several curves."""
    ax.axvline(x, color=look.tint(look.ORANGE, 0.4), lw=9, zorder=1)
