"""What lesson 08 says, against what its figures and cells do."""

import re

import numpy as np
import pytest
from matplotlib import pyplot
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from lfd_aides.cleaning import leverage
from lfd_aides.explore import cleaning as explore
from tests.support.notebooks import canvas, code_of, lesson, percents, says, with_lesson

pytestmark = with_lesson("08")
seeded = np.random.default_rng


@pytest.fixture(scope="module")
def page():
    return lesson("08")


def numbers(text):
    found = re.findall(r"(?<![\w.])−?\d[\d,]*\.?\d*(?![\d-])", text)
    return [float(n.replace("−", "-").replace(",", "")) for n in found]


def score(page, **values):
    return numbers(page.says("one_outlier", **values))[0]


def mean_and_median(rows):
    return np.mean(rows, axis=0), np.median(rows, axis=0)


class TestIslands:
    def test_the_error_is_close_to_the_share_flipped(self, page):
        for share in 0.1, 0.2, 0.3, 0.4, 0.5:
            E_in, E_out = page.percents("islands", share=share)
            assert E_in == 0 and E_out == pytest.approx(100 * share, abs=4)

    def test_on_other_seeds_every_label_is_repeated_and_a_fifth_of_the_area_is_wrong(self, page):
        clerk, f, vote = map(page.namespace.get, ["careless_clerk", "f", "vote"])
        trials = [clerk(seeded(seed), f, 0.2) for seed in range(100, 130)]
        assert all(np.array_equal(vote(X, y, X, 1), y) for X, y, *_ in trials)
        assert all(0.125 < E_out["as given"] < 0.3 for *_, E_out in trials)

    def test_the_dark_patches_cover_the_area_that_the_sentence_gives(self, page):
        figure = page.figures["your_cleaner"]
        for k in 1, 199:
            with canvas(figure).drawn(figure.state({"k": k})):
                dark = [p for p in canvas(figure).axes[1].patches if min(p.get_fc()) < 0.5]
                loops = [loop.T for patch in dark for loop in patch.get_path().to_polygons()]
            area = sum(x @ np.roll(y, -1) - y @ np.roll(x, -1) for x, y in loops) / 2
            assert 100 * area / 2.08**2 == pytest.approx(percents(figure, k=k)[1], abs=2)

    def test_cleaning_helps_between_the_ends_only(self, page):
        none, some, half = (
            page.percents("islands", share=s, data="cleaned") for s in (0, 0.2, 0.5)
        )
        assert none[0] <= none[1] and half == pytest.approx([50, 50], abs=2)
        assert np.round(some).tolist() == [22, 6] and "from about 22% to about 6%" in page.text

    @pytest.mark.slow
    def test_the_judge_alone_does_as_well(self, page):
        changed, _ = page.answer_to("**Change the experiment.**")
        assert percents(changed, share=0.2, data="cleaned")[1:] == pytest.approx([6, 6], abs=0.7)
        assert "both are near 6%" in page.text and "15-NN alone" not in says(changed)

    @pytest.mark.parametrize("k", [1, 15])
    def test_the_vote_is_scikit_learns(self, page, k):
        X, y, new = (
            seeded(0).random((90, 2)),
            seeded(1).choice([1, -1], 90),
            seeded(2).random((50, 2)),
        )
        expected = KNeighborsClassifier(k).fit(X, y).predict(new)
        np.testing.assert_array_equal(page.namespace["vote"](X, y, new, k), expected)

    def test_one_fit_and_the_bootstrap_nearly_agree(self, page):
        cells = page.namespace
        assert cells["drop"][:40].mean() > 0.8 and cells["drop"][40:].mean() < 0.1
        assert np.mean(cells["drop"] != cells["kept"]) > 0.95


