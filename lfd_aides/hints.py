"""Hints: what is known about f before the data, turned into something a learner can use.

A virtual example is a pair of inputs (x, x′) with no label. Under an invariance f(x′) = f(x), and
under monotonicity f(x′) ≥ f(x). For a linear model h(x) = wᵀz, each pair is one row z − z′ of a
matrix D, so that Dw holds every h(x) − h(x′). Z is used as given, with no column of ones added.
"""

from collections.abc import Callable, Sequence
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import interpn
from sklearn.base import MetaEstimatorMixin
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if

from lfd_aides._numerics.ridge import penalized_least_squares
from lfd_aides._validation import Array, as_labels, as_matrix, as_number
from lfd_aides._validation.estimators import Wrapper, fitted_copy

__all__ = [
    "LabelledCopies",
    "fit_invariant",
    "fit_monotone",
    "invariance_error",
    "monotonicity_error",
    "rotate",
    "shift",
]

_MOST_STEPS = 500


def invariance_error(h: Callable[[Array], Any], X: ArrayLike, X_moved: ArrayLike) -> float:
    """E_hint: the mean of (h(x) − h(x′))², with x a row of X and x′ the same row of X_moved.

    h is any function of a table of inputs, such as a fitted model's `predict` or
    `decision_function`. If it gives several numbers to a row, the mean runs over them too.
    """
    return float(np.mean(_drops(h, X, X_moved) ** 2))


def monotonicity_error(h: Callable[[Array], Any], X: ArrayLike, X_moved: ArrayLike) -> float:
    """Like `invariance_error`, but a pair with h(x′) ≥ h(x) counts as 0."""
    return float(np.mean(np.maximum(_drops(h, X, X_moved), 0) ** 2))


def fit_invariant(
    Z: ArrayLike, y: ArrayLike, D: ArrayLike, lam: float = 1.0, decay: float = 0.0
) -> Array:
    """The w that minimizes E_in + lam·E_hint + decay·wᵀw, where E_hint is the mean of (Dw)².

    E_in is the mean of (Zw − y)². For M rows of D, w = (ZᵀZ/N + lam·DᵀD/M + decay·I)⁻¹ Zᵀy/N.
    If y has several columns, w has one for each.
    """
    Z, y, D = _problem(Z, y, D, lam, decay)
    return penalized_least_squares(Z, y, D, decay)


def fit_monotone(
    Z: ArrayLike,
    y: ArrayLike,
    D: ArrayLike,
    lam: float = 1.0,
    decay: float = 0.0,
    start: ArrayLike | None = None,
) -> Array:
    """The w that minimizes E_in + lam·E_hint + decay·wᵀw, where E_hint is the mean of max(Dw, 0)².

    A row of D is z − z′, and x′ is the input that should score at least as high. The hint is a
    penalty on those pairs: it makes a violation small, and does not forbid one. Z and the decay
    must settle w by themselves, since a pair that is in order has no say.

    `start` is a first guess at w, such as the fit at a nearby lam. It only saves time.
    """
    Z, y, D = _problem(Z, y, D, lam, decay)
    if y.ndim != 1:
        raise ValueError(
            f"y has shape {y.shape}. Give one number per row: fit one score at a time."
        )
    w = np.zeros(Z.shape[1]) if start is None else _numbers(start, Z.shape[1], "start").copy()
    if w.ndim != 1:
        raise ValueError(f"start has shape {w.shape}. Give one weight for each column of Z.")

    def objective(w: Array) -> float:
        return np.mean((Z @ w - y) ** 2) + np.sum(np.maximum(D @ w, 0) ** 2) + decay * w @ w

    # Newton's method: treat the pairs that are now out of order as an invariance, and solve.
    for _ in range(_MOST_STEPS):
        violated = D @ w > 0
        goal = penalized_least_squares(Z, y, D[violated], decay)
        if np.array_equal(D @ goal > 0, violated):
            return goal
        # Whole steps can go round in a circle, so halve the step until it helps.
        before = objective(w)
        steps = (w + (goal - w) / 2**n for n in range(50))
        better = next((step for step in steps if objective(step) < before), None)
        if better is None:  # the minimum, to within rounding
            return w
        w = better
    raise ValueError(f"The fit did not settle in {_MOST_STEPS} steps. Lower lam, or raise decay.")


