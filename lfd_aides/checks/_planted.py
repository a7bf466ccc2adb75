"""Data whose principal components are planted, and the ways in which an answer can miss them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, _clouds, call
from lfd_aides.checks._core import alike, refuse_near_miss

UPWARD = (
    "You kept the directions of least variance. `eigh` sorts upward, so the top ones come last, "
    "and `eig` does not sort at all."
)


@dataclass(frozen=True)
class Planted:
    """X has exactly this mean, these directions (one to a row) and these variances along them."""

    X: Array
    mean: Array
    directions: Array
    eigenvalues: Array


def plant(rng: Generator, N: int, d: int, top: tuple[int, float] | None = None) -> Planted:
    """Far from the origin, tilted against every axis, and with distinct eigenvalues.

    With `top`, the first so many of them hold that share of the variance.
    """
    directions = np.linalg.qr(rng.normal(size=(d, d)))[0]
    # A gentle fall: on a steep one, `eig` usually comes out sorted by luck.
    eigenvalues = 40 * np.cumprod(1 - rng.uniform(0.3, 0.9, d) / d)
    if top:
        k, share = top
        eigenvalues[k:] *= eigenvalues[:k].sum() * (1 / share - 1) / eigenvalues[k:].sum()
    mean = _clouds.far_mean(rng, d)
    X = mean + _clouds.white_rows(rng, N, d) * np.sqrt(eigenvalues) @ directions
    return Planted(X, mean, directions, eigenvalues)


def response(function: Any, data: Planted, X: Array, k: int, width: int) -> tuple[Array, Array]:
    """A linear `function(X, X_new, k)` at the mean of `data`, and its change along each axis."""
    d = len(data.mean)
    probes = data.mean + np.vstack([np.zeros(d), np.eye(d)])
    results = call(function, X, probes, k, shape=(d + 1, width))
    return results[0], results[1:] - results[0]


def require_top_directions(rows: Array, data: Planted) -> None:
    """The rows are unit vectors, and should be v₁, v₂, … in order, each with either sign."""
    k, d = rows.shape
    overlaps = np.abs(rows @ data.directions.T)
    found = overlaps.argmax(axis=1)
    if alike(overlaps, np.eye(d)[found]):
        if found.tolist() == list(range(k)):
            return
        if found.min() == d - k:
            raise Mistake("upward", UPWARD)
        raise Mistake(
            "order",
            "Those are eigenvectors, but not the top ones with the largest first. `eigh` sorts "
            "upward, and `eig` does not sort at all.",
        )
    if is_row_of_eigenvectors(rows[0], data):
        raise rows_for_columns()
    refuse_near_miss(overlaps, np.eye(k, d))
    raise Mistake("wrong", "Your directions are not eigenvectors of Σ. Test one: is Σv = λv?")


def is_row_of_eigenvectors(vector: Array, data: Planted) -> bool:
    """A row's entries have the same sizes, whatever the columns' order and signs."""
    sizes = np.sort(np.abs(data.directions.T), axis=1)
    return any(alike(np.sort(np.abs(vector)), row) for row in sizes)


def rows_for_columns() -> Mistake:
    return Mistake(
        "rows_for_columns",
        "You took rows for columns. `eigh` puts each eigenvector in a column, `V[:, i]`, and "
        "`svd` puts each in a row of its last result.",
    )
