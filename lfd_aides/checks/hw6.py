"""Data and checks for homework 6. They test properties, and hold no solution."""

from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, _scalers, call, check, form_check, number, variant
from lfd_aides.checks._core import alike, bug_hunt, is_among, shape_of
from lfd_aides.nonlinear import Polar
from lfd_aides.pca import PCA


def my_spiral(student_id: str) -> tuple[Array, Array]:
    """(X, position): a noisy spiral of the student's own, with its gap in some direction."""
    rng = variant(student_id, "hw6 spiral")
    start, inner, growth = rng.uniform([0, 0.6, 0.3], [2 * np.pi, 1.2, 0.7])
    position = rng.uniform(0, 5.5, 160)
    X = _on_spiral(start + position, inner + growth * position)
    return X + rng.normal(0, 0.06, X.shape), position


def my_pair(student_id: str) -> tuple[Array, float]:
    """(pair, gap): two points in the plane, and how far apart Φ should put them."""
    rng = variant(student_id, "hw6 pair")
    pair = rng.uniform([[0, 0], [5, 5]], [[3, 3], [12, 12]]).round(1)
    return pair, round(rng.uniform(0.4, 0.8), 2)


@form_check
def check_worst_cut(rng: Generator, answer: Any, student_id: str) -> str:
    percent = number(answer)
    X, _ = my_spiral(student_id)
    cuts = range(0, 360, 10)
    readings = [_percent_missed(X, Polar(np.radians(cut)).fit(X)) for cut in cuts]
    if is_among(percent, readings, 0.011):
        return "That is one of your figure's readings."
    if percent in cuts:
        raise Mistake("gave_cut", "That looks like the cut. Report what is missed at that cut.")
    if is_among(100 * percent, readings, 0.011):
        raise Mistake("fraction", "Give it in percent: 12.34 for 12.34%.")
    variances = PCA(1).fit(X).eigenvalues_
    if abs(100 * variances[1] / variances.sum() - percent) < 0.051:
        raise Mistake("plain_pca", "That is what plain PCA misses. We ask about polar coordinates.")
    raise Mistake(
        "wrong",
        "Your figure shows that number at no cut. Leave the pole at the origin, and copy both "
        "decimals.",
    )


@form_check
def check_width(rng: Generator, answer: Any, student_id: str) -> None:
    r = number(answer)
    if r <= 0:
        raise Mistake("not_positive", "A width is a positive length.")
    if r < 1:
        raise Mistake(
            "too_narrow",
            "Under so narrow a kernel your points are almost as far apart as any can be. Is that "
            "scikit-learn's γ? We ask for the width r.",
        )


@check
def check_unwind(rng: Generator, function: Any) -> str:
    for turns in 3, 6:
        a, b = rng.uniform([5, 0.3], [7, 0.6])
        theta = rng.uniform(0, 2 * np.pi * turns, 60)
        astray = rng.uniform(-0.4, 0.4, 60) * 2 * np.pi  # in radians' worth of radius
        found = call(function, _on_spiral(theta, a + b * (theta + astray)), a, b, shape=(60,))
        if alike(found, theta):
            continue
        if alike(np.radians(found), theta):
            raise Mistake("degrees", "That is in degrees. Return radians.")
        if alike(found, theta + astray):
            raise Mistake(
                "radius_only",
                "You read θ from the radius, which is noisy. Let the radius choose the turn, and "
                "take the rest from the direction.",
            )
        if _whole_turns(found + theta - np.pi / 2):
            raise Mistake("swapped", "`np.arctan2` takes the vertical coordinate first.")
        if not _whole_turns(found - theta):
            if _whole_turns(2 * (found - theta)):
                raise Mistake(
                    "half_turn",
                    "Some angles are half a turn off. `np.arctan` cannot tell x from −x, and "
                    "`np.arctan2` can. A whole turn is 2π.",
                )
            raise Mistake("wrong", "Each θ should point in the direction of its own row of X.")
        if np.ptp(found) <= 2 * np.pi:
            raise Mistake("one_turn", "All of your angles lie in one turn. Add the whole turns.")
        raise Mistake(
            "wrong_turn",
            "The directions are right, but some points are on the wrong turn. The rows are in no "
            "order, the spiral starts at radius a, and noise goes both ways: choose the nearest.",
        )
    return "It finds every point's turn, in spite of the noise."


