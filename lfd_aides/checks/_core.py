"""What every check shares: calling the student's work safely, and saying what went wrong.

A check is a function `(rng, answer, ...)` under `@check`. It tries the answer on data drawn from
`rng`, and raises `Mistake` at the first thing that it can name. It hints, and never shows the
answer.
"""

import copy
import inspect
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from numbers import Real
from typing import Any

import numpy as np

from lfd_aides._errors import Mistake
from lfd_aides._quiet import no_printing, no_warnings
from lfd_aides._text import as_html
from lfd_aides.checks import seeding

Shape = tuple[int, ...]
Diagnosis = tuple[str, str]  # the kind and the message of a Mistake
_NEARLY = "Look for a small constant that you add, or for rounding."
_OF_FORM = {"not_attempted", "not_a_function", "error", "no_return", "shape", "library"}
_BUG_IS_LEFT = (
    "It runs, but a bug is left. Try it on a few rows whose answer you can work out by hand. "
    "After grading, your feedback names the bug."
)


class CheckFailed(AssertionError):
    def _render_traceback_(self) -> list[str]:
        return [str(self)]  # the diagnosis, without our call stack


@dataclass(frozen=True, repr=False)
class Feedback:
    """True if no fault was found. Shows itself in a notebook."""

    kind: str
    message: str
    verified: bool = True  # or only the answer's form was examined

    def __bool__(self) -> bool:
        return self.kind == "passed"

    def require(self) -> None:
        """For a graded cell: fail with the diagnosis, or say that the check passed."""
        if not self:
            raise CheckFailed(repr(self))
        print(repr(self))

    def __repr__(self) -> str:
        return f"{self._heading[0]} {self.message}"

    def _repr_html_(self) -> str:
        heading, color = self._heading
        message = as_html(self.message)
        message = re.sub("`([^`]+)`", r"<code>\1</code>", message)
        style = f"border-left: 5px solid {color}; padding: 0.4em 0.8em"
        return f'<div style="{style}"><b>{heading}</b> {message}</div>'

    @property
    def _heading(self) -> tuple[str, str]:
        if self.kind == "not_attempted":
            return "Not attempted.", "#6B6B6B"
        if not self:
            return "Not yet.", "#D55E00"
        return ("Passed.", "#009E73") if self.verified else ("Received.", "#0072B2")


def check(examine: Callable[..., str | None]) -> Callable[..., Feedback]:
    """Turn `examine(rng, answer, ...)` into `check(answer, ...)`. It may return its own praise."""
    return _checking(examine, verified=True)


def form_check(examine: Callable[..., str | None]) -> Callable[..., Feedback]:
    """As `check`, for a graded number: it says "Received", and leaves the verdict to a hidden test.

    It must treat the right answer as it treats the wrong ones near it, or a loop could find it.
    """
    return _checking(examine, verified=False)


def bug_hunt(examine: Callable[..., str | None]) -> Callable[..., Feedback]:
    """As `check`, where finding the bugs is the question: it names one only at grading."""
    return _checking(examine, verified=True, hints=False)


def _checking(
    examine: Callable[..., str | None], verified: bool, hints: bool = True
) -> Callable[..., Feedback]:
    signature = inspect.signature(examine)

    @wraps(examine)
    def run(*arguments: Any, **keywords: Any) -> Feedback:
        try:
            given = signature.bind(None, *arguments, **keywords).arguments
            _require_id(given.get("student_id", "not needed"))
            with np.errstate(all="ignore"):
                praise = examine(np.random.default_rng(seeding.seed), *arguments, **keywords)
        except Mistake as mistake:
            may_say = hints or seeding.seed is not None or mistake.kind in _OF_FORM
            return Feedback(mistake.kind, str(mistake) if may_say else _BUG_IS_LEFT)
        if verified:
            return Feedback("passed", praise or "Your answer has every property that we tried.")
        form = praise or "It has the right form."
        return Feedback("passed", f"{form} Whether it is right is found at grading.", verified)

    run.__signature__ = signature.replace(  # type: ignore[attr-defined]
        parameters=list(signature.parameters.values())[1:], return_annotation=Feedback
    )
    return run


def _require_id(student_id: object) -> None:
    """Under nbgrader's Validate. Elsewhere a warning must do, since a master runs with no id."""
    if os.environ.get("NBGRADER_EXECUTION") == "validate" and seeding.is_missing(student_id):
        raise Mistake("no_id", "Set STUDENT_ID at the top, and then answer for your own data.")


