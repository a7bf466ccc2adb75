"""Each number and claim in lesson 02, against scikit-learn, SciPy or brute force."""

import itertools
import re

import numpy as np
import pytest
from matplotlib.lines import Line2D
from scipy.linalg import sqrtm
from scipy.spatial.distance import cdist, pdist
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from lfd_aides import Center, Normalize, Whiten, datasets
from lfd_aides.explore import whitening as explore
from tests.support.notebooks import canvas, lesson, percents, with_lesson

pytestmark = with_lesson("02")
STEPS = "nothing", "center", "normalize", "whiten"
GAP = "is x₁ above x₂?"


@pytest.fixture(scope="module")
def page():
    return lesson("02")


def drawn(figure, **values):
    """The sentence, and the points of each line or set of markers in the order of drawing."""
    with canvas(figure).drawn(figure.state(values)) as (sentence, artists):
        return sentence, [a.get_xydata() for a in artists if isinstance(a, Line2D)]


def cov(X):
    return np.cov(X.T, bias=True)


def test_the_clerks_disagree_until_they_whiten(page):
    first, second, *whitened = page.printed.splitlines()[:4]
    assert (first, second) == ("['approve']", "['deny']")
    assert whitened[0] == whitened[1]
    assert np.corrcoef(page.namespace["with_total"][:4].T)[0, 1] > 0.95
    assert np.allclose(cov(page.namespace["Z"]), np.eye(2))


def test_the_root_on_the_page_is_the_symmetric_one(page):
    X, _ = datasets.load_penguins()
    root = page.namespace["inverse_root"](cov(X))
    assert np.allclose(root, np.linalg.inv(sqrtm(cov(X))))
    assert np.allclose(root, Whiten().fit(X).inverse_root_)


@pytest.mark.parametrize(("correlation", "sigma_2"), [(0.9, 1.5), (-0.95, 0.25), (0.3, 1)])
def test_each_stage_is_the_packages_transform_fitted_without_the_star(page, correlation, sigma_2):
    def cloud(stage):
        values = {"stage": stage, "correlation": correlation, "sigma_2": sigma_2}
        return drawn(page.figures["three_steps"], **values)

    X, ellipse, star, _ = cloud(0)[1]
    ellipse = ellipse[~np.isnan(ellipse[:, 0])]
    assert np.allclose(X.std(axis=0), [0.5, sigma_2])
    assert np.isclose(np.corrcoef(X.T)[0, 1], correlation)
    assert np.allclose(np.abs(Normalize().fit(X).transform(star)), 0.6)
    assert np.allclose(np.linalg.norm(Whiten().fit(X).transform(ellipse), axis=1), 2)
    for stage, step in enumerate([Center(), Normalize(), Whiten()], start=1):
        sentence, (Z, _, z, mean) = cloud(stage)
        assert np.allclose(Z, step.fit_transform(X)) and np.allclose(z, step.transform(star))
        assert np.allclose(mean, 0)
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
        drawn(page.figures["three_steps"], stage=stage, correlation=0)[1][0] for stage in (2, 3)
    )
    assert np.allclose(normalized, whitened)


@pytest.mark.parametrize("seed", range(3))
def test_the_table_of_what_each_step_undoes(page, seed):
    figure = explore.distortions(seed)
    for distortion in "shift", "rescale", "shear":
        kept = [" 0 of 400" in drawn(figure, distortion=distortion, step=step)[0] for step in STEPS]
        row = " | ".join("yes" if all_kept else "no" for all_kept in kept)
        assert f"| {distortion} | {row} |" in page.text


def test_whitening_only_turns_a_shear_and_centering_never_changes_a_decision(page):
    figure = page.figures["distortions"]
    plain = pdist(np.vstack(drawn(figure, amount=0, step="whiten")[1][4:]))
    for amount in 0.05, 0.5, 1:
        sentence, lines = drawn(figure, amount=amount, step="whiten")
        assert "only turned" in sentence and np.allclose(pdist(np.vstack(lines[4:])), plain)
        raw, centered = (page.says("distortions", amount=amount, step=s) for s in STEPS[:2])
        assert raw.split(", and ")[-1] == centered.split(", and ")[-1]
    assert "only shifted" in page.says("distortions", distortion="shift", step="nothing")
    assert "just as without" in page.says("distortions", distortion="rescale", step="normalize")
    assert "out of shape" in page.says("distortions", distortion="shear", step="normalize")


def test_the_changed_share_matches_scikit_learn_on_fresh_points(page):
    def decide(amount):
        _, (_, plus, minus, *_) = drawn(page.figures["distortions"], amount=amount)
        X, y = np.vstack([plus, minus]), np.repeat([1, -1], 8)
        new = np.random.default_rng(1).uniform(-1.3, 1.3, (5000, 2)) @ [[1, 2 * amount], [0, 1]]
        scale = StandardScaler().fit(X).transform
        return KNeighborsClassifier(1).fit(scale(X), y).predict(scale(new))

    changed = int(re.search(r"(\d+) of 400", page.says("distortions"))[1])
    assert changed / 400 == pytest.approx(np.mean(decide(0) != decide(1)), abs=0.06)


@pytest.mark.parametrize("seed", range(3))
def test_whitening_amplifies_the_thin_direction_for_better_or_worse(seed):
    figure = explore.thermometers(seed)
    normalized, whitened = percents(figure, noise=0.01)
    assert normalized < 2 and 4 < whitened < 6.5
    assert abs(percents(figure, noise=0.05)[1] - whitened) < 0.5
    before = percents(figure)
    assert before[0] - normalized > before[1] - whitened
    assert percents(figure, noise=0.01, d=8)[1] > 20
    normalized, whitened = percents(figure, noise=0.01, question=GAP)
    assert normalized > 47 and whitened < 10


