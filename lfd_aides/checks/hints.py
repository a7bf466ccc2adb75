"""Checks for the practice in lesson 07."""

from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, call, check, close
from lfd_aides.checks._core import refuse_near_miss


@check
def monotonicity_error(rng: Generator, function: Any) -> str:
    """`function(h, X, X_raised)` is the mean square of the falls in h, with a rise counted as 0."""
    for M, falling in (12, 5), (25, 9):
        X = rng.uniform([20, 30], [60, 300], (M, 2))
        X_raised = X + np.array([0, 1]) * rng.uniform(5, 40, (M, 1))
        # The score falls with income below this age, and rises above it.
        age = np.sort(X[:, 0])[falling - 1 : falling + 1].mean()

        def h(X: Array, age: float = age) -> Array:
            return (X[..., 0] - age) * X[..., 1] / 100

        error = call(function, h, X, X_raised, shape=())
        gaps = h(X) - h(X_raised)
        falls, rises = gaps[gaps > 0], gaps[gaps < 0]
        if close(error, falls @ falls / M):
            continue
        if close(error, np.mean(gaps**2)):
            raise Mistake(
                "both_ways", "You charge for a rise too, as for an invariance. Only a fall counts."
            )
        if close(error, rises @ rises / M):
            raise Mistake("reversed", "You charge when a raise lifts the score. Turn it round.")
        if close(error, np.mean(falls**2)):
            raise Mistake(
                "only_violations", "You average over the falls alone. Average over all M pairs."
            )
        if close(error, falls @ falls):
            raise Mistake("sum", "That is a sum, which grows with M. Take the mean.")
        if close(error, falls.sum() / M):
            raise Mistake("not_squared", "That is the mean fall. Square each fall first.")
        if close(error, falling / M) or close(error, falling):
            raise Mistake("count", "You count the falls. E_hint also minds how large they are.")
        refuse_near_miss(error, falls @ falls / M)
        raise Mistake("wrong", "Go pair by pair: the fall, or 0 for a rise; its square; the mean.")
    return "It charges for each fall by its square, and for no rise."


@check
def fit_odd(rng: Generator, function: Any) -> str:
    """`function(Z, y, V, V_mirror, lam)` minimizes E_in + lam·(mean of (h(x) + h(−x))²)."""
    for N, M, d in (14, 9, 4), (11, 23, 5):
        Z, V, V_mirror = (rng.normal(0.5, 1, (rows, d)) for rows in (N, M, M))
        y, lam = rng.normal(1, 1, N), rng.uniform(3, 5)
        w = call(function, Z, y, V, V_mirror, lam, shape=(d,))
        # At the minimum, the pull of the data is λ times the pull of the hint.
        data = Z.T @ (y - Z @ w) / N
        odd, even = (D.T @ D @ w / M for D in (V + V_mirror, V - V_mirror))
        if close(data, lam * odd):
            continue
        if close(Z.T @ Z @ w, Z.T @ y):
            raise Mistake("no_hint", "That is plain least squares. The hint has no say in it.")
        if close(data, lam * even):
            raise Mistake(
                "even", "That pushes h(x) toward h(−x), which makes it even. We want it odd."
            )
        if close(data, lam * w) or close(data, lam * w / N):
            raise Mistake("weight_decay", "That is weight decay. Penalize the virtual examples.")
        if any(close(data, lam * factor * odd) for factor in (M, M / N, 1 / N)):
            raise Mistake(
                "sums", "Both errors are means: E_in over N examples, and E_hint over M pairs."
            )
        if close(data, odd) or close(data, lam**2 * odd):
            raise Mistake("strength", "The hint is right, but its strength is not `lam`.")
        if close(Z.T @ y - Z.T @ Z @ w / N, lam * odd):
            raise Mistake("too_large", "Your weights are N times too large. Look at Zᵀy.")
        D = V + V_mirror
        refuse_near_miss(w, np.linalg.solve(Z.T @ Z / N + lam * D.T @ D / M, Z.T @ y / N))
        raise Mistake(
            "wrong", "The gradient of E_in + λ·E_hint is not zero at your w. What is a row of D?"
        )
    return "The gradient of E_in + λ·E_hint is zero at your weights."
