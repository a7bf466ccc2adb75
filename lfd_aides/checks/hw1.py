"""Data and checks for homework 1. They test properties, and hold no solution."""

from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, _scalers, call, check, form_check, number, variant
from lfd_aides.checks._core import alike, bug_hunt, is_among
from lfd_aides.figures import Slider


def my_bank(student_id: str) -> tuple[Array, Array]:
    """(customers, applicant) as in the lesson, with ages and incomes of the student's own."""
    rng = variant(student_id, "hw1 bank")
    ages = rng.integers([38, 24, 18], [54, 30, 23])
    incomes = rng.uniform([32, 39, 34.5], [34, 44, 35.2]).round(2)
    people = np.column_stack([ages, incomes])
    return people[:2], people[2]


@form_check
def check_last_approval(rng: Generator, answer: Any, student_id: str) -> str:
    distance = number(answer)
    ages, incomes = np.subtract(*my_bank(student_id)).T
    units = Slider.log_stops(1, 100_000)
    to_good, to_bad = np.hypot(ages, incomes * 1000 / np.c_[units]).T
    if is_among(distance, to_bad, 0.002):
        return "That is one of your figure's readings."
    if distance in units:
        raise Mistake("gave_unit", "That looks like the unit. Report the distance there.")
    if is_among(distance, to_good, 0.002):
        raise Mistake("wrong_customer", "That is a distance to Mr. Good. We ask for Mr. Bad.")
    raise Mistake(
        "wrong",
        "Your figure shows that distance at no unit. Leave Mr. Unknown where he starts, and copy "
        "all three decimals.",
    )


@form_check
def check_flip_unit(rng: Generator, answer: Any, student_id: str) -> None:
    unit = number(answer)
    if unit <= 0:
        raise Mistake("not_positive", "A unit is a positive number of dollars.")
    if unit < 30:
        raise Mistake(
            "too_small",
            "No branch flips at so small a unit. Is that the factor on income, or a unit in "
            "thousands of dollars?",
        )
    if unit > 10_000:
        raise Mistake("too_large", "No branch flips at so large a unit. Did you take the root?")


@check
def check_expert_factors(rng: Generator, function: Any, p: float) -> str:
    for d in 3, 5:
        X = _scalers.uneven_data(rng, 30, d)
        Z = X * call(function, X, shape=(d,))
        terms = np.mean((Z[:, None] - Z) ** 2, axis=(0, 1))
        if not alike(terms[1:], terms[:0:-1]) or not terms.all():
            raise Mistake(
                "uneven",
                "The other columns do not get equal shares. If you multiply a column by c, what "
                "happens to its squared gaps? And does a shift change them?",
            )
        if not alike(share := terms[0] / terms.sum(), p):
            raise Mistake("first_share", f"The first column supplies {share:.1%}, not {p:.0%}.")
        if not alike(terms.sum(), 1):
            raise Mistake(
                "total",
                f"The shares are right, but the mean squared distance is {terms.sum():.3g}, not 1. "
                "Both rows of a pair vary, and the mean is over all N² pairs.",
            )
    return "Over all pairs of rows, each column supplies the share that it should."


@check
def check_robust_scale(rng: Generator, function: Any, p: int) -> str:
    # With 100m + 1 rows each percentile is a data point, so their places in sorted order tell all.
    for m, d in (1, 3), (2, 4):
        X, X_new = (_scalers.uneven_data(rng, rows, d) for rows in (100 * m + 1, 9))
        _scalers.require_fitted_on_training(function, X, X_new)
        _scalers.require_column_by_column(function, X)
        Z = np.take_along_axis(call(function, X, X, shape=X.shape), X.argsort(axis=0), axis=0)
        if alike(Z.mean(axis=0) + 1, np.ones(d)):
            raise Mistake(
                "mean_for_median", "You subtract the mean, which one outlier can drag away."
            )
        if not alike(Z[50 * m] + 1, np.ones(d)):
            raise Mistake("not_centered", "The middle training value of a column should go to 0.")
        if alike(Z.std(axis=0), np.ones(d)):
            raise Mistake("sigma_for_range", "You divide by σ, which one outlier can inflate.")
        if not alike(Z[(100 - p) * m] - Z[p * m], np.ones(d)):
            raise Mistake(
                "wrong",
                f"Percentiles {p} and {100 - p} of the training rows should end exactly 1 apart. "
                "`np.percentile` takes 0 to 100, and `np.quantile` takes 0 to 1.",
            )
    return "The training median goes to 0, the range goes to 1, and new rows change neither."


@bug_hunt
def check_leave_one_out(rng: Generator, function: Any) -> str:
    for _ in range(3):
        # Twins stand far from all others, so each is wrong just when its twin's label differs.
        X = np.repeat(rng.permuted(np.tile(np.arange(21.0), (3, 1)), axis=1).T, 2, axis=0)
        X += rng.uniform(-0.01, 0.01, X.shape) + 40
        y = np.repeat(rng.choice([-1, 1], 21), 2)
        odd = rng.integers(3, 9)
        y[: 2 * odd : 2] *= -1
        error = call(function, X, y, shape=())
        if error == 0:
            raise Mistake("own_neighbor", "Still 0. Which point is nearest to xₙ, at distance 0?")
        if alike(error, 2 * odd):
            raise Mistake("count", "That is the number of mistakes. Return their share.")
        if alike(error, 1 - odd / 21):
            raise Mistake("accuracy", "That is the share of right answers. Return the error.")
        if not alike(error, odd / 21):
            raise Mistake(
                "wrong",
                "It fails on close pairs of points. Is the distance 0 only for equal points? If "
                "you delete a row, delete its label too. And `0 * np.inf` is NaN.",
            )
    # The first point's neighbor is the second by Euclid, and the third by the sum of the gaps.
    trio = np.array([[0, 0, 0], [1, 1, 1], [-2, 0, 0]]) + rng.uniform(5, 9, 3)
    if alike(call(function, trio, np.array([1, 1, -1]), shape=()), 2 / 3):
        raise Mistake("manhattan", "You add up the gaps' sizes. Euclid adds up their squares.")
    return "It gives the known error on data made of close pairs."
