"""Building from an instructor's own copies, into a folder that may hold other work."""

import shutil

import pytest

from lfd_teach.cli import main
from tests.support import browser
from tests.support.homework import MASTERS
from tests.support.site import code, text, write_lesson

pytestmark = pytest.mark.slow
FIGURE = """from lfd_aides.figures import Figure, Panel, Slider
Figure("Mine", [Slider("n", "<n>", range(3))], [Panel("", "x", "y", (0, 1), (0, 1))],
       lambda ax, n: f"</script><b>{%s}")"""


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine").mkdir()

    def build(sentence="n"):
        write_lesson(
            tmp_path / "mine/my lesson.ipynb", text("# My <lesson>"), code(FIGURE % sentence)
        )
        return main(["site", str(tmp_path / "site"), "--from", str(tmp_path / "mine")])

    return build


def test_an_edited_copy_builds_and_a_rebuild_loses_nothing(mine, tmp_path, capsys):
    shutil.copy(MASTERS / "hw1" / "hw1.ipynb", tmp_path / "mine" / "renamed.ipynb")
    assert mine() == 0
    folder = tmp_path / "site"
    page = (folder / "my_lesson.html").read_text(encoding="utf-8")
    assert "&lt;/script&gt;&lt;b&gt;0" in page and "</script><b>" not in page
    assert len(list(folder.glob("pictures/*/*/[0-9]*.svg"))) == 3
    assert (folder / ".nojekyll").exists()
    assert not list(folder.rglob("renamed*")) and "Left out renamed" in capsys.readouterr().out

    (folder / "CNAME").write_bytes(b"mine")
    assert mine("1 / (n - 2)") == 1
    assert "my lesson.ipynb stopped in code cell 1" in capsys.readouterr().err
    assert (folder / "my_lesson.html").read_text(encoding="utf-8") == page
    assert mine("n + 70") == 0
    assert b"&gt;70" in (folder / "my_lesson.html").read_bytes()
    assert (folder / "CNAME").read_bytes() == b"mine"

    (folder / "index.html").write_bytes(b"my own front page")
    assert mine() == 1 and "index.html has changes of yours" in capsys.readouterr().err
    assert (folder / "index.html").read_bytes() == b"my own front page"


def test_a_folder_that_we_did_not_make_is_refused(mine, tmp_path, capsys):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "thesis.tex").touch()
    assert mine() == 1 and "did not make" in capsys.readouterr().err
    assert [path.name for path in (tmp_path / "site").iterdir()] == ["thesis.tex"]


def build(folder, source, *options):
    return main(["site", str(folder), "--from", str(source), *map(str, options)])


def test_one_notebook_updates_a_site_and_a_folder_says_what_it_removes(tmp_path, capsys):
    site, url = tmp_path / "site", "https://example.edu/aides"
    for name in "ab":
        write_lesson(tmp_path / f"mine/{name}.ipynb", text(f"# Lesson {name}"))
    write_lesson(tmp_path / "course/release/hw1/hw1.ipynb", code("STUDENT_ID = ''"))
    assert (
        build(site, tmp_path / "mine", "--url", url + "/", "--homework", tmp_path / "course") == 0
    )
    assert build(site, write_lesson(tmp_path / "a.ipynb", text("# Corrected"))) == 0
    index = (site / "index.html").read_text(encoding="utf-8")
    assert "Corrected" in index and "Lesson b" in index and "hw1.ipynb" in index
    for name in "a", "b", "hw1":
        assert (site / f"notebooks/{name}.ipynb").read_text("utf-8").count(f"{url}/lfd_aides") == 1
    (tmp_path / "mine/b.ipynb").unlink()
    assert build(site, tmp_path / "mine") == 0
    assert "Removed b" in capsys.readouterr().out and not (site / "b.html").exists()


def test_a_failing_cell_is_named(tmp_path, capsys):
    lesson = write_lesson(tmp_path / "a.ipynb", code("x = 0"), text("Now:"), code("y = 1 / x"))
    assert build(tmp_path / "site", lesson) == 1
    assert (
        "code cell 2, at ZeroDivisionError: division by zero\n    y = 1 / x"
        in capsys.readouterr().err
    )


@browser.needed[1]
def test_notes_stay_private_and_links_files_and_macros_are_carried(tmp_path, capsys):
    mine, site = tmp_path / "mine", tmp_path / "site"
    write_lesson(mine / "b c.ipynb", text("# B"), text("## The end"))
    write_lesson(
        mine / "a.ipynb",
        text(r"SECRET $\newcommand{\R}{\mathbb{Q}} \DeclareMathOperator{\tr}{trace}$", "skip"),
        text(r"# A $\tr \R$"),
        text("SECRET: pause here, and see [this](key.txt).", "notes"),
        code("print('SECRET')", "notes"),
        code("needed = 41", "skip"),
        code("print(' ' * 9, end='\\r')  # as a progress bar ends"),
        code("print('It is', needed + len(open('private.csv').read()))"),
        text(
            "[data](data/my%20table.csv), [end](b%20c.ipynb#The-end), [gone](gone.pdf), [up](../x)"
        ),
    )
    (mine / "data").mkdir()
    for name in "data/my table.csv", "private.csv", "key.txt", "../x":
        (mine / name).write_bytes(b"1")
    assert build(site, mine) == 0
    said = capsys.readouterr().out
    assert all(part in said for part in ("gone.pdf is left out", "../x is", "uses private.csv"))
    handed_out = {p.name for p in site.glob("notebooks/**/*.*")}
    assert handed_out == {"a.ipynb", "b_c.ipynb", "my table.csv"}
    assert not [path for path in site.rglob("*.*") if b"SECRET" in path.read_bytes()]
    with browser.chromium() as chromium:
        page = browser.new_page(chromium)
        page.goto((site / "a.html").as_uri())
        shown = page.inner_text("main")
        assert "trace" in shown and "Q" in shown and "It is 42" in shown and "41" not in shown
        assert page.locator("pre.output").count() == 1
        page.get_by_role("button", name="Present").click()
        page.keyboard.press("PageDown")
        page.wait_for_url("**/b_c.html#present-1-1")
        page.keyboard.press("PageUp")
        page.wait_for_url("**/a.html#present-1-1")
        assert "It is 42" in page.inner_text(".lfd-hall")
        page.keyboard.press("Escape")
        page.get_by_role("link", name="end").click()
        assert page.inner_text(":target") == "The end"
