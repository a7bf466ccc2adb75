"""Puts live widgets into a notebook, and frees those that a rerun has replaced."""

from typing import Any, NamedTuple

from IPython import get_ipython
from IPython.display import display

from lfd_aides._stand_in import StandIn
from lfd_aides._text import as_html
from lfd_aides.figures import _stored
from lfd_aides.figures._asking import Asking
from lfd_aides.figures._description import Description
from lfd_aides.figures._live import Box, Live
from lfd_aides.figures._pictures import pictures
from lfd_aides.figures._question import Prediction

_MOST_LIVE = 60  # for front ends that do not say which cell is running


class Shown(NamedTuple):
    cell: str | None
    run: str | None
    subject: Description | Prediction
    box: Box
    live: Live | None


shown: list[Shown] = []


def show(subject: Description | Prediction) -> None:
    _close_replaced(*(place := _running_cell()), subject)
    if isinstance(subject, Description):
        pictures.layers(subject, subject.state())  # if it cannot be drawn, its cell must fail
    live = Live(subject) if isinstance(subject, Description) else None
    question = subject.question if isinstance(subject, Description) else subject
    inner = Asking(question, live) if question else live
    assert inner
    stand_in = StandIn()
    box = Box([stand_in.hider, inner])
    shown.append(Shown(*place, subject, box, live))
    stand_in.show_live(box)

    output: dict[str, Any] = {
        "data": {"text/plain": question.text if question else ""},
        "metadata": {},
    }
    page = _stored.asked(question) if question else ""
    if live and live.layer.value:
        picture = pictures.frame(live.figure, live.state, live.figure.size, 1).encode("jpeg")
        output = _stored.still(live.figure, picture, "jpeg", live.text)
        page += _stored.image(live.figure, picture, "jpeg", live.text)
        page += f"<p>{as_html(live.text)}</p>"
    output["data"]["text/html"] = stand_in.html(page)
    display(output["data"], metadata=output["metadata"], raw=True)


def _running_cell() -> tuple[str | None, str | None]:
    request = getattr(get_ipython(), "parent_header", None) or {}
    about = request.get("metadata", {})
    cell = about.get("cellId") or about.get("colab", {}).get("cell_id")
    return cell, request.get("header", {}).get("msg_id")


def _close_replaced(cell: str | None, run: str | None, new: object) -> None:
    """Widgets live until they are closed, even once a rerun has cleared them from the page."""
    for old in list(shown):
        if (cell and cell == old.cell and run != old.run) or len(shown) >= _MOST_LIVE:
            shown.remove(old)
            old.box.close()
            if old.subject is not new:
                _drop_from_history(old.subject)


def _drop_from_history(figure: object) -> None:
    """IPython's `Out` would keep each replaced figure, and all of its data, for good."""
    shell = get_ipython()
    history = shell.user_ns.get("_oh", {}) if shell else {}
    for number in [number for number, result in history.items() if result is figure]:
        del history[number]
        shell.user_ns.pop(f"_{number}", None)
        shell.user_ns_hidden.pop(f"_{number}", None)
