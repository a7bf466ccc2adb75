"""The examples in docs/authoring.md, as an instructor would use them."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lfd_aides.checks import variant
from lfd_teach.cli import main
from tests.support.homework import Work, grades, hand_in, homework, new_course
from tests.support.notebooks import run_cell, says

PAGE = (Path(__file__).parents[1] / "docs" / "authoring.md").read_text(encoding="utf-8")
LESSON, QUESTION = (
    re.findall(r"```python\n(.*?)```", part, re.S) for part in PAGE.split("## A homework question")
)


def test_the_figure_the_sweep_and_the_exercise(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    figure, saved, mean, curve, _, blank = (run_cell(source, names) for source in LESSON)
    assert says(figure, cut=1650).startswith("1 of the 178 wines")
    assert saved.read_bytes().startswith(b"%PDF")
    assert says(mean, cloud=[[0, 0], [2, 4]]) == "The mean is at [1. 2.]."
    assert names["dragged"]("cloud").shape == (3, 2)
    squeezed, stretched = (
        float(re.search(r"k-NN: ([\d.]+)", says(curve, stretch=stretch))[1])
        for stretch in (0.1, 10)
    )
    assert squeezed < 0.1 < 0.25 < stretched
    assert blank.kind == "not_attempted"
    assert names["check_center"](lambda X: X - X.mean(axis=0))
    assert names["check_center"](lambda X: X - X.mean()).kind == "one_mean"
    assert names["check_center"](lambda X: X).kind == "wrong"


@pytest.mark.slow
def test_the_homework_question_is_graded(tmp_path):
    course = new_course(tmp_path / "course")
    roles = [{"locked": True}, {"solution": True}, {"grade": True, "points": 2}]
    plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
    cells = [
        new_code_cell(source, metadata={"nbgrader": plain | role | {"grade_id": f"cell{n}"}})
        for n, (source, role) in enumerate(zip(QUESTION, roles, strict=True))
    ]
    (course / "source/quiz").mkdir()
    master = new_notebook(cells=[new_code_cell('STUDENT_ID = "your id here"'), *cells])
    nbformat.write(master, course / "source/quiz/quiz.ipynb")
    assert homework("release", course, "quiz") == 0

    def answers(student, ddof):
        sigma = np.std(variant(student, "incomes").integers(20, 90, 5), ddof=ddof)
        return Work(course, student, "quiz").write(cells[1].id, f"sigma = {sigma:.2f}")

    folder = hand_in(course, a=answers("a", ddof=0), b=answers("b", ddof=1))
    assert homework("grade", course, "quiz", folder) == 0
    assert [row["score"] for row in grades(course, "quiz").values()] == ["2", "0"]
    assert "That is not their σ." in (course / "feedback/b/quiz/quiz.html").read_text("utf-8")


@pytest.mark.slow
def test_the_figures_work_on_the_site(tmp_path):
    slow_sweep = """import time
sweep(lambda rng, n: time.sleep(0.4) or n, Slider("n", "n", [1, 2]), trials=2)"""
    cells = [new_markdown_cell("# Mine"), *map(new_code_cell, [*LESSON, slow_sweep])]
    nbformat.write(new_notebook(cells=cells), tmp_path / "mine.ipynb")
    assert main(["site", str(tmp_path / "site"), "--from", str(tmp_path / "mine.ipynb")]) == 0
    page = (tmp_path / "site" / "mine.html").read_text(encoding="utf-8")
    assert "over 1250 mg/L" in page and "Neighbors k at 5" in page
    assert "Running the trials" not in page
    assert len(list(tmp_path.glob("site/pictures/*/*/[0-9]*.svg"))) == 29 + 1 + 10 + 2
