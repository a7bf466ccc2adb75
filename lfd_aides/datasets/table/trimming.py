"""Leaves out the rows that are about the table and not in it. Each gives a warning."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from lfd_aides._text import named
from lfd_aides._validation import Array
from lfd_aides.datasets.table import numbers
from lfd_aides.datasets.table.body import RULE, Body, Report, as_text, numbered

_SUMMARY = re.compile(
    r"(?:grand |column )?(?:(?P<sum>totals?|sum)|(?P<mean>mean|average|avg)|(?P<median>median)"
    r"|min|max|minimum|maximum|count|sd|st(?:d|andard|)\W*(?:dev\w*)?)\W*",
    re.IGNORECASE,
)


def trim(body: Body, report: Report) -> None:
    def cells(n: int) -> list[str]:
        return [as_text(column[n]) for column in body.columns]

    def drop(places: Sequence[int], what: str) -> None:
        if 0 < len(places) < len(body.rows):
            rows, shown = body.rows[places].tolist(), named(filter(None, cells(places[0])), 3)
            report.doubts.append(f"Left out {numbered(rows)}, {what}: {shown}.")
            body.rows, *body.columns = (np.delete(c, places) for c in (body.rows, *body.columns))

    for edge in 0, -1:
        drop([edge] * bool(RULE.fullmatch("".join(cells(edge)))), "which has only strokes")
    if len(body.columns) == 1:
        return
    if body.columns[-1].dtype == object:
        alike = (n for n, cell in enumerate(body.columns[-1]) if as_text(cell) == body.names[-1])
        drop([n for n in alike if cells(n) == body.names], "where the names are repeated")
    for _ in range(3):
        drop([0] * _starts_with_names(body.columns), "which has words, such as units or names")

    last = end = len(body.rows)
    while end > 1 and body.columns[0].dtype == object and not any(cells(end - 1)[1:]):
        end -= 1
    after_gap = (n for n in range(end, last) if body.rows[n] > body.rows[n - 1] + 1)
    drop(range(next(after_gap, last), last), "a remark below the table")

    last = end = len(body.rows)
    while end > 2 and _summary_word(body.columns, end - 1):
        end -= 1
    for n in range(end, last):
        if statistic := _summary_word(body.columns, n).lastgroup:
            if any(_sums_up(column[: n + 1], statistic) for column in body.columns):
                return drop(range(n, last), "a total or other summary")
            report.doubts.append(
                f"Kept row {body.rows[n]}, which is not the {statistic} of the rows above it: "
                f"{named(filter(None, cells(n)), 3)}. If it is no example, delete it from the file."
            )


def _starts_with_names(columns: list[Array]) -> bool:
    """Whether no cell of the first row is like those below it, and two are plainly unlike them."""
    unlike = 0
    for column in columns:
        top, *below = map(as_text, column[:200])
        if numbers.is_missing(top) or not (below := [cell for cell in below if cell]):
            continue
        is_numeric = 2 * sum(bool(numbers.parse(cell)) for cell in below) > len(below)
        if numbers.parse(top) or top in below and not is_numeric:
            return False
        unlike += is_numeric or 2 * len(set(below)) <= len(below)
    return unlike > 1


def _summary_word(columns: list[Array], n: int) -> Any:
    """Return the match of a word such as Total in that row, unless it is a label used above."""
    words = ((_SUMMARY.fullmatch(as_text(column[n])), column) for column in columns)
    return next((word for word, column in words if word and column[n] not in column[:n]), None)


def _sums_up(column: Array, statistic: str) -> bool:
    """Whether the last cell is that statistic of the others, with either decimal mark."""
    if not numbers.parse(as_text(column[-1])):
        return False
    parsed = filter(None, map(numbers.parse, map(as_text, column)))
    *above, last = (number[:2] for number in parsed)
    return bool(above) and any(np.abs(getattr(np, statistic)(above, 0) - last) < np.abs(last) / 100)
