"""The nearest neighbor rule, with Euclidean distance."""

from contextlib import suppress
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from lfd_aides import _validation as valid
from lfd_aides._validation import Array

__all__ = ["NearestNeighbor"]

# Queries go in batches, which bounds the memory of predict however many come.
_DISTANCES_AT_ONCE = 2_000_000


class NearestNeighbor(ClassifierMixin, BaseEstimator):
    """g(x) is the most common label among the k training points nearest to x.

    Ties: of two points equally far away, the earlier row counts as nearer. Of two labels with
    equally many votes, the one that has the nearest of the neighbors wins.
    """

    _learns = "X_"

    def __init__(self, k: int = 1) -> None:
        self.k = k

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        X = valid.training_inputs(self, X)
        y = valid.as_labels(y, len(X))
        valid.require_count("k", self.k, len(X), "training rows")
        self.classes_, self._class_of_row = _number_the_classes(y)
        self.X_ = X.copy()
        return self

    def predict(self, X: ArrayLike) -> Array:
        queries = valid.new_inputs(self, X)
        valid.require_count("k", self.k, len(self.X_), "training rows")
        search = _Search(self.X_)
        # Each batch reads all of X, so a large X is worth a larger batch.
        step = max(1, max(_DISTANCES_AT_ONCE, self.X_.size // 2) // max(self.X_.shape))
        winners = [
            _vote(self._class_of_row[search.nearest(queries[start : start + step], self.k)])
            for start in range(0, len(queries), step)
        ]
        return self.classes_[np.concatenate(winners)]


def _vote(classes: Array) -> Array:
    """Each row lists the classes of one query's neighbors, nearest first."""
    queries = np.arange(len(classes))
    votes = np.zeros((len(classes), classes.max() + 1), dtype=int)
    np.add.at(votes, (queries[:, None], classes), 1)
    first_with_most = np.take_along_axis(votes, classes, axis=1).argmax(axis=1)
    return classes[queries, first_with_most]


class _Search:
    """Finds neighbors in two passes: a quick shortlist, then exact distances to those on it.

    ‖q − x‖² = ‖q‖² − 2qᵀx + ‖x‖² is one matrix product for all pairs, but it subtracts large
    numbers. So it only rules out the points that are too far for rounding to matter.
    """

    def __init__(self, X: Array) -> None:
        self.X = X
        self.mean = X.mean(axis=0)
        self.centered = X - self.mean
        self.norms = np.einsum("ij,ij->i", self.centered, self.centered)

    def nearest(self, queries: Array, k: int) -> Array:
        """For each query, the row numbers of its k nearest points, nearest first."""
        query, row = self._shortlist(queries - self.mean, k)
        distance = np.zeros(len(row))
        for column in range(self.X.shape[1]):
            distance += (queries[query, column] - self.X[row, column]) ** 2
        row = row[np.lexsort((distance, query))]  # a stable sort: ties stay in row order
        starts = np.searchsorted(query, np.arange(len(queries)))
        return row[starts[:, None] + np.arange(k)]

    def _shortlist(self, queries: Array, k: int) -> tuple[Array, Array]:
        rough = -2 * queries @ self.centered.T
        rough += self.norms  # ‖q‖² is the same for all x, so it cannot change their order
        # Cut the rows into groups. The k-th best of their winners is no nearer than neighbor k.
        groups = np.arange(0, len(self.X), max(1, len(self.X) // (50 * k)))
        kth = np.sort(np.minimum.reduceat(rough, groups, axis=1))[:, k - 1]
        size = self.norms.max() + (queries**2).sum(axis=1)
        rounding = 8 * (queries.shape[1] + 2) * np.finfo(float).eps * size
        return np.divmod(np.flatnonzero(rough <= (kth + rounding)[:, None]), len(self.X))


def _number_the_classes(y: Array) -> tuple[Array, Array]:
    """Like np.unique(y, return_inverse=True), also for labels that cannot be sorted."""
    with suppress(TypeError):
        return np.unique(y, return_inverse=True)
    number = {label: n for n, label in enumerate(dict.fromkeys(y))}
    return np.fromiter(number, dtype=object), np.array([number[label] for label in y])
