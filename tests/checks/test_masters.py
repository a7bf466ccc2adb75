"""Each homework master, run in this process: for many students, answers and terms."""

import ast
import copy
import importlib
import inspect
import pkgutil
import re
from functools import cache

import numpy as np
import pytest

from lfd_aides import checks
from lfd_aides.checks import homework, hw2, seeding
from lfd_teach.homework.masters import add_up_points, answer_name, questions_of, role, vary
from lfd_teach.homework.rebuild import HIDDEN
from lfd_teach.refresh import read_source
from tests.support.notebooks import HOMEWORKS, SOURCES, run_cell

each_master = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in HOMEWORKS]
)
each_core_master = pytest.mark.parametrize("name", HOMEWORKS[:4])
STUDENTS = [f"s{n:04}" for n in range(10)]


@cache
def master_of(name, word=""):
    if not word:
        return read_source(SOURCES[name])
    vary(master := copy.deepcopy(master_of(name)), word)
    return master


def code(name, word=""):
    return [cell for cell in master_of(name, word).cells if cell.cell_type == "code"]


def questions(name, word=""):
    """Each test cell, the answer cell before it, and the name that this defines."""
    cells = code(name, word)
    return [
        (test, answer, answer_name(answer))
        for answer, test in zip(cells, cells[1:], strict=False)
        if role(test).get("grade")
    ]


@cache
def solved(name, student, word=""):
    """The master's names, once each question has passed its tests alone. nbval draws the rest."""
    names = {}
    for question in questions_of(master_of(name, word)):
        namespace = {"STUDENT_ID": student}
        for cell in [*question.before[2:], *question.cells]:
            if cell.id.endswith("_figure"):
                run_cell(cell.source.rpartition("\n")[0], namespace)
            elif cell.cell_type == "code" and not cell.id.endswith("_plot"):
                run_cell(cell.source, namespace)
        names |= namespace
    return names


def passes(source, namespace):
    try:
        with np.errstate(all="ignore"):
            run_cell(source, dict(namespace))
    except AssertionError:
        return False
    return True


@each_master
def test_it_has_an_experiment_a_derivation_a_bug_hunt_and_true_totals(name):
    master = copy.deepcopy(master_of(name))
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
            assert sum(accepted) <= (4 if asked.endswith("bugs") else 1), asked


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
        elif asked.endswith("bugs"):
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
@pytest.mark.slow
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
    words = [f"term{n}" for n in range(6)]
    experiment = questions(name)[-1][2]
    results = [solved(name, "s1", word)[experiment].tobytes() for word in words]
    assert len(set(results)) == len(words)


# What each model answer says of its experiment, and the least share of students for whom it holds.
CLAIMS = {
    "hw1": (0.9, lambda e: e[0, 3] - e[0, 2] < e[0, 2] - e[0, 0] > 0.05 and np.ptp(e[1]) < 0.02),
    "hw2": (0.9, lambda e: e[1, 0] - e[0, 0] > max(0.15, e[1, 3] - e[0, 3])),
    "hw3": (0.9, lambda e: np.all(np.diff(e) * [[-1], [1]] > 0)),
    "hw4": (0.9, lambda e: np.ptp(e[1]) == 0 and e[0, 3] < e[0, 0] / 2),
    "hw5": (0.5, lambda e: np.all(e[0, 1:3] < 0.85 * e[1, 1:3])),  # "on most samples"
    "hw6": (0.9, lambda e: e.max() < 0.5 and np.ptp(e) < 0.1 and e[0, 3] == e[1, 3]),
    "hw7": (0.9, lambda e: 0 < np.mean(e[0] - e[1]) < 0.06 and 0 < np.mean(e[2] - e[0]) < 0.06),
    "hw8": (0.9, lambda e: 0.21 < e[0, 3] < e[0, 0] and e[1, 3] > e[1, 0] + 0.1),
    "hw9": (0.5, lambda e: np.all(np.diff(e[0]) < 0) and np.diff(np.abs(e[:2] - e[2]).sum(1)) < 0),
}


@each_master
@pytest.mark.slow
def test_the_model_answer_is_true_of_each_student(name):
    experiment, (share, holds) = questions(name)[-1][2], CLAIMS[name]
    assert np.mean([bool(holds(solved(name, s)[experiment])) for s in STUDENTS]) >= share


@pytest.mark.parametrize("name", [*HOMEWORKS, "one-hour"])
def test_each_question_states_its_topic_its_minutes_and_a_section_that_exists(name):
    asked = questions_of(master_of(name))
    assert [question.number for question in asked] == list(range(1, len(asked) + 1))
    assert f"About {sum(q.minutes for q in asked)} minutes" in master_of(name).cells[0].source
    for question in asked:
        number, section = re.fullmatch(r"lesson (\d+), “(.+)”", question.needs).groups()
        lesson = SOURCES[number].read_text(encoding="utf-8")
        if name == "one-hour":
            lesson = lesson.partition("\n## Going further")[0]
        headings = re.findall(r"^##+ (.+?)$", lesson, re.M)
        assert question.topic and section in headings, f"assignments/src/{name}.md names it"


