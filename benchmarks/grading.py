"""A class of mixed submissions, beside plain nbgrader: python -m benchmarks.grading [STUDENTS]"""

import io
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

from nbgrader.api import Gradebook, MissingEntry

from benchmarks.common import header, machine, row
from tests.support.homework import FATES, Work, grades, new_course

# Of each 60 students, 21 have one of the troubles, 12 make a mistake, and the rest are right.
MIX = [*FATES, *["mistake"] * 11]
MIX += ["honest"] * (60 - len(MIX))
# Nothing in plain nbgrader stops these before they fill the machine's memory.
UNSAFE = ("memory", "huge-output")


def timed(*command, folder):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", *map(str, command)], cwd=folder, capture_output=True)
    return time.perf_counter() - start


def ours(course, files):
    (course / "in").mkdir()
    for name, content in files.items():
        (course / "in" / f"{name}.ipynb").write_bytes(content)
    seconds = timed("lfd_aides", "homework", "grade", ".", "hw1", "in", folder=course)
    return seconds, {
        n: float(r["score"]) if r["score"] else None for n, r in grades(course).items()
    }


def plain(course, files):
    (course / "nbgrader_config.py").unlink()  # it switches nbgrader's own grader off
    for name, content in files.items():
        (course / "submitted" / name / "hw1").mkdir(parents=True)
        (course / "submitted" / name / "hw1" / "hw1.ipynb").write_bytes(content)
    seconds, scores = timed("nbgrader", "autograde", "hw1", folder=course), {}
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        for name in files:
            try:
                scores[name] = gradebook.find_submission("hw1", name).score
            except MissingEntry:
                scores[name] = None
    return seconds, scores


def main(students=300):
    machine("nbgrader")
    with tempfile.TemporaryDirectory() as folder:
        with redirect_stdout(io.StringIO()):
            course = new_course(Path(folder, "blank"))
        fates = {f"s{n:03}": MIX[n % len(MIX)] for n in range(students)}
        files = {name: bytes(FATES[f][0](Work(course, name).solve())) for name, f in fates.items()}
        # A duplicated test ends nbgrader's whole batch, so it is left out too.
        skipped = (*UNSAFE, "tests-duplicated")
        sample = {n: files[n] for n in list(files)[: len(MIX)] if fates[n] not in skipped}
        header("Grader", "Submissions", "Seconds", "A minute", "Wrong grades")
        for label, grader, given in ("lfd-aides", ours, files), ("nbgrader", plain, sample):
            seconds, scores = grader(shutil.copytree(course, Path(folder, label)), given)
            wrong = [fates[name] for name in given if scores[name] != FATES[fates[name]][1]]
            rate = f"{60 * len(given) / seconds:.1f}"
            row(label, len(given), round(seconds), rate, f"{len(wrong)} {', '.join(wrong)}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
