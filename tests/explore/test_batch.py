"""The lessons' shared shortcuts, against SciPy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from lfd_aides.explore import _batch as batch

seeds = given(st.integers(0, 10**6))


@seeds
def test_rough_distances_lack_only_the_querys_own_length(seed):
    X, queries = np.random.default_rng(seed).normal(size=(2, 30, 3))
    whole = batch.rough_distances(queries, X) + np.sum(queries**2, axis=1, keepdims=True)
    assert np.allclose(whole, cdist(queries, X, "sqeuclidean"))


@seeds
def test_the_lead_is_the_gap_between_the_nearest_of_each_side(seed):
    queries, ours, theirs = np.random.default_rng(seed).normal(size=(3, 20, 2))
    near, far = (cdist(queries, X, "sqeuclidean").min(axis=1) for X in (ours, theirs))
    assert np.allclose(batch.lead(queries, ours, theirs), far - near, atol=1e-4)
    assert np.all(batch.lead(queries, ours, theirs[:0]) > 0)
