"""That nothing leaks, that the numbers are right, and that the page and the script repeat them."""

import re

import nbformat
import numpy as np
import pandas as pd
import pytest
from IPython.display import Image
from matplotlib.figure import Figure as Sheet
from nbconvert.filters import clean_html
from scipy.spatial.distance import pdist
from scipy.stats import binomtest
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from lfd_aides import Normalize, Whiten
from lfd_aides.explore.own_data import Project, columns, drawing, final, methods
from lfd_aides.explore.own_data.problem import lock_away
from lfd_aides.figures import Figure
from lfd_teach.refresh import ROOT
from tests.support.notebooks import code_of
from tests.support.tables import AGE, INCOME, PAID, TOWN, customers, outputs, text, visits

SPLITS = "random", "stratified", "time"
slow = pytest.mark.slow


@pytest.mark.parametrize("split", SPLITS)
def test_a_fifth_is_locked_away(split):
    table = pd.DataFrame({"y": ["a"] * 79 + ["b"] * 20 + ["c"]})
    training, test = lock_away(table, split, "y", None)
    assert len(test) == 20 and sorted([*training.index, *test.index]) == list(range(100))
    if split == "stratified":
        assert test.y.value_counts().to_dict() == {"a": 16, "b": 4}
    assert (list(test.index) == list(range(80, 100))) == (split == "time")


@pytest.mark.parametrize("split", SPLITS)
def test_a_group_is_on_one_side_of_every_split(project_of, split):
    table = visits().sample(frac=0.8, random_state=1).replace({"who": {"p3": np.nan}})
    project = project_of(table, group="who", split=split)
    who, (X, _, folds) = project.table.who.fillna(""), project.folds()
    assert who[X.index].nunique() == 16 and not set(who[X.index]) & set(who.drop(X.index))
    assert not any(set(who[X.index[a]]) & set(who[X.index[b]]) for a, b in folds)


def test_in_time_order_a_fold_is_predicted_from_its_past(project_of):
    X, _, folds = project_of(customers(), split="time").folds()
    assert list(X.index) == list(range(120))
    assert all(fitted.max() < held.min() for fitted, held in folds)


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("group", [pytest.param(None, marks=slow), "who"])
def test_the_notebooks_own_split_and_pipeline_are_the_projects(project_of, split, group):
    table = visits().assign(ill=lambda t: np.where(t.pitch > 0.5, "yes", "no"))
    project = project_of(table, split=split, group=group, target="score" if group else "ill")
    page = {"project": project, "print": (printed := []).append}
    for cell, _ in code_of("10"):
        if not re.search(r"^project", cell, re.M):
            exec(cell, page)
    assert set(page["locked"].index) == set(project._test.index)
    errors = [project._problem.error(fold.mean()) for fold in project._usual.by_fold("normalized")]
    assert [line.split()[-1] for line in printed[1:]] == [
        f"{error:{',.6g' if group else '.1%'}}" for error in errors
    ]


def test_the_errors_match_the_lessons_own_transforms(project_of):
    project = project_of(customers().dropna(), features=[INCOME, AGE, "spent"])
    X, y, folds = project.folds()
    for method, steps in {"raw": [], "normalized": [Normalize()], "whitened": [Whiten()]}.items():
        model = make_pipeline(*steps, KNeighborsClassifier(5))
        assert project._usual.error(method) == np.mean(
            cross_val_predict(model, X, y, cv=folds) != y
        )


@slow
@pytest.mark.parametrize("target", [PAID, "spent"])
def test_the_unit_slider_gives_the_error_of_a_table_in_that_unit(project_of, target):
    table = customers(80)
    figure = outputs(project_of(table, target=target).look, AGE)[1]
    for factor in 1, 10_000:
        rescaled = project_of(table.assign(**{AGE: table[AGE] * factor}), target=target)
        sentence = figure.render({"factor": factor}).sentence
        assert sentence.endswith(f"of {rescaled._usual.written('raw')}.") and AGE in sentence


