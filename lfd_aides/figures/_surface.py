"""The pointer and the keys over a live picture, and the buttons that go with them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets

from lfd_aides.figures._description import Description, State
from lfd_aides.figures._grips import Grips
from lfd_aides.figures._handles import Free, Points, Sketch


class Surface(anywidget.AnyWidget):
    """It sends one message at a time, and waits for the answer, so no backlog builds up."""

    _esm = Path(__file__).with_name("surface.js").read_text(encoding="utf-8")
    grips: Any = traitlets.List().tag(sync=True)

    def __init__(
        self, figure: Description, state: Callable[[], State], move_to: Callable[[State], None]
    ) -> None:
        self._grips, self._state, self._move_to = Grips(figure), state, move_to
        super().__init__(grips=self._grips.described(state()))
        self.on_msg(self._receive)

    def follow(self) -> None:
        self.grips = self._grips.described(self._state())

    def buttons(self) -> list[widgets.Button]:
        """Stock widgets, so that they work where this one cannot be shown."""
        figure, steps = self._grips.figure, dict[str, Callable[[State], State]]()
        free = [n for n, control in enumerate(figure.controls) if isinstance(control, Free)]
        for n in free:
            control = figure.controls[n]
            if isinstance(control, Points) and control.most:
                steps[f"Add {control.label}"] = lambda state, n=n: self._added(state, n)  # type: ignore[misc]
                steps[f"Remove {control.label}"] = lambda state, n=n: self._removed(state, n)  # type: ignore[misc]
            if isinstance(control, Sketch):
                blank = control.index([])
                steps["Clear"] = lambda s, n=n, blank=blank: (*s[:n], blank, *s[n + 1 :])  # type: ignore[misc]
        for name, values in figure.presets.items():
            if any(figure.controls[n].name in values for n in free):
                steps[name] = lambda _, values=values: figure.state(values)  # type: ignore[misc]
        if free:
            steps["Reset"] = lambda state: tuple(0 if n in free else i for n, i in enumerate(state))
        buttons = [widgets.Button(description=name, layout={"width": "auto"}) for name in steps]
        for button in buttons:
            button.on_click(lambda b: self._move_to(steps[b.description](self._state())))
        return buttons

    def _added(self, state: State, n: int) -> State:
        control: Any = self._grips.figure.controls[n]
        return self._grips.added(state, n) if len(control.value(state[n])) < control.most else state

    def _removed(self, state: State, n: int) -> State:
        control: Any = self._grips.figure.controls[n]
        points = control.value(state[n])
        return (*state[:n], control.index(points[: max(1, len(points) - 1)]), *state[n + 1 :])

    def _receive(self, _: object, message: dict[str, Any], __: object) -> None:
        key = message["key"][0], message["key"][1]
        try:
            if "nudge" in message:
                self._move_to(self._grips.nudged(self._state(), key, message["nudge"]))
            else:
                self._move_to(self._grips.moved(self._state(), key, message["to"]))
        finally:
            self.send("done")
