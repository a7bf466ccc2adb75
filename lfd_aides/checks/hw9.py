"""Data and checks for homework 9. They test properties, and hold no solution."""

from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, call, check, form_check, number, variant
from lfd_aides.checks._core import alike, bug_hunt, is_among
from lfd_aides.penalties import ridge_permutation_penalty


def my_readings(student_id: str) -> tuple[Array, Array]:
    """(x, y): 40 noisy readings of a wave of the student's own."""
    rng = variant(student_id, "hw9 readings")
    x = np.linspace(-1, 1, 40)
    height, frequency, phase = rng.uniform([2, 3, 0], [5, 5, 2 * np.pi])
    return x, height * (np.sin(frequency * x + phase) + rng.normal(0, 0.45, len(x)))


def my_branches(student_id: str) -> Array:
    """How many past customers each of the student's four bank branches has."""
    return np.sort(variant(student_id, "hw9 branches").choice(np.arange(6, 23), 4, replace=False))


@form_check
def check_lowest_estimate(rng: Generator, answer: Any, student_id: str) -> str:
    reading = number(answer)
    x, y = my_readings(student_id)
    designs = [legvander(x, order) for order in range(16)]
    E_in = np.array([np.linalg.lstsq(Z, y, rcond=None)[1][0] / len(y) for Z in designs])
    charges = np.array([ridge_permutation_penalty(Z, y) for Z in designs])
    if is_among(reading, E_in + charges, 0.0011):
        return "That is one of your figure's estimates."
    if reading in range(16):
        raise Mistake("gave_order", "That looks like the order. Report the estimate at that order.")
    if is_among(reading, E_in, 0.0011):
        raise Mistake("gave_e_in", "That is an E_in, which leaves the penalty out.")
    if is_among(reading, charges, 0.0011):
        raise Mistake("gave_penalty", "That is a penalty alone. The estimate includes E_in.")
    raise Mistake(
        "wrong",
        "Your figure shows that estimate at no order. Use the exact penalty, not the mean so far, "
        "and copy all three decimals.",
    )


@form_check
def check_branch_penalty(rng: Generator, answer: Any, student_id: str) -> None:
    penalty, sizes = number(answer), my_branches(student_id)
    if not 0 < penalty < 0.25:
        raise Mistake(
            "out_of_range",
            "Four votes can fit only a little of the noise. Is that E_in itself, or does a mistake "
            "count as more than 1?",
        )
    if abs(penalty - 2 * len(sizes) / sizes.sum()) < 1e-6:
        raise Mistake("regression_formula", "2·tr(H)/N is for a linear fit, and a vote is not one.")


