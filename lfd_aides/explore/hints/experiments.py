"""The numbers behind lesson 07: first the experiments on its page, then how they are judged."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.polynomial.legendre import legval, legvander

from lfd_aides import hints
from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.neighbors import NearestNeighbor

Experiment = Callable[..., Any]
Target = Callable[[Array], Array]
Results = dict[str, Array]

NOISE, TRIALS = 0.2, 200
LINE = np.linspace(-1, 1, 201)
NOTICED = 0.01  # a penalty leaves tiny falls, so only a larger one counts as breaking the policy
MOVES: dict[str, list[Target]] = {
    "turn 10°": [lambda X: hints.rotate(X, 10), lambda X: hints.rotate(X, -10)],
    "shift 1 pixel": [
        lambda X, step=step: hints.shift(X, *step)  # type: ignore[misc]
        for step in [(1, 0), (-1, 0), (0, 1), (0, -1)]
    ],
    "half turn": [lambda X: hints.rotate(X, 180)],
}


def f(x: Array) -> Array:
    return np.cos(1.5 * np.pi * x)


def even_fits(x: Array, y: Array, lams: Sequence[float]) -> list[Array]:
    virtual = np.linspace(0.05, 1, 20)
    Z = legvander(x, 8)
    D = legvander(virtual, 8) - legvander(-virtual, 8)
    N, M = len(Z), len(D)
    A, B, b = Z.T @ Z / N, D.T @ D / M, Z.T @ y / N
    return [np.linalg.solve(A + lam * B, b) for lam in lams]


def rival_fits(x: Array, y: Array, lams: Sequence[float]) -> dict[str, Any]:
    Z = legvander(x, 8)
    A, B, b = Z.T @ Z / len(Z), np.eye(9), Z.T @ y / len(Z)
    decayed = [np.linalg.solve(A + lam * B, b) for lam in lams]
    return {"hint": even_fits(x, y, lams), "weight decay": decayed}


def read_with_copies(X: Array, y: Array, X_new: Array, angle: float) -> tuple[list[Array], Array]:
    copies = [hints.rotate(X, angle), hints.rotate(X, -angle)]
    X_all, y_all = np.vstack([X, *copies]), np.tile(y, 1 + len(copies))
    return copies, NearestNeighbor().fit(X_all, y_all).predict(X_new)


def bumps(X: Array, centers: Array, width: float) -> Array:
    squared = (X**2).sum(axis=1)[:, None] - 2 * X @ centers.T + (centers**2).sum(axis=1)
    return np.exp(-squared / width)


def credit_features(X: Array, past: Array) -> Array:
    low, high = past.min(axis=0), past.max(axis=0)
    places = np.log(X.clip(low, high) / low) / np.log(high / low)
    centers = np.array([(a, b) for a in range(6) for b in range(6)]) / 5
    return np.column_stack([np.ones(len(X)), bumps(places, centers, 0.15)])


def policy_scores(X: Array, y: Array, X_new: Array, lams: Sequence[float]) -> dict[str, Any]:
    ages, incomes = np.geomspace(X.min(axis=0), X.max(axis=0), 13).T
    virtual = np.array([(age, income) for age in ages for income in incomes])
    D = credit_features(virtual, X) - credit_features(virtual * [1, 1.25], X)
    Z, Z_new = credit_features(X, X), credit_features(X_new, X)
    w, hinted = None, []
    for lam in lams:
        w = hints.fit_monotone(Z, y, D, lam, decay=1e-4, start=w)
        hinted.append(Z_new @ w)
    w = np.linalg.solve(Z.T @ Z / len(Z) + 0.1 * np.eye(Z.shape[1]), Z.T @ y / len(Z))
    return {"hint": hinted, "weight decay": Z_new @ w, "x₂ alone": X_new[:, 1]}


def digit_scores(
    X: Array, y: Array, V: Array, V_moved: Array, X_new: Array, lams: Sequence[float]
) -> dict[str, Any]:
    centers = V[:300]
    Z, Z_new = bumps(X, centers, 100), bumps(X_new, centers, 100)
    D = bumps(V, centers, 100) - bumps(V_moved, centers, 100)
    Y = np.eye(10)[y]
    A, B, b = Z.T @ Z / len(Z), D.T @ D / len(D), Z.T @ Y / len(Z)
    identity = np.eye(len(centers))
    hinted = [Z_new @ np.linalg.solve(A + lam * B + 1e-4 * identity, b) for lam in lams]
    return {"hint": hinted, "weight decay": Z_new @ np.linalg.solve(A + 0.002 * identity, b)}


def results(experiment: Experiment, *arguments: Any, each: tuple[int, ...] | None) -> Results:
    """By name and then by λ, which is the last argument. A rival may give one result for all λ.

    `each` is the shape of one result. None stands for a polynomial's weights, of any order.
    """
    found, count = call(experiment, *arguments, shape=None), len(arguments[-1])
    named = found if isinstance(found, Mapping) and found else {"hint": found}
    tables: Results = {}
    for name, values in named.items():
        try:
            table = np.asarray(values, dtype=float)
        except (TypeError, ValueError):
            table = np.empty(())
        shape = table.shape[-1:] if each is None else each
        if not shape or table.shape not in [(count, *shape), shape if tables else None]:
            wanted = "a vector of weights" if each is None else f"scores of shape {each}"
            raise ValueError(f"For {name!r}, return a list that holds {wanted} for each λ.")
        if not np.isfinite(table).all():
            raise ValueError(f"The experiment returned NaN or infinity for {name!r}.")
        tables[str(name)] = table.reshape(-1, *shape)
    return tables


def data_sets(N: int, target: Target) -> Iterator[tuple[Array, Array]]:
    rng = np.random.default_rng(1)
    # Drawn point by point, so that the first points do not depend on N.
    draws = [(rng.uniform(-1, 1, TRIALS), rng.normal(size=TRIALS)) for _ in range(N)]
    return ((x, target(x) + NOISE * noise) for x, noise in np.transpose(draws, (2, 1, 0)))


def curve_errors(
    experiment: Experiment, target: Target, N: int, lams: Sequence[float], tilt: float = 0
) -> Results:
    """E_out by [data set, λ]."""
    sets = data_sets(N, target)
    fits = stacked([results(experiment, x, y + tilt * x, lams, each=None) for x, y in sets])
    truth = target(LINE) + tilt * LINE
    return {
        name: np.array([np.mean((legval(LINE, w.T) - truth) ** 2, axis=1) for w in weights])
        for name, weights in fits.items()
    }


def copies_and_guesses(
    experiment: Experiment, X: Array, y: Array, X_new: Array, angle: int
) -> tuple[Array, Array]:
    found = call(experiment, X, y, X_new, angle, shape=None)
    copies, guesses = found if isinstance(found, tuple) and len(found) == 2 else ([], [])
    if {np.shape(copy) for copy in copies} != {X.shape} or np.shape(guesses) != (len(X_new),):
        raise ValueError("Return a list of copies, each shaped like X, and a guess per new digit.")
    if not np.isfinite(copies).all() or not np.isin(guesses, range(10)).all():
        raise ValueError("The copies must hold no NaN, and each guess must be a digit, 0 to 9.")
    return np.array(copies), np.asarray(guesses)


def misreadings(
    experiment: Experiment, X: Array, y: Array, sizes: Sequence[int], angles: Sequence[int]
) -> tuple[Array, Array]:
    """By [new digit, size, angle]: is it misread? And for a 6 or a 9, is it read as the other?"""
    runs, truth = [], []
    for rows in np.array_split(np.arange(len(X)), 2):
        past, new = np.split(rows, [max(sizes)])
        X_new, sets = X[new], [(X[past[:N]], y[past[:N]]) for N in sizes]
        runs.append(
            [[copies_and_guesses(experiment, *s, X_new, a)[1] for a in angles] for s in sets]
        )
        truth.append(y[new])
    guesses: Array = np.moveaxis(np.concatenate(runs, axis=2), 2, 0)
    labels = np.concatenate(truth)[:, None, None]
    return guesses != labels, (guesses == 15 - labels)[np.isin(labels.ravel(), [6, 9])]


def virtual_examples(
    experiment: Experiment, X: Array, y: Array, hint: str, N: int, lams: Sequence[float]
) -> tuple[Results, Array]:
    """The test error by [training set, λ], and by λ the true class's scores on 150 pairs."""
    (V, test, train), (_, truth, labels) = np.array_split(X, 3), np.array_split(y, 3)
    moves, errors = MOVES[hint], []
    parts = zip(moves, np.array_split(V, len(moves)), strict=True)
    V_moved = np.vstack([move(part) for move, part in parts])
    X_new = np.vstack([test, moves[0](test[:150])])
    for rows in np.arange(5 * N).reshape(5, N):
        arguments = train[rows], labels[rows], V, V_moved, X_new, lams
        scores = results(experiment, *arguments, each=(len(X_new), 10))
        guesses = {name: table[:, : len(test)].argmax(axis=2) for name, table in scores.items()}
        errors.append({name: np.mean(guess != truth, axis=1) for name, guess in guesses.items()})
    first, shown = next(iter(scores.values())), np.arange(150)
    pairs = [first[:, start + shown, truth[shown]] for start in (0, len(test))]
    return stacked(errors), np.stack(pairs, axis=2)


