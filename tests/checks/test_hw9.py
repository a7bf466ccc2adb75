import numpy as np
import pytest
from scipy.stats import binom

from lfd_aides.checks import hw9
from lfd_aides.explore import penalties as explore
from tests.support.checking import Cases, CheckContract

STUDENTS = [f"s{n}" for n in range(150)]


def errors_and_penalties(student):
    x, y = hw9.my_readings(student)
    E_in = [np.mean((np.polynomial.Chebyshev.fit(x, y, Q)(x) - y) ** 2) for Q in range(16)]
    return np.array([E_in, 2 * y.var(ddof=1) * np.arange(16) / 40])


def vote_penalty(student):
    sizes = hw9.my_branches(student)
    heads = np.arange(30)[:, None]
    return np.sum(binom.pmf(heads, sizes, 0.5) * np.abs(heads - sizes / 2)) / sizes.sum()


def threshold(x, signs, sides=(1, -1), cuts=slice(None), order=np.argsort):
    rules = np.where(np.arange(len(x)) >= np.arange(len(x) + 1)[cuts, None], 1, -1)
    rules = np.vstack([side * rules for side in sides])
    return 0.5 - np.mean(signs[:, None, order(x)] != rules, axis=2).min(axis=1).mean()


def by_running_sums(x, signs):
    running = signs[:, x.argsort()].cumsum(axis=1)
    return np.abs(2 * running - running[:, -1:]).max(axis=1).mean() / (2 * len(x))


def shuffled(draw):
    return lambda fit, X, y, orders: 2 * np.mean([draw(fit, X, y, order) for order in orders])


@pytest.mark.slow
def test_every_wave_has_its_lowest_estimate_inside_the_slider_and_few_are_alike():
    estimates = np.array([errors_and_penalties(student).sum(axis=0) for student in STUDENTS])
    assert set(estimates.argmin(axis=1)) <= set(range(2, 13))
    lowest = estimates.min(axis=1)
    assert np.mean(np.abs(lowest[:, None] - lowest) < 0.0011) < 0.01


@pytest.mark.slow
def test_the_figure_shows_the_number_that_is_graded():
    estimates = errors_and_penalties("ab1").sum(axis=0)
    figure = explore.shuffled_targets(*hw9.my_readings("ab1"))
    sentence = figure.render({"order": estimates.argmin()}).sentence
    assert sentence.endswith(f"the estimate of E_out is {estimates.min():.3f}.")


@pytest.mark.slow
def test_every_bank_tells_a_vote_from_a_linear_fit_and_few_are_alike():
    found = np.array([vote_penalty(student) for student in STUDENTS])
    for student, penalty in zip(STUDENTS, found, strict=True):
        assert hw9.check_branch_penalty(round(penalty, 4), student)
        assert 8 / hw9.my_branches(student).sum() - penalty > 0.004
    assert np.mean(np.abs(found[:, None] - found) < 0.0001) < 0.02


E_IN, CHARGES = errors_and_penalties("ab1")


class TestHomework9(CheckContract):
    module = hw9
    cases = {
        hw9.check_lowest_estimate: Cases(
            right=[min(E_IN + CHARGES), round(min(E_IN + CHARGES), 3)],
            wrong={"gave_order": 4, "gave_e_in": E_IN[5], "gave_penalty": CHARGES[5], "wrong": -1},
            extra=("ab1",),
        ),
        hw9.check_branch_penalty: Cases(
            right=[vote_penalty("ab1"), round(vote_penalty("ab1"), 4)],
            wrong={
                "regression_formula": 8 / hw9.my_branches("ab1").sum(),
                "out_of_range": [0.5 - vote_penalty("ab1"), 4 * vote_penalty("ab1")],
            },
            subtle=[2 * vote_penalty("ab1"), vote_penalty("ab1") + 0.0005],
            extra=(" AB1 ",),
        ),
        hw9.check_noise_penalty: Cases(
            right=[
                lambda H, v: 2 * np.trace(H @ np.diag(v)) / len(v),
                lambda H, v: np.mean(H**2 @ v + v - (H - np.eye(len(v))) ** 2 @ v),
            ],
            wrong={
                "no_factor_2": lambda H, v: H.diagonal() @ v / len(v),
                "sum": lambda H, v: 2 * H.diagonal() @ v,
                "sigma_for_variance": lambda H, v: 2 * H.diagonal() @ v**2 / len(v),
                "off_diagonal": lambda H, v: 2 * np.mean(H @ v),
                "pooled": lambda H, v: 2 * v.mean() * np.trace(H) / len(v),
                "not_linear": lambda H, v: 2 * H.diagonal() ** 2 @ v / len(v),
                "wrong": [
                    lambda H, v: 2 * np.trace(H) / len(v),
                    lambda H, v: 2 * H.diagonal() @ v[::-1] / len(v),
                ],
            },
        ),
        hw9.check_threshold_penalty: Cases(
            right=[threshold, by_running_sums],
            wrong={
                "gave_e_in": lambda x, signs: 0.5 - threshold(x, signs),
                "regression_factor": lambda x, signs: 2 * threshold(x, signs),
                "one_direction": lambda x, signs: threshold(x, signs, sides=[1]),
                "no_ends": lambda x, signs: threshold(x, signs, cuts=slice(1, -1)),
                "unsorted": lambda x, signs: threshold(x, signs, order=lambda x: range(len(x))),
                "wrong": [lambda x, signs: threshold(x, signs[:1]), lambda x, signs: 0.5],
            },
        ),
        hw9.check_shuffle_penalty: Cases(
            right=[
                shuffled(lambda fit, X, y, o: (y[o] - y.mean()) * fit(X, y[o])),
                shuffled(lambda fit, X, y, o: np.cov(y[o], fit(X, y[o]), ddof=0)[0, 1]),
            ],
            wrong={
                "pairs_kept": [
                    shuffled(lambda fit, X, y, o: y[o] * fit(X[o], y[o])),
                    shuffled(lambda fit, X, y, o: (y[o] - y.mean()) * fit(X[o], y[o])),
                ],
                "other_targets": [
                    shuffled(lambda fit, X, y, o: (y - y.mean()) * fit(X[o], y)),
                    shuffled(lambda fit, X, y, o: y[o] * fit(X, y[o] - y.mean())),
                ],
                "not_centered": shuffled(lambda fit, X, y, o: y[o] * fit(X, y[o])),
                "wrong": shuffled(lambda fit, X, y, o: (y - y.mean()) * fit(X, y[o])),
            },
        ),
    }
