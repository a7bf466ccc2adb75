"""Tables whose scores would mislead: each is noticed, and the cure that is offered works."""

import ast
import re

import numpy as np
import pandas as pd
import pytest

from lfd_aides.datasets._bundled import DATA
from lfd_aides.explore.own_data import Project, columns, dependence
from lfd_aides.explore.own_data.methods import METHODS
from tests.support.tables import text, visits

slow = pytest.mark.slow
SEEDS = [0, *(pytest.param(seed, marks=slow) for seed in (1, 2))]


def doubted(project, method="raw"):
    return [check.way for check, _ in project._doubts(method)]


def alarms(project):
    return " ".join(columns.alarms(project._problem, project._flaws))


def weak_signal(seed, N=150):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(N, 4)).round(3)).add_prefix("x")
    return table.assign(y=np.where(table.x0 + rng.normal(size=N) > 0, "ill", "well"))


@pytest.mark.parametrize("seed", SEEDS)
def test_subjects_with_no_column_of_their_own_are_noticed(project_of, seed):
    assert doubted(project_of(visits(seed).drop(columns="who"))) == ["folds of consecutive rows"]


@pytest.mark.parametrize("seed", SEEDS)
def test_shuffled_subjects_are_noticed_and_their_group_takes_the_gain_away(project_of, seed):
    table = visits(seed).sample(frac=1, random_state=0)
    project = project_of(table, without="who")
    assert project._usual.beats("raw", "baseline")
    ((_, said),) = project._doubts("raw")
    cured = project_of(table, group=re.search("group='(.*)'", said)[1])
    assert not doubted(cured) and not cured._usual.beats("raw", "baseline")


@pytest.mark.parametrize("seed", SEEDS)
def test_copies_are_noticed_and_deleting_them_is_the_cure(project_of, seed):
    table = pd.concat([weak_signal(seed, 80)] * 4).sample(frac=1, random_state=0)
    assert doubted(project_of(table, k=1)) == ["copies kept together"]
    assert not doubted(project_of(table.drop_duplicates(), k=1))


@slow
def test_relatives_are_noticed_in_a_table_too_large_to_compare_whole(project_of):
    once = weak_signal(0, 8_000)
    assert doubted(project_of(once.loc[once.index.repeat(3)], k=1)) == [
        "copies kept together",
        "folds of consecutive rows",
    ]


@slow
def test_both_numbers_stand_beside_every_score(project_of, capsys):
    project = project_of(visits().drop(columns="who"))
    (check,) = dependence.checks(project._usual)
    both = f"is {check.usual.written('raw')} as the rows are split now, but "
    both += f"{check.strict.written('raw')} with folds of consecutive rows"
    compared = text(project.compare)
    assert both in text(project.look) and both in text(project.test, "raw")
    assert re.search(r"The lowest RMS error is that of \w+: [\d.]+, but [\d.]+ with", compared)
    for method in METHODS:
        assert f"{method} {check.usual.written(method)} {check.strict.written(method)}" in compared
    project.script()
    assert both in capsys.readouterr().out.replace("\n# ", " ")
    assert "with the groups cut apart" in text(project_of(visits(), group="who").compare)


@slow
@pytest.mark.parametrize("seed", range(3))
def test_sorting_by_the_target_and_rows_that_agree_by_chance_raise_no_doubt(project_of, seed):
    table = weak_signal(seed)
    assert not doubted(project_of(table.sort_values("y")))
    assert not doubted(project_of(table.assign(y=table.x0 + table.x1 / 5).sort_values("y")))
    coarse = table[["x0", "x1"]].gt(0).astype(int).assign(y=table.y)
    assert [check.way for check in project_of(coarse)._checks] == ["folds of consecutive rows"]


@slow
@pytest.mark.parametrize("name, target", [("penguins", "species"), ("wine", None)])
def test_a_clean_table_raises_no_alarm(name, target):
    assert not Project(DATA / f"{name}.csv", target=target)._alarms("raw", "normalized")


