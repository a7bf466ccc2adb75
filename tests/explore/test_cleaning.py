"""What lesson 08 says, against what its figures and cells do."""

import re

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from lfd_aides import NearestNeighbor
from lfd_aides.cleaning import leverage, suspicion
from lfd_aides.explore import _batch as batch
from lfd_aides.explore import cleaning as explore
from lfd_aides.explore.cleaning import experiments
from tests.support.notebooks import canvas, lesson, says, with_lesson

pytestmark = with_lesson("08")


@pytest.fixture(scope="module")
def page():
    return lesson("08")


def numbers(text):
    found = re.findall(r"(?<![\w.])−?\d[\d,]*\.?\d*(?![\d-])", text)
    return [float(n.replace("−", "-").replace(",", "")) for n in found]


def score(page, **values):
    return numbers(page.says("one_outlier", **values))[0]


class TestShortcuts:
    """The figures clean thousands of times, so they do not call the package. They must agree."""

    @pytest.mark.parametrize("classes, N", [([-1, 1], 150), (range(10), 150), ([-1, 1], 16)])
    def test_the_jury_is_suspicion(self, classes, N):
        rng = np.random.default_rng(N)
        X, y = rng.normal(size=(N, 4)), rng.choice(classes, N)
        jury = experiments.Jury(batch.rough_distances(X, X), seed=3)
        for k in 5, 15:
            expected = suspicion(NearestNeighbor(k), X, y, seed=3)
            np.testing.assert_array_equal(jury.suspicion(y, k), expected)

    def test_the_jury_looks_further_when_a_sample_is_thin_nearby(self, monkeypatch):
        copies = np.r_[1, np.zeros(79), np.full(20, 5)].astype(int)[None]
        monkeypatch.setattr(experiments, "bootstrap_copies", lambda *_: copies)
        X = np.arange(100.0)[:, None]
        voters = experiments.Jury(batch.rough_distances(X, X), seed=0).voters[0]
        assert voters.tolist() == [0] + [80] * 5 + [81] * 5 + [82] * 4

    def test_the_line_is_suspicion(self):
        class Line(BaseEstimator):
            def fit(self, X, y):
                self.fitted_ = LinearRegression().fit(X, y)

            def predict(self, X):
                return np.sign(self.fitted_.predict(X))

        rng = np.random.default_rng(1)
        X = rng.normal(size=(80, 2))
        y = np.sign(X[:, 1] + rng.normal(size=80))
        kept = experiments.a_line_agrees(X, y, experiments.bootstrap_copies(80))
        np.testing.assert_array_equal(kept, suspicion(Line(), X, y) <= 0.5)

    def test_the_ranking_is_nearest_neighbor_on_the_kept_rows(self):
        rng = np.random.default_rng(2)
        X, queries, kept = rng.random((90, 2)), rng.random((300, 2)), rng.random(90) < 0.3
        expected = NearestNeighbor().fit(X[kept], np.flatnonzero(kept)).predict(queries)
        found = experiments.Ranking(batch.rough_distances(queries, X)).nearest(kept)
        np.testing.assert_array_equal(found, expected)


