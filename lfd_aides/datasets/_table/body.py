"""What the reader of either format hands on, and what it has to tell the user."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from lfd_aides._validation import Array

MOST_BYTES = 600_000_000
MOST_COLUMNS = 5_000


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


def some(items: Iterable[object], most: int = 5) -> str:
    """A list in words, cut short."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def quoted(text: object) -> str:
    """As typed, where repr would add backslashes."""
    text = str(text)
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"


def named(names: Iterable[object], most: int = 5) -> str:
    return some(map(quoted, names), most)


def numbered(rows: Sequence[int]) -> str:
    return ("row " if len(rows) == 1 else "rows ") + some(rows)


def require_width(width: int) -> None:
    if width > MOST_COLUMNS:
        raise ValueError(
            f"The table has {width:,} columns, and the limit is {MOST_COLUMNS:,}. Save the columns "
            "that you need, with one example to a row."
        )
