"""What a student installs or is handed: complete, and free of answers."""

import json
import re
import subprocess
import sys
import tarfile
import zipfile

import pytest

from lfd_teach.refresh import ROOT, read_source
from tests.support.homework import new_course
from tests.support.notebooks import HOMEWORKS, SOURCES

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("wheel")]
SECRET = re.compile(r"BEGIN (?:SOLUTION|HIDDEN TESTS)\n(.*?)\n *### END", re.S)


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "installed")
    return folder


def squeezed(text):
    return re.sub(r"\s", "", text)


def text_of(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        text = "".join("".join(cell["source"]) for cell in json.loads(text)["cells"])
    return squeezed(text)


def secrets(name):
    """Each solution and hidden test whole, and each of their lines that is no common idiom."""
    for cell in read_source(SOURCES[name]).cells:
        written = cell.cell_type == "markdown" and cell.metadata.get("nbgrader", {}).get("solution")
        for secret in [cell.source] if written else SECRET.findall(cell.source):
            yield squeezed(secret)
            yield from (line for line in map(squeezed, secret.splitlines()) if len(line) >= 45)


@pytest.mark.parametrize("name", HOMEWORKS)
def test_no_answer_is_in_the_wheel_or_the_released_copy(dist, tmp_path, name):
    course = new_course(tmp_path, name)
    texts = ".py", ".ipynb", ".md", ".toml"
    installed = [p for p in (dist / "installed").rglob("*") if p.suffix in texts]
    hidden = list(secrets(name))
    assert len(hidden) >= 9 and all(
        s in text_of(course / f"source/{name}/{name}.ipynb") for s in hidden
    )
    for path in installed:
        text = text_of(path)
        assert not [secret for secret in hidden if secret in text], path.name
    # A find-the-bug question rightly shares its sound lines with its solution.
    shown = [c.source for c in read_source(SOURCES[name]).cells if "nbgrader" not in c.metadata]
    released, given = text_of(course / f"release/{name}/{name}.ipynb"), squeezed("".join(shown))
    assert not [secret for secret in hidden if secret in released and secret not in given]


def test_the_source_archive_holds_no_masters_or_tests(dist):
    with tarfile.open(next(dist.glob("*.tar.gz"))) as archive:
        folders = {name.split("/")[1] for name in archive.getnames() if name.count("/") > 1}
    assert folders == {"lfd_aides", "lfd_teach", "notebooks"}


def test_the_wheel_brings_its_notebooks_data_and_questions(dist):
    code = """import pathlib, lfd_teach.lab, lfd_aides.datasets
from lfd_aides.explore.scaling import QUESTIONS
lfd_teach.lab.copy_notebooks(pathlib.Path("../copied"))
print(lfd_aides.__file__, lfd_aides.datasets.load_digits()[0].shape, *QUESTIONS)"""
    printed = subprocess.check_output(
        [sys.executable, "-c", code], cwd=dist / "installed", text=True
    )
    assert "installed" in printed and "(5000, 256)" in printed and "new_clerk" in printed
    copied, shipped = (
        sorted(p.name for p in f.glob("*.ipynb")) for f in (dist / "copied", ROOT / "notebooks")
    )
    assert copied == shipped
    assert (dist / "installed/lfd_teach/site/static/katex/katex.min.js").exists()
    (extension,) = dist.glob("installed/*.data/data/share/jupyter/labextensions/lfd-presenter")
    ours = dist / "installed/lfd_teach/jupyter/labextensions/lfd-presenter"
    assert {p.name for p in extension.iterdir()} == {p.name for p in ours.iterdir()} != set()
