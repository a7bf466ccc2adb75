"""The numbers behind lesson 07: a curve that is even, digits that may turn, and a bank's policy."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import ArrayLike

from lfd_aides._validation import Array
from lfd_aides.explore import _batch as batch
from lfd_aides.hints import fit_invariant, fit_monotone, rotate, shift

ORDER, NOISE, TRIALS = 8, 0.2, 200
LINE = np.linspace(-1, 1, 201)
ON_LINE = legvander(LINE, ORDER)
VIRTUAL = np.linspace(0.05, 1, 20)
D = legvander(VIRTUAL, ORDER) - legvander(-VIRTUAL, ORDER)
HINT, DECAY = D.T @ D / len(D), np.eye(ORDER + 1)

MOVES: dict[str, list[Callable[..., Array]]] = {
    "turn 10°": [lambda X: rotate(X, 10), lambda X: rotate(X, -10)],
    "shift 1 pixel": [
        lambda X, step=step: shift(X, *step) for step in [(1, 0), (-1, 0), (0, 1), (0, -1)]
    ],
    "half turn": [lambda X: rotate(X, 180)],
}
NOTICED = 0.01  # a penalty leaves tiny falls, so only a larger one counts as breaking the policy
_RAISE = np.array([1, 1.25])
_SLIGHT_DECAY = 1e-4


def even(x: Array) -> Array:
    return np.cos(1.5 * np.pi * x)


class Trials:
    """Many data sets, fitted all at once.

    A fit is linear in y, so it is kept in two parts: the weights for the noisy even target, and
    those for a tilt of 1. Every tilt is a mix of the two.
    """

    def __init__(self, size: int) -> None:
        rng = np.random.default_rng(1)
        # Drawn point by point, so that the first N points do not depend on the size.
        draws = [(rng.uniform(-1, 1, TRIALS), rng.normal(size=TRIALS)) for _ in range(size)]
        self.x, noise = np.transpose(draws, (1, 2, 0))
        self.y = np.stack([even(self.x) + NOISE * noise, self.x], axis=2)

    def fits(self, N: int, penalty: Array, strengths: Sequence[float]) -> Array:
        """Indexed by λ, data set, weight and part."""
        penalties = np.multiply.outer(strengths, penalty)[:, None]
        return _solve(self.x[:, :N], self.y[:, :N], penalties)

    def fits_to_copies(self, N: int) -> Array:
        x, y = self.x[:, :N], self.y[:, :N]
        return _solve(np.hstack([x, -x]), np.hstack([y, y]), np.zeros((1, 1, 1, 1)))

    @staticmethod
    def median_error(fits: Array, tilts: Sequence[float] = (0,)) -> Array:
        """Indexed by tilt and λ. The mean of (g − f)² on the line is a quadratic in w."""
        gram = ON_LINE.T @ ON_LINE / len(LINE)
        medians = []
        for tilt in tilts:
            w, f = fits[..., 0] + tilt * fits[..., 1], even(LINE) + tilt * LINE
            errors = (w * (w @ gram - 2 * f @ ON_LINE / len(f))).sum(axis=2) + np.mean(f**2)
            medians.append(np.median(errors, axis=1))
        return np.array(medians)


def _solve(x: Array, y: Array, penalties: Array) -> Array:
    Z = legvander(x, ORDER)
    ZT = Z.swapaxes(1, 2) / x.shape[1]
    return np.linalg.solve(ZT @ Z + penalties, (ZT @ y)[None])


def guesses_with_copies(
    X: Array, y: Array, angles: Sequence[int], sizes: Sequence[int]
) -> tuple[Array, Array]:
    """1-NN's guesses by [new digit, size, angle], and the truth. Each half of X is one run."""
    train, test = np.split(np.arange(len(X)).reshape(2, -1), [max(sizes)], axis=1)
    halves = zip(train, test, strict=True)
    guesses = [
        y[past][_nearest_with_copies(X[past], X[new], angles, sizes)] for past, new in halves
    ]
    return np.concatenate(guesses), y[test.ravel()]


def _nearest_with_copies(
    past: Array, new: Array, angles: Sequence[int], sizes: Sequence[int]
) -> Array:
    """The row of `past` that is nearest, or has the nearest copy."""

    def distances(digits: Array) -> Array:  # single precision is twice as quick, and enough
        return batch.rough_distances(new.astype(np.float32), digits.astype(np.float32))

    upright, nearest = distances(past), []
    for angle in angles:
        left, right = (distances(rotate(past, turn)) for turn in (angle, -angle))
        least = np.minimum(upright, np.minimum(left, right))
        nearest.append([least[:, :N].argmin(axis=1) for N in sizes])
    return np.transpose(nearest)


