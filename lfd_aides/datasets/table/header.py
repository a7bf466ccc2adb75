"""Finds the row of column names among a file's first rows, whose cells are stripped text."""

from collections.abc import Sequence
from statistics import median_high
from typing import Any

from lfd_aides._text import named
from lfd_aides.datasets.table import numbers
from lfd_aides.datasets.table.body import Report, numbered

Row = Sequence[str]
HEAD_ROWS = 200  # how many rows to judge by


def locate(head: Sequence[Row], header: Any, report: Report) -> tuple[Row | None, int]:
    """The names, and how many rows to pass over to reach the data."""
    filled = [n for n, row in enumerate(head) if any(row)]
    if not filled:
        raise ValueError("The file is empty. Save it again, with a header and some rows.")
    if header is None:
        return None, 0
    if header == "infer":
        at = _infer(head, filled)
    elif (at := next((n for n in filled if n >= header), -1)) < 0:
        raise ValueError(f"header={header} is past the last row, {filled[-1] + 1}. Lower it.")
    if above := [n for n in filled if n < at]:
        titles = named((" ".join(filter(None, head[n])) for n in above), 2)
        report.notes.append(
            f"Took the column names from row {at + 1}, and left out what is above it: {titles}. "
            "If that is wrong, set header= to the number of rows above the names."
        )
    return head[at], at + 1


def extent(row: Row) -> int:
    """The number of cells up to the last one that holds anything."""
    return next((len(row) - n for n, cell in enumerate(reversed(row)) if cell), 0)


def _infer(head: Sequence[Row], filled: list[int]) -> int:
    """A title is narrower than the table, and names are words where the data are numbers."""
    lower = [head[n] for n in filled[len(filled) // 2 :]]
    width = median_high(map(extent, lower))
    count = median_high(sum(map(bool, row)) for row in lower)
    numeric = [i for i in range(width) if 2 * sum(_is_number(row, i) for row in lower) > len(lower)]

    def is_data(n: int) -> bool:
        return any(_is_number(head[n], i) for i in numeric) and not words(n)

    def words(n: int) -> int:
        cells = (head[n][i] for i in numeric if i < len(head[n]))
        return sum(not numbers.is_missing(cell) and not numbers.parse(cell) for cell in cells)

    def is_wide(n: int) -> bool:
        return extent(head[n]) >= width and 2 * sum(map(bool, head[n])) >= count

    first, *later = [n for n in filled if is_wide(n)] or filled
    if is_data(first):
        earlier = [n for n in filled if n < first]
        if earlier and words(earlier[-1]) and len(head[earlier[-1]]) > 1:
            return earlier[-1]  # the last column has no name, or every row has a cell too many
        one_column = " If it is one column with commas in its numbers, add sep=';'."
        raise ValueError(
            f"Row {first + 1} holds numbers where the column names should be: "
            f"{named(head[first], 3)}. Add header=None if the file has no names, or "
            f"header={first} if these are the names.{one_column * (len(earlier) == 1)}"
        )
    if len(later) > 1 and numeric and words(later[0]) == len(numeric):
        second = later[0]
        if not any(head[second - 1]) or head[first][0].startswith("#"):
            return second  # a title that happens to be wide
        if len(numeric) > 1:
            raise ValueError(
                f"Either of {numbered([first + 1, second + 1])} could hold the column names: "
                f"{named(head[first], 3)}, or {named(head[second], 3)}. "
                f"Add header={first} or header={second}."
            )
    return first


def _is_number(row: Row, i: int) -> bool:
    return i < len(row) and numbers.parse(row[i]) is not None
