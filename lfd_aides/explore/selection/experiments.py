"""The numbers behind lesson 05. A search tries thousands of subsets, so it adds up squared gaps."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from lfd_aides._numerics.search import vote
from lfd_aides._validation import Array
from lfd_aides.explore import _batch as batch
from lfd_aides.pca import PCA
from lfd_aides.preprocessing import Normalize
from lfd_aides.selection import greedy_search

NOISE = (0, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 40, 60, 80, 100, 150, 200, 300, 500, 700, 1000)


def buried_target(rng: Generator, N: int) -> tuple[Array, Array, Array, Array]:
    """f = sign(x₁ + x₂) among columns of noise: N examples with labels, then 100 new ones."""
    X = 2 * rng.random((N + 100, 2 + max(NOISE)), dtype=np.float32) - 1
    y = np.where(X[:, 0] + X[:, 1] > 0, 1, -1)
    return X[:N], y[:N], X[N:], y[N:]


def nearest_by_noise(queries: Array, X: Array, sizes: Sequence[int]) -> Array:
    """[size, stop, query]: the nearest of the first N rows, as each block of columns joins."""
    distances = np.zeros((len(queries), len(X)), dtype=X.dtype)
    edges = [0, *(2 + m for m in NOISE)]
    nearest = []
    for block in map(slice, edges, edges[1:]):
        distances += batch.rough_distances(queries[:, block], X[:, block])
        nearest.append([distances[:, :N].argmin(axis=1) for N in sizes])
    return np.swapaxes(nearest, 0, 1)


def filtered(relevance: Callable[..., Array], rng: Generator, trials: int, N: int) -> list[Array]:
    """By [trial, noise]: 1-NN's error on all columns and on the top two, and whether those are the
    useful ones. Then the last trial's scores."""
    results = np.zeros((3, trials, len(NOISE)))
    for everything, best, found in results.swapaxes(0, 1):
        X, y, queries, truth = buried_target(rng, N)
        scores = relevance(X.astype(float), y)
        everything[:] = np.mean(y[nearest_by_noise(queries, X, [N])[0]] != truth, axis=1)
        for stop, m in enumerate(NOISE):
            kept = top_two(scores[: m + 2])
            best[stop] = np.mean(y[batch.nearest(queries[:, kept], X[:, kept])] != truth)
            found[stop] = kept.max() == 1
    return [*results, scores]


def top_two(scores: Array) -> Array:
    """Ties go to the later columns, so that equal scores do not find the useful ones by default."""
    return np.argsort(scores, kind="stable")[-2:]


def pairs_kept(rng: Generator, X: Array, y: Array, widths: Sequence[int]) -> Array:
    """[forward or backward, width]: the two columns that each search keeps, ascending."""
    gaps, pairs = gaps_to_others(X), []
    places = rng.permutation(X.shape[1])  # ties go to the first column, so hide the pair
    for d in widths:
        columns = places[places < d]
        shuffled = gaps[columns]
        pairs.append([columns[forward(shuffled, y, 2)[0]], columns[backward(shuffled, y, 2)]])
    return np.sort(pairs).swapaxes(0, 1)


def claimed_and_nested(X: Array, y: Array, widths: Sequence[int], k: int) -> tuple[Array, Array]:
    """[width, step]: the search's own E_cv, and the 5-fold error of searching and then fitting."""
    gaps = gaps_to_others(X)
    claimed = np.array([forward(gaps[:d], y, k)[1] for d in widths])
    wrong = np.zeros(claimed.shape)
    for held in (np.arange(len(X)) % 5 == fold for fold in range(5)):
        inner, known = gaps_to_others(X[~held]), y[~held]
        orders = np.array([forward(inner[:d], known, k)[0] for d in widths])
        distances = batch.squared_gaps(X[held], X[~held])[orders].cumsum(axis=1)
        wrong += np.sum(known[distances.argmin(axis=3)] != y[held], axis=2)
    return claimed, wrong / len(X)


def selection_and_pca(rng: Generator, X: Array, classes: Array) -> tuple[Array, Array]:
    """One 5-fold cross-validation: mistakes by [method, size, row], and the search's own claims."""
    (N, d), folds = X.shape, rng.permutation(len(X)) % 5
    wrong, claimed = np.zeros((2, d, N)), np.zeros((5, d))
    for fold in range(5):
        wrong[:, :, folds == fold], claimed[fold] = one_fold(X, classes, folds == fold)
    return wrong, claimed.mean(axis=0)


def one_fold(X: Array, classes: Array, held: Array) -> tuple[Array, Array]:
    """Which held-out rows each method gets wrong at each size, and the search's own errors."""
    d, known = X.shape[1], classes[~held]
    Z = Normalize().fit(X[~held]).transform(X)
    rotated = PCA(d).fit(Z[~held]).transform(Z)
    steps = list(greedy_search(leave_one_out(Z[~held], known, 5), d, forward=True))
    by_column, by_component = (batch.squared_gaps(A[held], A[~held]) for A in (Z, rotated))
    distances = [by_column[step.kept].sum(axis=0) for step in steps], by_component.cumsum(axis=0)
    guesses = np.array([[_predict(D, known, 5) for D in method] for method in distances])
    return guesses != classes[held], np.array([step.error for step in steps])


def first_two(X: Array, classes: Array) -> tuple[list[int], tuple[Array, Array]]:
    """The first two columns that forward selection takes, those columns, and PCA's top two."""
    Z = Normalize().fit_transform(X)
    search = greedy_search(leave_one_out(Z, classes, 5), X.shape[1], forward=True)
    _, pair = next(search), next(search).kept
    return pair, (Z[:, pair], PCA(2).fit_transform(Z))


def gaps_to_others(X: Array) -> Array:
    """`squared_gaps` of X with itself, each row so far from itself that it is left out."""
    gaps = batch.squared_gaps(X, X)
    rows = np.arange(len(X))
    gaps[:, rows, rows] = 1e12
    return gaps


def leave_one_out(X: Array, classes: Array, k: int) -> Callable[[list[int]], float]:
    """E_cv(columns) of k-NN. The classes are numbered from 0."""
    gaps = gaps_to_others(X)

    def E_cv(columns: list[int]) -> float:
        distances = gaps[columns[0]].copy()
        for column in columns[1:]:
            distances += gaps[column]
        return float(np.mean(_predict(distances, classes, k) != classes))

    return E_cv


def _mistakes(distances: Array, y: Array) -> Array:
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
        wrong = _mistakes(distances, y)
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
        best = int(_mistakes(without, y).argmin())
        total = without[best]
        del kept[best]
    return kept


def _predict(distances: Array, classes: Array, k: int) -> Array:
    """What `NearestNeighbor(k)` predicts for each row of `distances`, which it overwrites."""
    neighbors = np.empty((len(distances), k), dtype=int)
    for nearest in neighbors.T:  # quicker than a sort, for a small k
        nearest[:] = distances.argmin(axis=1)
        distances[np.arange(len(distances)), nearest] = np.inf
    return vote(classes[neighbors])
