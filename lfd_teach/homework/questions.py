"""A notebook that has been graded, cut up by question."""

import re
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution, is_task

from lfd_teach.homework.cells import cell_from
from lfd_teach.homework.course import is_test
from lfd_teach.homework.rebuild import ADDED, BLANK, NOTE, is_tagged

_HEADING = re.compile(r"##+ (.*?)(?: \([\d.]+ points?\))?$", re.M)


@dataclass
class Question:
    graded: NotebookNode  # the cell that holds the points
    heading: str
    text: str  # as we put it, with any rubric
    answers: list[NotebookNode]
    added: list[NotebookNode]  # the student's own cells
    given: list[NotebookNode]  # our code, other than the test
    redefined: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.graded.metadata.nbgrader.grade_id

    @property
    def is_attempted(self) -> bool:
        return bool(self.added) or not all(is_tagged(answer, BLANK) for answer in self.answers)


def questions_in(notebook: NotebookNode) -> list[Question]:
    questions: list[Question] = []
    added: list[NotebookNode] = []
    heading, text, answers, given = "", "", [], []
    follows_a_written_answer = False
    for cell in notebook.cells:
        if is_tagged(cell, NOTE):
            continue
        if is_tagged(cell, ADDED):
            (questions[-1].added if follows_a_written_answer else added).append(cell)
            _note_redefined(questions, cell)
            continue
        if is_solution(cell):
            answers.append(cell)
        elif cell.cell_type == "markdown" and (found := _HEADING.match(cell.source)):
            heading, text = found[1], cell.source[found.end() :]
        elif cell.cell_type == "markdown":
            text += f"\n\n{cell.source}"
        elif not is_test(cell):
            given.append(cell)
        follows_a_written_answer = is_grade(cell) and not is_test(cell)
        if is_grade(cell) or is_task(cell):
            name = cell.metadata.nbgrader.grade_id
            questions.append(Question(cell, heading or name, text, answers, added, given))
            text, answers, added, given = "", [], [], []
    if questions:
        questions[-1].added += added
    return questions


def _note_redefined(earlier: list[Question], added: NotebookNode) -> None:
    """Of a question that failed its test: the names that the test reads and this cell sets anew."""
    for question in (q for q in earlier if is_test(q.graded) and error_of(q.graded)):
        answered = set().union(*(cell_from(answer).defines for answer in question.answers))
        names = answered & cell_from(question.graded).uses & cell_from(added).defines
        question.redefined = sorted({*question.redefined, *names})


def error_of(cell: NotebookNode) -> NotebookNode | None:
    return next((o for o in cell.get("outputs", []) if o.output_type == "error"), None)


def missing_module(cell: NotebookNode) -> str:
    """Also where a check reports that the student's function failed for want of one."""
    error = error_of(cell)
    said = f"{error.ename}: {error.evalue}" if error else ""
    found = re.search(r"ModuleNotFoundError: No module named '(\w+)'", said)
    return found[1] if found else ""
