"""A figure as plain data, for the component in web/figure.js."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lfd_aides._text import as_html
from lfd_aides.figures._canvas import WAITING
from lfd_aides.figures._controls import Control
from lfd_aides.figures._description import Description, State
from lfd_aides.figures._handles import Free, Handle
from lfd_aides.figures._layout import slots
from lfd_aides.figures._pictures import pictures
from lfd_aides.figures._question import Prediction

_STRIDE = 0.025  # of the panel, for one key press
_NO_VERDICT = (
    "<p><b>There is no verdict:</b> the code or the data are not those that this question is "
    "about. Read your own result from the picture.</p>"
)
_NOT_YET = "<p><b>There is no verdict yet.</b> Finish your function, then run this cell again.</p>"


def spec_of(
    subject: Description | Prediction, stops: Sequence[Sequence[int]] | None = None
) -> dict[str, Any]:
    """Return all that stays the same during a drag. `stops` may leave out some stops."""
    if isinstance(subject, Prediction):
        alone: Any = {"title": "A prediction", "opening": [], "answer": [], "presets": {}}
        return alone | {"question": _question(subject, subject)}
    figure, canvas = subject, pictures.canvas(subject)
    kept = stops or [range(len(control.stops)) for control in figure.controls]
    opening = pictures.layers(figure, figure.state())
    return {
        "title": figure.title,
        "size": figure.size,
        "slots": [
            (s.intervalx / figure.size[0]).tolist() for s in slots(canvas.sheet, figure.panels)
        ],
        "panels": list(map(_panel, canvas.axes)),
        "controls": list(map(_control, figure.controls, kept)),
        "handles": [_handle(figure, handle, kept) for handle in figure.handles],
        "opening": figure.as_json(figure.state()),
        "answer": figure.as_json(figure.settled_state),
        "presets": {name: figure.as_json(figure.state(v)) for name, v in figure.presets.items()},
        "question": figure.question and _question(figure.question, figure),
        "background": opening.background,
    }


def frame_of(figure: Description, state: State) -> dict[str, Any]:
    _, layer, sentence = pictures.layers(figure, state)
    settles = bool(figure.question) and figure.settles(state)
    return {"svg": layer, "sentence": as_html(sentence), "settles": settles}


def verdicts(subject: Any) -> dict[str, str]:
    """Return the verdict for each guess, and for "" which is none, if the figure bears it out."""
    question, instead = getattr(subject, "question", subject), ""
    if isinstance(subject, Description):
        said = [pictures.sentence(subject, s) for s in (subject.state(), subject.settled_state)]
        is_waiting = any(each.startswith(WAITING) for each in said)
        instead = _NOT_YET if is_waiting else "" if question.is_about(said) else _NO_VERDICT
    return {guess: instead or question.verdict(guess) for guess in ["", *question.options]}


def _question(question: Prediction, subject: Description | Prediction) -> dict[str, Any]:
    return {"prompt": question.prompt, "options": question.options, "verdicts": verdicts(subject)}


def _control(control: Control, stops: Sequence[int]) -> dict[str, Any]:
    described = {"kind": control.kind, "label": control.label}
    if isinstance(control, Free):
        return described | {"panel": control.panel, "most": control.most, "stride": _STRIDE}
    return described | {"stops": list(stops), "texts": [control.texts[stop] for stop in stops]}


def _panel(ax: Axes) -> dict[str, Any]:
    """Return its edges, as shares of the picture from the top left, and the values there."""
    left, bottom, right, top = ax.get_position().extents
    return {
        "box": [left, 1 - top, right, 1 - bottom],
        "limits": np.array([ax.get_xlim(), ax.get_ylim()[::-1]]).tolist(),
        "log": [ax.get_xscale() == "log", ax.get_yscale() == "log"],
    }


def _handle(figure: Description, handle: Handle, kept: Sequence[Sequence[int]]) -> dict[str, Any]:
    """Return it with its `spots`: each a place, and then the stops that lead there."""
    controls, canvas = figure.controls, pictures.canvas(figure)
    moves = [n for n, control in enumerate(controls) if control.name in handle.moves]
    settings = list(itertools.product(*(kept[n] for n in moves)))
    points = [
        handle.at(**{controls[n].name: controls[n].stops[i] for n, i in zip(moves, s, strict=True)})
        for s in settings
    ]
    ax = canvas.axes[handle.panel]
    x, y = (ax.transData - canvas.sheet.transFigure).transform(np.array(points, dtype=float)).T
    box = _panel(ax)["box"]
    places = np.clip(np.nan_to_num(np.column_stack([x, 1 - y])), box[:2], box[2:]).round(4).tolist()
    spots = [[*place, *setting] for place, setting in zip(places, settings, strict=True)]
    return {"label": handle.label, "panel": handle.panel, "moves": moves, "spots": spots}
