"""A prediction: in the kernel, in a stored notebook, in JupyterLab and on the site."""

import re

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lfd_aides.figures import Figure, Question, Slider, look, sweep
from lfd_teach.cli import main
from lfd_teach.execute import execute
from lfd_teach.refresh import KERNEL, STILL
from tests.support import browser
from tests.support.notebooks import canvas, run_cell

CELL = """from lfd_aides.figures import Choice, Question, Slider, sweep
answers = [("It <b>falls</b>.", "Halving tempts."), ("E_out grows.", "Squares."), ("No.", "Lazy.")]
question = Question("What does $1 or $2 do?", answers, "B", {"n": 3, "sign": 1})
controls = Slider("n", "Size", range(6), 1), Choice("sign", "Sign", [-1, 1])
sweep(lambda rng, n, sign: sign * n**2, *controls, trials=1, traced=True).ask(question)"""
ALONE = 'Question("Alone?", [("Yes.", "So it is."), ("Never.", "Hardly.")], "A")'


@pytest.fixture
def figure():
    return run_cell(CELL, {})


def test_the_verdict_waits_for_a_guess_and_for_the_result(figure):
    shown = figure.widget()
    size, sign = shown.live.controls.values()
    assert shown.verdict.value == ""
    shown.buttons["A"].click()
    shown.buttons["B"].click()
    size.index = 5
    assert "Your guess is A" in shown.verdict.value and "tempts" not in shown.verdict.value
    size.index, sign.index = 0, 1
    assert "tempts" not in shown.verdict.value
    size.index = 4  # past the stop that settles it
    size.index = 1
    assert re.search("guessed A.*&lt;b&gt;falls.*Halving tempts.*answer is B", shown.verdict.value)
    assert "E<sub>out</sub>" in shown.verdict.value


def test_dragging_alone_gives_no_verdict_and_one_click_shows_everything(figure):
    shown = figure.widget()
    shown.live.move_to((5, 1))
    assert shown.verdict.value == ""
    shown.skip.click()
    assert shown.live.state == (3, 1) and "The answer is B" in shown.verdict.value
    shown.close()
    assert shown.live.comm is shown.buttons["A"].comm is None


def test_a_question_that_cannot_work_is_refused(figure):
    answers = [("a", "why"), ("b", "why")]
    for make, message in [
        (lambda: Question("?", ["ab", "cd"], "A"), "two to four answers"),
        (lambda: Question("?", answers[:1], "A"), "two to four answers"),
        (lambda: Question("?", answers, "C"), "right answer's letter"),
        (lambda: figure.ask(Question("?", answers, "A")), "opens at the setting"),
        (lambda: figure.ask(Question("?", answers, "A", {"m": 1})), "no control 'm'"),
    ]:
        with pytest.raises(ValueError, match=message):
            make()
    assert figure.ask(Question("?", answers, "A", {"n": 99})).settled_state == (5, 0)


@pytest.mark.parametrize(("n", "drawn"), [(2, [2]), (4, [2, 3, 4]), (0, [0, 1, 2])])
def test_a_traced_curve_runs_from_the_opening_stop_to_the_current_one(n, drawn):
    figure = sweep(lambda rng, n: n**2, Slider("n", "n", range(6), 2), trials=1, traced=True)
    with canvas(figure).drawn((n,)):
        curve, _ = canvas(figure).axes[0].lines
        assert curve.get_xydata().tolist() == [[x, x**2] for x in drawn]


def test_an_error_measure_gets_a_subscript_and_money_stays_money():
    curves = look.Curves(Slider("n", "n", [1, 2]), {"E_in": np.ones(2), "$1 to $2": np.ones(2)})
    figure = Figure("", [], [curves.panel(ylabel="E_out in $")], lambda ax: "")
    sheet = canvas(figure).sheet
    assert sheet.axes[0].get_ylabel() == r"$\mathregular{E_{out}}$ in \$"
    assert [text.get_parse_math() for text in sheet.legends[0].texts] == [True, False]


