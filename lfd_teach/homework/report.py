"""The table of grades and the feedback pages, from the gradebook as it stands."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook

from lfd_aides.checks.seeding import normal_id
from lfd_teach.errors import Refusal
from lfd_teach.files import read_notebook, write
from lfd_teach.homework import feedback, form, systems
from lfd_teach.homework.course import Assignment, gradebook_time
from lfd_teach.homework.identity import Identities
from lfd_teach.homework.marks import entry_of, keep_marks
from lfd_teach.homework.questions import questions_in
from lfd_teach.homework.records import Record, load_records
from lfd_teach.homework.roster import Student, plain_id, roster_of

_FIRST = ("student", "status", "score", "max_score")
_LAST = ("lms_id", "pending", "late", "reason", "notes", "seeding_id", "file")
_SETTLE = "To say whose a file is, run `homework credit`."
_ACCEPT = "That fails numbers that were typed in. To accept the id: `homework credit --as-typed`."
_LATE_BY = re.compile(r" - [^:]*\b\d{1,3} ")  # in Moodle's status, in any language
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
        keep_marks(assignment, self.records)
        released = read_notebook(assignment.released)
        self.asks_for_id = any("STUDENT_ID" in cell.source for cell in released.cells)
        names = [question.name for question in questions_in(released)]
        self.columns = {n: f"question {n}" if n in _FIRST + _LAST else n for n in names}
        with assignment.gradebook() as gradebook:
            entry = gradebook.find_assignment(assignment.name)
            self.max_score, self.due = entry.max_score, entry.duedate
            self.rows = {record.key: self._row(record, gradebook) for record in self.records}
            self.pages = {
                r.key: page(assignment, gradebook, r, self._name(r)) for r in self.records
            }
            for record in self.records:
                form.introduce(assignment, gradebook, record, self._name(record))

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
        if self.roster.system:
            self._export_to(self.roster.system)

    def _export_to(self, system: str) -> None:
        table, files = _SYSTEMS[system]
        waiting = [key for key, row in self.rows.items() if row.get("pending")]
        results = [
            systems.Result(
                self.students[r.key], r, self.rows[r.key].get("score"), self.pages[r.key]
            )
            for r in self.records
            if r.key in self.students and r.key not in waiting
        ]
        target, packed = (self._target(f"-{system}{end}") for end in (".csv", "-feedback.zip"))
        earlier = target.read_text(encoding="utf-8").splitlines()[1:] if target.exists() else []
        rows = _csv(table(self.assignment.name, self.max_score, self.roster, results))
        self.assignment.replace(target, rows.encode())
        write(packed, _zipped(files(self.assignment.name, results)))
        print(f"Upload to {system.title()}: {target} and {packed.name}")
        if waiting:
            names = "; ".join(_printable(self.rows[key]["student"]) for key in waiting)
            print(f"Left out of both, until all of their work is marked: {names}.")
        if system == "moodle" and set(earlier) - set(rows.splitlines()):
            print(
                "If you uploaded an earlier table, Moodle will skip those students without a word. "
                "In its upload form, allow updating records that were modified more recently. Or "
                "download a fresh worksheet, and give that to `grade` as the roster."
            )

    def _target(self, ending: str) -> Path:
        return self.assignment.root / "grades" / f"{self.assignment.name}{ending}"

    def _name(self, record: Record) -> str:
        if student := self.students.get(record.key):
            return student.name
        # Only the key tells two students apart whose files have one name.
        first = record.uploads[0]
        shared = sum(other.is_called(first.name) for other in self.records)
        is_clear = shared == 1 and self.identities.is_personal(first)
        return first.credited or (first.name if is_clear else record.key)

    def _row(self, record: Record, gradebook: Gradebook) -> dict[str, Any]:
        student, notes = self.students.get(record.key), list(self._notes(record))
        own_number = next((u.lms_id for u in record.uploads if u.lms_id and not u.credited), "")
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
            entry = entry_of(gradebook, self.assignment, record)
            points = {grade.name: feedback.points(grade) for grade in entry.grades}
            row |= {"status": "graded", "score": feedback.score(entry)}
            row |= {self.columns[name]: earned for name, earned in points.items()}
            row["pending"] = len(waiting := [name for name in points if points[name] is None])
            notes += [
                f"The answer to {name} changed after it was marked. {old.describe()}"
                for name in waiting
                if (old := record.earlier_mark(name))
            ]
        return row | {"notes": " ".join(notes)}

    def _missing(self) -> Iterator[dict[str, Any]]:
        suspects = [
            (record.counting.file, self.identities.suspects(record, self.students.get(record.key)))
            for record in self.records
        ]
        for student in set(self.roster.students) - set(self.students.values()):
            maybe = [name for name, students in suspects if student in students]
            doubt = f"No file is surely theirs. Look at {_some(maybe)}. {_SETTLE}"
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
        if _LATE_BY.search(status) or (status and not upload.dated):
            return bool(_LATE_BY.search(status))
        if not self.due or gradebook_time(datetime.fromtimestamp(upload.time, UTC)) <= self.due:
            return False
        return upload.dated or None

    def _notes(self, record: Record) -> Iterator[str]:
        upload = record.counting
        if self.roster.students and record.key not in self.students:
            names = sorted(student.name for student in self.identities.suspects(record))
            yield f"May be {_some(names)}; nothing was merged." if names else "Not on the roster."
            yield _SETTLE
        if self.asks_for_id and not record.reason:
            if normal_id(upload.typed_id) != normal_id(record.seeding_id):
                yield f"Typed the id {upload.typed_id!r}, and was graded with the roster's."
                yield from [_ACCEPT] if upload.typed_id else []
            if not record.seeding_id:
                yield "Typed no id, and was graded on the data that goes with none."
        others = [o for o in self.records if o is not record and not o.counting.credited]
        typed = "" if upload.credited else plain_id(upload.typed_id)
        if same := [o for o in others if typed and plain_id(o.counting.typed_id) == typed]:
            yield f"Duplicate id: the same as {_some(list(map(self._name, same)))}."
            yield from [] if self.roster.students else [_SETTLE]
        if not self.students.get(record.key) and (
            same := [o for o in others if o.counting.name.casefold() == upload.name.casefold()]
        ):
            yield f"Kept apart from {_some(list(map(self._name, same)))}, whose file has that name."
        if failed := record.later_failure:
            yield f"A later file, {failed.file}, does not count. {failed.problem}"
        unused = {u.file for u in record.uploads if not u.problem} - {upload.file}
        if unused:
            yield f"Also handed in, and not counted: {_some(sorted(unused))}."
        if record.lacking:
            yield f"Imports {_some(record.lacking)}, which is missing here. Install it and regrade."
        if record.redefined:
            yield f"Sets {_some(record.redefined)} again below its test, too late to count."

    def _summarize(self, rows: list[dict[str, Any]]) -> None:
        for row in rows:
            if remark := f"{row.get('reason', '')} {row.get('notes', '')}".strip():
                print(_printable(f"  {row['student']}: {remark}"))
        if unknown := sum(self._is_late(r, self.students.get(r.key)) is None for r in self.records):
            print(f"Lateness is unknown for {unknown}: their files bear the date of the download.")
        counts = Counter(row["status"] for row in rows)
        print(", ".join(f"{count} {status}" for status, count in sorted(counts.items())), end=". ")
        print(f"Answers to mark: {sum(row.get('pending', 0) for row in rows)}.")


def page(assignment: Assignment, gradebook: Gradebook, record: Record, name: str) -> feedback.Page:
    title = f"{assignment.name}: {name}"
    if reason := _no_score(record):
        return feedback.ungraded_page(title, reason)
    notebook = read_notebook(assignment.file("autograded", record.key))
    return feedback.graded_page(title, notebook, entry_of(gradebook, assignment, record), record)


def _no_score(record: Record) -> str:
    return record.reason or ("" if record.graded_from else "Grading was interrupted. Run it again.")


def _printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))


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
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) and not isinstance(
        value, systems.Verbatim
    )
    return f"'{text}" if is_formula else text


def _zipped(files: dict[str, bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
