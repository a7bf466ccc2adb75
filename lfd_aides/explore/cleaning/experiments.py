"""The experiments that lesson 08 shows in its cells."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree
from sklearn.metrics import pairwise_distances

from lfd_aides import cleaning
from lfd_aides._validation import Array

Target = Callable[[Array], Array]
Trial = tuple[Any, ...]  # the arrays to draw, and last a dict with a number for each curve


def vote(X: Array, y: Array, X_new: Array, k: int) -> Array:
    _, nearest = KDTree(X).query(X_new, k)
    return np.sign(y[nearest].reshape(-1, k).sum(axis=1))


def careless_clerk(rng: Generator, f: Target, share: float) -> Trial:
    X, X_test = rng.uniform(-1, 1, (200, 2)), rng.uniform(-1, 1, (500, 2))
    y = np.where(np.arange(200) < round(share * 200), -f(X), f(X))
    kept = vote(X, y, X, 15) == y
    E_out = {
        "as given": np.mean(vote(X, y, X_test, 1) != f(X_test)),
        "cleaned": np.mean(vote(X[kept], y[kept], X_test, 1) != f(X_test)),
    }
    return X, y, kept, E_out


def fit(Z: Array, y: Array) -> Array:
    return np.linalg.solve(Z.T @ Z, Z.T @ y)


def e_cv(Z: Array, y: Array) -> np.floating:
    misses = []
    for n in range(len(y)):
        others = np.arange(len(y)) != n
        misses.append(Z[n] @ fit(Z[others], y[others]) - y[n])
    return np.mean(np.square(misses))


def careful_clerk(rng: Generator, place: float) -> Trial:
    x = np.append(np.linspace(-1, 1, 12), place)
    truth = 0.5 * x
    y = truth + rng.normal(0, 0.4, 13)
    Z = np.column_stack([np.ones(13), x])
    first = cleaning.leverage(Z, y).argmax() == 12
    E_with = np.mean((Z @ fit(Z, y) - truth)[:12] ** 2)
    E_without = np.mean((Z @ fit(Z[:12], y[:12]) - truth)[:12] ** 2)
    helps = first and E_without > E_with
    return x, y, truth, {"ranks first": first, "ranks first, yet helps": helps}


def rare_group(rng: Generator, f: Target, size: int, k: int) -> Trial:
    center = np.array([0.45, -0.55])
    group = center + rng.uniform(-0.1, 0.1, (115, 2))
    others = rng.uniform(-1, 1, (600, 2))
    others = others[np.linalg.norm(others - center, axis=1) > 0.16]
    X = np.vstack([others[:200], group[:size]])
    y = f(X)
    y[:20] *= -1
    y[200:] *= -1
    kept = vote(X, y, X, k) == y if k else np.full(len(y), True)
    inside = np.mean(vote(X[kept], y[kept], group[15:], 1) != -f(group[15:]))
    outside = np.mean(vote(X[kept], y[kept], others[200:], 1) != f(others[200:]))
    overall = (size * inside + 200 * outside) / (size + 200)
    return X, y, kept, group, {"in the group": inside, "on everyone": overall}


def spotted(X: Array) -> Array:
    in_spot = np.linalg.norm(X % 0.25 - 0.125, axis=1) < 0.0446
    return np.where(X[:, 1] > 0, 1, -1) * np.where(in_spot, -1, 1)


def coin_and_spots(rng: Generator, f: Target, N: int) -> Trial:
    X = rng.uniform(-1, 1, (2500, 2))
    coin = np.where(X[:, 1] > 0, 1, -1) * np.where(rng.random(2500) < 0.1, -1, 1)
    Z, E_out = np.column_stack([np.ones(N), X[:N]]), {}
    for noise, y in {"coin": coin, "spots": f(X)}.items():
        kept = np.flatnonzero(np.sign(Z @ fit(Z, y[:N])) == y[:N])
        for name, rows in {noise: np.arange(N), f"{noise}, cleaned": kept}.items():
            E_out[name] = np.mean(vote(X[rows], y[rows], X[2000:], 1) != y[2000:])
    return X[:N], coin[:N], f(X[:N]), E_out


def spoil_digits(rng: Generator, X: Array, y: Array, shares: Sequence[float]) -> list[Trial]:
    train, test = np.split(rng.permutation(len(X))[:2000], 2)
    voters = pairwise_distances(X[train]).argsort(axis=1)[:, :15]
    distances = pairwise_distances(X[test], X[train])
    wrong, results = (y[train] + rng.integers(1, 10, 1000)) % 10, []
    for share in shares:
        labels = np.where(np.arange(1000) < round(share * 1000), wrong, y[train])
        votes = np.eye(10)[labels[voters]].sum(axis=1)
        behind = votes.max(axis=1) - votes[np.arange(1000), labels]
        kept = behind == 0
        E_out = {
            "as given": np.mean(labels[distances.argmin(axis=1)] != y[test]),
            "cleaned": np.mean(labels[np.where(kept, distances, np.inf).argmin(axis=1)] != y[test]),
        }
        results.append((train, labels, behind, E_out))
    return results


def labels(f: Target, X: Array) -> Array:
    y = np.asarray(f(X.copy()))
    if y.shape != (len(X),) or not np.isin(y, [1, -1]).all():
        raise ValueError("f(X) must give +1 or −1 for each row of X, as np.where(..., 1, -1) does.")
    return y
