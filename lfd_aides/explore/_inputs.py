"""The data that figures of several lessons take. Each is copied, so no later cell can change it."""

import numpy as np
from numpy.typing import ArrayLike

from lfd_aides._validation import Array, as_labels, as_matrix


def labelled(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    X = as_matrix(X)
    return X.copy(), as_labels(y, len(X)).copy()


def digit_rows(X: ArrayLike, fewest: int) -> Array:
    """Not copied, since it is large: a figure keeps only what it computes from it."""
    X = as_matrix(X)
    if X.shape[1] != 256 or len(X) < fewest:
        raise ValueError(
            f"X has shape {X.shape}. Give at least {fewest:,} digits, each a row of 256 pixels, as "
            "datasets.load_digits does."
        )
    if not np.ptp(X, axis=0).any():
        raise ValueError("All rows of X are the same, so no direction has any variance.")
    return X


def unit_interval(x: ArrayLike) -> Array:
    if np.ndim(x) != 1:
        raise ValueError("Give x as one number for each point, with no column of ones.")
    x = as_matrix(np.asanyarray(x)[:, None], "x")[:, 0].copy()
    if np.abs(x).max() > 1:
        raise ValueError(
            "The picture has room for x between −1 and 1. Rescale x to lie in that range."
        )
    return x
