"""The experiments of lesson 04, each run the wrong way and the right way on the same data.

In every array of claimed errors, index 0 of the first axis is the wrong way and 1 the right way.
"""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array

FOLDS = 5
PCA_NOISE, RIDGE_NOISE = 0.5, 0.25  # variances
TRAINING_ROWS, TEST_ROWS = 30, 10


def alternating_labels(N: int) -> Array:
    """If 10 divides N, each of five consecutive folds is then half +1 and half −1."""
    return np.resize([1, -1], N)


def best_columns(X: Array, y: Array, widths: Sequence[int], k: int) -> Array:
    """For each width d, the k among the first d columns with the largest |Σ yₙxₙᵢ|, best first.

    The shape is (way, width, fold, k). The wrong way sums over all rows, whichever fold is hidden.
    """
    by_fold = (y.astype(X.dtype).reshape(FOLDS, 1, -1) @ X.reshape(FOLDS, -1, X.shape[1]))[:, 0]
    total = by_fold.sum(axis=0)
    scores = np.abs(np.vstack([total, total - by_fold]))
    rows = np.arange(FOLDS + 1)[:, None]
    leaders, found = np.zeros((FOLDS + 1, 0), dtype=int), []
    for start, stop in zip([0, *widths], widths, strict=False):
        # A column that has dropped out of the best k cannot come back as more arrive.
        rivals = np.hstack([leaders, np.tile(np.arange(start, stop), (FOLDS + 1, 1))])
        leaders = rivals[rows, np.argpartition(-scores[rows, rivals], k - 1, axis=1)[:, :k]]
        found.append(leaders)
    best = np.array(found)
    best = np.take_along_axis(best, np.argsort(-scores[rows, best], axis=2), axis=2)
    return np.stack([best[:, [0] * FOLDS], best[:, 1:]])


def cross_validate(X: Array, y: Array, columns: Array) -> Array:
    """E_cv of 1-NN over five consecutive folds. `columns[..., fold, :]` are those that it uses."""
    size = len(X) // FOLDS
    mistakes = np.zeros(columns.shape[:-2])
    for fold in range(FOLDS):
        held = slice(fold * size, (fold + 1) * size)
        kept = X.T[columns[..., fold, :]]
        distances = _distances(kept, kept[..., held])
        distances[..., held] = np.inf
        mistakes += (y[distances.argmin(axis=-1)] != y[held]).sum(axis=-1)
    return mistakes / len(X)


def noise(rng: Generator, N: int, d: int) -> Array:
    """Stored column by column, because the experiments gather columns."""
    return rng.standard_normal((d, N), dtype=np.float32).T


def selection_on_noise(X: Array, widths: Sequence[int], counts: Sequence[int]) -> Array:
    """E_cv on one table, with shape (way, width, number of columns kept)."""
    y = alternating_labels(len(X))
    best = best_columns(X, y, widths, max(counts))
    return np.stack([cross_validate(X, y, best[..., :k]) for k in counts], axis=-1)


def selection_on_sample(X: Array, X_fresh: Array, k: int) -> Array:
    """E_cv both ways, then the error on fresh rows. The labels of both tables alternate."""
    y, y_fresh = alternating_labels(len(X)), alternating_labels(len(X_fresh))
    best = best_columns(X, y, [X.shape[1]], k)[:, 0]
    final = best[0, 0]
    guesses = y[_distances(X.T[final], X_fresh.T[final]).argmin(axis=-1)]
    return np.append(cross_validate(X, y, best), np.mean(guesses != y_fresh))


def pca_data(seed: int, trials: int, stretch: float = 1) -> tuple[Array, Array, Array, Array]:
    """(X, y, w, σ): normal inputs with spreads σ, standard normal weights, a trial to each X[t]."""
    rng, sigma = np.random.default_rng(seed), np.array([stretch] * 3 + [1, 1])
    X, w = sigma * rng.normal(size=(trials, 40, 5)), rng.normal(size=(trials, 5))
    return X, np.einsum("tnd,td->tn", X, w) + rng.normal(0, PCA_NOISE**0.5, (trials, 40)), w, sigma


