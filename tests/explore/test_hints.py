"""Lesson 07: each claim in the prose, and each figure's numbers against an independent fit."""

import re

import numpy as np
import pytest
from matplotlib.lines import Line2D
from numpy.polynomial import Legendre
from pytest import approx
from scipy import ndimage
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier

from lfd_aides import NearestNeighbor, hints
from lfd_aides.explore import hints as explore
from lfd_aides.explore.hints import experiments
from tests.support.notebooks import Lesson, canvas, lesson, with_lesson

pytestmark = with_lesson("07")
LINE = np.linspace(-1, 1, 201)


@pytest.fixture(scope="module")
def page():
    return lesson("07")


def errors(page, figure, **values):
    """The numbers with three or more decimals, less λ."""
    sentence = re.sub(r"λ = [\d.]+", "", page.says(figure, **values))
    return [float(n) for n in re.findall(r"\d+\.\d{3,}", sentence)]


def printed(page, pattern):
    return [float(n) for n in re.findall(pattern, page.printed)]


def turned(X, degrees):
    options = {"reshape": False, "order": 1, "mode": "grid-constant", "cval": -1}
    return ndimage.rotate(X.reshape(-1, 16, 16), degrees, (1, 2), **options).reshape(-1, 256)


def test_the_hint_raises_e_in_and_is_worth_over_twice_the_data(page):
    stops = page.figures["symmetry"].controls[0].stops
    E_in, E_hint, _, median, _ = np.transpose([errors(page, "symmetry", lam=lam) for lam in stops])
    assert np.all(np.diff(E_in) >= 0) and np.all(np.diff(E_hint) <= 0) and E_in[-1] > E_in[0]
    assert median[0] > 1 and median[-1] == approx(0.02, abs=0.005)
    assert errors(page, "symmetry", N=30)[3] > median[-1] > errors(page, "symmetry", N=40)[3]
    weights = re.search(r"λ = 100:(.*)", page.printed)[1].split()
    assert weights[1::2] == ["0.00"] * 4


def test_the_curve_figures_agree_with_plain_polynomial_fits(page):
    def error(x, y, tilt):
        f = np.cos(1.5 * np.pi * LINE) + tilt * LINE
        return np.mean((Legendre.fit(x, y, 8)(LINE) - f) ** 2)

    x, y = page.namespace["x"][:15], page.namespace["y"][:15]
    assert errors(page, "symmetry")[2] == approx(error(x, y, 0), abs=0.001)
    trials = experiments.Trials(20)
    sets = list(zip(trials.x, trials.y @ [1, 0.3], strict=True))
    copies = np.median([error(np.r_[x, -x], np.r_[y, y], 0.3) for x, y in sets])
    plain = np.median([error(x, y, 0.3) for x, y in sets])
    hint, *_, said_copies, said_plain = errors(page, "hint_and_rivals", lam=100, tilt=0.3, N=20)
    assert [hint, said_copies, said_plain] == approx([copies, copies, plain], abs=0.001)


def test_copies_hold_a_hint_error_and_mirrored_ones_are_a_hard_constraint(page):
    h, moved, y = np.random.default_rng(0).normal(size=(3, 50))
    both = ((h - y) ** 2 + (moved - y) ** 2) / 2
    assert both == approx(((h + moved) / 2 - y) ** 2 + (h - moved) ** 2 / 4)
    assert np.allclose(page.namespace["w_copies"], page.namespace["w_hard"])


def test_weight_decay_gets_most_of_the_way_and_a_tilt_sets_a_floor(page):
    hint, decay, best_hint, best_decay, _, plain = errors(page, "hint_and_rivals", lam=100)
    assert [hint, best_hint, best_decay] == approx([0.02, 0.02, 0.04], abs=0.005)
    assert decay == approx(np.mean(np.cos(1.5 * np.pi * LINE) ** 2), abs=0.01) and plain > 1
    few, many = (errors(page, "hint_and_rivals", lam=100, tilt=0.5, N=N) for N in (15, 40))
    assert few[0] < few[-1] and many[0] > 3 * many[-1]
    assert min(few[0], many[0]) > 0.5**2 / 3 == approx(0.083, abs=0.0005)


