"""What every class with `fit` checks: that it is fitted, wholly, and on the same columns."""

from abc import ABC, abstractmethod
from typing import Any, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from lfd_aides._validation import Array, as_matrix


class Estimator(BaseEstimator, ABC):
    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn from the training rows. A fit that is refused or interrupted changes nothing."""
        before = dict(vars(self))
        try:
            self._fit(self._training_inputs(X), y)
        except BaseException:
            self.__dict__ = before
            raise
        return self

    @abstractmethod
    def _fit(self, X: Array, y: Any) -> None:
        """The mathematics of `fit`. X has been checked, and y is as it was given."""

    def _training_inputs(self, X: ArrayLike) -> Array:
        """Check X for `fit`, and remember its columns."""
        matrix = as_matrix(X)
        validate_data(self, X, skip_check_array=True)
        return matrix

    def _new_inputs(self, X: ArrayLike) -> Array:
        """Check that X has the columns that `fit` was given."""
        self._require_fitted()
        matrix = self._with_columns(X, "X", self.n_features_in_)
        validate_data(self, X, skip_check_array=True, reset=False)
        return matrix

    def _require_fitted(self) -> None:
        message = "This %(name)s has not been fitted yet. Call fit on the training data first."
        check_is_fitted(self, msg=message)

    def _with_columns(self, X: ArrayLike, name: str, d: int) -> Array:
        matrix = as_matrix(X, name)
        if matrix.shape[1] != d:
            raise ValueError(
                f"{name} has {matrix.shape[1]} features, but {type(self).__name__} is expecting "
                f"{d} features as input. Give it {d} columns, in the same order, one example to "
                "a row."
            )
        return matrix


class Transformer(TransformerMixin, Estimator):
    def _transformed(self, Z: ArrayLike) -> Array:
        """Check that Z has the columns that `transform` gives: by default, as many as it takes."""
        self._require_fitted()
        d = getattr(self, "_n_features_out", None) or self.n_features_in_
        return self._with_columns(Z, "Z", d)


class Wrapper(Estimator):
    """Changes the training data, fits `learner_` on the result, and lets it predict."""

    def predict(self, X: ArrayLike) -> Array:
        X = self._new_inputs(X)
        return self.learner_.predict(X)


def kind_of(learner: Any) -> str | None:
    """What a learner says it is, such as "classifier" or "regressor". Refuses a non-learner."""
    if isinstance(learner, type) or not (hasattr(learner, "fit") and hasattr(learner, "predict")):
        raise ValueError(
            f"learner = {learner!r} is not an object with fit and predict. Give a classifier or a "
            "regressor with its parentheses, such as NearestNeighbor(5) or Ridge()."
        )
    return get_tags(learner).estimator_type if hasattr(learner, "__sklearn_tags__") else None


def fitted_copy(learner: Any, X: Any, y: Array) -> Any:
    """For any object with `fit`, whether or not scikit-learn knows it, and whatever it returns."""
    g = clone(learner, safe=False)
    g.fit(X, y)
    return g
