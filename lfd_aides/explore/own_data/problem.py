"""Which rows are locked away, and what the others are asked to predict."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.model_selection import GroupKFold, PredefinedSplit, TimeSeriesSplit

from lfd_aides._text import counted, quoted
from lfd_aides._validation import Array

FOLDS, FEWEST_ROWS, MOST_CLASSES, MOST_FEATURES, COMPARED_ROWS = 5, 20, 50, 500, 2_000
Folds = list[tuple[Array, Array]]  # the places of the rows that are fitted, and of those held out


def lock_away(
    table: pd.DataFrame, split: str, target: str, group: str | None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the training rows, shuffled or in time order, and the test rows."""
    units = table.drop_duplicates(group) if group else table
    if split != "time":
        table = table.sample(frac=1, random_state=0)
        units = units.sample(frac=1, random_state=0) if group else table
    test = units.tail(len(units) // 5)
    if split == "stratified":  # needs no class to be large, and suits a numeric target as well
        test = units.sort_values(target, kind="stable").iloc[2::5]
    if group:
        test = table[table[group].isin(test[group])]
    return table.drop(test.index), test


def short(number: float) -> str:
    """Return about three digits, without an exponent at everyday sizes."""
    return f"{number:,.0f}" if 100 <= abs(number) < 1e9 else f"{number + 0.0:.3g}"


@dataclass(frozen=True, eq=False)
class Problem:
    """The training rows that have a target, and the choices. It knows nothing of the test rows."""

    rows: pd.DataFrame  # the last ones are a random sample, or the latest
    target: str
    features: list[str]
    classifies: bool
    split: str
    group: str | None
    learner: str
    k: int
    lam: float
    keep: int | None

    def __post_init__(self) -> None:
        name, count = quoted(self.target), self.rows[self.target].nunique()
        if len(self.rows) < FEWEST_ROWS or count < 2:
            raise ValueError(
                f"{name} has {counted(count, 'value')} in {len(self.rows)} training rows. It needs "
                f"at least 2, in {FEWEST_ROWS} rows. Add rows, or name another target=."
            )
        is_text = not is_numeric_dtype(self.rows[self.target])
        if is_text and not self.classifies:
            raise ValueError(f"{name} holds text. Set task='classification', or another target=.")
        if self.classifies and count > min(MOST_CLASSES, len(self.rows) // 2):
            cure = "another target=" if is_text else "task='regression'"
            raise ValueError(f"{name} has {count:,} values, too many for classes. Set {cure}.")
        if not 1 <= len(self.features) <= MOST_FEATURES:
            raise ValueError(
                f"There are {len(self.features)} features. Name 1 to {MOST_FEATURES} in features=."
            )
        if self.group and self.rows[self.group].tail(COMPARED_ROWS).nunique(dropna=False) <= FOLDS:
            raise ValueError(
                f"The folds need over {FOLDS} values of {quoted(self.group)} among the rows that "
                "are compared. Name another group=, or none."
            )

    @cached_property
    def numbers(self) -> list[str]:
        return [name for name in self.features if is_numeric_dtype(self.rows[name])]

    @cached_property
    def texts(self) -> list[str]:
        return [name for name in self.features if name not in self.numbers]

    def labels(self, rows: pd.DataFrame) -> Array:
        return rows[self.target].astype(str if self.classifies else float).to_numpy()

    def folds(self, rows: pd.DataFrame, together: pd.Series | None = None) -> Folds:
        """Return folds that never part two rows with one value of `together`, or of the group."""
        together = rows[self.group] if self.group and together is None else together
        if together is None and self.split != "time":
            kinds = self.labels(rows) if self.classifies else np.zeros(len(rows))
            return list(PredefinedSplit(kinds.argsort(kind="stable").argsort() % FOLDS).split())
        units = rows.index if together is None else together.loc[rows.index]
        groups, names = pd.factorize(units, use_na_sentinel=False)
        if self.split != "time":
            return list(GroupKFold(FOLDS).split(groups, groups=groups))
        return [
            (np.flatnonzero(np.isin(groups, past)), np.flatnonzero(np.isin(groups, held)))
            for past, held in TimeSeriesSplit(FOLDS).split(names)
        ]

    def losses(self, y: Array, predictions: Array) -> Array:
        """Return one for each row: 0 or 1, or the squared error."""
        return (predictions != y).astype(float) if self.classifies else (predictions - y) ** 2

    def error(self, mean_loss: Any) -> Any:
        return mean_loss if self.classifies else np.sqrt(mean_loss)

    @property
    def error_name(self) -> str:
        return "error" if self.classifies else "RMS error"

    def write(self, error: float) -> str:
        return "none" if np.isnan(error) else f"{error:.1%}" if self.classifies else short(error)
