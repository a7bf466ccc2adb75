"""Makes the students' copy of an assignment, with nothing broken in it and nothing secret."""

import difflib
import io
import logging
import os
import re
import tempfile
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbconvert import NotebookExporter
from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.utils import is_solution

from lfd_teach.errors import Refusal
from lfd_teach.files import digest, read_notebook, write
from lfd_teach.homework.course import Assignment, is_test, name_of
from lfd_teach.homework.grade import require_full_marks
from lfd_teach.homework.marks import keep_marks
from lfd_teach.homework.masters import add_up_points
from lfd_teach.homework.records import load_records
from lfd_teach.homework.watch import Limits

_SECRETS = "SOLUTION", "HIDDEN TESTS", "MARK SCHEME"
_MARKERS = [f"{end} {secret}" for secret in _SECRETS for end in ("BEGIN", "END")]
_MARKED = re.compile(rf"^[^\n]*BEGIN ({'|'.join(_SECRETS)}).*?END \1[^\n]*", re.M | re.S)


def release(assignment: Assignment, due: datetime | None, limits: Limits) -> None:
    master = read_notebook(assignment.master)
    for cell in master.cells:
        _refuse_near_misses(cell)
    require_full_marks(assignment, limits, "Nothing was released")
    keep_marks(assignment, records := load_records(assignment))
    # nbgrader deletes its target first, so let it work on an empty one.
    with tempfile.TemporaryDirectory(dir=assignment.root, prefix=".release") as scratch:
        _generate(assignment, Path(scratch))
        for made in Path(scratch, assignment.name).rglob("*"):
            if made.is_file():
                target = assignment.released.parents[1] / made.relative_to(scratch)
                assignment.replace(target, made.read_bytes())
    handed_out = assignment.released.read_bytes()
    write(assignment.records / "released" / f"{digest(handed_out)}.ipynb", handed_out)
    assignment.set_due(due)
    for record in records:
        autograded = assignment.file("autograded", record.key)
        if autograded.exists() and _tests(read_notebook(autograded)) != _tests(master):
            record.graded_from, record.reason = "", "The tests have changed. Run `grade` again."
    keep_marks(assignment, records)  # which scales them, if a question's points have changed
    print(f"Hand out {assignment.released}")


def _refuse_near_misses(cell: NotebookNode) -> None:
    """nbgrader passes over a mistyped marker, and hands out what it was meant to hide."""
    for line in _MARKED.sub("", cell.source).splitlines():
        text = " ".join(re.findall("[A-Z]+", line.upper()))
        likely = list(_MARKERS)
        if cell.cell_type == "code":
            likely += _SECRETS if "##" in line or line.isupper() else _SECRETS[1:]
        is_near = difflib.get_close_matches(text, likely, cutoff=0.85) or re.match(
            r"(BEGIN|START|END) (OF )?(THE )?(HIDDEN|SOLUTION|MARK SCHEME)", text
        )
        if is_near and (line.lstrip().startswith(("#", "=")) or line.isupper()):
            raise Refusal(
                f"Nothing was released: in the cell {name_of(cell)!r}, {line.strip()!r} is not one "
                "of a pair of markers, so students would see what it should hide. Write them just "
                f"as `### BEGIN HIDDEN TESTS` and `### END HIDDEN TESTS`, or with {_SECRETS[0]}."
            )


def _generate(assignment: Assignment, scratch: Path) -> None:
    log, complaints = logging.Logger("release", logging.ERROR), io.StringIO()
    log.addHandler(logging.StreamHandler(complaints))
    course = CourseDirectory(config=assignment.config)
    course.assignment_id = course.notebook_id = assignment.name
    course.release_directory = scratch.name
    try:
        _Release(course, config=assignment.config, log=log, exporter_class=NotebookExporter).start()
    except NbGraderException as error:
        causes = re.findall(r"^[\w.]*Error: (.*)", complaints.getvalue(), re.M)
        raise Refusal(f"{assignment.master} cannot be released: {[*causes, error][0]}") from None
    blank = read_notebook(made := scratch / assignment.name / assignment.master.name)
    add_up_points(blank)
    for cell in blank.cells:
        if cell.cell_type == "code" and (is_solution(cell) or is_test(cell)):
            # So that Run All goes on past a blank or wrong answer, to the hand-in cell.
            cell.metadata.tags = sorted({*cell.metadata.get("tags", []), "raises-exception"})
        for name in list(cell.get("attachments", {})):  # a model answer's photo outlives its text
            if f"attachment:{name}" not in cell.source + unquote(cell.source):
                del cell.attachments[name]
    nbformat.write(blank, made)


class _Release(GenerateAssignment):
    def init_notebooks(self) -> None:
        """nbgrader would search by a pattern, and so miss a course under "Fall 2027 [A]"."""
        folder = self._format_source(self.coursedir.assignment_id, self.coursedir.student_id)
        self.assignments = {folder: [os.path.join(folder, f"{self.coursedir.notebook_id}.ipynb")]}
        self.notebooks: list[str] = []


def _tests(notebook: NotebookNode) -> list[tuple[float, str]]:
    return [(c.metadata.nbgrader.points, c.source) for c in notebook.cells if is_test(c)]
