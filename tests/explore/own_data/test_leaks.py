"""Tables whose scores would mislead: each is noticed, and its cure works."""

import numpy as np
import pandas as pd
import pytest

from lfd_aides.datasets._bundled import DATA
from lfd_aides.explore.own_data import Project, leaks
from lfd_aides.explore.own_data.source import File
from lfd_aides.explore.own_data.split import SPLITS
from lfd_aides.explore.own_data.study import Study
from tests.support.tables import study_of, text

SEEDS = range(5)


def alarms(study):
    return " ".join(leaks.alarms(study.problem, study.columns, study.likely_group))


def visits(seed=0, name="subject_id", label=int):
    """The notebook's twenty patients: only knowing which one it is helps."""
    rng, who = np.random.default_rng(seed), np.repeat(np.arange(20), 15)
    age, illness = rng.uniform(40, 90, 20).round(), rng.normal(30, 10, 20)
    return pd.DataFrame(
        {
            name: list(map(label, who)),
            "age": age[who],
            "pitch": rng.normal(size=300),
            "score": illness[who] + rng.normal(0, 0.5, 300),
        }
    )


@pytest.mark.parametrize("name, label", [("patientID", int), ("x", int), ("who", "p{}".format)])
@pytest.mark.parametrize("shuffled", [False, True])
def test_repeated_subjects_are_noticed_whatever_their_column_is_called(name, label, shuffled):
    for seed in SEEDS:
        table = visits(seed, name, label)
        study = study_of(table.sample(frac=1, random_state=0) if shuffled else table)
        assert f"“{name}” groups the rows: 20 values" in alarms(study)
        study.set_group(name)
        assert not alarms(study) and name not in study.features


def test_keeping_subjects_together_takes_the_gain_away():
    ratios = []
    for seed in SEEDS:
        study = study_of(visits(seed))
        study.set_features(["age", "pitch"])
        mixed = study.compare()
        ways = mixed, mixed.other_way
        ratios.append([way.error("raw") / way.error("baseline") for way in ways])
    mixed, whole = np.mean(ratios, axis=0)
    assert mixed < 0.6 and whole > 0.95


@pytest.mark.parametrize("split", SPLITS)
def test_a_group_is_on_one_side_in_the_test_split_the_folds_and_the_script(tmp_path, split):
    table = visits(label="p{}".format).sample(frac=0.8, random_state=1)
    table.loc[table.subject_id == "p3", "subject_id"] = np.nan
    table.to_csv(tmp_path / "visits.csv", index=False)
    project = Project(tmp_path / "visits.csv", group="subject_id", split=split)
    project.compare().run()
    assert "groups cut apart" in text(project.compare())
    study = project.test("normalized").study
    exec(study.script("normalized"), ran := {})
    assert ran["error"] == pytest.approx(study.score.error, rel=1e-12)
    assert list(ran["train"].index) == list(study.problem.rows.index)
    train, test = (set(ran[part].subject_id.fillna("")) for part in ("train", "test"))
    assert (len(train), len(test), train & test) == (16, 4, set())
    X, y = study.problem.sample(150)
    who = study.problem.rows.subject_id.fillna("")[X.index].to_numpy()
    assert not any(set(who[fitted]) & set(who[held]) for fitted, held in study.problem.folds(y))


def test_the_interval_allows_for_groups():
    covered = []
    for seed in range(40):
        study = study_of(visits(seed).assign(ill=lambda t: (t.pop("score") > 30) * 1))
        study.set_group("subject_id")
        low, high = study.open_test_set("baseline").interval
        covered.append(low <= 0.5 <= high)  # a new patient is ill half of the time
    assert np.mean(covered) >= 0.9


def test_too_few_groups_are_refused():
    study = study_of(visits().assign(ward=lambda t: t.subject_id % 5, y=lambda t: t.pop("score")))
    study.set_group("ward")
    with pytest.raises(ValueError, match="only 4 values of “ward”"):
        study.compare()


