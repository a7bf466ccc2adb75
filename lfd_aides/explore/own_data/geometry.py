"""The training rows as a distance sees them: who dominates it, and what a new unit would do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from lfd_aides._validation import Array
from lfd_aides.explore.own_data.compare import quietly
from lfd_aides.explore.own_data.methods import encoder
from lfd_aides.explore.own_data.split import Problem
from lfd_aides.preprocessing import Normalize

SURVEYED_ROWS = 5_000
DRAGGED_ROWS = 600


@dataclass(frozen=True)
class Encoded:
    """Rows as the raw learner gets them. The numeric features come first."""

    Z: Array
    owners: Array  # the feature behind each column of Z

    def variance(self, feature: str) -> float:
        """Half of what the feature adds to the mean squared distance between two rows."""
        Z = self.Z[:, self.owners == feature]
        return float((Z - Z[0]).var(axis=0).sum())


def encode(problem: Problem, X: pd.DataFrame, fitted: Array | slice = slice(None)) -> Encoded:
    """All the rows of X, filled in and encoded as the `fitted` ones suggest."""
    with quietly():
        prepare = encoder(problem).fit(X.iloc[fitted])
        Z = prepare.transform(X).astype(float)
    owners = list(problem.numbers)
    if problem.texts:
        one_hot = prepare.named_transformers_["text"]
        for name, known, rare in zip(
            problem.texts, one_hot.categories_, one_hot.infrequent_categories_, strict=True
        ):
            owners += [name] * (len(known) - (0 if rare is None else len(rare) - 1))
    return Encoded(Z, np.array(owners, dtype=object))


def unit_errors(
    problem: Problem, feature: str, factors: Sequence[float], k: int
) -> tuple[Array, float]:
    """E_cv of k-NN with one raw feature multiplied by each factor, and with normalized numbers."""
    X, y = problem.sample(DRAGGED_ROWS)
    if problem.classifies:
        y = np.unique(y, return_inverse=True)[1]
    d, losses = len(problem.numbers), []
    for fitted, held in problem.folds(y):
        encoded = encode(problem, X, fitted)
        Z, moved = encoded.Z, encoded.owners == feature
        own, rest = (
            cdist(Z[held][:, part], Z[fitted][:, part], "sqeuclidean") for part in (moved, ~moved)
        )
        guesses = [_predict(problem, rest + f**2 * own, y[fitted], k) for f in factors]
        if d:
            Z[:, :d] = Normalize().fit(Z[fitted, :d]).transform(Z[:, :d])
        guesses.append(_predict(problem, cdist(Z[held], Z[fitted], "sqeuclidean"), y[fitted], k))
        losses.append(problem.losses(y[held], np.array(guesses)))
    errors = problem.error(np.hstack(losses).mean(axis=1))
    return errors[:-1], float(errors[-1])


def strongest_pairs(Z: Array, most: int) -> tuple[Array, list[tuple[int, int]]]:
    """The correlations, 0 beside a constant column, and the pairs of columns by their size."""
    normalized = Normalize().fit_transform(Z)
    r = normalized.T @ normalized / len(Z)
    i, j = np.triu_indices(len(r), 1)
    top = np.argsort(-np.abs(r[i, j]), kind="stable")[:most]
    return r, list(zip(i[top].tolist(), j[top].tolist(), strict=True))


def _predict(problem: Problem, squared: Array, y: Array, k: int) -> Array:
    k = min(k, len(y))
    near = y[np.argpartition(squared, k - 1, axis=1)[:, :k]]
    if not problem.classifies:
        return near.mean(axis=1)
    return (near[:, :, None] == np.arange(y.max() + 1)).sum(axis=1).argmax(axis=1)
