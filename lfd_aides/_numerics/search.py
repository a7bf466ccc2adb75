"""Finding the nearest rows exactly, quickly and in bounded memory, and counting their votes."""

from contextlib import suppress

import numpy as np

from lfd_aides._validation import Array

_DISTANCES_AT_ONCE = 200_000  # they fit in the processor's cache


def nearest_rows(queries: Array, X: Array, k: int) -> Array:
    """For each query, the numbers of the k nearest rows of X: nearest first, then earliest."""
    search = _Search(X)
    # Each batch reads all of X, so a large X is worth a larger batch.
    step = max(1, max(_DISTANCES_AT_ONCE, X.size) // max(X.shape))
    batches = (queries[start : start + step] for start in range(0, len(queries), step))
    return np.vstack([search.nearest(batch, k) for batch in batches])


def vote(classes: Array) -> Array:
    """Each row lists the class numbers of one query's neighbors. The earlier one breaks a tie."""
    queries = np.arange(len(classes))
    ballots = classes + (int(classes.max()) + 1) * queries[:, None]  # a range for each query
    return classes[queries, np.bincount(ballots.ravel())[ballots].argmax(axis=1)]


def number_the_classes(y: Array) -> tuple[Array, Array]:
    """Like np.unique(y, return_inverse=True), also for labels that cannot be sorted."""
    with suppress(TypeError):
        return np.unique(y, return_inverse=True)
    number = {label: n for n, label in enumerate(dict.fromkeys(y))}
    return np.fromiter(number, dtype=object), np.array([number[label] for label in y])


class _Search:
    """Finds neighbors in two passes: a quick shortlist, then exact distances to those on it.

    ‖q − x‖² = ‖q‖² − 2qᵀx + ‖x‖² is one matrix product for all pairs, but it subtracts large
    numbers. So it only rules out the points that are too far for rounding to matter.
    """

    def __init__(self, X: Array) -> None:
        self.X = X
        self.middle = np.median(X[:: 1 + len(X) // 100], axis=0)  # no wild cell can drag it away
        self.centered = X - self.middle
        self.norms = np.einsum("ij,ij->i", self.centered, self.centered)

    def nearest(self, queries: Array, k: int) -> Array:
        query, row = self.shortlist(queries, k)
        distance = np.zeros(len(row))
        for column in range(self.X.shape[1]):
            distance += (queries[query, column] - self.X[row, column]) ** 2
        row = row[np.lexsort((distance, query))]  # a stable sort: ties stay in row order
        starts = np.searchsorted(query, np.arange(len(queries)))
        return row[starts[:, None] + np.arange(k)]

    def shortlist(self, queries: Array, k: int) -> tuple[Array, Array]:
        queries = queries - self.middle
        rough = -2 * queries @ self.centered.T
        rough += self.norms  # ‖q‖² is the same for all x, so it cannot change their order
        kth = rough.min(axis=1) if k == 1 else _at_least_the_kth(rough, k)
        # Rounding grows with ‖q‖² + ‖x‖², and ‖x‖² ≤ 2‖q‖² + 2‖q − x‖²: far rows add nothing.
        own = (queries**2).sum(axis=1)
        size = 3 * own + 2 * np.abs(kth + own)
        rounding = 8 * (queries.shape[1] + 2) * np.finfo(float).eps * size
        return np.divmod(np.flatnonzero(rough <= (kth + rounding)[:, None]), len(self.X))


def _at_least_the_kth(rough: Array, k: int) -> Array:
    """Cuts long rows into groups. The k-th best of their winners is no nearer than neighbor k."""
    if (size := rough.shape[1] // (50 * k)) >= 16:  # smaller groups cost more than they save
        rough = np.minimum.reduceat(rough, np.arange(0, rough.shape[1], size), axis=1)
    return np.partition(rough, k - 1)[:, k - 1]
