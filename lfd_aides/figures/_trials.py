"""Runs an experiment at every setting of some controls, and names a trial that fails."""

import itertools
import math
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from tqdm import tqdm

from lfd_aides._errors import Mistake, briefly
from lfd_aides._validation import Array, require_count
from lfd_aides.figures._controls import Control
from lfd_aides.figures._description import require_call
from lfd_aides.figures._handles import Free

_MOST_CALLS = 1_000_000
_PATIENCE = 1  # seconds before progress shows


class Trials:
    """The results of `trial(rng, **values)`, repeated at every setting of the controls.

    A trial returns a number, an array, or a dict of those. It may put things to draw first, as in
    `return X, y, error`, and then those of the first trial are kept. Trial n gets the same random
    numbers at every setting.

    `results` has an array for each name in the dict, or for the function's own name. Its axes are
    the trials, each control after the first, the first control, and then the result's own axes.
    That is the order in which `look.Curves` takes them.
    """

    def __init__(
        self, trial: Callable[..., Any], *controls: Control, trials: int = 100, seed: int = 0
    ) -> None:
        require_call(trial, ["rng"], controls)
        if any(isinstance(control, Free) for control in controls):
            raise ValueError("Trials run at every stop, so give only Sliders and Choices.")
        require_count("trials", trials)
        axes = [*controls[1:], *controls[:1]]
        shape = trials, *(len(control.stops) for control in axes)
        if (calls := math.prod(shape)) > _MOST_CALLS:
            raise ValueError(
                f"That takes {calls:,} calls, and the limit is {_MOST_CALLS:,}. Use fewer trials, "
                "stops or controls."
            )
        self.results: dict[str, Array] = {}
        self._drawn: dict[tuple[int, ...], list[Any]] = {}
        self._controls = controls
        # Trial by trial, so that a setting which always fails is met at once.
        rounds = itertools.product(*map(range, shape))
        options = {"delay": _PATIENCE, "leave": False, "file": sys.stdout, "unit": " calls"}
        with tqdm(rounds, "Running the trials", calls, **options) as progress, briefly():
            for n, *place in progress:
                values = {c.name: c.stops[stop] for c, stop in zip(axes, place, strict=True)}
                try:
                    result = trial(np.random.default_rng([seed, n]), **values)
                    *drawn, measured = result if isinstance(result, tuple) else [result]
                    self._keep(named_arrays(measured, trial), (n, *place), shape)
                except Mistake:
                    raise
                except NotImplementedError:
                    advice = "Replace its `raise` line with your code."
                    raise Mistake("not_attempted", advice) from None
                except Exception as error:
                    given = "".join(f", {key}={value!r}" for key, value in values.items())
                    raise ValueError(
                        f"{name_of(trial)}(rng{given}) failed in trial {n + 1} of {trials}. "
                        f"{type(error).__name__}: {str(error).rstrip('.')}. To repeat that trial, "
                        f"pass rng = np.random.default_rng([{seed}, {n}])."
                    ) from error
                self._drawn.setdefault(tuple(place), drawn)

    def first(self, *values: Any) -> list[Any]:
        """Return what the first trial gave to draw, at a value of each control."""
        return self._drawn[self._place(values)]

    def at(self, *values: Any) -> dict[str, Array]:
        """Return each result of all the trials, at a value of each control."""
        return {name: found[:, *self._place(values)] for name, found in self.results.items()}

    def _place(self, values: tuple[Any, ...]) -> tuple[Any, ...]:
        stops = [c.index(value) for c, value in zip(self._controls, values, strict=True)]
        return *stops[1:], *stops[:1]

    def _keep(self, found: dict[str, Array], at: tuple[int, ...], shape: tuple[int, ...]) -> None:
        if not self.results:
            self.results = {name: np.empty(shape + value.shape) for name, value in found.items()}
        if found.keys() != self.results.keys():
            raise ValueError(f"It named {list(found)}, but earlier {list(self.results)}.")
        for name, value in found.items():
            if value.shape != (earlier := self.results[name].shape[len(shape) :]):
                raise ValueError(f"Its {name} has shape {value.shape}, but earlier {earlier}.")
            self.results[name][at] = value


def name_of(trial: Callable[..., Any]) -> str:
    return getattr(trial, "__name__", "").replace("<lambda>", "") or "result"


def named_arrays(result: Any, trial: Callable[..., Any]) -> dict[str, Array]:
    """Return a trial's numbers by name. One with no name takes the function's."""
    if result is None:
        raise ValueError("It returned nothing. End it with `return`.")
    named = result if isinstance(result, Mapping) else {name_of(trial).replace("_", " "): result}
    for name, given in named.items():
        value = np.asarray(given)
        if value.dtype.kind not in "biuf" or np.ma.is_masked(given) or np.isnan(value).any():
            what = f"an array for {name!r} with an entry" if value.ndim else f"{given!r:.80},"
            raise ValueError(f"It returned {what} which is not a finite number.")
    return {str(name): np.asarray(value) for name, value in named.items()}