def test_the_thermometers_errors_match_a_plain_simulation(page):
    rng, errors = np.random.default_rng(1), []
    for _ in range(100):
        temperature = rng.uniform(-3, 3, 240)
        X, y = temperature[:, None] + rng.normal(0, 0.1, (240, 4)), temperature > 0
        for metric, scale in (
            ("seuclidean", {"V": X[:40].var(axis=0)}),
            ("mahalanobis", {"VI": np.linalg.inv(cov(X[:40]))}),
        ):
            errors.append(np.mean(y[cdist(X[40:], X[:40], metric, **scale).argmin(1)] != y[40:]))
    expected = 100 * np.reshape(errors, (-1, 2)).mean(axis=0)
    assert page.percents("thermometers", noise=0.1, d=4) == pytest.approx(expected, abs=2)


def test_on_real_loans_only_whitening_ends_the_disagreement(page):
    counts = [int(n) for n in re.findall(r"^\w+\(\) (\d+)$", page.printed, re.M)]
    assert min(counts[:2]) > 20 and counts[2] == 0
    assert len(page.namespace["loans"]) == 4039


def test_whitening_is_level_on_penguins_and_worse_on_wine(page):
    errors = np.array(re.findall(r"\(\) +([\d.]+)%", page.printed), dtype=float).reshape(2, 3)
    assert np.all(errors[:, 0] > 2 * errors[:, 1:].max(axis=1))
    assert abs(errors[0, 2] - errors[0, 1]) < 0.5 and errors[1, 2] > errors[1, 1] + 2

    X, y = datasets.load_wine()
    Z = Normalize().fit_transform(X)
    along = Z @ np.linalg.eigh(cov(Z))[1]
    between = np.array([along[y == label].mean(axis=0) for label in y]).var(axis=0)
    explained = between / along.var(axis=0)
    assert explained[-2:].min() > 0.6 and explained[:-2].max() < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_refitting_hides_on_a_typical_batch_and_ruins_an_unusual_one(page, seed):
    species = page.namespace["species"]
    figure = explore.new_batch(page.namespace["lengths"], species, seed)
    assert round(40 * np.mean(species == "Gentoo")) == 14
    assert percents(figure) == pytest.approx(percents(figure, source="the training birds"), abs=3)
    assert 62 < percents(figure, count=40)[0] < 72
    assert percents(figure, count=40, source="the training birds")[0] < 5
    assert np.allclose(drawn(figure, count=40)[1][2].mean(axis=0), 0)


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
    assert round(errors[1]) == 12
    variances = np.linalg.eigvalsh(cov(X[:1000]))
    assert variances[0] > 10 * 0.00001 and variances[-1] < 100 / 5 and np.mean(variances > 1) < 0.15


@pytest.mark.parametrize("seed", range(2))
def test_no_epsilon_clearly_beats_raw_pixels(page, seed):
    figure = explore.soft_whitening(page.namespace["digits"], page.namespace["labels"], seed)
    cost = {e: np.subtract(*percents(figure, epsilon=e)) for e in figure.controls[0].stops}
    assert percents(figure)[0] > 50 and 2 < cost[1] < 7
    assert abs(cost[100]) < 1 and min(cost.values()) > -1


def test_every_turn_is_white_and_the_move_is_the_derived_cosine(page):
    figure = page.figures["many_roots"]
    for angle in range(-180, 181, 30):
        _, (links, Z, here) = drawn(figure, angle=angle)
        Sigma = cov(links[::3])
        derived = 2 + np.trace(Sigma) - 2 * np.cos(np.radians(angle)) * np.trace(sqrtm(Sigma))
        assert np.allclose(cov(Z), np.eye(2)) and np.isclose(here[0, 1], derived)


def test_the_students_function_draws_the_last_figure(page):
    assert "1.00 and 1.00, and the covariance is 0.00" in page.says("your_whitener")
    normalizer = explore.your_whitener(lambda X, new: (new - X.mean(axis=0)) / X.std(axis=0))
    assert "covariance is −0.50" in drawn(normalizer, correlation=-0.5)[0]
    assert "outside the picture: 120" in drawn(explore.your_whitener(lambda X, new: new + 9))[0]
    assert "outside" not in page.says("your_whitener")
    assert "waiting" in drawn(explore.your_whitener(lambda X, new: None))[0]


def test_no_point_leaves_its_panel(page):
    for figure in [*page.figures.values(), explore.three_steps([-0.7, 0.7])]:
        stops = [
            c.stops if len(c.stops) < 5 else (c.stops[0], c.stops[-1]) for c in figure.controls
        ]
        for corner in itertools.product(*stops):
            values = {c.name: stop for c, stop in zip(figure.controls, corner, strict=True)}
            with canvas(figure).drawn(figure.state(values)) as (_, artists):
                for line in (artist for artist in artists if isinstance(artist, Line2D)):
                    low, high = np.sort(line.axes.viewLim.get_points(), axis=0)
                    points = line.get_xydata()
                    assert not np.any((points < low) | (points > high)), (figure, values)


def test_unsuitable_data_is_refused_with_a_cure():
    for point in (0, 3), (0.1, 0.2, 0.3), (np.nan, 0):
        with pytest.raises(ValueError, match="Give two numbers"):
            explore.three_steps(point)
    with pytest.raises(ValueError, match="Give two columns"):
        explore.new_batch(*datasets.load_penguins())
    with pytest.raises(ValueError, match="256 pixels"):
        explore.soft_whitening(*datasets.load_wine())
