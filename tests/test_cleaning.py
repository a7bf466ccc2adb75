import time
import tracemalloc
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from lfd_aides import NearestNeighbor, Normalize
from lfd_aides._numerics import ridge
from lfd_aides.cleaning import CleanedClassifier, CleanedRegressor, leverage, suspicion


def problem(N, d, seed=0):
    rng = np.random.default_rng(seed)
    Z = rng.normal(size=(N, d))
    return Z, Z @ rng.normal(size=d) + rng.normal(size=N)


def e_cv(Z, y, lam):
    errors = []
    for n in range(len(y)):
        A, b = np.delete(Z, n, axis=0), np.delete(y, n)
        if len(A) < A.shape[1]:
            w = A.T @ np.linalg.solve(A @ A.T + lam * np.eye(len(A)), b)
        else:
            w = np.linalg.solve(A.T @ A + lam * np.eye(A.shape[1]), A.T @ b)
        errors.append((Z[n] @ w - y[n]) ** 2)
    return np.mean(errors)


def refitted(Z, y, lam, rows=None):
    rows = range(len(y)) if rows is None else rows
    return e_cv(Z, y, lam) - np.array(
        [e_cv(np.delete(Z, m, 0), np.delete(y, m), lam) for m in rows]
    )


def exact_line_leverage(x, y):
    def exact_e_cv(points):
        total = 0
        for n, (at, target) in enumerate(points):
            rest = points[:n] + points[n + 1 :]
            x_bar, y_bar = (sum(column) / len(rest) for column in zip(*rest, strict=True))
            slope = sum((a - x_bar) * b for a, b in rest) / sum((a - x_bar) ** 2 for a, _ in rest)
            total += (y_bar + slope * (at - x_bar) - target) ** 2
        return total / len(points)

    D = [(Fraction(a), Fraction(b)) for a, b in zip(x, y, strict=True)]
    return np.array([float(exact_e_cv(D) - exact_e_cv(D[:m] + D[m + 1 :])) for m in range(len(D))])


def noisy_classes(N=200, seed=0):
    """Two classes far apart, and which tenth of the labels is flipped."""
    rng = np.random.default_rng(seed)
    truth = np.resize([1, -1], N)
    flipped = rng.permutation(N) < N // 10
    return rng.normal(size=(N, 2)) + 4 * truth[:, None], np.where(flipped, -truth, truth), flipped


