"""Centering, normalizing and whitening. `fit` learns Φ and `transform` applies it.

The rows of X are the inputs, and every variance divides by N.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin

from lfd_aides import _validation as valid
from lfd_aides._validation import Array

__all__ = ["Center", "Normalize", "Whiten"]

_EPSILON = np.finfo(float).eps


class _Transform(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """What the three share: each subtracts the training mean before anything else."""

    def _fit_mean(self, X: ArrayLike) -> Array:
        X = valid.training_inputs(self, X)
        # Averaging offsets from the first row keeps the digits that a large offset would round off.
        self.mean_ = X[0] + (X - X[0]).mean(axis=0)
        return X

    def _centered(self, X: ArrayLike) -> Array:
        return valid.new_inputs(self, X) - self.mean_

    def _transformed(self, Z: ArrayLike) -> Array:
        valid.require_fitted(self)
        Z = valid.as_matrix(Z, "Z")
        valid.require_columns(self, Z, self.n_features_in_, "Z")
        return Z


class Center(_Transform):
    """z = x − x̄, so that the mean of z is 0. Learns `mean_`."""

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        self._fit_mean(X)
        return self

    def transform(self, X: ArrayLike) -> Array:
        return self._centered(X)

    def inverse_transform(self, Z: ArrayLike) -> Array:
        return self._transformed(Z) + self.mean_


class Normalize(_Transform):
    """z = D(x − x̄) with Dᵢᵢ = 1/σᵢ, so that every column has σ = 1. Learns `mean_` and `sigma_`.

    A column that was constant in training has no scale to measure by, and always goes to 0.
    """

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        X = self._fit_mean(X)
        self.sigma_ = np.where(_is_constant(X), 0.0, (X - self.mean_).std(axis=0))
        return self

    def transform(self, X: ArrayLike) -> Array:
        X = self._centered(X)
        return np.divide(X, self.sigma_, out=np.zeros_like(X), where=self.sigma_ > 0)

    def inverse_transform(self, Z: ArrayLike) -> Array:
        return self._transformed(Z) * self.sigma_ + self.mean_


class Whiten(_Transform):
    """z = Σ^(−1/2)(x − x̄), so that ZᵀZ/N = I.

    Learns `mean_`, the symmetric root `root_` = Σ^(1/2) and `inverse_root_` = Σ^(−1/2).
    A singular Σ is refused.
    """

    _learns = "inverse_root_"

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        X = self._fit_mean(X)
        self._refuse_flat_data(X)
        centered = X - self.mean_
        sigma = centered.std(axis=0)

        # Forming Σ would square the ratio of the columns' scales and lose the small ones.
        # So normalize, and read the directions (rows of Vt) and their spreads s off an SVD.
        _, s, Vt = np.linalg.svd(centered / sigma / np.sqrt(len(X)), full_matrices=False)
        self._refuse_dependent_columns(s, Vt, rounding=_EPSILON * np.abs(X).max(axis=0) / sigma)
        W = (Vt / sigma).T / s

        # W whitens, and so does W followed by any rotation. One rotation makes it symmetric.
        P, _, Qt = np.linalg.svd(W)
        rotation = (P @ Qt).T
        self.root_ = rotation.T @ (s[:, None] * Vt * sigma)
        self.inverse_root_ = W @ rotation
        return self

    def transform(self, X: ArrayLike) -> Array:
        return self._centered(X) @ self.inverse_root_

    def inverse_transform(self, Z: ArrayLike) -> Array:
        return self._transformed(Z) @ self.root_ + self.mean_

    def _refuse_flat_data(self, X: Array) -> None:
        N, d = X.shape
        constant = np.flatnonzero(_is_constant(X))
        if N > 1 and len(constant):
            raise ValueError(
                f"Cannot whiten: Σ is singular, with a constant value in "
                f"{valid.name_columns(self, constant)}. Drop what is constant, or use Normalize."
            )
        if d >= N:
            raise ValueError(
                f"Cannot whiten: Σ is singular, because {d} columns need at least {d + 1} rows and "
                f"X has {N} sample(s). Add rows, keep fewer directions with PCA, or use Normalize."
            )

    def _refuse_dependent_columns(self, s: Array, Vt: Array, rounding: Array) -> None:
        """A direction is empty if rounding the stored numbers could explain all of its spread."""
        empty = s <= 4 * np.abs(Vt) @ rounding + 10 * len(s) * _EPSILON
        if empty.any():
            involved = np.flatnonzero(np.abs(Vt[empty]).max(axis=0) > 1e-3)
            raise ValueError(
                f"Cannot whiten: Σ is singular, because among {valid.name_columns(self, involved)} "
                "one is a linear combination of the others. Drop it, or run "
                f"PCA({np.sum(~empty)}) first."
            )


def _is_constant(X: Array) -> Array:
    """Judged by the range, because the computed σ of a constant column need not be 0."""
    return np.ptp(X, axis=0) <= 2 * _EPSILON * np.abs(X).max(axis=0)
