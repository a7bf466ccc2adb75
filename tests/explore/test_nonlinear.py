"""Each number and claim in lesson 06, and that the effects hold on other samples."""

import re
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.transforms import IdentityTransform
from numpy.testing import assert_allclose
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist, pdist
from sklearn import decomposition
from sklearn.manifold import Isomap
from sklearn.neighbors import NearestCentroid, NearestNeighbors, kneighbors_graph

from lfd_aides.explore import nonlinear as explore
from lfd_aides.explore.nonlinear import experiments
from lfd_aides.nonlinear import KernelPCA
from tests.support import notebooks
from tests.support.notebooks import with_lesson

pytestmark = with_lesson("06")


@pytest.fixture(scope="module")
def lesson():
    return notebooks.lesson("06")


class Recorder:
    """Stands in for a panel, and keeps the markers that are drawn on it."""

    figure = SimpleNamespace(dpi_scale_trans=IdentityTransform())
    transData = IdentityTransform()

    def __init__(self):
        self.markers = []

    def add_artist(self, artist):
        if hasattr(artist, "get_marker") and artist.get_marker() != "None":
            self.markers.append(artist.get_xydata())

    def __getattr__(self, name):
        return lambda *arguments, **keywords: None


def drawn(figure, **values):
    """The percentages in the sentence, and each panel's markers."""
    panels = [Recorder() for _ in figure.panels]
    sentence = figure.draw(*panels, **figure.values(figure.state(values)))
    percents = [float(n) for n in re.findall(r"([\d.]+)%", sentence)]
    return percents, [np.vstack(panel.markers or [np.empty((0, 2))]) for panel in panels]


def percents(figure, **values):
    return drawn(figure, **values)[0]


def neighbor_error(Z, y):
    return 100 * np.mean(y[NearestNeighbors(n_neighbors=1).fit(Z).kneighbors()[1][:, 0]] != y)


def distortion(Z, flat):
    return 100 * np.sqrt(np.mean((pdist(Z) - pdist(flat)) ** 2) / np.mean(pdist(flat) ** 2))


@pytest.mark.parametrize("seed", range(10))
def test_a_bend_spoils_the_reconstruction_and_a_fold_spoils_the_feature(seed):
    figure = explore.bent_wire(seed)
    straight, halfway, spiral = (percents(figure, bend=bend)[1:] for bend in (0, 48, 100))
    assert straight[0] <= 0.1 and straight[1] < 5
    assert 8 < halfway[0] < 13 and halfway[1] < 8
    assert 25 < spiral[0] < 37 and spiral[1] > 20


