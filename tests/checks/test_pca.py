import numpy as np
import pytest
from sklearn import decomposition

from lfd_aides import PCA
from lfd_aides.checks import _planted, pca, seeding
from tests.support.checking import Cases, CheckContract, blank


def covariance(X):
    return np.cov(X.T, bias=True)


def top(sigma, k):
    values, V = np.linalg.eigh(sigma)
    return values[::-1][:k], V.T[::-1][:k]


def picking(pick, solve=np.linalg.eigh):
    """An answer that finds Σ's eigenvectors, and then picks from them in its own way."""
    return lambda X, k: pick(*solve(covariance(X)), k)


def by_svd(X, k, variance=lambda s, N: s**2 / N):
    _, s, Vt = np.linalg.svd(X - X.mean(axis=0))
    return variance(s[:k], len(X)), Vt[:k]


def sorted_eig(values, V, k):
    order = np.argsort(-values)[:k]
    return values[order], V[:, order].T


def centers_in_place(X, k):
    X -= X.mean(axis=0)
    return top(covariance(X), k)


def rebuilding(components):
    def rebuild(X, new, k):
        V = components(X, k)[1]
        return X.mean(axis=0) + (new - X.mean(axis=0)) @ V.T @ V

    return rebuild


def through(model, new):
    return model.inverse_transform(model.transform(new))


def projected(rows, X, k):
    V = by_svd(X, k)[1]
    return rows @ V.T @ V


UNCENTERED = [
    lambda X, k: top(X.T @ X / len(X), k),
    lambda X, k: top((X - X.mean()).T @ (X - X.mean()) / len(X), k),
]
UPWARD = picking(lambda values, V, k: (values[:k], V.T[:k]))
SKIPS_THE_FIRST = picking(lambda values, V, k: (values[::-1][1 : k + 1], V.T[::-1][1 : k + 1]))
UNSORTED = picking(lambda values, V, k: (values[:k], V.T[:k]), np.linalg.eig)
ROWS = [
    picking(lambda values, V, k: (values[::-1][:k], V[::-1][:k])),
    picking(lambda values, V, k: (values[::-1][:k], V[:, ::-1][:k])),
    picking(lambda values, V, k: (values[:k], V[:k]), np.linalg.eig),
]


@pytest.mark.parametrize("seed", range(5))
def test_planted_data_has_the_components_that_it_claims(seed):
    data = _planted.plant(np.random.default_rng(seed), 20, 6)
    oracle = decomposition.PCA().fit(data.X)
    assert np.allclose(oracle.mean_, data.mean)
    assert np.allclose(oracle.explained_variance_ * 19 / 20, data.eigenvalues)
    assert np.allclose(np.abs(oracle.components_ @ data.directions.T), np.eye(6))


@pytest.mark.parametrize("seed", range(8))
def test_trusting_the_order_of_eig_does_not_pass(seed, monkeypatch):
    monkeypatch.setattr(seeding, "seed", seed)
    assert not pca.principal_components(UNSORTED)
    assert not pca.rebuild(rebuilding(UNSORTED))


def building_on(first):
    """The lesson's `rebuild`, in a notebook where exercise 1 stands as `first`, or was not run."""
    namespace = {"principal_components": first} if first else {}
    source = """def rebuild(X, new, k):
        _, V = principal_components(X, k)
        return X.mean(axis=0) + (new - X.mean(axis=0)) @ V.T @ V"""
    exec(source, namespace)
    return namespace["rebuild"]


def test_a_fault_of_its_own_is_still_blamed_on_exercise_2():
    namespace = {"principal_components": by_svd}
    exec("def rebuild(X, new, k): return new @ principal_components(X, k)[1].T", namespace)
    assert pca.rebuild(namespace["rebuild"]).kind == "features"


class TestPCA(CheckContract):
    module = pca
    cases = {
        pca.principal_components: Cases(
            right=[
                by_svd,
                lambda X, k: top(covariance(X), k),
                lambda X, k: [by_svd(X, k)[0].tolist(), (-by_svd(X, k)[1]).tolist()],
                lambda X, k: (by_svd(X, k)[0], by_svd(X, k)[1] * (-1) ** np.arange(k)[:, None]),
                picking(sorted_eig, np.linalg.eig),
            ],
            wrong={
                "not_centered": UNCENTERED,
                "n_minus_1": lambda X, k: top(np.cov(X.T), k),
                "not_averaged": lambda X, k: top(len(X) * covariance(X), k),
                "not_squared": lambda X, k: by_svd(X, k, lambda s, N: s),
                "upward": [UPWARD, picking(lambda values, V, k: (values[:k], V.T[::-1][:k]))],
                "order": [picking(lambda values, V, k: (values[-k:], V.T[-k:])), SKIPS_THE_FIRST],
                "rows_for_columns": [*ROWS, lambda X, k: top(np.cov(X), k)],
                "transposed": lambda X, k: (by_svd(X, k)[0], by_svd(X, k)[1].T),
                "in_place": centers_in_place,
                "constant": lambda X, k: top(np.corrcoef(X.T), k),
                "nearly_right": [
                    lambda X, k: [part.round(3) for part in by_svd(X, k)],
                    lambda X, k: top(covariance(X) + 1e-3 * np.eye(X.shape[1]), k),
                ],
                "not_unit": lambda X, k: (by_svd(X, k)[0], 2 * by_svd(X, k)[1]),
                "wrong": [
                    lambda X, k: (by_svd(X, k)[0], np.eye(X.shape[1])[:k]),
                    lambda X, k: (X.var(axis=0)[:k], by_svd(X, k)[1]),
                ],
            },
        ),
        pca.rebuild: Cases(
            right=[
                rebuilding(by_svd),
                building_on(by_svd),
                rebuilding(lambda X, k: top(np.cov(X.T), k)),  # N − 1 turns no direction
                lambda X, new, k: through(PCA(k).fit(X), new),
                lambda X, new, k: through(decomposition.PCA(k).fit(X), new).tolist(),
            ],
            wrong={
                "exercise_1": list(map(building_on, [blank, None, lambda X, k: None, UPWARD])),
                "nearly_right": lambda X, new, k: rebuilding(by_svd)(X, new, k).round(2),
                "features": lambda X, new, k: PCA(k).fit(X).transform(new),
                "fitted_on_test": [
                    lambda X, new, k: through(PCA(k).fit(new), new),
                    lambda X, new, k: through(PCA(k).fit(np.vstack([X, new])), new),
                    lambda X, new, k: new.mean(axis=0) + projected(new - new.mean(axis=0), X, k),
                ],
                "not_centered": [
                    *map(rebuilding, UNCENTERED),
                    lambda X, new, k: projected(new, X, k),
                    lambda X, new, k: X.mean(axis=0) + projected(new, X, k),
                ],
                "mean_not_restored": lambda X, new, k: projected(new - X.mean(axis=0), X, k),
                "upward": rebuilding(UPWARD),
                "order": rebuilding(SKIPS_THE_FIRST),
                "count": [rebuilding(lambda X, k: by_svd(X, k + 1)), lambda X, new, k: new],
                "rows_for_columns": list(map(rebuilding, ROWS)),
                "in_place": rebuilding(centers_in_place),
                "constant": lambda X, new, k: np.zeros(new.shape),
                "wrong": [
                    rebuilding(lambda X, k: top(np.corrcoef(X.T), k)),
                    lambda X, new, k: rebuilding(by_svd)(X, new * (abs(new - 40) < 22), k),
                ],
            },
        ),
    }