def assert_turns_help_and_then_hurt(page):
    error, _, swapped = np.transpose(
        [page.percents("turned_copies", angle=angle) for angle in (0, 10, 30, 60, 90, 170, 180)]
    )
    assert error[0] == approx(15, abs=2) and error[0] - error[1] == approx(3, abs=1.5)
    assert error[2] == approx(error[0], abs=2) and error[3] > error[0] + 2
    assert swapped[4] < 2 and swapped[5] > 20 and swapped[6] < swapped[5]


def assert_true_hints_help_in_moderation(page):
    hinted, plain, decayed = page.percents("virtual_digits", lam=1)
    assert plain - hinted > 3 and plain - decayed > 0.4 * (plain - hinted)
    assert page.percents("virtual_digits", lam=1, hint="shift 1 pixel")[0] < plain - 3
    assert page.percents("virtual_digits", lam=100, hint="shift 1 pixel")[0] > plain + 5
    assert page.percents("virtual_digits", lam=1, hint="half turn")[0] > plain + 5


def assert_the_policy_is_kept_at_no_cost(page):
    assert page.percents("credit_policy")[1] == approx(33, abs=10)
    _, punished, by_decay = page.percents("credit_policy", lam=10_000)
    assert punished < 0.5 and by_decay > 8
    hinted, decayed = errors(page, "credit_policy", lam=10_000)
    assert hinted > errors(page, "credit_policy")[0] + 0.01 and decayed == approx(hinted, abs=0.02)


@pytest.mark.parametrize(
    ("name", "data", "claims"),
    [
        ("turned_copies", ("digits", "labels"), assert_turns_help_and_then_hurt),
        ("virtual_digits", ("digits", "labels"), assert_true_hints_help_in_moderation),
        ("credit_policy", ("applicants", "outcome"), assert_the_policy_is_kept_at_no_cost),
    ],
)
def test_the_claims_hold_as_shown_and_on_reshuffled_data(page, name, data, claims):
    claims(page)
    X, y = (page.namespace[variable] for variable in data)
    order = np.random.default_rng(20).permutation(len(X))
    claims(Lesson(figures={name: getattr(explore, name)(X[order], y[order])}))


def test_turned_copies_agrees_with_scikit_learn(page):
    X, y = page.namespace["digits"], page.namespace["labels"]
    scores = []
    for start in 0, 1500:
        past, new = slice(start, start + 200), slice(start + 500, start + 1500)
        copies = np.vstack([turned(X[past], angle) for angle in (0, 45, -45)])
        scores.append(
            KNeighborsClassifier(1).fit(copies, np.tile(y[past], 3)).score(X[new], y[new])
        )
    said = page.percents("turned_copies", angle=45, N=200)[0]
    assert said == approx(100 - 100 * np.mean(scores), abs=0.11)


def test_virtual_digits_agrees_with_the_closed_form(page):
    X, y = page.namespace["digits"][:3000], page.namespace["labels"]
    Z, left, right = (
        rbf_kernel(rows, X[:300], 0.01) for rows in (X, turned(X[:1000], 10), turned(X[:1000], -10))
    )
    D = np.vstack([Z[:1000] - left, Z[:1000] - right])
    penalty, wrong = 4 * D.T @ D / 2000 + 1e-4 * np.eye(300), []
    for rows in np.arange(2000, 3000).reshape(5, 200)[:, :50]:
        W = np.linalg.solve(Z[rows].T @ Z[rows] + 50 * penalty, Z[rows].T @ np.eye(10)[y[rows]])
        wrong.append((Z[1000:2000] @ W).argmax(axis=1) != y[1000:2000])
    assert page.percents("virtual_digits", lam=4, N=50)[0] == approx(100 * np.mean(wrong), abs=0.06)


