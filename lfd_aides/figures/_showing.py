"""Puts live widgets into a notebook, and frees those that a rerun has replaced."""

from typing import Any, NamedTuple

import ipywidgets as widgets
from IPython import get_ipython
from IPython.display import display

from lfd_aides._text import as_html
from lfd_aides.figures import _stored
from lfd_aides.figures._asking import Asking
from lfd_aides.figures._description import Description
from lfd_aides.figures._live import Box, Live
from lfd_aides.figures._pictures import pictures
from lfd_aides.figures._question import Prediction

_MOST_LIVE = 60  # for front ends that do not say which cell is running

# The live widget brings these rules, so the stand-in shows where that is missing or has no kernel.
_WHILE_LIVE = """.NAME {display: none}
.lfd-alive.jupyter-widgets-disconnected {display: none}
.jp-OutputArea-child:has(.lfd-alive.jupyter-widgets-disconnected) + * .NAME {display: block}"""
_HIDE_ERROR_BOX = """.jp-OutputArea-child:has(+ * .NAME):not(:has(.lfd-alive))
  {height: 0; overflow: hidden; display: block}"""
_NOTE = "<p><b>This is a saved copy. To use it, run the cells again (Run ▸ Run All Cells).</b></p>"


class Shown(NamedTuple):
    cell: str | None
    run: str | None
    subject: Description | Prediction
    box: Box
    live: Live | None


shown: list[Shown] = []


def show(subject: Description | Prediction) -> None:
    """A saved notebook keeps no widget, so a stand-in follows, which the widget hides."""
    _close_replaced(*(place := _running_cell()), subject)
    live = Live(subject) if isinstance(subject, Description) else None
    question = subject.question if isinstance(subject, Description) else subject
    inner = Asking(question, live) if question else live
    assert inner
    name = f"lfd-stand-in-{inner.model_id}"
    hide = widgets.HTML(_style(_WHILE_LIVE, name), layout={"display": "none"})
    box = Box([hide, inner]).add_class("lfd-alive")
    shown.append(Shown(*place, subject, box, live))
    view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
    display({"application/vnd.jupyter.widget-view+json": view, "text/plain": ""}, raw=True)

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
    page = f'<div class="{name}">{_style(_HIDE_ERROR_BOX, name)}{page}{_NOTE}</div>'
    output["data"]["text/html"] = page
    display(output["data"], metadata=output["metadata"], raw=True)


def _style(rules: str, name: str) -> str:
    return f"<style>{rules.replace('NAME', name)}</style>"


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
