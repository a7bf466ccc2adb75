"""Principal components analysis: keep the directions in which the inputs vary most."""

from numpy.typing import ArrayLike
from sklearn.base import ClassNamePrefixFeaturesOutMixin

from lfd_aides._numerics.covariance import Covariance
from lfd_aides._validation import Array, require_count
from lfd_aides._validation.estimators import Transformer

__all__ = ["PCA"]


class PCA(ClassNamePrefixFeaturesOutMixin, Transformer):
    """zᵢ = (x − x̄)ᵀvᵢ, where v₁ … v_k are the top eigenvectors of Σ. In plain NumPy:

        X = X - X.mean(axis=0)
        Sigma = X.T @ X / len(X)
        eigenvalues, V = np.linalg.eigh(Sigma)  # sorted upward
        Z = X @ V[:, ::-1][:, :k]

    `Covariance` gives the same, and keeps the small eigenvalues when scales lie far apart.
    Learns `mean_`, `components_` (one vᵢ to a row, its largest entry positive) and `eigenvalues_`
    (all d of them, descending).
    """

    def __init__(self, k: int) -> None:
        self.k = k

    def _fit(self, X: Array, y: object) -> None:
        require_count("k", self.k, X.shape[1], "columns")
        self.mean_ = X.mean(axis=0)
        Sigma = Covariance(X, self.mean_)
        self.eigenvalues_, self.components_ = Sigma.eigen(self.k)
        self._n_features_out = self.k

    def transform(self, X: ArrayLike) -> Array:
        return (self._new_inputs(X) - self.mean_) @ self.components_.T

    def inverse_transform(self, Z: ArrayLike) -> Array:
        """The reconstruction x̂ = x̄ + z₁v₁ + … + z_k v_k."""
        return self._transformed(Z) @ self.components_ + self.mean_