def notebook():
    cells = [new_markdown_cell("# Asked"), *map(new_code_cell, [CELL, ALONE])]
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


def test_a_reader_with_no_kernel_finds_the_result_under_a_fold():
    execute(stored := notebook(), STILL)
    asked, picture, caption = (output.data for output in stored.cells[1].outputs)
    seen, folded = caption["text/html"].split("<details>", 1)
    assert "<b>C.</b> No." in asked["text/html"] and "image/png" in picture
    assert "result: -1" in seen and "answer is" not in seen + asked["text/html"]
    assert "<img" in folded and "result: 9" in folded and "The answer is B" in folded
    assert re.search("Never.*<details>.*So it is", stored.cells[2].outputs[0].data["text/html"])


class TestInABrowser:
    pytestmark = browser.needed

    def test_on_the_site(self, tmp_path):
        nbformat.write(notebook(), tmp_path / "asked.ipynb")
        assert main(["site", str(tmp_path / "site"), "--from", str(tmp_path / "asked.ipynb")]) == 0
        with browser.chromium() as chromium:
            page = browser.new_page(chromium, offline=True)
            page.goto((tmp_path / "site" / "asked.html").as_uri())
            assert page.locator(".verdict").all_inner_texts() == ["", ""]
            page.get_by_role("button", name="It <b>falls</b>.").click()
            page.get_by_text("Your guess is A.").wait_for()
            page.locator("[type=range]").press("End")
            page.locator("[type=radio]").last.check()
            page.locator(".verdict", has_text="Halving tempts.").wait_for()
            page.get_by_role("button", name="Never.").click()
            page.locator(".verdict", has_text="Hardly.").wait_for()

            page.goto((tmp_path / "site" / "asked.html").as_uri() + "#present-3")
            page.reload()
            page.keyboard.press("a")
            page.locator(".lfd-figure figcaption", has_text="result: 9").wait_for()
            assert "The answer is B" in page.inner_text("main")

    def test_in_jupyterlab_through_a_restart_and_a_reopening(self, tmp_path):
        nbformat.write(notebook(), tmp_path / "asked.ipynb")
        with browser.chromium() as chromium:
            with browser.jupyter(tmp_path) as address:
                page = browser.new_page(chromium, height=1200)
                figure = browser.run_all(page, address("lab/tree/asked.ipynb"))
                answer = page.locator(".lfd-answer").first
                answer.click(position={"x": 100, "y": 12})  # on its words, not its letter
                page.locator(".lfd-verdict", has_text="Your guess is A.").wait_for()
                page.get_by_role("button", name="Show the answer").first.click()
                page.locator(".lfd-verdict", has_text="Halving tempts.").wait_for()
                assert page.locator(".jp-OutputArea img:visible").count() == 2  # its two layers
                assert "saved copy" not in page.inner_text(".jp-Notebook")

                page.evaluate(f"{browser.NOTEBOOK}.sessionContext.restartKernel()")
                browser.handles(figure).wait_for(state="hidden")
                assert_only_the_saved_copy(page)
                browser.command(page, "docmanager:save")

                browser.open_notebook(page, address("lab/tree/asked.ipynb"))
                error = page.locator(".jp-OutputArea-child", has_text="model not found").first
                assert error.evaluate("box => box.offsetHeight") == 0
                assert_only_the_saved_copy(page)
            with browser.jupyter(tmp_path) as address:  # another's Jupyter, which does not trust it
                browser.open_notebook(page, address("lab/tree/asked.ipynb"))
                assert_only_the_saved_copy(page)


def assert_only_the_saved_copy(page):
    page.get_by_text("This is a saved copy").first.wait_for()
    assert page.locator(".jp-OutputArea img:visible").count() == 1
    assert page.locator(".jp-OutputArea button:visible").count() == 0
