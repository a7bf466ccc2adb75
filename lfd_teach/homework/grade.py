"""Collects a download into the course folder, and grades whatever is not yet up to date."""

import json
import logging
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import astuple
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import nbformat
from joblib import cpu_count
from nbformat import NotebookNode
from nbgrader.preprocessors import SaveAutoGrades
from nbgrader.utils import is_locked, is_solution
from tqdm import tqdm

from lfd_teach.errors import Refusal
from lfd_teach.homework import report
from lfd_teach.homework.cells import Ungradable, cell_from, read_cells, typed_id
from lfd_teach.homework.course import Assignment, digest, gradebook_time, is_test, write
from lfd_teach.homework.downloads import File, files_by_student
from lfd_teach.homework.feedback import error_of
from lfd_teach.homework.rebuild import Template
from lfd_teach.homework.records import Record, key_for, load_records
from lfd_teach.homework.roster import match, read_roster
from lfd_teach.homework.run import Limits, run


def grade(
    assignment: Assignment,
    download: Path,
    roster: Path | None,
    due: datetime | None,
    limits: Limits,
    jobs: int | None,
) -> None:
    master, blank = assignment.notebooks()
    template = Template(blank, assignment.name)
    if roster:
        read_roster(roster)  # refuse a bad one before anything is changed
    _collect(assignment, template, download, roster)
    if roster:
        assignment.replace(assignment.records / "roster.csv", roster.read_bytes())
    assignment.set_due(due)

    records = load_records(assignment)
    students = match(records, report.roster_of(assignment))
    rules = [[(c.source, c.metadata) for c in blank.cells], astuple(limits), version("lfd-aides")]
    waiting = []
    for record in records:
        listed = students.get(record.key)
        seeding_id = (listed and listed.id) or record.typed_id
        submitted = assignment.file("submitted", record.key)
        content = record.unreadable or digest(submitted.read_bytes())
        graded_from = digest(json.dumps([rules, content, seeding_id]).encode())
        has_result = record.reason or assignment.file("autograded", record.key).exists()
        if record.graded_from != graded_from or not has_result:
            record.graded_from, record.seeding_id, record.reason = "", seeding_id, ""
            record.save(assignment)
            waiting.append((record, graded_from))
    if waiting:
        _require_full_marks(assignment, master, limits)
        _grade_all(assignment, template, waiting, limits, jobs or cpu_count())
    report.write_reports(assignment)


def _collect(
    assignment: Assignment, template: Template, download: Path, roster: Path | None
) -> None:
    """Copy each student's newest file, byte for byte, to nbgrader's submitted folder."""
    known = {record.key.casefold(): record for record in load_records(assignment)}
    with files_by_student(download, assignment.name, ignore=roster) as students:
        for files in students:
            file = next((f for f in files if not _is_other_notebook(f, template)), files[0])
            if files[0].is_notebook and not file.is_notebook:
                file = files[0]
            key = key_for(file.name, file.lms_id)
            record = Record(
                key, file.name, file.lms_id, str(file.path), str(download.resolve()),
                file.upload, file.time, file.late,
                other_files=[f.path.name for f in files if f is not file and f.is_notebook],
            )  # fmt: skip
            if old := known.get(key.casefold()):
                if old.download != record.download and (old.upload, old.time) > (
                    file.upload,
                    file.time,
                ):
                    continue
                record.key, record.graded_from = old.key, old.graded_from
                record.seeding_id, record.reason = old.seeding_id, old.reason
            try:
                content = file.read()
            except Ungradable as reason:
                record.unreadable = str(reason)
            else:
                assignment.replace(assignment.file("submitted", record.key), content)
                with suppress(Ungradable):
                    record.typed_id = typed_id(read_cells(content))
            record.save(assignment)


def _is_other_notebook(file: File, template: Template) -> bool:
    try:
        return not template.recognizes(read_cells(file.read()))
    except Ungradable:
        return False


