"""Chooses which of a figure's states the site keeps, when it cannot keep them all."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from lfd_aides.figures import Choice, Figure, Points, Slider

State = tuple[Any, ...]  # the index of each control's stop, or the points of a free one
PICTURES = 150  # for one figure; only the stops that must be kept can exceed it
MAIN_STOPS, OTHER_STOPS = 21, 5
ACROSS, UP = 7, 5  # the grid of places for a lone point


@dataclass(frozen=True)
class PageControl:
    """Each option sets one or more of the figure's controls: {control's number: stop's index}."""

    kind: str  # "slider", "buttons" or "menu"
    label: str
    texts: list[str]
    options: list[dict[int, Any]]
    default: int
    values: list[str] | None = None  # what each option of a menu sets, if its text does not say


def plan(figure: Figure) -> list[PageControl]:
    counts = [len(c.stops) for c in figure.controls if isinstance(c, Slider | Choice)]
    points = _places(figure, len(counts))
    room = PICTURES * (3 if snaps(figure) else 1) // max([1, *(len(c.options) for c in points)])
    return [*(_stops(figure, counts, room) if counts else []), *points]


def snaps(figure: Figure) -> bool:
    """Whether it has a single handle, which the page can then move among ready pictures."""
    return [bool(grip["at"]) for grip in figure.grips()] == [True] if figure.grabbed else False


def _stops(figure: Figure, counts: list[int], room: int) -> list[PageControl]:
    named = [figure.state(), figure.settled_state, *map(figure.state, figure.presets.values())]
    named = [state[: len(counts)] for state in named]
    kept = [{0, count - 1, *(state[n] for state in named)} for n, count in enumerate(counts)]
    for n, count in enumerate(counts):
        least = (
            count if isinstance(figure.controls[n], Choice) else OTHER_STOPS if n else MAIN_STOPS
        )
        while len(kept[n]) < min(least, count):
            _fill_widest_gap(kept[n])

    # Buttons invite trying every pair, so they get more room than sliders do.
    only_buttons = all(isinstance(c, Choice) for c in figure.controls[1 : len(counts)])
    if len(kept) > 2 and math.prod(map(len, kept)) > (2 if only_buttons else 1.5) * room:
        menu = _menu(figure, named, kept)
        while len(kept[0]) < min(counts[0], room // len(menu.options)):
            _fill_widest_gap(kept[0])
        return [_single(figure, 0, kept[0]), menu]

    # Spend what is left on the main slider, and then on the rest.
    for n, count in enumerate(counts):
        per_stop = math.prod(map(len, kept)) // len(kept[n])
        while len(kept[n]) < min(count, room // per_stop):
            _fill_widest_gap(kept[n])
    return [_single(figure, n, stops) for n, stops in enumerate(kept)]


def _places(figure: Figure, first: int) -> list[PageControl]:
    """For the points that can go anywhere: those that the text names, and a grid for a lone one."""
    free = figure.controls[first:]
    if not free:
        return []
    names = {figure.state()[first:]: "As it starts"}
    for name, values in figure.presets.items():
        names.setdefault(figure.state(values)[first:], name)
    names.setdefault(figure.settled_state[first:], "The answer")
    if snaps(figure) and isinstance(point := free[0], Points):
        panel: Any = figure.panels[point.panel]
        x = _spread(panel.xlim, panel.xlog, ACROSS)
        for place in itertools.product(x, _spread(panel.ylim, panel.ylog, UP)):
            names.setdefault((point.index([place]),), "At {:.3g}, {:.3g}".format(*place))
    options = [dict(enumerate(entries, start=first)) for entries in names]
    return [PageControl("menu", "Picture", list(names.values()), options, 0, [""] * len(names))]


def _spread(limits: tuple[float, float], log: bool, count: int) -> list[float]:
    """The middles of equal parts."""
    return list((np.geomspace if log else np.linspace)(*limits, 2 * count + 1)[1::2])


def states(controls: list[PageControl]) -> list[State]:
    """In the order in which the page numbers its pictures: the last control changes fastest."""
    return [
        tuple(index for option in options for index in option.values())
        for options in itertools.product(*(control.options for control in controls))
    ]


def _fill_widest_gap(stops: set[int]) -> None:
    low, high = max(itertools.pairwise(sorted(stops)), key=lambda gap: gap[1] - gap[0])
    stops.add((low + high) // 2)


def _single(figure: Figure, n: int, kept: set[int]) -> PageControl:
    control, stops = figure.controls[n], sorted(kept)
    return PageControl(
        "buttons" if isinstance(control, Choice) else "slider",
        control.label,
        [control.texts[stop] for stop in stops],
        [{n: stop} for stop in stops],
        stops.index(figure.state()[n]),
    )


def _menu(figure: Figure, named: list[State], kept: list[set[int]]) -> PageControl:
    """For all but the main control: the named settings, then each control moved by itself."""
    default = named[0]
    moved = [
        (*default[:n], stop, *default[n + 1 :])
        for n in range(1, len(kept))
        for stop in sorted(kept[n])
    ]
    settings = dict.fromkeys(state[1:] for state in [*named, *moved])
    options = [dict(enumerate(setting, start=1)) for setting in settings]
    changes = [{n: stop for n, stop in o.items() if stop != default[n]} for o in options]
    texts = [describe(figure, change) or "As it starts" for change in changes]
    return PageControl("menu", "Setting", texts, options, 0)


def describe(figure: Figure, option: dict[int, int]) -> str:
    controls = figure.controls
    return "; ".join(
        f"{controls[n].label}: {controls[n].texts[stop]}" for n, stop in option.items()
    )
