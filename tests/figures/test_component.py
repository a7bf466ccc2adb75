"""The component as people use it: in JupyterLab with its default settings, and on the site."""

import json
import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lfd_teach.cli import main
from lfd_teach.execute import KERNEL
from tests.figures.test_handles import LONE, POINTS, SNAPS
from tests.figures.test_question import ALONE, CELL
from tests.support import browser
from tests.support.notebooks import run_cell
from tests.support.site import NOTEBOOK

pytestmark = [*browser.needed, pytest.mark.xdist_group("component")]
LONG = """Figure("Long", [Slider("n", "n", range(60))], [Panel("", "x", "y", (0, 60), (0, 1))],
       lambda ax, n: look.points(ax, [n, 0.5]) or f"Stop {n}.", {"End": {"n": 59}})"""
WATCH = """node => { const seen = node.seen = [];
    new MutationObserver(() => seen.push(Number(node.textContent.match(/\\d+/)))).observe(node, {childList: true}) }"""  # noqa: E501


def write_notebook(folder, cells=(POINTS, SNAPS, LONE, CELL, ALONE, LONG), name="grab"):
    cells = [new_markdown_cell("# Grab"), *map(new_code_cell, cells)]
    nbformat.write(
        new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), folder / f"{name}.ipynb"
    )
    return f"lab/tree/{name}.ipynb"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("component")


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as chromium:
        yield chromium


@pytest.fixture(scope="module")
def address(folder):
    with browser.jupyter(folder) as address:
        yield lambda path: f"{address(path)}&reset"


@pytest.fixture(scope="module")
def lab(folder, chromium, address):
    page = browser.new_page(chromium, has_touch=True)
    page.asked = []  # each state that was asked of the kernel

    def note(sent):
        found = re.search(rb'"states":(\[.*\]),"wanted"', sent if isinstance(sent, bytes) else b"")
        page.asked += json.loads(found[1]) if found else []

    page.on("websocket", lambda socket: socket.on("framesent", note))
    browser.run_all(page, address(write_notebook(folder)))
    return page


@pytest.fixture(scope="module")
def site(folder, chromium):
    write_notebook(folder, name="page")
    assert main(["site", str(folder / "site"), "--from", str(folder / "page.ipynb")]) == 0
    page = browser.new_page(chromium, offline=True)
    page.goto((folder / "site/page.html").as_uri())
    return page


@pytest.fixture(params=["lab", "site"])
def page(request):
    return request.getfixturevalue(request.param)


def fresh(page, name):
    figure = browser.in_view(page.get_by_role("group", name=name))
    press(figure, "Reset")
    return figure


def press(figure, name):
    figure.get_by_role("button", name=name).click()
    browser.settle(figure.page)


def test_frames_are_fetched_ahead_only_in_view_and_a_step_then_needs_no_kernel(lab):
    fresh(lab, "Long")
    earlier = len(lab.asked)
    browser.until(lab, lambda: [59] in lab.asked)
    assert not [state for state in lab.asked[earlier:] if len(state) == 3], "which is out of view"
    lab.wait_for_timeout(500)
    lab.asked.clear()
    browser.sliders(figure := lab.get_by_role("group", name="Long")).press("ArrowRight")
    figure.get_by_text("Stop 1.").wait_for()
    assert [1] not in lab.asked


def test_a_preset_glides_in_order_with_no_blank_frame_unless_motion_is_unwanted(page):
    sentence = browser.sentence(figure := fresh(page, "Long"))
    blank, frames = browser.blank_frames(page, figure)
    assert blank == 0 < frames
    for motion in "no-preference", "reduce":
        page.emulate_media(reduced_motion=motion)
        press(figure, "Reset")
        sentence.evaluate(WATCH)
        figure.get_by_label("Go to a setting").select_option("End")
        figure.get_by_text("Stop 59.").wait_for()
        seen = sentence.evaluate("node => node.seen")
        assert seen == sorted(seen) and (len(set(seen)) > 1) == (motion != "reduce")
    page.emulate_media(reduced_motion="no-preference")
    assert figure.locator(".lfd-layer").get_attribute("alt") == "Long. Stop 59."
    assert sentence.get_attribute("aria-live") == "polite"


