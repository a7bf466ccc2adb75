"""Lesson 09: its vectorized experiments against refitting, and its prose against its figures."""

import re

import numpy as np
import pytest
from numpy.polynomial.legendre import leggauss, legvander
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from lfd_aides import penalties
from lfd_aides.explore import penalties as explore
from lfd_aides.explore.penalties import experiments
from tests.support.notebooks import lesson, says, with_lesson

pytestmark = with_lesson("09")
METHODS = "E_in", "LOO", "Rademacher", "permutation", "VC"


@pytest.fixture
def page():
    return lesson("09")


def decimals(text):
    return [float(number) for number in re.findall(r"\d+\.\d+", text)]


def regrets(page, figure, noise):
    return dict(zip(METHODS, page.percents(figure, noise=noise), strict=True))


def claims(page, figure, noise):
    """Permutation's estimate over the truth, and VC's."""
    return decimals(page.says(figure, noise=noise).split("claims")[1])[:2]


def one_problem(noise):
    batch = next(experiments.draw_problems(3, seed=4))
    return batch, batch.Z[2], batch.parts[0, 2] + noise**0.5 * batch.parts[1, 2]


def weights(Z, y, lam=0):
    return Ridge(lam, fit_intercept=False, solver="svd").fit(Z, y).coef_


def held_out_error(Z, y, folds, lam=0):
    held = [np.arange(len(y)) % folds == fold for fold in range(folds)]
    return np.mean(np.hstack([Z[h] @ weights(Z[~h], y[~h], lam) - y[h] for h in held]) ** 2)


@pytest.mark.parametrize(
    ("measure", "column", "order", "lam"),
    [
        (experiments.by_order, 3, 3, 0),
        (experiments.by_order, 20, 20, 0),
        (experiments.by_lambda, 0, 20, 0.001),
        (experiments.by_lambda, 16, 20, 10),
    ],
)
def test_the_vectorized_trials_equal_refitting(measure, column, order, lam):
    batch, Z, y = one_problem(0.3)
    Z, results = Z[:, : order + 1], experiments.Trials(measure(batch))
    w = weights(Z, y, lam)
    E_in = np.mean((Z @ w - y) ** 2)
    expected = {
        "E_in": E_in,
        "leave-one-out": held_out_error(Z, y, 100, lam),
        "Rademacher": E_in + penalties.ridge_rademacher_penalty(Z, y, lam),
        "permutation": E_in + penalties.ridge_permutation_penalty(Z, y, lam),
        "VC": E_in * penalties.vc_factor(100, penalties.effective_dimension(Z, lam)),
    }
    found = {name: values[2, column] for name, values in results.estimates(0.3).items()}
    assert found == pytest.approx(expected)

    nodes, masses = leggauss(40)
    basis = legvander(nodes, 30) * np.sqrt(2 * np.arange(31) + 1)
    f = basis @ batch.weights[2]
    assert masses @ f**2 / 2 == pytest.approx(1)
    E_out = masses @ (basis[:, : order + 1] @ w - f) ** 2 / 2 + 0.3
    assert results.E_out(0.3)[2, column] == pytest.approx(E_out)


@pytest.mark.parametrize("fits", [2, 3, 10])
def test_a_budget_buys_that_many_real_fits(fits):
    batch, Z, y = one_problem(0.3)
    Z = Z[:, :13]
    results = experiments.Trials(experiments.by_budget(batch, np.random.default_rng(1)))
    shuffles = y[np.random.default_rng(1).permuted(np.tile(np.arange(100), (99, 1)), axis=1)]
    draws = [2 * np.mean((s - y.mean()) * (Z @ weights(Z, s))) for s in shuffles[: fits - 1]]
    expected = held_out_error(Z, y, fits), np.mean((Z @ weights(Z, y) - y) ** 2) + np.mean(draws)
    assert [e[2, 12] for e in results.on_a_budget(fits, 0.3).values()] == pytest.approx(expected)


