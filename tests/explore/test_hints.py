"""Lesson 07: each claim in the prose, and the figures against independent fits."""

import re

import numpy as np
import pytest
from numpy.polynomial import Legendre
from pytest import approx
from scipy import ndimage
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier

from lfd_aides.explore import hints as explore
from lfd_aides.explore.hints import drawing
from lfd_aides.explore.hints.drawing import LINE
from tests.support.notebooks import canvas, code_of, lesson, percents, run_cell, says, with_lesson

pytestmark = with_lesson("07")


@pytest.fixture(scope="module")
def page():
    return lesson("07")


def errors(figure, **values):
    """The numbers with three or more decimals, less λ."""
    sentence = re.sub(r"λ(?: =|,) [\d.]+", "", says(figure, **values))
    return [float(n.replace(",", "")) for n in re.findall(r"[\d,]+\.\d{3,}", sentence)]


def data(page, *names):
    return [page.namespace[name] for name in names]


def turned(X, degrees):
    options = {"reshape": False, "order": 1, "mode": "grid-constant", "cval": -1}
    return ndimage.rotate(X.reshape(-1, 16, 16), degrees, (1, 2), **options).reshape(-1, 256)


def assert_inside(figure, panels, **values):
    with canvas(figure).drawn(figure.state(values)):
        for ax in (canvas(figure).axes[n] for n in panels):
            heights = np.concatenate([line.get_ydata() for line in ax.lines])
            assert ax.get_ylim()[0] <= np.nanmin(heights) <= np.nanmax(heights) <= ax.get_ylim()[1]


def test_the_hint_raises_e_in_and_is_worth_twice_the_data(page):
    figure = page.figures["symmetry"]
    readings = [errors(figure, lam=lam) for lam in figure.controls[0].stops]
    E_in, E_hint, _, median, _ = np.transpose(readings)
    assert np.all(np.diff(E_in) >= 0) and np.all(np.diff(E_hint) <= 0) and E_in[-1] > E_in[0]
    assert median[0] > 1 and median[-1] == approx(0.02, abs=0.005)
    assert errors(figure, N=30)[3] > median[-1] > errors(figure, N=40)[3]


def test_mirrored_copies_are_a_hard_hint_and_agree_with_plain_polynomial_fits(page):
    w_copies, w_hard = data(page, "w_copies", "w_hard")
    assert w_copies == approx(w_hard, abs=1e-4) and w_hard[1::2] == approx(0, abs=1e-4)
    f, rng = page.namespace["f"], np.random.default_rng(1)
    sets = np.transpose([(rng.uniform(-1, 1, 200), rng.normal(size=200)) for _ in range(40)])
    fits = (Legendre.fit(np.r_[x, -x], np.tile(f(x) + 0.2 * noise, 2), 8) for x, noise in sets)
    E = [np.mean((g(LINE) - f(LINE)) ** 2) for g in fits]
    said = errors(page.figures["hint_and_rivals"], lam=100, N=40)[:3]
    assert said == approx([np.median(E), np.quantile(E, 0.9), np.mean(E)], abs=0.001)


def test_the_hint_beats_weight_decay_only_in_the_median(page):
    figure = page.figures["hint_and_rivals"]
    hint, decay = np.split(np.array(errors(figure, lam=100)), 2)
    assert all(" | ".join(f"{n:.3f}" for n in row) in page.text for row in (hint, decay))
    assert hint[0] < 0.6 * decay[0] and hint[1] > 3 * decay[1] and hint[2] > 10 * decay[2]
    assert "its best λ, 0.01:" in says(figure)


@pytest.mark.slow
def test_a_rival_stands_at_its_lowest_median(page):
    x, y, f = data(page, "x", "y", "f")

    def levels(x, y, lams):  # the best constant is the mean of f, −0.21
        return {"zero": [0], "level": [[-0.21 if lam == 0.3 else 1] for lam in lams]}

    figure = explore.hint_and_rivals(x[:15], y[:15], levels, f)
    expected = [np.mean((f(LINE) - level) ** 2) for level in (0, -0.21)]
    assert errors(figure, lam=100) == approx(np.repeat(expected, 3), abs=0.001)
    assert "level at its best λ, 0.3:" in says(figure)


def test_each_mistake_is_shown_beside_the_copy_that_caused_it(page):
    figure, digits = page.figures["turned_copies"], page.namespace["digits"]
    with canvas(figure).drawn(figure.state({"angle": 180})):
        ax = canvas(figure).axes[1]
        rows = [text.get_text().split() for text in ax.texts if "read" in text.get_text()]
        pixels = ax.images[rows.index(["6", "read", "as", "9"])].get_array()[..., 0]
    ink = 1 - pixels / 127.5
    for image, label in (ink[:, :16], 6), (ink[::-1, :-17:-1], 9):
        distances = np.abs(digits - image.ravel()).max(axis=1)
        assert distances.min() < 0.05 and page.namespace["labels"][distances.argmin()] == label


