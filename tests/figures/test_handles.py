"""Grabbing the picture: in the kernel, in each front end, and on the site."""

import re
import sys

import nbformat
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lfd_aides.figures import Figure, Handle, Panel, Points, Question, Slider, dragged
from lfd_aides.figures._grips import Grips
from lfd_teach.cli import main
from lfd_teach.execute import KERNEL
from tests.support import browser
from tests.support.notebooks import run_cell

POINTS = """from lfd_aides.figures import *
def draw(ax, pad, size, dots, ink):
    look.points(ax, dots, ms=size)
    for stroke in ink:
        pad.plot(*stroke.T)
    return f"Size {size}. Dots {dots.round().tolist()}. Strokes {[len(s) > 2 for s in ink]}."
controls = [
    Slider("size", "Size", [6, 9]),
    Points("dots", "a dot", [[2, 10], [8, 10]], most=3),
    Sketch("ink", "A pad", [[(0, 0), (1, 1)]], panel=1),
]
panels = [Panel("", "x", "y", (0, 10), (1, 100), ylog=True), Panel("", "", "", (0, 1), (0, 1))]
Figure("Dots", controls, panels, draw, {"Far": {"dots": [[9, 90]]}})"""
SNAPS = """sliders = [Slider("x", "x", range(5), 1), Slider("y", "y", range(5), 1)]
panels = [Panel("", "x", "y", (-1, 5), (-1, 5))] * 2
Figure("Snaps", sliders, panels, lambda _, ax, x, y: look.points(ax, [x, y]) or f"At {x} and {y}.",
       handles=[Handle("The dot", lambda x, y: (x, y), panel=1)])"""
LONE = """Figure("Lone", [Points("lone", "The dot", [1, 1])], [Panel("", "x", "y", (0, 7), (0, 5))],
       lambda ax, lone: look.points(ax, lone) or f"Lone at {lone[0]}.")"""


@pytest.fixture(scope="module")
def figures():
    names = {}
    return [run_cell(source, names) for source in (POINTS, SNAPS)]


def press(shown, name):
    next(button for button in shown.children[1].children if button.description == name).click()


@given(st.floats(-1, 2), st.floats(-1, 2))
def test_a_point_ends_where_it_is_let_go_or_at_the_panels_edge(figures, across, down):
    grips = Grips(figures[0])
    state = grips.moved(figures[0].state(), (1, 1), [across, down])
    first, moved, _ = grips.described(state)
    wanted = np.clip([across, down], moved["box"][:2], moved["box"][2:])
    assert np.abs((moved["at"] - wanted) * figures[0].size).max() < 1
    assert first["said"] == "at 2, 10"


def test_a_handle_is_drawn_over_its_point(figures):
    pixels = np.asarray(figures[0].render({"dots": [[3, 30]], "ink": []}).image, dtype=int)
    rows, columns = np.nonzero(pixels[..., 2] - pixels[..., 0] > 100)
    at = np.multiply(figures[0].grips(dots=[[3, 30]])[0]["at"], figures[0].size)
    assert at == pytest.approx([columns.mean() + 0.5, rows.mean() + 0.5], abs=1)


def test_points_are_added_removed_read_back_and_reset():
    shown = run_cell(POINTS, {}).widget()
    for name, count in [("Add a dot", 3)] * 2 + [("Remove a dot", n) for n in (2, 1, 1)]:
        press(shown, name)
        assert len(dragged("dots")) == len(shown.surface.grips) - 1 == count
    press(shown, "Far")
    press(shown, "Clear")
    assert (dragged("dots").tolist(), dragged("ink")) == ([[9, 90]], [])
    dragged("dots")[:] = 0
    shown.controls[0].index = 1
    press(shown, "Reset")
    assert shown.text.startswith("Size 9. Dots [[2.0, 10.0], [8.0, 10.0]]")
    shown.close()
    assert shown.surface.comm is None


def test_a_question_is_settled_by_the_figures_own_test(figures):
    fields = vars(figures[0]) | {"settled": lambda dots, **_: dots[:, 0].min() > 5}
    figure = Figure(**fields).ask(Question("?", [("a", "b"), ("c", "d")], "A", "Far"))
    assert figure.settles(figure.settled_state) and figure.settles(figure.state({"dots": [6, 2]}))
    assert not figure.settles(figure.state({"dots": [4, 2]}))


def test_a_handle_that_cannot_work_is_refused():
    k, dot, panel = (
        Slider("k", "k", [1]),
        Points("p", "p", [0, 0]),
        Panel("", "", "", (0, 1), (0, 1)),
    )
    for make, message in [
        (lambda: Points("p", "p", [1, 2, 3]), "a row of two numbers"),
        (lambda: Points("p", "p", np.ones((41, 2))), "40 can be dragged"),
        (lambda: Figure("", [dot], [Panel()], lambda ax, p: ""), "Give limits"),
        (lambda: Figure("", [dot, k], [panel], lambda ax, p, k: ""), "sliders and choices first"),
        (
            lambda: Figure("", [k], [panel], lambda ax, k: "", handles=[Handle("h", lambda n: n)]),
            "'k'",
        ),
        (lambda: dragged("nothing"), "No figure so far"),
    ]:
        with pytest.raises(ValueError, match=message):
            make()


