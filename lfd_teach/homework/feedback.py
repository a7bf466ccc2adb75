"""A student's feedback page, with a reason for each lost point. nbgrader's shows hidden tests."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Grade, SubmittedNotebook
from nbgrader.utils import is_task

from lfd_aides.checks.seeding import normal_id
from lfd_teach.execute import KERNEL
from lfd_teach.homework.cells import cell_from
from lfd_teach.homework.course import is_test
from lfd_teach.homework.markup import picture, prose, tag, with_tex
from lfd_teach.homework.questions import Question, error_of, missing_module, questions_in
from lfd_teach.homework.rebuild import BLANK, HIDDEN, is_tagged
from lfd_teach.homework.records import Record
from lfd_teach.homework.run import STOPPED

_FOR_STUDENTS = "Feedback: "  # any other message of a hidden test may give the answer away
_RAISE = re.compile(r"^\s*raise NotImplementedError", re.M)
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
body {{font: 17px/1.5 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em}}
h2 {{font-size: 1.1em; margin: 1.8em 0 0.4em; border-top: 1px solid #ccc; padding-top: 0.8em}}
h3 {{font-size: 1em; margin: 1em 0 0.2em}}
pre {{background: #f4f4f4; padding: 0.7em; white-space: pre-wrap; overflow-wrap: anywhere}}
blockquote {{margin: 0; padding: 0 0.9em; border-left: 4px solid #ccc}}
td, th {{padding: 0.1em 0.6em; border-bottom: 1px solid #ccc; text-align: left}}
img {{max-width: 100%}}
samp {{display: block; white-space: pre-wrap; padding: 0 0.7em}}
pre, blockquote, table {{break-inside: avoid}}
h2, h3 {{break-after: avoid}}
</style>
{body}
</html>
"""


@dataclass(frozen=True)
class Page:
    title: str
    body: str

    def as_html(self) -> bytes:
        body = tag("h1", self.title) + self.body
        return _PAGE.format(title=html.escape(self.title), body=body).encode()

    def as_notebook(self) -> bytes:
        one_line = (tag("h1", self.title) + with_tex(self.body)).replace("\n", "&#10;")
        cell = nbformat.v4.new_markdown_cell(f"<div>{one_line}</div>", id="feedback")
        notebook = nbformat.v4.new_notebook(cells=[cell], metadata={"kernelspec": KERNEL})
        return nbformat.writes(notebook).encode()


def ungraded_page(title: str, reason: str) -> Page:
    return Page(title, tag("p", f"This could not be graded, so it has no score. {reason}"))


def graded_page(
    title: str, notebook: NotebookNode, entry: SubmittedNotebook, record: Record | None
) -> Page:
    grades = {grade.name: grade for grade in entry.grades}
    comments = {comment.name: comment.manual_comment for comment in entry.comments}
    pending = sum(points(grade) is None for grade in grades.values())
    summary = f"{score(entry):g} of {entry.max_score:g} points"
    summary += f" so far. Answers still to be marked: {pending}." if pending else "."
    body = tag("p", summary)
    if record and (failed := record.later_failure):
        body += tag("p", f"We graded {record.counting.file}, not {failed.file}. {failed.problem}")
    for question in (questions := questions_in(notebook)):
        grade = grades[question.name]
        is_a_part = sum(other.heading == question.heading for other in questions) > 1
        body += _answer(question, grade, question.heading + f": {question.name}" * is_a_part)
        body += "".join(tag("p", remark) for remark in _remarks(question, grade, record))
        for name in dict.fromkeys(
            c.metadata.nbgrader.grade_id for c in (*question.answers, question.graded)
        ):
            if comments.get(name):
                body += tag("h3", "Comment") + quoted(comments[name])
    return Page(title, body)


def points(grade: Grade) -> float | None:
    """Return the points for one question, or None while it waits for the marker."""
    waits = grade.manual_score is None and (grade.needs_manual_grade or grade.auto_score is None)
    return None if waits else grade.score


def score(entry: SubmittedNotebook) -> float:
    return sum(points(grade) or 0 for grade in entry.grades)


