"""Lesson 03's claims, and its figures' numbers against scikit-learn and brute force."""

import re

import numpy as np
import pytest
from matplotlib.lines import Line2D
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from sklearn import decomposition
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lfd_aides import PCA, datasets
from lfd_aides.checks import Mistake
from lfd_aides.explore import pca as explore
from lfd_aides.figures._canvas import Canvas
from lfd_teach.refresh import read_source
from tests.support import notebooks
from tests.support.notebooks import percents, says, with_lesson

pytestmark = with_lesson("03")


@pytest.fixture(scope="module")
def lesson():
    return notebooks.lesson("03")


@pytest.fixture(scope="module")
def digits(lesson):
    return lesson.namespace["digits"], lesson.namespace["labels"]


@pytest.fixture(scope="module")
def oracle(digits):
    return decomposition.PCA(svd_solver="covariance_eigh").fit(digits[0])


def numbers(pattern, text):
    return [float(number) for number in re.findall(pattern, text)]


def top_angle(X):
    v = np.linalg.svd(X)[2][0]
    return np.degrees(np.arctan2(v[1], v[0])) % 180


def quotes(lesson, *phrases):
    assert [phrase for phrase in phrases if phrase not in lesson.text] == []


def drawn(figure, **values):
    """For each panel, its limits and the coordinates of each set of markers."""
    canvas = notebooks.canvas(figure)
    with canvas.drawn(figure.state(values)):
        return [
            (ax.viewLim, [line.get_xydata() for line in ax.lines if line.get_linestyle() == "None"])
            for ax in canvas.axes
        ]


def rebuild(X_train, X_new, k):
    pca = PCA(k).fit(X_train)
    return pca.inverse_transform(pca.transform(X_new))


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
    assert f"v1 is at {top_angle(lesson.namespace['X']):.0f}°" in lesson.printed
    quotes(lesson, "best position is 60°. The worst is 150°")


def test_the_rotation_takes_one_cloud_to_its_components_and_then_to_the_first(lesson):
    X, figure = lesson.namespace["X"], lesson.figures["rotation"]
    best = figure.values(figure.settled_state)
    assert best["angle"] == pytest.approx(top_angle(X))
    (_, (inputs, _)), (_, (rotated, _)), (_, (_, reduced, _)) = drawn(figure, **best)
    Z = decomposition.PCA(2).fit_transform(X)
    assert np.allclose(inputs, X) and np.allclose(np.abs(rotated), np.abs(Z))
    assert np.allclose(reduced, rotated * [1, 0])
    first, second = Z.var(axis=0)
    assert f"{first:.2f} and z₂ has {second:.2f}. Their correlation is 0.00" in says(figure, **best)
    assert f"correlation is {np.corrcoef(X.T)[0, 1]:.2f}" in says(figure, angle=0)
    quotes(lesson, f"of {np.corrcoef(X.T)[0, 1]:.2f}.", f"are {first:.0f} and {second:.0f}")
    quotes(lesson, f"= {second:.2f}$", f"{second / (first + second):.0%} of the")


def test_the_whole_curve_shows_only_once_its_peak_is_reached(lesson):
    figure = lesson.figures["turn_direction"]
    for angle, reaches in (55, 55), (60, 180):
        with notebooks.canvas(figure).drawn(figure.state({"angle": angle})):
            variance = next(a for a in notebooks.canvas(figure).axes[1].lines if a.get_ls() == "-")
            assert variance.get_xdata().max() == reaches
        assert figure.settles(figure.state({"angle": angle})) == (reaches == 180)


def test_the_menu_of_angles_does_not_depend_on_which_is_best(lesson):
    marks = lesson.namespace["marks"]
    assert explore.turn_direction(marks[:, ::-1]).presets == explore.turn_direction(marks).presets


