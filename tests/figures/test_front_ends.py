"""The component in each front end that the docs name, in real Chromium."""

import re
import sys

import pytest

from tests.figures.test_component import write_notebook
from tests.support import browser

pytestmark = browser.needed


@pytest.fixture
def page(tmp_path):
    write_notebook(tmp_path)
    with browser.chromium() as chromium:
        yield browser.new_page(chromium)


@pytest.mark.parametrize("app", ["jupyterlab", "notebook", "voila", "ipywidgets 7"])
def test_sliders_handles_and_a_pad_by_mouse_and_keys(page, tmp_path, app):
    python = browser.other_python("oldest") if app == "ipywidgets 7" else sys.executable
    app = "jupyterlab" if app == "ipywidgets 7" else app
    with browser.jupyter(tmp_path, app, python) as address:
        if app == "voila":
            page.add_init_script("addEventListener('scroll', () => window.scrolled = true, true)")
            page.goto(address("voila/render/grab.ipynb"))
            page.locator(".lfd-figure .lfd-layer").nth(4).wait_for()
            page.wait_for_timeout(1000)
            assert not page.evaluate("window.scrolled"), "a figure has moved the page"
        else:
            start = {"jupyterlab": "lab/tree", "notebook": "notebooks"}[app]
            browser.run_all(page, address(f"{start}/grab.ipynb"))
        dots, snapping = (page.get_by_role("group", name=name) for name in ("Dots", "Snaps"))
        browser.drag(page, browser.sliders(browser.in_view(dots)), 1)
        dots.get_by_text("Size 9.").wait_for()
        browser.sliders(dots).press("ArrowLeft")
        dot = page.get_by_role("button", name="a dot 1: at")
        browser.grab(page, dot, -200, -200)
        dots.get_by_text("Size 6. Dots [[0.0, 100.0], [8.0, 10.0]]").wait_for()
        for _ in range(2):
            dot.press("Shift+ArrowRight")
        dots.get_by_text("Dots [[2.0, 100.0], [8.0, 10.0]]").wait_for()

        pad = page.get_by_role("application", name="A pad")
        browser.grab(page, pad, 60, 40)
        dots.get_by_text("Strokes [True].").wait_for()
        for key in "Space", "ArrowUp", "ArrowUp", "ArrowLeft", "Space":
            pad.press(key)
        dots.get_by_text("Strokes [True, True].").wait_for()

        browser.grab(page, browser.in_view(snapping).locator(".lfd-handle"), 300, 0)
        snapping.get_by_text("At 4 and 1.").wait_for()
        snapping.locator(".lfd-handle").press("ArrowUp")
        snapping.get_by_text("At 4 and 2.").wait_for()
        assert snapping.locator(".lfd-value").all_inner_texts() == ["4", "2"]
        assert not page.locator(".lfd-plain:visible").count()


@pytest.mark.parametrize("version", [8, 7])
def test_with_no_anywidget_in_the_server_sliders_and_presets_work(page, tmp_path, version):
    page.route("**/extensions/anywidget/**", lambda route: route.abort())
    python = sys.executable if version == 8 else browser.other_python("oldest")
    with browser.jupyter(tmp_path, python=python) as address:
        browser.open_notebook(page, address("lab/tree/grab.ipynb"))
        browser.command(page, "notebook:run-all-cells")
        plain = page.locator(".lfd-plain").first
        plain.wait_for(state="attached")
        browser.in_view(plain).wait_for()
        plain.get_by_role("button", name="Far").click()
        browser.drag(page, browser.sliders(plain), 1)
        plain.get_by_text("Size 9. Dots [[9.0, 90.0]]").wait_for()
        assert plain.locator("img").evaluate("image => image.naturalWidth") == 900
        assert not re.search("[Ee]rror|saved copy", page.inner_text(".jp-Notebook"))
