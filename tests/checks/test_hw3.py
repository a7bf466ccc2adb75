import numpy as np
import pytest
from sklearn import decomposition
from sklearn.linear_model import LinearRegression

from lfd_aides import PCA, Whiten
from lfd_aides.checks import hw3
from lfd_aides.explore import pca as explore
from tests.support.checking import Cases, CheckContract
from tests.support.notebooks import canvas

STUDENTS = [f"s{n}" for n in range(200)]


def errors(student):
    """The reconstruction error at each stop of the slider, by really rebuilding the marks."""
    X = hw3.my_marks(student) - hw3.my_marks(student).mean(axis=0)
    units = ([np.cos(t), np.sin(t)] for t in np.radians(range(0, 180, 5)))
    return np.array([np.sum((X - np.outer(X @ v, v)) ** 2) / len(X) for v in units])


def spectrum(student, cross_terms=2):
    """Σ's eigenvalues, upward, from solving the three equations vᵀΣv = reading."""
    readings = hw3.my_variances(student)
    cos, sin = np.cos(np.radians(list(readings))), np.sin(np.radians(list(readings)))
    equations = np.column_stack([cos**2, cross_terms * cos * sin, sin**2])
    a, b, c = np.linalg.solve(equations, list(readings.values()))
    return np.linalg.eigvalsh([[a, b], [b, c]])


def directions(X, k):
    return PCA(k).fit(X).components_


def uncentered(X, k):
    return np.linalg.svd(X)[2][:k]


def law(w, X):
    return w, np.mean(X @ w)


def quietest(X):
    return directions(X, X.shape[1])[-1]


def crude(c=1, back=True, quietest=quietest):
    def hidden_law(X):
        units = np.where(np.arange(X.shape[1]), 1, c).astype(X.dtype)
        w = quietest(X / units) / units**back
        return law(w / np.linalg.norm(w), X)

    return hidden_law


def keeping(p, complete):
    def with_own_k(X, start):
        shares = np.cumsum(np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2)
        return complete(X, start, 1 + int(np.sum(shares < shares[-1] * p / 100)))

    return with_own_k


def by_least_squares(X):
    w = np.r_[LinearRegression().fit(X[:, :-1], X[:, -1]).coef_, -1]
    return law(w / np.linalg.norm(w), X)


def completing(directions=directions, invert=np.linalg.pinv, subtract=1, restore=1):
    def complete(X, start, k):
        m, mean, V = start.shape[1], X.mean(axis=0), directions(X, k)
        return restore * mean[m:] + (start - subtract * mean[:m]) @ invert(V[:, :m]) @ V[:, m:]

    return complete


def by_regression(X, start, k):
    model, m = decomposition.PCA(k).fit(X), start.shape[1]
    fit = LinearRegression(fit_intercept=False).fit(
        model.components_[:, :m].T, (start - model.mean_[:m]).T
    )
    return model.inverse_transform(fit.coef_)[:, m:]


def features(ddof=0, order=slice(None, None, -1), power=0.5, rows=False, center="train"):
    """The homework's buggy function, with each bug as an option."""

    def unit_features(X, new, k):
        if center == "in place":
            new -= X.mean(axis=0)
        elif center:
            new = new - (X if center == "train" else new).mean(axis=0)
        values, V = np.linalg.eigh(np.cov(X.T, ddof=ddof))
        return new @ (V.T if rows else V)[:, order][:, :k] / values[order][:k] ** power

    return unit_features


@pytest.mark.slow
def test_every_class_has_a_clear_best_direction_and_few_share_a_reading():
    readings = np.array([errors(student) for student in STUDENTS])
    assert np.all(readings.max(axis=1) > 2 * readings.min(axis=1))
    least = readings.min(axis=1).round(2)
    assert all(map(hw3.check_least_error, least, STUDENTS))
    assert np.mean(least[:, None] == least) < 0.01
    marks = np.array([hw3.my_marks(student) for student in STUDENTS])
    assert marks.min() >= 0 and marks.max() <= 100


@pytest.mark.slow
def test_the_figure_shows_the_reading_that_is_asked_for():
    figure = explore.turn_direction(hw3.my_marks("ab1"))
    state = figure.state({"angle": 5 * errors("ab1").argmin()})
    assert f"error is {errors('ab1').min():.2f}." in canvas(figure).render(state).sentence


