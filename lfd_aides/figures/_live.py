"""A figure as live widgets: plain controls, one image whose bytes are swapped, and a sentence.

Each change is drawn before its message is answered. The front end holds back a control's next
message until then and keeps only the newest, so no backlog builds up during a drag.
"""

from typing import Any

import ipywidgets as widgets

from lfd_aides._text import as_html
from lfd_aides.figures._controls import Choice, Control
from lfd_aides.figures._description import Description, State
from lfd_aides.figures._pictures import pictures

# Notebook 7 takes the arrow keys for its own shortcuts before a focused slider sees them.
_KEYS = """window.lfdKeys ??= !window.addEventListener('keydown', (event) => {
  if (event.target.matches?.('.lfd-figure [role=slider]'))
    event.target.toggleAttribute('data-lm-suppress-shortcuts', event.key.startsWith('Arrow'))
}, true)"""
_CSS = """
.lfd-figure .widget-readout {min-width: 7.5em; max-width: none; flex: none; text-align: left}
.lfd-figure .slider-container {margin-left: 14px; margin-right: 14px}
.lfd-figure .noUi-handle {border-color: #6B6B6B}
.lfd-figure .widget-label {flex: none; text-align: left}
.lfd-figure .widget-toggle-buttons {display: flex; flex-flow: row wrap; align-items: center}
.lfd-figure .widget-toggle-button {width: auto; padding: 0 0.8em; margin: 0 2px}
.lfd-figure .widget-toggle-button.mod-active {font-weight: bold; text-decoration: underline}
.lfd-figure .noUi-handle:focus {outline: 2px solid #56B4E9; outline-offset: 2px}
.lfd-figure .widget-html-content p {margin: 0; font-size: 15px; line-height: 1.35}
"""


class Box(widgets.VBox):
    """Closing it closes all that is inside."""

    def __init__(self, children: list[Any]) -> None:
        super().__init__(children, layout={"max_width": "904px"})

    def close(self) -> None:
        if self.comm is not None:  # ipywidgets closes a widget again as it is collected
            _close_parts(self)
            super().close()


def _close_parts(widget: Any) -> None:
    for part in *getattr(widget, "children", ()), widget.layout, getattr(widget, "style", None):
        if isinstance(part, widgets.DOMWidget) and not isinstance(part, Box):
            _close_parts(part)
        if part is not None:
            part.close()


class Live(Box):
    def __init__(self, figure: Description) -> None:
        self.figure = figure
        width, height = figure.size
        self.controls = [_widget(control) for control in figure.controls]
        if len(self.controls) != 2:  # the main control gets the full width, and the rest pair up
            for main in self.controls[:1]:
                main.layout.flex = "1 1 100%"
        place = dict(width=f"{width}px", height="auto", max_width="100%", margin="0", flex="none")
        self.image = widgets.Image(format="jpeg", width=width * 2, height=height * 2, layout=place)
        # Room for the longest sentence, so that the page below does not jump.
        self.sentence = widgets.HTML(layout={"min_height": "62px"})
        row = widgets.HBox(self.controls, layout={"flex_flow": "row wrap"})
        style = widgets.HTML(f'<style onload="{_KEYS}">{_CSS}</style>', layout={"display": "none"})
        super().__init__([style, row, self.image, self.sentence])
        self.add_class("lfd-figure")

        self.text = ""
        self._refresh()
        for widget in self.controls:
            widget.observe(lambda _: self._refresh(), "index")

    @property
    def state(self) -> State:
        return tuple(widget.index for widget in self.controls)

    def move_to(self, state: State) -> None:
        for widget, index in zip(self.controls, state, strict=True):
            widget.index = index

    def close(self) -> None:
        if self.comm is not None:
            pictures.forget(self.figure)
            super().close()
            self.image.value = b""

    def _refresh(self) -> None:
        try:
            self.image.value, self.text = pictures.get(self.figure, self.state)
            self.image.layout.visibility = None
            self.sentence.value = f"<p>{as_html(self.text)}</p>"
        except Exception as error:  # raised here, it would vanish into the browser's log
            self.text = f"This setting could not be drawn. {type(error).__name__}: {error}"
            self.image.layout.visibility = "hidden"  # the old picture would not match the controls
            self.sentence.value = f'<p role="alert"><b>{as_html(self.text)}</b></p>'


def _widget(control: Control) -> Any:
    kind = widgets.ToggleButtons if isinstance(control, Choice) else widgets.SelectionSlider
    return kind(
        options=control.texts,
        index=control.index(control.default),
        description=control.label,
        style={"description_width": "initial"},
        layout={"flex": "1 1 420px", "width": "auto", "margin": "2px 12px 2px 2px"},
    )
