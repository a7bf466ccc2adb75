"""What the reader of either format hands on, and what it has to tell the user."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from lfd_aides._text import named, some
from lfd_aides._validation import Array

MOST_BYTES = 600_000_000
MOST_COLUMNS = 5_000
RULE = re.compile(r"[-–—=_~`]{2,}")  # strokes under the names, or under the table


@dataclass
class Report:
    notes: list[str] = field(default_factory=list)  # what was done
    doubts: list[str] = field(default_factory=list)  # what may be a mistake in the file
    done: dict[str, list[str]] = field(default_factory=dict)  # the columns, by what was done

    def add(self, what: str, column: str) -> None:
        self.done.setdefault(what, []).append(column)


@dataclass
class Body:
    """The rows under the header, without the empty ones."""

    names: Sequence[str]
    columns: list[Array]  # numbers already, or objects that still have to be read
    rows: Array  # the number that a spreadsheet shows beside each row
    habits: set[str]  # what its numbers prove the file to use: "." or "," for decimals, and "NA"
    sep: str | None = None

    def cells(self, place: int) -> list[str]:
        return [as_text(column[place]) for column in self.columns]

    def drop(self, places: Sequence[int], what: str, report: Report) -> None:
        if 0 < len(places) < len(self.rows):
            rows, shown = self.rows[places].tolist(), named(filter(None, self.cells(places[0])), 3)
            report.doubts.append(f"Left out {numbered(rows)}, {what}: {shown}.")
            self.rows, *self.columns = (np.delete(c, places) for c in (self.rows, *self.columns))


def as_text(cell: object) -> str:
    if isinstance(cell, datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return "" if cell is None or cell != cell else str(cell).strip()


def numbered(rows: Sequence[int]) -> str:
    return ("row " if len(rows) == 1 else "rows ") + some(rows)


def require_size(size: int, verb: str) -> None:
    if size > MOST_BYTES:
        raise ValueError(
            f"The file {verb} {size / 1e6:,.0f} MB, and the limit is {MOST_BYTES / 1e6:,.0f} MB. "
            "Save a sample of its rows, or fewer columns."
        )


def require_width(width: int) -> None:
    if width > MOST_COLUMNS:
        raise ValueError(
            f"The table has {width:,} columns, and the limit is {MOST_COLUMNS:,}. Save the columns "
            "that you need, with one example to a row."
        )
