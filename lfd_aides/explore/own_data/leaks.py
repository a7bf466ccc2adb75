"""What in the training rows would make a score mislead: what was seen, why, and what to set."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.tree import DecisionTreeClassifier

from lfd_aides._quiet import no_warnings
from lfd_aides._text import named, quoted
from lfd_aides._validation import Array
from lfd_aides.explore.own_data.ids import is_named_as_id, words_of
from lfd_aides.explore.own_data.split import FOLDS, Problem
from lfd_aides.explore.own_data.survey import Profile, label_text

_JUDGED_ROWS = 1_000
_GROUPED_ROWS = 20_000  # more, because a sample of many small groups would hardly repeat any
_NINES = re.compile(r"-?9{2,}(\.9+)?|-9")


def alarms(problem: Problem, columns: dict[str, Profile], group: str | None) -> list[str]:
    """`group` is the likely one, if none has been set."""
    return [
        *_about_codes(problem),
        *_about_group(problem, group),
        *_about_giveaways(problem),
        *_about_order(problem, columns),
    ]


def likely_group(problem: Problem, columns: dict[str, Profile]) -> str | None:
    """A column that says whose row this is, if the same ones come up again and again."""
    count = len(problem.rows) + problem.unlabelled
    repeating = [
        name
        for name, column in columns.items()
        if name != problem.target and column.flaw != "dates"
        if FOLDS < column.distinct <= (count - column.missing) / 1.5
    ]
    if telling := [name for name in repeating if is_named_as_id(name)]:
        return max(telling, key=lambda name: columns[name].distinct)
    rows = problem.rows.tail(_GROUPED_ROWS).sort_index()
    likely = [name for name in repeating if columns[name].distinct >= 10]
    likely = [name for name in likely if _is_group(problem, rows, name)]
    return max(likely, key=lambda name: columns[name].distinct, default=None)


def _is_group(problem: Problem, rows: pd.DataFrame, name: str) -> bool:
    """Two signs of three: its rows stand together, share another column, or share the target."""
    column = rows[name]
    is_number = is_numeric_dtype(column)
    if is_number and (column % 1 > 0).any():
        return False
    groups, names = pd.factorize(column, use_na_sentinel=False)
    if len(names) * 1.2 > len(rows):
        return False
    stand_together = int(np.count_nonzero(np.diff(groups))) < 1.1 * len(names)
    numbered = is_number and column.min() in (0, 1) and column.max() <= 1.1 * len(names)
    if _share_explained(problem, rows, name) > 0.5:
        return stand_together or _fixes_a_column(rows.drop(columns=[name, problem.target]), groups)
    # A table that is sorted by a measurement, or by a kind, would show the other two signs.
    return stand_together and numbered and _fixes_a_column(rows.drop(columns=name), groups)


def _share_explained(problem: Problem, rows: pd.DataFrame, name: str) -> float:
    """Of the target's variance, by the column as mere labels."""
    target, column = rows[problem.target], rows[name]
    y = (pd.get_dummies(target) if problem.classifies else target.rank().to_frame()).astype(float)
    by_label = y.groupby(column, dropna=False)
    within = ((y - by_label.transform("mean")) ** 2).sum().sum() / (len(y) - by_label.ngroups)
    share = 1 - within / y.var().sum() if y.var().sum() else 0
    if is_numeric_dtype(column):  # a measurement explains the target too, but smoothly
        means = by_label.mean()
        share *= min(1, (means.diff() ** 2).mean().sum() / (2 * means.var().sum() or 1))
    return share


def _fixes_a_column(others: pd.DataFrame, groups: Array) -> bool:
    fixed = others.groupby(groups).nunique().max() == 1
    return bool((fixed & others.nunique().between(2, groups.max())).any())


def _about_group(problem: Problem, group: str | None) -> list[str]:
    if not group:
        return []
    sizes = problem.rows[group].value_counts()
    return [
        f"{quoted(group)} groups the rows: {len(sizes):,} values, with about {sizes.mean():,.0f} "
        "training rows each. If these are people or things measured again and again, a learner can "
        "recognize them, and the score says nothing about a new one. To test on new ones, choose "
        f"it under “Keep together” in step 1, or set group={group!r}. Step 3 shows both ways."
    ]


