"""Lesson 04: its experiments against independent ones, its prose, and edited experiments."""

import itertools
import re
from unittest.mock import Mock, patch

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.lines import Line2D
from numpy.random import default_rng
from pytest import approx
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from lfd_aides import Normalize, Whiten
from lfd_aides.explore import snooping as explore
from lfd_aides.figures import look
from tests.support.notebooks import canvas, code_of, lesson, percents, says, with_lesson

pytestmark = with_lesson("04")
RIGHT = {"rows": "training rows only"}


@pytest.fixture(scope="module")
def page():
    return lesson("04")


def mistakes_in(figure, **values):
    return [int(n) for n in re.findall(r"(\d+) of \d+", says(figure, **values))]


def many(trial, count, *setting):
    """[trial, way, claimed or true], on other seeds than the figures'."""
    return np.array([list(trial(default_rng([9, n]), *setting).values()) for n in range(count)])


def shares(errors):
    return np.mean(errors[..., 0] / errors[..., 1], axis=0)


def assert_inside_the_axes(figure):
    main, *others = (range(len(control.stops)) for control in figure.controls)
    for state in itertools.product([0, main[-1]], *others):
        with canvas(figure).drawn(state) as (_, artists):
            for line in artists:
                if isinstance(line, Line2D) and line.get_transform() is line.axes.transData:
                    low, high = line.axes.viewLim.get_points()
                    data = line.get_xydata()
                    data = data[~np.isnan(data).any(axis=1)]  # a gap between two strokes
                    assert np.all((low <= data) & (data <= high)), (figure, state)


class TestAgainstScikitLearn:
    def test_selection(self, page):
        y = np.tile([1, -1], 65)
        X = default_rng(2).normal(size=(130, 300)) + 0.1 * y[:, None] + 3
        select, rule = SelectKBest(lambda X, y: np.abs(y @ X), k=20), KNeighborsClassifier(1)
        pipeline, folds = make_pipeline(select, rule), PredefinedSplit(np.arange(50) % 5)
        few, labels = X[:50], y[:50]
        wrong = cross_val_score(rule, select.fit_transform(few, labels), labels, cv=folds).mean()
        right = cross_val_score(pipeline, few, labels, cv=folds).mean()
        true = pipeline.fit(few, labels).score(X[50:], y[50:])
        found = list(page.namespace["sample_trial"](few, labels, X[50:], y[50:]).values())
        assert np.array(found) == approx(1 - np.array([[wrong, true], [right, true]]))

    @pytest.mark.parametrize("k", [1, 3])
    def test_pca(self, page, k):
        rng = default_rng(3)
        X = rng.normal(size=(440, 5)) * [2, 2, 2, 1, 1]
        y = X @ rng.normal(size=5) + rng.normal(0, 0.5**0.5, 440)
        found = page.namespace["pca_trial"](default_rng(3), 2, k)
        for seen, pair in zip([40, 20], found.values(), strict=True):
            Z = TruncatedSVD(k, random_state=0).fit(X[:seen]).transform(X)
            errors = (LinearRegression(fit_intercept=False).fit(Z[:20], y[:20]).predict(Z) - y) ** 2
            assert pair == approx((errors[20:40].mean(), errors[40:].mean()))

    @pytest.mark.parametrize("Phi", [Normalize, Whiten])
    def test_scaling(self, page, Phi):
        rng = default_rng(4)
        noise, X = rng.normal(0, 0.5, 350), rng.normal(size=(28, 350)).T
        y = X @ rng.normal(size=28) / 28**0.5 + noise
        found = page.namespace["scaling_trial"](default_rng(4), 28, Phi.__name__.lower())
        ways, plain = [np.r_[:40], np.r_[:30], np.r_[:30, 40:50]], []
        for seen, pair in zip(ways, found.values(), strict=True):
            Z = np.c_[np.ones(350), Phi().fit(X[seen]).transform(X)]
            errors = (Ridge(1, fit_intercept=False).fit(Z[:30], y[:30]).predict(Z) - y) ** 2
            assert pair == approx((errors[30:40].mean(), errors[50:].mean()))
            plain.append(LinearRegression().fit(Z[:30, 1:], y[:30]).predict(Z[:, 1:]))
        assert plain[0] == approx(plain[1]), "without weight decay, neither transform can leak"


