"""The hat matrix of ridge regression, H = Z(ZᵀZ + lam·I)⁻¹Zᵀ, which sends y to the fit ŷ = Hy."""

import math
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lfd_aides._validation import Array, as_matrix


def hat_factor(Z: ArrayLike, lam: float = 0.0) -> Array:
    """F with H = FFᵀ. It has N rows and min(N, d) columns, so nobody has to hold all of H.

    Hy is `F @ (F.T @ y)` and the diagonal of H is `(F**2).sum(axis=1)`. Z is used as given.
    """
    Z = as_matrix(Z, "Z")
    lam = as_weight_decay(lam)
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
    stacked = np.vstack([Z, math.sqrt(lam) * np.eye(d)])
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


def as_weight_decay(lam: Any) -> float:
    if isinstance(lam, bool) or not isinstance(lam, Real) or not 0 <= float(lam) < math.inf:
        raise ValueError(
            f"lam = {lam!r} is not a weight decay. Give one finite number: 0 for least squares, "
            "or more for ridge regression."
        )
    return float(lam)
