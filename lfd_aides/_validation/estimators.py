"""What every class with `fit` checks: that it is fitted, wholly, and on the same columns."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from lfd_aides._validation import Array, as_matrix

Fit = TypeVar("Fit", bound=Callable[..., Any])


def all_or_nothing(fit: Fit) -> Fit:
    """A fit that is refused or interrupted leaves the estimator as it was."""

    @wraps(fit)
    def guarded(estimator: BaseEstimator, *arguments: Any, **keywords: Any) -> Any:
        before = dict(vars(estimator))
        try:
            return fit(estimator, *arguments, **keywords)
        except BaseException:
            estimator.__dict__ = before
            raise

    return cast(Fit, guarded)


def training_inputs(estimator: BaseEstimator, X: ArrayLike) -> Array:
    """Check X for `fit`, and have the estimator remember its columns."""
    matrix = as_matrix(X)
    validate_data(estimator, X, skip_check_array=True)
    return matrix


def new_inputs(estimator: BaseEstimator, X: ArrayLike) -> Array:
    """Check that X has the columns that the estimator was fitted on."""
    matrix = _with_columns(estimator, X, "X", "n_features_in_")
    validate_data(estimator, X, skip_check_array=True, reset=False)
    return matrix


def transformed(estimator: BaseEstimator, Z: ArrayLike) -> Array:
    """Check that Z has the columns that the estimator's `transform` gives."""
    return _with_columns(estimator, Z, "Z", "_n_features_out")


def require_fitted(estimator: BaseEstimator) -> None:
    message = "This %(name)s has not been fitted yet. Call fit on the training data first."
    check_is_fitted(estimator, msg=message)


def is_learner(learner: Any) -> bool:
    return not isinstance(learner, type) and hasattr(learner, "fit") and hasattr(learner, "predict")


def fitted_copy(learner: Any, X: Any, y: Array) -> Any:
    """For any object with `fit`, whether or not scikit-learn knows it, and whatever it returns."""
    g = clone(learner, safe=False)
    g.fit(X, y)
    return g


def _with_columns(estimator: BaseEstimator, X: ArrayLike, name: str, count: str) -> Array:
    require_fitted(estimator)
    matrix, d = as_matrix(X, name), getattr(estimator, count)
    if matrix.shape[1] != d:
        raise ValueError(
            f"{name} has {matrix.shape[1]} features, but {type(estimator).__name__} is expecting "
            f"{d} features as input. Give it {d} columns, in the same order, one example to a row."
        )
    return matrix
