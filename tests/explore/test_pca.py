"""Lesson 03's claims, and its figures' numbers against scikit-learn and brute force."""

import re

import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn import decomposition
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lfd_aides import PCA, datasets
from lfd_aides.explore import pca as explore
from lfd_aides.figures._canvas import Canvas
from lfd_teach.refresh import read_source
from tests.support import notebooks
from tests.support.notebooks import says, with_lesson

pytestmark = with_lesson("03")


@pytest.fixture(scope="module")
def lesson():
    return notebooks.lesson("03")


@pytest.fixture(scope="module")
def digits(lesson):
    return lesson.namespace["digits"], lesson.namespace["labels"]


def numbers(pattern, text):
    return [float(number) for number in re.findall(pattern, text)]


def angle(v):
    return np.degrees(np.arctan2(v[1], v[0])) % 180


def top_angle(X):
    return angle(np.linalg.svd(X)[2][0])


def test_variance_and_error_trade_off_exactly(lesson):
    sigma = np.cov(lesson.namespace["marks"].T, bias=True)
    readings = {}
    for degrees in range(0, 181, 5):
        sentence = lesson.says("turn_direction", angle=degrees)
        variance, error, total = readings[degrees] = numbers(r"is (\d+\.\d+)", sentence)
        v = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
        assert variance == pytest.approx(v @ sigma @ v, abs=0.0051)
        assert error == pytest.approx(sigma.trace() - v @ sigma @ v, abs=0.0051)
        assert total == round(sigma.trace(), 2)
    assert max(readings, key=lambda a: readings[a][0]) == 60
    assert min(readings, key=lambda a: readings[a][1]) == 60
    assert max(readings, key=lambda a: readings[a][1]) == 150
    assert sigma[1, 1] > sigma[0, 0]
    assert f"v1 is at {top_angle(lesson.namespace['X']):.1f}°" in lesson.printed


def test_the_error_curve_is_the_error_of_really_rebuilding(lesson, digits):
    X = digits[0] - digits[0].mean(axis=0)
    V = decomposition.PCA(svd_solver="covariance_eigh").fit(X).components_
    for k in 0, 2, 20, 50, 256:
        error = 100 * np.sum((X - X @ V[:k].T @ V[:k]) ** 2) / np.sum(X**2)
        assert lesson.percents("rebuild_digits", k=k) == [pytest.approx(error, abs=0.051)]
    assert "first under 10% at k = 43" in lesson.printed

    pca, pixels, random = (
        lesson.percents("rebuild_digits", k=50, directions=name)[0]
        for name in ("PCA", "busiest pixels", "random")
    )
    variances = np.sort(X.var(axis=0))
    assert pixels == pytest.approx(100 * variances[:-50].sum() / variances.sum(), abs=0.051)
    assert (round(pca), round(pixels)) == (8, 72)
    assert random == pytest.approx(100 * (1 - 50 / 256), abs=2.5)


def test_the_feature_figure_agrees_with_scikit_learn(lesson, digits):
    X, y = digits
    train, test = np.array_split(np.random.default_rng(0).permutation(len(X)), 2)
    learned = decomposition.PCA(2, svd_solver="covariance_eigh").fit(X[train]).transform(X)
    for digit in 1, 8:
        model = make_pipeline(StandardScaler(), KNeighborsClassifier(15))
        expected = [
            1 - model.fit(Z[train], y[train] == digit).score(Z[test], y[test] == digit)
            for Z in (learned, datasets.intensity_and_symmetry(X))
        ] + [np.mean(y[test] == digit)]
        shown = lesson.percents("digit_features", digit=digit)
        assert shown == pytest.approx(100 * np.array(expected), abs=0.051)
    assert lesson.percents("digit_features", digit=1) == pytest.approx([3, 5, 10], abs=0.7)


