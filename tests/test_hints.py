import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.optimize import lsq_linear
from sklearn.base import is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

from lfd_aides import NearestNeighbor, Normalize, hints

seeds = st.integers(0, 2**32 - 1)
strengths = st.sampled_from([0, 1e-3, 1, 30, 1e4])
fits = pytest.mark.parametrize("fit", [hints.fit_invariant, hints.fit_monotone])


def problem(seed, N=14, M=25, d=5):
    rng = np.random.default_rng(seed)
    arrays = rng.normal(1, 1, (N, d)), rng.normal(size=N), rng.normal(size=(M, d))
    for array in arrays:
        array.flags.writeable = False
    return arrays


@given(seeds, strengths, strengths)
def test_fit_invariant_is_the_closed_form(seed, lam, decay):
    Z, y, D = problem(seed)
    w = np.linalg.inv(Z.T @ Z / 14 + lam * D.T @ D / 25 + decay * np.eye(5)) @ Z.T @ y / 14
    assert_allclose(hints.fit_invariant(Z, y, D, lam, decay), w, atol=1e-10)
    assert_allclose(hints.fit_invariant(Z, np.c_[y, -y], D, lam, decay), np.c_[w, -w], atol=1e-10)


@fits
def test_with_no_hint_it_is_ridge(fit):
    Z, y, D = problem(0)
    assert_allclose(
        fit(Z.tolist(), list(y), D, 0, 0.5), Ridge(7, fit_intercept=False).fit(Z, y).coef_
    )


@given(seeds, strengths, strengths, st.integers(1, 30))
def test_fit_monotone_agrees_with_bounded_least_squares_from_any_start(seed, lam, decay, M):
    Z, y, D = problem(seed, M=M)
    # max(u, 0)² is the least of (u + slack)² over slack ≥ 0.
    rows = np.block(
        [
            [Z / np.sqrt(14), np.zeros((14, M))],
            [np.sqrt(lam / M) * D, np.eye(M)],
            [np.sqrt(decay) * np.eye(5), np.zeros((5, M))],
        ]
    )
    targets, bounds = np.r_[y / np.sqrt(14), np.zeros(M + 5)], ([-np.inf] * 5 + [0] * M, np.inf)
    w = lsq_linear(rows, targets, bounds, method="bvls", tol=1e-14).x[:5]
    for start in None, 10 * Z[0]:
        assert_allclose(hints.fit_monotone(Z, y, D, lam, decay, start), w, atol=1e-6)


@given(seeds)
def test_a_hard_monotone_hint_is_isotonic_regression(seed):
    y, Z = np.random.default_rng(seed).normal(size=20), np.eye(20)
    isotonic = IsotonicRegression().fit_transform(np.arange(20), y)
    assert_allclose(hints.fit_monotone(Z, y, Z[:-1] - Z[1:], 1e10), isotonic, atol=1e-6)


@fits
def test_units_change_no_prediction(fit):
    Z, y, D = problem(1)
    units = np.array([1e-9, 1e-3, 1, 1e4, 1e9])
    assert_allclose(fit(Z * units, y, D * units) * units, fit(Z, y, D))


def test_an_invariance_can_settle_what_too_few_examples_leave_open():
    assert_allclose(hints.fit_invariant([[1, 0]], [3], [[1, -1]]), [3, 3])


@fits
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"lam": -1}, "lam = -1.*0 or more"),
        ({"decay": np.nan}, "decay = nan.*finite"),
        ({"lam": "big"}, "lam = 'big'"),
        ({"D": np.ones((3, 4))}, "D has 4 columns but Z has 5"),
        ({"D": np.ones((0, 5))}, "D has no rows"),
        ({"y": np.ones(3)}, "14 rows"),
        ({"y": np.full(14, np.nan)}, "y has a missing value"),
        ({"Z": np.ones((14, 5)), "lam": 0}, "singular.*raise decay"),
        ({"Z": np.zeros((14, 5)), "lam": 0}, "singular"),
    ],
)
def test_a_bad_problem_gets_its_cause(fit, change, message):
    with pytest.raises(ValueError, match=message):
        fit(**dict(zip("ZyD", problem(0), strict=True)) | change)


def test_fit_monotone_takes_one_score_and_a_start_that_fits():
    Z, y, D = problem(0)
    with pytest.raises(ValueError, match="one score at a time"):
        hints.fit_monotone(Z, np.c_[y, y], D)
    for start in [1, 2], np.ones((5, 2)):
        with pytest.raises(ValueError, match="start has shape"):
            hints.fit_monotone(Z, y, D, start=start)


def test_hint_errors_by_hand():
    X, moved = [[1], [2], [3]], [[4], [2], [1]]
    h = LinearRegression().fit([[0], [1]], [0, 1]).predict
    assert hints.invariance_error(h, X, moved) == pytest.approx(13 / 3)
    assert hints.monotonicity_error(h, X, moved) == pytest.approx(4 / 3)
    assert hints.invariance_error(lambda X: X * [1, 0], X, moved) == pytest.approx(13 / 6)


