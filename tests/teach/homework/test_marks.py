"""A mark belongs to the answer that it was given for, whatever happens in a term."""

import csv
import json

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.homework import Work, grades


def standing(term, student="ada"):
    return [grades(term.course)[student][column] for column in ("code", "essay", "pending")]


def test_a_changed_answer_waits_beside_its_old_mark_and_gets_it_back_if_it_returns(term):
    assert term.grade({"ada.ipynb": term.work("ada1", right=False)}) == 0
    term.mark("ada", 1, "code")
    term.mark("ada", 4, comment="Good.")
    assert (
        term.grade({"ada.ipynb": Work(term.course, "ada1").write("hw1_answer", "hw1 = 'ada1'")})
        == 0
    )
    assert standing(term) == ["", "", "2"] and "Good." not in term.page("ada")
    assert "It had 4 of 4. Comment: Good." in term.column("notes")["ada"]
    assert b"It had 1 of 2." in (term.course / "autograded/ada/hw1/hw1.ipynb").read_bytes()
    term.mark("ada", None, "code")  # as the form's Resolve does
    assert term.grade({"ada.ipynb": term.work("ada1", essay=" An  essay.\n")}) == 0
    assert standing(term) == ["2", "4", "0"] and "Good." in term.page("ada")


def test_a_new_wording_is_nobodys_answer_and_new_points_scale_the_marks(term):
    stripped = term.work("bo2").strip(ids=True)
    assert (
        term.grade(
            download := term.download({"ada.ipynb": term.work("ada1"), "bo.ipynb": stripped})
        )
        == 0
    )
    term.mark("ada", 3)
    term.mark("bo", 4)
    assert (
        term.release("Explain", "Please explain") == term.release('"points": 4', '"points": 2') == 0
    )
    term.export()
    assert term.column("essay") == {"ada": "1.5", "bo": "2"}
    assert term.grade(download) == 0
    assert term.column("pending") == {"ada": "0", "bo": "0"} and "Explain" not in term.page("ada")


def test_scores_of_tests_that_have_changed_are_not_exported(term):
    assert (
        term.grade({"ada.ipynb": term.work("ada1")})
        == term.release("assert hw1", "assert  hw1")
        == 0
    )
    term.export()
    assert term.column("score") == {"ada": ""} and "grade` again" in term.column("reason")["ada"]


@pytest.mark.parametrize(
    ("after", "kind"), [("essay", "code"), ("code", "code"), ("code", "markdown")]
)
def test_work_beside_a_blank_written_answer_waits_for_the_marker(term, after, kind):
    beside = Work(term.course, "ada1").add(after, "mine = 1", kind)
    assert term.grade({"ada.ipynb": beside, "bo.ipynb": Work(term.course, "bo2")}) == 0
    assert term.column("essay") == {"ada": "", "bo": "0"} and "mine = 1" in term.page("ada")


def test_a_mark_that_format_2_had_flagged_waits_and_is_still_to_be_seen(term):
    assert term.grade({"ada.ipynb": term.work("ada1")}) == 0
    term.mark("ada", 3, flagged=True)
    term.mark("ada", 1, "code")
    record = json.loads((path := term.course / "records/hw1/ada.json").read_bytes())
    path.write_text(json.dumps(record | {"format": 2, "entered": None}), encoding="utf-8")
    term.export()
    assert standing(term) == ["1", "", "1"] and "It had 3 of 4." in term.column("notes")["ada"]


def test_a_graded_notebook_that_another_tool_changed_is_graded_again(term):
    assert term.grade(download := term.download({"ada.ipynb": term.work("ada1")})) == 0
    term.mark("ada", 3)
    graded = term.course / "autograded/ada/hw1/hw1.ipynb"
    graded.write_bytes(graded.read_bytes().replace(b"An essay.", b""))
    assert term.grade(download) == 0 and b"An essay." in graded.read_bytes()
    assert standing(term) == ["2", "3", "0"]


