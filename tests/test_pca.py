import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import decomposition

from lfd_aides import PCA, datasets
from tests.support.course_digits import course_digits


@given(st.integers(0, 10**6), st.integers(5, 30), st.integers(3, 12), st.sampled_from([9, 1e8]))
def test_agrees_with_scikit_learn_for_tall_and_wide_data(seed, N, d, offset):
    X = np.random.default_rng(seed).normal(size=(N, d)) * np.arange(1, d + 1) + offset
    ours, theirs = PCA(3).fit(X), decomposition.PCA(3, svd_solver="full").fit(X)
    assert ours.eigenvalues_.shape == (d,) and np.all(np.diff(ours.eigenvalues_) <= 0)
    assert np.allclose(ours.eigenvalues_[:3], theirs.explained_variance_ * (N - 1) / N)
    assert np.allclose(ours.components_, theirs.components_, atol=1e-5)  # the same sign rule
    Z = ours.transform(X)
    assert np.allclose(Z, theirs.transform(X), atol=1e-4)
    lost = ((X - ours.inverse_transform(Z)) ** 2).sum(axis=1).mean()
    assert lost == pytest.approx(ours.eigenvalues_[3:].sum(), abs=1e-5)


def test_the_sign_survives_reordering_and_a_tie():
    X = np.array([[1, -1], [-1, 1], [2, -2], [-2, 2.0]])
    for data in X, X[::-1], -X, X + 1e8:
        assert np.allclose(PCA(1).fit(data).components_, [[0.5**0.5, -(0.5**0.5)]])


def test_more_components_than_rows_are_still_orthonormal():
    V = PCA(7).fit(np.random.default_rng(0).normal(size=(3, 8))).components_
    assert np.allclose(V @ V.T, np.eye(7))


def test_the_courses_digits_give_the_known_values():
    X, _ = datasets.load_digits(course_digits("train"))
    eigenvalues = PCA(2).fit(X).eigenvalues_
    lost = 100 * (1 - eigenvalues.cumsum() / eigenvalues.sum())
    assert np.allclose(eigenvalues[:3], [21.618, 10.839, 7.944], atol=5e-4)
    assert np.allclose(lost[[1, 49]], [73.149, 11.081], atol=5e-4)
    assert np.argmax(lost < 10) + 1 == 55


@given(st.integers(0, 10**6), st.sampled_from([1e3, 1e6, 1e9]))
def test_small_eigenvalues_survive_large_columns_in_any_order(seed, scale):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 40)) @ rng.normal(size=(40, 40)) * np.repeat([scale, 1], 20)
    _, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    for order in np.arange(40), np.arange(40)[::-1], rng.permutation(40):
        ours = PCA(40).fit(X[:, order])
        assert ours.eigenvalues_ == pytest.approx(s**2 / 200, rel=1e-6, abs=0)
        assert abs(ours.components_[-1] @ Vt[-1, order]) == pytest.approx(1)
        assert np.allclose(ours.components_ @ ours.components_.T, np.eye(40))