class TestLeverage:
    def test_the_sentence_is_what_refitting_gives(self, page):
        def e_cv(x, y):
            guesses = cross_val_predict(LinearRegression(), x[:, None], y, cv=LeaveOneOut())
            return np.mean((guesses - y) ** 2)

        x, y = page.namespace["x"], page.namespace["targets"]
        level = LinearRegression().fit(x[:, None], y).predict([[2]])[0] - 1.6
        expected = e_cv(np.r_[x, 2], np.r_[y, level]) - e_cv(x, y)
        assert score(page, height=-1.6, place=2) == pytest.approx(expected, abs=5e-5)
        assert says(explore.one_outlier(x, y), place=2) == page.says("one_outlier", place=2)
        doubled = explore.one_outlier(x, y, lambda Z, y: 2 * page.namespace["e_cv"](Z, y))
        assert numbers(says(doubled))[0] == pytest.approx(2 * score(page), abs=2e-4)

    def test_far_out_it_hides_from_the_residual_but_not_from_leverage(self, page):
        near, far = (page.says("one_outlier", place=place) for place in (0, 3))
        assert "misses it by 2.77" in near and "by 1.00, and its pull Hₙₙ is 0.67" in far
        assert "ranks 1 of" in near and "ranks 1 of" in far and score(page, place=3) > score(page)
        assert "by just 1.00 instead of 2.77" in page.text and "pull is 0.67" in page.text

    def test_a_far_point_on_the_line_and_twins_off_it_score_below_zero(self, page):
        assert score(page, place=3, height=0) < 0 > score(page, place=3, outlier="with a twin")
        x = page.namespace["x"]
        for seed in range(50):
            y = seeded(seed).normal(0.5 * x, 0.4)
            level = np.polyval(np.polyfit(x, y, 1), 3)
            assert leverage(np.vander([*x, 3], 2), [*y, level])[-1] < 0
            assert leverage(np.vander([*x, 3, 3], 2), [*y, level + 3, level + 3])[-1] < 0

    def test_a_sound_far_point_often_ranks_first_and_then_mostly_helps(self, page):
        first, helps = page.percents("sound_point", place=3)
        assert round(first) == 14 and 0.85 < helps / first < 0.9
        assert "about 14% of trials" in page.text and "almost nine of ten" in page.text
        assert page.percents("sound_point")[0] < 100 / 13

    @pytest.mark.slow
    def test_that_holds_on_other_seeds(self):
        x = np.r_[np.linspace(-1, 1, 12), 3]
        Y = seeded(7).normal(0.5 * x, 0.4, (20_000, 13))

        def e_cv(rows):
            H = np.vander(x[rows], 2) @ np.linalg.pinv(np.vander(x[rows], 2))
            return np.mean(((Y[:, rows] @ H - Y[:, rows]) / (1 - H.diagonal())) ** 2, axis=1)

        first = np.argmin([e_cv(rows) for rows in ~np.eye(13, dtype=bool)], axis=0) == 12
        fits = (np.vander(x, 2) @ np.polyfit(x[:N], Y[first, :N].T, 1) for N in (13, 12))
        kept, dropped = (np.mean((g.T - 0.5 * x)[:, :12] ** 2, axis=1) for g in fits)
        assert 0.135 < first.mean() < 0.155 and 0.85 < np.mean(dropped > kept) < 0.9

    def test_a_square_is_marked_for_each_trial_that_the_sentence_counts(self, page):
        figure = page.figures["sound_point"]
        with canvas(figure).drawn(figure.state({"place": 3})):
            first, helps = (line.get_xydata() for line in canvas(figure).axes[1].lines[-2:])
        shares = [len(first) / 6, len(helps) / 6]
        assert shares == pytest.approx(percents(figure, place=3), abs=0.05)
        assert set(map(tuple, helps)) < set(map(tuple, first))

    def test_the_three_ways_on_the_page_agree(self, page):
        assert len(set(re.findall(r"(?:refitting|formula|package) +(\S+)", page.printed))) == 1
        cells = page.namespace
        Z, t = cells["Z"], cells["t"]
        np.testing.assert_allclose(cells["leverage"](Z, t, 0.7), leverage(Z, t, 0.7))
        np.testing.assert_allclose(cells["leverage_scores"](cells["e_cv"], Z, t), leverage(Z, t))

    def test_dropping_by_leverage_lowers_e_cv_and_not_the_test_error(self, page):
        page.answer_to("**Plot it yourself.**")
        cv, test = (line.get_ydata() for line in pyplot.gca().lines)
        pyplot.close("all")
        assert cv[-1] < cv[0] / 2 and np.ptp(test) < 0.15 * test[0]


