"""The numbers behind lesson 03."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.special import ndtr

import lfd_aides  # its learners load on first use, so that turning v needs no scikit-learn
from lfd_aides._numerics.search import nearest_rows
from lfd_aides._validation import Array
from lfd_aides.datasets import intensity_and_symmetry


def unit(degrees: Sequence[int]) -> Array:
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def top_direction(X: Array) -> Array:
    """The top eigenvector of XᵀX, with no centering, for one X or a stack of them."""
    return np.linalg.eigh(X.swapaxes(-1, -2) @ X)[1][..., -1]


def project(X: Array, directions: Array) -> tuple[Array, Array, Array]:
    """For each unit vector: centered X rebuilt from z, the variance of z, and the error.

    Each is measured on its own, so that their constant sum is a finding.
    """
    Z = directions @ X.T
    rebuilt = Z[:, :, None] * directions[:, None]
    return rebuilt, Z.var(axis=1), ((X - rebuilt) ** 2).sum(axis=2).mean(axis=1)


def stretched_classes(
    rng: Generator, trials: int, y: Array, spreads: Sequence[float]
) -> tuple[Array, Array]:
    """Two classes side by side. One data set by spread, and E_out by [z₁ or z₂, trial, spread]."""
    noise = 0.4
    along, across = unit([45, 135])  # diagonal, so both columns have the same spread
    lengthwise, crosswise = rng.normal(size=(2, trials, len(y), 1))
    shown, errors = [], []
    for spread in spreads:
        X = spread * lengthwise * along + (y[:, None] + noise * crosswise) * across
        mean = X.mean(axis=1, keepdims=True)
        centered = X - mean
        V = np.linalg.eigh(centered.swapaxes(1, 2) @ centered)[1][:, :, ::-1]
        # With balanced classes, least squares on one centered feature just picks its sign.
        W = V * np.sign(y @ (centered @ V))[:, None]
        # Within a class the score is Gaussian, so its error needs no test set.
        gap, threshold = across @ W, (mean @ W)[:, 0]
        sigma = np.hypot(spread * (along @ W), noise * gap)
        errors.append((ndtr((threshold - gap) / sigma) + ndtr(-(threshold + gap) / sigma)) / 2)
        shown.append(centered[0].copy())
    return np.array(shown), np.transpose(errors)


def rival_bases(X: Array) -> tuple[dict[str, Array], dict[str, Array]]:
    """Three orthonormal bases, and the share of the variance that each loses at k = 0 … d."""
    pca = lfd_aides.PCA(X.shape[1]).fit(X)
    Sigma = pca.components_.T * pca.eigenvalues_ @ pca.components_
    bases = {
        "PCA": pca.components_,
        "busiest pixels": np.eye(len(Sigma))[np.argsort(-Sigma.diagonal(), kind="stable")],
        "random": np.linalg.qr(np.random.default_rng(0).normal(size=Sigma.shape))[0],
    }
    shares = {name: (V @ Sigma * V).sum(axis=1) / Sigma.trace() for name, V in bases.items()}
    return bases, {name: _tail_sums(share) for name, share in shares.items()}


def two_features(X: Array, y: Array) -> tuple[Array, list[Array], list[Array]]:
    """A random half of the digits: labels, both pairs of features, and 15 neighbors' labels."""
    train, test = np.array_split(np.random.default_rng(0).permutation(len(X)), 2)
    features = lfd_aides.PCA(2).fit(X[train]).transform(X), intensity_and_symmetry(X)
    normalized = (lfd_aides.Normalize().fit(Z[train]).transform(Z) for Z in features)
    votes = [y[train][nearest_rows(Z[test], Z[train], 15)] for Z in normalized]
    return y[test], [Z[test] for Z in features], votes


def components(X: Array, numbers: Sequence[int]) -> tuple[Any, Array]:
    """The fitted PCA, and for each numbered component the five lowest and five highest digits."""
    pca = lfd_aides.PCA(X.shape[1]).fit(X)
    Z = (X - pca.mean_) @ pca.components_[np.subtract(numbers, 1)].T
    return pca, X[np.argsort(Z, axis=0, kind="stable").T[:, np.r_[:5, -5:0]]]


def denoising(train: Array, clean: Array, static: Array, noises: Sequence[float]) -> Array:
    """[noise, k]: the mean squared error of clean + noise·static, rebuilt from k components.

    Along each component we either keep the noise or lose the signal.
    """
    pca = lfd_aides.PCA(train.shape[1]).fit(train)
    kept = np.r_[0, np.cumsum(((static @ pca.components_.T) ** 2).mean(axis=0))]
    lost = _tail_sums((pca.transform(clean) ** 2).mean(axis=0))
    return (lost + np.outer(np.square(noises), kept)) / train.shape[1]


def _tail_sums(values: Array) -> Array:
    """Entry k is the sum of all but the first k values."""
    return np.r_[np.cumsum(np.maximum(values, 0)[::-1])[::-1], 0]