def test_a_second_command_is_kept_out(term, capsys):
    with FileLock(term.course / ".lock"):
        assert term.grade({"ada.ipynb": term.work("ada1")}) == 1
    assert "Another command" in capsys.readouterr().err and not (term.course / "grades").exists()


PEOPLE = {"Ada King": ("ada1", 101), "Bo Li": ("bo2", 102), "Cy Oz": ("cy3", 103)}
ROSTER = "Student,ID,SIS User ID,Section,hw1 (5)\n" + "".join(
    f"{name},{number},{own_id},A,\n" for name, (own_id, number) in PEOPLE.items()
)
NAMED = "{name}.ipynb", "{name}/hw1_2027_11_{n}.ipynb", "x_{number}_{n}_hw1.ipynb"
student, small = st.sampled_from(sorted(PEOPLE)), st.integers(0, 2)
kinds = ["right", "wrong", "slip", "pdf", "mark", "mark", "override", "again", "reword", "points"]
steps = st.lists(st.tuples(st.sampled_from(kinds), student, small, small), min_size=8, max_size=12)


@pytest.mark.slow
@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps)
def test_in_any_order_each_student_has_just_the_marks_of_their_own_present_answers(new_term, steps):
    """Beside a model that keeps a mark by student and answer, and always knows whose a file is."""
    term, downloads, out_of = new_term(), [], 4
    answers, marks = {}, {}  # {name: (right, essay)}, and {(name, question, answer): share}
    start = [("wrong", "Cy Oz", 0, 0), ("right", "Ada King", 2, 0)]
    for n, (step, name, way, essay) in enumerate([*start, *steps], start=1):
        own_id, number = PEOPLE[name]
        if step in ("right", "wrong", "slip", "pdf"):
            typed = "ada1" if step == "slip" else own_id
            work = term.work(typed, essay=f"Essay {essay} by {name}.").add(None, f"# {name}")
            work.write("hw1_answer", "hw1 = None" if step == "wrong" else "hw1 = STUDENT_ID")
            file = f"submission_{n}/hw1.ipynb" if step == "slip" else NAMED[way]
            file = file.format(name=name, number=number, n=n)
            downloads.append(term.download({file: b"%PDF" if step == "pdf" else work}))
            assert term.grade(downloads[-1], roster=ROSTER) == 0
            if step == "slip":
                assert_as_the_model(term, answers, marks, out_of)
                assert term.credit(file, name) == 0
            answers |= {} if step == "pdf" else {name: (step != "wrong", essay)}
        elif step in ("mark", "override") and name in answers:
            right, essay = answers[name]
            about = ("essay", essay) if step == "mark" else ("code", right)
            marks[name, *about] = way / 2
            term.mark(key_of(term, name), way / 2 * (out_of if step == "mark" else 2), about[0])
        elif step in ("reword", "points"):
            old, out_of = out_of, 12 - out_of if step == "points" else out_of
            change = f'"points": {old}', f'"points": {out_of}'
            assert term.release(*change if step == "points" else ("Explain", "Explain, now,")) == 0
        if step == "again" or way == 1:
            assert term.grade(downloads[essay % len(downloads)]) == 0
        if step not in ("mark", "override") or essay:
            assert_as_the_model(term, answers, marks, out_of)


def assert_as_the_model(term, answers, marks, out_of):
    term.export()
    with open(term.course / "grades/hw1-canvas.csv", encoding="utf-8") as file:
        uploaded = {row[0]: float(row[-1]) for row in list(csv.reader(file))[2:]}
    for name, (right, essay) in answers.items():
        was_overruled = any(key[:2] == (name, "code") for key in marks)
        code = marks.get((name, "code", right), None if was_overruled else right)
        written = marks.get((name, "essay", essay))
        points = [share and share * most for share, most in ((code, 2), (written, out_of))]
        assert standing(term, name)[:2] == ["" if p is None else f"{p:g}" for p in points]
        assert uploaded.get(name) == (None if None in points else sum(points))


def key_of(term, name):
    (path,) = (p for p in term.course.glob("autograded/*/hw1/*") if name.encode() in p.read_bytes())
    return path.parts[-3]
