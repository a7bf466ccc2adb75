"""Data and checks for homework 2. They test properties and planted data, and hold no solution."""

from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, _clouds, _scalers, call, check, form_check, number, variant
from lfd_aides.checks._clouds import proportional
from lfd_aides.checks._core import alike, bug_hunt, is_among, shape_of
from lfd_aides.figures import Slider

_CORRELATIONS = np.array(Slider.linear_stops(-0.95, 0.95, 0.05))


def my_point(student_id: str) -> Array:
    """A new point for `three_steps`, in σ from the mean. It goes against a positive trend."""
    rng = variant(student_id, "hw2 point")
    while True:
        point = rng.uniform([-0.7, 0.4], [-0.4, 0.7]).round(3)
        readings = _readings(point)
        # No reading may be so near the circle that being outside is a matter of opinion.
        if np.abs(readings - 2).min() > 0.02:
            return point


def my_covariance(student_id: str) -> Array:
    """The nearly singular Σ of two sensors."""
    rng = variant(student_id, "hw2 covariance")
    first, second = rng.uniform([2, 5], [4.5, 9]).round(1)
    across = np.round(rng.uniform(0.95, 0.995) * np.sqrt(first * second), 2)
    return np.array([[first, across], [across, second]])


@form_check
def check_first_outside(rng: Generator, answer: Any, student_id: str) -> str:
    distance, point = number(answer), my_point(student_id)
    if np.any(np.isclose(_CORRELATIONS, distance)):
        raise Mistake("gave_correlation", "That looks like the correlation. Report the distance.")
    if distance <= 2:
        raise Mistake(
            "inside", "That is not more than 2. Is the first slider all the way at whitened?"
        )
    if is_among(distance, _readings(point), 0.0011):
        return "That is one of your figure's readings."
    raise Mistake(
        "wrong",
        "Your whitened figure shows that distance at no correlation. Copy all three decimals.",
    )


@form_check
def check_largest_gain(rng: Generator, answer: Any, student_id: str) -> None:
    gain = number(answer)
    if not 1e-9 < gain < 1e9:
        raise Mistake(
            "not_a_gain", "A ratio of two lengths is a positive number, neither 0 nor huge."
        )
    if gain < 1:
        raise Mistake(
            "shrinks",
            "A gain under 1 would shrink every glitch. Did you take the widest direction, or one "
            "entry of Σ, or the cloud's spread in place of what whitening multiplies it by?",
        )


@check
def check_recolor(rng: Generator, function: Any, c: float) -> str:
    for N, d in (12, 3), (20, 4):
        Z, A, mean = _clouds.white_rows(rng, N, d), _clouds.mixing(rng, d), _clouds.far_mean(rng, d)
        given = A.T @ A
        Sigma = given * np.where(np.eye(d), 1, c)
        X = call(function, Z, mean, given, shape=Z.shape, if_nan=_clouds.NAN_FROM_ROOT)
        used = Z.T @ X / N  # Z is white, so this recovers the matrix that multiplied it
        if not alike(X - X.mean(axis=0), Z @ used):
            raise Mistake("not_from_z", "Make each row from its row of Z, with no new randomness.")
        if not alike(X.mean(axis=0), mean):
            raise Mistake("mean", "Your rows do not have the given mean. Which step comes last?")
        reached = used.T @ used
        if alike(reached, Sigma):
            continue
        if alike(reached, given) or alike(reached, c * given):
            raise Mistake("not_weakened", f"Multiply the entries off the diagonal by {c:g}, alone.")
        if alike(used, np.sqrt(Sigma)):
            raise Mistake(
                "elementwise_root",
                "`np.sqrt` takes the root of each entry. That matrix times itself is not Σ.",
            )
        if alike(reached, Sigma @ Sigma):
            raise Mistake(
                "variance_for_sigma",
                "Your covariance is Σ². Stretch a direction by c, and its variance grows by c².",
            )
        if alike(reached @ Sigma, np.eye(d)):
            raise Mistake("inverted", "Your covariance is Σ⁻¹. You are whitening a second time.")
        if proportional(reached, Sigma):
            raise Mistake(
                "n_minus_1", "Right but for a factor. Covariances divide by N, not N − 1."
            )
        if alike(np.linalg.eigvalsh(reached), np.linalg.eigvalsh(Sigma)):
            raise Mistake(
                "rows_for_columns",
                "Your cloud has the right shape, but points the wrong way. The inputs are rows, so "
                "work out the covariance of ZA on paper, and check your transposes.",
            )
        if alike(reached, np.diag(np.diag(Sigma))):
            raise Mistake("uncorrelated", "The variances are right, but every correlation is 0.")
        raise Mistake("wrong", "Your rows have another covariance. Print the two side by side.")
    return "Your rows have exactly the mean and the covariance that we asked for."