class TestProse:
    def test_the_picture(self, page):
        figure = page.figures["patient_scores"]
        assert mistakes_in(figure)[1] >= 6, "the opening picture gives nothing away"
        training, test, new = mistakes_in(figure, d=5000)
        assert training <= 1 and test <= 1 and 40 <= new <= 60
        assert f"wrong on {test} of the 20 test patients" in page.text
        assert f"wrong on {new} of the 100 new patients" in page.text
        _, test, new = mistakes_in(figure, d=5000, **RIGHT)
        assert f"wrong on {test} of the 20." in page.text and 7 <= test <= 13 and 40 <= new <= 60

    def test_second_scans_fool_a_test_that_follows_the_rule(self, page):
        figure, _ = page.answer_to("**Change the experiment.**")
        _, test, new = mistakes_in(figure, d=5000, **RIGHT)
        assert f"wrong on {test} of the 20 test rows" in page.text and test <= 1 and 40 <= new <= 60

    def test_cross_validation(self, page):
        def claim(**values):
            return page.percents("selection_leak", **values)[0]

        assert f"averages {claim(d=5000)}%" in page.text and 1 <= claim(d=5000) <= 4
        assert page.percents("selection_leak", d=5000)[2] <= 10  # the worst of the tables
        assert f"claims {claim(d=5000, k=1)}%" in page.text
        assert np.all(np.diff([claim(d=d) for d in (120, 200, 1000, 5000)]) < 0)
        assert claim(d=500) == approx(20, abs=2) and "what 500 columns give" in page.text
        assert claim() > 45 and claim(d=5000, **RIGHT) == approx(50, abs=2)

    def test_pca(self, page):
        def gap(**values):
            return page.percents("pca_leak", **values, **RIGHT)[0] - share(**values)

        def share(**values):
            return page.percents("pca_leak", **values)[0]

        honest, margin = page.percents("pca_leak", stretch=1, **RIGHT)
        assert f"averages {share(stretch=1):.0f}% of" in page.text
        assert abs(honest - 100) <= margin and f"{share(stretch=1):.0f}%: PCA" in page.text
        assert gap(stretch=1) > 10 and gap(stretch=1, k=5) == 0
        assert gap() <= 4 and gap(k=2) >= 8

    def test_normalizing_and_whitening(self, page):
        normalized, margin = page.percents("scaling_leak", d=28)
        assert abs(normalized - 100) <= margin
        whitened, margin = page.percents("scaling_leak", d=28, transform="whiten")
        assert f"is {whitened:.0f}% of the truth, give or take {margin:.0f}." in page.text
        for rows in "training only", "training + spare":
            share, margin = page.percents("scaling_leak", d=28, transform="whiten", rows=rows)
            assert abs(share - 100) <= margin

    def test_new_rows_are_long_after_whitening(self, page):
        # For normal inputs the means are d(N + 1)/(N − 3) and d(N + 1)/(N − d − 2).
        for name, new in ("normalize", 28 * 41 / 37), ("whiten", 28 * 41 / 10):
            found = re.search(name + r": .* is (\d+) .*, (\d+) for new", page.printed).groups()
            assert found[0] == "28" and int(found[1]) == approx(new, rel=0.1)

    def test_the_students_plot(self, page):
        page.answer_to("**Plot it yourself.**")
        honest, snooped = pyplot.gca().collections[0].get_offsets().T
        pyplot.close("all")
        assert np.mean(snooped < honest) > 0.9
        assert snooped.mean() / honest.mean() == approx(0.8, abs=0.03)

    def test_digits(self, page):
        sizes = page.figures["real_selection_leak"].controls[0].stops
        claims, truth = np.transpose([page.percents("real_selection_leak", N=N) for N in sizes])
        assert [*truth[[0, -1]], *claims[[0, -1]]] == approx([40, 29, 23, 28], abs=1)
        assert "from about 40% to 29%" in page.text and "from about 23% to 28%" in page.text
        honest = [page.percents("real_selection_leak", N=N, **RIGHT)[0] for N in sizes]
        assert 0 < np.mean(honest - truth) < 2.5
        figure = page.figures["real_selection_leak"]
        with canvas(figure).drawn(figure.state({"N": 40, **RIGHT})):
            assert np.ptp(canvas(figure).axes[0].lines[-1].get_ydata()) > 0.2

    def test_peeking(self, page):
        claimed, true = page.percents("peeking")
        assert claimed == approx(true, abs=1.5)
        few, more = page.percents("peeking", M=500), page.percents("peeking", M=500, K=200)
        assert few == approx([16, 31], abs=0.6) and 0 < true - few[1] < np.ptp(few) / 5
        assert "claims about 16%, and its true error is about 31%" in page.text
        assert [np.ptp(few), np.ptp(more)] == approx([15, 7], abs=0.6)
        assert "from about 15 points to about 7" in page.text
        bounds = (100 * np.sqrt(np.log(2 * 500 / 0.05) / (2 * K)) for K in (50, 200))
        assert "from {:.0f} percentage points to {:.0f}".format(*bounds) in page.text

    def test_an_honest_function_finds_only_real_signal(self, page):
        def errors(signal):
            return np.divide(page.percents("your_selection", signal=signal), 100)

        yours, wrong_way = errors(0)
        assert yours == approx(0.5, abs=0.04) and wrong_way < 0.4 and max(errors(1)) < 0.02

    def test_every_snippet_runs_and_twins_predict_noise(self, page):
        rng, scores = default_rng(8), {}
        given = {"X": rng.uniform(1, 2, (100, 4)), "y": np.tile([1, -1], 50), "rng": rng}
        given["split"] = lambda *arrays: train_test_split(*arrays, random_state=0)
        for letter, code in re.findall(r"```python\n# (\w)\n(.*?)```", page.markdown, re.S):
            namespace = page.namespace | given | {"cross_val_score": cross_val_score}
            exec(code, namespace)
            scores[letter] = namespace["score"]
        assert list(scores) == list("ABCDEF")
        assert scores["D"] > 0.75 > max(scores["B"], scores["E"])

    def test_no_median_is_reported_and_lambda_is_only_weight_decay(self, page):
        sentences = " ".join(map(says, page.figures.values()))
        assert "median" not in page.text + sentences and "\\lambda_" not in page.text


