"""Chooses which of a figure's states the site keeps, when it cannot keep them all."""

import itertools
import math
from typing import Any

import numpy as np

from lfd_aides.figures import Choice, Figure, Handle, Points, Slider

State = tuple[Any, ...]  # the index of each control's stop, or the points of a free one
PICTURES = 150  # for one figure; only the stops that must be kept can exceed it
MAIN_STOPS, OTHER_STOPS = 21, 5
ACROSS, UP = 7, 5  # the grid of places for a lone point


def plan(figure: Figure) -> list[State]:
    named = [figure.state(), figure.settled_state, *map(figure.state, figure.presets.values())]
    count = sum(isinstance(control, Slider | Choice) for control in figure.controls)
    places = list(dict.fromkeys([*(state[count:] for state in named), *_grid(figure)]))
    room = PICTURES * (3 if can_be_dragged(figure) else 1) // len(places)
    settings = _settings(figure, [state[:count] for state in named], room) if count else [()]
    return [(*setting, *place) for setting in settings for place in places]


def can_be_dragged(figure: Figure) -> bool:
    """Return whether it has a single handle, which the page can move among ready pictures."""
    grips = figure.grabbed
    is_a_point = [
        isinstance(g, Handle) or (isinstance(g, Points) and len(g.default) == 1) for g in grips
    ]
    return is_a_point == [True]


def _settings(figure: Figure, named: list[State], room: int) -> list[State]:
    """Return the settings of the sliders and choices."""
    controls = figure.controls[: len(named[0])]
    counts = [len(control.stops) for control in controls]
    kept = [{0, count - 1, *(state[n] for state in named)} for n, count in enumerate(counts)]
    for n, control in enumerate(controls):
        least = counts[n] if isinstance(control, Choice) else OTHER_STOPS if n else MAIN_STOPS
        _fill(kept[n], min(least, counts[n]))

    # Buttons invite trying every pair, so they get more room than sliders do.
    only_buttons = all(isinstance(control, Choice) for control in controls[1:])
    if len(kept) > 2 and math.prod(map(len, kept)) > (2 if only_buttons else 1.5) * room:
        # Beside the main control, only the named settings, and each control moved by itself.
        start = named[0]
        alone = [(*start[:n], i, *start[n + 1 :]) for n in range(1, len(kept)) for i in kept[n]]
        others = dict.fromkeys(state[1:] for state in [*named, *alone])
        _fill(kept[0], min(counts[0], room // len(others)))
        return [(stop, *rest) for stop in sorted(kept[0]) for rest in others]

    for n, count in enumerate(counts):  # what is left goes to the main slider, and then to the rest
        _fill(kept[n], min(count, room * len(kept[n]) // math.prod(map(len, kept))))
    return list(itertools.product(*map(sorted, kept)))


def _grid(figure: Figure) -> list[State]:
    """Return places all over its panel for a lone point."""
    point = figure.controls[-1] if can_be_dragged(figure) else None
    if not isinstance(point, Points):
        return []
    panel: Any = figure.panels[point.panel]
    x, y = _spread(panel.xlim, panel.xlog, ACROSS), _spread(panel.ylim, panel.ylog, UP)
    return [(point.index([place]),) for place in itertools.product(x, y)]


def _spread(limits: tuple[float, float], log: bool, count: int) -> list[float]:
    """Return the middles of equal parts."""
    return list((np.geomspace if log else np.linspace)(*limits, 2 * count + 1)[1::2])


def _fill(stops: set[int], count: int) -> None:
    """Add stops in the middle of the widest gap, until there are that many."""
    while len(stops) < count:
        low, high = max(itertools.pairwise(sorted(stops)), key=lambda gap: gap[1] - gap[0])
        stops.add((low + high) // 2)
