"""What was written against a release, or stored with it, still works. `pin.py` records one."""

import json
import shutil
from collections import Counter
from pathlib import Path

import nbformat
import pytest

from lfd_teach import lab
from lfd_teach.cli import main
from tests.released.homework import version
from tests.support.homework import Work, grades, homework
from tests.support.notebooks import HOMEWORKS, code_of

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/stored.zip"))
STANDING = "status", "score", "max_score", "pending", "late", "seeding_id"


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def stored(release, tmp_path):
    shutil.unpack_archive(release / "stored.zip", tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", HOMEWORKS)
def test_a_released_master_passes_and_nobodys_homework_changes(release, name):
    for student, then in json.loads((release / "homework.json").read_bytes())[name].items():
        now = version(name, code_of(name), student)
        for part in "data", "answers":
            for key, numbers in then[part].items():
                assert now[part][key] == list(map(nearly, numbers)), (student, key)
        # A sentence may be reworded, but it must still give each number, at the same stops.
        assert list(now["readings"]) == list(then["readings"])
        for stop, numbers in then["readings"].items():
            lost = Counter(numbers.split()) - Counter(now["readings"][stop].split())
            assert not lost, (student, stop)


def nearly(entry):
    return entry if isinstance(entry, str) else pytest.approx(entry, rel=1e-9, abs=1e-9)


def standings(course):
    """For each student, the columns of the table that say what they earned."""
    roles = (cell["metadata"].get("nbgrader", {}) for cell in Work(course, "").cells)
    columns = [*STANDING, *(role["grade_id"] for role in roles if role.get("grade"))]
    return {name: [row[column] for column in columns] for name, row in grades(course).items()}


def test_a_graded_course_opens_with_its_scores_and_takes_a_late_file(stored):
    course, handed_in = stored / "course", stored / "handed-in"
    then = standings(course)
    assert {name: row[1] for name, row in then.items()} == {
        "right": "19.5", "slip": "15", "unmarked": "16", "broken": "", "absent": "",
    }  # fmt: skip
    shutil.rmtree(course / "grades")
    shutil.rmtree(course / "feedback")
    assert homework("export", course, "hw1") == 0
    assert standings(course) == then
    assert b"Say how you would compare." in (course / "feedback/slip/hw1/hw1.html").read_bytes()

    # Another limit makes every notebook run again, on today's package.
    (handed_in / "absent.ipynb").write_bytes(bytes(Work(course, "s5").solve()))
    assert homework("grade", course, "hw1", handed_in, "--timeout", 31) == 0
    now = standings(course)
    assert now.pop("absent")[:2] == ["graded", "16"]
    assert now == {name: row for name, row in then.items() if name != "absent"}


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
