import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import estimator_checks_generator

from lfd_aides import NearestNeighbor, Normalize
from lfd_aides.selection import BackwardSelection, ForwardSelection, greedy_search

both = pytest.mark.parametrize("Selection", [ForwardSelection, BackwardSelection])


def linear(seed=0, N=60):
    """Only columns 1 and 3 of the four matter."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, 4))
    return X, 3 * X[:, 1] - 2 * X[:, 3] + rng.normal(0, 0.1, N)


class LeastSquares:
    """No base class, no get_params, and a fit that returns nothing."""

    def fit(self, X, y):
        self.w = np.linalg.lstsq(X, y, rcond=None)[0]

    def predict(self, X):
        return X @ self.w


class Nearest:
    def fit(self, X, y):
        self.X, self.y = X, y
        return self

    def predict(self, X):
        return self.y[((X[:, None] - self.X) ** 2).sum(axis=2).argmin(axis=1)]


class Constant(RegressorMixin, BaseEstimator):
    def __init__(self, value=0.0):
        self.value = value

    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.full(len(X), self.value)


@both
@pytest.mark.parametrize("classify", [False, True])
def test_it_agrees_with_scikit_learn(Selection, classify):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(256, 5))  # folds of 128 keep scikit-learn's ties exact
    y = X @ rng.normal(size=5) + rng.normal(size=256)
    learner, y, scoring = (
        (GaussianNB(), y > 0, "accuracy") if classify else (Ridge(), y, "neg_mean_squared_error")
    )
    direction = "forward" if Selection is ForwardSelection else "backward"
    options = {"cv": KFold(2), "scoring": scoring}
    ours = Selection(learner, cv=KFold(2)).fit(X, y)
    for k in 1, 3:
        theirs = SequentialFeatureSelector(
            learner, n_features_to_select=k, direction=direction, **options
        ).fit(X, y)
        assert ours.subsets_[k] == theirs.get_support(indices=True).tolist()
        score = cross_val_score(learner, theirs.transform(X), y, **options).mean()
        assert ours.errors_[k] == pytest.approx(classify - score)


@given(st.integers(1, 6), st.booleans(), st.integers(0, 10**6))
def test_each_step_is_the_best_single_move_and_the_earliest_wins_a_tie(d, forward, seed):
    rng = np.random.default_rng(seed)
    subsets = [s for k in range(1, d + 1) for s in itertools.combinations(range(d), k)]
    table = {s: rng.integers(3) for s in subsets}
    steps = list(greedy_search(lambda columns: table[tuple(columns)], d, forward))
    assert [len(step.kept) for step in steps] == list(range(1, d + 1))[:: 1 if forward else -1]
    before = set()
    for kept, error, _ in steps:
        moves = [s for s in subsets if len(s) == len(kept) and len(before ^ set(s)) == 1]
        if forward or before:
            assert tuple(kept) == min(moves, key=lambda s: (table[s], min(before ^ set(s))))
        assert error == table[tuple(kept)]
        before = set(kept)


@given(st.integers(0, 10**6), st.permutations(range(4)))
def test_the_choice_follows_the_columns_when_they_are_reordered(seed, order):
    X, y = linear(seed)
    kept = BackwardSelection(LeastSquares(), 2, cv=2).fit(X[:, order], y).columns_
    assert {order[i] for i in kept} == {1, 3}


@both
def test_it_transforms_new_rows_and_changes_nothing_that_it_was_given(Selection):
    X, y = linear()
    X.flags.writeable = y.flags.writeable = False
    learner = Ridge()
    selection = Selection(learner, 2).fit(X, y)
    assert selection.transform([[5, 6, 7, 8]]).tolist() == [[6, 8]]
    assert selection.get_support().tolist() == [False, True, False, True]
    assert set(selection.errors_) == ({1, 2} if Selection is ForwardSelection else {2, 3, 4})
    assert not hasattr(learner, "coef_")


@both
def test_without_k_it_keeps_the_best_size_and_the_smallest_of_equals(Selection):
    X, y = linear()
    selection = Selection(LeastSquares()).fit(X, y)
    assert selection.errors_[len(selection.columns_)] == min(selection.errors_.values())
    assert {1, 3} <= set(selection.columns_)
    assert len(Selection(Constant()).fit(X, y).columns_) == 1


@pytest.mark.parametrize("labels", [("no", "yes"), (0, 7), (-1.0, 1.0), (1, "a"), (False, True)])
def test_a_classifier_is_scored_by_its_mistakes_whether_or_not_it_says_what_it_is(labels):
    X, y = linear()
    y = [labels[int(value > 0)] for value in y]
    declared, plain = (ForwardSelection(g, 2).fit(X, y) for g in (NearestNeighbor(), Nearest()))
    assert declared.errors_ == plain.errors_ and 0 < plain.errors_[2] < 0.2


def test_a_plain_regressor_is_scored_by_squared_error_even_on_whole_numbers():
    X, y = linear()
    y = np.rint(100 * y).astype(int)
    plain, declared = (
        ForwardSelection(g, 2).fit(X, y) for g in (LeastSquares(), Ridge(0, fit_intercept=False))
    )
    assert plain.errors_ == pytest.approx(declared.errors_)


def test_splitters_lists_of_splits_and_other_errors():
    X, y = linear()
    cv = TimeSeriesSplit(3)
    scores = cross_val_score(Ridge(), X[:, [1]], y, cv=cv, scoring="neg_mean_absolute_error")
    for splits in cv, list(cv.split(X)):
        selection = ForwardSelection(Ridge(), 1, cv=splits, error=mean_absolute_error).fit(X, y)
        assert selection.errors_[1] == pytest.approx(-scores.mean())


def test_folds_are_seeded_and_hold_out_each_row_once_with_the_classes_spread_evenly():
    def held_out(seed):
        folds = []

        class Spy(Nearest):
            def predict(self, X):
                folds.append(X[:, 0].astype(int).tolist())
                return super().predict(X)

        ForwardSelection(Spy(), cv=4, seed=seed).fit(np.arange(21)[:, None], y)
        return folds

    y = np.repeat(["a", "b", "rare"], [12, 8, 1])
    assert held_out(0) == held_out(0) != held_out(1)
    assert sorted(sum(held_out(0), [])) == list(range(21))
    assert all([np.sum(y[fold] == c) for c in "ab"] == [3, 2] for fold in held_out(0))


@both
def test_data_frames_keep_their_names_and_a_grid_search_tunes_k(Selection):
    X, y = linear()
    frame = pd.DataFrame(X, columns=list("abcd"), index=np.arange(60)[::-1])
    selection = Selection(make_pipeline(Normalize(), Ridge()), 2, cv=2)
    kept = selection.set_output(transform="pandas").fit_transform(frame, pd.Series(y, frame.index))
    pd.testing.assert_frame_equal(kept, frame[["b", "d"]])
    model = make_pipeline(Selection(LeastSquares(), cv=2), Ridge())
    search = GridSearchCV(model, {f"{Selection.__name__.lower()}__k": [1, 2]}, cv=2).fit(frame, y)
    assert search.best_estimator_[0].get_feature_names_out().tolist() == ["b", "d"]


def test_in_a_pipeline_noise_scores_as_noise_though_the_search_claims_better():
    claimed, honest = [], []
    for rng in map(np.random.default_rng, range(20)):
        X, y = rng.normal(size=(30, 20)), rng.choice([-1, 1], 30)
        selection = ForwardSelection(Nearest(), 2, cv=3)
        model = make_pipeline(selection, NearestNeighbor())
        honest.append(1 - cross_val_score(model, X, y, cv=KFold(3)).mean())
        claimed.append(selection.fit(X, y).errors_[2])
    assert np.mean(claimed) < 0.33 and 0.43 < np.mean(honest) < 0.57


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *[({"k": k}, "from 1 to 4, the number of columns") for k in (0, 5, 1.5, True)],
        *[({"cv": cv}, "whole number of folds") for cv in (1, 61, 2.5, "five", None)],
        ({"cv": iter([])}, "used up"),
        ({"cv": [(np.arange(60), np.arange(0))]}, "empty side"),
        ({"learner": Ridge}, "with its parentheses"),
        ({"learner": Normalize()}, "classifier or a regressor"),
        ({"error": "accuracy"}, "not a function"),
        ({"learner": Constant(np.nan)}, r"On columns \[0\] .* NaN"),
        ({"learner": NearestNeighbor(55)}, "trying the learner on 48 rows"),
    ],
)
def test_a_bad_setting_names_its_cause(options, message):
    with pytest.raises(ValueError, match=message):
        ForwardSelection(**{"learner": Ridge()} | options).fit(*linear())


def test_bad_data_names_its_cause():
    X, y = linear()
    selection = ForwardSelection(LeastSquares(), 1).fit(X, y)
    with pytest.raises(ValueError, match="expecting 4"):
        selection.transform(X[:, :3])
    for data, message in [
        ((X * np.nan, y), "missing value"),
        ((X[:0], y[:0]), "no rows"),
        ((X, y[1:]), "one label per row"),
        ((X, None), "requires y"),
    ]:
        with pytest.raises(ValueError, match=message):
            selection.fit(*data)
    with pytest.raises(ValueError, match="y must be a table of real numbers"):
        ForwardSelection(Ridge()).fit(X, ["a"] * 60)


def test_scikit_learns_own_checks():
    for estimator, check in estimator_checks_generator(ForwardSelection(Ridge(), 1, cv=2)):
        if check.func.__name__ != "check_array_api_input":
            check(estimator)