@pytest.mark.slow
class TestOnOtherSeeds:
    def test_the_picture(self, page):
        for rows, expected in ("all rows", [0, 0, 0.5]), ("training rows only", [0, 0.5, 0.5]):
            studies = (
                page.namespace["one_study"](default_rng(n), 5000, rows) for n in range(1, 41)
            )
            errors = [[np.mean(np.sign(s) != y) for s, y in study.values()] for study in studies]
            assert np.mean(errors, axis=0) == approx(expected, abs=0.05)

    def test_pca(self, page):
        errors = many(page.namespace["pca_trial"], 3000, 1, 3)
        assert shares(errors) == approx([0.87, 1], abs=0.025)
        wrong, right = np.median(errors[..., 0] / errors[..., 1], axis=0)
        assert wrong < right - 0.1
        assert 0.5 < np.mean(errors[:, 1, 0] < errors[:, 1, 1]) < 0.58, "a little over half"

    def test_pca_leaks_a_little_even_with_a_stretch(self, page):
        wrong, right = shares(many(page.namespace["pca_trial"], 4000, 2, 3))
        assert wrong == approx(0.98, abs=0.01) and right - wrong == approx(0.03, abs=0.007)
        assert "give 98%, give or take 1" in page.text

    def test_the_leaks_of_normalizing_and_whitening(self, page):
        plain = many(page.namespace["scaling_trial"], 1000, 28, "normalize")
        white = many(page.namespace["scaling_trial"], 3000, 28, "whiten")
        assert 0.01 < shares(plain)[1] - shares(plain)[0] < 0.02 and "by 1 to 2% of" in page.text
        assert shares(white)[0] == approx(0.77, abs=0.015) and "77%, give or take 1" in page.text
        assert shares(white)[1:] == approx([1, 1], abs=0.035)
        for average in np.mean, np.median:
            _, honest, spare = average(white[..., 1], axis=0)
            assert average(plain[..., 1]) < spare < honest / 2
        assert [white[:, 2, 1].mean(), plain[:, 2, 1].mean()] == approx([1.91, 0.93], abs=0.05)
        assert "| 1.91 | 0.93 |" in page.text

    def test_whitening_beats_predicting_zero_with_more_weight_decay(self, page):
        for transform, stated in ("whiten", 1.05), ("normalize", 0.65):
            errors = many(page.namespace["scaling_trial"], 500, 28, transform, 10)
            assert errors[:, 2, 1].mean() == approx(stated, abs=0.05)
        assert "| 1.05 | 0.65 |" in page.text

    def test_the_known_values_of_pca_before_leave_one_out(self, page):
        rng, E_cv = default_rng(1), []
        for X in rng.normal(size=(300, 40, 5)):
            y = X @ rng.normal(size=5) + rng.normal(0, 0.5**0.5, 40)
            E_cv.append([page.namespace["leave_one_out"](X, y, snoop) for snoop in (True, False)])
        assert np.mean(E_cv, axis=0) == approx([2.03, 2.52], abs=0.3)  # 2.5 standard errors
        assert np.mean(np.diff(E_cv) > 0) == approx(0.97, abs=0.025)

    def test_more_digits_never_improve_the_snooped_claim(self, page):
        X, y, trial = (page.namespace[name] for name in ("digits", "large", "sample_trial"))
        for seed in 1, 2:
            order = default_rng(seed).permutation(len(y))  # so the trials draw other digits
            figure = explore.real_selection_leak(X[order], y[order], trial)
            claim, truth = np.subtract(percents(figure, N=220), percents(figure, N=20))
            assert 0 < claim < 10 and truth < -8


