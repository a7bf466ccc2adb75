"""A saved notebook keeps no widget. So a stand-in follows each, which it hides while live."""

from typing import Any

import ipywidgets as widgets
from IPython.display import display

# The live widget brings these rules, so the stand-in shows where that is missing or has no kernel.
_WHILE_LIVE = """.NAME {display: none}
.lfd-alive.jupyter-widgets-disconnected {display: none}
.jp-OutputArea-child:has(.lfd-alive.jupyter-widgets-disconnected) + * .NAME {display: block}"""
_HIDE_ERROR_BOX = """.jp-OutputArea-child:has(+ * .NAME):not(:has(.lfd-alive))
  {height: 0; overflow: hidden; display: block}"""
_NOTE = "<p><b>This is a saved copy. To use it, run the cells again (Run ▸ Run All Cells).</b></p>"


class StandIn:
    """`hider` must be among the children of the box that is shown."""

    def __init__(self) -> None:
        self.hider = widgets.HTML(layout={"display": "none"})
        self.name = f"lfd-stand-in-{self.hider.model_id}"
        self.hider.value = self._style(_WHILE_LIVE)

    def show_live(self, box: Any) -> None:
        box.add_class("lfd-alive")
        view = {"version_major": 2, "version_minor": 0, "model_id": box.model_id}
        display({"application/vnd.jupyter.widget-view+json": view, "text/plain": ""}, raw=True)

    def html(self, page: str) -> str:
        return f'<div class="{self.name}">{self._style(_HIDE_ERROR_BOX)}{page}{_NOTE}</div>'

    def _style(self, rules: str) -> str:
        return f"<style>{rules.replace('NAME', self.name)}</style>"
