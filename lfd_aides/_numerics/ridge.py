"""Ridge regression without forming ZᵀZ, which would lose half of the digits.

Its hat matrix H = Z(ZᵀZ + lam·I)⁻¹Zᵀ sends y to the fit ŷ = Hy.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from lfd_aides._validation import Array, as_matrix, as_number

_PAIRS_AT_ONCE = 200_000  # bounds the memory of leverage, however many rows come
_WEIGHT_DECAY = "a weight decay: 0 for least squares, or more for ridge regression"


def hat_factor(Z: ArrayLike, lam: float = 0.0) -> Array:
    """F with H = FFᵀ. It has N rows and min(N, d) columns, so nobody has to hold all of H.

    Hy is `F @ (F.T @ y)` and the diagonal of H is `(F**2).sum(axis=1)`. Z is used as given.
    """
    Z = as_matrix(Z, "Z")
    lam = as_number("lam", lam, _WEIGHT_DECAY, 0)
    N, d = Z.shape
    if d > N:
        if lam == 0:
            raise ValueError(
                f"The fit is singular: {N} rows are too few to determine {d} weights. "
                "Use lam > 0, more rows or fewer columns."
            )
        U, s, _ = np.linalg.svd(Z, full_matrices=False)
        Z, d = U * s, N  # H depends on Z only through ZZᵀ

    # Ridge is least squares with d extra rows, and least squares ignores the scale of a column.
    # So the columns can be evened out, and neither accuracy nor singularity depends on units.
    stacked = np.vstack([Z, np.sqrt(lam) * np.eye(d)])
    sizes = np.abs(stacked).max(axis=0)
    U, s, Vt = np.linalg.svd(stacked / np.where(sizes > 0, sizes, 1), full_matrices=False)
    if s[-1] <= s[0] * (N + d) * np.finfo(float).eps:
        culprit = np.abs(Vt[-1]).argmax()
        cause = f"column {culprit} of Z is zero or a combination of the others"
        if lam == 0:
            raise ValueError(f"The fit is singular: {cause}. Drop that column, or use lam > 0.")
        raise ValueError(
            f"The fit is singular: {cause}, and lam = {lam:g} is lost in rounding. "
            "Drop that column, or use a larger lam."
        )
    return U[:N]


class Residuals:
    """M = I − H, up to a factor that cancels in every leave-out error.

    It is held as identity·I + U·diag(weights)·Uᵀ, where U is no larger than Z.
    """

    def __init__(self, Z: Array, lam: float) -> None:
        N, d = Z.shape
        lam = as_number("lam", lam, _WEIGHT_DECAY, 0)
        least = 3 if lam else d + 2
        if least > N:
            raise ValueError(
                f"Z has too few rows (n_samples = {N}). Leverage leaves out two at a time, so it "
                f"needs at least {least}. Add rows{'' if lam else ', drop columns or set lam > 0'}."
            )
        if d < N:
            self.identity, self.U, self.weights = 1, hat_factor(Z, lam), -np.ones(d)
        else:
            # Here H can be so near to I that subtracting it would leave only rounding.
            U, s, _ = np.linalg.svd(Z, full_matrices=False)
            sizes = np.hypot(s, np.sqrt(lam))
            self.identity, self.U, self.weights = 0, U, (sizes[-1] / sizes) ** 2
        self.diagonal = self.identity + self.U**2 @ self.weights

    def times(self, y: Array) -> Array:
        return self.identity * y + self.U @ (self.weights * (self.U.T @ y))

    def blocks(self) -> Iterator[tuple[Array, Array]]:
        """Some row numbers at a time, and those rows of M, right only off the diagonal."""
        N = len(self.U)
        for rows in np.array_split(np.arange(N), min(N, 1 + N**2 // _PAIRS_AT_ONCE)):
            yield rows, (self.U[rows] * self.weights) @ self.U.T


def penalized_least_squares(Z: Array, y: Array, D: Array, decay: float) -> Array:
    """Minimize E_in + ‖Dw‖² + decay·wᵀw. Each penalty is more rows, whose targets are 0."""
    N, d = Z.shape
    rows = np.vstack([Z / np.sqrt(N), D, np.sqrt(decay) * np.eye(d)])
    targets = np.zeros((len(rows), *y.shape[1:]))
    targets[:N] = y / np.sqrt(N)
    sizes = np.abs(rows).max(axis=0)
    sizes[sizes == 0] = 1  # equal columns, so that no unit can make the fit look singular
    w, _, rank, _ = np.linalg.lstsq(rows / sizes, targets, rcond=None)
    if rank < d:
        raise ValueError(
            f"The fit is singular: only {rank} of the {d} weights are settled. Add examples, drop "
            "repeated columns, or raise decay, to 1e-6 for example."
        )
    return (w.T / sizes).T
