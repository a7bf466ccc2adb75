"""How each lesson asks, and what it puts on the page."""

import re

import pytest
from matplotlib import pyplot

from lfd_aides.figures import Figure
from lfd_teach.refresh import read_source
from tests.support.notebooks import SOURCES, each_lesson, lesson

pytestmark = each_lesson()


def test_every_prediction_has_lettered_answers_and_a_folded_explanation(number):
    cells, questions = read_source(SOURCES[number]).cells, lesson(number).questions
    assert len(questions) >= 3 and "**Predict" not in lesson(number).markdown
    assert len({question.right for question in questions}) > 1, "or the letter gives it away"
    assert set(questions) == set(lesson(number).namespace["explore"].QUESTIONS.values())
    for cell, following in zip(cells, cells[1:], strict=False):
        if "QUESTIONS[" in cell.source:
            assert "print(" not in cell.source
            assert following.source.startswith("<details>"), following.source


def test_the_changed_experiment_runs(number):
    changed, _ = lesson(number).answer_to("**Change the experiment.**")
    assert isinstance(changed, Figure) and re.search(r"\d", changed.render().sentence)


def test_the_students_plot_has_data_and_labels(number):
    lesson(number).answer_to("**Plot it yourself.**")
    ax = pyplot.gcf().axes[0]
    pyplot.close("all")
    assert ax.has_data() and ax.get_xlabel() and ax.get_ylabel()


def test_no_axis_says_that_it_has_no_unit_and_the_book_is_cited_by_section(number):
    panels = [panel for figure in lesson(number).figures.values() for panel in figure.panels]
    assert not [panel for panel in panels if "no unit" in panel.xlabel + panel.ylabel]
    assert re.search(r"[Ss]ections? 9\.\d", lesson(number).text)


def test_each_question_gives_its_verdict_and_knows_what_its_figure_shows(number):
    for figure in (each for each in lesson(number).figures.values() if each.question):
        advice = "check that the answer is still right, and run: python -m scripts.record_results"
        assert figure.question.shows, advice
        assert "The answer is" in figure.spec()["question"]["verdicts"][""], advice


def test_an_error_in_any_figure_is_shown_in_brief(number):
    explore = lesson(number).namespace["explore"]
    for name in set(explore.__all__) - {"QUESTIONS"}:
        with pytest.raises(TypeError) as failure:
            getattr(explore, name)(typo=1)
        assert "unexpected keyword" in failure.value._render_traceback_()[0]
