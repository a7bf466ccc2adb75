"""Lesson 04: its quick experiments against slow plain ones, its known values, and its prose."""

import itertools
import re

import numpy as np
import pytest
from matplotlib.lines import Line2D
from pytest import approx
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from lfd_aides import Normalize, Whiten
from lfd_aides.explore import snooping as explore
from lfd_aides.explore.snooping import experiments
from lfd_teach.refresh import read_source
from tests.support.notebooks import SOURCES, Lesson, canvas, lesson, with_lesson

pytestmark = with_lesson("04")
RIGHT = {"rows": "training rows only"}


@pytest.fixture(scope="module")
def page():
    return lesson("04")


def decimals(text):
    return [float(n) for n in re.findall(r"(?:error|truth|is|of) (\d+\.\d\d)\b", text)]


def printed(page, pattern):
    return [float(n) for n in re.search(pattern, page.printed).groups()]


def by_scikit_learn(X, y, k):
    select, rule = SelectKBest(lambda X, y: np.abs(y @ X), k=k), KNeighborsClassifier(1)
    pipeline = make_pipeline(select, rule)
    wrong, right = (
        cross_val_score(rule, select.fit_transform(X, y), y),
        cross_val_score(pipeline, X, y),
    )
    return [1 - wrong.mean(), 1 - right.mean()], pipeline.fit(X, y)


class TestExperiments:
    def test_selection_on_noise_is_scikit_learns(self):
        X, y = np.random.default_rng(1).normal(size=(50, 900)), np.tile([1, -1], 25)
        widths, counts = [30, 200, 900], [1, 7, 30]
        quick = experiments.selection_on_noise(X, widths, counts)
        for i, j in np.ndindex(3, 3):
            assert quick[:, i, j] == approx(by_scikit_learn(X[:, : widths[i]], y, counts[j])[0])

    def test_selection_on_a_sample_is_scikit_learns(self):
        y = np.tile([1, -1], 65)
        X = np.random.default_rng(2).normal(size=(130, 40)) + 0.2 * y[:, None] + 3
        claims, final = by_scikit_learn(X[:30], y[:30], 6)
        expected = [*claims, 1 - final.score(X[30:], y[30:])]
        assert experiments.selection_on_sample(X[:30], X[30:], 6) == approx(expected)

    @pytest.mark.parametrize("k", [1, 3, 5])
    def test_pca_errors_are_those_of_refitting(self, k):
        data = experiments.pca_data(3, trials=2, stretch=1.5)
        E_cv, E_out = experiments.pca_errors(*data)
        X, y, w, sigma = data[0][1], data[1][1], data[2][1], data[3]

        def fit(seen, rows):
            V = np.linalg.svd(X[seen])[2][:k].T
            return V @ np.linalg.lstsq(X[rows] @ V, y[rows], rcond=None)[0]

        rests, everything = ~np.eye(40, dtype=bool), slice(None)
        learned = [[fit(everything, r) for r in rests], [fit(r, r) for r in rests]]
        assert E_cv[:, 1, k - 1] == approx((((X * learned).sum(axis=2) - y) ** 2).mean(axis=1))
        miss = sigma * (fit(everything, everything) - w)
        assert E_out[1, k - 1] == approx(0.5 + miss @ miss)

    @pytest.mark.parametrize("d", [1, 9, 28])
    @pytest.mark.parametrize("Phi", [Normalize, Whiten])
    def test_ridge_errors_are_those_of_the_real_transforms(self, Phi, d):
        rng = np.random.default_rng(4)
        data = experiments.ridge_data(rng, 1)
        E_test, E_out = experiments.ridge_errors(*data, whiten=Phi is Whiten)[:, :, 0, d - 1]
        X, y, w = data[0][0, :, :d], data[1][0, :, d - 1], data[2][0, :d, d - 1]
        fresh = rng.normal(size=(20_000, d))
        for way, seen in enumerate([np.r_[:40], np.r_[:30], np.r_[:30, 40:50]]):
            transform = Phi().fit(X[seen]).transform
            g = Ridge(alpha=1).fit(transform(X[:30]), y[:30]).predict
            assert E_test[way] == approx(np.mean((g(transform(X[30:40])) - y[30:40]) ** 2))
            sampled = 0.25 + np.mean((g(transform(fresh)) - fresh @ w) ** 2)
            assert E_out[way] == approx(sampled, rel=0.04)

    def test_without_weight_decay_no_transform_can_leak(self):
        data = experiments.ridge_data(np.random.default_rng(5), 5, widest=12)
        plain, white = (experiments.ridge_errors(*data, whiten, lam=0) for whiten in (False, True))
        assert white[:, 0] == approx(plain[:, 1])


