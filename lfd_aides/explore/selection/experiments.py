"""The experiments of lesson 05, as they stand on its page."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from lfd_aides._validation import Array
from lfd_aides.neighbors import NearestNeighbor
from lfd_aides.pca import PCA
from lfd_aides.preprocessing import Normalize
from lfd_aides.selection import ForwardSelection, greedy_search


def nearest_rows(X: Array, X_new: Array) -> Array:
    return np.argmin(np.sum(X**2, axis=1) - 2 * X_new @ X.T, axis=1)


def buried(rng: Generator, m: int, N: int) -> tuple[Array, Array, Array, float]:
    """N examples and 100 new points, their labels, each new point's neighbor, and 1-NN's error."""
    X = rng.uniform(-1, 1, (2 + m, N + 100)).T
    y = np.sign(X[:, 0] + X[:, 1])
    nearest = nearest_rows(X[:N], X[N:])
    return X, y, nearest, np.mean(y[nearest] != y[N:])


def staircase(rng: Generator, d: int) -> tuple[Array, Array, list[int], list[int]]:
    """The data, and the two columns that forward and then backward selection keep."""
    X = rng.uniform(-1, 1, (d, 40)).T
    y = np.sign(X[:, 0] * X[:, 1])
    order = rng.permutation(d)

    def error(columns: list[int]) -> float:
        Z = X[:, order[columns]]
        distances = cdist(Z, Z, "sqeuclidean")
        np.fill_diagonal(distances, np.inf)
        return np.mean(y[distances.argmin(axis=1)] != y)

    def two_kept(forward: bool) -> list[int]:
        steps = greedy_search(error, d, forward)
        return next(order[step.kept].tolist() for step in steps if len(step.kept) == 2)

    return X, y, two_kept(forward=True), two_kept(forward=False)


def select_or_rotate(
    X: Array, y: Array, X_new: Array
) -> tuple[list[Array], list[Array], list[float]]:
    """For each k: 5-NN's guesses after selection, those after PCA, and the search's own E_cv."""
    Phi, d = Normalize().fit(X).transform, X.shape[1]
    Z, Z_new = Phi(X), Phi(X_new)
    search = ForwardSelection(NearestNeighbor(5)).fit(Z, y)
    V = PCA(d).fit(Z).components_.T

    def guesses(W: Array) -> Array:
        return NearestNeighbor(5).fit(Z @ W, y).predict(Z_new @ W)

    selected = [guesses(np.eye(d)[:, search.subsets_[k]]) for k in range(1, d + 1)]
    rotated = [guesses(V[:, :k]) for k in range(1, d + 1)]
    return selected, rotated, list(search.errors_.values())


def quick_forward(X: Array, y: Array, k: int) -> tuple[list[int], float]:
    """Forward selection for 1-NN by leave-one-out: the columns kept, and their E_cv."""
    gaps = (X.T[:, :, None] - X.T[:, None, :]) ** 2
    so_far = np.diag(np.full(len(y), np.inf))
    kept = []  # type: list[int]
    for _ in range(k):
        errors = np.mean(y[(so_far + gaps).argmin(axis=2)] != y, axis=1)
        errors[kept] = np.inf
        kept.append(errors.argmin())
        so_far = so_far + gaps[kept[-1]]
    return kept, errors.min()


def search_on_noise(rng: Generator, d: int, k: int) -> tuple[float, float]:
    """E_cv with the selection before the loop, and with it inside."""
    y, X = rng.choice([-1, 1], 30), rng.normal(size=(d, 30)).T
    _, before = quick_forward(X, y, k)
    inside = 0.0
    for fold in range(5):
        held = np.arange(30) % 5 == fold
        kept, _ = quick_forward(X[~held], y[~held], k)
        nearest = nearest_rows(X[~held][:, kept], X[held][:, kept])
        inside += np.sum(y[~held][nearest] != y[held]) / 30
    return before, inside
