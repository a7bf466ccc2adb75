"""A quiz of one code question and one essay, graded with no kernel, for tests of bookkeeping."""

import os
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from nbgrader.api import Gradebook

from lfd_teach.homework import grade
from tests.support.homework import Work, grades, homework, new_course

DAY, START = 86_400, 1.7e9
ESSAY = "## 2. Why? (4 points)\n\nExplain $x^2$.\n\n| Points | Rubric |\n|---|---|\n| 4 | Clear |"


def master(name):
    def role(grade_id, **roles):
        plain = {"grade": False, "solution": False, "locked": False, "schema_version": 3}
        return {"id": grade_id, "metadata": {"nbgrader": plain | roles | {"grade_id": grade_id}}}

    answer = f"{name} = None\n### BEGIN SOLUTION\n{name} = STUDENT_ID\n### END SOLUTION"
    cells = [
        new_code_cell('STUDENT_ID = "your id here"'),
        new_markdown_cell(f"## 1. Say your id for {name} (2 points)"),
        new_code_cell(answer, **role(f"{name}_answer", solution=True)),
        new_code_cell(f"assert {name} == STUDENT_ID", **role("code", grade=True, points=2)),
        new_markdown_cell(ESSAY),
        new_markdown_cell("Because.", **role("essay", grade=True, solution=True, points=4)),
    ]
    return new_notebook(cells=cells)


def run_here(notebook, student_id, *_):
    names = {}
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        try:
            exec(cell.source, names)
        except Exception as error:
            details = {"ename": type(error).__name__, "evalue": str(error), "traceback": []}
            cell.outputs = [new_output("error", **details)]


class Term:
    def __init__(self, folder):
        self.folder, self.course, self.days = folder, folder / "course", 0

    def work(self, student_id, right=True, essay="An essay.", name="hw1"):
        answer = f"{name} = {student_id if right else None!r}"
        work = Work(self.course, student_id or "your id here", name)
        return work.write(f"{name}_answer", answer).write("essay", essay)

    def download(self, files, same_time=False):
        """A new folder. Each file is a day later than the one before."""
        folder = self.folder / f"download{self.days}"
        for name, content in files.items():
            self.days += not same_time
            (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(bytes(content))
            os.utime(path, (START + self.days * DAY,) * 2)
        self.days += 1
        return folder

    def grade(self, files, *options, roster=None, same_time=False):
        if roster:
            (self.folder / "class.csv").write_text(roster, encoding="utf-8")
            options += "--roster", self.folder / "class.csv"
        folder = self.download(files, same_time) if isinstance(files, dict) else files
        return homework("grade", self.course, "hw1", folder, *options)

    def mark(self, key, points, question="essay", comment=None, flagged=False):
        with Gradebook(f"sqlite:///{self.course}/gradebook.db") as gradebook:
            mark = gradebook.find_grade(question, "hw1", "hw1", key)
            mark.manual_score, mark.needs_manual_grade = points, flagged
            if comment:
                gradebook.find_comment(question, "hw1", "hw1", key).manual_comment = comment
            gradebook.db.commit()

    def credit(self, file, *students):
        return homework("credit", self.course, "hw1", file, *students)

    def release(self, old, new):
        """Edit the master's file, and release it again."""
        master = self.course / "source/hw1/hw1.ipynb"
        assert old in (text := master.read_text(encoding="utf-8"))
        master.write_text(text.replace(old, new), encoding="utf-8")
        return homework("release", self.course, "hw1")

    def export(self):
        assert homework("export", self.course, "hw1") == 0

    def column(self, name):
        return {student: row[name] for student, row in grades(self.course).items()}

    def page(self, key):
        return (self.course / "feedback" / key / "hw1" / "hw1.html").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def released_quiz(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quiz")
    for name in "hw1", "hw2":
        (folder / name).mkdir()
        nbformat.write(master(name), folder / name / f"{name}.ipynb")
    return new_course(folder / "course", "hw1", "hw2", masters=folder)


@pytest.fixture
def new_term(released_quiz, tmp_path_factory, monkeypatch):
    monkeypatch.setattr(grade, "run", run_here)

    def new_term():
        term = Term(tmp_path_factory.mktemp("term"))
        shutil.copytree(released_quiz, term.course)
        return term

    return new_term


@pytest.fixture
def term(new_term):
    return new_term()