@pytest.mark.parametrize("seed", SEEDS)
def test_ids_are_left_out_and_measurements_stay(seed):
    rng = np.random.default_rng(seed)
    size, large = rng.normal(size=200), lambda: rng.integers(100_000, 9_000_000, 200)
    repeats = np.r_[np.arange(190), np.arange(10)]
    ids = {"Id": large()[repeats], "Sample code number": large()[repeats], "row": repeats}
    kept = {"price": large(), "b": large() // 1000 * 1000, "age": rng.integers(18, 90, 200)}
    kept |= {"c": (300_000 + 40_000 * size).astype(int), "size": size}
    study = study_of(pd.DataFrame({"a": large()[repeats]} | ids | kept | {"y": size > 0}) * 1)
    assert study.features == tuple(kept)


@pytest.mark.parametrize(
    "make",
    [
        lambda x: np.where(x > 0, "Up", "Down"),
        lambda x: np.digitize(x, [-1, 0, 1]),
        lambda x: np.exp(3 * x),
    ],
)
def test_a_column_that_gives_the_target_away_is_questioned(make):
    rng = np.random.default_rng(0)
    x = rng.normal(size=200)
    table = pd.DataFrame({"hint": x + rng.normal(0, 0.5, 200), "change": x, "y": make(x)})
    study = study_of(table)
    assert ": “change”. Would you know it before the target?" in alarms(study)
    study.set_features(["hint"])
    assert not alarms(study)


def test_a_label_that_gives_the_class_away_is_questioned():
    reason = np.random.default_rng(0).choice(["none", "moved", "price"], 100)
    assert "“reason”" in alarms(
        study_of(pd.DataFrame({"reason": reason, "left": reason != "none"}) * 1)
    )


@pytest.mark.parametrize(
    "code, cure",
    [
        (-200, "-200"),
        (-999, "-999"),
        (9999, "9999"),
        (0, "{'glucose': 0}"),
        (-1, "{'glucose': -1}"),
    ],
)
def test_a_code_for_missing_is_noticed_and_its_cure_works(tmp_path, code, cure):
    for seed in SEEDS:
        rng = np.random.default_rng(seed)
        table = pd.DataFrame({"children": rng.poisson(1, 200), "glucose": rng.normal(120, 20, 200)})
        table["y"] = rng.normal(size=200)
        table.loc[::12, "glucose"] = code
        table.round(1).to_csv(path := tmp_path / "table.csv", index=False)
        assert f"set missing={cure}," in alarms(Study.of(File(path), {}))
        cured = Study.of(File(path), {"missing": eval(cure)})
        assert not alarms(cured) and cured.source.table.isna().sum().tolist() == [0, 17, 0]


@pytest.mark.parametrize(
    "spelling",
    ["%Y-%m-%d", "%m/%d/%Y", "%d/%m/%Y", "%d.%m.%y", "%Y/%m/%d %H:%M", "%b %d, %Y", "%d-%b-%y",
     "%A, %d %B %Y", "%Y%m%d"],
)  # fmt: skip
def test_time_order_is_checked_however_dates_are_spelled(spelling):
    days = pd.date_range("2023-11-20", periods=90).strftime(spelling)
    x, y = np.random.default_rng(0).normal(size=(2, 90))
    table = pd.DataFrame({"date": days.astype(int) if days[0].isdigit() else days, "x": x, "y": y})
    assert not alarms(study_of(table, split="time"))
    assert "the newest is first" in alarms(study_of(table[::-1], split="time"))
    shuffled = table.sample(frac=1, random_state=0)
    assert "not in order of “date”." in alarms(study_of(shuffled, split="time"))


@pytest.mark.parametrize("name, target", [("penguins", "species"), ("wine", None)])
def test_a_clean_table_raises_no_alarm(name, target):
    assert not alarms(Study.of(File(DATA / f"{name}.csv"), {}, target=target))
