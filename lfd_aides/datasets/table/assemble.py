"""From a file of either format to the finished data frame."""

import io
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np
import pandas as pd

from lfd_aides._text import named
from lfd_aides._validation import Array
from lfd_aides.datasets.table import delimited, numbers, workbook
from lfd_aides.datasets.table.body import MOST_BYTES, RULE, Body, Report, numbered
from lfd_aides.datasets.table.codes import Codes
from lfd_aides.datasets.table.columns import Column, Findings


def read(
    path: str | PathLike[str] | BinaryIO,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: Any = "infer",
    sheet: str | int | None = None,
    missing: Any = None,
) -> tuple[pd.DataFrame, Report]:
    _check_keywords(sep, decimal, header)
    report = Report()
    with _opened(path) as stream:
        if (size := stream.seek(0, io.SEEK_END)) > MOST_BYTES:
            raise ValueError(
                f"The file has {size / 1e6:,.0f} MB, and the limit is {MOST_BYTES / 1e6:,.0f} MB. "
                "Save a sample of its rows, or fewer columns."
            )
        stream.seek(0)
        signature = stream.read(4)
        stream.seek(0)
        if signature == b"PK\3\4":
            body = workbook.read(stream, report, header, sheet)
        elif signature == b"\xd0\xcf\x11\xe0":
            raise ValueError("This is an old .xls file, or a locked one. Save it as xlsx or CSV.")
        else:
            body = delimited.read(stream, report, sep, decimal, encoding, header)
    if not len(body.rows):
        raise ValueError("The file has no rows under its header. If it has none, add header=None.")
    _drop_trimmings(body, report)
    if gaps := int(body.rows[-1] - body.rows[0] + 1 - len(body.rows)):
        report.notes.append(f"Left out the empty rows within the table, {gaps:,} in all.")
    return _frame(body, decimal, missing, report), report


def _check_keywords(sep: Any, decimal: Any, header: Any) -> None:
    if sep not in (None, delimited.SPACES) and not (
        isinstance(sep, str) and len(sep) == 1 and sep.isascii() and sep not in '"\r\n\0'
    ):
        raise ValueError(f"sep={sep!r} must be one character, such as ';', or r'\\s+' for spaces.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal={decimal!r} must be '.' or ','.")
    if header not in (None, "infer") and not (type(header) is int and header >= 0):
        raise ValueError(
            f"header={header!r} must be the number of rows above the column names, or None."
        )


def _opened(path: str | PathLike[str] | BinaryIO) -> AbstractContextManager[BinaryIO]:
    if isinstance(path, io.BufferedIOBase):
        return nullcontext(cast(BinaryIO, path))
    if not isinstance(path, str | PathLike):
        raise TypeError(f"Give the path of a file, or a file opened with 'rb', not {type(path)}.")
    file = Path(path).expanduser()
    if not file.is_file():
        raise FileNotFoundError(
            f"There is no file at {file.absolute()}. Give its full path, or move it there."
        )
    return file.open("rb")


def _drop_trimmings(body: Body, report: Report) -> None:
    """Rows that are about the table and not in it: rules, remarks and a total, and units."""

    def drop(rows: slice, what: str) -> None:
        shown = named((cell for column in body.columns for cell in column[rows] if _holds(cell)), 3)
        report.doubts.append(f"Left out {numbered(body.rows[rows].tolist())}, {what}: {shown}.")
        kept = slice(rows.stop, None) if rows.stop else slice(rows.start)
        body.rows, body.columns = body.rows[kept], [column[kept] for column in body.columns]

    def is_remark(n: int) -> bool:
        first, *others = (column[n] for column in body.columns)
        return isinstance(first, str) and bool(others) and not any(map(_holds, others))

    for edge in slice(1), slice(-1, None):
        cells = (str(cell).strip() for c in body.columns for cell in c[edge] if _holds(cell))
        if len(body.rows) > 1 and RULE.fullmatch("".join(cells)):
            drop(edge, "which has only strokes")
    end = len(body.rows)
    while end > 1 and is_remark(end - 1):
        end -= 1
    after_gap = (n for n in range(end, len(body.rows)) if body.rows[n] > body.rows[n - 1] + 1)
    if end := next(after_gap, 0):
        drop(slice(end, None), "a remark below the table")
    if len(body.rows) < 3:
        return
    above, last = body.columns[0][:-1], body.columns[0][-1]
    is_total = str(last).strip().lower().rstrip(":") in ("total", "totals", "grand total", "sum")
    if is_total and last not in above and len(body.columns) > 1:
        drop(slice(-1, None), "a total")
    tops = [column[0] for column in body.columns if all(map(_is_number, column[1:3]))]
    words = [top for top in tops if _holds(top) and not numbers.is_missing(str(top).strip())]
    if len(words) > 1 and not any(map(_is_number, words)):
        drop(slice(1), "which has words, such as units, above the numbers")


def _holds(cell: Any) -> bool:
    return cell == cell and bool(str(cell).strip())


def _is_number(cell: Any) -> bool:
    return numbers.parse(str(cell).strip()) is not None


def _frame(body: Body, decimal: str | None, missing: Any, report: Report) -> pd.DataFrame:
    unused = [
        not name and (pd.isna(cells) | (cells == "" if cells.dtype == object else False)).all()
        for name, cells in zip(body.names, body.columns, strict=True)
    ]
    if any(unused):
        report.notes.append(f"Left out the columns with no name and no values, {sum(unused)}.")
    places = [i for i, is_unused in enumerate(unused) if not is_unused]
    names = _distinct([body.names[i] for i in places], report)
    columns = {name: body.columns[i] for name, i in zip(names, places, strict=True)}
    body.columns.clear()  # so that each column's text is freed once it is read
    findings, codes = Findings(report), Codes(missing, names)
    codes.blank(columns, findings)  # words first, or they would make a column text

    unread = {
        name: Column(name, columns[name], body.rows)
        for name in names
        if columns[name].dtype == object
    }
    marks = body.marks | {c.mark for c in unread.values() if c.is_numeric and c.mark}
    for name in list(unread):
        column = unread.pop(name)
        columns[name] = column.values(decimal, _usual_mark(column, marks, body.sep), findings)
    codes.blank(columns, findings)
    report.doubts += [f"No cell holds {code!r}, which missing= names." for code in codes.unseen]
    findings.finish()
    return pd.DataFrame({name: _whole(values) for name, values in columns.items()}, copy=False)


def _usual_mark(column: Column, marks: set[str], sep: str | None) -> str | None:
    if len(marks) == 1:
        return min(marks)
    # With no proof either way, 1.234 is read as every program reads it.
    is_plain = not (marks or sep == ";" or column.has(",") or column.units & {"€", "EUR"})
    return "." if is_plain else None


def _distinct(names: Sequence[str], report: Report) -> list[str]:
    taken, result, changed = set(names), dict[str, None](), []
    for place, name in enumerate(names, start=1):
        if not name or name in result:
            stem, copy = name or f"column {place}", 1
            name = stem
            while name in taken:
                name = f"{stem} ({(copy := copy + 1)})"
            taken.add(name)
            changed.append(name)
        result[name] = None
    if changed:
        report.notes.append(f"Named the columns whose name was empty or taken: {named(changed)}.")
    return list(result)


def _whole(values: Array) -> Array:
    """A workbook cannot tell 3 from 3.0, so neither does any other format."""
    is_whole = values.dtype.kind == "f" and np.array_equal(values, np.rint(values))
    return values.astype(np.int64) if is_whole and np.abs(values).max() < 1e15 else values
