"""From a file of either format to the finished data frame."""

import io
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from copy import deepcopy
from itertools import chain, count
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np
import pandas as pd

from lfd_aides._text import named, quoted
from lfd_aides._validation import Array
from lfd_aides.datasets.table import delimited, numbers
from lfd_aides.datasets.table.body import Body, Report, as_text, require_size
from lfd_aides.datasets.table.columns import Column
from lfd_aides.datasets.table.trimming import summaries, trim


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
        require_size(stream.seek(0, io.SEEK_END), "has")
        stream.seek(0)
        if (signature := stream.read(4)) == b"PK\3\4":
            from lfd_aides.datasets.table import workbook  # openpyxl is slow to import

            body = workbook.read(stream, report, header, sheet)
        elif signature == b"\xd0\xcf\x11\xe0":
            raise ValueError("This is an old .xls file, or a locked one. Save it as xlsx or CSV.")
        else:
            body = delimited.read(stream, report, sep, encoding, header)
    if not len(body.rows):
        raise ValueError("The file has no rows under its header. If it has none, add header=None.")
    if gaps := int(body.rows[-1] - body.rows[0] + 1 - len(body.rows)):
        report.notes.append(f"Left out the empty rows within the table, {gaps:,} in all.")
    trim(body, report)
    while True:  # a summary shows in the numbers, but its own cells must not decide their types
        table = _frame(body, decimal, missing, said := deepcopy(report))
        if not (places := summaries(body, table.select_dtypes("number"), said)):
            return table, said
        body.drop(places, "a total or other summary", report)


def _check_keywords(sep: Any, decimal: Any, header: Any) -> None:
    if sep not in (None, delimited.SPACES, *map(chr, range(1, 128))) or sep in ('"', "\r", "\n"):
        raise ValueError(f"sep={sep!r} must be one character, such as ';', or r'\\s+' for spaces.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal={decimal!r} must be '.' or ','.")
    if header not in (None, "infer") and not (type(header) is int and header >= 0):
        raise ValueError(f"header={header!r} must be the number of rows above the names, or None.")


def _opened(path: str | PathLike[str] | BinaryIO) -> AbstractContextManager[BinaryIO]:
    if isinstance(path, io.BufferedIOBase):
        return nullcontext(cast(BinaryIO, path))
    if not isinstance(path, str | PathLike):
        raise TypeError(f"Give the path of a file, or a file opened with 'rb', not {type(path)}.")
    if not (file := Path(path).expanduser().absolute()).is_file():
        raise FileNotFoundError(f"There is no file at {file}. Move it there, or give its path.")
    return file.open("rb")


def _frame(body: Body, decimal: str | None, missing: Any, report: Report) -> pd.DataFrame:
    places = [i for i, name in enumerate(body.names) if name or any(map(as_text, body.columns[i]))]
    if unused := len(body.names) - len(places):
        report.notes.append(f"Left out the columns with no name and no values, {unused}.")
    names = _distinct([body.names[i] for i in places], report)
    columns = {name: body.columns[i] for name, i in zip(names, places, strict=True)}
    codes = _codes(missing, names)
    seen = _blank(columns, codes, report)  # words first, or they would make a column text
    unread = [Column(n, cells, body.rows) for n, cells in columns.items() if cells.dtype == object]
    habits = body.habits.union(*(column.habits for column in unread if column.is_numeric))
    columns |= {column.name: column.values(decimal, habits, body.sep, report) for column in unread}
    unseen = {code for _, code in codes} - seen - _blank(columns, codes, report)
    report.doubts += [f"No cell holds {code!r}, which missing= names." for code in sorted(unseen)]
    report.notes += [f"{what}: {named(where)}." for what, where in report.done.items()]
    return pd.DataFrame({name: _whole(values) for name, values in columns.items()}, copy=False)


def _codes(missing: Any, names: Sequence[str]) -> list[tuple[str, str]]:
    """Return (column, code) for each code for a missing value that the user names."""
    given = missing if isinstance(missing, Mapping) else dict.fromkeys(names, missing)
    if unknown := [name for name in given if name not in names]:
        raise ValueError(f"missing= names {named(unknown)}. The columns are {named(names, 20)}.")
    lists = {name: c if pd.api.types.is_list_like(c) else [c] for name, c in given.items()}
    codes = [(name, code) for name in lists for code in lists[name] if code is not None]
    if not all(np.isscalar(code) for _, code in codes):
        raise ValueError("missing= must be like -200, or [-9, 'refused'], or {'glucose': 0}.")
    return [(name, str(code).strip()) for name, code in codes]


def _blank(columns: dict[str, Array], codes: list[tuple[str, str]], report: Report) -> set[str]:
    """Make those codes missing, and return the ones that were found."""
    seen = set()
    for name, code in codes:
        cells, number = pd.Series(columns[name]), numbers.parse(code)
        is_text = columns[name].dtype == object
        found = cells.astype(str).str.strip() == code if is_text else cells.isin((number or ())[:1])
        if found.any():
            columns[name] = np.where(found, np.nan, columns[name])
            report.add(f"Read {quoted(code)} as a missing value", name)
            seen.add(code)
    return seen


def _distinct(names: Sequence[str], report: Report) -> list[str]:
    taken, result = set(names), dict[str, None]()
    for place, name in enumerate(names, start=1):
        if not name or name in result:
            stem = name or f"column {place}"
            options = chain([stem], (f"{stem} ({copy})" for copy in count(2)))
            name = next(each for each in options if each not in taken and each not in result)
            report.add("Named the columns whose name was empty or taken", name)
        result[name] = None
    return list(result)


def _whole(values: Array) -> Array:
    """A workbook cannot tell 3 from 3.0, so neither does any other format."""
    is_whole = values.dtype.kind == "f" and np.array_equal(values, np.rint(values))
    return values.astype(np.int64) if is_whole and np.abs(values).max() < 1e15 else values
