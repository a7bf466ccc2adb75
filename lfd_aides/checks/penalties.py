"""Checks for the practice in lesson 09."""

from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, call, check, close
from lfd_aides.checks._core import refuse_near_miss


@check
def rademacher(rng: Generator, function: Any) -> str:
    """`function(learn, signs)` gives the mean of ½ − E_in over the rows of `signs`."""
    for draws, N in (7, 41), (11, 53), (5, 67):
        signs = rng.choice([-1, 1], (draws, N))
        signs[0, :9], signs[-1, :9] = 1, -1  # so that the first and last draws are not typical
        stubborn = np.arange(N) < rng.integers(4, 10)
        errors = np.mean(stubborn & (signs < 0), axis=1)
        answer = call(function, _memorizer(stubborn), signs, shape=())
        penalty = 0.5 - errors.mean()
        if close(answer, penalty):
            continue
        if close(answer, errors.mean()):
            raise Mistake("gave_e_in", "That is E_in on the signs. How far is it below E_out?")
        if close(answer, -penalty):
            raise Mistake("backwards", "The sign is wrong. Optimism is E_out − E_in.")
        if any(close(answer, factor * penalty) for factor in (2, 4)):
            raise Mistake(
                "regression_factor",
                "That is on the scale of squared error. Count a mistake as 1: a classifier that "
                "fits every sign should pay ½.",
            )
        if close(answer, 1 - errors.mean()):
            raise Mistake("accuracy", "That is the accuracy. Half of it would come by pure chance.")
        if close(answer, draws * penalty):
            raise Mistake("sum", "You add up the draws. Take their mean.")
        if any(close(answer, 0.5 - errors[n]) for n in (0, -1)):
            raise Mistake("one_draw", "That is a single draw. Average over all rows of `signs`.")
        refuse_near_miss(answer, penalty, "Use every row of `signs`, and do not round.")
        raise Mistake("wrong", "Call `learn` on each row, and compare its result with that row.")
    return "It measures the optimism of three different classifiers."


@check
def permutation(rng: Generator, function: Any) -> str:
    """`function(H, y)` gives the exact permutation penalty of the fit Hy."""
    for N in 7, 12:
        H = rng.uniform(0, 0.3, (N, N)) + np.diag(rng.uniform(0.4, 0.9, N))
        y = rng.normal(20, 4, N)
        answer = call(function, H, y, shape=())
        rate, bracket = 2 * y.var(ddof=1) / N, np.trace(H) - H.sum() / N
        if close(answer, rate * bracket):
            continue
        if close(answer, rate * bracket * (N - 1) / N):
            raise Mistake("divided_by_n", "Close: for once, this variance divides by N − 1.")
        if any(close(answer, 2 * y.std(ddof=ddof) / N * bracket) for ddof in (0, 1)):
            raise Mistake("sigma_for_variance", "The penalty is a squared error: use σ̂², not σ̂.")
        if close(answer, rate * bracket / 2):
            raise Mistake("no_factor_2", "Half of it is missing. (g − y)² has the cross term 2gy.")
        if close(answer, 2 * bracket / N):
            raise Mistake("no_variance", "Your penalty ignores y. It needs the unit of E_in.")
        for scale in rate, rate * (N - 1) / N:
            if close(answer, scale * np.trace(H)):
                raise Mistake(
                    "trace_only",
                    "That would be right for independent targets. Shuffled ones lean against "
                    "each other, so the rest of H counts too.",
                )
            if close(answer, scale * (np.trace(H) - 1)):
                raise Mistake(
                    "assumed_constant", "1ᵀH1/N is 1 if H keeps constants, but not for every H."
                )
            if close(answer, scale * (np.trace(H) - H.mean())):
                raise Mistake("mean_of_h", "`H.mean()` divides by N², and 1ᵀH1/N only by N.")
        refuse_near_miss(answer, rate * bracket)
        raise Mistake("wrong", "Try H = I, which should pay 2 * y.var().")
    return "It equals the mean over all shuffles, for matrices of any kind."


def _memorizer(stubborn: Array) -> Any:
    """A classifier that fits any labels, but for some inputs at which it always says +1."""
    return lambda r: np.where(stubborn, 1, r)
