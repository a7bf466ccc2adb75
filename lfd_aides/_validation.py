"""Input checks whose errors tell a student the cause and the cure."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

Array = NDArray[Any]


def as_matrix(X: ArrayLike, name: str = "X") -> Array:
    """X as finite floats, one example to a row. It may share memory with X: do not write to it."""
    try:
        matrix = check_array(
            X,
            dtype=np.float64,
            ensure_2d=False,
            allow_nd=True,
            ensure_all_finite=False,
            ensure_min_samples=0,
        )
    except ValueError as error:
        raise ValueError(
            f"{name} must be a table of real numbers with rows of equal length ({error}). "
            "Drop text columns, or encode them as numbers."
        ) from None
    if matrix.ndim and len(matrix) == 0:
        raise ValueError(f"{name} has no rows. Check the filter or the split that made it.")
    if matrix.ndim != 2:
        raise ValueError(
            f"{name} must have two dimensions, one example to a row, but its shape is "
            f"{matrix.shape}. Reshape your data: [x] is one example, and x[:, None] is one column."
        )
    _require_finite(matrix, name)
    return matrix


def as_labels(y: ArrayLike | None, N: int) -> Array:
    """One label of any type for each of N rows."""
    if y is None:
        raise ValueError("Fitting requires y to be passed, but the target y is None.")
    if isinstance(y, list | tuple) and (
        len(set(map(type, y))) > 1 or any(isinstance(label, tuple) for label in y)
    ):
        labels = np.fromiter(y, dtype=object)  # np.asarray would turn [1, "a"] into ["1", "a"]
    else:
        labels = np.asarray(y)
        labels = column_or_1d(labels, warn=True) if labels.ndim == 2 else labels
    if labels.shape != (N,):
        raise ValueError(f"X has {N} rows but y has shape {labels.shape}. Give one label per row.")
    if labels.dtype.kind == "f":
        _require_finite(labels, "y")
    elif labels.dtype == object:
        # NaN differs from itself, and pandas' NA will not even say so.
        missing = [n for n, label in enumerate(labels) if str(label == label) != "True"]
        if missing:
            raise ValueError(f"y has a missing label (NaN) in row {missing[0]}. Drop such rows.")
    return labels


def as_targets(y: ArrayLike, N: int) -> Array:
    """One real number for each of N rows."""
    return as_matrix(as_labels(y, N)[:, None], "y")[:, 0]


def require_count(name: str, value: Any, most: int, what: str) -> None:
    """Refuse a value that is not a whole number from 1 to `most`, the number of `what`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= most:
        raise ValueError(
            f"{name} = {value!r} is out of range. Choose a whole number from 1 to {most}, "
            f"the number of {what}."
        )


def training_inputs(estimator: BaseEstimator, X: ArrayLike) -> Array:
    """Check X for `fit`, and have the estimator remember its columns."""
    matrix = as_matrix(X)
    validate_data(estimator, X, skip_check_array=True)
    return matrix


def new_inputs(estimator: BaseEstimator, X: ArrayLike) -> Array:
    """Check that X has the columns that the estimator was fitted on."""
    require_fitted(estimator)
    matrix = as_matrix(X)
    require_columns(estimator, matrix, estimator.n_features_in_)
    validate_data(estimator, X, skip_check_array=True, reset=False)
    return matrix


def require_fitted(estimator: BaseEstimator) -> None:
    # By the last thing that fit learns, so that a fit which failed halfway does not count.
    check_is_fitted(
        estimator,
        getattr(estimator, "_learns", None),
        msg="This %(name)s has not been fitted yet. Call fit on the training data first.",
    )


def require_columns(estimator: BaseEstimator, X: Array, d: int, name: str = "X") -> None:
    if X.shape[1] != d:
        raise ValueError(
            f"{name} has {X.shape[1]} features, but {type(estimator).__name__} is expecting {d} "
            f"features as input. Give it {d} columns, in the same order, one example to a row."
        )


def name_columns(estimator: BaseEstimator, columns: ArrayLike) -> str:
    """ "column 2", or "column 'age'" if the estimator was given a data frame."""
    names = getattr(estimator, "feature_names_in_", None)
    shown = [str(i) if names is None else repr(names[i]) for i in np.asarray(columns)]
    more = f" and {len(shown) - 8} more" if len(shown) > 8 else ""
    return ("column " if len(shown) == 1 else "columns ") + ", ".join(shown[:8]) + more


def _require_finite(values: Array, name: str) -> None:
    if np.isfinite(values).all():
        return
    place = np.argwhere(~np.isfinite(values))[0]
    where = ", column ".join(map(str, place))
    if np.isnan(values[tuple(place)]):
        raise ValueError(
            f"{name} has a missing value (NaN) in row {where}. Drop such rows, or fill the gaps "
            "with a value learned from the training rows."
        )
    raise ValueError(
        f"{name} has an infinity in row {where}. Look for a division by zero or a log of zero, "
        "and mend or drop such rows."
    )