@pytest.mark.parametrize("angle", [0, 39, 90])
def test_the_area_of_the_mixtures_bars_is_the_variance_along_v(lesson, angle):
    X, figure = lesson.namespace["X"], lesson.figures["mixture"]
    turn = np.radians(top_angle(X) + angle)
    variance = np.var(X @ [np.cos(turn), np.sin(turn)])
    with notebooks.canvas(figure).drawn(figure.state({"angle": angle})) as (sentence, _):
        bars = [bar.get_path().get_extents() for bar in notebooks.canvas(figure).axes[1].patches]
    assert [bars[0].x0, bars[0].x1, bars[1].x1] == pytest.approx([0, bars[1].x0, 1])
    assert sum(bar.width * bar.height for bar in bars) == pytest.approx(variance)
    assert sentence.endswith(f"≈ {variance:.0f}.")


def test_the_best_view_of_the_penguins_is_the_plane_of_the_top_two_components(lesson):
    birds, figure = lesson.namespace["birds"], lesson.figures["turn_cloud"]
    best, pca = figure.presets["PCA's view"], decomposition.PCA(2).fit(birds)
    on_screen = np.vstack(drawn(figure, **best)[0][1][:-1])  # the last marker is the knob
    assert np.allclose(np.sort(pdist(on_screen)), np.sort(pdist(pca.transform(birds))))
    share = pca.explained_variance_ratio_.sum()
    assert percents(figure, **best) == [round(100 * share, 1)]
    assert percents(figure, turn=0, tilt=0) == percents(figure, turn=90, tilt=0) == [66.7]
    assert figure.settles(figure.state(best)) and not figure.settles(figure.state({"turn": 0}))
    quotes(lesson, f"or {share:.0%} of the variance", "keep 67%", f"{len(birds)} penguins")


def test_the_penguins_components_are_drawn_in_the_best_view_and_not_at_first(lesson):
    figure = lesson.figures["turn_cloud"]
    best, canvas = figure.presets["PCA's view"], notebooks.canvas(figure)
    with canvas.drawn(figure.state()):
        assert "v₁" not in [text.get_text() for text in canvas.axes[0].texts]
    with canvas.drawn(figure.state(best)):
        places = {text.get_text(): text.get_position() for text in canvas.axes[0].texts}
    on_screen = np.vstack(drawn(figure, **best)[0][1][:-1])
    along = [np.var(on_screen @ places[v]) / np.sum(np.square(places[v])) for v in ("v₁", "v₂")]
    eigenvalues = np.linalg.eigvalsh(np.cov(lesson.namespace["birds"].T, bias=True))
    assert along == pytest.approx(eigenvalues[:0:-1])


def test_the_error_curve_is_the_error_of_really_rebuilding(lesson, digits, oracle):
    X, V = digits[0] - oracle.mean_, oracle.components_
    for k in 0, 2, 20, 50, 256:
        error = 100 * np.sum((X - X @ V[:k].T @ V[:k]) ** 2) / np.sum(X**2)
        assert lesson.percents("rebuild_digits", k=k)[0] == pytest.approx(error, abs=0.051)

    pca, pixels, random = lesson.percents("rebuild_digits", k=50)
    variances = np.sort(X.var(axis=0))
    assert pixels == pytest.approx(100 * variances[:-50].sum() / variances.sum(), abs=0.051)
    assert random == pytest.approx(100 * (1 - 50 / 256), abs=2.5)
    blocks = digits[0].reshape(-1, 8, 2, 8, 2)
    shrunk = np.sum((blocks - blocks.mean(axis=(2, 4), keepdims=True)) ** 2) / np.sum(X**2)
    enough = np.argmax(oracle.explained_variance_ratio_.cumsum() > 0.7) + 1
    quotes(lesson, f"About {pca:.0f}%", f"lose {pixels:.0f}%", f"numbers and loses {shrunk:.0%}")
    quotes(lesson, f"there by k = {enough}", f"loses {lesson.percents('rebuild_digits')[0]:.0f}%")


def test_components_fitted_on_a_hundred_digits_overfit(lesson, digits, oracle):
    figure, _ = lesson.answer_to("**Change the experiment.**")
    full, *_, few = percents(figure, k=50, directions="PCA of 100")
    X, pairs = digits[0][:1000], []
    for rows in np.split(X, 10)[:4]:
        fitted = decomposition.PCA(50, svd_solver="full").fit(rows)
        kept = oracle.explained_variance_ratio_ @ (oracle.components_ @ fitted.components_.T) ** 2
        pairs.append((1 - fitted.explained_variance_ratio_.sum(), 1 - kept.sum()))
    assert all(own < 0.04 and 0.12 < everything < 0.15 for own, everything in pairs)
    assert few == round(100 * pairs[0][1], 1)
    quotes(lesson, f"loses {few}%, against {full}%", f"only {pairs[0][0]:.1%}")


