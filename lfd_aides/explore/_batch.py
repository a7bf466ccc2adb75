"""Nearest neighbor for every point of a picture at once.

These skip the care that the package's own learner takes over rounding, so they are for data near
the origin.
"""

import numpy as np

from lfd_aides._validation import Array


def rough_distances(queries: Array, X: Array) -> Array:
    """[query, row]: squared distances less ‖query‖², which cannot change the order of the rows."""
    distances = (-2 * queries) @ X.T
    distances += np.einsum("nd,nd->n", X, X)
    return distances


def lead(queries: Array, ours: Array, theirs: Array) -> Array:
    """Positive where a row of `ours` is nearest, and smooth across the border: for pictures."""
    # With ‖x‖² as one more column, the distances are one product. Single precision is enough.
    lifted = np.vstack([-2 * queries.T, np.ones(len(queries))], dtype=np.float32)
    to_ours, to_theirs = (
        (np.c_[X, (X**2).sum(axis=1)].astype(np.float32) @ lifted).min(axis=0, initial=1e9)
        for X in (ours, theirs)
    )
    return to_theirs - to_ours
