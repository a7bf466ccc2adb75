"""The interactive figures, one folder to a notebook. End a cell with a figure to show it."""

from inspect import isfunction
from typing import Any

from lfd_aides._errors import briefly


def exported(lesson: dict[str, Any]) -> list[str]:
    """Return `__all__` for a lesson, whose figures then show a typo's line, and not our stack."""
    figures = [
        name for name, value in lesson.items() if isfunction(value) and value is not exported
    ]
    lesson |= {name: briefly()(lesson[name]) for name in figures}
    return ["QUESTIONS", *figures]