class TestIslands:
    def test_the_error_climbs_almost_along_the_diagonal(self, page):
        (clean,) = page.percents("islands")
        for share in 0.1, 0.2, 0.3, 0.4, 0.5:
            (error,) = page.percents("islands", share=share)
            assert error == pytest.approx(100 * share + (1 - 2 * share) * clean, abs=1.5)
            assert error == pytest.approx(100 * share, abs=4)

    def test_cleaning_helps_between_the_ends_only(self, page):
        none, some, half = (
            page.percents("islands", share=s, data="cleaned") for s in (0, 0.2, 0.5)
        )
        assert none[0] >= none[1]
        assert some[0] < 8 and round(some[1]) == 22
        assert half == pytest.approx([50, 50], abs=2)
        assert "from about 22% to under 8%" in page.text

    def test_the_sentence_is_what_the_package_and_scikit_learn_give(self, page):
        f, rng = page.namespace["f"], np.random.default_rng(0)
        X, tests = rng.uniform(-1, 1, (200, 2)), rng.uniform(-1, 1, (500, 2))
        y = f(X) * np.repeat([-1, 1], [40, 160])
        kept = suspicion(KNeighborsClassifier(15), X, y) <= 0.5
        after, before = (
            100 - 100 * KNeighborsClassifier(1).fit(X[rows], y[rows]).score(tests, f(tests))
            for rows in (kept, slice(None))
        )
        said = numbers(says(explore.islands(f, trials=1), share=0.2, data="cleaned"))
        dropped = np.sum(~kept[:40]), 40, np.sum(~kept[40:]), 160
        assert said == pytest.approx([*dropped, after, before, 1])

    def test_the_loop_on_the_page_is_suspicion_and_catches_most_flips(self, page):
        cells = page.namespace
        assert cells["drop"][:40].mean() > 0.8 and cells["drop"][40:].mean() < 0.1
        other_samples = suspicion(NearestNeighbor(15), cells["X"], cells["y"]) > 0.5
        assert np.mean(cells["drop"] == other_samples) > 0.95


class TestOutlier:
    def test_the_sentence_is_what_refitting_gives(self, page):
        def e_cv(x, y):
            guesses = cross_val_predict(LinearRegression(), x[:, None], y, cv=LeaveOneOut())
            return np.mean((guesses - y) ** 2)

        x, y = page.namespace["x"], page.namespace["targets"]
        level = LinearRegression().fit(x[:, None], y).predict([[2]])[0] - 1.6
        expected = e_cv(np.r_[x, 2], np.r_[y, level]) - e_cv(x, y)
        assert score(page, height=-1.6, place=2) == pytest.approx(expected, abs=5e-5)

    def test_the_score_is_a_parabola_in_the_height(self, page):
        steps = np.diff([score(page, height=h) for h in (0, 1, 2, 3, 4)], 2)
        assert steps.min() > 0.1 and np.ptp(steps) < 1e-3

    def test_far_out_it_hides_from_the_residual_but_not_from_leverage(self, page):
        near, far = (page.says("one_outlier", place=place) for place in (0, 3))
        assert "misses it by 2.77" in near and "misses it by 1.00, and its Hₙₙ is 0.67" in far
        assert "ranks 1 of" in near and "ranks 1 of" in far
        assert "by just 1.00 instead of 2.77" in page.text and "it was 0.67" in page.text

    def test_a_far_point_on_the_line_and_twins_off_it_score_below_zero(self, page):
        assert score(page, place=3, height=0) < 0 > score(page, place=3, outlier="with a twin")
        x = page.namespace["x"]
        for seed in range(50):
            y = np.random.default_rng(seed).normal(0.5 * x, 0.4)
            level = np.polyval(np.polyfit(x, y, 1), 3)
            assert leverage(np.vander([*x, 3], 2), [*y, level])[-1] < 0
            assert leverage(np.vander([*x, 3, 3], 2), [*y, level + 3, level + 3])[-1] < 0

    def test_the_three_ways_on_the_page_agree(self, page):
        assert len(set(re.findall(r"(?:refitting|formula|package) +(\S+)", page.printed))) == 1
        cells = page.namespace
        Z, t = cells["Z"], cells["t"]
        np.testing.assert_allclose(cells["leverage"](Z, t, 0.7), leverage(Z, t, 0.7))
        np.testing.assert_allclose(cells["leverage_scores"](cells["e_cv"], Z, t), leverage(Z, t))

    def test_dropping_by_leverage_lowers_e_cv_on_ordinary_noise(self, page):
        rng, e_cv = np.random.default_rng(0), page.namespace["e_cv"]
        for _ in range(10):
            Z, y = np.vander(rng.normal(size=30), 2), rng.normal(size=30)
            kept = leverage(Z, y) <= 0
            assert e_cv(Z[kept], y[kept]) < 0.7 * e_cv(Z, y)