@pytest.mark.slow
def test_the_hint_with_weight_decay_beats_either_alone(page):
    figure = page.figures["hint_and_rivals"]
    hint, decay = np.split(np.array(errors(figure, lam=100)), 2)
    both = errors(page.answer_to("**Change the experiment.**")[0], lam=100)[6:]
    assert both == approx([0.02, 0.06, 0.03], abs=0.005) and np.all(both < np.minimum(hint, decay))


def test_on_new_data_sets_the_sorted_errors_cross_between_the_70th_and_80th_percentiles(page):
    cell = next(source for source, _ in code_of("07") if "# your plot here" in source)

    def rerun(source):
        run_cell(source, namespace := dict(page.namespace))
        return namespace["E_out"]

    assert rerun(cell) == page.namespace["E_out"]
    batches = [rerun(cell.replace("default_rng(5)", f"default_rng({n})")) for n in range(8)]
    for hint, decay in (map(np.array, batch.values()) for batch in batches):
        assert np.mean(hint < decay) == approx(2 / 3, abs=0.05) and hint.max() > 100 * decay.max()
        assert 0.7 <= np.mean(np.sort(hint) < np.sort(decay)) <= 0.8


def test_a_second_copy_and_blur_each_swap_more_6s_and_9s(page):
    X, y, kinds = data(page, "digits", "labels", "kinds")
    past, new = X[:500], 500 + np.flatnonzero(np.isin(y[500:], [6, 9]))

    def swapped(*copies):
        taught = np.vstack([past, *copies])
        g = KNeighborsClassifier(1).fit(taught, np.resize(y[:500], len(taught)))
        return np.mean(g.predict(X[new]) == 15 - y[new])

    left, right, half = (turned(past, angle) for angle in (170, -170, 180))
    assert swapped(left, right) > max(swapped(left), swapped(right)) + 0.03
    assert swapped(kinds["blur of one turn"][0](half)) > swapped(half) + 0.03


def test_a_tilt_sets_a_floor(page):
    figure = page.figures["hint_and_rivals"]
    few, many = ([errors(figure, lam=lam, tilt=0.5, N=N)[0] for lam in (0, 100)] for N in (15, 40))
    assert few[1] < few[0] and many[1] > 3 * many[0] and min(few[1], many[1]) > 0.25 / 3


def assert_turns_help_and_then_hurt(figure):
    angles = 0, 10, 30, 60, 90, 170, 180
    error, _, swapped = np.transpose([percents(figure, angle=angle) for angle in angles])
    assert error[0] == approx(15, abs=2) and error[0] - error[1] == approx(2.75, abs=1.25)
    assert error[2] == approx(error[0], abs=2) and error[3] > error[0] + 2
    assert swapped[4] < 2 and swapped[5] > 20 and swapped[6] < swapped[5]
    assert_inside(figure, [2], angle=170)


def assert_true_hints_help_in_moderation(figure):
    (plain, decayed), hinted = percents(figure), percents(figure, lam=1)[0]
    assert plain - hinted == approx(5, abs=1.5) and 0.5 < (plain - decayed) / (plain - hinted) < 1
    assert percents(figure, lam=300)[0] > plain + 2
    assert percents(figure, lam=1, hint="shift 1 pixel")[0] < decayed
    assert percents(figure, lam=1, hint="half turn")[0] > plain + 5
    assert_inside(figure, [0, 1], lam=300, hint="half turn")


def assert_the_policy_is_kept_but_income_alone_ranks_better(figure):
    assert percents(figure)[0] == approx(33, abs=6)
    hurt, by_decay, by_income = percents(figure, lam=10_000)
    assert hurt < 0.5 and by_decay > 8 and by_income == 0
    hinted, decayed, income = errors(figure, lam=10_000)
    plain = errors(figure)[0]
    assert plain + 0.01 < hinted < income and (decayed - plain) / (hinted - plain) > 2 / 3
    assert abs(hinted - decayed) < abs(hinted - income)
    assert errors(figure, lam=10_000, N=400)[0] == approx(income, abs=0.006)
    assert_inside(figure, [0, 1], lam=10_000)


CLAIMS = {
    "turned_copies": assert_turns_help_and_then_hurt,
    "virtual_digits": assert_true_hints_help_in_moderation,
    "credit_policy": assert_the_policy_is_kept_but_income_alone_ranks_better,
}


def test_the_claims_hold_as_shown(page):
    for name, claims in CLAIMS.items():
        claims(page.figures[name])
    figure = page.figures["credit_policy"]
    assert all(f"{auc:.3f}" in page.text for auc in errors(figure) + errors(figure, lam=10_000))
    hinted, _, income = errors(figure, lam=10_000, N=400)
    assert hinted - income == approx(0.005, abs=0.0015)
    shifted, decayed = page.percents("virtual_digits", lam=1, hint="shift 1 pixel")
    assert 1 <= decayed - shifted <= 2


