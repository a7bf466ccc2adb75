"""The nearest neighbor rule, with Euclidean distance."""

from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin

from lfd_aides._numerics.search import nearest_rows, number_the_classes, vote
from lfd_aides._validation import Array, as_labels, require_count
from lfd_aides._validation.estimators import Estimator

__all__ = ["NearestNeighbor"]


class NearestNeighbor(ClassifierMixin, Estimator):
    """g(x) is the most common label among the k training points nearest to x. In plain NumPy:

        distances = np.linalg.norm(X - x, axis=1)
        labels = list(y[np.argsort(distances, kind="stable")[:k]])
        g = max(labels, key=labels.count)

    `nearest_rows` and `vote` give the same, for many x at once.
    Ties: of two points equally far away, the earlier row counts as nearer. Of two labels with
    equally many votes, the one that has the nearest of the neighbors wins.
    """

    def __init__(self, k: int = 1) -> None:
        self.k = k

    def _fit(self, X: Array, y: ArrayLike) -> None:
        self.X_ = X.copy()
        self.classes_, self._class_of_row = number_the_classes(as_labels(y, len(X)))
        require_count("k", self.k, len(X), "training rows")

    def predict(self, X: ArrayLike) -> Array:
        queries = self._new_inputs(X)
        require_count("k", self.k, len(self.X_), "training rows")
        neighbors = nearest_rows(queries, self.X_, self.k)
        return self.classes_[vote(self._class_of_row[neighbors])]
