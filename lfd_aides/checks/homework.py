"""What the assignments share: a student's own sample, lettered options, and NumPy alone."""

import sys
from collections.abc import Sequence
from functools import wraps
from string import ascii_uppercase
from types import FrameType
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, close, form_check, variant
from lfd_aides.checks._core import Shape, numbers, require_attempt

__all__ = [
    "agree",
    "check_letters",
    "check_numbers",
    "my_letters",
    "my_options",
    "my_rows",
    "numpy_only",
]

_LIBRARIES = {"sklearn", "scipy", "pandas", "statsmodels", "torch", "lfd_aides"}


def my_rows(student_id: str, X: Array, y: Array) -> tuple[Array, Array]:
    """All of the rows, in an order of the student's own. So the first N are their own sample."""
    order = variant(student_id, f"rows of {len(X)}").permutation(len(X))
    return X[order], y[order]


def my_letters(student_id: str, count: int, places: Sequence[int]) -> set[str]:
    """The letters that `my_options` gives to these places in a list of that many."""
    return set(_letters(student_id, count)[list(places)])


def my_options(student_id: str, options: Sequence[str]) -> None:
    """Print the options, under letters that differ from one student to the next."""
    for letter, option in sorted(zip(_letters(student_id, len(options)), options, strict=True)):
        print(f"{letter}. {option}")


@form_check
def check_letters(rng: Generator, answer: Any, student_id: str, count: int) -> str:
    require_attempt(answer)
    known = ascii_uppercase[:count]
    if not isinstance(answer, str) or not answer or not set(answer.upper()) <= set(known):
        raise Mistake("shape", f'Give letters from A to {known[-1]} with no gaps, as in "AB".')
    return f"That names {len(set(answer.upper()))} of the {count}."


@form_check
def check_numbers(
    rng: Generator, answer: Any, student_id: str, shape: Shape = (), shares: bool = False
) -> None:
    """For numbers that cannot be negative. `shares` cannot pass 1 either."""
    values = numbers(answer, shape)
    if np.any(values < 0):
        raise Mistake("negative", "What we ask for cannot be negative.")
    if shares and np.any(values > 1):
        raise Mistake("not_a_share", "Give shares from 0 to 1, and not counts or percentages.")


def agree(a: ArrayLike, b: ArrayLike) -> bool:
    """For a hidden test: the same numbers, to 0.1% of the largest."""
    return close(np.ravel(a), np.ravel(b), 1e-3)


def numpy_only(function: Any) -> Any:
    """The same function, to hand to a check, but a call into another library is a mistake."""
    if not callable(function):
        return function

    @wraps(function)
    def watched(*arguments: Any) -> Any:
        used: list[str] = []

        def note(frame: FrameType, event: str, _: object) -> None:
            module = str(frame.f_globals.get("__name__"))
            # A check may hand over a function of its own.
            if module.split(".")[0] in _LIBRARIES and not module.startswith("lfd_aides.checks"):
                used.append(module.split(".")[0])
                sys.setprofile(before)

        before = sys.getprofile()
        sys.setprofile(note)
        try:
            result = function(*arguments)
        finally:
            sys.setprofile(before)
        if used:
            raise Mistake(
                "library",
                f"This question is NumPy only, and your function calls `{used[0]}`. Write that "
                "step yourself, with arrays.",
            )
        return result

    return watched


def _letters(student_id: str, count: int) -> Array:
    return variant(student_id, "options").permutation(list(ascii_uppercase[:count]))
