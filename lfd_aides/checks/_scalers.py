"""Mistakes that any `function(X_train, X_new)` can make if it is to learn Φ from X_train alone."""

from typing import Any

from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, call
from lfd_aides.checks._core import Shape, alike


def uneven_data(rng: Generator, N: int, d: int) -> Array:
    """Skewed, far from the origin, and with a different scale in each column."""
    return (rng.exponential(size=(N, d)) + rng.uniform(5, 9, d)) * 3.0 ** (1 + rng.permutation(d))


def require_fitted_on_training(
    function: Any, X: Array, X_new: Array, *k: int, row: Shape | None = None
) -> None:
    """A new row's result must depend on that row, and not on the new rows that come with it.

    `row` is the shape of its result, if that is not its own.
    """
    row = X_new.shape[1:] if row is None else row
    together, first, last = (
        call(function, X, rows, *k, shape=(len(rows), *row))
        for rows in (X_new, X_new[:-3], X_new[3:])
    )
    if not alike(together[:-3], first):
        raise Mistake(
            "fitted_on_test",
            "A new row's result changes when other new rows come with it. Learn every mean, "
            "spread and direction from the training rows alone, and only apply them to new ones.",
        )
    if alike(first, last):
        raise Mistake("constant", "The result stays the same when the new rows change. Use them.")


def require_column_by_column(function: Any, X: Array) -> None:
    other = X.copy()
    other[:, 0] = 7 * other[::-1, 0]
    Z, Z_other = (call(function, data, data, shape=X.shape) for data in (X, other))
    if not alike(Z[:, 1:], Z_other[:, 1:]):
        raise Mistake(
            "rows_for_columns",
            "Changing one column changes your result for the others. Each column needs its own "
            "statistics, taken down the rows: which `axis` is that?",
        )
