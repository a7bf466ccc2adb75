"""Input checks whose errors tell a student the cause and the cure. They need only NumPy."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def as_matrix(X: ArrayLike, name: str = "X") -> Array:
    """X as finite floats, one example to a row. It may share memory with X: do not write to it."""
    try:
        matrix = _floats(X)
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
    if matrix.shape[1] == 0:
        raise ValueError(
            f"{name} has 0 feature(s) (shape={matrix.shape}) while a minimum of 1 is required. "
            "Check the choice of columns."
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
    if labels.ndim == 2:
        from sklearn.utils.validation import column_or_1d

        labels = column_or_1d(labels, warn=True)
    if labels.shape != (N,):
        raise ValueError(f"X has {N} rows but y has shape {labels.shape}. Give one label per row.")
    if labels.dtype.kind == "f":
        _require_finite(labels, "y")
    if (missing := _gaps(y if np.ma.isMaskedArray(y) else labels)).any():
        raise ValueError(f"y has a missing label (NaN) in row {missing.argmax()}. Drop such rows.")
    return labels


def as_targets(y: ArrayLike, N: int) -> Array:
    """One real number for each of N rows."""
    return as_matrix(as_labels(y, N)[:, None], "y")[:, 0]


def is_number(value: object) -> bool:
    """Real and finite. True and False are slips, not numbers."""
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def as_number(
    name: str, value: Any, what: str, least: float = -math.inf, most: float = math.inf
) -> float:
    """One finite number from `least` to `most`. `what` describes it, for the error."""
    if not is_number(value) or not least <= value <= most:
        raise ValueError(f"{name} = {value!r} will not do. Give {what}.")
    return float(value)


def require_count(name: str, value: Any, most: float = math.inf, what: str = "") -> None:
    """Refuse a value that is not a whole number from 1 to `most`, the number of `what`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or not 1 <= int(value) <= most:
        wanted = f" from 1 to {most}, the number of {what}" if what else ", 1 or more"
        raise ValueError(f"{name} = {value!r} is out of range. Choose a whole number{wanted}.")


def precision(X: Any) -> Array:
    """The relative rounding with which X, or each column of a data frame, was stored."""
    kinds = X.dtypes if hasattr(X, "columns") else [np.asarray(X).dtype]
    kinds = [getattr(kind, "numpy_dtype", kind) for kind in kinds]
    return np.array(
        [np.finfo(kind if kind in (np.float16, np.float32) else float).eps for kind in kinds]
    )


def _floats(X: Any) -> Array:
    """NumPy would take whatever lies under a mask as a number, and NaT as −9.2e18."""
    if hasattr(X, "toarray"):
        raise TypeError("A sparse matrix cannot be used. Make it dense with X.toarray().")
    is_masked = np.ma.isMaskedArray(X) or (
        isinstance(X, list | tuple) and any(map(np.ma.isMaskedArray, X))
    )
    values = np.ma.asarray(X) if is_masked else np.asarray(X)
    if values.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if values.dtype.kind not in "OmM" and not is_masked:
        return np.asarray(values, dtype=float)
    known = ~(np.asarray(X.isna()) if hasattr(X, "isna") else _gaps(values))
    floats = np.full(values.shape, np.nan)
    floats[known] = np.asarray(values)[known]
    return floats


def _gaps(values: Any) -> Array:
    """Where a value is masked, or differs from itself as NaN and NaT do."""
    plain = np.asarray(values)
    if plain.dtype == object:  # pandas' NA will not even say that it differs
        differs = np.vectorize(lambda value: str(value == value) != "True", otypes=[bool])(plain)
    else:
        differs = plain != plain
    return differs | np.ma.getmaskarray(values)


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
