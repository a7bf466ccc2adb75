"""Each homework master, run in this process for many students."""

import ast
import io
import re
from contextlib import redirect_stdout

import pytest

from lfd_aides.checks import seeding
from lfd_teach.refresh import read_source
from tests.support.notebooks import HOMEWORKS, SOURCES, run_cell

pytestmark = pytest.mark.parametrize("name", HOMEWORKS)


def role(cell):
    return cell.metadata.get("nbgrader", {})


def test_it_has_four_automatic_questions_and_a_written_one(name):
    cells = read_source(SOURCES[name]).cells
    graded = [cell for cell in cells if role(cell).get("grade")]
    automatic = [cell for cell in graded if not role(cell)["solution"]]
    assert len(automatic) >= 4 and len(graded) > len(automatic)
    assert all(".require()" in c.source and "BEGIN HIDDEN TESTS" in c.source for c in automatic)
    assert any("Rubric" in cell.source for cell in cells)
    assert f"{sum(role(cell)['points'] for cell in graded)} points" in cells[0].source


def test_each_hidden_assertion_says_what_failed(name):
    tests = [
        cell.source for cell in read_source(SOURCES[name]).cells if ".require()" in cell.source
    ]
    asserts = [n for t in tests for n in ast.walk(ast.parse(t)) if isinstance(n, ast.Assert)]
    assert asserts and all(node.msg.value.startswith("Feedback: ") for node in asserts)


def test_every_variant_is_solved_and_a_classmates_number_is_wrong(name, monkeypatch):
    cells = [cell for cell in read_source(SOURCES[name]).cells if cell.cell_type == "code"]
    assert cells[0].source == f'STUDENT_ID = "{seeding.NO_ID}"'
    classmate, copies_accepted = {}, {}
    students = 12
    for student in range(students):
        monkeypatch.setattr(seeding, "seed", student)
        namespace = {"STUDENT_ID": f"s{student:04}"}
        with redirect_stdout(io.StringIO()):
            for before, cell in zip(cells, cells[1:], strict=False):
                run_cell(cell.source, namespace)
                if classmate and "seeded" in before.metadata.get("tags", []):
                    answer = re.match(r"(\w+) = None", before.source)[1]
                    copied = namespace | {answer: classmate[answer]}
                    copies_accepted.setdefault(answer, []).append(passes(cell, copied))
        classmate = namespace
    assert copies_accepted, "no question is tagged as seeded"
    assert all(sum(accepted) <= 1 for accepted in copies_accepted.values()), copies_accepted


def passes(cell, namespace):
    try:
        run_cell(cell.source, namespace)
    except AssertionError:
        return False
    return True