@check
def check_new_walks(rng: Generator, function: Any) -> str:
    for _ in range(3):
        # On a wire bent at a right angle, a walk is a difference of positions along the wire.
        along = rng.permutation(
            np.arange(-8, 9) + rng.uniform(-0.1, 0.1, 17) * (np.arange(17) != 8)
        )
        place = rng.integers(3, 7) + rng.uniform(0.25, 0.35)
        corner = rng.uniform(5, 9, 2)
        X = corner + np.column_stack([along.clip(min=0), -along.clip(max=0)])
        x, D = corner + [place, 0], np.abs(along[:, None] - along)
        true, nearest = np.abs(along - place), np.abs(along - place).argmin()
        one, two = (call(function, X, D, x, m, shape=(17,)) for m in (1, 2))
        if alike(two, np.hypot(*(X - x).T)):
            raise Mistake(
                "straight", "Those are straight distances. Only m points are linked to x directly."
            )
        if abs(two.min()) < 1e-9:
            raise Mistake("no_first_step", "One walk has length 0. Count the step from x as well.")
        if not alike(one, true[nearest] + D[nearest]):
            raise Mistake(
                "wrong",
                "With m = 1, every walk should pass through the nearest point. Add lengths, not "
                "their squares, and remember that x is not a row of X.",
            )
        if alike(one, two):
            raise Mistake(
                "ignores_m",
                "m = 1 and m = 2 give the same walks. The best way to a far point need not start "
                "at the very nearest neighbor.",
            )
        if not alike(two, true):
            raise Mistake(
                "not_shortest", "With m = 2, each point can be reached two ways. Keep the shorter."
            )
    return "Its walks follow a bent wire around the corner."


@bug_hunt
def check_novelty(rng: Generator, function: Any) -> str:
    for N, M in (14, 9), (8, 20):
        # Here we do know Φ. Its rows have length 1, as the Gaussian kernel's have.
        P = rng.exponential(size=(N + M, 6))
        old, new = np.split(P / np.linalg.norm(P, axis=1, keepdims=True), [N])
        K, K_new = old @ old.T, new @ old.T
        if shape_of(call(function, K, K_new, shape=None)) == (N,):
            raise Mistake(
                "rows_for_columns", "You have one score per training point. Check `axis`."
            )
        scores = call(function, K, K_new, shape=(M,))
        _scalers.require_fitted_on_training(function, K, K_new, row=())
        true = ((new - old.mean(axis=0)) ** 2).sum(axis=1)
        if alike(scores, true):
            continue
        if alike(scores**2, true):
            raise Mistake("root", "That is the distance. We ask for its square.")
        if np.ptp(scores - true) < 1e-9:
            raise Mistake(
                "mean_term",
                "Every score is off by the same amount. Write the squared length of the mean as "
                "a double sum.",
            )
        if np.ptp(2 * scores - true) < 1e-9:
            raise Mistake(
                "cross_term", "Your scores vary only half as much as they should. Expand (a − b)²."
            )
        raise Mistake(
            "wrong", "With a Φ that we can write down, your scores are not its distances."
        )
    return "It matches the squared distances under a Φ that we can write down."


def _on_spiral(theta: Array, rho: Array) -> Array:
    return rho[:, None] * np.column_stack([np.cos(theta), np.sin(theta)])


def _whole_turns(angles: Array) -> bool:
    return bool(np.abs(np.sin(angles / 2)).max() < 1e-5)


def _percent_missed(X: Array, polar: Polar) -> float:
    P = polar.transform(X)
    pca = PCA(1).fit(P)
    rebuilt = polar.inverse_transform(pca.inverse_transform(pca.transform(P)))
    return float(100 * ((X - rebuilt) ** 2).mean() / X.var(axis=0).mean())
