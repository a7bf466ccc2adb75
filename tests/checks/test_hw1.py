import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.preprocessing import RobustScaler, StandardScaler

from lfd_aides.checks import hw1
from tests.support.checking import Cases, CheckContract


def distances(student, unit):
    customers, applicant = hw1.my_bank(student)
    return np.linalg.norm((customers - applicant) * [1, 1000 / unit], axis=1)


def flip(student, c=1):
    return brentq(lambda unit: distances(student, unit) @ [1, -c], 1, 100_000)


def factors(X, p=0.4, spread=lambda X: np.sqrt(2) * X.std(axis=0), others=None):
    rest = others or X.shape[1] - 1
    return np.sqrt([p] + [(1 - p) / rest] * (X.shape[1] - 1)) / spread(X)


def root_mean_squared_gaps(X):
    return np.sqrt(np.mean([(a - b) ** 2 for a in X for b in X], axis=0))


def one_by_one(X, y):
    guesses = [np.delete(y, n)[cdist([x], np.delete(X, n, 0)).argmin()] for n, x in enumerate(X)]
    return np.mean(guesses != y)


def skipping_zeros(X, y):
    D = cdist(X, X)
    D[D == 0] = np.inf
    return np.mean(y[D.argmin(axis=1)] != y)


def robust(low=20, high=80):
    return lambda X, new: RobustScaler(quantile_range=(low, high)).fit(X).transform(new)


def wrong_labels(X, y, p=2):
    return y[NearestNeighbors(n_neighbors=1, p=p).fit(X).kneighbors()[1][:, 0]] != y


def only_one_bug_fixed(X, y):
    distances = np.abs((X[:, None] - X[None]).sum(axis=2)) + 1e9 * np.eye(len(X))
    return np.mean(y[distances.argmin(axis=1)] != y)


def quartile_gap(X):
    return np.subtract(*np.percentile(X, [75, 25], axis=0))


@pytest.mark.slow
def test_every_bank_flips_within_the_slider_and_few_flip_alike():
    units = np.sort([flip(f"s{n}") for n in range(300)])
    assert units[0] > 50 and units[-1] < 1000
    assert np.mean(np.abs(units[:, None] / units - 1) < 0.001) < 0.01
    assert all(hw1.check_flip_unit(flip(f"s{n}", c), f"s{n}") for n in range(300) for c in (1, 1.4))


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
            right=[flip("ab1", 1.2), round(flip("ab1", 1.2), 1)],
            wrong={
                "not_positive": -flip("ab1"),
                "too_small": [flip("ab1") / 1000, 1000 / flip("ab1")],
                "too_large": flip("ab1") ** 2,
            },
            subtle=[flip("ab1"), flip("ab1", 1.2**0.5), flip("a classmate", 1.2)],
            extra=(" AB1 ",),
        ),
        hw1.check_expert_factors: Cases(
            right=[factors, lambda X: list(-factors(X, spread=root_mean_squared_gaps))],
            wrong={
                "uneven": [
                    lambda X: factors(X, spread=lambda X: X.var(axis=0)),
                    lambda X: 0 * X[0],
                ],
                "first_share": [lambda X: 1 / X.std(axis=0), lambda X: factors(X, 0.41)],
                "total": [
                    lambda X: factors(X, spread=lambda X: X.std(axis=0)),
                    lambda X: factors(X, spread=lambda X: np.sqrt(2) * X.std(axis=0, ddof=1)),
                ],
            },
            extra=(0.4,),
        ),
        hw1.check_robust_scale: Cases(
            right=[
                robust(),
                lambda X, new: (new - np.median(X, 0)) / np.ptp(np.quantile(X, [0.2, 0.8], 0), 0),
            ],
            wrong={
                "mean_for_median": lambda X, new: StandardScaler().fit(X).transform(new),
                "not_centered": lambda X, new: new / quartile_gap(X),
                "sigma_for_range": lambda X, new: (new - np.median(X, axis=0)) / X.std(axis=0),
                "fitted_on_test": lambda X, new: RobustScaler().fit_transform(new),
                "wrong": [robust(25, 75), robust(20, 81), robust(0.2, 0.8)],
            },
            subtle=[
                lambda X, new: (
                    (new - np.sort(X, 0)[len(X) // 2])
                    / RobustScaler(quantile_range=(20, 80)).fit(X).scale_
                )
            ],
            extra=(20,),
        ),
        hw1.check_leave_one_out: Cases(
            right=[
                lambda X, y: wrong_labels(X, y).mean(),
                one_by_one,
            ],
            wrong={
                "own_neighbor": lambda X, y: 1 - KNeighborsClassifier(1).fit(X, y).score(X, y),
                "count": lambda X, y: wrong_labels(X, y).sum(),
                "accuracy": lambda X, y: 1 - wrong_labels(X, y).mean(),
                "manhattan": lambda X, y: wrong_labels(X, y, p=1).mean(),
                "wrong": only_one_bug_fixed,
            },
            subtle=[skipping_zeros],
        ),
    }
