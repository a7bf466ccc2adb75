"""Checks for the practice in lesson 01."""

from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides.checks import Mistake, _scalers, call, check, close
from lfd_aides.checks._core import alike, refuse_near_miss


@check
def nearest_label(rng: Generator, function: Any) -> str:
    """`function(X, y, x)` gives the label of the row of X nearest to x."""
    cases = [
        (rng.normal(5, 1, (9, 4)), 100 + rng.permutation(9), rng.normal(5, 1, 4)) for _ in range(60)
    ]
    answers = [call(function, X, y, x, shape=()) for X, y, x in cases]
    gaps = np.array([X - x for X, _, x in cases])
    labels = np.array([y for _, y, _ in cases])
    distances = np.linalg.norm(gaps, axis=2)

    def picks_least(measure: np.ndarray) -> bool:
        return close(answers, labels[np.arange(len(cases)), measure.argmin(axis=1)])

    if picks_least(distances):
        return f"It finds the nearest neighbor in all {len(cases)} cases."
    if close(answers, distances.argmin(axis=1)):
        raise Mistake("row_number", "That is the neighbor's row number. Return its label.")
    if picks_least(-distances):
        raise Mistake("farthest", "You found the farthest point. Nearest means smallest distance.")
    if picks_least(np.abs(gaps).sum(axis=2)):
        raise Mistake("manhattan", "You add up the gaps' sizes. Euclid adds up their squares.")
    if picks_least(gaps.sum(axis=2)) or picks_least(np.abs(gaps.sum(axis=2))):
        raise Mistake("gaps_cancel", "Gaps of opposite sign cancel. Square each before you add.")
    if picks_least(np.linalg.norm(gaps, axis=1)):
        raise Mistake(
            "rows_for_columns",
            "You have one distance per column, and need one per row: check `axis`.",
        )
    raise Mistake("wrong", "Some labels are wrong. Print the distances: is there one for each row?")


@check
def normalize(rng: Generator, function: Any) -> str:
    """`function(X_train, X_new)` normalizes X_new with the mean and σ of X_train."""
    exact = True
    for N, d in (12, 3), (25, 4):
        X, X_new = (_scalers.uneven_data(rng, rows, d) for rows in (N, 9))
        for rows in X_new, X:
            Z = call(function, X, rows, shape=rows.shape)
            expected = (rows - X.mean(axis=0)) / X.std(axis=0)
            if not alike(Z, expected):
                _diagnose_normalizer(function, X, X_new)
                refuse_near_miss(Z, expected)
                raise Mistake(
                    "wrong", "Each training column should end with σ = 1, in the same order."
                )
            exact &= close(Z, expected, 1e-10)
    return "Mean 0 and σ = 1 on the training rows, and the same Φ for new ones." + (
        " Your numbers are off by a hair, as if you add a small constant to σ. That is fine, "
        "unless a unit makes σ as small as the constant."
    ) * (not exact)


def _diagnose_normalizer(function: Any, X: np.ndarray, X_new: np.ndarray) -> None:
    _scalers.require_fitted_on_training(function, X, X_new)
    _scalers.require_column_by_column(function, X)
    Z = call(function, X, X, shape=X.shape)
    if np.abs(Z.mean(axis=0) / Z.std(axis=0)).max() > 0.01:
        raise Mistake("not_centered", "The training rows should end with mean 0. Center first.")
    if alike(Z.std(axis=0, ddof=1), np.ones(X.shape[1])):
        raise Mistake("n_minus_1", "Close: your σ divides by N − 1. Here it divides by N.")
    if alike(Z.std(axis=0), 1 / X.std(axis=0)):
        raise Mistake("variance_for_sigma", "You divide by the variance. σ is its square root.")
