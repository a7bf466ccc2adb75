"""The pipelines that are compared. Each takes the raw columns, so all of it is fitted in a fold."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.feature_selection import SelectKBest, f_classif, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from lfd_aides._quiet import no_warnings
from lfd_aides.cleaning import CleanedClassifier, CleanedRegressor
from lfd_aides.explore.own_data.problem import Problem

METHODS = ("baseline", "raw", "normalized", "whitened", "PCA", "selected", "cleaned")
MOST_LABELS = 10
_SOLVER = "covariance_eigh"  # never random, and accurate enough on normalized columns


def steps(problem: Problem, method: str) -> tuple[list[Any], Any, list[Any]]:
    """Return the steps for the numeric columns, the one for text, and those that follow both."""

    def kept(columns: list[str]) -> int:
        return min(problem.keep or min((len(columns) + 1) // 2, 10), len(columns))

    numeric = [SimpleImputer(strategy="median", keep_empty_features=True)]
    numeric += [StandardScaler()] * (method not in ("baseline", "raw"))
    if method == "whitened":
        # The same neighbors as under Σ^(−1/2), and a singular Σ just loses its empty directions.
        numeric.append(PCA(0.999999, whiten=True, svd_solver=_SOLVER))
    if method == "PCA":
        numeric.append(PCA(kept(problem.numbers), svd_solver=_SOLVER))
    one_hot = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MOST_LABELS, sparse_output=False
    )
    classifies, last = problem.classifies, [learner(problem)]
    if method == "baseline":
        last = [DummyClassifier() if classifies else DummyRegressor()]
    if method == "selected":
        score = f_classif if classifies else f_regression
        last.insert(0, SelectKBest(score, k=kept(problem.features)))
    if method == "cleaned":
        last = [CleanedClassifier(last[0], rounds=9) if classifies else CleanedRegressor(last[0])]
    return numeric, one_hot, last


def pipeline(problem: Problem, method: str) -> Pipeline:
    numeric, one_hot, last = steps(problem, method)
    parts = (make_pipeline(*numeric), problem.numbers), (one_hot, problem.texts)
    return make_pipeline(*[make_column_transformer(*parts)] * (method != "baseline"), *last)


def learner(problem: Problem) -> Any:
    if problem.learner == "k-NN":
        return (KNeighborsClassifier if problem.classifies else KNeighborsRegressor)(problem.k)
    # Raw columns can differ in scale by more than the normal equations could bear.
    return (RidgeClassifier if problem.classifies else Ridge)(problem.lam, solver="svd")


@contextmanager
def quietly() -> Iterator[None]:
    """A column may be constant in one fold. scikit-learn copes, but warns on every fit."""
    with no_warnings("", UserWarning, "sklearn"), np.errstate(divide="ignore", invalid="ignore"):
        yield
