"""A prediction, in the kernel and in a stored notebook."""

import re
from dataclasses import replace

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lfd_aides.checks import call
from lfd_aides.figures import Figure, Panel, Question, Slider, look, sweep
from lfd_teach.execute import execute
from lfd_teach.refresh import KERNEL, STILL
from tests.support.notebooks import canvas, run_cell, says

CELL = """from lfd_aides.checks import call
from lfd_aides.figures import Choice, Question, Slider, sweep
answers = [("It <b>falls</b>.", "Halving tempts."), ("E_out grows.", "Squares."), ("No.", "Lazy.")]
question = Question("What does $1 or $2 do?", answers, "B", {"n": 3, "sign": 1})
controls = Slider("n", "Size", range(6), 1), Choice("sign", "Sign", [-1, 1])
sweep(lambda rng, n, sign: sign * n**2, *controls, trials=1, traced=True).ask(question)"""
ALONE = 'Question("Alone?", [("Yes.", "So it is."), ("Never.", "Hardly.")], "A")'


@pytest.fixture
def figure():
    return run_cell(CELL, {})


def test_only_the_questions_own_setting_answers_it(figure):
    states = [(n, sign) for n in range(6) for sign in (0, 1)]
    assert [state for state in states if figure.frame(state)["settles"]] == [(3, 1)]
    verdict = figure.spec()["question"]["verdicts"]["A"]
    assert re.search("guessed A.*&lt;b&gt;falls.*Halving tempts.*answer is B", verdict)
    assert "E<sub>out</sub>" in verdict


def test_a_figures_own_test_cannot_excuse_a_control_that_has_strayed(figure):
    question = replace(figure.question, settled_at={"n": 3})
    figure = replace(figure, settled=lambda n, **_: n > 2).ask(question)
    assert figure.settles((5, 0)) and not figure.settles((5, 1)) and not figure.settles((2, 0))


@pytest.mark.parametrize(
    ("result", "has_a_verdict"),
    [("sign * n**2", True), ("sign * n**2 * 1.01", True), ("-sign * n**2", False), ("n**3", False)],
)
def test_an_edited_experiment_gets_no_verdict(figure, result, has_a_verdict):
    question = replace(figure.question, shows=[says(figure), says(figure, n=3, sign=1)])
    edited = run_cell(CELL.replace("sign * n**2", result), {}).ask(question)
    verdicts = edited.spec()["question"]["verdicts"].values()
    assert {"no verdict" not in verdict for verdict in verdicts} == {has_a_verdict}


def test_an_unsolved_exercise_gets_no_verdict(figure):
    waiting = replace(figure, draw=lambda ax, **_: call(None, shape=()))
    assert "no verdict yet" in waiting.spec()["question"]["verdicts"]["B"]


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
    keys = [look.key("E_in"), look.key("$1 to $2")]
    sheet = canvas(Figure("", [], [Panel(ylabel="E_out in $", legend=keys)], lambda ax: "")).sheet
    assert sheet.axes[0].get_ylabel() == r"$\mathregular{E_{out}}$ in \$"
    assert [text.get_parse_math() for text in sheet.legends[0].texts] == [True, False]


def notebook():
    cells = [new_markdown_cell("# Asked"), *map(new_code_cell, [CELL, ALONE])]
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


@pytest.mark.slow
def test_a_reader_with_no_kernel_finds_the_result_under_a_fold():
    execute(stored := notebook(), STILL)
    asked, picture, caption = (output.data for output in stored.cells[1].outputs)
    seen, folded = caption["text/html"].split("<details>", 1)
    assert "<b>C.</b> No." in asked["text/html"] and "image/png" in picture
    assert "result: -1" in seen and "answer is" not in seen + asked["text/html"]
    assert "<img" in folded and "result: 9" in folded and "The answer is B" in folded
    assert re.search("Never.*<details>.*So it is", stored.cells[2].outputs[0].data["text/html"])
