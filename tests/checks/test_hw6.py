import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.sparse.csgraph import dijkstra

from lfd_aides.checks import hw6
from tests.support.checking import Cases, CheckContract

TURN = 2 * np.pi


def readings(student):
    """The percentage missed at each cut, with the best line found by its angle."""
    points = hw6.my_spiral(student)[0] @ [1, 1j]
    turned = -points * np.exp(-1j * np.radians(np.arange(0, 360, 10)))[:, None]
    band = np.angle(turned) + 1j * np.abs(turned)
    mean = band.mean(axis=1, keepdims=True)
    v = np.exp(0.5j * np.angle(((band - mean) ** 2).sum(axis=1, keepdims=True)))
    line = mean + v * ((band - mean) / v).real
    missed = np.abs(turned - line.imag * np.exp(1j * line.real)) ** 2
    return 100 * missed.mean(axis=1) / points.var()


def plain_pca(student):
    variances = np.linalg.eigvalsh(np.cov(hw6.my_spiral(student)[0].T))
    return round(100 * variances[0] / variances.sum(), 1)


def width(student, power=2):
    (x, other), gap = hw6.my_pair(student)
    squared = np.sum((x - other) ** 2)
    return brentq(lambda r: 2 - 2 * np.exp(-squared / (2 * r**2)) - gap**power, 0.1, 1000)


def direction(X):
    return np.angle(X @ [1, 1j])


def from_radius(X, a, b):
    return (np.hypot(*X.T) - a) / b


def unwound(direction=direction, whole=np.rint):
    return lambda X, a, b: direction(X) + TURN * whole((from_radius(X, a, b) - direction(X)) / TURN)


def try_every_turn(X, a, b):
    candidates = direction(X) + TURN * np.arange(30)[:, None]
    best = np.abs(a + b * candidates - np.hypot(*X.T)).argmin(axis=0)
    return candidates[best, np.arange(len(X))]


def via(X, D, x, m, step=1):
    """A row of walks for each of the m nearest points."""
    lengths = np.linalg.norm(X - x, axis=1)
    return np.array([step * lengths[n] + D[n] for n in lengths.argsort()[:m]])


def search_the_graph(X, D, x, m):
    lengths, graph = np.linalg.norm(X - x, axis=1), np.pad(D, (0, 1))
    graph[-1, :-1] = lengths * (lengths <= np.sort(lengths)[m - 1])
    return dijkstra(graph, indices=len(X))[:-1]


@pytest.mark.slow
def test_every_spiral_has_a_good_cut_and_a_bad_one_and_few_read_alike():
    missed = np.array([readings(f"s{n}") for n in range(200)])
    worst = missed.max(axis=1)
    assert missed.min(axis=1).max() < 0.5 and worst.min() > 4
    assert np.mean(np.abs(worst[:, None] - worst) < 0.011) < 0.015


@pytest.mark.slow
def test_every_pair_has_a_width_that_passes_and_few_are_alike():
    widths = np.array([width(f"s{n}") for n in range(200)])
    assert all(hw6.check_width(round(r, 3), f"s{n}") for n, r in enumerate(widths))
    assert np.mean(np.abs(widths[:, None] / widths - 1) < 0.001) < 0.01


class TestHomework6(CheckContract):
    module = hw6
    seeds = range(4)
    cases = {
        hw6.check_worst_cut: Cases(
            right=[readings("ab1").max(), round(readings("ab1").max(), 2)],
            wrong={
                "gave_cut": 250,
                "fraction": readings("ab1").max() / 100,
                "plain_pca": plain_pca("ab1"),
                "wrong": 77.7,
            },
            extra=("ab1",),
        ),
        hw6.check_width: Cases(
            right=[width("ab1"), round(width("ab1"), 2)],
            wrong={"not_positive": -width("ab1"), "too_narrow": [0.5 / width("ab1") ** 2, 1e-300]},
            subtle=[
                width("ab1") ** 2,
                width("ab1") * 2**0.5,
                width("ab1", power=1),
                width("a classmate"),
                1e300,
            ],
            extra=(" AB1 ",),
        ),
        hw6.check_unwind: Cases(
            right=[unwound(), try_every_turn],
            wrong={
                "degrees": lambda X, a, b: np.degrees(try_every_turn(X, a, b)),
                "radius_only": from_radius,
                "swapped": unwound(lambda X: np.arctan2(*X.T)),
                "half_turn": unwound(lambda X: np.arctan(X[:, 1] / X[:, 0])),
                "one_turn": [lambda X, a, b: direction(X), lambda X, a, b: direction(X) % TURN],
                "wrong_turn": [
                    unwound(whole=np.floor),
                    lambda X, a, b: np.unwrap(direction(X)) + TURN * (np.arange(len(X)) > 0),
                    lambda X, a, b: try_every_turn(X, 0, b),
                ],
                "wrong": lambda X, a, b: np.hypot(*X.T),
            },
        ),
        hw6.check_new_walks: Cases(
            right=[lambda *given: via(*given).min(axis=0), search_the_graph],
            wrong={
                "straight": lambda X, D, x, m: via(X, D, x, len(X)).min(axis=0),
                "no_first_step": lambda *given: via(*given, step=0).min(axis=0),
                "ignores_m": lambda *given: via(*given)[0],
                "not_shortest": lambda *given: via(*given).mean(axis=0),
                "wrong": lambda *given: via(*given, step=2).min(axis=0),
            },
        ),
        hw6.check_novelty: Cases(
            right=[
                lambda K, new: (K.mean() + 1 - 2 * new).mean(axis=1),
                lambda K, new: [1 + K.sum() / K.size - 2 * sum(row) / len(K) for row in new],
            ],
            wrong={
                "rows_for_columns": lambda K, new: 1 - 2 * new.mean(axis=0) + K.mean(),
                "fitted_on_test": lambda K, new: 1 - 2 * new.mean(axis=1) + new.mean(),
                "root": lambda K, new: np.sqrt(1 - 2 * new.mean(axis=1) + K.mean()),
                "mean_term": lambda K, new: 2 - 2 * new.mean(axis=1),
                "cross_term": lambda K, new: 1 - new.mean(axis=1) + K.mean(),
                "wrong": lambda K, new: 1 + 2 * new.mean(axis=1) + K.mean(),
            },
        ),
    }
