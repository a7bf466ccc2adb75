"""CSV and TSV. Columns of plain numbers are converted at once, and the rest stay text."""

import csv
import io
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from lfd_aides._text import named
from lfd_aides._validation import Array
from lfd_aides.datasets.table import numbers
from lfd_aides.datasets.table.body import Body, Report, numbered, require_width
from lfd_aides.datasets.table.header import HEAD_ROWS, Row, locate

_SEPARATORS = "\t;|,"  # the least likely to be part of a value comes first
_QUOTED = re.compile(rf'(?<![^\n {_SEPARATORS}])(?:"[^"]*")+')
SPACES = r"\s+"
_WORD = re.compile(r'(?:"[^"]*")+|\S+')
_NO_SEPARATOR = "\x1f"
_HEAD_CHARACTERS = 2_000_000
_LONGEST_ROW = 1_000_000
_LEADING_ZERO = re.compile(r"\0 *0[0-9]")
_DECIMALS = re.compile(r"[.,](\d\d?|\d{4,})\b|\b0[.,]\d|\d{4}[.,]")  # unlike 1,234
_AS_LINES = bytes.maketrans(b",\0", b".\n")
_AS_TYPED = dict(keep_default_na=False, skip_blank_lines=False, quoting=csv.QUOTE_NONE)
_ENCODINGS = {
    "cp1252": "Excel's plain CSV on Windows",
    "utf-16": "Excel's “Unicode text”",
    "latin-1": "other old files, though some letters may then be wrong",
}


def read(
    stream: BinaryIO, report: Report, sep: str | None, encoding: str | None, header: Any
) -> Body:
    try:
        text = io.TextIOWrapper(stream, encoding or "utf-8")
    except LookupError:
        raise ValueError(f"There is no encoding={encoding!r}. Try 'cp1252' or 'utf-16'.") from None
    try:
        return _read(text, report, sep, header)
    except UnicodeError:
        cures = (f"encoding={e!r} for {use}" for e, use in _ENCODINGS.items() if e != encoding)
        raise ValueError(
            f"The file is not {encoding or 'UTF-8'} text. Save it as “CSV UTF-8”, or add "
            f"{', or '.join(cures)}."
        ) from None
    except csv.Error:
        raise ValueError("A cell is far too long. Look for a quote that is never closed.") from None
    finally:
        text.detach()  # the stream is the caller's to close


def _read(text: io.TextIOBase, report: Report, sep: str | None, header: Any) -> Body:
    lines, size = [], 0
    for line in islice(_lines(text), HEAD_ROWS + (header if type(header) is int else 0)):
        lines.append(line)
        if (size := size + len(line)) > _HEAD_CHARACTERS:
            break
    if any(line.lower().startswith("@attribute") for line in lines):
        raise ValueError(
            "This is an ARFF file. Save it as CSV, or replace all of its lines down to @data "
            "with one line of column names."
        )
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\t]*\n', "".join(lines[:1])):
        sep, lines[0] = sep or declared[1], "\n"
        report.notes.append(f"Took row 1 to name the separator, {declared[1]!r}.")
    if (sep := sep or _separator(lines)) == SPACES:
        report.notes.append("Took runs of spaces to separate the columns. If not, set sep=.")
        tabbed = ("\t".join(_WORD.findall(line)) + "\n" for line in _lines(text))
        return _read(io.StringIO("".join(tabbed)), report, "\t", header)
    split = partial(csv.reader, delimiter=sep, skipinitialspace=True)
    head = [[cell.strip() for cell in row] for row in split(lines)]
    names, start = locate(head, header, report)
    start = max(start, bool(declared))
    sample = [row for row in head[start:] if any(row)]
    if names and _has_row_numbers(sample, len(names), sep):
        report.notes.append("Took the first column for row numbers with no name, as R writes them.")
        names = ["", *names]
    body = Body(names or [""] * max(map(len, sample)), [], np.array([]), set(), sep)
    require_width(len(body.names))

    # A string for each cell would take ten times the file's size, so the cells are kept joined.
    rows = _even_rows(split(chain(_lines(text), ["\0"])), start, body, report)
    pieces = []
    while block := list(islice(rows, 20 + 2_000 // len(body.names))):  # so it stays in the cache
        pieces.append(["\0".join(cells) for cells in zip(*block, strict=True)])
    body.columns = [_column("\0".join(parts), body.habits) for parts in zip(*pieces, strict=True)]
    if "," in body.habits:
        report.notes.append("In plain numbers, read the comma as the decimal mark.")
    if any(column.dtype != object and np.isnan(column).any() for column in body.columns):
        report.notes.append("Among numbers, empty cells and marks such as NA or ? are missing.")
    return body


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


def _has_row_numbers(rows: list[list[str]], width: int, sep: str) -> bool:
    """Whether the rows count 1, 2, 3 in a cell too many, and no number was cut in two."""
    if not rows or any(r[0] != str(n) or len(r) != width + 1 for n, r in enumerate(rows, 1)):
        return False
    is_cut = (all(numbers.parse(sep.join(r[i : i + 2])) for r in rows) for i in range(width))
    return any(row[-1] for row in rows) and not any(is_cut)


def _even_rows(split: Iterable[Row], start: int, body: Body, report: Report) -> Iterator[Row]:
    """Yield the data rows, each with a cell for every name, and put their numbers in `body`."""
    width, sep, kept, short, long = len(body.names), str(body.sep), [], [], []
    for row, cells in enumerate(split, start=1):
        if (content := "".join(cells)).endswith("\0") and content != "\0":  # marks the end
            raise ValueError(f"Row {row} opens a quote that is never closed. Mend that row.")
        if row <= start or content == "\0" or not content.strip():
            continue
        if "".join(cells[width:]).strip():
            raise ValueError(
                f"Row {row} has {len(cells)} cells, but the table has {width} columns: "
                f"{named(cells, 8)}. Put quotes around any value that holds {sep!r}, or add the "
                "name that a column lacks. If the columns were misjudged, add sep= or header=."
            )
        kept.append(row)
        short += [row] * (len(cells) < width)
        long += [row] * ("\n" in content)
        yield cells if len(cells) == width else [*cells, *[""] * width][:width]
    body.rows = np.array(kept)
    if short:
        report.doubts.append(
            f"There are fewer than {width} cells in {numbered(short)}. The cells that are "
            "lacking at the end count as missing."
        )
    if long:
        report.notes.append(f"A quoted cell runs over several lines in {numbered(long)}.")


def _column(joined: str, habits: set[str]) -> Array:
    """Return numbers if the cells can mean nothing else, and otherwise their text."""
    marks = {mark for mark in ".," if mark in joined}
    is_plain = not marks or len(marks) == 1 and _DECIMALS.search(joined)
    if is_plain and "\n" not in joined and (marks or not _LEADING_ZERO.search("\0" + joined)):
        lines = io.BytesIO(f"x\n{joined}\n".encode().translate(_AS_LINES))
        values = pd.read_csv(lines, na_values=numbers.MISSING, low_memory=False, **_AS_TYPED).x
        if values.dtype.kind in "if" and not (np.abs(values, dtype=float) >= 1e15).any():
            habits |= marks | ({"NA"} if "NA" in joined else set())
            return values.to_numpy()
    return np.array(list(map(sys.intern, joined.split("\0"))), dtype=object)