@check
def check_noise_penalty(rng: Generator, function: Any) -> str:
    N = 8
    variances = rng.uniform(2, 9, N) * 1.5 ** np.arange(N)

    def penalty(H: Array) -> Any:
        return call(function, H, variances, shape=())

    # A learner that memorizes has E_in = 0, and meets two independent noises out of sample.
    memorizing, known = penalty(np.eye(N)), 2 * variances.mean()
    if alike(memorizing, known / 2):
        raise Mistake(
            "no_factor_2", "Half of it is missing. Expand the square, cross term and all."
        )
    if alike(memorizing, known * N):
        raise Mistake("sum", "E_in and E_out are means over the N points, and so is their gap.")
    if any(alike(memorizing, 2 * np.mean(variances**power)) for power in (0.5, 2)):
        raise Mistake("sigma_for_variance", "`variances` already holds σₙ², in the unit of E_in.")
    if not alike(memorizing, known):
        raise Mistake("wrong", "Work out H = I by hand: it fits the noise, then meets new noise.")
    if not alike(penalty(np.eye(N) + rng.uniform(0, 1, (N, N)) * (1 - np.eye(N))), memorizing):
        raise Mistake(
            "off_diagonal", "Noise at two different points is independent. What is E[εₘεₙ]?"
        )
    half = np.diag(np.arange(N) < N // 2).astype(float)
    quiet, loud = penalty(half), penalty(np.eye(N) - half)
    if alike(quiet, loud):
        raise Mistake(
            "pooled", "Memorizing the noisy points should cost more than memorizing the quiet ones."
        )
    if not (alike(quiet + loud, memorizing) and quiet < loud):
        raise Mistake("wrong", "Each point should add its own part, which grows with its noise.")
    if not alike(penalty(np.eye(N) / 3), memorizing / 3):
        raise Mistake("not_linear", "The optimism is linear in H. Do the terms in g² cancel?")
    return "It charges a memorizer rightly, and charges more where the noise is louder."


@check
def check_threshold_penalty(rng: Generator, function: Any) -> str:
    for N in rng.integers(20, 60, 3).tolist():
        place = np.arange(N)
        x = np.sort(rng.normal(30, 5, N))
        step = np.where(place < rng.integers(7, 13), -1, 1)
        # One flipped sign, far from the step and the ends, costs one mistake and no more.
        dented = np.where(place == N - 4, -1, step)
        mixed = rng.permutation(N)
        rising, falling, level, dent, unsorted = (
            call(function, inputs, np.array(rows), shape=())
            for inputs, rows in [
                (x, [step] * 3),
                (x, [-step] * 3),
                (x, [np.ones(N, dtype=int), -np.ones(N, dtype=int)]),
                (x, [step, dented, dented, step, step]),
                (x[mixed], [step[mixed]] * 3),
            ]
        )
        if alike(dent, 0.4 / N):
            raise Mistake("gave_e_in", "That is E_in on the signs. How far is it below E_out?")
        if any(alike(rising, value) for value in (1, 2)):
            raise Mistake("regression_factor", "A model that fits every sign should pay ½.")
        if alike(max(rising, falling), 0.5) and not alike(rising, falling):
            raise Mistake("one_direction", "The model may put +1 on either side of the threshold.")
        if not alike(rising, 0.5):
            raise Mistake(
                "wrong",
                "It fails on signs that one threshold fits perfectly. Find each row's best "
                "threshold, and then average over the rows.",
            )
        if not alike(level, 0.5):
            raise Mistake("no_ends", "A threshold may also lie beyond all of the inputs.")
        if not alike(unsorted, 0.5):
            raise Mistake("unsorted", "It fails when x is not in order. Signs must follow their x.")
        if not alike(dent, 0.5 - 0.4 / N):
            raise Mistake("wrong", "It fails when rows differ. Average over all rows of `signs`.")
    return "It finds the best threshold in either direction, at the ends, and for x in any order."


@bug_hunt
def check_shuffle_penalty(rng: Generator, function: Any) -> str:
    for N in 9, 14:
        X, y = rng.normal(size=(N, 2)), rng.normal(10, 2, N)
        orders = np.array([rng.permutation(N) for _ in range(6)])
        memorizer = _Memorizer()
        memorizing = call(function, memorizer, X, y, orders, shape=())
        if memorizer.seen == {_examples(X, y)}:
            raise Mistake(
                "pairs_kept", "Each input still comes with its own target, so nothing is random."
            )
        if memorizer.seen != {_examples(X, targets) for targets in y[orders]}:
            raise Mistake(
                "other_targets",
                "Fit once for each row of `orders`, with X in place and the values of y as they "
                "are, in that row's order.",
            )
        if alike(memorizing, 2 * np.mean(y**2)):
            raise Mistake(
                "not_centered",
                "Adding 100 to every target changes no error, but it changes your penalty.",
            )
        constant = call(function, lambda _, t: np.full(len(t), 3.0), X, y, orders, shape=())
        if not alike(memorizing, 2 * y.var()) or not alike(constant + 1, 1):
            raise Mistake(
                "wrong",
                "A learner that ignores its targets should pay 0, and one that memorizes them "
                "should pay twice their variance.",
            )
    return "It breaks the link between X and y, and charges two known learners rightly."


class _Memorizer:
    """A `fit` that returns its targets, and notes each data set that it is given."""

    def __init__(self) -> None:
        self.seen: set[frozenset[tuple[float, ...]]] = set()

    def __call__(self, X: Array, y: Array) -> Array:
        self.seen.add(_examples(X, y))
        return np.array(y)


def _examples(X: Array, y: Array) -> frozenset[tuple[float, ...]]:
    return frozenset(map(tuple, np.column_stack([X, y]).astype(np.float32)))
