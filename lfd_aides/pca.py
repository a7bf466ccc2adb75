"""Principal components analysis: keep the directions in which the inputs vary most."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from lfd_aides import _validation as valid
from lfd_aides._validation import Array

__all__ = ["PCA"]


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """zᵢ = (x − x̄)ᵀvᵢ, where v₁ … v_k are the top eigenvectors of Σ = XᵀX/N on centered X.

    Learns `mean_`, `components_` (one vᵢ to a row, its largest entry positive) and `eigenvalues_`
    (all d of them, descending).
    """

    _learns = "components_"

    def __init__(self, k: int) -> None:
        self.k = k

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        X = valid.training_inputs(self, X)
        N, d = X.shape
        valid.require_count("k", self.k, d, "columns")
        self.mean_ = X.mean(axis=0)
        X = X - self.mean_

        if d <= N:
            eigenvalues, V = np.linalg.eigh(X.T @ X / N)
            eigenvalues, directions = eigenvalues[::-1], V.T[::-1]  # eigh sorts upward
        else:  # the same answer, without forming a huge Σ
            _, s, directions = np.linalg.svd(X, full_matrices=self.k > N)
            eigenvalues = np.pad(s**2 / N, (0, d - N))

        self.eigenvalues_ = np.maximum(eigenvalues, 0)  # rounding can push a zero below 0
        self.components_ = _fix_signs(directions[: self.k])
        return self

    def transform(self, X: ArrayLike) -> Array:
        return (valid.new_inputs(self, X) - self.mean_) @ self.components_.T

    def inverse_transform(self, Z: ArrayLike) -> Array:
        """The reconstruction x̂ = x̄ + z₁v₁ + … + z_k v_k."""
        valid.require_fitted(self)
        Z = valid.as_matrix(Z, "Z")
        valid.require_columns(self, Z, len(self.components_), "Z")
        return Z @ self.components_ + self.mean_

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)


def _fix_signs(directions: Array) -> Array:
    """v and −v are the same direction. Pick one, so that no picture flips between machines."""
    size = np.abs(directions)
    # Among entries that are equal but for rounding, the first decides.
    largest = np.argmax(size >= size.max(axis=1, keepdims=True) * (1 - 1e-6), axis=1)
    return directions * np.sign(directions[np.arange(len(directions)), largest])[:, None]
