import cmath
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from sklearn import decomposition
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from lfd_aides import PCA, NearestNeighbor, nonlinear
from lfd_aides.nonlinear import KernelPCA, Polar

seeds = st.integers(0, 10**6)


def cloud(seed=0, N=30, d=3):
    return np.random.default_rng(seed).normal(size=(N, d)) * np.arange(1, d + 1) + 7


def signed_like(Z, reference):
    return Z * np.sign((Z * reference).sum(axis=0))


class TestKernelPCA:
    @given(seeds, st.integers(1, 4), st.floats(0.7, 20))
    def test_old_and_new_points_match_scikit_learn(self, seed, k, width):
        points = cloud(seed, 45)
        ours = KernelPCA(k, width).fit(points[:30])
        theirs = decomposition.KernelPCA(k, kernel="rbf", gamma=0.5 / width**2).fit(points[:30])
        expected = theirs.transform(points)
        assert_allclose(signed_like(ours.transform(points), expected), expected, atol=1e-7)
        assert_allclose(30 * ours.eigenvalues_, theirs.eigenvalues_)

    @given(seeds)
    def test_components_are_centered_and_uncorrelated_with_the_stated_variances(self, seed):
        model = KernelPCA(4, 2.0)
        Z = model.fit_transform(cloud(seed))
        assert_allclose(Z.mean(axis=0), 0, atol=1e-12)
        assert_allclose(Z.T @ Z / len(Z), np.diag(model.eigenvalues_), atol=1e-12)

    def test_all_components_together_keep_the_kernels_distances(self):
        X = cloud(N=12)
        Z = KernelPCA(11, 2.0).fit_transform(X)
        assert_allclose(pdist(Z) ** 2, 2 - 2 * np.exp(-(pdist(X) ** 2) / 8))

    @given(seeds)
    def test_signs_do_not_depend_on_the_order_of_rows(self, seed):
        X = cloud(seed)
        Z = KernelPCA(3, 2.0).fit_transform(X)
        assert_allclose(KernelPCA(3, 2.0).fit(X[::-1]).transform(X), Z, atol=1e-8)
        assert_array_equal(Z.max(axis=0), np.abs(Z).max(axis=0))

    def test_a_shift_or_a_common_unit_changes_nothing(self):
        X = cloud()
        Z = KernelPCA(3, 2.0).fit_transform(X)
        assert_allclose(KernelPCA(3, 2.0).fit_transform(X + 1e8), Z, atol=1e-6)
        assert_allclose(KernelPCA(3, 2e-9).fit_transform(X * 1e-9), Z, atol=1e-10)

    def test_a_very_wide_kernel_is_plain_pca(self):
        X, new = cloud(), cloud(1)
        expected = PCA(3).fit(X).transform(new)
        Z = 1e9 * KernelPCA(3, 1e9).fit(X).transform(new)
        assert_allclose(signed_like(Z, expected), expected, atol=1e-9)

    @pytest.mark.parametrize("width", [1e-3, 1e-200])
    def test_a_very_narrow_kernel_sends_new_points_to_one_spot(self, width):
        Z = KernelPCA(2, width).fit(cloud()).transform(cloud(1))
        assert_allclose(np.ptp(Z, axis=0), 0, atol=1e-12)

    def test_many_new_points_take_bounded_memory_and_do_not_affect_each_other(self):
        model, new = KernelPCA(2, 2.0).fit(cloud(N=200)), cloud(1, N=50_000)
        tracemalloc.start()
        Z = model.transform(new)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 50e6  # the whole kernel matrix would take 80 MB
        assert_allclose(Z[-1:], model.transform(new[-1:]), atol=1e-12)

    def test_the_fit_survives_later_changes_to_its_data_and_width(self):
        X = cloud()
        model = KernelPCA(2, 2.0).fit(X)
        assert_array_equal(X, cloud())
        before = model.transform(cloud(1))
        X[:] = 0
        assert_array_equal(model.set_params(width=9).transform(cloud(1)), before)

    def test_a_grid_search_finds_the_width_that_splits_core_from_ring(self):
        rng = np.random.default_rng(0)
        y, angle = np.tile([0, 1], 60), rng.uniform(0, 2 * np.pi, 120)
        X = (y * [np.cos(angle), np.sin(angle)]).T + rng.normal(0, 0.15, (120, 2))
        g = make_pipeline(KernelPCA(1), NearestNeighbor())
        search = GridSearchCV(g, {"kernelpca__width": [0.02, 0.4, 10]})
        search.fit(pd.DataFrame(X, columns=["a", "b"]), y)
        assert search.best_params_ == {"kernelpca__width": 0.4} and search.best_score_ > 0.95

    def test_it_passes_scikit_learns_checks(self):
        check_estimator(KernelPCA(1), on_skip=None)

    @pytest.mark.parametrize(
        ("model", "X", "message"),
        [
            *((KernelPCA(1, w), cloud(), "positive") for w in (0, -1, np.nan, np.inf, "1", True)),
            *((KernelPCA(k), cloud(), "from 1 to 29") for k in (0, 30, 1.5)),
            (KernelPCA(1), [[1, 2]], "at least 2 rows"),
            (KernelPCA(1), [[1, 2], [np.nan, 3]], "missing value"),
            (KernelPCA(1), np.ones((5, 2)), "only 0 direction"),
            (KernelPCA(3), np.tile(cloud(N=3), (9, 1)), "only 2 direction"),
            (KernelPCA(4, 1e12), cloud(), "only 3 direction"),
        ],
    )
    def test_errors_name_the_cause_and_leave_it_unfitted(self, model, X, message):
        with pytest.raises(ValueError, match=message):
            model.fit(X)
        with pytest.raises(NotFittedError):
            model.transform(cloud())


