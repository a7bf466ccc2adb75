"""Checks for the practice in lesson 06."""

from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, _clouds, call, check, close
from lfd_aides.checks._core import refuse_near_miss


@check
def best_cut(rng: Generator, function: Any) -> str:
    """`function(angles)` gives the middle of the widest gap between the angles."""

    def miss(middle: float, half: float) -> tuple[float, float]:
        """The answer, and how far around the circle it is from the middle of a planted gap."""
        # Evenly spread with a little jitter, so that every other gap is narrower.
        steps = np.linspace(half, 2 * np.pi - half, 30)
        steps[1:-1] += rng.uniform(-0.05, 0.05, 28)
        answer = float(call(function, _wrap(middle + rng.permutation(steps)), shape=()))
        return answer, float(abs(_wrap(answer - middle)))

    for across_the_cut in [False] * 5 + [True] * 5:
        half = rng.uniform(0.3, 0.6)
        middle = np.pi + rng.uniform(-0.2, 0.2) if across_the_cut else rng.uniform(-2.4, 2.4)
        answer, off = miss(middle, half)
        if off < 1e-6:
            continue
        if close(answer, 2 * half):
            raise Mistake("gap_size", "That is how wide the gap is. Return where its middle is.")
        if close(off, half):
            raise Mistake("gap_edge", "That cut touches a point. Go halfway across the gap.")
        if close(off, np.pi):
            raise Mistake(
                "opposite",
                "That cut is opposite the gap. The mean of 179° and −179° is 0°, but the angle "
                "between them is 180°.",
            )
        # Within 0.02 radians, and at a second gap too, since a wrong answer can be near by luck.
        refuse_near_miss(1 + max(off, miss(middle + 2, half)[1]), 1)
        if across_the_cut:
            raise Mistake(
                "no_wraparound",
                "It works until the widest gap lies across ±π. Count the gap from the largest "
                "angle around to the smallest.",
            )
        raise Mistake("wrong", "That is not the middle of the widest gap. Did you sort the angles?")
    return "It finds the widest gap, even across ±π."


@check
def coordinates(rng: Generator, function: Any) -> str:
    """`function(D, k)` gives the top k components of points whose distances are D."""
    for N, k in (12, 2), (17, 3), (9, 1):
        # Centered, uncorrelated columns of falling spread are their own principal components.
        U = _clouds.white_rows(rng, N, 5) / np.sqrt(N)
        size = rng.uniform(8, 12) * 0.7 ** np.arange(5)
        D, U, size = cdist(U * size, U * size), U[:, :k], size[:k]
        Z = call(function, D, k, shape=(N, k), if_nan=_NOT_THE_LARGEST)
        if _same_but_for_sign(Z, U * size):
            continue
        if np.abs(Z).max() < 1e-4 * size[0]:
            raise Mistake(*_NOT_THE_LARGEST)
        if _same_but_for_sign(Z[:, ::-1], U * size):
            raise Mistake("order", "The right columns, in reverse. Put the top component first.")
        if _same_but_for_sign(Z, U):
            raise Mistake(
                "unit_length", "Those are unit eigenvectors. Stretch each to the size of the data."
            )
        if _same_but_for_sign(Z, U * size**2):
            raise Mistake(
                "no_root", "An eigenvalue is a sum of squares. A coordinate needs a root."
            )
        if _same_but_for_sign(Z, U * size * 2**0.5):
            raise Mistake("no_half", "Your map is √2 times too large. Look for a missing half.")
        if _same_but_for_sign(Z, U * size / N**0.5):
            raise Mistake("variance", "Your map is √N times too small. Use μ, and not λ = μ/N.")
        refuse_near_miss(_signed_like(Z, U), U * size)  # rounding also moves the mean off 0
        if np.abs(Z.mean(axis=0)).max() > 1e-6 * np.abs(Z).max():
            raise Mistake(
                "not_centered",
                "Each column should have mean 0. Center both the rows and the columns of K, and "
                "take eigenvectors from the columns of what `eigh` returns.",
            )
        stretched = call(function, 4 * D, k, shape=(N, k), if_nan=_NOT_THE_LARGEST)
        if _same_but_for_sign(stretched, 2 * Z):
            raise Mistake(
                "not_squared",
                "Four times the distances give you only twice the map. Square them first.",
            )
        raise Mistake("wrong", "Given straight distances, your map should be PCA's. It is not.")
    return "From distances alone, it finds the principal components."


_NOT_THE_LARGEST = (
    "smallest",
    "You seem to use eigenvalues that are zero or negative. `eigh` sorts upward, so the largest "
    "come last. Check also that K has its minus sign.",
)


def _same_but_for_sign(Z: Array, expected: Array) -> bool:
    return close(_signed_like(Z, expected), expected)


def _signed_like(Z: Array, expected: Array) -> Array:
    return Z * np.where((Z * expected).sum(axis=0) < 0, -1, 1)


def _wrap(angles: Array | float) -> Array:
    return np.angle(np.exp(1j * np.asarray(angles)))
