"""Finds the lessons, and runs each so that its figures write their pictures."""

import copy
import re
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from nbformat import NotebookNode

from lfd_teach.errors import Refusal
from lfd_teach.execute import execute, figures_shown_by
from lfd_teach.files import assignments_in, read_notebook
from lfd_teach.lab import LECTURE, shipped_notebooks

_SOLUTION = re.compile(r"<summary>Solution</summary>.*?```python\n(.*?)```", re.S)
ANSWERS = re.compile(r"(?:###|===) BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
SET_UP = "# @title Set-up: installs the course's package"  # how the cell that a site adds begins
_DEFINITIONS = re.compile(r"\$+[^$]*\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b[^$]*\$+")


@dataclass(eq=False)
class Lesson:
    path: Path
    handed_out: NotebookNode
    kept: bool = False  # it comes from the site as it was
    warnings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        cells = (_for_students(cell) for cell in self.handed_out.cells)
        self.handed_out.cells = [cell for cell in cells if cell]
        self.notebook = copy.deepcopy(self.handed_out)  # the copy that is run

    def warn(self, warning: str) -> None:
        self.warnings.append(f"In {self.path.name}, {warning}")

    @property
    def is_homework(self) -> bool:
        return any(
            cell.metadata.get("nbgrader")
            or ANSWERS.search(cell.source)
            or re.search(r"^STUDENT_ID =", cell.source, re.M)
            for cell in self.notebook.cells
        )

    @property
    def is_lecture(self) -> bool:
        return self.path.name == LECTURE

    @property
    def name(self) -> str:
        return page_name(self.path)

    @property
    def title(self) -> str:
        heading = re.search(r"^# +(.+)", self._opening, re.M)
        return heading[1] if heading else self.path.stem

    @property
    def puzzle(self) -> str:
        return next((p for p in self._opening.split("\n\n") if not p.startswith("#")), "")

    @property
    def _opening(self) -> str:
        shown = (cell for cell in self.notebook.cells if slide_type(cell) != "skip")
        return next((cell.source for cell in shown if cell.cell_type == "markdown"), "")


def page_name(path: Path) -> str:
    """Safe in an address, and never that of one of the site's own pages."""
    name = re.sub(r"[^\w-]+", "_", path.stem)
    return f"{name}_" if name.lower() in ("index", "run-it-yourself") else name


def slide_type(cell: NotebookNode) -> str:
    return cell.metadata.get("slideshow", {}).get("slide_type", "")


def _for_students(cell: NotebookNode) -> NotebookNode | None:
    """Other cells may need the code or the macros of a skipped one, but never its text."""
    kind = slide_type(cell)
    if kind in ("notes", "skip") and cell.cell_type != "code":
        cell.pop("attachments", None)
        cell.source = "\n".join(_DEFINITIONS.findall(cell.source))
        cell.metadata.slideshow.slide_type = "skip"
        return cell if cell.source else None
    if kind == "skip":
        cell.outputs = []
    return None if kind == "notes" or cell.source.startswith(SET_UP) else cell


def read(path: Path, kept: bool = False) -> Lesson:
    return Lesson(path, read_notebook(path), kept)


def find_lessons(source: Path | None) -> list[Lesson]:
    if source and not source.exists():
        raise Refusal(f"{source} does not exist.")
    paths = shipped_notebooks()
    if source:
        paths = sorted(source.glob("[!.]*.ipynb")) if source.is_dir() else [source]
    lessons = []
    for lesson in map(read, paths):
        if lesson.is_homework:
            print(f"Left out {lesson.path.name}: it is homework, and may hold answers.")
        else:
            lessons.append(lesson)
    if not lessons:
        raise Refusal(f"{source} holds no lesson.")
    return lessons


def find_homework(course: Path) -> list[Lesson]:
    paths = assignments_in(course / "release").values()
    if not paths:
        raise Refusal(f"{course} has no released homework. First run: lfd-aides homework release")
    for path in paths:
        master = course / "source" / path.stem / path.name
        is_master = master.exists() and master.read_bytes() == path.read_bytes()
        if is_master or ANSWERS.search(path.read_text(encoding="utf-8")):
            raise Refusal(f"{path} holds answers. Release it again: lfd-aides homework release")
    return [read(path) for path in paths]


def require_own_names(notebooks: Iterable[Lesson]) -> None:
    names: dict[str, Lesson] = {}
    for each in notebooks:
        if (first := names.setdefault(each.name.lower(), each)) is not each:
            raise Refusal(f"{first.path.name} and {each.path.name} would share a page. Rename one.")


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
    for cell in stand_ins:
        cell.get("outputs", []).clear()
    try:
        execute(running, prelude, lesson.path.parent, after_cell)
    except CellExecutionError as error:
        _require_no_error(lesson, stand_ins)
        raise Refusal(f"{lesson.path.name} could not start: {error.evalue}") from None
    except (CellTimeoutError, DeadKernelError) as error:
        raise Refusal(f"{lesson.path.name} did not finish: {error}") from None
    _require_no_error(lesson, stand_ins)  # IPython reports an error in a figure, but goes on


def _require_no_error(lesson: Lesson, cells: list[NotebookNode]) -> None:
    code = (cell for cell in cells if cell.cell_type == "code")
    for number, cell in enumerate(code, start=1):
        for output in cell.outputs:
            if "ename" in output and "raises-exception" not in cell.metadata.get("tags", []):
                advice = "\nThat is the site's copy. Give --from your whole folder." * lesson.kept
                raise Refusal(
                    f"{lesson.path.name} stopped in code cell {number}, at {output.ename}: "
                    f"{output.evalue}\n{textwrap.indent(cell.source, '    ')}{advice}"
                )
