"""The figure of lesson 04 in which the student does the snooping."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lfd_aides._text import signed
from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.explore.snooping import experiments
from lfd_aides.figures import Choice, Figure, Handle, Panel, Slider, look

_HEIGHTS = Slider.linear_stops(-1, 1, 0.1)
_SIDE = (-1.12, 1.12)


def by_hand(
    seed: int = 3,
    data: Callable[..., Any] = experiments.noisy_points,
    experiment: Callable[..., Any] = experiments.border_error,
) -> Figure:
    """A border opens where 200 training points put it, and can be moved to suit 12 test points.

    `data(rng, N)` gives points in the square [−1, 1]² and their labels, +1 or −1.
    `experiment(left, right, X, y)` gives the error of the border with those heights at its ends.
    The default seed is a typical one: its four errors are the medians over many.
    """
    rng = np.random.default_rng(seed)
    train, test, fresh = (call(data, rng, N, shape=[(N, 2), (N,)]) for N in (200, 12, 5000))

    def error(border: tuple[float, float], points: list[Array]) -> float:
        return float(call(experiment, *border, *points, shape=()))

    borders: Any = list(product(_HEIGHTS, _HEIGHTS))
    trained = min(borders, key=lambda border: error(border, train))
    # Of the borders that tie, the one that a hand would reach first.
    snooped = min(borders, key=lambda b: (error(b, test), np.abs(np.subtract(b, trained)).sum()))
    claimed, true = error(trained, test), error(trained, fresh)

    def draw(known: Axes, unknown: Axes, left: float, right: float, new: str) -> str:
        border = left, right
        _draw_border(known, border, trained)
        look.classes(known, test[0], test[1], [1, -1], ms=10)
        said = f"Your border has E_test = {error(border, test):.0%}, and g has {claimed:.0%}."
        if new == "hidden":
            look.label(unknown, [0, 0], "locked away", color=look.GREY)
            return said
        _draw_border(unknown, border, trained)
        look.classes(unknown, fresh[0][:300], fresh[1][:300], [1, -1], ms=5)
        return (
            f"{said} On 5,000 fresh points, your border has E_out = {error(border, fresh):.1%}, "
            f"and g has {true:.1%}."
        )

    keys = [
        *look.class_keys(["y = +1", "y = −1"]),
        look.key("yours", line="-"),
        look.key("g", line=":"),
    ]
    ticks: dict[str, Any] = {"xticks": [-1, 0, 1], "yticks": [-1, 0, 1], "legend": keys}
    best = {"left": snooped[0], "right": snooped[1]}
    return Figure(
        "Snoop by hand",
        [
            Slider("left", "Left end", _HEIGHTS, trained[0], lambda height: signed(height, 1)),
            Slider("right", "Right end", _HEIGHTS, trained[1], lambda height: signed(height, 1)),
            Choice("new", "Fresh data", ["hidden", "revealed"]),
        ],
        [
            Panel(title, "x₁", "x₂", _SIDE, _SIDE, **ticks)
            for title in ("The 12 test points", "300 of the fresh points")
        ],
        draw,
        presets={"Best on the test set": best, "Revealed": best | {"new": "revealed"}},
        handles=[
            Handle("The border's left end", lambda left: (-1, left)),
            Handle("The border's right end", lambda right: (1, right)),
        ],
        settled=lambda left, right, new: new == "revealed" and error((left, right), test) < claimed,
    )


def _draw_border(ax: Axes, border: tuple[float, float], trained: tuple[float, float]) -> None:
    ends = [(-1, border[0]), (1, border[1])]
    for edge, color in (1, look.BLUE), (-1, look.RED):
        look.polygon(ax, [*ends, (1, edge), (-1, edge)], look.tint(color))
    look.segments(ax, (-1, trained[0]), (1, trained[1]), color=look.INK, ls=":", lw=1.5)
    look.segments(ax, *ends, color=look.INK, lw=2.5, zorder=4)
