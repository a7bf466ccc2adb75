"""Lesson 01 as a page, opened from the disk in Chromium with the network off."""

import json

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe

from lfd_aides._text import SUBSCRIPT
from tests.support import browser
from tests.support.notebooks import lesson
from tests.support.site import NOTEBOOK

pytestmark = [*browser.needed, pytest.mark.xdist_group("site")]


def values_on_the_page(shown, figure):
    """Read as a visitor would: from the labels and values that are on the screen."""
    texts, points = {}, {}
    for row in shown.locator(".control").all():
        label = row.locator("label, span").first.inner_text()
        if label == "Picture":
            points = figure.presets.get(row.locator("option:checked").inner_text(), {})
        elif row.locator("select").count():
            texts |= dict(
                part.split(": ") for part in row.locator(".value").inner_text().split("; ")
            )
        else:
            texts[label] = row.locator(".value, label:has(:checked)").inner_text()
    labelled = (c for c in figure.controls if c not in figure.grabbed)
    return {**points, **{c.name: c.stops[c.texts.index(texts[c.label])] for c in labelled}}


def moves(shown):
    """Operates every control, and yields after each move."""
    yield
    for slider in shown.locator("[type=range]").all():
        for key in "Home", "End", "ArrowLeft":
            yield slider.press(key)
    for button in shown.locator("[type=radio]").all():
        yield button.check()
    for menu in shown.locator("select").all():
        for option in range(menu.locator("option").count()):
            yield menu.select_option(index=option)


def test_every_control_gives_the_live_figures_picture_and_sentence(visit):
    page = visit()
    page.add_style_tag(content=".lfd-handle {opacity: 0}")
    figures = lesson("01").figures.values()
    for shown, figure in zip(page.locator(".lfd-figure").all(), figures, strict=True):
        seen = set()
        for _ in moves(shown):
            page.wait_for_selector(".loading", state="detached")
            values = values_on_the_page(shown, figure)
            seen.add(figure.state(values))
            # Drawn large, since matplotlib shifts letters and markers onto whole pixels.
            live, image = figure.render(values, density=4), shown.locator("img").first
            caption = SUBSCRIPT.sub(r"\1\2", live.sentence)  # as the text of E<sub>out</sub> reads
            assert shown.locator("figcaption").inner_text() == caption
            assert image.get_attribute("alt") == live.sentence
            assert browser.likeness(image, live.image.reduce(4)) < 50  # another marker gives 100
        for control, stops in zip(figure.controls, zip(*seen, strict=True), strict=True):
            assert len(set(stops)) > 1 or control in figure.grabbed
        assert len(json.loads(shown.locator("script").text_content())["controls"][0]["texts"]) >= 21


def test_answers_are_folded_mathematics_is_set_and_the_notebook_downloads(visit):
    page = visit()
    answer = page.get_by_text("He is approved at a unit of 125")
    assert not answer.is_visible()
    page.locator("details", has=answer).locator("summary").click()
    assert answer.is_visible()
    assert page.locator(".katex").count() == page.locator(".math").count() > 20
    assert page.locator(".katex-error").count() == 0 < page.locator(".highlight .k").count()
    assert page.get_by_text("Checking your answer needs Python").count() == 2
    with page.expect_download() as download:
        page.get_by_role("link", name="Notebook ↓").click()
    assert download.value.suggested_filename == NOTEBOOK.name
    assert nbformat.read(download.value.path(), 4).cells[1:] == nbformat.read(NOTEBOOK, 4).cells


def test_a_guess_is_judged_only_once_the_figure_shows_the_result(visit):
    page = visit()
    verdict = page.locator(".verdict").first
    page.locator(".lfd-question button[value=A]").first.click()
    assert "Your guess is A." in verdict.inner_text() and "answer is" not in verdict.inner_text()
    page.locator(".lfd-figure [type=range]").first.press("Home")
    verdict.get_by_text("The answer is B.").wait_for()


def test_on_a_phone_panels_stack_and_a_touch_moves_the_slider(visit):
    page = visit(width=375, height=553, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    bank = page.locator(".lfd-figure").first
    bank.locator("[type=range]").first.tap(position={"x": 5, "y": 18})
    bank.get_by_text("Verdict: approve").wait_for()
    upper, lower = (panel.bounding_box() for panel in bank.locator("img").all())
    assert upper["x"] == lower["x"] and lower["y"] >= upper["y"] + upper["height"] - 1
    bank.locator("img").last.evaluate("node => node.scrollIntoView({block: 'end'})")
    slider, lower = bank.locator("[type=range]").first, bank.locator("img").last
    assert 0 <= slider.bounding_box()["y"] < lower.bounding_box()["y"] - 36


@pytest.mark.parametrize("width", [390, 1280])
def test_axe_finds_nothing_serious(visit, width):
    for page in (visit(name, width=width) for name in ("index", "run-it-yourself", NOTEBOOK.stem)):
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        page.wait_for_timeout(200)
        # axe would fetch the style sheets once more, which file:// forbids.
        violations = Axe().run(page, options={"preload": False}).response["violations"]
        assert not [v for v in violations if v["impact"] in ("serious", "critical")]
