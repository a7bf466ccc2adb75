"""The numbers behind lesson 09: problems whose E_out is known, and what each method estimates."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.random import Generator

from lfd_aides._validation import Array, require_count
from lfd_aides.explore import _batch as batch
from lfd_aides.penalties import vc_factor
from lfd_aides.preprocessing import Normalize

N = 100
ORDERS = np.arange(21)
LAMBDAS = np.logspace(-3, 3, 25)
BUDGETS = (2, 3, 4, 5, 10, N)
KS = np.arange(1, 50, 2)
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
    """Every array has a row for each trial, and a column for each candidate model.

    The targets are y = f + σ·ε and every fit is linear in y, so each squared error is a quadratic
    in σ. Its three coefficients are found once, and a noise slider then needs no refitting.
    """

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
    batches = [measure(problems) for problems in draw_problems(trials, seed)]
    return Trials({name: np.concatenate([b[name] for b in batches]) for name in batches[0]})


def draw_problems(trials: int, seed: int) -> Iterator[Problems]:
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


def by_order(problems: Problems) -> Tables:
    """Least squares of every order. One QR serves all, because the models are nested."""
    U, R = np.linalg.qr(problems.Z)
    return _measure(problems, U, _NESTED, np.linalg.inv(R))


def by_lambda(problems: Problems) -> Tables:
    """Ridge regression of the highest order, at every λ."""
    squares, V = np.linalg.eigh(problems.Z.swapaxes(1, 2) @ problems.Z)
    # Any positive scale on a direction cancels in H, so rounding in the small ones does no harm.
    scale = np.sqrt(np.maximum(squares, 1e-12))[:, None]
    kept = (scale**2).swapaxes(1, 2) / (squares[..., None] + LAMBDAS)
    return _measure(problems, problems.Z @ V / scale, kept, V / scale)


def by_budget(problems: Problems, rng: Generator) -> Tables:
    """Every order again, with K-fold cross-validation and the penalty from K − 1 shuffles."""
    tables = by_order(problems)
    for folds in BUDGETS[:-1]:
        misses = [_held_out(problems, np.arange(N) % folds == fold) for fold in range(folds)]
        tables[f"{folds} folds"] = _mean_square(np.concatenate(misses, axis=2))

    # H keeps constants, so one draw is (2/N)·‖Uᵀ(y_π − ȳ)‖² over the directions that are kept.
    U = np.linalg.qr(problems.Z)[0]
    centered = problems.parts - problems.parts.mean(axis=2, keepdims=True)
    shuffles = rng.permuted(np.tile(np.arange(N), (N - 1, 1)), axis=1)
    along = centered[:, :, shuffles] @ U
    for fits in BUDGETS:
        tables[f"{fits - 1} shuffles"] = 2 / N * _mean_square(along[:, :, : fits - 1]) @ _NESTED
    return tables


def _measure(problems: Problems, U: Array, kept: Array, to_weights: Array) -> Tables:
    """Candidate k has H = U·diag(kept[:, k])·Uᵀ, and `to_weights` turns U's coordinates into w."""
    coordinates = (problems.parts[:, :, None] @ U).swapaxes(2, 3) * kept
    residuals = U @ coordinates - problems.parts[..., None]
    diagonal = U**2 @ kept
    trace = diagonal.sum(axis=1)

    # The basis is orthonormal, so the mean of (g − f)² is the squared distance between weights.
    missing = problems.weights.shape[1] - len(ORDERS)
    gaps = np.pad(to_weights @ coordinates, [(0, 0), (0, 0), (0, missing), (0, 0)])
    gaps[0] -= problems.weights[..., None]
    return {
        "distance to f": _mean_square(gaps) * gaps.shape[2],
        "E_in": _mean_square(residuals),
        "leave-one-out": _mean_square(residuals / np.maximum(1 - diagonal, 1e-15)),
        "variance": _mean_square(
            (problems.parts - problems.parts.mean(axis=2)[..., None])[..., None]
        ),
        "tr H": trace,
        "1ᵀH1/N": (U.sum(axis=1, keepdims=True) ** 2 @ kept)[:, 0] / N,
        "VC factor": vc_factor(N, trace),
    }


def _held_out(problems: Problems, held: Array) -> Array:
    """The residuals on the held rows, of every order fitted on the others."""
    d = len(ORDERS)
    with_targets = np.concatenate([problems.Z, problems.parts.transpose(1, 2, 0)], axis=2)
    R = np.asarray(np.linalg.qr(with_targets[:, ~held], mode="r"))[:, :d]
    features = problems.Z[:, held] @ np.linalg.inv(R[..., :d])
    coordinates = R[..., d:].transpose(2, 0, 1)[:, :, None]
    return (features * coordinates) @ _NESTED - problems.parts[:, :, held, None]


