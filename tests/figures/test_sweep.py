import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.patches import PathPatch
from scipy import stats

from lfd_aides.checks import call
from lfd_aides.figures import Choice, Figure, Panel, Slider, Trials, _sweep, _trials, look, sweep
from lfd_aides.figures._canvas import Canvas
from tests.support.notebooks import canvas, says

SPREAD = Slider("spread", "Spread σ", [1, 2, 4])


def noisy(rng, spread):
    return rng.normal(10, spread)


def test_the_mean_and_its_interval_are_scipys_in_the_sentence_and_in_the_picture():
    figure = sweep(noisy, SPREAD, trials=30, seed=7)
    draws = [noisy(np.random.default_rng([7, n]), 4) for n in range(30)]
    low, high = stats.ttest_1samp(draws, 0).confidence_interval()
    with canvas(figure).drawn(figure.state({"spread": 4})) as (sentence, (dot,)):
        assert dot.get_xydata().tolist() == [[4, pytest.approx(np.mean(draws))]]
    mean, doubt = np.mean(draws), (high - low) / 2
    assert f"Mean of 30 trials, with Spread σ at 4. noisy: {mean:.1f} ± {doubt:.1f}." in sentence
    (band,) = (p for p in canvas(figure).axes[0].patches if isinstance(p, PathPatch))
    corners = band.get_path().vertices
    assert sorted(corners[corners[:, 0] == 4, 1]) == pytest.approx([low, high])


def test_each_trial_gets_the_same_numbers_at_every_stop_and_dragging_runs_nothing():
    seen = []

    def trial(rng, spread):
        seen.append((rng.random(), spread))
        return spread

    figure = sweep(trial, SPREAD, trials=5)
    first = list(seen)
    assert len(first) == 15 and len({number for number, _ in first}) == 5
    assert [says(figure, spread=s).split(". ")[1] for s in (1, 4)] == ["trial: 1", "trial: 4"]
    assert seen == first
    sweep(trial, SPREAD, trials=5, seed=1)
    assert not set(seen[15:]) & set(first)


def test_a_dict_gives_a_curve_each_and_other_controls_move_them_within_still_axes():
    def trial(rng, spread, sign):
        return {"plain": sign * spread, "_squared": sign * spread**2 + 0 * rng.random()}

    figure = sweep(trial, SPREAD, Choice("sign", "Sign", [1, -1]), trials=1)
    assert says(figure, spread=4, sign=-1) == (
        "Mean of 1 trial, with Spread σ at 4 and Sign at -1. plain: -4; _squared: -16."
    )
    low, high = canvas(figure).axes[0].get_ylim()
    assert -20 < low < -16 and 16 < high < 20
    with canvas(figure).drawn(figure.state()):  # both curves start at 1
        a, b = canvas(figure).axes[0].texts
        assert (a.get_text(), b.get_text()) == ("plain", "_squared")
        assert not a.get_window_extent().overlaps(b.get_window_extent())


@pytest.mark.parametrize(
    ("control", "scale", "ticks"),
    [
        (Slider("v", "v", [0.1, 0.3, 1, 3, 10]), "log", "0.1 0.3 1 3 10"),
        (Slider("v", "v", [0, *Slider.log_stops(1e-5, 100, 3)]), "log", "0 10⁻⁴ 0.01 1 100"),
        (Slider("v", "v", range(1, 51)), "linear", "0 10 20 30 40 50"),
        (Slider("v", "v", [1, 0, -1]), "linear", "1 0 −1"),
        (Slider("v", "v", [0, 1, np.inf]), "linear", "0 1 inf"),
        (Slider("v", "v", [5]), "linear", "5"),
        (Choice("v", "v", ["raw", "normalized"]), "linear", "raw normalized"),
    ],
)
def test_the_axis_suits_the_stops(control, scale, ticks):
    figure = sweep(lambda rng, v: rng.random() < 0.5, control, trials=4)
    (ax,) = canvas(figure).axes
    assert ax.get_xscale() == scale
    assert " ".join(label.get_text() for label in ax.get_xticklabels()) == ticks
    places = set()
    for stop in range(len(control.stops)):
        with canvas(figure).drawn((stop,)) as (_, (dot,)):
            assert ax.viewLim.contains(*dot.get_xydata()[0])
            places.add(dot.get_xdata()[0])
    assert len(places) == len(control.stops)


@given(st.floats(-1e9, 1e9), st.floats(1e-9, 1e9))
def test_the_sentence_keeps_the_digits_that_the_doubt_allows(mean, doubt):
    said = [float(n.replace(",", "")) for n in _sweep._rounded(mean, doubt).split(" ± ")]
    assert abs(said[0] - mean) <= (0.051 * doubt if len(said) == 2 else 1e-5 * abs(mean))


@pytest.mark.parametrize(
    ("trial", "message"),
    [
        (
            lambda rng, spread: 1 / (spread - 2),
            r"spread=2\) failed in trial 1 of 100. ZeroDivision",
        ),
        (lambda rng, spread: None, "returned nothing"),
        (lambda rng, spread: rng.random(3), "returned 3 values"),
        (lambda rng, spread: np.nan, "returned nan, which is not a finite number"),
        (lambda rng, spread: np.ma.masked, "not a finite number"),
        (lambda rng, spread: "high", "'high', which is not a finite number"),
        (lambda rng, spread: {}, "named 0 curves"),
        (lambda rng, spread: {spread: 1}, r"named \['2'\], but earlier \['1'\]"),
        (lambda spread: 1, r"takes \(rng, spread\)"),
        (lambda rng, sigma: 1, r"takes \(rng, spread\)"),
        (0.5, "without calling it"),
    ],
)
def test_a_failing_trial_is_named_with_its_cause(trial, message):
    with pytest.raises(ValueError, match=message):
        sweep(trial, SPREAD)


