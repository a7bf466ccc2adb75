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
from lfd_teach.homework.markup import prose, tag, with_tex
from lfd_teach.homework.questions import Question, error_of, missing_module, questions_in
from lfd_teach.homework.rebuild import HIDDEN
from lfd_teach.homework.records import Record
from lfd_teach.homework.run import STOPPED

_FOR_STUDENTS = "Feedback: "  # any other message of a hidden test may give the answer away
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
    comments = {comment.name: comment.comment for comment in entry.comments}
    pending = sum(points(grade) is None for grade in grades.values())
    summary = f"{entry.score:g} of {entry.max_score:g} points"
    summary += f" so far. Written answers still to be marked: {pending}." if pending else "."
    body = tag("p", summary)
    if record and (failed := record.later_failure):
        body += tag("p", f"We graded {record.counting.file}, not {failed.file}. {failed.problem}")
    for question in questions_in(notebook):
        grade = grades[question.name]
        body += _answer(question, grade)
        body += "".join(tag("p", remark) for remark in _remarks(question, grade, record))
        for name in dict.fromkeys(c.metadata.nbgrader.grade_id for c in question.commented):
            if comments.get(name):
                body += tag("h3", "Comment") + quoted(comments[name])
    return Page(title, body)


def points(grade: Grade) -> float | None:
    return None if grade.auto_score is None and grade.manual_score is None else grade.score


def needs_a_new_look(grade: Grade) -> bool:
    return grade.manual_score is not None and grade.needs_manual_grade


def _answer(question: Question, grade: Grade) -> str:
    score = points(grade)
    earned = "not marked yet" if score is None else f"{score:g} of {grade.max_score:g}"
    shown = tag("h2", f"{question.heading} ({earned})")
    if not is_test(question.graded):
        shown += prose(question.text) + tag("h3", "Your answer") * (not is_task(question.graded))
    for answer in question.answers:
        is_code = answer.cell_type == "code"
        shown += tag("pre", answer.source) + plots(answer) if is_code else quoted(answer.source)
    return shown


def plots(cell: NotebookNode) -> str:
    pictures = (output.get("data", {}).get("image/png") for output in cell.outputs)
    return "".join(
        f'<img alt="The plot that this code draws" src="data:image/png;base64,{html.escape(png)}">'
        for png in pictures
        if png
    )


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
    if is_test(question.graded):
        error = error_of(question.graded)
        yield (
            _wrong_id(question, record) or _failure(question.graded, error) if error else "Passed."
        )
    for name in question.redefined:
        yield (
            f"You give {name} a new value below its test. The test saw only the one above it, so "
            "put your final answer in the answer's own cell."
        )
    if grade.auto_score is not None and grade.manual_score not in (None, grade.auto_score):
        yield f"Your marker changed this score from {grade.auto_score:g} to {grade.manual_score:g}."
    if grade.extra_credit:
        yield f"Your marker added {grade.extra_credit:g} of extra credit."
    if needs_a_new_look(grade):
        yield "This mark was given before the answer or its result changed, and may change too."


def _wrong_id(question: Question, record: Record | None) -> str:
    if not record or "STUDENT_ID" not in question.graded.source:
        return ""
    typed, error = record.counting.typed_id, error_of(question.graded)
    unanswered = any(error_of(answer) for answer in question.answers)
    if normal_id(typed) == normal_id(record.seeding_id) or unanswered or not error:
        return ""
    said = f"gives STUDENT_ID as {typed}" if typed else "has no STUDENT_ID"
    return (
        f"Your notebook {said}, and your id is {record.seeding_id}. This question's data depend on "
        "the id, so you worked on other data than those that are graded."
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
