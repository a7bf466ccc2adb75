"""CSV and TSV. pandas parses the columns of plain numbers, and the rest come back as text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from lfd_aides._quiet import no_warnings
from lfd_aides._text import named
from lfd_aides._validation import Array
from lfd_aides.datasets.table import header as names_row
from lfd_aides.datasets.table import numbers
from lfd_aides.datasets.table.body import Body, Report, numbered, require_width

_SEPARATORS = "\t;|,"  # the least likely to be part of a value comes first
_QUOTED = re.compile(rf'(?<![^\n {_SEPARATORS}])(?:"[^"]*")+')
SPACES = r"\s+"
_WORD = re.compile(r'(?:"[^"]*")+|\S+')
_NO_SEPARATOR = "\x1f"
_HEAD_CHARACTERS = 2_000_000
_LONGEST_ROW = 1_000_000


def read(
    stream: BinaryIO,
    report: Report,
    sep: str | None,
    decimal: str | None,
    encoding: str | None,
    header: Any,
) -> Body:
    try:
        text = io.TextIOWrapper(stream, encoding or "utf-8")
    except LookupError:
        raise ValueError(f"There is no encoding={encoding!r}. Try 'cp1252' or 'utf-16'.") from None
    try:
        return _read(text, report, sep, decimal, header)
    except UnicodeError:
        raise ValueError(
            f"The file is not {encoding or 'UTF-8'} text. Save it as “CSV UTF-8”, or name its "
            "encoding: encoding='cp1252' for Excel's plain CSV on Windows, or encoding='utf-16' "
            "for its “Unicode text”."
        ) from None
    finally:
        text.detach()  # the stream is the caller's to close


def _read(
    text: io.TextIOBase, report: Report, sep: str | None, decimal: str | None, header: Any
) -> Body:
    lines, size = [], 0
    for line in islice(_lines(text), names_row.HEAD_ROWS + (header if type(header) is int else 0)):
        lines.append(line)
        if (size := size + len(line)) > _HEAD_CHARACTERS:
            break
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\n', lines[0])):
        sep, lines[0] = sep or declared[1], "\n"
        report.notes.append(f"Took row 1 to name the separator, {declared[1]!r}.")
    else:
        declared = None
    if (sep := sep or _separator(lines)) == SPACES:
        report.notes.append("Took runs of spaces to separate the columns. If not, set sep=.")
        tabbed = ("\t".join(_WORD.findall(line)) + "\n" for line in _lines(text))
        return _read(io.StringIO("".join(tabbed)), report, "\t", decimal, header)
    head = [[cell.strip() for cell in row] for row in _split(lines, sep)]
    names, start = names_row.locate(head, header, report)
    start = max(start, bool(declared))
    sample = [row for row in head[start:] if any(row)]
    width = len(names) if names else max(map(len, sample))
    require_width(width)

    cells = [{row[i] for row in sample if i < len(row)} - numbers.MISSING for i in range(width)]
    parsed = [list(map(numbers.parse, islice(sorted(column), 50))) for column in cells]
    proven = (numbers.proven_mark(filter(None, column)) for column in parsed if all(column))
    marks = {mark for mark in proven if mark}
    mark = decimal or ("." if sep == "," else _mark_of_file(marks, sep))
    if mark == sep:  # such numbers are quoted, and pandas cannot parse those
        mark = None
    plain = re.compile(rf"[-+]?[0-9]*[{mark or '.'}]?[0-9]+([eE][-+]?[0-9]+)?")
    as_text = [i for i in range(width) if not all(map(plain.fullmatch, cells[i]))]

    records = _Records(text, sep, start, width)
    columns = _parse(records, mark, range(width), as_text)
    again = [i for i in range(width) if i not in as_text and _in_doubt(columns[i], mark, records)]
    if again:
        columns |= _parse(_Records(text, sep, start, width), mark, again, again)
    if mark == "," and any(column.dtype.kind == "f" for column in columns.values()):
        report.notes.append("In plain numbers, read the comma as the decimal mark.")
    gapped = (np.isnan(column).any() for column in columns.values() if column.dtype.kind == "f")
    if any(gapped):
        report.notes.append("Among numbers, empty cells and marks such as NA or ? are missing.")
    if records.short:
        report.doubts.append(
            f"There are fewer than {width} cells in {numbered(records.short)}. The cells that "
            "are lacking at the end count as missing."
        )
    if records.long:
        report.notes.append(f"A quoted cell runs over several lines in {numbered(records.long)}.")
    return Body(names or [""] * width, list(columns.values()), np.array(records.rows), marks, sep)


def _lines(text: io.TextIOBase) -> Iterator[str]:
    text.seek(0)
    while line := text.readline(_LONGEST_ROW):
        if "\0" in line:
            raise UnicodeError
        if len(line) == _LONGEST_ROW:
            raise ValueError(
                f"The file has a line of over {_LONGEST_ROW:,} characters. Is it a table, with "
                "one example to a line?"
            )
        yield line.lstrip("\ufeff") + ("" if line.endswith("\n") else "\n")


def _split(lines: Iterable[str], sep: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(lines, delimiter=sep, skipinitialspace=True)
    except csv.Error:
        raise ValueError("A cell is far too long. Look for a quote that is never closed.") from None


def _separator(lines: list[str]) -> str:
    """The one that cuts the most rows into equally many cells."""
    unquoted = [line for line in _QUOTED.sub("_", "".join(lines)).split("\n") if line.strip(" ")]
    rows = {sep: [line.split(sep) for line in unquoted] for sep in _SEPARATORS}

    def agreeing(sep: str) -> int:
        widths = Counter(len(row) for row in rows[sep] if len(row) > 1)
        usable = widths and (2 * widths.total() >= len(rows[sep]) or len(rows[sep][0]) > 1)
        return max(widths.values()) if usable else 0

    best = max(_SEPARATORS, key=agreeing)
    if _is_spaced(unquoted, best if agreeing(best) else _NO_SEPARATOR):
        return SPACES
    if not agreeing(best):  # one column, with any separator in a value kept as it is
        return _NO_SEPARATOR
    if best in ";|" and agreeing(best) == agreeing(","):
        cells = (cell.strip() for cell in rows[best][-1] if "," in cell)
        if len(rows[best][-1]) <= len(rows[","][-1]) and not all(map(numbers.parse, cells)):
            raise ValueError(
                f"Both {best!r} and ',' cut every row into equally many cells. "
                f"Add sep={best!r} or sep=','."
            )
    return best


def _is_spaced(lines: list[str], rival: str) -> bool:
    """Spaces also stand in names, addresses and 1 234, so it takes numbers or a grid to tell."""
    lower = lines[len(lines) // 2 :]
    widths = Counter(len(line.split()) for line in lower)
    width, rows = max(widths.items(), key=lambda item: item[1], default=(0, 0))
    if width < 2 or rows < 0.8 * len(lower) or rival in ",;|":
        return False
    first, last = lines[0], lower[-1]
    if rival in first and len(first.split()) != width:
        return False
    cells = last.split(rival)
    found = [[numbers.parse(word) is not None for word in cell.split()] for cell in cells]
    if any(sum(f) > 1 and not numbers.parse(c.strip()) for c, f in zip(cells, found, strict=True)):
        return True
    is_grid = all(len(line.split()) == width for line in lines) and not numbers.parse(first.strip())
    return rival == _NO_SEPARATOR and is_grid and (any(found[0]) or width > 3)


def _mark_of_file(marks: set[str], sep: str) -> str | None:
    """Where semicolons are used, 1.234 may be over a thousand, so a point needs proof."""
    if len(marks) == 1:
        return min(marks)
    return None if marks or sep == ";" else "."


class _Records(io.TextIOBase):
    """The data rows as a file for pandas: none is empty, and each has exactly `width` cells.

    pandas alone would pad a short row in silence, and would lose count of the rows.
    """

    def __init__(self, text: io.TextIOBase, sep: str, start: int, width: int) -> None:
        self.sep, self.width = sep, width
        self.rows: list[int] = []
        self.short: list[int] = []
        self.long: list[int] = []
        self.has_leading_zero = False
        edge = rf'[\s"{re.escape(sep)}]'
        self._leading_zero = re.compile(rf"0(?<={edge}0)[0-9]+{edge}")
        self._records = self._even_rows(_lines(text), start)

    def read(self, size: int | None = -1) -> str:
        block = "".join(islice(self._records, 1 + 20_000 // self.width))
        self.has_leading_zero = self.has_leading_zero or bool(
            self._leading_zero.search("\n" + block)
        )
        return block

    def _even_rows(self, lines: Iterator[str], start: int) -> Iterator[str]:
        sep, width = self.sep, self.width
        blank = re.compile(rf"[\s{re.escape(sep)}]*")
        for row, line in enumerate(lines, start=1):
            if '"' not in line and line.count(sep) == width - 1:
                if row > start and not blank.fullmatch(line):
                    self.rows.append(row)
                    yield line
                continue
            # The NUL after the last line can only end up in a cell if a quote was left open.
            cells = next(_split(chain([line], lines, ["\0"]), sep))
            if cells and cells[-1].endswith("\0"):
                raise ValueError(f"Row {row} opens a quote that is never closed. Mend that row.")
            if row <= start or not (content := "".join(cells)).strip():
                continue
            if "".join(cells[width:]).strip():
                raise ValueError(
                    f"Row {row} has {len(cells)} cells, but the table has {width} columns: "
                    f"{named(cells, 8)}. Put quotes around any value that holds {sep!r}. If the "
                    "columns were misjudged, add sep= or header=."
                )
            self.rows.append(row)
            if len(cells) < width:
                self.short.append(row)
            if "\n" in content:
                self.long.append(row)
            if len(cells) == width and "\n" not in content:
                yield line
            else:
                cells = (cells + [""] * width)[:width]
                yield sep.join('"' + cell.replace('"', '""') + '"' for cell in cells) + "\n"


def _parse(
    records: _Records, mark: str | None, wanted: Iterable[int], as_text: list[int]
) -> dict[int, Array]:
    places = list(wanted)
    with no_warnings(kind=pd.errors.DtypeWarning):  # such a column is read again
        frame = pd.read_csv(
            records,
            sep=records.sep,
            decimal=mark or ".",
            header=None,
            names=range(records.width),
            usecols=places if len(places) < records.width else None,
            dtype=dict.fromkeys(as_text, object),
            skipinitialspace=True,
            keep_default_na=False,
            na_values={i: numbers.MISSING for i in places if i not in as_text},
        )
    return {i: frame[i].to_numpy() for i in places}


def _in_doubt(column: Array, mark: str | None, records: _Records) -> bool:
    """Whether pandas may have lost something that the text would show."""
    if column.dtype.kind not in ("if" if mark else "i"):
        return True
    known = column[~np.isnan(column)]
    if not np.isfinite(known).all():
        return True
    is_whole = len(known) > 0 and np.array_equal(known, np.rint(known))
    return is_whole and (records.has_leading_zero or np.abs(known, dtype=float).max() >= 1e15)
