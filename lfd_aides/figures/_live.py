"""A figure as live widgets: plain controls, a background, a layer to swap, and a sentence.

Each change is drawn before its message is answered. The front end holds back a control's next
message until then and keeps only the newest, so no backlog builds up during a drag.
"""

from pathlib import Path
from typing import Any

import ipywidgets as widgets
import traitlets

from lfd_aides._text import as_html
from lfd_aides.figures._controls import Choice, Control
from lfd_aides.figures._description import Description, State
from lfd_aides.figures._handles import Free
from lfd_aides.figures._pictures import pictures

# Notebook 7 takes the arrow keys for its own shortcuts before a focused slider sees them.
_KEYS = """window.lfdKeys ??= !window.addEventListener('keydown', (event) => {
  if (event.target.matches?.('.lfd-figure [role=slider]'))
    event.target.toggleAttribute('data-lm-suppress-shortcuts', event.key.startsWith('Arrow'))
}, true)"""
_CSS = Path(__file__).with_name("live.css").read_text(encoding="utf-8")
_NO_HANDLES = "Dragging in the picture needs anywidget, installed where Jupyter is. The rest works."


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
    state = traitlets.Tuple()

    def __init__(self, figure: Description) -> None:
        self.figure = figure
        self.controls = {
            n: _widget(c) for n, c in enumerate(figure.controls) if not isinstance(c, Free)
        }
        if len(self.controls) != 2 and 0 in self.controls:  # the main one is wide; the rest pair up
            self.controls[0].layout.flex = "1 1 100%"
        self.background, self.layer = (widgets.Image(format="svg+xml") for _ in range(2))
        layers = [self.background, self.layer.add_class("lfd-layer")]
        self.picture = widgets.Box(layers, layout={"width": f"{figure.size[0]}px"})
        # Room for the longest sentence, so that the page below does not jump.
        self.sentence = widgets.HTML(layout={"min_height": "62px"})
        row = widgets.HBox([*self.controls.values()], layout={"flex_flow": "row wrap"})
        style = widgets.HTML(f'<style onload="{_KEYS}">{_CSS}</style>', layout={"display": "none"})
        super().__init__([style, row, self.picture.add_class("lfd-picture"), self.sentence])
        self.add_class("lfd-figure")

        self.text, self.state = "", figure.state()
        self._refresh()
        self.observe(lambda _: self._refresh(), "state")
        for n, widget in self.controls.items():
            widget.observe(lambda change, n=n: self._set(n, change.new), "index")
        if figure.grabbed:
            self._add_handles(row)

    def move_to(self, state: State) -> None:
        self.state = state
        for n, widget in self.controls.items():
            widget.index = state[n]

    def close(self) -> None:
        if self.comm is not None:
            pictures.forget(self.figure)
            super().close()

    def _set(self, n: int, index: int) -> None:
        self.state = (*self.state[:n], index, *self.state[n + 1 :])

    def _add_handles(self, row: Any) -> None:
        from lfd_aides.figures._surface import Surface

        self.surface = Surface(self.figure, lambda: self.state, self.move_to)
        self.observe(lambda _: self.surface.follow(), "state")
        # In a box of its own, and late: ipywidgets 7 gives up on a box with an unknown child.
        over = widgets.Box().add_class("lfd-over")
        self.picture.children += (over,)
        over.children = (self.surface,)
        row.children += tuple(self.surface.buttons())
        self.children += (widgets.HTML(_NO_HANDLES).add_class("lfd-no-handles"),)

    def _refresh(self) -> None:
        for control, entry in zip(self.figure.controls, self.state, strict=True):
            if isinstance(control, Free):
                control.remember(entry)
        try:
            background, layer, self.text = pictures.layers(self.figure, self.state)
            self.layer.value, self.background.value = layer.encode(), background.encode()
            self.layer.layout.visibility = None
            self.sentence.value = f"<p>{as_html(self.text)}</p>"
        except Exception as error:  # raised here, it would vanish into the browser's log
            self.text = f"This setting could not be drawn. {type(error).__name__}: {error}"
            self.layer.layout.visibility = "hidden"  # the old picture would not match the controls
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
