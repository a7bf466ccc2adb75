"""A course folder in nbgrader's layout."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import nbformat
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock, Timeout
from nbgrader import utils
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.preprocessors import OverwriteCells
from sqlalchemy import create_engine, inspect
from traitlets.config import Config, PyFileConfigLoader

from lfd_teach.errors import Refusal
from lfd_teach.files import assignments_in, digest, read_notebook, write
from lfd_teach.homework.masters import vary

_CONFIG = "nbgrader_config.py"
_SETTINGS = """# Settings for nbgrader's own tools. Run them from this folder.
c = get_config()  # noqa: F821
c.CourseDirectory.course_id = "learning-aides"
"""
_GUARDS = {
    "GenerateFeedback.exporter_class": """
# nbgrader's own feedback pages show the hidden tests. To get them, comment out the last line.
c = get_config()  # noqa: F821
c.GenerateFeedback.exporter_class = "lfd_teach.homework.form.OurPage"
""",
    "Autograde.exporter_class": """
# nbgrader's own Autograde would drop answers, and its Generate would skip the checks of `release`.
c = get_config()  # noqa: F821
c.Autograde.exporter_class = "lfd_teach.homework.form.Disabled"
c.GenerateAssignment.exporter_class = "lfd_teach.homework.form.Disabled"
# Formulas that need no network, and pictures that fit the page.
c.HTMLExporter.filters = {"markdown2html": "lfd_teach.homework.markup.prose"}
""",
}


def init(root: Path, masters: Path, variant: str | None = None) -> None:
    found = [path.parent for path in assignments_in(masters).values()]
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
        (root / _CONFIG).write_text(_SETTINGS + "".join(_GUARDS.values()), encoding="utf-8")


def sources_of(root: Path | None) -> Path:
    """Return the folder with a course's masters or, with no course, a clone's."""
    sources = root / "source" if root else Path("assignments")
    if not sources.is_dir():
        raise Refusal(f"{sources} does not exist. Give a COURSE that `homework init` has made.")
    return sources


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
        known = assignments_in(sources)
        if not known:
            raise Refusal(f"{root} is not a course folder. Make one with: lfd-aides homework init")
        if name not in known:
            raise Refusal(f"{root} has no source/{name}/{name}.ipynb. It has {', '.join(known)}.")
        self.master = known[name]
        self.released = self.root / self.course.release_directory / name / self.master.name
        self.records = self.root / "records" / name
        self.roster = self.records / "roster.csv"

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Keep other commands out of the course, and bring its settings up to date."""
        try:
            lock = FileLock(self.root / ".lock").acquire(timeout=0)
        except Timeout:
            raise Refusal(f"Another command is at work in {self.root}. Let it finish.") from None
        with lock:
            path = self.root / _CONFIG
            old = path.read_bytes() if path.exists() else _SETTINGS.encode()
            new = old.replace(b"homework.button.", b"homework.form.")
            new += "".join(
                text for key, text in _GUARDS.items() if key.encode() not in new
            ).encode()
            if new != old:
                self.replace(path, new)
                print(f"Updated {path}, so that nbgrader's form does no harm. Restart its Jupyter.")
            yield

    def handed_out(self) -> list[Path]:
        """Return each copy that students may have. Before format 3, only replaced/ kept them."""
        replaced = self.root / "replaced" / self.released.parent.relative_to(self.root)
        return [*self.records.glob("released/*.ipynb"), *replaced.glob("*.ipynb")]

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

    def blank(self) -> nbformat.NotebookNode:
        """Return the students' copy, with its hidden tests put back."""
        self.require_released()
        master, blank = read_notebook(self.master), read_notebook(self.released)
        quiet = logging.Logger("quiet", logging.ERROR)
        blank, _ = OverwriteCells(log=quiet).preprocess(blank, self.resources())
        if _tests(master) != _tests(blank):
            raise Refusal(
                f"The tests or points of {self.master} have changed since it was released. "
                "Run `lfd-aides homework release` again, and then grade."
            )
        return blank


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


def name_of(cell: nbformat.NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id", cell.source[:40])


def gradebook_time(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(tzinfo=None)
