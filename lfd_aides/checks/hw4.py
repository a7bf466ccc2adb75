"""Data and checks for homework 4. They test properties, and hold no solution."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, _scalers, call, check, form_check, number, variant
from lfd_aides.checks._core import alike, bug_hunt, is_among, shape_of

_Prepare = Callable[[Array, Array], tuple[Array, Array]]


def my_contest(student_id: str) -> Array:
    """For `explore.peeking`: whether each of 500 entries gets each of 1,200 examples wrong."""
    rng = variant(student_id, "hw4 contest")
    rates = rng.uniform(0.40, 0.46) + rng.uniform(0, 0.04, (500, 1))
    mistakes = rng.random((500, 1200)) < rates
    mistakes[-1, 15:50] = False  # so that every contest has a claim of 30% or less
    return mistakes


def my_coins(student_id: str) -> tuple[int, int, float]:
    """(K, m, P): the size of a test set, a number of mistakes on it, and a probability."""
    rng = variant(student_id, "hw4 coins")
    K = int(rng.integers(40, 100))
    m = round(K / 2 - rng.uniform(1.5, 1.9) * math.sqrt(K))
    return K, m, int(rng.integers(70, 96)) / 100


@form_check
def check_winners_error(rng: Generator, answer: Any, student_id: str) -> str:
    """For question 1 as a course made with 0.2.0 asks it."""
    percent = number(answer)
    mistakes = my_contest(student_id)
    claimed, true = 100 * mistakes[:, :50].mean(axis=1), 100 * mistakes[:, 200:].mean(axis=1)
    if 0 < percent < 1:
        raise Mistake("fraction", "Give it in percent, as the figure does: 12.3 for 12.3%.")
    if is_among(percent, true, 0.04):
        return "One of your entries has that true error."
    if is_among(percent, claimed, 0.04):
        raise Mistake("gave_claim", "That looks like a claimed error. We ask for the true one.")
    raise Mistake("wrong", "No entry in your contest has that true error. Copy the sentence's.")


@form_check
def check_coins_needed(rng: Generator, answer: Any, student_id: str) -> None:
    M = number(answer)
    if M < 1 or not M.is_integer():
        raise Mistake("not_whole", "M counts hypotheses, so it is a whole number, at least 1.")


@check
def check_patient_split(rng: Generator, function: Any, p: int) -> str:
    for N in 131, 149, 173:  # primes, so that p percent is never a whole number of rows
        ids = 60 * rng.choice(1000, 30, replace=False)
        scans = 1 + rng.multinomial(N - 30, rng.dirichlet(np.ones(30)))
        patients = rng.permutation(np.repeat(ids, scans))
        if shape_of(call(function, patients, shape=None)) != (N,):
            raise Mistake("shape", "Give True or False for each row, and not for each patient.")
        held = call(function, patients, shape=(N,))
        if not set(held) <= {0, 1}:
            raise Mistake("not_boolean", "Give True for each test row, and False for the others.")
        tested = np.isin(ids, patients[held == 1])
        if scans[tested].sum() > held.sum():
            raise Mistake("patient_split", "A patient is on both sides, so a test row has a twin.")
        if 100 * held.sum() < p * N:
            raise Mistake("too_few", f"Your test set has under {p}% of the rows. Count rows.")
        if 100 * (held.sum() - scans[tested].min()) > p * N:
            raise Mistake(
                "too_many",
                f"One of your test patients could go back to training, and leave {p}% or more. "
                "The order in which you take them matters.",
            )
    return "Every patient stays whole, and the test set has no patient to spare."


@check
def check_leaks(rng: Generator, function: Any) -> str:
    verdicts: dict[str, set[bool]] = {name: set() for name in _PREPARATIONS}
    for name in rng.permutation(list(_PREPARATIONS) * 3):
        X_train, X_test = (rng.normal(5, 1, (rows, 3)) for rows in (40, 6))
        verdict = call(function, _PREPARATIONS[name], X_train, X_test, shape=())
        if verdict not in (0, 1):
            raise Mistake("not_boolean", "Return True or False.")
        verdicts[name].add(bool(verdict))
    if verdicts["honest"] == {True} and verdicts["joint mean"] == {False}:
        raise Mistake("reversed", "Return True when there is a leak, and False when there is none.")
    if True in verdicts["honest"] | verdicts["fixed"]:
        raise Mistake(
            "false_alarm",
            "You accuse an honest function. A test row's own result may change when it does.",
        )
    if False in verdicts["joint mean"]:
        raise Mistake("missed", "You pass a function that centers on both tables together.")
    if False in verdicts["own mean"]:
        raise Mistake(
            "training_rows_only",
            "You pass a function that centers the test rows on their own mean. Watch the other "
            "test rows too, and change only one at a time.",
        )
    if False in verdicts["joint maximum"]:
        raise Mistake(
            "small_change", "You pass a function that uses the largest value. Push a row far up."
        )
    if False in verdicts["joint minimum"]:
        raise Mistake("one_direction", "You pass a function that uses the smallest value.")
    if False in verdicts["one row"]:
        raise Mistake("some_rows", "You pass a function that looks at just one of the test rows.")
    if False in verdicts["training side"]:
        raise Mistake("test_rows_only", "You pass a function whose leak shows only in `Z_train`.")
    return "It catches six kinds of leak, and clears the honest functions."


@bug_hunt
def check_held_out_score(rng: Generator, function: Any) -> str:
    for n in rng.permutation(13)[:3]:
        # Among the other rows, column 0 is the label in disguise, and the rest are unrelated to it.
        others = np.tile([1, -1], 6)
        Z = np.column_stack([others, np.repeat(_scalers.uneven_data(rng, 6, 2), 2, axis=0)])
        place = rng.uniform(1.5, 3)
        X, farther = (
            np.insert(Z, n, [at, *Z[0, 1:]], axis=0) * [7, 1, 1] + 30 for at in (place, 2 * place)
        )
        score, flipped, doubled = (
            call(function, inputs, np.insert(others, n, label), int(n), shape=())
            for inputs, label in ((X, 1), (X, -1), (farther, 1))
        )
        if not alike(score, flipped):
            raise Mistake(
                "own_label", "Flipping `y[n]` changes row n's score. Where does it get in?"
            )
        if alike(score, doubled):
            raise Mistake("constant", "The score ignores row n's inputs.")
        if not alike(doubled, 2 * score):
            raise Mistake(
                "own_inputs",
                "Moving row n twice as far from the others' mean should double its score. Does "
                "it still help to make Φ?",
            )
        if alike(score, place * 12 / 13):
            raise Mistake(
                "counts_own_row",
                "Row n is still counted: in the mean of X, or in the number that divides w.",
            )
        if alike(score, place * 11 / 12):
            raise Mistake("n_minus_1", "Close: σ should divide by the number of rows that it uses.")
        if not alike(score, place):
            raise Mistake("wrong", "We found no leak, but this is not the score that we describe.")
    return "Neither the label nor the inputs of row n get into the hypothesis that scores it."


_PREPARATIONS: dict[str, _Prepare] = {
    "honest": lambda A, B: (A - A.mean(axis=0), B - A.mean(axis=0)),
    "fixed": lambda A, B: (A**2, B**2),
    "joint mean": lambda A, B: (A - np.r_[A, B].mean(axis=0), B - np.r_[A, B].mean(axis=0)),
    "own mean": lambda A, B: (A - A.mean(axis=0), B - B.mean(axis=0)),
    "joint maximum": lambda A, B: (A / np.r_[A, B].max(), B / np.r_[A, B].max()),
    "joint minimum": lambda A, B: (A - min(B.min(), 0), B - min(B.min(), 0)),
    "one row": lambda A, B: (A - B[3], B - B[3]),
    "training side": lambda A, B: (A - B.mean(axis=0), B),
}
