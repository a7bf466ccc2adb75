"""Today's masters through the commands: a new term, a heading's total, and the solutions."""

import html
import re

import nbformat
import pytest

from lfd_teach.errors import Refusal
from lfd_teach.homework.masters import vary
from lfd_teach.homework.rebuild import HIDDEN
from tests.support.homework import MASTERS, Work, grades, hand_in, homework, new_course


def spring(folder):
    return new_course(folder, options=["--variant", "spring"])


@pytest.mark.slow
def test_a_variant_grades_this_terms_work_in_full_and_last_terms_under_half(tmp_path):
    course, old = spring(tmp_path / "new"), new_course(tmp_path / "old")
    work = hand_in(course, now=Work(course, "s1").solve(), then=Work(old, "s2").solve())
    assert homework("grade", course, "hw1", work) == 0
    now, then = (grades(course)[name] for name in ("now", "then"))
    assert (now["score"], now["pending"], now["max_score"]) == ("21", "3", "30")
    assert then["status"] == "graded" and float(then["score"]) < 21 / 2
    assert '<img alt="The plot' in (course / "feedback/now/hw1/hw1.html").read_text("utf-8")


def test_a_variant_leaves_a_course_alone_and_can_follow_another(tmp_path, capsys):
    master = spring(tmp_path / "a") / "source/hw1/hw1.ipynb"
    before = master.read_bytes()
    assert homework("init", tmp_path / "a", "--from", MASTERS, "--variant", "fall") == 0
    assert master.read_bytes() == before and "needs a new COURSE" in capsys.readouterr().out
    assert homework("init", tmp_path / "b", "--from", master.parents[1], "--variant", "fall") == 0
    after = (tmp_path / "b/source/hw1/hw1.ipynb").read_bytes()
    assert after.count(b"fall\\") == before.count(b"spring\\") > 10 and b"spring" not in after
    with pytest.raises(SystemExit):
        homework("init", tmp_path / "c", "--variant", 'x"); print("')


def test_a_setting_that_is_written_two_ways_is_refused():
    heading = nbformat.v4.new_markdown_cell("## Q $k = 3$", metadata={"tags": ["vary:k:1:9:1"]})
    master = nbformat.v4.new_notebook(cells=[heading, nbformat.v4.new_code_cell("k = 4")])
    with pytest.raises(Refusal, match="one number throughout"):
        vary(master, "spring")


def test_the_headings_follow_the_points(tmp_path):
    course = new_course(tmp_path)
    master = nbformat.read(path := course / "source/hw1/hw1.ipynb", 4)
    next(c for c in master.cells if c.id == "flip_unit").metadata.nbgrader.points = 5.5
    nbformat.write(master, path)
    assert homework("release", course, "hw1") == 0
    released = (course / "release/hw1/hw1.ipynb").read_text("utf-8")
    assert "32.5 points.**" in released and "A generous bank (7.5 points)" in released


@pytest.mark.slow
def test_the_solutions_have_each_answer_with_its_result_and_no_test(tmp_path):
    course = spring(tmp_path)
    assert homework("solutions", course, "hw1") == 0
    page = html.unescape((course / "solutions/hw1.html").read_text("utf-8"))
    cells = nbformat.read(course / "source/hw1/hw1.ipynb", 4).cells
    hidden = [
        line.strip() for c in cells for m in HIDDEN.findall(c.source) for line in m.split("\n")
    ]
    assert (
        not [line for line in hidden if len(line) > 25 and line in page] and "Feedback" not in page
    )
    assert "SOLUTION" not in page and "np.fill_diagonal" in page and "Take the root" in page
    assert re.search(r"print\(flip_unit\)</pre>\s*<samp>\d+\.\d+", page) and page.count("<img") == 1
