"""The class list: who is expected, and which id seeds each student's data."""

import csv
import io
import itertools
import re
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from lfd_aides.checks.seeding import normal_id
from lfd_teach.errors import Refusal
from lfd_teach.homework.course import Assignment
from lfd_teach.homework.names import squashed, words

LARGEST_ROSTER = 5_000_000  # bytes

# Headers, squashed, and the first that is present wins. They cover the systems' own lists.
_NAMES = ("student", "name", "studentname", "fullname")
_FIRST_NAMES, _LAST_NAMES = ("firstname", "givenname"), ("lastname", "surname", "familyname")
_IDS = (
    "seedingid", "seedid", "seed", "studentid", "sisuserid", "idnumber", "sid", "orgdefinedid",
    "studentnumber", "id",
)  # fmt: skip
_LMS_IDS = ("lmsid", "identifier", "id")
_ALIASES = ("username", "sisloginid", "login", "email", "emailaddress")
_KNOWN = {*_NAMES, *_FIRST_NAMES, *_LAST_NAMES, *_IDS, *_LMS_IDS, *_ALIASES}
_POINTS, _TEST_STUDENT = "pointspossible", ("studenttest", "teststudent")
_TOTAL = re.compile(r"(grand)?totals?(students)?")
_LIKE_AN_ID = re.compile(r"\b(\w?id|number|no|nr)\b")
_LAST_MODIFIED = re.compile(r"(.+) \((.+)\)")  # of the submission, and of the grade


@dataclass(frozen=True)
class Student:
    name: str
    id: str  # "" if the roster has none that a student would know
    lms_id: str
    aliases: tuple[str, ...] = ()  # a login or an address, by which a file may be named
    row: dict[str, str] = field(
        default_factory=dict, compare=False
    )  # as it came, by squashed header

    def seeding_id(self, typed: str) -> str:
        """The roster's, unless the two differ only in leading zeros, which spreadsheets drop."""
        return typed if not self.id or plain_id(typed) == plain_id(self.id) else self.id


@dataclass(frozen=True)
class Roster:
    students: list[Student] = field(default_factory=list)
    system: str = ""  # "canvas" or "moodle", if the grades can go back there
    header: dict[str, str] = field(default_factory=dict)  # each column's own spelling
    points: dict[str, str] = field(default_factory=dict)  # Canvas's row of points possible
    remarks: list[str] = field(default_factory=list)  # on each row and id column that is not used


def plain_id(text: str) -> str:
    return re.sub(r"^0+(?=\d+$)", "", normal_id(text))


def roster_of(assignment: Assignment) -> Roster:
    return _parse(assignment.roster) if assignment.roster.exists() else Roster()


def read_roster(path: Path) -> Roster:
    """A new one. What a course already holds must open even if it would be refused today."""
    roster = _parse(path)
    if not roster.students:
        raise Refusal(f"{path} has a header, but lists no student.")
    for student in roster.students:
        if re.fullmatch(r"\d([.,]\d+)?E\+\d+", student.id, re.I):
            raise Refusal(
                f"{path} gives {student.name} the id {student.id}: a spreadsheet has rounded it. "
                "Use the file as it was downloaded, or format that column as text."
            )
    print(f"The roster has {len(roster.students)} students.", *roster.remarks)
    return roster


