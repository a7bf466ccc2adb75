"""Estimate E_out as E_in plus a penalty: the optimism that the learner shows on random targets.

Every penalty here is in the unit of E_in, ready to be added to it. Each suits noisy targets, and
is pessimistic when y is mostly signal or when the learner can fit anything, as 1-NN can.
"""

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from lfd_aides._numerics.ridge import hat_factor
from lfd_aides._numerics.search import number_the_classes
from lfd_aides._validation import Array, as_labels, as_matrix, as_targets, require_count
from lfd_aides._validation.estimators import fitted_copy, kind_of

__all__ = [
    "effective_dimension",
    "permutation_penalty",
    "rademacher_penalty",
    "ridge_permutation_penalty",
    "ridge_rademacher_penalty",
    "vc_factor",
]

Loss = Literal["squared", "zero_one"]


def rademacher_penalty(
    learner: Any,
    X: Any,
    y: ArrayLike,
    *,
    draws: int = 100,
    seed: int | None = 0,
    loss: Loss | None = None,
) -> float:
    """The mean optimism of `draws` copies of the learner, each fitted on X and random signs r.

    With two classes, one draw is ½ − E_in on the signs. In regression it is (2/N) Σ rₙ·g(xₙ),
    times the variance of y. The other arguments are those of `permutation_penalty`.
    """
    y, loss = _targets(learner, X, y, loss)
    if loss == "zero_one" and y.max() > 1:
        raise ValueError(
            f"y has {y.max() + 1} classes, but random signs stand for two. "
            "Use permutation_penalty, which takes any number."
        )
    require_count("draws", draws)
    rng = np.random.default_rng(seed)
    gaps = []
    for _ in range(draws):
        r = rng.choice([-1, 1], len(y))
        if loss == "squared":
            gaps.append(2 * y.var() * np.mean(r * _regress(learner, X, r.astype(float))))
        else:
            gaps.append(0.5 - np.mean(_classify(learner, X, r) != r))
    return float(np.mean(gaps))


def permutation_penalty(
    learner: Any,
    X: Any,
    y: ArrayLike,
    *,
    draws: int = 100,
    seed: int | None = 0,
    loss: Loss | None = None,
) -> float:
    """The mean optimism of `draws` copies of the learner, each fitted on X and a shuffle of y.

    In regression one draw is (2/N) Σ (y_πₙ − ȳ)·g(xₙ). In classification it is g's error on labels
    drawn afresh from y, less its error on the shuffle: (1/2N) Σ (y_πₙ − ȳ)·g(xₙ) for ±1 classes.

    `learner` has `fit` and `predict`, gets X as given, and is not changed. `loss` is "squared" or
    "zero_one", and a scikit-learn regressor or classifier needs none. Compare models under one
    `seed`, so that all face the same shuffles. A learner's own randomness needs its own seed.
    """
    y, loss = _targets(learner, X, y, loss)
    require_count("draws", draws)
    rng = np.random.default_rng(seed)
    gaps = []
    for _ in range(draws):
        shuffled = rng.permutation(y)
        if loss == "squared":
            g = _regress(learner, X, shuffled)
            # The y − ȳ add up to 0, so centering g only stops an offset from magnifying rounding.
            gaps.append(2 * np.mean((shuffled - y.mean()) * (g - g.mean())))
        else:
            g = _classify(learner, X, shuffled)
            right_by_chance = np.bincount(y)[g] / len(y)
            gaps.append(np.mean(g == shuffled) - right_by_chance.mean())
    return float(np.mean(gaps))


def effective_dimension(Z: ArrayLike, lam: float = 0.0) -> float:
    """d_eff = tr H, with H = Z(ZᵀZ + lam·I)⁻¹Zᵀ. At lam = 0 it is the number of columns."""
    return float(np.sum(hat_factor(Z, lam) ** 2))


def ridge_rademacher_penalty(Z: ArrayLike, y: ArrayLike, lam: float = 0.0) -> float:
    """The exact mean over all signs: 2·tr(H)/N, times the variance of y. Z is used as given."""
    Z = as_matrix(Z, "Z")
    y = as_targets(y, len(Z))
    _require_two_rows(len(y))
    return float(2 * y.var() * effective_dimension(Z, lam) / len(y))


