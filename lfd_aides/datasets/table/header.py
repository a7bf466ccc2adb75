"""Finds the row of column names among a file's first rows, whose cells are stripped text."""

from collections.abc import Sequence
from itertools import filterfalse
from statistics import median_high
from typing import Any

from lfd_aides._text import named
from lfd_aides.datasets.table import numbers
from lfd_aides.datasets.table.body import RULE, Report, numbered

Row = Sequence[str]
HEAD_ROWS = 200  # how many rows to judge by


def locate(head: Sequence[Row], header: Any, report: Report) -> tuple[Row | None, int]:
    """The names, and how many rows to pass over to reach the data."""
    filled = [n for n, row in enumerate(head) if any(row)]
    if not filled:
        raise ValueError("The file is empty. Save it again, with a header and some rows.")
    if header is None:
        at = next(filterfalse(_Shape(head, filled).is_title, filled))
    elif header == "infer":
        at = _infer(_Shape(head, filled), report)
    elif (at := next((n for n in filled if n >= header), -1)) < 0:
        raise ValueError(f"header={header} is past the last row, {filled[-1] + 1}. Lower it.")
    names = None if header is None else head[at]
    if titles := named((" ".join(filter(None, head[n])) for n in filled if n < at), 2):
        cure = " If that is wrong, set header= to the number of rows above the names." * bool(names)
        report.notes.append(f"Left out the title above row {at + 1}: {titles}.{cure}")
    return names, at + bool(names)


def extent(row: Row) -> int:
    """The number of cells up to the last one that holds anything."""
    return next((len(row) - n for n, cell in enumerate(reversed(row)) if cell), 0)


class _Shape:
    """A title is narrower than the table, and names are words where the data are numbers."""

    def __init__(self, head: Sequence[Row], filled: list[int]) -> None:
        self.head, self.filled = head, filled
        lower = [head[n] for n in filled[len(filled) // 2 :]]
        self.width = median_high(map(extent, lower))
        count = median_high(sum(map(bool, row)) for row in lower)
        shares = (sum(_is_number(row, i) for row in lower) / len(lower) for i in range(self.width))
        self.numeric = [i for i, share in enumerate(shares) if share > 0.5]
        wide = (n for n in filled if extent(head[n]) >= self.width)
        self.wide = [n for n in wide if 2 * sum(map(bool, head[n])) >= count] or filled

    def words(self, n: int) -> int:
        cells = (self.head[n][i] for i in self.numeric if i < len(self.head[n]))
        return sum(
            not (numbers.is_missing(c) or RULE.fullmatch(c) or numbers.parse(c)) for c in cells
        )

    def is_data(self, n: int) -> bool:
        return any(_is_number(self.head[n], i) for i in self.numeric) and not self.words(n)

    def is_title(self, n: int) -> bool:
        alone = sum(map(bool, self.head[n])) == 1 and (self.width > 2 or len(self.head[n]) == 1)
        return n < self.wide[0] and not self.is_data(n) and (alone or self.head[n][0][:1] == "#")


def _infer(shape: _Shape, report: Report) -> int:
    head, numeric, words = shape.head, shape.numeric, shape.words
    first, *later = shape.wide
    if shape.is_data(first):
        earlier = [n for n in shape.filled if n < first]
        if earlier and words(earlier[-1]) and not shape.is_title(earlier[-1]):
            return earlier[-1]  # the last column has no name, or every row has a cell too many
        one_column = " If it is one column with commas in its numbers, add sep=';'."
        one_column *= len(earlier) == 1 and shape.width == 2
        raise ValueError(
            f"Row {first + 1} holds numbers where the column names should be: "
            f"{named(head[first], 3)}. Add header=None if the file has no names, or "
            f"header={first} if these are the names.{one_column}"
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
    recurring = [
        name
        for i, name in enumerate(head[first])
        if name and any(head[n][i : i + 1] == [name] for n in later)
    ]
    if not numeric and 2 * len(recurring) > shape.width:
        report.doubts.append(
            f"Row {first + 1} was taken for the column names, but {named(recurring, 3)} also "
            "stand among the values below. If it is an example, add header=None."
        )
    return first


def _is_number(row: Row, i: int) -> bool:
    return i < len(row) and numbers.parse(row[i]) is not None
