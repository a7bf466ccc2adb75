"""What the figures of lesson 06 share: colors along a curve, steady signs, and graphs."""

from collections.abc import Mapping
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from scipy.sparse import csr_matrix
from scipy.spatial.distance import cdist

from lfd_aides._display import look
from lfd_aides._validation import Array

Stop = TypeVar("Stop")

QUARTER_KEYS = look.class_keys(["1st", "2nd", "3rd", "4th quarter"])


def quarters(position: Array) -> Array:
    """0 for the quarter of the points that comes first along a curve, up to 3 for the last."""
    return np.argsort(np.argsort(position, kind="stable")) * 4 // len(position)


def draw_quarters(ax: Axes, X: Array, quarter: Array, size: float = 5.5) -> None:
    look.classes(ax, X, quarter, range(4), ms=size)


def signs_like(Z: Array, reference: Array) -> Array:
    """For each column of Z, the ±1 that makes it agree with the same column of `reference`."""
    return np.where(((Z - Z.mean(axis=0)) * reference).sum(axis=0) < 0, -1, 1)


def steady(maps: Mapping[Stop, Array], reference: Array) -> dict[Stop, Array]:
    """The maps, each with the signs of the one before, so that none flips as a slider moves.

    An eigenvector's sign is up to the solver. The first map takes its signs from `reference`.
    """
    result = {}
    for stop, Z in maps.items():
        reference = result[stop] = Z * signs_like(Z, reference)
    return result


def flatten(D: Array, k: int) -> Array:
    """Isomap's last step: k coordinates whose distances are close to D."""
    from sklearn.decomposition import KernelPCA

    return KernelPCA(k, kernel="precomputed", eigen_solver="dense").fit_transform(-(D**2) / 2)


def neighbor_error(Z: Array, y: Array) -> float:
    """The share of points whose nearest other point has a different label."""
    return float(np.mean(y[by_distance(Z)[:, 0]] != y))


def by_distance(X: Array) -> Array:
    """Row n lists the other points, nearest to xₙ first."""
    return np.argsort(cdist(X, X) - np.eye(len(X)), axis=1, kind="stable")[:, 1:]


def links(order: Array, neighbors: int) -> Array:
    """Each pair (a, b) with a < b in which one is among the other's nearest, as Isomap has it."""
    linked = np.zeros((len(order), len(order)), dtype=bool)
    np.put_along_axis(linked, order[:, :neighbors], True, axis=1)
    return np.argwhere(np.triu(linked | linked.T))


def lengths(X: Array, pairs: Array) -> Array:
    return np.linalg.norm(X[pairs[:, 0]] - X[pairs[:, 1]], axis=1)


def graph(X: Array, pairs: Array) -> csr_matrix:
    return csr_matrix((lengths(X, pairs), tuple(pairs.T)), shape=(len(X), len(X)))


def short_circuits(X: Array, flat: Array, pairs: Array) -> Array:
    """Which links are less than half as long as the way between their ends on the true surface."""
    return 2 * lengths(X, pairs) < lengths(flat, pairs)


def count(n: int, noun: str) -> str:
    return f"1 {noun}" if n == 1 else f"{n:,} {noun}s"