def _about_giveaways(problem: Problem) -> list[str]:
    rows = problem.rows.tail(_JUDGED_ROWS)
    target = rows[problem.target]
    if problem.classifies:
        how = "One column alone gives the class away, in 99% of the rows or more"
        found = [name for name in problem.features if _decides(rows[name], target.astype(str))]
    else:
        how, numbers = "Almost a copy of the target", rows[problem.numbers]
        with np.errstate(all="ignore"):
            r = np.fmax(
                numbers.corrwith(target).abs(), numbers.rank().corrwith(target.rank()).abs()
            )
        found = [name for name in problem.numbers if r[name] > 0.995]
    return [
        f"{how}: {named(found)}. Would you know it before the target? If not, the score is one "
        "that you could never get in use. Drop it from the features in step 1."
    ] * bool(found)


def _decides(column: pd.Series, y: pd.Series) -> bool:
    if is_numeric_dtype(column):  # by one interval for each class
        x = column.rank().fillna(0).to_frame().to_numpy()
        with no_warnings("The number of unique classes"):
            guesses = (
                DecisionTreeClassifier(max_leaf_nodes=max(2, y.nunique())).fit(x, y).predict(x)
            )
        wrong = np.sum(guesses != y)
    else:  # a label with a single row is right for free, so it counts as wrong
        counts = pd.crosstab(pd.factorize(column)[0], y.to_numpy())
        wrong = len(y) - counts.max(axis=1).sum() + (counts.sum(axis=1) == 1).sum()
    by_baseline = len(y) - y.value_counts().max()
    return by_baseline >= 8 and wrong <= min(0.01 * len(y), 0.05 * by_baseline)


def _about_codes(problem: Problem) -> list[str]:
    found: dict[float, list[str]] = {}
    for name in [*[problem.target] * (not problem.classifies), *problem.numbers]:
        values = problem.rows[name].dropna().to_numpy(float)
        for end in {values.min(), values.max()} if len(values) else ():
            if _is_code(values, end):
                found.setdefault(float(end), []).append(name)
    said = []
    for value, names in found.items():
        code = label_text(value)
        each = ", ".join(f"{name!r}: {code}" for name in names)
        cure = code if value < -1 or value > 100 else f"{{{each}}}"  # elsewhere it may be real
        said.append(
            f"{code} repeats, far from all other values, in {named(names)}. It may be a code for "
            "“missing”. Taken as a measurement, it distorts every mean, σ and error. If it is a "
            f"code, set missing={cure}, in step 1's box or in Project."
        )
    return said


def _is_code(values: Array, end: float) -> bool:
    rest = values[values != end]
    repeats = len(values) - len(rest)
    if repeats < 2 or len(kinds := np.unique(rest)) < 3:
        return False
    gap, span = np.abs(kinds - end).min(), np.ptp(kinds)
    spread = np.subtract(*np.percentile(rest, [75, 25]))
    is_typical = bool(_NINES.fullmatch(label_text(end))) or (end < 0 and end % 100 == 0)
    if len(kinds) < 10:
        return is_typical and gap > span
    if end < 0 <= kinds[0] and (is_typical or end == -1 and repeats > 0.02 * len(rest)):
        return True
    if end < kinds[0] and (is_typical or end == 0):
        return gap > max(spread, span / 5)
    return gap > (span / 2 if is_typical else 3 * span)


def _about_order(problem: Problem, columns: dict[str, Profile]) -> list[str]:
    if problem.split != "time":
        return []
    dates = [name for name in columns if columns[name].flaw == "dates"] or [
        name
        for name in columns
        if columns[name].is_number and words_of(name) in ("date", "year", "timestamp")
    ]
    readings = [each for name in dates for each in _readings(problem.rows[name].dropna())]
    if not readings or any(times.is_monotonic_increasing for times in readings):
        return []
    backward = any(times.is_monotonic_decreasing for times in readings)
    return [
        f"The rows are not in order of {quoted(dates[0])}{': the newest is first' * backward}. So "
        "the last rows are not the future, and the learner is trained on what came after them. "
        "Sort the file, oldest first."
    ]


def _readings(column: pd.Series) -> list[pd.Series]:
    """3/4/2024 may be in March or in April. A reading counts if it can be kept throughout."""
    if is_numeric_dtype(column):
        return [column]
    column = column[column != column.shift()]
    column = column.iloc[:: 1 + len(column) // 5_000]
    parts = column.str.extract(r"^(\d\d?)[./-](\d\d?)[./-]").astype(float)
    orders = [first for first in (False, True) if not (parts[int(first)] > 12).any()]
    with no_warnings():
        readings = [
            pd.to_datetime(column, errors="coerce", format="mixed", dayfirst=first, utc=True)
            for first in (orders if parts[0].notna().any() else [False])
        ]
    return [times.dropna() for times in readings if times.notna().any()]
