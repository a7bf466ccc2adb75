"""A printable page of an assignment's worked answers. No test is on it."""

import re
import threading
from itertools import dropwhile

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from lfd_teach.errors import Refusal
from lfd_teach.files import read_notebook
from lfd_teach.homework.cells import with_id
from lfd_teach.homework.course import Assignment, is_test
from lfd_teach.homework.feedback import Page, plots, quoted
from lfd_teach.homework.markup import prose, tag
from lfd_teach.homework.masters import add_up_points, is_hand_in, starts_a_question
from lfd_teach.homework.questions import error_of
from lfd_teach.homework.rebuild import HIDDEN
from lfd_teach.homework.run import run
from lfd_teach.homework.watch import Limits

_EXAMPLE = "example"
_MARKER = re.compile(r"^[^\n]*(BEGIN|END) SOLUTION[^\n]*\n?", re.M)
_FOR_MARKERS = re.compile(r"^[^\n]*BEGIN MARK SCHEME.*?END MARK SCHEME[^\n]*\n?", re.M | re.S)


def write_solutions(assignment: Assignment) -> None:
    master = read_notebook(assignment.master)
    add_up_points(master)
    master.cells = [cell for cell in master.cells if not is_hand_in(cell)]
    for cell in master.cells:
        if cell.cell_type == "code":
            cell.source = with_id(cell.source, _EXAMPLE)
        if not is_test(cell):
            cell.source = _MARKER.sub("", _FOR_MARKERS.sub("", HIDDEN.sub("", cell.source)))
        if is_solution(cell) and (asked := re.match(r"(\w+) = None\n", cell.source)):
            cell.source = f"{cell.source[asked.end() :].rstrip()}\nprint({asked[1]})"
    run(master, _EXAMPLE, [], assignment.master.parent, Limits(300, 4000), threading.Event())
    for cell in master.cells:
        if error := error_of(cell):
            raise Refusal(f"{assignment.master} fails in cell {cell.get('id')}: {error.evalue}")
    # What stands before the first question says how to hand in.
    cells = list(dropwhile(lambda cell: not starts_a_question(cell), master.cells)) or master.cells
    body = tag("p", f"The numbers are for the id “{_EXAMPLE}”. The same code gives yours.")
    body += "".join(_shown(cell) for cell in cells if not is_test(cell))
    path = assignment.root / "solutions" / f"{assignment.name}.html"
    assignment.replace(path, Page(f"{assignment.name}: worked answers", body).as_html())
    print(f"After the deadline, hand out {path}")


def _shown(cell: NotebookNode) -> str:
    if cell.cell_type != "code":
        return quoted(cell.source) if is_solution(cell) else prose(cell.source)
    texts = (
        output.data["text/plain"] if output.output_type == "execute_result" else output.get("text")
        for output in cell.outputs
    )
    results = "".join(tag("samp", text) for text in texts if text)
    return tag("pre", cell.source.strip()) + results + plots(cell)
