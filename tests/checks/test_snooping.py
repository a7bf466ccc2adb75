import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from lfd_aides import NearestNeighbor
from lfd_aides.checks import snooping
from tests.support.checking import Cases, CheckContract

TYPED_LISTS = [
    "ACDF", "A, C, D & F", "f, d, c and a", "A, C, D, and F.", "a c d f", "A; C; D; F", "A/C/D/F",
    "A+C+D+F", "A-C-D-F", "A, C–D, F", "(a), (c), (d), (f)", "['A', 'C', 'D', 'F']", "A\nC\nD\nF",
    "Snippets A, C, D and F", "A，C，D，F", "“ACDF”", "A,C,DandF",
]  # fmt: skip


def keeping(rank):
    """1-NN on the first k columns in the order `rank(X, y, held)`."""

    def predict(X, y, held, k):
        Z = X[:, np.argsort(rank(X, y, held))[:k]]
        return NearestNeighbor().fit(Z[~held], y[~held]).predict(Z[held])

    return predict


def with_pipeline(X, y, held, k):
    select = SelectKBest(lambda X, y: np.abs(y @ X), k=k)
    return make_pipeline(select, KNeighborsClassifier(1)).fit(X[~held], y[~held]).predict(X[held])


def filling(value):
    return lambda X, new: np.where(np.isnan(new), value(X, new), new)


def fill_in_place(X, new):
    return SimpleImputer(copy=False).fit(X.copy()).transform(new)


class TestSnooping(CheckContract):
    module = snooping
    cases = {
        snooping.predict_held: Cases(
            right=[
                keeping(lambda X, y, held: -np.abs(y[~held] @ X[~held])),
                keeping(lambda X, y, held: -((y[~held] @ X[~held]) ** 2)),
                with_pipeline,
            ],
            wrong={
                "own_neighbor": lambda X, y, held, k: NearestNeighbor().fit(X, y).predict(X[held]),
                "used_held_labels": keeping(lambda X, y, held: -np.abs(y @ X)),
                "sorted_upward": keeping(lambda X, y, held: np.abs(y[~held] @ X[~held])),
                "no_absolute_value": keeping(lambda X, y, held: -y[~held] @ X[~held]),
                "no_selection": lambda X, y, held, k: with_pipeline(X, y, held, "all"),
                "shape": lambda X, y, held, k: y[~held],
                "wrong": keeping(lambda X, y, held: -X.var(axis=0)),
            },
        ),
        snooping.fill_gaps: Cases(
            right=[
                filling(lambda X, new: np.nanmean(X, axis=0)),
                lambda X, new: SimpleImputer().fit(X).transform(new),
            ],
            wrong={
                "gaps_remain": [filling(lambda X, new: X.mean(axis=0)), lambda X, new: new],
                "fitted_on_test": [
                    filling(lambda X, new: np.nanmean(new, axis=0)),
                    filling(lambda X, new: np.nanmean(np.vstack([X, new]), axis=0)),
                ],
                "changed_known": lambda X, new: np.zeros(new.shape) + np.nanmean(X, axis=0),
                "gaps_as_zeros": filling(lambda X, new: np.nansum(X, axis=0) / len(X)),
                "one_mean": filling(lambda X, new: np.nanmean(X)),
                "in_place": fill_in_place,
                "median": filling(lambda X, new: np.nanmedian(X, axis=0)),
                "nearly_right": filling(
                    lambda X, new: np.nansum(X, axis=0) / (np.isfinite(X).sum(axis=0) + 1e-3)
                ),
                "wrong": filling(lambda X, new: np.nanmax(X, axis=0)),
            },
        ),
        snooping.find_the_leak: Cases(
            right=[
                *TYPED_LISTS,
                set("ACDF"),
                list("acdf"),
                np.array(list("ACDF")),
                ("AC", "D & F"),
            ],
            wrong={
                "not_attempted": ...,
                "missed_fit": ["CDF", ""],
                "fixed_transform": "ABCDEF",
                "missed_choice": "ADF",
                "missed_twins": "ACF",
                "nested": ["ACDEF", "A, C, D-F"],
                "missed_best_score": "ACD",
                "shape": ["XYZ", 4, "A, C, D, F but not B", "1, 3, 4, 6"],
            },
        ),
    }


def test_rows_and_columns_in_one_pair_of_brackets_get_their_own_advice():
    feedback = snooping.predict_held(lambda X, y, held, k: X[held, np.arange(k)])
    assert "X[rows][:, columns]" in feedback.message
