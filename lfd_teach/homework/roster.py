"""The class list: who is expected, and which id seeds each student's data."""

import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from lfd_teach.errors import Refusal
from lfd_teach.homework.records import Record

LARGEST_ROSTER = 5_000_000  # bytes

# Headers, squashed, and the first that is present wins. They cover Canvas's and Moodle's exports.
_NAMES = ("student", "name", "studentname", "fullname", "username")
_IDS = ("seedingid", "seedid", "seed", "studentid", "sisuserid", "idnumber", "id")
_LMS_IDS = ("lmsid", "identifier", "id")


@dataclass(frozen=True)
class Student:
    name: str
    id: str
    lms_id: str


def read_roster(path: Path) -> list[Student]:
    if path.stat().st_size > LARGEST_ROSTER:
        raise Refusal(f"{path} is over the limit of {LARGEST_ROSTER // 10**6} MB for a roster.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        tables = [list(csv.reader(io.StringIO(text), delimiter=mark)) for mark in ",;\t|"]
    except (UnicodeError, csv.Error):
        raise Refusal(f'{path} is not UTF-8 text. Save the roster as "CSV UTF-8".') from None

    def known(row: list[str]) -> int:
        return sum(_squash(cell) in _NAMES + _IDS + _LMS_IDS for cell in row)

    # The header is the row, under the separator, that has the most names that we know.
    starts = [rows[n:] for rows in tables for n in range(min(len(rows), 20)) if known(rows[n])]
    if not starts:
        raise Refusal(f"{path} needs a header with the columns `student` and `id`.")
    header, *rows = max(starts, key=lambda rows: known(rows[0]))
    columns = [_squash(cell) for cell in header]
    name, seed = (next((c for c in wanted if c in columns), "") for wanted in (_NAMES, _IDS))
    lms = next((c for c in _LMS_IDS if c in columns and c != seed), "")
    if not seed:
        raise Refusal(f"{path} has no `id` column. Its header is: {', '.join(header)}.")

    students = []
    for row in rows:
        if any(cell.strip() for cell in row[len(columns) :]):
            raise Refusal(
                f"{path} has more values than columns in: {row}. Quote names with commas."
            )
        # A data frame with a gap in a column of ids saves 1234 as 1234.0.
        texts = (re.sub(r"^(\d+)\.0$", r"\1", cell.strip()) for cell in row)
        cells = {c: text for c, text in zip(columns, texts, strict=False) if c}
        student = Student(
            cells.get(name) or cells.get(seed, ""), cells.get(seed, ""), cells.get(lms, "")
        )
        if student.name and student.name != "Points Possible" and student not in students:
            students.append(student)
    for repeated, count in Counter(s.id.casefold() for s in students if s.id).items():
        if count > 1:
            raise Refusal(f"{path} gives the id {repeated} to {count} students.")
    return students


def match(records: list[Record], roster: list[Student]) -> dict[str, Student]:
    """Each record's student, by the record's key. A sign counts only if it fits one student."""
    spellings = {student: _spellings(student.name) for student in roster}
    signs = (
        lambda record, s: _digits(record.lms_id) and _digits(record.lms_id) == _digits(s.lms_id),
        lambda record, s: record.name.casefold() in (s.name.casefold(), s.id.casefold()),
        lambda record, s: record.lms_id and _digits(record.lms_id) == s.id,
        lambda record, s: _squash(record.name) in spellings[s],
        # Last, because a copied notebook carries a classmate's id.
        lambda record, s: s.id and record.typed_id.casefold() == s.id.casefold(),
    )
    matched: dict[str, Student] = {}
    for sign in signs:
        free = set(roster) - set(matched.values())
        fits = {r.key: [s for s in free if sign(r, s)] for r in records if r.key not in matched}
        claims = Counter(student for students in fits.values() for student in students)
        matched |= {key: s[0] for key, s in fits.items() if len(s) == 1 and claims[s[0]] == 1}
    return matched


def _spellings(name: str) -> set[str]:
    """Canvas files "Ada King" and "King, Ada" as kingada, and Moodle as Ada King."""
    words = name.replace(",", " ").split()
    return {_squash("".join(words[n:] + words[:n])) for n in range(len(words))} - {""}


def _squash(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).casefold())


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)
