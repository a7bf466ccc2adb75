import numpy as np
import pytest
from numpy.polynomial.legendre import legval, legvander
from scipy.optimize import brentq

from lfd_aides.checks import hw7
from lfd_aides.explore import hints as explore
from lfd_aides.figures import Slider
from tests.support.checking import Cases, CheckContract
from tests.support.notebooks import canvas

STOPS = [0, *Slider.log_stops(1e-5, 100, 3)]


def readings(student, N=20):
    x, y = (column[:N] for column in hw7.my_curve(student))
    Z, at = legvander(x, 8), np.linspace(0.05, 1, 20)
    D = legvander(at, 8) - legvander(-at, 8)
    w = np.array([np.linalg.solve(Z.T @ Z / N + lam * D.T @ D / 20, Z.T @ y / N) for lam in STOPS])
    gaps = legval(at, w.T) - legval(-at, w.T)
    return np.mean((legval(x, w.T) - y) ** 2, axis=1), np.mean(gaps**2, axis=1)


def obedient(student, N=20):
    E_in, E_hint = readings(student, N)
    return E_in[E_hint < 0.01][0]


def strength(student, penalty=lambda s: s * np.array([[1, -1], [-1, 1]])):
    a, b, s = hw7.my_sensors(student)
    return brentq(
        lambda lam: np.linalg.solve(np.eye(2) + lam * penalty(s), [a, b]) @ [1, -1] - 0.1, 0, 1000
    )


def of_shortfalls(summary):
    return lambda h, A, B: summary(h(A) / 2 + h(B) / 2 - h(A / 2 + B / 2))


def versions(X, move, k):
    return [X, *versions(move(X), move, k - 1)] if k else []


def of_values(summary):
    return lambda h, X, move, k: summary([h(v) for v in versions(X, move, k)], axis=0)


def doubled(X, y, move):
    return np.r_[move(X), X], np.r_[y, y]


def interleaved(X, y, move, n):
    return np.hstack([X, move(X)])[n:].reshape(-1, X.shape[1]), y[n:].repeat(2), X[:n], y[:n]


@pytest.mark.slow
def test_every_curve_has_one_clear_stop_and_few_share_an_answer():
    answers = []
    for n in range(120):
        E_in, E_hint = readings(f"s{n}")
        first = np.argmax(E_hint < 0.01)
        assert first > 0 and np.array_equal(E_hint.round(4) < 0.01, np.arange(len(STOPS)) >= first)
        assert np.diff(E_in[first - 1 : first + 2]).min() > 0.00003
        answers.append(E_in[first])
    assert np.mean(np.abs(np.subtract.outer(answers, answers)) < 0.000011) < 0.015


@pytest.mark.slow
def test_the_figure_shows_the_readings_that_are_graded():
    figure = explore.symmetry(*hw7.my_curve("ab1"))
    for lam, E_in, E_hint in zip(STOPS, *readings("ab1"), strict=True):
        with canvas(figure).drawn(figure.state({"lam": lam, "N": 20})) as (sentence, _):
            assert f"E_in = {E_in:.5f}, E_hint = {E_hint:.4f}" in sentence


@pytest.mark.slow
def test_every_pair_of_sensors_has_a_strength_and_few_share_it():
    students = [f"s{n}" for n in range(150)]
    strengths = np.array([strength(student) for student in students])
    assert all(map(hw7.check_twin_strength, strengths, students))
    assert np.mean(np.abs(strengths[:, None] / strengths - 1) < 0.001) < 0.015


class TestHomework7(CheckContract):
    module = hw7
    a, b, s = hw7.my_sensors("ab1")
    cases = {
        hw7.check_obedient_error: Cases(
            right=[obedient("ab1"), round(obedient("ab1"), 5)],
            wrong={"gave_lambda": 0.2, "wrong_size": obedient("ab1", 15), "wrong": 0.777},
            extra=("ab1",),
        ),
        hw7.check_twin_strength: Cases(
            right=[strength("ab1"), round(strength("ab1"), 3)],
            wrong={"out_of_range": [-1, 0, 1e30]},
            subtle=[
                strength("ab1", lambda s: s * np.eye(2)), strength("ab1", lambda s: np.eye(2)),
                strength("ab1") * s, (a - b) / (0.2 * s), strength("a classmate"),
            ],
            extra=(" AB1 ",),
        ),
        hw7.check_concavity_error: Cases(
            right=[
                of_shortfalls(lambda d: np.mean(d**2 * (d > 0))),
                of_shortfalls(lambda d: sum(v * v for v in d if v > 0) / len(d)),
            ],
            wrong={
                "reversed": of_shortfalls(lambda d: np.mean(d**2 * (d < 0))),
                "both_ways": of_shortfalls(lambda d: np.mean(d**2)),
                "only_violations": of_shortfalls(lambda d: np.mean(d[d > 0] ** 2)),
                "sum": of_shortfalls(lambda d: np.sum(d[d > 0] ** 2)),
                "not_squared": of_shortfalls(lambda d: np.mean(d * (d > 0))),
                "doubled": of_shortfalls(lambda d: np.mean((2 * d) ** 2 * (d > 0))),
                "wrong": lambda h, A, B: np.mean(np.maximum(h(A) - h(B), 0) ** 2),
            },
        ),
        hw7.check_symmetrized: Cases(
            right=[
                of_values(np.mean),
                lambda h, X, move, k: [np.mean(h(np.array(versions(x, move, k)))) for x in X],
            ],
            wrong={
                "not_invariant": [
                    lambda h, X, move, k: (h(X) + h(move(X))) / 2,
                    lambda h, X, move, k: of_values(np.mean)(h, X, move, k + 1),
                    lambda h, X, move, k: of_values(np.mean)(h, X, move, 4),
                ],
                "sum": of_values(np.sum),
                "averaged_inputs": lambda h, X, move, k: h(np.mean(versions(X, move, k), axis=0)),
                "not_nearest": [of_values(np.max), of_values(np.median)],
                "wrong": lambda h, X, move, k: np.zeros(len(X)),
            },
        ),
        hw7.check_split_with_copies: Cases(
            right=[lambda X, y, move, n: (*doubled(X[n:], y[n:], move), X[:n], y[:n]), interleaved],
            wrong={
                "shape": lambda X, y, move, n: doubled(X[n:], y[n:], move),
                "leak": lambda X, y, move, n: (*(a[n:] for a in doubled(X, y, move)), X[:n], y[:n]),
                "labels": lambda X, y, move, n: (
                    doubled(X[n:], y[n:], move)[0], y[n:].repeat(2), X[:n], y[:n],
                ),
                "moved_validation": lambda X, y, move, n: (
                    *doubled(X[n:], y[n:], move), *doubled(X[:n], y[:n], move),
                ),
                "wrong_rows": lambda X, y, move, n: (
                    *doubled(X[:-n], y[:-n], move), X[-n:], y[-n:],
                ),
                "no_copies": lambda X, y, move, n: (X[n:], y[n:], X[:n], y[:n]),
                "wrong": lambda X, y, move, n: (X[n:] + 1, y[n:], X[:n], y[:n]),
            },
        ),
    }  # fmt: skip
