"""Numbers, names and lists as they stand in a sentence."""

import html
import math
import re
from collections.abc import Iterable

import numpy as np

SUBSCRIPT = re.compile(r"\b(E)_(in|out|cv|test|val|hint|aug)\b")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def plain(number: float, digits: int = 4) -> str:
    """Rounded to some significant digits, and with no exponent."""
    return np.format_float_positional(number, digits, fractional=False, trim="-")


def tick_text(number: float) -> str:
    """A far power of ten is written as one, since matplotlib's own way of doing that is slow."""
    power = round(math.log10(abs(number) or 1))
    if not -3 <= power <= 4 and math.isclose(number, 10.0**power):
        return "10" + str(power).translate(_RAISED)
    return "−" + tick_text(-number) if number < 0 else f"{number:z,g}"


def signed(number: float, decimals: int = 2) -> str:
    """With a true minus sign, and none before a zero."""
    return f"{number:z.{decimals}f}".replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (int(count) != 1)}"


def some(items: Iterable[object], most: int = 5) -> str:
    """A list in words, cut short."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def quoted(text: object) -> str:
    """As typed, where repr would add backslashes."""
    text = str(text)
    return f"“{text if len(text) <= 60 else text[:59] + '…'}”"


def named(names: Iterable[object], most: int = 5) -> str:
    return some(map(quoted, names), most)


def as_html(text: str) -> str:
    # The span stops Jupyter from reading two dollar signs as a formula.
    return SUBSCRIPT.sub(r"\1<sub>\2</sub>", html.escape(text).replace("$", "<span>$</span>"))


def controls_note(controls: str) -> str:
    """HTML that tells a reader with no kernel what is missing."""
    return f"<small><p>Run the notebook to get the controls: {as_html(controls)}.</p></small>"
