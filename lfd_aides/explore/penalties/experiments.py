"""The experiments of lesson 09, as its cells show them."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.random import Generator

from lfd_aides import penalties
from lfd_aides._validation import Array

Draw = tuple[Array, Array, np.floating]
Tables = dict[str, Array]


def fit(Z: Array, y: Array) -> Array:
    return np.linalg.lstsq(Z, y, rcond=None)[0]


def on_coin_flips(rng: Generator, Z: Array) -> Draw:
    """The signs, the weights that fit them, and the optimism of that fit."""
    r = rng.choice([-1, 1], len(Z))
    w = fit(Z, r)
    g = Z @ w
    E_in = np.mean((g - r) ** 2)
    E_out = np.mean((g - 1) ** 2 + (g + 1) ** 2) / 2
    return r, w, E_out - E_in


def on_a_shuffle(rng: Generator, Z: Array, y: Array) -> Draw:
    """The shuffled targets, the weights that fit them, and the optimism of that fit."""
    shuffled = rng.permutation(y)
    w = fit(Z, shuffled)
    g = Z @ w
    E_in = np.mean((g - shuffled) ** 2)
    E_out = np.mean((g - y.mean()) ** 2) + y.var()
    return shuffled, w, E_out - E_in


def on_real_readings(rng: Generator, Z: Array, f: Array, sigma: float) -> Tables:
    """For each curve, a number for each data set."""
    N, H = len(Z), Z @ np.linalg.pinv(Z)
    y = f + rng.normal(0, sigma, (5000, N))
    g = y @ H.T
    E_in = np.mean((g - y) ** 2, axis=1)
    E_out = np.mean((g - f) ** 2, axis=1) + sigma**2
    penalty = 2 * y.var(axis=1, ddof=1) / N * (np.trace(H) - H.sum() / N)
    return {"real optimism": E_out - E_in, "permutation penalty": penalty}


def make_problem(rng: Generator, noises: Array) -> tuple[Array, Array, Callable[[Array], Array]]:
    """Z up to order 20, a row of targets for each noise variance, and the E_out of any weights."""
    N, q = 100, np.arange(31)
    scale = np.sqrt(2 * q + 1)
    Z = legvander(rng.uniform(-1, 1, N), 30) * scale
    w_f = rng.normal(size=31) / scale * (q <= rng.integers(31))
    w_f /= np.linalg.norm(w_f)
    y = Z @ w_f + np.outer(np.sqrt(noises), rng.normal(size=N))
    out_of_reach = np.sum(w_f[21:] ** 2) + noises[:, None]
    return Z[:, :21], y, lambda w: np.sum((w - w_f[:21]) ** 2, axis=2) + out_of_reach


def every_order(Z: Array) -> Array:
    """A[Q] @ y are the least-squares weights of order Q, with 0 for the columns beyond it."""
    U, R = np.linalg.qr(Z)
    keep = np.tri(21)[:, None]
    return (np.linalg.inv(R) * keep) @ U.T


def contest(
    rng: Generator, noises: Array, models: Callable[[Array], Array] = every_order
) -> Tables:
    """E_out and each method's estimate of it, by [noise, model]."""
    Z, y, E_out = make_problem(rng, noises)
    N, A = len(Z), models(Z)
    w = np.inner(y, A)
    e = w @ Z.T - y[:, None]
    H_nn = np.sum(Z.T * A, axis=1)
    d_eff, s2 = H_nn.sum(axis=1), y.var(axis=1, keepdims=True)
    E_in = np.mean(e**2, axis=2)
    return {
        "E_out": E_out(w),
        "no penalty": E_in,
        "leave-one-out": np.mean((e / (1 - H_nn)) ** 2, axis=2),
        "Rademacher": E_in + 2 * s2 / N * d_eff,
        "permutation": E_in + 2 * s2 / (N - 1) * (d_eff - A.sum(axis=2) @ Z.mean(axis=0)),
        "VC": E_in * penalties.vc_factor(N, d_eff),
    }


def decay_contest(rng: Generator, noises: Array, lams: Array) -> Tables:
    decays = lams[:, None, None] * np.eye(21)
    return contest(rng, noises, lambda Z: np.linalg.inv(Z.T @ Z + decays) @ Z.T)


def on_a_budget(rng: Generator, noises: Array, K: int) -> Tables:
    """E_out and two estimates that each cost K fits, by [noise, order]."""
    Z, y, E_out = make_problem(rng, noises)
    N, A = len(Z), every_order(Z)
    w = np.inner(y, A)
    E_in = np.mean((w @ Z.T - y[:, None]) ** 2, axis=2)
    E_cv, penalty = np.zeros((2, *E_in.shape))
    for fold in range(K):
        held = np.arange(N) % K == fold
        g = np.inner(y[:, ~held], every_order(Z[~held])) @ Z[held].T
        E_cv += np.sum((g - y[:, None, held]) ** 2, axis=2) / N
    for _ in range(K - 1):
        c = y[:, rng.permutation(N)] - y.mean(axis=1, keepdims=True)
        penalty += 2 * np.mean(c[:, None] * (np.inner(c, A) @ Z.T), axis=2) / (K - 1)
    return {"E_out": E_out(w), "cross-validation": E_cv, "permutation": E_in + penalty}


def vote(labels: Array, nearest: Array, ks: Array) -> Array:
    """[input, k]: the verdict of k-NN, where each row of `nearest` ranks an input's neighbors."""
    return np.sign(labels[nearest].cumsum(axis=1)[:, ks - 1])


def on_neighbors(rng: Generator, X: Array, y: Array, ks: Array, N: int) -> Tables:
    """The errors and estimates of k-NN at each k. The first N rows train, and the rest test."""
    distances = np.sum(X[:N] ** 2, axis=1) - 2 * X @ X[:N].T
    np.fill_diagonal(distances, -np.inf)
    nearest = distances.argsort(axis=1)
    wrong = vote(y, nearest, ks) != y[:, None]
    E_in, y, nearest = wrong[:N].mean(axis=0), y[:N], nearest[:N]
    signs, shuffles = rng.choice([-1, 1], (20, N)), [rng.permutation(y) for _ in range(20)]
    on_signs = [r @ vote(r, nearest, ks) for r in signs]
    on_shuffles = [(t - y.mean()) @ vote(t, nearest, ks) for t in shuffles]
    return {
        "E_out": wrong[N:].mean(axis=0),
        "no penalty": E_in,
        "leave-one-out": np.mean(vote(y, nearest[:, 1:], ks) != y[:, None], axis=0),
        "Rademacher": E_in + np.mean(on_signs, axis=0) / (2 * N),
        "permutation": E_in + np.mean(on_shuffles, axis=0) / (2 * N),
    }
