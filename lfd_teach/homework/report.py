"""The table of grades and the feedback pages, from the gradebook as it stands."""

import csv
import io
import zipfile
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Gradebook

from lfd_aides.checks.seeding import normal_id
from lfd_teach.errors import Refusal
from lfd_teach.files import write
from lfd_teach.homework import feedback, systems
from lfd_teach.homework.course import Assignment, gradebook_time
from lfd_teach.homework.identity import Identities
from lfd_teach.homework.questions import questions_in
from lfd_teach.homework.records import Record, load_records
from lfd_teach.homework.roster import Student, plain_id, roster_of

_FIRST = ("student", "status", "score", "max_score")
_LAST = ("lms_id", "pending", "late", "reason", "notes", "seeding_id", "file")
_SYSTEMS = {
    "canvas": (systems.canvas_table, systems.canvas_files),
    "moodle": (systems.moodle_table, systems.moodle_files),
}


class Report:
    def __init__(self, assignment: Assignment) -> None:
        assignment.require_released()
        self.assignment, self.roster = assignment, roster_of(assignment)
        self.records = load_records(assignment)
        if not self.records:
            raise Refusal(f"Nothing of {assignment.name} is graded. Run: lfd-aides homework grade")
        self.identities = Identities(self.roster.students, assignment.name)
        self.students = self.identities.match(self.records)
        names = [question.name for question in questions_in(nbformat.read(assignment.released, 4))]
        self.columns = {n: f"question {n}" if n in _FIRST + _LAST else n for n in names}
        with assignment.gradebook() as gradebook:
            entry = gradebook.find_assignment(assignment.name)
            self.max_score, self.due = entry.max_score, entry.duedate
            self.rows = {record.key: self._row(record, gradebook) for record in self.records}
            self.pages = {
                r.key: page(assignment, gradebook, r, self._name(r)) for r in self.records
            }

    def write(self) -> None:
        for key, feedback_page in self.pages.items():
            write(self.assignment.file("feedback", key, ".html"), feedback_page.as_html())
        rows = [*self.rows.values(), *self._missing()]
        rows.sort(key=lambda row: (row["student"].casefold(), row["seeding_id"]))
        columns = [*_FIRST, *self.columns.values(), *_LAST]
        table = [[(row | {"max_score": self.max_score}).get(c) for c in columns] for row in rows]
        text = _csv([columns, *table])
        content = text.encode("ascii" if text.isascii() else "utf-8-sig")  # the mark is for Excel
        self.assignment.replace(target := self._target(".csv"), content)
        self._summarize(rows)
        print(f"Grades: {target}")

    def export(self) -> None:
        self.write()
        pages = {
            f"{key}.html": feedback_page.as_html() for key, feedback_page in self.pages.items()
        }
        write(target := self._target("-feedback.zip"), _zipped(pages))
        print(f"Feedback to hand back: {target}")
        if system := self.roster.system:
            table, files = _SYSTEMS[system]
            results = [
                systems.Result(
                    self.students[r.key], r, self.rows[r.key].get("score"), self.pages[r.key]
                )
                for r in self.records
                if r.key in self.students
            ]
            rows = table(self.assignment.name, self.max_score, self.roster, results)
            self.assignment.replace(target := self._target(f"-{system}.csv"), _csv(rows).encode())
            packed = self._target(f"-{system}-feedback.zip")
            write(packed, _zipped(files(self.assignment.name, results)))
            print(f"Upload to {system.title()}: {target} and {packed.name}")
            if any(row.get("pending") for row in self.rows.values()):
                print("Its scores lack the written answers that are still to be marked.")

    def _target(self, ending: str) -> Path:
        return self.assignment.root / "grades" / f"{self.assignment.name}{ending}"

    def _name(self, record: Record) -> str:
        if student := self.students.get(record.key):
            return student.name
        # Only the key tells two students apart whose files have one name.
        name = record.uploads[0].name
        shared = sum(other.uploads[0].name.casefold() == name.casefold() for other in self.records)
        return (
            name if shared == 1 and self.identities.is_personal(record.uploads[0]) else record.key
        )

    def _row(self, record: Record, gradebook: Gradebook) -> dict[str, Any]:
        student, notes = self.students.get(record.key), list(self._notes(record))
        own_number = next((upload.lms_id for upload in record.uploads if upload.lms_id), "")
        row: dict[str, Any] = {
            "student": self._name(record),
            "lms_id": (student and student.lms_id) or own_number,
            "late": "yes" if self._is_late(record, student) else "",
            "seeding_id": record.seeding_id,
            "file": record.counting.file,
        }
        if reason := _no_score(record):
            row |= {"status": "not graded", "reason": reason}
        else:
            submission = gradebook.find_submission(self.assignment.name, record.key)
            grades = submission.notebooks[0].grades
            row |= {"status": "graded", "score": submission.score}
            row |= {self.columns[grade.name]: feedback.points(grade) for grade in grades}
            row["pending"] = sum(feedback.points(grade) is None for grade in grades)
            notes += [
                f"The answer to {grade.name} changed after it was marked. Give it a new look."
                for grade in filter(feedback.needs_a_new_look, grades)
            ]
        return row | {"notes": " ".join(notes)}

    def _missing(self) -> Iterator[dict[str, Any]]:
        unmatched = [record for record in self.records if record.key not in self.students]
        suspects = [(self._name(r), self.identities.suspects(r)) for r in unmatched]
        for student in set(self.roster.students) - set(self.students.values()):
            maybe = [name for name, students in suspects if student in students]
            doubt = f"No file is surely theirs. Look at {_some(maybe)}."
            yield {
                "student": student.name,
                "status": "missing",
                "lms_id": student.lms_id,
                "reason": doubt if maybe else "Nothing was handed in.",
                "seeding_id": student.id,
            }

    def _is_late(self, record: Record, student: Student | None) -> bool | None:
        """None if nothing tells."""
        upload = record.counting
        if upload.system == "canvas":
            return upload.late
        status = student.row.get("status", "") if student and upload.system else ""
        if status.endswith(" late") or (status and not upload.dated):  # in Moodle's worksheet
            return status.endswith(" late")
        if not self.due or gradebook_time(datetime.fromtimestamp(upload.time, UTC)) <= self.due:
            return False
        return upload.dated or None

    def _notes(self, record: Record) -> Iterator[str]:
        upload = record.counting
        if self.roster.students and record.key not in self.students:
            names = sorted(student.name for student in self.identities.suspects(record))
            yield f"May be {_some(names)}; nothing was merged." if names else "Not on the roster."
        if not record.reason and normal_id(upload.typed_id) != normal_id(record.seeding_id):
            yield f"Typed the id {upload.typed_id!r}, and was graded with the roster's."
        if not record.reason and not record.seeding_id:
            yield "Typed no id, and was graded on the data that goes with none."
        others = [other for other in self.records if other is not record]
        typed = plain_id(upload.typed_id)
        if same := [o for o in others if typed and plain_id(o.counting.typed_id) == typed]:
            yield f"Duplicate id: the same as {_some(list(map(self._name, same)))}."
        if not self.students.get(record.key) and (
            same := [o for o in others if o.counting.name.casefold() == upload.name.casefold()]
        ):
            yield f"Kept apart from {_some(list(map(self._name, same)))}, whose file has that name."
        if failed := record.later_failure:
            yield f"A later file, {failed.file}, does not count. {failed.problem}"
        unused = {u.file for u in record.uploads if not u.problem} - {upload.file}
        if unused:
            yield f"Also handed in, and not graded: {_some(sorted(unused))}."
        if record.lacking:
            yield f"Imports {_some(record.lacking)}, which is missing here. Install it and regrade."
        if record.redefined:
            yield f"Sets {_some(record.redefined)} again below its test, too late to count."

    def _summarize(self, rows: list[dict[str, Any]]) -> None:
        for row in rows:
            if remark := f"{row.get('reason', '')} {row.get('notes', '')}".strip():
                print("".join(c for c in f"  {row['student']}: {remark}" if c.isprintable()))
        if unknown := sum(self._is_late(r, self.students.get(r.key)) is None for r in self.records):
            print(f"Lateness is unknown for {unknown}: their files bear the date of the download.")
        counts = Counter(row["status"] for row in rows)
        print(", ".join(f"{count} {status}" for status, count in sorted(counts.items())), end=". ")
        print(f"Written answers to mark: {sum(row.get('pending', 0) for row in rows)}.")


def page(assignment: Assignment, gradebook: Gradebook, record: Record, name: str) -> feedback.Page:
    title = f"{assignment.name}: {name}"
    if reason := _no_score(record):
        return feedback.ungraded_page(title, reason)
    notebook = nbformat.read(assignment.file("autograded", record.key), 4)
    entry = gradebook.find_submission(assignment.name, record.key).notebooks[0]
    return feedback.graded_page(title, notebook, entry, record)


def _no_score(record: Record) -> str:
    return record.reason or ("" if record.graded_from else "Grading was interrupted. Run it again.")


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + " and more" * (len(names) > 5)


def _csv(rows: list[list[Any]]) -> str:
    output = io.StringIO()
    csv.writer(output).writerows(map(_cell, row) for row in rows)
    return output.getvalue()


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return f"{value:g}"
    text = value or ""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and text != "-"
    return f"'{text}" if is_formula else text


def _zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