def ridge_permutation_penalty(Z: ArrayLike, y: ArrayLike, lam: float = 0.0) -> float:
    """The exact mean over all shuffles of y: (2σ̂²/N)·(tr H − 1ᵀH1/N).

    H = Z(ZᵀZ + lam·I)⁻¹Zᵀ, and σ̂² is the variance of y over N − 1. Z is used as given: for an
    intercept, include a column of ones.
    """
    Z = as_matrix(Z, "Z")
    y = as_targets(y, len(Z))
    _require_two_rows(len(y))
    F = hat_factor(Z, lam)
    # With H = FFᵀ, the bracket is N times the summed variance of F's columns, and never negative.
    return float(2 * y.var(ddof=1) * F.var(axis=0).sum())


def vc_factor(N: int, d_eff: ArrayLike) -> Any:
    """What VC theory multiplies a squared E_in by, for one d_eff or an array of them.

    With p = N/d_eff it is √p / (√p − √(1 + ln p + ln N/(2·d_eff))). It is infinite where the bound
    says nothing: when that denominator is not positive, and when d_eff ≥ N.
    """
    require_count("N", N)
    d = as_matrix(np.reshape(d_eff, (-1, 1)), "d_eff").reshape(np.shape(d_eff))
    if np.any(d <= 0):
        raise ValueError("d_eff must be positive. Give the number of weights, or tr H.")
    share = np.minimum(d / N, 1)  # 1/p; past 1 the formula would turn finite again
    margin = 1 - np.sqrt(share * (1 - np.log(share)) + math.log(N) / (2 * N))
    return np.divide(1, margin, out=np.full(d.shape, np.inf), where=margin > 0)[()]


def _targets(learner: Any, X: Any, y: ArrayLike, loss: Loss | None) -> tuple[Array, Loss]:
    """y as real numbers, or as class numbers from 0, and the loss that goes with it."""
    kind = kind_of(learner)
    if loss is None and kind in ("classifier", "regressor"):
        loss = "zero_one" if kind == "classifier" else "squared"
    if loss not in ("squared", "zero_one"):
        raise ValueError(
            f"loss = {loss!r} does not say how to score this learner. "
            "Pass loss='squared' for regression, or loss='zero_one' for classification."
        )
    if np.ma.is_masked(X):  # the learner would never see the mask
        raise ValueError("X has a missing value under a mask. Drop such rows, or fill the gaps.")
    N = X.shape[0] if hasattr(X, "shape") else len(X)
    _require_two_rows(N)
    if loss == "squared":
        return as_targets(y, N), loss
    # Sorted as the learner sorts them, since it may break ties by that order.
    classes, numbers = number_the_classes(as_labels(y, N))
    if len(classes) < 2:
        raise ValueError("y has only one class, so there is nothing to learn. Check the labels.")
    return numbers, loss


def _refit(learner: Any, X: Any, targets: Array) -> Array:
    g = np.asarray(fitted_copy(learner, X, targets.copy()).predict(X))
    if g.shape not in (targets.shape, (len(targets), 1)):
        raise ValueError(f"The learner's predictions have shape {g.shape}. Give one for each row.")
    return g.ravel()


def _regress(learner: Any, X: Any, targets: Array) -> Array:
    return as_matrix(_refit(learner, X, targets)[:, None], "The learner's prediction")[:, 0]


def _classify(learner: Any, X: Any, labels: Array) -> Array:
    if np.ptp(labels) == 0:
        return labels  # a few signs can all agree, and many learners refuse to fit one class
    g = _refit(learner, X, labels)
    if not np.isin(g, labels).all():
        raise ValueError(
            "The learner predicts values that are not among the labels it was fitted on. "
            "Use a classifier that takes any labels, or loss='squared'."
        )
    return g.astype(int)


def _require_two_rows(N: int) -> None:
    if N < 2:
        raise ValueError(f"A penalty needs y to vary, and N = {N} is too few. Give 2 rows or more.")
