"""Repeats an experiment of lesson 08, and keeps both its numbers and the arrays to draw."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.explore.cleaning.experiments import Trial
from lfd_aides.figures import Choice, Slider, look


def repeat(
    trial: Callable[..., Trial], arrays: str, along: Slider, *by: Choice, trials: int
) -> tuple[dict[Any, list[Array]], dict[str, Array]]:
    """The first trial's arrays at each setting, and all trials' numbers as `Curves` takes them."""
    shown: dict[Any, list[Array]] = {}
    found: list[Mapping[str, float]] = []

    def experiment(rng: Generator, **values: Any) -> Mapping[str, float]:
        parts, numbers = _unpack(trial(rng, **values), arrays)
        shown.setdefault(tuple(values[control.name] for control in (along, *by)), parts)
        found.append(numbers)
        return numbers

    look.Curves.of(experiment, along, *by, trials=trials)  # it shows progress, and names a fault
    shape = trials, *(len(control.stops) for control in (*by, along))
    return shown, {name: np.reshape([row[name] for row in found], shape) for name in found[0]}


def _unpack(result: Trial, arrays: str) -> tuple[list[Array], Mapping[str, float]]:
    *parts, numbers = result if isinstance(result, tuple) else [None]
    if len(parts) != len(arrays.split()) or not isinstance(numbers, Mapping):
        raise ValueError(f"End it with `return {arrays}` and a dict with a number for each curve")
    parts = [np.asarray(part) for part in parts]
    if len({part.shape[:1] for part in parts[:3]}) > 1 or not all(part.ndim for part in parts):
        raise ValueError(f"The first three of {arrays} need one entry for each example")
    return parts, numbers