def test_a_hard_hint_shrinks_the_cloud_onto_the_diagonal(page):
    figure, clouds = page.figures["virtual_digits"], []
    for lam in 0, 100:
        with canvas(figure).drawn(figure.state({"lam": lam, "hint": "shift 1 pixel"})):
            clouds.append(canvas(figure).axes[1].lines[-1].get_xydata())
    assert np.diff(clouds[1]).std() < np.diff(clouds[0]).std() / 5
    assert clouds[1].std() < clouds[0].std() / 2


def test_auc_agrees_with_scikit_learn_even_with_ties():
    rng = np.random.default_rng(0)
    score, y = rng.integers(9, size=200), rng.choice([-1, 1], 200)
    assert experiments.auc(score, y) == approx(roc_auc_score(y, score))


def test_the_printed_experiments(page):
    plain, hinted = printed(page, r"([\d.]+)% misread")
    assert hinted < plain - 3
    early, inside = printed(page, r"copies (?:first|inside each fold) ([\d.]+)%")
    none, blur, turns, shifts = printed(page, r"(?:none|only|turns|shifts) +([\d.]+)%")
    assert early < turns / 2 and inside == approx(turns, abs=2.5)
    assert none > blur > turns == approx(shifts, abs=1.5)
    free, hard = printed(page, r"worst fall ([\d.]+)")
    assert free > 0.05 and hard == 0 and min(printed(page, r"climb ([\d.]+)")) > 0.9
    assert page.percents("credit_policy")[2] == approx(15, abs=1)


def test_blur_alone_gives_part_of_the_gain_on_other_digits_too(page):
    X, y, kinds = (page.namespace[name] for name in ("digits", "labels", "kinds"))
    for start in 1500, 3000:
        past, new = slice(start, start + 500), slice(start + 500, start + 2000)
        none, blur, turns = (
            hints.LabelledCopies(NearestNeighbor(), kinds[kind])
            .fit(X[past], y[past])
            .score(X[new], y[new])
            for kind in ("none", "blur only", "turns")
        )
        assert none < blur < turns


def test_the_odd_hint_carries_the_fit_to_where_there_are_no_data(page):
    solved = Lesson(figures={"odd": explore.your_odd_fit(page.namespace["fit_odd"])})
    right, left = errors(solved, "odd", lam=1)
    assert left == approx(right, abs=0.001) and left < 0.01 < errors(solved, "odd")[1]
    assert "waiting" in Lesson(figures={"odd": explore.your_odd_fit(None)}).says("odd")


@pytest.mark.parametrize(
    ("name", "panels"),
    [
        ("symmetry", [1]),
        ("hint_and_rivals", [2]),
        ("turned_copies", [1]),
        ("virtual_digits", [1, 2]),
        ("credit_policy", [0, 1, 2]),
    ],
)
def test_no_measurement_leaves_its_panel(page, name, panels):
    figure = page.figures[name]
    for rest in np.ndindex(*(len(control.stops) for control in figure.controls[1:])):
        with canvas(figure).drawn((0, *rest)) as (_, artists):
            for ax in (canvas(figure).axes[n] for n in panels):
                lines = [a for a in artists if isinstance(a, Line2D) and a.axes is ax]
                heights = np.concatenate([line.get_ydata() for line in lines])
                heights = heights[~np.isnan(heights)]  # the gaps between segments
                assert ax.get_ylim()[0] <= heights.min() and heights.max() <= ax.get_ylim()[1], rest


def test_the_wrong_data_get_their_cause():
    for figure in explore.symmetry, explore.hint_and_rivals:
        with pytest.raises(ValueError, match="between −1 and 1"):
            figure(np.arange(20), np.arange(20))
    for figure in explore.turned_copies, explore.virtual_digits, explore.credit_policy:
        with pytest.raises(ValueError, match="Give at least"):
            figure(np.ones((9, 2)), np.ones(9))
