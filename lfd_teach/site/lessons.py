"""Finds the lessons, and runs each so that its figures write their pictures."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from lfd_teach.errors import Refusal
from lfd_teach.execute import execute, figures_shown_by
from lfd_teach.lab import shipped_notebooks

_SOLUTION = re.compile(r"<summary>Solution</summary>.*?```python\n(.*?)```", re.S)


@dataclass
class Lesson:
    path: Path
    notebook: NotebookNode

    @property
    def name(self) -> str:
        """Safe in an address, and never that of the site's own index."""
        name = re.sub(r"[^\w-]+", "_", self.path.stem)
        return "index_" if name.lower() == "index" else name

    @property
    def title(self) -> str:
        heading = re.search(r"^# +(.+)", self._opening, re.M)
        return heading[1] if heading else self.path.stem

    @property
    def puzzle(self) -> str:
        return next((p for p in self._opening.split("\n\n") if not p.startswith("#")), "")

    @property
    def _opening(self) -> str:
        return next((c.source for c in self.notebook.cells if c.cell_type == "markdown"), "")


def find_lessons(source: Path | None) -> list[Lesson]:
    if source and not source.exists():
        raise Refusal(f"{source} does not exist.")
    paths = shipped_notebooks()
    if source:
        paths = sorted(source.glob("[!.]*.ipynb")) if source.is_dir() else [source]
    lessons: dict[str, Lesson] = {}
    for path in paths:
        try:
            lesson = Lesson(path, nbformat.reads(path.read_text(encoding="utf-8-sig"), 4))
        except (ValueError, AttributeError, nbformat.ValidationError) as error:
            raise Refusal(f"{path} is not a readable notebook: {error}") from None
        if any(map(_is_homework, lesson.notebook.cells)):
            print(f"Left out {path.name}: it is homework, and may hold answers.")
        elif (first := lessons.setdefault(lesson.name.lower(), lesson)) is not lesson:
            raise Refusal(f"{first.path.name} and {path.name} would share a page. Rename one.")
    if not lessons:
        raise Refusal(f"{source} holds no lesson.")
    return list(lessons.values())


def _is_homework(cell: NotebookNode) -> bool:
    marked = re.search(r"### (BEGIN SOLUTION|BEGIN HIDDEN TESTS)|^STUDENT_ID =", cell.source, re.M)
    return bool(marked or cell.metadata.get("nbgrader"))


def folded_solution(cell: NotebookNode) -> str:
    found = _SOLUTION.search(cell.source)
    return found[1] if found else ""


def run(lesson: Lesson, pictures: Path, after_cell: Callable[..., None]) -> None:
    """An exercise runs as its folded solution, so that the figure which it drives works too."""
    cells = lesson.notebook.cells
    stand_ins = [
        nbformat.v4.new_code_cell(folded_solution(following))
        if "exercise" in cell.metadata.get("tags", [])
        else cell
        for cell, following in zip(cells, [*cells[1:], nbformat.v4.new_raw_cell()], strict=True)
    ]
    publish = "__import__('importlib').import_module('lfd_teach.site.pictures').publish"
    prelude = figures_shown_by(f"lambda figure: {publish}(figure, {str(pictures.resolve())!r})")
    running = nbformat.v4.new_notebook()
    running.cells = stand_ins
    try:
        execute(running, prelude, lesson.path.parent, after_cell)
    except CellExecutionError as error:
        raise Refusal(f"{lesson.path.name} stopped at {error.ename}: {error.evalue}") from None
    except (CellTimeoutError, DeadKernelError) as error:
        raise Refusal(f"{lesson.path.name} did not finish: {error}") from None
    for cell in stand_ins:  # IPython reports an error in a figure, but goes on
        for output in cell.get("outputs", []):
            if "ename" in output and "raises-exception" not in cell.metadata.get("tags", []):
                raise Refusal(f"A figure in {lesson.path.name} failed: {output.evalue}")