def _answer(question: Question, grade: Grade, heading: str) -> str:
    earned = (
        "not marked yet" if points(grade) is None else f"{grade.score:g} of {grade.max_score:g}"
    )
    shown, work = tag("h2", f"{heading} ({earned})"), question.answers
    for cell in question.given:
        if "my_options(" in cell.source:
            shown += tag("samp", "".join(output.get("text", "") for output in cell.outputs))
    if not is_test(question.graded):
        shown += prose(question.text) + tag("h3", "Your answer") * (not is_task(question.graded))
        work = [*work, *question.added]
    for cell in work:
        if is_tagged(cell, BLANK):
            shown += tag("p", "Left blank.")
        elif cell.cell_type == "code":
            shown += tag("pre", cell.source) + plots(cell)
        else:
            shown += quoted(cell.source)
    return shown


def plots(cell: NotebookNode) -> str:
    """Return the pictures that a cell showed. The only HTML in its outputs is the grader's own."""
    return "".join(
        output.get("data", {}).get("text/html", "") or _png(output) for output in cell.outputs
    )


def _png(output: NotebookNode) -> str:
    png = output.get("data", {}).get("image/png")
    return picture("image/png", png) if png else ""


def quoted(markdown: str) -> str:
    return f"<blockquote>{prose(markdown)}</blockquote>\n"


def _remarks(question: Question, grade: Grade, record: Record | None) -> Iterator[str]:
    for cell in (*question.added, *question.answers):
        if (error := error_of(cell)) and error.ename != "NotImplementedError":
            start = cell.source.strip().splitlines()[0][:60]
            which = "Your cell" if cell in question.answers else f"Your cell that starts “{start}”"
            yield f"{which} did not finish. {_message(error)}"
            if module := missing_module(cell):
                yield f"The grader does not have {module}. Your instructor has been told."
    if is_test(question.graded) and (error := error_of(question.graded)):
        if any(_RAISE.search(a.source) for a in question.answers if not is_tagged(a, BLANK)):
            yield "Your answer still has its `raise` line. It fails there, and goes no further."
        yield _failure(question.graded, error)
        yield from _wrong_id(question, record)
    elif is_test(question.graded):
        yield "Passed."
    for name in question.redefined:
        yield (
            f"You give {name} a new value below its test. The test saw only the one above it, so "
            "put your final answer in the answer's own cell."
        )
    if grade.auto_score is not None and grade.manual_score not in (None, grade.auto_score):
        yield f"Your marker changed this score from {grade.auto_score:g} to {grade.manual_score:g}."
    if grade.extra_credit:
        yield f"Your marker added {grade.extra_credit:g} of extra credit."
    if record and points(grade) is None and record.earlier_mark(question.name):
        yield "This answer or its result changed after it was marked, so it will be marked again."


def _wrong_id(question: Question, record: Record | None) -> Iterator[str]:
    if record and "STUDENT_ID" in question.graded.source:
        typed = record.counting.typed_id
        if normal_id(typed) != normal_id(record.seeding_id):
            said = f"gives STUDENT_ID as {typed}" if typed else "has no STUDENT_ID"
            yield (
                f"Also, your notebook {said}, and your id is {record.seeding_id}. We ran your code "
                f"as {record.seeding_id}, but any number that you typed in was for other data."
            )


def _failure(test: NotebookNode, error: NotebookNode) -> str:
    if error.ename == STOPPED or _failed_in_the_open(test, error):
        return _message(error)
    opening = "The check in your notebook found no fault, but the further tests did."
    if error.evalue.startswith(_FOR_STUDENTS) and error.evalue in cell_from(test).strings:
        return f"{opening} {error.evalue.removeprefix(_FOR_STUDENTS)}"
    if error.ename not in ("AssertionError", "CheckFailed"):
        return f"{opening} On inputs of other sizes or values, it led to this error: {error.ename}."
    return f"{opening} Read the question again, and try your answer on other inputs."


def _failed_in_the_open(test: NotebookNode, error: NotebookNode) -> bool:
    """Whether the line that failed is one that the student was given."""
    hidden = [
        range(test.source.count("\n", 0, m.start()) + 1, test.source.count("\n", 0, m.end()) + 2)
        for m in HIDDEN.finditer(test.source)
    ]
    plain = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(error.traceback))
    if line := re.search(r"^Cell In ?\[\d+\], line (\d+)", plain, re.M):
        return not any(int(line[1]) in lines for lines in hidden)
    # A check's diagnosis comes with no line, so it shows unless a hidden test could have raised it.
    hides_a_check = any(".require()" in m[0] for m in HIDDEN.finditer(test.source))
    return not hidden or (error.ename == "CheckFailed" and not hides_a_check)


def _message(error: NotebookNode) -> str:
    text = error.evalue[:1000]
    return text if error.ename in (STOPPED, "CheckFailed") else f"{error.ename}: {text}"
