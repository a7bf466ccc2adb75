"""What a figure is made of. It holds no widget and no pixels."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from lfd_aides.figures._controls import Control
from lfd_aides.figures._handles import Free, Handle, Sketch
from lfd_aides.figures._question import Prediction

State = tuple[Any, ...]  # the index of each control's stop, or the points of a free one
Limits = tuple[float, float]
Ticks = Sequence[float] | Mapping[float, str]


@dataclass(frozen=True)
class Panel:
    """One pair of axes, with everything about it that no control changes.

    Limits that are left out are fitted once, to what is drawn at all the settings.
    A format string in `xformat` or `yformat`, such as "{x:.0%}", writes the tick labels.
    `width` is in proportion to the other panels'.
    `equal` gives both axes one scale, and `bare` hides them, as for a sheet of digits.
    `readout` keeps a line free under the title for `look.readout`. `backdrop` draws fixed content
    once, under all that `draw` adds. The legend stands below the axes, never over the data.
    """

    title: str = ""
    xlabel: str = ""
    ylabel: str = ""
    xlim: Limits | None = None
    ylim: Limits | None = None
    _: KW_ONLY
    xlog: bool = False
    ylog: bool = False
    xticks: Ticks | None = None
    yticks: Ticks | None = None
    xformat: str | None = None
    yformat: str | None = None
    width: float = 1
    equal: bool = False
    bare: bool = False
    readout: bool = False
    legend: Sequence[Artist] = ()
    backdrop: Callable[[Axes], object] | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Description:
    title: str
    controls: Sequence[Control]
    panels: Sequence[Panel]
    draw: Callable[..., str]
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    _: KW_ONLY
    handles: Sequence[Handle] = ()
    settled: Callable[..., bool] | None = None
    question: Prediction | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.panels, Sequence) or not self.panels:
            raise ValueError("Give a list of one or more panels, such as [Panel()].")
        require_call(self.draw, ["ax"] * len(self.panels), self.controls)
        for values in self.presets.values():
            self.state(values)
        for grip in self.grabbed:
            if grip.panel not in range(len(self.panels)):
                raise ValueError(f"{grip.label} is in panel {grip.panel}. Count the panels from 0.")
            if isinstance(grip, Free) and not (
                self.panels[grip.panel].xlim and self.panels[grip.panel].ylim
            ):
                raise ValueError(
                    f"Give limits to the panel of {grip.name}, to say how far it can go."
                )
        with_stops = [control.name for control in self.controls if not isinstance(control, Free)]
        if any(isinstance(control, Free) for control in self.controls[: len(with_stops)]):
            raise ValueError("List the sliders and choices first, and then any Points or Sketch.")
        for handle in self.handles:
            if not handle.moves or not set(handle.moves) <= set(with_stops):
                raise ValueError(f"The function of {handle.label} must take some of {with_stops}.")
        if self.question and self.settled_state == self.state():
            raise ValueError(
                "The figure opens at the setting that answers the question. Give the question a "
                "`settled_at` that the student must drag to, or open the figure elsewhere."
            )

    @property
    def grabbed(self) -> list[Handle | Free]:
        return [*self.handles, *(c for c in self.controls if isinstance(c, Free))]

    @property
    def size(self) -> tuple[int, int]:
        """The picture's width and height, in the pixels of a laptop's screen."""
        return (600 if len(self.panels) == 1 else 900), 330

    def state(self, values: Mapping[str, Any] | None = None) -> State:
        """The state with these values, and the defaults for the rest."""
        values = values or {}
        names = [control.name for control in self.controls]
        for name in values.keys() - names:
            raise ValueError(f"This figure has no control {name!r}. It has {names}.")
        return tuple(c.index(values.get(c.name, c.default)) for c in self.controls)

    @property
    def settled_state(self) -> State:
        """Where the question is answered. Other data can bring other stops, so the nearest."""
        wanted = self.question.settled_at if self.question else {}
        if isinstance(wanted, str):
            if wanted not in self.presets:
                raise ValueError(f"This figure has no preset {wanted!r}. It has {[*self.presets]}.")
            wanted = self.presets[wanted]
        return self.nearest_state(wanted)

    def nearest_state(self, values: Mapping[str, Any]) -> State:
        """As `state`, but a number between two stops goes to the nearer."""
        nearest = {c.name: c.nearest(values[c.name]) for c in self.controls if c.name in values}
        return self.state({**values, **nearest})

    def settles(self, state: State) -> bool:
        """Return whether every control is where the question means it to be."""
        places = zip(self.controls, self.state(), self.settled_state, state, strict=True)
        if state == self.settled_state or not self.settled:
            return state == self.settled_state
        has_strayed = any(a == b != now and not isinstance(c, Sketch) for c, a, b, now in places)
        return not has_strayed and bool(self.settled(**self.values(state)))

    def as_json(self, state: State) -> list[Any]:
        """Return the state as the browser has it, with the points of each free control in full."""
        pairs = zip(self.controls, state, strict=True)
        return [c.default if isinstance(c, Free) and entry == 0 else entry for c, entry in pairs]

    def from_json(self, entries: list[Any]) -> State:
        pairs = zip(self.controls, entries, strict=True)
        return tuple(c.index(entry) if isinstance(c, Free) else round(entry) for c, entry in pairs)

    def values(self, state: State) -> dict[str, Any]:
        return {c.name: c.value(entry) for c, entry in zip(self.controls, state, strict=True)}


def require_call(function: Any, first: list[str], controls: Sequence[Control]) -> None:
    """Refuse a function that cannot take these arguments, and then each control by its name."""
    if not isinstance(controls, Sequence) or not all(isinstance(c, Control) for c in controls):
        raise ValueError('List the controls, each like Slider("k", "Neighbors k", [1, 3, 5]).')
    names = [control.name for control in controls]
    if len(set(names)) < len(names):
        raise ValueError(f"Two controls have the same name: {names}. Rename one.")
    try:
        inspect.signature(function).bind(*first, **dict.fromkeys(names))
    except TypeError as error:
        raise ValueError(
            f"Give a function that takes ({', '.join([*first, *names])}), without calling it. "
            f"This one does not fit: {error}."
        ) from None
