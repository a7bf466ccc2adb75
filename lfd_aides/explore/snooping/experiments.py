"""The experiments of lesson 04, as they stand on its page. Each tries the wrong way first."""

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from lfd_aides._validation import Array

Errors = dict[str, tuple[float, float]]  # for each way, the claimed error and the true one


def one_study(rng: Generator, d: int, rows: str) -> dict[str, tuple[Array, Array]]:
    """The scores and the labels of each group of patients, on one table of noise."""
    X = rng.normal(size=(d, 150)).T
    y = np.tile([1, -1], 75)
    train, test, new = slice(0, 30), slice(30, 50), slice(50, 150)
    seen = slice(0, 50) if rows == "all rows" else train

    best = np.argsort(-y[seen] @ X[seen])[:20]
    z = X[:, best].mean(axis=1)
    score = z - z[train].mean()

    groups = {"training": train, "test": test, "new": new}
    return {name: (score[group], y[group]) for name, group in groups.items()}


def best_columns(X: Array, y: Array, k: int) -> Array:
    return np.argsort(-np.abs(y @ X))[:k]


def nearest_labels(Z_train: Array, y_train: Array, Z_test: Array) -> Array:
    distances = cdist(Z_test, Z_train)
    return y_train[distances.argmin(axis=1)]


def selection_trial(X: Array, y: Array, k: int) -> dict[str, float]:
    """E_cv of 1-NN on the best k columns, over five folds."""
    E_cv = {"all rows": 0.0, "training rows only": 0.0}
    chosen_once = best_columns(X, y, k)
    for fold in range(5):
        test = np.arange(len(y)) % 5 == fold
        train = ~test
        chosen_afresh = best_columns(X[train], y[train], k)
        for way, best in ("all rows", chosen_once), ("training rows only", chosen_afresh):
            Z = X[:, best]
            guesses = nearest_labels(Z[train], y[train], Z[test])
            E_cv[way] += np.sum(guesses != y[test]) / len(y)
    return E_cv


def pca_trial(rng: Generator, stretch: float, k: int) -> Errors:
    """Least squares on the top k of five principal components."""
    X = rng.normal(size=(440, 5)) * [stretch, stretch, stretch, 1, 1]
    y = X @ rng.normal(size=5) + rng.normal(0, np.sqrt(0.5), 440)
    train, test, new = slice(0, 20), slice(20, 40), slice(40, 440)
    results = {}
    for way, seen in ("all rows", X[:40]), ("training rows only", X[train]):
        _, V = np.linalg.eigh(seen.T @ seen / len(seen))
        Z = X @ V[:, -k:]
        w = np.linalg.solve(Z[train].T @ Z[train], Z[train].T @ y[train])
        errors = (Z @ w - y) ** 2
        results[way] = errors[test].mean(), errors[new].mean()
    return results


def rescale(X: Array, seen: Array, transform: str) -> Array:
    """Normalize or whiten X, with the mean and the Σ of the rows `seen`."""
    mean = seen.mean(axis=0)
    Sigma = (seen - mean).T @ (seen - mean) / len(seen)
    if transform == "normalize":
        return (X - mean) / np.sqrt(np.diag(Sigma))
    eigenvalues, V = np.linalg.eigh(Sigma)
    return (X - mean) @ (V / np.sqrt(eigenvalues) @ V.T)


def scaling_trial(rng: Generator, d: int, transform: str) -> Errors:
    """Least squares with weight decay, after normalizing or whitening."""
    noise, X = rng.normal(0, 0.5, 350), rng.normal(size=(d, 350)).T
    y = X @ rng.normal(size=d) / np.sqrt(d) + noise
    train, test, spare, new = slice(0, 30), slice(30, 40), slice(40, 50), slice(50, 350)
    ways = {
        "training + test": X[:40],
        "training only": X[train],
        "training + spare": np.vstack([X[train], X[spare]]),
    }
    lam, results = 1, {}
    for way, seen in ways.items():
        Z = np.column_stack([np.ones(len(X)), rescale(X, seen, transform)])
        w = np.linalg.solve(Z[train].T @ Z[train] + lam * np.eye(d + 1), Z[train].T @ y[train])
        errors = (Z @ w - y) ** 2
        results[way] = errors[test].mean(), errors[new].mean()
    return results


def sample_trial(X: Array, y: Array, X_new: Array, y_new: Array) -> Errors:
    """Each way's E_cv, and the error on new rows of the final hypothesis that they both judge."""
    best = best_columns(X, y, 20)
    E_out = np.mean(nearest_labels(X[:, best], y, X_new[:, best]) != y_new)
    return {way: (E_cv, E_out) for way, E_cv in selection_trial(X, y, 20).items()}


def noisy_points(rng: Generator, N: int) -> tuple[Array, Array]:
    X = rng.uniform(-1, 1, (N, 2))
    return X, np.sign(X[:, 1] + rng.normal(0, 0.6, N))


def border_error(left: float, right: float, X: Array, y: Array) -> float:
    """Of saying +1 above the line from (−1, left) to (1, right)."""
    height = left + (right - left) * (X[:, 0] + 1) / 2
    return np.mean(np.sign(X[:, 1] - height) != y)


def best_on_test(mistakes: Array, K: int) -> tuple[float, float]:
    """The winner's error on the first K examples, and on all but the first 200."""
    E_test = mistakes[:, :K].mean(axis=1)
    winner = E_test.argmin()
    return E_test[winner], mistakes[winner, 200:].mean()
