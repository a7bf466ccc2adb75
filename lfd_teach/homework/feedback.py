"""A student's feedback page. nbgrader's own would show the hidden tests."""

import html
import re
from collections.abc import Iterator, Mapping

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution, is_task

from lfd_teach.homework.course import is_test
from lfd_teach.homework.rebuild import HIDDEN
from lfd_teach.homework.run import STOPPED

_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title>
<style>
body {{font: 17px/1.5 system-ui, sans-serif; max-width: 46em; margin: 2em auto; padding: 0 1em}}
h2 {{font-size: 1.1em; margin: 1.8em 0 0.4em; border-top: 1px solid #ccc; padding-top: 0.8em}}
pre {{background: #f4f4f4; padding: 0.7em; white-space: pre-wrap; overflow-wrap: anywhere}}
</style>
<h1>{title}</h1>
{body}
</html>
"""


def page(title: str, summary: str, questions: str = "") -> str:
    return _PAGE.format(title=html.escape(title), body=_tag("p", summary) + questions)


def questions(
    notebook: NotebookNode, scores: Mapping[str, float | None], comments: Mapping[str, str]
) -> str:
    """Each question's points, the student's own answer, and what the check or the marker said."""
    sections, answers, heading = [], [], ""
    for cell in notebook.cells:
        if is_solution(cell):
            answers.append(cell)
        elif "tags" not in cell.metadata and (found := re.match(r"##+ (.*)", cell.source)):
            heading = (
                re.sub(r" \([\d.]+ points?\)", "", found[1])
                if cell.cell_type != "code"
                else heading
            )
        if is_grade(cell) or is_task(cell):
            name, points = cell.metadata.nbgrader.grade_id, cell.metadata.nbgrader.points
            score = "not marked yet" if scores[name] is None else f"{scores[name]:g} of {points:g}"
            sections.append(_tag("h2", f"{heading or name} ({score})"))
            sections += [_tag("pre", answer.source.replace("\u200b", "")) for answer in answers]
            sections += [_tag("p", remark) for remark in _remarks(answers, cell, comments)]
            answers = []
    return "".join(sections)


def error_of(cell: NotebookNode) -> NotebookNode | None:
    return next((o for o in cell.get("outputs", []) if o.output_type == "error"), None)


def _remarks(
    answers: list[NotebookNode], graded: NotebookNode, comments: Mapping[str, str]
) -> Iterator[str]:
    for answer in answers:
        if (error := error_of(answer)) and error.ename != "NotImplementedError":
            yield f"Your cell did not finish. {_message(error)}"
    if is_test(graded):
        error = error_of(graded)
        if error is None:
            yield "Passed."
        elif error.ename == STOPPED or _failed_in_the_open(graded, error):
            yield _message(error)
        else:
            yield (
                "It passed the check in your notebook, but not the further tests. Read the "
                "question again, and try your answer on other inputs."
            )
    for name in dict.fromkeys(cell.metadata.nbgrader.grade_id for cell in (*answers, graded)):
        if comments.get(name):
            yield f"Comment: {comments[name]}"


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


def _tag(name: str, text: str) -> str:
    return f"<{name}>{html.escape(text)}</{name}>\n"
