import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline

from lfd_aides import NearestNeighbor, Normalize, penalties

EXACT = penalties.ridge_permutation_penalty, penalties.ridge_rademacher_penalty
SIMULATED = penalties.permutation_penalty, penalties.rademacher_penalty
problems = given(st.integers(2, 6), st.integers(1, 7), st.sampled_from([0, 0.1, 9]), st.integers(0))


def problem(N, d, seed=0):
    rng = np.random.default_rng(seed)
    Z, y = rng.normal(1, 1, (N, d)), rng.normal(7, 3, N)
    Z.flags.writeable = y.flags.writeable = False
    return Z, y


def mean_optimism(Z, lam, targets, fresh):
    """E_out − E_in by their definitions, averaged over the rows of `targets`."""
    model = Ridge(lam, fit_intercept=False) if lam else LinearRegression(fit_intercept=False)
    g = model.fit(Z, targets.T).predict(Z).T
    return np.mean((g[..., None] - fresh) ** 2) - np.mean((g - targets) ** 2)


class Scripted:
    """A learner with no scikit-learn in it. Its copies share one log."""

    def __init__(self, answer=lambda y: y):
        self.answer, log = answer, []
        self.log, self.note = log, lambda y: log.append(y)

    def fit(self, X, y):
        self.y = y
        self.note(y)

    def predict(self, X):
        return self.answer(self.y)


@problems
def test_the_permutation_penalty_is_the_mean_over_every_shuffle(N, d, lam, seed):
    Z, y = problem(N, d if lam else min(d, N), seed)
    expected = mean_optimism(Z, lam, np.array(list(itertools.permutations(y))), y)
    assert penalties.ridge_permutation_penalty(Z, y, lam) == pytest.approx(expected, abs=1e-8)


@problems
def test_the_rademacher_penalty_is_the_mean_over_all_signs(N, d, lam, seed):
    Z, y = problem(N, d if lam else min(d, N), seed)
    expected = mean_optimism(Z, lam, np.array(list(itertools.product([-1, 1], repeat=N))), [-1, 1])
    assert penalties.ridge_rademacher_penalty(Z, y, lam) == pytest.approx(y.var() * expected)
    assert penalties.effective_dimension(Z, lam) == pytest.approx(N * expected / 2)


def test_the_constant_is_free_and_units_and_offsets_do_not_matter():
    X, y = problem(50, 3)
    Z = np.column_stack([np.ones(50), X])
    expected = 2 * y.var(ddof=1) * 3 / 50
    assert penalties.ridge_permutation_penalty(Z.tolist(), y.tolist()) == pytest.approx(expected)
    far = pd.DataFrame(Z * [1, 1e-9, 1, 1e9] + [0, 0, 1e8, 0])
    assert penalties.ridge_permutation_penalty(far, y + 1e8) == pytest.approx(expected)
    assert 0 <= penalties.ridge_permutation_penalty(Z[:, :1], y) < 1e-25


def test_many_rows_need_no_square_matrix():
    Z, y = problem(200_000, 2)
    assert 0 < penalties.ridge_permutation_penalty(Z, y) < 4 * y.var() / len(y)


@pytest.mark.parametrize(("simulated", "exact"), list(zip(SIMULATED, EXACT, strict=True)))
def test_simulation_approaches_the_closed_form(simulated, exact):
    Z, y = problem(20, 12)
    found = simulated(Ridge(2, fit_intercept=False), Z, y, draws=400)
    assert found == pytest.approx(exact(Z, y, 2), rel=0.05)


def test_a_memorizer_pays_the_error_of_guessing_for_labels_of_any_type():
    X, _ = problem(10, 2)
    for a, b, c in "abc", (5, -2, 0), (1, "1", None):
        labels = [a] * 5 + [b] * 3 + [c] * 2
        found = penalties.permutation_penalty(NearestNeighbor(), X, labels, draws=3)
        assert found == pytest.approx(1 - 0.5**2 - 0.3**2 - 0.2**2)
        assert penalties.rademacher_penalty(NearestNeighbor(), X, [a, b] * 5, draws=3) == 0.5


