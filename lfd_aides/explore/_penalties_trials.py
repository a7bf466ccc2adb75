"""Many regression problems with a known E_out, and what each method estimates on them.

The targets are y = f + σ·ε and every fit is linear in y, so each squared error is a quadratic in σ.
Its three coefficients are found once, and a noise slider then needs no refitting.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.random import Generator

from lfd_aides._validation import Array, require_count
from lfd_aides.penalties import vc_factor

N = 100
ORDERS = np.arange(21)
LAMBDAS = np.logspace(-3, 3, 25)
BUDGETS = (2, 3, 4, 5, 10, N)
_TOP_DEGREE = 30
_BATCH = 50  # trials at a time, which keeps the temporaries small
_NESTED = np.triu(np.ones((len(ORDERS), len(ORDERS))))  # column Q keeps directions 0 to Q

Tables = dict[str, Array]


@dataclass(frozen=True)
class Problems:
    """A batch of trials. The basis is Legendre's, scaled to be orthonormal for uniform x."""

    Z: Array  # trial, example, order
    weights: Array  # trial, degree: the target f, whose mean square is 1
    parts: Array  # f or ε, trial, example


@dataclass(frozen=True)
class Trials:
    """Every array has a row for each trial, and a column for each candidate model."""

    tables: Tables

    def first(self, count: int) -> "Trials":
        return Trials({name: table[:count].copy() for name, table in self.tables.items()})

    def at(self, name: str, noise: float | Array) -> Array:
        constant, linear, square = self.tables[name].swapaxes(0, 1)
        return constant + np.sqrt(noise) * linear + noise * square

    def E_out(self, noise: float | Array) -> Array:
        return self.at("distance to f", noise) + noise

    def estimates(self, noise: float | Array) -> Tables:
        E_in, variance = self.at("E_in", noise), self.at("variance", noise)
        trace, constant_part = self.tables["tr H"], self.tables["1ᵀH1/N"]
        return {
            "E_in": E_in,
            "leave-one-out": self.at("leave-one-out", noise),
            "Rademacher": E_in + 2 * variance * trace / N,
            "permutation": E_in + 2 * variance / (N - 1) * (trace - constant_part),
            "VC": E_in * self.tables["VC factor"],
        }

    def on_a_budget(self, fits: int, noise: float) -> Tables:
        """The two estimates that cost this many fits of each candidate."""
        return {
            "cross-validation": self.at("leave-one-out" if fits == N else f"{fits} folds", noise),
            "permutation": self.at("E_in", noise) + self.at(f"{fits - 1} shuffles", noise),
        }


def chosen(values: Array, estimates: Array) -> Array:
    """In each trial, the value for the candidate whose estimate is lowest."""
    return values[np.arange(len(values)), estimates.argmin(axis=1)]


def regret(E_out: Array, estimates: Array) -> Array:
    """By what share the chosen candidate's E_out exceeds the best one's, in each trial."""
    return chosen(E_out, estimates) / E_out.min(axis=1) - 1


def run(measure: Callable[[Problems], Tables], trials: int, seed: int) -> Trials:
    batches = [measure(batch) for batch in problems(trials, seed)]
    return Trials({name: np.concatenate([b[name] for b in batches]) for name in batches[0]})


def problems(trials: int, seed: int) -> Iterator[Problems]:
    require_count("trials", trials, 20_000, "data sets that a figure can hold")
    rng = np.random.default_rng(seed)
    degrees = np.arange(_TOP_DEGREE + 1)
    norms = np.sqrt(2 * degrees + 1)
    for done in range(0, trials, _BATCH):
        count = min(_BATCH, trials - done)
        basis = legvander(rng.uniform(-1, 1, (count, N)), _TOP_DEGREE) * norms
        weights = rng.normal(size=(count, len(degrees))) / norms
        weights *= degrees <= rng.choice(degrees, (count, 1))
        weights /= np.linalg.norm(weights, axis=1, keepdims=True)
        f = np.einsum("tnd,td->tn", basis, weights)
        yield Problems(basis[..., : len(ORDERS)], weights, np.stack([f, rng.normal(size=f.shape)]))


