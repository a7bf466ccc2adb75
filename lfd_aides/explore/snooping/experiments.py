"""The numbers behind lesson 04. Each experiment runs the wrong way, and then the right way.

In every array of claimed errors, index 0 of the first axis is the wrong way and 1 the right way.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.explore import _batch as batch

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
        kept = X.T[columns[..., fold, :]].swapaxes(-1, -2)
        distances = batch.rough_distances(kept[..., held, :], kept)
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


def selection_leak(
    seed: int, trials: int, N: int, widths: Sequence[int], counts: Sequence[int]
) -> tuple[Array, Array, Array]:
    """E_cv by [way, trial, count, width]. Then, for the first fold of the first trial, the columns
    kept by [way, width], and each column's mean y·x on the training rows and on the hidden ones."""
    rng, y = np.random.default_rng(seed), alternating_labels(N)
    first = noise(rng, N, widths[-1])
    tables = (noise(rng, N, widths[-1]) if n else first for n in range(trials))
    errors = np.array([selection_on_noise(X, widths, counts) for X in tables])
    kept = best_columns(first, y, widths, max(counts))[:, :, 0]
    hidden, training = np.split(y[:, None] * first, [N // FOLDS])
    return errors.transpose(1, 0, 3, 2), kept, np.c_[training.mean(axis=0), hidden.mean(axis=0)]


def selection_on_sample(X: Array, X_fresh: Array, k: int) -> Array:
    """E_cv both ways, then the error on fresh rows. The labels of both tables alternate."""
    y, y_fresh = alternating_labels(len(X)), alternating_labels(len(X_fresh))
    best = best_columns(X, y, [X.shape[1]], k)[:, 0]
    final = best[0, 0]
    guesses = y[batch.nearest(X_fresh[:, final], X[:, final])]
    return np.append(cross_validate(X, y, best), np.mean(guesses != y_fresh))


def real_selection(
    rng: Generator, X: Array, y: Array, sizes: Sequence[int], fresh: int, k: int
) -> Array:
    """One draw from real data: [wrong way, right way or truth, size]."""
    half = (sizes[-1] + fresh) // 2
    classes = [np.flatnonzero(y == label) for label in (1, -1)]
    if min(map(len, classes)) < half or X.shape[1] < k:
        raise ValueError(f"Give at least {k} columns, and {half} rows of each label, +1 and −1.")
    drawn = np.column_stack([rng.choice(rows, half, replace=False) for rows in classes]).ravel()
    sample, unseen = np.split(np.asfortranarray(X[drawn], np.float32), [sizes[-1]])
    return np.transpose([selection_on_sample(sample[:N], unseen, k) for N in sizes])


def planted_signal(
    predict_held: Callable[..., Array], trials: int, d: int, k: int, signals: Sequence[float]
) -> Array:
    """[wrong way or `predict_held`, trial, signal]: the error on 40 held-out rows of 80."""
    rng, y, held = np.random.default_rng(0), alternating_labels(80), np.arange(80) >= 40
    errors = np.zeros((2, trials, len(signals)))
    for trial in range(trials):
        static, planted = rng.normal(size=(len(y), d)), np.outer(y, rng.permutation(d) < k)
        for n, signal in enumerate(signals):
            X = static + signal * planted
            Z = X[:, np.argsort(-np.abs(y @ X))[:k]]
            guesses = y[~held][batch.nearest(Z[held], Z[~held])], predict_held(X, y, held, k)
            errors[:, trial, n] = np.mean(guesses != y[held], axis=1)
    return errors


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


def ratio_of_means(claimed: Array, true: Array) -> Array:
    """A number for each trial (axis 0) whose mean is that ratio, and whose spread is its doubt."""
    ratio = claimed.mean(axis=0) / true.mean(axis=0)
    return ratio + (claimed - ratio * true) / true.mean(axis=0)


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


def scaling_leak(seed: int, trials: int, widest: int) -> Array:
    """`ridge_errors` after normalizing and after whitening. Fifty at a time spares the memory."""
    rng = np.random.default_rng(seed)
    batches = (ridge_data(rng, min(50, trials - done), widest) for done in range(0, trials, 50))
    errors = [[ridge_errors(*data, whiten) for whiten in (False, True)] for data in batches]
    return np.concatenate(errors, axis=3)


def contests(wrong: Array, seed: int, trials: int, sizes: Sequence[int]) -> tuple[Array, Array]:
    """E_test by [trial, size of the test set, hypothesis], and E_out on the other examples.

    Each trial after the first shuffles both the hypotheses and the examples.
    """
    rng, (hypotheses, examples) = np.random.default_rng(seed), wrong.shape
    by_example, totals = np.ascontiguousarray(wrong.T, dtype=np.int16), wrong.sum(axis=1)
    E_test, E_out = np.zeros((trials, len(sizes), hypotheses)), np.zeros((trials, 1, hypotheses))
    for trial in range(trials):
        order, tested = (rng.permutation(n) if trial else np.arange(n) for n in wrong.shape)
        tallies = np.array([by_example[tested[:K]].sum(axis=0)[order] for K in sizes])
        E_test[trial] = tallies / np.array(sizes)[:, None]
        E_out[trial] = (totals[order] - tallies[-1]) / (examples - sizes[-1])
    return E_test, E_out


def _descending(S: Array) -> tuple[Array, Array]:
    eigenvalues, V = np.linalg.eigh(S)
    return eigenvalues[..., ::-1], np.ascontiguousarray(V[..., ::-1])
