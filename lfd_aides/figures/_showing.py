"""Puts live widgets into a notebook, and frees those that a rerun has replaced."""

import uuid
from typing import Any, NamedTuple

from IPython import get_ipython
from IPython.display import display

from lfd_aides._errors import briefly
from lfd_aides._text import as_html
from lfd_aides.figures import _stored
from lfd_aides.figures._description import Description
from lfd_aides.figures._live import Live
from lfd_aides.figures._pictures import pictures
from lfd_aides.figures._question import Prediction

# A saved notebook keeps no widget, so a stand-in follows each. The live widget brings the rules
# that hide it, so it shows wherever that is missing or has no kernel.
_WHILE_LIVE = """<style>
.NAME, .lfd-live.jupyter-widgets-disconnected {display: none}
.jp-OutputArea-child:has(.lfd-live.jupyter-widgets-disconnected) + * .NAME {display: block}
</style>"""
_STAND_IN = """<div class="NAME"><style>.jp-OutputArea-child:has(+ * .NAME):not(:has(.lfd-live))
{height: 0; overflow: hidden; display: block}</style>PAGE
<p><b>This is a saved copy. To use it, run the cells again (Run ▸ Run All Cells).</b></p></div>"""
_MOST_LIVE = 60  # for front ends that do not say which cell is running


class Shown(NamedTuple):
    cell: str | None
    run: str | None
    live: Live


shown: list[Shown] = []


def show(subject: Description | Prediction) -> None:
    _close_replaced(*(place := _running_cell()), subject)
    name = f"lfd-stand-in-{uuid.uuid4().hex}"
    with briefly():  # a figure that cannot be drawn fails its cell
        live = Live(subject, _WHILE_LIVE.replace("NAME", name))
    shown.append(Shown(*place, live))
    view = {"version_major": 2, "version_minor": 0, "model_id": live.model_id}
    display({"application/vnd.jupyter.widget-view+json": view, "text/plain": ""}, raw=True)

    question = subject.question if isinstance(subject, Description) else subject
    output: dict[str, Any] = {
        "data": {"text/plain": question.text if question else ""},
        "metadata": {},
    }
    page = _stored.asked(question) if question else ""
    if isinstance(subject, Description):
        opening = pictures.frame(subject, subject.state(), subject.size, 1)
        picture = subject, opening.encode("jpeg"), "jpeg", opening.sentence
        output = _stored.still(*picture)
        page += f"{_stored.image(*picture)}<p>{as_html(opening.sentence)}</p>"
    output["data"]["text/html"] = _STAND_IN.replace("NAME", name).replace("PAGE", page)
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
            old.live.close()
            if old.live.subject is not new:
                _drop_from_history(old.live.subject)


def _drop_from_history(figure: object) -> None:
    """IPython's `Out` would keep each replaced figure, and all of its data, for good."""
    shell = get_ipython()
    history = shell.user_ns.get("_oh", {}) if shell else {}
    for number in [number for number, result in history.items() if result is figure]:
        del history[number]
        shell.user_ns.pop(f"_{number}", None)
        shell.user_ns_hidden.pop(f"_{number}", None)