def test_the_eigenvalues_have_no_cliff_that_would_choose_k(oracle):
    eigenvalues = oracle.explained_variance_
    assert np.min(eigenvalues[1:] / eigenvalues[:-1]) > 0.6 and eigenvalues[-1] < 0.001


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
    assert [round(lesson.percents("digit_features", digit=n)[0]) for n in (0, 8)] == [6, 10]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_two_components_find_only_0_and_1_and_twenty_find_8_on_any_split(digits, seed):
    X, y = digits
    train, test = np.array_split(np.random.default_rng(seed).permutation(len(X)), 2)
    Z = PCA(256).fit(X[train]).transform(X)

    def errors(Z):
        Z = Z / Z[train].std(axis=0)
        votes = y[train][KDTree(Z[train]).query(Z[test], 15)[1]]
        return np.array([np.mean((np.sum(votes == d, 1) > 7) != (y[test] == d)) for d in range(10)])

    two = errors(Z[:, :2])
    assert np.flatnonzero(two < 0.85 * np.bincount(y[test]) / len(test)).tolist() == [0, 1]
    assert two[8] > np.mean(y[test] == 8) - 0.002
    assert two[1] < errors(datasets.intensity_and_symmetry(X))[1]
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
    lesson, digits, oracle
):
    X, y = digits
    z = PCA(1).fit_transform(X)
    assert z[y == 0].mean() > 4 and z[y == 1].mean() < -4
    first, late = (
        numbers(r"λ = ([\d.]+),", lesson.says("digit_components", i=i))[0] for i in (1, 100)
    )
    assert [first, late] == pytest.approx(oracle.explained_variance_[[0, 99]] * 0.9998, abs=6e-4)
    quotes(lesson, f"about {late:.2f}, against {first:.0f}", f"a {np.sqrt(first / late):.0f}th")
    images = oracle.components_[[0, 17, 99]].reshape(-1, 16, 16)
    roughness = sum((np.diff(images, axis=axis) ** 2).sum(axis=(1, 2)) for axis in (1, 2))
    assert np.all(np.diff(roughness) > 0) and np.max(images[2] ** 2) < 0.1


@pytest.mark.parametrize("spread", [0.4, 1.1, 2])
def test_keeping_one_feature_agrees_with_scikit_learn(lesson, spread):
    rng = np.random.default_rng(1)
    (X, y), (X_test, y_test) = (lesson.namespace["side_by_side"](rng, spread) for _ in range(2))
    pca = decomposition.PCA(2).fit(X)
    Z, Z_test = pca.transform(X), pca.transform(X_test)
    fits = (LinearRegression().fit(Z[:, [i]], y).predict(Z_test[:, [i]]) for i in (0, 1))
    expected = [np.mean(np.sign(fit) != y_test) for fit in fits]
    assert list(lesson.namespace["keep_one"](X, y, X_test, y_test).values()) == expected


def test_the_two_classes_are_drawn_again_as_z1_leaves_them(lesson):
    _, markers = drawn(lesson.figures["misses_the_target"], spread=2)[0]
    X, pca = np.vstack(markers[:2]), decomposition.PCA(1)
    assert np.allclose(np.vstack(markers[2:]), pca.inverse_transform(pca.fit_transform(X)))


def test_the_top_component_loses_the_target_near_a_spread_of_1_1(lesson):
    gap = {s: np.subtract(*lesson.percents("misses_the_target", spread=s)) for s in (1, 1.1, 1.2)}
    assert gap[1] < 0 < gap[1.2] and min(gap, key=lambda s: abs(gap[s])) == 1.1
    first, second = lesson.percents("misses_the_target", spread=2)
    assert first > 47 and round(second) == 1
    assert lesson.percents("misses_the_target", spread=0.8)[0] < 1
    quotes(lesson, f"= {np.hypot(1, 0.4):.2f}$", "cross near 1.1")


