import itertools
import math

import numpy as np
import pytest
from scipy.stats import binom
from sklearn.preprocessing import StandardScaler

from lfd_aides.checks import hw4
from lfd_aides.explore import snooping as explore
from lfd_teach.homework.masters import questions_of
from lfd_teach.refresh import read_source
from tests.support.checking import Cases, CheckContract
from tests.support.notebooks import SOURCES, Lesson, run_cell

STUDENTS = [f"s{n}" for n in range(150)]


def winner(student):
    """(claimed, true) in percent, at the first stop with a claim of 30% or less."""
    contest = hw4.my_contest(student)
    public = 2 * contest[:, :50].sum(axis=1)
    stops = [round(m * 10**p) for p in range(3) for m in (1, 1.25, 1.6, 2, 2.5, 3.2, 4, 5, 6.4, 8)]
    best = next(public[:M].argmin() for M in stops if public[:M].min() <= 30)
    return public[best], contest[best, 200:].sum() / 10


def luck(student, mistakes=lambda m: range(m + 1), q=0.48):
    K, m, _ = hw4.my_coins(student)
    return binom.pmf(mistakes(m), K, q).sum()


def coins(student, **counting):
    return math.ceil(math.log(1 - hw4.my_coins(student)[2], 1 - luck(student, **counting)))


def splitting(p=30, order=np.argsort, prune=True):
    def patient_split(patients):
        ids, scans = np.unique(patients, return_counts=True)
        held = np.ones(len(ids), dtype=bool)
        for n in order(scans):  # give back each patient who can be spared
            held[n] = 100 * (scans[held].sum() - scans[n]) < p * len(patients)
            if held[n] and not prune:
                break
        return np.isin(patients, ids[held])

    return patient_split


def detector(
    pushes=(500, -500),
    training=True,
    others=True,
    own=False,
    rows=slice(None),
    t=0.02,
    columns=lambda d: [1],
):
    def leaks(prepare, X_train, X_test):
        before, found = prepare(X_train, X_test), False
        ones, d = np.eye(len(X_test), dtype=bool)[rows], X_test.shape[1]
        for one, push, column in itertools.product(ones, pushes, columns(d)):
            after = prepare(X_train, X_test + push * one[:, None] * column)
            moved = (np.abs(before[1] - after[1]) > t).any(axis=1)
            found |= training and np.abs(before[0] - after[0]).max() > t
            found |= (others and moved[~one].any()) or (own and moved[one].any())
        return found

    return leaks


def scorer(mean="rest", sigma="rest", weights="rest", ddof=0):
    def score(X, y, n):
        rows = {"rest": np.arange(len(y)) != n, "all": slice(None)}
        Z = (X - X[rows[mean]].mean(axis=0)) / X[rows[sigma]].std(axis=0, ddof=ddof)
        return Z[n] @ np.mean((y[:, None] * Z)[rows[weights]], axis=0)

    return score


def score_with_scaler(X, y, n):
    scaler = StandardScaler().fit(np.delete(X, n, axis=0))
    return np.delete(y * (scaler.transform(X) @ scaler.transform(X[[n]])[0]), n).mean()


@pytest.mark.slow
def test_every_contest_flatters_its_winner_and_few_answers_coincide():
    claimed, true = np.transpose([winner(student) for student in STUDENTS])
    assert np.all(true - claimed > 5)
    assert np.mean(true[:, None] == true) < 0.03


@pytest.mark.slow
def test_the_figure_reads_what_a_released_master_expects():
    for student in STUDENTS[:1]:
        figure = explore.peeking(hw4.my_contest(student), trials=1)
        page = Lesson(figures={"contest": figure})
        readings = (page.percents("contest", M=M) for M in figure.controls[0].stops)
        assert next(pair for pair in readings if pair[0] <= 30) == list(winner(student))


@pytest.mark.slow
def test_the_figure_shows_the_widest_gap_and_does_not_open_on_it():
    (question, *_), namespace = questions_of(read_source(SOURCES["hw4"])), {"STUDENT_ID": "s0"}
    page = Lesson(figures={"contest": run_cell(question.cells[1].source, namespace)})
    run_cell(question.cells[2].source, namespace)
    stops = page.figures["contest"].controls[0].stops
    widest = max(np.diff(page.percents("contest", M=M, K=25))[0] for M in stops)
    assert namespace["widest_gap"] == round(widest, 1) > np.diff(page.percents("contest"))[0]