class TestRareAndDetailed:
    def test_the_group_is_lost_while_the_overall_error_falls(self, page):
        inside_before, inside, before, after = page.percents("rare_cluster", cleaner="15-NN")
        assert inside_before < 15 and inside > 90 and (round(before), round(after)) == (12, 6)
        assert "kept in this picture: 0 of 3" in page.says("rare_cluster", cleaner="15-NN")
        assert "from about 12% to about 6%" in page.text

    def test_the_group_needs_about_eight(self, page):
        assert page.percents("rare_cluster", size=6, cleaner="15-NN")[1] > 20
        assert page.percents("rare_cluster", size=8, cleaner="15-NN")[1] < 5

    @pytest.mark.slow
    def test_a_gentler_cleaner_spares_three_and_lets_twice_the_noise_through(self, page):
        def trial(seed, k):
            _, _, kept, _, errors = page.namespace["rare_group"](
                seeded(seed), page.namespace["f"], 3, k
            )
            return *errors.values(), kept[:20].mean()

        both = (mean_and_median([trial(seed, k) for seed in range(100, 250)]) for k in (5, 15))
        for gentle, harsh in zip(*both, strict=True):
            assert gentle[0] < 0.2 and harsh[0] > 0.9 and gentle[1] <= harsh[1]
            assert 1.7 < gentle[2] / harsh[2] < 2.3

    def test_the_two_noises_are_alike_until_the_spots_can_be_learned(self, page):
        coin, coin_cleaned, spots, spots_cleaned = page.percents("two_noises")
        assert abs(coin - spots) < 3 and coin_cleaned < coin - 5 and spots_cleaned < spots - 4
        coin, coin_cleaned, spots, spots_cleaned = page.percents("two_noises", N=2000)
        assert coin == pytest.approx(18, abs=1.5) and coin_cleaned == pytest.approx(10, abs=1.5)
        assert spots < 8 and spots_cleaned == pytest.approx(10, abs=1.5)
        share = np.mean(page.namespace["spotted"](seeded(0).random((50_000, 2))) < 0)
        assert round(share, 2) == 0.1 and round(2000 * share / 64) == 3

    @pytest.mark.slow
    def test_with_much_data_the_uncleaned_spots_do_best_on_other_seeds(self, page):
        trial, f = page.namespace["coin_and_spots"], page.namespace["spotted"]
        errors = [trial(seeded(seed), f, 2000)[-1] for seed in range(100, 140)]
        assert np.mean([min(E_out, key=E_out.get) == "spots" for E_out in errors]) > 0.85

    @pytest.mark.slow
    def test_cleaning_the_spots_turns_harmful_between_600_and_1000_examples(self, page):
        trial, f = page.namespace["coin_and_spots"], page.namespace["spotted"]
        for N, sign in (600, 1), (1000, -1):
            *_, spots, cleaned = page.percents("two_noises", N=N)
            errors = [trial(seeded(seed), f, N)[-1] for seed in range(100, 160)]
            gains = [E_out["spots"] - E_out["spots, cleaned"] for E_out in errors]
            assert all(sign * gain > 0 for gain in (spots - cleaned, *mean_and_median(gains)))

    def test_with_the_spots_hidden_the_two_panels_have_the_same_background(self, page):
        figure = page.figures["two_noises"]
        for target in "shown", "hidden":
            with canvas(figure).drawn(figure.state({"target": target})):
                coin, spots = (
                    [patch.get_path().vertices.tolist() for patch in ax.patches]
                    for ax in canvas(figure).axes[:2]
                )
            assert coin and (coin == spots) == (target == "hidden")

    def test_the_students_cleaner_fails_at_both_ends(self, page):
        one, right, all_ = (page.percents("your_cleaner", k=k)[1] for k in (1, 15, 199))
        assert right < one - 3 and round(one / right) == 2 and all_ > 45
        one, right = (numbers(page.says("your_cleaner", k=k)) for k in (1, 15))
        assert one[1] < right[1] and one[3] > right[3], "fewer flipped go, and more sound ones"