def banks(
    experiment: Experiment, X: Array, y: Array, shown: Array, N: int, lams: Sequence[float]
) -> tuple[Results, Results, Array]:
    """By [bank, λ], the AUC and the share hurt by a raise. By λ, one bank's scores of `shown`."""
    rng, aucs, hurt = np.random.default_rng(0), [], []
    for _ in range(20):
        order = rng.permutation(len(X))
        past, new = order[:N], order[len(X) // 2 :][:1500]
        if len(set(y[new])) < 2 or not np.ptp(X[past], axis=0).all():
            raise ValueError(f"In any {N} rows, both columns must vary and both outcomes occur.")
        X_new = np.vstack([X[new], X[new] * [1, 1.25], shown])
        scores = results(experiment, X[past], y[past], X_new, lams, each=(len(X_new),))
        parts = {name: np.hsplit(s, [len(new), 2 * len(new)]) for name, s in scores.items()}
        aucs.append({name: [auc(s, y[new]) for s in now] for name, (now, *_) in parts.items()})
        hurt.append({name: np.mean(p[1] < p[0] - NOTICED, axis=1) for name, p in parts.items()})
    return stacked(aucs), stacked(hurt), next(iter(parts.values()))[2].copy()


def auc(score: Array, y: Array) -> float:
    """The chance that a good customer outscores a bad one. A tie counts as half."""
    good, bad = np.sort(score[y > 0]), np.sort(score[y < 0])
    beaten = bad.searchsorted(good, "left") + bad.searchsorted(good, "right")
    return float(beaten.mean() / (2 * len(bad)))


def stacked(trials: Sequence[Mapping[str, Any]], axis: int = 0) -> Results:
    return {name: np.stack([trial[name] for trial in trials], axis) for name in trials[0]}
