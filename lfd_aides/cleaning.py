"""Two ways to find the examples that do harm, and learners that drop them before they fit."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if

from lfd_aides._numerics.ridge import Residuals
from lfd_aides._numerics.search import number_the_classes
from lfd_aides._validation import Array, as_labels, as_matrix, as_number, as_targets, require_count
from lfd_aides._validation.estimators import Wrapper, fitted_copy
from lfd_aides.neighbors import NearestNeighbor
from lfd_aides.preprocessing import Normalize

__all__ = ["CleanedClassifier", "CleanedRegressor", "leverage", "suspicion"]

_ROUNDING = 1e-12  # a smaller 1 − Hₙₙ has hardly a correct digit
_MEDIAN_SQUARE = 0.455  # of a standard normal variable


def suspicion(simple: Any, X: ArrayLike, y: ArrayLike, rounds: int = 25, seed: int = 0) -> Array:
    """For each row, the share of a simple classifier's fits that saw it and still got it wrong.

    Copies of `simple`, which needs only `fit` and `predict`, are fitted on `rounds` bootstrap
    samples. To clean, keep the rows whose share is at most ½. A row that no sample held scores 0.
    """
    X = as_matrix(X)
    y = _class_labels(y, len(X))
    require_count("rounds", rounds)
    if isinstance(simple, type | RegressorMixin) or not hasattr(simple, "predict"):
        raise ValueError(
            f"The simple model must be a classifier, such as NearestNeighbor(15), not {simple!r}."
        )
    rng = np.random.default_rng(seed)
    seen, missed = np.zeros((2, len(X)))
    for _ in range(rounds):
        sample = rng.integers(len(X), size=len(X))
        held = np.unique(sample)
        seen[held] += 1
        if len(set(y[held])) > 1:  # one class alone is never missed, and many learners refuse it
            g = fitted_copy(simple, X[sample], y[sample])
            missed[held] += g.predict(X[held]) != y[held]
    return missed / np.maximum(seen, 1)


def leverage(Z: ArrayLike, y: ArrayLike, lam: float = 0.0) -> Array:
    """Every ℓₙ = E_cv(D) − E_cv(D without n), for ridge regression with leave-one-out E_cv.

    Large and positive means harmful. This is not the statistician's leverage Hₙₙ.
    Z is used as given, with no column of ones added. With H = Z(ZᵀZ + lam·I)⁻¹Zᵀ and e = Hy − y:

        E_cv(D)           = mean over n of [eₙ / (1 − Hₙₙ)]²
        E_cv(D without m) = mean over n ≠ m of [(eₙ + eₘcₘₙ) / (1 − Hₙₙ − Hₘₙcₘₙ)]²
        where cₘₙ = Hₘₙ / (1 − Hₘₘ)

    It takes one fit and time in proportion to N², but its memory grows only as Z's does.
    """
    Z = as_matrix(Z, "Z")
    return _leverage(Z, as_targets(y, len(Z)), lam)[0]


def _leverage(Z: Array, y: Array, lam: float) -> tuple[Array, Array]:
    """Each ℓₙ, and each squared leave-one-out error."""
    M = Residuals(Z, lam)
    N, e, slack = len(Z), -M.times(y), M.diagonal  # e = ŷ − y, and slack = 1 − Hₙₙ
    if slack.min() < _ROUNDING:
        raise _undetermined(f"row {slack.argmin()} (its Hₙₙ is 1)", lam)

    with np.errstate(over="ignore", invalid="ignore"):
        misses = e / slack
        without = np.empty(N)
        for m, M_mn in M.blocks():
            # Dropping row m changes every other row's e and 1 − Hₙₙ by a term in Hₘₙ = −Mₘₙ.
            new_e = e - misses[m, None] * M_mn
            new_slack = slack - M_mn**2 / slack[m, None]
            new_e[m - m[0], m], new_slack[m - m[0], m] = 0, 1  # row m itself is not tested
            if new_slack.min() < _ROUNDING:
                row, n = divmod(int(new_slack.argmin()), N)
                raise _undetermined(f"rows {min(m[row], n)} and {max(m[row], n)}", lam)
            new_e /= new_slack
            without[m] = np.einsum("mn,mn->m", new_e, new_e) / (N - 1)
        squared = misses**2
        scores = squared.mean() - without
    if not np.isfinite(scores).all():
        raise ValueError("The squared errors overflow. Measure y in a larger unit.")
    return scores, squared


class CleanedClassifier(ClassifierMixin, Wrapper):
    """Fits `learner` on the rows whose `suspicion` under a simple model is at most `threshold`.

    Only `fit` cleans. So it can end a Pipeline, and cross-validation tests it on every held-out
    row, the hard ones too. `simple` is 15-NN by default, so put the columns on one scale first.
    A class that would lose all its rows keeps them all: the simple model cannot judge it.

    After `fit`: `suspicion_` and the mask `kept_` for the training rows, and `learner_`.
    """

    def __init__(
        self,
        learner: Any,
        simple: Any = None,
        *,
        threshold: float = 0.5,
        rounds: int = 25,
        seed: int = 0,
    ) -> None:
        self.learner = learner
        self.simple = simple
        self.threshold = threshold
        self.rounds = rounds
        self.seed = seed

    def _fit(self, X: Array, y: ArrayLike) -> None:
        y = _class_labels(y, len(X))
        threshold = as_number("threshold", self.threshold, "a share from 0 to 1", 0, 1)
        simple = NearestNeighbor(min(15, len(X))) if self.simple is None else self.simple
        self.suspicion_ = suspicion(simple, X, y, self.rounds, self.seed)
        self.classes_, class_of_row = number_the_classes(y)
        trusted = self.suspicion_ <= threshold
        self.kept_ = trusted | ~np.isin(class_of_row, class_of_row[trusted])
        self.learner_ = fitted_copy(self.learner, X[self.kept_], y[self.kept_])

    @available_if(lambda self: hasattr(self.learner, "predict_proba"))
    def predict_proba(self, X: ArrayLike) -> Array:
        X = self._new_inputs(X)
        return self.learner_.predict_proba(X)

    @available_if(lambda self: hasattr(self.learner, "decision_function"))
    def decision_function(self, X: ArrayLike) -> Array:
        X = self._new_inputs(X)
        return self.learner_.decision_function(X)


class CleanedRegressor(RegressorMixin, Wrapper):
    """Fits `learner` on the rows that are left when those of large `leverage` are dropped.

    Only `fit` cleans, as in `CleanedClassifier`. The judge is ridge regression with `lam`, on the
    normalized columns and a constant. A row goes if N·ℓₙ > threshold·σ², where σ comes from the
    median leave-one-out error, which outliers cannot inflate. The default of 8 drops a row about
    3σ off the fit. At least half of the rows stay. The time grows as N².

    After `fit`: `leverage_` and the mask `kept_` for the training rows, and `learner_`.
    """

    def __init__(self, learner: Any, *, threshold: float = 8.0, lam: float = 1.0) -> None:
        self.learner = learner
        self.threshold = threshold
        self.lam = lam

    def _fit(self, X: Array, y: ArrayLike) -> None:
        y = as_targets(y, len(X))
        threshold = as_number("threshold", self.threshold, "a finite number, 0 or more", 0)
        Z = np.column_stack([np.ones(len(X)), Normalize().fit(X).transform(X)])
        self.leverage_, squared = _leverage(Z, y - np.median(y), self.lam)
        bar = threshold * np.median(squared) / _MEDIAN_SQUARE / len(X)
        self.kept_ = self.leverage_ <= max(bar, np.median(self.leverage_))
        self.learner_ = fitted_copy(self.learner, X[self.kept_], y[self.kept_])


def _class_labels(y: ArrayLike, N: int) -> Array:
    labels = as_labels(y, N)
    if labels.dtype.kind == "f" and np.any(labels % 1):
        raise ValueError(
            "y looks continuous, and a simple classifier needs classes. For a real-valued target, "
            "use leverage or CleanedRegressor."
        )
    return labels


def _undetermined(rows: str, lam: float) -> ValueError:
    return ValueError(
        f"Without {rows} the fit is singular, so the leave-one-out error has no value. Look for a "
        "column of Z that is zero, or tiny by comparison, in all other rows. Drop that column, "
        f"or {'raise lam' if lam else 'set lam > 0'}."
    )
