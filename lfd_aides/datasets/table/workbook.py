"""xlsx. Cells that hold numbers stay numbers, and every other cell becomes text."""

import datetime
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from lfd_aides._quiet import no_warnings
from lfd_aides._text import named, quoted
from lfd_aides._validation import Array
from lfd_aides.datasets.table import header as names_row
from lfd_aides.datasets.table.body import MOST_BYTES, Body, Report, require_width

MOST_CELLS = 30_000_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, EOFError, OSError)


def read(stream: BinaryIO, report: Report, header: Any, sheet: str | int | None) -> Body:
    with _opened(stream) as file:
        name = _choose_sheet(file, sheet, report)
        # pandas fills in the whole rectangle, however few of its cells hold anything.
        height, width = file.book[name].max_row or 0, file.book[name].max_column or 0
        if height * width > MOST_CELLS:
            raise ValueError(
                f"Sheet {quoted(name)} spans {height:,} rows by {width:,} columns, and the limit "
                f"is {MOST_CELLS:,} cells. Delete what lies outside the table, or save it as CSV."
            )
        cells = pd.read_excel(file, name, header=None, dtype=object, na_filter=False).to_numpy()
    require_width(cells.shape[1])
    top = cells[: names_row.HEAD_ROWS + (header if type(header) is int else 0)]
    head = [[_text(cell) for cell in row] for row in top]
    names, start = names_row.locate(head, header, report)
    kept = [n for n in range(start, len(cells)) if any(map(_text, cells[n]))]
    columns = [_column(column[kept]) for column in cells.T]
    return Body(names or [""] * len(columns), columns, np.array(kept, dtype=int) + 1, set())


@contextmanager
def _opened(stream: BinaryIO) -> Iterator[pd.ExcelFile]:
    try:
        with zipfile.ZipFile(stream) as archive:
            size = sum(part.file_size for part in archive.infolist())
        if size > MOST_BYTES:
            raise ValueError(
                f"The workbook unpacks to {size / 1e6:,.0f} MB, and the limit is "
                f"{MOST_BYTES / 1e6:,.0f} MB. Save the one sheet that you need as CSV."
            )
        # Its warnings are about styles and extensions.
        with no_warnings(module="openpyxl"), pd.ExcelFile(stream, engine="openpyxl") as file:
            yield file
    except _DAMAGE as error:
        raise ValueError(
            f"The file is damaged, or is an archive but not an xlsx workbook ({error}). "
            "Open it, and save the table as xlsx or CSV."
        ) from None


def _choose_sheet(file: pd.ExcelFile, sheet: str | int | None, report: Report) -> str:
    names = file.sheet_names
    if sheet in names:
        return str(sheet)
    if type(sheet) is int and 0 <= sheet < len(names):
        return names[sheet]
    if sheet is not None:
        raise ValueError(f"There is no sheet={sheet!r}. The sheets are {named(names, 20)}.")
    if len(names) == 1:
        return names[0]
    used = [name for name in names if _holds_anything(file.book[name])] or names[:1]
    if len(used) > 1:
        raise ValueError(
            f"Several sheets hold data: {named(used, 20)}. Choose one, as in sheet={used[0]!r}."
        )
    report.notes.append(f"Read the sheet {quoted(used[0])}, the only one with data.")
    return used[0]


def _holds_anything(sheet: Any) -> bool:
    rows = sheet.iter_rows(max_row=names_row.HEAD_ROWS, values_only=True)
    return any(cell is not None for row in rows for cell in row)


def _column(cells: Array) -> Array:
    kinds = set(map(type, cells))
    if kinds <= {int, float}:
        values = cells.astype(float)
        if np.abs(values).max(initial=0) < 1e15:  # false of an error cell, which arrives as NaN
            return values
    return np.array([cell if _is_number(cell) else _text(cell) for cell in cells], dtype=object)


def _is_number(cell: Any) -> bool:
    return type(cell) is int and abs(cell) < 1e15 or type(cell) is float and cell == cell


def _text(cell: Any) -> str:
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return "#N/A" if cell != cell else str(cell).strip()
