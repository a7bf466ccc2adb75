"""Each homework master, run in this process: for many students, answers and terms."""

import ast
import importlib
import re
from functools import cache

import numpy as np
import pytest
from matplotlib import pyplot

from lfd_aides.checks import homework, seeding
from lfd_teach.homework.masters import add_up_points, vary
from lfd_teach.homework.rebuild import HIDDEN
from lfd_teach.refresh import read_source
from tests.support.notebooks import HOMEWORKS, SOURCES, run_cell

each_master = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in HOMEWORKS]
)
each_core_master = pytest.mark.parametrize("name", HOMEWORKS[:4])
STUDENTS = [f"s{n:04}" for n in range(12)]


def role(cell):
    return cell.metadata.get("nbgrader", {})


@cache
def code(name, word=""):
    master = read_source(SOURCES[name])
    if word:
        vary(master, word)
    return [cell for cell in master.cells if cell.cell_type == "code"]


def questions(name, word=""):
    """Each test cell, the answer cell before it, and the name that this defines."""
    cells = code(name, word)
    return [
        (test, answer, re.match(r"(?:def )?(\w+)", answer.source)[1])
        for answer, test in zip(cells, cells[1:], strict=False)
        if role(test).get("grade")
    ]


@cache
def solved(name, student, word=""):
    """The master's names, once it has passed its own tests. One student also gets the pictures."""
    namespace = {"STUDENT_ID": student}
    for cell in code(name, word)[1:]:
        if student == "ab1" or not cell.id.endswith(("_plot", "_figure")):
            run_cell(cell.source, namespace)
    pyplot.close("all")
    return namespace


def passes(source, namespace):
    try:
        with np.errstate(all="ignore"):
            run_cell(source, dict(namespace))
    except AssertionError:
        return False
    return True


@each_master
def test_it_has_an_experiment_a_derivation_a_bug_hunt_and_true_totals(name):
    master = read_source(SOURCES[name])
    cells, texts = master.cells, [cell.source for cell in master.cells]
    assert code(name)[0].source == f'STUDENT_ID = "{seeding.NO_ID}"'
    for ending in "_prediction", "_plot", "_explained", "_working", "_bugs":
        assert sum(cell.id.endswith(ending) for cell in cells) == 1, ending
    assert not re.search("on paper", " ".join(texts), re.I), "what we ask for, we collect"
    tests = [test.source for test, _, _ in questions(name)]
    assert len(tests) >= 7 and all(".require()" in t and HIDDEN.search(t) for t in tests)
    asserts = [n for t in tests for n in ast.walk(ast.parse(t)) if isinstance(n, ast.Assert)]
    assert all(node.msg.value.startswith("Feedback: ") for node in asserts)
    assert sum("**NumPy only.**" in t for t in texts) == sum("numpy_only" in t for t in tests)
    add_up_points(master)
    assert [cell.source for cell in cells] == texts and "30 points" in texts[0]


@each_master
@pytest.mark.slow
def test_every_students_version_is_solved_and_a_classmates_answer_is_wrong(name):
    versions = [solved(name, student) for student in STUDENTS]
    for test, answer, asked in questions(name):
        if "seeded" in answer.metadata.get("tags", []):
            copies = zip(versions, versions[1:], strict=False)
            accepted = [passes(test.source, own | {asked: other[asked]}) for own, other in copies]
            # There are only a few ways to letter a list.
            assert sum(accepted) <= (4 if asked == "bugs" else 1), asked


@each_master
def test_no_visible_check_can_be_searched_for_a_graded_number(name, capsys):
    """Around the answer, and around each slip that could lead back to it, the verdict is level."""
    namespace = solved(name, "ab1")
    for test, _, asked in questions(name):
        right, visible = namespace[asked], HIDDEN.sub("", test.source).split(".require()")[0]
        if callable(right):
            continue

        def verdict(answer, visible=visible, asked=asked):
            return run_cell(visible, namespace | {asked: answer})

        assert repr(verdict(right)).startswith("Received."), asked
        if isinstance(right, str) or test is questions(name)[0][0]:
            continue  # letters and a slider's readings: every one on show is received alike
        if isinstance(right, int):
            assert verdict(right + (0 if asked == "fits" else 1))
            continue
        for guess in right, right**2, right**0.5, 1 / (right + 1e-9), 2 * right, right / 1000:
            assert len({verdict(guess * f).kind for f in (0.995, 1, 1.005)}) == 1, asked


