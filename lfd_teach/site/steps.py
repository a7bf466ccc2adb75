"""Groups a lesson's cells into steps for the hall, and finds the figure that each speaks of."""

import re
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode

from lfd_teach.site.lessons import Lesson, slide_type
from lfd_teach.site.pictures import FIGURE

Published = dict[str, Any]  # what `pictures.publish` says of a figure
CUE = re.compile(r"<!--\s*show:(.*?)-->", re.S)
SHORT_PATH = "★"
OF_A_PICTURE = re.compile(r"\b(panels?|pictures?|figure|slider|drag|on the (left|right))\b", re.I)


@dataclass
class Step:
    cells: list[NotebookNode] = field(default_factory=list)
    figure: Published | None = None
    short: bool = False

    @property
    def text(self) -> str:
        return "\n\n".join(cell.source for cell in self.cells if cell.cell_type == "markdown")

    @property
    def is_task(self) -> bool:
        return "**Try it." in self.text

    @property
    def own_figures(self) -> list[Published]:
        return [figure for cell in self.cells for figure in figures_of(cell)]

    def settings(self, cue: str) -> list[Published]:
        presets = self.figure["stills"] if self.figure else {}
        return [presets[name] for name in _names(cue) if name in presets]

    def projects(self, cell: NotebookNode) -> bool:
        """Code that defines a function or that the text quotes, not what only loads or prints."""
        quoted = set(re.findall(r"`([\w.]{3,})", self.text))
        used = re.findall(r"[\w.]+", re.sub(r"^(import|from) .*", "", cell.source, flags=re.M))
        return not figures_of(cell) and bool({"def", *quoted} & set(used))


def figures_of(cell: NotebookNode) -> list[Published]:
    shown = (output.get("data", {}).get(FIGURE) for output in cell.get("outputs", []))
    return [figure for figure in shown if figure]


def steps_of(lesson: Lesson) -> list[Step]:
    """By the cells' standard slide types."""
    steps: list[Step] = []
    for cell in lesson.notebook.cells:
        kind = slide_type(cell) or "slide" * bool(cell.cell_type == "markdown" or figures_of(cell))
        if not steps or kind in ("slide", "subslide", "fragment"):
            steps.append(Step())
        steps[-1].cells.append(cell)
    own = [step.own_figures for step in steps]
    headings = [re.findall(r"^#{1,3} .*", _without_code(step.text), re.M) for step in steps]
    starts = [n for n, found in enumerate(headings) if found]
    for n, step in enumerate(steps):
        start = max((m for m in starts if m <= n), default=0)
        end = min((m for m in starts if m > n), default=len(steps))
        step.short = SHORT_PATH in "".join(headings[start]) and not step.is_task
        earlier = sum(own[: n + 1], [])[::-1]
        if cues := CUE.findall(step.text):
            step.figure = _cued(lesson, _names(";".join(cues)), earlier)
        elif own[n] or step.is_task or (n and own[n - 1] and step.text.startswith("<details")):
            step.figure = next(iter(own[n] or earlier), None)
        elif OF_A_PICTURE.search(step.text):
            step.figure = next(iter(sum(own[n:end], []) + sum(own[start:n], [])[::-1]), None)
    for figure in sum(own, []):  # where the text cues none, the clicker goes through them all
        cued = any(step.figure is figure and CUE.search(step.text) for step in steps)
        stills, shown = figure["stills"], (figure["opening"], figure["answer"])
        others = [stills[name] for name, state in figure["presets"].items() if state not in shown]
        figure["uncued"] = [] if cued else others
    return steps


def results_of(steps: list[Step]) -> list[tuple[Published, Published]]:
    """What a worksheet's reader cannot drag to: each figure with each setting that a task needs."""
    results: dict[tuple[int, int], tuple[Published, Published]] = {}
    for step in steps:
        own = step.own_figures
        wanted = [
            (f, s) for f in own for s in ([f["stills"]["answer"]] if f["question"] else f["uncued"])
        ]
        if step.figure and step.is_task:
            wanted += [(step.figure, s) for s in step.settings(";".join(CUE.findall(step.text)))]
        results |= {(int(f["number"]), setting["number"]): (f, setting) for f, setting in wanted}
    return sorted(results.values(), key=lambda result: int(result[0]["number"]))


def _cued(lesson: Lesson, names: list[str], earlier: list[Published]) -> Published | None:
    found = next((figure for figure in earlier if set(names) <= figure["presets"].keys()), None)
    if names and not found:
        lesson.warn(f"no figure above the cue “{'; '.join(names)}” has those presets.")
    return found if names else None


def _names(cue: str) -> list[str]:
    return [name.strip() for name in cue.split(";") if name.strip()]


def _without_code(text: str) -> str:
    return re.sub(r"```.*?```", "", text, flags=re.S)
