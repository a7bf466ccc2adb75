"""The numbers behind lesson 01."""

from collections.abc import Sequence

import numpy as np

import lfd_aides  # its learners load on first use, so that the bank needs no scikit-learn
from lfd_aides._validation import Array
from lfd_aides.explore import _batch as batch


def penguin_mistakes(X: Array, y: Array, units: Sequence[float], normalize: bool) -> Array:
    """[shuffle, unit, bird]: whom 5-NN misnames in 5-fold cross-validation, with mass in a unit."""
    rng = np.random.default_rng(0)
    wrong = np.zeros((5, len(units), len(X)), dtype=bool)
    for by_unit in wrong:
        folds = rng.permutation(len(X)) % 5
        for birds, unit in zip(by_unit, units, strict=True):
            for held in (folds == fold for fold in range(5)):
                Z = X / [1, 1, 1, unit]
                Z = lfd_aides.Normalize().fit(Z[~held]).transform(Z) if normalize else Z
                g = lfd_aides.NearestNeighbor(5).fit(Z[~held], y[~held])
                birds[held] = g.predict(Z[held]) != y[held]
    return wrong


def magnified_noise(
    trials: int, sizes: Sequence[int], factors: Sequence[int]
) -> tuple[Array, Array]:
    """One data set, and 1-NN's E_out by [trial, size, factor], when f = sign(x₁).

    x₂ is noise, which the last factor brings to the spread of x₁.
    """
    rng = np.random.default_rng(0)
    X, tests = (rng.uniform(-1, 1, (trials, N, 2)) / [1, factors[-1]] for N in (max(sizes), 50))
    errors = np.zeros((trials, len(sizes), len(factors)))
    for stop, factor in enumerate(factors):
        distances = batch.rough_distances(tests * [1, factor], X * [1, factor])
        for size, N in enumerate(sizes):
            guesses = np.take_along_axis(X[..., 0] > 0, distances[..., :N].argmin(axis=2), axis=1)
            errors[:, size, stop] = np.mean(guesses != (tests[..., 0] > 0), axis=1)
    return X[0].copy(), errors


def credit_decisions(X: Array, y: Array, factors: Sequence[float]) -> tuple[Array, Array]:
    """The new applicants of each draw, and 1-NN's decisions by [draw, factor, applicant]."""
    rng = np.random.default_rng(0)
    past, new = np.hsplit(np.array([rng.permutation(len(X))[:1500] for _ in range(10)]), [500])

    def decide(Z: Array, past: Array, new: Array) -> Array:
        return lfd_aides.NearestNeighbor().fit(Z[past], y[past]).predict(Z[new])

    draws = zip(past, new, strict=True)
    return new, np.array([[decide(X * [1, f], *rows) for f in factors] for rows in draws])
