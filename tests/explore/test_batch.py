"""The lessons' shared shortcuts, against the package's learners and SciPy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from lfd_aides import NearestNeighbor, Whiten
from lfd_aides.explore import _batch as batch

seeds = given(st.integers(0, 10**6))


@seeds
def test_a_stack_of_searches_is_each_search(seed):
    X, queries = np.random.default_rng(seed).normal(size=(2, 4, 30, 3))
    found, gaps = batch.nearest(queries, X), batch.squared_gaps(queries, X)
    for n in range(4):
        assert np.array_equal(found[n], NearestNeighbor().fit(X[n], range(30)).predict(queries[n]))
        assert np.allclose(
            gaps[[0, 2], n].sum(axis=0), cdist(queries[n, :, ::2], X[n, :, ::2]) ** 2
        )


@seeds
def test_the_lead_is_the_gap_between_the_nearest_of_each_side(seed):
    queries, ours, theirs = np.random.default_rng(seed).normal(size=(3, 20, 2))
    near, far = (cdist(queries, X, "sqeuclidean").min(axis=1) for X in (ours, theirs))
    assert np.allclose(batch.lead(queries, ours, theirs), far - near, atol=1e-4)
    assert np.all(batch.lead(queries, ours, theirs[:0]) > 0)


def test_whitening_a_stack_is_whitening_each():
    samples, new = np.random.default_rng(0).exponential(size=(2, 5, 12, 3)) + 100
    for X, Z, X_new, Z_new in zip(
        samples, batch.whiten(samples, samples), new, batch.whiten(samples, new), strict=True
    ):
        assert np.allclose(Z, Whiten().fit_transform(X))
        assert np.allclose(Z_new, Whiten().fit(X).transform(X_new))
