"""Grades whatever in the course folder is not yet up to date."""

import importlib
import json
import logging
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import astuple
from datetime import UTC, datetime
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import SaveAutoGrades
from nbgrader.utils import is_locked, is_solution
from tqdm import tqdm

from lfd_teach.errors import Refusal
from lfd_teach.execute import kernels_at_once
from lfd_teach.files import digest, write
from lfd_teach.homework.cells import Ungradable, cell_from, read_cells, typed_id
from lfd_teach.homework.collect import collect
from lfd_teach.homework.course import Assignment, gradebook_time, is_test
from lfd_teach.homework.identity import Identities
from lfd_teach.homework.questions import error_of, missing_module, questions_in
from lfd_teach.homework.rebuild import Template
from lfd_teach.homework.records import FORMAT, Record
from lfd_teach.homework.report import Report
from lfd_teach.homework.roster import read_roster, roster_of
from lfd_teach.homework.run import Limits, is_students, run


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
    listed = (read_roster(roster) if roster else roster_of(assignment)).students
    identities = Identities(listed, assignment.name)
    records = collect(assignment, template, download, identities)
    if roster:
        assignment.replace(assignment.roster, roster.read_bytes())
    assignment.set_due(due)

    students = identities.match(records)
    rules = [(c.source, c.metadata) for c in blank.cells], astuple(limits), version("lfd-aides")
    importlib.invalidate_caches()
    waiting = []
    for record in records:
        upload, student = record.counting, students.get(record.key)
        seeding_id = student.seeding_id(upload.typed_id) if student else upload.typed_id
        content = upload.problem or digest(assignment.file("submitted", record.key).read_bytes())
        graded_from = digest(json.dumps([FORMAT, rules, content, seeding_id]).encode())
        has_result = record.reason or assignment.file("autograded", record.key).exists()
        if record.graded_from != graded_from or not has_result or _can_now_import(record):
            record.graded_from, record.seeding_id, record.reason = "", seeding_id, ""
            waiting.append((record, graded_from))
    if waiting:
        answers = sorted(
            set().union(*(cell_from(c).defines for c in master.cells if is_solution(c)))
        )
        _require_full_marks(assignment, master, answers, limits)
        for record, _ in waiting:
            record.save(assignment)
        _grade_all(assignment, template, answers, waiting, limits, kernels_at_once(jobs))
    Report(assignment).write()
    if failed := [record for record in records if not record.graded_from]:
        raise Refusal(
            f"The grader itself failed on {len(failed)} of the notebooks, through no fault of "
            f"theirs. Mend the cause and run this again. {failed[0].reason}"
        )


def _can_now_import(record: Record) -> bool:
    return any(map(find_spec, record.lacking))


def _require_full_marks(
    assignment: Assignment, master: NotebookNode, answers: list[str], limits: Limits
) -> None:
    """A broken test, a missing library or too tight a limit would give the whole class a 0."""
    try:
        own_id = typed_id([cell_from(cell) for cell in master.cells])
        run(master, own_id, answers, assignment.master.parent, limits, threading.Event())
    except (Ungradable, RuntimeError) as reason:
        raise Refusal(f"The master itself does not run here: {reason}") from None
    for cell in master.cells:
        if error := error_of(cell):
            name = cell.metadata.get("nbgrader", {}).get("grade_id", cell.source[:40])
            raise Refusal(
                f"No grade was changed, because the master itself fails in the cell {name!r}. "
                f"{error.ename}: {error.evalue[:300].rstrip('.')}. Mend that cell, and run "
                "`release` again. If it calls a check that an upgrade has removed or changed, "
                "delete that line: the hidden tests below it still grade the answer."
            )


def _grade_all(
    assignment: Assignment,
    template: Template,
    answers: list[str],
    waiting: list[tuple[Record, str]],
    limits: Limits,
    jobs: int,
) -> None:
    stop = threading.Event()
    reading = threading.Lock()  # parsing code changes the warning filters, which threads share

    def execute(record: Record) -> NotebookNode:
        if record.counting.problem:
            raise Ungradable(record.counting.problem)
        with reading:
            cells = read_cells(assignment.file("submitted", record.key).read_bytes())
            notebook = template.fill(cells, record.seeding_id)
        run(notebook, record.seeding_id, answers, assignment.master.parent, limits, stop)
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
                record.graded_from, record.lacking, record.redefined = graded_from, [], []
                try:
                    notebook = result.result()
                    with reading:
                        _enter(assignment, record, notebook)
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
    is_ours_alone = True
    for cell in notebook.cells:
        if is_solution(cell) or is_test(cell):
            return
        if is_locked(cell) and (error := error_of(cell)):
            fault = RuntimeError if is_ours_alone else Ungradable
            raise fault(f"The set-up cell failed with {error.ename}: {error.evalue[:200]}")
        is_ours_alone &= not is_students(cell)


def _enter(assignment: Assignment, record: Record, notebook: NotebookNode) -> None:
    """Have nbgrader score the outputs. Marks given by hand stay."""
    autograded = assignment.file("autograded", record.key)
    before = _marked_work(nbformat.read(autograded, 4)) if autograded.exists() else {}
    now = _marked_work(notebook)
    time = gradebook_time(datetime.fromtimestamp(record.counting.time, UTC))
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
    record.lacking = sorted(set(map(missing_module, notebook.cells)) - {""})
    record.redefined = [name for question in questions_in(notebook) for name in question.redefined]


def _marked_work(notebook: NotebookNode) -> dict[str, object]:
    """For each question, what a marker would have judged: the cells, and whether they passed."""
    return {
        q.name: ([cell.source for cell in (*q.added, *q.answers)], error_of(q.graded) is None)
        for q in questions_in(notebook)
    }
