"""Grades and feedback in the forms that Canvas's and Moodle's importers take."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from lfd_teach.homework.feedback import Page
from lfd_teach.homework.names import squashed, words
from lfd_teach.homework.records import Record
from lfd_teach.homework.roster import Roster, Student

Table = list[list[Any]]


class Verbatim(str):
    """A system's own id or date, which must come back just as it came."""


@dataclass(frozen=True)
class Result:
    student: Student
    record: Record
    score: float | None
    page: Page


def canvas_table(name: str, out_of: float, roster: Roster, results: list[Result]) -> Table:
    """An empty cell would erase a grade, so students with no score are left out."""
    columns = list(roster.header)
    end = columns.index("section") if "section" in columns else 0
    who = [*(columns[columns.index("id") : end] or ["id"]), "section"]
    titles = [column for column in columns[end:] if _is_title_of(name, roster.header[column])]
    column = titles[0] if len(titles) == 1 else ""
    if not column:
        print(f"No one column of the roster is called {name}, so Canvas will ask which is meant.")
    most = _maximum(roster.points.get(column, ""), out_of)
    _tell_of_scaling(most, out_of)
    header = [roster.header.get(c, "Section") for c in who]
    return [
        ["Student", *header, roster.header.get(column, name)],
        ["    Points Possible", *[""] * len(who), most],
        *(
            [r.student.name, *_own(r.student, who), _scaled(r, most / out_of)]
            for r in results
            if r.score is not None
        ),
    ]


def moodle_table(name: str, out_of: float, roster: Roster, results: list[Result]) -> Table:
    """Only the columns that Moodle needs. It would save any comment that we sent back."""
    most = _maximum(results[0].student.row.get("maximumgrade", "") if results else "", out_of)
    _tell_of_scaling(most, out_of)
    columns = ["identifier", "lastmodifiedgrade"]
    rows = (
        [*_own(r.student, columns), r.student.name, _scaled(r, most / out_of)]
        for r in results
        if r.score is not None
    )
    header = [roster.header.get(column, "Full name") for column in (*columns, "fullname", "grade")]
    return [header, *rows]


def _own(student: Student, columns: list[str]) -> list[str]:
    values = {column: student.row.get(column, "") for column in columns}
    return [value if column == "section" else Verbatim(value) for column, value in values.items()]


def canvas_files(name: str, results: list[Result]) -> dict[str, bytes]:
    """Canvas shows a file under the name of the upload that it answers, so it is of that kind."""
    files = {}
    for result in results:
        upload = max(result.record.uploads, key=lambda upload: upload.attachment)
        if upload.attachment and upload.lms_id == result.student.lms_id:
            start = f"{_label(result.student, '')}_{upload.lms_id}_{upload.attachment}_{name}"
            if PurePosixPath(upload.file).suffix.lower() == ".ipynb":
                files[f"{start}.ipynb"] = result.page.as_notebook()
            else:
                files[f"{start}.html"] = result.page.as_html()
        else:
            print(f"Hand {result.student.name} the feedback yourself: no Canvas upload is theirs.")
    return files


def moodle_files(name: str, results: list[Result]) -> dict[str, bytes]:
    """By the worksheet's number and never the download's, which may be a group's."""
    return {
        f"{_label(r.student, ' ')}_{number[0]}_assignsubmission_file_/{name}-feedback.html": (
            r.page.as_html()
        )
        for r in results
        if (number := re.search(r"\d+$", r.student.lms_id))
    }


def _label(student: Student, space: str) -> str:
    """Both importers split a name at underscores and look for numbers, so it has neither."""
    return space.join(re.findall(r"[^\W\d_]+", student.name)) or "student"


def _is_title_of(name: str, title: str) -> bool:
    """As "Homework 1: Scaling (55)" is of hw1. Only an assignment's column ends in a number."""
    if not (found := re.fullmatch(r"(.*) \(\d+\)", title)):
        return False
    ours = squashed(name).replace("homework", "hw")
    theirs = " ".join(words(found[1])).replace("homework", "hw")
    return bool(re.match(" ?".join(map(re.escape, ours)) + r"\b", theirs))


def _maximum(text: str, ours: float) -> float:
    found = re.fullmatch(r"\d+([.,]\d+)?", text.strip())
    return (found and float(text.replace(",", "."))) or ours


def _scaled(result: Result, factor: float) -> float:
    return round((result.score or 0) * factor, 2)


def _tell_of_scaling(most: float, out_of: float) -> None:
    if most != out_of:
        print(f"The roster has this out of {most:g}, so the scores are scaled from {out_of:g}.")
