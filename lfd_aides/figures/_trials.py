"""Runs an experiment at every setting of some controls, and names a trial that fails."""

import itertools
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from tqdm import tqdm

from lfd_aides._errors import Mistake
from lfd_aides._validation import Array, is_number, require_count
from lfd_aides.figures._controls import Control
from lfd_aides.figures._description import require_call
from lfd_aides.figures._handles import Free

_MOST_CALLS, _MOST_CURVES = 1_000_000, 6
_PATIENCE = 1  # seconds before progress shows


def name_of(trial: Callable[..., Any]) -> str:
    return getattr(trial, "__name__", "").replace("<lambda>", "") or "result"


def run_trials(
    trial: Callable[..., Any], controls: Sequence[Control], trials: int, seed: int
) -> dict[str, Array]:
    """For each curve, an array by trial and then by the stop of each control."""
    require_call(trial, ["rng"], controls)
    if any(isinstance(control, Free) for control in controls):
        raise ValueError("Trials run at every stop, so each control must be a Slider or a Choice.")
    require_count("trials", trials)
    if (calls := trials * math.prod(len(control.stops) for control in controls)) > _MOST_CALLS:
        raise ValueError(
            f"That takes {calls:,} calls, and the limit is {_MOST_CALLS:,}. Use fewer trials, "
            "stops or controls."
        )
    name = name_of(trial)
    names = [control.name for control in controls]
    settings = list(itertools.product(*(control.stops for control in controls)))
    results: dict[str, list[float]] = {}
    # Trial by trial, so that a setting which always fails is met at once.
    rounds = itertools.product(range(trials), settings)
    options = {"delay": _PATIENCE, "leave": False, "file": sys.stdout, "unit": " calls"}
    with tqdm(rounds, "Running the trials", trials * len(settings), **options) as progress:
        for n, setting in progress:
            values = dict(zip(names, setting, strict=True))
            try:
                numbers = _numbers(trial(np.random.default_rng([seed, n]), **values), name)
                if results and numbers.keys() != results.keys():
                    raise ValueError(f"It named {list(numbers)}, but earlier {list(results)}.")
            except Mistake:
                raise
            except NotImplementedError:
                raise Mistake("not_attempted", "Replace its `raise` line with your code.") from None
            except Exception as error:
                given = ", ".join(f"{key}={value!r}" for key, value in values.items())
                raise ValueError(
                    f"{name}(rng, {given}) failed in trial {n + 1} of {trials}. "
                    f"{type(error).__name__}: {str(error).rstrip('.')}. To repeat that trial, pass "
                    f"rng = np.random.default_rng([{seed}, {n}])."
                ) from error
            for curve, number in numbers.items():
                results.setdefault(curve, []).append(number)
    shape = trials, *(len(control.stops) for control in controls)
    return {curve: np.reshape(numbers, shape) for curve, numbers in results.items()}


def _numbers(result: Any, name: str) -> dict[str, float]:
    if result is None:
        raise ValueError("It returned nothing. End it with `return`.")
    curves = result if isinstance(result, Mapping) else {name.replace("_", " "): result}
    if not 1 <= len(curves) <= _MOST_CURVES:
        raise ValueError(f"It named {len(curves)} curves. There is room for 1 to {_MOST_CURVES}.")
    for value in map(np.asanyarray, curves.values()):
        if value.size != 1:
            raise ValueError(
                f"It returned {value.size} values. Return one number, such as their mean, or a "
                "dict with one number for each curve."
            )
        if value.dtype.kind not in "biuf" or not is_number(value.sum() * 1.0):
            raise ValueError(f"It returned {value.item()!r}, which is not a finite number.")
    return {str(curve): float(np.sum(value)) for curve, value in curves.items()}
