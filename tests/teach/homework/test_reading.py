"""Downloads, rosters and rebuilding, none of which needs a kernel."""

import os
import zipfile
from collections import defaultdict

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lfd_teach.errors import Refusal
from lfd_teach.homework import downloads
from lfd_teach.homework.cells import Cell, Ungradable, read_cells, typed_id
from lfd_teach.homework.course import Assignment, is_test
from lfd_teach.homework.identity import Identities
from lfd_teach.homework.names import read_names
from lfd_teach.homework.rebuild import Template
from lfd_teach.homework.records import Record, Upload, key_for
from lfd_teach.homework.roster import Student, read_roster
from tests.support.homework import HELPER, USES_HELPER, Work, new_course
from tests.support.notebooks import HOMEWORKS


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return new_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def template(course):
    return Template(Assignment(course, "hw1").blank(), "hw1")


def rebuilt(template, work):
    return template.fill(read_cells(bytes(work)), "s1").cells


def answer(cells, name):
    return next(cell.source for cell in cells if cell.id == name)


@given(st.randoms(use_true_random=False), st.booleans())
def test_code_answers_and_our_tests_survive_any_shuffle(course, template, random, stripped):
    work = Work(course, "s1").solve().write(*USES_HELPER).add(None, HELPER).duplicate_tests()
    random.shuffle(work.cells)
    cells = rebuilt(template, work.strip(ids=True) if stripped else work)
    sources = [cell.source for cell in cells]
    assert list(filter(is_test, cells)) == list(filter(is_test, template.blank.cells))
    assert answer(cells, USES_HELPER[0]) == USES_HELPER[1]
    assert sources.index(HELPER) < sources.index(USES_HELPER[1])


def test_answers_typed_in_new_cells_count(course, template):
    work = Work(course, "s1").add("should_they_normalize", "Below.", "markdown")
    cells = rebuilt(template, work.add(None, "flip_unit = 150"))
    assert answer(cells, "should_they_normalize") == "Below."
    assert answer(cells, "flip_unit_answer") == "flip_unit = 150"


@pytest.mark.parametrize("stripped", [False, True])
def test_an_answer_typed_into_the_question_reaches_the_marker(course, template, stripped):
    work = Work(course, "s1")
    work.cells[work.cells.index(work["should_they_normalize"]) - 1]["source"] += "\n\nMy answer."
    cells = rebuilt(template, work.strip(ids=True) if stripped else work)
    assert answer(cells, "should_they_normalize").endswith("My answer.")


def test_an_import_added_to_our_cell_is_kept(course, template):
    work = Work(course, "s1")
    work["setup"]["source"] += "\nimport math"
    assert any("import math" in cell.source for cell in rebuilt(template, work))


@pytest.mark.slow
def test_no_other_assignment_passes_for_this_one(tmp_path):
    course = new_course(tmp_path / "course", *HOMEWORKS)
    for name in HOMEWORKS:
        template = Template(Assignment(course, name).blank(), name)
        for other in HOMEWORKS:
            cells = read_cells(bytes(Work(course, "s1", other).solve()))
            assert template.recognizes(cells) == (name == other), (name, other)


@pytest.mark.parametrize(
    "content", [b"", b"[]", b"{}", b'{"cells": [1]}', b'{"cells": 3}', b"[" * 10**5, b"\xff\x00"],
    ids=lambda content: repr(content[:20]),
)  # fmt: skip
def test_junk_has_a_reason(content):
    with pytest.raises(Ungradable, match="The file is"):
        read_cells(content)


@pytest.mark.parametrize("line", ['= "007"', "='007' # me", "= 007", ': str = " 007 "'])
def test_an_id_as_students_type_it(line):
    assert typed_id([Cell("code", f"STUDENT_ID {line}")]) == "007"


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(
    ("paths", "newest"),
    [
        (["al.ipynb", "bo.IPYNB", "Al (1).ipynb.txt", "al.pdf"], {"Al": 2, "bo": 1}),
        (["x/al.ipynb", "x/.ipynb_checkpoints/al.ipynb", "__MACOSX/x/al.ipynb"], {"al": 0}),
        (["x/al/hw1/hw1.ipynb", "x/bo/f.ipynb", "x/cy/f.ipynb"], {"al": 0, "bo": 1, "cy": 2}),
        (["al/hw1.ipynb"], {"al": 0}),
        (["1/a.ipynb", "1/b.ipynb", "2/c.ipynb", "2/d.ipynb"], {"a": 0, "b": 1, "c": 2, "d": 3}),
        (["al_7_12_x-1.ipynb", "al_7_11_x.ipynb", "al_LATE_8_13_x.ipynb"], {"al 7": 0, "al 8": 2}),
        (
            ["A B_5_assignsubmission_file_/x.ipynb", "A B_6_assignsubmission_file_x.ipynb"],
            {"A B Participant 5": 0, "A B Participant 6": 1},
        ),
    ],
)  # fmt: skip
def test_whose_file_is_which(tmp_path, paths, newest, zipped):
    with zipfile.ZipFile(tmp_path / "in.zip", "w") as archive:
        for n, name in enumerate(paths):
            (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b'{"cells": [{"cell_type": "code", "source": "STUDENT_ID = %d"}]}' % n)
            os.utime(path, (1e9 + 60 * n,) * 2)
            archive.write(path, name)
    with downloads.files_in(tmp_path / ("in.zip" if zipped else "in")) as files:
        uploads = [
            Upload(str(f.path), "", f.time, typed_id=str(paths.index(str(f.path)))) for f in files
        ]
    read_names(uploads, "hw1")
    students = defaultdict(list)
    for upload in uploads:
        upload.problem = "A PDF." * upload.file.endswith(".pdf")
        students[upload.lms_id or upload.name.casefold()].append(upload)
    counting = [Record("", own).counting for own in students.values()]
    assert {f"{u.name} {u.lms_id}".strip(): paths.index(u.file) for u in counting} == newest


