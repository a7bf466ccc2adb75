import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.preprocessing import RobustScaler

from lfd_aides import Normalize
from lfd_aides.checks import call, homework, hw1, variant
from lfd_aides.checks._subsets import Landscape
from tests.support.checking import Cases, CheckContract


class TestForms(CheckContract):
    module = homework
    cases = {
        homework.check_letters: Cases(
            right=["ab", "F"], wrong={"shape": ["", "A B", "G", 3]}, extra=("ab1", 6)
        ),
        homework.check_numbers: Cases(
            right=[[[0, 1, 0.5]], np.zeros((1, 3), dtype=np.float32)],
            wrong={"negative": [-np.ones((1, 3))], "not_a_share": [np.full((1, 3), 12)]},
            extra=("ab1", (1, 3), True),
        ),
    }
    tested_apart = {"library"}


def test_a_form_check_never_says_passed():
    feedback = homework.check_numbers(3, "ab1")
    assert feedback and repr(feedback).startswith("Received.") and "at grading" in repr(feedback)


@pytest.mark.parametrize(
    ("library", "answer"),
    [
        ("sklearn", lambda X, new: RobustScaler().fit(X).transform(new)),
        ("scipy", lambda X, new: new + cdist(X, X).sum()),
        ("lfd_aides", lambda X, new: Normalize().fit(X).transform(new)),
    ],
)
def test_numpy_only_names_the_library(library, answer):
    feedback = hw1.check_robust_scale(homework.numpy_only(answer), 25)
    assert feedback.kind == "library" and f"`{library}`" in feedback.message


def test_numpy_only_allows_numpy_and_what_a_check_hands_over():
    def robust(X, new):
        return (new - np.median(X, axis=0)) / np.ptp(np.percentile(X, [25, 75], axis=0), axis=0)

    assert hw1.check_robust_scale(homework.numpy_only(robust), 25)
    assert hw1.check_robust_scale(homework.numpy_only(None), 25).kind == "not_attempted"
    error = Landscape(np.random.default_rng(0), 4)
    assert call(homework.numpy_only(lambda f: f([1])), error, shape=()) == error([1])


def test_the_letters_are_those_that_are_printed_and_differ_among_students(capsys):
    homework.my_options("ab1", ["zero", "one", "two", "three"])
    lines = dict(line.split(". ") for line in capsys.readouterr().out.splitlines())
    assert list(lines) == list("ABCD")
    assert {lines[letter] for letter in homework.my_letters("ab1", 4, [1, 3])} == {"one", "three"}
    assert len({frozenset(homework.my_letters(f"s{n}", 4, [1, 3])) for n in range(50)}) == 6


def test_a_variant_changes_the_data_and_still_warns_of_a_missing_id(capsys):
    draws = [variant(who, "q").random() for who in ("ab1", ("ab1", "spring"), ("ab1", "fall"))]
    assert len(set(draws)) == 3 and variant((" AB1", "Spring"), "q").random() == draws[1]
    assert not capsys.readouterr().out
    variant(("your id here", "spring"), "q")
    assert "Set STUDENT_ID" in capsys.readouterr().out


def blank(X):
    raise NotImplementedError()


def hand_in(capsys, **names):
    questions = "1 unit", "2 scale guess text:working", "3 code:errors_plot"
    homework.ready_to_hand_in({"STUDENT_ID": "ab1"} | names, *questions)
    return capsys.readouterr().out


def save(path, working, plot):
    cells = [
        {"metadata": {"nbgrader": {"grade_id": name}}, "source": source}
        for name, source in [("working", working), ("errors_plot", plot)]
    ]
    path.write_text(json.dumps({"cells": [{"metadata": {}}, *cells]}), encoding="utf-8")


def test_the_hand_in_cell_lists_what_is_blank_in_the_kernel_and_in_the_file(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("JPY_SESSION_NAME", str(path := tmp_path / "hw.ipynb"))
    save(path, "YOUR ANSWER HERE", ["fig = 1\n", "raise NotImplementedError()"])
    assert hand_in(capsys, unit=np.zeros(2), scale=blank, guess=" ").splitlines()[:5] == [
        "Your answers are for the id ab1. Check that it is yours.",
        "",
        "Question 1. done: unit",
        "Question 2. BLANK: scale, guess, the written answer",
        "Question 3. BLANK: the plot",
    ]
    save(path, ["YOUR ANSWER HERE\n", "Since s² = 45…"], "ax.plot(errors)")
    said = hand_in(capsys, unit=0, scale=np.std, guess="It falls.")
    assert "BLANK" not in said and "check yourself" not in said and "saved them in hw.ipynb" in said


@pytest.mark.parametrize("content", [None, b"\xff", b"[]", b"{}", b'{"cells": [3]}'])
def test_where_the_file_cannot_be_read_its_answers_are_things_to_check(
    content, tmp_path, monkeypatch, capsys
):
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)
    if content:
        (tmp_path / "hw.ipynb").write_bytes(content)
    said = hand_in(capsys, __vsc_ipynb_file__=content and str(tmp_path / "hw.ipynb"))
    assert "Question 2. BLANK: scale, guess; check yourself: the written answer" in said
    assert "cannot be read" in said and "id is missing" not in said


def test_the_hand_in_cell_warns_of_an_id_that_was_never_changed(capsys):
    assert "Your id is missing" in hand_in(capsys, STUDENT_ID="your id here")
