"""The columns of the training rows: which make poor features, and which look wrong."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from lfd_aides._quiet import no_warnings
from lfd_aides._text import named, quoted
from lfd_aides._validation import Array
from lfd_aides.explore.own_data.methods import MOST_LABELS
from lfd_aides.explore.own_data.problem import FOLDS, Problem, short

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[.]?"
_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d|\d\d?[./-]\d\d?[./-]\d{2,4}|(19|20)\d\d[-/](0\d|1[012])$"
    rf"|([a-z]+day,? |[a-z]{{3}},? )?(\d{{1,4}}(st|nd|rd|th)?[ ./-]*)?{_MONTH}[ ,/-]*\d",
    re.IGNORECASE,
)
_YEAR = r"(18|19|20)\d\d([01]\d([0-3]\d)?)?(\.\d+)?"  # a month and a day may follow


def flaw(column: pd.Series) -> str:
    """Return why the column is a poor feature, or nothing."""
    known, distinct = column.dropna(), column.nunique()
    is_text = not is_numeric_dtype(column)
    if distinct + (is_text and column.hasnans) < 2:  # in text, a gap is a label too
        return "constant" if distinct else "empty"
    if is_text and all(map(_DATE.match, known.head(20))):
        return "dates"
    if is_text:
        return "id-like" * (distinct > max(MOST_LABELS, len(known) / 2))
    # A measurement that is crowded into so few whole numbers would repeat far more often.
    span = float(known.max()) - float(known.min()) + 1
    by_chance = len(known) + span * np.expm1(-len(known) / span)
    counts_up = span <= 2 * len(known) and len(known) - distinct <= by_chance / 4 - 1
    is_named = re.search(r"(^|[\W_])(?i:id)$|[a-z]I[Dd]$", str(column.name))
    # Ids drawn at random fill a wide range evenly. Amounts are round, or thin out toward its ends.
    places = (np.unique(known) - float(known.min())) / span
    is_even = np.abs(places - np.linspace(0, 1, distinct)).max() < 1.8 / distinct**0.5
    is_drawn = span > 7e5 and distinct >= 30 and is_even and places.std() > 0.26
    is_id = counts_up or is_named or is_drawn and (known % 10 == 0).mean() < 0.4
    return "id-like" * bool(is_id and distinct >= 8 and (known % 1 == 0).all())


def holds_classes(target: pd.Series) -> bool:
    known, count = target.dropna(), target.nunique()
    if not is_numeric_dtype(known) or count <= 2:
        return True
    return count <= min(10, len(known) // 3) and bool((known % 1 == 0).all())


def spread(column: pd.Series) -> float:
    """Return half of what the column adds to the mean squared distance between two rows."""
    if is_numeric_dtype(column):
        return float(np.var(column.fillna(column.median()).fillna(0).to_numpy()))
    common = column.value_counts(normalize=True, dropna=False).head(MOST_LABELS - 1)
    return float(1 - (common**2).sum() - (1 - common.sum()) ** 2)


def summary(column: pd.Series) -> list[str]:
    """Return how many values are missing and how many distinct, and the least, the most and σ."""
    scale = [column.min(), column.max(), column.std(ddof=0)] if is_numeric_dtype(column) else []
    written = [short(number).replace(",", "") for number in scale]  # it may be a year
    return [f"{column.isna().sum()}", f"{column.nunique()}", *(written or [""] * 3)]


def remarks(problem: Problem) -> Iterator[str]:
    counts = problem.rows[problem.target].value_counts()
    if problem.classifies and len(rare := counts.index[counts < FOLDS]):
        yield f"These classes have under {FOLDS} rows, and can hardly be learned: {named(rare)}."
    if problem.classifies and (share := counts.max() / counts.sum()) >= 0.9:
        yield f"One class has {share:.0%} of the rows, so judge every error against the baseline's."
    if many := [name for name in problem.texts if problem.rows[name].nunique() > MOST_LABELS]:
        yield f"All but the {MOST_LABELS - 1} commonest labels count as one, in {named(many)}."
    large = (problem.rows[name].dropna() for name in problem.numbers)
    if ids := [x.name for x in large if x.min() > 9_999 and (x % 1 == 0).all() and x.is_unique]:
        yield f"Some whole numbers are large and never repeat. If they are ids, add without={ids}."


def alarms(problem: Problem, flaws: dict[str, str]) -> Iterator[str]:
    found: dict[float, list[str]] = {}
    for name in [*[problem.target] * (not problem.classifies), *problem.numbers]:
        values = problem.rows[name].dropna().to_numpy(float)
        for end in sorted({values.min(), values.max()}) if len(values) else ():
            if _is_code(values, end):
                found.setdefault(end, []).append(name)
    for value, names in found.items():
        code = int(value) if value % 1 == 0 else float(value)
        yield (
            f"{code} repeats, far from all other values, in {named(names)}. If it is a code for "
            f"“missing”, it distorts every error: add missing={dict.fromkeys(names, code)}."
        )
    if problem.split == "time":
        top = problem.rows.head(200).select_dtypes("number").astype(str)
        years = [name for name in top if top[name].str.fullmatch(_YEAR).all()]
        dates = [name for name in flaws if flaws[name] == "dates"] or years
        readings = [times for name in dates for times in _readings(problem.rows[name].dropna())]
        if readings and not any(times.is_monotonic_increasing for times in readings):
            yield (
                f"The rows are not in order of {quoted(dates[0])}, so the last ones may not be the "
                "future. Sort the file, oldest first."
            )


def _is_code(values: Array, end: float) -> bool:
    rest = values[values != end]
    repeats = len(values) - len(rest)
    if repeats < 2 or len(kinds := np.unique(rest)) < 3:
        return False
    gap, span = np.abs(kinds - end).min(), np.ptp(kinds)
    is_typical = re.fullmatch(r"-?9{2,}(\.9+)?|-9|-\d+00", f"{end:.15g}")
    if len(kinds) < 10:
        return bool(is_typical) and gap > span
    if end < 0 <= kinds[0] and (is_typical or end == -1 and repeats > 0.02 * len(rest)):
        return True
    if end < kinds[0] and (is_typical or end == 0):
        return gap > max(np.subtract(*np.percentile(rest, [75, 25])), span / 5)
    return gap > (span / 2 if is_typical else 3 * span)


def _readings(column: pd.Series) -> list[pd.Series]:
    """Return each way to read the dates: 3/4/24 may be in March or April, and Jan-15 in 2015."""
    if is_numeric_dtype(column):
        return [column]
    column = column.iloc[:: 1 + len(column) // 2_000]
    months = column.str.replace(r"^([A-Za-z]+)\W*(\d\d)$", r"1 \1 \2", regex=True)
    ways = (column, False), (column, True), (months, True)
    with no_warnings():
        readings = [
            pd.to_datetime(texts, errors="coerce", format="mixed", dayfirst=first, utc=True)
            for texts, first in ways
        ]
    return [times.dropna() for times in readings if times.notna().mean() > 0.9]