@pytest.mark.slow
def test_the_target_is_lost_on_other_seeds_in_the_mean_and_median_and_when_normalized(lesson):
    side_by_side, keep_one = lesson.namespace["side_by_side"], lesson.namespace["keep_one"]
    rng, errors = np.random.default_rng(5), []
    for _ in range(500):
        (X, y), (X_test, y_test) = (side_by_side(rng, 2) for _ in range(2))
        found = (keep_one(X / s, y, X_test / s, y_test) for s in (1, X.std(axis=0)))
        errors.append([list(pair.values()) for pair in found])
    for first, second in *np.mean(errors, axis=0), *np.median(errors, axis=0):
        assert first > 0.47 and second < 0.02


def test_no_rival_beats_pca(lesson):
    dropped, pca, nudged = numbers(r"(?:eigenvalues|PCA|nudges): +([\d.]+)", lesson.printed)
    eigenvalues = np.linalg.eigvalsh(np.cov(lesson.namespace["sample"].T, bias=True))
    assert round(eigenvalues[:-10].sum(), 3) == dropped == pca < nudged


def test_the_three_traps(lesson):
    X = lesson.namespace["X"]
    shifted = lesson.says("three_traps", shift=60)
    scaled = lesson.says("three_traps_again", factor=10)
    assert numbers(r"(\d+)°", shifted) == [round(top_angle(Z)) for Z in (X + [60, 0], X)] == [1, 61]
    assert numbers(r"(\d+)°", scaled) == [round(top_angle(Z)) for Z in (X * [10, 1], X)] == [6, 61]
    small, large = np.linalg.eigvalsh(np.cov(X.T))
    assert f"λ₁/λ₂ = {large / small:.2f}" in lesson.says("three_traps_again_again")
    assert "λ₁/λ₂ = 1.00" in lesson.says("three_traps_again_again", whitening=1)
    assert top_angle(X / X.std(axis=0)) == pytest.approx(45)
    quotes(lesson, "now at 1°", "Near 6°", "was at 61°")
    assert top_angle(X + [15, 0]) < 30


def test_a_traps_curve_peaks_at_the_top_eigenvector_and_is_flat_once_whitened(lesson):
    X = lesson.namespace["X"]
    for name, setting, Z in [
        ("three_traps", {"shift": 60}, X + [60, 0]),
        ("three_traps_again", {"factor": 10}, X * [10, 1]),
    ]:
        _, (peak,) = drawn(lesson.figures[name], **setting)[1]
        squares = np.linalg.svd(Z)[1] ** 2
        assert peak[0] == pytest.approx([top_angle(Z), squares[0] / squares.sum()], abs=1e-3)
    _, (dots,) = drawn(lesson.figures["three_traps_again_again"], whitening=1)[1]
    assert dots[:, 1] == pytest.approx([0.5] * 12)


@pytest.mark.parametrize("seed", range(4))
def test_resampled_directions_agree_until_the_marks_are_whitened(seed):
    marks = np.random.default_rng(seed).normal(size=(60, 2)) @ [[6, 13], [5, -2]]
    figure = explore.three_traps(marks, "whitening", ["midterm", "final"])
    canvas, agreement = Canvas(figure), []
    for whitening in 0, 1:
        with canvas.drawn(figure.state({"whitening": whitening})) as (_, artists):
            x, y = next(a for a in artists if a.get_linestyle() == "-").get_xydata()[::3].T
        agreement.append(abs(np.exp(2j * np.arctan2(y, x)).mean()))
    assert agreement[0] > 0.97 and agreement[1] < 0.7


def test_wine(lesson):
    wine, _ = datasets.load_wine()
    spreads = np.sort(wine.std(axis=0))
    assert wine.shape == (178, 13) and spreads[-2] < 100 < 200 < spreads[-1]
    assert PCA(1).fit(wine).components_[0, datasets.WINE_COLUMNS.index("proline")] > 0.999
    shares = re.findall(r"holds [\d.]+%", lesson.answer_to("It matters on real data.")[1])
    assert len(shares) == 2
    quotes(lesson, *shares)


