"""Listing the questions, and making a master of any of them."""

import json
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lfd_teach.errors import Refusal
from lfd_teach.homework import bank
from lfd_teach.homework.masters import add_up_points, questions_of, role
from tests.support.homework import MASTERS, Work, grades, hand_in, homework, new_course
from tests.support.notebooks import run_cell


def make(sources, folder, *questions, variant=None):
    bank.new(sources, folder / "quiz/quiz.ipynb", list(questions), variant)
    nbformat.validate(paper := nbformat.read(folder / "quiz/quiz.ipynb", 4))
    return paper


def text_of(paper):
    return "\n".join(cell.source for cell in paper.cells)


def run(paper):
    namespace = {}
    for cell in paper.cells:
        if cell.cell_type == "code":
            run_cell(cell.source, namespace)
    return namespace


def marked(source, grade_id, **roles):
    plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    return new_code_cell(source, metadata={"nbgrader": plain | roles | {"grade_id": grade_id}})


def own_master(sources, name, start, data="1,2"):
    """Its questions lean on a set-up, state no minutes, and have the same names as any other's."""
    cells = [
        new_markdown_cell(f"# Sheet {name}\n\n**6 points.** Show your work."),
        new_code_cell(f"STUDENT_ID = '{name}'\nx = {start}"),
    ]
    steps = [("answer = x + 1", 1), ("x = 0\ntwice = 2 * answer", 0), ("answer = x - 1", -1)]
    for n, (solution, step) in enumerate(steps, start=1):
        test = f"assert answer == {start + step}" if step else "assert twice == 2 * answer"
        cells += [
            new_markdown_cell(f"## Question {n}\n\nOn {name}."),
            marked(solution, f"a{n}", solution=True),
            marked(test, f"q{n}", grade=True, points=n),
        ]
    (sources / name).mkdir()
    (sources / name / "table.csv").write_text(data, encoding="utf-8")
    nbformat.write(new_notebook(cells=cells), sources / name / f"{name}.ipynb")


def test_the_list_has_every_question_with_its_cost(capsys):
    bank.list_questions(MASTERS)
    lines = {
        line.split()[0]: " ".join(line.split()) for line in capsys.readouterr().out.splitlines()
    }
    assert sum(name.startswith("hw") for name in lines) == 63
    assert lines["hw1:2"].startswith(
        "hw1:2 15 min 5 points 1 to mark A generous bank | Scaling | l"
    )


def test_a_paper_is_numbered_from_1_with_its_own_total_and_time(tmp_path):
    paper = make(MASTERS, tmp_path, "hw1:2", "hw2:4", "hw3:7")
    assert [q.cells[0].source.splitlines()[0] for q in questions_of(paper)] == [
        "## 1. A generous bank (5 points)",
        "## 2. Catch the typo (4 points)",
        '## 3. "We kept 99%" (4 points)',
    ]
    assert "**About 45 minutes, 13 points.**" in paper.cells[0].source
    assert text_of(paper).count("Type your student id") == text_of(paper).count("STUDENT_ID =") == 1
    assert '"3 text:we_kept_99"' in paper.cells[-1].source


def test_no_two_of_our_questions_share_a_name_or_a_grade_id(tmp_path):
    every = [f"hw{n}:{q}" for q in range(7, 0, -1) for n in range(1, 10)]
    paper = make(MASTERS, tmp_path, *every)
    assert "same names" not in paper.cells[0].source
    assert not [cell.id for cell in paper.cells if "-" in role(cell).get("grade_id", "")]
    assert text_of(paper).count("import numpy as np") == 1


def test_a_variant_replaces_an_earlier_one_which_otherwise_stays(tmp_path):
    spring = text_of(make(MASTERS, tmp_path / "a", "hw1:2", variant="spring"))
    assert '(STUDENT_ID, "spring")' in spring and "c = 1.2$" not in spring
    assert text_of(make(tmp_path / "a", tmp_path / "b", "quiz:1")) == spring
    fall = make(tmp_path / "a", tmp_path / "c", "quiz:1", variant="fall")
    assert "spring" not in text_of(fall) and run(fall)["flip_unit"] > 0