class TestWhereItHurts:
    def test_the_cluster_is_lost_while_the_overall_error_falls(self, page):
        inside_before, inside_after, before, after, _ = page.percents(
            "rare_cluster", cleaner="15-NN"
        )
        assert inside_before < 15 and inside_after > 90 and after < 0.65 * before
        assert "drops 3 of the cluster's 3" in page.says("rare_cluster", cleaner="15-NN")

    def test_it_needs_about_eight_or_a_gentler_cleaner(self, page):
        assert page.percents("rare_cluster", size=6, cleaner="15-NN")[1] > 20
        assert page.percents("rare_cluster", size=8, cleaner="15-NN")[1] < 5
        harsh, gentle = (page.percents("rare_cluster", cleaner=k) for k in ("15-NN", "5-NN"))
        assert gentle[1] < 20 and gentle[-1] > 2 * harsh[-1]

    def test_the_two_noises_are_alike_until_the_spots_can_be_learned(self, page):
        coin, coin_cleaned, spots, spots_cleaned = page.percents("two_noises")
        assert abs(coin - spots) < 3 and coin_cleaned < coin - 5 and spots_cleaned < spots - 4
        coin, coin_cleaned, spots, spots_cleaned = page.percents("two_noises", N=2000)
        assert coin == pytest.approx(18, abs=1.5) and coin_cleaned == pytest.approx(10, abs=1.5)
        assert spots < 8 and spots_cleaned == pytest.approx(10, abs=1.5)
        assert round(2000 * np.pi * experiments.SPOT_RADIUS**2 / 4) == 3

    def test_the_students_cleaner_can_be_too_gentle_or_too_harsh(self, page):
        gentle, right, harsh = (page.percents("your_cleaner", k=k)[1] for k in (1, 15, 199))
        assert right < gentle - 3 and harsh > 45


class TestDigits:
    def test_cleaning_untouched_digits_costs_about_two_points(self, page):
        dropped, total, before, after, _ = numbers(page.says("flagged_digits"))
        assert 0.08 < dropped / total < 0.12 and 1.5 <= after - before <= 2.5

    def test_it_pays_from_two_or_three_percent(self, page):
        one, three = (page.percents("flagged_digits", share=share) for share in (0.01, 0.03))
        assert one[0] < one[1] and three[0] > three[1]

    def test_at_ten_percent_spoiled_labels_fill_the_sheet(self, page):
        figure = page.figures["flagged_digits"]
        with canvas(figure).drawn(figure.state({"share": 0.1})) as (text, artists):
            frames = np.isnan(artists[1].get_xdata()).sum()
        caught, spoiled, *_ = numbers(text)
        assert caught > 0.9 * spoiled and frames >= 0.8 * 60

    def test_on_two_features_cleaning_helps_and_the_judge_does_about_as_well(self, page):
        raw, cleaned, judge = map(float, re.findall(r"NN: ([\d.]+)%", page.printed))
        assert cleaned < raw - 0.7 and abs(cleaned - judge) < 0.6

    def test_cleaning_first_is_a_fiction(self, page):
        honest, leaky = numbers(re.search("cleaned in each fold.*", page.printed)[0])
        assert leaky < honest / 3 and honest > 4


def test_figures_refuse_data_that_they_cannot_show(page):
    x = np.linspace(-1, 1, 6)
    for make, message in [
        (lambda: explore.islands(lambda X: X[:, 0] > 0), "must give"),
        (lambda: explore.one_outlier(3 * x, x), "Rescale x"),
        (lambda: explore.one_outlier(x[:, None], x), "one number for each point"),
        (lambda: explore.one_outlier(x[:3], x[:3]), "too few rows"),
        (lambda: explore.flagged_digits(np.zeros((50, 256)), np.zeros(50)), "at least 2,000"),
    ]:
        with pytest.raises(ValueError, match=message):
            make()
    keeps_none = explore.your_cleaner(lambda X, y, k: y == 0, page.namespace["f"])
    assert "keeps no point" in says(keeps_none)