class TestLeverage:
    @given(st.integers(1, 4), st.integers(4, 9), st.sampled_from([0, 0.01, 1, 50]), st.integers(0))
    def test_it_equals_refitting(self, d, spare, lam, seed):
        Z, y = problem(d + spare, d, seed)
        np.testing.assert_allclose(leverage(Z, y, lam), refitted(Z, y, lam), 1e-6, 1e-9)

    @pytest.mark.parametrize("lam", [1e-14, 1e-6, 1, 1e6])
    @pytest.mark.parametrize("N, d", [(3, 3), (8, 8), (8, 30)])
    def test_more_columns_than_rows(self, N, d, lam):
        Z, y = problem(N, d)
        np.testing.assert_allclose(leverage(Z, y, lam), refitted(Z, y, lam), 1e-7)

    def test_it_agrees_with_scikit_learn_and_adds_no_column_of_ones(self):
        def score(Z, y):
            ridge = Ridge(2, fit_intercept=False)
            return cross_val_score(ridge, Z, y, cv=LeaveOneOut(), scoring="neg_mean_squared_error")

        Z, y = problem(9, 2)
        y += 10
        assert leverage(Z, y, 2)[0] == pytest.approx(
            score(Z[1:], y[1:]).mean() - score(Z, y).mean()
        )

    @pytest.mark.parametrize("offset, outlier", [(1e8, 0), (0, 1e5)])
    def test_far_inputs_against_exact_fractions(self, offset, outlier):
        x, y = np.random.default_rng(1).normal(size=(2, 10))
        x += offset
        x[0] += outlier
        found = leverage(np.column_stack([np.ones(10), x]), y)
        np.testing.assert_allclose(found, exact_line_leverage(x, y), 1e-4)

    def test_least_squares_ignores_units_and_scores_are_in_the_squared_unit_of_y(self):
        Z, y = problem(20, 3)
        np.testing.assert_allclose(leverage(Z * [1e-150, 1, 1e150], 3 * y), 9 * leverage(Z, y))

    def test_blocks_change_nothing(self, monkeypatch):
        Z, y = problem(23, 3)
        whole = leverage(Z, y, 0.5)
        for pairs in 1, 120:
            monkeypatch.setattr(ridge, "_PAIRS_AT_ONCE", pairs)
            np.testing.assert_allclose(leverage(Z, y, 0.5), whole)

    def test_lists_and_frames_are_taken_and_nothing_is_changed(self):
        Z, y = problem(10, 2)
        Z.flags.writeable = y.flags.writeable = False
        for given_Z, given_y in (Z.tolist(), y.tolist()), (pd.DataFrame(Z), pd.Series(y)):
            np.testing.assert_allclose(leverage(given_Z, given_y), leverage(Z, y))

    def test_it_is_100_times_faster_than_refitting(self):
        Z, y = problem(200, 5)
        start = time.process_time()
        some = refitted(Z, y, 0.1, rows=range(39))  # with E_cv(D), a fifth of the work
        middle = time.process_time()
        for _ in range(50):
            scores = leverage(Z, y, 0.1)
        closed_form = (time.process_time() - middle) / 50
        np.testing.assert_allclose(scores[:39], some, atol=1e-12)
        assert 5 * (middle - start) > 100 * closed_form

    def test_memory_is_bounded(self):
        Z, y = problem(5000, 5)  # H alone would take 200 MB
        tracemalloc.start()
        try:
            leverage(Z, y)
            assert tracemalloc.get_traced_memory()[1] < 15e6
        finally:
            tracemalloc.stop()

    @pytest.mark.parametrize("seed", range(20))
    @pytest.mark.parametrize(
        "column, message",
        [
            (lambda Z: np.zeros(len(Z)), "is singular: column"),
            (lambda Z: Z @ [0.1, 0.7], "is singular: column"),
            (lambda Z: np.arange(len(Z)) == 4, r"Without row 4 \(its Hₙₙ is 1\)"),
            (lambda Z: Z[:, 0] * np.isin(np.arange(len(Z)), [2, 7]), "Without rows 2 and 7"),
        ],
    )
    def test_a_singular_fit_is_refused_and_weight_decay_cures_it(self, column, message, seed):
        Z, y = problem(10, 2, seed)
        Z = np.column_stack([Z, column(Z)])
        with pytest.raises(ValueError, match=message):
            leverage(Z, y)
        np.testing.assert_allclose(leverage(Z, y, 0.1), refitted(Z, y, 0.1))

    def test_bad_arguments(self):
        Z, y = problem(6, 2)
        for arguments, message in [
            ((Z[:3], y[:3]), "at least 4"),
            ((Z[:2], y[:2], 1), "at least 3"),
            ((Z, y[:5]), "one label per row"),
            ((Z[:, 0], y), "two dimensions"),
            ((Z * np.nan, y), "Z has a missing value"),
            ((Z, y * np.inf), "y has an infinity"),
            ((Z, y * 1e200), "overflow"),
            *(((Z, y, lam), "lam = ") for lam in (-1, np.nan, np.inf, "1", None)),
        ]:
            with pytest.raises(ValueError, match=message):
                leverage(*arguments)


class TestSuspicion:
    def test_it_finds_exactly_the_flips_between_distant_classes(self):
        for seed in range(3):
            X, y, flipped = noisy_classes(seed=seed)
            for simple in NearestNeighbor(25), LogisticRegression():
                np.testing.assert_array_equal(suspicion(simple, X, y, 15) > 0.5, flipped)

    def test_only_the_fits_that_held_a_row_judge_it(self):
        X, y, _ = noisy_classes()
        assert not suspicion(NearestNeighbor(1), X, y).any()

    def test_the_share_is_of_the_samples_that_held_the_row(self):
        samples = []

        class Moody:
            """Always +1 on every other fit, and always −1 on the rest."""

            def fit(self, X, y):
                samples.append(X[:, 0])

            def predict(self, X):
                return np.full(len(X), (-1) ** len(samples))

        y = np.resize([1, -1], 60)
        found = suspicion(Moody(), np.arange(60)[:, None], y, rounds=3)
        assert all(len(sample) == 60 > len(set(sample)) for sample in samples)
        for n in range(60):
            misses = [(-1) ** r != y[n] for r, sample in enumerate(samples, 1) if n in sample]
            assert found[n] == (np.mean(misses) if misses else 0)

    def test_the_seed_decides_and_the_model_stays_unfitted(self):
        X, y, _ = noisy_classes(60)
        simple = NearestNeighbor(3)
        first, again, other = (suspicion(simple, X, y, 5, seed).tolist() for seed in (1, 1, 2))
        assert first == again != other and not hasattr(simple, "X_")

    def test_a_sample_of_one_class_is_not_fitted(self):
        found = suspicion(LogisticRegression(), [[0], [1], [2], [30]], list("aaab"), 10)
        assert not found.any()

    def test_bad_arguments(self):
        X, y, _ = noisy_classes(20)
        for arguments, message in [
            *(((NearestNeighbor(), X, y, rounds), "rounds = ") for rounds in (0, 2.5, True)),
            *(((model, X, y), "must be a classifier") for model in (Ridge(), NearestNeighbor, 15)),
            ((NearestNeighbor(), X, X[:, 0]), "CleanedRegressor"),
        ]:
            with pytest.raises(ValueError, match=message):
                suspicion(*arguments)


