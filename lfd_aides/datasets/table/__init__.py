"""A table as people save it. Only the sibling modules import pandas."""

import warnings
from os import PathLike
from typing import TYPE_CHECKING, Any, BinaryIO, Literal

if TYPE_CHECKING:
    import pandas as pd


def load_table(
    path: str | PathLike[str] | BinaryIO,
    *,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: int | Literal["infer"] | None = "infer",
    sheet: str | int | None = None,
    missing: Any = None,
) -> "pd.DataFrame":
    """A CSV, TSV or xlsx file of up to 600 MB as a data frame whose columns are numbers or text.

    Titles, empty rows, spaces, decimal commas, money, percents and marks for a missing value are
    dealt with, and `table.attrs["notes"]` lists what was done. What may be a mistake in the file,
    such as a word among numbers, also gives a warning with its row, counted as a spreadsheet does.
    A file that could be read in two ways raises a ValueError that names the keyword to add:

    sep       the character between cells, such as ";" or "\\t", or r"\\s+" for runs of spaces
    decimal   "." or ","
    encoding  of a text file that is not UTF-8, such as "cp1252"
    header    how many rows lie above the column names, or None if there are no names
    sheet     the name of an xlsx sheet, or its place, counting from 0

    `missing` names further codes for a missing value: one, as in -200, or a list, or those of
    each column, as in {"glucose": 0, "age": [-1, "refused"]}.
    """
    from lfd_aides.datasets.table.assemble import read

    table, report = read(path, sep, decimal, encoding, header, sheet, missing)
    for doubt in report.doubts:
        warnings.warn(doubt, stacklevel=2)
    table.attrs["notes"] = (*report.doubts, *report.notes)
    return table
