import numpy as np
from sklearn.preprocessing import StandardScaler

from lfd_aides.checks import scaling
from tests.support.checking import Cases, CheckContract

GUARDED = [
    lambda X, new: (new - X.mean(axis=0)) / (X.std(axis=0) + 1e-5),
    lambda X, new: (new - X.mean(axis=0)) / np.sqrt(X.var(axis=0) + 1e-5),
]


def test_a_guard_passes_and_is_named():
    assert all("small constant" in scaling.normalize(answer).message for answer in GUARDED)
    exact = scaling.normalize(lambda X, new: StandardScaler().fit(X).transform(new))
    assert exact and "constant" not in exact.message


def in_place(X_train, X_new):
    X_new -= X_train.mean(axis=0)
    return X_new / X_train.std(axis=0)


class TestScaling(CheckContract):
    module = scaling
    cases = {
        scaling.nearest_label: Cases(
            right=[
                lambda X, y, x: y[np.linalg.norm(X - x, axis=1).argmin()],
                lambda X, y, x: min(zip(X, y, strict=True), key=lambda p: sum((p[0] - x) ** 2))[1],
            ],
            wrong={
                "row_number": lambda X, y, x: np.linalg.norm(X - x, axis=1).argmin(),
                "farthest": lambda X, y, x: y[np.linalg.norm(X - x, axis=1).argmax()],
                "manhattan": lambda X, y, x: y[np.abs(X - x).sum(axis=1).argmin()],
                "gaps_cancel": lambda X, y, x: y[((X - x).sum(axis=1) ** 2).argmin()],
                "rows_for_columns": lambda X, y, x: y[np.linalg.norm(X - x, axis=0).argmin()],
                "shape": lambda X, y, x: np.linalg.norm(X - x, axis=1),
                "wrong": lambda X, y, x: y[0],
            },
        ),
        scaling.normalize: Cases(
            right=[
                lambda X, new: (new - X.mean(axis=0)) / X.std(axis=0),
                lambda X, new: StandardScaler().fit(X).transform(new).tolist(),
                *GUARDED,
            ],
            wrong={
                "not_centered": lambda X, new: new / X.std(axis=0),
                "n_minus_1": lambda X, new: (new - X.mean(axis=0)) / X.std(axis=0, ddof=1),
                "variance_for_sigma": lambda X, new: (new - X.mean(axis=0)) / X.var(axis=0),
                "fitted_on_test": [
                    lambda X, new: StandardScaler().fit_transform(new),
                    lambda X, new: StandardScaler().fit(np.vstack([X, new])).transform(new),
                ],
                "rows_for_columns": [
                    lambda X, new: StandardScaler().fit_transform(new.T).T,
                    lambda X, new: (new - X.mean()) / X.std(),
                ],
                "nearly_right": [
                    lambda X, new: (new - X.mean(axis=0)) / (X.std(axis=0) + 0.01),
                    lambda X, new: ((new - X.mean(axis=0)) / X.std(axis=0)).round(2),
                ],
                "in_place": in_place,
                "transposed": lambda X, new: new.T,
                "constant": lambda X, new: np.zeros(new.shape),
                "wrong": lambda X, new: new - X.mean(axis=0),
            },
        ),
    }
