"""Decides whether a column is numbers or text. Each distinct cell is read only once."""

import re
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from lfd_aides._text import quoted, some
from lfd_aides._validation import Array
from lfd_aides.datasets.table import numbers
from lfd_aides.datasets.table.body import Report

_STRAY_SHARE = 0.02  # words in more of a column's cells than this are no slip of the hand
_CODE = re.compile(r"0[0-9]+|[0-9]{16,}")
_WITH_UNIT = re.compile(r"(.*\d)(?!(?:st|nd|rd|th)$)((?: [^\W\d_]|[a-zµ]| ?°)[^\s\d]*| ?.?m[23])")


class Column:
    """A column of cells that are text, or in a workbook text and numbers."""

    def __init__(self, name: str, cells: Array, rows: Array) -> None:
        self.name, self.rows = name, rows
        self.codes, distinct = pd.factorize(cells, use_na_sentinel=False)
        self.texts = np.array([normalize("NFC", str(c).strip()) for c in distinct], dtype=object)
        self.missing = np.array([numbers.is_missing(text) for text in self.texts])
        self.written = "".join(self.texts[~self.missing])
        self.counts = np.bincount(self.codes)
        self.readings = np.full((len(distinct), 2), np.nan)  # with a point, and with a comma
        self.units: set[str] = set()
        filled = self.counts[~self.missing].sum()
        split = [_WITH_UNIT.fullmatch(text) for text in self.texts]
        has_units = 2 * self.counts[np.array(list(map(bool, split)))].sum() > filled
        for n, (cell, text, parts) in enumerate(zip(distinct, self.texts, split, strict=True)):
            digits, unit = parts.groups() if parts and has_units else (text, "")
            if not isinstance(cell, str):
                self.readings[n] = cell
            elif number := numbers.parse(digits):
                self.readings[n] = number.point, number.comma
                self.units.add((number.unit + unit).strip() or "no unit" * int(has_units))
        no_point, no_comma = np.isnan(self.readings).sum(axis=0)  # 1,5 counts here, but not 1,234
        self.mark = None if no_point == no_comma else "." if no_comma > no_point else ","
        self.habits = ({self.mark} if self.mark else set()) | {"NA"}.intersection(self.texts)
        is_number = ~np.isnan(self.readings).all(axis=1)
        spelled = self.texts[is_number]
        self.is_code = any(map(_CODE.fullmatch, spelled)) and all(map(str.isdigit, spelled))
        found = self.counts[is_number].sum()
        self.is_numeric = not self.is_code and (2 * found > filled or not filled)

    def values(self, decimal: Any, habits: set[str], sep: str | None, report: Report) -> Array:
        """Return numbers or text. `decimal` is the user's word, and `habits` are the file's."""
        if self.is_code:
            report.add("Kept as text, to save leading zeros or very long numbers", self.name)
        if not self.is_numeric:
            return self._as_text(habits, report)
        if len(self.units - {""}) > 1:
            report.doubts.append(
                f"Column {quoted(self.name)} mixes {some(sorted(self.units - {''}))}, so it stays "
                "text. Convert it to one unit."
            )
            return self._as_text(habits, report)
        mark = self._choose_mark(decimal, habits & {".", ","}, sep)
        values = self.readings[:, int(mark == ",")]
        strays = np.flatnonzero((np.isnan(values) & ~self.missing)[self.codes])
        if len(strays):
            words = list(dict.fromkeys(self.texts[self.codes[strays]]))
            few = len(strays) <= max(1, _STRAY_SHARE * self.counts[~self.missing].sum())
            is_slip = few and not re.search(r"\d", "".join(words))  # 5+ and <0.1 are values
            places = (f"{quoted(self.texts[self.codes[n]])} in row {self.rows[n]}" for n in strays)
            cure = f", or add missing={ {self.name: words} }" * (len(words) < 10 and not is_slip)
            report.doubts.append(
                f"Column {quoted(self.name)} holds numbers, but also {some(places)}. "
                + ("That counts as missing." if is_slip else "So the whole column stays text.")
                + f" If that is not what you mean, write numbers there{cure}."
            )
            if not is_slip:
                return self._as_text(habits, report)
        self._describe(mark, report)
        return self._without(self.missing, values, report)

    def _choose_mark(self, decimal: str | None, marks: set[str], sep: str | None) -> str:
        point, comma = self.readings.T
        unsure = np.flatnonzero(np.abs(point - comma) > 0)
        if not len(unsure) or self.mark:
            return self.mark or "."
        text = self.texts[unsure[0]]
        if "," in text and self.units & {"$", "US$", "£", "¥"}:
            return "."  # nobody means 47 dollars by $47,000
        if decimal or len(marks) == 1 and (sep not in marks or "," in text):
            return decimal or min(marks)
        # With no proof either way, 1.234 is read as every program reads it.
        is_plain = not (marks or sep == ";" or "," in self.written or self.units & {"€", "EUR"})
        if is_plain or self.units & {"$", "£"}:
            return "."
        raise ValueError(
            f"In column {quoted(self.name)}, {quoted(text)} in row "
            f"{self.rows[np.argmax(self.codes == unsure[0])]} could be {point[unsure[0]]:g} or "
            f"{comma[unsure[0]]:g}. Add decimal='.' for the first, or decimal=',' for the second."
        )

    def _describe(self, mark: str, report: Report) -> None:
        for unit in sorted(self.units - {""}):
            what = "fractions, so that 12% is 0.12" if unit == "%" else f"numbers, without {unit}"
            report.add(f"Read as {what}", self.name)
        if self.units >= {"%", ""}:
            report.doubts.append(
                f"In column {quoted(self.name)} only some numbers have a percent sign, and only "
                "those were divided by 100."
            )
        for character, word in (",", "comma"), (".", "point"):
            if character in self.written and (character, mark) != (".", "."):
                role = "the decimal mark" if character == mark else "a mark for thousands"
                report.add(f"Read the {word} as {role}", self.name)

    def _as_text(self, habits: set[str], report: Report) -> Array:
        missing = np.array([text in numbers.MISSING for text in self.texts])
        if "NA" in self.texts:  # Namibia, or North America
            labels = set(self.texts[~missing]) - {"TRUE", "FALSE", "YES", "NO"}
            if labels and all(re.fullmatch("[A-Z]{2,5}", label) for label in labels):
                missing &= self.texts != "NA"
                report.doubts.append(
                    f"In column {quoted(self.name)}, “NA” is kept as a label like the other "
                    f"codes. If it means missing, add missing={ {self.name: 'NA'} }."
                )
            elif "NA" not in habits:
                report.doubts.append(
                    f"In column {quoted(self.name)}, “NA” counts as missing. If it is a label, "
                    "spell it out in the file."
                )
        return self._without(missing, self.texts, report)

    def _without(self, missing: Array, values: Array, report: Report) -> Array:
        for text in sorted(set(self.texts[missing]) - {""}):
            report.add(f"Read {quoted(text)} as a missing value", self.name)
        return np.where(missing, np.nan, values)[self.codes]
