import numpy as np

from lfd_aides import hints as mathematics
from lfd_aides.checks import hints
from tests.support.checking import Cases, CheckContract


def of_falls(summary):
    return lambda h, X, raised: summary(h(X) - h(raised))


def fitted(D, strength=lambda lam, N, M: lam):
    def fit(Z, y, V, mirror, lam):
        return mathematics.fit_invariant(Z, y, D(V, mirror), strength(lam, len(Z), len(V)))

    return fit


def by_inverse(Z, y, V, mirror, lam):
    D = -mirror - V
    return np.linalg.inv(Z.T @ Z + lam * len(Z) / len(D) * D.T @ D) @ Z.T @ y


class TestHints(CheckContract):
    module = hints
    cases = {
        hints.monotonicity_error: Cases(
            right=[
                mathematics.monotonicity_error,
                lambda h, X, up: np.mean(
                    [min(h(b) - h(a), 0) ** 2 for a, b in zip(X, up, strict=True)]
                ),
            ],
            wrong={
                "both_ways": of_falls(lambda d: np.maximum(d**2, 0).mean()),
                "reversed": of_falls(lambda d: np.mean(np.minimum(d, 0) ** 2)),
                "only_violations": of_falls(lambda d: np.mean(d[d > 0] ** 2)),
                "sum": of_falls(lambda d: np.sum(d[d > 0] ** 2)),
                "not_squared": of_falls(lambda d: np.maximum(d, 0).mean()),
                "count": of_falls(lambda d: np.mean(d > 0)),
                "nearly_right": of_falls(lambda d: 1.001 * np.mean(np.maximum(d, 0) ** 2)),
                "wrong": of_falls(lambda d: d.max() ** 2),
            },
        ),
        hints.fit_odd: Cases(
            right=[fitted(np.add), by_inverse],
            wrong={
                "no_hint": fitted(np.add, lambda lam, N, M: 0),
                "even": fitted(np.subtract),
                "weight_decay": lambda Z, y, V, _, lam: mathematics.fit_invariant(Z, y, V, 0, lam),
                "sums": [
                    fitted(np.add, lambda lam, N, M: lam * M / N),
                    fitted(np.add, lambda lam, N, M: lam * M),
                    fitted(np.add, lambda lam, N, M: lam / N),
                ],
                "strength": [
                    fitted(np.add, lambda lam, N, M: 1),
                    fitted(np.add, lambda lam, N, M: lam**2),
                ],
                "too_large": lambda Z, *rest: len(Z) * by_inverse(Z, *rest),
                "nearly_right": lambda Z, y, V, mirror, lam: mathematics.fit_invariant(
                    Z, y, V + mirror, lam, decay=1e-3
                ),
                "wrong": fitted(lambda V, mirror: V),
            },
        ),
    }