def call(
    function: Any,
    *arguments: Any,
    shape: Shape | list[Shape] | None,
    if_nan: Diagnosis | None = None,
) -> Any:
    """The student's function's result on copies of the arguments, as an array of floats.

    `shape` is the result's, `()` for one number. A list of shapes asks for that many results, and
    None takes the result as it comes. `if_nan` names the usual cause of NaN, where there is one.
    A function that is blank, fails, or changes its input raises a `Mistake` that says so.
    """
    if function is None or function is ...:
        raise Mistake("not_attempted", "Write your function, then run this cell again.")
    if not callable(function):
        raise Mistake("not_a_function", "Pass the function itself, without calling it.")
    name = f"`{getattr(function, '__name__', 'your function')}`"
    copies: list[Any] = [
        a.copy() if isinstance(a, np.ndarray) else copy.copy(a) if isinstance(a, list) else a
        for a in arguments
    ]
    try:
        with no_warnings(), no_printing():
            result = function(*copies)
    except Mistake:
        raise
    except NotImplementedError:
        raise Mistake(
            "not_attempted", f"Replace the `raise` line in {name} with your code, and run it again."
        ) from None
    except (Exception, SystemExit) as error:
        shapes = " and ".join(str(a.shape) for a in arguments if isinstance(a, np.ndarray))
        given = f" It was given arrays of shape {shapes}." if shapes else ""
        if "broadcast" in str(error) or "mismatch" in str(error):
            given += " Each row is an example: check your axes and transposes."
        if "indexing arrays" in str(error):
            given += " To pick both rows and columns, write `X[rows][:, columns]`."
        problem = f"{type(error).__name__}: {str(error)[:300].rstrip('. ')}"
        raise Mistake("error", f"{name} raised {problem}.{given}") from None

    if result is None:
        raise Mistake("no_return", f"{name} returned nothing. Does it end with `return`?")
    if result is ...:
        raise Mistake("not_attempted", f"Replace the `...` in {name} with your code.")
    for original, used in zip(arguments, copies, strict=True):
        if isinstance(original, np.ndarray) and original.tobytes() != used.tobytes():
            raise Mistake(
                "in_place",
                f"{name} changed its input. `X -= ...` and `X[...] = ...` write into the caller's "
                "array; make a new one, as `X = X - ...` and `X.copy()` do.",
            )
    if shape is None:
        return result
    if not isinstance(shape, list):
        return _array(result, shape, f"The result of {name}", if_nan)
    has_parts = isinstance(result, tuple | list | np.ndarray) and np.iterable(result)
    if not has_parts or len(result) != len(shape):
        raise Mistake("shape", f"{name} should return {len(shape)} things, separated by commas.")
    return [
        _array(part, wanted, f"Result {place} of {name}", if_nan)
        for place, (part, wanted) in enumerate(zip(result, shape, strict=True), start=1)
    ]


def number(answer: Any) -> float:
    """A numeric answer that the student typed or computed."""
    return float(numbers(answer, ()))


def numbers(answer: Any, shape: Shape) -> Any:
    require_attempt(answer)
    if isinstance(answer, str):
        raise Mistake("shape", "Give a number, without quotes, units or a percent sign.")
    return _array(answer, shape, "Your answer")


def close(a: Any, b: Any, tolerance: float = 1e-6) -> bool:
    """Equal in shape, and in value to a share of the larger one's size."""
    a, b = np.asarray(a, dtype=float), np.asarray(b, dtype=float)
    size = max(np.abs(a).max(initial=0), np.abs(b).max(initial=0), 1e-3)
    return a.shape == b.shape and bool(np.all(np.abs(a - b) <= tolerance * size))


def alike(a: Any, b: Any, tolerance: float = 1e-4) -> bool:
    """As `close`, but a right answer passes in float32, or with a guard such as σ + 1e-5."""
    return close(a, b, tolerance)


def refuse_near_miss(result: Any, expected: Any, advice: str = _NEARLY) -> None:
    """For an answer that failed and fits no named mistake: if it is within 2%, say so."""
    if close(result, expected, 0.02):
        gap = np.abs(np.subtract(result, expected)).max()
        raise Mistake("nearly_right", f"Nearly right: it is off by at most {gap:.1g}. {advice}")


def require_attempt(answer: Any) -> None:
    if answer is None or answer is ...:
        raise Mistake("not_attempted", "Put your answer in the cell above, and run it.")


def is_among(answer: float, readings: Any, tolerance: float) -> bool:
    """Whether a copied number is one of a figure's readings, but for rounding."""
    return bool(np.any(np.abs(np.subtract(readings, answer)) < tolerance))


def shape_of(result: Any) -> Shape:
    """As `np.shape`, but () for parts of unequal sizes, such as a pair of different arrays."""
    try:
        return np.shape(result)
    except ValueError:
        return ()


def _array(result: Any, shape: Shape, subject: str, if_nan: Diagnosis | None = None) -> Any:
    try:
        array = np.asarray(result)
        if array.dtype.kind == "c":  # as from np.linalg.eig or a matrix root
            array = array.real if np.allclose(array.imag, 0) else np.full(array.shape, np.nan)
        if not all(isinstance(v, Real | np.bool_) for v in array.flat[:1]):
            raise TypeError
        array = array.astype(float)
    except (TypeError, ValueError):
        raise Mistake(
            "shape", f"{subject} should be made of numbers, but it is a {type(result).__name__}."
        ) from None
    if shape == () and array.size == 1:
        array = array.reshape(())
    if array.shape != shape:
        if array.shape == shape[::-1]:
            raise Mistake(
                "transposed",
                f"{subject} has shape {array.shape}, not {shape}: rows and columns are swapped.",
            )
        wanted = f"have shape {shape}" if shape else "be a single number"
        raise Mistake("shape", f"{subject} should {wanted}, but its shape is {array.shape}.")
    if not np.isfinite(array).all():
        if if_nan:
            raise Mistake(*if_nan)
        raise Mistake(
            "not_finite",
            f"{subject} holds NaN or infinity. Look for a division by zero, or a root or a log "
            "of a negative number.",
        )
    return array
