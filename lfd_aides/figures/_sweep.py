"""An experiment of a few lines, repeated at every setting and shown as a live curve."""

import itertools
import math
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from tqdm import tqdm

from lfd_aides._errors import Mistake
from lfd_aides._text import counted
from lfd_aides._validation import Array, is_number, require_count
from lfd_aides.figures._controls import Control
from lfd_aides.figures._description import Panel, require_call
from lfd_aides.figures._figure import Figure
from lfd_aides.figures.look import Curves

_MOST_CALLS, _MOST_CURVES = 1_000_000, 6
_PATIENCE = 1  # seconds before progress shows


def sweep(
    trial: Callable[..., float | Mapping[str, float]],
    *controls: Control,
    trials: int = 100,
    seed: int = 0,
) -> Figure:
    """The mean of `trial(rng, **values)` against the first control, with its 95% interval.

    A trial returns a number, or a dict with one number for each curve. Trial n gets the same random
    numbers at every setting, so that curves are smooth. All settings are run at once, up to a
    million calls in all, and dragging only shows the results.
    """
    if not controls:
        raise ValueError('Give a control to sweep, such as Slider("k", "Neighbors k", [1, 3, 5]).')
    require_call(trial, ["rng"], controls)
    require_count("trials", trials)
    if (calls := trials * math.prod(len(control.stops) for control in controls)) > _MOST_CALLS:
        raise ValueError(
            f"That takes {calls:,} calls, and the limit is {_MOST_CALLS:,}. Use fewer trials, "
            "stops or controls."
        )
    name = getattr(trial, "__name__", "").replace("<lambda>", "") or "result"
    title, (main, *others) = f"Mean of {counted(trials, 'trial')}", controls
    try:
        curves = Curves(main, _run(trial, name, [*others, main], trials, seed), by=others)
    except Mistake as mistake:  # an exercise that is not done yet must not stop Run All
        return Figure(title, controls, [Panel(title, main.label)], _raising(mistake))

    def draw(ax: Axes, /, **values: Any) -> str:
        setting = [values[control.name] for control in controls]
        curves.draw(ax, *setting)
        where = " and ".join(f"{c.label} at {c.texts[c.index(values[c.name])]}" for c in controls)
        found = "; ".join(
            f"{curve}: {_rounded(mean, doubt)}"
            for curve, (mean, doubt) in curves.at(*setting).items()
        )
        interval = " The band and the ± show a 95% interval for the mean." * (trials > 1)
        return f"{title}, with {where}. {found}.{interval}"

    words = name.replace("_", " ")
    return Figure(f"{words} against {main.label}", controls, [curves.panel(title, words)], draw)


def _run(
    trial: Callable[..., Any], name: str, controls: Sequence[Control], trials: int, seed: int
) -> dict[str, Array]:
    """For each curve, an array by trial and then by the stop of each control."""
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


def _rounded(mean: float, doubt: float) -> str:
    """To as many decimals as give the doubt two digits."""
    if doubt <= 1e-12 * abs(mean):
        return f"{mean:z.6g}"
    decimals = max(0, 1 - math.floor(math.log10(doubt)))
    return f"{mean:z,.{decimals}f} ± {doubt:,.{decimals}f}"


def _raising(mistake: Mistake) -> Callable[..., str]:
    def draw(ax: Axes, /, **values: Any) -> str:
        raise mistake.with_traceback(None)

    return draw
