"""The cross-validation error of any learner on a subset of the columns, for `selection`."""

from collections.abc import Callable, Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np

from lfd_aides._validation import Array, as_targets
from lfd_aides._validation.estimators import fitted_copy, kind_of


def subset_error(
    learner: Any,
    X: Array,
    y: Array,
    cv: Any,
    error: Callable[[Array, Array], float] | None,
    seed: int | None,
) -> Callable[[list[int]], float]:
    """E_cv(columns), always on the same folds, so that no subset wins by an easier split."""
    if not (error is None or callable(error)):
        raise ValueError(f"error = {error!r} is not a function. Give error(y, predictions).")
    classifies = _classifies(learner, X, y)
    y = y if classifies else as_targets(y, len(X))
    measure = error or (_share_wrong if classifies else _mean_square)
    splits = _splits(cv, X, y, classifies, seed)
    truth = np.concatenate([y[held] for _, held in splits])

    def E_cv(columns: list[int]) -> float:
        Z = X[:, columns]
        guesses = np.concatenate(
            [_predictions(learner, Z[train], y[train], Z[held]) for train, held in splits]
        )
        result = float(measure(truth, guesses))
        if not np.isfinite(result) or (guesses.dtype.kind == "f" and np.isnan(guesses).any()):
            raise ValueError(
                f"On columns {columns} the predictions or their error hold NaN or infinity. "
                "Normalize the inputs, or regularize the learner."
            )
        return result

    return E_cv


def _share_wrong(y: Array, predictions: Array) -> float:
    return float(np.mean(predictions != y))


def _mean_square(y: Array, predictions: Array) -> float:
    return float(np.mean((predictions - y) ** 2))


def _predictions(learner: Any, X: Array, y: Array, queries: Array) -> Array:
    try:
        return np.reshape(fitted_copy(learner, X, y).predict(queries), len(queries))
    except ValueError as problem:
        problem.add_note(
            f"Feature selection was trying the learner on {X.shape[0]} rows and {X.shape[1]} "
            "column(s). It must work on a fold's rows, and on every number of columns searched."
        )
        raise


def _classifies(learner: Any, X: Array, y: Array) -> bool:
    """A learner that does not say is a classifier if it answers only with whole-number labels."""
    if (kind := kind_of(learner)) in ("classifier", "regressor"):
        return kind == "classifier"
    if not all(isinstance(label, Real) for label in y):
        return True
    return bool(
        np.all(y % 1 == 0) and np.isin(_predictions(learner, X.copy(), y.copy(), X.copy()), y).all()
    )


def _splits(
    cv: Any, X: Array, y: Array, classifies: bool, seed: int | None
) -> list[tuple[Array, Array]]:
    rows = np.arange(len(X))
    if isinstance(cv, Integral) and 2 <= int(cv) <= len(X):
        order = np.random.default_rng(seed).permutation(rows)
        if classifies:  # dealing out one class after another spreads each evenly, however rare
            number = {label: n for n, label in enumerate(dict.fromkeys(y))}
            order = order[np.argsort([number[label] for label in y[order]], kind="stable")]
        fold = order.argsort() % int(cv)
        return [(rows[fold != n], rows[fold == n]) for n in range(int(cv))]
    if isinstance(cv, str) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise ValueError(
            f"cv = {cv!r} cannot split {len(X)} sample(s). Give a whole number of folds, from 2 "
            "to the number of rows, or a scikit-learn splitter."
        )
    pairs = cv.split(X, y) if hasattr(cv, "split") else cv
    splits = [(rows[train], rows[held]) for train, held in pairs]
    if not splits or not all(len(train) and len(held) for train, held in splits):
        raise ValueError(
            "cv gave no splits, or one with an empty side. A generator is used up by one fit: "
            "give a list of (training rows, held-out rows), or the splitter itself."
        )
    return splits
