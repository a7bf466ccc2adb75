"""Lesson 09: its experiments against refitting, and its prose against its experiments."""

import itertools
import re
from functools import cache

import numpy as np
import pytest
from matplotlib import pyplot
from numpy.polynomial.legendre import leggauss, legvander
from numpy.random import default_rng
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from lfd_aides import penalties
from lfd_aides.explore import penalties as explore
from lfd_aides.explore.penalties.contests import _order_trial
from lfd_aides.explore.penalties.optimism import _on_a_shuffle
from lfd_aides.figures import Trials
from tests.support.notebooks import canvas, lesson, percents, says, with_lesson

pytestmark = with_lesson("09")
METHODS = "no penalty", "leave-one-out", "Rademacher", "permutation", "VC"
NOISES = np.array([0.02, 0.05, 1, 2])
LAMS = np.logspace(-3, 3, 19)
X20 = np.linspace(-1, 1, 20)


@pytest.fixture
def page():
    return lesson("09")


def on_page(name):
    return lesson("09").namespace[name]


def decimals(text):
    return [float(number) for number in re.findall(r"-?\d+\.\d+", text)]


def quotes(page, *phrases):
    assert not [phrase for phrase in phrases if phrase not in page.text]


def medians(figure, **values):
    """The percentage that the figure's sentence gives each method."""
    said = re.findall(r"([\d.]+)% for (.+?)(?:,| and|\. )", says(figure, **values))
    return {name: float(percent) for percent, name in said}