def _require_full_marks(assignment: Assignment, master: NotebookNode, limits: Limits) -> None:
    """A broken test, a missing library or too tight a limit would give the whole class a 0."""
    try:
        own_id = typed_id([cell_from(cell) for cell in master.cells])
        run(master, own_id, assignment.master.parent, limits, threading.Event())
    except Ungradable as reason:
        raise Refusal(f"The master itself does not run here: {reason}") from None
    for cell in master.cells:
        if error := error_of(cell):
            name = cell.metadata.get("nbgrader", {}).get("grade_id", cell.source[:40])
            raise Refusal(
                f"Nobody was graded, because the master itself fails in the cell {name!r}. "
                f"{error.ename}: {error.evalue[:300]}"
            )


def _grade_all(
    assignment: Assignment,
    template: Template,
    waiting: list[tuple[Record, str]],
    limits: Limits,
    jobs: int,
) -> None:
    stop = threading.Event()
    reading = threading.Lock()  # parsing code changes the warning filters, which threads share

    def execute(record: Record) -> NotebookNode:
        if record.unreadable:
            raise Ungradable(record.unreadable)
        with reading:
            cells = read_cells(assignment.file("submitted", record.key).read_bytes())
            notebook = template.fill(cells, record.seeding_id)
        run(notebook, record.seeding_id, assignment.master.parent, limits, stop)
        _require_setup(notebook)
        return notebook

    # The work is in the kernels, so threads suffice. Only this one writes to the gradebook.
    # nbgrader's way of adding a submission sets off a harmless warning in SQLAlchemy.
    warnings.filterwarnings("ignore", "Object of type .* not in session")
    with ThreadPoolExecutor(jobs) as pool:
        try:
            results = {pool.submit(execute, record): (record, key) for record, key in waiting}
            for result in tqdm(as_completed(results), "Grading", len(waiting), unit=" notebooks"):
                record, graded_from = results.pop(result)
                record.graded_from = graded_from
                try:
                    _enter(assignment, record, result.result())
                except Ungradable as reason:
                    record.reason = str(reason)
                except Exception as error:  # one odd notebook must not end the batch
                    record.reason = f"Grading failed with {type(error).__name__}: {error}"[:300]
                    record.graded_from = ""  # it may be the machine's fault, so try again next time
                record.save(assignment)
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _require_setup(notebook: NotebookNode) -> None:
    """If what we gave fails before the first answer, then the tests say nothing of the answers."""
    for cell in notebook.cells:
        if is_solution(cell) or is_test(cell):
            return
        if is_locked(cell) and (error := error_of(cell)):
            raise Ungradable(f"The set-up cell failed with {error.ename}: {error.evalue[:200]}")


def _enter(assignment: Assignment, record: Record, notebook: NotebookNode) -> None:
    """Have nbgrader score the outputs. Marks given by hand stay."""
    autograded = assignment.file("autograded", record.key)
    before = _sources(nbformat.read(autograded, 4)) if autograded.exists() else {}
    now = _sources(notebook)
    time = gradebook_time(datetime.fromtimestamp(record.time, UTC))
    with assignment.gradebook() as gradebook:
        gradebook.update_or_create_student(record.key)
        submission = gradebook.update_or_create_submission(
            assignment.name, record.key, timestamp=time
        )
        grades = submission.notebooks[0].grades
        marked = [g for g in grades if g.manual_score is not None and not g.needs_manual_grade]
        quiet = logging.Logger("quiet", logging.ERROR)
        SaveAutoGrades(log=quiet).preprocess(notebook, assignment.resources(record.key))
        gradebook.db.expire_all()
        for mark in marked:  # nbgrader asks for each mark to be given again; few need it
            mark.needs_manual_grade = before.get(mark.name) != now.get(mark.name)
        gradebook.db.commit()
    write(autograded, nbformat.writes(notebook).encode())


def _sources(notebook: NotebookNode) -> dict[str, str]:
    return {c.metadata.get("nbgrader", {}).get("grade_id"): c.source for c in notebook.cells}