def test_the_mean_orders_are_the_known_ones():
    results = experiments.run(experiments.by_order, 2000, seed=1)
    noise = np.random.default_rng(1).uniform(0, 1, (2000, 1))
    picks = {name: e.argmin(axis=1) for name, e in results.estimates(noise).items()}
    assert np.all(picks["E_in"] == 20)
    assert picks["leave-one-out"].mean() == pytest.approx(9.3, abs=0.5)
    assert picks["permutation"].mean() == pytest.approx(7.2, abs=0.5)
    assert results.E_out(noise).argmin(axis=1).mean() == pytest.approx(10, abs=0.5)
    assert np.mean(picks["permutation"] == picks["Rademacher"]) > 0.97


def test_the_neighbor_curves_equal_scikit_learns():
    rng = np.random.default_rng(0)
    Z, y = rng.normal(size=(90, 3)), rng.choice([-1, 1, 1], 90)
    signs, shuffle = rng.choice([-1, 1], 60), rng.permutation(y[:60])
    found = np.array(experiments.neighbor_errors(Z, y, signs[None], shuffle[None]))[:, 3]
    model = KNeighborsClassifier(7)
    wrong = model.fit(Z[:60], y[:60]).predict(Z) != y
    E_in = wrong[:60].mean()
    g = model.fit(Z[:60], shuffle).predict(Z[:60])
    expected = [
        wrong[60:].mean(),
        E_in,
        1 - cross_val_score(model, Z[:60], y[:60], cv=LeaveOneOut()).mean(),
        E_in + model.fit(Z[:60], signs).score(Z[:60], signs) - 0.5,
        E_in + np.mean(g[:, None] != y[:60]) - np.mean(g != shuffle),
    ]
    assert found == pytest.approx(expected)


def test_the_cells_agree_with_the_package(page):
    names = page.namespace
    assert names["vc"] == pytest.approx(penalties.vc_factor(40, 6))
    assert names["leave_one_out"] == pytest.approx(held_out_error(names["Z"], names["y"], 40))
    assert names["by_hand"] == pytest.approx(2 * names["y"].var(ddof=1) * 5 / 40)
    assert 0 < names["Q"] < 15 and names["truth"][names["Q"]] < names["truth"][15]


def test_the_draws_settle_on_the_closed_forms(page):
    for order, expected in (0, 0.05), (9, 0.5):
        _, mean, exact = decimals(page.says("random_signs", draws=400, order=order))
        assert exact == expected and mean == pytest.approx(expected, rel=0.15)
    _, mean, exact, *_ = decimals(page.says("shuffled_targets", draws=400, order=9))
    assert mean == pytest.approx(exact, rel=0.05)
    for draws in 1, 7, 400:
        assert decimals(page.says("shuffled_targets", draws=draws, order=0))[:3] == [0, 0, 0]


def test_an_offset_in_y_changes_no_reading(page):
    moved = explore.shuffled_targets(page.namespace["x"], page.namespace["y"] + 1e8)
    assert says(moved, draws=400) == page.says("shuffled_targets", draws=400)


def test_the_penalties_choose_an_order_well_on_noisy_targets_only(page):
    noisy, clean = (regrets(page, "choose_order", noise) for noise in (1, 0.02))
    assert all(4 < noisy[name] < 6 for name in ("LOO", "Rademacher", "permutation"))
    assert 1.7 < noisy["VC"] / noisy["permutation"] < 2.5 and noisy["E_in"] > 50
    assert claims(page, "choose_order", 1) == pytest.approx([1, 1.45], abs=0.06)
    assert clean["VC"] < 1.5 and 5 < clean["LOO"] < 9
    assert min(clean["Rademacher"], clean["permutation"]) > 35
    below, above = (regrets(page, "choose_order", noise) for noise in (0.2, 0.5))
    assert below["VC"] < below["permutation"] and above["VC"] > above["permutation"]


