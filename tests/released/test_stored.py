"""What users stored with a release still opens.

format-1.zip has a course, a notebook folder and a site of version 0.1.0. format-2.zip has a course
of 0.2.0. Each course has marks, a comment, an overruled score and a file that is no notebook.
"""

import re
import shutil
from pathlib import Path

import nbformat
import pytest

from lfd_teach import lab
from lfd_teach.cli import main
from tests.support.homework import Work, grades, homework

STANDING = "status", "score", "max_score", "pending", "late", "seeding_id"


@pytest.fixture
def stored(request, tmp_path):
    format = getattr(request, "param", 1)
    shutil.unpack_archive(Path(__file__).with_name(f"format-{format}.zip"), tmp_path)
    return tmp_path


def standings(course):
    """For each student, the columns of the table that say what they earned."""
    roles = (cell["metadata"].get("nbgrader", {}) for cell in Work(course, "").cells)
    columns = [*STANDING, *(role["grade_id"] for role in roles if role.get("grade"))]
    return {name: [row[column] for column in columns] for name, row in grades(course).items()}


@pytest.mark.parametrize(
    ("stored", "scores"), [(1, "19.5 15 16"), (2, "24.5 20 21")], indirect=["stored"]
)
def test_a_graded_course_opens_with_every_mark(stored, scores):
    then = standings(course := stored / "course")
    assert [then[name][1] for name in ("right", "slip", "unmarked")] == scores.split()
    shutil.rmtree(course / "grades")
    assert homework("export", course, "hw1") == 0
    assert standings(course) == then
    assert b"Say how you would compare." in (course / "feedback/slip/hw1/hw1.html").read_bytes()


def takes_a_late_file(stored, score):
    then = standings(course := stored / "course")
    (stored / "handed-in/absent.ipynb").write_bytes(bytes(Work(course, "s5").solve()))
    assert homework("grade", course, "hw1", stored / "handed-in") == 0  # all run on today's package
    now = standings(course)
    assert now.pop("absent")[:2] == ["graded", score]
    assert now == {name: row for name, row in then.items() if name != "absent"}


@pytest.mark.slow
@pytest.mark.parametrize("stored", [2], indirect=True)
def test_a_course_of_the_last_release_grades_as_before(stored):
    takes_a_late_file(stored, "21")


@pytest.mark.slow
def test_a_course_whose_checks_are_gone_keeps_its_grades_and_the_advice_works(stored, capsys):
    then = standings(course := stored / "course")
    assert homework("grade", course, "hw1", stored / "handed-in") == 1
    assert "delete that line" in capsys.readouterr().err
    assert homework("export", course, "hw1") == 0 and standings(course) == then
    master = nbformat.read(path := course / "source/hw1/hw1.ipynb", 4)
    for cell in master.cells:
        cell.source = re.sub(r"hw1.check_(distance_shares|robust_scale).*\n", "", cell.source)
    nbformat.write(master, path)
    assert homework("release", course, "hw1") == 0
    takes_a_late_file(stored, "16")


def test_a_notebook_folder_is_updated_around_the_students_work(stored, monkeypatch):
    folder, newer = stored / "notebooks", stored / "newer"
    newer.mkdir()
    shipped = [newer / "00_start_here.ipynb", newer / "02_whitening.ipynb"]
    for notebook in shipped:
        notebook.write_bytes(b"newer")
    (folder / shipped[1].name).write_bytes(b"my work")
    monkeypatch.setattr(lab, "shipped_notebooks", lambda: shipped)
    assert lab.copy_notebooks(folder) == [shipped[1].name]
    assert [(folder / path.name).read_bytes() for path in shipped] == [b"newer", b"my work"]


@pytest.mark.slow
def test_a_site_folder_is_known_as_ours_and_an_edit_in_it_as_the_instructors(stored, capsys):
    site, source = stored / "site", stored / "old.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# New")]), source)
    command = ["site", str(site), "--from", str(source)]
    index = (site / "index.html").read_bytes()
    (site / "index.html").write_bytes(b"mine")
    assert main(command) == 1 and "has changes of yours" in capsys.readouterr().err
    (site / "index.html").write_bytes(index)
    assert main(command) == 0 and b"New" in (site / "old.html").read_bytes()
