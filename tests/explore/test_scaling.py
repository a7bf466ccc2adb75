"""Lesson 01's numbers and claims, against the lecture, scikit-learn and brute force."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy.spatial import KDTree
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lfd_aides import datasets
from lfd_aides.checks import Mistake
from lfd_aides.explore import scaling as explore
from tests.support.notebooks import canvas, code_of, lesson, percents, run_cell, says, with_lesson

pytestmark = with_lesson("01")
CUSTOMERS, APPLICANT = [[47, 35], [22, 40]], [21, 36]


@pytest.fixture(scope="module")
def scaling():
    return lesson("01")


def stops(scaling, figure):
    return scaling.figures[figure].controls[0].stops


def quotes(scaling, *phrases):
    assert not [phrase for phrase in phrases if phrase not in scaling.text]


def markers_shown(figure, panels=None):
    """How many filled markers each panel has. All must lie inside it."""
    with canvas(figure).drawn(figure.state()):
        counts = []
        for ax in canvas(figure).axes[:panels]:
            lines = [line for line in ax.lines if line.get_ls() == "None"]
            points = [p for line in lines if line.get_mfc() != "none" for p in line.get_xydata()]
            assert all(ax.viewLim.contains(*point) for point in points)
            counts.append(len(points))
        return counts


def texts(figure, **values):
    with canvas(figure).drawn(figure.state(values)):
        return [text.get_text() for ax in canvas(figure).axes for text in ax.texts]


def words(panel):
    return [panel.xlabel, panel.ylabel, *(key.get_label() for key in panel.legend)]


def test_the_bank_gives_the_lectures_distances(scaling):
    thousands, dollars = (scaling.says("income_units", unit=unit) for unit in (1000, 1))
    assert "26.019 from Mr. Good and 4.123 from Mr. Bad. Verdict: deny" in thousands
    assert "1,000.338 from Mr. Good and 4,000.000 from Mr. Bad. Verdict: approve" in dollars
    assert "[26.019  4.123]" in scaling.printed


def test_the_verdict_flips_at_149_07_and_never_at_45(scaling):
    quotes(
        scaling, f"{45**0.5:.3f}", f"{1000 / 45**0.5:.2f} dollars", "125 dollars and denied at 160"
    )
    units = stops(scaling, "income_units")
    assert (units[0], units[-1], units[units.index(140) + 1]) == (1, 100_000, 160)
    for unit in 1, 125, 140, 160, 100_000:
        assert ("approve" in scaling.says("income_units", unit=unit)) == (unit < 149.07)
        assert "approve" in scaling.says("income_units", unit=unit, age=45)


def test_the_homeworks_bank_keeps_the_stops_at_which_its_answer_is_read():
    units = explore.income_units(CUSTOMERS, APPLICANT).controls[0].stops
    assert units[20:31] == (100, 125, 160, 200, 250, 320, 400, 500, 640, 800, 1000)


@pytest.mark.slow
def test_a_second_bad_customer_makes_the_verdict_flip_twice(scaling):
    bank = explore.income_units(CUSTOMERS, APPLICANT)
    bad, units = bank.presets["An example"]["bad"], bank.controls[0].stops
    approving = [u for u in units if "approve" in says(bank, unit=u, bad=bad)]
    # By hand: 676 + s² must be under both 1 + 16s² and 33².
    assert approving == [u for u in units if 45 < (1000 / u) ** 2 < 33**2 - 676]
    quotes(scaling, f"from {approving[0]:g} to {approving[-1]:g} dollars", f"at {bad[1][0]}")


@pytest.mark.slow
def test_the_students_curves_cross_there_and_settle_at_the_gaps_in_age(scaling):
    scaling.answer_to("**Plot it yourself.**")
    (units, good), (_, bad) = (line.get_data() for line in pyplot.gca().lines)
    pyplot.close("all")
    assert np.array_equal(good < bad, units < 149.07)
    assert [good[-1], bad[-1]] == pytest.approx([26, 1], abs=0.001)


@pytest.mark.parametrize("added", [[19, 43.5], [51, 43.5], [51, 31.5], [19, 31.5]])
def test_no_label_hides_a_customer_added_in_a_corner(added):
    bank = explore.income_units(CUSTOMERS, APPLICANT)
    with canvas(bank).drawn(bank.state({"bad": [CUSTOMERS[1], added]})):
        ax = canvas(bank).axes[0]
        x, y = ax.transData.transform(added)
        assert not any(text.get_window_extent().padded(6).contains(x, y) for text in ax.texts)


@pytest.mark.parametrize("income", [30.5, 36, 38, 42, 44.5])
def test_each_name_is_nearest_to_its_own_man(income):
    bank, men = explore.income_units(CUSTOMERS, APPLICANT), ["Mr. Good", "Mr. Bad", "Mr. Unknown"]
    with canvas(bank).drawn(bank.state({"income": income})):
        ax = canvas(bank).axes[0]
        at = {text.get_text(): text.get_position() for text in ax.texts}
        people = KDTree(ax.transData.transform([*CUSTOMERS, [21, income]]))
        assert list(people.query(ax.transData.transform([at[man] for man in men]))[1]) == [0, 1, 2]


def test_the_normalized_bank_denies_in_every_unit(scaling):
    sigma = np.std(CUSTOMERS, axis=0)
    gaps = np.abs(np.subtract(CUSTOMERS, APPLICANT)) / sigma
    good, bad = np.hypot(*gaps.T)
    distances = f"{good:.3f} from Mr. Good and {bad:.3f} from Mr. Bad"
    quotes(scaling, distances, f"{gaps[0, 0]:g} σ", f"{gaps[1, 1]:g} σ")
    quotes(scaling, f"{sigma[0]} for age and {sigma[1]} for income", "counts as 200 dollars")
    figure = scaling.figures["income_units_again"]
    for unit in 1, 125, 100_000:
        assert f"{distances}. Verdict: deny" in says(figure, unit=unit, inputs="normalized")
        assert "at this scale, 1 year = $200" in texts(figure, unit=unit, inputs="normalized")
        sentence = scaling.says("your_normalizer", unit=unit)
        assert "4.4864 to Mr. Good and 2.5664 to Mr. Bad: deny" in sentence


def test_normalizing_customers_of_one_age_leaves_income_to_decide():
    bank = explore.income_units([[30, 35], [30, 40]], APPLICANT)
    assert "0.400 from Mr. Good and 1.600 from Mr. Bad" in says(bank, inputs="normalized")


def test_by_city_blocks_the_verdict_flips_at_120(scaling):
    code = re.search(r"city blocks, `(.*?)`", scaling.text)[1]
    bank = explore.income_units(CUSTOMERS, APPLICANT, distance=eval(f"lambda X, x: {code}"))
    assert "36.000 from Mr. Good and 41.000 from Mr. Bad. Verdict: approve" in says(bank, unit=100)
    assert "34.000 from Mr. Good and 33.000 from Mr. Bad. Verdict: deny" in says(bank, unit=125)
    quotes(scaling, f"flips at {1000 / ((26 - 1) / (4 - 1)):.0f} dollars")


DISTANCES = {
    "the largest gap": lambda X, x: np.abs(X - x).max(axis=1),
    "age alone, as a list": lambda X, x: [abs(row[0] - x[0]) for row in X],
    "scaled by the rows passed": lambda X, x: np.abs((X - x) / X.std(axis=0)).sum(axis=1),
    "signed": lambda X, x: (X - x).sum(axis=1),
    "of ratios": lambda X, x: np.abs(np.log(X / x)).sum(axis=1),
    "always a tie": lambda X, x: np.zeros(len(X)),
}


@pytest.mark.parametrize("name", DISTANCES)
def test_the_bank_colors_each_applicant_as_any_distance_would_decide(name):
    distance, scale = DISTANCES[name], np.array([1, 5])
    bank = explore.income_units(CUSTOMERS, APPLICANT, distance=distance)
    with canvas(bank).drawn(bank.state({"unit": 200})) as (sentence, _):
        approving = [patch.get_path() for patch in canvas(bank).axes[0].patches[1:]]
    assert f"{distance(CUSTOMERS * scale, APPLICANT * scale)[0]:.3f} from Mr. Good" in sentence
    for person in np.random.default_rng(0).uniform([16, 31], [54, 44], (60, 2)):
        good, bad = distance(CUSTOMERS * scale, person * scale)
        if good == bad or abs(good - bad) > 0.1 * max(good, bad):  # clear of the border
            assert any(path.contains_point(person) for path in approving) == (good <= bad)


def unsolved(X, x):
    raise NotImplementedError


@pytest.mark.parametrize(
    ("distance", "advice"),
    [
        (unsolved, "Replace the raise line"),
        (lambda X, x: np.abs(X - x).sum(), "shape"),
        (lambda X, x: np.sqrt((x - X).sum(axis=1)), "NaN"),
        (lambda X, x: X.age, "AttributeError"),
    ],
)
def test_with_a_broken_distance_the_bank_shows_its_people_and_says_why(distance, advice):
    bank = explore.income_units(CUSTOMERS, APPLICANT, distance=distance)
    assert advice in says(bank) and markers_shown(bank)[0] == 3


def test_all_three_learners_drop_a_bill_in_meters(scaling):
    names = scaling.namespace
    X, y = names["lengths"][names["rows"]], np.repeat([1, -1], 40)
    X = X - X.mean(axis=0)
    for learner in names["learners"].values():

        def decisions(queries, unit, learner=learner):
            return learner(X / [1, unit], y, queries / [1, unit]) > 0

        assert np.array_equal(decisions(X, 1000), decisions(X + [0, 3], 1000))
        assert np.mean(decisions(X, 1000) != (y > 0)) > np.mean(decisions(X, 1) != (y > 0)) + 0.1
    assert "Weight decay: 0. SVM: 0." in scaling.says("three_learners", unit=0.01)

    queries = np.random.default_rng(0).uniform(-12, 12, (500, 2))
    by_bill = y[np.abs(queries[:, 1:] - X[:, 1]).argmin(axis=1)]
    assert np.mean(np.sign(names["rbf"](X * [1, 100], y, queries * [1, 100])) == by_bill) > 0.95
    assert np.allclose(*(names["weight_decay"](X / [1, u], y, X / [1, u], 0) for u in (1, 1000)))


@pytest.mark.slow
def test_penguin_errors_agree_with_scikit_learn(scaling):
    X, y = datasets.load_penguins()
    five = KNeighborsClassifier(5)

    def error(model, X):
        folds = (KFold(5, shuffle=True, random_state=seed) for seed in range(5))
        return 100 - 100 * np.mean([cross_val_score(model, X, y, cv=cv) for cv in folds])

    grams, share = scaling.percents("penguin_units")
    kilograms = scaling.percents("penguin_units", unit=1000)[0]
    normalized, equal_share = scaling.percents("penguin_units", inputs="normalized")
    squared = (X[:, None] - X) ** 2
    assert (share, equal_share) == (round(100 * squared[..., 3].sum() / squared.sum(), 2), 25)
    assert abs(grams - 22) < 1 and kilograms < 4 and normalized < 2
    assert grams == pytest.approx(error(five, X), abs=2)
    assert kilograms == pytest.approx(error(five, X / [1, 1, 1, 1000]), abs=0.7)
    assert normalized == pytest.approx(error(make_pipeline(StandardScaler(), five), X), abs=0.5)
    assert error(make_pipeline(StandardScaler(), five), X[:, :3]) < 2, "evening out the lengths"
    masses = [X[y == species, 3].mean() for species in ("Adelie", "Chinstrap")]
    assert masses[0] == pytest.approx(masses[1], rel=0.02)
    *lengths, mass = X.std(axis=0)
    quotes(scaling, f"{mass:.0f} grams", f"{max(lengths):.0f} millimeters")
    quotes(scaling, "about 22% to under 4%", "under 2%", f"{len(X)} penguins")


@pytest.mark.slow
def test_normalizing_rings_the_same_penguins_in_every_unit_and_beats_them_all(scaling):
    figure = scaling.figures["penguin_units"]
    birds = [
        figure.render({"unit": unit, "inputs": "normalized"}).image.crop((0, 0, 550, 330))
        for unit in (1, 50, 1000)
    ]
    assert birds[0] == birds[1] == birds[2]
    raw, normalized = (
        {percents(figure, unit=u, inputs=inputs)[0] for u in stops(scaling, "penguin_units")}
        for inputs in ("raw", "normalized")
    )
    assert len(normalized) == 1 and max(normalized) < min(raw)


@pytest.mark.slow
def test_magnified_noise_hurts_and_a_magnified_signal_helps_far_more(scaling):
    magnified, raw = scaling.percents("irrelevant_feature", factor=25)
    magnified_80, raw_80 = scaling.percents("irrelevant_feature", factor=25, N=80)
    assert (round(raw), round(magnified)) == (2, 8) and 3 * raw < magnified
    assert raw_80 < raw and 3 * raw_80 < magnified_80 < magnified
    changed, _ = scaling.answer_to("**Change the experiment.**")
    heard, drowned = percents(changed, factor=25)
    assert drowned > 40 and round(heard) == 8
    quotes(
        scaling,
        "about 2% to about 8%",
        "over 40% to the same 8%",
        f"about {magnified - raw:.0f} percentage points",
        "over 30",
    )


@pytest.mark.slow
def test_the_grey_area_is_where_the_nearest_neighbor_is_wrong(scaling):
    figure, rng = scaling.figures["irrelevant_feature"], np.random.default_rng([0, 0])
    Z, y, _ = scaling.namespace["quiet_column"](rng, 20, 10)
    with canvas(figure).drawn(figure.state({"factor": 10})):
        grey = canvas(figure).axes[0].patches[-1].get_path()
    new = rng.uniform(-1, 1, (2000, 2)) / [1, 25]
    wrong = y[KDTree(Z).query(new * [1, 10])[1]] != np.sign(new[:, 0])
    assert np.sum(grey.contains_points(new) != wrong) < wrong.sum() / 5


@pytest.mark.slow
def test_units_change_credit_decisions_but_not_their_quality(scaling):
    assert scaling.percents("credit_units", factor=1000)[0] == pytest.approx(20, abs=2.5)
    assert scaling.percents("credit_units", factor=0.001)[0] == pytest.approx(25, abs=2.5)
    errors = [scaling.percents("credit_units", factor=f)[1] for f in stops(scaling, "credit_units")]
    assert 33 < min(errors) <= max(errors) < 37
    X, y = datasets.load_credit(["age", "income"])
    quotes(scaling, "between 33% and 37%", f"error of {np.mean(y != 1):.0%}", f"{len(X):,} real")


@pytest.mark.slow
def test_normalizing_the_applicants_ends_the_changes_but_not_the_errors(scaling):
    line, names = re.search(r"add the line `(.*?)`", scaling.text)[1], dict(scaling.namespace)
    (source,) = (code for code, _ in code_of("01") if code.startswith("def loan_decisions"))
    run_cell(source.replace("    g =", f"    {line}\n    g ="), names)
    figure = explore.credit_units(names["applicants"], names["loans"], names["loan_decisions"])
    for factor in stops(scaling, "credit_units"):
        changed, error, *_ = percents(figure, factor=factor)
        assert changed <= 1 and 33 < error < 37


@pytest.mark.slow
def test_the_conclusions_hold_on_other_seeds_in_the_mean_and_the_median(scaling):
    rng = np.random.default_rng(1)

    def nearest(Z, y, N):
        return y[KDTree(Z[:N]).query(Z[N:])[1]]

    def both(values):
        return np.array([np.mean(values, axis=0), np.median(values, axis=0)])

    for column, expected in (0, [0.02, 0.075]), (1, [0.42, 0.075]):
        errors = [
            [np.mean(nearest(Z, y, 20) != y[20:]) for Z in (X / [1, 25], X)]
            for X in rng.uniform(-1, 1, (400, 220, 2))
            for y in [X[:, column] > 0]
        ]
        assert np.allclose(both(errors), expected, atol=0.01)

    X, y = datasets.load_credit(["age", "income"])
    shares = []
    for rows in (rng.permutation(len(X))[:1500] for _ in range(40)):
        old, new = (nearest(X[rows] * [1, factor], y[rows], 500) for factor in (1, 1000))
        shares.append(np.mean([new != old, old != y[rows[500:]], new != y[rows[500:]]], axis=1))
    assert np.allclose(both(shares), [0.2, 0.355, 0.355], atol=0.015)

    X, y = scaling.namespace["lengths"], np.repeat([1, -1], 40)
    for _ in range(20):
        birds = [rng.permutation(scaling.namespace[kind])[:40] for kind in ("adelie", "chinstrap")]
        Z = X[np.concatenate(birds)] - X[np.concatenate(birds)].mean(axis=0)
        for learner in scaling.namespace["learners"].values():
            old, new = (learner(Z / [1, unit], y, Z / [1, unit]) > 0 for unit in (1, 1000))
            assert np.sum(old != new) >= 8


def test_the_bank_takes_dollars():
    thousands = explore.income_units(CUSTOMERS, APPLICANT)
    dollars = explore.income_units([[47, 35_000], [22, 40_000]], [21, 36_000])
    assert dollars.ask(explore.QUESTIONS["new_clerk"]).render() == thousands.render()


@pytest.mark.parametrize(
    ("customers", "applicant", "outcomes"),
    [
        ([[47, 85], [22, 40]], [21, 36], None),
        ([*CUSTOMERS, [30, 85]], [21, 70], None),
        ([*CUSTOMERS, [30, 85]], [90, 36.123456], [1, 0, 0]),
        ([[70, 200], [70, 201]], [70, 200.4], ["bad", "good"]),
        (np.random.default_rng(0).uniform(18, 80, (60, 2)), [33, 50], [1, -1, -1] * 20),
    ],
)
def test_the_bank_takes_any_customers(customers, applicant, outcomes):
    figure = explore.income_units(customers, applicant, outcomes)
    good = np.resize([True, False], len(customers))
    good = good if outcomes is None else np.equal(outcomes, max(outcomes))
    for unit in 1, 1000, 100_000:
        gaps = np.subtract(customers, applicant) * [1, 1000 / unit]
        assert ("approve" in says(figure, unit=unit)) == good[np.hypot(*gaps.T).argmin()]
    assert markers_shown(figure, panels=1) == [len(customers) + 1]
    assert ("by turns" in says(figure)) == (len(customers) > 2 and outcomes is None)


def test_the_lessons_own_ledger_runs(scaling):
    figure, _ = scaling.answer_to("### Data of your own")
    assert "nearest good customer" in says(figure)


@pytest.mark.slow
def test_penguins_in_kilograms_are_shown_and_not_called_grams(scaling):
    X, y = datasets.load_penguins()
    figure = explore.penguin_units(X[::5] / [1, 1, 1, 1000], y[::5], scaling.namespace["misnamed"])
    assert markers_shown(figure)[0] == len(X[::5]) and words(figure.panels[0])[:2] == ["x₁", "x₄"]
    assert percents(figure, unit=0.001)[1] > 99.9, "the slider reaches grams"


@pytest.mark.slow
def test_credit_takes_other_columns_labels_and_row_counts(scaling):
    X, y = datasets.load_credit(["amount", "price"])
    frame = pd.DataFrame(X[:400] * [1, 10] - 1e6, columns=["amount", "price"])
    figure = explore.credit_units(
        frame, (y[:400] > 0).astype(int), scaling.namespace["loan_decisions"]
    )
    assert markers_shown(figure)[0] == 267 and "price multiplied" in says(figure)
    assert words(figure.panels[0])[:4] == ["amount", "price", "judged 1", "judged 0"]


@pytest.mark.slow
def test_three_learners_take_gentoo_and_any_names(scaling):
    X, y = datasets.load_penguins(["flipper_length_mm", "bill_length_mm"])
    X, y, learners = X[y != "Chinstrap"], y[y != "Chinstrap"], scaling.namespace["learners"]
    figure = explore.three_learners(X, y, learners)
    assert markers_shown(figure) == [len(X)] * 3
    assert figure.panels[0].ylabel == "bill length (mm)"
    assert sorted(texts(figure)) == ["Adelie", "Gentoo"]
    figure = explore.three_learners(X / 10 + 1e4, y == "Adelie", learners, ["a", "height (cm)"])
    assert markers_shown(figure) == [len(X)] * 3 and "height in units of 1 cm" in says(figure)


ROWS, LABELS = np.random.default_rng(0).normal(size=(12, 2)), np.resize([1, -1], 12)


@pytest.mark.parametrize(
    ("figure", "arguments", "message"),
    [
        (explore.income_units, ([[47, 35]], APPLICANT), "several rows"),
        (explore.income_units, (CUSTOMERS, APPLICANT, [1, 1]), "two classes"),
        (explore.penguin_units, (ROWS, range(12), None), "2 to 10 classes"),
        (explore.credit_units, (ROWS * [1, 0], LABELS, None), "x₂ never varies"),
        (explore.credit_units, (np.c_[ROWS, ROWS], LABELS, None), "with 2 columns"),
        (explore.credit_units, (ROWS, LABELS, None, "ab"), "a name for each"),
        (explore.three_learners, (ROWS, np.arange(12) % 3, {}), "two classes"),
        (explore.penguin_units, (ROWS, LABELS, lambda *_: 0.5), r"shape \(12,\)"),
    ],
)
def test_data_or_an_experiment_that_cannot_serve_is_told_what_is_needed(figure, arguments, message):
    with pytest.raises((ValueError, Mistake), match=message):
        figure(*arguments)
