import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import fractional_matrix_power
from scipy.spatial.distance import pdist
from sklearn.preprocessing import StandardScaler

from lfd_aides import PCA, Center, Normalize, Whiten

seeds = st.integers(0, 2**32 - 1)


def cloud(seed, N=60, d=4):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(N, d)) @ (np.eye(d) + rng.uniform(0, 0.5, (d, d))) + 50


def test_hand_values():
    customers = [[47, 35], [22, 40]]
    assert np.array_equal(Center().fit_transform(customers), [[12.5, -2.5], [-12.5, 2.5]])
    normalize = Normalize().fit(customers)
    gaps = normalize.transform(customers) - normalize.transform([[21, 36]])
    assert np.allclose((gaps**2).sum(axis=1), [4.4864, 2.5664])


@given(seeds)
def test_new_points_agree_with_the_definitions(seed):
    X, new = cloud(seed), cloud(seed + 1, 5)
    assert np.allclose(Normalize().fit(X).transform(new), StandardScaler().fit(X).transform(new))
    root = fractional_matrix_power(np.cov(X.T, bias=True), -0.5)
    assert np.allclose(Whiten().fit(X).transform(new), (new - X.mean(axis=0)) @ root)


@given(seeds, st.sampled_from([Center, Normalize, Whiten]))
def test_inverse_transform_undoes_transform(seed, kind):
    transform, new = kind().fit(cloud(seed)), cloud(seed + 1, 5)
    assert np.allclose(transform.inverse_transform(transform.transform(new)), new)


@given(seeds)
def test_whitened_distances_ignore_any_invertible_distortion(seed):
    X = cloud(seed)
    distortion = np.linalg.qr(cloud(seed + 1, 4))[0] * [0.01, 1, 5, 300]
    before, after = (pdist(Whiten().fit_transform(data)) for data in (X, X @ distortion))
    assert np.allclose(before, after)


@given(seeds, st.sampled_from([0, 1e8]), st.sampled_from([1e-3, 1]))
def test_accuracy_far_from_the_origin_with_scales_a_million_apart(seed, offset, smallest):
    scales = np.random.default_rng(seed).permutation(smallest * np.logspace(0, 6, 10))
    X = cloud(seed, 300, 10) * scales + offset
    Z = Whiten().fit_transform(X)
    assert np.abs(Z.T @ Z / len(Z) - np.eye(10)).max() < 1e-6
    assert np.allclose(Normalize().fit_transform(X).std(axis=0), 1, atol=1e-9)
    assert np.abs(Center().fit_transform(X).mean(axis=0)).max() < 1e-7


@pytest.mark.parametrize("value", [0, 0.1, 1e8 + 0.1])
def test_a_constant_column(value):
    X = cloud(0, 70)
    X[:, 2] = value
    assert not Normalize().fit(X).transform(X + 1)[:, 2].any()
    assert PCA(4).fit(X).eigenvalues_[-1] == pytest.approx(0, abs=1e-12)
    with pytest.raises(ValueError, match="singular.*constant value in column 2"):
        Whiten().fit(X)


@pytest.mark.parametrize("offset", [0, 1e8])
def test_whiten_names_dependent_columns(offset):
    X = cloud(0)
    X[:, 3] = 1000 * X[:, 0] - X[:, 1] * 300
    with pytest.raises(ValueError, match=r"columns 0, 1, 3 .* PCA\(3\)"):
        Whiten().fit(X + offset)


def test_two_points_cannot_be_whitened():
    with pytest.raises(ValueError, match="singular.*at least 3 rows"):
        Whiten().fit([[47, 35], [22, 40]])


@given(seeds, st.sampled_from([np.float16, np.float32]), st.sampled_from([0, 9]))
def test_a_sum_of_columns_is_refused_at_the_precision_it_was_stored_in(seed, kind, offset):
    a, b, c = (np.random.default_rng(seed).normal(size=(3, 200)) + offset).astype(kind)
    frame = pd.DataFrame({"a": a, "b": b, "sum": a + b, "exact": c.astype(float)})
    for X in np.column_stack([a, b, a + b]), frame:
        with pytest.raises(ValueError, match="linear combination"):
            Whiten().fit(X)
    Z = Whiten().fit_transform(np.column_stack([a, b, a + b + (c - offset) / 4]))
    assert np.allclose(Z.T @ Z / 200, np.eye(3))