def test_in_some_shown_trials_e_out_shoots_up_and_the_penalty_stays_calm():
    shown = experiments.run(experiments.by_order, 50, seed=0).first(10)
    assert np.any(shown.E_out(1)[:, -1] > 5 * shown.estimates(1)["permutation"][:, -1])


def test_permutation_and_vc_trade_places_in_choosing_lambda(page):
    clean, middling, noisy = (regrets(page, "choose_lambda", noise) for noise in (0.05, 1, 2))
    assert all(middling[name] < 2 for name in ("LOO", "Rademacher", "permutation"))
    assert 8 < middling["VC"] < 12
    assert 18 < noisy["VC"] < 22 and noisy["permutation"] < 1 and noisy["LOO"] < 1.5
    assert 3.5 < clean["VC"] < 6.5 and clean["permutation"] > 25 and clean["LOO"] < 8


def test_five_fits_match_leave_one_out_whichever_way_they_are_spent(page):
    folds, _, shuffles, _ = page.percents("count_fits", fits=5)
    leave_one_out = page.percents("count_fits", fits=100)[0]
    assert [folds, shuffles] == pytest.approx([leave_one_out] * 2, abs=1)
    _, tail_of_leave_one_out, _, tail_of_penalty = page.percents("count_fits", fits=100)
    assert tail_of_penalty < tail_of_leave_one_out
    many_shuffles = page.percents("count_fits", fits=100, noise=0.02)[2]
    assert many_shuffles > 3 * page.percents("count_fits", fits=5, noise=0.02)[0]


def test_permutation_tracks_credit_and_both_penalties_misjudge_digits(page):
    assert np.mean(page.namespace["outcome"] == 1) == pytest.approx(0.75, abs=0.01)
    for k in range(5, 50, 4):
        _, E_out, _, rademacher, permutation, *_ = page.percents("choose_neighbors", k=k)
        assert abs(permutation - E_out) < 3 and rademacher > E_out + 4
    leave_one_out, *by_penalty = page.percents("choose_neighbors")[-3:]
    assert max(by_penalty) < leave_one_out
    assert min(by_penalty) > 100 * np.mean(page.namespace["outcome"] != 1) - 0.5
    E_in, E_out, _, rademacher, permutation, *outcomes = page.percents(
        "choose_neighbors", k=1, data="digits"
    )
    assert (E_in, rademacher) == (0, 50) and permutation > 49 and E_out < 20
    assert min(outcomes[1:]) > outcomes[0] + 3


def test_the_penalty_warns_off_the_largest_tree(page):
    rows = re.findall(r"E_in (\d+)%, estimate (\d+)%, E_out (\d+)%", page.printed)
    E_in, estimate, E_out = np.array(rows, dtype=int).T
    assert E_in.argmin() == estimate.argmax() == E_out.argmax() == 2


def test_the_students_curve_threads_the_shuffles(page):
    for width in 0.01, 0.1, 1:
        sentence = page.says("your_penalty", width=width).split("penalty")[1]
        yours, simulated, _, best = decimals(sentence)
        assert yours == pytest.approx(simulated, abs=0.01) and 0.05 < best < 0.5
    waiting = explore.your_penalty(None, page.namespace["x"], page.namespace["y"])
    assert "waiting for your function" in waiting.render().sentence


def test_data_that_a_figure_cannot_show_is_refused():
    x = np.linspace(-1, 1, 20)
    few = np.eye(9), np.ones(9)
    for make, message in [
        (lambda: explore.random_signs(2 * x), "in that range"),
        (lambda: explore.random_signs(x[:9]), "at least 16"),
        (lambda: explore.shuffled_targets(x, np.ones(20)), "Every y is the same"),
        (lambda: explore.choose_order(trials=0), "trials = 0"),
        (lambda: explore.choose_neighbors(few, few), "at least 600 rows"),
    ]:
        with pytest.raises(ValueError, match=message):
            make()
