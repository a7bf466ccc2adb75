"""Finds the pictures that a lesson's text asks for, by cues such as <!-- show: A preset -->."""

import re
from typing import Any

from nbformat import NotebookNode

from lfd_teach.site.lessons import Lesson
from lfd_teach.site.pictures import FIGURE

Published = dict[str, Any]  # what `pictures.publish` says of a figure, or of one of its settings
CUE = re.compile(r"<!--\s*show:(.*?)-->", re.S)


def figures_of(cell: NotebookNode) -> list[Published]:
    shown = (output.get("data", {}).get(FIGURE) for output in cell.get("outputs", []))
    return [figure for figure in shown if figure]


def cued(lesson: Lesson, place: int, cue: str) -> list[tuple[Published, Published]]:
    """Return each setting of a cue, with the last figure above cell `place` that has them all."""
    names = [name.strip() for name in cue.split(";") if name.strip()]
    for figure in sum(map(figures_of, lesson.notebook.cells[:place]), [])[::-1]:
        if set(names) <= figure["presets"].keys():
            return [(figure, figure["stills"][name]) for name in names]
    if names:
        lesson.warn(f"no figure above the cue “{'; '.join(names)}” has those presets.")
    return []


def results_of(lesson: Lesson) -> list[tuple[Published, Published]]:
    """Return what a worksheet's reader cannot drag to: each figure's answer and cued settings."""
    wanted = []
    for place, cell in enumerate(lesson.notebook.cells):
        wanted += [(f, f["stills"]["answer"]) for f in figures_of(cell) if f["question"]]
        for cue in CUE.findall(cell.source) if cell.cell_type == "markdown" else []:
            wanted += cued(lesson, place, cue)
    once = {(f["number"], setting["number"]): (f, setting) for f, setting in wanted}
    return sorted(once.values(), key=lambda result: int(result[0]["number"]))
