"""The steps that `your_selection` and the homework's `peeking` run without being given them."""

import numpy as np
from scipy.spatial.distance import cdist

from lfd_aides._validation import Array


def best_columns(X: Array, y: Array, k: int) -> Array:
    return np.argsort(-np.abs(y @ X))[:k]


def nearest_labels(Z_train: Array, y_train: Array, Z_test: Array) -> Array:
    return y_train[cdist(Z_test, Z_train).argmin(axis=1)]


def best_on_test(mistakes: Array, K: int) -> tuple[float, float]:
    """Return the winner's error on the first K examples, and on all but the first 200."""
    E_test = mistakes[:, :K].mean(axis=1)
    winner = E_test.argmin()
    return E_test[winner], mistakes[winner, 200:].mean()
