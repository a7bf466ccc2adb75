"""Over a term, nobody loses a grade or gets another's."""

import json
import os
import zipfile

import pytest

from tests.support.homework import grades

ROSTER = "student,id\nAda King,ada1\nBo Li,bo2\nCy Oz,cy3\n"


def test_the_newest_notebook_of_this_assignment_counts_across_runs(term, capsys):
    right = term.download({"ada.ipynb": term.work("ada1"), "bo.ipynb": term.work("bo2")})
    other = {f"{name}.ipynb": term.work(name, name="hw2") for name in ("ada", "bo")}
    assert term.grade(other) == 1 and "another assignment's" in capsys.readouterr().err
    assert term.grade(right) == 0
    term.mark("ada", 3)
    assert term.grade(other) == 1
    assert term.grade({"ada.pdf": b"%PDF", "bo.ipynb": term.work("bo2", name="hw2")}) == 0
    assert term.column("score") == {"ada": "5", "bo": "2"}
    assert "ada.pdf, does not count" in term.column("notes")["ada"]
    assert "not ada.pdf. The file is a PDF" in term.page("ada")

    assert term.grade({"bo.ipynb": term.work("bo2", right=False)}) == 0
    assert term.grade(right) == 0
    assert term.column("score") == {"ada": "5", "bo": "0"}


def test_an_earlier_version_that_is_put_back_counts_again(term):
    for right, score in (True, "2"), (False, "0"), (True, "2"):
        assert term.grade({"ada.ipynb": term.work("ada1", right)}) == 0
        assert term.column("score") == {"ada": score}


@pytest.mark.parametrize("name", ["hw1.ipynb", "alex.ipynb", "Copy of HW1 final.ipynb"])
def test_two_students_who_send_files_of_one_name_are_two(term, name):
    assert term.grade({name: term.work("ada1")}) == 0
    term.mark("alex" if name == "alex.ipynb" else "ada1", 3)
    assert term.grade({name: term.work("bo2")}) == 0
    assert term.grade({name: term.work("bo2", essay="Better.")}) == 0
    rows = grades(term.course).values()
    assert {row["seeding_id"]: row["score"] for row in rows} == {"ada1": "5", "bo2": "2"}


def test_files_that_name_nobody_are_never_merged(term):
    for essay in "One.", "Another.":
        assert term.grade({"hw1.ipynb": term.work("", essay=essay)}) == 0
    assert list(term.column("status").values()) == ["graded", "graded"]


@pytest.mark.parametrize("ending", ["2027_01_29", "2027_11_29", "11_29_2027", "12_345_final"])
def test_numbers_in_a_name_do_not_make_it_canvass(term, ending):
    files = {f"a/hw1_{ending}.ipynb": term.work("a1"), f"b/work_{ending}.ipynb": term.work("b2")}
    assert term.grade(files) == 0
    assert term.column("lms_id") == {"a": "", "b": ""}


@pytest.mark.parametrize("group", ["Group A", "Alpha"])
def test_a_moodle_group_is_not_the_participant_of_its_number(term, group):
    roster = "student,id,lms_id\nAda King,ada1,Participant 12\nBo Li,bo2,Participant 13\n"
    assert (
        term.grade({f"{group}_12_assignsubmission_file/x.ipynb": term.work("bo2")}, roster=roster)
        == 0
    )
    assert term.column("status") == {"Ada King": "missing", "Bo Li": "graded"}
    own = {"Ada King_12_assignsubmission_file/x.ipynb": term.work("ada1", right=False)}
    assert term.grade(own) == 0
    assert term.column("score") == {"Ada King": "0", "Bo Li": "2"}


def test_an_id_that_lost_its_leading_zeros_is_recognized(term):
    files = {"0071.ipynb": term.work("0071"), "hw1.ipynb": term.work("0082")}
    assert term.grade(files, roster="student,id\nAda,71\nBo,82\n") == 0
    assert term.column("score") == {"Ada": "2", "Bo": "2"}


