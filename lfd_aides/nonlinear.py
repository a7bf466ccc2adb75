"""Nonlinear dimension reduction: transform, center, then PCA.

`Polar` is a transform chosen by hand, to put before `PCA` in a pipeline. `KernelPCA` needs only a
width. For a method that follows a graph of neighbors, use scikit-learn's `Isomap`.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from sklearn.base import ClassNamePrefixFeaturesOutMixin
from sklearn.utils import gen_batches

from lfd_aides._numerics.covariance import fix_signs
from lfd_aides._validation import Array, as_number, is_number, require_count
from lfd_aides._validation.estimators import Transformer

__all__ = ["KernelPCA", "Polar"]

_ENTRIES_AT_ONCE = 1_000_000  # bounds the memory of transform, however many points come
_MOST_ROWS = 20_000  # a kernel matrix of 3.2 GB, of which a fit holds several


class Polar(ClassNamePrefixFeaturesOutMixin, Transformer):
    """(x₁, x₂) ↦ (θ, ρ): the angle and the distance from the point `pole`.

    θ is in radians, from `cut` to `cut` + 2π. It jumps by a full turn across the ray at the angle
    `cut`, so that ray should miss the data. The default is the cut of `np.arctan2`.
    """

    _n_features_out = 2

    def __init__(self, cut: float = -np.pi, pole: tuple[float, float] = (0, 0)) -> None:
        self.cut = cut
        self.pole = pole

    def _fit(self, X: Array, y: object) -> None:
        if X.shape[1] != 2:
            raise ValueError(
                f"Polar coordinates are for the plane, but X has {X.shape[1]} columns. "
                "Choose two of them, or use KernelPCA."
            )
        if np.shape(self.pole) != (2,) or not all(map(is_number, self.pole)):
            raise ValueError(f"pole = {self.pole!r} is not a point. Give two numbers, (x₁, x₂).")
        self.cut_ = as_number("cut", self.cut, "an angle, in radians")
        self.pole_ = np.array(self.pole, dtype=float)

    def transform(self, X: ArrayLike) -> Array:
        across, up = (self._new_inputs(X) - self.pole_).T
        theta = (np.arctan2(up, across) - self.cut_) % (2 * np.pi) + self.cut_
        return np.column_stack([theta, np.hypot(across, up)])

    def inverse_transform(self, Z: ArrayLike) -> Array:
        theta, rho = self._transformed(Z).T
        return self.pole_ + np.column_stack([rho * np.cos(theta), rho * np.sin(theta)])


class KernelPCA(ClassNamePrefixFeaturesOutMixin, Transformer):
    """PCA after the Φ for which Φ(x)ᵀΦ(x′) = exp(−‖x − x′‖² / 2r²), where r is `width`.

    scikit-learn's `gamma` is 1 / 2r². The width is in the unit of X, so normalize columns whose
    units differ. Far below the gaps between neighbors, it sends nearly all points to one spot; far
    above the size of the data, it gives plain PCA divided by r.

    Learns `eigenvalues_`, the variances of z₁ … z_k (scikit-learn's are N times as large), and
    `weights_`, which turns a centered row of the kernel matrix into z. In each column of the
    training rows' Z, the largest entry is positive. `fit` takes N² memory and N³ time, and at
    most 20,000 rows.
    """

    def __init__(self, k: int, width: float = 1.0) -> None:
        self.k = k
        self.width = width

    def _fit(self, X: Array, y: object) -> None:
        N = len(X)
        if N == 1:
            raise ValueError("X has 1 sample, which varies in no direction. Give at least 2 rows.")
        require_count("k", self.k, N - 1, "training rows less one")
        if not is_number(self.width) or self.width <= 0:
            raise ValueError(
                f"width = {self.width!r} is out of range. Choose a positive number, in the unit "
                "of X: a few times the distance between neighboring rows is a good start."
            )
        if N > _MOST_ROWS:
            raise _too_many(N, f"the limit is {_MOST_ROWS:,} rows")

        try:
            K = _kernel_less_one(X, X, self.width)
            column_means = K.mean(axis=0)
            eigenvalues, U = np.linalg.eigh(_center(K, column_means))
        except MemoryError:
            raise _too_many(N, "this computer ran out of memory") from None
        eigenvalues, U = eigenvalues[::-1], U[:, ::-1]  # eigh sorts upward

        # Below this, an eigenvalue is rounding, and dividing by its root would magnify noise.
        rank = int(np.sum(eigenvalues > 100 * N * np.finfo(float).eps * np.abs(K).max()))
        if rank < self.k:
            raise ValueError(
                f"At width = {self.width:g} the transformed rows vary in only {rank} direction(s), "
                f"fewer than k = {self.k}. Lower k or the width, or give more distinct rows."
            )

        self.X_, self.width_, self.column_means_ = X.copy(), float(self.width), column_means
        self.eigenvalues_ = eigenvalues[: self.k] / N
        self.weights_ = fix_signs(U[:, : self.k].T).T / np.sqrt(eigenvalues[: self.k])
        self._n_features_out = self.k

    def transform(self, X: ArrayLike) -> Array:
        """z for any points, old or new. Each is centered with the training rows' mean."""
        X = self._new_inputs(X)
        batches = gen_batches(len(X), max(1, _ENTRIES_AT_ONCE // len(self.X_)))
        blocks = (_kernel_less_one(X[rows], self.X_, self.width_) for rows in batches)
        return np.vstack([_center(K, self.column_means_) @ self.weights_ for K in blocks])


def _kernel_less_one(A: Array, B: Array, width: float) -> Array:
    """Centering removes the 1 anyway, and without it a wide kernel keeps all of its digits."""
    with np.errstate(over="ignore"):  # a point infinitely many widths away has a kernel of 0
        return np.expm1(-((cdist(A, B) / width) ** 2) / 2)


def _center(K: Array, column_means: Array) -> Array:
    """Inner products after the training mean of Φ is taken from both sides."""
    K = K - column_means
    return K - K.mean(axis=1, keepdims=True)


def _too_many(N: int, reason: str) -> ValueError:
    return ValueError(
        f"X has {N:,} rows, whose kernel matrix takes {8 * N**2 / 1e9:.2g} GB, and {reason}. "
        "Fit on a random sample of a few thousand rows, and then transform them all."
    )
