"""Cleaning by k-NN for many labellings of the same inputs, without searching again for each."""

import numpy as np
from scipy.spatial import KDTree

from lfd_aides._validation import Array
from lfd_aides.neighbors import _vote

ROUNDS = 25


class Jury:
    """`cleaning.suspicion` of `NearestNeighbor(k)`, on the same bootstrap samples."""

    def __init__(self, squared_distances: Array, seed: int, k: int = 15) -> None:
        copies = bootstrap_copies(len(squared_distances), seed)
        rounds, self.rows = np.nonzero(copies)
        self.seen = np.maximum(np.count_nonzero(copies, axis=0), 1)
        # Going outward from a point, a sample holds about one copy of each point that we meet.
        for reach in 3 * k + 5, len(squared_distances):
            near = _nearest_first(squared_distances, reach)
            met = copies[:, near][rounds, self.rows]
            totals = met.sum(axis=1)
            if totals.min() >= k:
                break
        repeated = np.repeat(near[self.rows].ravel(), met.ravel())
        self.voters = repeated[(totals.cumsum() - totals)[:, None] + np.arange(k)]

    def suspicion(self, y: Array, k: int | None = None) -> Array:
        """y holds signs, or class numbers from 0. A smaller odd k uses the nearest voters only."""
        votes = y[self.voters[:, :k]]
        verdicts = np.sign(votes.sum(axis=1)) if y.min() < 0 else _vote(votes)
        return np.bincount(self.rows, verdicts != y[self.rows], len(y)) / self.seen


def bootstrap_copies(N: int, seed: int = 0) -> Array:
    """How often each round's sample holds each row."""
    samples = np.random.default_rng(seed).integers(N, size=(ROUNDS, N))
    return np.array([np.bincount(sample, minlength=N) for sample in samples], dtype=np.int8)


def squared_distances(A: Array, B: Array) -> Array:
    squared = -2 * A @ B.T
    squared += (A**2).sum(axis=1)[:, None]
    squared += (B**2).sum(axis=1)
    return squared


def nearest_label(X: Array, y: Array, queries: Array) -> Array:
    """1-NN in the plane."""
    return y[KDTree(X).query(queries)[1]]


class Ranking:
    """1-NN for fixed queries, on any subset of the training rows."""

    def __init__(self, squared_distances: Array) -> None:
        self.order = _nearest_first(squared_distances, squared_distances.shape[1])

    def nearest(self, kept: Array) -> Array:
        rows = self.order[:, 0].copy()
        lost = ~kept[rows]
        rows[lost] = self.order[lost, kept[self.order[lost]].argmax(axis=1)]
        return rows


def _nearest_first(squared_distances: Array, count: int) -> Array:
    """Each row's nearest columns. Small integers, a few rows at a time, to spare memory."""
    blocks = (squared_distances[top : top + 256] for top in range(0, len(squared_distances), 256))
    return np.vstack([block.argsort(axis=1)[:, :count].astype(np.int16) for block in blocks])
