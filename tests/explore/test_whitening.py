"""Each number and claim in lesson 02, against scikit-learn, SciPy or brute force."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.lines import Line2D
from scipy.linalg import sqrtm
from scipy.spatial.distance import cdist, pdist
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from lfd_aides import Center, Normalize, Whiten, datasets
from lfd_aides.explore import whitening as explore
from tests.support.notebooks import canvas, lesson, percents, says, with_lesson

pytestmark = with_lesson("02")
STEPS = "nothing", "center", "normalize", "whiten"
GAP = "is x₁ above x₂?"
OTHER_SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2))]


@pytest.fixture(scope="module")
def page():
    return lesson("02")


def drawn(figure, **values):
    """The sentence, and the points of each line or set of markers, less the grid, as drawn."""
    with canvas(figure).drawn(figure.state(values)) as (sentence, artists):
        return sentence, [a.get_xydata() for a in artists if isinstance(a, Line2D) and a.zorder]


def cloud_in(figure, **values):
    """The inputs and the star of `three_steps`, the paths that it marks, and its texts."""
    with canvas(figure).drawn(figure.state(values)) as (_, artists):
        lines = [a for a in artists if isinstance(a, Line2D)]
        Z = next(a for a in lines if a.get_marker() == "o").get_xydata()
        star = next(a for a in lines if a.get_marker() == "*").get_xydata()
        paths = [a.get_xydata() for a in lines if a.get_markevery()]
        return Z, star, paths, [a.get_text() for a in artists if hasattr(a, "get_text")]


def shuffled(seed, X, y):
    order = np.random.default_rng(seed).permutation(len(X))
    return X[order], y[order]


def cov(X):
    return np.cov(X.T, bias=True)


def assert_inside(figure, every_stop=False):
    stops = [
        c.stops if len(c.stops) < 5 or every_stop else (c.stops[0], c.stops[-1])
        for c in figure.controls
    ]
    for setting in itertools.product(*stops):
        values = {c.name: stop for c, stop in zip(figure.controls, setting, strict=True)}
        with canvas(figure).drawn(figure.state(values)) as (sentence, _):
            assert not re.search(r"\b(nan|inf|waiting)\b", sentence)
            for ax in canvas(figure).axes:
                low, high = np.sort(ax.viewLim.get_points(), axis=0)
                for points in (
                    a.get_xydata()
                    for a in ax.lines
                    if a.get_transform() is ax.transData and a.zorder > 0
                ):
                    assert not np.any((points < low) | (points > high)), (figure, values)


def test_the_clerks_disagree_until_they_whiten(page):
    first, second, verdicts = map(page.namespace.get, ["clerk_1", "clerk_2", "verdicts"])
    assert np.array_equal(second, first.cumsum(axis=1))
    for a, b in zip(first, second, strict=True):
        assert f"| {a[0]}, {a[1]} | {b[0]}, {b[1]} |" in page.text
    for ledger, nearest, verdict in (first, 0, "approve"), (second, 3, "deny"):
        (gaps,) = cdist(ledger[4:], ledger[:4], "seuclidean", V=ledger[:4].var(axis=0))
        assert " | ".join(f"{gap:.2f}" for gap in gaps) in page.text.replace("*", "")
        assert gaps.argmin() == nearest and verdicts[nearest] == verdict
        (gaps,) = cdist(ledger[4:], ledger[:4], "mahalanobis", VI=np.linalg.inv(cov(ledger[:4])))
        assert verdicts[gaps.argmin()] == "approve" and page.printed.count(str(gaps.round(2))) == 2
    assert "rows I? True" in page.printed


def test_the_root_on_the_page_is_the_symmetric_one(page):
    X, _ = datasets.load_penguins()
    root = page.namespace["inverse_root"](cov(X))
    assert np.allclose(root, np.linalg.inv(sqrtm(cov(X))))
    assert np.allclose(root, Whiten().fit(X).inverse_root_)


@pytest.mark.parametrize(("correlation", "sigma_2"), [(0.9, 1.5), (-0.95, 0.25), (0.3, 1)])
def test_each_stage_is_the_packages_transform_fitted_without_the_star(page, correlation, sigma_2):
    figure, shape = page.figures["three_steps"], {"correlation": correlation, "sigma_2": sigma_2}
    X, star, *_ = cloud_in(figure, **shape)
    with canvas(figure).drawn(figure.state(shape)):
        ellipse = canvas(figure).axes[0].patches[-1].get_path().vertices
    assert np.allclose(X.std(axis=0), [0.5, sigma_2])
    assert np.isclose(np.corrcoef(X.T)[0, 1], correlation)
    assert np.allclose(np.abs(Normalize().fit(X).transform(star)), 0.6)
    assert np.allclose(np.linalg.norm(Whiten().fit(X).transform(ellipse), axis=1), 2)
    for stage, step in enumerate([Center(), Normalize(), Whiten()], start=1):
        sentence = says(figure, stage=stage, **shape)
        Z, z, paths, _ = cloud_in(figure, stage=stage, **shape)
        assert np.allclose(Z, step.fit_transform(X)) and np.allclose(z, step.transform(star))
        starts, ends = np.array(paths)[:, 0], np.array(paths)[:, -1]
        assert np.allclose(starts, [*X[::40], *star]) and np.allclose(ends, step.transform(starts))
        said = np.array(re.findall(r"-?\d\.\d+", sentence.replace("−", "-")), dtype=float)
        expected = [0, 0, *np.diag(cov(Z)), cov(Z)[0, 1], np.linalg.norm(z)]
        assert np.allclose(said, expected, atol=0.0051)


def test_the_numbers_quoted_from_the_cloud(page):
    for number, values in {
        "0.90": {"stage": 2},
        "0.849": {"stage": 2},
        "2.683": {"stage": 3},
        "0.616": {"stage": 3, "correlation": -0.9},
    }.items():
        assert number in page.says("three_steps", **values) and number in page.text
    normalized, whitened = (
        cloud_in(page.figures["three_steps"], stage=stage, correlation=0)[0] for stage in (2, 3)
    )
    assert np.allclose(normalized, whitened)


def test_the_cloud_glides_and_the_lesson_also_opens_on_it_whitened(page):
    figure = page.figures["three_steps"]
    assert np.linalg.norm(np.diff(cloud_in(figure, stage=3)[2], axis=1), axis=2).max() < 0.25
    assert page.says("three_steps_again") == says(figure, **figure.presets["Whitened"])


def test_the_star_goes_against_the_trend_of_120_inputs(page):
    X, (star,), *_ = cloud_in(page.figures["three_steps"])
    assert len(X) == 120 and list(np.sign(star - X.mean(axis=0))) == [-1, 1]


def test_the_table_of_what_each_step_undoes(page):
    figure = page.figures["distortions"]
    for distortion in "shift", "rescale", "shear":
        kept = [" 0 of 400" in says(figure, amount=1, distortion=distortion, step=s) for s in STEPS]
        row = " | ".join("yes" if all_kept else "no" for all_kept in kept)
        assert f"| {distortion} | {row} |" in page.text


@pytest.mark.parametrize("seed", range(3))
def test_that_table_holds_for_other_examples(page, seed):
    plain, y = np.random.default_rng(seed).uniform(-1.3, 1.3, (416, 2)), np.resize([1, -1], 16)

    def decisions(X, step):
        Phi = step.fit(X[:16]).transform if step else np.array
        return page.namespace["decide"](Phi, X[:16], y, X[16:])

    written = {
        "shift": plain + [0, 2],
        "rescale": plain * [1, 3],
        "shear": plain @ [[1, 2], [0, 1]],
    }
    for distortion, X in written.items():
        steps = None, Center(), Normalize(), Whiten()
        kept = [np.array_equal(decisions(X, step), decisions(plain, step)) for step in steps]
        assert f"| {distortion} | {' | '.join(np.where(kept, 'yes', 'no'))} |" in page.text


def test_whitening_only_turns_a_shear_and_centering_never_changes_a_decision(page):
    figure = page.figures["distortions"]
    plain = pdist(np.vstack(drawn(figure, amount=0, step="whiten")[1][10:12]))
    for amount in 0.05, 0.5, 1:
        sentence, lines = drawn(figure, amount=amount, step="whiten")
        assert "only turned" in sentence and np.allclose(pdist(np.vstack(lines[10:12])), plain)
        raw, centered = (page.says("distortions", amount=amount, step=s) for s in STEPS[:2])
        assert raw.split(", and ")[-1] == centered.split(", and ")[-1]
    assert "only shifted" in says(figure, amount=1, distortion="shift", step="nothing")
    assert "just as without" in says(figure, amount=1, distortion="rescale", step="normalize")
    assert "out of shape" in says(figure, amount=1, distortion="shear", step="normalize")


def test_the_changed_share_matches_scikit_learn_on_fresh_points(page):
    def decide(amount):
        _, (_, _, plus, minus, *_) = drawn(
            page.figures["distortions"], amount=amount, step="nothing"
        )
        X, y = np.vstack([plus, minus]), np.repeat([1, -1], 8)
        new = np.random.default_rng(1).uniform(-1.3, 1.3, (5000, 2)) @ [[1, 2 * amount], [0, 1]]
        scale = StandardScaler().fit(X).transform
        return KNeighborsClassifier(1).fit(scale(X), y).predict(scale(new))

    sentence, (*_, marked) = drawn(page.figures["distortions"], amount=1, step="normalize")
    assert len(marked) == 99 and "99 of 400" in sentence and "99 decisions change" in page.text
    assert pytest.approx(np.mean(decide(0) != decide(1)), abs=0.06) == 99 / 400


def test_the_numbers_quoted_from_the_thermometers(page):
    assert abs(np.subtract(*page.percents("thermometers"))) < 1.5
    for values in {}, {"d": 8}, {"question": GAP}:
        errors = page.percents("thermometers", noise=0.01, **values)
        assert all(f" {error}%" in page.text for error in errors)
    stalled = [page.percents("thermometers", noise=noise)[1] for noise in (0.1, 0.01)]
    assert np.ptp(stalled) < 0.5


@pytest.mark.slow
def test_ten_times_the_examples_do_not_make_up_for_whitening(page):
    changed, _ = page.answer_to("**Change the experiment.**")
    before, after = (percents(f, noise=0.01, d=8) for f in (page.figures["thermometers"], changed))
    assert all(f"{old}% to {new}%" in page.text for old, new in zip(before, after, strict=True))
    assert_inside(changed)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("d", "question", "normalized", "whitened"),
    [(2, "is it above 0 °C?", 1.4, 5.6), (8, "is it above 0 °C?", 1.3, 22.5), (2, GAP, 49.1, 6.7)],
)
def test_the_thermometers_on_other_seeds_in_the_mean_and_the_median(
    d, question, normalized, whitened
):
    rng, errors = np.random.default_rng(1), []
    for _ in range(200):
        temperature = rng.uniform(-3, 3, 140)
        X = temperature[:, None] + rng.normal(0, 0.01, (140, d))
        y = X[:, 0] > X[:, 1] if question == GAP else temperature > 0
        for metric, scale in (
            ("euclidean", {}),
            ("seuclidean", {"V": X[:40].var(axis=0)}),
            ("mahalanobis", {"VI": np.linalg.inv(cov(X[:40]))}),
        ):
            errors.append(np.mean(y[cdist(X[40:], X[:40], metric, **scale).argmin(1)] != y[40:]))
    for average in np.mean, np.median:
        found = 100 * average(np.reshape(errors, (-1, 3)), axis=0)
        assert found == pytest.approx([normalized, normalized, whitened], abs=1.5)


def test_on_real_loans_only_whitening_ends_the_disagreement(page):
    counts, errors = np.array(re.findall(r"on +(\d+), .* (\d+)%", page.printed), dtype=int).T
    assert min(counts[:2]) > 20 and counts[2] == 0
    assert errors.min() > int(re.search(r"everyone errs on (\d+)", page.printed)[1]) + 5
    assert len(page.namespace["loans"]) == 4039


def test_no_species_is_round_once_the_penguins_are_whitened(page):
    Z, species = Whiten().fit_transform(page.namespace["lengths"]), page.namespace["species"]
    for name in np.unique(species):
        short, long = np.sqrt(np.linalg.eigvalsh(cov(Z[species == name])))
        assert long > 1.2 * short


def test_whitening_is_level_on_penguins_and_worse_on_wine(page):
    errors = np.array(re.findall(r"\(\) +error +([\d.]+)%", page.printed), dtype=float).reshape(
        2, 3
    )
    assert np.all(errors[:, 0] > 2 * errors[:, 1:].max(axis=1))
    assert abs(errors[0, 2] - errors[0, 1]) < 0.5 and errors[1, 2] > errors[1, 1] + 2

    X, y = datasets.load_wine()
    Z = Normalize().fit_transform(X)
    along = Z @ np.linalg.eigh(cov(Z))[1]
    between = np.array([along[y == label].mean(axis=0) for label in y]).var(axis=0)
    explained = between / along.var(axis=0)
    assert explained[-2:].min() > 0.6 and explained[:-2].max() < 0.1


@pytest.mark.parametrize("seed", OTHER_SEEDS)
def test_refitting_hides_on_a_typical_batch_and_ruins_an_unusual_one(page, seed):
    lengths, species = page.namespace["lengths"], page.namespace["species"]
    figure = page.figures["new_batch"]
    if seed:
        figure = explore.new_batch(*shuffled(seed, lengths, species), page.namespace["name_batch"])
    assert round(40 * np.mean(species == "Gentoo")) == 14
    assert percents(figure) == pytest.approx(percents(figure, source="the training birds"), abs=3)
    assert 62 < percents(figure, count=40)[0] < 72
    assert percents(figure, count=40, source="the training birds")[0] < 5
    assert np.allclose(drawn(figure, count=40)[1][6].mean(axis=0), 0)


def test_the_third_clerk_is_refused(page):
    assert "singular" in page.printed and "linear combination" in page.printed


def test_soft_whitening_matches_the_formula_on_the_page(page):
    rows = np.random.default_rng(0).permutation(5000)[:2000]
    X, y = page.namespace["digits"][rows], page.namespace["labels"][rows]
    root = page.namespace["inverse_root"](cov(X[:1000]) + 0.01 * np.eye(256))
    errors = [
        100 - 100 * KNeighborsClassifier(1).fit(Z[:1000], y[:1000]).score(Z[1000:], y[1000:])
        for Z in (X @ root, X)
    ]
    assert page.percents("soft_whitening", epsilon=0.01) == pytest.approx(errors)
    full, raw = page.percents("soft_whitening", epsilon=1e-5)
    assert f"{full}% of the digits, against {raw}%" in page.text
    variances = np.linalg.eigvalsh(cov(X[:1000]))
    assert variances[0] > 10 * 0.00001 and variances[-1] < 100 / 5 and np.mean(variances > 1) < 0.15


@pytest.mark.parametrize("seed", OTHER_SEEDS)
def test_no_epsilon_clearly_beats_raw_pixels(page, seed):
    data = page.namespace["digits"], page.namespace["labels"]
    figure = page.figures["soft_whitening"]
    if seed:
        figure = explore.soft_whitening(*shuffled(seed, *data), page.namespace["name_digits"])
    cost = {e: np.subtract(*percents(figure, epsilon=e)) for e in figure.controls[0].stops}
    assert percents(figure, epsilon=1e-5)[0] > 50 and 2 < cost[1] < 7
    assert abs(cost[100]) < 1 and min(cost.values()) > -1


def test_every_turn_is_white_and_the_move_is_the_derived_cosine(page):
    figure = page.figures["many_roots"]
    for angle in range(-180, 181, 30):
        sentence, (links, Z, *_) = drawn(figure, angle=angle)
        Sigma = cov(links[::3])
        derived = 2 + np.trace(Sigma) - 2 * np.cos(np.radians(angle)) * np.trace(sqrtm(Sigma))
        assert np.allclose(cov(Z), np.eye(2)) and f"move is {derived:.2f}" in sentence


def test_unturned_only_the_points_on_the_eigenvectors_keep_their_direction(page):
    sentence, (links, Z, X, ringed, *_) = drawn(page.figures["many_roots"], angle=0)
    lengths = np.linalg.norm(X, axis=1)
    on_axes = np.isclose(np.abs(X @ np.linalg.eigh(cov(X))[1]).max(axis=1), lengths)
    swing = (X[:, 0] * Z[:, 1] - X[:, 1] * Z[:, 0]) / lengths / np.linalg.norm(Z, axis=1)
    assert np.array_equal(ringed, X[on_axes]) and "4 points (ringed)" in sentence
    assert len(X) == 20 and np.sum(swing > 0.1) == np.sum(swing < -0.1) == 8
    assert np.all(np.abs(ringed).min(axis=1) > 0.3 * lengths[on_axes]), "far from z₁ and z₂"
    assert "no points keep" in page.says("many_roots")


def test_the_students_function_draws_the_last_figure(page):
    assert "1.00 and 1.00, the covariance 0.00" in page.says("your_whitener")
    normalizer = explore.your_whitener(lambda X, new: (new - X.mean(axis=0)) / X.std(axis=0))
    assert "covariance −0.50" in drawn(normalizer, correlation=-0.5)[0]
    assert "outside the picture: 120" in drawn(explore.your_whitener(lambda X, new: new + 9))[0]
    assert "outside" not in page.says("your_whitener")
    assert "waiting" in drawn(explore.your_whitener(lambda X, new: None))[0]


@pytest.mark.slow
def test_no_point_leaves_its_panel(page):
    for figure in [*page.figures.values(), explore.three_steps([-0.7, 0.7])]:
        assert_inside(figure)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scale", "offset", "rows"),
    [([1, 1], 0, 342), ([1e-6, 1e-7], 0, 40), ([1e3, -1e-2], 1e8, 342), ([1, 1e-3], -2000, 3)],
)
def test_three_steps_fits_and_names_any_two_columns(scale, offset, rows):
    X = datasets.load_penguins(["flipper_length_mm", "body_mass_g"])[0][:rows] * scale + offset
    figure = explore.three_steps(X=pd.DataFrame(X, columns=["wing", "mass"]))
    assert (figure.panels[0].xlabel, figure.panels[0].ylabel) == ("z₁, from wing", "z₂, from mass")
    assert_inside(figure, every_stop=True)
    assert np.ptp(cloud_in(figure)[0], axis=0).max() > 3, "the raw cloud is too small to see"
    for stage, step in enumerate([Center(), Normalize(), Whiten()], start=1):
        points, _, _, texts = cloud_in(figure, stage=stage)
        a, b, c, d = (float(t.replace(",", "").replace("−", "-")) for t in texts[-4:])
        Z = step.fit_transform(X)
        assert np.allclose(points / points.std(), Z / Z.std(), atol=1e-6)
        assert np.allclose([a, b, c, d], cov(Z).flat, rtol=1e-3, atol=1e-7 * (stage == 3))


@pytest.mark.slow
def test_each_figure_follows_its_edited_experiment(page):
    stubborn = explore.distortions(experiment=lambda Phi, X, y, X_new: np.ones(len(X_new)))
    assert " 0 of 400" in says(stubborn, amount=1, step="nothing")

    def one_column(rng, noise, d, question):
        return {"averaged": noise / 4}, {"averaged": rng.uniform(-3, 3, (9, 1))}, np.ones(9)

    figure = explore.thermometers(experiment=one_column)
    assert "25.0% averaged" in says(figure) and figure.panels[0].title == "Averaged"
    assert_inside(figure)

    def all_gentoo(X, y, X_new, refit):
        return X, X_new, ["Gentoo"] * len(X_new)

    figure = explore.new_batch(page.namespace["lengths"], page.namespace["species"], all_gentoo)
    assert percents(figure, count=10) == [75]
    assert_inside(figure)


def test_a_broken_experiment_is_named():
    def thermometer_trial(rng, noise, d, question):
        return {"a": np.nan}, {"a": [[1]]}, [1]

    assert "shape (400,)" in says(explore.distortions(experiment=lambda *_: [1, 1]))
    with pytest.raises(ValueError, match="thermometer_trial.*not a finite number"):
        explore.thermometers(thermometer_trial)


def test_an_unsuitable_table_is_refused_with_a_cure():
    X, _ = datasets.load_penguins()
    for arguments, cure in [
        ({"new_point": X[:, :2]}, r"three_steps\(X="),
        ({"X": X}, "with 2 columns"),
        ({"X": X[:2, :2]}, "at least 3 rows"),
        ({"X": X[:, [0, 0]]}, "linear combination"),
        ({"X": X[:, :2], "names": ["one"]}, "a name for each"),
    ]:
        with pytest.raises(ValueError, match=cure):
            explore.three_steps(**arguments)


def test_a_dragged_cloud_is_whitened_until_it_lies_on_a_line():
    figure = explore.small_cloud().ask(explore.QUESTIONS["nearly_a_line"])
    thin, flat = (figure.presets[name]["cloud"] for name in ("Nearly in line", "In line"))
    start = figure.values(figure.state())
    for cloud in start["cloud"], thin, start["cloud"][:3]:
        gap = start["new"][0] - np.mean(cloud, axis=0)
        far = np.sqrt(gap @ np.linalg.inv(np.cov(cloud, rowvar=False, bias=True)) @ gap)
        assert f"{far:.2f} after whitening" in says(figure, cloud=cloud)
    before, after = re.search(
        r"is (\S+) from the mean, and (\S+)", says(figure, cloud=thin)
    ).groups()
    assert f"{before} from the mean, and ends {after} away" in lesson("02").text
    for cloud in flat, start["cloud"][:2], [[1, 1]]:
        assert "lie on a line" in says(figure, cloud=cloud)
    assert figure.settles(figure.state({"cloud": 0.9 * thin}))
    for untrue in {"cloud": flat}, {"cloud": thin, "new": [[1, 0.5]]}:
        assert not figure.settles(figure.state(untrue))
    assert not figure.settles(figure.state({"new": [[3, 3]]}))