def in_float32(function):
    def single(value):
        is_double = isinstance(value, np.ndarray | np.floating) and value.dtype == float
        return value.astype(np.float32) if is_double else value

    def wrapped(*arguments):
        result = function(*map(single, arguments))
        return tuple(map(single, result)) if isinstance(result, tuple) else single(result)

    return wrapped


@each_master
def test_honest_answers_pass_and_plausible_wrong_ones_fail(name, monkeypatch):
    """Through the visible and the hidden tests together. Our oracles may use any library."""
    monkeypatch.setattr(homework, "numpy_only", lambda function: function)
    monkeypatch.setattr(seeding, "seed", 0)
    contract = getattr(
        importlib.import_module(f"tests.checks.test_{name}"), f"TestHomework{name[2]}"
    )
    known = {check.__name__: cases for check, cases in contract.cases.items()}
    namespace = solved(name, "ab1")
    for test, _, asked in questions(name):
        own = namespace[asked]
        if cases := known.get(re.search(r"check_\w+", test.source)[0]):
            named = [a for v in cases.wrong.values() for a in (v if isinstance(v, list) else [v])]
            right, wrong = [own, *cases.right], named + cases.subtle
        elif asked == "bugs":
            right, wrong = [own.lower()[::-1]], [own[1:], "ABCDEF"]
        else:
            right = [np.float32(own), np.array(own).tolist(), np.round(own, 5)]
            wrong = [np.flip(own) * 1.0 if np.ndim(own) else -own, own * 0.99]
        right += [in_float32(answer) for answer in right if callable(answer)]
        for answer in right:
            run_cell(test.source, namespace | {asked: answer})
        for n, answer in enumerate(wrong):
            assert not passes(test.source, namespace | {asked: answer}), (asked, n)


@each_core_master
def test_last_terms_notebook_earns_under_half_even_if_it_computes_every_number(name):
    for then, now in ("", "spring"), ("spring", "fall"), ("fall", "2028"):
        namespace, earned, total = dict(solved(name, "s1", now)), 0, 0
        for (test, _, _), (_, old, _) in zip(
            questions(name, now), questions(name, then), strict=True
        ):
            run_cell(old.source, namespace)
            earned += role(test)["points"] * passes(test.source, namespace)
            total += role(test)["points"]
        assert 2 <= earned < total / 2, (then, now)


@each_master
@pytest.mark.slow
def test_every_terms_version_is_solved(name):
    words = [f"term{n}" for n in range(10)]
    experiment = questions(name)[-1][2]
    results = [solved(name, "s1", word)[experiment].tobytes() for word in words]
    assert len(set(results)) == len(words)


# What each model answer says of its experiment, given the mean over the students.
CLAIMS = {
    "hw1": lambda e: e[0, 2] > 5 * e[0, 0] and e[0, 3] < 1.3 * e[0, 2] and np.ptp(e[1]) < 0.005,
    "hw2": lambda e: e[1, 0] > 3 * e[0, 0] and e[1, 0] - e[0, 0] > 3 * (e[1, 3] - e[0, 3]) > 0,
    "hw3": lambda e: e[1, 2] - e[0, 2] > 2 * (e[1, 0] - e[0, 0]) > 0,
    "hw4": lambda e: np.ptp(e[1]) == 0 and e[0, 1] < e[0, 0] / 3,
    "hw5": lambda e: np.all(e[0, 1:3] < 0.85 * e[1, 1:3]),
    "hw6": lambda e: e.max() < 0.5 and np.ptp(e) < 0.05 and e[0, 3] == e[1, 3],
    "hw7": lambda e: np.all((e[0] - e[1] > 0.01) & (e[2] > e[0]) & (np.ptp(e, axis=0) < 0.07)),
    "hw8": lambda e: np.all(np.diff(e) * [[-1], [1]] > 0) and e[0, 3] > 0.24 and e[1, 3] > 0.9,
    "hw9": lambda e: (
        np.all(np.diff(e[0]) < 0) and np.sum((e[1] - e[2]) ** 2 - (e[0] - e[2]) ** 2) < 0
    ),
}


@each_master
@pytest.mark.slow
def test_the_model_answer_is_true_of_the_class(name):
    experiment = questions(name)[-1][2]
    assert CLAIMS[name](
        np.mean([solved(name, student)[experiment] for student in STUDENTS], axis=0)
    )
