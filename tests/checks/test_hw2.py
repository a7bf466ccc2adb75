import re

import numpy as np
import pytest
from scipy.linalg import sqrtm
from scipy.spatial.distance import cdist, pdist
from sklearn.covariance import EmpiricalCovariance
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from lfd_aides import Whiten, datasets
from lfd_aides.checks import hw2
from lfd_aides.explore.whitening import three_steps
from tests.support.checking import Cases, CheckContract
from tests.support.notebooks import canvas

STUDENTS = [f"s{n}" for n in range(150)]


def readings(student):
    point = hw2.my_point(student)
    inverses = np.linalg.inv([[[1, rho], [rho, 1]] for rho in np.arange(-19, 20) / 20])
    return np.sqrt(point @ inverses @ point)


def first_outside(student):
    return next(distance for distance in readings(student) if distance > 2)


def gains(student, epsilon=0):
    """The largest and the smallest, by trying every direction."""
    turn = np.linspace(0, np.pi, 2000)
    glitches = np.column_stack([np.cos(turn), np.sin(turn)])
    Sigma = hw2.my_covariance(student) + epsilon * np.eye(2)
    moved = np.linalg.norm(glitches @ np.linalg.inv(sqrtm(Sigma)), axis=1)
    return moved.max(), moved.min()


def cov(X):
    return np.cov(X.T, bias=True)


def scorer(matrix_from):
    return lambda X, new: (((new - X.mean(axis=0)) @ matrix_from(X)) ** 2).sum(axis=1)


def inverse_root(Sigma):
    return np.linalg.inv(sqrtm(Sigma))


def weakened(S, c=0.5):
    return np.array([[v * (1 if i == j else c) for j, v in enumerate(r)] for i, r in enumerate(S)])


def weakening(recolor, c=0.5):
    return lambda Z, mean, S: recolor(Z, mean, weakened(S, c))


def mixing(root, c=0.5):
    return weakening(lambda Z, mean, S: Z @ root(S) + mean, c)


def alarm(p=95, root=lambda X: inverse_root(cov(X))):
    return lambda X, new: scorer(root)(X, new) / np.percentile(scorer(root)(X, X), p)


def residuals(X, y):
    return X - [X[y == label].mean(axis=0) for label in y]


def as_printed(X, y):
    for label in np.unique(y):
        X[y == label] -= X.mean(axis=0)
    return np.cov(X.T)


@pytest.mark.slow
def test_every_star_crosses_the_circle_once_and_few_cross_alike():
    for student in STUDENTS:
        distances = readings(student)
        assert np.diff(distances > 2).sum() == 1 and distances[-1] > 2
        assert np.abs(distances - 2).min() > 0.02
        assert hw2.check_first_outside(round(first_outside(student), 3), student)
    answers = np.array([first_outside(student) for student in STUDENTS])
    assert np.mean(pdist(answers[:, None]) < 0.0011) < 0.01


@pytest.mark.slow
def test_the_figure_shows_the_answer_whatever_the_spread():
    for student in STUDENTS[:3]:
        figure = three_steps(hw2.my_point(student))
        correlation = (np.argmax(readings(student) > 2) - 19) / 20
        for sigma_2 in 0.25, 1.5:
            state = figure.state({"stage": 3, "correlation": correlation, "sigma_2": sigma_2})
            with canvas(figure).drawn(state) as (sentence, _):
                assert re.search(r"is (\S+) from", sentence)[1] == f"{first_outside(student):.3f}"


@pytest.mark.slow
def test_every_covariance_amplifies_and_each_slip_is_told_apart():
    for student in STUDENTS:
        largest, smallest = gains(student)
        assert largest > 1.5 and largest / smallest > 6
        slips = {"passed": gains(student, 0.4)[0], "shrinks": smallest}
        for kind, answer in slips.items():
            assert hw2.check_largest_gain(answer, student).kind == kind, student
    answers = np.array([gains(student)[0] for student in STUDENTS])
    assert np.mean(pdist(np.log(answers)[:, None]) < 0.0011) < 0.01


def test_the_typo_is_ordinary_in_each_column_and_stranger_than_any_real_penguin():
    X, _ = datasets.load_penguins(["flipper_length_mm", "body_mass_g"])
    typo, fit = np.array([[180, 5500]]), EmpiricalCovariance().fit(X)
    assert np.abs((typo - X.mean(axis=0)) / X.std(axis=0)).max() < 2
    assert fit.mahalanobis(typo)[0] > 2 * fit.mahalanobis(X).max()


