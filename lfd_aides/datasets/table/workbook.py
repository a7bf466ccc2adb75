"""xlsx. Cells that hold numbers stay numbers, and every other cell becomes text."""

import re
import zipfile
import zlib
from typing import Any, BinaryIO

import numpy as np
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import range_boundaries

from lfd_aides._quiet import no_warnings
from lfd_aides._text import named, quoted, some
from lfd_aides._validation import Array
from lfd_aides.datasets.table import header as names_row
from lfd_aides.datasets.table.body import Body, Report, as_text, require_size, require_width

MOST_CELLS = 30_000_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError, EOFError, OSError)
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_FORMULA = re.compile(  # its cell and its saved value. Text is left out, since it may be empty.
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v>([^<]*))?'
)
_RECALCULATE = "Open the file in Excel or LibreOffice, recalculate it, and save it."


def read(stream: BinaryIO, report: Report, header: Any, sheet: str | int | None) -> Body:
    try:
        book = ExcelReader(stream, read_only=True, data_only=True)
        with book.archive as archive, no_warnings(module="openpyxl"):  # of styles and extensions
            require_size(sum(part.file_size for part in archive.infolist()), "unpacks to")
            book.read()
            name = _choose_sheet(book.wb, sheet, report)
            parts = {each.name: link.target for each, link in book.parser.find_sheets()}
            rows = _rows(book.wb[name], archive.read(parts[name]), report)
    except _DAMAGE as error:
        raise ValueError(
            f"The file is damaged, or is an archive but not an xlsx workbook ({error}). "
            "Open it, and save the table as xlsx or CSV."
        ) from None
    top = range(1, 1 + names_row.HEAD_ROWS + (header if type(header) is int else 0))
    head = [list(map(as_text, rows.get(n, [""]))) for n in top]
    names, start = names_row.locate(head, header, report)
    kept = [n for n in rows if n > start]
    columns = [_column(cells) for cells in zip(*map(rows.__getitem__, kept), strict=True)]
    return Body(names or [""] * len(columns), columns, np.array(kept), set())


def _rows(sheet: Any, xml: bytes, report: Report) -> dict[int, list[Any]]:
    """Return the rows that hold anything, equally long, by their numbers."""
    rows, widest, width = {}, 0, 0
    sheet.reset_dimensions()  # the extent that a file states may be wrong, or absent
    for n, row in enumerate(sheet.values, start=1):
        if n * (widest := max(widest, len(row))) > MOST_CELLS:
            raise ValueError(
                f"Sheet {quoted(sheet.title)} spans {n:,} rows by {widest:,} columns or more, and "
                f"the limit is {MOST_CELLS:,} cells. Copy the table alone to a new workbook."
            )
        if filled := row and names_row.extent(list(map(as_text, row))):
            rows[n], width = list(row[:filled]), max(width, filled)
    require_width(width)
    formulas = _FORMULA.findall(xml)  # openpyxl streams neither these nor the merged cells
    if unsaved := [cell.decode() for cell, value in formulas if not value]:
        raise ValueError(f"The formulas in {some(unsaved)} have no saved values. {_RECALCULATE}")
    if {value for _, value in formulas} == {b"0"}:
        report.doubts.append(f"Every formula is saved as 0, perhaps uncomputed. {_RECALCULATE}")
    for cells in rows.values():
        cells += [None] * (width - len(cells))
    for merged in sorted(map(bytes.decode, _MERGED.findall(xml))):
        left, top, right, bottom = range_boundaries(merged)
        if top in rows and left <= width:
            is_title = rows[top].count(None) == width - 1
            span = 1 if is_title else min(right, width) - left + 1
            for n in filter(rows.__contains__, range(top, bottom + 1)):
                rows[n][left - 1 : left - 1 + span] = [rows[top][left - 1]] * span
            report.add("Gave merged cells the value that they show", merged)
    return rows


def _choose_sheet(book: Any, sheet: str | int | None, report: Report) -> str:
    names = [each.title for each in book.worksheets]
    if sheet in names:
        return str(sheet)
    if type(sheet) is int and 0 <= sheet < len(names):
        return names[sheet]
    if sheet is not None:
        raise ValueError(f"There is no sheet={sheet!r}. The sheets are {named(names, 20)}.")
    tops = {n: book[n].iter_rows(max_row=names_row.HEAD_ROWS, values_only=True) for n in names}
    used = [name for name in names if any(map(any, tops[name]))] or names[:1]
    if len(used) > 1:
        raise ValueError(
            f"Several sheets hold data: {named(used, 20)}. Choose one, as in sheet={used[0]!r}."
        )
    report.notes += [f"Read the sheet {quoted(used[0])}, the only one with data."] * (names != used)
    return used[0]


def _column(cells: tuple[Any, ...]) -> Array:
    kept = [c if type(c) in (int, float) and abs(c) < 1e15 else as_text(c) for c in cells]
    return np.array(kept, dtype=object if str in map(type, kept) else float)
