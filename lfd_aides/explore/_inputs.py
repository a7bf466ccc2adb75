"""The data that figures of several lessons take. Each is copied, so no later cell can change it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lfd_aides._text import some
from lfd_aides._validation import Array, as_labels, as_matrix


def labelled(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    X = as_matrix(X)
    return X.copy(), as_labels(y, len(X)).copy()


def column_names(X: ArrayLike, names: Sequence[str] | None = None) -> list[str]:
    """Those given, or else a data frame's own, or else x₁, x₂ and so on."""
    d = np.shape(X)[1]
    found = getattr(X, "columns", None) if names is None else names
    if found is None:
        return [
            f"x{n}".translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")) for n in range(1, d + 1)
        ]
    if isinstance(found, str) or len(found) != d:
        raise ValueError(f"X has {d} columns. Give a list with a name for each.")
    return list(map(str, found))


def two_classes(y: Array) -> tuple[Array, list[str]]:
    """Labels of any kind as +1 and −1, and the names of those two. The greater label is +1."""
    labels = np.unique(y)[::-1].tolist()
    if len(labels) != 2:
        raise ValueError(f"This figure needs two classes, and y has {len(labels)}: {some(labels)}.")
    return np.where(y == labels[0], 1, -1), list(map(str, labels))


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


def padded(values: Array, margin: float = 0.06) -> tuple[float, float]:
    """Limits for an axis, with a share of the values' range to spare at each end."""
    room = margin * (np.ptp(values) or abs(values[0]) or 1)
    return values.min() - room, values.max() + room
