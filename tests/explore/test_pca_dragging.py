"""Lesson 03's dragged points and drawn digits."""

import re

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

from lfd_aides import datasets
from lfd_aides.explore.pca.digits import as_pixels
from tests.support.notebooks import lesson, percents, says, with_lesson

pytestmark = with_lesson("03")


def arc(x, y, width, height, start, end):
    turn = np.radians(np.linspace(start, end, 20))
    return np.column_stack([x + width * np.cos(turn), y + height * np.sin(turn)]).tolist()


STROKES = [
    [arc(5, 5, 2.4, 3.6, 90, 450)],
    [[(5.3, 8.6), (4.7, 1.4)]],
    [[*arc(5, 6.8, 2, 1.8, 160, -40), (2.8, 1.6), (7.6, 1.7)]],
    [arc(4.8, 6.9, 2, 1.7, 150, -90) + arc(4.8, 3.3, 2.3, 1.9, 90, -150)],
    [[(3.4, 8.6), (2.6, 4.8), (7.4, 5)], [(6.8, 8.6), (6.3, 1.4)]],
    [[(7.4, 8.5), (3.8, 8.4), *arc(4.6, 3.6, 2.2, 2.1, 120, -150)]],
    [[(6.2, 8.7), (4.2, 6.8), *arc(5, 3.3, 2, 1.8, 160, 520)]],
    [[(2.6, 8.3), (7.3, 8.4), (4.4, 1.4)]],
    [arc(5.3, 6.9, 1.8, 1.7, -90, 270) + arc(4.8, 3.3, 1.9, 1.9, 90, -270)],
    [[*arc(4.8, 6.7, 1.9, 1.8, 0, 360), (6, 1.4)]],
]


@pytest.fixture(scope="module")
def figure():
    return lesson("03").figures["draw_a_digit"]


def named(figure, strokes, k=20):
    return int(re.search(r"your drawing (\d)", says(figure, k=k, strokes=strokes))[1])


@pytest.mark.parametrize("digit", range(10))
def test_each_digit_is_named_wherever_and_however_large_it_is_drawn(figure, digit):
    assert named(figure, STROKES[digit]) == digit
    small = [0.2 * np.array(stroke) + [7, 1] for stroke in STROKES[digit]]
    assert named(figure, small) == digit


@pytest.mark.slow
def test_slanted_and_shaky_drawings_need_about_twenty_components(figure):
    rng, right = np.random.default_rng(0), []
    for digit in np.repeat(range(10), 5):
        warp = [[rng.uniform(0.85, 1.15), 0], [rng.uniform(-0.1, 0.3), 1]]
        strokes = [(s + rng.normal(0, 0.08, np.shape(s))) @ warp for s in STROKES[digit]]
        right.append([named(figure, strokes, k) == digit for k in (2, 20, 256)])
    two, twenty, everything = np.mean(right, axis=0)
    assert two < 0.6 and twenty >= 0.9 and everything <= twenty + 0.05


def test_a_drawing_is_framed_and_inked_like_the_bundled_digits():
    bundled = (datasets.load_digits()[0] + 1) / 2
    drawn = (np.array([as_pixels(list(map(np.array, strokes))) for strokes in STROKES]) + 1) / 2
    assert drawn.mean() == pytest.approx(bundled.mean(), rel=0.15)
    for image in drawn.reshape(-1, 16, 16):
        rows, columns = (np.flatnonzero(image.max(axis=axis) > 0.1) for axis in (1, 0))
        assert (rows[0], rows[-1]) == (0, 15) and abs(columns[0] + columns[-1] - 15) <= 1


def test_the_texts_claims_about_drawings(figure):
    X, y = datasets.load_digits()
    Z = PCA().fit(X[:2500]).transform(X)
    two, twenty, everything = (
        1 - KNeighborsClassifier().fit(Z[:2500, :k], y[:2500]).score(Z[2500:, :k], y[2500:])
        for k in (2, 20, 256)
    )
    assert 0.62 < two < 0.7 and twenty < 0.1 and everything >= twenty
    assert 0.2 < np.median((Z[:, 20:] ** 2).sum(axis=1) / (Z**2).sum(axis=1)) < 0.3
    assert percents(figure, **figure.presets["No digit"])[0] == pytest.approx(50, abs=5)
    assert "your drawing 4" not in says(figure) and "your drawing 4" in says(figure, k=20)
    pca, drawing = PCA(20).fit(X), as_pixels(figure.values(figure.state())["strokes"])
    away = np.linalg.norm(pca.transform(X) - pca.transform([drawing]), axis=1)
    assert set(y[away.argsort()[:5]]) == {4}
    on_the_map = np.linalg.norm((pca.transform(X) - pca.transform([drawing]))[:, :2], axis=1)
    assert f"{on_the_map.min():.2f} away at $k = 2$, and {away.min():.2f} away" in lesson("03").text
    assert "empty" in says(figure, strokes=[])


@pytest.mark.parametrize("digit", [None, 2, 7])
def test_the_nearest_digit_gets_farther_with_each_component(figure, digit):
    drawing = {} if digit is None else {"strokes": STROKES[digit]}
    said = [says(figure, k=k, **drawing) for k in figure.controls[0].stops[1:]]
    away = [float(re.search(r"([\d.]+) away", sentence)[1]) for sentence in said]
    pixels = as_pixels(figure.values(figure.state(drawing))["strokes"])
    nearest = np.linalg.norm(datasets.load_digits()[0] - pixels, axis=1).min()
    assert np.all(np.diff(away) > 0) and away[-1] == pytest.approx(nearest, abs=0.0051)


def eigenvalues_shown(**values):
    sentence = lesson("03").says("grab_a_cloud", **values)
    return [float(number) for number in re.findall(r"= (\d+\.\d+)", sentence)]


@pytest.mark.parametrize("N", [1, 2, 5, 10])
def test_the_eigenvalues_follow_the_dragged_points(N):
    cloud = np.random.default_rng(N).uniform(-5, 5, (N, 2))
    expected = np.linalg.eigvalsh(np.cov(cloud, rowvar=False, bias=True)) if N > 1 else [0, 0]
    assert eigenvalues_shown(cloud=cloud) == pytest.approx(expected[::-1], abs=0.0051)


def test_a_point_pulled_along_the_line_changes_only_the_first_eigenvalue():
    figure = lesson("03").figures["grab_a_cloud"]
    pulled, ring = figure.presets["Pull one out"], figure.presets["A ring"]
    before, after = eigenvalues_shown(), eigenvalues_shown(**pulled)
    assert after[0] > 2 * before[0] and after[1] == before[1]
    assert f"an error of {before[1]}." in figure.question.text
    assert percents(figure, **ring) == [50]


def test_one_row_captures_the_top_component_from_98_away():
    figure, X = lesson("03").figures["far_point"], lesson("03").namespace["marks"]
    pca = PCA().fit(X)
    assert round(np.ptp(pca.explained_variance_) * 59 / 60) == 159
    for r, captured in (96, False), (100, True):
        extra = [r * pca.components_[1]]
        v = PCA(1).fit(np.vstack([X - pca.mean_, extra])).components_[0]
        assert (abs(v @ pca.components_[1]) > 0.99) == captured
        assert f"at {np.degrees(np.arctan2(v[1], v[0])) % 180:.0f}°" in says(figure, extra=extra)
    assert round(np.linalg.norm(figure.presets["Far across"]["extra"])) == 126
    assert "v₁ is at 61°" in says(figure, **figure.presets["Far along"])
