"""What the assignments share: a student's own sample, lettered options, NumPy alone, handing in."""

import json
import os
import sys
from collections.abc import Sequence
from functools import wraps
from pathlib import Path
from string import ascii_uppercase
from types import FrameType, FunctionType
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, close, form_check, seeding, variant
from lfd_aides.checks._core import Shape, numbers, require_attempt

_LIBRARIES = {"sklearn", "scipy", "pandas", "statsmodels", "torch", "lfd_aides"}
_STUB = "NotImplementedError"


def my_rows(student_id: str, X: Array, y: Array) -> tuple[Array, Array]:
    """All of the rows, in an order of the student's own. So the first N are their own sample."""
    order = variant(student_id, f"rows of {len(X)}").permutation(len(X))
    return X[order], y[order]


def my_letters(student_id: str, count: int, places: Sequence[int]) -> set[str]:
    """The letters that `my_options` gives to these places in a list of that many."""
    letters = variant(student_id, "options").permutation(list(ascii_uppercase[:count]))
    return set(letters[list(places)])


def my_options(student_id: str, options: Sequence[str]) -> None:
    """Print the options, under letters that differ from one student to the next."""
    letters = variant(student_id, "options").permutation(list(ascii_uppercase[: len(options)]))
    for letter, option in sorted(zip(letters, options, strict=True)):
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


def ready_to_hand_in(names: dict[str, Any], *questions: str) -> None:
    """Print, question by question, what is still blank. `names` is the notebook's `globals()`.

    A question is its number and its answers: the name of a variable or a function, or else
    `text:ID` or `code:ID` for a cell, which we can see only in the saved file.
    """
    if seeding.is_missing(names.get("STUDENT_ID", "not asked for")):
        print("Your id is missing! Type it at the top, and redo the answers that use your data.")
    elif "STUDENT_ID" in names:
        print(f"Your answers are for the id {names['STUDENT_ID']}. Check that it is yours.\n")
    path, saved = _saved_cells(names)
    for number, *answers in map(str.split, questions):
        found = [_state(answer, names, saved) for answer in answers]
        parts = []
        for state in "BLANK", "check yourself", "done":
            if which := [label for label, its_state in found if its_state == state]:
                parts.append(f"{state}: {', '.join(which)}")
        print(f"Question {number}.", "; ".join(parts) or "check yourself")
    print("\nA named answer counts as blank until its cell has been run, with no `raise` line.")
    if saved:
        print(f"Other answers are as you last saved them in {path}. Hand in that file.")
    else:
        print("Your saved file cannot be read from here, so look over the other answers yourself.")


def _state(answer: str, names: dict[str, Any], saved: dict[str, str]) -> tuple[str, str]:
    """What to call an answer, and whether it is done."""
    kind, _, key = answer.rpartition(":")
    if not kind:
        value = names.get(key)
        raises = isinstance(value, FunctionType) and _STUB in value.__code__.co_names
        is_empty = value is None or value is ... or (isinstance(value, str) and not value.strip())
        return key, "BLANK" if raises or is_empty else "done"
    label = "the written answer" if kind == "text" else "the plot" if "plot" in key else "the code"
    if key not in saved:
        return label, "check yourself"
    is_blank = _STUB in saved[key] or not saved[key].replace("YOUR ANSWER HERE", "").strip()
    return label, "BLANK" if is_blank else "done"


def _saved_cells(names: dict[str, Any]) -> tuple[str, dict[str, str]]:
    """The file that VS Code or Jupyter says this notebook is, and its cells' text by grade id."""
    try:
        path = Path(names.get("__vsc_ipynb_file__") or os.environ["JPY_SESSION_NAME"])
        # Older servers give it from their own root. A kernel starts in its notebook's folder.
        cells = json.loads(Path(path if path.is_absolute() else path.name).read_bytes())["cells"]
        marked = [cell for cell in cells if "grade_id" in cell["metadata"].get("nbgrader", {})]
        return path.name, {
            c["metadata"]["nbgrader"]["grade_id"]: "".join(c["source"]) for c in marked
        }
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return "", {}