def _parse(path: Path) -> Roster:
    header, rows = _read_table(path)
    points = next((row for row in rows if _POINTS in map(squashed, row.values())), {})
    rows = [row for row in rows if row is not points and words("".join(row.values()))]
    is_canvas = "id" in header and bool(points or header.keys() & {"sisuserid", "sisloginid"})
    is_worksheet = {"identifier", "grade", "lastmodifiedgrade"} <= header.keys()

    def first(columns: tuple[str, ...], but: str = "") -> str:
        return next((column for column in columns if column in header and column != but), "")

    seed = first(_IDS, but="id" if is_canvas else "")
    name, given, family = map(first, (_NAMES, _FIRST_NAMES, _LAST_NAMES))
    lms = first(_LMS_IDS, but=seed)
    if not seed and not lms and not (given and family):
        raise Refusal(f"{path} has no `id` column. Its header is: {', '.join(header.values())}.")
    remarks = [
        f"Its ids are in “{header[seed]}”." if seed else "It has no ids, so typed ones count."
    ]
    for column in header.keys() - {seed, lms, *_ALIASES}:
        if _LIKE_AN_ID.search(" ".join(words(header[column]))):
            remarks.append(f"“{header[column]}” is not used. To use it, call it “seeding id”.")

    students = []
    for raw in rows:
        row = {column: _tidy(value) for column, value in raw.items()}
        parts = [row[column] for column in (given, family) if row.get(column)]
        joined = ", ".join(parts[::-1]) if is_canvas else " ".join(parts)
        aliases = [row[column] for column in _ALIASES if row.get(column)]
        own_id, lms_id = row.get(seed, ""), row.get(lms, "")
        known_as = row.get(name) or joined or row.get("username") or own_id or lms_id
        before_at = [alias.split("@")[0] for alias in aliases if "@" in alias]
        student = Student(known_as, own_id, lms_id, (*aliases, *before_at), raw)
        is_test_student = is_canvas and squashed(known_as) in _TEST_STUDENT
        is_total = _TOTAL.fullmatch(squashed(known_as)) and not (aliases or lms_id)
        # A total has no id of its own, or in its place the number of students.
        is_total = is_total and own_id in ("", known_as, str(len(rows) - 1))
        if words(known_as) and not is_test_student and not is_total and student not in students:
            students.append(student)
        else:
            remarks.append(f"Left out the row “{', '.join(filter(None, row.values()))}”.")
    for repeated, count in Counter(s.id.casefold() for s in students if s.id).items():
        if count > 1:
            raise Refusal(f"{path} gives the id {repeated} to {count} students.")
    system = "canvas" if is_canvas else "moodle" if is_worksheet else ""
    return Roster(students, system, header, points, remarks)


def _tidy(value: str) -> str:
    """Brightspace puts # before an id, and a data frame with a gap saves 1234 as 1234.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", " ".join(value.split()).removeprefix("#"))


def _read_table(path: Path) -> tuple[dict[str, str], list[dict[str, str]]]:
    if path.stat().st_size > LARGEST_ROSTER:
        raise Refusal(f"{path} is over the limit of {LARGEST_ROSTER // 10**6} MB for a roster.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        tables = [list(csv.reader(io.StringIO(text), delimiter=mark)) for mark in ",;\t|"]
    except (UnicodeError, csv.Error):
        raise Refusal(f'{path} is not UTF-8 text. Save the roster as "CSV UTF-8".') from None

    def known(row: list[str]) -> int:
        return sum(squashed(cell) in _KNOWN for cell in row) + 2 * bool(_dates(row))

    # The header is the row, under the separator, that has the most names that we know.
    starts = [rows[n:] for rows in tables for n in range(min(len(rows), 20)) if known(rows[n])]
    if not starts:
        raise Refusal(f"{path} needs a header with the columns `student` and `id`.")
    header, *rows = max(starts, key=lambda rows: known(rows[0]))
    for row in rows:
        if any(cell.strip() for cell in row[len(header) :]):
            raise Refusal(
                f"{path} has more values than columns in: {row}. Quote names with commas."
            )
    rows = [row + [""] * len(header) for row in rows]
    names = list(map(squashed, header))
    if _dates(header):
        names = _in_english(header, [row for row in rows if words("".join(row))])
    columns = {name: n for n, name in enumerate(names) if name}
    titles = {column: header[n].strip() for column, n in columns.items()}
    return titles, [{column: row[n] for column, n in columns.items()} for row in rows]


def _dates(header: list[str]) -> list[int]:
    """Return the places of "Last modified (submission)" and "(grade)", in any language."""
    found = [(n, m) for n, title in enumerate(header) if (m := _LAST_MODIFIED.fullmatch(title))]
    pairs = itertools.combinations(found, 2)
    same = ([a, b] for (a, x), (b, y) in pairs if x[1] == y[1] and not y[2].isdigit() and a > 3)
    return next(same, [])


def _in_english(header: list[str], rows: list[list[str]]) -> list[str]:
    """Return the columns of Moodle's worksheet, which go by their order and their content."""
    names, (submitted, graded) = list(map(squashed, header)), _dates(header)
    before = range(submitted - 1, 1, -1)
    most = next((n for n in before if all(r[n][:1].isdigit() for r in rows)), submitted - 2)
    for n in range(1, most - 1):
        if "id" in words(header[n]):
            names[n] = "idnumber"
        elif any("@" in row[n] for row in rows):
            names[n] = "emailaddress"
        elif names[n] in ("estado", "statut", "stato", "estat"):
            names[n] = "status"
        elif n == 1 and names[n] != "status":
            names[n] = "fullname"
    names[0], names[most - 1], names[most] = "identifier", "grade", "maximumgrade"
    names[graded] = "lastmodifiedgrade"
    return names