class TestOtherExperiments:
    def test_the_ways_and_the_numbers_are_the_experiments_own(self):
        figure = explore.scaling_leak(lambda rng, d, transform: {"mine": (6e3 * d, 1e3)}, 5)
        assert "fitted on mine, E_test averages 3000% of E_out" in says(figure, d=5)
        assert_inside_the_axes(figure)
        figure = explore.selection_leak(lambda X, y, k: {"mine": k / 100}, 2)
        assert "chosen on mine, E_cv averages 100.0%" in says(figure)
        assert_inside_the_axes(figure)
        figure = explore.patient_scores(lambda *_: {"old": np.array([[9e5, -4], [1, 1]])})
        assert "wrong on 1 of 2 old patients" in says(figure)
        assert_inside_the_axes(figure)

    def test_a_fourth_way_has_a_look_of_its_own(self):
        figure = explore.scaling_leak(lambda rng, d, transform: dict.fromkeys("abcd", (1, 2)), 2)
        assert "fitted on d, E_test averages 50%" in says(figure, rows="d")
        with canvas(figure).drawn(figure.state()):
            names = [text for text in canvas(figure).axes[1].texts if len(text.get_text()) == 1]
            assert len({name.get_color() for name in names}) == 4


def test_the_homeworks_default_experiment_is_the_pages(page):
    mistakes, best_on_test = page.namespace["mistakes"][:20], page.namespace["best_on_test"]
    expected = 100 * np.array(best_on_test(mistakes, 50))
    assert percents(explore.peeking(mistakes, trials=1), M=20) == approx(expected)


