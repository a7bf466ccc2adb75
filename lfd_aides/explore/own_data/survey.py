"""What the training rows look like, before anything is learned from them."""

import re
from dataclasses import dataclass

import pandas as pd
from pandas.api.types import is_numeric_dtype

from lfd_aides._text import named, quoted
from lfd_aides.explore.own_data.ids import is_id
from lfd_aides.explore.own_data.methods import MOST_CATEGORIES
from lfd_aides.explore.own_data.split import FOLDS, MOST_FEATURES, Problem, short, varies

_ID = (
    " An id says nothing about a new example, yet it can swamp every distance. If this is a "
    "measurement, select it in step 1."
)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[.]?"
_DATE = re.compile(
    r"\d{4}[-/.]\d\d?[-/.]\d|\d\d?[./-]\d\d?[./-]\d{2,4}|(19|20)\d\d[-/](0\d|1[012])$"
    rf"|([a-z]+day,? |[a-z]{{3}},? )?(\d{{1,4}}(st|nd|rd|th)?[ ./-]*)?{_MONTH}[ ,/-]*\d",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Profile:
    is_number: bool
    missing: int
    distinct: int
    flaw: str  # why it is a poor feature, or nothing


def profiles(training: pd.DataFrame) -> dict[str, Profile]:
    return {name: _profile(name, training) for name in training}


def _profile(name: str, training: pd.DataFrame) -> Profile:
    column = training[name]
    known = column.dropna()
    is_number, distinct = is_numeric_dtype(known), known.nunique()
    flaw = ""
    if not varies(column, distinct):
        flaw = "constant" if distinct else "empty"
    elif not is_number and all(map(_DATE.match, known.head(20))):
        flaw = "dates"
    elif (
        not is_number
        and distinct > max(MOST_CATEGORIES, len(known) / 2)
        or is_number
        and is_id(name, known, distinct, training)
    ):
        flaw = "id-like"
    return Profile(is_number, len(column) - len(known), distinct, flaw)


def suggested_features(columns: dict[str, Profile], target: str) -> tuple[str, ...]:
    sound = [name for name, column in columns.items() if name != target and not column.flaw]
    return tuple(sound[:MOST_FEATURES])


def scale(column: pd.Series) -> list[str]:
    """Least, greatest and σ, in words."""
    if not is_numeric_dtype(column) or column.isna().all():
        return ["", "", ""]
    return [short(value) for value in (column.min(), column.max(), column.std(ddof=0))]


def remarks(problem: Problem, columns: dict[str, Profile]) -> list[str]:
    """What will be done to the training rows. `leaks` says what in them could mislead."""
    said = _about_target(problem)
    for flaw in "empty", "constant", "id-like", "dates":
        flawed = [name for name in columns if columns[name].flaw == flaw and name != problem.target]
        if unused := [name for name in flawed if name not in problem.features]:
            said.append(
                f"Not among the features ({flaw}): {named(unused)}.{_ID * (flaw == 'id-like')}"
            )
        if used := [name for name in flawed if name in problem.features]:
            said.append(f"Among the features, but unlikely to help ({flaw}): {named(used)}.")
    if gapped := [name for name in problem.numbers if columns[name].missing]:
        said.append(
            f"Missing numbers are filled with the median of the rows being fitted: {named(gapped)}."
        )
    if problem.texts:
        said.append(
            "Text becomes a 0/1 column for each label, with “missing” as one more label. These "
            f"are never normalized or whitened: {named(problem.texts)}."
        )
    if many := [
        name
        for name in problem.texts
        if columns[name].distinct + bool(columns[name].missing) > MOST_CATEGORIES
    ]:
        said.append(
            f"Only the {MOST_CATEGORIES - 1} commonest labels get a column of their own, and the "
            f"rest share one: {named(many)}."
        )
    return said + _about_dates(problem, columns) + _about_copies(problem)


def label_text(label: object) -> str:
    return f"{label:.15g}" if isinstance(label, float) else str(label)


def _about_target(problem: Problem) -> list[str]:
    said, name = [], quoted(problem.target)
    if problem.unlabelled:
        said.append(f"Training rows left out because {name} is missing: {problem.unlabelled:,}.")
    if not problem.classifies:
        return said
    counts = problem.rows[problem.target].value_counts().sort_index()
    if rare := [label_text(label) for label in counts.index[counts < FOLDS]]:
        said.append(
            f"Classes with fewer than {FOLDS} training rows are kept, but can hardly be learned: "
            f"{named(rare)}."
        )
    if (share := counts.max() / counts.sum()) >= 0.9:
        said.append(
            f"{share:.0%} of the rows are {quoted(label_text(counts.idxmax()))}, so a small error "
            "proves little. Judge each method against the baseline."
        )
    return said


def _about_dates(problem: Problem, columns: dict[str, Profile]) -> list[str]:
    dates = [name for name in columns if columns[name].flaw == "dates" and problem.split != "time"]
    return [
        f"{quoted(name)} holds dates. To predict the future, sort the file from oldest to newest "
        "and lock away the last rows."
        for name in dates[:1]
    ]


def _about_copies(problem: Problem) -> list[str]:
    used = problem.rows[[*problem.features, problem.target]]
    copies = int(pd.util.hash_pandas_object(used, index=False).duplicated().sum())
    return [
        f"Training rows that repeat another in every feature and the target: {copies:,}. They are "
        "kept. If one example was entered twice, its copy flatters every error here."
        if copies
        else "No training row is a duplicate of another."
    ]
