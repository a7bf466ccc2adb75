"""The logic: that nothing leaks, that the numbers are right, and that the script repeats them."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import binomtest
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline

from lfd_aides import Normalize, Whiten
from lfd_aides.explore.own_data import compare, final, geometry, leaks, methods, survey
from lfd_aides.explore.own_data.methods import METHODS
from lfd_aides.explore.own_data.source import File
from lfd_aides.explore.own_data.split import SPLITS, lock_away
from lfd_aides.explore.own_data.study import Study
from tests.support.tables import AGE, INCOME, PAID, TOWN, customers, messy_csv, study_of


def remarks(study):
    alarms = leaks.alarms(study.problem, study.columns, study.likely_group)
    return " ".join(alarms + survey.remarks(study.problem, study.columns))


@pytest.mark.parametrize("how", SPLITS)
def test_a_fifth_is_locked_away(how):
    table = pd.DataFrame({"y": ["a"] * 79 + ["b"] * 20 + ["c"]})
    training, test = lock_away(table, how, "y")
    assert len(test) == 20 and sorted([*training, *test]) == list(range(100))
    if how == "stratified":
        assert table.y[test].value_counts().to_dict() == {"a": 16, "b": 4}
    assert (list(test) == list(range(80, 100))) == (how == "time")


def test_in_time_order_a_fold_is_predicted_from_its_past():
    problem = study_of(customers(), split="time").problem
    X, y = problem.sample(60)
    assert list(X.index) == list(range(60, 120))
    assert all(fitted.max() < held.min() for fitted, held in problem.folds(y))


@pytest.mark.parametrize("target", [PAID, "spent"])
def test_every_step_is_fitted_on_its_fold_alone(target, monkeypatch):
    study, seen, fit = study_of(customers(60), target=target), [], Pipeline.fit

    def spy(model, X, y):
        seen.append(list(X.index))
        return fit(model, X, y)

    monkeypatch.setattr(Pipeline, "fit", spy)
    study.compare()
    X, y = study.problem.sample(100)
    assert seen == [list(X.index[fitted]) for fitted, _ in study.problem.folds(y)] * len(METHODS)


def test_the_errors_match_the_lessons_own_transforms():
    study = study_of(customers().dropna().reset_index(drop=True))
    study.set_features([INCOME, AGE, "spent"])
    X, y = study.problem.sample(1000)
    oracle = {}
    for method, steps in {"raw": [], "normalized": [Normalize()], "whitened": [Whiten()]}.items():
        model = make_pipeline(*steps, KNeighborsClassifier(5))
        oracle[method] = np.mean(cross_val_predict(model, X, y, cv=study.problem.folds(y)) != y)
        assert study.compare().error(method) == oracle[method]
    (raw,), normalized = geometry.unit_errors(study.problem, AGE, [1], 5)
    assert (raw, normalized) == (oracle["raw"], oracle["normalized"])


def test_shares_of_the_distance_match_all_pairs():
    problem = study_of(customers(40)).problem
    encoded = geometry.encode(problem, problem.sample(100)[0])
    for name in problem.features:
        pairs = pdist(encoded.Z[:, encoded.owners == name], "sqeuclidean")
        assert 2 * encoded.variance(name) == pytest.approx(2 * pairs.sum() / 32**2)


def test_whitening_touches_numbers_only_and_survives_a_singular_sigma():
    table = customers().assign(twice=lambda t: 2 * t[AGE], one=1.0)
    study = study_of(table, target=PAID)
    study.set_features([INCOME, AGE, "twice", "one", TOWN])
    X, y = study.problem.sample(1000)
    Z = methods.pipeline(study.problem, study.settings, "whitened")[0].fit_transform(X)
    assert Z.shape[1] == 2 + X[TOWN].nunique(dropna=False)
    np.testing.assert_allclose(np.cov(Z[:, :2].T), np.eye(2), atol=1e-9)
    assert set(Z[:, 2:].ravel()) == {0, 1}


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_on_noise_no_method_beats_the_baseline_beyond_chance(task):
    """With 25 columns for 48 rows, selecting outside the fold would win clearly."""
    gaps, claims = [], 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        y = rng.permutation(60) % 2 if task == "classification" else rng.normal(size=60)
        study = study_of(pd.DataFrame(rng.normal(size=(60, 25))).add_prefix("x").assign(y=y))
        study.set_settings(learner="ridge" if seed % 3 else "k-NN", k=15, lam=10.0, keep=3)
        result = study.compare()
        gaps.append([result.gap(method, "baseline").size for method in METHODS[1:]])
        claims += not result.verdict().startswith("No method beats the baseline")
    standard_error = np.std(gaps, axis=0, ddof=1) / np.sqrt(len(gaps))
    assert (np.mean(gaps, axis=0) > -2.5 * standard_error).all()
    assert claims <= 1


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    table = customers(100)
    table.loc[::11, PAID] = np.nan
    path = tmp_path_factory.mktemp("files") / "clientèle's $.csv"
    path.write_bytes(messy_csv(table))
    return path


def run(script):
    exec(compile(script, "script", "exec"), namespace := {})
    return namespace


@pytest.mark.filterwarnings("ignore:Column .* holds numbers")
@pytest.mark.parametrize("target", [PAID, "spent"])
@pytest.mark.parametrize("n, method", list(enumerate(METHODS)))
def test_the_script_reproduces_the_test_score(messy, target, n, method):
    study = Study.of(File(messy), {"sep": ";"}, target=target, split=SPLITS[n % 3])
    study.set_settings(learner=["k-NN", "ridge"][(n + len(target)) % 2], k=3, lam=10.0, keep=2)
    score, script = study.open_test_set(method), study.script(method)
    ran = run(script)
    assert ran["error"] == pytest.approx(score.error, rel=1e-12)
    assert (len(ran["train"]), len(ran["test"])) == (score.fitted, score.tested)
    assert all(name in script for name in (INCOME, AGE, target, 'sep=";"'))


@pytest.mark.filterwarnings("ignore:Column .* holds numbers")
def test_a_sample_is_the_same_in_the_script(messy, monkeypatch):
    monkeypatch.setattr(final, "most_rows", lambda settings, method: 30)
    study = Study.of(File(messy), {}, target="spent")
    score = study.open_test_set("cleaned")
    assert score.fitted == 30
    assert run(study.script("cleaned"))["error"] == pytest.approx(score.error, rel=1e-12)


def test_the_interval_is_wilsons():
    score = study_of(customers()).open_test_set("raw")
    exact = binomtest(round(score.error * 30), 30).proportion_ci(method="wilson")
    assert score.interval == pytest.approx(exact, abs=1e-4)


def test_no_way_round_the_second_opening():
    study_of(customers()).open_test_set("raw")
    assert not study_of(customers(), name="copy.csv").other_results("raw")
    tuned = study_of(customers())
    tuned.set_settings(k=9)
    assert tuned.other_results("raw")
    assert study_of(customers(), split="time").other_results("raw")
    assert study_of(customers()[:-3], name="renamed.csv").other_results("PCA")
    assert study_of(customers().assign(more=1.5), target=PAID).other_results("PCA")
    gapped = customers().mask(np.random.default_rng(0).random((150, 6)) < 0.2)
    assert study_of(gapped, name="gapped.csv").other_results("PCA")
    assert not study_of(customers(seed=1)).other_results("PCA")  # the same name, length and ids


def test_the_same_choice_on_an_edited_file_is_a_second_opening():
    study_of(customers(), target="spent").open_test_set("raw")
    edited = study_of(customers().assign(**{INCOME: np.arange(150) / 7}), target="spent")
    edited.open_test_set("raw")
    assert "before the file was changed" in edited.other_results("raw")[0]


def test_poor_columns_are_named_and_not_suggested():
    table = customers().assign(
        one=1, none=np.nan, who=[f"p{n}" for n in range(150)], day="2024-01-01",
        shop=[f"s{n % 30}" for n in range(150)], price=np.arange(150) * 997,
        copy=lambda t: t["spent"] * 2, tick=["x", np.nan] * 75,
    )  # fmt: skip
    table.loc[75:, "day"] = "2023-01-01"
    study = study_of(table, target="spent")
    assert {name: column.flaw for name, column in study.columns.items() if column.flaw} == {
        "id": "id-like", "who": "id-like", "one": "constant", "none": "empty", "day": "dates",
    }  # fmt: skip
    assert study.features == (INCOME, AGE, TOWN, PAID, "shop", "price", "copy", "tick")
    for said in "rest share one: “shop”", "copy of the target: “copy”", "lock away the last rows":
        assert said in remarks(study)
    study.set_split("time")
    assert "not in order of “day”" in remarks(study)


def test_rare_classes_missing_targets_and_duplicates_are_reported():
    table = customers(100)
    table.loc[0, PAID], table.loc[[1, 2], PAID] = "rare", np.nan
    table.iloc[11] = table.iloc[10]
    study = study_of(table, split="time")
    for said in "is missing: 2.", "hardly be learned: “rare”", "and the target: 1.":
        assert said in remarks(study)
    assert not study.compare().left_out


def test_all_text_features():
    study = study_of(customers(60), target="spent")
    study.set_features([TOWN, PAID])
    assert list(study.compare().left_out) == ["normalized", "whitened", "PCA"]
    assert study.compare().gap("raw", "baseline").size < 0
    with pytest.raises(ValueError, match="only numeric columns"):
        study.open_test_set("whitened")


def test_a_large_table_is_compared_on_a_sample(monkeypatch):
    monkeypatch.setattr(compare, "COMPARED_ROWS", 40)
    assert sum(map(len, study_of(customers()).compare().losses["raw"])) == 40


@pytest.mark.parametrize(
    "table, change, message",
    [
        (customers(20), lambda study: None, "Only 16 training rows"),
        (customers().assign(y=1), lambda study: None, "same in every training row"),
        (customers(), lambda study: study.set_task("regression"), "holds text"),
        (customers().assign(y=[f"p{n}" for n in range(150)]), lambda study: None, "too many"),
        (customers(), lambda study: study.set_features([]), "0 features"),
        (customers()[[PAID]], lambda study: None, "0 features"),
        (customers(), lambda study: study.set_features([PAID]), "feature cannot be"),
        (customers(), lambda study: study.set_target("Spent"), "Choose from .*“spent”"),
        (customers(30), lambda study: study.set_split("time"), "k of at most 4"),
    ],
)
def test_choices_that_cannot_work_get_the_cure(table, change, message):
    with pytest.raises(ValueError, match=message):
        study = study_of(table)
        change(study)
        study.compare()