class TestEstimators:
    @pytest.mark.parametrize(
        "estimator",
        [CleanedClassifier(KNeighborsClassifier(1), rounds=2), CleanedRegressor(Ridge())],
    )
    def test_scikit_learn_conventions(self, estimator):
        check_estimator(estimator, on_skip=None)

    def test_cross_validation_cleans_the_training_folds_and_tests_on_every_row(self):
        X, y, flipped = noisy_classes()
        model = make_pipeline(Normalize(), CleanedClassifier(NearestNeighbor(), rounds=9))
        accuracy = cross_val_score(model, pd.DataFrame(X, columns=["a", "b"]), y, cv=KFold(4))
        assert 0.88 <= accuracy.mean() <= 1 - flipped.mean() + 1e-12  # the flips stay as errors
        assert cross_val_score(NearestNeighbor(), X, y, cv=KFold(4)).mean() < 0.86

    def test_a_grid_search_reaches_the_simple_model(self):
        X, y, _ = noisy_classes()
        model = CleanedClassifier(NearestNeighbor(), NearestNeighbor(), rounds=5)
        search = GridSearchCV(model, {"simple__k": [1, 15]}, cv=3).fit(X, y)
        assert search.best_params_ == {"simple__k": 15}

    def test_the_learner_sees_only_the_kept_rows(self):
        X, y, _ = noisy_classes()
        model = CleanedClassifier(NearestNeighbor(), threshold=0.2, rounds=5, seed=3).fit(X, y)
        kept = suspicion(NearestNeighbor(15), X, y, 5, 3) <= 0.2
        np.testing.assert_array_equal(model.kept_, kept)
        np.testing.assert_array_equal(model.learner_.X_, X[kept])
        assert not hasattr(model, "predict_proba") and not hasattr(model.learner, "X_")

    def test_a_class_is_never_cleaned_away(self):
        X, y, _ = noisy_classes()
        labels = np.where(np.arange(200) < 2, "rare", y)
        model = CleanedClassifier(LogisticRegression(), rounds=5).fit(X, labels)
        assert (model.suspicion_[:2] > 0.5).all() and model.kept_[:2].all()
        assert model.predict_proba(X).shape == model.decision_function(X).shape == (200, 3)

    def test_labels_of_mixed_types(self):
        X, y, flipped = noisy_classes()
        labels = ["yes" if label > 0 else 0 for label in y]
        model = CleanedClassifier(NearestNeighbor(), rounds=9).fit(X, labels)
        assert model.predict([[4, 4], [-4, -4]]).tolist() == ["yes", 0]

    @pytest.mark.parametrize("seed", range(10))
    def test_the_regressor_drops_gross_errors_of_any_size_and_little_else(self, seed):
        X, y = problem(300, 3, seed)
        X, y = X * [1e-3, 1, 1e4] + 1e6, y + 1e5
        assert CleanedRegressor(LinearRegression()).fit(X, y).kept_.mean() > 0.97
        y[:20] += np.linspace(15, 40, 20)
        kept = CleanedRegressor(LinearRegression()).fit(X, y).kept_
        assert not kept[:20].any() and kept[20:].mean() > 0.99

    def test_the_regressor_keeps_at_least_half(self):
        X, y = problem(30, 2)
        for target in y, X[:, 0], np.ones(30):
            assert CleanedRegressor(Ridge(), threshold=0).fit(X, target).kept_.sum() >= 15

    def test_bad_use(self):
        X, y, _ = noisy_classes(20)
        for kind in CleanedClassifier, CleanedRegressor:
            with pytest.raises(NotFittedError, match="Call fit"):
                kind(NearestNeighbor()).predict(X)
            with pytest.raises(ValueError, match="threshold = -1"):
                kind(NearestNeighbor(), threshold=-1).fit(X, y)
