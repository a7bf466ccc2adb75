"""Which rows are locked away, and what the others are asked to predict."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.model_selection import GroupKFold, TimeSeriesSplit

from lfd_aides._text import quoted
from lfd_aides._validation import Array

SPLITS = ("random", "stratified", "time")
TASKS = ("classification", "regression")
FOLDS = 5
FEWEST_ROWS = 20
MOST_CLASSES = 50
MOST_FEATURES = 500


def lock_away(
    table: pd.DataFrame, how: str, target: str, group: str | None = None
) -> tuple[Array, Array]:
    """The places of the training rows and of the test rows. `script` writes out the same rule.

    Training rows come shuffled or in time order, so that a sample is always the last of them.
    """
    order = table[[target]].reset_index(drop=True)
    if how != "time":
        order = order.sample(frac=1, random_state=0)
    if how == "stratified":  # needs no class to be large, and suits a numeric target as well
        test = order.sort_values(target, kind="stable").iloc[2::5]
    else:
        test = order.tail(len(order) // 5)
    if group:  # the same rule, on the first row of each group
        groups = table[group].reset_index(drop=True)
        firsts = groups.drop_duplicates().index
        held = groups[firsts[lock_away(table[[target]].iloc[firsts], how, target)[1]]]
        test = order[groups[order.index].isin(held)]
    return order.drop(test.index).index.to_numpy(), test.index.to_numpy()


def guess_task(target: pd.Series) -> str:
    known = target.dropna()
    if not is_numeric_dtype(known):
        return "classification"
    count = known.nunique()
    is_code = count <= min(10, len(known) // 3) and (known % 1 == 0).all()
    return "classification" if count <= 2 or is_code else "regression"


def varies(column: pd.Series, distinct: int) -> bool:
    """In text a gap is a label too, as in a column that says "x" or nothing."""
    return distinct + (column.hasnans and not is_numeric_dtype(column)) > 1


def labels(rows: pd.DataFrame, target: str, task: str) -> pd.Series:
    return rows[target].astype(str if task == "classification" else float)


@dataclass(frozen=True, eq=False)
class Problem:
    """The training rows that have a target, and nothing about the test rows."""

    rows: pd.DataFrame
    target: str
    features: tuple[str, ...]
    task: str
    split: str
    unlabelled: int  # training rows left out for want of a target
    group: str | None = None  # rows that agree in this column stay on one side of every split

    @property
    def classifies(self) -> bool:
        return self.task == "classification"

    @cached_property
    def numbers(self) -> list[str]:
        return [name for name in self.features if is_numeric_dtype(self.rows[name])]

    @cached_property
    def texts(self) -> list[str]:
        return [name for name in self.features if not is_numeric_dtype(self.rows[name])]

    def sample(self, most: int) -> tuple[pd.DataFrame, Array]:
        """(X, y) for at most so many rows: random ones, or in time order the latest."""
        rows = self.rows.tail(most)
        return rows[list(self.features)], labels(rows, self.target, self.task).to_numpy()

    def folds(self, y: Array) -> list[tuple[Array, Array]]:
        """(fitted on, held out). In time order, each fold is predicted from its past alone."""
        if self.group:
            return self._grouped_folds(len(y))
        if self.split == "time":
            return list(TimeSeriesSplit(FOLDS).split(y))
        fold = np.empty(len(y), dtype=int)
        dealt = np.argsort(y, kind="stable") if self.classifies else np.arange(len(y))
        fold[dealt] = np.arange(len(y)) % FOLDS
        return [(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in range(FOLDS)]

    def _grouped_folds(self, count: int) -> list[tuple[Array, Array]]:
        groups, names = pd.factorize(self.rows[self.group].tail(count), use_na_sentinel=False)
        if len(names) <= FOLDS:
            raise ValueError(
                f"{count:,} training rows hold only {len(names)} values of {quoted(self.group)}, "
                f"and the folds need {FOLDS + 1}. Choose another group, or none."
            )
        if self.split != "time":
            return list(GroupKFold(FOLDS).split(groups, groups=groups))
        return [
            (np.flatnonzero(np.isin(groups, past)), np.flatnonzero(np.isin(groups, held)))
            for past, held in TimeSeriesSplit(FOLDS).split(names)
        ]

    def losses(self, y: Array, predictions: Array) -> Array:
        """One for each row: 0 or 1, or the squared error."""
        return (predictions != y).astype(float) if self.classifies else (predictions - y) ** 2

    def error(self, mean_loss: Any) -> Any:
        return mean_loss if self.classifies else np.sqrt(mean_loss)

    @property
    def error_name(self) -> str:
        return "error" if self.classifies else "RMS error"

    def write(self, error: float) -> str:
        return f"{error:.1%}" if self.classifies else short(error)


def short(number: float) -> str:
    """About three digits, without an exponent at everyday sizes."""
    return f"{number:,.0f}" if 100 <= abs(number) < 1e9 else f"{number + 0.0:.3g}"


def pose(
    training: pd.DataFrame,
    target: str,
    features: tuple[str, ...],
    task: str,
    split: str,
    group: str | None,
) -> Problem:
    """Or a ValueError that says what to change."""
    known = training[target].notna()
    rows = training if known.all() else training[known]
    name, count = quoted(target), rows[target].nunique()
    if len(rows) < FEWEST_ROWS:
        raise ValueError(
            f"Only {len(rows)} training rows have a value for {name}, and cross-validation needs "
            f"at least {FEWEST_ROWS}. Add rows, or choose another target."
        )
    if count < 2:
        raise ValueError(f"{name} is the same in every training row. Choose another target.")
    is_text = not is_numeric_dtype(rows[target])
    if task == "regression" and is_text:
        raise ValueError(f"{name} holds text. Choose classification, or a target with numbers.")
    if task == "classification" and count > min(MOST_CLASSES, len(rows) // 2):
        raise ValueError(
            f"{name} has {count:,} different values in {len(rows):,} training rows, too many for "
            f"classes. Choose {'' if is_text else 'regression, or '}another target."
        )
    if not 1 <= len(features) <= MOST_FEATURES:
        raise ValueError(
            f"{len(features)} features are chosen. Choose from 1 to {MOST_FEATURES} columns "
            "other than the target."
        )
    if not any(varies(rows[feature], rows[feature].nunique()) for feature in features):
        raise ValueError("The features are the same in every training row. Choose others.")
    problem = Problem(rows, target, features, task, split, len(training) - len(rows), group)
    if group:
        problem.folds(rows[target])
    return problem