def test_an_instructors_questions_get_their_set_up_their_files_and_distinct_ids(tmp_path, capsys):
    own_master(tmp_path, "a", 10)
    own_master(tmp_path, "b", 20)
    paper = make(tmp_path, tmp_path, "a:1", "b:1", "b:2", "a:3")
    assert run(paper)["STUDENT_ID"] == "a"  # and each question's test has passed
    grade_ids = [role(cell)["grade_id"] for cell in paper.cells if role(cell)]
    assert len(set(grade_ids)) == len(grade_ids) == 8
    head = paper.cells[0].source
    assert "**7 points.**" in head and "same names" in head and head.count("Show your work.") == 1
    assert (tmp_path / "quiz/table.csv").read_text("utf-8") == "1,2"
    bank.list_questions(tmp_path)
    assert "a:3 ? min 3 points" in " ".join(capsys.readouterr().out.split())


def test_the_questions_of_a_released_master_run_in_any_order(tmp_path):
    with zipfile.ZipFile(MASTERS.parent / "tests/released/format-2.zip") as stored:
        (name,) = (n for n in stored.namelist() if n.endswith("source/hw1/hw1.ipynb"))
        sources = (tmp_path / stored.extract(name, tmp_path)).parents[1]
    assert run(make(sources, tmp_path, "hw1:3", "hw1:2"))["flip_unit"] > 0


@pytest.mark.parametrize(
    ("questions", "complaint"),
    [
        (["a:4"], "no question a:4. a has 1, 2, 3"),
        (["c:1"], "no question c:1.* one of a, b"),
        (["a"], "MASTER:NUMBER"),
        ([], "at least one"),
        (["a:1", "a:1"], "same question"),
        (["a:2"], "uses `answer` from question 1"),
        (["a:1", "b:1", "a:2"], "uses `answer` from question 1"),
        (["a:1", "b:1"], "table.csv differs"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(questions, complaint, tmp_path):
    own_master(tmp_path, "a", 10)
    own_master(tmp_path, "b", 20, data="3,4")
    with pytest.raises(Refusal, match=complaint):
        make(tmp_path, tmp_path, *questions)
    assert not (tmp_path / "quiz").exists()


def test_nothing_is_overwritten_and_a_name_or_a_variant_is_one_word(tmp_path):
    own_master(tmp_path, "a", 10)
    before = (tmp_path / "a/a.ipynb").read_bytes()
    for name, variant, complaint in [
        ("a", None, "already there"),
        ("../b", None, "Name an assignment"),
        ("b", 'x"); print("', "one word"),
    ]:
        with pytest.raises(Refusal, match=complaint):
            bank.new(tmp_path, tmp_path / name / f"{name}.ipynb", ["a:1"], variant)
    assert (tmp_path / "a/a.ipynb").read_bytes() == before and not (tmp_path / "b").exists()


def test_the_hand_in_cell_follows_an_edit_of_the_master(tmp_path):
    paper = make(MASTERS, tmp_path, "hw1:3", "hw1:4")
    del paper.cells[3:6]
    add_up_points(paper)
    assert "robust_scale" in paper.cells[-1].source and "expert" not in paper.cells[-1].source


@pytest.mark.slow
def test_a_new_paper_is_released_and_graded(tmp_path):
    course = new_course(tmp_path / "course", "one-hour")
    assert homework("new", course, "quiz", "hw4:5", "hw2:5", "hw3:2", "--variant", "fall") == 0
    assert homework("release", course, "quiz") == 0
    for name, score in ("quiz", "12"), ("one-hour", "17"):
        work = Work(course, "s1", name).solve()
        assert "ready_to_hand_in" in json.dumps(work.cells[-1])
        assert homework("grade", course, name, hand_in(course, ada=work)) == 0
        assert (grades(course, name)["ada"]["score"], grades(course, name)["ada"]["pending"]) == (
            score,
            "1",
        )
    page = (course / "feedback/ada/one-hour/one-hour.html").read_text(encoding="utf-8")
    assert "1. Read the slider (2 of 2)" in page and "4. Discover a law: mended (3 of 3)" in page
