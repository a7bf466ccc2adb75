"""Centering, normalizing and whitening. `fit` learns Φ and `transform` applies it.

The rows of X are the inputs, and every variance divides by N.
"""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin

from lfd_aides._numerics.covariance import Covariance, is_constant, mean
from lfd_aides._validation import Array, precision
from lfd_aides._validation.estimators import Transformer

__all__ = ["Center", "Normalize", "Whiten"]


class Center(OneToOneFeatureMixin, Transformer):
    """z = x − x̄, so that the mean of z is 0. Learns `mean_`."""

    def _fit(self, X: Array, y: object) -> None:
        self.mean_ = mean(X)

    def transform(self, X: ArrayLike) -> Array:
        return self._new_inputs(X) - self.mean_

    def inverse_transform(self, Z: ArrayLike) -> Array:
        return self._transformed(Z) + self.mean_


class Normalize(OneToOneFeatureMixin, Transformer):
    """z = D(x − x̄) with Dᵢᵢ = 1/σᵢ, so that every column has σ = 1. Learns `mean_` and `sigma_`.

    A column that was constant in training has no scale to measure by, and always goes to 0.
    """

    def _fit(self, X: Array, y: object) -> None:
        self.mean_ = mean(X)
        self.sigma_ = np.where(is_constant(X), 0.0, (X - self.mean_).std(axis=0))

    def transform(self, X: ArrayLike) -> Array:
        X = self._new_inputs(X) - self.mean_
        return np.divide(X, self.sigma_, out=np.zeros_like(X), where=self.sigma_ > 0)

    def inverse_transform(self, Z: ArrayLike) -> Array:
        return self._transformed(Z) * self.sigma_ + self.mean_


class Whiten(OneToOneFeatureMixin, Transformer):
    """z = Σ^(−1/2)(x − x̄), so that ZᵀZ/N = I. In plain NumPy:

        X = X - X.mean(axis=0)
        Sigma = X.T @ X / len(X)
        eigenvalues, V = np.linalg.eigh(Sigma)
        Z = X @ V @ np.diag(eigenvalues**-0.5) @ V.T

    `Covariance` gives the same, and stays right when the columns' scales lie far apart.
    Learns `mean_`, the symmetric root `root_` = Σ^(1/2) and `inverse_root_` = Σ^(−1/2).
    A singular Σ is refused.
    """

    def _fit(self, X: Array, y: object) -> None:
        self.mean_ = mean(X)
        Sigma = Covariance(X, self.mean_)
        if cause := Sigma.why_singular(self._precision, getattr(self, "feature_names_in_", None)):
            raise ValueError(f"Cannot whiten: Σ is singular, {cause}")
        self.root_, self.inverse_root_ = Sigma.roots()

    def transform(self, X: ArrayLike) -> Array:
        return (self._new_inputs(X) - self.mean_) @ self.inverse_root_

    def inverse_transform(self, Z: ArrayLike) -> Array:
        return self._transformed(Z) @ self.root_ + self.mean_

    def _training_inputs(self, X: ArrayLike) -> Array:
        inputs = super()._training_inputs(X)
        self._precision = precision(X)  # as stored: `inputs` are doubles, whatever X was
        return inputs