@pytest.mark.slow
@pytest.mark.parametrize("name", CLAIMS)
def test_the_claims_hold_on_reshuffled_data(page, name):
    X, y, *rest = {
        "turned_copies": data(page, "digits", "labels", "read_with_copies"),
        "virtual_digits": data(page, "digits", "labels", "digit_scores"),
        "credit_policy": [*data(page, "applicants", "outcome", "policy_scores"), ["age", "income"]],
    }[name]
    order = np.random.default_rng(20).permutation(len(X))
    CLAIMS[name](getattr(explore, name)(X[order], y[order], *rest))


def test_the_homeworks_defaults_are_the_pages(page):
    x, y, f, even_fits = data(page, "x", "y", "f", "even_fits")
    assert np.array_equal(drawing.even_fits(x, y, [0, 0.1, 9]), even_fits(x, y, [0, 0.1, 9]))
    assert np.array_equal(drawing.cosine(LINE), f(LINE))


def test_the_digit_experiments_agree_with_scikit_learn(page):
    X, y, read, score = data(page, "digits", "labels", "read_with_copies", "digit_scores")
    past, labels, V, new = X[:100], y[:100], X[100:500], X[500:700]
    copies = np.vstack([turned(past, angle) for angle in (0, 45, -45)])
    guesses = KNeighborsClassifier(1).fit(copies, np.tile(labels, 3)).predict(new)
    assert np.array_equal(read(past, labels, new, 45)[1], guesses)
    Z, A, B, T = (rbf_kernel(rows, V[:300], 0.01) for rows in (past, V, turned(V, 10), new))
    rows = np.vstack([Z / 10, (A - B) / 10, np.eye(300) / 100])
    W = np.linalg.lstsq(rows, np.vstack([np.eye(10)[labels] / 10, np.zeros((700, 10))]), None)[0]
    scores = score(past, labels, V, turned(V, 10), new, [4])["hint"][0]
    assert scores == approx(T @ W, abs=1e-6)


def test_a_hard_hint_shrinks_the_cloud_onto_the_diagonal(page):
    figure, clouds = page.figures["virtual_digits"], []
    for lam in 0, 300:
        with canvas(figure).drawn(figure.state({"lam": lam})):
            clouds.append(canvas(figure).axes[0].lines[-1].get_xydata())
    assert np.diff(clouds[1]).std() < np.diff(clouds[0]).std() / 5
    assert clouds[1].std() < clouds[0].std() / 2


def test_auc_agrees_with_scikit_learn_even_with_ties():
    rng = np.random.default_rng(0)
    score, y = rng.integers(9, size=200), rng.choice([-1, 1], 200)
    assert drawing.auc(score, y) == approx(roc_auc_score(y, score))


def test_copying_first_leaks_and_blur_gives_part_of_the_gain(page):
    early, inside, none, one, two, turns = map(float, re.findall(r"(\d+\.\d)%", page.printed))
    assert early < turns / 2 and inside == approx(turns, abs=2.5)
    assert (none - np.array([one, two])) / (none - turns) == approx([0.25, 0.5], abs=0.08)
    X, moves = page.namespace["digits"][:500], page.namespace["kinds"]
    sharp = {k: np.mean(np.diff(m[0](X).reshape(-1, 16)) ** 2) for k, m in moves.items() if m}
    assert sharp["blur of one turn"] == approx(sharp["turns of 10°"], rel=0.1)


def test_the_odd_hint_carries_the_fit_to_where_there_are_no_data(page):
    figure = explore.your_odd_fit(page.namespace["fit_odd"])
    right, left = errors(figure, lam=1)
    assert left == approx(right, abs=0.001) and left < 0.01 < errors(figure)[1]
    assert "waiting" in says(explore.your_odd_fit(None))


def test_an_edited_experiment_and_target_change_the_figure(page):
    x, y = (values[:15] for values in data(page, "x", "y"))
    level = explore.symmetry(x, y, lambda x, y, lams: [[y.mean()] for _ in lams], lambda x: 0 * x)
    E_in, _, E_out, median, _ = errors(level)
    assert E_in == approx(y.var(), abs=1e-5) and E_out == approx(y.mean() ** 2, abs=1e-3)
    assert median == 0.001  # the mean of 15 noises, squared: 0.455 × 0.2² / 15


def test_scores_that_are_not_numbers_get_no_auc(page):
    X, y = data(page, "applicants", "outcome")
    with pytest.raises(ValueError, match="NaN"):
        explore.credit_policy(X, y, lambda X, y, new, lams: new[:, 0] * np.nan, ["age", "income"])