def test_an_old_frame_never_shows_after_a_newer_one(site):
    seen = site.evaluate(
        """async () => {
        const [root, replies] = [document.createElement("div"), []];
        const frames = ([[n]]) => new Promise((reply) => replies.push(() => reply([{ sentence: n }])));
        const figure = lfdFigure(root, [...document.querySelectorAll(".lfd-figure")].at(-1).lfd.spec, { frames });
        figure.move([1], [0]);
        const seen = [];
        for (const reply of replies.reverse()) {
            reply();
            await new Promise((done) => setTimeout(done, 50));
            seen.push(root.querySelector(".lfd-sentence").textContent);
        }
        return seen }"""  # noqa: E501
    )
    assert seen == ["1", "1"]


def test_a_verdict_needs_a_guess_and_every_control_in_its_place(page):
    figure = fresh(page, "against Size")
    verdict, height = figure.locator(".lfd-verdict"), figure.bounding_box()["height"]
    for _ in range(2):
        browser.sliders(figure).press("ArrowRight")
    figure.get_by_role("button", name="1", exact=True).click()
    browser.settle(page)
    assert not verdict.inner_text()
    press(figure, "It <b>falls</b>.")
    assert re.search("guessed A.*The answer is B", verdict.inner_text(), re.S)
    assert figure.bounding_box()["height"] == height <= 560
    browser.sliders(figure).press("ArrowRight")
    figure.get_by_role("button", name="Go there").wait_for()
    assert not verdict.inner_text()
    press(figure, "Go there")
    assert "The answer is B" in verdict.inner_text()
    alone = page.get_by_role("group", name="A prediction")
    press(alone, "Never.")
    assert "The answer is A" in alone.inner_text()


def test_the_answer_leaves_a_drawing_alone_and_reset_restores_everything(lab):
    figure = fresh(lab, "Dots")
    opening = browser.sentence(figure).inner_text()
    browser.grab(lab, figure.get_by_role("application"), 60, 40)
    press(figure, "Show the answer")
    assert re.match(r"Size 9.*Strokes \[True\]", browser.sentence(figure).inner_text())
    assert "The answer is" not in figure.inner_text()
    press(figure, "Go there")
    assert "The answer is A" in figure.inner_text()
    press(figure, "Back to mine")
    assert "Strokes [True]" in browser.sentence(figure).inner_text()
    for name, count in [("Add a dot", 3)] * 2 + [("Remove a dot", n) for n in (2, 1, 1)]:
        press(figure, name)
        assert figure.locator("button.lfd-handle").count() == count
    press(figure, "Reset")
    assert browser.sentence(figure).inner_text() == opening
    assert figure.get_by_role("button", name="Yes.").is_enabled()


def test_a_touch_drags_a_handle_and_elsewhere_scrolls(lab):
    def swipe(x, y, down):
        send = lab.context.new_cdp_session(lab).send
        for step, kind in enumerate(["touchStart", *["touchMove"] * 10, "touchEnd"]):
            at = [{"x": x, "y": y + down * step / 10}][: step < 11]
            send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": at})
        browser.settle(lab)

    figure = fresh(lab, "Dots")
    dot = figure.get_by_role("button", name="a dot 1: at")
    assert (
        browser.likeness(figure.locator(".lfd-picture"), run_cell(POINTS, {}).render().image) < 40
    )
    x, y = browser.middle(dot)
    swipe(x, y, 60)
    assert browser.middle(dot) == pytest.approx((x, y + 60), abs=2)
    assert re.search(r"Dots \[\[2.0, [34].0\]", browser.sentence(figure).inner_text())
    swipe(x + 100, y, -100)
    assert browser.middle(dot)[1] < y


@pytest.mark.parametrize("width", [390, 1280])
def test_on_the_site_one_handle_snaps_and_several_need_the_notebook(site, width):
    site.set_viewport_size({"width": width, "height": 720})
    dots, snapping, lone = (fresh(site, name) for name in ("Dots", "Snaps", "Lone"))
    assert dots.get_by_role("link", name="In the notebook").is_visible()
    assert not dots.locator(".lfd-handle").count()
    press(dots, "Far")
    assert "Dots [[9.0, 90.0]]" in browser.sentence(dots).inner_text()
    browser.grab(site, snapping.locator(".lfd-handle"), 0, -250)
    snapping.get_by_text("At 1 and 4.").wait_for()
    snapping.locator(".lfd-handle").press("ArrowRight")
    snapping.get_by_text("At 2 and 4.").wait_for()
    browser.grab(site, lone.locator(".lfd-handle"), -100, 100)
    lone.get_by_text("Lone at [0.5 0.5].").wait_for()
    lone.locator(".lfd-handle").press("ArrowUp")
    lone.get_by_text("Lone at [0.5 1.5].").wait_for()


