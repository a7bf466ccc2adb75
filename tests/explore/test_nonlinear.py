"""Each number and claim in lesson 06, and that the effects hold on other samples."""

import re
from functools import cache, partial
from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure as Sheet
from numpy.testing import assert_allclose
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist, pdist
from sklearn import decomposition
from sklearn.manifold import Isomap
from sklearn.neighbors import (
    KNeighborsClassifier,
    NearestCentroid,
    NearestNeighbors,
    kneighbors_graph,
)

from lfd_aides import PCA
from lfd_aides.explore import nonlinear as explore
from lfd_aides.explore.nonlinear import manifolds
from lfd_aides.figures._limits import fitted_panels
from lfd_aides.nonlinear import KernelPCA, Polar
from tests.support import notebooks
from tests.support.notebooks import with_lesson

pytestmark = with_lesson("06")


@pytest.fixture(scope="module")
def lesson():
    return notebooks.lesson("06")


@pytest.fixture(scope="module")
def page(lesson):
    return SimpleNamespace(**lesson.namespace)


@cache
def spare_axes():
    return Sheet(figsize=(9, 3)).subplots(1, 3)


def drawn(figure, **values):
    """The percentages in the sentence, and each panel's markers. Nothing is painted."""
    panels = spare_axes()[: len(figure.panels)]
    sentence = figure.draw(*panels, **figure.values(figure.state(values)))
    markers = [[a.get_xydata() for a in ax.lines if a.get_marker() != "None"] for ax in panels]
    for ax in panels:
        for artist in [*ax.lines, *ax.texts, *ax.patches, *ax.images]:
            artist.remove()
    percents = [float(n) for n in re.findall(r"([\d.]+)%", sentence)]
    return percents, [np.vstack(points or [np.empty((0, 2))]) for points in markers]


def percents(figure, **values):
    return drawn(figure, **values)[0]


def neighbor_error(Z, y):
    return 100 * np.mean(y[NearestNeighbors(n_neighbors=1).fit(Z).kneighbors()[1][:, 0]] != y)


def distortion(Z, flat):
    return 100 * np.sqrt(np.mean((pdist(Z) - pdist(flat)) ** 2) / np.mean(pdist(flat) ** 2))


def seeds(count):
    """The first runs always, and the others with the slow tests."""
    others = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, count)]
    return pytest.mark.parametrize("seed", [0, *others])


@seeds(10)
def test_a_bend_spoils_the_reconstruction_and_a_fold_spoils_the_feature(page, seed, monkeypatch):
    monkeypatch.setattr(manifolds, "wire", partial(manifolds.wire, seed=seed))
    figure = explore.bent_wire(page.top_component)
    straight, halfway, spiral = (percents(figure, bend=bend) for bend in (0, 48, 100))
    assert straight[0] <= 0.1 and straight[1] < 5
    assert 8 < halfway[0] < 13 and halfway[1] < 8
    assert 25 < spiral[0] < 37 and spiral[1] > 20


