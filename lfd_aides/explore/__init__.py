"""The interactive figures, one folder to a notebook. End a cell with a figure to show it."""

import inspect
from typing import Any

from lfd_aides._errors import briefly


def shorten_errors(lesson: dict[str, Any]) -> None:
    """Make each figure of a lesson's module show a typo's own line, and not our call stack."""
    figures = {name: lesson[name] for name in lesson["__all__"] if inspect.isfunction(lesson[name])}
    lesson |= {name: briefly()(figure) for name, figure in figures.items()}