def virtual_examples(
    X: Array, y: Array, strengths: Sequence[float], sizes: Sequence[int], decays: Sequence[float]
) -> tuple[Array, Array, Array]:
    """The test error by [training set, hint, size, λ], and by size with the best weight decay.

    Last, by [hint, size, λ], the first fit's scores of the true class on 150 pairs (x, x′).
    """
    (unlabelled, test, train), (_, truth, labels) = np.split(X, 3), np.split(y, 3)
    centers = unlabelled[:300]
    V, T, Z = (_bumps(digits, centers) for digits in (unlabelled, test, train))
    Z, targets = Z.reshape(5, 200, -1), np.eye(10)[labels].reshape(5, 200, 10)

    def test_error(T: Array, fits: Array) -> Array:
        return np.transpose([np.mean((T @ w).argmax(axis=2) != truth, axis=1) for w in fits])

    decayed = (_fits(Z[:, :N], targets[:, :N], np.array(decays)[:, None]) for N in sizes)
    tuned = np.array([test_error(T, fits).mean(axis=0).min() for fits in decayed])
    errors = np.zeros((5, len(MOVES), len(sizes), len(strengths)))
    scores = np.zeros((*errors.shape[1:], 150, 2))
    for hint, moves in enumerate(MOVES.values()):
        gaps = (V - _bumps(move(unlabelled), centers) for move in moves)
        # In the eigenvectors of DᵀD/M, the hint is weight decay with a strength for each weight.
        costs, basis = np.linalg.eigh(sum(D.T @ D for D in gaps) / (len(moves) * len(V)))
        penalties = np.outer(strengths, costs) + _SLIGHT_DECAY
        Z_turned, T_turned = Z @ basis, T @ basis
        pairs = np.stack([T[:150], _bumps(moves[0](test[:150]), centers)], axis=1) @ basis
        for size, N in enumerate(sizes):
            fits = _fits(Z_turned[:, :N], targets[:, :N], penalties)
            errors[:, hint, size] = test_error(T_turned, fits)
            scores[hint, size] = np.einsum("npd,ldn->lnp", pairs, fits[:, 0][:, :, truth[:150]])
    return errors, tuned, scores


def _bumps(X: Array, centers: Array) -> Array:
    return np.exp(-(batch.rough_distances(X, centers) + (X**2).sum(axis=1)[:, None]) / 100)


def _fits(Z: Array, targets: Array, penalties: Array) -> Array:
    """By row of penalties and training set: the w that minimizes E_in + Σ penaltyᵢ·wᵢ².

    There are fewer digits than features, so this solves for one unknown per digit.
    """
    N, fits = Z.shape[1], []
    for penalty in penalties:
        scaled = (Z / penalty).swapaxes(1, 2)
        fits.append(scaled @ np.linalg.solve(Z @ scaled + N * np.eye(N), targets))
    return np.array(fits)


class Policy(NamedTuple):
    """Each is by [draw, size, strength]."""

    weights: Array
    punished: Array  # the share of new applicants whose score a raise lowers
    auc: Array


def credit_scores(
    X: Array, y: Array, strengths: Sequence[float], sizes: Sequence[int], decays: Sequence[float]
) -> tuple[Policy, Policy]:
    """With the monotonicity hint at each strength, and with each weight decay instead."""
    Z, Z_raised = credit_features(X), credit_features(X * _RAISE)
    virtual = table(np.linspace(18, 68, 11), np.geomspace(30, 450, 15))
    D = credit_features(virtual) - credit_features(virtual * _RAISE)
    rng = np.random.default_rng(0)
    draws = [rng.permutation(len(X)) for _ in range(6)]

    def with_hint(rows: Array) -> list[Array]:
        path: list[Array] = []
        for lam in strengths:
            start = path[-1] if path else None
            path.append(fit_monotone(Z[rows], y[rows], D, lam, _SLIGHT_DECAY, start))
        return path

    def with_decay(rows: Array) -> list[Array]:
        return [fit_invariant(Z[rows], y[rows], D[:1], 0, decay) for decay in decays]

    def judge(fit: Callable[[Array], list[Array]]) -> Policy:
        weights = np.array([[fit(order[:N]) for N in sizes] for order in draws])
        punished, aucs = [], []
        for w, order in zip(weights, draws, strict=True):
            new = order[-1500:]
            scores = w @ Z[new].T
            punished.append(np.mean(w @ Z_raised[new].T < scores - NOTICED, axis=2))
            aucs.append(np.apply_along_axis(auc, 2, scores, y[new]))
        return Policy(weights, np.array(punished), np.array(aucs))

    return judge(with_hint), judge(with_decay)


def table(ages: ArrayLike, incomes: ArrayLike) -> Array:
    """Every age with every income."""
    return np.stack(np.meshgrid(ages, incomes), axis=2).reshape(-1, 2)


def credit_features(X: Array) -> Array:
    """A constant, and 35 bumps on a grid of age and log income."""
    centers = table(np.linspace(20, 65, 5), np.geomspace(30, 500, 7))
    # Capped, because bumps fade far from the grid, and a score that must never fall could not rise.
    age, income = X[:, :1], X[:, 1:].clip(30, 500)
    squared = ((age - centers[:, 0]) / 15) ** 2 + (np.log(income / centers[:, 1]) / 0.7) ** 2
    return np.column_stack([np.ones(len(X)), np.exp(-squared / 2)])


def auc(score: Array, y: Array) -> float:
    """The chance that a good customer outscores a bad one. A tie counts as half."""
    good, bad = np.sort(score[y > 0]), np.sort(score[y < 0])
    beaten = bad.searchsorted(good, "left") + bad.searchsorted(good, "right")
    return float(beaten.mean() / (2 * len(bad)))
