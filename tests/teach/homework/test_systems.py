"""From a course system's own roster to files that obey its importers' rules."""

import csv
import io
import re
import zipfile

import nbformat
import pytest

CANVAS = """Student,ID,SIS Login ID,Section,hw10 (54),Homework 1: Scaling (55),Current Score
,,,,,Manual Posting,
    Points Possible,,,,5.00,6.00,(read only)
"King, Ada",101,aking,Section A,1,,
"Li 3, Bo",102,-bli,Section A,,,
"Oz, Cy",103,coz,Section B,,4,
"Student, Test",199,8f3a9c,Section A,,,
"""
SPLIT = re.sub(r'"(.*), (.*)"', r"\1,\2", CANVAS.replace("Student,ID", "LastName,FirstName,ID"))
SPLIT = SPLIT.replace("\n,", "\n,,").replace("Possible,", "Possible,,")
WITH_SIS = re.sub(r",(10\d),(-?\w+)", r",\1,,\2", CANVAS.replace("ID,SIS", "ID,SIS User ID,SIS"))
WITH_SIS = WITH_SIS.replace("Possible,", "Possible,,").replace("199,", "199,,")
WORKSHEET = """\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum grade",\
"Grade can be changed","Last modified (submission)","Last modified (grade)","Feedback comments"
"Participant 11","Ada King",s1@example.edu,"Submitted for grading",,100.00,Yes,"Saturday, 30 \
January 2027, 10:05 AM",-,
"Participant 12","Bo_2 Lí",s2@example.edu,"Submitted for grading - 1 day late - Graded",,100.00,\
Yes,-,-,Hi
"Participant 13","Cy Oz",s3@example.edu,"No submission",,100.00,Yes,-,-,
"""


ENGLISH = WORKSHEET.splitlines()[0]
GERMAN = WORKSHEET.replace(
    ENGLISH,
    "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Bewertung kann geändert "
    "werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Feedback als Kommentar",
).replace("1 day late - Graded", "1 Tag zu spät").replace("100.00", '"100,00"')  # fmt: skip
SPANISH = WORKSHEET.replace(
    ENGLISH,
    "Identificador,Nombre completo,Dirección de correo,Estado,Calificación,Calificación máxima,"
    "La calificación puede ser cambiada,Última modificación (entrega),"
    "Última modificación (calificación),Comentarios de retroalimentación",
)


def exported(term, system):
    term.export()
    text = (term.course / f"grades/hw1-{system}.csv").read_text(encoding="utf-8")
    with zipfile.ZipFile(term.course / f"grades/hw1-{system}-feedback.zip") as archive:
        return list(csv.reader(io.StringIO(text))), {n: archive.read(n) for n in archive.namelist()}


def canvas_takes(table):
    """Grades by user id and assignment id, by the rules of Canvas's gradebook_importer.rb."""
    header, *rows = table
    assert len(header) > 3 and "Student" in header[0] and "ID" in header[1]
    section = 2
    if header[2] == "SIS Login ID":
        section = 3
    elif header[2:4] == ["SIS User ID", "SIS Login ID"]:
        section = 4
    assert "Section" in header[section]
    (title,) = header[section + 1 :]
    assert all(len(row) == len(header) and row[-1] for row in rows), "an empty cell erases a grade"
    assignment = re.fullmatch(r".* \((\d+)\)", title)[1]
    return {(r[1], assignment): float(r[-1]) for r in rows if "Points Possible" not in r[0]}


