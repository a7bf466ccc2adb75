"""Are the rows independent? If not, a method does worse on folds that keep relatives together."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from pandas.util import hash_pandas_object
from sklearn.model_selection import PredefinedSplit
from sklearn.neighbors import NearestNeighbors

from lfd_aides._text import quoted
from lfd_aides.explore.own_data.methods import pipeline, quietly
from lfd_aides.explore.own_data.problem import COMPARED_ROWS, FOLDS, Folds, Problem
from lfd_aides.explore.own_data.validation import Validation, is_clearly_positive

_IN_ORDER = "folds of consecutive rows"
_WORSE = 1.5  # times the mean loss


class Check(NamedTuple):
    """The same rows in the usual folds and in stricter ones."""

    way: str
    cure: str
    usual: Validation
    strict: Validation

    def disagrees(self, method: str) -> bool:
        both = np.array([self.usual.losses(method), self.strict.losses(method)])
        usual, strict = both[:, ~np.isnan(both).any(axis=0)]
        is_worse = len(usual) > 1 and strict.mean() > _WORSE * usual.mean()
        return is_worse and is_clearly_positive((strict - usual) / strict.mean())

    def both_errors(self, method: str) -> str:
        return (
            f"For {method}, the cross-validation {self.usual.problem.error_name} is "
            f"{self.usual.written(method)} as the rows are split now, but "
            f"{self.strict.written(method)} with {self.way}, where the baseline has "
            f"{self.strict.written('baseline')}."
        )


def checks(usual: Validation) -> Iterator[Check]:
    problem = usual.problem
    for way, cure, together in _relations(usual):
        rows = _sample_with_relatives(problem.rows, together)
        if way == _IN_ORDER or together.loc[rows.index].nunique() > FOLDS:
            same = usual if rows is problem.rows else Validation(problem, rows, problem.folds(rows))
            folds = _fifths(problem, rows) if way == _IN_ORDER else problem.folds(rows, together)
            yield Check(way, cure, same, Validation(problem, rows, folds))


def _relations(usual: Validation) -> Iterator[tuple[str, str, pd.Series]]:
    """Yield each way in which rows may be related, its cure, and a label that relatives share."""
    problem, rows, rng = usual.problem, usual.problem.rows, np.random.default_rng(0)
    # With few possible values, rows agree by chance, and a new row would have its copy too.
    mixed = pd.DataFrame({name: rng.permutation(rows[name]) for name in problem.features})
    hashes, by_chance = (hash_pandas_object(X[problem.features], False) for X in (rows, mixed))
    if (copies := hashes.duplicated().sum()) > 2 * by_chance.duplicated().sum():
        cure = (
            f"{copies:,} training rows repeat another in every feature. If an example was entered "
            "more than once, delete its copies from the file."
        )
        yield "copies kept together", cure, hashes
    if problem.split != "time":  # whose folds are consecutive already
        cure = (
            "Rows that stand together in the file are alike. If one subject gives several rows, "
            "set group= to a column that names it, and add one if need be. If the rows are in "
            "time order, set split='time'. If the file is merely sorted, the first error stands."
        )
        yield _IN_ORDER, cure, rows.index.to_series() // 25
        for name in [] if problem.group else _shared_by_neighbors(usual):
            cure = f"If your model is to meet new values of {quoted(name)}, set group={name!r}."
            yield f"each {quoted(name)} kept together", cure, rows[name]


def _sample_with_relatives(rows: pd.DataFrame, together: pd.Series) -> pd.DataFrame:
    """Return at most COMPARED_ROWS rows, drawn in batches of up to 25 that belong together."""
    if len(rows) <= COMPARED_ROWS:
        return rows
    batch = together.groupby(together, dropna=False).cumcount() // 25
    lots = hash_pandas_object(pd.DataFrame({"of": together, "batch": batch}), index=False)
    return rows.iloc[np.sort(np.argsort(lots.to_numpy(), kind="stable")[:COMPARED_ROWS])]


def _fifths(problem: Problem, rows: pd.DataFrame) -> Folds:
    """Return fifths of the file. Each holds every kind of target, in case it is sorted by that."""
    y = rows[problem.target].sort_index()
    kinds, runs = y if problem.classifies else y * 0, FOLDS
    if not problem.classifies and abs(np.sign(y.diff()).replace(0, np.nan).mean()) > 0.94:
        runs = FOLDS**2  # nearly every step goes the same way
    run = y.groupby(kinds).cumcount() * runs // y.groupby(kinds).transform("size")
    return list(PredefinedSplit(run.loc[rows.index] % FOLDS).split())


def _shared_by_neighbors(usual: Validation) -> list[str]:
    """Return the two columns of repeated labels that tell most about who is a row's neighbor."""
    problem, rows, telling = usual.problem, usual.rows, {}
    with quietly():
        Z = pipeline(problem, "normalized")[0].fit_transform(rows[problem.features])
    near = NearestNeighbors(n_neighbors=2).fit(Z).kneighbors(return_distance=False)
    for name, column in problem.rows.drop(columns=problem.target).items():
        is_label = not is_numeric_dtype(column) or not (column.tail(200) % 1 > 0).any()
        if is_label and 2 * FOLDS <= column.nunique() <= len(column) / 1.5:
            codes = pd.factorize(rows[name], use_na_sentinel=False)[0]
            share = np.mean(codes[near] == codes[:, None])
            chance = np.mean(np.bincount(codes)[codes] - 1) / len(codes)
            if share > 3 * chance:
                telling[name] = share * np.log(share / chance)
    return sorted(telling, key=telling.__getitem__, reverse=True)[:2]
