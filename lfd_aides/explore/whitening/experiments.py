"""The numbers behind lesson 02."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.explore import _batch as batch
from lfd_aides.neighbors import NearestNeighbor
from lfd_aides.preprocessing import Center, Normalize, Whiten

STEPS = {"nothing": None, "center": Center, "normalize": Normalize, "whiten": Whiten}


def white_cloud(N: int) -> Array:
    """Bell-shaped, with no far tail to leave the picture, and with mean 0 and Σ = I exactly."""
    draws = np.random.default_rng(0).normal(size=(3 * N, 2))
    return Whiten().fit_transform(draws[np.linalg.norm(draws, axis=1) < 2.2][:N])


def mixing(correlation: float, sigma: Array) -> Array:
    """The matrix that gives white rows this correlation and these spreads."""
    return np.array([[1, correlation], [0, np.sqrt(1 - correlation**2)]]) * sigma


def part_way(X: Array, sigma: Array, stage: float) -> Array:
    """The matrix that acts on centered X: I up to stage 1, then D at 2, and Σ^(−1/2) at 3.

    Each is symmetric and positive definite, so no blend of two flattens the cloud.
    """
    matrices = [np.eye(2), np.eye(2), np.diag(1 / sigma), Whiten().fit(X).inverse_root_]
    step = min(int(stage), 2)
    return matrices[step] + (stage - step) * (matrices[step + 1] - matrices[step])


def turned_roots(angles: Sequence[int]) -> tuple[Array, Array]:
    """A centered cloud, and the same whitened and then turned by each angle in degrees."""
    X = white_cloud(24) @ mixing(0.7, np.array([0.9, 1.5]))
    white = Whiten().fit_transform(X)
    cosines, sines = np.cos(np.radians(angles)), np.sin(np.radians(angles))
    return X, np.array([white @ [[c, s], [-s, c]] for c, s in zip(cosines, sines, strict=True)])


class Ledger(NamedTuple):
    past: Array
    new: Array
    frame: Array  # the corners of the square that holds them all


def clerks_ledger(seed: int) -> tuple[Ledger, Array]:
    """Sixteen labelled examples, one in each cell of a 4 × 4 board, and 400 new points."""
    rng, half_side, cells = np.random.default_rng(seed), 1.3, np.linspace(-0.75, 0.75, 4)
    past = np.dstack(np.meshgrid(cells, cells)).reshape(-1, 2) + rng.uniform(-0.2, 0.2, (16, 2))
    y = rng.permutation(np.resize([1, -1], 16))
    frame = half_side * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
    return Ledger(half_side * past, rng.uniform(-half_side, half_side, (400, 2)), frame), y


def received(
    ledger: Ledger, y: Array, distortion: str, amount: float, step: str
) -> tuple[Ledger, Array]:
    """The points as the learner gets them, and its decisions on the new ones."""

    def distort(X: Array) -> Array:
        x_1, x_2 = X.T
        added = {"shift": 1, "rescale": x_2, "shear": x_1}[distortion]
        return np.column_stack([x_1, x_2 + 2 * amount * added])

    ledger = Ledger(*map(distort, ledger))
    if transform := STEPS[step]:
        ledger = Ledger(*map(transform().fit(ledger.past).transform, ledger))
    return ledger, y[batch.nearest(ledger.new, ledger.past)]


class Readings(NamedTuple):
    Z: Array  # [inputs, d, noise, example]: the first trial's first two columns
    y: Array  # [question, example]: its labels
    stretch: Array  # [d, noise]: its widest spread over its thinnest
    errors: Array  # [inputs, trial, d, question, noise]


def thermometer_errors(
    seed: int, trials: int, N: int, counts: Sequence[int], noises: Sequence[float]
) -> Readings:
    """1-NN on normalized and on whitened inputs: is it above 0 °C, and is x₁ above x₂?"""
    rng = np.random.default_rng(seed)
    temperature = rng.uniform(-3, 3, (trials, N + 50, 1))
    slips = rng.normal(size=(trials, N + 50, max(counts)))
    y = np.array([temperature[..., 0] > 0, slips[..., 0] > slips[..., 1]])
    stretch = np.zeros((len(counts), len(noises)))
    shown = np.zeros((2, *stretch.shape, N, 2))
    errors = np.zeros((2, trials, len(counts), len(y), len(noises)))
    for i, j in np.ndindex(stretch.shape):
        X = temperature + noises[j] * slips[..., : counts[i]]
        past = X[:, :N]
        variances = np.linalg.eigvalsh(np.cov(past[0].T, bias=True))
        stretch[i, j] = np.sqrt(variances[-1] / variances[0])
        normalized = (X - past.mean(axis=1, keepdims=True)) / past.std(axis=1, keepdims=True)
        for inputs, Z in enumerate([normalized, batch.whiten(past, X)]):
            shown[inputs, i, j] = Z[0, :N, :2]
            guesses = np.take_along_axis(y, batch.nearest(Z[:, N:], Z[:, :N])[None], axis=2)
            errors[inputs, :, i, :, j] = np.mean(guesses != y[..., N:], axis=2).T
    return Readings(shown, y[:, 0, :N], stretch, errors)


class Batches(NamedTuple):
    """One split of the penguins. Φ is fitted on the training birds, or else on the new batch."""

    Z: Array  # the training birds
    y: Array
    sent: Array  # [Φ, batch, bird]: where the new birds land
    truth: Array  # [batch, bird]
    wrong: Array  # [Φ, batch, bird]


def new_batches(rng: Generator, X: Array, y: Array, gentoo_counts: Sequence[int]) -> Batches:
    """Half of the birds train 1-NN. From the others come batches with so many Gentoo."""
    (past_gentoo, gentoo), (past_others, others) = (
        np.array_split(rng.permutation(np.flatnonzero(kind)), 2)
        for kind in (y == "Gentoo", y != "Gentoo")
    )
    past, size = np.r_[past_gentoo, past_others], gentoo_counts[-1]
    batches = np.array([np.r_[gentoo[:n], others[: size - n]] for n in gentoo_counts])
    Z = Whiten().fit(X[past]).transform(X)
    sent = np.stack([Z[batches], batch.whiten(X[batches], X[batches])])
    wrong = y[past][batch.nearest(sent, Z[past])] != y[batches]
    return Batches(Z[past], y[past], sent, y[batches], wrong)


class Softened(NamedTuple):
    variances: Array  # ascending
    examples: Array  # [ε, row, digit]: six new digits, the same after Φ, and their neighbors
    wrong: Array  # [new digit, ε]
    raw_error: float


def softly_whitened(X: Array, y: Array, epsilons: Sequence[float]) -> Softened:
    """1-NN after z = (Σ + εI)^(−1/2)(x − x̄). The first half of the rows names the second."""
    (past, new), (labels, truth) = np.split(X, 2), np.split(y, 2)
    variances, V = np.linalg.eigh(np.cov(past, rowvar=False, bias=True))
    # Turning back by Vᵀ changes no distance, so only the pictures need it.
    along = np.array([past, new]) @ V - past.mean(axis=0) @ V
    examples, wrong = [], []
    for epsilon in epsilons:
        Z_past, Z_new = along / np.sqrt(variances + epsilon)
        nearest = np.concatenate([batch.nearest(some, Z_past) for some in np.split(Z_new, 4)])
        seen = Z_new[:6] @ V.T
        examples.append([new[:6], seen / (2.5 * seen.std(1, keepdims=True)), past[nearest[:6]]])
        wrong.append(labels[nearest] != truth)
    raw_error = np.mean(NearestNeighbor().fit(past, labels).predict(new) != truth)
    return Softened(variances, np.array(examples), np.transpose(wrong), raw_error)
