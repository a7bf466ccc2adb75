"""A course folder in nbgrader's layout, and the students' copy of an assignment."""

import io
import logging
import os
import re
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import nbformat
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from nbgrader import utils
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.preprocessors import OverwriteCells
from sqlalchemy import create_engine, inspect
from traitlets.config import Config, PyFileConfigLoader

from lfd_teach.errors import Refusal
from lfd_teach.files import digest, read_notebook, write
from lfd_teach.homework.masters import add_up_points, vary

_CONFIG = "nbgrader_config.py"
_SETTINGS = """# Settings for nbgrader's own tools. Run them from this folder.
c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "learning-aides"
"""
_OUR_FEEDBACK = """
# nbgrader's own feedback pages show the hidden tests. To get them, comment out the last line.
c = get_config()  # noqa: F821
c.GenerateFeedback.exporter_class = "lfd_teach.homework.button.OurPage"
"""


def init(root: Path, masters: Path, variant: str | None = None) -> None:
    found = sorted(p.parent for p in masters.glob("*/*.ipynb") if p.stem == p.parent.name)
    if not found:
        raise Refusal(
            f"{masters} holds no master such as hw1/hw1.ipynb. The masters are not installed with "
            "the package: give --from the assignments folder of a clone of the project."
        )
    for master in found:
        copy = root / "source" / master.name
        if copy.exists():
            print(f"Kept your {copy}" + ", as it is. A variant needs a new COURSE." * bool(variant))
            continue
        name, settings = f"{master.name}.ipynb", []
        if variant:
            varied = read_notebook(master / name)
            settings = ["new data", *vary(varied, variant)]
        shutil.copytree(master, copy, ignore=shutil.ignore_patterns(".*"))
        if variant:
            nbformat.write(varied, copy / name)
        print(f"Made {copy / name}", *settings, sep=", ")
    if not (root / _CONFIG).exists():
        (root / _CONFIG).write_text(_SETTINGS + _OUR_FEEDBACK, encoding="utf-8")


