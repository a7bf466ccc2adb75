"""Changes to a master's text: a term's variant, and headings that follow the points."""

import re
from collections.abc import Iterator

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_task

from lfd_aides.checks import variant
from lfd_aides.figures import Slider
from lfd_teach.errors import Refusal

_NUMBER = r"\d+(?:\.\d+)?"
_SEEDING = re.compile(
    r"""(\b(?:my_\w+|check_\w+|variant)\([^()]*?)(?:\(STUDENT_ID, "[\w-]+"\)|\bSTUDENT_ID\b)"""
)
_VARY = re.compile(rf"vary:(\w+):({_NUMBER}):({_NUMBER}):({_NUMBER})")


def vary(master: NotebookNode, word: str) -> list[str]:
    """Give every student other data, and each setting another value. Returns those settings.

    A tag `vary:NAME:LOW:HIGH:STEP` on a question's heading names a setting, which is written
    `NAME = value` wherever that question's text, solution or tests have it.
    """
    for cell in master.cells:
        if cell.cell_type == "code":
            cell.source = _SEEDING.sub(rf'\1(STUDENT_ID, "{word}")', cell.source)
    settings = []
    for number, cells in enumerate(_sections(master)):
        for tag in cells[0].metadata.get("tags", []):
            if tag.startswith("vary:"):
                settings.append(_set_anew(cells, tag, word, number))
    return settings


def _set_anew(cells: list[NotebookNode], tag: str, word: str, number: int) -> str:
    if not (parts := _VARY.fullmatch(tag)) or not float(parts[4]):
        raise Refusal(f"Write the tag {tag} as vary:NAME:LOW:HIGH:STEP.")
    written = re.compile(rf"((?<![A-Za-z0-9]){parts[1]} ?= ?)({_NUMBER})")
    present = {float(found[2]) for cell in cells for found in written.finditer(cell.source)}
    others = sorted(set(Slider.linear_stops(*map(float, parts.groups()[1:]))) - present)
    if len(present) != 1 or not others:
        raise Refusal(
            f"The question with the tag {tag} must write {parts[1]} = one number throughout, and "
            "its range must hold another."
        )
    value = f"{variant(('term', word), f'{number} {tag}').choice(others):g}"
    for cell in cells:
        cell.source = written.sub(rf"\g<1>{value}", cell.source)
    return f"{parts[1]} = {value}"


def add_up_points(notebook: NotebookNode) -> None:
    """Correct the total in the first cell, and the points in each question's heading."""
    for cells in notebook.cells, *list(_sections(notebook))[1:]:
        total = sum(c.metadata.nbgrader.points for c in cells if is_grade(c) or is_task(c))
        stated = rf"{_NUMBER} points?(?=\.?\*\*)"
        if cells is not notebook.cells:
            stated = rf"(?<=\(){_NUMBER} points?(?=\)$)"
        points = f"{total:g} point{'s' * (total != 1)}"
        cells[0].source = re.sub(stated, points, cells[0].source, count=1, flags=re.M)


def starts_a_question(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and cell.source.startswith("## ")


def _sections(notebook: NotebookNode) -> Iterator[list[NotebookNode]]:
    """The cells before the first question, and then those of each question."""
    starts = [n for n, cell in enumerate(notebook.cells) if n == 0 or starts_a_question(cell)]
    for start, stop in zip(starts, [*starts[1:], None], strict=True):
        yield notebook.cells[start:stop]