def test_limits_on_an_archive_and_a_file(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("../../al.ipynb", bytes(10**6))
    monkeypatch.setattr(downloads, "LARGEST_FILE", 10**5)
    with downloads.files_in(tmp_path / "in.zip") as (file,):
        assert str(file.path) == "al.ipynb"
        with pytest.raises(Ungradable, match="over the limit"):
            file.read()
    monkeypatch.setattr(downloads, "LARGEST_ARCHIVE", 10**5)
    with pytest.raises(Refusal, match="over the limit"):
        downloads.files_in(tmp_path / "in.zip").__enter__()


@given(st.text(), st.text())
def test_keys_are_safe_and_distinct(a, b):
    key = key_for(a, "")
    assert key and not set(key) & set('/\\:*?"<>|[] ') and key[0] != "." and len(key) < 50
    assert key != key_for(b, "") or a.casefold() == b.casefold()


@pytest.mark.parametrize(
    "text",
    [
        'student,id\n"King, Ada",007\n',
        "\ufeffClass list;;\r\n\r\n Name ; Student ID ;Email\r\n King, Ada ; 007 ;a\r\n;;\r\n",
        "ID\tSTUDENT\n007\tKing,\xa0Ada\n---\t---",
        'student,id\n"King, Ada",007\nTotal,1',
        'id,name,mark\n007,"King, Ada",2.5\n,,\nTOTAL:,,2.5',
        "ID,LastName,FirstName,SIS User ID\n,Points Possible\n101,King,Ada,007\n9,Student,Test",
        'Student,ID,SIS User ID\n    Points Possible,,\n"King, Ada",101,007',
        'First Name,Last Name,SID,Email\n"King,",Ada,007,a@example.edu',
        'OrgDefinedId,Username,Name,End-of-Line Indicator\n#007,#ak,"King, Ada",#',
        'Identifier,"Full name","ID number"\nParticipant 5,"King, Ada",007',
    ],
)
def test_rosters_as_people_save_them(tmp_path, text):
    (tmp_path / "r.csv").write_bytes(text.encode())
    assert [(s.name, s.id) for s in read_roster(tmp_path / "r.csv").students] == [
        ("King, Ada", "007")
    ]


def test_no_row_and_no_column_of_ids_is_dropped_in_silence(tmp_path, capsys):
    (tmp_path / "r.csv").write_bytes(b"name,id,Campus ID\nAda,71,a\nTotal,72,b\nTotal,2,")
    assert [s.id for s in read_roster(tmp_path / "r.csv").students] == ["71", "72"]
    said = capsys.readouterr().out
    assert "Left out the row “Total, 2”" in said and "“Campus ID” is not used" in said


def test_ids_that_were_saved_as_decimals_are_the_same_ids(tmp_path):
    (tmp_path / "r.csv").write_bytes(b"student,id,lms_id\nAda,1001.0,12.0\nBo,v1.0,")
    assert read_roster(tmp_path / "r.csv").students == [
        Student("Ada", "1001", "12"),
        Student("Bo", "v1.0", ""),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Ada,007", "needs a header"),
        (b"student,email\nAda,a", "no `id` column"),
        (b"student,id\nJos\xe9,1", "CSV UTF-8"),
        (b"student,id\nKing, Ada,1", "Quote names"),
        (b"student,id\nAda,1\nBo,1", "the id 1 to 2 students"),
        (b"student,id\n", "lists no student"),
        (b"student,id\nAda,1.23457E+11", "a spreadsheet has rounded it"),
    ],
)
def test_a_bad_roster_names_the_cause(tmp_path, content, message):
    (tmp_path / "r.csv").write_bytes(content)
    with pytest.raises(Refusal, match=message):
        read_roster(tmp_path / "r.csv")


def test_a_copied_id_does_not_take_a_classmates_place():
    roster = [Student(name, name.lower() + "1", "") for name in ("Ada", "Bo")]
    handed_in = {"copier": "ada1", "ada": "ada1", "final": "bo1"}
    records = [Record(k, [Upload(k, k, 0, typed_id=typed)]) for k, typed in handed_in.items()]
    assert Identities(roster, "hw1").match(records) == {"ada": roster[0], "final": roster[1]}