@each_master
@pytest.mark.slow
def test_each_control_that_a_question_names_is_on_its_figure(name):
    question, namespace = questions_of(master_of(name))[0], {"STUDENT_ID": "ab1"}
    figure = run_cell(question.cells[1].source, namespace)
    named = re.findall(r"(?:slider|choice) \*(.+?)\*", question.cells[0].source)
    assert named and set(named) <= {control.label for control in figure.controls}


def test_one_hour_opens_with_a_slider_covers_the_lecture_and_has_one_answer_to_mark():
    asked, cells = questions_of(master_of("one-hour")), master_of("one-hour").cells
    assert sum(question.minutes for question in asked) == 60
    assert {question.topic for question in asked} == {"Scaling", "Whitening", "PCA", "Snooping"}
    assert asked[0].cells[1].id.endswith("_figure")
    assert sum(role(cell)["solution"] for cell in cells if role(cell).get("grade")) == 1


# What copying from the lessons, a library and the visible checks' hints do get right.
WITHIN_REACH = {"last_approval", "first_outside", "least_error", "largest_gain", "recolor"}
WITHIN_REACH |= {"strangeness", "budget_errors", "hidden_law", "complete", "unit_features"}
# A little thought mends this one, and the letters follow from the two edits.
WITHIN_REACH |= {"held_out_score", "held_out_score_bugs"}
# Where they lead on the rest.
LAZY = {
    "flip_unit": """(a, i), (b, j) = (customers - applicant) ** 2
flip_unit = 1000 / np.sqrt((a - b) / (j - i))""",
    "even_epsilon": "even_epsilon = 1 / 3**2",
    "strongest": """R = cellar / np.sqrt(np.outer(np.diag(cellar), np.diag(cellar)))
strongest = 1 / np.abs(R - np.eye(3)).max()""",
    "grams_to_alarm": "grams_to_alarm = 2 * colony[:, 1].std()",
    "excess": "excess = max(readings.values()) - min(readings.values())",
    "mended": "mended = np.array([58, 70, 65]) - 13 / 3",
    "rebuilt_errors": "rebuilt_errors = np.full((2, 4), 0.1)",
}


@pytest.mark.parametrize("name", ["one-hour", "hw2", "hw3"])
@pytest.mark.slow
def test_a_student_who_only_copies_and_follows_hints_earns_under_half(name):
    namespace, earned, total = dict(solved(name, "s0000")), 0, 0
    pasted = re.findall(
        r"```python\n(.*?)```", "".join(c.source for c in master_of(name).cells), re.S
    )
    for test, _, asked in questions(name):
        if asked not in WITHIN_REACH:
            guess = f"{asked} = 'AB'" if asked.endswith("bugs") else pasted[0]
            run_cell(LAZY.get(asked, guess), namespace)
        earned += role(test)["points"] * passes(test.source, namespace)
        total += role(test)["points"]
    assert 0 < earned < total / 2


@each_master
def test_a_bug_hunt_names_no_bug_until_it_is_graded(name, monkeypatch):
    question, namespace = questions_of(master_of(name))[4], dict(solved(name, "ab1"))
    run_cell(re.search(r"```python\n(.*?)```", question.cells[0].source, re.S)[1], namespace)
    test = next(cell for cell in question.cells if role(cell).get("grade"))
    visible = test.source.split(".require()")[0]
    monkeypatch.setattr(seeding, "seed", None)
    assert "a bug is left" in run_cell(visible, namespace).message
    monkeypatch.setattr(seeding, "seed", 0)
    graded = run_cell(visible, namespace)
    assert not graded and "a bug is left" not in graded.message


def test_a_bug_hunt_still_says_what_is_wrong_with_the_form(monkeypatch):
    monkeypatch.setattr(seeding, "seed", None)
    assert "ZeroDivisionError" in hw2.check_within_class(lambda X, y: 1 / 0).message
    assert "should have shape" in hw2.check_within_class(lambda X, y: y).message


@each_master
@pytest.mark.slow
def test_no_function_of_the_checks_gives_an_answer_or_the_data_behind_one(name):
    module, namespace = importlib.import_module(f"lfd_aides.checks.{name}"), solved(name, "ab1")
    shown = "\n".join(c.source for c in code(name) if not role(c).get("solution"))
    for label, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__ == module.__name__ and not label.startswith("check_"):
            # Only what the student's own cells show may follow from an id.
            seeds = "student_id" in inspect.signature(function).parameters
            assert seeds == (f"{name}.{label}(STUDENT_ID" in HIDDEN.sub("", shown)), label
    # No helper of any check answers a question, as it is or with a call on all columns.
    for test, _, asked in questions(name):
        for helper in helpers() if callable(namespace[asked]) else []:
            for answer in helper, lambda X, *rest, f=helper: f(X, *rest)(range(X.shape[1])):
                visible = test.source.split(".require()")[0].replace("homework.numpy_only", "")
                assert not run_cell(visible, namespace | {asked: answer}), (asked, helper)


@cache
def helpers():
    found = pkgutil.iter_modules(checks.__path__, "lfd_aides.checks.")
    modules = [importlib.import_module(module.name) for module in found]
    return [
        function
        for module in modules
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__
        and (name.startswith("_") or "._" in module.__name__ or module is seeding)
    ]
