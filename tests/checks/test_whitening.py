import numpy as np
import pytest
from scipy.stats import zscore
from sklearn.decomposition import PCA

from lfd_aides import Whiten
from lfd_aides.checks import seeding, whitening
from tests.support.checking import Cases, CheckContract


def power(Sigma, exponent):
    U, s, Vt = np.linalg.svd(Sigma)
    return U * s**exponent @ Vt


def cov(X):
    return np.cov(X.T, bias=True)


def products(Z):
    return Z.T @ Z / len(Z)


def whitener(matrix_from):
    """Centers as it should, then multiplies by `matrix_from(Σ)`."""
    return lambda X, new: (new - X.mean(axis=0)) @ matrix_from(cov(X))


def eigenvectors_as_rows(Sigma):
    lam, V = np.linalg.eigh(Sigma)
    return V.T @ np.diag(lam**-0.5) @ V


def not_turned_back(Sigma):
    lam, V = np.linalg.eig(Sigma)
    return V / np.sqrt(lam)


def guarded(on_variance=0, on_spread=0, turn=np.array):
    def matrix_from(Sigma):
        lam, V = np.linalg.eigh(Sigma)
        return turn(V) / (np.sqrt(lam + on_variance) + on_spread) @ turn(V).T

    return whitener(matrix_from)


def guarded_correlations(guard):
    return lambda X: products((X - X.mean(axis=0)) / (X.std(axis=0) + guard))


def correlations_in_place(X):
    X -= X.mean(axis=0)
    return products(X / X.std(axis=0))


def whiten_in_place(X, new):
    mean = X.mean(axis=0)
    X -= mean
    return (new - mean) @ power(products(X), -0.5)


def other_phi_for_new_rows(X, new):
    return Whiten().fit(X).transform(new) * (1 if len(new) == len(X) else 2)


def test_the_praise_says_whether_the_root_is_the_lectures():
    assert "symmetric" in whitening.whiten(whitener(lambda S: power(S, -0.5))).message
    assert "turned" in whitening.whiten(whitener(not_turned_back)).message


def test_a_small_guard_passes_with_a_remark_and_a_large_one_is_named():
    assert "constant" not in whitening.whiten(guarded()).message
    feedback = whitening.whiten(guarded(1e-5))
    assert feedback and "small constant" in feedback.message and "symmetric" in feedback.message
    assert "0.1, to each variance" in whitening.whiten(guarded(0.1)).message
    assert "0.01, to each spread" in whitening.whiten(guarded(0, 0.01)).message


@pytest.mark.parametrize("seeds", [3, pytest.param(15, marks=pytest.mark.slow)])
def test_no_guard_of_any_size_is_taken_for_another_mistake(monkeypatch, seeds):
    for seed in range(seeds):
        monkeypatch.setattr(seeding, "seed", seed)
        for guard in 10.0 ** np.arange(-12, 1):
            for answer in guarded(guard), guarded(0, guard):
                kind = whitening.whiten(answer).kind
                assert kind == "passed" or (kind == "guard" and guard > 2e-5), (seed, guard)


class TestWhitening(CheckContract):
    module = whitening
    cases = {
        whitening.correlations: Cases(
            right=[
                lambda X: np.corrcoef(X.T),
                lambda X: np.cov(zscore(X, ddof=1).T).tolist(),
                guarded_correlations(1e-5),
            ],
            wrong={
                "nearly_right": [guarded_correlations(0.01), lambda X: np.corrcoef(X.T).round(2)],
                "rows_for_columns": [
                    np.corrcoef,
                    lambda X: products(zscore(X, axis=1)),
                    lambda X: products((X - X.mean()) / X.std(axis=0)),
                ],
                "not_centered": lambda X: products(X / X.std(axis=0)),
                "n_minus_1": [lambda X: np.cov(zscore(X).T), lambda X: products(zscore(X, ddof=1))],
                "not_averaged": lambda X: zscore(X).T @ zscore(X),
                "variance_for_sigma": lambda X: cov(X / X.var(axis=0)),
                "not_normalized": [cov, lambda X: np.cov(X.T)],
                "in_place": correlations_in_place,
                "wrong": lambda X: np.eye(X.shape[1]),
            },
        ),
        whitening.whiten: Cases(
            right=[
                lambda X, new: Whiten().fit(X).transform(new),
                whitener(lambda S: power(S, -0.5)),
                whitener(not_turned_back),
                guarded(1e-5),
                guarded(0, 1e-5),
                whitener(lambda S: np.linalg.cholesky(np.linalg.inv(S))),
                lambda X, new: PCA(whiten=True).fit(X).transform(new) / np.sqrt(1 - 1 / len(X)),
            ],
            wrong={
                "guard": [guarded(0.1), guarded(1), guarded(0, 0.01)],
                "nearly_right": [
                    lambda X, new: Whiten().fit(X).transform(new).round(2),
                    whitener(lambda S: power(S, -0.5).round(3)),
                ],
                "not_centered": [
                    lambda X, new: new @ power(cov(X), -0.5),
                    lambda X, new: new @ power(products(X), -0.5),
                    lambda X, new: (new - X.mean(axis=0)) @ power(products(X), -0.5),
                ],
                "n_minus_1": [
                    lambda X, new: (new - X.mean(axis=0)) @ power(np.cov(X.T), -0.5),
                    lambda X, new: PCA(whiten=True).fit(X).transform(new),
                    whitener(lambda S: power(S * 15 / 14 + 1e-5 * np.eye(len(S)), -0.5)),
                ],
                "not_averaged": whitener(lambda S: power(15 * S, -0.5)),
                "variance_for_sigma": whitener(np.linalg.inv),
                "elementwise_root": [
                    whitener(lambda S: S**-0.5),
                    whitener(lambda S: np.linalg.inv(np.sqrt(S))),
                    whitener(lambda S: np.sqrt(np.linalg.inv(S))),
                    lambda X, new: (new - X.mean(axis=0)) @ np.cov(X.T) ** -0.5,
                ],
                "not_inverted": whitener(lambda S: power(S, 0.5)),
                "rows_for_columns": [
                    whitener(eigenvectors_as_rows),
                    guarded(1e-5, turn=np.transpose),
                    whitener(lambda S: np.linalg.inv(np.linalg.cholesky(S))),
                    lambda X, new: (new - X.mean()) @ power(cov(X), -0.5),
                ],
                "transposed": lambda X, new: power(cov(X), -0.5) @ (new - X.mean(axis=0)).T,
                "still_correlated": lambda X, new: (new - X.mean(axis=0)) / X.std(axis=0),
                "fitted_on_test": [
                    lambda X, new: Whiten().fit_transform(new),
                    lambda X, new: Whiten().fit(np.vstack([X, new])).transform(new),
                    lambda X, new: (new - new.mean(axis=0)) @ power(cov(X), -0.5),
                ],
                "in_place": whiten_in_place,
                "constant": lambda X, new: np.zeros(new.shape),
                "wrong": [whitener(lambda S: power(S, -0.25)), other_phi_for_new_rows],
            },
        ),
    }