class LabelledCopies(MetaEstimatorMixin, Wrapper):
    """Any learner, trained on the data and on one moved copy of it for each function in `moves`.

    The learner needs only `fit` and `predict`.
    A move takes a table of inputs and returns one of the same shape, and a copy keeps its
    original's label. The copies are made inside `fit`, so cross-validation never trains on a
    copy of a row that it holds out. `learner_` is the fitted learner.
    """

    def __init__(self, learner: Any, moves: Sequence[Callable[[Array], ArrayLike]]) -> None:
        self.learner = learner
        self.moves = moves

    def _fit(self, X: Array, y: ArrayLike) -> None:
        y = as_labels(y, len(X))
        if not isinstance(self.moves, Sequence) or not all(map(callable, self.moves)):
            raise ValueError("moves must be a list of functions, such as [lambda X: -X].")
        copies = [_partners(X, move(X.copy()), "A move's result") for move in self.moves]
        labels = np.tile(y, 1 + len(copies))
        self.learner_ = fitted_copy(self.learner, np.vstack([X, *copies]), labels)

    @available_if(lambda self: hasattr(self.learner, "score"))
    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        X = self._new_inputs(X)
        return self.learner_.score(X, y)

    @property
    def classes_(self) -> Array:
        return self.learner_.classes_

    def __sklearn_tags__(self) -> Any:
        # So that cross-validation stratifies for a classifier, as it would without the copies.
        tags = super().__sklearn_tags__()
        if hasattr(self.learner, "__sklearn_tags__"):
            for name in "estimator_type", "classifier_tags", "regressor_tags", "target_tags":
                setattr(tags, name, getattr(get_tags(self.learner), name))
        return tags


def rotate(X: ArrayLike, degrees: float, paper: float = -1.0) -> Array:
    """Each row of X, a square image, turned counterclockwise about its center.

    `paper` is the value of a blank pixel, and fills whatever comes in from outside the image.
    """
    turn = np.exp(1j * np.radians(as_number("degrees", degrees, "one finite angle")))
    return _resampled(X, lambda place: place * turn, paper)


def shift(X: ArrayLike, right: float = 0.0, down: float = 0.0, paper: float = -1.0) -> Array:
    """Each row of X, a square image, moved by some pixels. Negative means left, or up."""
    right = as_number("right", right, "a number of pixels")
    down = as_number("down", down, "a number of pixels")
    return _resampled(X, lambda place: place - complex(right, down), paper)


def _resampled(X: ArrayLike, source: Callable[[Array], Array], paper: float) -> Array:
    """New images, whose pixel at a place has the old image's value at `source(place)`.

    A place is the complex number column + i·row, counted from the center.
    """
    X, paper = as_matrix(X), as_number("paper", paper, "the value of a blank pixel")
    side = isqrt(X.shape[1])
    if side**2 != X.shape[1]:
        raise ValueError(
            f"X has {X.shape[1]} columns, which is not a square number. Give each square image "
            "as one row, such as 256 pixels for 16 × 16."
        )
    framed = np.pad(X.T.reshape(side, side, -1), [(1, 1), (1, 1), (0, 0)], constant_values=paper)
    ticks = np.arange(-1, side + 1) - (side - 1) / 2
    at = source(np.ravel(ticks[1:-1] + 1j * ticks[1:-1, None]))
    # Rounded, so that a quarter turn lands exactly on the pixels.
    rows_and_columns = np.c_[at.imag, at.real].clip(ticks[0], ticks[-1]).round(10)
    return interpn((ticks, ticks), framed, rows_and_columns).T.copy()


def _drops(h: Callable[[Array], Any], X: ArrayLike, X_moved: ArrayLike) -> Array:
    """h(x) − h(x′) for each pair."""
    if not callable(h):
        raise ValueError("h must be a function. For a fitted model, pass its predict method.")
    N = len(_partners(as_matrix(X), X_moved, "X_moved"))
    # A model that was fitted on a data frame expects its column names.
    tables: list[Any] = [T if hasattr(T, "columns") else np.array(T, float) for T in (X, X_moved)]
    before, after = (_numbers(h(table.copy()), N, "The result of h") for table in tables)
    return before - after


def _partners(X: Array, moved: ArrayLike, name: str) -> Array:
    moved = as_matrix(moved, name)
    if moved.shape != X.shape:
        raise ValueError(
            f"{name} has shape {moved.shape}, but X has shape {X.shape}. Give one moved input "
            "for each row of X."
        )
    return moved


def _numbers(values: Any, N: int, name: str) -> Array:
    """One number, or one row of numbers, in each of N rows."""
    values = np.asanyarray(values)
    if values.shape[:1] != (N,):
        raise ValueError(f"{name} has shape {values.shape}. Give it {N} rows, to match the inputs.")
    table = as_matrix(values[:, None] if values.ndim == 1 else values, name)
    return table.reshape(values.shape)


def _problem(
    Z: ArrayLike, y: ArrayLike, D: ArrayLike, lam: float, decay: float
) -> tuple[Array, Array, Array]:
    """Z, y and D, checked. D is scaled so that lam·E_hint is a plain sum of squares."""
    Z, D = as_matrix(Z, "Z"), as_matrix(D, "D")
    if D.shape[1] != Z.shape[1]:
        raise ValueError(
            f"D has {D.shape[1]} columns but Z has {Z.shape[1]}. Each row of D is z − z′, so send "
            "both inputs of a pair through the transform that made Z."
        )
    for name, strength in ("lam", lam), ("decay", decay):
        as_number(name, strength, "one finite number, 0 or more", 0)
    return Z, _numbers(y, len(Z), "y"), np.sqrt(lam / len(D)) * D
