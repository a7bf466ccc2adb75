"""Lesson 01's numbers and claims, against the lecture, scikit-learn and brute force."""

import re

import numpy as np
import pytest
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lfd_aides import datasets
from lfd_aides.explore import scaling as explore
from tests.support.notebooks import lesson, with_lesson

pytestmark = with_lesson("01")


@pytest.fixture(scope="module")
def scaling():
    return lesson("01")


def stops(scaling, figure):
    return scaling.figures[figure].controls[0].stops


def test_the_bank_gives_the_lectures_distances(scaling):
    assert "26.019 from Mr. Good and 4.123 from Mr. Bad. Verdict: deny" in scaling.says(
        "income_units"
    )
    assert "1,000.338 from Mr. Good and 4,000.000 from Mr. Bad. Verdict: approve" in scaling.says(
        "income_units", unit=1
    )


def test_the_verdict_flips_at_149_07_and_never_at_45(scaling):
    assert "the unit is 149.07 dollars" in scaling.printed
    units = stops(scaling, "income_units")
    assert (units[0], units[-1]) == (1, 100_000)
    assert units[units.index(125) + 1] == 160
    for unit in units:
        assert ("approve" in scaling.says("income_units", unit=unit)) == (unit < 149.07)
        assert "approve" in scaling.says("income_units", unit=unit, age=45)


def test_the_normalized_bank_denies_in_every_unit(scaling):
    assert scaling.printed.count("[4.4864 2.5664]") == 2
    for unit in stops(scaling, "your_normalizer"):
        assert "4.4864 to Mr. Good and 2.5664 to Mr. Bad: deny" in scaling.says(
            "your_normalizer", unit=unit
        )


def test_the_bank_refuses_people_outside_its_picture():
    with pytest.raises(ValueError, match="Keep all three people inside"):
        explore.income_units([[47, 35_000], [22, 40_000]], [21, 36_000])


def test_penguin_errors_agree_with_scikit_learn(scaling):
    X, y = datasets.load_penguins()
    five = KNeighborsClassifier(5)

    def error(model, X):
        folds = (KFold(5, shuffle=True, random_state=seed) for seed in range(5))
        return 100 - 100 * np.mean([cross_val_score(model, X, y, cv=cv) for cv in folds])

    share, grams = scaling.percents("penguin_units")
    kilograms = scaling.percents("penguin_units", unit=1000)[1]
    normalized = scaling.percents("penguin_units", inputs="normalized")[1]
    assert share > 99.9 and round(grams) == 22 and kilograms < 4 and normalized < 2
    assert grams == pytest.approx(error(five, X), abs=2)
    assert kilograms == pytest.approx(error(five, X / [1, 1, 1, 1000]), abs=0.7)
    assert normalized == pytest.approx(error(make_pipeline(StandardScaler(), five), X), abs=0.5)
    masses = [X[y == species, 3].mean() for species in ("Adelie", "Chinstrap")]
    assert masses[0] == pytest.approx(masses[1], rel=0.02)


def test_normalizing_rings_the_same_penguins_in_every_unit(scaling):
    figure = scaling.figures["penguin_units"]
    birds = [
        figure.render({"unit": unit, "inputs": "normalized"}).image.crop((0, 0, 450, 350))
        for unit in (1, 1000, 100_000)
    ]
    assert birds[0] == birds[1] == birds[2]
    units = stops(scaling, "penguin_units")
    assert (
        len({scaling.percents("penguin_units", unit=u, inputs="normalized")[1] for u in units}) == 1
    )


def test_magnified_noise_hurts_and_more_data_only_partly_repairs_it(scaling):
    _, raw, magnified = scaling.percents("irrelevant_feature")
    _, raw_80, magnified_80 = scaling.percents("irrelevant_feature", N=80)
    assert raw_80 < raw and 2 * raw_80 < magnified_80 < magnified
    rng = np.random.default_rng(1)
    errors = []
    for X in rng.uniform(-1, 1, (150, 220, 2)):
        g = KNeighborsClassifier(1).fit(X[:20], X[:20, 0] > 0)
        errors.append(100 - 100 * g.score(X[20:], X[20:, 0] > 0))
    assert magnified == pytest.approx(np.mean(errors), abs=1.2)


def test_units_change_credit_decisions_but_not_their_quality(scaling):
    assert scaling.percents("credit_units", factor=1000)[0] == pytest.approx(20, abs=2.5)
    assert scaling.percents("credit_units", factor=0.001)[0] == pytest.approx(25, abs=2.5)
    errors = [scaling.percents("credit_units", factor=f)[1] for f in stops(scaling, "credit_units")]
    assert np.ptp(errors) < 2.5
    raw, normalized, everyone = map(float, re.findall(r"([\d.]+)%", scaling.printed))
    assert everyone < raw <= normalized + 0.3


def test_all_three_learners_drop_a_bill_in_meters(scaling):
    names = scaling.namespace
    X = names["birds"] - names["birds"].mean(axis=0)
    longer_bills = X + [0, 3]
    for learner in names["learners"].values():

        def decisions(queries, unit, learner=learner):
            return learner(X / [1, unit], names["is_adelie"], queries / [1, unit]) > 0

        assert np.array_equal(decisions(X, 1000), decisions(longer_bills, 1000))
        assert np.mean(decisions(X, 1) != decisions(X, 1000)) > 0.15
    assert "Weight decay: 0. SVM: 0." in scaling.says("three_learners", unit=0.01)


def test_thin_bumps_follow_the_bill_and_least_squares_minds_no_unit(scaling):
    names = scaling.namespace
    X, y = names["birds"] - names["birds"].mean(axis=0), names["is_adelie"]
    queries = np.random.default_rng(0).uniform(-12, 12, (500, 2))
    by_bill = y[np.abs(queries[:, 1:] - X[:, 1]).argmin(axis=1)]
    assert np.mean(np.sign(names["rbf"](X * [1, 100], y, queries * [1, 100])) == by_bill) > 0.95
    plain = [names["weight_decay"](X / [1, u], y, X / [1, u], lam=0) for u in (1, 1000)]
    assert np.allclose(*plain)
