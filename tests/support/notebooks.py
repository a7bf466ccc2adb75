"""Runs a notebook's code in this process, so that tests see exactly what the student sees."""

import ast
import io
import re
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from functools import cache
from unittest.mock import patch

import pytest
from matplotlib import pyplot

from lfd_aides.figures import Figure, Question
from lfd_aides.figures._canvas import Canvas
from lfd_teach.refresh import last_statement, pairs, read_source
from lfd_teach.site.lessons import folded_solution

pyplot.switch_backend("agg")

SOURCES = {source.stem.split("_")[0]: source for source in pairs()}
LESSONS = [name for name in SOURCES if name.isdigit() and "01" <= name <= "09"]
HOMEWORKS = [name for name in SOURCES if name.startswith("hw")]


def with_lesson(number):
    """Tests that share this mark go to one worker, which then runs the lesson only once."""
    return pytest.mark.xdist_group(f"lesson{number}")


def each_lesson(numbers=LESSONS):
    cases = [pytest.param(number, marks=with_lesson(number)) for number in numbers]
    return pytest.mark.parametrize("number", cases)


def shows_a_figure(code):
    return bool(re.match(r"explore\.\w+\(", last_statement(code)))


def run_cell(source, namespace):
    """The value of the cell's last line, as Jupyter would show it."""
    body = ast.parse(source).body
    last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
    with patch.object(pyplot, "show"):
        exec(compile(ast.Module(body, []), "<cell>", "exec"), namespace)
        return last and eval(compile(ast.Expression(last.value), "<cell>", "eval"), namespace)


@dataclass
class Lesson:
    text: str = ""  # all of the prose, on one line, and then that of the questions
    markdown: str = ""
    printed: str = ""
    namespace: dict = field(default_factory=dict)
    figures: dict = field(default_factory=dict)  # by the name of the function that made each
    questions: list = field(default_factory=list)
    exercises: list = field(default_factory=list)  # the feedback before and after solving

    def says(self, figure, **values):
        return says(self.figures[figure], **values)

    def percents(self, figure, **values):
        return percents(self.figures[figure], **values)

    def answer_to(self, task):
        """Runs the first Python block after those words. Its last value, and what it printed."""
        code = re.search(r"```python\n(.*?)```", self.markdown.split(task)[1], re.S)[1]
        with redirect_stdout(io.StringIO()) as printed:
            return run_cell(code, dict(self.namespace)), printed.getvalue()


canvas = cache(Canvas)


def says(figure, **values):
    """The figure's sentence at these values."""
    with canvas(figure).drawn(figure.state(values)) as (sentence, _):
        return sentence


def percents(figure, **values):
    return [float(n) for n in re.findall(r"([\d.]+)%", says(figure, **values))]


def code_of(name):
    """Each code cell's source, with its folded solution if it is an exercise."""
    cells, code = read_source(SOURCES[name]).cells, []
    for cell, following in zip(cells, [*cells[1:], None], strict=True):
        if "exercise" in cell.metadata.get("tags", []):
            assert "<summary>Hint</summary>" in following.source
            code.append((cell.source, folded_solution(following)))
        elif cell.cell_type == "code":
            code.append((cell.source, ""))
    return tuple(code)


@cache
def run(code):
    """From top to bottom. An exercise runs as it is given, and then solved."""
    result = Lesson()
    no_progress_bar = patch("lfd_aides.figures._trials._PATIENCE", 1e6)
    with redirect_stdout(io.StringIO()) as printed, no_progress_bar:
        for source, solution in code:
            value = run_cell(source, result.namespace)
            if isinstance(value, Figure):
                name = re.findall(r"^(?:explore\.)?(\w+)\(", source, re.M)[-1]
                while name in result.figures:
                    name += "_again"
                result.figures[name] = value
                result.questions += [value.question] if value.question else []
            elif isinstance(value, Question):
                result.questions.append(value)
            if solution:
                run_cell(solution, result.namespace)
                solved = run_cell(ast.unparse(ast.parse(source).body[-1]), result.namespace)
                result.exercises.append((value, solved))
    pyplot.close("all")
    result.printed = printed.getvalue()
    return result


@cache
def lesson(number):
    cells = read_source(SOURCES[number]).cells
    markdown = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    result = run(code_of(number))
    asked = [text for q in result.questions for part in ([q.text], *q.answers) for text in part]
    return replace(result, text=" ".join(" ".join([markdown, *asked]).split()), markdown=markdown)