def _mean_square(parts: Array) -> Array:
    """The coefficients of 1, σ and σ² in the mean over n of (a + σ·b)², given a and b."""
    a, b = parts
    sums = [np.einsum("tnk,tnk->tk", *pair) for pair in ((a, a), (a, b), (b, b))]
    return np.stack([sums[0], 2 * sums[1], sums[2]], axis=1) / a.shape[1]


def scores(results: Trials, noise: float) -> dict[str, Array]:
    """For each method, three quantiles of its regret, and of its estimate over its E_out."""
    E_out = results.E_out(noise)
    return {
        name: np.quantile(
            [regret(E_out, estimates), estimates.min(axis=1) / chosen(E_out, estimates)],
            [0.1, 0.5, 0.9],
            axis=1,
        ).T
        for name, estimates in results.estimates(noise).items()
    }


def what_fits_buy(results: Trials, noises: Sequence[float]) -> tuple[Array, Array]:
    """The regret by [method, median or 9th decile, noise, budget]. Then by [method, noise, budget],
    the share of trials whose order misses the best one by −12 or less, −11, …, 12 or more."""
    regrets = np.zeros((2, 2, len(noises), len(BUDGETS)))
    misses = np.zeros((*regrets.shape[1:], 25))
    for n, b in np.ndindex(len(noises), len(BUDGETS)):
        E_out = results.E_out(noises[n])
        for method, estimates in enumerate(results.on_a_budget(BUDGETS[b], noises[n]).values()):
            regrets[method, :, n, b] = np.quantile(regret(E_out, estimates), [0.5, 0.9])
            miss = np.clip(estimates.argmin(axis=1) - E_out.argmin(axis=1), -12, 12)
            misses[method, n, b] = np.bincount(miss + 12, minlength=25) / len(miss)
    return regrets, misses


def optimism(x: Array, targets: Array, center: float, orders: Iterable[int]) -> Array:
    """[order, draw]. Each row of `targets` is a draw, and `center` is a fresh target's mean."""
    targets = targets - center  # a polynomial holds the constants, so its fit moves along
    fits = (polynomial(x, targets.T, Q, x).T for Q in orders)
    found = np.array([2 * np.mean(targets * g, axis=1) for g in fits])
    return np.maximum(found, 0)  # a projection's is never negative, except by rounding


def polynomial(x: Array, y: Array, order: int, queries: Array) -> Array:
    return legvander(queries, order) @ np.linalg.lstsq(legvander(x, order), y, rcond=None)[0]


def smoother(queries: Array, x: Array, width: float) -> Array:
    squared = (queries[:, None] - x) ** 2
    weights = np.exp((squared.min(axis=1, keepdims=True) - squared) / (2 * width**2))
    return weights / weights.sum(axis=1, keepdims=True)


def neighbor_trial(X: Array, y: Array, rng: Generator, normalize: bool) -> list[Array]:
    """`neighbor_errors` on N random rows, with 500 more to test on, and 20 draws of each kind."""
    if len(y) < N + 500 or not np.isin(y, (-1, 1)).all():
        raise ValueError(f"Give at least {N + 500} rows, each labelled +1 or −1.")
    rows = rng.choice(len(y), N + 500, replace=False)
    Z = Normalize().fit(X[rows[:N]]).transform(X[rows]) if normalize else X[rows]
    signs = rng.choice([-1, 1], (20, N))
    shuffles = rng.permuted(np.tile(y[rows[:N]], (20, 1)), axis=1)
    return neighbor_errors(Z, y[rows], signs, shuffles)


def neighbor_errors(Z: Array, y: Array, signs: Array, shuffles: Array) -> list[Array]:
    """E_out, E_in and the three estimates at every k. The first rows train, and the rest test."""
    N = signs.shape[1]
    distances = batch.rough_distances(Z, Z[:N])
    np.fill_diagonal(distances, -np.inf)  # a point is its own nearest neighbor, even among twins
    ranking = distances.argsort(axis=1)

    def verdicts(labels: Array, neighbors: Array) -> Array:
        return np.sign(labels[..., neighbors[:, : KS[-1]]].cumsum(axis=-1)[..., KS - 1])

    def penalty(targets: Array, center: float) -> Array:
        g = verdicts(targets, ranking[:N])
        return np.mean((targets - center)[..., None] * g, axis=(0, 1)) / 2

    wrong = verdicts(y, ranking) != y[:, None]
    E_in = wrong[:N].mean(axis=0)
    return [
        wrong[N:].mean(axis=0),
        E_in,
        np.mean(verdicts(y, ranking[:N, 1:]) != y[:N, None], axis=0),
        E_in + penalty(signs, 0),
        E_in + penalty(shuffles, y[:N].mean()),
    ]