def test_the_wires_numbers_are_scikit_learns(lesson):
    (_, missed, mixed), (X, _) = drawn(lesson.figures["bent_wire"], bend=100)
    pca = decomposition.PCA(1).fit(X)
    assert missed == round(100 * (1 - pca.explained_variance_ratio_[0]), 1)
    assert mixed == round(neighbor_error(pca.transform(X), np.arange(200) // 50))


def test_the_polar_figure_agrees_with_the_cell(lesson):
    assert f"missed: {lesson.percents('polar_pca', cut=0)[0]}% of" in lesson.printed
    assert "v1 = [0.89 0.45] and (2, 1)/√5 = [0.89 0.45]" in lesson.printed
    assert lesson.percents("polar_pca", cut=0)[0] < 1
    assert lesson.percents("polar_pca", cut=0, shift=1)[0] > 10


@pytest.mark.parametrize("seed", range(10))
def test_polar_coordinates_need_the_right_cut_and_pole(seed):
    rng = np.random.default_rng(seed)
    theta = rng.uniform(0.3, 6, 200)
    X = ((1 + theta) / 2 * [np.cos(theta), np.sin(theta)]).T + rng.normal(0, 0.08, (200, 2))
    figure = explore.polar_pca(X, theta)
    (torn, plain), (_, band) = drawn(figure, cut=180)
    assert np.corrcoef(band.T)[0, 1] < 0, "the line slopes the wrong way"
    good = percents(figure, cut=0)[0]
    assert good < 1 and torn > 20 * good and plain > 25
    assert percents(figure, cut=0, shift=1)[0] > 10


def test_one_short_circuit_ruins_the_lessons_map(lesson):
    assert "pieces" in lesson.says("rolled_sheet", neighbors=2)
    errors = [lesson.percents("rolled_sheet", neighbors=m)[0] for m in range(4, 13)]
    assert errors[:-1] == sorted(errors[:-1], reverse=True)
    assert errors[-2:] == [4, 29] and "from 4% to 29%" in lesson.text
    assert "and 0 short circuits" in lesson.says("rolled_sheet", neighbors=11)

    X, flat = experiments.rolled_points(0)
    linked = kneighbors_graph(X, 12).toarray() > 0
    links = np.triu(linked | linked.T).sum()
    assert 1900 < links < 2200
    assert f"{links:,} links and 1 short circuit." in lesson.says("rolled_sheet", neighbors=12)
    assert round(distortion(Isomap(n_neighbors=12).fit_transform(X), flat)) == 29
    assert Isomap(n_neighbors=4).fit(X).dist_matrix_.mean() > 1.1 * cdist(flat, flat).mean()


def test_rolling_the_sheet_stretches_nothing():
    flat = experiments.rolled_points(0)[1]
    nudged = flat + [0.006, 0.008]
    assert_allclose(
        np.linalg.norm(experiments.rolled(nudged) - experiments.rolled(flat), axis=1), 0.01, 1e-3
    )


def test_other_samples_unroll_and_then_break_at_other_sizes():
    firsts = []
    for seed in range(8):
        X, flat = experiments.rolled_points(seed)
        lengths, nearest = NearestNeighbors(n_neighbors=22).fit(X).kneighbors()
        jumps = np.take_along_axis(cdist(flat, flat), nearest, axis=1) > 2 * lengths
        firsts.append(jumps.any(axis=0).argmax() + 1)
        before, after = (
            distortion(Isomap(n_neighbors=m).fit_transform(X), flat)
            for m in (firsts[-1] - 1, firsts[-1])
        )
        assert before < 10 and after > 2 * before
    assert firsts[0] == 12 and firsts[1] != 12 and len(set(firsts)) > 3


def test_the_shorter_false_link_is_the_worse(lesson):
    assert "one of 1.5 cm" in lesson.says("one_false_link", reach=2.4)
    assert "one of 1.0 cm" in lesson.says("one_false_link", reach=6.4)
    sound = lesson.percents("rolled_sheet", neighbors=8)[0]
    assert lesson.percents("one_false_link", reach=2.4)[1] <= sound + 1
    assert 18 <= lesson.percents("one_false_link", reach=6.4)[0] <= 23
    for figure in lesson.figures["one_false_link"], *map(explore.one_false_link, range(1, 4)):
        assert percents(figure, reach=6.4)[1] > 3 * percents(figure, reach=2.4)[1]


def test_the_formula_for_one_more_link_equals_a_new_search(lesson):
    X, flat = experiments.rolled_points(0)
    a, b = experiments.near_middle(flat, 0), experiments.near_middle(flat, 6.4)
    graph = kneighbors_graph(X, 8, mode="distance").toarray()
    graph[a, b] = np.linalg.norm(X[a] - X[b])
    D = shortest_path(graph, directed=False)
    Z = decomposition.KernelPCA(2, kernel="precomputed").fit_transform(-(D**2) / 2)
    assert lesson.percents("one_false_link", reach=6.4)[1] == round(distortion(Z, flat))


def test_the_pages_kernel_pca_is_scikit_learns_and_the_packages(lesson):
    assert "They agree: True" in lesson.printed
    assert "The same but for sign: True" in lesson.printed
    names = lesson.namespace
    Z = KernelPCA(2, 0.4).fit(names["X_train"]).transform(names["X_new"])
    assert_allclose(np.abs(Z), np.abs(names["ours"]), atol=1e-10)


def threshold_error(X, y, X_new, y_new, width):
    model = decomposition.KernelPCA(1, kernel="rbf", gamma=0.5 / width**2, eigen_solver="dense")
    rule = NearestCentroid().fit(model.fit_transform(X), y)
    return 100 * np.mean(rule.predict(model.transform(X_new)) != y_new)


def test_only_a_middling_width_splits_core_from_ring(lesson):
    data = [lesson.namespace[name] for name in ("X_train", "y_train", "X_new", "y_new")]
    said = {width: lesson.percents("kernel_width", width=width)[0] for width in (0.05, 0.4, 1, 10)}
    assert said == {width: round(threshold_error(*data, width)) for width in said}
    assert said[0.4] <= 1 and min(said[0.05], said[1], said[10]) > 25

    new = drawn(lesson.figures["kernel_width"], width=0.01)[1][1][150:]
    assert np.mean(np.linalg.norm(new - np.median(new, axis=0), axis=1) < 0.05) > 0.95


@pytest.mark.parametrize("seed", range(10))
def test_the_valley_of_widths_holds_on_other_samples(seed):
    rng = np.random.default_rng(seed)
    y, angle = np.tile([1, -1], 150), rng.uniform(0, 2 * np.pi, 300)
    X = ((y < 0) * [np.cos(angle), np.sin(angle)]).T + rng.normal(0, 0.15, (300, 2))
    narrow, right, wide = (
        threshold_error(X[:150], y[:150], X[150:], y[150:], width) for width in (0.05, 0.4, 1)
    )
    assert right < 2 and min(narrow, wide) > 20


def test_isomap_beats_pca_on_digits_until_every_link_makes_it_pca(lesson):
    X, y = lesson.namespace["pixels"][:300], lesson.namespace["digit"][:300]
    flat = decomposition.PCA(2, svd_solver="full").fit_transform(X)
    expected = [neighbor_error(Z, y) for Z in (Isomap(n_neighbors=4).fit_transform(X), flat, X)]
    assert_allclose(lesson.percents("digit_map", neighbors=4), expected, atol=0.051)
    assert all(lesson.percents("digit_map", neighbors=m)[0] < expected[1] for m in range(3, 9))
    isomap, pca, _ = lesson.percents("digit_map", neighbors=299)
    assert isomap == pca
    assert_allclose(pdist(Isomap(n_neighbors=299).fit_transform(X)), pdist(flat), atol=1e-8)


def test_the_ranking_on_new_digits(lesson):
    pca, kernel, isomap, pixels = map(float, re.findall(r"([\d.]+)% +\(from", lesson.printed))
    assert isomap < pca - 5 and abs(kernel - pca) < 3 and pixels < isomap / 3
    assert 0.45 < 8 / np.median(pdist(lesson.namespace["pixels"][:300])) < 0.6


def test_the_students_map_breaks_at_six_neighbors(lesson):
    assert "0 short circuits. Your z₁ is 0.1 cm" in lesson.says("your_isomap", neighbors=5)
    assert re.search(r"is [4-9]\.\d cm", lesson.says("your_isomap", neighbors=6))


@pytest.mark.parametrize(
    ("name", "panel"),
    [
        ("bent_wire", 1),
        ("rolled_sheet", 1),
        ("one_false_link", 1),
        ("kernel_width", 1),
        ("digit_map", 0),
        ("your_isomap", 1),
    ],
)
def test_no_map_flips_between_stops(lesson, name, panel):
    figure = lesson.figures[name]
    slider = figure.controls[0]
    pictures = [drawn(figure, **{slider.name: stop})[1][panel][:300] for stop in slider.stops]
    for before, after in pairwise(Z - Z.mean(axis=0) for Z in pictures if len(Z)):
        assert np.all((before * after).sum(axis=0) > 0)


def test_no_map_depends_on_the_signs_that_a_solver_picks(lesson, monkeypatch):
    rng = np.random.default_rng(0)
    for solver in Isomap, decomposition.KernelPCA:

        def flipped(self, X, fit_transform=solver.fit_transform):
            return fit_transform(self, X) * rng.choice([-1, 1], 2)

        monkeypatch.setattr(solver, "fit_transform", flipped)
    for name in "rolled_sheet", "one_false_link":
        ours, other = lesson.figures[name], getattr(explore, name)()
        for values in ours.presets.values():
            assert_allclose(drawn(other, **values)[1][1], drawn(ours, **values)[1][1], atol=1e-9)


def test_every_point_stays_inside_its_panel(lesson):
    for name, figure in lesson.figures.items():
        slider = figure.controls[0]
        for stop in slider.stops:
            _, markers = drawn(figure, **{slider.name: stop})
            for panel, points in zip(figure.panels, markers, strict=True):
                low, high = np.transpose([panel.xlim, panel.ylim])
                assert np.all((low <= points) & (points <= high)), (name, stop, panel.title)