@pytest.mark.slow
def test_every_student_needs_many_coins_and_few_need_as_many():
    needed = np.array([coins(student, q=0.5) for student in STUDENTS])
    assert needed.min() > 200 and needed.max() < 100_000
    assert np.mean(needed[:, None] == needed) < 0.01
    assert all(map(hw4.check_coins_needed, needed, STUDENTS))


def test_the_printed_bug_predicts_noise_and_the_mended_score_does_not():
    question = next(c.source for c in read_source(SOURCES["hw4"]).cells if "## 5." in c.source)
    namespace = {"np": np}
    run_cell(question.split("```python")[1].split("```")[0], namespace)
    buggy = namespace["held_out_score"]
    X, y = np.random.default_rng(0).normal(size=(60, 1000)), np.tile([1, -1], 30)
    assert np.mean([buggy(X, y, n) * y[n] > 0 for n in range(60)]) > 0.95
    assert np.mean([scorer()(X, y, n) * y[n] > 0 for n in range(60)]) < 0.75
    assert hw4.check_held_out_score(buggy).kind == "own_label"


class TestHomework4(CheckContract):
    module = hw4
    cases = {
        hw4.check_winners_error: Cases(
            right=[winner("ab1")[1], np.float32(winner("ab1")[1])],
            wrong={
                "fraction": winner("ab1")[1] / 100,
                "gave_claim": winner("ab1")[0],
                "wrong": 12.3,
            },
            extra=("ab1",),
        ),
        hw4.check_coins_needed: Cases(
            right=[coins("ab1"), float(coins("ab1"))],
            wrong={"not_whole": [coins("ab1") - 0.4, 0]},
            subtle=[
                coins("ab1") - 1,
                coins("ab1") + 1,
                coins("ab1", q=0.5),
                coins("a classmate"),
                math.ceil(hw4.my_coins("ab1")[2] / luck("ab1")),
                coins("ab1", mistakes=lambda m: [m]),
                coins("ab1", mistakes=range),
            ],
            extra=(" AB1 ",),
        ),
        hw4.check_patient_split: Cases(
            right=[splitting(), splitting(order=lambda scans: range(len(scans)))],
            wrong={
                "shape": lambda patients: np.unique(patients) % 7 == 0,
                "not_boolean": lambda patients: patients,
                "patient_split": lambda patients: np.arange(len(patients)) < 0.3 * len(patients),
                "too_few": splitting(15),
                "too_many": splitting(60),
            },
            subtle=[
                splitting(29),
                splitting(31),
                splitting(order=lambda scans: np.argsort(-scans), prune=False),
            ],
            extra=(30,),
        ),
        hw4.check_leaks: Cases(
            right=[detector(), detector(pushes=[-1e4, 1e4]), detector(columns=np.eye)],
            wrong={
                "not_boolean": lambda *_: 0.5,
                "reversed": lambda *given: not detector()(*given),
                "false_alarm": [detector(own=True), lambda *_: True],
                "missed": lambda *_: False,
                "training_rows_only": detector(others=False),
                "small_change": detector(pushes=[0.01], t=0),
                "one_direction": detector(pushes=[500]),
                "some_rows": detector(rows=[-1]),
                "test_rows_only": detector(training=False),
            },
            subtle=[
                detector(rows=slice(1, None)),
                detector(columns=lambda d: np.eye(d)[:1]),
                detector(pushes=[10, -10]),
                detector(t=0),
                detector(t=0.021),
            ],
        ),
        hw4.check_held_out_score: Cases(
            right=[scorer(), score_with_scaler],
            wrong={
                "own_label": scorer(weights="all"),
                "constant": lambda X, y, n: 1.0,
                "own_inputs": scorer(sigma="all"),
                "counts_own_row": scorer(mean="all"),
                "n_minus_1": scorer(ddof=1),
                "wrong": lambda X, y, n: 12 * scorer()(X, y, n),
            },
        ),
    }