def test_the_wires_numbers_are_scikit_learns(lesson):
    missed, mixed = lesson.percents("bent_wire", bend=100)
    X = manifolds.wire(100)[0]
    pca = decomposition.PCA(1).fit(X)
    assert np.ptp(pca.transform(X)) > 5 and "over 5 cm" in lesson.text
    assert missed == round(100 * (1 - pca.explained_variance_ratio_[0]), 1)
    assert mixed == round(neighbor_error(pca.transform(X), np.arange(200) // 50))


def test_the_polar_figure_agrees_with_the_packages_pipeline(lesson):
    X = lesson.namespace["X"]
    for cut, shift in (180, 0), (0, 0), (70, 0.75):
        polar = Polar(np.radians(cut), (-shift, 0)).fit(X)
        pca = decomposition.PCA(1).fit(polar.transform(X))
        X_hat = polar.inverse_transform(pca.inverse_transform(pca.transform(polar.transform(X))))
        missed = 100 * np.mean((X - X_hat) ** 2) / X.var(axis=0).mean()
        assert lesson.percents("polar_pca", cut=cut, shift=shift)[0] == round(missed, 2)
    assert lesson.percents("polar_pca", cut=0)[0] > 10 and "misses over 10%" in lesson.text


def test_the_homeworks_polar_figure_runs_the_same_experiment_as_the_page(lesson, page):
    default = explore.polar_pca(page.X, page.theta)
    for values in {}, {"cut": 70, "shift": 0.75}:
        ours, pages = (drawn(f, **values) for f in (default, lesson.figures["polar_pca"]))
        assert ours[0] == pages[0]
        assert_allclose(np.vstack(ours[1]), np.vstack(pages[1]), atol=1e-9)


@seeds(10)
def test_polar_coordinates_need_the_right_cut_and_pole(seed):
    rng = np.random.default_rng(seed)
    theta = rng.uniform(-2.85, 2.85, 200)
    X = ((2 + theta / 2) * [np.cos(theta), np.sin(theta)]).T + rng.normal(0, 0.08, (200, 2))
    figure = explore.polar_pca(X, theta)
    (torn, plain), (_, band, _) = drawn(figure, cut=0)
    assert np.corrcoef(band[200:].T)[0, 1] < 0, "the line slopes the wrong way"
    good = percents(figure)[0]
    assert good < 1 and 3 < torn < 30 and torn > 20 * good and plain > 25
    assert percents(figure, shift=1)[0] > 10 * good


def test_one_short_circuit_ruins_the_lessons_map(lesson):
    assert "pieces" in lesson.says("rolled_sheet", neighbors=2)
    errors = [lesson.percents("rolled_sheet", neighbors=m)[0] for m in range(4, 13)]
    assert errors[:-1] == sorted(errors[:-1], reverse=True)
    assert errors[-2:] == [4, 29] and "from 4% to 29%" in lesson.text
    assert "and 0 short circuits" in lesson.says("rolled_sheet", neighbors=11)

    X, flat = manifolds.sheet(0)
    linked = kneighbors_graph(X, 12).toarray() > 0
    links = np.triu(linked | linked.T).sum()
    assert 1900 < links < 2200
    assert f"{links:,} links and 1 short circuit." in lesson.says("rolled_sheet", neighbors=12)
    assert round(distortion(Isomap(n_neighbors=12).fit_transform(X), flat)) == 29
    assert Isomap(n_neighbors=4).fit(X).dist_matrix_.mean() > 1.1 * cdist(flat, flat).mean()


def test_rolling_the_sheet_stretches_nothing():
    flat = manifolds.sheet(0)[1]
    nudged = flat + [0.006, 0.008]
    assert_allclose(
        np.linalg.norm(manifolds.rolled(nudged) - manifolds.rolled(flat), axis=1), 0.01, 1e-3
    )


def test_wrong_maps_are_as_steady_as_sound_ones(lesson):
    error, change, misfit = (
        dict(zip(range(8, 23), column, strict=True))
        for column in np.transpose(
            [lesson.percents("score_maps", neighbors=m) for m in range(8, 23)]
        )
    )
    assert all(change[m] < 3 and error[m] < 7 for m in (8, 9, 10, 11))
    assert all(change[m] < 3 for m in (20, 21, 22))
    assert all(48 < error[m] < 53 for m in (19, 20, 21, 22))
    assert max(change, key=change.get) == 12 and min(misfit, key=misfit.get) in (10, 11)
    assert f"{misfit[11]:.0f}% at $m = 11$, jumps to {misfit[12]:.0f}% at 12" in lesson.text
    assert min(misfit[m] for m in range(12, 23)) > 10

    X, flat = manifolds.sheet(0)
    before, model = (Isomap(n_neighbors=m).fit(X) for m in (21, 22))
    Z, D = model.embedding_, model.dist_matrix_
    apart = 100 * np.sqrt(np.sum((cdist(Z, Z) - D) ** 2) / np.sum(D**2))
    expected = distortion(Z, flat), distortion(Z, before.embedding_), apart
    assert_allclose([error[22], change[22], misfit[22]], expected, atol=0.051)


@pytest.mark.slow
def test_on_ten_samples_the_misfit_picks_a_sound_map_and_steadiness_does_not(page):
    cliffs, steadiest = [], []
    for seed in range(10):
        X, flat = manifolds.sheet(seed)
        walks = {m: page.walks(X, m)[1] for m in range(6, 23)}
        maps = manifolds.isomaps(walks, flat)
        error, change, misfit = np.transpose(
            [list(page.scores(maps[m], maps[m - 1], walks[m], flat).values()) for m in range(7, 23)]
        )
        assert error[misfit.argmin()] < 0.1 and error[change.argmax()] > 0.2
        assert error[-1] > 0.45
        cliffs.append(np.argmax(error > 0.2))
        steadiest.append(error[change.argmin()])
    assert cliffs[0] != cliffs[1] and len(set(cliffs)) > 3
    assert np.sum(np.array(steadiest) > 0.2) >= 2


@seeds(4)
def test_a_true_loop_has_a_high_misfit_and_no_jump(page, seed):
    angle, height = np.random.default_rng(seed).uniform(0, [2 * np.pi, 1], (300, 2)).T
    X = np.column_stack([np.cos(angle), np.sin(angle), height])
    walks = {m: page.walks(X, m)[1] for m in range(8, 23, 2)}
    maps = manifolds.isomaps(walks, X[:, :2])
    misfits = [page.off_by(cdist(Z, Z), walks[m]) for m, Z in maps.items()]
    assert min(misfits) > 0.1 and np.ptp(misfits) < 0.02


@pytest.mark.slow
def test_mutual_links_move_the_cliff(lesson):
    figure, _ = lesson.answer_to("**Change the experiment.**")
    assert "0 short circuits. Distances on the map are off by 2%" in notebooks.says(
        figure, neighbors=22
    )
    assert ["pieces" in notebooks.says(figure, neighbors=m) for m in (6, 7)] == [True, False]
    firsts = []
    for seed in range(10):
        X, flat = manifolds.sheet(seed)
        rank, false = cdist(X, X).argsort().argsort(), manifolds.short_circuits(X, flat)
        firsts.append([rule(rank, rank.T)[false].min() for rule in (np.minimum, np.maximum)])
    assert firsts[0] == [12, 23] and np.diff(firsts).min() >= 5


@pytest.mark.slow
def test_the_students_plot_jumps_at_nine(lesson):
    lesson.answer_to("**Plot it yourself.**")
    sizes, misfits = pyplot.gca().lines[0].get_data()
    pyplot.close("all")
    misfit = dict(zip(sizes, misfits, strict=True))
    assert min(misfit, key=misfit.get) == 8 and misfit[9] > 3 * misfit[8]


def test_the_shorter_false_link_is_the_worse(lesson):
    assert "is 1.5 cm long" in lesson.says("one_false_link", reach=2.4)
    assert "is 1.0 cm long" in lesson.says("one_false_link", reach=6.4)
    sound = lesson.percents("rolled_sheet", neighbors=8)[0]
    assert lesson.percents("one_false_link", reach=2.4)[0] <= sound + 1
    assert lesson.percents("one_false_link", reach=6.4)[0] > 3 * (sound + 1)
    assert "193 points, none of them before 3.7 cm" in lesson.says("one_false_link", reach=6.4)
    dotted = drawn(lesson.figures["one_false_link"], reach=6.4)[1][0][300:]
    assert len(dotted) == 193


@pytest.mark.parametrize("seed", range(8))
def test_the_link_shortens_the_walks_to_all_points_past_halfway_around_its_loop(page, seed):
    X, flat = manifolds.sheet(seed)
    a, b = manifolds.near_middle(flat, 0), manifolds.near_middle(flat, 6.4)
    before = page.walks(X, 8)[1]
    nearer = page.add_link(before, a, b, np.linalg.norm(X[a] - X[b]))[a] < before[a]
    assert [flat[nearer, 0].min(), flat[~nearer, 0].max()] == pytest.approx([3.7, 3.7], abs=0.45)
    assert nearer.mean() > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 4))