def test_shares_of_the_distance_match_all_pairs(project_of):
    project = project_of(customers(60).assign(shop=[f"s{n % 13}" for n in range(60)]), target=PAID)
    X = project.folds()[0]
    for name in X:
        Z = methods.pipeline(project_of(project.table, target=PAID, features=name)._problem, "raw")
        pairs = pdist(Z[0].fit_transform(X), "sqeuclidean")
        assert columns.spread(X[name]) == pytest.approx(pairs.sum() / len(X) ** 2)


def test_each_correlation_stands_in_the_row_of_its_name():
    problem = Project()._problem
    figure, (matrix, *others) = drawing.directions(problem, problem.rows), Sheet().subplots(1, 3)
    figure.draw(matrix, *others)
    colors, (_, _, last, first) = matrix.images[0].get_array(), matrix.images[0].get_extent()
    for place in range(5):
        row = int(5 * (place - first) / (last - first))
        assert colors[row, place, :3].tolist() == [0x05, 0x30, 0x61]  # the key's +1


def test_whitening_touches_numbers_only_and_survives_a_singular_sigma(project_of):
    table = customers().assign(twice=lambda t: 2 * t[AGE], one=1.0)
    project = project_of(table, target=PAID, features=[INCOME, AGE, "twice", "one", TOWN])
    X = project.folds()[0]
    Z = methods.pipeline(project._problem, "whitened")[0].fit_transform(X)
    assert Z.shape[1] == 2 + X[TOWN].nunique(dropna=False)
    np.testing.assert_allclose(np.cov(Z[:, :2].T), np.eye(2), atol=1e-9)
    assert set(Z[:, 2:].ravel()) == {0, 1}


@slow
@pytest.mark.parametrize("split, target", [("stratified", PAID), ("time", "spent")])
def test_changing_the_test_rows_changes_nothing_before_step_4(project_of, split, target):
    def seen(table):
        project = project_of(table, target=target, split=split)
        shown = [*outputs(project.choose), *outputs(project.look), *outputs(project.compare)]
        kinds = [type(output) for output in shown]
        assert (kinds.count(Image), kinds.count(Figure)) == (2, 1)
        shown = [o.render().image.tobytes() if isinstance(o, Figure) else o for o in shown]
        return [getattr(o, "data", o) for o in shown], text(project.test, "normalized")

    table = customers(80).assign(flat=1.0)
    test, changed = lock_away(table, split, target, None)[1].index, table.copy()
    changed.loc[test, [AGE, INCOME, "flat"]] = np.random.default_rng(0).normal(1e6, 1e3, (16, 3))
    changed.loc[test, [TOWN, "id"]] = "unheard of", 7
    if split != "stratified":  # there the targets decide the split
        changed.loc[test, target] = 0.5
    (before, score), _, (after, changed_score) = seen(table), final.opened.clear(), seen(changed)
    assert before == after and score != changed_score