def test_two_classes_follow_the_lectures_formula_with_one_fit_for_each_draw():
    y = np.array([1] * 8 + [-1] * 4)
    learner = Scripted(lambda labels: np.r_[labels[:5], [1] * 7])
    found = penalties.permutation_penalty(learner, np.eye(12), y, draws=9, loss="zero_one")
    shuffles = 2 * np.array(learner.log) - 1
    g = np.where(np.arange(12) < 5, shuffles, 1)
    assert len(shuffles) == 9 and not hasattr(learner, "y")
    assert found == pytest.approx(np.mean((shuffles - y.mean()) * g) / 2)


@pytest.mark.parametrize("penalty", SIMULATED)
def test_a_seed_repeats_and_a_pipeline_gets_its_data_frame(penalty):
    X, y = problem(30, 2)
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "name": "text"})
    learner = make_pipeline(make_column_transformer((Normalize(), ["a", "b"])), Ridge())
    first, again, other = (
        penalty(learner, frame, pd.Series(y), draws=2, seed=s) for s in (1, 1, 2)
    )
    assert first == again != other


def test_signs_that_all_agree_do_not_stop_a_classifier():
    found = penalties.rademacher_penalty(LogisticRegression(), [[0], [1]], [0, 1], draws=12)
    assert found == 0.5


def test_the_vc_factor_is_the_lectures_and_is_infinite_where_the_bound_is_empty():
    for N, d in (100, 1), (100, 21), (40, 6.5), (10**6, 3):
        p = N / d
        root = math.sqrt(1 + math.log(p) + math.log(N) / (2 * d))
        assert penalties.vc_factor(N, d) == pytest.approx(p**0.5 / (p**0.5 - root))
    factors = penalties.vc_factor(100, np.arange(1, 1000))
    assert np.all(factors[1:] >= factors[:-1]) and np.all(np.isinf(factors[80:]))
    assert isinstance(penalties.vc_factor(100, 5), float)


@pytest.mark.parametrize("penalty", EXACT)
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[1]], [2]), "too few"),
        (([[1, 2], [2, 4], [3, 6]], [1, 2, 4]), "singular"),
        (([[1], [2]], [1, np.nan]), "y has a missing"),
        (([[1], [2]], [1, 2, 3]), "one label per row"),
        (([[1], [2]], ["a", "b"]), "real numbers"),
        (([1, 2], [1, 2]), "two dimensions"),
        (([[1], [2]], [1, 2], -1), "Give a weight decay"),
    ],
)
def test_a_closed_form_with_no_answer_is_refused(penalty, arguments, message):
    with pytest.raises(ValueError, match=message):
        penalty(*arguments)


@pytest.mark.parametrize("penalty", SIMULATED)
@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        (Ridge, {}, "an object with fit"),
        (Normalize(), {}, "an object with fit"),
        (Scripted(), {}, "Pass loss="),
        (Ridge(), {"loss": "hinge"}, "Pass loss="),
        (Ridge(), {"draws": 0}, "draws = 0"),
        (Ridge(), {"draws": 2.5}, "whole number"),
        (Ridge(), {"loss": "zero_one"}, "not among the labels"),
        (Ridge(), {"X": [[1]], "y": [1]}, "too few"),
        (NearestNeighbor(), {"y": [1] * 8}, "only one class"),
        (Scripted(lambda y: y[1:]), {"loss": "squared"}, "one for each row"),
        (Scripted(lambda y: y * np.nan), {"loss": "squared"}, "prediction has a missing value"),
    ],
)
def test_a_simulation_with_no_answer_is_refused(penalty, learner, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        penalty(learner, **{"X": problem(8, 2)[0], "y": [0, 1] * 4} | options)


def test_other_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="Use permutation_penalty"):
        penalties.rademacher_penalty(NearestNeighbor(), np.eye(3), list("abc"))
    for N, d, message in (0, 1, "N = 0"), (9, 0, "positive"), (9, [1, np.nan], "missing"):
        with pytest.raises(ValueError, match=message):
            penalties.vc_factor(N, d)


@pytest.mark.parametrize("offset", [1e4, 1e8, -1e10])
def test_an_offset_in_y_changes_no_penalty(offset):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(30, 4)), rng.normal(size=30)
    for penalty in SIMULATED:
        plain, moved = (penalty(LinearRegression(), X, t, draws=5) for t in (y, y + offset))
        assert moved == pytest.approx(plain, rel=1e-4)
    for penalty in EXACT:
        assert penalty(X, y + offset) == pytest.approx(penalty(X, y), rel=1e-4)