@check
def check_strangeness(rng: Generator, function: Any, p: float) -> str:
    for N, d in (16, 3), (23, 4):
        # The data are made from white rows, so we know the answers without whitening anything.
        A, mean = _clouds.mixing(rng, d), _clouds.far_mean(rng, d)
        planted, white = rng.normal(size=(10, d)), _clouds.white_rows(rng, N, d)
        X, gaps = white @ A + mean, planted @ A
        limit = np.percentile((white**2).sum(axis=1), p)
        X_new, expected = gaps + mean, (planted**2).sum(axis=1) / limit
        if shape_of(call(function, X, X_new, shape=None)) == (d,):
            raise Mistake("rows_for_columns", "You have one number per column. Check your `axis`.")
        scores = call(function, X, X_new, shape=(10,), if_nan=_clouds.NAN_FROM_ROOT)
        _scalers.require_fitted_on_training(function, X, X_new, row=())
        if alike(scores, expected):
            continue
        if not alike(scores, call(function, X + mean, X_new + mean, shape=(10,))):
            raise Mistake(
                "not_centered",
                "Shifting all the data changes your scores. Both Σ and the new rows are measured "
                "from the training mean of each column.",
            )
        if proportional(scores, expected):
            raise Mistake(
                "limit",
                f"Right but for a factor. Divide by percentile {p:g} of the training rows' own "
                "squared lengths.",
            )
        if proportional(scores**2, expected):
            raise Mistake("not_squared", "That is a length. We ask for its square.")
        if proportional(scores, ((gaps @ A.T) ** 2).sum(axis=1)):
            raise Mistake("not_inverted", "You multiply by Σ or its root. Whitening divides.")
        for root in _clouds.entrywise_inverse_roots(A.T @ A):
            if proportional(scores, ((gaps @ root) ** 2).sum(axis=1)):
                raise Mistake(
                    "elementwise_root", "`np.sqrt` and `**` work entry by entry, not on a matrix."
                )
        if proportional(scores, ((gaps @ np.linalg.inv(A.T @ A)) ** 2).sum(axis=1)):
            raise Mistake("variance_for_sigma", "You divide by a variance where its root belongs.")
        if proportional(scores, ((gaps / X.std(axis=0)) ** 2).sum(axis=1)):
            raise Mistake("only_normalized", "You normalize, which ignores the correlations.")
        raise Mistake("wrong", "Try it: whitened training rows' squared lengths should average d.")
    return "It finds the known scores on data that we made from white rows."


@bug_hunt
def check_within_class(rng: Generator, function: Any) -> str:
    for sizes, d in ([7, 12, 20], 3), ([19, 8], 4):
        # Each class is planted with a known covariance, about a mean of its own.
        N, mixings = sum(sizes), [_clouds.mixing(rng, d) for _ in sizes]
        clouds = [
            _clouds.white_rows(rng, size, d) @ A + _clouds.far_mean(rng, d)
            for size, A in zip(sizes, mixings, strict=True)
        ]
        order = rng.permutation(N)
        X, y = np.vstack(clouds)[order], np.repeat([5, -1, 2][: len(sizes)], sizes)[order]
        planted = np.array([A.T @ A for A in mixings])
        expected = np.average(planted, axis=0, weights=sizes)
        if shape_of(call(function, X, y, shape=None)) == (N, N):
            raise Mistake(
                "rows_for_columns", "Your matrix is N × N. What does `np.cov` take a row to be?"
            )
        result = call(function, X, y, shape=(d, d))
        if alike(result, expected):
            continue
        if not alike(result, call(function, X + 9.0 * y[:, None], y, shape=(d, d))):
            raise Mistake(
                "not_centered",
                "Moving the classes apart changes your matrix. From which mean is a row measured?",
            )
        if any(alike(result, expected * N / (N - lost)) for lost in (1, len(sizes))):
            raise Mistake("n_minus_1", "Close, but a little too large. What does it divide by?")
        if alike(result, planted.mean(axis=0)):
            raise Mistake("unweighted", "Every class counts equally in yours. Every row should.")
        raise Mistake("wrong", "With one class it should give that class's Σ, dividing by N.")
    return "It finds the planted covariance, wherever the classes lie, and leaves X alone."


def _readings(point: Array) -> Array:
    """The whitened distance that the figure shows at each correlation."""
    a, b = point
    return np.sqrt((a**2 - 2 * _CORRELATIONS * a * b + b**2) / (1 - _CORRELATIONS**2))
