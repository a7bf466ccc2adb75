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
from lfd_teach.files import digest, read_notebook, write
from lfd_teach.homework.cells import Ungradable, cell_from, read_cells, typed_id
from lfd_teach.homework.collect import collect
from lfd_teach.homework.course import Assignment, gradebook_time, is_test, name_of
from lfd_teach.homework.identity import Identities
from lfd_teach.homework.marks import enter_marks, keep_marks, unmarked
from lfd_teach.homework.questions import error_of, missing_module, questions_in
from lfd_teach.homework.rebuild import NOTE, Template
from lfd_teach.homework.records import FORMAT, Record, load_records
from lfd_teach.homework.report import Report
from lfd_teach.homework.roster import read_roster, roster_of
from lfd_teach.homework.run import is_students, run
from lfd_teach.homework.sandbox import can_confine
from lfd_teach.homework.watch import Limits, MachineFault


def grade(
    assignment: Assignment,
    download: Path,
    roster: Path | None,
    due: datetime | None,
    limits: Limits,
    jobs: int | None,
) -> None:
    template = _template(assignment)
    listed = (read_roster(roster) if roster else roster_of(assignment)).students
    keep_marks(assignment, records := load_records(assignment))
    collect(assignment, template, download, records, Identities(listed, assignment.name))
    if roster:
        assignment.replace(assignment.roster, roster.read_bytes())
    assignment.set_due(due)
    bring_up_to_date(assignment, sorted(records, key=lambda record: record.key), limits, jobs)


def bring_up_to_date(
    assignment: Assignment,
    records: list[Record],
    limits: Limits,
    jobs: int | None = None,
    only: list[Record] | None = None,
) -> None:
    """Grade each record, or `only` some, if anything that decides its grade has changed."""
    template = _template(assignment)
    students = Identities(roster_of(assignment).students, assignment.name).match(records)
    cells = [(cell.source, cell.metadata) for cell in template.blank.cells]
    rules = FORMAT, cells, astuple(limits), version("lfd-aides")
    importlib.invalidate_caches()
    waiting = []
    for record in (record for record in records if only is None or record in only):
        upload, student = record.counting, students.get(record.key)
        seeding_id = student.seeding_id(upload.typed_id) if student else upload.typed_id
        seeding_id = upload.group_id or seeding_id
        content = upload.problem or digest(_submit(assignment, record).read_bytes())
        graded_from = digest(json.dumps([rules, content, seeding_id]).encode())
        if record.graded_from != graded_from or not _stands(assignment, record):
            waiting.append((record, seeding_id, graded_from))
    if waiting:
        require_full_marks(assignment, limits, "No grade was changed")
        if not can_confine():
            print("This system cannot confine students' code, so it runs with all of your rights.")
        for record, seeding_id, _ in waiting:
            record.graded_from, record.seeding_id, record.reason = "", seeding_id, ""
            record.save(assignment)
        jobs = kernels_at_once(jobs)
        # Whatever failed beside other notebooks gets the whole machine.
        for at_once in jobs, 1:
            todo = [(record, key) for record, _, key in waiting if not record.graded_from]
            _grade_all(assignment, template, todo, limits, at_once)
    Report(assignment).write()
    if failed := [record for record, *_ in waiting if not record.graded_from]:
        raise Refusal(
            f"The grader itself failed on {len(failed)} of the notebooks, through no fault of "
            f"theirs. Mend the cause and run `grade` again. {failed[0].reason}"
        )


def require_full_marks(assignment: Assignment, limits: Limits, so: str) -> None:
    """A broken test, a missing library or too tight a limit would give the whole class a 0."""
    master = read_notebook(assignment.master)
    try:
        own_id = typed_id([cell_from(cell) for cell in master.cells])
        answers = _answers(assignment)
        run(master, own_id, answers, assignment.master.parent, limits, threading.Event())
    except (Ungradable, MachineFault) as reason:
        raise Refusal(f"{so}, because the master itself does not run here. {reason}") from None
    for cell in master.cells:
        if error := error_of(cell):
            raise Refusal(
                f"{so}, because the master itself fails in the cell {name_of(cell)!r}. "
                f"{error.ename}: {error.evalue[:300].rstrip('.')}. Mend that cell, and run "
                "`release` again. If it calls a check that an upgrade has removed or changed, "
                "delete that line: the hidden tests below it still grade the answer."
            )


def _template(assignment: Assignment) -> Template:
    return Template(assignment.blank(), assignment.name, assignment.handed_out())


def _answers(assignment: Assignment) -> list[str]:
    """Return the names that a student is meant to define."""
    cells = read_notebook(assignment.master).cells
    return sorted(set().union(*(cell_from(cell).defines for cell in cells if is_solution(cell))))


