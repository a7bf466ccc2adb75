"""What the reader of either format hands on, and what it has to tell the user."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from lfd_aides._text import some
from lfd_aides._validation import Array

MOST_BYTES = 600_000_000
MOST_COLUMNS = 5_000
RULE = re.compile(r"[-–—=_~`]{2,}")  # strokes under the names, or under the table


@dataclass
class Report:
    notes: list[str] = field(default_factory=list)  # what was done
    doubts: list[str] = field(default_factory=list)  # what may be a mistake in the file


@dataclass
class Body:
    """The rows under the header, without the empty ones."""

    names: Sequence[str]
    columns: list[Array]  # numbers already, or objects that still have to be read
    rows: Array  # the number that a spreadsheet shows beside each row
    marks: set[str]  # the decimal marks for which the columns of numbers are evidence
    sep: str | None = None


def numbered(rows: Sequence[int]) -> str:
    return ("row " if len(rows) == 1 else "rows ") + some(rows)


def require_width(width: int) -> None:
    if width > MOST_COLUMNS:
        raise ValueError(
            f"The table has {width:,} columns, and the limit is {MOST_COLUMNS:,}. Save the columns "
            "that you need, with one example to a row."
        )
