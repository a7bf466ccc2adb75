"""Record this checkout as a release that all later ones must honor.

    python -m tests.released.pin COMMIT

Run it once, with that commit's package. Never edit what it wrote.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from nbgrader.api import Gradebook

from lfd_teach.cli import main
from lfd_teach.lab import copy_notebooks
from tests.released.homework import STUDENTS, version
from tests.support.homework import MASTERS, Work, homework, shares
from tests.support.notebooks import HOMEWORKS, SOURCES, code_of


def graded_course(folder):
    """hw1, with a roster, a deadline, marks, a comment, a score overruled and a file unread."""
    course, handed_in = folder / "course", folder / "handed-in"
    shutil.copytree(MASTERS / "hw1", folder / "masters" / "hw1")
    assert homework("init", course, "--from", folder / "masters") == 0
    shutil.rmtree(folder / "masters")
    assert homework("release", course, "hw1", "--due", "2020-01-31") == 0
    handed_in.mkdir()
    for name, work in {
        "right": Work(course, "s1").solve(),
        "slip": Work(course, "007").solve().write(*shares("return X.std(0) / X.std(0).sum()")),
        "unmarked": Work(course, "s3").solve(),
        "broken": b"%PDF-1.7",
    }.items():
        (handed_in / f"{name}.ipynb").write_bytes(bytes(work))
    roster = folder / "roster.csv"
    roster.write_bytes(b"student,id\nright,s1\nslip,007\nunmarked,s3\nbroken,s4\nabsent,s5\n")
    assert homework("grade", course, "hw1", handed_in, "--roster", roster) == 0
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        for student, question, points in [
            ("right", "should_they_normalize", 3.5),
            ("slip", "should_they_normalize", 2),
            ("slip", "distance_shares", 1),
        ]:
            mark = gradebook.find_grade(question, "hw1", "hw1", student)
            mark.manual_score, mark.needs_manual_grade = points, False
        comment = gradebook.find_comment("should_they_normalize", "hw1", "hw1", "slip")
        comment.manual_comment = "Say how you would compare."
        gradebook.db.commit()
    assert homework("export", course, "hw1") == 0
    for path in course.glob("records/hw1/*.json"):  # no trace of where this was run
        record = json.loads(path.read_bytes()) | {"download": f"/{handed_in.name}"}
        path.write_text(json.dumps(record, indent=1), encoding="utf-8")


def notebook_folder(folder):
    """Its record, and the one notebook that is small enough to keep."""
    copy_notebooks(folder)
    for path in folder.glob("*.ipynb"):
        if not path.name.startswith("00"):
            path.unlink()


def site_folder(folder):
    """Its record and its pages, without the fonts and scripts."""
    page = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("# Old")])
    nbformat.write(page, source := folder.with_name("old.ipynb"))
    assert main(["site", str(folder), "--from", str(source)]) == 0
    shutil.rmtree(folder / "static")
    source.unlink()


def pin(folder):
    folder.mkdir()
    code = {name: code_of(name) for name in SOURCES}
    versions = {
        name: {student: version(name, code[name], student) for student in STUDENTS}
        for name in HOMEWORKS
    }
    for name, content in ("code", code), ("homework", versions):
        text = json.dumps(content, indent=1, ensure_ascii=False)
        (folder / f"{name}.json").write_text(text + "\n", encoding="utf-8")
    with tempfile.TemporaryDirectory() as stored:
        graded_course(Path(stored))
        notebook_folder(Path(stored, "notebooks"))
        site_folder(Path(stored, "site"))
        shutil.make_archive(folder / "stored", "zip", stored)


if __name__ == "__main__":
    pin(Path(__file__).with_name(sys.argv[1]))
