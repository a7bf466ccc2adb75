"""A figure or a question as a live widget. The browser keeps its state, and asks for frames."""

import time
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import traitlets
from IPython import get_ipython

from lfd_aides._errors import in_brief
from lfd_aides.figures._description import Description
from lfd_aides.figures._handles import Free
from lfd_aides.figures._pictures import pictures
from lfd_aides.figures._plain import plain_widgets
from lfd_aides.figures._question import Prediction
from lfd_aides.figures._spec import frame_of, spec_of

_AHEAD_SECONDS = 0.025  # for one batch that is asked for early, so that nothing waits long for it
_TOO_SLOW = 0.25  # seconds. Such a picture is drawn only when it is wanted.
# The plain widgets wait, in case anywidget is only slow to load.
_STYLE = """<style>
.lfd-host > :not(:has(.lfd-body)), .lfd-live:has(.lfd-body) .lfd-plain {display: none}
.lfd-plain {max-height: 0; overflow: hidden; animation: lfd-unfold 0s 3s forwards}
@keyframes lfd-unfold {to {max-height: 99em}}
</style>"""


def _read(*names: str) -> str:
    return "\n".join((Path(__file__).with_name("web") / n).read_text("utf-8") for n in names)


class _View(anywidget.AnyWidget):
    _esm, _css = _read("figure.js", "handles.js", "kernel.js"), _read("figure.css")
    box = traitlets.Unicode().tag(sync=True)
    spec: Any = traitlets.Dict().tag(sync=True)
    memory: Any = traitlets.Dict().tag(sync=True)  # for a reloaded page, and for `dragged`


class Live(widgets.VBox):
    """Closing it closes all that is inside."""

    a_cell_is_running = False  # JupyterLab may deliver our messages meanwhile, on another thread

    def __init__(self, subject: Description | Prediction, style: str = "") -> None:
        spec = spec_of(subject)
        if isinstance(subject, Description):
            spec["frame"] = frame_of(subject, subject.state())
        super().__init__()
        self.subject, self._seconds = subject, [0.0]  # for the last two pictures
        self.view = _View(box=self.model_id, spec=spec)
        self.view.observe(self._remember, "memory")
        self.on_msg(self._answer)
        host = widgets.VBox().add_class("lfd-host")
        hidden = widgets.HTML(_STYLE + style, layout={"display": "none"})
        self.children = hidden, host, plain_widgets(subject).add_class("lfd-plain")
        self.add_class("lfd-live")
        host.children = (self.view,)  # late, since ipywidgets 7 gives up on an unknown child

    def close(self) -> None:
        if self.comm is not None:  # ipywidgets closes a widget again as it is collected
            pictures.forget(self.subject)
            _close_parts(self)
            super().close()

    def _answer(self, _: object, request: dict[str, Any], __: object) -> None:
        figure: Any = self.subject
        frames, start = [], time.perf_counter()
        for entries in request["states"]:
            now = time.perf_counter()
            would_delay = now - start > _AHEAD_SECONDS or min(self._seconds) > _TOO_SLOW
            if not request["wanted"] and (would_delay or Live.a_cell_is_running):
                break
            try:
                frames.append(frame_of(figure, figure.from_json(entries)))
            except Exception as error:  # raised here, it would vanish into the browser's log
                frames.append({"error": f"This setting could not be drawn.\n{in_brief(error)}"})
            self._seconds = [self._seconds[-1], time.perf_counter() - now]
        self.send({"id": request["id"], "frames": frames})

    def _remember(self, change: Any) -> None:
        if isinstance(figure := self.subject, Description):
            state = figure.from_json(change.new["state"])
            for control, entry in zip(figure.controls, state, strict=True):
                if isinstance(control, Free):
                    control.remember(entry)


def _close_parts(widget: Any) -> None:
    for part in *getattr(widget, "children", ()), widget.layout, getattr(widget, "style", None):
        if isinstance(part, widgets.DOMWidget):
            _close_parts(part)
        if part is not None:
            part.close()


if shell := get_ipython():
    shell.events.register("pre_run_cell", lambda *_: setattr(Live, "a_cell_is_running", True))
    shell.events.register("post_run_cell", lambda *_: setattr(Live, "a_cell_is_running", False))