class TestPolar:
    @given(seeds, st.floats(-10, 10), st.tuples(st.floats(0, 14), st.floats(0, 14)))
    def test_it_matches_cmath_stays_past_the_cut_and_inverts(self, seed, cut, pole):
        X = cloud(seed, d=2)
        polar = Polar(cut, pole)
        P = polar.fit_transform(X)
        assert_allclose([cmath.rect(rho, theta) for theta, rho in P], (X - pole) @ [1, 1j])
        assert np.all((cut <= P[:, 0]) & (P[:, 0] <= cut + 2 * np.pi) & (P[:, 1] >= 0))
        assert_allclose(polar.inverse_transform(P), X, atol=1e-10)
        assert_array_equal(X, cloud(seed, d=2))

    def test_the_default_cut_is_numpys(self):
        X = cloud(d=2) - 7
        assert_allclose(Polar().fit_transform(X)[:, 0], np.arctan2(X[:, 1], X[:, 0]))

    def test_one_component_in_a_pipeline_rebuilds_a_spiral(self):
        theta = np.linspace(0.1, 6, 50)
        X = ((1 + theta) * [np.cos(theta), np.sin(theta)]).T
        model = make_pipeline(Polar(cut=0), PCA(1)).fit(X[::2])
        assert_allclose(model.inverse_transform(model.transform(X)), X, atol=1e-10)

    @pytest.mark.parametrize(
        ("model", "d", "message"),
        [
            (Polar(), 3, "has 3 columns"),
            (Polar(cut=np.nan), 2, "Give an angle"),
            (Polar(pole=0), 2, "not a point"),
            (Polar(pole=(0, np.inf)), 2, "not a point"),
        ],
    )
    def test_errors_name_the_cause_and_leave_it_unfitted(self, model, d, message):
        with pytest.raises(ValueError, match=message):
            model.fit(cloud(d=d))
        with pytest.raises(NotFittedError):
            model.inverse_transform([[0, 1]])


def test_too_many_rows_for_a_kernel_matrix_get_the_cure(monkeypatch):
    def out_of_memory(*_):
        raise MemoryError

    monkeypatch.setattr(nonlinear, "cdist", out_of_memory)
    with pytest.raises(ValueError, match="20 GB, and the limit is 20,000 rows. Fit on a random"):
        KernelPCA(2).fit(np.zeros((50_000, 2)))
    with pytest.raises(ValueError, match="ran out of memory. Fit on a random sample"):
        KernelPCA(2).fit(cloud())
