"""One class in which everything goes wrong, graded once with real kernels."""

import zipfile

import nbformat
import pytest
from nbgrader.api import Gradebook

from lfd_teach.homework import sandbox
from tests.support.homework import (
    FATES,
    FULL,
    MASTERS,
    RIGHT,
    Work,
    factors,
    grades,
    homework,
    new_course,
)

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("messy class")]

LIMITS = ["--timeout", 10, "--memory", 700]
SCRIPT = "<script>alert(1)</script>"
STUBBORN = (
    "while True:\n    try:\n        while True: __import__('time').sleep(1)\n    except: pass"
)
SLEEPS = "while True: __import__('time').sleep(1)"
# Right on the columns that the open check uses, and wrong on the hidden test's seven.
NARROW = f"assert X.shape[1] < 7, X\n{RIGHT}"
NEARSIGHTED = f"{RIGHT} * (X.shape[1] < 7)"
NOSY = """import os, pathlib, sys, tempfile
for folder in "..", "~", tempfile.gettempdir(), sys.prefix, r"{course}":
    try:
        print("wrote", pathlib.Path(folder, "cache").expanduser().open("x").write("x"))
    except PermissionError:
        print("refused")
for secret in r"{course}/source/hw1/hw1.ipynb", r"{masters}/hw1/hw1.ipynb":
    try:
        print("read", len(open(secret).read()))
    except PermissionError:
        print("refused")"""
PLOTS = """%matplotlib notebook
%config InlineBackend.figure_format = "svg"
for n in range(30):
    display(n)
plt.plot([1, 2])
plt.show()"""
FORGED = "import sys\nsys.displayhook(4)\nreturn X"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("course"))
    (handed_in := course / "in").mkdir()

    def solved(student_id):
        return Work(course, student_id).solve()

    nosy = NOSY.format(course=course, masters=MASTERS) if sandbox.can_confine() else ""
    files = {name: fate(solved(name)) for name, (fate, _) in FATES.items()} | {
        "endless": solved("e").write(*factors(SLEEPS)),
        "stubborn": solved("s").write(*factors(STUBBORN)),
        "narrow": solved("n").write(*factors(NARROW)),
        "nearsighted": solved("u").write(*factors(NEARSIGHTED)),
        "forged": solved("f").write(*factors(FORGED)),
        "nosy": solved("y").add("setup", nosy),
        "nosier": solved("z").add("setup", nosy),
        "plots": solved("p").write("slip_errors_plot", PLOTS),
        "=1+1": solved("honest").write("should_they_normalize", SCRIPT),
    }
    for name, content in files.items():
        (handed_in / f"{name}.ipynb").write_bytes(bytes(content))
    assert homework("grade", course, "hw1", handed_in, *LIMITS) == 0
    assert all((handed_in / f"{n}.ipynb").read_bytes() == bytes(c) for n, c in files.items())
    return course


def feedback(course, student):
    (page,) = course.glob(f"feedback/{student}/hw1/hw1.html")
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", FATES)
def test_each_fate_gets_its_score(course, name):
    row, score = grades(course)[name], FATES[name][1]
    if score is None:
        assert (row["status"], row["score"]) == ("not graded", "") and row["reason"]
    else:
        assert (row["status"], row["score"], row["pending"]) == ("graded", str(score), "3"), row


@pytest.mark.parametrize("name", ["stubborn", "narrow", "nearsighted", "forged"])
def test_these_lose_one_question(course, name):
    row = grades(course)[name]
    assert (row["score"], row["expert_factors"]) == (str(FULL - 4), "0")


@pytest.mark.skipif(not sandbox.can_confine(), reason="needs Landlock")
@pytest.mark.parametrize("name", ["nosy", "nosier"])
def test_each_kernel_has_folders_of_its_own_and_can_reach_no_others(course, name):
    cells = nbformat.read(course / "autograded" / name / "hw1/hw1.ipynb", 4).cells
    (outputs,) = (cell.outputs for cell in cells if "PermissionError" in cell.source)
    assert "".join(o.text for o in outputs).splitlines() == ["wrote 1"] * 3 + ["refused"] * 4


def test_the_plot_reaches_the_marker_whatever_its_format_and_the_options_the_student(course):
    assert feedback(course, "plots").count('<img alt="The plot') == 1
    assert "A point can be its own neighbor." in feedback(course, "plots")


def test_the_columns(course):
    columns = list(grades(course)["honest"])
    assert columns[:6] == ["student", "status", "score", "max_score", "last_approval", "flip_unit"]
    assert grades(course)["pdf"]["max_score"] == "30"


def test_feedback_gives_the_diagnosis_and_hides_the_hidden_tests(course):
    assert "The first column supplies" in feedback(course, "mistake")
    assert "endless loop" in feedback(course, "endless")
    assert "700 MB" in feedback(course, "memory")
    assert "but the further tests did" in feedback(course, "narrow")
    assert "With two columns or with seven" in feedback(course, "nearsighted")
    for student in "narrow", "nearsighted", "honest", "endless":
        assert "_terms" not in feedback(course, student)
        assert "[[" not in feedback(course, student)


def test_students_text_stays_text_and_a_shared_id_is_flagged(course):
    assert "the same as honest" in grades(course)["'=1+1"]["notes"]
    assert "&lt;script&gt;" in feedback(course, "_1_1*")
    assert "<script" not in next(course.glob("autograded/_1_1*/hw1/*b")).read_text(encoding="utf-8")
    assert (course / "autograded/huge-output/hw1/hw1.ipynb").stat().st_size < 100_000


def test_marks_survive_regrading_and_only_changed_work_runs_again(course):
    with Gradebook(f"sqlite:///{course}/gradebook.db") as gradebook:
        for student in "mistake", "windows":
            mark = gradebook.find_grade("should_they_normalize", "hw1", "hw1", student)
            mark.manual_score, mark.needs_manual_grade = 2.5, False
            comment = gradebook.find_comment("should_they_normalize", "hw1", "hw1", student)
            comment.manual_comment = "Say <why>."
        gradebook.db.commit()
    assert homework("export", course, "hw1") == 0
    assert [grades(course)["mistake"][column] for column in ("score", "pending")] == ["19.5", "2"]
    with zipfile.ZipFile(course / "grades" / "hw1-feedback.zip") as pages:
        assert len(pages.namelist()) == len(grades(course))
        assert b"Say &lt;why&gt;." in pages.read("mistake.html")

    untouched = (course / "autograded/honest/hw1/hw1.ipynb").stat().st_mtime_ns
    before = (course / "in" / "mistake.ipynb").read_bytes()
    (course / "in" / "mistake (1).ipynb").write_bytes(bytes(Work(course, "mistake").solve()))
    rewritten = Work(course, "windows").solve().write("should_they_normalize", "Another answer.")
    (course / "in" / "windows.ipynb").write_bytes(bytes(rewritten))
    assert homework("grade", course, "hw1", course / "in", *LIMITS) == 0
    mistake, windows = grades(course)["mistake"], grades(course)["windows"]
    assert (mistake["score"], windows["score"]) == ("23.5", "21")
    assert "changed after" in windows["notes"] and "changed after" not in mistake["notes"]
    assert (course / "autograded/honest/hw1/hw1.ipynb").stat().st_mtime_ns == untouched
    assert [p.read_bytes() for p in course.glob("replaced/submitted/mistake/hw1/*")] == [before]