class TestInABrowser:
    pytestmark = browser.needed

    @pytest.fixture
    def folder(self, tmp_path):
        cells = [new_markdown_cell("# Grab"), *map(new_code_cell, [POINTS, SNAPS, LONE])]
        notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
        nbformat.write(notebook, tmp_path / "grab.ipynb")
        return tmp_path

    @pytest.fixture
    def page(self):
        with browser.chromium() as chromium:
            yield browser.new_page(chromium, has_touch=True)

    @pytest.mark.parametrize("app", ["jupyterlab", "notebook", "voila", "ipywidgets 7"])
    def test_mouse_and_keys(self, page, folder, app):
        python = browser.other_python("oldest") if app == "ipywidgets 7" else sys.executable
        app = "jupyterlab" if app == "ipywidgets 7" else app
        with browser.jupyter(folder, app, python) as address:
            if app == "voila":
                page.goto(address("voila/render/grab.ipynb"))
            else:
                start = {"jupyterlab": "lab/tree", "notebook": "notebooks"}[app]
                browser.run_all(page, address(f"{start}/grab.ipynb"))
            dot = page.get_by_role("button", name="a dot 1: at")
            browser.grab(page, dot, -300, -300)
            page.get_by_text("Dots [[0.0, 100.0], [8.0, 10.0]]").wait_for()
            for _ in range(2):
                dot.press("Shift+ArrowRight")
            page.get_by_text("Dots [[2.0, 100.0], [8.0, 10.0]]").wait_for()

            pad = page.get_by_role("application", name="A pad")
            browser.grab(page, pad, 60, 40)
            page.get_by_text("Strokes [True].").wait_for()
            for key in "Space", "ArrowUp", "ArrowUp", "ArrowLeft", "Space":
                pad.press(key)
            page.get_by_text("Strokes [True, True].").wait_for()

            snapping = page.locator(".lfd-figure", has_text=re.compile(r"At \d and"))
            browser.grab(page, snapping.locator(".lfd-handle"), 600, 0)
            snapping.get_by_text("At 4 and 1.").wait_for()
            snapping.locator(".lfd-handle").press("ArrowUp")
            snapping.get_by_text("At 4 and 2.").wait_for()
            assert snapping.locator(".widget-readout").all_inner_texts() == ["4", "2"]
            assert page.locator(".lfd-no-handles").first.evaluate("n => n.offsetHeight") == 0

    def test_a_touch_drags_a_handle_and_elsewhere_scrolls(self, page, folder, figures):
        def swipe(x, y, right, down):
            send = page.context.new_cdp_session(page).send
            for step, kind in enumerate(["touchStart", *["touchMove"] * 10, "touchEnd"]):
                at = [{"x": x + right * step / 10, "y": y + down * step / 10}][: step < 11]
                send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": at})

        with browser.jupyter(folder) as address:
            figure = browser.run_all(page, address("lab/tree/grab.ipynb")).first
            dot = figure.get_by_role("button", name="a dot 1: at")
            dot.evaluate("node => node.scrollIntoView({block: 'center'})")
            page.add_style_tag(content=".lfd-surface {opacity: 0}")
            assert browser.likeness(figure.locator(".lfd-picture"), figures[0].render().image) < 30
            x, y = browser.middle(dot)
            swipe(x, y, 0, 60)
            browser.settle(page)
            assert browser.middle(dot) == pytest.approx((x, y + 60), abs=2)
            assert "Dots [[2.0, 3.0]" in browser.sentence(figure).inner_text()
            swipe(x + 100, y, 0, -100)
            browser.settle(page)
            assert browser.middle(dot)[1] < y

    @pytest.mark.parametrize("version", [8, 7])
    def test_with_no_anywidget_in_the_server_the_rest_works(self, page, folder, version):
        page.route("**/extensions/anywidget/**", lambda route: route.abort())
        with browser.jupyter(
            folder, python=sys.executable if version == 8 else browser.other_python("oldest")
        ) as address:
            figure = browser.run_all(page, address("lab/tree/grab.ipynb")).first
            figure.get_by_role("button", name="Far").click()
            browser.drag(page, browser.handles(figure), 1)
            figure.get_by_text("Size 9. Dots [[9.0, 90.0]]").wait_for()
            page.wait_for_function("document.querySelector('.lfd-no-handles').offsetHeight > 0")
            assert figure.locator(".lfd-layer").is_visible()
            assert not re.search("[Ee]rror", page.inner_text(".jp-Notebook"))
            assert page.locator(".lfd-handle").count() == 0

    @pytest.mark.parametrize("width", [1280, 390])
    def test_on_the_site(self, page, folder, width):
        assert main(["site", str(folder / "site"), "--from", str(folder / "grab.ipynb")]) == 0
        page.set_viewport_size({"width": width, "height": 720})
        page.goto((folder / "site" / "grab.html").as_uri())
        dots, snapping, lone = page.locator(".lfd-figure").all()
        assert "In the notebook you can drag" in dots.inner_text()
        dots.locator("select").select_option(label="Far")
        dots.get_by_text("Dots [[9.0, 90.0]]").wait_for()
        browser.grab(page, snapping.locator(".lfd-handle"), 0, -200)
        snapping.get_by_text("At 1 and 4.").wait_for()
        snapping.locator(".lfd-handle").press("ArrowRight")
        snapping.get_by_text("At 2 and 4.").wait_for()
        browser.grab(page, lone.locator(".lfd-handle"), -100, 100)
        lone.get_by_text("Lone at [0.5 0.5].").wait_for()