def test_the_link_that_skips_a_turn_is_the_worse_on_other_samples(page, seed, monkeypatch):
    monkeypatch.setattr(manifolds, "sheet", partial(manifolds.sheet, seed))
    figure = explore.one_false_link(page.add_link)
    assert percents(figure, reach=6.4)[0] > 3 * percents(figure, reach=2.4)[0]


def test_the_formula_for_one_more_link_equals_a_new_search(lesson):
    X, flat = manifolds.sheet(0)
    a, b = manifolds.near_middle(flat, 0), manifolds.near_middle(flat, 6.4)
    graph = kneighbors_graph(X, 8, mode="distance").toarray()
    graph[a, b] = np.linalg.norm(X[a] - X[b])
    D = shortest_path(graph, directed=False)
    Z = lesson.namespace["coordinates"](D, 2)
    assert lesson.percents("one_false_link", reach=6.4)[0] == round(distortion(Z, flat))

    walk = manifolds.end_to_end(D, flat)
    assert list(walk[[0, -1]]) == [a, manifolds.near_middle(flat, manifolds.LENGTH)]
    links = np.maximum(graph, graph.T)[walk[:-1], walk[1:]]
    assert links.all() and links.sum() == pytest.approx(D[a, walk[-1]])


def test_the_pages_kernel_pca_is_scikit_learns_and_when_wide_is_plain_pca(lesson):
    kernel_pca, X, X_new = (lesson.namespace[name] for name in ("kernel_pca", "X_train", "X_new"))
    for model in KernelPCA(2, 0.4), decomposition.KernelPCA(2, kernel="rbf", gamma=0.5 / 0.4**2):
        Z = model.fit(X).transform(X_new)
        assert_allclose(np.abs(kernel_pca(X, X_new, 2, 0.4)), np.abs(Z), atol=1e-8)
    plain = PCA(2).fit(X).transform(X_new)
    assert_allclose(np.abs(1000 * kernel_pca(X, X_new, 2, 1000)), np.abs(plain), atol=1e-4)


