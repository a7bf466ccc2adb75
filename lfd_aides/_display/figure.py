"""The description of an interactive figure. It holds no widget and no pixels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

from lfd_aides._display.controls import Control

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

    from lfd_aides._display.canvas import Frame

State = tuple[int, ...]  # the index of each control's stop
Ticks = Sequence[float] | Mapping[float, str]


class Unfinished(Exception):
    """Raised by `draw` when the student's function is not ready. Its message is the sentence."""


@dataclass(frozen=True)
class Panel:
    """One pair of axes, with everything about it that no control changes.

    A format string in `xformat` or `yformat`, such as "{x:.0%}", writes the tick labels.
    `readout` keeps a line free under the title for `look.readout`. `backdrop` draws fixed content
    once, under all that `draw` adds. The legend stands below the axes, never over the data.
    A panel with no axis labels, such as a sheet of digits, gets no axes at all.
    """

    title: str
    xlabel: str
    ylabel: str
    xlim: tuple[float, float]
    ylim: tuple[float, float]
    _: KW_ONLY
    xlog: bool = False
    ylog: bool = False
    xticks: Ticks | None = None
    yticks: Ticks | None = None
    xformat: str | None = None
    yformat: str | None = None
    equal: bool = False
    readout: bool = False
    legend: Sequence["Artist"] = ()
    backdrop: Callable[["Axes"], object] | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Figure:
    """Controls, panels, and a function that draws one state and says it in a sentence.

    `draw(*axes, **values)` adds artists to the panels and returns the sentence, as plain text.
    The artists are removed once they are painted, so no picture depends on an earlier one.
    `draw` must change nothing else about the axes, and must give the same result every time.

    The first control is the main one. `presets` names each setting that the lesson's text asks
    for, by the values that differ from the defaults, so that the static site keeps it.
    """

    title: str
    controls: Sequence[Control]
    panels: Sequence[Panel]
    draw: Callable[..., str]
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for values in self.presets.values():
            self.state(values)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in CSS pixels: with its controls, it fits a window of 1280 × 720."""
        return (480 if len(self.panels) == 1 else 900), 350

    def state(self, values: Mapping[str, Any] | None = None) -> State:
        """The state with these values, and the defaults for the rest."""
        values = values or {}
        names = [control.name for control in self.controls]
        for name in values.keys() - names:
            raise ValueError(f"This figure has no control {name!r}. It has {names}.")
        return tuple(c.index(values.get(c.name, c.default)) for c in self.controls)

    def values(self, state: State) -> dict[str, Any]:
        return {c.name: c.stops[index] for c, index in zip(self.controls, state, strict=True)}

    def render(
        self,
        values: Mapping[str, Any] | None = None,
        size: tuple[int, int] | None = None,
        density: float = 1,
    ) -> "Frame":
        """One picture and its sentence, with no widgets. For many, keep a `Canvas`."""
        from lfd_aides._display.canvas import Canvas

        return Canvas(self, size, density).render(self.state(values))

    def __repr__(self) -> str:
        return f"<figure: {self.title}>"

    def _ipython_display_(self) -> None:
        from lfd_aides._display.live import show

        show(self)
