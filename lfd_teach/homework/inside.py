"""Runs inside a grading kernel, before any of the student's code."""

import gc
import sys
from typing import Any

from IPython import get_ipython

from lfd_aides.checks import seeding

_MOST_PRINTED = 20_000  # characters from one cell


def prepare(student_id: str) -> None:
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
    for stream in sys.stdout, sys.stderr:
        stream.write = limited(stream.write)  # type: ignore[method-assign]