def pca_errors(X: Array, y: Array, w: Array, sigma: Array) -> tuple[Array, Array]:
    """Least squares on the top k components: leave-one-out E_cv (way, trial, k), E_out (trial, k).

    Principal components are uncorrelated, so each gets its weight on its own, and a cumulative
    sum gives every k at once.
    """
    S, b = X.swapaxes(1, 2) @ X, np.einsum("tnd,tn->td", X, y)
    spread, V = _descending(S)
    Z, weights = X @ V, np.einsum("td,tdk->tk", b, V) / spread
    residuals = np.cumsum(Z * weights[:, None], axis=2) - y[..., None]
    hat = np.cumsum(Z**2 / spread[:, None], axis=2)
    wrong = np.mean((residuals / (1 - hat)) ** 2, axis=1)
    misses = np.cumsum(V * weights[:, None], axis=2) - w[..., None]
    E_out = PCA_NOISE + sigma**2 @ misses**2

    right = np.zeros_like(wrong)
    for x, target in zip(X.swapaxes(0, 1), y.T[..., None], strict=True):
        spread, V = _descending(S - x[:, :, None] * x[:, None])
        z, products = (np.stack([x, b - target * x], axis=1) @ V).swapaxes(0, 1)
        right += (np.cumsum(z * products / spread, axis=1) - target) ** 2 / X.shape[1]
    return np.stack([wrong, right]), E_out


def ridge_data(rng: Generator, trials: int, widest: int = 28) -> tuple[Array, Array, Array]:
    """(X, Y, W). Column d − 1 of Y is a target on the first d inputs, with weights of variance 1/d.

    The rows of X are the training rows, the test rows, and as many spare rows as test rows.
    """
    X = rng.normal(size=(trials, TRAINING_ROWS + 2 * TEST_ROWS, widest))
    W = np.triu(rng.normal(size=(trials, widest, 1)) / np.sqrt(np.arange(1, widest + 1)))
    return X, X @ W + rng.normal(0, RIDGE_NOISE**0.5, (*X.shape[:2], 1)), W


def ridge_errors(X: Array, Y: Array, W: Array, whiten: bool, lam: float = 1) -> Array:
    """Ridge with an intercept after Φ, with shape (E_test or E_out, way, trial, d − 1).

    Φ is fitted on the training rows and the test rows, on the training rows alone, and in a third
    way on the training rows and the spare rows.
    """
    train, test, spare = np.split(np.arange(X.shape[1]), [TRAINING_ROWS, -TEST_ROWS])
    x_bar, y_bar = X[:, train].mean(axis=1, keepdims=True), Y[:, train].mean(axis=1, keepdims=True)
    centered = (X[:, train] - x_bar).swapaxes(1, 2)
    gram, products = centered @ centered.swapaxes(1, 2), centered @ Y[:, train]
    errors = []
    for rows in np.r_[train, test], train, np.r_[train, spare]:
        seen = X[:, rows] - X[:, rows].mean(axis=1, keepdims=True)
        Sigma = seen.swapaxes(1, 2) @ seen / len(rows)
        # Weight decay on z is the penalty λwᵀΣw on x. Normalizing sees only Σ's diagonal.
        penalty = lam * (Sigma if whiten else Sigma * np.eye(X.shape[2]))
        # The corner of a Cholesky factor is the factor of the corner: one solves for every d.
        inverse = np.linalg.inv(np.linalg.cholesky(gram + penalty))
        learned = inverse.swapaxes(1, 2) @ np.triu(inverse @ products)
        intercept = y_bar - x_bar @ learned
        E_test = np.mean((X[:, test] @ learned + intercept - Y[:, test]) ** 2, axis=1)
        errors.append([E_test, RIDGE_NOISE + ((learned - W) ** 2).sum(1) + intercept[:, 0] ** 2])
    return np.swapaxes(errors, 0, 1)


def _distances(known: Array, queries: Array) -> Array:
    """Squared, less a constant for each query. Here an example is a column."""
    lengths = np.einsum("...kn,...kn->...n", known, known)
    return lengths[..., None, :] - 2 * (queries.swapaxes(-1, -2) @ known)


def _descending(S: Array) -> tuple[Array, Array]:
    eigenvalues, V = np.linalg.eigh(S)
    return eigenvalues[..., ::-1], np.ascontiguousarray(V[..., ::-1])
