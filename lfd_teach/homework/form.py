"""Makes nbgrader's form true and harmless. The course's nbgrader_config.py names these classes."""

from pathlib import Path
from typing import Any

import nbformat
from nbconvert import Exporter
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException
from traitlets import default

from lfd_teach.files import write
from lfd_teach.homework.course import Assignment
from lfd_teach.homework.feedback import graded_page
from lfd_teach.homework.marks import entry_of
from lfd_teach.homework.records import Record, load_records


def introduce(assignment: Assignment, gradebook: Gradebook, record: Record, name: str) -> None:
    """Give the form a student's name, and the time stamp by which it knows graded work."""
    stamp = assignment.file("submitted", record.key).with_name("timestamp.txt")
    entry = entry_of(gradebook, assignment, record)
    if entry and record.graded_from and not record.reason:
        write(stamp, f"{entry.assignment.timestamp} UTC".encode())
    else:
        stamp.unlink(missing_ok=True)
    last, first = name.split(",", 1) if "," in name else name.rpartition(" ")[::-2]
    gradebook.update_or_create_student(record.key, first_name=first.strip(), last_name=last)


class Disabled(Exporter):
    """Stops one of nbgrader's converters before it has touched anything."""

    def __init__(self, **_: Any) -> None:
        raise NbGraderException(
            "Nothing was changed. In this course, run `lfd-aides homework release` to generate an "
            "assignment, and `lfd-aides homework grade` to grade it."
        )


class OurPage(Exporter):
    """What Generate Feedback writes. nbgrader's own page shows the hidden tests."""

    @default("file_extension")
    def _html(self) -> str:
        return ".html"

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, Any]:
        names = resources["nbgrader"]
        assignment, student = names["assignment"], names["student"]
        record = None
        if Path("records", assignment, f"{student}.json").exists():  # nbgrader works in the course
            (record,) = load_records(Assignment(Path.cwd(), assignment), student)
        with Gradebook(names["db_url"]) as gradebook:
            entry = gradebook.find_submission_notebook(names["notebook"], assignment, student)
            title, notebook = f"{assignment}: {student}", nbformat.read(filename, 4)
            page = graded_page(title, notebook, entry, record)
        return page.as_html().decode(), self._init_resources(resources)
