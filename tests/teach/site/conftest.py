import pytest

from lfd_teach.cli import main
from tests.support import browser
from tests.support.homework import new_course
from tests.support.site import NOTEBOOK, hosted


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    return new_course(tmp_path_factory.mktemp("term") / "course")


@pytest.fixture(scope="session")
def site(tmp_path_factory, course):
    """Lesson 01 and hw1, on a web server."""
    folder = tmp_path_factory.mktemp("site")
    with hosted(folder) as url:
        options = ["--from", NOTEBOOK, "--url", url, "--homework", course]
        assert main(["site", *map(str, [folder, *options])]) == 0
        yield folder


@pytest.fixture
def engine():
    return "chromium"


@pytest.fixture
def visit(site, engine):
    """Opens a page from the disk, with the network off."""
    problems = []
    with browser.launched(engine) as program:

        def visit(name=NOTEBOOK.stem, folder=site, **options):
            page = browser.new_page(program, offline=True, **options)
            page.set_default_timeout(20_000)
            page.on("request", lambda r: r.url.startswith("file:") or problems.append(r.url))
            page.on("pageerror", lambda error: problems.append(error.message))
            page.on("console", lambda note: note.type != "error" or problems.append(note.text))
            page.goto((folder / f"{name}.html").as_uri())
            return page

        yield visit
    assert not problems