def test_a_copy_with_a_classmates_id_changes_nothing_for_the_classmate(term):
    assert term.grade({"mine_ak.ipynb": term.work("ada1")}, roster=ROSTER) == 0
    copies = {name: term.work("ada1", False, name) for name in ("zed.ipynb", "Bo Li.ipynb")}
    assert term.grade(copies) == 0
    assert term.column("score") == {"Ada King": "2", "Bo Li": "0", "Cy Oz": "", "zed": "0"}
    assert "May be Ada King; nothing was merged" in term.column("notes")["zed"]


def test_a_typed_id_alone_replaces_nothing_until_the_instructor_says_so(term):
    assert term.grade({"kingada_101_9001_hw1.ipynb": term.work("ada1", False)}, roster=ROSTER) == 0
    term.mark("kingada_101", 3)
    assert term.grade({"hw1.ipynb": term.work("ada1")}) == 0
    assert term.column("score") == {"Ada King": "3", "ada1": "2", "Bo Li": "", "Cy Oz": ""}
    assert "May be Ada King" in term.column("notes")["ada1"]
    assert term.credit("hw1.ipynb", "ada king") == 0
    assert term.column("score") == {"Ada King": "5", "Bo Li": "", "Cy Oz": ""}


def test_a_file_with_a_classmates_id_is_credited_for_good_with_its_marks(term, capsys):
    assert term.grade({"submission_501/hw1.ipynb": term.work("ada1")}, roster=ROSTER) == 0
    term.mark("ada1", 4)
    slip = term.work("ada1", essay="By Bo.").write("hw1_answer", "hw1 = STUDENT_ID")
    assert term.grade(download := term.download({"submission_777/hw1.ipynb": slip})) == 0
    term.mark("ada1-2", 1, comment="Thin.")
    for file, student, said in (
        ("hw1.ipynb", "bo2", "No file"),
        ("submission_777/hw1.ipynb", "Bob", "not one student"),
    ):
        assert term.credit(file, student) == 1 and said in capsys.readouterr().err
    assert term.credit(download / "submission_777/hw1.ipynb", "bo2") == term.grade(download) == 0
    assert term.column("score") == {"Ada King": "6", "Bo Li": "3", "Cy Oz": ""}
    assert "Thin." in term.page("bo2") and not (term.course / "feedback/ada1-2/hw1").exists()
    assert term.credit("submission_777/hw1.ipynb", "Cy Oz") == 0, "a wrong credit can be mended"
    assert term.column("score") == {"Ada King": "6", "Bo Li": "", "Cy Oz": "3"}


@pytest.mark.parametrize("roster", [ROSTER, None], ids=["roster", "no roster"])
def test_a_group_is_marked_once_unless_the_marker_tells_its_members_apart(term, roster):
    assert term.grade({"ada and bo.ipynb": term.work("ada1")}, roster=roster) == 0
    if roster:
        reasons = term.column("reason")
        assert "ada and bo.ipynb" in reasons["Bo Li"] and "Nothing" in reasons["Cy Oz"]
    assert term.credit("ada and bo.ipynb", "Ada King", "Bo Li") == 0
    ada, bo = sorted((p.parent.name for p in term.course.glob("autograded/*/hw1")), key=str.lower)
    for key, points, scores in (ada, 3, ["5", "5"]), (ada, 4, ["6", "6"]):
        term.mark(key, points)
        term.export()
        assert list(term.column("score").values())[:2] == scores
    term.mark(ada, 2)
    term.mark(bo, 1)
    term.export()
    assert list(term.column("score").values())[:2] == ["4", "3"]


LAYOUTS = {
    "Blackboard": "Homework 1_{user}_attempt_2027-{month:02}-{day:02}-10-05-00_{file}",
    "Blackboard, by number": "Lab_2_{number}_attempt_2027-{month:02}-{day:02}-10-05-00_{file}",
    "Brightspace": "{number}-567 - {name} - {short} {day}, 2027 1005 AM - {file}",
    "Brightspace, in folders": "{number}-567 - {name} - {short} {day}, 2027 1005 AM/{file}",
}