def _submit(assignment: Assignment, record: Record) -> Path:
    """Put the file that counts where nbgrader keeps it, and return that place."""
    counting, submitted = record.counting, assignment.file("submitted", record.key)
    if record.submitted != counting.digest or not submitted.exists():
        assignment.replace(submitted, assignment.kept(counting.digest).read_bytes())
        record.submitted = counting.digest
        record.save(assignment)
    return submitted


def _stands(assignment: Assignment, record: Record) -> bool:
    """Return whether the last result is as we left it, and lacked no module that is here now."""
    path = assignment.file("autograded", record.key)
    is_ours = record.entered and path.exists() and digest(path.read_bytes()) == record.autograded
    return bool(record.reason or is_ours) and not any(map(find_spec, record.lacking))


def _grade_all(
    assignment: Assignment,
    template: Template,
    waiting: list[tuple[Record, str]],
    limits: Limits,
    jobs: int,
) -> None:
    answers, stop = _answers(assignment), threading.Event()
    reading = threading.Lock()  # parsing code changes the warning filters, which threads share

    def execute(record: Record) -> NotebookNode:
        if record.counting.problem:
            raise Ungradable(record.counting.problem)
        with reading:
            cells = read_cells(assignment.file("submitted", record.key).read_bytes())
            notebook = template.fill(cells, record.seeding_id)
        run(notebook, record.seeding_id, answers, assignment.master.parent, limits, stop, jobs == 1)
        _require_setup(notebook)
        return notebook

    # The work is in the kernels, so threads suffice. Only this one writes to the gradebook.
    # nbgrader's way of adding a submission sets off a harmless warning in SQLAlchemy.
    warnings.filterwarnings("ignore", "Object of type .* not in session")
    with ThreadPoolExecutor(jobs) as pool:
        try:
            results = {pool.submit(execute, record): (record, key) for record, key in waiting}
            finished = as_completed(results)
            for result in tqdm(
                finished, "Grading", len(waiting), disable=not waiting, unit=" files"
            ):
                record, graded_from = results.pop(result)
                record.reason, record.lacking, record.redefined = "", [], []
                try:
                    notebook = result.result()
                    with reading:
                        _enter(assignment, record, notebook)
                except Ungradable as reason:
                    record.reason = str(reason)
                except Exception as error:  # one odd notebook must not end the batch
                    cause = error if isinstance(error, MachineFault) else repr(error)
                    record.reason, graded_from = f"The grader failed. {cause}"[:300], ""
                record.graded_from = graded_from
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
            fault = MachineFault if is_ours_alone else Ungradable
            raise fault(f"The set-up cell failed with {error.ename}: {error.evalue[:200]}")
        is_ours_alone &= not is_students(cell)


def _enter(assignment: Assignment, record: Record, notebook: NotebookNode) -> None:
    """Have nbgrader score the outputs, and give each answer the mark that belongs to it."""
    keep_marks(assignment, [record])  # a marker may have been at work meanwhile
    record.graded, record.entered = record.submitted, []
    record.save(assignment)
    time = gradebook_time(datetime.fromtimestamp(record.counting.time, UTC))
    questions = questions_in(notebook)
    with assignment.gradebook() as gradebook:
        gradebook.update_or_create_student(record.key)
        (entry,) = gradebook.update_or_create_submission(
            assignment.name, record.key, timestamp=time
        ).notebooks
        quiet = logging.Logger("quiet", logging.ERROR)
        SaveAutoGrades(log=quiet).preprocess(notebook, assignment.resources(record.key))
        gradebook.db.expire_all()
        written = {q.name for q in questions if q.is_attempted and not is_test(q.graded)}
        for grade in (grade for grade in entry.grades if grade.name in written):
            grade.auto_score = None  # nbgrader sees only one cell, and gives 0 if that is blank
        for comment in (comment for comment in entry.comments if comment.name in written):
            comment.auto_comment = None
        enter_marks(record, entry, unmarked(notebook))
        gradebook.db.commit()
    for question, mark in zip(questions, record.entered or [], strict=True):
        if mark.waits and (old := record.earlier_mark(question.name)):
            text = f"**Changed since it was marked.** {old.describe()}"
            note = nbformat.v4.new_markdown_cell(text, metadata={"tags": [NOTE]})
            notebook.cells.insert(notebook.cells.index(question.graded), note)
    write(assignment.file("autograded", record.key), content := nbformat.writes(notebook).encode())
    record.autograded = digest(content)
    record.lacking = sorted(set(map(missing_module, notebook.cells)) - {""})
    record.redefined = [name for question in questions for name in question.redefined]
