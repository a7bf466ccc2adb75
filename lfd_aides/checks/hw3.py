"""Data and checks for homework 3. They test properties, and hold no solution."""

from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, _planted, _scalers, call, check, form_check, number, variant
from lfd_aides.checks._core import alike, bug_hunt, is_among, shape_of


def my_marks(student_id: str) -> Array:
    """(midterm, final) for a made-up class of the student's own."""
    rng = variant(student_id, "hw3 marks")
    return (_tilted_cloud(rng, rng.uniform(20, 70)) + [60, 55]).round(1)


def my_variances(student_id: str) -> dict[int, float]:
    """The variance of another class's marks, along v at 0°, 45° and 90°."""
    rng, angles = variant(student_id, "hw3 variances"), [0, 45, 90]
    # Well away from the three readings, so that none of them is close to the answer.
    marks = _tilted_cloud(rng, rng.uniform(15, 30) + rng.choice([0, 45]))
    return dict(zip(angles, _variances(marks, angles).round(3).tolist(), strict=True))


def my_triangles(student_id: str) -> Array:
    """The three angles of 30 triangles, each measured with an error of a few degrees."""
    rng = variant(student_id, "hw3 triangles")
    return (180 * rng.dirichlet([9, 9, 9], 30) + rng.normal(0, 3, (30, 3))).round(1)


@form_check
def check_least_error(rng: Generator, answer: Any, student_id: str) -> str:
    error = number(answer)
    marks, angles = my_marks(student_id), np.arange(0, 180, 5)
    variances = _variances(marks, angles)
    # The variance at one stop is the error a quarter turn away, so only size can tell them apart.
    is_reading = is_among(error, variances, 0.006)
    if is_reading and error > variances.mean():
        raise Mistake(
            "gave_variance",
            "That is over half the total. Did you copy the variance, or turn v across the cloud?",
        )
    if is_reading:
        return "That is one of your figure's readings."
    if error in angles:
        raise Mistake("gave_angle", "That looks like the angle. Report the error at that angle.")
    raise Mistake("wrong", "Your figure shows that error at no angle. Copy both decimals.")


@check
def check_hidden_law(rng: Generator, function: Any, c: float = 1) -> str:
    def law(X: Array) -> tuple[Array, Array]:
        """The function gets X with its first column c times as large. Its law, as one about X."""
        stretch = np.r_[c, np.ones(X.shape[1] - 1)]
        w, b = call(function, X * stretch, shape=[stretch.shape, ()])
        growth = np.linalg.norm(w * stretch) / np.linalg.norm(w)
        return w * stretch / growth, b / growth

    for N, d in (30, 5), (25, 9), (40, 14):
        data, other = _planted.plant(rng, N, d), _planted.plant(rng, N, d)
        (w, b), (w_centered, _), (w_other, _) = map(law, (data.X, data.X - data.mean, other.X))
        if alike(w, w_other):
            raise Mistake("constant", "Your w is the same for different data.")
        if not alike(np.linalg.norm(w), 1):
            raise Mistake("not_unit", "w should have length 1, or shrinking it would fake a fit.")
        if not alike(np.sort(np.abs(w)), np.sort(np.abs(w_centered))):
            raise Mistake("not_centered", "Moving the whole cloud turns your w. Center first.")
        miss = np.var(data.X @ w)
        if alike(miss, data.eigenvalues.max()):
            raise Mistake(
                "top_component",
                "Along your w the rows vary most. A law is a combination that hardly varies.",
            )
        if not alike(miss, data.eigenvalues.min()):
            if _planted.is_row_of_eigenvectors(w, data):
                raise _planted.rows_for_columns()
            if any(alike(miss, eigenvalue) for eigenvalue in data.eigenvalues):
                raise Mistake("order", "Another eigenvector fits better. `eig` does not sort.")
            units = f" Divide column 0 by {c:g}, and turn w back into the old units." * (c != 1)
            raise Mistake("wrong", f"Another w fits better. The least miss is wᵀΣw.{units}")
        if not alike(np.mean((data.X @ w - b) ** 2), miss):
            raise Mistake(
                "offset", "Your w is right, but another b fits better. What do the misses average?"
            )
    return "No other law fits these data better. Either sign of (w, b) is right."


