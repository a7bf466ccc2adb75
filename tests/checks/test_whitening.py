import numpy as np
from scipy.stats import zscore
from sklearn.decomposition import PCA

from lfd_aides import Whiten
from lfd_aides.checks import whitening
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


class TestWhitening(CheckContract):
    module = whitening
    cases = {
        whitening.correlations: Cases(
            right=[lambda X: np.corrcoef(X.T), lambda X: np.cov(zscore(X, ddof=1).T).tolist()],
            wrong={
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
                whitener(lambda S: np.linalg.cholesky(np.linalg.inv(S))),
                lambda X, new: PCA(whiten=True).fit(X).transform(new) / np.sqrt(1 - 1 / len(X)),
            ],
            wrong={
                "not_centered": [
                    lambda X, new: new @ power(cov(X), -0.5),
                    lambda X, new: new @ power(products(X), -0.5),
                    lambda X, new: (new - X.mean(axis=0)) @ power(products(X), -0.5),
                ],
                "n_minus_1": [
                    lambda X, new: (new - X.mean(axis=0)) @ power(np.cov(X.T), -0.5),
                    lambda X, new: PCA(whiten=True).fit(X).transform(new),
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