@pytest.mark.parametrize("seed", range(3))
def test_two_components_find_only_0_and_1_and_twenty_find_8_on_any_split(digits, seed):
    X, y = digits
    train, test = np.array_split(np.random.default_rng(seed).permutation(len(X)), 2)
    Z = PCA(256).fit(X[train]).transform(X)

    def errors(Z):
        votes = y[train][KDTree(Z[train]).query(Z[test], 15)[1]]
        return np.array([np.mean((np.sum(votes == d, 1) > 7) != (y[test] == d)) for d in range(10)])

    two = errors(Z[:, :2] / Z[train, :2].std(axis=0))
    assert np.flatnonzero(two < 0.85 * np.bincount(y[test]) / len(test)).tolist() == [0, 1]
    assert two[8] > np.mean(y[test] == 8) - 0.002
    twenty, everything = (
        KNeighborsClassifier(15, algorithm="brute")
        .fit(Z[train, :k], y[train] == 8)
        .score(Z[test, :k], y[test] == 8)
        for k in (20, 256)
    )
    assert twenty >= everything > 0.95


def test_the_printed_errors_for_8_say_the_same(lesson):
    two, *_, twenty, _, everything = numbers(r": error ([\d.]+)%", lesson.printed)
    assert twenty <= everything < two / 2


def test_the_first_component_runs_from_ones_to_zeros_and_late_ones_are_fine_and_faint(
    lesson, digits
):
    X, y = digits
    oracle = decomposition.PCA(svd_solver="covariance_eigh").fit(X)
    by_digit = [PCA(1).fit(X).transform(X[y == digit]).mean() for digit in (0, 1)]
    assert by_digit[0] > 4 and by_digit[1] < -4
    first, late = (
        numbers(r"λ = ([\d.]+),", lesson.says("digit_components", i=i))[0] for i in (1, 100)
    )
    assert [first, late] == pytest.approx(oracle.explained_variance_[[0, 99]] * 0.9998, abs=6e-4)
    assert (round(first), round(late, 2), round(np.sqrt(first / late))) == (13, 0.05, 16)
    images = oracle.components_[[0, 17, 99]].reshape(-1, 16, 16)
    roughness = sum((np.diff(images, axis=axis) ** 2).sum(axis=(1, 2)) for axis in (1, 2))
    assert np.all(np.diff(roughness) > 0)


@pytest.mark.parametrize("spread", [0.5, 1.1, 2])
def test_the_missed_target_agrees_with_fitting_and_testing(lesson, spread):
    rng = np.random.default_rng(1)
    y = np.tile([1, -1], 300)
    errors = []
    for _ in range(150):
        along, across = spread * rng.normal(size=600), y + 0.4 * rng.normal(size=600)
        X = np.column_stack([along - across, along + across]) / np.sqrt(2)
        Z = PCA(2).fit(X[:100]).transform(X)
        fits = (LinearRegression().fit(z[:100], y[:100]).predict(z[100:]) for z in np.hsplit(Z, 2))
        errors.append([100 * np.mean(np.sign(fit) != y[100:]) for fit in fits])
    allowed = 4 * np.sqrt(2 / 150) * np.std(errors, axis=0) + 0.05
    shown = lesson.percents("misses_the_target", spread=spread)
    assert np.all(np.abs(shown - np.mean(errors, axis=0)) < allowed)


def test_the_top_component_loses_the_target_near_a_spread_of_1_1(lesson):
    gap = {s: np.subtract(*lesson.percents("misses_the_target", spread=s)) for s in (1, 1.1, 1.2)}
    assert gap[1] < 0 < gap[1.2] and min(gap, key=lambda s: abs(gap[s])) == 1.1
    first, second = lesson.percents("misses_the_target", spread=2)
    assert first > 47 and round(second) == 1


def test_no_rival_beats_pca(lesson):
    assert numbers(r"(\d+) beat PCA", lesson.printed) == [0, 0]
    eigenvalues = np.linalg.eigvalsh(np.cov(lesson.namespace["sample"].T))
    assert f"PCA: {eigenvalues[:-10].sum() / eigenvalues.sum():.3%}" in lesson.printed