class TestHomework2(CheckContract):
    module = hw2
    largest, smallest = gains("ab1", 0.05)
    cases = {
        hw2.check_first_outside: Cases(
            right=[first_outside("ab1"), round(first_outside("ab1"), 3)],
            wrong={
                "inside": [readings("ab1")[30], np.linalg.norm(hw2.my_point("ab1"))],
                "gave_correlation": 0.85,
                "wrong": first_outside("a classmate"),
            },
            extra=(" AB1 ",),
        ),
        hw2.check_largest_gain: Cases(
            right=[largest, round(largest, 3)],
            wrong={
                "not_a_gain": [0, -largest, 1e200],
                "shrinks": [smallest, 1 / largest, (hw2.my_covariance("ab1") ** -0.5).max()],
            },
            subtle=[largest**2, gains("ab1")[0], gains("a classmate", 0.05)[0]],
            extra=("ab1",),
        ),
        hw2.check_recolor: Cases(
            right=[
                weakening(lambda Z, mean, S: Z @ sqrtm(S) + mean),
                weakening(lambda Z, mean, S: [mean + np.linalg.cholesky(S) @ z for z in Z]),
            ],
            wrong={
                "not_from_z": lambda Z, mean, S: np.random.default_rng(999).multivariate_normal(
                    mean, S, len(Z)
                ),
                "mean": [lambda Z, mean, S: Z @ sqrtm(S), lambda Z, mean, S: (Z + mean) @ sqrtm(S)],
                "not_weakened": [mixing(sqrtm, c=1), mixing(lambda S: sqrtm(S / 2), c=1)],
                "elementwise_root": mixing(np.sqrt),
                "variance_for_sigma": mixing(lambda S: S),
                "inverted": mixing(inverse_root),
                "n_minus_1": weakening(lambda Z, mean, S: Z @ sqrtm(S * (1 - 1 / len(Z))) + mean),
                "rows_for_columns": mixing(np.linalg.cholesky),
                "uncorrelated": lambda Z, mean, S: Z * np.sqrt(np.diag(S)) + mean,
                "in_place": lambda Z, mean, S: np.add(Z @ sqrtm(S), mean, out=Z),
                "wrong": [lambda Z, mean, S: Z + mean, mixing(sqrtm, c=0.52)],
            },
            extra=(0.5,),
        ),
        hw2.check_strangeness: Cases(
            right=[alarm(), alarm(root=lambda X: np.linalg.cholesky(np.linalg.inv(np.cov(X.T))))],
            wrong={
                "rows_for_columns": lambda X, new: (Whiten().fit(X).transform(new) ** 2).sum(0),
                "fitted_on_test": [
                    lambda X, new: EmpiricalCovariance().fit(new).mahalanobis(new),
                    lambda X, new: EmpiricalCovariance().fit(np.vstack([X, new])).mahalanobis(new),
                ],
                "not_centered": [
                    lambda X, new: ((new @ inverse_root(cov(X))) ** 2).sum(axis=1),
                    alarm(root=lambda X: inverse_root(X.T @ X / len(X))),
                ],
                "limit": [alarm(94), scorer(lambda X: inverse_root(cov(X)))],
                "not_inverted": alarm(root=lambda X: np.linalg.inv(inverse_root(cov(X)))),
                "not_squared": lambda X, new: cdist(
                    new, [X.mean(axis=0)], "mahalanobis", VI=np.linalg.inv(cov(X))
                )[:, 0],
                "elementwise_root": [
                    alarm(root=lambda X: cov(X) ** -0.5),
                    alarm(root=lambda X: np.linalg.inv(np.sqrt(cov(X)))),
                    alarm(root=lambda X: np.linalg.inv(cov(X)) ** 0.5),
                ],
                "variance_for_sigma": alarm(root=lambda X: np.linalg.inv(cov(X))),
                "only_normalized": alarm(root=lambda X: np.diag(1 / X.std(axis=0))),
                "wrong": alarm(root=lambda X: np.eye(X.shape[1])),
            },
            subtle=[lambda X, new: alarm()(X, new) * (len(new) > 1)],
            extra=(95,),
        ),
        hw2.check_within_class: Cases(
            right=[
                lambda X, y: cov(residuals(X, y)),
                lambda X, y: LinearDiscriminantAnalysis(solver="lsqr").fit(X, y).covariance_,
            ],
            wrong={
                "in_place": as_printed,
                "not_centered": [lambda X, y: as_printed(X.copy(), y), lambda X, y: cov(X)],
                "n_minus_1": [
                    lambda X, y: np.cov(residuals(X, y).T),
                    lambda X, y: np.cov(residuals(X, y).T, ddof=len(set(y))),
                ],
                "rows_for_columns": lambda X, y: np.cov(residuals(X, y), bias=True),
                "unweighted": lambda X, y: np.mean([cov(X[y == c]) for c in set(y)], axis=0),
                "wrong": lambda X, y: residuals(X, y).T @ residuals(X, y),
            },
        ),
    }