@pytest.mark.parametrize("roster", [ROSTER, None], ids=["roster", "no roster"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_systems_attempts_receipts_and_dates(term, layout, roster):
    def path(number, name, month, day, file):
        user, short = name[0] + name.split()[1], ["Jan", "Feb"][month - 1]
        return LAYOUTS[layout].format(**locals())

    files = {
        path(1234, "Ada King", 2, 1, "again.ipynb"): term.work("ada1"),
        path(1234, "Ada King", 1, 30, "hw1.ipynb"): term.work("ada1", right=False),
        path(1235, "Bo Li", 1, 30, "hw1.ipynb"): term.work("bo2"),
        path(1236, "Cy Oz", 1, 30, ".txt").replace("_.", ".").replace("/.", "/r."): b"A receipt",
        "index.html": b"<html>",
    }
    assert term.grade(files, "--due", "2027-01-31", roster=roster, same_time=True) == 0
    found = {r["seeding_id"]: (r["score"], r["late"]) for r in grades(term.course).values()}
    assert found == {"ada1": ("2", "yes"), "bo2": ("2", "")} | ({"cy3": ("", "")} if roster else {})


def test_folders_that_name_nobody_go_by_the_typed_id(term, capsys):
    def export(**work):
        files = {f"assignment_77_export/submission_{n[1:]}/hw1.ipynb": w for n, w in work.items()}
        files["assignment_77_export/submission_metadata.yml"] = b"a: b"
        return term.grade(files, "--due", "2020-01-31", roster=ROSTER, same_time=True)

    assert export(n501=term.work("ada1", right=False), n502=term.work("bo2")) == 0
    copy = term.work("bo2", right=False, essay="A copy.")
    assert export(n502=term.work("bo2"), n501=term.work("ada1"), n504=copy) == 0
    assert term.column("score") == {"Ada King": "2", "Bo Li": "2", "Cy Oz": "", "bo2-2": "0"}
    assert set(term.column("late").values()) == {""}
    assert "Lateness is unknown for 3" in capsys.readouterr().out


def test_a_zip_dated_as_it_was_made_shows_no_lateness(term):
    with zipfile.ZipFile(download := term.folder / "one.zip", "w") as archive:
        archive.writestr("Ada King_11_assignsubmission_file/hw1.ipynb", bytes(term.work("ada1")))
    assert term.grade(download, "--due", "2020-01-31") == 0
    assert term.column("late") == {"Ada King": ""}


def test_copying_a_download_makes_nobody_late(term):
    folder = term.download({"ada.ipynb": term.work("ada1")})
    assert term.grade(folder, "--due", "2024-01-31") == 0
    os.utime(folder / "ada.ipynb")
    assert term.grade(folder) == 0 and term.column("late") == {"ada": ""}


def test_a_deleted_record_leaves_its_marks_to_nobody_else(term):
    first = term.download({"alex.ipynb": term.work("ada1")})
    assert term.grade(first) == 0
    term.mark("alex", 3)
    (term.course / "records/hw1/alex.json").unlink()
    assert term.grade({"alex.ipynb": term.work("bo2")}) == term.grade(first) == 0
    assert term.column("score") == {"alex": "5", "alex-2": "2"}


def test_a_format_1_record_that_mistook_a_date_for_canvas_keeps_its_marks(term):
    files = {f"{n}/hw1_2027_01_29.ipynb": term.work(f"{n}1") for n in "ab"}
    assert term.grade({"hw1_2027.ipynb": files["b/hw1_2027_01_29.ipynb"]}) == 0
    term.mark("b1", 3)
    old = {
        "format": 1, "key": "b1", "name": "hw1", "lms_id": "2027", "download": "/in", "upload": 1,
        "file": "b/hw1_2027_01_29.ipynb", "time": 1.0, "late": False, "typed_id": "b1",
        "other_files": [], "unreadable": "", "graded_from": "x", "seeding_id": "b1", "reason": "",
    }  # fmt: skip
    (term.course / "records/hw1/b1.json").write_text(json.dumps(old), encoding="utf-8")
    assert term.grade(files) == 0
    assert term.column("score") == {"a": "2", "b": "5"}
    assert [json.loads(p.read_bytes()) for p in term.course.glob("replaced/records/*/*")] == [old]