@check
def check_complete(rng: Generator, function: Any, p: float) -> str:
    """The function must find the fewest components that keep p percent of the variance."""
    for N, d, known, k in (30, 9, 6, 2), (40, 12, 7, 4), (40, 20, 17, 12):
        data = _planted.plant(rng, N, d, (k, p / 100 + 0.003))
        shape = (d + 8, d - known)
        # These rows lie exactly on the top k components, so their known part gives them away.
        Z = rng.normal(0, 3, (shape[0], k))
        whole, lowest = data.mean + Z @ data.directions[:k], data.mean + Z @ data.directions[-k:]
        start, rest = np.hsplit(whole, [known])
        if shape_of(call(function, data.X, start, shape=None)) == whole.shape:
            raise Mistake("whole_rows", "Return only the columns that were missing.")
        _scalers.require_fitted_on_training(function, data.X, start, row=shape[1:])
        guess = call(function, data.X, start, shape=shape)
        if alike(guess, rest):
            continue
        if alike(guess + data.mean[known:], rest):
            raise Mistake("mean_not_restored", "You subtract the mean, and never add it back.")
        at_origin = call(function, data.X - data.mean, start - data.mean[:known], shape=shape)
        at_mean = call(function, data.X, np.tile(data.mean[:known], (shape[0], 1)), shape=shape)
        if alike(at_origin + data.mean[known:], rest) or not alike(at_mean[0], data.mean[known:]):
            raise Mistake(
                "not_centered",
                "Moving all rows should move your guess with them. Subtract the training mean "
                "from both arrays, and add it back at the end.",
            )
        if alike(call(function, data.X, lowest[:, :known], shape=shape), lowest[:, known:]):
            raise Mistake("upward", _planted.UPWARD)
        overlap = data.directions[:k, :known].T @ data.directions[:k, known:]
        if alike(guess - data.mean[known:], (start - data.mean[:known]) @ overlap):
            raise Mistake(
                "dot_products",
                "You find z by dot products. Cut down to the known columns, the directions are "
                "no longer orthonormal, so z needs a least-squares fit.",
            )
        raise Mistake(
            "wrong",
            "A row that lies exactly on the top k components should be completed exactly. Are "
            "your directions the top k, sorted, and taken from the columns of `eigh`'s result? "
            "Is k the fewest that keep enough of the variance?",
        )
    return "It completes rows that lie on the top k components exactly."


@bug_hunt
def check_unit_features(rng: Generator, function: Any) -> str:
    for N, d, k in (20, 7, 3), (30, 12, 5):
        data, X_new = _planted.plant(rng, N, d), _planted.plant(rng, d + 6, d).X
        _scalers.require_fitted_on_training(function, data.X, X_new, k, row=(k,))
        at_mean, weights = _planted.response(function, data, data.X, k, k)
        _, after_shift = _planted.response(function, data, data.X + rng.uniform(20, 60, d), k, k)
        if not alike(at_mean + 1, np.ones(k)) or not alike(np.abs(weights), np.abs(after_shift)):
            raise Mistake(
                "not_centered",
                "Subtract the training mean, both to form Σ and from the new rows.",
            )
        _planted.require_top_directions((weights / np.linalg.norm(weights, axis=0)).T, data)
        variances = call(function, data.X, data.X, k, shape=(N, k)).var(axis=0)
        if alike(variances * N / (N - 1), np.ones(k)):
            raise Mistake("n_minus_1", "Close: the variances are just under 1. Divide by what?")
        if alike(variances * data.eigenvalues[:k], np.ones(k)):
            raise Mistake("variance_for_sigma", "You divide by λ, a variance. You need a spread.")
        if not alike(variances, np.ones(k)):
            raise Mistake(
                "wrong_scale",
                "The directions are right, but the training features do not have variance 1. Is "
                "each one divided by the root of its own eigenvalue?",
            )
    return "The top components, each with mean 0 and variance 1 on the training rows."


def _tilted_cloud(rng: Generator, degrees: float) -> Array:
    """Sixty points whose long axis lies at exactly this angle."""
    Z = np.linalg.qr(np.column_stack([np.ones(60), rng.uniform(-1, 1, (60, 2))]))[0][:, 1:]
    spreads = np.sqrt(60 * rng.uniform([100, 10], [400, 45]))
    return Z * spreads @ _unit([degrees, degrees + 90])


def _unit(degrees: Any) -> Array:
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def _variances(X: Array, degrees: Any) -> Array:
    return (X @ _unit(degrees).T).var(axis=0)