class Assignment:
    """One notebook, COURSE/source/NAME/NAME.ipynb, and the places that follow from it."""

    def __init__(self, root: Path, name: str) -> None:
        self.root, self.name = root.resolve(), name
        self.config = Config()
        if (self.root / _CONFIG).exists():
            self.config = PyFileConfigLoader(str(self.root / _CONFIG)).load_config()
        self.config.CourseDirectory.root = str(self.root)
        self.course = CourseDirectory(config=self.config)
        sources = self.root / self.course.source_directory
        known = sorted(p.stem for p in sources.glob("*/*.ipynb") if p.stem == p.parent.name)
        if not known:
            raise Refusal(f"{root} is not a course folder. Make one with: lfd-aides homework init")
        if name not in known:
            raise Refusal(f"{root} has no source/{name}/{name}.ipynb. It has {', '.join(known)}.")
        self.master = sources / name / f"{name}.ipynb"
        self.released = self.root / self.course.release_directory / name / self.master.name
        self.records = self.root / "records" / name
        self.roster = self.records / "roster.csv"

    def guard_hidden_tests(self) -> None:
        """For a course whose settings do not yet say what Generate Feedback writes."""
        path = self.root / _CONFIG
        settings = path.read_bytes() if path.exists() else _SETTINGS.encode()
        if b"GenerateFeedback.exporter_class" not in settings:
            self.replace(path, settings + _OUR_FEEDBACK.encode())
            print(f"Added to {path}, so that Generate Feedback shows no hidden test.")

    def kept(self, content_digest: str) -> Path:
        """Where each notebook that was ever handed in stays."""
        return self.records / "files" / f"{content_digest}.ipynb"

    def file(self, stage: str, key: str, suffix: str = ".ipynb") -> Path:
        """A student's file at one of nbgrader's stages: submitted, autograded or feedback."""
        folder = getattr(self.course, f"{stage}_directory")
        return Path(self.course.format_path(folder, key, self.name), self.name + suffix)

    def gradebook(self) -> Gradebook:
        _start_gradebook(self.course.db_url)
        return Gradebook(self.course.db_url, self.course.course_id)

    def resources(self, key: str = "") -> dict[str, dict[str, str]]:
        """What nbgrader's preprocessors need to find a notebook in the gradebook."""
        names = {"assignment": self.name, "notebook": self.name, "student": key}
        return {"nbgrader": names | {"db_url": self.course.db_url}}

    def replace(self, path: Path, content: bytes) -> None:
        """Write a file. What stood there may hold someone's work, so it moves to replaced/."""
        if path.exists():
            if path.read_bytes() == content:
                return
            self.set_aside(path)
        write(path, content)

    def set_aside(self, path: Path) -> None:
        old, kept = path.read_bytes(), self.root / "replaced" / path.relative_to(self.root)
        write(kept.with_stem(f"{path.stem}-{digest(old)[:8]}"), old)

    def release(self, due: datetime | None = None) -> None:
        read_notebook(self.master)
        _start_gradebook(self.course.db_url)
        log, complaints = logging.Logger("release", logging.ERROR), io.StringIO()
        log.addHandler(logging.StreamHandler(complaints))
        # nbgrader deletes its target first, so let it work on an empty one.
        with tempfile.TemporaryDirectory(dir=self.root, prefix=".release") as scratch:
            course = CourseDirectory(config=self.config)
            course.assignment_id = course.notebook_id = self.name
            course.release_directory = Path(scratch).name
            try:
                _Release(course, config=self.config, log=log).start()
            except NbGraderException as error:
                causes = re.findall(r"^[\w.]*Error: (.*)", complaints.getvalue(), re.M)
                raise Refusal(f"{self.master} cannot be released: {[*causes, error][0]}") from None
            blank = read_notebook(made := Path(scratch, self.name, self.master.name))
            add_up_points(blank)
            nbformat.write(blank, made)
            for made in Path(scratch, self.name).rglob("*"):
                if made.is_file():
                    self.replace(
                        self.released.parents[1] / made.relative_to(scratch), made.read_bytes()
                    )
        self.set_due(due)
        print(f"Hand out {self.released}")

    def set_due(self, due: datetime | None) -> None:
        if due:
            with self.gradebook() as gradebook:
                gradebook.update_or_create_assignment(self.name, duedate=gradebook_time(due))

    def require_released(self) -> None:
        try:
            if self.released.exists():
                with self.gradebook() as gradebook:
                    gradebook.find_notebook(self.name, self.name)
                return
        except MissingEntry:
            pass
        raise Refusal(f"{self.name} has not been released. First run: lfd-aides homework release")

    def notebooks(self) -> tuple[nbformat.NotebookNode, nbformat.NotebookNode]:
        """The master, and the blank copy with its hidden tests put back."""
        self.require_released()
        master, blank = read_notebook(self.master), read_notebook(self.released)
        quiet = logging.Logger("quiet", logging.ERROR)
        blank, _ = OverwriteCells(log=quiet).preprocess(blank, self.resources())
        if _tests(master) != _tests(blank):
            raise Refusal(
                f"The tests or points of {self.master} have changed since it was released. "
                "Run `lfd-aides homework release` again, and then grade."
            )
        return master, blank


class _Release(GenerateAssignment):
    def init_notebooks(self) -> None:
        """nbgrader would search by a pattern, and so miss a course under "Fall 2027 [A]"."""
        folder = self._format_source(self.coursedir.assignment_id, self.coursedir.student_id)
        self.assignments = {folder: [os.path.join(folder, f"{self.coursedir.notebook_id}.ipynb")]}
        self.notebooks: list[str] = []


def _start_gradebook(url: str) -> None:
    """Stamp a new gradebook with nbgrader's version.

    nbgrader would ask the `alembic` program, which takes seconds and need not be on the PATH.
    """
    engine = create_engine(url)
    with engine.begin() as connection:
        if not inspect(connection).get_table_names():
            MigrationContext.configure(connection).stamp(ScriptDirectory(ALEMBIC_DIR), "head")
    engine.dispose()


def _tests(notebook: nbformat.NotebookNode) -> list[tuple[str, float, str]]:
    return [
        (
            cell.metadata.nbgrader.grade_id,
            cell.metadata.nbgrader.points,
            cell.source * is_test(cell),
        )
        for cell in notebook.cells
        if utils.is_grade(cell)
    ]


def is_test(cell: nbformat.NotebookNode) -> bool:
    return utils.is_grade(cell) and not utils.is_solution(cell) and cell.cell_type == "code"


def gradebook_time(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)
