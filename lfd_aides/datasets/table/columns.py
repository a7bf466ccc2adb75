"""Decides whether a column is numbers or text. Each distinct cell is read only once."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from lfd_aides._text import named, quoted, some
from lfd_aides._validation import Array
from lfd_aides.datasets.table import numbers
from lfd_aides.datasets.table.body import Report

_STRAY_SHARE = 0.02  # words in more of a column's cells than this are no slip of the hand
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")


@dataclass
class Findings:
    """One note for all the columns to which the same thing was done."""

    report: Report
    columns: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def add(self, what: str, name: str) -> None:
        self.columns[what].append(name)

    def finish(self) -> None:
        self.report.notes += [f"{what}: {named(names)}." for what, names in self.columns.items()]


class Column:
    """A column of cells that are text, or in a workbook text and numbers."""

    def __init__(self, name: str, cells: Array, rows: Array) -> None:
        self.name, self.rows = name, rows
        self.codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        self.texts = np.array([str(cell).strip() for cell in distinct], dtype=object)
        self.missing = np.array([numbers.is_missing(text) for text in self.texts])
        self.counts = np.bincount(self.codes)
        self.readings = np.full((len(distinct), 2), np.nan)  # with a point, and with a comma
        self.units: set[str] = set()
        typed = []
        for n, (cell, text) in enumerate(zip(distinct, self.texts, strict=True)):
            if not isinstance(cell, str):
                self.readings[n] = cell
            elif number := numbers.parse(text):
                self.readings[n] = number.point, number.comma
                self.units.add(number.unit)
                typed.append(number)
        self.mark = numbers.proven_mark(typed)
        is_number = ~np.isnan(self.readings).all(axis=1)
        self.is_code = any(map(_CODE.fullmatch, self.texts[is_number])) and all(
            text.isdigit() for text in self.texts[is_number]
        )
        filled, found = self.counts[~self.missing].sum(), self.counts[is_number].sum()
        self.is_numeric = not self.is_code and (2 * found > filled or not filled)

    def values(self, decimal: str | None, usual: str | None, findings: Findings) -> Array:
        """`decimal` is the user's word, and `usual` the mark that the rest of the file suggests."""
        if self.is_code:
            findings.add("Kept as text, to save leading zeros or very long numbers", self.name)
        if not self.is_numeric:
            return self._as_text(findings)
        if len(self.units - {""}) > 1:
            findings.report.doubts.append(
                f"Column {quoted(self.name)} mixes {some(sorted(self.units - {''}))}, so it stays "
                "text. Convert it to one unit."
            )
            return self._as_text(findings)
        mark = self._choose_mark(decimal, usual)
        values = self.readings[:, int(mark == ",")]
        strays = np.flatnonzero((np.isnan(values) & ~self.missing)[self.codes])
        if len(strays):
            few = len(strays) <= max(1, _STRAY_SHARE * self.counts[~self.missing].sum())
            places = (f"{quoted(self.texts[self.codes[n]])} in row {self.rows[n]}" for n in strays)
            findings.report.doubts.append(
                f"Column {quoted(self.name)} holds numbers, but also {some(places)}. "
                + ("That counts as missing." if few else "So the whole column stays text.")
                + " Mend the file if that is not what you mean."
            )
            if not few:
                return self._as_text(findings)
        self._describe(mark, findings)
        return values[self.codes]

    def _choose_mark(self, decimal: str | None, usual: str | None) -> str:
        point, comma = self.readings.T
        unsure = np.flatnonzero(np.abs(point - comma) > 0)
        if not len(unsure) or self.mark:
            return self.mark or "."
        text = self.texts[unsure[0]]
        if "," in text and self.units & {"$", "US$", "£", "¥"}:
            return "."  # nobody means 47 dollars by $47,000
        if mark := decimal or usual or ("." if self.units & {"$", "£"} else None):
            return mark
        raise ValueError(
            f"In column {quoted(self.name)}, {quoted(text)} in row "
            f"{self.rows[np.argmax(self.codes == unsure[0])]} could be {point[unsure[0]]:g} or "
            f"{comma[unsure[0]]:g}. Add decimal='.' for the first, or decimal=',' for the second."
        )

    def has(self, character: str) -> bool:
        return any(character in text for text in self.texts[~self.missing])

    def _describe(self, mark: str, findings: Findings) -> None:
        for unit in sorted(self.units - {""}):
            what = "fractions, so that 12% is 0.12" if unit == "%" else f"numbers, without {unit}"
            findings.add(f"Read as {what}", self.name)
        if self.units >= {"%", ""}:
            findings.report.doubts.append(
                f"In column {quoted(self.name)} only some numbers have a percent sign, and only "
                "those were divided by 100."
            )
        for character, word in (",", "comma"), (".", "point"):
            if self.has(character) and (character, mark) != (".", "."):
                role = "the decimal mark" if character == mark else "a mark for thousands"
                findings.add(f"Read the {word} as {role}", self.name)
        self._note_missing(self.missing, findings)

    def _as_text(self, findings: Findings) -> Array:
        missing = np.array([text in numbers.MISSING for text in self.texts])
        labels = set(self.texts[~missing])
        if (
            "NA" in self.texts
            and len(labels) > 1
            and all(re.fullmatch("[A-Z]{2}", label) for label in labels)
        ):
            missing &= self.texts != "NA"  # Namibia, or North America
            findings.add("Kept “NA” as a label, like the other two-letter codes", self.name)
        self._note_missing(missing, findings)
        return np.where(missing, np.nan, self.texts)[self.codes]

    def _note_missing(self, missing: Array, findings: Findings) -> None:
        for text in sorted(set(self.texts[missing]) - {""}):
            findings.add(f"Read {quoted(text)} as a missing value", self.name)
