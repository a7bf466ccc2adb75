"""The mean and the covariance matrix, right for columns of any offset and any scale."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from lfd_aides._text import some
from lfd_aides._validation import Array

_EPSILON = np.finfo(float).eps
_TRUSTED = 1e-6  # of the largest eigenvalue; `eigh` gets those above it right to ten digits


def mean(X: Array) -> Array:
    """Averaging offsets from the first row keeps the digits that a large offset would round off."""
    return X[0] + (X - X[0]).mean(axis=0)


def is_constant(X: Array) -> Array:
    """Judged by the range, because the computed σ of a constant column need not be 0."""
    return np.ptp(X, axis=0) <= 2 * _EPSILON * np.abs(X).max(axis=0)


class Covariance:
    """Σ = XᵀX/N on centered X. It keeps X, since the product alone loses Σ's small directions."""

    def __init__(self, X: Array, mean: Array) -> None:
        self._X, self._centered = X, X - mean

    def eigen(self, k: int) -> tuple[Array, Array]:
        """All the eigenvalues, descending, and the top k eigenvectors, one to a row."""
        N, d = self._X.shape
        if d <= N:
            eigenvalues, directions = _eigen(self._centered)
        else:  # the same answer, without forming a huge Σ
            _, s, directions = np.linalg.svd(self._centered, full_matrices=k > N)
            eigenvalues = np.pad(s**2 / N, (0, d - N))
        return eigenvalues, fix_signs(directions[:k])

    def roots(self) -> tuple[Array, Array]:
        """The symmetric Σ^(1/2) and Σ^(−1/2)."""
        sigma, s, Vt = self._normalized
        W = (Vt / sigma).T / s
        # W whitens, and so does W followed by any rotation. One rotation makes it symmetric.
        P, _, Qt = np.linalg.svd(W)
        rotation = (P @ Qt).T
        return rotation.T @ (s[:, None] * Vt * sigma), W @ rotation

    def why_singular(self, precision: Array, names: Sequence[str] | None) -> str | None:
        """The cause and the cure. `precision` is the relative rounding of the stored columns."""
        N, d = self._X.shape
        if N > 1 and (constant := is_constant(self._X)).any():
            return (
                f"with a constant value in {_columns(constant, names)}. Drop what is constant, or "
                "use Normalize."
            )
        if d >= N:
            return (
                f"because {d} columns need at least {d + 1} rows and X has {N} sample(s). Add "
                "rows, keep fewer directions with PCA, or use Normalize."
            )
        # A direction is empty if rounding the stored numbers could explain all of its spread.
        sigma, s, Vt = self._normalized
        rounding = (precision + 3 * _EPSILON) * np.abs(self._X).max(axis=0) / sigma
        empty = s <= np.abs(Vt) @ rounding + 10 * d * _EPSILON
        if empty.any():
            involved = np.abs(Vt[empty]).max(axis=0) > 1e-3
            return (
                f"because among {_columns(involved, names)} one is a linear combination of the "
                f"others. Drop it, or run PCA({np.sum(~empty)}) first."
            )
        return None

    @cached_property
    def _normalized(self) -> tuple[Array, Array, Array]:
        """Each column's σ, then the normalized data's spreads and their directions (rows)."""
        sigma = self._centered.std(axis=0)
        scaled = self._centered / sigma / np.sqrt(len(self._X))
        _, s, Vt = np.linalg.svd(scaled, full_matrices=False)
        return sigma, s, Vt


def fix_signs(directions: Array) -> Array:
    """v and −v are the same direction. Pick one, so that no picture flips between machines."""
    size = np.abs(directions)
    # Among entries that are equal but for rounding, the first decides.
    largest = np.argmax(size >= size.max(axis=1, keepdims=True) * (1 - 1e-6), axis=1)
    return directions * np.sign(directions[np.arange(len(directions)), largest])[:, None]


def _eigen(X: Array) -> tuple[Array, Array]:
    """`eigh` errs by a share of the largest eigenvalue, which can swamp the small ones.

    It does find the space that they span. So project X on that space, and look again.
    """
    eigenvalues, V = np.linalg.eigh(X.T @ X / len(X))
    directions = V.T
    if (small := eigenvalues < _TRUSTED * eigenvalues[-1]).any():
        eigenvalues[small], turned = _eigen(X @ V[:, small])
        directions[small] = turned @ directions[small]
    order = np.argsort(eigenvalues, kind="stable")[::-1]
    return eigenvalues[order], directions[order]


def _columns(chosen: Array, names: Sequence[str] | None) -> str:
    """ "column 2", or "column 'age'" if the columns came with names."""
    shown = [i if names is None else repr(names[i]) for i in np.flatnonzero(chosen).tolist()]
    return ("column " if len(shown) == 1 else "columns ") + some(shown, 8)
