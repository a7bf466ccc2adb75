"""The experiments of lesson 01, as they stand on its page."""

from typing import Any

import numpy as np
from numpy.random import Generator

import lfd_aides
from lfd_aides._validation import Array


def NearestNeighbor(k: int = 1) -> Any:
    """Loads the class on first use, so that the bank and its homework need no scikit-learn."""
    return lfd_aides.NearestNeighbor(k)


def misnamed(rng: Generator, X: Array, y: Array, unit: float, normalize: bool) -> Array:
    """True for each row that 5-NN gets wrong in five-fold cross-validation."""
    X = X.copy()
    X[:, -1] = X[:, -1] / unit
    fold = rng.permutation(len(X)) % 5
    wrong = np.zeros(len(X), dtype=bool)
    for hidden in range(5):
        train, test = fold != hidden, fold == hidden
        Z = (X - X[train].mean(axis=0)) / X[train].std(axis=0) if normalize else X
        g = NearestNeighbor(k=5).fit(Z[train], y[train])
        wrong[test] = g.predict(Z[test]) != y[test]
    return wrong


def quiet_column(rng: Generator, N: int, factor: float) -> tuple[Array, Array, float]:
    """The N training inputs, their labels, and the error of 1-NN on 50 new points."""
    X = rng.uniform(-1, 1, (N + 50, 2)) / [1, 25]
    y = np.sign(X[:, 0])
    Z = X * [1, factor]
    z1, z2 = Z.T
    squared = (z1[N:, None] - z1[:N]) ** 2 + (z2[N:, None] - z2[:N]) ** 2
    E_out = np.mean(y[squared.argmin(axis=1)] != y[N:])
    return Z[:N], y[:N], E_out


def loan_decisions(rng: Generator, X: Array, y: Array, factor: float) -> tuple[Array, Array]:
    """The row numbers of the new applicants, and the decision of 1-NN on each."""
    rows = rng.permutation(len(X))[:1500]
    past, new = np.split(rows, [len(rows) // 3])
    Z = X * [1, factor]
    g = NearestNeighbor(k=1).fit(Z[past], y[past])
    return new, g.predict(Z[new])