@slow
@pytest.mark.parametrize("seed", range(2))
def test_a_total_that_holds_the_target_is_named_and_leaving_it_out_is_the_cure(project_of, seed):
    rng = np.random.default_rng(seed)
    food, tip = rng.uniform(10, 90, 200).round(2), rng.uniform(0, 8, 200).round(2)
    table = pd.DataFrame({"food": food, "guests": rng.poisson(3, 200), "paid": food + tip})
    table = table.assign(tip=tip)
    shown = text(project_of(table).compare)
    assert "that of whitened" in shown and "leans most on “paid”, “food”." in shown
    without, baseline = re.search(r"([\d.]+) without “paid”.*line's is (\d\.\d+)", shown).groups()
    assert float(without) > 0.95 * float(baseline)
    cure = ast.literal_eval(re.search(r"without=(\[.*\])", shown)[1])
    assert "No method beats the baseline" in text(project_of(table, without=cure).compare)


def test_the_feature_that_matters_is_found_among_many(project_of):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 40))).add_prefix("x")
    project = project_of(table.assign(y=table.x27 + table.x3 / 20), learner="ridge")
    assert project._usual.leaned_on("raw") == ["x27"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_wide_win_in_every_fold_is_a_win_whatever_their_scales(project_of, seed):
    ads = 10 * np.exp(np.linspace(0, 6, 120))
    sales = 3 * ads + np.random.default_rng(seed).normal(0, 3, 120)
    table = pd.DataFrame({"ads": ads, "sales": sales})
    usual = project_of(table, split="time", learner="ridge")._usual
    assert usual.beats("raw", "baseline") and not usual.beats("baseline", "raw")


@slow
@pytest.mark.parametrize("classes", [True, False])
def test_on_noise_no_method_beats_the_baseline(project_of, classes):
    """With 25 columns for 48 rows, selecting outside the fold would win clearly."""
    gaps = []
    for seed in range(9):
        rng = np.random.default_rng(seed)
        y = rng.permutation(60) % 2 if classes else rng.normal(size=60)
        table = pd.DataFrame(rng.normal(size=(60, 25))).add_prefix("x").assign(y=y)
        learner, split = ["k-NN", "ridge"][seed % 2], ["random", "stratified", "time"][seed % 3]
        usual = project_of(table, learner=learner, split=split, lam=10, keep=3)._usual
        assert not any(usual.beats(method, "baseline") for method in usual.methods)
        gaps.append(usual.error("selected") - (0.5 if classes else usual.error("baseline")))
    assert np.mean(gaps) > -2.5 * np.std(gaps, ddof=1) / np.sqrt(len(gaps))


@pytest.mark.parametrize("code", [-200, -999, 9999, 0, -1])
def test_a_code_for_missing_is_noticed_and_its_cure_works(project_of, code):
    rng = np.random.default_rng(abs(code))
    table = pd.DataFrame({"children": rng.poisson(1, 200), "glucose": rng.normal(120, 20, 200)})
    table["y"] = rng.normal(size=200)
    table.loc[::12, "glucose"] = code
    cure = re.search("missing=({.*})", alarms(project_of(table)))[1]
    cured = project_of(table, missing=ast.literal_eval(cure))
    assert not alarms(cured) and cured.table.isna().sum().tolist() == [0, 17, 0]


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%y", "%Y/%m/%d %H:%M", "%b %d, %Y", "%d-%b-%y",
     "%A, %d %B %Y", "%Y%m%d", "%b-%y", "%B %Y", "%Y"],
)  # fmt: skip
def test_time_order_is_checked_however_dates_are_spelled(project_of, spelling):
    days = pd.date_range("2013-11-20", periods=40, freq="19D").strftime(spelling)
    table = weak_signal(0, 40).assign(when=days)
    assert not alarms(project_of(table, target="y", split="time"))
    assert "not in order of “when”" in alarms(project_of(table[::-1], target="y", split="time"))


def test_rare_and_lopsided_classes_are_remarked_on(project_of):
    table = weak_signal(0).assign(y=["rare"] * 2 + ["usual"] * 148)
    said = " ".join(columns.remarks(project_of(table, split="time")._problem))
    assert "hardly be learned: “rare”" in said and "98% of the rows" in said
