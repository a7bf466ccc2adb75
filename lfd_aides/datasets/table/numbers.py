"""Numbers as people type them: 1.5, 1,5, 1 234,5, -$47,000, (12.50), 12%."""

import math
import re
from typing import NamedTuple

# In a column of text, only these mean "missing". "None" and "-" may well be labels.
MISSING = {"", "?", "..", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>"}
MISSING |= {"#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}  # a spreadsheet's errors
_MISSING_NUMBER = {mark.lower() for mark in MISSING} | {"none", "n.a.", "--", "...", *"-–—.…:"}

_MONEY = r"(?:[A-Z]{1,2}\$|[$€£¥₹₩]|USD|EUR|GBP|CHF)"
_TYPED = re.compile(
    rf"(?P<sign>[-+]?)\s*(?P<before>{_MONEY}?)\s*(?P<late_sign>-?)"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?\.?)(?P<power>[eE][-+]?[0-9]+)?"
    rf"\s*(?P<after>{_MONEY}|%|)(?P<last_sign>-?)"
)
_BRACKETED = re.compile(rf"({_MONEY}?)\s*\((.+)\)")
_PLAIN_SIGNS = str.maketrans(
    "−–\xa0\u202f\u2009０１２３４５６７８９．，－％", "--   0123456789.,-%"
)
_NO_GROUPS = {mark: str.maketrans(mark, ".", f"{other}'’ ") for mark, other in (".,", ",.")}
_SPELLING = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}([{other}'’ ])(?:[0-9]{{3}}\1)*[0-9]{{3}}{lakhs})"
        rf"(?:[{mark}][0-9]*)?"
    )
    for mark, other, lakhs in ((".", ",", "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"), (",", ".", ""))
}


class Number(NamedTuple):
    """Its value if the decimal mark is a point, and if it is a comma. NaN where that cannot be."""

    point: float
    comma: float
    unit: str  # a currency, "%" or nothing


def is_missing(text: str) -> bool:
    """In a column of numbers."""
    return text.lower() in _MISSING_NUMBER


def parse(text: str) -> Number | None:
    if not text.isascii():
        text = text.translate(_PLAIN_SIGNS)
    if text.endswith(")") and (owed := _BRACKETED.fullmatch(text)):
        text = f"-{owed[1]}{owed[2].strip()}"
    found = _TYPED.fullmatch(text) if len(text) < 400 else None
    if not found:
        return None
    sign, before, late_sign, digits, power, after, last_sign = found.groups("")
    signs = sign + late_sign + last_sign
    if len(signs) > 1 or (before and after):
        return None
    point, comma = (
        float(signs + digits.translate(_NO_GROUPS[mark]) + power)
        if _SPELLING[mark].fullmatch(digits)
        else math.nan
        for mark in ".,"
    )
    if not (math.isfinite(point) or math.isfinite(comma)):
        return None
    if after == "%":  # moving the point gives 0.07 for 7%, where dividing need not
        point, comma = (float(f"{value / 100:.15g}") for value in (point, comma))
    return Number(point, comma, before or after)
