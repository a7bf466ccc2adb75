"""Lesson 01 in each front end that the docs name, in real Chromium."""

import io
import shutil
import sys

import numpy as np
import pytest
from PIL import Image

from lfd_teach.refresh import pairs
from tests.support import browser
from tests.support.notebooks import SOURCES

pytestmark = browser.needed
NOTEBOOK = pairs()[SOURCES["01"]]


@pytest.fixture
def page():
    with browser.chromium() as chromium:
        yield browser.new_page(chromium)


@pytest.fixture
def folder(tmp_path):
    shutil.copy(NOTEBOOK, tmp_path)
    return tmp_path


def pixels(element):
    return np.asarray(Image.open(io.BytesIO(element.screenshot())).convert("L"), dtype=float)


def flip_the_verdict(page, bank):
    bank.evaluate("node => node.scrollIntoView({block: 'center'})")
    bank.get_by_text("Verdict: deny").wait_for()
    before = pixels(bank.locator(".lfd-picture"))
    handle = browser.handles(bank).first
    browser.drag(page, handle, 0)
    bank.get_by_text(
        "1,000.338 from Mr. Good and 4,000.000 from Mr. Bad. Verdict: approve"
    ).wait_for()
    after = pixels(bank.locator(".lfd-picture"))
    assert before.shape == after.shape and np.abs(before - after).mean() > 1
    handle.press("ArrowRight")
    bank.get_by_text("units of $1.25,").wait_for()


def test_jupyterlab_as_the_lab_command_opens_it(page, tmp_path):
    lab = [sys.executable, "-m", "lfd_aides", "lab", str(tmp_path / "new"), "--"]
    with browser.jupyter(tmp_path, command=lab) as address:
        browser.open_notebook(page, address(f"lab/tree/{NOTEBOOK.name}"))
        page.locator(".jp-RenderedImage img").first.wait_for(state="attached")  # the stored one
        figures = browser.run_all(page)
        question = page.locator(".lfd-question").first
        question.get_by_role("button", name="A", exact=True).click()
        question.get_by_text("Your guess is A.").wait_for()
        assert not question.get_by_text("The answer is B.").count()
        flip_the_verdict(page, figures.first)
        question.get_by_text("The answer is B.").wait_for()

        browser.drag(page, browser.handles(figures.first).first, 0)
        blank, frames = browser.blank_frames(page, figures.first)
        assert blank == 0 < frames
        figures.first.get_by_text("units of $100,000,").wait_for()

        room = page.locator(".jp-WindowedPanel-outer").bounding_box()
        for figure in figures.all():
            assert figure.bounding_box()["height"] <= room["height"]
            assert figure.evaluate("node => node.scrollWidth <= node.clientWidth")

        browser.command(page, "apputils:change-theme", {"theme": "JupyterLab Dark"})
        page.wait_for_selector("body[data-jp-theme-light=false]", state="attached")
        page.wait_for_selector("#jupyterlab-splash", state="detached")
        flip_the_verdict(page, figures.first)
        for text in browser.sentence(figures.first), figures.first.get_by_text("Unit of income"):
            assert np.median(pixels(text)) < 50 and pixels(text).max() > 180


def test_notebook_7(page, folder):
    with browser.jupyter(folder, "notebook") as address:
        browser.open_notebook(page, address(f"notebooks/{NOTEBOOK.name}"))
        flip_the_verdict(page, browser.run_all(page).first)


def test_voila(page, folder):
    with browser.jupyter(folder, "voila") as address:
        page.goto(address(f"voila/render/{NOTEBOOK.name}"))
        page.locator(".lfd-layer").nth(5).wait_for()
        flip_the_verdict(page, page.locator(".lfd-figure").first)


def test_ipywidgets_7_with_the_oldest_libraries(page, folder):
    with browser.jupyter(folder, python=browser.other_python("oldest")) as address:
        browser.open_notebook(page, address(f"lab/tree/{NOTEBOOK.name}"))
        bank = browser.run_all(page).first
        assert bank.locator(".ui-slider-handle").count(), "the sliders of ipywidgets 7"
        flip_the_verdict(page, bank)
