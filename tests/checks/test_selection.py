import numpy as np
from scipy.stats import pearsonr, zscore

from lfd_aides.checks import selection
from tests.support.checking import Cases, CheckContract


def shrink(error, d, k, pick=min):
    kept = set(range(d))
    while len(kept) > k:
        kept.remove(pick(kept, key=lambda i: error(kept - {i})))
    return kept


def with_arrays(error, d, k):
    kept = np.arange(d)
    for _ in range(d - k):
        kept = np.delete(kept, np.argmin([error(kept[kept != i]) for i in kept]))
    return kept[::-1]


def grow(error, d, k):
    kept = []
    for _ in range(k):
        kept = min(([*kept, i] for i in range(d) if i not in kept), key=error)
    return kept


def never_drops(error, d, k):
    while True:
        error(range(d))


def r(X, y):
    return np.array([pearsonr(column, y)[0] for column in X.T])


class TestSelection(CheckContract):
    module = selection
    seeds = range(4)
    cases = {
        selection.backward: Cases(
            right=[shrink, with_arrays],
            wrong={
                "dropped": [
                    lambda error, d, k: set(range(d)) - shrink(error, d, k),
                    lambda error, d, k: shrink(error, d, d - k),
                ],
                "wrong_size": lambda error, d, k: shrink(error, d, k + 1),
                "forward": grow,
                "drops_the_best": lambda error, d, k: shrink(error, d, k, max),
                "ranked_once": lambda error, d, k: np.argsort(
                    [-error(np.delete(np.arange(d), i)) for i in range(d)]
                )[:k],
                "scored_alone": lambda error, d, k: np.argsort([error([i]) for i in range(d)])[:k],
                "endless": never_drops,
                "shape": lambda error, d, k: error(shrink(error, d, k)),
                "error": lambda error, d, k: error([0, 0]),
                "wrong": lambda error, d, k: list(range(k)),
            },
        ),
        selection.relevance: Cases(
            right=[
                lambda X, y: abs(r(X, y)),
                lambda X, y: abs(zscore(y, ddof=1) @ zscore(X, ddof=1) / (len(y) - 1)).tolist(),
            ],
            wrong={
                "ignores_y": lambda X, y: X.var(axis=0),
                "not_centered": lambda X, y: abs(y @ X) / X.std(axis=0) / y.std() / len(y),
                "depends_on_units": lambda X, y: abs(r(X, y)) * X.std(axis=0),
                "signed": r,
                "squared": lambda X, y: r(X, y) ** 2,
                "y_not_scaled": lambda X, y: abs(y @ zscore(X)) / len(y),
                "n_minus_1": lambda X, y: abs(np.cov(X.T, y)[-1, :-1]) / X.std(axis=0) / y.std(),
                "wrong": lambda X, y: abs(zscore(y) @ zscore(X)),
            },
        ),
    }