def test_a_right_function_rides_on_the_curve_which_is_lowest_after_a_few_dozen(lesson, oracle):
    figure = lesson.figures["your_denoiser"]
    curves, ks = {}, figure.controls[0].stops
    for k, noise in (1, 1), (30, 0.75), (256, 0.75), (256, 0):
        with notebooks.canvas(figure).drawn(figure.state({"k": k, "noise": noise})) as (_, artists):
            curve, *_, dot = (a.get_ydata() for a in artists if isinstance(a, Line2D))
        assert dot[0] == pytest.approx(curve[ks.index(k)])
        assert len(curve) == ks.index(max(k, figure.controls[0].default)) + 1
        curves[noise] = curve
    assert 30 <= ks[curves[0.75].argmin()] <= 40
    assert curves[0.75][-1] == pytest.approx(0.75**2, rel=0.05)
    assert np.all(np.diff(curves[0]) <= 0) and np.all(np.diff(curves[0.75][: ks.index(20) + 1]) < 0)
    slopes = (np.diff(curves[0.75]) / np.diff(ks))[ks.index(100) :]
    assert slopes == pytest.approx(0.75**2 / 256, rel=0.2)
    quotes(lesson, f"{np.sum(oracle.explained_variance_ > 0.75**2)} of the digits' eigenvalues")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(5))
def test_late_components_let_in_noise_at_an_even_rate_on_other_samples(digits, seed):
    rng = np.random.default_rng(seed)
    clean, train = np.split(rng.permutation(digits[0])[:700], [200])
    noisy = clean + rng.normal(0, 0.75, clean.shape)
    errors = [np.mean((rebuild(train, noisy, k) - clean) ** 2) for k in (100, 152, 204, 256)]
    assert np.diff(errors) == pytest.approx(52 * 0.75**2 / 256, rel=0.1)


def test_the_denoiser_shows_the_students_own_work_and_names_the_unfinished_exercise(digits):
    X, namespace = digits[0][:200], {}
    blank = "def principal_components(X, k): raise NotImplementedError\n"
    exec(blank + "def rebuild(X, new, k): return principal_components(X, k)", namespace)
    assert "Finish exercise 1 first" in says(explore.your_denoiser(namespace["rebuild"], X))
    exec("def rebuild(X, new, k): raise NotImplementedError", namespace)
    assert "raise line in rebuild" in says(explore.your_denoiser(namespace["rebuild"], X))
    before, after = numbers(r"by (\d\.\d+)", says(explore.your_denoiser(lambda X, new, k: new, X)))
    assert before == after


@pytest.mark.slow
def test_an_edited_experiment_changes_its_figure(lesson, digits):
    X, y = digits[0][:200], digits[1][:200]
    rivals, data = lesson.namespace["rivals"], lesson.namespace["side_by_side"]
    edited = {
        "error is 7.00": explore.turn_direction(lesson.namespace["X"], lambda X, v: (X, 1, 7)),
        "random 7.0%": explore.rebuild_digits(X, y, rivals, lambda Sigma, W: 0.07),
        "PCA 7.0%": explore.digit_features(X, y, lambda *_: 0.07),
        "mine, 7.0%": explore.misses_the_target(data, lambda *_: {"mine": 0.07}),
    }
    for words, figure in edited.items():
        assert words in says(figure)


def test_the_homeworks_figure_runs_the_lessons_experiment(lesson):
    figure = explore.turn_direction(lesson.namespace["marks"])
    for angle in 0, 60, 125:
        assert says(figure, angle=angle) == lesson.says("turn_direction", angle=angle)


def test_the_figures_of_the_plane_keep_every_point_in_view(lesson):
    for name, figure in lesson.figures.items():
        if name.startswith(("turn_direction", "rotation", "three_traps", "misses_the_target")):
            (control,) = figure.controls
            for stop in 0, 7, -1:
                for limits, markers in drawn(figure, **{control.name: control.stops[stop]}):
                    assert all(limits.contains(*point) for point in np.vstack(markers))


@pytest.mark.slow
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


def test_a_projection_that_returns_too_little_gets_a_clear_error():
    with pytest.raises(Mistake, match="return 3 things"):
        explore.turn_direction(np.eye(2), lambda X, v: X @ v)
