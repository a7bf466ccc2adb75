"""Lesson 01 as a page, opened from the disk with the network off."""

import nbformat
import pytest
from axe_playwright_python.sync_playwright import Axe

from lfd_aides._text import SUBSCRIPT
from tests.support import browser
from tests.support.notebooks import lesson, says
from tests.support.site import NOTEBOOK

pytestmark = [*browser.needed, pytest.mark.xdist_group("site")]


def values_on_the_page(shown, figure):
    """Read as a visitor would: from the labels and values that are on the screen."""
    texts = shown.locator(".lfd-value, .lfd-choice [aria-pressed=true]").all_inner_texts()
    labelled = (control for control in figure.controls if control not in figure.grabbed)
    return {c.name: c.stops[c.texts.index(text)] for c, text in zip(labelled, texts, strict=True)}


def moves(shown):
    """Operates every control, and yields after each move."""
    yield
    for slider in shown.locator("[type=range]").all():
        for key in "Home", "End":
            yield slider.press(key)
    for button in shown.locator(".lfd-choice button").all():
        yield button.click()


@browser.in_firefox_too
def test_every_control_gives_the_live_figures_picture_and_sentence(visit):
    page = visit()
    page.add_style_tag(content=".lfd-handle {opacity: 0}")
    figures = lesson("01").figures.values()
    for shown, figure in zip(page.locator(".lfd-figure").all(), figures, strict=True):
        seen = set()
        for _ in moves(shown):
            browser.settle(page)
            values = values_on_the_page(shown, figure)
            seen.add(figure.state(values))
            caption = SUBSCRIPT.sub(r"\1\2", says(figure, **values))  # as E<sub>out</sub> reads
            assert browser.sentence(shown).inner_text() == caption
            assert shown.locator(".lfd-layer").get_attribute("alt").endswith(caption)
        # Drawn large, since matplotlib shifts letters and markers onto whole pixels.
        live = figure.render(values, density=4).image.reduce(4)
        assert browser.likeness(shown.locator(".lfd-picture"), live) < 50  # another marker: 100
        for control, stops in zip(figure.controls, zip(*seen, strict=True), strict=True):
            assert len(set(stops)) > 1 or control in figure.grabbed
        assert int(browser.sliders(shown).first.get_attribute("max")) >= 20


def test_answers_are_folded_mathematics_is_set_and_the_notebook_downloads(visit):
    page = visit()
    answer = page.get_by_text("He is approved at a unit of 125")
    assert not answer.is_visible()
    page.locator("details", has=answer).locator("summary").click()
    assert answer.is_visible()
    assert page.locator(".katex").count() == page.locator(".math").count() > 20
    assert page.locator(".katex-error").count() == 0 < page.locator(".highlight .k").count()
    assert page.get_by_text("Checking your answer needs Python").count() == 2
    in_prose = page.locator("p", has_text="count city blocks").get_by_text("In the notebook")
    for link in page.get_by_role("link", name="Notebook ↓"), in_prose:
        with page.expect_download() as download:
            link.click()
        assert download.value.suggested_filename == NOTEBOOK.name
    assert nbformat.read(download.value.path(), 4).cells[1:] == nbformat.read(NOTEBOOK, 4).cells


@browser.in_firefox_too
def test_a_guess_is_judged_only_once_the_figure_shows_the_result(visit):
    bank = visit().locator(".lfd-figure").first
    bank.locator(".lfd-option[value=A]").click()
    assert "Your guess is A." in bank.inner_text() and "answer is" not in bank.inner_text()
    browser.sliders(bank).first.press("Home")
    bank.get_by_text("The answer is B.").wait_for()


def test_on_a_phone_panels_stack_and_a_touch_moves_the_slider(visit):
    page = visit(width=375, height=553, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    bank = page.locator(".lfd-figure").first
    slider, panels = browser.sliders(bank).first, bank.locator(".lfd-picture")
    slider.tap(position={"x": 5, "y": 18})
    bank.get_by_text("Verdict: approve").wait_for()
    upper, lower = (panel.bounding_box() for panel in panels.all())
    assert lower["y"] >= upper["y"] + upper["height"] - 1
    panels.last.evaluate("node => node.scrollIntoView({block: 'end'})")
    assert 0 <= slider.bounding_box()["y"] < panels.last.bounding_box()["y"] - 36


@pytest.mark.parametrize("width", [390, 1280])
def test_axe_finds_nothing_serious(visit, width):
    for page in (visit(name, width=width) for name in ("index", "run-it-yourself", NOTEBOOK.stem)):
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        page.wait_for_timeout(200)
        # axe would fetch the style sheets once more, which file:// forbids.
        violations = Axe().run(page, options={"preload": False}).response["violations"]
        assert not [v for v in violations if v["impact"] in ("serious", "critical")]
