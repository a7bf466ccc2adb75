"""Runs inside a grading kernel, before any of the student's code."""

import builtins
import dis
import gc
import io
import re
import sys
from types import ModuleType
from typing import Any
from unittest.mock import MagicMock

from IPython import get_ipython
from IPython.display import Image, display

from lfd_aides.checks import seeding

_MOST_PRINTED = 20_000  # characters from one cell
# They set up the student's own machine, and have nothing to do here.
_SETTING_UP = re.compile(
    r"^(\s*)(?:[%!](?:.*\s-m\s+)?(?:pip3?|uv|conda|mamba)|(?:pip|conda) install|%matplotlib)\b.*"
)
_FROM_COLAB = re.compile(r"(?:from|import) google\.colab\b")  # not inside a `try`


def prepare(student_id: str, our_cells: list[str], answers: list[str]) -> None:
    shell = get_ipython()
    gc.set_threshold(50_000)  # a short life, spent mostly on imports that leave no garbage
    seeding.seed = 0  # the same file must get the same grade twice
    # IPython's own exit ends the kernel a moment later, during some innocent cell.
    shell.user_ns.update(exit=sys.exit, quit=sys.exit)
    room = _MOST_PRINTED

    def before_cell(*_: object) -> None:
        nonlocal room
        room = _MOST_PRINTED
        shell.user_ns["STUDENT_ID"] = student_id or seeding.NO_ID

    def limited(write: Any) -> Any:
        def write_some(text: str) -> int:
            nonlocal room
            if room > 0:
                write(text[:room])
            room -= len(text)
            return len(text)

        return write_some

    shell.events.register("pre_run_cell", before_cell)
    shell.events.register("post_run_cell", _show_open_plots)
    shell.input_transformers_cleanup.append(_without_set_up)
    shown_by = shell.display_formatter.ipython_display_formatter
    shown_by.for_type_by_name("matplotlib.figure", "Figure", _show_as_png)
    _keep_our_names_apart(shell, our_cells, answers)
    for stream in sys.stdout, sys.stderr:
        stream.write = limited(stream.write)  # type: ignore[method-assign]


def _without_set_up(lines: list[str]) -> list[str]:
    if any(map(_FROM_COLAB.match, lines)):
        for module in "google", "google.colab":
            sys.modules.setdefault(module, MagicMock())
    return [_SETTING_UP.sub(r"\1pass", line.rstrip("\n")) + "\n" for line in lines]


def _show_as_png(figure: Any) -> None:
    """Show a plot at the size of a page, whichever format the student chose."""
    png, dpi = io.BytesIO(), min(100, 1200 / max(figure.get_size_inches()))
    figure.savefig(png, format="png", dpi=dpi, bbox_inches="tight")
    display(Image(png.getvalue()))


def _show_open_plots(_: object) -> None:
    """Show what a backend other than Jupyter's has kept to itself."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        for number in pyplot.get_fignums():
            _show_as_png(pyplot.figure(number))
        pyplot.close("all")


def _keep_our_names_apart(shell: Any, our_cells: list[str], answers: list[str]) -> None:
    """Our cells see the student's names, except any that would hide Python's or their own.

    So `sum = 3` or `np = 3` breaks no test, and still holds in the student's own functions.
    """
    theirs, ours = shell.user_module, ModuleType("__main__")
    reserved, before = set(vars(builtins)), {}

    def enter(cell: Any) -> None:
        if cell.raw_cell in our_cells:
            for name, value in vars(theirs).items():
                if name not in reserved or name in answers:
                    setattr(ours, name, value)
            before.update(vars(ours))
            code = compile(shell.transform_cell(cell.raw_cell), "", "exec")
            reserved.update(
                i.argval for i in dis.get_instructions(code) if i.opname == "STORE_NAME"
            )
            shell.user_module, shell.user_ns = ours, vars(ours)

    def leave(_: object) -> None:
        if shell.user_module is ours:
            shell.user_module, shell.user_ns = theirs, vars(theirs)
            for name, value in vars(ours).items():
                if before.pop(name, before) is not value:
                    reserved.add(name)
                    if not name.startswith("_"):  # those are the hidden tests' own
                        setattr(theirs, name, value)

    shell.events.register("pre_run_cell", enter)
    shell.events.register("post_run_cell", leave)