def test_each_step_from_distances_to_inner_products(lesson, page):
    X = np.random.default_rng(0).normal(50, 3, (9, 4))
    P, K = X - X.mean(axis=0), -cdist(X, X, "sqeuclidean") / 2
    s = (P**2).sum(axis=1)
    assert_allclose(K, P @ P.T - s[:, None] / 2 - s / 2, atol=1e-10)
    assert_allclose([K.mean(axis=0), K.mean(axis=1)], [-s / 2 - s.mean() / 2] * 2)
    assert_allclose(K.mean(), -s.mean())
    assert_allclose(page.center(K, K), P @ P.T)
    small = lesson.namespace["K"]
    assert_allclose(page.center(small, small), np.outer([-2, -1, 3], [-2, -1, 3]))
    walked = -(page.walks(manifolds.sheet(0)[0], 8)[1] ** 2) / 2
    assert np.linalg.eigvalsh(page.center(walked, walked))[0] < -1


def threshold_error(X, y, X_new, y_new, width):
    model = decomposition.KernelPCA(1, kernel="rbf", gamma=0.5 / width**2, eigen_solver="dense")
    rule = NearestCentroid().fit(model.fit_transform(X), y)
    return 100 * np.mean(rule.predict(model.transform(X_new)) != y_new)


def test_only_a_middling_width_splits_core_from_ring(lesson):
    data = [lesson.namespace[name] for name in ("X_train", "y_train", "X_new", "y_new")]
    said = {width: lesson.percents("kernel_width", width=width)[0] for width in (0.05, 0.4, 1, 10)}
    assert said == {width: round(threshold_error(*data, width)) for width in said}
    assert said[0.4] <= 1 and min(said[0.05], said[1], said[10]) > 25
    assert KNeighborsClassifier(1).fit(*data[:2]).score(*data[2:]) > 0.98

    new = drawn(lesson.figures["kernel_width"], width=0.01)[1][1][150:]
    assert np.mean(np.linalg.norm(new - np.median(new, axis=0), axis=1) < 0.05) > 0.95
    assert lesson.percents("kernel_width", width=0.01)[1] > 95, "the markers hide each other"
    assert "one spot" not in lesson.says("kernel_width"), "that would answer the question"


@seeds(10)
def test_the_valley_of_widths_holds_on_other_samples(seed):
    rng = np.random.default_rng(seed)
    y, angle = np.tile([1, -1], 150), rng.uniform(0, 2 * np.pi, 300)
    X = ((y < 0) * [np.cos(angle), np.sin(angle)]).T + rng.normal(0, 0.15, (300, 2))
    narrow, right, wide = (
        threshold_error(X[:150], y[:150], X[150:], y[150:], width) for width in (0.05, 0.4, 1)
    )
    assert right < 2 and min(narrow, wide) > 20
    Z = KernelPCA(2, 0.01).fit(X[:150]).transform(X)
    new = Z[150:] / np.abs(Z).max(axis=0)
    assert np.mean(np.linalg.norm(new - np.median(new, axis=0), axis=1) < 0.05) > 0.9
    assert KNeighborsClassifier(1).fit(X[:150], y[:150]).score(X[150:], y[150:]) > 0.98


def test_isomap_beats_pca_on_digits_until_every_link_makes_it_pca(lesson):
    X, y = lesson.namespace["pixels"][:300], lesson.namespace["digit"][:300]
    flat = decomposition.PCA(2, svd_solver="full").fit_transform(X)
    expected = [neighbor_error(Z, y) for Z in (Isomap(n_neighbors=4).fit_transform(X), flat, X)]
    assert_allclose(lesson.percents("digit_map", neighbors=4), expected, atol=0.051)
    assert all(lesson.percents("digit_map", neighbors=m)[0] < expected[1] for m in range(3, 9))
    isomap, pca, _ = lesson.percents("digit_map", neighbors=299)
    assert isomap == pca
    assert_allclose(pdist(Isomap(n_neighbors=299).fit_transform(X)), pdist(flat), atol=1e-8)


