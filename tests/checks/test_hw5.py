from collections import Counter
from itertools import combinations, product
from math import comb

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from lfd_aides.checks import hw5
from lfd_aides.selection import BackwardSelection, greedy_search
from tests.support.checking import Cases, CheckContract

STUDENTS = [f"s{n}" for n in range(100)]


def four(error, forward):
    kept = next(step.kept for step in greedy_search(error, 10, forward) if len(step.kept) == 4)
    return "".join("ABCDEFGHIJ"[i] for i in kept)


def fits(d, k, inner_folds, outer_folds, candidates=None, last=1):
    candidates = candidates or comb(d + 1, 2) - comb(k + 1, 2)
    return outer_folds * (inner_folds * candidates + last)


def swaps(kept, d):
    return [{*kept} - {old} | {new} for old, new in product(kept, {*range(d)} - {*kept})]


def first_improvement(error, kept, d, better=np.less):
    while moves := [s for s in swaps(kept, d) if better(error(s), error(kept))]:
        kept = moves[0]
    return kept


def steepest(error, kept, d):
    while error(best := min(swaps(kept, d), key=error)) < error(kept):
        kept = best
    return np.array(list(kept))


def wanders(error, kept, d):
    """Makes one last swap if it is no worse."""
    kept = steepest(error, kept, d)
    return min([*swaps(kept, d), kept], key=error)


def luck(one):
    return lambda N, M, t: 1 - (1 - one(N, t)) ** M


def at_most(N, t):
    return binom.cdf(t, N, 0.5)


@pytest.mark.slow
def test_in_every_lab_the_searches_disagree_and_few_labs_agree():
    labs = [hw5.my_lab(student)[0] for student in STUDENTS]
    answers = [four(error, forward=False) for error in labs]
    assert all(four(error, True) != answer for error, answer in zip(labs, answers, strict=True))
    assert sum(comb(n, 2) for n in Counter(answers).values()) / comb(len(labs), 2) < 0.02


@pytest.mark.slow
def test_every_budget_accepts_its_count_and_refuses_forward_selections():
    budgets = {student: hw5.my_budget(student) for student in STUDENTS}
    for student, budget in budgets.items():
        assert hw5.check_fits(fits(**budget), student)
        forward = sum(budget["d"] - n for n in range(budget["k"]))
        assert hw5.check_fits(fits(**budget, candidates=forward), student).kind == "too_few"
    assert len({fits(**budget) for budget in budgets.values()}) > 90


def test_the_count_of_fits_is_that_of_a_real_pipeline():
    class Counting(DummyRegressor):
        calls = 0

        def fit(self, X, y):
            Counting.calls += X.shape[1] < 5  # the question leaves out the starting set
            return super().fit(X, y)

    X = np.random.default_rng(0).normal(size=(24, 5))
    model = make_pipeline(BackwardSelection(Counting(), 2, cv=4), Counting())
    cross_val_score(model, X, X[:, 0], cv=3)
    assert Counting.calls == fits(5, 2, 4, 3)


LAB, BUDGET = hw5.my_lab("ab1")[0], hw5.my_budget("ab1")


class TestHomework5(CheckContract):
    module = hw5
    seeds = range(4)
    cases = {
        hw5.check_survivors: Cases(
            right=[four(LAB, False), four(LAB, False).lower()[::-1]],
            wrong={
                "shape": ["AABC", "WXYZ", "", 4],
                "dropped": "ABCDEF",
                "wrong_size": "ABC",
                "forward": four(LAB, True),
            },
            extra=(" AB1 ",),
            subtle=[four(LAB, False)[:3] + min(set("ABCDEFGHIJ") - set(four(LAB, False)))],
        ),
        hw5.check_fits: Cases(
            right=[fits(**BUDGET), np.float64(fits(**BUDGET))],
            wrong={
                "no_outer_loop": fits(**BUDGET, last=0) + 1,
                "no_last_fit": fits(**BUDGET, last=0),
                "no_inner_loop": fits(**BUDGET | {"inner_folds": 1}, candidates=2),
                "too_few": fits(**BUDGET, candidates=BUDGET["d"] - BUDGET["k"]),
                "too_many": fits(**BUDGET, candidates=BUDGET["d"] * (BUDGET["d"] - BUDGET["k"])),
            },
            extra=("ab1",),
            subtle=[fits(**BUDGET | {"k": BUDGET["k"] - 1})],
        ),
        hw5.check_chance_of_luck: Cases(
            right=[luck(at_most), lambda N, M, t: binom.sf(0, M, at_most(N, t))],
            wrong={
                "exactly": luck(lambda N, t: comb(N, t) / 2**N),
                "complement": lambda N, M, t: (1 - at_most(N, t)) ** M,
                "fewer_than": luck(lambda N, t: at_most(N, t - 1)),
                "not_binomial": luck(lambda N, t: (t + 1) / (N + 1)),
                "ignores_M": lambda N, M, t: at_most(N, t),
                "union_bound": lambda N, M, t: min(1, M * at_most(N, t)),
                "all_lucky": lambda N, M, t: at_most(N, t) ** M,
                "wrong": lambda N, M, t: at_most(N, t) ** (1 / M),
            },
        ),
        hw5.check_swap_until_stuck: Cases(
            right=[first_improvement, steepest],
            wrong={
                "wrong_size": lambda error, kept, d: kept[1:],
                "no_progress": lambda error, kept, d: kept,
                "stopped_early": lambda error, kept, d: min(swaps(kept, d), key=error),
                "jumped": lambda error, kept, d: min(combinations(range(d), len(kept)), key=error),
                "swaps_on_ties": wanders,
                "endless": lambda error, kept, d: first_improvement(error, kept, d, np.less_equal),
            },
        ),
        hw5.check_honest_estimate: Cases(
            right=[
                lambda inner, outer: np.take_along_axis(outer, inner.argmin(1)[:, None], 1).mean(),
                lambda inner, outer: (
                    sum(o[np.argmin(i)] for i, o in zip(inner, outer, strict=True)) / len(inner)
                ),
            ],
            wrong={
                "chosen_on_held_out": [
                    lambda inner, outer: outer.mean(axis=0).min(),
                    lambda inner, outer: outer.min(axis=1).mean(),
                ],
                "reports_inner": [
                    lambda inner, outer: inner.min(axis=1).mean(),
                    lambda inner, outer: inner.mean(axis=0).min(),
                ],
                "one_k_for_all": lambda inner, outer: outer.mean(0)[inner.mean(0).argmin()],
                "wrong": lambda inner, outer: outer.mean(),
            },
        ),
    }
