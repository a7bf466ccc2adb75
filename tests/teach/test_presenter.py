"""The lecture in real JupyterLab, from `lfd-aides lecture` on, with the clicker's keys."""

import sys

import nbformat
import pytest
from nbformat.v4 import new_notebook

from lfd_aides.explore.lecture import QUESTIONS
from lfd_teach.execute import KERNEL
from lfd_teach.lab import JUPYTER
from tests.support import browser
from tests.support.hall import assert_each_answer_follows_its_question, go_to, press, screen, walk
from tests.support.site import code, text

pytestmark = [*browser.needed, pytest.mark.xdist_group("presenter")]
BANK = "Euclidean distance"


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as chromium:
        yield chromium


@pytest.fixture(scope="module")
def lecture(tmp_path_factory, chromium):
    folder = tmp_path_factory.mktemp("mine")
    command = [sys.executable, "-m", "lfd_aides", "lecture", str(folder), "--"]
    with browser.jupyter(folder, command=command) as address:
        page = browser.new_page(chromium, reduced_motion="reduce")
        page.goto(address(""))
        page.locator(".lfd-hall").wait_for()
        yield page
        page.close()


def assert_readable(screens, least_type):
    for now in screens:
        assert not now["cut"] and now["type"] >= least_type, now
        assert now["picture"] is None or now["picture"] > 0.97, now
        assert "import" not in now["text"] and "min." not in now["text"], now


def test_one_key_goes_through_it_all_and_the_other_undoes_each_press(lecture):
    there = walk(lecture, "PageDown")
    assert there[0]["title"] == "Learning Aides" and "lesson 09" in there[-1]["text"]
    assert_readable(there, 22)
    assert assert_each_answer_follows_its_question(there) == len(QUESTIONS)
    whitening = [now["sentence"].split(":")[0] for now in there if now["title"] == "Whitening"]
    assert whitening[-2:] == ["Normalized", "Whitened"]  # cues bring back an earlier slide's cloud
    assert not [now for now in there if "\\" in now["text"]], "a formula is not typeset"
    assert walk(lecture, "PageUp") == there[::-1]


def test_a_larger_screen_shows_the_same_larger(lecture):
    lecture.set_viewport_size({"width": 1920, "height": 1080})
    for title in BANK, "Maximizing the variance", "digits data":
        go_to(lecture, title)
        assert_readable([press(lecture, "PageDown") for _ in range(4)], 33)
    lecture.set_viewport_size({"width": 1280, "height": 720})


def test_a_drag_or_a_guess_leaves_no_trace_on_the_question(lecture):
    go_to(lecture, BANK)
    asked = press(lecture, "PageDown")
    browser.drag(lecture, lecture.locator(".lfd-hall [type=range]").first, 0)
    assert "approve" in screen(lecture)["sentence"] and not screen(lecture)["verdict"]
    lecture.locator(".lfd-hall .lfd-option").first.click()
    assert "You guessed A" in press(lecture, "ArrowRight")["verdict"]
    press(lecture, "Home")
    go_to(lecture, BANK)
    assert press(lecture, "PageDown") == asked
    assert not lecture.locator(".lfd-hall .lfd-option:disabled").count()


def test_what_if_the_distance_were_city_blocks(lecture):
    go_to(lecture, BANK)
    before = press(lecture, "PageDown", 2)

    def edit(line):
        lecture.locator(".lfd-code .cm-line").nth(1).click()
        for key in "End", "Shift+Home":
            lecture.keyboard.press(key)
        lecture.keyboard.insert_text(line)
        lecture.keyboard.press("Shift+Enter")

    lecture.keyboard.press("c")
    edit("return abs(X - x.sum(")
    lecture.locator(".lfd-code").get_by_text("SyntaxError").wait_for()
    edit("return np.abs(X - x).sum(axis=1)")
    lecture.locator(".lfd-code").wait_for(state="hidden")
    after = screen(lecture)
    assert after["place"] == before["place"] and "is 1,026.000 from" in after["sentence"]
    assert "no verdict" in after["verdict"]
    assert "exchange rate" in press(lecture, "PageDown")["text"]

    press(lecture, "PageUp")
    lecture.keyboard.press("c")
    lecture.get_by_role("button", name="Undo my edits").click()
    lecture.locator(".lfd-code").wait_for(state="hidden")
    assert screen(lecture) == before

    undo_all = lecture.get_by_role("button", name="Undo all edits")
    press(lecture, "Home")
    assert not undo_all.count()
    go_to(lecture, BANK)
    lecture.keyboard.press("c")
    edit("return np.abs(X - x).sum(axis=1)")
    lecture.locator(".lfd-code").wait_for(state="hidden")
    assert not undo_all.count(), "not in front of the class"
    press(lecture, "Home")
    undo_all.click()
    undo_all.wait_for(state="hidden")
    go_to(lecture, BANK)
    assert press(lecture, "PageDown", 2) == before


def test_a_figure_that_a_cue_brought_back_has_its_code_too(lecture):
    go_to(lecture, "Whitening")
    assert press(lecture, "PageDown", 4)["sentence"].startswith("Normalized")
    lecture.keyboard.press("c")
    assert "three_steps(" in lecture.inner_text(".lfd-code")
    lecture.keyboard.press("Escape")


def test_the_notes_have_a_window_and_a_link_leads_into_a_quiet_jupyter(lecture):
    go_to(lecture, BANK)
    with lecture.expect_popup() as opened:
        lecture.keyboard.press("n")
    opened.value.get_by_text("What if the distance were city blocks?").wait_for()
    opened.value.keyboard.press("PageDown")
    assert screen(lecture)["question"]
    go_to(lecture, "nonlinear")
    lecture.locator(".lfd-hall a").click()
    lecture.locator(".lm-TabBar-tab.jp-mod-current", has_text="06_nonlinear").wait_for()
    assert not lecture.locator(".lfd-hall, .Toastify__toast").count()
    assert "Nbgrader" not in lecture.inner_text("#jp-MainMenu")


def test_notebook_7_presents_any_notebook_from_the_current_cell_and_survives_a_reload(
    tmp_path, chromium
):
    asked = """from lfd_aides.explore import scaling
bank = scaling.income_units([[47, 35], [22, 40]], [21, 36], movable=False)
bank.ask(scaling.QUESTIONS["new_clerk"])"""
    cells = text("# One"), code("1 / 0"), text("# Two"), code("print('It is', 6 * 7)"), code(asked)
    (note := text("Say $V^T$.")).metadata.slideshow = {"slide_type": "notes"}
    cells = [*cells, text("The reason."), note]
    notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
    nbformat.write(notebook, tmp_path / "a.ipynb")
    with browser.jupyter(tmp_path, "notebook", JUPYTER_PATH=str(JUPYTER)) as address:
        page = browser.new_page(chromium)
        page.goto(address("notebooks/a.ipynb"))
        page.locator(".jp-MarkdownCell").nth(1).click()
        page.get_by_role("button", name="Present").click()
        first, question, answer, reason = walk(page, "PageDown")
        assert (first["title"], first["text"].strip()) == ("Two", "It is 42")
        assert "deny" in question["sentence"] and "approve" in answer["sentence"]
        page.reload()
        assert screen(page) == reason and reason["sentence"] == answer["sentence"]
        assert press(page, "PageUp", 2) == question
        with page.expect_popup() as opened:
            page.keyboard.press("n")
        assert opened.value.locator("msup:visible").count() == 1
        assert not opened.value.locator("mjx-math:visible").count()
        assert "ZeroDivisionError" in press(page, "Home")["text"]