@pytest.mark.slow
def test_no_shortcut_gives_any_students_top_eigenvalue():
    for student in STUDENTS:
        readings = hw3.my_variances(student)
        assert max(readings.values()) < 0.98 * spectrum(student)[1]
        assert abs(spectrum(student, cross_terms=1)[1] / spectrum(student)[1] - 1) > 0.002


def test_the_surveyor_finds_the_sum_of_the_angles():
    rng = np.random.default_rng(0)
    triangles = 180 * rng.dirichlet([3, 3, 3], 200) + rng.normal(0, 0.5, (200, 3))
    w, b = law(quietest(triangles), triangles)
    assert np.allclose(np.sign(b) * np.r_[w, b] * np.sqrt(3), [1, 1, 1, 180], rtol=0.01)


def test_the_law_with_one_crude_column_is_judged_as_released_masters_ask():
    assert hw3.check_hidden_law(crude(3), c=3)
    for wrong in crude(1), crude(3, back=False):
        assert "Divide column 0 by 3" in hw3.check_hidden_law(wrong, c=3).message


class TestHomework3(CheckContract):
    module = hw3
    cases = {
        hw3.check_least_error: Cases(
            right=[errors("ab1").min(), round(errors("ab1").min(), 2)],
            wrong={
                "gave_variance": errors("ab1").max(),
                "gave_angle": 5 * errors("ab1").argmin(),
                "wrong": errors("a classmate").min(),
            },
            extra=("ab1",),
        ),
        hw3.check_hidden_law: Cases(
            right=[crude(), crude(quietest=lambda X: np.linalg.svd(X - X.mean(axis=0))[2][-1])],
            wrong={
                "constant": lambda X: law(np.ones(X.shape[1]) / np.sqrt(X.shape[1]), X),
                "not_unit": lambda X: (2 * crude()(X)[0], 0),
                "not_centered": crude(quietest=lambda X: np.linalg.svd(X)[2][-1]),
                "order": crude(quietest=lambda X: directions(X, 2)[1]),
                "top_component": crude(quietest=lambda X: directions(X, 1)[0]),
                "rows_for_columns": crude(quietest=lambda X: np.linalg.eigh(np.cov(X.T))[1][0]),
                "offset": [lambda X: (crude()(X)[0], 0), lambda X: (crude()(X)[0], -crude()(X)[1])],
                "wrong": by_least_squares,
            },
            subtle=[crude(1.1)],
        ),
        hw3.check_complete: Cases(
            right=[
                keeping(90, complete)
                for complete in (
                    completing(),
                    by_regression,
                    completing(lambda X, k: -directions(X, k)),
                )
            ],
            wrong={
                "whole_rows": lambda X, start: np.hstack([start, by_regression(X, start, 2)]),
                "fitted_on_test": lambda X, start: completing(subtract=0)(
                    X, start - start.mean(axis=0), 2
                ),
                "constant": lambda X, start: completing()(X, np.zeros(start.shape), 2),
                "mean_not_restored": keeping(90, completing(restore=0)),
                "not_centered": [
                    keeping(90, completing(subtract=0)),
                    keeping(90, completing(uncentered)),
                    keeping(90, completing(uncentered, subtract=0, restore=0)),
                ],
                "upward": keeping(90, completing(lambda X, k: directions(X, X.shape[1])[-k:])),
                "dot_products": keeping(90, completing(invert=np.transpose)),
                "wrong": [
                    keeping(90, completing(lambda X, k: np.linalg.eigh(np.cov(X.T))[1][-k:])),
                    keeping(80, completing()),
                ],
            },
            subtle=[keeping(89.5, completing()), keeping(90.5, completing())],
            extra=(90,),
        ),
        hw3.check_unit_features: Cases(
            right=[
                features(),
                lambda X, new, k: -features()(X, new, k),
                lambda X, new, k: (
                    Whiten().fit(PCA(k).fit_transform(X)).transform(PCA(k).fit(X).transform(new))
                ),
            ],
            wrong={
                "in_place": features(center="in place"),
                "fitted_on_test": features(center="new"),
                "not_centered": features(center=None),
                "upward": features(order=slice(None)),
                "order": lambda X, new, k: features()(X, new, k)[:, ::-1],
                "rows_for_columns": features(rows=True),
                "n_minus_1": [
                    features(ddof=1),
                    lambda X, new, k: decomposition.PCA(k, whiten=True).fit(X).transform(new),
                ],
                "variance_for_sigma": features(power=1),
                "wrong_scale": features(power=0),
            },
        ),
    }