@pytest.mark.parametrize("target", [pytest.param(PAID, marks=slow), "spent"])
@pytest.mark.parametrize("n, method", list(enumerate(methods.METHODS)))
def test_the_script_prints_the_test_score(project_of, capsys, monkeypatch, target, n, method):
    monkeypatch.setattr(Project, "_warnings", lambda self: [("Mind this. " * 20, "Look!")])
    table = customers(100).assign(shop=np.arange(100) // 4).replace({INCOME: {np.nan: -1}})
    table.loc[::11, target] = np.nan
    project = project_of(
        table, "clientèle's $.csv", target=target, split=SPLITS[n % 3], k=3, lam=10, keep=2,
        learner=["k-NN", "ridge"][n % 2], group="shop" if n > 3 else None, missing=-1,
    )  # fmt: skip
    shown = text(project.test, method)
    project.script()
    exec(script := capsys.readouterr().out, ran := {})
    assert f"error: {project._problem.write(ran['error'])}." in shown and "# Look!" in script
    assert list(ran["train"].index) == list(project.folds()[0].index)
    assert f"on {len(ran['test'])} test rows" in shown


def test_a_sample_is_the_same_in_the_script(project_of, capsys, monkeypatch):
    monkeypatch.setattr(final, "fitted_rows", lambda problem, method: problem.rows.tail(30))
    monkeypatch.setattr(Project, "_warnings", lambda self: [])
    project = project_of(customers(), target="spent")
    shown = text(project.test, "raw")
    project.script()
    exec(capsys.readouterr().out, ran := {})
    assert f"error: {ran['error']:.3g}. That is for raw, fitted on 30 " in shown


def test_the_interval_is_wilsons(project_of):
    project = project_of(customers())
    error, *interval = final.score(project._problem, "raw", project._test)
    exact = binomtest(round(error * 30), 30).proportion_ci(method="wilson")
    assert interval == pytest.approx(list(exact), abs=1e-4)


@slow
def test_the_interval_allows_for_groups(project_of):
    covered = []
    for seed in range(40):
        table = visits(seed).assign(ill=lambda t: (t.pop("score") > 30) * 1)
        project = project_of(table, group="who")
        _, low, high = final.score(project._problem, "baseline", project._test)
        covered.append(low <= 0.5 <= high)  # a new patient is ill half of the time
    assert np.mean(covered) >= 0.9


@slow
def test_no_way_round_the_second_opening(project_of, monkeypatch):
    monkeypatch.setattr(Project, "_doubts", lambda *_: [])
    monkeypatch.setattr("lfd_aides.explore.own_data.Validation.best", "raw")

    def is_warned(table, **choices):
        final.opened.clear()
        text(project_of(customers()).test, "raw")
        return "more than one choice" in text(project_of(table, "new.csv", **choices).test, "raw")

    assert not is_warned(customers())
    assert "opened before, for raw" in text(project_of(customers(), k=9).test)
    assert is_warned(customers(), k=9) and is_warned(customers(), split="time")
    assert is_warned(customers()[:-9]) and is_warned(customers().assign(n=1.5), target="spent")
    assert is_warned(customers().mask(np.random.default_rng(0).random((150, 6)) < 0.2))
    assert not is_warned(customers(seed=1))  # the same length, names and ids


def test_poor_columns_are_named_and_left_out_unless_chosen(project_of):
    table = customers().assign(
        one=1, none=np.nan, who=[f"p{n}" for n in range(150)], day=["1/1/24", "1/1/23"] * 75,
        shopID=np.arange(150) % 30, price=np.arange(150) * 997, tick=["x", np.nan] * 75,
    )  # fmt: skip
    table.loc[:2, "spent"] = np.nan
    project = project_of(table, target="spent", split="time", without=PAID)
    assert list(project.folds()[0]) == [INCOME, AGE, TOWN, "price", "tick"]
    shown = text(project.choose)
    for said in "empty.*“none”", "constant.*“one”", "“id”, “who”, “shopID”", "dates.*“day”":
        assert re.search(said, shown)
    assert "3 training rows with no target" in shown
    assert list(project_of(table, target="spent", features=["id"]).folds()[0]) == ["id"]


@pytest.mark.parametrize("N", [80, 2_000])
def test_ids_drawn_at_random_are_left_out_and_large_amounts_are_not(project_of, N):
    rng = np.random.default_rng(N)
    ids = {"pupil": (10**5, 10**6), "account": (0, 10**9), "phone": (2 * 10**9, 10**10)}
    table = pd.DataFrame({name: rng.integers(*span, N) for name, span in ids.items()}).assign(
        people=rng.lognormal(14, 1, N).round(),
        pixels=rng.normal(5e6, 1e6, N).round(),
        price=rng.integers(100, 2_000, N) * 1_000,
        y=rng.normal(size=N),
    )
    assert project_of(table).numbers == ["people", "pixels", "price"]


def test_what_may_be_an_id_is_questioned_and_the_cure_works(project_of):
    table = customers().assign(roll=[*range(20230000, 20230525, 7), *range(20240000, 20240525, 7)])
    (said,) = columns.remarks(project_of(table, target=PAID)._problem)
    assert said.endswith("If they are ids, add without=['roll'].")
    assert not list(columns.remarks(project_of(table, target=PAID, without=["roll"])._problem))


def test_features_past_the_limit_are_named(project_of):
    table = pd.DataFrame(np.random.default_rng(0).random((30, 504))).add_prefix("x")
    project = project_of(table)
    assert "“x500”, “x501”, “x502”." in text(project.choose)
    assert "the first 500 of 503 features" in text(project.test)


def test_names_stay_text(project_of):
    (shown,) = outputs(project_of(customers()).choose)
    assert "&lt;b&gt;payé&lt;/b&gt; <span>$</span>" in shown["text/html"]
    assert PAID in shown["text/plain"]


def test_the_default_export_prints_no_tag_as_text(project_of):
    project = project_of(visits())
    shown = [*outputs(project.compare), *outputs(project.test, "raw")]
    page = "".join(output["text/html"] for output in shown if isinstance(output, dict))
    assert "may not be independent" in page and "&lt;" not in clean_html(page)


@slow
@pytest.mark.parametrize("features", [[TOWN, PAID], ["年齢"], ["年齢", "flat"]])
def test_every_step_runs_on_odd_features(project_of, features):
    table = customers(50).rename(columns={AGE: "年齢"}).assign(flat=1)
    project = project_of(table, target="spent", features=features)
    assert len(outputs(project.look)) >= 2
    assert "The lowest RMS error" in outputs(project.compare)[1]["text/plain"]


@pytest.mark.parametrize(
    "table, choices, message, cure",
    [
        (customers(20), {}, "in 16 training rows", None),
        (customers().assign(y=1), {}, "1 value", {"target": PAID}),
        (customers(), {"task": "regression"}, "holds text", {"task": "classification"}),
        (customers(), {"target": AGE, "task": "classification"}, "many", {"task": "regression"}),
        (customers(), {"features": []}, "0 features", {"features": AGE}),
        (customers(), {"features": [PAID]}, "column cannot be", {"features": [AGE]}),
        (customers(), {"without": "Id"}, "column cannot be", {"without": "id"}),
        (customers(), {"target": "Spent"}, "Choose from .*“spent”", {"target": "spent"}),
        (customers(), {"group": TOWN}, "over 5 values", {"group": None}),
        (customers(), {"k": 0}, "k=", {"k": 1}),
    ],
)
def test_choices_that_cannot_work_get_a_cure(project_of, table, choices, message, cure):
    with pytest.raises(ValueError, match=message):
        project_of(table, **choices)
    assert not cure or "locked away" in text(project_of(table, **choices | cure).choose)


@slow
def test_a_fold_that_is_too_small_for_k_gets_a_cure(project_of):
    with pytest.raises(ValueError, match="Set k=4 or less"):
        project_of(customers(30), split="time").compare()
    assert "normalized" in text(project_of(customers(30), split="time", k=4).compare)


def test_the_committed_notebook_bears_out_its_prose_and_leaves_the_test_set_closed():
    cells = nbformat.read(ROOT / "notebooks" / "10_your_own_data.ipynb", 4).cells
    shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    assert sum("image/png" in data for data in shown) == 3
    words = "\n".join(data.get("text/plain", "") for data in shown)
    assert re.search(r"body_mass_g .* 100\.0%", words) and re.search("raw .* better worse", words)
    assert not re.search(r"% \w+( noise)? better", words) and "independent" not in words
    assert "The test set is closed" in words and "Test error" not in words