@pytest.mark.slow
def test_the_ranking_on_new_digits(lesson):
    pca, kernel, isomap, pixels = map(float, re.findall(r"(\d+)%", lesson.printed))
    assert isomap < pca - 5 and abs(kernel - pca) < 3 and pixels < isomap / 3
    assert 0.45 < 8 / np.median(pdist(lesson.namespace["pixels"][:300])) < 0.6
    pca, isomap = re.findall(r"(\d+)%", lesson.answer_to("two numbers are too few")[1])
    assert f"PCA gets {pca}% wrong, and Isomap {isomap}%" in lesson.text
    assert int(pca) <= pixels + 1 and int(pca) < int(isomap) < 2 * int(pca)


@pytest.mark.slow
def test_isomap_wins_with_two_numbers_and_loses_with_ten_on_other_draws(lesson):
    X, y, gains = lesson.namespace["pixels"], lesson.namespace["digit"], []
    for seed in range(15):
        train, test = np.random.default_rng(seed).permutation(len(X))[:600].reshape(2, 300)
        right = []
        for model in decomposition.PCA(10, svd_solver="full"), Isomap(n_components=10):
            Z, Z_new = model.fit_transform(X[train]), model.transform(X[test])
            learners = {k: KNeighborsClassifier(1).fit(Z[:, :k], y[train]) for k in (2, 10)}
            right.append([g.score(Z_new[:, :k], y[test]) for k, g in learners.items()])
        gains.append(np.subtract(right[1], right[0]))
    for middle in np.mean, np.median:
        two, ten = middle(gains, axis=0)
        assert two > 0.05 and ten < -0.02
    assert np.mean(np.array(gains)[:, 1] < 0) > 0.8


def test_the_students_map_breaks_at_six_neighbors(lesson):
    assert "0 short circuits. Your z₁ is 0.1 cm" in lesson.says("your_isomap", neighbors=5)
    assert re.search(r"is [4-9]\.\d cm", lesson.says("your_isomap", neighbors=6))


@pytest.mark.parametrize(
    ("name", "panel"),
    [
        ("bent_wire", 1),
        ("rolled_sheet", 1),
        ("score_maps", 0),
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


def test_no_map_depends_on_the_signs_that_a_solver_picks(lesson, page):
    def flipped_component(X):
        z, X_hat = page.top_component(X)
        return -z, X_hat

    for name, flipped in [
        ("bent_wire", flipped_component),
        ("your_isomap", lambda D, k: -page.coordinates(D, k)),
    ]:
        ours, other = lesson.figures[name], getattr(explore, name)(flipped)
        slider = ours.controls[0]
        for values in ({slider.name: stop} for stop in slider.stops[::5]):
            assert_allclose(drawn(other, **values)[1][1], drawn(ours, **values)[1][1])
    Z = manifolds.sheet()[1]
    for steadied in manifolds.steady({1: Z * [-1, 1], 2: -Z, 3: Z * [1, -1]}, Z).values():
        assert_allclose(steadied, Z)


def assert_all_inside(figure):
    slider = figure.controls[0]
    for stop in slider.stops:
        _, markers = drawn(figure, **{slider.name: stop})
        for panel, points in zip(fitted_panels(figure), markers, strict=True):
            low, high = np.transpose([panel.xlim, panel.ylim])
            assert np.all((low <= points) & (points <= high)), (stop, panel.title)


@pytest.mark.slow
def test_every_point_stays_inside_its_panel(lesson):
    for figure in lesson.figures.values():
        assert_all_inside(figure)


@pytest.mark.slow
def test_each_figure_shows_what_its_experiment_returns(lesson, page):
    rings = page.X_train, page.y_train, page.X_new, page.y_new
    digits = page.pixels[:300], page.digit[:300]
    for name, *arguments in [
        ("bent_wire", lambda X: (X[:, 1], X * [0, 1])),
        ("polar_pca", page.X, page.theta, lambda X, cut: (X, X, X)),
        ("rolled_sheet", lambda X, m: page.walks(X, m + 4)),
        ("score_maps", lambda *_: {"mine": 0.25}),
        ("one_false_link", lambda D, *_: D / 2),
        ("kernel_width", *rings, lambda X, X_new, k, r: X_new**2 @ [[1, 0], [1, 1]]),
        ("digit_map", *digits, lambda X, m: page.walks(X[:, :64], m)),
    ]:
        edited = getattr(explore, name)(*arguments)
        assert percents(edited) != lesson.percents(name), name
        assert_all_inside(edited)


@pytest.mark.slow
def test_another_sample_of_the_sheet_breaks_at_another_m(lesson, page):
    figures = lesson.figures["rolled_sheet"], explore.rolled_sheet(experiment=page.walks, seed=1)
    ruined = [[percents(f, neighbors=m)[0] > 20 for m in range(8, 23)] for f in figures]
    assert ruined[0].index(True) != ruined[1].index(True)
