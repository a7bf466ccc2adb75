"""Runs a notebook's source in this process, so that tests see exactly what the student sees."""

import ast
import io
import re
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from functools import cache

from lfd_aides._display import Figure
from lfd_aides._display.canvas import Canvas
from lfd_aides._site.lessons import folded_solution
from scripts.refresh_notebooks import pairs, read_source

SOURCES = {source.stem.split("_")[0]: source for source in pairs()}
LESSONS = [name for name in SOURCES if name.isdigit() and "01" <= name <= "09"]
HOMEWORKS = [name for name in SOURCES if name.startswith("hw")]


def run_cell(source, namespace):
    """The value of the cell's last line, as Jupyter would show it."""
    body = ast.parse(source).body
    last = body.pop() if body and isinstance(body[-1], ast.Expr) else None
    exec(compile(ast.Module(body, []), "<cell>", "exec"), namespace)
    return eval(compile(ast.Expression(last.value), "<cell>", "eval"), namespace) if last else None


@dataclass
class Lesson:
    text: str = ""  # all of the prose, on one line
    printed: str = ""
    namespace: dict = field(default_factory=dict)
    figures: dict = field(default_factory=dict)  # by the name of the function that made each
    exercises: list = field(default_factory=list)  # the feedback before and after solving

    def says(self, figure, **values):
        """The figure's sentence at these values."""
        figure = self.figures[figure]
        with canvas(figure).drawn(figure.state(values)) as (sentence, _):
            return sentence

    def percents(self, figure, **values):
        return [float(n) for n in re.findall(r"([\d.]+)%", self.says(figure, **values))]


canvas = cache(Canvas)


@cache
def lesson(number):
    """A lesson, run from top to bottom with each exercise's folded solution filled in."""
    cells = read_source(SOURCES[number]).cells
    prose = " ".join(cell.source for cell in cells if cell.cell_type == "markdown")
    result = Lesson(text=" ".join(prose.split()))
    with redirect_stdout(io.StringIO()) as printed:
        for cell, following in zip(cells, [*cells[1:], None], strict=True):
            if cell.cell_type != "code":
                continue
            value = run_cell(cell.source, result.namespace)
            if isinstance(value, Figure):
                name = re.findall(r"^explore\.(\w+)", cell.source, re.M)[-1]
                result.figures[name + "_again" * (name in result.figures)] = value
            if "exercise" in cell.metadata.get("tags", []):
                assert "<summary>Hint</summary>" in following.source
                run_cell(folded_solution(following), result.namespace)
                solved = run_cell(ast.unparse(ast.parse(cell.source).body[-1]), result.namespace)
                result.exercises.append((value, solved))
    result.printed = printed.getvalue()
    return result
