"""From one link to running notebooks: in an environment like Colab's, and on a laptop."""

import html
import json
import os
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import nbformat
import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager

from lfd_teach.cli import main
from tests.support import browser
from tests.support.homework import Work, grades, hand_in, homework
from tests.support.notebooks import lesson
from tests.support.site import NOTEBOOK, code, write_lesson

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("site")]
INSTALLED = """import importlib.metadata as m
print(*sorted(f"{d.name}=={d.version}" for d in m.distributions()))"""


def printed_by(python, program, **options):
    return subprocess.check_output([python, "-I", "-c", program], text=True, **options).strip()


def environment_over(base, folder):
    """A Python that has all that `base` has, but installs into a folder of its own."""
    subprocess.run([base, "-m", "venv", "--without-pip", folder], check=True)
    python, where = folder / "bin/python", "import sysconfig; print(sysconfig.get_path('purelib'))"
    Path(printed_by(python, where), "base.pth").write_text(printed_by(base, where), "utf-8")
    return python


@pytest.fixture
def colab(tmp_path):
    """Runs a cell as Colab asks for it, and returns what it printed."""
    python = environment_over(browser.other_python("colab"), tmp_path / "colab")
    manager = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.kernel_spec.argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    manager.start_kernel(cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""})
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(60)

    def run(source, cell_id="scratch"):
        content, about = {"code": source, "silent": False}, {"colab": {"cell_id": cell_id}}
        request = client.session.msg("execute_request", content, metadata=about)
        client.shell_channel.send(request)
        printed, said = "", {}
        while said.get("execution_state") != "idle":
            message = client.get_iopub_msg(timeout=300)
            is_ours = message["parent_header"].get("msg_id") == request["msg_id"]
            said = message["content"] if is_ours else {}
            assert "ename" not in said, said
            printed += said.get("text", "")
        return printed

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_lesson_and_a_homework_run_with_colabs_libraries_and_are_graded(site, course, colab):
    before = set(colab(INSTALLED).split())
    assert "ipywidgets==7.7.1" in before and "lfd" not in str(before)
    set_up, *cells = nbformat.read(site / "notebooks" / NOTEBOOK.name, 4).cells
    assert colab(set_up.source) == "Installed.\n"
    after = set(colab(INSTALLED).split())
    assert before < after and not [each for each in after if each.startswith("jupyterlab==")]

    cells = [cell for cell in cells if cell.cell_type == "code"]
    for cell in cells:
        colab(cell.source, cell.id)
    alive = "from lfd_aides.figures._showing import shown; print(len(shown))"
    bank = next(cell for cell in cells if "income_units" in cell.source)
    assert int(colab(alive)) == len(lesson("01").figures)
    colab(bank.source, bank.id)
    assert int(colab(alive)) == len(lesson("01").figures)

    work = Work(course, "a123").solve()
    work.cells.insert(0, nbformat.read(site / "notebooks/hw1.ipynb", 4).cells[0])
    printed = [colab(cell["source"]) for cell in work.cells if cell["cell_type"] == "code"]
    assert printed[0] == "" and "Passed" in "".join(printed)
    assert homework("grade", course, "hw1", hand_in(course, ada=work.strip(ids=True))) == 0
    assert homework("export", course, "hw1") == 0
    assert float(grades(course)["ada"]["score"]) == 21
    assert "_set_up" not in next(course.glob("autograded/*/hw1/*.ipynb")).read_text("utf-8")


def test_the_line_for_a_laptop_installs_the_wheel_and_opens_the_course(site, tmp_path):
    page = (site / "run-it-yourself.html").read_text(encoding="utf-8")
    _, *line = shlex.split(html.unescape(re.search('<pre class="line">(.*)</pre>', page)[1]))
    folder = tmp_path / "lfd-notebooks"
    python = environment_over(sys.executable, folder / ".venv")  # spares downloading the libraries
    home = os.environ | {"HOME": str(tmp_path), "PYTHONPATH": ""}
    for start in line, [folder / "lfd-start.py"]:
        command = [sys.executable, *start, "--", "--version"]
        printed = subprocess.check_output(command, cwd=tmp_path, env=home, text=True)
        assert ("Installing" in printed) == (start is line)
        assert re.search(r"Your notebooks are in .*\n\d+\.\d+", printed)
    assert {path.name for path in folder.glob("*.ipynb")} == {NOTEBOOK.name, "hw1.ipynb"}
    where = printed_by(python, "import lfd_aides; print(lfd_aides.__file__)")
    assert Path(where).is_relative_to(folder)


def test_nothing_on_the_site_holds_a_master_or_a_grade(site):
    course = json.loads((site / "course.json").read_bytes())
    assert set(course["files"]) == {NOTEBOOK.name, "hw1.ipynb"}
    for path in [*site.glob("notebooks/*"), *site.glob("downloads/*")]:
        assert not re.search("BEGIN (SOLUTION|HIDDEN)", path.read_text(encoding="utf-8"))
    with zipfile.ZipFile(site / course["wheel"]) as wheel:
        folders = {name.split("/")[0].split("-")[0] for name in wheel.namelist()}
        assert folders == {"lfd_aides", "lfd_teach"}
        assert [n for n in wheel.namelist() if "share/jupyter/labextensions/lfd-presenter/" in n]
        assert not [name for name in wheel.namelist() if re.search(r"hw\d.(ipynb|md)|pyc$", name)]


def test_a_master_in_the_release_folder_is_refused(course, tmp_path, capsys):
    (tmp_path / "slip/release/hw1").mkdir(parents=True)
    master = (course / "source/hw1/hw1.ipynb").read_bytes()
    (tmp_path / "slip/release/hw1/hw1.ipynb").write_bytes(master)
    mine = write_lesson(tmp_path / "a.ipynb", code("1"))
    words = ["site", tmp_path / "site", "--from", mine, "--homework", tmp_path / "slip"]
    assert main([*map(str, words)]) == 1 and "holds answers" in capsys.readouterr().err
    assert not (tmp_path / "site").exists()