OPENS_WITH = {
    "selection_leak": [120],
    "pca_leak": [2, 3],
    "scaling_leak": [5, 12],
    "real_selection_leak": [160, 220],
    "peeking": [1],
}


@pytest.mark.parametrize("name", OPENS_WITH)
def test_an_opening_picture_has_its_baseline_in_full_and_withholds_the_result(page, name):
    figure = page.figures[name]
    with canvas(figure).drawn(figure.state()):
        curves = [line for line in canvas(figure).axes[1].lines if line.get_linestyle() != "None"]
        result, baseline, *_ = (list(curve.get_xdata()) for curve in curves)
    assert (result, baseline) == (OPENS_WITH[name], list(figure.controls[0].stops))


def test_each_dot_has_the_color_of_its_way(page):
    figure = page.figures["selection_leak"]
    with canvas(figure).drawn(figure.state({"d": 5000, **RIGHT})):
        lines = canvas(figure).axes[1].lines
        dots = {dot.get_color(): dot.get_ydata() for dot in lines if len(dot.get_ydata()) == 1}
    assert dots[look.RED] < 0.05 and dots[look.BLUE] == dots[look.ORANGE] == approx(0.5, abs=0.02)


def test_running_earlier_cells_again_changes_no_hypothesis(page):
    """Other hypotheses would cost the question about them its verdict."""
    (cell,) = (source for source, _ in code_of("04") if "mistakes = " in source)
    namespace = page.namespace | {"rng": default_rng(1)}
    exec(cell, namespace)
    assert np.array_equal(namespace["mistakes"], page.namespace["mistakes"])


def test_new_rows_are_never_among_those_that_are_learned_from():
    def shared(X, y, X_new, y_new):
        return {"way": (len(np.intersect1d(X, X_new)), 0.5)}

    figure = explore.real_selection_leak(np.arange(500)[:, None], np.tile([1, -1], 250), shared)
    assert figure.controls[0].stops[-1] == 100 and percents(figure, N=100) == [0, 50]


@pytest.mark.slow
def test_no_data_is_drawn_outside_its_axes(page):
    for figure in page.figures.values():
        assert_inside_the_axes(figure)


def test_an_unfinished_function_leaves_the_figure_waiting():
    assert "waiting for your function" in says(explore.your_selection(lambda *_: None))


def snooped_by_hand(seed):
    """E_test of the snooped border and of g, and then E_out of each."""
    page = lesson("04").namespace
    figure = explore.by_hand(page["noisy_points"], page["border_error"], seed=seed)
    with patch.object(explore.leaks, "look"):  # 200 drawings would take most of the time
        sentence = figure.draw(Mock(), Mock(), **figure.presets["Revealed"])
    return [float(n) for n in re.findall(r"([\d.]+)%", sentence)]


def test_a_border_moved_by_hand_gains_only_on_the_test_set():
    figure = lesson("04").figures["by_hand"]
    assert percents(figure, **figure.presets["Revealed"]) == [8, 25, 24.5, 23.6]
    assert (
        "claims 8%, against 25% for $g$. On fresh data it has 24.5%, against 23.6%"
        in lesson("04").text
    )
    assert "E_out" not in says(figure, **figure.presets["Revealed"] | {"new": "hidden"})
    assert not figure.settles(figure.state({"new": "revealed"}))
    assert figure.settles(figure.state(figure.presets["Revealed"]))


@pytest.mark.slow
def test_the_data_set_for_snooping_by_hand_is_typical():
    errors = np.array([snooped_by_hand(seed) for seed in range(200)])
    assert np.median(errors, axis=0) == pytest.approx(snooped_by_hand(3), abs=0.3)
    assert errors.mean(axis=0).round().tolist() == [10, 25, 26, 24]
    assert "from 25% to 10%, while the mean true error goes from 24% to 26%" in lesson("04").text
