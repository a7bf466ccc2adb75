"""A master's questions, a term's variant of them, and the totals and list that follow from them."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from lfd_aides.checks import variant
from lfd_aides.figures import Slider
from lfd_teach.errors import Refusal

_NUMBER = r"\d+(?:\.\d+)?"
_SEEDING = re.compile(
    r"""(\b(?:my_\w+|check_\w+|variant)\([^()]*?)(?:\(STUDENT_ID, "[\w-]+"\)|\bSTUDENT_ID\b)"""
)
_VARY = re.compile(rf"vary:(\w+):({_NUMBER}):({_NUMBER}):({_NUMBER})")
_HEADING = re.compile(
    rf"## (?:(?:Question )?(\d+)(?:[.:] +| +(?=\()|$))?(.*?) *(?:\({_NUMBER} points?\))? *$", re.M
)
_ABOUT = re.compile(r"^\*(?:(.+?)\. )?About (\d+) minutes\.(?: Needs (.+?)\.?)?\*$", re.M)
_ASKED = re.compile(r"""def (\w+)|(\w+) = (?:None|"")$""", re.M)
HAND_IN = "hand-in"  # the tag of the last two cells


@dataclass
class Question:
    """A `## ` section with points. `before` is every earlier cell that is in no question."""

    number: int
    title: str
    cells: list[NotebookNode]
    before: list[NotebookNode]
    topic: str
    minutes: int | None
    needs: str


def questions_of(master: NotebookNode) -> list[Question]:
    """Numbered as their headings are, or from 1 if those are not all numbered differently."""
    questions: list[Question] = []
    before: list[NotebookNode] = []
    for cells in _sections(master):
        heading = starts_a_question(cells[0]) and _HEADING.match(cells[0].source)
        if not heading or not points_of(cells):
            before = before + cells
            continue
        about = _ABOUT.search(cells[0].source)
        topic, minutes, needs = about.groups("") if about else ("", "", "")
        number, stated = int(heading[1] or 0), int(minutes) if minutes else None
        questions.append(Question(number, heading[2], cells, before, topic, stated, needs))
    if len({question.number for question in questions} - {0}) < len(questions):
        for number, question in enumerate(questions, start=1):
            question.number = number
    return questions


def role(cell: NotebookNode) -> dict[str, Any]:
    """What nbgrader's Create Assignment panel says of a cell."""
    return cell.metadata.get("nbgrader", {})


def points_of(cells: Iterable[NotebookNode]) -> float:
    roles = map(role, cells)
    return sum(r.get("points", 0) for r in roles if r.get("grade") or r.get("task"))


def answer_name(cell: NotebookNode) -> str:
    """The function or variable that an answer cell's first line asks for, or ""."""
    found = cell.cell_type == "code" and role(cell).get("solution") and _ASKED.match(cell.source)
    return found[1] or found[2] if found else ""


def vary(master: NotebookNode, word: str) -> list[str]:
    """Give every student other data, and each setting another value. Returns those settings.

    A tag `vary:NAME:LOW:HIGH:STEP` on a question's heading names a setting, which is written
    `NAME = value` wherever that question's text, solution or tests have it.
    """
    if not re.fullmatch(r"[\w-]+", word):
        raise Refusal(f"A variant is one word of letters, digits and dashes, and not {word!r}.")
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
    """Correct the first cell's total, each heading's points, and the hand-in cell's list."""
    for cells in notebook.cells, *list(_sections(notebook))[1:]:
        total = points_of(cells)
        stated = rf"{_NUMBER} points?(?=\.?\*\*)"
        if cells is not notebook.cells:
            stated = rf"(?<=\(){_NUMBER} points?(?=\)$)"
        points = f"{total:g} point{'s' * (total != 1)}"
        cells[0].source = re.sub(stated, points, cells[0].source, count=1, flags=re.M)
    for cell in notebook.cells:
        if is_hand_in(cell) and cell.cell_type == "code":
            cell.source = _hand_in_code(notebook)


def add_hand_in(notebook: NotebookNode) -> None:
    """End it with the cell that tells a student what is still blank."""
    text = (
        "## Ready to hand in?\n\nSave the notebook, and run this cell. It lists what is still "
        "blank. It does not say whether an answer is right."
    )
    notebook.cells += [
        new_markdown_cell(text, id="hand_in_text", metadata={"tags": [HAND_IN]}),
        new_code_cell(_hand_in_code(notebook), id="hand_in", metadata={"tags": [HAND_IN]}),
    ]


def _hand_in_code(notebook: NotebookNode) -> str:
    """An answer is listed by its name if no other has that name, and otherwise by its cell."""
    names = Counter(map(answer_name, notebook.cells))

    def entry(cell: NotebookNode) -> str:
        if (name := answer_name(cell)) and names[name] == 1:
            return name
        return f"{'code' if cell.cell_type == 'code' else 'text'}:{role(cell).get('grade_id')}"

    lines = ["from lfd_aides.checks.homework import ready_to_hand_in", ""]
    lines += ["ready_to_hand_in(", "    globals(),"]
    for question in questions_of(notebook):
        answers = " ".join(entry(cell) for cell in question.cells if role(cell).get("solution"))
        lines.append(f"    {json.dumps(f'{question.number} {answers}')},")
    return "\n".join([*lines, ")"])


def is_hand_in(cell: NotebookNode) -> bool:
    return HAND_IN in cell.metadata.get("tags", [])


def starts_a_question(cell: NotebookNode) -> bool:
    return cell.cell_type == "markdown" and cell.source.startswith("## ")


def _sections(notebook: NotebookNode) -> Iterator[list[NotebookNode]]:
    """The cells before the first heading, and then those under each, up to the hand-in cells."""
    cells = [cell for cell in notebook.cells if not is_hand_in(cell)]
    starts = [n for n, cell in enumerate(cells) if n == 0 or starts_a_question(cell)]
    for start, stop in zip(starts, [*starts[1:], None], strict=False):
        yield cells[start:stop]
