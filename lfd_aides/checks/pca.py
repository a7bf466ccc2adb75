"""Checks for the practice in lesson 03."""

import inspect
from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, _planted, _scalers, call, check, close
from lfd_aides.checks._core import refuse_near_miss, shape_of

_SIZES = (30, 7, 3), (24, 12, 5), (40, 16, 11), (40, 20, 15), (20, 5, 1)  # N, d and k
_ROUGHLY = 0.02  # so that rounding is not taken for a mistake with a name


@check
def principal_components(rng: Generator, function: Any) -> str:
    """`function(X, k)` gives the top k eigenvalues of Σ, and their directions, one to a row."""
    for N, d, k in _SIZES:
        data = _planted.plant(rng, N, d)
        result = call(function, data.X, k, shape=None)
        if isinstance(result, tuple | list) and any(N in shape_of(part) for part in result):
            raise Mistake(
                "rows_for_columns",
                f"You have one number for each of the {N} rows. Σ is d × d: it compares columns. "
                "`np.cov` needs `rowvar=False` for that.",
            )
        values, rows = call(function, data.X, k, shape=[(k,), (k, d)])
        overlaps = np.abs(rows @ data.directions.T)
        if close(values, data.eigenvalues[:k]) and close(overlaps, np.eye(k, d)):
            continue
        (shifted_values, _), (stretched_values, _) = (
            call(function, X, k, shape=[(k,), (k, d)]) for X in (data.X - data.mean, 2 * data.X)
        )
        if not close(np.sort(values), np.sort(shifted_values), _ROUGHLY):
            raise Mistake(
                "not_centered",
                "Moving the whole cloud changes your answer. Subtract each column's mean first.",
            )
        if close(values, stretched_values):
            raise Mistake("constant", "Your eigenvalues stay the same when X is doubled.")
        if not close(np.linalg.norm(rows, axis=1), np.ones(k), _ROUGHLY):
            raise Mistake("not_unit", "Each direction should be a row of length 1.")
        _planted.require_top_directions(rows, data)
        _refuse_eigenvalues(values, data)
    return "These are the top eigenvalues and directions. Either sign of a direction is right."


@check
def rebuild(rng: Generator, function: Any) -> str:
    """`function(X_train, X_new, k)` rebuilds X_new from the top k components of X_train."""
    try:
        for N, d, k in _SIZES:
            _require_rebuilt(rng, function, _planted.plant(rng, N, d), k)
    except Mistake:
        _require_exercise_1(function)
        raise
    return "It projects new rows on the training data's top components."


def _require_exercise_1(function: Any) -> None:
    """A function that builds on the first exercise is not to blame for that one's faults."""
    name = "principal_components"
    if not inspect.isfunction(function) or name not in function.__code__.co_names:
        return
    if not principal_components(function.__globals__.get(name)):
        raise Mistake(
            "exercise_1",
            f"Finish exercise 1 first. This function calls `{name}`, which does not pass its own "
            "check yet. Once it does, run this cell again.",
        ) from None


def _require_rebuilt(rng: Generator, function: Any, data: _planted.Planted, k: int) -> None:
    d, top = len(data.mean), data.directions[:k]
    X_new = _planted.plant(rng, d + 6, d).X
    if shape_of(call(function, data.X, X_new, k, shape=None)) == (len(X_new), k):
        raise Mistake("features", "Those are the k features. Go back to the d columns.")
    result = call(function, data.X, X_new, k, shape=X_new.shape)
    expected = (X_new - data.mean) @ top.T @ top
    if close(result, data.mean + expected):
        return
    # Before the probes below, which would take rounding for a fault in the directions.
    refuse_near_miss(result - data.mean, expected)
    _scalers.require_fitted_on_training(function, data.X, X_new, k)
    at_mean, projection = _planted.response(function, data, data.X, k, d)
    _, after_shift = _planted.response(function, data, data.X + rng.uniform(20, 60, d), k, d)
    # Rounding may flip or reorder eigenvectors, which must not pass for a turn.
    if not close(np.sort(projection.diagonal()), np.sort(after_shift.diagonal())):
        raise Mistake(
            "not_centered",
            "Your directions turn when the training cloud moves. Center before you form Σ.",
        )
    _require_top_projection(projection, data, k)
    if close(at_mean + data.mean, data.mean):
        raise Mistake("mean_not_restored", "You subtract the mean, and never add it back.")
    if not close(at_mean, data.mean):
        raise Mistake(
            "not_centered",
            "The training mean should come back unchanged. Subtract it from the new rows "
            "before you project, and add it afterwards.",
        )
    raise Mistake("wrong", "Rows far from the mean come out wrong. Do not clip or round.")


def _refuse_eigenvalues(values: Array, data: _planted.Planted) -> None:
    N, k = len(data.X), len(values)
    top = data.eigenvalues[:k]
    if close(values, top * N / (N - 1)):
        raise Mistake("n_minus_1", "Close: your Σ divides by N − 1, as `np.cov` does. Divide by N.")
    if close(values, top * N):
        raise Mistake("not_averaged", "Your eigenvalues are N times too large. Σ is a mean.")
    if any(close(values**2, top * factor) for factor in (1, N, 1 / N)):
        raise Mistake("not_squared", "An eigenvalue is a variance. Square the singular values.")
    if any(close(np.sort(values)[::-1], part) for part in (top, data.eigenvalues[-k:])):
        raise Mistake("upward", "The directions are right, but the eigenvalues still run upward.")
    refuse_near_miss(values, top)
    raise Mistake("wrong", "The directions are right. Each λ should be the variance along its v.")


def _require_top_projection(projection: Array, data: _planted.Planted, k: int) -> None:
    V, d = data.directions, len(data.mean)
    kept = V @ projection @ V.T
    top = np.diag(np.arange(d) < k)
    if close(kept, top):
        return
    if close(kept, top[::-1, ::-1]):
        raise Mistake("upward", _planted.UPWARD)
    if close(kept, np.diag(kept.diagonal() > 0.5)):
        if round(kept.trace()) != k:
            raise Mistake("count", f"You keep {round(kept.trace())} directions when k is {k}.")
        raise Mistake("order", "Those are eigenvectors, but not the top ones. `eig` does not sort.")
    # Rows of the eigenvector matrix leave this diagonal, whatever its columns' order and signs.
    for part in V[:, :k], V[:, -k:]:
        if close(np.sort(projection.diagonal()), np.sort((part**2).sum(axis=1))):
            raise _planted.rows_for_columns()
    raise Mistake(
        "wrong", "That is not the projection on v₁ … v_k. With k = d, does `X_new` come back?"
    )
