"""Moves a student's work into a fresh copy of the assignment, so that only our tests count."""

import builtins
import copy
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_solution

from lfd_teach.homework.cells import Cell, Ungradable, cell_from, read_cells, with_id
from lfd_teach.homework.course import is_test
from lfd_teach.site.lessons import SET_UP

HIDDEN = re.compile(r"^[^\n]*BEGIN HIDDEN TESTS.*?END HIDDEN TESTS[^\n]*\n?", re.M | re.S)
ADDED, BLANK, NOTE = "added by the student", "left blank", "note to the marker"  # tags


class Template:
    """The blank assignment with its hidden tests. A place is the index of one of its cells.

    `handed_out` are its earlier copies, whose wording is ours too, and no student's answer.
    """

    def __init__(self, blank: NotebookNode, name: str, handed_out: Iterable[Path] = ()) -> None:
        self.blank = blank
        self.cells = [cell_from(c | {"source": HIDDEN.sub("", c.source)}) for c in blank.cells]
        self.foreign = f"The notebook is not {name}: its questions are different."
        ours = list(self.cells)
        for path in handed_out:
            with suppress(Ungradable):
                ours += read_cells(path.read_bytes())
        self._given = {"", *map(_plain, ours)}
        self._texts = [
            {cell.text} | {c.text for c in ours if c.id and c.id == cell.id} for cell in self.cells
        ]
        self.answers = [place for place, cell in enumerate(blank.cells) if is_solution(cell)]
        self.tests = [place for place, cell in enumerate(blank.cells) if is_test(cell)]

    def recognizes(self, cells: list[Cell]) -> bool:
        """Whether this is our assignment: half of its answers, or of its own text, is here."""
        found = set(self._places(cells).values())
        texts = {cell.text for cell in cells}
        given = [own for place, own in enumerate(self._texts) if place not in self.answers]
        same = sum(bool(own & texts) for own in given)
        return 2 * len(found & set(self.answers)) > len(self.answers) or 2 * same > len(given)

    def fill(self, cells: list[Cell], student_id: str) -> NotebookNode:
        if not self.recognizes(cells):
            raise Ungradable(self.foreign)
        places = self._places(cells)
        answers = self._answers(cells, places)
        added = self._added(cells, places, answers)

        notebook = copy.deepcopy(self.blank)
        filled = [_extra(cell, student_id) for cell in added[-1]]
        for place, cell in enumerate(notebook.cells):
            extras = added[place]
            if place in self.answers:
                parts = [answers[place]] if place in answers else []
                if cell.cell_type == "markdown":  # it may go on in the cells below
                    parts += [extra for extra in extras if extra.kind == "markdown"]
                    extras = [extra for extra in extras if extra.kind == "code"]
                if not parts:
                    cell.metadata.tags = [*cell.metadata.get("tags", []), BLANK]
                source = "\n\n".join(part.source for part in parts) or cell.source
                cell.source = source if cell.cell_type == "code" else _inert(source)
            if cell.cell_type == "code" and student_id and place not in self.tests:
                cell.source = with_id(cell.source, student_id)
            filled += [cell, *(_extra(extra, student_id) for extra in extras)]
        notebook.cells = filled
        return notebook

    def _places(self, cells: list[Cell]) -> dict[Cell, int]:
        """Which of our cells each of the student's began as, by the surest sign that is left."""
        signs: list[Callable[[Cell, int], object]] = [
            lambda cell, place: cell.grade_id and cell.grade_id == self.cells[place].grade_id,
            lambda cell, place: cell.id and cell.id == self.cells[place].id,
            lambda cell, place: place not in self.answers and cell.text in self._texts[place],
            lambda cell, place: place in self.answers and cell.defines & self.cells[place].defines,
            lambda cell, place: (
                self._is_written(place + 1)
                and any(cell.text[:60] == text[:60] for text in self._texts[place])
            ),
        ]
        places: dict[Cell, int] = {}
        for sign in signs:
            for cell in cells:
                matches = (place for place in range(len(self.cells)) if sign(cell, place))
                if cell not in places and (place := next(matches, None)) is not None:
                    places[cell] = place
        return places

    def _answers(self, cells: list[Cell], places: dict[Cell, int]) -> dict[int, Cell]:
        """For each question, the first cell in which the student wrote something."""
        answers = {}
        for cell in cells:
            place = places.get(cell, -1)
            if place in self.answers and place not in answers and self._is_new(cell):
                answers[place] = cell
        return answers

    def _added(
        self, cells: list[Cell], places: dict[Cell, int], answers: dict[int, Cell]
    ) -> dict[int, list[Cell]]:
        """The student's other cells, by the place that they follow. −1 is the top."""
        added = defaultdict(list)
        answer_place = {cell: place for place, cell in answers.items()}
        defined = set(vars(builtins)).union(*(cell.defines for cell in self.cells))
        after = last = -1
        for n, cell in enumerate(cells):
            # No code may slip below an answer that it stood above.
            limit = min(
                (answer_place[later] for later in cells[n + 1 :] if later in answer_place),
                default=len(self.cells),
            )
            place = places.get(cell)
            last = last if place is None else place
            if cell in answer_place or after < last < limit:
                after = last
            is_added = cell not in answer_place and self._is_added(cell, place)
            if is_added and cell.kind == "markdown":
                added[last + 1 if self._is_written(last + 1) else last].append(cell)
            elif is_added:
                # A helper that was written last, below the answer that needs it, moves up.
                needs = [p for p, a in answers.items() if a.uses & (cell.defines - defined)]
                added[min(after, limit - 1, *(p - 1 for p in needs))].append(cell)
            defined |= cell.defines
        return added

    def _is_added(self, cell: Cell, place: int | None) -> bool:
        """An edit to a cell that we gave is kept beside it, if it may be part of an answer."""
        if place is None:
            return self._is_new(cell)
        may_answer = cell.kind == "code" or place in self.answers or self._is_written(place + 1)
        return may_answer and place not in self.tests and self._is_new(cell)

    def _is_written(self, place: int) -> bool:
        return place in self.answers and self.cells[place].kind == "markdown"

    def _is_new(self, cell: Cell) -> bool:
        return _plain(cell) not in self._given and not cell.source.startswith(SET_UP)


def is_tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def _plain(cell: Cell) -> str:
    return " ".join(with_id(cell.source, "").split())


def _extra(cell: Cell, student_id: str) -> NotebookNode:
    metadata = {"tags": [ADDED]}
    if cell.kind == "markdown":
        return nbformat.v4.new_markdown_cell(_inert(cell.source), metadata=metadata)
    source = with_id(cell.source, student_id) if student_id else cell.source
    return nbformat.v4.new_code_cell(source, metadata=metadata)


def _inert(markdown: str) -> str:
    """nbgrader's form would run a student's HTML. After a zero-width space, a tag is only text."""
    return re.sub(r"<(?=[A-Za-z/!?])", "<\u200b", markdown)
