"""Each lost point has a true reason on the page, and nothing there gives a hidden test away."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfd_aides.checks import hw1
from lfd_teach.homework.markup import prose
from tests.support.homework import PICTURE, Work


@pytest.mark.parametrize(("typed", "said"), [("ada2", "as ada2"), ("", "has no STUDENT_ID")])
def test_a_wrong_or_missing_id_is_named_beside_the_failure(term, typed, said):
    assert term.grade({"ada.ipynb": term.work(typed)}, roster="student,id\nAda,ada1") == 0
    assert f"{said}, and your id is ada1" in term.page("ada")
    assert "AssertionError" in term.page("ada"), "a real bug is not blamed on the id alone"


def test_a_mistyped_id_can_be_accepted_and_canvas_still_gets_the_true_one(term):
    roster = "Student,ID,SIS User ID,Section\nAda,7,ada1,A"
    download = term.download({"ada.ipynb": term.work("ada2")})
    assert term.grade(download, roster=roster) == 0
    assert term.column("score") == {"Ada": "0"} and "--as-typed" in term.column("notes")["Ada"]
    assert term.credit("ada.ipynb", "Ada", "--as-typed") == 0 == term.grade(download)
    assert term.column("score") == {"Ada": "2"} and term.column("notes") == {"Ada": ""}
    term.mark("ada", 4)
    term.export()
    assert "Ada,7,ada1,A,6" in (term.course / "grades/hw1-canvas.csv").read_text(encoding="utf-8")


def test_a_master_that_asks_for_no_id_misses_none(term):
    assert term.release("STUDENT_ID", "NAME") == 0
    assert term.grade({"ada.ipynb": term.work("ada1")}) == 0
    assert term.column("notes") == {"ada": ""}


def test_an_answer_below_a_leftover_raise_is_told_so(term):
    late = term.work("ada1").write("hw1_answer", "raise NotImplementedError()\nhw1 = 'ada1'")
    assert term.grade({"ada.ipynb": late, "bo.ipynb": Work(term.course, "bo2")}) == 0
    assert "still has its `raise`" in term.page("ada") and "`raise`" not in term.page("bo")


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$5 and $6", 0),
        ("$5-$6", 0),
        ("$2x$ costs $5, or $y$", 2),
        ("$ x $, $$2 $$", 2),
        ("`$5`", 0),
    ],
)
def test_money_is_no_formula(text, formulas):
    assert prose(text).count("<math") == formulas and "\\" not in prose(text)


def test_a_notebook_with_no_id_does_not_pass_validate(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    assert hw1.check_flip_unit(150, "your id here").kind == "no_id"
    assert hw1.check_flip_unit(1, student_id="s1").kind == "too_small"


def test_a_written_answer_stands_with_its_question_rubric_picture_and_comment(term):
    work = term.work("ada1", essay="See ![x](attachment:my%20plot.png) <script>x</script>")
    work["essay"]["attachments"] = {"my plot.png": {"image/png": PICTURE}}
    assert term.grade({"ada.ipynb": work}) == 0
    term.mark("ada", 3, comment="One **line**.\nAnother: $\\sigma^2$")
    term.mark("ada", 1, "code")
    term.export()
    page = term.page("ada")
    assert page.index("Explain") < page.index("<td>Clear</td>") < page.index("Your answer")
    assert f' src="data:image/png;base64,{PICTURE}"' in page and "<script" not in page
    assert "<strong>line</strong>.<br />\nAnother" in page and "<mi>σ</mi>" in page
    assert "Your marker changed this score from 2 to 1." in page


@given(st.lists(st.sampled_from([*'$$\n`{}[]()!"', "<b x=", ">", "\\text{", "&#60;b ", "\\href{"])))
def test_no_text_becomes_a_tag_of_its_own(parts):
    assert "<b " not in prose("".join(parts))


def test_an_error_in_an_added_cell_and_an_answer_given_too_late(term):
    work = term.work("ada1", right=False).add("hw1_answer", "1 / 0").add("code", "hw1 = 'ada1'")
    assert term.grade({"ada.ipynb": work}) == 0
    assert "starts “1 / 0” did not finish. ZeroDivisionError" in term.page("ada")
    assert "You give hw1 a new value below its test" in term.page("ada")
    assert "Sets hw1 again below its test" in term.column("notes")["ada"]


def test_a_missing_module_is_reported_and_installing_it_is_enough(term, monkeypatch):
    work = term.work("ada1").write("hw1_answer", "import plotting_extra\nhw1 = 'ada1'")
    assert term.grade(folder := term.download({"ada.ipynb": work})) == 0
    assert "Imports plotting_extra, which is missing here" in term.column("notes")["ada"]
    assert "does not have plotting_extra" in term.page("ada")
    (term.folder / "plotting_extra.py").touch()
    monkeypatch.syspath_prepend(term.folder)
    assert term.grade(folder) == 0
    assert (term.column("score"), term.column("notes")) == ({"ada": "2"}, {"ada": ""})


@pytest.mark.slow
def test_nbgraders_generate_feedback_writes_our_page_in_an_older_course_too(term):
    (term.course / "nbgrader_config.py").write_bytes(
        b'c = get_config()\nc.CourseDirectory.course_id = "learning-aides"  # mine'
    )
    assert term.grade({"ada.ipynb": term.work("ada1")}) == 0
    term.mark("ada", 3)
    command = [sys.executable, "-m", "nbgrader", "generate_feedback", "hw1", "--force"]
    subprocess.run(command, cwd=term.course, check=True)
    assert "5 of 6 points" in term.page("ada") and "assert" not in term.page("ada")
    assert b"# mine\n" in (term.course / "nbgrader_config.py").read_bytes()