def by_order(batch: Problems) -> Tables:
    """Least squares of every order. One QR serves all, because the models are nested."""
    U, R = np.linalg.qr(batch.Z)
    return _measure(batch, U, _NESTED, np.linalg.inv(R))


def by_lambda(batch: Problems) -> Tables:
    """Ridge regression of the highest order, at every λ."""
    squares, V = np.linalg.eigh(batch.Z.swapaxes(1, 2) @ batch.Z)
    # Any positive scale on a direction cancels in H, so rounding in the small ones does no harm.
    scale = np.sqrt(np.maximum(squares, 1e-12))[:, None]
    kept = (scale**2).swapaxes(1, 2) / (squares[..., None] + LAMBDAS)
    return _measure(batch, batch.Z @ V / scale, kept, V / scale)


def by_budget(batch: Problems, rng: Generator) -> Tables:
    """Every order again, with K-fold cross-validation and the penalty from K − 1 shuffles."""
    tables = by_order(batch)
    for folds in BUDGETS[:-1]:
        misses = [_held_out(batch, np.arange(N) % folds == fold) for fold in range(folds)]
        tables[f"{folds} folds"] = _mean_square(np.concatenate(misses, axis=2))

    # H keeps constants, so one draw is (2/N)·‖Uᵀ(y_π − ȳ)‖² over the directions that are kept.
    U = np.linalg.qr(batch.Z)[0]
    centered = batch.parts - batch.parts.mean(axis=2, keepdims=True)
    shuffles = rng.permuted(np.tile(np.arange(N), (N - 1, 1)), axis=1)
    along = centered[:, :, shuffles] @ U
    for fits in BUDGETS:
        tables[f"{fits - 1} shuffles"] = 2 / N * _mean_square(along[:, :, : fits - 1]) @ _NESTED
    return tables


def _measure(batch: Problems, U: Array, kept: Array, to_weights: Array) -> Tables:
    """Candidate k has H = U·diag(kept[:, k])·Uᵀ, and `to_weights` turns U's coordinates into w."""
    coordinates = (batch.parts[:, :, None] @ U).swapaxes(2, 3) * kept
    residuals = U @ coordinates - batch.parts[..., None]
    diagonal = U**2 @ kept
    trace = diagonal.sum(axis=1)

    # The basis is orthonormal, so the mean of (g − f)² is the squared distance between weights.
    missing = batch.weights.shape[1] - len(ORDERS)
    gaps = np.pad(to_weights @ coordinates, [(0, 0), (0, 0), (0, missing), (0, 0)])
    gaps[0] -= batch.weights[..., None]
    return {
        "distance to f": _mean_square(gaps) * gaps.shape[2],
        "E_in": _mean_square(residuals),
        "leave-one-out": _mean_square(residuals / np.maximum(1 - diagonal, 1e-15)),
        "variance": _mean_square((batch.parts - batch.parts.mean(axis=2)[..., None])[..., None]),
        "tr H": trace,
        "1ᵀH1/N": (U.sum(axis=1, keepdims=True) ** 2 @ kept)[:, 0] / N,
        "VC factor": vc_factor(N, trace),
    }


def _held_out(batch: Problems, held: Array) -> Array:
    """The residuals on the held rows, of every order fitted on the others."""
    d = len(ORDERS)
    with_targets = np.concatenate([batch.Z, batch.parts.transpose(1, 2, 0)], axis=2)
    R = np.asarray(np.linalg.qr(with_targets[:, ~held], mode="r"))[:, :d]
    features = batch.Z[:, held] @ np.linalg.inv(R[..., :d])
    coordinates = R[..., d:].transpose(2, 0, 1)[:, :, None]
    return (features * coordinates) @ _NESTED - batch.parts[:, :, held, None]


def _mean_square(parts: Array) -> Array:
    """The coefficients of 1, σ and σ² in the mean over n of (a + σ·b)², given a and b."""
    a, b = parts
    sums = [np.einsum("tnk,tnk->tk", *pair) for pair in ((a, a), (a, b), (b, b))]
    return np.stack([sums[0], 2 * sums[1], sums[2]], axis=1) / a.shape[1]
