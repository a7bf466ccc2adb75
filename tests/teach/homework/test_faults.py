"""Only the student's own fault costs points."""

import threading

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from lfd_teach.homework import grade
from lfd_teach.homework.inside import _without_set_up
from lfd_teach.homework.rebuild import ADDED
from lfd_teach.homework.run import run
from lfd_teach.homework.watch import Limits, MachineFault

STALLS = "import os, signal\nos.kill(os.getpid(), signal.SIGSTOP)"
KILLED = "import os\nos.kill(os.getpid(), 9)"
DISK_FULL = "raise OSError(28, 'No space left on device')"


def outputs_of(source, folder, alone):
    (files := folder / "source/hw1").mkdir(parents=True)
    notebook = new_notebook(cells=[new_code_cell(source, metadata={"tags": [ADDED]})])
    run(notebook, "s1", [], files, Limits(1, 500), threading.Event(), alone)
    return notebook.cells[0].outputs


@pytest.mark.slow
@pytest.mark.parametrize(("source", "alone"), [(STALLS, True), (DISK_FULL, True), (KILLED, False)])
def test_a_stall_a_full_disk_and_a_kill_by_the_system_are_the_machines(tmp_path, source, alone):
    with pytest.raises(MachineFault):
        outputs_of(source, tmp_path, alone)


@pytest.mark.slow
def test_a_kernel_that_dies_alone_with_memory_to_spare_ended_itself(tmp_path):
    assert outputs_of(KILLED, tmp_path, alone=True)[0].evalue == "It ended the kernel."


@pytest.mark.slow
def test_a_notebook_cannot_read_the_graders_secrets_from_its_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", "secret")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    source = "import os\nprint(os.getenv('CANVAS_TOKEN'), os.getenv('TZ'))"
    assert outputs_of(source, tmp_path, alone=True)[0].text == "None Asia/Tokyo\n"


@pytest.mark.parametrize(("faults", "status", "score"), [(1, 0, "2"), (2, 1, "")])
def test_a_fault_is_tried_again_alone_and_then_in_the_next_run(
    term, monkeypatch, faults, status, score
):
    tries, run_here = [], grade.run

    def stalling(notebook, student_id, *rest):
        tries.extend(rest[4:])
        if student_id and len(tries) <= faults:
            raise MachineFault("It stalled.")
        run_here(notebook, student_id)

    monkeypatch.setattr(grade, "run", stalling)
    download = term.download({"ada.ipynb": term.work("ada1")})
    assert term.grade(download, "--jobs", 2) == status and tries == [False, True]
    assert term.column("score") == {"ada": score}
    assert term.grade(download) == 0 and term.column("score") == {"ada": "2"}


def test_where_nothing_confines_the_students_code_grade_says_so(term, monkeypatch, capsys):
    monkeypatch.setattr(grade, "can_confine", lambda: False)
    assert term.grade({"ada.ipynb": term.work("ada1")}) == 0
    assert "cannot confine" in capsys.readouterr().out


@pytest.mark.parametrize(
    "line",
    [
        "%pip install x",
        "!pip3 uninstall -y numpy",
        "!{sys.executable} -m pip install x",
        "pip install x",
    ]
    + ["%conda install x", "!uv pip install x", "%matplotlib"],
)
def test_a_line_that_sets_up_the_students_machine_does_nothing(line):
    assert _without_set_up([f"  {line}\n", "pipe = 1\n"]) == ["  pass\n", "pipe = 1\n"]
