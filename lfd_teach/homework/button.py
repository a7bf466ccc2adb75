"""What nbgrader's Generate Feedback writes in our courses. Its own page shows the hidden tests."""

from pathlib import Path
from typing import Any

import nbformat
from nbconvert import Exporter
from nbgrader.api import Gradebook
from traitlets import default

from lfd_teach.homework.course import Assignment
from lfd_teach.homework.feedback import graded_page
from lfd_teach.homework.records import load_records


class OurPage(Exporter):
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
