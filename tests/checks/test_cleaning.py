import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from lfd_aides.checks import cleaning, seeding
from tests.support.checking import Cases, CheckContract


def without(e_cv, X, y, axis=0):
    return np.array([e_cv(np.delete(X, n, axis), np.delete(y, n)) for n in range(len(y))])


def margin(X, y, k, start=1, order=2):
    nearest = np.linalg.norm(X[:, None] - X, order, axis=2).argsort(axis=1)
    return y * y[nearest[:, start : start + k]].sum(axis=1)


class TestCleaning(CheckContract):
    module = cleaning
    cases = {
        cleaning.leverage_scores: Cases(
            right=[
                lambda e, X, y: e(X, y) - without(e, X, y),
                lambda e, X, y: [e(X, y) - e(X[m], y[m]) for m in ~np.eye(len(y), dtype=bool)],
            ],
            wrong={
                "ignores_e_cv": lambda e, X, y: np.diag(X @ np.linalg.pinv(X)),
                "no_axis": lambda e, X, y: e(X, y) - without(e, X, y, axis=None),
                "unpaired": lambda e, X, y: [e(np.delete(X, n, 0), y) for n in range(len(y))],
                "sign": lambda e, X, y: without(e, X, y) - e(X, y),
                "no_difference": without,
                "absolute": lambda e, X, y: np.abs(e(X, y) - without(e, X, y)),
                "nearly_right": lambda e, X, y: np.round(e(X, y) - without(e, X, y), 2),
                "wrong": lambda e, X, y: [e(X, y) - e(X[n:], y[n:]) for n in range(len(y))],
            },
        ),
        cleaning.agrees_with_neighbors: Cases(
            right=[
                lambda X, y, k: margin(X, y, k) > 0,
                lambda X, y, k: list(KNeighborsClassifier(k).fit(X, y).predict(None) == y),
            ],
            wrong={
                "not_a_mask": [
                    lambda X, y, k: np.flatnonzero(margin(X, y, k) > 0),
                    lambda X, y, k: X[margin(X, y, k) > 0],
                ],
                "inverted": lambda X, y, k: margin(X, y, k) < 0,
                "verdicts": lambda X, y, k: np.sign(margin(X, y, k)) * y,
                "own_vote": lambda X, y, k: margin(X, y, k, start=0) > 0,
                "unanimous": lambda X, y, k: margin(X, y, k) == k,
                "ignores_k": lambda X, y, k: margin(X, y, 15) > 0,
                "wrong": lambda X, y, k: margin(X, y, k, order=1) > 0,
            },
        ),
    }


def test_a_seed_whose_draws_share_one_sign_still_tells_right_from_wrong(monkeypatch):
    def one_sign(seed):
        rng = np.random.default_rng(seed)
        return np.ptp(np.sign(rng.normal(size=(7, 3))[:, 0] * rng.normal(size=7))) == 0

    cases = TestCleaning.cases[cleaning.leverage_scores]
    assert len(seeds := list(filter(one_sign, range(1000)))) > 5
    for seed in seeds:
        monkeypatch.setattr(seeding, "seed", seed)
        assert cleaning.leverage_scores(cases.right[0])
        assert cleaning.leverage_scores(cases.wrong["absolute"]).kind == "absolute"
