"""Lesson 01 of the site on a projector of 1280 × 720, and on paper."""

import pytest

from tests.support import browser
from tests.support.hall import assert_each_answer_follows_its_question, go_to, press, screen, walk
from tests.support.notebooks import lesson

pytestmark = [*browser.needed, pytest.mark.xdist_group("site")]


@pytest.fixture
def hall(visit):
    page = visit(reduced_motion="reduce")
    page.get_by_role("button", name="Present").click()
    return page


def first(screens, words):
    return next(n for n, now in enumerate(screens) if words in now["text"])


@browser.in_firefox_too
def test_the_clicker_asks_reveals_and_goes_through_the_named_settings(hall):
    seen = walk(hall, "PageDown")
    assert not [now for now in seen if now["cut"] or "import numpy" in now["text"]]
    assert min(now["type"] for now in seen) >= 22
    assert assert_each_answer_follows_its_question(seen) == len(lesson("01").questions)
    assert "approve" in seen[first(seen, "Watch the right panel")]["sentence"]
    tried = first(seen, "At which unit are")
    assert "$125" in seen[tried + 1]["sentence"] and "$160" in seen[tried + 2]["sentence"]
    assert first(seen, "149.07") == tried + 3

    assert press(hall, "Home") == seen[0]  # after that rehearsal
    for expected in seen[1:tried]:
        assert press(hall, " ") == expected
    why = seen[first(seen, "Watch the right panel")]
    hall.evaluate("place => location.hash = `present-${place}`", why["place"])
    hall.reload()
    assert screen(hall) == why


@browser.in_firefox_too
def test_the_keyboard_reaches_the_slider_and_the_code_and_leaves(hall):
    go_to(hall, "Three more learners")
    asked = next(now for _ in range(9) if (now := press(hall, "PageDown"))["question"])
    assert press(hall, "+")["sentence"] != asked["sentence"] == press(hall, "-")["sentence"]
    for _ in range(12):
        hall.keyboard.press("Tab")
        assert not hall.evaluate("document.activeElement.closest('main, header')")
    hall.keyboard.press("c")
    assert "def weight_decay" in hall.inner_text(".lfd-code")
    assert press(hall, "PageDown") == asked and not hall.locator(".lfd-code").is_visible()
    hall.keyboard.press("Escape")
    assert hall.locator("main .lfd-body:visible").count() == len(lesson("01").figures)


@pytest.mark.parametrize("form", ["", "results", "answers"])
def test_on_paper_there_is_no_control_and_no_result_unless_asked_for(visit, form):
    page = visit()
    if form:
        page.evaluate("window.print = () => {}")
        page.get_by_label("Print").select_option(form)
    page.emulate_media(media="print")
    assert not page.locator("input:visible, select:visible, button:visible").count()
    text, _, results = page.inner_text("main").partition("Results\n")
    assert "Verdict: deny" in text and ("Verdict: approve" in results) == (form == "results")
    assert ("Verdict: approve" in text) == ("The answer is B" in text) == (form == "answers")
    assert ("He is approved at a unit of 125" in text + results) == (form == "answers")
    loaded = "images => images.length > 10 && images.every(image => image.naturalWidth)"
    assert page.locator(".still:visible img").evaluate_all(loaded)
    together = page.locator(".on-paper:has(.option)").first
    assert together.locator("img").first.is_visible()
    assert together.evaluate("node => getComputedStyle(node).breakInside") == "avoid"