def test_a_slow_start_a_drag_the_keys_a_reload_a_restart_and_a_typo(folder, chromium, address):
    page = browser.new_page(chromium)
    typo = "sweep(lambda rng, n: rng.nromal(), Slider('n', 'n', [1, 2]))"
    browser.open_notebook(page, url := address(write_notebook(folder, [POINTS, typo], "day2")))
    # anywidget gives up on a widget that has not started within two seconds.
    page.evaluate("{ const after = AbortSignal.timeout; AbortSignal.timeout = () => after(0) }")
    throttle = page.context.new_cdp_session(page)
    throttle.send("Emulation.setCPUThrottlingRate", {"rate": 6})
    figure = browser.in_view(browser.run_all(page))
    throttle.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    browser.grab(page, figure.get_by_role("button", name="a dot 1: at"), -200, -200)
    figure.get_by_text("Dots [[0.0, 100.0]").wait_for()
    error = page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
    assert "rng.nromal()" in error.text_content() and "lfd_aides" not in error.text_content()
    assert "saved copy" not in page.inner_text(".jp-Notebook")

    with page.expect_response(
        lambda response: "contents/day2" in response.url and response.request.method == "PUT"
    ):
        page.keyboard.press("Control+s")
    browser.open_notebook(page, url)
    browser.in_view(figure).get_by_text("Dots [[0.0, 100.0]").wait_for()
    browser.drag(page, browser.sliders(figure), 1)
    figure.get_by_text("Size 9.").wait_for()
    page.keyboard.press("Shift+Enter")
    figure.get_by_text("Size 6. Dots [[2.0, 10.0]").wait_for()

    page.evaluate(f"{browser.NOTEBOOK}.sessionContext.restartKernel()")
    for _ in range(2):
        page.get_by_text("This is a saved copy").wait_for()
        assert page.locator(".jp-OutputArea img:visible").count() == 1
        assert not page.locator(".jp-OutputArea button:visible").count()
        assert not any(
            box.evaluate("box => box.offsetHeight")
            for box in page.locator(".jp-OutputArea-child", has_text="model not found").all()
        )
        browser.command(page, "docmanager:save")
        browser.open_notebook(page, url)


def test_in_lesson_01_shift_enter_shows_the_question_and_every_figure_fits(
    folder, chromium, address
):
    shutil.copy(NOTEBOOK, folder)
    page = browser.new_page(chromium)
    browser.open_notebook(page, address(f"lab/tree/{NOTEBOOK.name}"))
    page.locator(".jp-Cell").first.click()
    for cell in nbformat.read(NOTEBOOK, 4).cells:
        page.keyboard.press("Shift+Enter")
        page.wait_for_timeout(300)
        if ".ask(" in cell.source:
            break
    (bank := page.locator(".lfd-figure")).wait_for()
    page.wait_for_timeout(1500)
    room, box = page.locator(".jp-WindowedPanel-outer").bounding_box(), bank.bounding_box()
    assert room["y"] <= box["y"] and box["y"] + box["height"] <= room["y"] + room["height"]

    for figure in browser.run_all(page).all():
        browser.in_view(figure)
        assert figure.locator(".lfd-picture").bounding_box()["width"] > 700
        if figure.locator(".lfd-question").count():
            press(figure, "Show the answer")
            assert "The answer is" in figure.inner_text()
        assert figure.bounding_box()["height"] <= 560
        assert figure.locator(".lfd-body").evaluate("n => n.scrollHeight <= n.clientHeight + 1")
    browser.command(page, "apputils:change-theme", {"theme": "JupyterLab Dark"})
    page.wait_for_selector("body[data-jp-theme-light=false]", state="attached")
    color = browser.sentence(figure).evaluate("node => getComputedStyle(node).color")
    assert color.startswith(("rgb(255", "rgba(255"))
