"""Checks for the practice in lesson 08."""

from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, call, check, close
from lfd_aides.checks._core import refuse_near_miss


@check
def leverage_scores(rng: Generator, function: Any) -> str:
    """`function(e_cv, X, y)` gives e_cv on all the rows minus e_cv without each in turn."""
    for N in 7, 12:
        X, y = rng.normal(size=(N, 3)), rng.normal(size=N)
        y[:2] = np.sign(X[:2, 0]) * [1, -1]  # a score of each sign, so that a lost sign shows
        tables: list[tuple[tuple[int, ...], int]] = []

        def e_cv(X: Array, y: Array, tables: list[Any] = tables) -> float:
            """A made-up error: a sum over the rows, so that each row's score is its own term."""
            tables.append((np.shape(X), len(y)))
            intact = np.shape(X) == (len(y), 3)
            return 50 + float(np.sum(np.asarray(X)[:, 0] * y)) if intact else 0.0

        scores, terms = call(function, e_cv, X, y, shape=(N,)), X[:, 0] * y
        if close(scores, terms):
            continue
        if not tables:
            raise Mistake("ignores_e_cv", "Your function never calls `e_cv`. It is the only judge.")
        if any(shape[1:] != (3,) for shape, _ in tables):
            raise Mistake("no_axis", "`e_cv` got an X that lost its columns. Delete with `axis=0`.")
        if any(shape[0] != labels for shape, labels in tables):
            raise Mistake("unpaired", "X and y must lose the same row: `e_cv` got unequal lengths.")
        if close(scores, -terms):
            raise Mistake(
                "sign", "Your signs are reversed. Harmful means a lower error without it."
            )
        if close(scores, 50 + terms.sum() - terms):
            raise Mistake("no_difference", "That is the error without each point, not its fall.")
        if close(scores, np.abs(terms)):
            raise Mistake("absolute", "Keep the sign: it tells a harmful point from a helpful one.")
        refuse_near_miss(scores, terms)
        raise Mistake("wrong", "Some scores are wrong. Drop exactly one row of D for each.")
    return "Each score is the fall in the error when that row alone is dropped."


@check
def agrees_with_neighbors(rng: Generator, function: Any) -> str:
    """`function(X, y, k)` says which labels match the majority of the k nearest other points."""
    X, y = rng.normal(5, 1, (120, 3)), rng.choice([-1, 1], 120)
    ks = np.array([1, 3, 7])
    result = call(function, X, y, 3, shape=None)
    if isinstance(result, np.ndarray) and result.ndim and 20 < len(result) < 100:
        raise Mistake("not_a_mask", "Return one True or False for every row, kept or not.")
    answers = np.array([call(function, X, y, k, shape=y.shape) for k in ks.tolist()])
    ranked = y[np.linalg.norm(X[:, None] - X, axis=2).argsort(axis=1)]  # own label first
    margin = np.array([ranked[:, 1 : k + 1].sum(axis=1) for k in ks]) * y
    if close(answers, margin > 0):
        return "It matches the vote of the other points for k = 1, 3 and 7."
    if close(answers, margin < 0):
        raise Mistake("inverted", "You mark the points to drop. Return True for those to keep.")
    if close(answers, np.sign(margin) * y):
        raise Mistake("verdicts", "Those are the votes' verdicts. Compare each with its label.")
    if answers[0].all():
        raise Mistake("own_vote", "At k = 1 you keep everyone. Does a point vote for itself?")
    if close(answers, margin == ks[:, None]):
        raise Mistake("unanimous", "You need all k to agree. A majority is enough.")
    if close(answers[1], answers[2]):
        raise Mistake("ignores_k", "Your answer is the same for k = 3 and k = 7. Use k.")
    raise Mistake("wrong", "Some are wrong. Do exactly k other points vote, by Euclidean distance?")
