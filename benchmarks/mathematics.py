"""Our mathematics beside scikit-learn's, and closed-form leverage beside refitting."""

import time
import tracemalloc

import numpy as np
from sklearn import decomposition
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.common import header, row
from lfd_aides import PCA, NearestNeighbor, cleaning, datasets
from tests.support.course_digits import FOLDER


def compare(name, ours, theirs, repeats=15):
    """The best of several turns, taken in alternation."""
    times = np.empty((repeats, 2))
    for turn, side in np.ndindex(times.shape):
        start = time.perf_counter()
        (ours, theirs)[side]()
        times[turn, side] = time.perf_counter() - start
    a, b = 1000 * times.min(axis=0)
    row(name, f"{a:,.1f}", f"{b:,.1f}", f"{a / b:.2g}")


def digits():
    files = [next(FOLDER.glob(f"ZipDigits.{part}*"), None) for part in ("train", "test")]
    if all(files):
        return *datasets.load_digits(files[0]), datasets.load_digits(files[1])[0]
    print("\nZIPDIGITS names no folder with the course's digits, so these are the bundled ones.")
    X, y = datasets.load_digits()
    return X[:4000], y[:4000], X[4000:]


def leverage_by_refitting(Z, y, lam):
    """One fit for each point left out, with the quick formula for each leave-one-out error."""

    def E_cv(Z, y):
        H = Z @ np.linalg.solve(Z.T @ Z + lam * np.eye(Z.shape[1]), Z.T)
        return np.mean(((H @ y - y) / (1 - np.diag(H))) ** 2)

    return E_cv(Z, y) - np.array([E_cv(np.delete(Z, n, 0), np.delete(y, n)) for n in range(len(y))])


def leverage_by_definition(Z, y, lam):
    def E_cv(rows):
        errors = []
        for held in rows:
            A, b = Z[rest := rows[rows != held]], y[rest]
            w = np.linalg.solve(A.T @ A + lam * np.eye(A.shape[1]), A.T @ b)
            errors.append((Z[held] @ w - y[held]) ** 2)
        return np.mean(errors)

    rows = np.arange(len(y))
    return E_cv(rows) - np.array([E_cv(np.delete(rows, n)) for n in rows])


def report():
    X, y, queries = digits()
    rng = np.random.default_rng(0)
    more = np.tile(X, (10, 1)) + rng.normal(0, 0.05, (10 * len(X), 256)), np.tile(y, 10)
    header("Job", "Ours, ms", "Theirs, ms", "Ratio")
    for A, b in (X, y), more:
        compare(
            f"PCA(50) of {len(A):,} digits",
            lambda A=A: PCA(50).fit_transform(A),
            lambda A=A: decomposition.PCA(50).fit_transform(A),
        )
        for k in 1, 5:
            compare(
                f"{k}-NN, {len(A):,} digits, {len(queries):,} queries",
                lambda A=A, b=b, k=k: NearestNeighbor(k).fit(A, b).predict(queries),
                lambda A=A, b=b, k=k: KNeighborsClassifier(k).fit(A, b).predict(queries),
                repeats=5,
            )
    far = X.copy()
    far[0, 0] = 1e9
    compare(
        "1-NN with one cell of 1e9, against ours without it",
        lambda: NearestNeighbor().fit(far, y).predict(queries),
        lambda: NearestNeighbor().fit(X, y).predict(queries),
        repeats=5,
    )
    Z, targets = rng.normal(size=(200, 5)), rng.normal(size=200)
    for name, slow in ("N² fits", leverage_by_definition), ("N fits", leverage_by_refitting):
        assert np.allclose(cleaning.leverage(Z, targets, 0.1), slow(Z, targets, 0.1))
        compare(
            f"Leverage at N = 200, against {name}",
            lambda: cleaning.leverage(Z, targets, 0.1),
            lambda slow=slow: slow(Z, targets, 0.1),
        )

    g, peaks = NearestNeighbor().fit(X, y), {}
    for many in queries, np.tile(queries, (20, 1)):
        tracemalloc.start()
        g.predict(many)
        peaks[len(many)] = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    print(
        "\nPeak memory of predict:",
        ", ".join(f"{p / 1e6:.0f} MB for {n:,} queries" for n, p in peaks.items()),
    )
