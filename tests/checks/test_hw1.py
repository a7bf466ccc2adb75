import numpy as np
from scipy.optimize import brentq
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.preprocessing import RobustScaler, StandardScaler

from lfd_aides.checks import hw1
from tests.support.checking import Cases, CheckContract


def distances(student, unit):
    customers, applicant = hw1.my_bank(student)
    return np.linalg.norm((customers - applicant) * [1, 1000 / unit], axis=1)


def flip(student):
    return brentq(lambda unit: np.subtract(*distances(student, unit)), 1, 100_000)


def wrong_labels(X, y, p=2):
    return y[NearestNeighbors(n_neighbors=1, p=p).fit(X).kneighbors()[1][:, 0]] != y


def only_one_bug_fixed(X, y):
    distances = np.abs((X[:, None] - X[None]).sum(axis=2)) + 1e9 * np.eye(len(X))
    return np.mean(y[distances.argmin(axis=1)] != y)


def shares(values):
    return values / values.sum()


def quartile_gap(X):
    return np.subtract(*np.percentile(X, [75, 25], axis=0))


def test_every_bank_flips_within_the_slider_and_few_flip_alike():
    units = np.sort([flip(f"s{n}") for n in range(300)])
    assert units[0] > 50 and units[-1] < 1000
    assert np.mean(np.abs(units[:, None] / units - 1) < 0.001) < 0.01


class TestHomework1(CheckContract):
    module = hw1
    cases = {
        hw1.check_last_approval: Cases(
            right=[
                distances(
                    "ab1", max(u for u in (125, 160, 200, 250, 320, 400, 500) if u < flip("ab1"))
                )[1],
                round(
                    distances(
                        "ab1",
                        max(u for u in (125, 160, 200, 250, 320, 400, 500) if u < flip("ab1")),
                    )[1],
                    3,
                ),
            ],
            wrong={"gave_unit": 250, "wrong_customer": distances("ab1", 200)[0], "wrong": 0.123},
            extra=("ab1",),
        ),
        hw1.check_flip_unit: Cases(
            right=[flip("ab1"), round(flip("ab1"), 1)],
            wrong={
                "not_positive": -flip("ab1"),
                "in_thousands": flip("ab1") / 1000,
                "factor": 1000 / flip("ab1"),
                "no_root": [flip("ab1") ** 2, flip("ab1") ** 2 / 1000],
                "wrong": flip("a classmate"),
            },
            extra=(" AB1 ",),
        ),
        hw1.check_distance_shares: Cases(
            right=[
                lambda X: shares(X.var(axis=0, ddof=1)),
                lambda X: shares(((X[:, None] - X[None]) ** 2).sum(axis=(0, 1))),
            ],
            wrong={
                "rows_for_columns": lambda X: shares(X.var(axis=1)),
                "not_centered": lambda X: shares((X**2).mean(axis=0)),
                "constant": lambda X: np.full(4, 0.25),
                "sigma_for_variance": lambda X: shares(X.std(axis=0)),
                "not_shares": lambda X: X.var(axis=0),
                "wrong": lambda X: shares(1 / X.var(axis=0)),
            },
        ),
        hw1.check_robust_scale: Cases(
            right=[
                lambda X, new: RobustScaler().fit(X).transform(new),
                lambda X, new: (new - np.median(X, axis=0)) / quartile_gap(X),
            ],
            wrong={
                "mean_for_median": lambda X, new: StandardScaler().fit(X).transform(new),
                "not_centered": lambda X, new: new / quartile_gap(X),
                "sigma_for_range": lambda X, new: (new - np.median(X, axis=0)) / X.std(axis=0),
                "fitted_on_test": lambda X, new: RobustScaler().fit_transform(new),
                "wrong": lambda X, new: (
                    RobustScaler(quantile_range=(0.25, 0.75)).fit(X).transform(new)
                ),
            },
        ),
        hw1.check_leave_one_out: Cases(
            right=[
                lambda X, y: wrong_labels(X, y).mean(),
                lambda X, y: (
                    1 - cross_val_score(KNeighborsClassifier(1), X, y, cv=LeaveOneOut()).mean()
                ),
            ],
            wrong={
                "own_neighbor": lambda X, y: 1 - KNeighborsClassifier(1).fit(X, y).score(X, y),
                "count": lambda X, y: wrong_labels(X, y).sum(),
                "accuracy": lambda X, y: 1 - wrong_labels(X, y).mean(),
                "manhattan": lambda X, y: wrong_labels(X, y, p=1).mean(),
                "wrong": only_one_bug_fixed,
            },
        ),
    }
