"""Data and checks for homework 5. They test properties, and hold no solution."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides.checks import Mistake, call, check, form_check, number, variant
from lfd_aides.checks._core import alike, bug_hunt, require_attempt
from lfd_aides.checks._subsets import Landscape, greedy_columns
from lfd_aides.datasets import load_wine

_LETTERS = "ABCDEFGHIJ"


def my_lab(student_id: str) -> tuple[Callable[[Sequence[int]], float], list[str]]:
    """(error, names): 1-NN's leave-one-out error on the student's own 70 wines and ten assays."""
    rng = variant(student_id, "hw5 lab")
    wines, cultivar = load_wine()
    d = len(_LETTERS)

    def error(columns: Sequence[int]) -> float:
        return float(np.mean(y[gaps[list(columns)].sum(axis=0).argmin(axis=1)] != y))

    while True:
        rows = rng.permutation(len(wines))[:70]
        X = wines[rows][:, rng.permutation(wines.shape[1])[:d]]
        # A little noise parts equal measurements, so that rounding never picks a neighbor.
        X, y = X / X.std(axis=0) + rng.normal(0, 0.05, X.shape), cultivar[rows]
        gaps = (X.T[:, None] - X.T[..., None]) ** 2 + np.diag(np.full(len(X), np.inf))
        # If backward at once drops a column that forward wants, the two must end apart.
        first_drop = min(range(d), key=lambda i: error([j for j in range(d) if j != i]))
        if first_drop in greedy_columns(error, d, 4, forward=True):
            return error, [f"assay {letter}" for letter in _LETTERS]


def my_budget(student_id: str) -> dict[str, int]:
    """The columns d, the number k to keep, and the numbers of inner and outer folds."""
    rng = variant(student_id, "hw5 budget")
    return {
        "d": int(rng.integers(25, 91)),
        "k": int(rng.integers(2, 6)),
        "inner_folds": int(rng.choice([4, 5, 8, 10])),
        "outer_folds": int(rng.choice([3, 7, 9])),
    }


@form_check
def check_survivors(rng: Generator, answer: Any, student_id: str) -> str:
    require_attempt(answer)
    letters = sorted(answer.upper()) if isinstance(answer, str) else []
    if not letters or not set(letters) <= set(_LETTERS) or len(set(letters)) < len(letters):
        raise Mistake("shape", 'Give different letters from A to J with no gaps, as in "ABCD".')
    if len(letters) == len(_LETTERS) - 4:
        raise Mistake("dropped", "Six assays are dropped. Name the four that are kept.")
    if len(letters) != 4:
        raise Mistake("wrong_size", "Name exactly four assays. The squares mark those kept.")
    error, _ = my_lab(student_id)
    if letters == [_LETTERS[i] for i in greedy_columns(error, len(_LETTERS), 4, forward=True)]:
        raise Mistake("forward", "Those are forward selection's four. Switch the search.")
    return "That names four assays."


@form_check
def check_fits(rng: Generator, answer: Any, student_id: str) -> str:
    fits = number(answer)
    d, k, inner, outer = my_budget(student_id).values()
    if fits % outer:
        raise Mistake(
            "no_outer_loop",
            f"Each of the {outer} outer folds repeats all of the work, so the total is a multiple "
            f"of {outer}. Yours is not.",
        )
    candidates, left_over = divmod(fits / outer, inner)
    if left_over == 0:
        raise Mistake("no_last_fit", "Once the search ends, the pipeline still has a step to fit.")
    if left_over != 1:
        raise Mistake("no_inner_loop", f"Scoring one candidate takes {inner} fits. Count them all.")
    if candidates <= (d - k) * (k + 1):
        raise Mistake(
            "too_few",
            "Too few. Going backward, how many rounds are there, and how many candidates?",
        )
    if candidates >= (d - k) * d:
        raise Mistake("too_many", "Too many. Each round tries only the columns that are still in.")
    return "That count has the right form and size."


@check
def check_chance_of_luck(rng: Generator, function: Any) -> str:
    def chance(N: int, M: int, t: int) -> float:
        return float(call(function, N, M, t, shape=()))

    for N in int(rng.integers(8, 12)), int(rng.integers(12, 17)):
        counts = np.arange(N + 1)
        alone = np.array([chance(N, 1, t) for t in range(N + 1)])
        if alike(alone, alone[::-1]) and alone[0] < alone[1]:
            raise Mistake(
                "exactly", "That is the chance of exactly t mistakes. We ask for at most t."
            )
        if alone[0] > alone[-1]:
            raise Mistake(
                "complement", "Allowing more mistakes should raise the chance. Yours falls."
            )
        if alone[0] == 0 < alone[1]:
            raise Mistake("fewer_than", "At most t includes t. With t = 0 there is still a chance.")
        shares = np.diff(alone, prepend=0)
        moments = [shares.sum(), shares @ counts, shares @ (counts - N / 2) ** 2]
        if not alike(moments, [1, N / 2, N / 4]):
            raise Mistake(
                "not_binomial",
                "Get M = 1 right first. In how many ways can j of the N guesses be the wrong ones?",
            )
        t, (a, b) = N // 4, rng.integers(2, 6, 2).tolist()
        few, more, both = (chance(N, M, t) for M in (a, b, a + b))
        if alike(few, alone[t]):
            raise Mistake("ignores_M", "More candidates should give luck more chances. Use M.")
        if alike(few, a * alone[t]):
            raise Mistake(
                "union_bound", "Adding the M chances gives only a bound: two can be lucky at once."
            )
        if few < alone[t]:
            raise Mistake("all_lucky", "Your chance falls with M. One lucky candidate is enough.")
        if not alike(
            [1 - both, 1 - chance(N, a + 1, t)], (1 - few) * (1 - np.array([more, alone[t]]))
        ):
            raise Mistake(
                "wrong", "M = 1 is right. Now find the chance that no candidate is lucky."
            )
    return (
        "One candidate follows the coin's law, and independent candidates combine as they should."
    )


@check
def check_swap_until_stuck(rng: Generator, function: Any) -> str:
    dead_ends = []
    for d, k in [(8, 3), (8, 4), (7, 2)] * 6:
        error = Landscape(rng, d)
        subsets = sorted(map(list, combinations(range(d), k)), key=error)
        start = subsets[-rng.integers(1, 4)]
        end = error.search_with(function, start, d)
        if len(end) != k:
            raise Mistake("wrong_size", "A swap takes one out and puts one in: the size stays.")
        if error(end) >= error(start):
            raise Mistake(
                "no_progress", "Your result is no better than the start, though a swap would help."
            )
        if not _is_stuck(end, subsets):
            raise Mistake(
                "stopped_early",
                "One more swap would lower the error. After each swap, try every swap again.",
            )
        dead_ends += [(error, s) for s in subsets if _is_stuck(s, subsets)]
    if any(error.search_with(function, stuck, error.d) != stuck for error, stuck in dead_ends):
        raise Mistake("jumped", "You left a set that no single swap improves. Return it as it is.")
    if Landscape(rng, 6, flat=True).search_with(function, [1, 4], 6) != [1, 4]:
        raise Mistake("swaps_on_ties", "Swap only if the error gets strictly lower.")
    return "It ends where no swap helps, and stays put if it starts there."


@bug_hunt
def check_honest_estimate(rng: Generator, function: Any) -> str:
    for folds, sizes in (5, 8), (4, 7), (6, 9):
        # Each fold has one planted size that its inner error favors. The outer errors there are
        # high, and so cannot be found by looking at `outer`.
        planted = rng.permutation(np.eye(sizes, dtype=bool))[:folds]
        inner = np.where(planted, 0, 0.2) + rng.uniform(0.05, 0.1, planted.shape)
        outer = np.where(planted, 0.3, 0) + rng.uniform(0.1, 0.3, planted.shape)
        estimate = call(function, inner, outer, shape=())
        if alike(estimate, outer[planted].mean()):
            continue
        if alike(estimate, outer.mean(axis=0).min()) or alike(estimate, outer.min(axis=1).mean()):
            raise Mistake(
                "chosen_on_held_out", "The held-out rows still choose k, and then grade the choice."
            )
        if alike(estimate, call(function, inner, outer + 0.1, shape=())):
            raise Mistake(
                "reports_inner",
                "The inner errors chose the columns, so they are too low to report.",
            )
        if alike(estimate, outer[:, inner.mean(axis=0).argmin()].mean()):
            raise Mistake(
                "one_k_for_all",
                "You pool the inner errors. But one fold's held-out rows are training rows in the "
                "other folds, so they have helped to choose its k.",
            )
        raise Mistake("wrong", "Take the folds one at a time. Which errors may choose its k?")
    return "No fold's held-out rows have a say in that fold's k."


def _is_stuck(columns: list[int], best_first: list[list[int]]) -> bool:
    better = best_first[: best_first.index(columns)]
    return all(len(set(columns) - set(other)) > 1 for other in better)
