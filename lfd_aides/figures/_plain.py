"""A figure in stock widgets, for a front end that lacks anywidget."""

from typing import Any

import ipywidgets as widgets

from lfd_aides._errors import in_brief
from lfd_aides._text import as_html
from lfd_aides.figures import _stored
from lfd_aides.figures._description import Description
from lfd_aides.figures._handles import Free
from lfd_aides.figures._pictures import pictures
from lfd_aides.figures._question import Prediction

_NOTE = (
    "<p><i>With anywidget installed where Jupyter is, this figure is quicker and does more.</i></p>"
)


def plain_widgets(subject: Description | Prediction) -> widgets.VBox:
    if isinstance(subject, Prediction):
        return widgets.VBox([widgets.HTML(_stored.asked(subject) + _stored.folded(subject))])
    figure, state = subject, list(subject.state())
    picture, sentence = widgets.Image(format="jpeg", width=figure.size[0]), widgets.HTML()

    def show(changes: dict[int, Any]) -> None:
        state[:] = (changes.get(n, entry) for n, entry in enumerate(state))
        for n, slider in sliders.items():
            control = figure.controls[n]
            slider.description, slider.value = (
                f"{control.label}: {control.texts[state[n]]}",
                state[n],
            )
        try:
            frame = pictures.frame(figure, tuple(state), figure.size, 1)
            picture.value, said = frame.encode("jpeg"), f"<p>{as_html(frame.sentence)}</p>"
        except Exception as error:
            picture.value, said = b"", f"<pre>{as_html(in_brief(error))}</pre>"
        is_settled = figure.question and figure.settles(tuple(state))
        sentence.value = said + (_stored.folded(figure) if is_settled else "") + _NOTE

    def follow(change: Any) -> None:
        if moved := {
            n: s.value for n, s in sliders.items() if s is change.owner and s.value != state[n]
        }:
            show(moved)

    wide = {"layout": {"width": "95%"}, "style": {"description_width": "22em"}}
    sliders = {
        n: widgets.IntSlider(max=len(control.stops) - 1, readout=False, **wide)
        for n, control in enumerate(figure.controls)
        if not isinstance(control, Free)
    }
    show({})
    for slider in sliders.values():
        slider.observe(follow, "value")
    buttons = []
    for name, values in {**figure.presets, "Reset": {}}.items():
        buttons.append(button := widgets.Button(description=name))
        button.on_click(lambda _, values=values: show(dict(enumerate(figure.state(values)))))
    asked = [widgets.HTML(_stored.asked(figure.question))] if figure.question else []
    row = widgets.HBox(buttons, layout={"flex_flow": "row wrap"})
    return widgets.VBox([*asked, *sliders.values(), row, picture, sentence])
