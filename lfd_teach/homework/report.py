"""The table of grades and the feedback pages, from the gradebook as it stands."""

import csv
import io
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Grade, SubmittedAssignment
from nbgrader.utils import is_grade, is_task

from lfd_aides.checks.seeding import normal_id
from lfd_teach.errors import Refusal
from lfd_teach.homework import feedback
from lfd_teach.homework.course import Assignment, gradebook_time, write
from lfd_teach.homework.records import Record, load_records
from lfd_teach.homework.roster import Student, match, read_roster

_FIRST = ("student", "status", "score", "max_score")
_LAST = ("lms_id", "pending", "late", "reason", "notes", "seeding_id", "file")


def roster_of(assignment: Assignment) -> list[Student]:
    path = assignment.records / "roster.csv"
    return read_roster(path) if path.exists() else []


def export(assignment: Assignment) -> None:
    pages = write_reports(assignment)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for key, page in pages.items():
            archive.write(page, f"{key}.html")
    target = assignment.root / "grades" / f"{assignment.name}-feedback.zip"
    write(target, packed.getvalue())
    print(f"Feedback to hand back: {target}")


def write_reports(assignment: Assignment) -> dict[str, Path]:
    """Returns the feedback pages, by each student's key."""
    assignment.require_released()
    records, roster = load_records(assignment), roster_of(assignment)
    if not records:
        raise Refusal(f"Nothing of {assignment.name} is graded. Run: lfd-aides homework grade")
    students = match(records, roster)
    questions = {
        name: f"question {name}" if name in _FIRST + _LAST else name
        for cell in nbformat.read(assignment.released, 4).cells
        if is_grade(cell) or is_task(cell)
        for name in [cell.metadata.nbgrader.grade_id]
    }
    with_id = defaultdict(list)
    for record in records:
        with_id[normal_id(record.typed_id)].append(record)

    rows, pages = [], {}
    with assignment.gradebook() as gradebook:
        entry = gradebook.find_assignment(assignment.name)
        max_score, due = entry.max_score, entry.duedate
        for record in records:
            student = students.get(record.key)
            notes = list(_notes(record, student, bool(roster), with_id[normal_id(record.typed_id)]))
            row: dict[str, Any] = {
                "student": student.name if student else record.name,
                "lms_id": record.lms_id or (student and student.lms_id),
                "late": "yes" if _is_late(record, due) else "",
                "seeding_id": record.seeding_id,
                "file": record.file,
            }
            title = f"{assignment.name}: {row['student']}"
            if record.reason or not record.graded_from:
                reason = record.reason or "Grading was interrupted. Run it again."
                row |= {"status": "not graded", "reason": reason}
                page = feedback.page(
                    title, f"This could not be graded, so it has no score. {reason}"
                )
            else:
                submission = gradebook.find_submission(assignment.name, record.key)
                grades = submission.notebooks[0].grades
                row |= {"status": "graded", "score": submission.score}
                row |= {questions[g.name]: _points(g) for g in grades}
                row["pending"] = sum(_points(g) is None for g in grades)
                notes += [
                    f"The answer to {g.name} changed after it was marked."
                    for g in grades
                    if g.manual_score is not None and g.needs_manual_grade
                ]
                page = _page(assignment, record, submission, title, row["pending"])
            pages[record.key] = assignment.file("feedback", record.key, ".html")
            write(pages[record.key], page.encode())
            rows.append(row | {"notes": " ".join(notes)})
    for student in set(roster) - set(students.values()):
        missing = {"student": student.name, "lms_id": student.lms_id, "seeding_id": student.id}
        rows.append(missing | {"status": "missing", "reason": "Nothing was handed in."})

    rows.sort(key=lambda row: (row["student"].casefold(), row["seeding_id"]))
    target = assignment.root / "grades" / f"{assignment.name}.csv"
    columns = [*_FIRST, *questions.values(), *_LAST]
    assignment.replace(target, _table(columns, [row | {"max_score": max_score} for row in rows]))
    _summarize(rows, target)
    return pages


def _points(grade: Grade) -> float | None:
    return None if grade.auto_score is None and grade.manual_score is None else grade.score


def _is_late(record: Record, due: datetime | None) -> bool:
    if record.upload or not due:  # Canvas says so itself
        return record.late
    return gradebook_time(datetime.fromtimestamp(record.time, UTC)) > due


def _notes(
    record: Record, student: Student | None, has_roster: bool, same_id: list[Record]
) -> Iterator[str]:
    if has_roster and not student:
        yield "Not on the roster."
    if not record.reason and normal_id(record.typed_id) != normal_id(record.seeding_id):
        yield f"Typed the id {record.typed_id!r}, and was graded with the roster's."
    if not record.reason and not record.seeding_id:
        yield "Typed no id, and was graded on the data that goes with none."
    if record.typed_id and len(same_id) > 1:
        others = [other.name for other in same_id if other is not record]
        yield f"Duplicate id: the same as {', '.join(others[:5])}{' and more' * (len(others) > 5)}."
    if record.other_files:
        yield f"Also handed in, and not graded: {', '.join(record.other_files)}."


def _page(
    assignment: Assignment,
    record: Record,
    submission: SubmittedAssignment,
    title: str,
    pending: int,
) -> str:
    entry = submission.notebooks[0]
    questions = feedback.questions(
        nbformat.read(assignment.file("autograded", record.key), 4),
        {grade.name: _points(grade) for grade in entry.grades},
        {comment.name: comment.comment for comment in entry.comments},
    )
    summary = f"{submission.score:g} of {submission.max_score:g} points"
    summary += f" so far. Written answers still to be marked: {pending}." if pending else "."
    return feedback.page(title, summary, questions)


def _table(columns: list[str], rows: list[dict[str, Any]]) -> bytes:
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    text = output.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # the mark is for Excel


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return f"{value:g}"
    text = value or ""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _summarize(rows: list[dict[str, Any]], target: Path) -> None:
    for row in rows:
        if remark := f"{row.get('reason', '')} {row.get('notes', '')}".strip():
            print("".join(c for c in f"  {row['student']}: {remark}" if c.isprintable()))
    counts = Counter(row["status"] for row in rows)
    pending = sum(row.get("pending", 0) for row in rows)
    print(", ".join(f"{count} {status}" for status, count in sorted(counts.items())), end=". ")
    print(f"Written answers to mark: {pending}.\nGrades: {target}")