def test_a_rare_failure_can_be_repeated_as_the_message_says():
    def rarely(rng, spread):
        return 1 / int(rng.random() < 0.9)

    with pytest.raises(ValueError) as failure:
        sweep(rarely, SPREAD, seed=3)
    with pytest.raises(ZeroDivisionError):
        rarely(eval(re.search(r"rng = (.*)\.$", str(failure.value))[1]), 1)


def test_bad_arguments_are_refused_before_any_trial():
    for arguments, keywords, message in [
        ([], {}, "Give a control"),
        ([[1, 2, 3]], {}, "each like Slider"),
        ([SPREAD, SPREAD], {}, "same name"),
        ([SPREAD], {"trials": 0}, "trials = 0"),
        ([SPREAD], {"trials": 10**9}, "the limit is 1,000,000"),
    ]:
        with pytest.raises(ValueError, match=message):
            sweep(lambda rng, spread: pytest.fail("ran"), *arguments, **keywords)


def test_an_exercise_that_is_not_done_leaves_the_figure_waiting():
    def blank(rng, spread):
        raise NotImplementedError

    for trial in blank, lambda rng, spread: call(lambda: None, shape=()):
        assert "waiting for your function" in sweep(trial, SPREAD).render({"spread": 4}).sentence


def test_only_a_slow_sweep_shows_progress(capsys, monkeypatch):
    monkeypatch.setattr(_trials, "_PATIENCE", 1e6)
    sweep(noisy, SPREAD)
    assert not "".join(capsys.readouterr())
    monkeypatch.setattr(_trials, "_PATIENCE", 0)
    sweep(noisy, SPREAD)
    assert re.search(r"Running the trials.*/300", capsys.readouterr().out)


def test_curves_take_levels_and_gaps_and_name_a_wrong_shape():
    shown = Choice("shown", "Shown", [False, True])
    results = {"a": [[np.nan] * 3, [1, 2, 3]], "level": 5}
    curves = look.Curves(SPREAD, results, by=[shown])

    def draw(ax, spread, shown):
        return str(curves.draw(ax, spread, shown))

    figure = Figure("", [SPREAD, shown], [curves.panel()], draw)
    assert "nan" in says(figure) and curves.at(2, True) == {"a": (2, 0), "level": (5, 0)}
    assert Canvas(figure).axes[0].get_ylim() == pytest.approx((0.8, 5.2))
    with pytest.raises(ValueError, match=r"shape \(9, 4\). Give \('trials', 3\)"):
        look.Curves(SPREAD, {"a": np.ones((9, 4))})
    with pytest.raises(ValueError, match="a value for each of"):
        curves.at(2)


def test_trials_keep_arrays_by_setting_and_what_the_first_trial_draws():
    def trial(rng, spread, sign):
        x = sign * spread * rng.random(2)
        return x, "note", {"pair": x, "sum": x.sum()}

    runs = Trials(trial, SPREAD, Choice("sign", "Sign", [1, -1]), trials=5, seed=2)
    drawn = np.array([np.random.default_rng([2, n]).random(2) for n in range(5)])
    assert runs.results["pair"].shape == (5, 2, 3, 2)
    assert runs.results["sum"][:, 1, 2] == pytest.approx(-4 * drawn.sum(axis=1))
    assert runs.at(2, -1)["pair"] == pytest.approx(-2 * drawn)
    assert runs.first(4, 1) == [pytest.approx(4 * drawn[0]), "note"]
    assert Trials(lambda rng: rng.random(2), trials=5, seed=2).at()["result"] == pytest.approx(
        drawn
    )
    with pytest.raises(ValueError, match=r"shape \(2,\), but earlier \(1,\)"):
        Trials(lambda rng, spread: np.ones(spread), SPREAD)


def test_a_trace_can_start_away_from_the_opening_and_a_legend_replaces_the_names():
    both = {"up": [1, 2, 3], "down": [3, 2, 1]}
    curves = look.Curves(SPREAD, both, traced=True, start=2, legend=True)
    figure = Figure("", [SPREAD], [curves.panel()], lambda ax, spread: curves.draw(ax, spread))
    assert [key.get_label() for key in figure.panels[0].legend] == ["up", "down"]
    for spread, reached in (1, [1, 2]), (2, [1, 2]), (4, [1, 2, 4]):
        with canvas(figure).drawn(figure.state({"spread": spread})):
            (ax,) = canvas(figure).axes
            assert ax.lines[0].get_xdata().tolist() == reached and not ax.texts


@pytest.mark.parametrize(("height", "is_above"), [(0.56, False), (0.44, True), (0.9, True)])
def test_a_name_takes_the_side_of_its_point_that_no_line_crosses(height, is_above):
    def draw(ax):
        ax.axhline(height)
        look.tags(ax, (0.5, 0.5), ["name"])

    figure = Figure("", [], [Panel(xlim=(0, 1), ylim=(0, 1))], draw)
    with canvas(figure).drawn(()) as (_, (_, name)):
        assert (name.get_position()[1] > 0.5) == is_above
