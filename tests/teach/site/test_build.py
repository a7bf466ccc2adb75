"""Building from an instructor's own copies, into a folder that may hold other work."""

import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lfd_teach.cli import main
from tests.support.homework import MASTERS

pytestmark = pytest.mark.slow
FIGURE = """from lfd_aides.figures import Figure, Panel, Slider
Figure("Mine", [Slider("n", "<n>", range(3))], [Panel("", "x", "y", (0, 1), (0, 1))],
       lambda ax, n: f"</script><b>{%s}")"""


@pytest.fixture
def site(tmp_path):
    (tmp_path / "mine").mkdir()

    def build(sentence="n"):
        cells = [new_markdown_cell("# My <lesson>"), new_code_cell(FIGURE % sentence)]
        nbformat.write(new_notebook(cells=cells), tmp_path / "mine" / "my lesson.ipynb")
        return main(["site", str(tmp_path / "site"), "--from", str(tmp_path / "mine")])

    return build


def test_an_edited_copy_builds_and_a_rebuild_loses_nothing(site, tmp_path, capsys):
    shutil.copy(MASTERS / "hw1" / "hw1.ipynb", tmp_path / "mine" / "renamed.ipynb")
    assert site() == 0
    folder = tmp_path / "site"
    page = (folder / "my_lesson.html").read_text(encoding="utf-8")
    assert "&lt;/script&gt;&lt;b&gt;0" in page and "</script><b>" not in page
    assert len(list(folder.glob("pictures/*/*/[0-9]*.svg"))) == 3
    assert not list(folder.rglob("renamed*")) and "Left out renamed" in capsys.readouterr().out

    (folder / "CNAME").write_bytes(b"mine")
    assert site("1 / (n - 2)") == 1
    assert "my lesson.ipynb" in capsys.readouterr().err
    assert (folder / "my_lesson.html").read_text(encoding="utf-8") == page
    assert site("n + 70") == 0
    assert b"&gt;70" in (folder / "my_lesson.html").read_bytes()
    assert (folder / "CNAME").read_bytes() == b"mine"

    (folder / "index.html").write_bytes(b"my own front page")
    assert site() == 1 and "index.html has changes of yours" in capsys.readouterr().err
    assert (folder / "index.html").read_bytes() == b"my own front page"


def test_a_folder_that_we_did_not_make_is_refused(site, tmp_path, capsys):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "thesis.tex").touch()
    assert site() == 1 and "did not make" in capsys.readouterr().err
    assert [path.name for path in (tmp_path / "site").iterdir()] == ["thesis.tex"]
