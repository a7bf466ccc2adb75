"""The instructor's commands, from an empty folder to nbgrader's own tools."""

import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing

import nbformat
import pytest
from nbgrader.api import get_alembic_version

from lfd_teach.homework import grade
from tests.support.homework import (
    FULL,
    Work,
    grades,
    hand_in,
    homework,
    new_course,
)
from tests.support.notebooks import HOMEWORKS


@pytest.fixture
def course(tmp_path):
    return new_course(tmp_path / "Fall 2027 [A] 100%")


def edit_master(course, old, new):
    master = course / "source/hw1/hw1.ipynb"
    assert old in (text := master.read_text(encoding="utf-8"))
    master.write_text(text.replace(old, new), encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("name", HOMEWORKS)
def test_a_master_earns_every_automatic_point_and_a_blank_copy_none(tmp_path, name):
    course = new_course(tmp_path / "course", name)
    master = Work(course, "s1", name).solve().strip(ids=True)
    folder = hand_in(course, master=master, blank=Work(course, "s2", name))
    assert homework("grade", course, name, folder) == 0
    rows = grades(course, name)
    automatic = sum(t["metadata"]["nbgrader"]["points"] for t in Work(course, "", name).tests())
    assert (rows["master"]["score"], rows["master"]["pending"]) == (str(automatic), "3")
    assert (rows["blank"]["score"], rows["blank"]["pending"]) == ("0", "0")


def test_nothing_of_the_instructors_is_overwritten(course):
    edit_master(course, "Type your student id", "Due on Friday")
    (course / "release/hw1/hw1.ipynb").write_bytes(b"my notes")
    new_course(course)
    assert b"Due on Friday" in (course / "release/hw1/hw1.ipynb").read_bytes()
    assert [p.read_bytes() for p in course.glob("replaced/release/hw1/*")] == [b"my notes"]


def test_a_new_gradebook_needs_no_program_on_the_path_and_has_nbgraders_version(tmp_path):
    with pytest.MonkeyPatch.context() as inactive:
        inactive.setenv("PATH", "")
        course = new_course(tmp_path)
    with closing(sqlite3.connect(course / "gradebook.db")) as database:
        assert database.execute("SELECT * FROM alembic_version").fetchall() == [
            (get_alembic_version(),)
        ]


@pytest.mark.slow
def test_refusals_name_the_cure(course, capsys):
    folder = hand_in(course, a=Work(course, "a"))

    def refused(*words):
        assert homework(*words) == 1
        return capsys.readouterr().err

    assert "no master" in refused("init", course, "--from", folder)
    assert "not a course folder" in refused("release", folder, "hw1")
    assert "It has hw1, " in refused("release", course, "hw99")
    assert "has not been released" in refused("grade", course, "hw2", folder)
    assert "does not exist" in refused("grade", course, "hw1", folder / "nowhere")
    assert "Nothing of hw1 is graded" in refused("export", course, "hw1")
    edit_master(course, "_low < _c < _high", "_c < 0")
    assert "changed since it was released" in refused("grade", course, "hw1", folder)
    released = (course / "release/hw1/hw1.ipynb").read_bytes()
    assert "master itself fails in the cell 'flip_unit'" in refused("release", course, "hw1")
    assert (course / "release/hw1/hw1.ipynb").read_bytes() == released


@pytest.mark.slow
def test_a_canvas_zip_with_a_roster(course):
    borrowed = Work(course, "ada1").solve().write("flip_unit_answer", "flip_unit = 5")
    with zipfile.ZipFile(download := course / "submissions.zip", "w") as archive:
        archive.writestr("kingada_101_9002_hw1-1.ipynb", bytes(Work(course, "ada1").solve()))
        archive.writestr("kingada_101_9001_hw1.ipynb", bytes(Work(course, "ada1")))
        archive.writestr("nunezjose_LATE_102_9003_final.ipynb", bytes(borrowed))
    roster = course / "class.csv"
    roster.write_text("Student;ID\nAda King;ada1\nNúñez, José;007\nAbsent;x9\n", encoding="utf-8")
    assert homework("grade", course, "hw1", download, "--roster", roster) == 0
    wanted = "status", "score", "lms_id", "late", "seeding_id"
    assert {name: [row[c] for c in wanted] for name, row in grades(course).items()} == {
        "Absent": ["missing", "", "", "", "x9"],
        "Ada King": ["graded", str(FULL), "101", "", "ada1"],
        "Núñez, José": ["graded", str(FULL - 3), "102", "yes", "007"],
    }
    assert "graded with the roster's" in grades(course)["Núñez, José"]["notes"]


@pytest.mark.slow
def test_an_interrupted_run_resumes_and_lateness_costs_nothing(course, monkeypatch):
    folder = hand_in(course, a=Work(course, "a").solve(), b=Work(course, "b").solve())
    os.utime(folder / "a.ipynb", (1e9, 1e9))
    entered, enter = [], grade._enter

    def enter_all_but_the_second(assignment, record, notebook):
        entered.append(record.key)
        if len(entered) == 2:
            raise KeyboardInterrupt
        enter(assignment, record, notebook)

    monkeypatch.setattr(grade, "_enter", enter_all_but_the_second)
    assert homework("grade", course, "hw1", folder, "--jobs", 1, "--due", "2020-01-31") == 130
    assert homework("export", course, "hw1") == 0
    assert [row["score"] for row in grades(course).values()] == [str(FULL), ""]
    assert homework("grade", course, "hw1", folder) == 0
    assert entered == ["a", "b", "b"]
    assert [(r["score"], r["late"]) for r in grades(course).values()] == [("21", ""), ("21", "yes")]


@pytest.mark.slow
def test_an_instructors_own_master_with_plain_asserts(course):
    def cell(source, **role):
        role = {"grade": False, "solution": False, "locked": False, "schema_version": 3} | role
        return nbformat.v4.new_code_cell(source, metadata={"nbgrader": role})

    answer = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    tests = """assert double(0) == 0, "Zero stays zero."
### BEGIN HIDDEN TESTS
assert double(int(open("n.txt").read())) == 14, "secret"
### END HIDDEN TESTS"""
    cells = [
        cell(answer, grade_id="a", solution=True),
        cell(tests, grade_id="score", grade=True, points=2),
    ]
    (course / "source/quiz").mkdir()
    (course / "source/quiz/n.txt").write_text("7", encoding="utf-8")
    nbformat.write(nbformat.v4.new_notebook(cells=cells), course / "source/quiz/quiz.ipynb")
    assert homework("release", course, "quiz") == 0
    bodies = {"right": "x + x", "open": "1", "hidden": "x"}
    work = {
        name: Work(course, "", "quiz").write(cells[0].id, f"def double(x): return {body}")
        for name, body in bodies.items()
    }
    assert homework("grade", course, "quiz", hand_in(course, **work)) == 0
    assert [grades(course, "quiz")[name]["question score"] for name in bodies] == ["2", "0", "0"]
    assert b"Zero stays zero." in (course / "feedback/open/quiz/quiz.html").read_bytes()
    assert b"secret" not in (course / "feedback/hidden/quiz/quiz.html").read_bytes()


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="Windows has no such limit")
def test_many_cores_stay_within_the_open_files_that_macos_allows(course):
    folder = hand_in(course, **{f"s{n}": Work(course, f"s{n}").solve() for n in range(12)})
    command = [sys.executable, "-m", "lfd_aides", "homework", "grade", course, "hw1", folder]
    subprocess.run(["sh", "-c", 'ulimit -n 256; "$@" --jobs 12', "sh", *command], check=True)
    assert [row["score"] for row in grades(course).values()] == [str(FULL)] * 12
