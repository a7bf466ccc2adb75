"""The experiments that lesson 02 shows, and the made-up data of its figures."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from lfd_aides._validation import Array
from lfd_aides.neighbors import NearestNeighbor
from lfd_aides.preprocessing import Whiten


def inverse_root(Sigma: Array) -> Array:
    lam, V = np.linalg.eigh(Sigma)
    return V @ np.diag(lam**-0.5) @ V.T


def decide(Phi: Callable[[Array], Array], X: Array, y: Array, X_new: Array) -> Array:
    """g(x) = g̃(Φ(x)) for each new row."""
    g_tilde = NearestNeighbor().fit(Phi(X), y).predict
    return g_tilde(Phi(X_new))


def thermometer_trial(
    rng: Generator, noise: float, d: int, question: str, N: int = 40
) -> tuple[dict[str, float], dict[str, Array], Array]:
    """1-NN's error on each kind of input, those inputs, and their labels."""
    temperature = rng.uniform(-3, 3, N + 100)
    X = temperature[:, None] + noise * rng.normal(size=(N + 100, d))
    y = temperature > 0 if question == "is it above 0 °C?" else X[:, 0] > X[:, 1]
    X = X - X[:N].mean(axis=0)
    Sigma = X[:N].T @ X[:N] / N
    inputs = {"normalized": X / X[:N].std(axis=0), "whitened": X @ inverse_root(Sigma)}
    E_out = {}
    for name, Z in inputs.items():
        nearest = cdist(Z[N:], Z[:N]).argmin(axis=1)
        E_out[name] = np.mean(y[nearest] != y[N:])
    return E_out, inputs, y


def name_batch(X: Array, y: Array, X_new: Array, refit: bool) -> tuple[Array, Array, Array]:
    """Where the training rows land, where the new rows land, and what those are called."""
    Phi = Whiten().fit(X).transform
    Phi_new = Whiten().fit(X_new).transform if refit else Phi
    Z, Z_new = Phi(X), Phi_new(X_new)
    return Z, Z_new, NearestNeighbor().fit(Z, y).predict(Z_new)


def name_digits(X: Array, y: Array, X_new: Array, epsilon: float) -> tuple[Array, Array]:
    """The new rows after z = (Σ + εI)^(−1/2)(x − x̄), and what 1-NN calls them."""
    mean = X.mean(axis=0)
    Sigma = (X - mean).T @ (X - mean) / len(X)
    W = inverse_root(Sigma + epsilon * np.eye(len(Sigma)))
    Z, Z_new = (X - mean) @ W, (X_new - mean) @ W
    return Z_new, NearestNeighbor().fit(Z, y).predict(Z_new)


def white_cloud(N: int) -> Array:
    """Bell-shaped, with no far tail to leave the picture, and with mean 0 and Σ = I exactly."""
    draws = np.random.default_rng(0).normal(size=(3 * N, 2))
    return Whiten().fit_transform(draws[np.linalg.norm(draws, axis=1) < 2.2][:N])


def tilted(white: Array, correlation: float, sigma_2: float = 1.5) -> Array:
    """The white rows with this correlation, spreads of 0.5 and σ₂, and a mean of (4, 0.5)."""
    mixing = np.array([[1, correlation], [0, np.sqrt(1 - correlation**2)]]) * [0.5, sigma_2]
    return white @ mixing + [4, 0.5]


def part_way(X: Array, stage: float, size: float = 1) -> Callable[[Array], Array]:
    """Φ at a stage from 0 (nothing) through 1 (center) and 2 (normalize) to 3 (whiten).

    Each matrix is positive definite, so no blend of two flattens the cloud. Data of a `size` far
    from 1 shrinks by equal factors on the way to stage 2, or it would all change at the last stop.
    """
    whiten, step = Whiten().fit(X), min(int(stage), 2)
    ends = [np.eye(2) / size, np.eye(2) / size, np.diag(1 / X.std(axis=0)), whiten.inverse_root_]
    to_center, to_normalize = np.clip([1 - stage, 2 - stage], 0, 1)
    W = (ends[step] + (stage - step) * (ends[step + 1] - ends[step])) * size**to_normalize
    return lambda x: (x - whiten.mean_) @ W + whiten.mean_ * to_center


def board(seed: int) -> tuple[Array, Array, Array, Array]:
    """Labels for 16 examples, one to a cell of a square; those; 400 new points; the corners."""
    rng, half_side, cells = np.random.default_rng(seed), 1.3, np.linspace(-0.75, 0.75, 4)
    X = np.dstack(np.meshgrid(cells, cells)).reshape(-1, 2) + rng.uniform(-0.2, 0.2, (16, 2))
    y = rng.permutation(np.resize([1, -1], 16))
    frame = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
    return y, half_side * X, rng.uniform(-half_side, half_side, (400, 2)), half_side * frame


def distort(X: Array, distortion: str, amount: float) -> Array:
    x_1, x_2 = X.T
    added = {"shift": 1, "rescale": x_2, "shear": x_1}[distortion]
    return np.column_stack([x_1, x_2 + 2 * amount * added])


def split(rng: Generator, special: Array, count: int, size: int) -> tuple[Array, Array]:
    """Half of the rows to train on, and from the rest a batch with `count` special rows."""
    (past_ours, ours), (past_others, others) = (
        np.array_split(rng.permutation(np.flatnonzero(kind)), 2) for kind in (special, ~special)
    )
    return np.r_[past_ours, past_others], np.r_[ours[:count], others[: size - count]]
