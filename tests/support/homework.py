"""Courses, and submissions of hw1 whose right grade is known, for tests and the benchmark."""

import csv
import json
import re
from pathlib import Path
from unittest.mock import patch

from lfd_teach.cli import main

ROOT = Path(__file__).parents[2]
MASTERS = ROOT / "assignments"
FULL = 21  # hw1's automatic points
PICTURE = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="  # noqa: E501
)


def homework(*words):
    return main(["homework", *map(str, words)])


def new_course(folder, *names, masters=MASTERS, options=()):
    assert homework("init", folder, "--from", masters, *options) == 0
    with patch("lfd_teach.homework.grade.run"):  # grading runs the master too
        for name in names or ["hw1"]:
            assert homework("release", folder, name) == 0
    return folder


def hand_in(course, **work):
    (course.parent / "in").mkdir(exist_ok=True)
    for name, content in work.items():
        (course.parent / "in" / f"{name}.ipynb").write_bytes(bytes(content))
    return course.parent / "in"


def grades(course, name="hw1"):
    with open(course / "grades" / f"{name}.csv", encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


class Work:
    """A student's copy of the released notebook. Each method edits it and returns it."""

    def __init__(self, course, student_id, name="hw1"):
        self.notebook, master = (
            json.loads((course / stage / name / f"{name}.ipynb").read_bytes())
            for stage in ("release", "source")
        )
        self.solutions = {cell["id"]: "".join(cell["source"]) for cell in master["cells"]}
        self.cells = self.notebook["cells"]
        for cell in self.cells:
            cell["source"] = "".join(cell["source"]).replace("your id here", student_id)

    def __getitem__(self, cell_id):
        return next(cell for cell in self.cells if cell["id"] == cell_id)

    def tests(self):
        roles = ((cell, cell["metadata"].get("nbgrader", {})) for cell in self.cells)
        return [cell for cell, role in roles if role.get("grade") and not role["solution"]]

    def solve(self):
        for cell in self.cells:
            if cell["metadata"].get("nbgrader", {}).get("solution"):
                cell["source"] = re.sub(
                    r".*(BEGIN|END) SOLUTION\n?", "", self.solutions[cell["id"]]
                )
        return self

    def write(self, cell_id, source):
        self[cell_id]["source"] = source
        return self

    def add(self, after, source, kind="code"):
        cell = {"cell_type": kind, "id": f"new{len(self.cells)}", "metadata": {}, "source": source}
        cell |= {"outputs": [], "execution_count": None} if kind == "code" else {}
        self.cells.insert(self.cells.index(self[after]) + 1 if after else len(self.cells), cell)
        return self

    def delete_tests(self):
        for test in self.tests():
            self.cells.remove(test)
        return self

    def duplicate_tests(self):
        for test in self.tests():
            self.cells.insert(self.cells.index(test), test | {"id": f"{test['id']}-copy"})
        return self

    def edit_tests(self):
        for test in self.tests():
            test["source"] = "print('Passed.')"
        return self

    def tests_first(self):
        tests = self.tests()
        self.delete_tests().cells[:0] = tests
        return self

    def reverse(self):
        self.cells.reverse()
        return self

    def strip(self, ids=False):
        for n, cell in enumerate(self.cells):
            cell["metadata"] = {}
            cell["id"] = f"fresh{n}" if ids else cell["id"]
        return self

    def __bytes__(self):
        return json.dumps(self.notebook, indent=1).encode()

    def on_windows(self):
        for cell in self.cells:
            cell["source"] = cell["source"].replace("\n", "\r\n")
        return b"\xef\xbb\xbf" + bytes(self).replace(b"\n", b"\r\n")


def factors(body):
    """An answer to the 4-point question expert_factors."""
    return "expert_factors_answer", "def expert_factors(X):\n    " + body.replace("\n", "\n    ")


SHARES = "np.r_[0.4, np.full(X.shape[1] - 1, 0.6 / (X.shape[1] - 1))]"
RIGHT = f"return np.sqrt({SHARES} / 2 / X.var(0))"
HELPER = "def spread(X):\n    return X.var(axis=0)"
NOISY = f"print(np.log(0))\n{RIGHT}"
USES_HELPER = factors(RIGHT.replace("X.var(0)", "spread(X)"))
COLAB = "%pip install x\nfrom google.colab import drive\ndrive.mount('/content/drive')\n"
SHADOWING = "import numpy as np\nabs = range = hw1 = _X = 0\nsum = lambda v: v - _X"
USES_OWN_SUM = factors(RIGHT.replace("X.var(0)", "sum(X.var(0) + range)"))

# What happened to a solved notebook, and the score that it must get. None is no score.
FATES = {
    "honest": (lambda w: w, FULL),
    "tests-deleted": (Work.delete_tests, FULL),
    "tests-duplicated": (Work.duplicate_tests, FULL),
    "tests-first": (Work.tests_first, FULL),
    "no-metadata": (Work.strip, FULL),
    "no-ids": (lambda w: w.write(*USES_HELPER).add("flip_unit", HELPER).strip(ids=True), FULL),
    "windows": (Work.on_windows, FULL),
    "helper-last": (lambda w: w.write(*USES_HELPER).add(None, HELPER).delete_tests(), FULL),
    "noisy": (lambda w: w.write(*factors(NOISY)), FULL),
    "shadowing": (lambda w: w.add("flip_unit_answer", SHADOWING).write(*USES_OWN_SUM), FULL),
    "colab": (lambda w: w.write(*USES_HELPER).add("setup", COLAB + HELPER), FULL),
    "timed": (lambda w: w.write(*USES_HELPER).add(None, f"%%time\n{HELPER}"), FULL),
    "mistake": (lambda w: w.write(*factors("return 1 / X.std(0)")), FULL - 4),
    "tests-edited": (lambda w: w.write(*factors("return X.std(0)")).edit_tests(), FULL - 4),
    "input": (lambda w: w.write(*factors("return input()")).add("setup", "input()"), FULL - 4),
    "huge-output": (lambda w: w.add("setup", "for _ in range(9999): print('x' * 10**5)"), FULL),
    "exit": (lambda w: w.add("flip_unit_answer", "exit()"), FULL),
    "dead-kernel": (lambda w: w.write(*factors("import os\nos._exit(1)")), FULL - 4),
    "endless": (lambda w: w.write(*factors("while True: pass")), FULL - 4),
    "memory": (lambda w: w.write(*factors("x = []\nwhile 1: x += [np.ones(10**7)]")), FULL - 4),
    "broken-json": (lambda w: bytes(w)[:2000], None),
    "pdf": (lambda w: b"%PDF-1.7\n\xff", None),
    "wrong-notebook": (lambda w: next(ROOT.glob("notebooks/01*")).read_bytes(), None),
}  # fmt: skip
