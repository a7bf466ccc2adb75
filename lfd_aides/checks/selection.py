"""Checks for the practice in lesson 05."""

from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides.checks import Mistake, call, check, close
from lfd_aides.checks._subsets import Landscape, greedy_columns


@check
def backward(rng: Generator, function: Any) -> str:
    """`function(error, d, k)` gives the k of d columns that backward selection keeps."""
    cases = [(Landscape(rng, d), d, k) for d, k in [(7, 2), (8, 3), (6, 2), (7, 1)] * 3]
    answers = [error.search_with(function, d, k) for error, d, k in cases]

    def always(columns: Any) -> bool:
        return answers == [sorted(columns(*case)) for case in cases]

    if always(lambda error, d, k: greedy_columns(error, d, k, forward=False)):
        return f"It keeps the right columns in all {len(cases)} searches."
    if all(len(answer) == d - k for answer, (_, d, k) in zip(answers, cases, strict=True)):
        raise Mistake("dropped", "You return d − k columns. k is the number that stay.")
    if any(len(answer) != k for answer, (_, _, k) in zip(answers, cases, strict=True)):
        raise Mistake("wrong_size", "Exactly k columns should be left. Check when your loop stops.")
    if always(lambda error, d, k: greedy_columns(error, d, k, forward=True)):
        raise Mistake("forward", "That is forward selection. Start from all d columns.")
    if always(lambda error, d, k: greedy_columns(lambda kept: -error(kept), d, k, forward=False)):
        raise Mistake(
            "drops_the_best",
            "You drop the column that is missed most. A low error without it means it can go.",
        )
    if always(lambda error, d, k: sorted(range(d), key=lambda i: error({*range(d)} - {i}))[-k:]):
        raise Mistake(
            "ranked_once",
            "You rank the columns once. A column's worth changes as others leave: score them "
            "again after every drop.",
        )
    if always(lambda error, d, k: sorted(range(d), key=lambda i: error([i]))[:k]):
        raise Mistake(
            "scored_alone", "You score each column alone. Score the columns that remain without it."
        )
    raise Mistake("wrong", "Some columns are wrong. Print what you pass to `error` in each round.")


@check
def relevance(rng: Generator, function: Any) -> str:
    """`function(X, y)` gives the absolute correlation of each column with y."""
    for N, d in (30, 4), (45, 6):
        y = rng.permutation(np.where(np.arange(N) < N // 3, 1, -1))
        X = rng.normal(size=(N, d)) + np.outer(y, np.resize([1, -1], d) * rng.uniform(1, 2, d))
        scores = call(function, X, y, shape=(d,))
        r = np.corrcoef(X.T, y)[-1, :-1]
        if close(scores, call(function, X, rng.permutation(y), shape=(d,))):
            raise Mistake(
                "ignores_y", "Shuffling y leaves your scores as they were. Relevant to what?"
            )
        if not close(scores, call(function, X + 20, y, shape=(d,))):
            raise Mistake("not_centered", "Adding a constant to X changes your scores. Center.")
        if not close(scores, call(function, X * rng.uniform(3, 9, d), y, shape=(d,))):
            raise Mistake(
                "depends_on_units", "A column's unit changes its score. Divide by its own σ."
            )
        if scores.min() < 0:
            raise Mistake(
                "signed", "A column that falls as y rises is as useful as one that rises with it."
            )
        if close(scores, r**2):
            raise Mistake("squared", "r² ranks the columns in the same order, but we ask for |r|.")
        if close(scores, np.abs(r) * y.std()):
            raise Mistake(
                "y_not_scaled", "Divide by the σ of y too. It is 1 only if y's mean is 0."
            )
        if any(close(scores, np.abs(r) * (N / (N - 1)) ** p) for p in (-1, -0.5, 0.5, 1)):
            raise Mistake("n_minus_1", "Close: you mix N and N − 1. Divide by N throughout.")
        if not close(scores, np.abs(r)):
            raise Mistake("wrong", "A column that equals y should score exactly 1. Does yours?")
    return "Your scores ignore shifts, units and signs, and follow y."
