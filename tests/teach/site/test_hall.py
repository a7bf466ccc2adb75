"""Lesson 01 on a projector of 1280 × 720, and on paper."""

import pytest

from tests.support import browser

pytestmark = [*browser.needed, pytest.mark.xdist_group("site")]
SCREEN = """() => {
  const [main, stage] = [document.querySelector("main"), document.getElementById("stage")];
  return {
    text: main.innerText, step: document.getElementById("count").innerText,
    figure: stage.querySelector("figure")?.ariaLabel ?? "",
    caption: stage.querySelector("figcaption")?.innerText ?? "",
    spills: main.scrollHeight > main.clientHeight, type: parseFloat(main.style.fontSize),
  };
}"""


def screens(page, button):
    """All that the clicker's one button brings up."""
    page.get_by_role("button", name=button).click()
    seen = []
    while len(seen) < 3 or seen[-1] != seen[-3]:
        page.wait_for_selector(".loading", state="detached")
        seen.append(page.evaluate(SCREEN))
        page.keyboard.press("PageDown")
    return seen


def first(seen, words):
    return next(n for n, screen in enumerate(seen) if words in screen["text"])


def test_the_clicker_alone_asks_reveals_and_goes_through_the_named_settings(visit):
    seen = screens(visit(), "Present")
    assert not [screen for screen in seen if screen["spills"] or "import " in screen["text"]]
    core = seen[: first(seen, "Change the experiment")]
    assert min(screen["type"] for screen in core) >= 19

    asked = first(seen, "The bank now reads the second table")
    assert "Verdict: deny" in seen[asked]["caption"] and "The answer" not in seen[asked]["text"]
    assert "The answer is B" in seen[asked + 1]["text"] and "approve" in seen[asked + 1]["caption"]
    for words in "The right panel draws", "Watch the right panel", "At which unit are":
        assert seen[first(seen, words)]["figure"] == seen[asked]["figure"]
    tried = first(seen, "At which unit are")
    assert "$125" in seen[tried + 1]["caption"] and "$160" in seen[tried + 2]["caption"]
    assert first(seen, "149.07") == tried + 3
    three = seen[first(seen, "All three borders")]["figure"]
    assert seen[first(seen, "Go back to the three learners")]["figure"] == three


def test_the_short_path_is_the_starred_sections_without_their_tasks(visit):
    text = " ".join(screen["text"] for screen in screens(visit(), "Short path"))
    assert "The answer is B" in text and "To normalize column" in text
    assert "Try it" not in text and "penguins" not in text


def test_the_keyboard_keeps_the_slider_and_space_goes_forward(visit):
    page = visit()
    page.get_by_role("button", name="Present").click()
    while "Three more learners" not in page.inner_text("main"):
        page.get_by_role("button", name="Next step").click()
    page.get_by_role("button", name="Previous step").click()
    page.keyboard.press("PageDown")
    step = page.inner_text("#count")
    page.keyboard.press("f")
    for _ in range(20):
        page.keyboard.press("Tab")
        assert page.evaluate("!!document.activeElement.closest('#stage')")
    slider = page.locator("#stage [type=range]").first
    slider.press("Home")
    page.keyboard.press("+")
    assert slider.input_value() == "1"
    page.locator("#stage figcaption", has_text=slider.get_attribute("aria-valuetext")).wait_for()
    for _ in range(4):
        page.keyboard.press(" ")
    assert int(page.inner_text("#count").split("/")[0]) > int(step.split("/")[0])
    page.keyboard.press("Escape")
    assert page.locator("main .lfd-figure:visible").count() == 6


@pytest.mark.parametrize("answers", [False, True])
def test_on_paper_there_is_no_control_and_each_figure_makes_its_point(visit, answers):
    page = visit()
    if answers:
        page.evaluate("window.print = () => {}")
        page.get_by_label("Print").select_option("answers")
    page.emulate_media(media="print")
    assert not page.locator("input:visible, select:visible, .skip:visible").count()
    lesson, _, results = page.inner_text("main").partition("Results\n")
    assert "Verdict: deny" in lesson and "Verdict: approve" in (lesson if answers else results)
    assert ("Verdict: approve" in lesson) == ("The answer is B" in lesson) == answers
    assert ("He is approved at a unit of 125" in lesson + results) == answers
    loaded = "images => images.length > 20 && images.every(image => image.naturalWidth)"
    assert page.locator(".still:visible img").evaluate_all(loaded)