def reseeded(experiment, seed, calls_a_trial):
    """The experiment on the problems that `Trials` would give it with that seed."""
    calls = itertools.count()
    return lambda _, *given: experiment(default_rng([seed, next(calls) // calls_a_trial]), *given)


def weights(Z, y, lam=0):
    return Ridge(lam, fit_intercept=False, solver="svd").fit(Z, y).coef_


def held_out_error(Z, y, folds, lam=0):
    held = [np.arange(len(y)) % folds == fold for fold in range(folds)]
    return np.mean(np.hstack([Z[h] @ weights(Z[~h], y[~h], lam) - y[h] for h in held]) ** 2)


@cache
def trials(what, seed):
    """The lesson's own contests at seed 0. Each table is by [trial, noise, model]."""
    run, count, given = {
        "order": (on_page("contest"), 1000, []),
        "lambda": (on_page("decay_contest"), 500, [LAMS]),
    }[what]
    return Trials(lambda rng: run(rng, NOISES, *given), trials=count, seed=seed).results


def regrets(found, noise, fixed):
    """In percent, for each method and trial."""
    at = {name: table[:, list(NOISES).index(noise)] for name, table in found.items()}
    E_out = at.pop("E_out")
    picks = {name: table.argmin(axis=1) for name, table in at.items()} | {"always": fixed}
    rows = np.arange(len(E_out))
    return {name: 100 * (E_out[rows, Q] / E_out.min(axis=1) - 1) for name, Q in picks.items()}


@pytest.mark.parametrize(("column", "order", "lam"), [(3, 3, 0), (20, 20, 0), (12, 20, 10)])
def test_a_contest_equals_refitting(column, order, lam):
    Z, y, _ = on_page("make_problem")(default_rng(4), NOISES)
    Z, y = Z[:, : order + 1], y[2]
    E_in = np.mean((Z @ weights(Z, y, lam) - y) ** 2)
    expected = [
        E_in,
        held_out_error(Z, y, 100, lam),
        E_in + penalties.ridge_rademacher_penalty(Z, y, lam),
        E_in + penalties.ridge_permutation_penalty(Z, y, lam),
        E_in * penalties.vc_factor(100, penalties.effective_dimension(Z, lam)),
    ]
    run, given = (on_page("decay_contest"), [LAMS]) if lam else (on_page("contest"), [])
    found = run(default_rng(4), NOISES, *given)
    assert [found[name][2, column] for name in METHODS] == pytest.approx(expected)


def test_e_out_is_the_integral_over_all_inputs():
    Z, y, E_out = on_page("make_problem")(default_rng(4), np.array([0, 0.3]))
    x = Z[:, 1] / np.sqrt(3)
    nodes, masses = leggauss(40)
    f = legvander(nodes, 30) @ np.linalg.lstsq(legvander(x, 30), y[0], rcond=None)[0]
    w = weights(Z, y[1])
    g = legvander(nodes, 20) * np.sqrt(2 * np.arange(21) + 1) @ w
    assert masses @ f**2 / 2 == pytest.approx(1, rel=1e-4)
    assert E_out(w[None, None])[1, 0] == pytest.approx(masses @ (g - f) ** 2 / 2 + 0.3, rel=1e-4)


@pytest.mark.parametrize("K", [2, 10])
def test_a_budget_buys_that_many_real_fits(K):
    rng = default_rng(4)
    Z, y, _ = on_page("make_problem")(rng, NOISES)
    Z, y = Z[:, :13], y[2]
    shuffles = [y[rng.permutation(100)] for _ in range(K - 1)]
    draws = [2 * np.mean((t - y.mean()) * (Z @ weights(Z, t))) for t in shuffles]
    expected = held_out_error(Z, y, K), np.mean((Z @ weights(Z, y) - y) ** 2) + np.mean(draws)
    found = on_page("on_a_budget")(default_rng(4), NOISES, K)
    assert [found["cross-validation"][2, 12], found["permutation"][2, 12]] == pytest.approx(
        expected
    )


def test_the_neighbor_curves_equal_scikit_learns():
    rng = default_rng(0)
    X, y = rng.normal(size=(70, 3)), rng.choice([-1, 1, 1], 70)
    found = on_page("on_neighbors")(default_rng(1), X, y, np.array([7]), 40)
    model, rng = KNeighborsClassifier(7), default_rng(1)
    wrong = model.fit(X[:40], y[:40]).predict(X) != y
    E_in, X, y = wrong[:40].mean(), X[:40], y[:40]
    on_signs = [model.fit(X, r).score(X, r) - 0.5 for r in rng.choice([-1, 1], (20, 40))]
    fits = [(t, model.fit(X, t).predict(X)) for t in map(rng.permutation, [y] * 20)]
    expected = [
        wrong[40:].mean(),
        E_in,
        1 - cross_val_score(model, X, y, cv=LeaveOneOut()).mean(),
        E_in + np.mean(on_signs),
        E_in + np.mean([np.mean(g[:, None] != y) - np.mean(g != t) for t, g in fits]),
    ]
    assert np.ravel([*found.values()]) == pytest.approx(expected)


def test_each_step_of_the_permutation_formula_holds_over_all_shuffles():
    rng = default_rng(0)
    y, H = rng.normal(5, 2, 6), rng.normal(size=(6, 6))
    t = np.array(list(itertools.permutations(y)))
    c, g = t - y.mean(), t @ H.T
    optimism = np.mean((g[..., None] - y) ** 2, axis=(1, 2)) - np.mean((g - t) ** 2, axis=1)
    assert optimism == pytest.approx(2 * np.mean(c * g, axis=1))
    assert c.T @ c / len(c) == pytest.approx(np.where(np.eye(6), y.var(), -y.var() / 5))
    assert optimism.mean() == pytest.approx(2 * y.var(ddof=1) / 6 * (np.trace(H) - H.sum() / 6))


def test_the_draws_settle_on_the_closed_forms(page):
    for order, expected in (0, 0.05), (5, 0.3), (9, 0.5):
        mean = decimals(page.says("random_signs", draws=400, order=order))[1]
        assert mean == pytest.approx(expected, rel=0.06)
        rng, Z = default_rng(0), legvander(page.namespace["x"], order)
        assert min(on_page("on_coin_flips")(rng, Z)[2] for _ in range(400)) > -1e-12
    _, mean, exact, *_ = decimals(page.says("shuffled_targets", draws=400, order=9))
    assert mean == pytest.approx(exact, rel=0.05)
    for draws in 1, 7, 400:
        assert decimals(page.says("shuffled_targets", draws=draws, order=0))[:3] == [0, 0, 0]
    quotes(page, "settles near 0.3", "About 0.05 for one weight, and 0.5 for ten")


def test_the_constant_is_not_free_and_the_penalty_is_not_the_optimism(page):
    _, real, doubt, penalty, _ = decimals(page.says("real_optimism", order=0))
    assert abs(real - 2 * 0.7**2 / 40) < doubt < real / 3 and penalty == 0
    _, real, doubt, penalty, _ = decimals(page.says("real_optimism", order=5))
    assert abs(real - 0.147) < doubt and penalty == pytest.approx(0.236, abs=0.002)
    assert 2 * (page.namespace["f"].var(ddof=1) + 0.49) * 5 / 40 == pytest.approx(0.236, abs=5e-4)
    _, real, _, penalty, _ = decimals(page.says("real_optimism", sigma=0.07))
    assert real < 0.002 and 0.11 < penalty < 0.12
    assert page.printed.count("0.207") == 2 and "0.147" in page.printed
    quotes(page, "= 0.0245", "about 0.025", "averages 0.147", "averages 0.236")
    Z = legvander(page.namespace["x"], 5)
    each = on_page("on_real_readings")(default_rng(1), Z, page.namespace["f"], 0.7)
    assert each["real optimism"].min() < 0 and np.median(each["real optimism"]) > 0.14


def test_the_penalties_choose_an_order_well_on_noisy_targets_only(page):
    noisy, clean = (medians(page.figures["choose_order"], noise=noise) for noise in (1, 0.02))
    assert round(noisy["leave-one-out"]) == round(noisy["permutation"]) == 5
    assert clean["VC"] < 1 and round(clean["leave-one-out"]) == 6 and clean["permutation"] > 35
    quotes(page, "median regret near 5%", "above 35%, against about 6%", "under 1% for VC")


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_order_contest_in_the_median_in_the_mean_and_against_a_fixed_order(page, seed):
    found = trials("order", seed)
    noisy, clean = (regrets(found, noise, 7) for noise in (1, 0.02))
    means = {name: regret.mean() for name, regret in noisy.items()}
    assert sorted(means, key=means.get)[:2] == ["always", "VC"] and 8.5 < means["always"] < 11
    assert all(4 < np.median(noisy[name]) < 5.5 for name in METHODS[1:4])
    assert min(np.median(clean[name]) for name in METHODS[2:4]) > 35
    assert np.median(clean["VC"]) < 1 and np.median(clean["always"]) > 100
    VC, E_out = found["VC"][:, 2], found["E_out"][:, 2]
    claimed = VC.min(axis=1) / E_out[range(1000), VC.argmin(axis=1)]
    assert np.median(claimed) == pytest.approx(1.45, abs=0.03)
    assert np.any(E_out[:10, -1] > 5 * found["permutation"][:10, 2, -1]), "a shown trial shoots up"
    quotes(page, "a mean regret near 10%, and then VC", "about 45%")


def test_the_trials_that_the_text_names_are_disasters(page):
    found = Trials(lambda rng: on_page("contest")(rng, NOISES), trials=9).results
    regret = regrets(found, 1, 7)
    for name in "Rademacher", "permutation":
        assert found[name][4, 2].argmin() == 8 and regret[name][4] == pytest.approx(300, abs=10)
    assert regret["leave-one-out"][8] > 300
    quotes(page, "in trial 5 they pick order 8, at four times the best", "as in trial 9")


def test_the_printed_dimensions_are_those_of_the_lambda_contest(page):
    printed = [float(d) for d in re.findall(r"tr H = +([\d.]+)", page.printed)]
    inputs = [on_page("make_problem")(default_rng(seed), NOISES)[0] for seed in range(20)]
    lams = 0, 1, 10, 100, 1000
    found = [[penalties.effective_dimension(Z, lam) for lam in lams] for Z in inputs]
    assert printed == pytest.approx(np.mean(found, axis=0), rel=0.1)


@pytest.mark.slow
def test_charging_for_the_noise_alone_mends_the_median_and_worsens_the_tail(page):
    changed, _ = page.answer_to("**Change the experiment.**")
    assert medians(changed, noise=0.02)["noise only"] < 5
    found, d = trials("order", 0), np.arange(1, 22)
    with_fpe = found | {"FPE": found["no penalty"] * (100 + d) / (100 - d)}
    for noise in 0.02, 1:
        tails = {name: np.quantile(r, 0.9) for name, r in regrets(with_fpe, noise, 7).items()}
        assert tails["FPE"] > tails["permutation"]
    quotes(page, "its regret is under 5%")


def test_the_students_plot_picks_a_good_order(page):
    _, printed = page.answer_to("**Plot it yourself.**")
    pyplot.close("all")
    assert printed == "picked: order 3, with E_out 0.57\nbest: order 5, with E_out 0.55\n"
    quotes(page, r"picks order 3, with $E_\text{out}$ 0.57. The best is order 5, with 0.55")


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1])
def test_permutation_and_vc_trade_places_in_choosing_lambda(page, seed):
    found = trials("lambda", seed)
    clean, middling, noisy = (
        {name: np.median(r) for name, r in regrets(found, noise, 12).items()}
        for noise in (0.02, 1, 2)
    )
    assert clean["VC"] < 10 and clean["permutation"] > 40 and clean["leave-one-out"] < 12
    assert 18 < noisy["VC"] < 22 and noisy["permutation"] < 1 and noisy["leave-one-out"] < 1.5
    assert middling["always"] == pytest.approx(middling["permutation"], abs=0.5)
    means = {name: regret.mean() for name, regret in regrets(found, 1, 12).items()}
    assert min(means, key=means.get) == "always"
    picks = np.median(LAMS[found["permutation"].argmin(axis=-1)], axis=0)
    assert picks[[0, 2]].round().tolist() == [22, 46]
    for name in "E_out", "VC":
        assert 0.4 < np.median(LAMS[found[name][:, 0].argmin(axis=-1)]) < 2.2
    if seed == 0:
        assert ", λ = 46, " in page.says("choose_lambda").split("picks")[1]
        assert ", λ = 22, " in page.says("choose_lambda", noise=0.02).split("picks")[1]
        shown = medians(page.figures["choose_lambda"], noise=0.02)
        assert len(shown) == 3
        assert shown == pytest.approx({name: clean[name] for name in shown}, abs=0.051)
    quotes(page, "above 40%, against under 10%", "under 1%, against about 20%")


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_more_fits_mend_cross_validation_and_not_the_penalty(page, seed):
    figure = page.figures["count_fits"]
    if seed:
        figure = explore.count_fits(250, reseeded(on_page("on_a_budget"), seed, calls_a_trial=4))
    assert min(percents(figure, fits=2)) > 15
    folds, shuffles = percents(figure, fits=10)
    assert folds < 15 and shuffles > 0.8 * percents(figure, fits=2)[1]
    assert percents(figure, fits=5, noise=1) == pytest.approx([5, 5], abs=1.5)
    quotes(page, "falls below 15%", "within about a point")


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_permutation_tracks_credit_and_both_penalties_misjudge_digits(page, seed):
    X, outcome, pixels, is_odd = map(page.namespace.get, ["X", "outcome", "pixels", "is_odd"])
    figure = page.figures["choose_neighbors"]
    if seed:  # in another order, other rows are drawn
        rows, images = (default_rng(seed).permutation(len(y)) for y in (outcome, is_odd))
        credit, digits = (X[rows], outcome[rows]), (pixels[images], is_odd[images])
        figure = explore.choose_neighbors(credit, digits, on_page("on_neighbors"))
    assert np.mean(outcome == 1) == pytest.approx(0.75, abs=0.01)
    credit, digits = (
        np.array([percents(figure, k=k, data=data) for k in range(1, 50, 2)]).T
        for data in ("credit", "digits")
    )
    E_out, _, _, rademacher, permutation = credit
    assert np.all(abs(permutation - E_out)[2:] < 3) and np.all((rademacher - E_out)[2:] > 4)
    assert E_out.min() > 100 * np.mean(outcome != 1) - 1 and rademacher[0] == 50
    assert permutation[0] == pytest.approx(100 * 2 * 0.75 * 0.25, abs=2.5)
    assert E_out[0] == pytest.approx(31.5, abs=1.5)
    E_out, E_in, leave_one_out, *by_penalty = digits
    assert E_in[0] == 0 and E_out[0] < 20
    for estimate in by_penalty:
        assert 49 < estimate[0] <= 50 and estimate.argmin() > E_out.argmin()
        assert E_out[estimate.argmin()] > E_out[leave_one_out.argmin()] + 2


def test_the_penalty_warns_off_the_largest_tree(page):
    rows = re.findall(r"E_in (\d+)%, estimate (\d+)%, E_out (\d+)%", page.printed)
    E_in, estimate, E_out = np.array(rows, dtype=int).T
    assert E_in.argmin() == estimate.argmax() == E_out.argmax() == 2


def test_the_students_curve_threads_the_shuffles(page):
    for width in 0.01, 0.1, 1:
        sentence = page.says("your_penalty", width=width).split("penalty")[1]
        yours, simulated, _, best = decimals(sentence)
        assert yours == pytest.approx(simulated, abs=0.01) and best == 0.2
    quotes(page, "at a width of 0.2")
    waiting = explore.your_penalty(None, page.namespace["x"], page.namespace["y"])
    assert "waiting for your function" in waiting.render().sentence


@pytest.mark.slow
def test_an_edited_draw_changes_the_figure():
    def with_tall_flips(rng, Z):
        r, w, optimism = on_page("on_coin_flips")(rng, Z)
        return 10 * r, 10 * w, 100 * optimism

    figure = explore.random_signs(X20, experiment=with_tall_flips)
    assert decimals(says(figure, draws=400))[1] == pytest.approx(100 * 2 * 6 / 20, rel=0.1)
    assert all_inside(figure)


def all_inside(figure):
    with canvas(figure).drawn(figure.state()):
        return all(
            ax.viewLim.contains(*point)
            for ax in canvas(figure).axes
            for line in ax.lines
            if line.get_linestyle() == "None"
            for point in line.get_xydata()
        )


@pytest.mark.slow
def test_other_scales_and_offsets_change_no_reading(page):
    x, y = 1990 + 30 * page.namespace["x"], page.namespace["y"] + 1e8
    moved = explore.shuffled_targets(x, y)
    assert says(moved, draws=400) == page.says("shuffled_targets", draws=400) and all_inside(moved)


def test_the_default_experiments_agree_with_those_on_the_page(page):
    Z, y = legvander(page.namespace["x"], 9), page.namespace["y"]
    found, expected = (f(default_rng(4), Z, y) for f in (_on_a_shuffle, on_page("on_a_shuffle")))
    assert np.hstack(found) == pytest.approx(np.hstack(expected))
    found, expected = (f(default_rng(4), NOISES) for f in (_order_trial, on_page("contest")))
    assert list(found) == list(expected)
    assert np.array([*found.values()]) == pytest.approx(np.array([*expected.values()]))


def test_another_seed_runs_other_trials():
    first, again, other = (says(explore.choose_order(5, seed=seed)) for seed in (0, 0, 1))
    assert first == again != other


def test_an_experiment_that_fails_is_reported_with_its_trial():
    with pytest.raises(ValueError, match="(?s)trial 1 of 3.*not a finite number"):
        explore.choose_order(3, experiment=lambda *_: {"E_out": np.full((8, 21), np.nan)})
