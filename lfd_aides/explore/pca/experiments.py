"""The numbers behind lesson 03. All but the last two functions also stand in the notebook."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

import lfd_aides  # its learners load on first use, so that turning v needs no scikit-learn
from lfd_aides._validation import Array


def project(X: Array, v: Array) -> tuple[Array, float, float]:
    z = X @ v
    X_hat = np.outer(z, v)
    error = np.mean(np.sum((X - X_hat) ** 2, axis=1))
    return X_hat, np.var(z), error


def rivals(Sigma: Array) -> dict[str, Array]:
    d = len(Sigma)
    return {
        "PCA": np.linalg.eigh(Sigma)[1][:, ::-1],
        "busiest pixels": np.eye(d)[:, np.argsort(-Sigma.diagonal())],
        "random": np.linalg.qr(np.random.default_rng(0).normal(size=(d, d)))[0],
    }


def share_lost(Sigma: Array, W: Array) -> float:
    kept = sum(w @ Sigma @ w for w in W.T)
    return 1 - kept / np.trace(Sigma)


def vote_error(Z: Array, y: Array, Z_test: Array, y_test: Array) -> float:
    sigma = Z.std(axis=0)
    g = lfd_aides.NearestNeighbor(15).fit(Z / sigma, y)
    return np.mean(g.predict(Z_test / sigma) != y_test)


def side_by_side(rng: Generator, spread: float) -> tuple[Array, Array]:
    y = np.repeat([1, -1], 50)
    along = spread * rng.normal(size=100)
    across = y + 0.4 * rng.normal(size=100)
    return np.column_stack([along - across, along + across]) / np.sqrt(2), y


def keep_one(X: Array, y: Array, X_test: Array, y_test: Array) -> dict[str, float]:
    mean = X.mean(axis=0)
    X, X_test = X - mean, X_test - mean
    V = np.linalg.eigh(X.T @ X / len(X))[1]
    errors = {}
    for name, v in ("keep z₁", V[:, -1]), ("keep z₂", V[:, -2]):
        z = X @ v
        w = (z @ y) / (z @ z)
        errors[name] = np.mean(np.sign(w * X_test @ v) != y_test)
    return errors


def top_angle(X: Array) -> Array:
    """Of the top eigenvector of XᵀX, uncentered, in degrees. X is two columns, or a stack."""
    v = np.linalg.eigh(X.swapaxes(-1, -2) @ X)[1][..., -1]
    return np.degrees(np.arctan2(v[..., 1], v[..., 0])) % 180


def denoising(train: Array, clean: Array, static: Array, noises: Sequence[float]) -> Array:
    """[noise, k]: the mean squared error of clean + noise·static, rebuilt from k components.

    Along each component we either keep the noise or lose the signal.
    """
    pca = lfd_aides.PCA(train.shape[1]).fit(train)
    kept = np.r_[0, np.cumsum(np.mean((static @ pca.components_.T) ** 2, axis=0))]
    signal = np.r_[0, np.cumsum(np.mean(pca.transform(clean) ** 2, axis=0))]
    return (signal[-1] - signal + np.outer(np.square(noises), kept)) / train.shape[1]
