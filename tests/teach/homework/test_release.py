"""`release` hands out nothing broken and nothing secret."""

import nbformat
import pytest

from tests.support.homework import PICTURE, homework

TEST = "assert hw1 == STUDENT_ID"


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("### BEGIN HIDDEN TEST", "### END HIDDEN TEST"),
        ("### HIDDEN TEST", "### END HIDDEN TEST"),
        ("# hidden tests", ""),
        ("### begin hidden tests", "### end hidden tests"),
        ("### BEGIN HIDEN TESTS", "### END HIDDEN TESTS"),
        ("### BEGIN HIDDEN TESTS", ""),
        ("### START HIDDEN", "### STOP"),
        ("###BEGIN_SOLUTION", "###END_SOLUTION"),
    ],
)
def test_a_near_miss_of_a_marker_is_refused(term, begin, end, capsys):
    assert term.release(TEST, f"{begin}\\nassert 7007\\n{end}") == 1
    assert "a pair of markers" in capsys.readouterr().err
    assert b"7007" not in (term.course / "release/hw1/hw1.ipynb").read_bytes()


def test_an_ordinary_comment_or_heading_is_no_marker(term):
    assert term.release(TEST, f"# The solution is your id. Hidden tests may follow.\\n{TEST}") == 0
    assert term.release("Explain", "## Solution\\n\\nExplain") == 0


def test_a_master_that_fails_is_not_released(term, capsys):
    assert term.release(TEST, "assert 1 / 0") == 1 and "ZeroDivision" in capsys.readouterr().err
    assert b"1 / 0" not in (term.course / "release/hw1/hw1.ipynb").read_bytes()


def test_a_photo_in_a_model_answer_is_stripped_and_one_in_a_question_stays(term):
    master = nbformat.read(path := term.course / "source/hw1/hw1.ipynb", 4)
    for cell, name in zip(master.cells[-2:], ["my sketch.png", "answer.png"], strict=True):
        cell.source += f"\n\n![](attachment:{name.replace(' ', '%20')})"
        cell.attachments = {name: {"image/png": PICTURE}}
    nbformat.write(master, path)
    assert homework("release", term.course, "hw1") == 0
    released = (term.course / "release/hw1/hw1.ipynb").read_text(encoding="utf-8")
    assert released.count(PICTURE) == 1 and "my sketch.png" in released
