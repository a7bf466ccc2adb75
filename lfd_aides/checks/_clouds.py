"""Correlated data with a planted mean and covariance, for the checks on whitening."""

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks._core import alike

NAN_FROM_ROOT = (
    "elementwise_root",
    "Your result holds NaN or infinity. The usual cause is `np.sqrt` or `**` on a whole matrix: "
    "they work entry by entry, and entries can be negative or 0. The root of a matrix takes the "
    "roots of its eigenvalues.",
)


def white_rows(rng: Generator, N: int, d: int) -> Array:
    """Mean 0 and ZᵀZ/N = I exactly: the columns are orthogonal to each other and to the ones."""
    basis, _ = np.linalg.qr(np.column_stack([np.ones(N), rng.normal(size=(N, d))]))
    return basis[:, 1:] * np.sqrt(N)


def mixing(rng: Generator, d: int) -> Array:
    """White rows times this A have covariance AᵀA.

    Its entries are positive, so that an elementwise root gives numbers that we can recognize.
    """
    return (2 * np.eye(d) + rng.uniform(0.2, 0.9, (d, d))) * (1.0 + rng.permutation(d))


def far_mean(rng: Generator, d: int) -> Array:
    return rng.uniform(20, 60, d)


def proportional(a: Array, b: Array) -> bool:
    """Equal but for a positive factor, such as a second slip over N − 1."""
    return alike(a / np.linalg.norm(a), b / np.linalg.norm(b))


def entrywise_inverse_roots(Sigma: Array) -> list[Array]:
    """What is often mistaken for Σ^(−1/2)."""
    return [1 / np.sqrt(Sigma), np.linalg.pinv(np.sqrt(Sigma))]