def test_a_model_fitted_on_a_data_frame_is_given_one():
    X = pd.DataFrame({"age": [1.0, 2, 4], "income": [3.0, 1, 2]})
    h = LinearRegression().fit(X, -X.income).predict
    assert hints.monotonicity_error(h, X, X + [0, 2]) == pytest.approx(4)


@pytest.mark.parametrize(
    ("h", "moved", "message"),
    [
        (LinearRegression(), [[1], [2]], "pass its predict"),
        (np.ravel, [[1]], "one moved input for each row"),
        (np.sum, [[1], [2]], "result of h has shape"),
        (lambda X: ["yes", "no"], [[1], [2]], "real numbers"),
        (lambda X: X * np.nan, [[1], [2]], "NaN"),
    ],
)
def test_a_bad_hypothesis_or_pair_gets_its_cause(h, moved, message):
    with pytest.raises(ValueError, match=message):
        hints.invariance_error(h, [[1], [2]], moved)


@given(seeds, st.floats(-360, 360), st.floats(-9, 9), st.floats(-9, 9), st.integers(2, 9))
def test_rotate_and_shift_agree_with_scipy(seed, degrees, right, down, side):
    image = np.random.default_rng(seed).uniform(-1, 1, (side, side))
    image.flags.writeable = False
    options = {"order": 1, "mode": "grid-constant"}
    turned = ndimage.rotate(image, degrees, reshape=False, cval=-1, **options)
    moved = ndimage.shift(image, (down, right), cval=0.5, **options)
    assert_allclose(hints.rotate([image.ravel()], degrees)[0], turned.ravel(), atol=1e-9)
    assert_allclose(hints.shift([image.ravel()], right, down, 0.5)[0], moved.ravel(), atol=1e-9)


def test_a_quarter_turn_is_exact_and_a_large_image_is_no_trouble():
    image = np.random.default_rng(0).uniform(-1, 1, (300, 300))
    assert_array_equal(hints.rotate([image.ravel()], 90)[0], np.rot90(image).ravel())


def test_a_bad_image_or_angle_gets_its_cause():
    with pytest.raises(ValueError, match="not a square"):
        hints.shift(np.ones((2, 15)), 1)
    with pytest.raises(ValueError, match="degrees = inf"):
        hints.rotate(np.ones((2, 16)), np.inf)


def negate_in_place(X):
    X *= -1
    return X


def test_copies_keep_their_labels_and_change_neither_input_nor_learner():
    X, learner = np.array([[1.0], [5.0]]), NearestNeighbor()
    g = hints.LabelledCopies(learner, [negate_in_place]).fit(X, ["near", "far"])
    assert g.predict([[-6], [-1], [6]]).tolist() == ["far", "near", "far"]
    assert X.tolist() == [[1], [5]] and not hasattr(learner, "X_")
    assert g.classes_.tolist() == ["far", "near"]


def test_copies_do_not_leak_into_a_held_out_fold():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 3)), rng.choice([-1, 1], 400)
    learner = hints.LabelledCopies(NearestNeighbor(), [lambda X: X + 1e-6])
    assert cross_val_score(learner, X, y).mean() == pytest.approx(0.5, abs=0.1)


def test_copies_work_in_a_grid_search_and_keep_the_kind_of_learner():
    X = pd.DataFrame({"x": np.linspace(-1, 2, 30)})
    learner = hints.LabelledCopies(make_pipeline(Normalize(), Ridge()), [])
    grid = {"moves": [[np.negative], []], "learner__ridge__alpha": [100, 0.01]}
    search = GridSearchCV(learner, grid).fit(X, X.x)
    assert search.best_params_ == {"moves": [], "learner__ridge__alpha": 0.01}
    assert is_regressor(learner) and is_classifier(hints.LabelledCopies(NearestNeighbor(), []))


def test_misused_copies_get_their_cause():
    with pytest.raises(NotFittedError):
        hints.LabelledCopies(Ridge(), []).predict([[1]])
    for moves, message in (np.negative, "list of functions"), ([np.transpose], "one moved input"):
        with pytest.raises(ValueError, match=message):
            hints.LabelledCopies(Ridge(), moves).fit([[1], [2]], [1, 2])


def test_labelled_copies_takes_a_plain_class_and_leaves_it_unfitted():
    class Lookup:
        def fit(self, X, y):
            self.table = dict(zip(X[:, 0], y, strict=True))

        def predict(self, X):
            return np.array([self.table[x] for x in X[:, 0]])

    given = Lookup()
    model = hints.LabelledCopies(given, [np.negative])
    assert model.fit([[1], [2]], ["a", "b"]).predict([[-2], [1]]).tolist() == ["b", "a"]
    assert not hasattr(given, "table") and not hasattr(model, "score")
    X = [[1], [2], [-1], [-2]]
    assert cross_val_score(model, X, [0, 1, 0, 1], cv=2, scoring="accuracy").tolist() == [1, 1]