class TestKnownValues:
    def test_pca_before_leave_one_out(self):
        E_cv, E_out = (E[..., 2] for E in experiments.pca_errors(*experiments.pca_data(1, 12_000)))
        assert [*E_cv.mean(axis=1), E_out.mean()] == approx([2.03, 2.52, 2.52], abs=0.05)
        assert np.mean(E_cv[0] < E_cv[1]) == approx(0.97, abs=0.01)
        assert np.mean(E_cv[0] < E_out) == approx(0.80, abs=0.015)

    def test_whitening_before_the_split(self):
        rng = np.random.default_rng(1)
        batches = [
            experiments.ridge_errors(*experiments.ridge_data(rng, 100), True) for _ in range(50)
        ]
        E_test, E_out = np.median(np.concatenate(batches, axis=2)[..., -1], axis=2)
        assert [E_test[0], E_out[0], E_test[1]] == approx([1.18, 1.63, 4.61], rel=0.05)

    def test_a_hundred_of_five_thousand_noise_columns(self, page):
        assert 1 <= page.percents("selection_leak")[0] <= 4
        assert page.percents("selection_leak", **RIGHT)[0] == approx(50, abs=2.5)


class TestProse:
    def test_noise(self, page):
        wrong, right = printed(page, r"E_cv = (\d+)%\nE_cv = (\d+)%")
        assert wrong <= 10 and 30 <= right <= 70
        assert page.percents("selection_leak")[2] < 20  # the worst of the trials
        by_d = [page.percents("selection_leak", d=d)[0] for d in (100, 250, 1000, 10_000)]
        by_k = [page.percents("selection_leak", k=k)[0] for k in (1, 3, 10, 30, 100)]
        assert np.all(np.diff(by_d) < 0) and np.all(np.diff(by_k) < 0)
        assert by_k[0] == approx(40, abs=3)
        no_choice = page.percents("selection_leak", d=100)
        assert no_choice == page.percents("selection_leak", d=100, **RIGHT)

    def test_kept_columns_agree_with_hidden_rows_only_if_picked_for_it(self):
        rng, y, same_sign = np.random.default_rng(6), experiments.alternating_labels(50), []
        for X in (experiments.noise(rng, 50, 5000) for _ in range(20)):
            kept = experiments.best_columns(X, y, [5000], 100)[:, 0, 0]
            same_sign.append(((y[:10] @ X[:10]) * (y[10:] @ X[10:]) > 0)[kept].mean(axis=1))
        wrong, right = np.mean(same_sign, axis=0)
        assert wrong > 0.85 and right == approx(0.5, abs=0.04)

    def test_pca(self, page):
        def share(**values):
            claimed, true = decimals(page.says("pca_leak", **values))[:2]
            return claimed / true

        assert share() == approx(0.8, abs=0.03) and share(**RIGHT) == approx(1, abs=0.03)
        assert page.percents("pca_leak")[0] == approx(80, abs=5)
        assert share(stretch=2) > 0.93 and share(stretch=2, k=2) < 0.89
        E_cv, _ = experiments.pca_errors(*experiments.pca_data(7, 50))
        assert E_cv[0, :, 4] == approx(E_cv[1, :, 4])
        assert printed(page, r"PCA saw: ([\d.]+)") == approx([1.28], abs=0.03)

    def test_the_trials_on_the_page_are_the_figures_experiment(self, page):
        names = page.namespace
        E_cv, E_out = experiments.pca_errors(
            names["tables"], names["targets"][..., 0], names["w"][..., 0], np.ones(5)
        )
        assert np.allclose(names["E_cv"], E_cv[..., 2]) and np.allclose(names["E_out"], E_out[:, 2])

    def test_normalizing_and_whitening(self, page):
        def read(**values):
            sentence = page.says("scaling_leak", **values)
            return *decimals(sentence), page.percents("scaling_leak", **values)[0]

        for d in 1, 10, 28:
            assert read(d=d) == approx(read(d=d, rows="training only"), rel=0.03)
        leaky, honest, spare = (
            read(transform="whiten", rows=f"training {rows}")
            for rows in ("+ test", "only", "+ spare")
        )
        assert leaky[0] == approx(1.2, abs=0.05) and 1.6 < leaky[1] < 1.75 and leaky[2] < 80
        assert honest[1] / leaky[1] == approx(3, abs=0.3)
        assert spare[1] == approx(leaky[1], rel=0.05) and read(rows="training only")[1] < spare[1]
        assert [honest[2], spare[2], read(transform="whiten", d=5)[2]] == approx([100] * 3, abs=3)
        assert "the same predictions: True" in page.printed

    def test_new_rows_are_long_after_whitening(self, page):
        # For normal inputs the means are d(N + 1)/(N − 3) and d(N + 1)/(N − d − 2).
        for name, new in ("Normalize", 28 * 41 / 37), ("Whiten", 28 * 41 / 10):
            seen, found = printed(page, name + r"\(\): rows that it saw (\d+), new rows (\d+)")
            assert seen == 28 and found == approx(new, rel=0.1)

    def test_digits(self, page):
        wrong, right, true = printed(page, r"wrong way (\d+)%, pipeline (\d+)%, true error (\d+)%")
        assert wrong < true - 5 and abs(right - true) < 7
        sizes = range(20, 221, 40)
        claims, truth = np.transpose([page.percents("real_selection_leak", N=N) for N in sizes])
        honest = np.array([page.percents("real_selection_leak", N=N, **RIGHT)[0] for N in sizes])
        assert claims[-1] >= claims[0] and truth[0] - truth[-1] == approx(10, abs=2)
        assert 0 < np.mean(honest - truth) < 2.5

    def test_one_honest_trial_on_digits_is_noisy(self, page):
        digits, large = page.namespace["digits"], page.namespace["large"]
        X = np.stack([digits[large == label][:1000] for label in (1, -1)], axis=1)
        claims = [experiments.selection_on_sample(S, S, 20)[1] for S in X.reshape(50, 40, 256)]
        assert np.ptp(claims) > 0.2

    def test_peeking(self, page):
        claimed, true = page.percents("peeking", M=1)
        assert claimed == approx(true, abs=1.5)
        claimed, true = page.percents("peeking", M=500)
        assert claimed / true == approx(0.5, abs=0.05)
        assert 0 < -np.subtract(*page.percents("peeking", M=500, K=200)) < (true - claimed) / 2

    def test_an_honest_function_finds_only_real_signal(self, page):
        yours, _, wrong_way = page.percents("your_selection")
        assert yours == approx(50, abs=4) and wrong_way < 40
        assert page.percents("your_selection", signal=1)[0] < 2

    def test_every_snippet_runs_and_twins_predict_noise(self, page):
        prose = "\n".join(cell.source for cell in read_source(SOURCES["04"]).cells)
        rng, scores = np.random.default_rng(8), {}
        given = {"X": rng.uniform(1, 2, (100, 4)), "y": np.tile([1, -1], 50), "rng": rng}
        given["split"] = lambda *arrays: train_test_split(*arrays, random_state=0)
        for letter, code in re.findall(r"```python\n# (\w)\n(.*?)```", prose, re.S):
            namespace = page.namespace | given
            exec(code, namespace)
            scores[letter] = namespace["score"]
        assert list(scores) == list("ABCDEF")
        assert scores["D"] > 0.75 > max(scores["B"], scores["E"])


def test_no_data_is_drawn_outside_its_axes(page):
    for name, figure in page.figures.items():
        main, *others = (range(len(control.stops)) for control in figure.controls)
        for state in itertools.product([0, main[-1]], *others):
            with canvas(figure).drawn(state) as (_, artists):
                for line in artists:
                    if isinstance(line, Line2D) and line.get_transform() is line.axes.transData:
                        low, high = line.axes.viewLim.get_points()
                        data = line.get_xydata()
                        assert np.all((low <= data) & (data <= high)), (name, state)


def test_an_unfinished_function_leaves_the_figure_waiting():
    page = Lesson(figures={"yours": explore.your_selection(lambda *_: None)})
    assert "waiting for your function" in page.says("yours")


def test_bad_arguments_name_the_cure():
    with pytest.raises(ValueError, match="trials = 0 is out of range"):
        explore.pca_leak(trials=0)
    with pytest.raises(ValueError, match="310 rows of each label"):
        explore.real_selection_leak(np.ones((700, 30)), np.arange(700) % 2)
    for mistakes in np.zeros((5, 100)), np.full((5, 500), 0.5):
        with pytest.raises(ValueError, match="True or False"):
            explore.peeking(mistakes)