@pytest.mark.parametrize("roster", [CANVAS, SPLIT, WITH_SIS], ids=["default", "split", "SIS"])
def test_the_round_trip_with_canvas(term, roster, capsys):
    files = {
        "kingada_101_9001_hw1.ipynb": term.work("A-1", essay="A *square*:\n$x^2 < 1$"),
        "libo_LATE_102_9002_hw1.ipynb": term.work("B-2", right=False),
        "libo_LATE_102_9003_notes.pdf": b"%PDF",
        "ozcy_103_text.html": b"<p>Sorry.</p>",
    }
    assert term.grade(files, roster=roster) == 0
    term.mark("kingada_101", 3.5)
    table, feedback = exported(term, "canvas")
    assert (len(canvas_takes(table)), len(feedback)) == (1, 1)
    assert "until all of their work is marked: Li 3, Bo." in capsys.readouterr().out
    term.mark("libo_102", 0)
    table, feedback = exported(term, "canvas")
    assert term.column("seeding_id") == {"King, Ada": "A-1", "Li 3, Bo": "B-2", "Oz, Cy": ""}
    assert list(term.column("late").values()) == ["", "yes", ""]
    assert "-bli" in table[-1], "an id comes back as it came"
    assert canvas_takes(table) == {("101", "55"): 5.5, ("102", "55"): 0}
    by_upload = {tuple(re.findall(r"(?<![^_])\d+(?![^_])", n)[:2]): n for n in feedback}
    assert {upload: name.split(".")[-1] for upload, name in by_upload.items()} == {
        ("101", "9001"): "ipynb",  # Canvas will show it under the upload's own name
        ("102", "9003"): "html",
    }
    (cell,) = nbformat.reads(feedback[by_upload["101", "9001"]].decode(), 4).cells
    assert "5.5 of 6 points" in cell.source and "$x^2 &lt; 1$" in cell.source


def test_anonymous_canvas_uploads_go_by_the_typed_id(term):
    files = {
        "anon_aB3xZ_9001_hw1.ipynb": term.work("ada1", right=False),
        "LATE_anon_aB3xZ_9002_hw1.ipynb": term.work("ada1"),
        "anon_cD4yW_9003_hw1.ipynb": term.work("bo2"),
    }
    assert term.grade(files, roster="student,id\nAda,ada1\nBo,bo2") == 0
    assert term.column("score") == {"Ada": "2", "Bo": "2"}
    assert term.column("late") == {"Ada": "yes", "Bo": ""}


@pytest.mark.parametrize(
    ("names", "roster"),
    [(["Ada King", "Bo 2 Lí"], roster) for roster in (WORKSHEET, GERMAN, SPANISH)]
    + [(["Participant"] * 2, WORKSHEET)],
    ids=["English", "German", "Spanish", "anonymous"],
)
def test_the_round_trip_with_moodle(term, names, roster, capsys):
    files = {
        f"{names[0]}_11_assignsubmission_file/hw1.ipynb": term.work("A-1"),
        f"{names[1]}_12_assignsubmission_file_hw1.ipynb": term.work("B-2", right=False),
    }
    assert term.grade(files, "--due", "2020-01-31", roster=roster, same_time=True) == 0
    term.mark(f"{names[0].replace(' ', '_')}_11", 4)
    term.mark(next(term.course.glob("autograded/*_12*")).name, 0)
    (header, *rows), feedback = exported(term, "moodle")
    assert term.column("seeding_id") == {"Ada King": "A-1", "Bo_2 Lí": "B-2", "Cy Oz": ""}
    assert list(term.column("late").values()) == ["", "yes", ""]

    given = next(csv.reader(io.StringIO(roster.removeprefix("\ufeff"))))
    assert header == [given[n] for n in (0, 8, 1, 4)], "and no comments, which Moodle would save"
    assert sorted(rows) == [
        ["Participant 11", "-", "Ada King", "100"],
        ["Participant 12", "-", "Bo_2 Lí", "0"],
    ]
    # The rules of Moodle's importziplib.php.
    parts = {name.split("/")[0].split("_", 4)[1]: name.split("_", 4)[2:4] for name in feedback}
    assert parts == dict.fromkeys(["11", "12"], ["assignsubmission", "file"])
    assert b"6 of 6" in next(page for name, page in feedback.items() if "_11_" in name)
    assert "will skip" not in capsys.readouterr().out
    term.mark(f"{names[0].replace(' ', '_')}_11", 3)
    term.export()
    assert "Moodle will skip those students" in capsys.readouterr().out


def test_a_plain_roster_with_a_section_is_not_taken_for_canvass(term):
    assert term.grade({"ada.ipynb": term.work("x")}, roster="Student,ID,Section\nAda,a1,A") == 0
    term.export()
    assert term.column("seeding_id") == {"Ada": "a1"}
    assert not list(term.course.glob("grades/*canvas*"))