class TestDigits:
    def test_cleaning_untouched_digits_costs_about_two_points(self, page):
        dropped, total, before, after = numbers(page.says("flagged_digits", share=0))
        assert 0.08 < dropped / total < 0.12 and 1.5 <= after - before <= 2.5

    def test_it_pays_from_three_or_four_percent(self, page):
        two, four = (page.percents("flagged_digits", share=share) for share in (0.02, 0.04))
        assert two[0] < two[1] and four[0] > four[1] and "pay at 3 or 4%" in page.text
        caught, spoiled, *_ = numbers(page.says("flagged_digits"))
        assert caught > 0.9 * spoiled
        assert round(np.subtract(*page.percents("flagged_digits"))) == 5

    @pytest.mark.slow
    def test_five_neighbors_do_as_well_with_no_cleaning(self, page):
        X, y, gaps = page.namespace["pixels"], page.namespace["digit"], []
        for seed in range(10):
            ((train, labels, _, errors),) = page.namespace["spoil_digits"](
                seeded(seed), X, y, [0.1]
            )
            test = seeded(seed).permutation(len(X))[1000:2000]
            right = KNeighborsClassifier(5).fit(X[train], labels).score(X[test], y[test])
            gaps.append(1 - right - errors["cleaned"])
        assert all(-0.015 < gap < 0 for gap in mean_and_median(gaps))

    def test_on_two_features_cleaning_helps_and_the_judge_does_about_as_well(self, page):
        raw, cleaned, judge = map(float, re.findall(r"test error ([\d.]+)%", page.printed))
        assert cleaned < raw - 0.7 and abs(cleaned - judge) < 0.6 and round(cleaned) == 6

    def test_cleaning_first_is_a_fiction(self, page):
        _, said = page.answer_to("Run this in a new cell")
        assert numbers(said) == [7.6, 1.5] and "It gives 7.6% and 1.5%" in page.text

    @pytest.mark.slow
    def test_over_all_blocks_only_cleaning_in_each_fold_is_honest(self, page, capsys):
        cells = page.namespace
        for rows in np.arange(5000).reshape(10, 500):
            cells["two_estimates"](cells["features"][rows], cells["is_one"][rows])
        honest, first = np.reshape(numbers(capsys.readouterr().out), (10, 2)).T
        assert round(honest.mean()) == 6 and first.max() < 3


class TestEditedCells:
    def test_a_rerun_of_the_three_models_prints_the_same_errors(self, page, capsys):
        exec(next(code for code, _ in code_of("08") if "draws = " in code), dict(page.namespace))
        assert capsys.readouterr().out in page.printed

    def test_the_outliers_axes_hold_other_points(self):
        x = np.linspace(-5, 8, 30)
        figure = explore.one_outlier(x, seeded(1).normal(10 - 2 * x, 0.4))
        for values in {}, {"place": 3, "height": -4}:
            with canvas(figure).drawn(figure.state(values)) as (sentence, _):
                assert "ranks 1 of 31" in sentence
                for ax in canvas(figure).axes:
                    dots = [line.get_xydata() for line in ax.lines if line.get_ls() == "None"]
                    assert all(ax.viewLim.contains(*point) for point in np.vstack(dots))

    def test_a_later_cell_cannot_change_the_outliers_data(self):
        x, y = seeded(0).uniform(-1, 1, (2, 12))
        figure = explore.one_outlier(x, y)
        before = says(figure)
        x[0] = y[0] = 5
        assert says(figure) == before

    def test_a_cleaner_that_keeps_nothing_is_told_so(self, page):
        figure = explore.your_cleaner(lambda X, y, k: y == 0, page.namespace["f"])
        assert "keeps no point" in says(figure)
