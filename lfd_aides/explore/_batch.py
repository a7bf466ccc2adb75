"""Nearest neighbor and whitening for many data sets at once, too many to fit one at a time.

Any leading axes of an array count the data sets. These skip the care that the package's own
learners take over rounding, so they are for data near the origin.
"""

import numpy as np

from lfd_aides._validation import Array


def rough_distances(queries: Array, X: Array) -> Array:
    """[query, row]: squared distances less ‖query‖², which cannot change the order of the rows."""
    distances = (-2 * queries) @ X.swapaxes(-1, -2)
    distances += np.einsum("...d,...d->...", X, X)[..., None, :]
    return distances


def nearest(queries: Array, X: Array) -> Array:
    """The row of X that is nearest to each query."""
    return rough_distances(queries, X).argmin(axis=-1)


def squared_gaps(queries: Array, X: Array) -> Array:
    """[column, query, row]. Its sum over any columns is the squared distance on them."""
    queries, X = (np.ascontiguousarray(np.moveaxis(A, -1, 0)) for A in (queries, X))
    gaps = queries[..., :, None] - X[..., None, :]
    return np.square(gaps, out=gaps)


def lead(queries: Array, ours: Array, theirs: Array) -> Array:
    """Positive where a row of `ours` is nearest, and smooth across the border: for pictures."""
    # With ‖x‖² as one more column, the distances are one product. Single precision is enough.
    lifted = np.vstack([-2 * queries.T, np.ones(len(queries))], dtype=np.float32)
    to_ours, to_theirs = (
        (np.c_[X, (X**2).sum(axis=1)].astype(np.float32) @ lifted).min(axis=0, initial=1e9)
        for X in (ours, theirs)
    )
    return to_theirs - to_ours


def whiten(X_train: Array, X_new: Array) -> Array:
    """`Whiten().fit(X_train).transform(X_new)`."""
    mean = X_train.mean(axis=-2, keepdims=True)
    _, s, Vt = np.linalg.svd((X_train - mean) / np.sqrt(X_train.shape[-2]), full_matrices=False)
    return (X_new - mean) @ (Vt.swapaxes(-1, -2) / s[..., None, :]) @ Vt