def test_the_three_traps(lesson):
    X = lesson.namespace["X"]
    sentence = lesson.says("three_traps", shift=60, factor=10, whitening=1)
    expected = [round(top_angle(Z)) for Z in (X + [60, 0], X * [10, 1], X)]
    assert numbers(r"(\d+)°", sentence) == expected == [1, 6, 61]
    assert "λ₁/λ₂ = 1.00" in sentence
    small, large = np.linalg.eigvalsh(np.cov(X.T))
    assert f"λ₁/λ₂ = {large / small:.2f}" in lesson.says("three_traps")


@pytest.mark.parametrize("seed", range(4))
def test_resampled_directions_agree_until_the_marks_are_whitened(seed):
    marks = np.random.default_rng(seed).normal(size=(60, 2)) @ [[6, 13], [5, -2]]
    figure = explore.three_traps(marks)
    canvas, agreement = Canvas(figure), []
    for whitening in 0, 1:
        with canvas.drawn(figure.state({"whitening": whitening})) as (_, artists):
            x, y = artists[-1].get_xydata()[::3].T
        agreement.append(abs(np.exp(2j * np.arctan2(y, x)).mean()))
    assert agreement[0] > 0.97 and agreement[1] < 0.7


def test_wine(lesson):
    spreads = np.sort(lesson.namespace["wine"].std(axis=0))
    assert lesson.namespace["wine"].shape == (178, 13) and spreads[-2] < 100 < 200 < spreads[-1]
    assert "raw: v1 holds 99.8% of the variance; largest weight 1.000, on proline" in lesson.printed
    assert f"whiten, then PCA: λ = {np.ones(13)}" in lesson.printed


def test_a_right_function_rides_on_the_curve_which_is_lowest_near_30(lesson):
    figure = lesson.figures["your_denoiser"]
    curves, ks = {}, figure.controls[0].stops
    for k, noise in (1, 1), (30, 0.75), (256, 0.75), (50, 0):
        with notebooks.canvas(figure).drawn(figure.state({"k": k, "noise": noise})) as (_, artists):
            curve, _, dot = (artist.get_ydata() for artist in artists[-3:])
        assert dot[0] == pytest.approx(curve[ks.index(k)])
        curves[noise] = curve
    assert 25 <= ks[curves[0.75].argmin()] <= 40
    assert curves[0.75][ks.index(256)] == pytest.approx(0.75**2, rel=0.05)
    assert np.all(np.diff(curves[0]) <= 0)


def test_the_denoiser_shows_the_students_own_work(digits):
    def blank(X_train, X_new, k):
        raise NotImplementedError

    assert "waiting for your function" in says(explore.your_denoiser(blank, digits[0]))
    unchanged = says(explore.your_denoiser(lambda X, new, k: new, digits[0]))
    before, after = numbers(r"by (\d\.\d+)", unchanged)
    assert before == after


def test_the_lesson_runs_on_a_file_in_the_courses_format(digits, tmp_path):
    path = tmp_path / "ZipDigits.train"
    np.savetxt(path, np.column_stack([digits[1], digits[0]])[-601:], fmt="%.4f")
    namespace = {}
    for cell in read_source(notebooks.SOURCES["03"]).cells:
        if cell.cell_type == "code":
            source = cell.source.replace("load_digits()", f"load_digits({str(path)!r})")
            value = notebooks.run_cell(source, namespace)
            if source.startswith("explore.") and "digits" in source:
                assert says(value)
    assert len(namespace["digits"]) == 601


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: explore.turn_direction(np.eye(3)), "Give two"),
        (lambda: explore.turn_direction(np.ones((5, 2))), "are the same"),
        (lambda: explore.three_traps([[1, 2], [2, 4], [3, 6]]), "on one line"),
        (lambda: explore.digit_components(np.eye(200)), "256 pixels"),
        (lambda: explore.digit_components(np.eye(256)[:9]), "at least 100"),
        (lambda: explore.digit_components(np.ones((100, 256))), "are the same"),
        (lambda: explore.digit_features(np.eye(256), [1, 2]), "one label per row"),
    ],
)
def test_unusable_data_gets_a_clear_error(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
