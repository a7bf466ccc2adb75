"""Nearest neighbor on thousands of subsets of the columns, too many to fit one at a time."""

from collections.abc import Callable

import numpy as np

from lfd_aides._validation import Array


def squared_gaps(queries: Array, X: Array) -> Array:
    """[column, query, row]. Its sum over any columns is the squared distance on them."""
    queries, X = (np.ascontiguousarray(A.T) for A in (queries, X))
    gaps = queries[:, :, None] - X[:, None, :]
    return np.square(gaps, out=gaps)


def gaps_to_others(X: Array) -> Array:
    """`squared_gaps` of X with itself, each row so far from itself that it is left out."""
    gaps = squared_gaps(X, X)
    rows = np.arange(len(X))
    gaps[:, rows, rows] = 1e12
    return gaps


def vote(distances: Array, classes: Array, k: int) -> Array:
    """What `NearestNeighbor(k)` predicts for each row of `distances`, which it overwrites."""
    queries = np.arange(len(distances))
    votes = np.zeros((len(distances), classes.max() + 1))
    for rank in range(k):
        nearest = distances.argmin(axis=1)
        distances[queries, nearest] = np.inf
        votes[queries, classes[nearest]] += 1 + 0.5 ** (rank + 1)  # the nearest breaks a tie
    return votes.argmax(axis=1)


def leave_one_out(X: Array, classes: Array, k: int) -> Callable[[list[int]], float]:
    """E_cv(columns) of k-NN. The classes are numbered from 0."""
    gaps = gaps_to_others(X)

    def E_cv(columns: list[int]) -> float:
        distances = gaps[columns[0]].copy()
        for column in columns[1:]:
            distances += gaps[column]
        return float(np.mean(vote(distances, classes, k) != classes))

    return E_cv


def mistakes(distances: Array, y: Array) -> Array:
    """How many rows 1-NN gets wrong, for each matrix in a stack of distances to the other rows."""
    return (y.take(distances.argmin(axis=2)) != y).sum(axis=1)


def forward(gaps: Array, y: Array, k: int) -> tuple[list[int], list[float]]:
    """The first k columns that forward selection adds for 1-NN, and E_cv after each."""
    order: list[int] = []
    errors = []
    distances = gaps
    for step in range(k):
        if step:
            distances = distances + gaps[order[-1]]
        wrong = mistakes(distances, y)
        wrong[order] = len(y) + 1
        order.append(int(wrong.argmin()))
        errors.append(wrong[order[-1]] / len(y))
    return order, errors


def backward(gaps: Array, y: Array, k: int) -> list[int]:
    """The k columns that backward selection keeps for 1-NN."""
    kept = list(range(len(gaps)))
    total = gaps.sum(axis=0)
    while len(kept) > k:
        without = total - gaps[kept]
        best = int(mistakes(without, y).argmin())
        total = without[best]
        del kept[best]
    return kept
