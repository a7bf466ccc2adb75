"""The numbers behind lesson 08. The same inputs are cleaned under many labellings."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from lfd_aides._numerics.search import vote
from lfd_aides._validation import Array
from lfd_aides.cleaning import leverage
from lfd_aides.explore import _batch as batch

Target = Callable[[Array], Array]

N = 200
CLUSTER, CLUSTER_RADIUS = np.array([0.45, -0.55]), 0.12
_ROUNDS = 25
_NOISE = 0.1  # the share of labels that either kind of noise flips
_CELL = 0.25  # each cell of an 8 × 8 board over the square holds one spot
SPOT_RADIUS = _CELL * np.sqrt(_NOISE / np.pi)


class Cleaned(NamedTuple):
    """One trial. All but X have a row for each setting."""

    X: Array
    y: Array
    suspicion: Array
    errors: Array  # [before or after cleaning, setting]


def clean_each(X: Array, labellings: Array, tests: Array, answers: Array, seed: int) -> Cleaned:
    """15-NN cleans the same inputs under each labelling, and 1-NN is tested before and after."""
    jury, ranking = (
        Jury(batch.rough_distances(X, X), seed),
        Ranking(batch.rough_distances(tests, X)),
    )
    suspicion = np.array([jury.suspicion(y) for y in labellings])
    errors = [
        np.mean(y[np.array([ranking.order[:, 0], ranking.nearest(kept)])] != answers, axis=1)
        for y, kept in zip(labellings, suspicion <= 0.5, strict=True)
    ]
    return Cleaned(X, labellings, suspicion, np.transpose(errors))


def flipped_square(f: Target, rng: Generator, shares: Sequence[float], seed: int) -> Cleaned:
    (X, truth), (tests, answers) = sample(f, rng, N), sample(f, rng, 500)
    return clean_each(X, np.array([flip(truth, share) for share in shares]), tests, answers, seed)


def spoiled_digits(
    X: Array, y: Array, rng: Generator, shares: Sequence[float], seed: int
) -> Cleaned:
    """1,000 digits, of which each share gets a wrong label, and 1,000 others to test on."""
    train, test = np.split(rng.permutation(len(X))[:2000], 2)
    truth = y[train].astype(np.int8)
    mistaken, spoiled_at = (truth + rng.integers(1, 10, 1000)) % 10, rng.permutation(1000)
    labellings = [np.where(spoiled_at < round(1000 * share), mistaken, truth) for share in shares]
    return clean_each(X[train], np.array(labellings), X[test], y[test], seed)


def with_cluster(
    f: Target, rng: Generator, most: int, voters: Sequence[int], seed: int
) -> tuple[Array, Array, dict[tuple[int, int], Array], Array]:
    """X, y, the rows kept by (size, voters), and three shares by [share, voters, size]: the error
    in the cluster, the error on everyone, and the flipped labels that escape. 0 voters keep all."""
    rare = -labels(f, CLUSTER[None])[0]

    def outside(count: int) -> tuple[Array, Array]:
        X, y = sample(f, rng, 2 * count)
        rows = np.flatnonzero(np.linalg.norm(X - CLUSTER, axis=1) > 1.3 * CLUSTER_RADIUS)[:count]
        return X[rows], y[rows]

    def inside(count: int) -> Array:
        angle, reach = rng.uniform(0, 2 * np.pi, count), CLUSTER_RADIUS * np.sqrt(rng.random(count))
        return CLUSTER + reach[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])

    (X, truth), (tests, answers) = outside(N), outside(400)
    X, y = np.vstack([X, inside(most)]), np.r_[flip(truth, 0.1), [rare] * most]
    among = batch.rough_distances(X, X)
    ranking = Ranking(batch.rough_distances(np.vstack([tests, inside(100)]), X))
    kept, errors = {}, np.empty((3, len(voters), most))
    for size in range(1, most + 1):
        jury = Jury(among[: N + size, : N + size], seed)
        for n, k in enumerate(voters):
            keep = jury.suspicion(y[: N + size], k) <= 0.5 if k else np.ones(N + size, bool)
            kept[size, k] = keep
            guesses = y[ranking.nearest(np.r_[keep, np.zeros(most - size, bool)])]
            within, elsewhere = np.mean(guesses[400:] != rare), np.mean(guesses[:400] != answers)
            overall = (size * within + N * elsewhere) / (N + size)
            errors[:, n, size - 1] = within, overall, keep[:N][y[:N] != truth].mean()
    return X, y, kept, errors


def coin_and_spots(trials: int, sizes: Sequence[int]) -> tuple[Array, Array, Array, Array]:
    """The spots, one data set, its labels under each noise, and 1-NN's error by [coin or spots,
    before or after cleaning with a line, trial, size]."""
    rng = np.random.default_rng(0)
    corners = np.stack(np.meshgrid(*[np.arange(-1, 1, _CELL)] * 2, indexing="ij"), axis=2)
    spots = corners + rng.uniform(SPOT_RADIUS, _CELL - SPOT_RADIUS, corners.shape)

    def noisy(count: int) -> tuple[Array, Array]:
        """Inputs, and their labels under the coin and under the spots."""
        X = rng.uniform(-1, 1, (count, 2))
        own_spot = spots[tuple(((X + 1) // _CELL).astype(int).T)]
        flips = rng.random(count) < _NOISE, np.linalg.norm(X - own_spot, axis=1) < SPOT_RADIUS
        return X, np.where(X[:, 1] > 0, 1, -1) * np.where(flips, -1, 1)

    def test_set() -> tuple[Array, Array]:
        """Exactly a tenth of it is flipped in each way, which steadies the comparison."""
        X, (_, spotted) = noisy(1000)
        sides = np.where(X[:, 1] > 0, 1, -1)
        rows = np.r_[np.flatnonzero(spotted != sides)[:40], np.flatnonzero(spotted == sides)[:360]]
        coin = np.where(rng.permutation(400) < 40, -1, 1)
        return X[rows], np.array([sides[rows] * coin, spotted[rows]])

    samples = [(noisy(sizes[-1]), test_set()) for _ in range(trials)]
    errors = np.zeros((2, 2, trials, len(sizes)))
    for stop, size in enumerate(sizes):
        copies = bootstrap_copies(size)
        for trial, ((X, both), (tests, answers)) in enumerate(samples):
            X, nearest = X[:size], batch.nearest(tests, X[:size])
            for kind, y in enumerate(both[:, :size]):
                kept = a_line_agrees(X, y, copies)
                guesses = y[nearest], y[kept][batch.nearest(tests, X[kept])]
                errors[kind, :, trial, stop] = np.mean(guesses != answers[kind], axis=1)
    return spots, *samples[0][0], errors


def a_line_agrees(X: Array, y: Array, copies: Array) -> Array:
    """The rows kept when the simple model is the sign of a least-squares fit."""
    Z = np.column_stack([np.ones(len(X)), X])
    moments = copies @ (Z[:, :, None] * Z[:, None]).reshape(-1, 9)
    w = np.linalg.solve(moments.reshape(-1, 3, 3), (copies @ (Z * y[:, None]))[..., None])[..., 0]
    held = copies > 0
    return 2 * np.sum(held & (w @ Z.T * y <= 0), axis=0) <= held.sum(axis=0)


def with_outlier(x: Array, y: Array, height: float, place: float, copies: int) -> tuple[Array, ...]:
    """With copies of a point above the others' line: y, the fit, each ℓₙ, and that point's Hₙₙ."""
    level = np.polyval(np.polyfit(x, y, 1), place) + height
    Z, y = np.vander(np.r_[x, [place] * copies], 2), np.r_[y, [level] * copies]
    inverse = np.linalg.pinv(Z)
    return y, inverse @ y, leverage(Z, y), Z[-1] @ inverse[:, -1]


def labels(f: Target, X: Array) -> Array:
    y = np.asarray(f(X.copy()))
    if y.shape != (len(X),) or not np.isin(y, [1, -1]).all():
        raise ValueError("f(X) must give +1 or −1 for each row of X, as np.where(..., 1, -1) does.")
    return y.astype(np.int8)


def sample(f: Target, rng: Generator, count: int) -> tuple[Array, Array]:
    X = rng.uniform(-1, 1, (count, 2))
    return X, labels(f, X)


def flip(y: Array, share: float) -> Array:
    """The rows are in random order, so flipping the first ones lets a slider only add flips."""
    return np.where(np.arange(len(y)) < round(share * len(y)), -y, y)


class Jury:
    """`cleaning.suspicion` of `NearestNeighbor(k)`, on the same bootstrap samples."""

    def __init__(self, distances: Array, seed: int, k: int = 15) -> None:
        copies = bootstrap_copies(len(distances), seed)
        rounds, self.rows = np.nonzero(copies)
        self.seen = np.maximum(np.count_nonzero(copies, axis=0), 1)
        # Going outward from a point, a sample holds about one copy of each point that we meet.
        for reach in 3 * k + 5, len(distances):
            near = _nearest_first(distances, reach)
            met = copies[:, near][rounds, self.rows]
            totals = met.sum(axis=1)
            if totals.min() >= k:
                break
        repeated = np.repeat(near[self.rows].ravel(), met.ravel())
        self.voters = repeated[(totals.cumsum() - totals)[:, None] + np.arange(k)]

    def suspicion(self, y: Array, k: int | None = None) -> Array:
        """y holds signs, or class numbers from 0. A smaller odd k uses the nearest voters only."""
        votes = y[self.voters[:, :k]]
        verdicts = np.sign(votes.sum(axis=1)) if y.min() < 0 else vote(votes)
        return np.bincount(self.rows, verdicts != y[self.rows], len(y)) / self.seen


def bootstrap_copies(N: int, seed: int = 0) -> Array:
    """How often each round's sample holds each row."""
    samples = np.random.default_rng(seed).integers(N, size=(_ROUNDS, N))
    return np.array([np.bincount(sample, minlength=N) for sample in samples], dtype=np.int8)


class Ranking:
    """1-NN for fixed queries, on any subset of the training rows."""

    def __init__(self, distances: Array) -> None:
        self.order = _nearest_first(distances, distances.shape[1])

    def nearest(self, kept: Array) -> Array:
        rows = self.order[:, 0].copy()
        lost = ~kept[rows]
        rows[lost] = self.order[lost, kept[self.order[lost]].argmax(axis=1)]
        return rows


def _nearest_first(distances: Array, count: int) -> Array:
    """Each row's nearest columns. Small integers, a few rows at a time, to spare memory."""
    blocks = (distances[top : top + 256] for top in range(0, len(distances), 256))
    return np.vstack([block.argsort(axis=1)[:, :count].astype(np.int16) for block in blocks])
