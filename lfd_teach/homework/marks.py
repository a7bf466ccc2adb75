"""Keeps each mark with the answer that it was given for.

nbgrader's gradebook knows a mark only by student and question. So whatever a marker enters there
is copied to the file that was on show, under a digest of the answer. The gradebook is then filled
from the files: with the marks that fit today's answers, and no others.
"""

import json
import time
from contextlib import suppress
from dataclasses import replace

from nbformat import NotebookNode
from nbgrader.api import Gradebook, MissingEntry, SubmittedNotebook
from nbgrader.utils import is_solution, is_task

from lfd_teach.files import digest, read_notebook
from lfd_teach.homework.cells import with_id
from lfd_teach.homework.course import Assignment
from lfd_teach.homework.questions import Question, error_of, questions_in
from lfd_teach.homework.records import Mark, Record


def keep_marks(assignment: Assignment, records: list[Record]) -> None:
    """Store what the markers have entered, and enter it wherever else it belongs."""
    with assignment.gradebook() as gradebook:
        entries = [(r, entry) for r in records if (entry := entry_of(gradebook, assignment, r))]
        edits = []
        for record, entry in entries:
            if record.entered is None:
                _adopt(assignment, record, entry)
            for before in record.entered or []:
                if (now := _as_it_stands(entry, before)) != before:
                    edits.append((record, before, now))
        for record, before, now in edits:
            for partner in _partners(record, records):
                if before in (partner.entered or []):
                    partner.shown.keep(now)
        for record, _, now in edits:  # last, so that a member's own mark beats the group's
            record.shown.keep(now)
        for record, entry in entries:
            record.save(assignment)  # first, so that an interruption loses no mark
            enter_marks(record, entry, record.entered or [])
            gradebook.db.commit()
            record.save(assignment)


def entry_of(gradebook: Gradebook, assignment: Assignment, record: Record) -> SubmittedNotebook:
    """Return the record's notebook in the gradebook, or None if it has none."""
    with suppress(MissingEntry):
        return gradebook.find_submission_notebook(assignment.name, assignment.name, record.key)


def enter_marks(record: Record, entry: SubmittedNotebook, answers: list[Mark]) -> None:
    """Give each answer the latest mark that it has had. A changed one waits for the marker."""
    grades, comments = _by_name(entry.grades), _by_name(entry.comments)
    record.entered = []
    for answer in answers:
        grade = grades[answer.question]
        same = [mark for mark in record.marks(answer.question) if mark.answer == answer.answer]
        if same:
            record.shown.keep(same[-1])
            mark = same[-1].rescaled(grade.max_score)
        else:
            waits = grade.auto_score is None or bool(record.earlier_mark(answer.question))
            no_comments = dict.fromkeys(answer.comments)
            mark = Mark(answer.question, answer.answer, grade.max_score, no_comments, waits=waits)
        grade.manual_score, grade.extra_credit = mark.score, mark.extra
        grade.needs_manual_grade = mark.score is None and (mark.waits or grade.auto_score is None)
        for name, comment in mark.comments.items():
            comments[name].manual_comment = comment
        record.entered.append(replace(mark, waits=grade.needs_manual_grade))


def unmarked(notebook: NotebookNode) -> list[Mark]:
    """Return an empty mark for each answer in a graded notebook."""
    return [
        Mark(
            question.name, _digest(question), question.graded.metadata.nbgrader.points,
            dict.fromkeys(_comment_boxes(question)), waits=False,
        )
        for question in questions_in(notebook)
    ]  # fmt: skip


def _digest(question: Question) -> str:
    """Return a digest of what a marker judges: the student's cells, and whether they passed."""
    work = [with_id(cell.source, "").split() for cell in (*question.added, *question.answers)]
    return digest(json.dumps([work, error_of(question.graded) is None]).encode())


def _comment_boxes(question: Question) -> list[str]:
    cells = *question.answers, question.graded
    return [c.metadata.nbgrader.grade_id for c in cells if is_solution(c) or is_task(c)]


def _as_it_stands(entry: SubmittedNotebook, entered: Mark) -> Mark:
    grade, comments = _by_name(entry.grades)[entered.question], _by_name(entry.comments)
    return replace(
        entered, score=grade.manual_score, extra=grade.extra_credit, time=time.time(),
        waits=grade.needs_manual_grade and grade.manual_score is None,
        comments={name: comments[name].manual_comment for name in entered.comments},
    )  # fmt: skip


def _partners(record: Record, records: list[Record]) -> list[Record]:
    """Return the other members of a group whose file is on show."""
    return [
        other
        for other in records
        if other is not record and other.entered and other.shown.is_shared_with(record.shown)
    ]


def _adopt(assignment: Assignment, record: Record, entry: SubmittedNotebook) -> None:
    """Take over the marks of a record of format 1 or 2, which only the gradebook holds."""
    autograded, grades = assignment.file("autograded", record.key), _by_name(entry.grades)
    record.graded, record.entered = record.submitted, []
    for answer in unmarked(read_notebook(autograded)) if autograded.exists() else []:
        grade, mark = grades[answer.question], _as_it_stands(entry, answer)
        if mark.score is not None and grade.needs_manual_grade:  # flagged as for an earlier answer
            record.shown.keep(replace(mark, answer=""))
            answer = mark
        record.entered.append(replace(answer, waits=mark.waits))


def _by_name(rows: list) -> dict:
    return {row.name: row for row in rows}
