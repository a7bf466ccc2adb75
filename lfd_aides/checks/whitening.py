"""Checks for the practice in lesson 02."""

from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, _clouds, _scalers, call, check, close
from lfd_aides.checks._clouds import proportional
from lfd_aides.checks._core import alike, refuse_near_miss, shape_of


@check
def correlations(rng: Generator, function: Any) -> str:
    """`function(X)` gives the covariance matrix of the normalized X."""
    for N, d in (14, 3), (25, 4):
        A = _clouds.mixing(rng, d)
        X = _clouds.white_rows(rng, N, d) @ A + _clouds.far_mean(rng, d)
        Sigma, scales = A.T @ A, np.outer(X.std(axis=0), X.std(axis=0))
        if shape_of(call(function, X, shape=None)) == (N, N):
            raise Mistake(
                "rows_for_columns",
                "You have N × N numbers, one for each pair of rows. We want pairs of columns.",
            )
        R, lifted, moved = (
            call(function, X + shift, shape=(d, d)) for shift in (0, 9, 9.0 * np.arange(d))
        )
        if alike(R, Sigma / scales):
            continue
        refuse_near_miss(R, Sigma / scales)  # before a guard can be taken for a wrong factor
        if not close(R, lifted):
            raise Mistake("not_centered", "Shifting the data changes your matrix. Center first.")
        if not close(R, moved):
            raise Mistake(
                "rows_for_columns",
                "Each column needs its own mean and σ, taken down the rows: which `axis` is that?",
            )
        if any(alike(R, Sigma / scales * ratio) for ratio in (N / (N - 1), (N - 1) / N)):
            raise Mistake(
                "n_minus_1",
                "Close, but your diagonal is not quite 1. One of your steps divides by N − 1, as "
                "`np.cov` does by default. Here every variance divides by N.",
            )
        if proportional(R, Sigma / scales):
            raise Mistake("not_averaged", "Right but for a factor. Average over the N rows.")
        if proportional(R, Sigma / scales**2):
            raise Mistake("variance_for_sigma", "You divide by the variance. σ is its square root.")
        if proportional(R, Sigma):
            raise Mistake("not_normalized", "That is the covariance of X itself. Normalize first.")
        raise Mistake("wrong", "Entry (i, j) should be the mean of zᵢzⱼ, so the diagonal is all 1.")
    return "Ones on the diagonal, and the correlations off it."


@check
def whiten(rng: Generator, function: Any) -> str:
    """`function(X_train, X_new)` whitens X_new with the mean and Σ of X_train. Any root will do."""
    symmetric, gap = True, 0.0
    for N, d in (15, 3), (24, 4):
        A, mean = _clouds.mixing(rng, d), _clouds.far_mean(rng, d)
        X, X_new = _clouds.white_rows(rng, N, d) @ A + mean, rng.normal(size=(10, d)) @ A + mean
        Z = call(function, X, X, shape=X.shape, if_nan=_clouds.NAN_FROM_ROOT)
        W = np.linalg.lstsq(X - mean, Z, rcond=None)[0]
        result = np.vstack([Z, call(function, X, X_new, shape=X_new.shape)])
        # Of all the matrices that whiten, the one nearest to the student's.
        P, _, Qt = np.linalg.svd(A @ W)
        expected = (np.vstack([X, X_new]) - mean) @ np.linalg.solve(A, P @ Qt)
        if not alike(result, expected):
            _scalers.require_fitted_on_training(function, X, X_new)
            _refuse_known_slip(W, A.T @ A, N)
            refuse_near_miss(result, expected)
            _require_centering(function, X, Z)
            raise _why_not_white(W, A.T @ A)
        symmetric &= alike(W, W.T)
        gap = max(gap, np.abs(Z.T @ Z / N - np.eye(d)).max())
    root = "the lecture's symmetric one" if symmetric else "the lecture's, turned or mirrored"
    guard = (
        f" It misses I by {gap:.0e}, as when a small constant guards the division. That is "
        "harmless here, but not on data with a variance as small as the constant."
    )
    return (
        f"ZᵀZ/N = I on the training rows, and new rows get the same Φ. Your root is {root}."
        + guard * bool(gap > 1e-9)
    )


def _refuse_known_slip(W: Array, Sigma: Array, N: int) -> None:
    """The two small errors that have a name. W is the matrix that multiplies centered rows."""
    reached = W.T @ Sigma @ W
    if alike(reached, np.eye(len(W)) * (N - 1) / N):
        raise Mistake(
            "n_minus_1",
            "Close: your Σ divides by N − 1, as `np.cov` does by default. Here it divides by N.",
        )
    divisors, spreads = 1 / np.linalg.svd(W, compute_uv=False), np.linalg.eigvalsh(Sigma) ** 0.5
    for power, what in (2, "variance λ"), (1, "spread √λ"):
        added = divisors**power - spreads**power
        if added.min() > 5e-5 and np.ptp(added) < 1e-3 * added.min():
            raise Mistake(
                "guard",
                f"Nearly right: you add a constant, {added.mean():.2g}, to each {what} before you "
                "divide. That whitens gently, so ZᵀZ/N falls short of I. Leave it out here.",
            )


def _require_centering(function: Any, X: Array, Z: Array) -> None:
    # Lengths are compared, because a right answer may turn or mirror the cloud as it likes.
    lifted = call(function, X + 9, X + 9, shape=X.shape)
    lengths, lifted_lengths = np.linalg.norm([Z, lifted], axis=2)
    has_mean_0 = close(Z + Z.mean(axis=0), Z)
    if close(lengths, lifted_lengths):
        if not has_mean_0:
            raise Mistake(
                "rows_for_columns",
                "The training rows should end with mean 0 in each column. Each column needs its "
                "own mean, taken down the rows: which `axis` is that?",
            )
    elif has_mean_0:
        raise Mistake("not_centered", "XᵀX/N is the covariance only if X is centered first.")
    else:
        raise Mistake("not_centered", "Subtract the training mean from the rows that you return.")


def _why_not_white(W: Array, Sigma: Array) -> Mistake:
    identity, reached = np.eye(len(W)), W.T @ Sigma @ W
    stretches, variances = np.linalg.svd(W, compute_uv=False), np.linalg.eigvalsh(Sigma)
    if alike(reached, identity):
        return Mistake("wrong", "The training rows come out white, but new rows get another Φ.")
    if proportional(reached, identity):
        return Mistake("not_averaged", "Round, but of the wrong size. Σ is a mean over the N rows.")
    if any(proportional(W, root) for root in _clouds.entrywise_inverse_roots(Sigma)):
        return Mistake(
            "elementwise_root",
            "You take the root of each entry of Σ. The root of a matrix takes the roots of its "
            "eigenvalues, and keeps its eigenvectors.",
        )
    if proportional(stretches, 1 / variances):
        return Mistake(
            "variance_for_sigma",
            "You divide each direction by its variance λ, so the wide ones end up thin. Its "
            "spread is the square root.",
        )
    if proportional(stretches, variances[::-1] ** 0.5):
        return Mistake("not_inverted", "You multiply each direction by its spread. Divide by it.")
    if proportional(stretches, variances**-0.5):
        return Mistake(
            "rows_for_columns",
            "You stretch by the right amounts, along the wrong directions. Check your transposes: "
            "the inputs are the rows of X, but the eigenvectors are the columns of V.",
        )
    if close(W, np.diag(np.diag(W))):
        return Mistake(
            "still_correlated",
            "You treat each column alone, which leaves the correlations. Use all of Σ.",
        )
    return Mistake("wrong", "ZᵀZ/N is not I on the training rows. Print it, and your Σ as well.")
