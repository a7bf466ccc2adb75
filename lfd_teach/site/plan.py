"""Chooses which of a figure's states the site keeps, when it cannot keep them all."""

import itertools
import math
from dataclasses import dataclass

from lfd_aides.figures import Choice, Figure

State = tuple[int, ...]  # the index of each control's stop
PICTURES = 150  # for one figure; only the stops that must be kept can exceed it
MAIN_STOPS = 21


@dataclass(frozen=True)
class PageControl:
    """Each option sets one or more of the figure's controls: {control's number: stop's index}."""

    kind: str  # "slider", "buttons" or "menu"
    label: str
    texts: list[str]
    options: list[dict[int, int]]
    default: int


def plan(figure: Figure) -> list[PageControl]:
    if not figure.controls:
        return []
    named = [figure.state(), figure.settled_state, *map(figure.state, figure.presets.values())]
    counts = [len(control.stops) for control in figure.controls]
    kept = [{0, count - 1, *(state[n] for state in named)} for n, count in enumerate(counts)]
    while len(kept[0]) < min(MAIN_STOPS, counts[0]):
        _fill_widest_gap(kept[0])
    for n, control in enumerate(figure.controls):
        if isinstance(control, Choice):
            kept[n] = set(range(counts[n]))

    # Buttons invite trying every pair, so they get more room than sliders do.
    only_buttons = all(isinstance(control, Choice) for control in figure.controls[1:])
    if len(kept) > 2 and math.prod(map(len, kept)) > (2 if only_buttons else 1.5) * PICTURES:
        menu = _menu(figure, named, kept)
        while len(kept[0]) < min(counts[0], PICTURES // len(menu.options)):
            _fill_widest_gap(kept[0])
        return [_single(figure, 0, kept[0]), menu]

    # Spend what is left on a few stops for the others, then on the main slider, then on the rest.
    others = range(1, len(kept))
    for n, most in [*((n, 5) for n in others), (0, counts[0]), *((n, counts[n]) for n in others)]:
        per_stop = math.prod(map(len, kept)) // len(kept[n])
        while len(kept[n]) < min(most, counts[n], PICTURES // per_stop):
            _fill_widest_gap(kept[n])
    return [_single(figure, n, stops) for n, stops in enumerate(kept)]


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
