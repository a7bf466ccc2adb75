"""Leaves out the rows that are about the table and not in it. Each gives a warning."""

import re
from itertools import chain

import numpy as np
import pandas as pd

from lfd_aides._validation import Array
from lfd_aides.datasets.table import numbers
from lfd_aides.datasets.table.body import RULE, Body, Report, as_text, numbered

_LONGEST_RUN, _ROUNDING = 5_000, 1e-3
_STATISTICS = ["sum", "mean", "median"]
_UNCONFIRMED = "whose Total or Mean is not that of the rows above. Delete whatever is no example."
_MAY_BE_TOTALS = "where one column holds the sum of other rows. Delete whatever is no example."
_WORD = re.compile(
    r"\b(?:(?P<sum>(?:sub)?totals?|sum)|(?P<mean>mean|average|avg)|(?P<median>median))\b"
    r"|^(?P<other>(?:min|max)(?:imum)?|count|n|range|var(?:iance)?|sd|sem?|st\w*\W*dev.*|std)\W*$",
    re.IGNORECASE,
)
_LAST_WORD = re.compile(r"(totals?|sum|mean|average|avg|median)\W*$", re.IGNORECASE)


def trim(body: Body, report: Report) -> None:
    cells, drop = body.cells, body.drop
    for edge in 0, -1:
        drop([edge] * bool(RULE.fullmatch("".join(cells(edge)))), "which has only strokes", report)
    if len(body.columns) == 1:
        return
    if body.columns[-1].dtype == object:
        alike = (n for n, cell in enumerate(body.columns[-1]) if as_text(cell) == body.names[-1])
        drop([n for n in alike if cells(n) == body.names], "where the names are repeated", report)
    for _ in range(3):
        drop([0] * _starts_with_names(body.columns), "which has words, not values", report)

    last = end = len(body.rows)
    while end > 1 and body.columns[0].dtype == object and not any(cells(end - 1)[1:]):
        end -= 1
    after_gap = (n for n in range(end, last) if body.rows[n] > body.rows[n - 1] + 1)
    drop(range(next(after_gap, last), last), "a remark below the table", report)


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


def summaries(body: Body, amounts: pd.DataFrame, report: Report) -> list[int]:
    """Return the places of some rows that sum up others. A word such as Total proves nothing."""
    down = np.arange(len(amounts))
    orders = down, down[::-1], down[1:], down[-2::-1]  # a grand total may stand at the other end
    columns = (amounts[name].fillna(0).to_numpy(float) for name in amounts)
    totals = [{tuple(sorted(o[_totals(values[o])].tolist())) for o in orders} for values in columns]
    if ends := max(sorted(set().union(*totals)), key=len, default=()):
        # One column can add up by chance. Another must agree, or the rows be marked as different.
        is_marked = all(any(map(_is_a_mark, body.cells(n))) for n in ends)
        if is_marked or sum(bool({*ends} & {*chain(*own)}) for own in totals) > 1:
            return list(ends)
        report.doubts.append(f"Kept {numbered(body.rows[list(ends)].tolist())}, {_MAY_BE_TOTALS}")
    for cells in (column for column in body.columns if column.dtype == object and amounts.size):
        found = ((cell, _WORD.search(as_text(cell))) for cell in set(cells))
        words = pd.Series(cells).map({cell: word.lastgroup for cell, word in found if word})
        if places := _by_word(words, amounts):
            return places
        is_odd = (words == "sum") | words.notna() & ~pd.Series(cells).duplicated(keep=False)
        if kept := [body.rows[n] for n in words.index[is_odd] if _LAST_WORD.search(cells[n])]:
            report.doubts.append(f"Kept {numbered(kept)}, {_UNCONFIRMED}")
    return []


def _is_a_mark(cell: str) -> bool:
    return not cell or bool(_WORD.search(cell))


def _totals(values: Array) -> list[int]:
    """Return the ends of the runs that follow one another from the top, and end in their sums."""
    ends: list[int] = []
    inner, start, repeats = list[float](), 0, 0
    while start < len(values) and repeats <= 3 + 0.7 * len(ends):  # 7, 7, 4, 4 proves nothing
        run = values[start : start + _LONGEST_RUN]
        if end := np.flatnonzero(abs(run.cumsum() - 2 * run) < _ROUNDING * abs(run)).max(initial=0):
            repeats += end == 1 or run[end] in run[:end]
            inner.append(run[end])
        elif not np.isclose(np.cumsum(inner[::-1]), run[0], _ROUNDING).any():
            break  # nor is it a total of totals
        ends.append(start + end)
        start += end + 1
    # Small numbers add up by chance, but then their sums do not stand out from the column.
    parts = np.unique(abs(np.delete(values, ends))) if ends else [1]
    is_doubled = np.isclose(values, 2 * np.roll(values, 1), 0.01)  # as in a series of dilutions
    high = [n for n in ends if abs(values[n]) > 1.1 * parts[-1] and not is_doubled[n]]
    heights, left = np.unique(abs(values[high])) / parts[-1], len(values) - start
    is_proof = heights.sum() >= max(2, 20 / len(parts)) and (left < 4 or len(heights) >= 3)
    return (high if left else ends) if is_proof else []


def _by_word(words: pd.Series, amounts: pd.DataFrame) -> list[int]:
    """Return the places of rows such as Mean and SD, if most are true of the rows above them."""
    for statistic in filter(set(words.dropna()).__contains__, _STATISTICS):
        blocks = words.isna().cumsum()
        is_summary = words.notna() & words.isin(_STATISTICS).groupby(blocks).transform("any")
        runs = blocks.where(is_summary).bfill()
        above = amounts[~is_summary].groupby(runs)
        stated = amounts[words == statistic].groupby(runs).first()
        slack = above.std().fillna(0) / 25 - (stated - above.agg(statistic)).abs()  # for rounding
        is_proof = (slack > 0).sum() > max(len(stated) / 2, not is_summary.tail(3).any())
        if len(agreeing := slack.index[(slack.loc[:, is_proof] >= 0).any(axis=1)]):
            is_second = pd.concat([runs, words], axis=1).duplicated() & (words != "other")
            return words.index[is_summary & runs.isin(agreeing) & ~is_second].tolist()
    return []
