"""A student's mistakes, and errors that point to the student's own line."""

import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_NOT_THEIRS = str(Path(__file__).parent), *map(sysconfig.get_path, ["stdlib", "purelib"])


class Mistake(Exception):
    """What is wrong with an answer. `kind` is a short name for tests, `message` is for the student.

    A check turns it into feedback, and a figure says that it is waiting.
    """

    def __init__(self, kind: str, message: str) -> None:
        super().__init__(message)
        self.kind = kind


def own_line(error: BaseException | None) -> str:
    """Return the last line of the notebook's own code that led to an error, with its place."""
    found = ""
    while error:
        for frame in traceback.extract_tb(error.__traceback__):
            if frame.line and not frame.filename.startswith(_NOT_THEIRS):
                found = f"In {frame.name}, line {frame.lineno}:\n    {frame.line}"
        error = error.__context__
    return found


def in_brief(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}\n\n{own_line(error)}".strip()


@contextmanager
def briefly() -> Iterator[None]:
    """Have Jupyter show an error from this block in brief, without our own call stack."""
    try:
        yield
    except Exception as error:
        lines = in_brief(error).splitlines()
        error._render_traceback_ = lambda: lines  # type: ignore[attr-defined]
        raise
