"""The curve of a sweep: means over trials against a control, and where that control stands."""

import itertools
import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from lfd_aides._text import tick_text
from lfd_aides._validation import Array, is_number
from lfd_aides.figures._controls import Choice, Control
from lfd_aides.figures._description import Panel, require_call
from lfd_aides.figures._limits import around
from lfd_aides.figures._style import BLUE, GREEN, GREY, INK, PURPLE, RED
from lfd_aides.figures._trials import Trials, name_of, named_arrays
from lfd_aides.figures.look import marks

_STYLES = [(INK, "-"), (PURPLE, "--"), (GREEN, "-."), (GREY, ":"), (BLUE, "-"), (RED, "--")]
_BAND = 0.16  # its opacity


class Curves:
    """Means against the stops of the control `along`, each in a band: its 95% interval.

    Each of `results` has an axis for the trials, one for each control in `by`, and last one for
    the stops of `along`. Without the axis of trials it is exact, and has no band. A single number
    in place of the last axis is a level to compare with, and NaN is not drawn.

    Several curves are `named` where they are, or in a `legend` if they come to lie on each other.
    `styles` lists a (color, line) for each. The axis is logarithmic if the stops look so, or if
    `log` says so. A stop at 0 then stands apart, on the left.

    A `traced` curve spans only the control's opening stop, the current one and any `start`, so
    that the picture does not answer a question before the student has dragged.
    """

    def __init__(
        self,
        along: Control,
        results: Mapping[str, Any],
        *,
        by: Sequence[Control] = (),
        styles: Sequence[tuple[str, str]] = (),
        log: bool | None = None,
        traced: bool = False,
        start: Any = None,
        named: bool = True,
        legend: bool = False,
    ) -> None:
        self._traced, self._start = traced, along.index(along.default if start is None else start)
        self._opening = along.index(along.default)
        self._named, self._legend = named and not legend, legend
        self._controls, self._axis = (along, *by), _Axis(along, log)
        self._styles = dict(zip(results, itertools.cycle(styles or _STYLES)))
        shape = tuple(len(control.stops) for control in (*by, along))
        self._results: dict[str, Any] = {
            name: _summary(name, values, shape) for name, values in results.items()
        }
        self._levels = {
            name for name in results if np.shape(results[name])[-1:] in [(), (1,)] and shape[-1] > 1
        }

    @classmethod
    def of(
        cls,
        trial: Callable[..., float | Mapping[str, float]],
        along: Control,
        *by: Control,
        trials: int = 100,
        seed: int = 0,
        **options: Any,
    ) -> "Curves":
        """Return the curves of `trial(rng, **values)`: a number, or a dict of numbers."""

        require_call(trial, ["rng"], [along, *by])

        def numbers(rng: np.random.Generator, /, **values: Any) -> dict[str, Array]:
            return _one_number_each(named_arrays(trial(rng, **values), trial))

        numbers.__name__ = name_of(trial)
        runs = Trials(numbers, along, *by, trials=trials, seed=seed)
        return cls(along, runs.results, by=by, **options)

    def at(self, *values: Any) -> dict[str, tuple[float, float]]:
        """Each curve's mean and half its interval, at a value of `along` and of each of `by`."""
        stop, *rest = self._indices(values)
        return {name: tuple(both[:, *rest, stop]) for name, both in self._results.items()}

    def draw(
        self, ax: Axes, *values: Any, mark: Collection[str] | None = None, whole: bool = False
    ) -> list[float]:
        """Draw that setting on its `panel`, and return the means there.

        `mark` picks the curves that get a dot. With `whole`, a traced curve is drawn in full.
        """
        stop, *rest = self._indices(values)
        means = {name: mean for name, (mean, _) in self.at(*values).items()}
        if self._traced and not whole:
            first, _, last = sorted([self._start, self._opening, stop])
            self._lines(ax, rest, slice(first, last + 1))
            if first == last:
                self._invite(ax, means.values())
        elif rest or self._traced:
            self._lines(ax, rest)
        dots = [name for name in means if name not in self._levels] if mark is None else mark
        marks.here(ax, [(self._axis.places[stop], means[name]) for name in dots])
        for name in dots if len(means) > 1 else ():  # says which curve each dot is on
            color = self._styles[name][0]
            marks.points(ax, (self._axis.places[stop], means[name]), color, ms=7, mew=0, zorder=6)
        if self._named and len(means) > 1:
            named = [name for name in means if np.isfinite(means[name])]
            # A level is named at the far end, out of the way of the curves that start beside it.
            far = max(self._axis.places, key=lambda x: abs(x - self._axis.places[self._start]))
            at = [(far if n in self._levels else self._axis.places[stop], means[n]) for n in named]
            marks.tags(ax, np.array(at), named, [self._styles[name][0] for name in named])
        return list(means.values())

    def panel(
        self, title: str = "", ylabel: str = "", including: Sequence[float] = (), **options: Any
    ) -> Panel:
        """Return a panel that fits the curves. It takes `Panel`'s keywords.

        The y axis also reaches the heights in `including`, so that its ends hint at no result.
        """
        edges = [
            (mean - half_width, mean + half_width) for mean, half_width in self._results.values()
        ]
        changes = self._traced or self._controls[1:]
        keys = [marks.key(name, color, line=line) for name, (color, line) in self._styles.items()]
        own: dict[str, Any] = {
            "xlabel": self._controls[0].label,
            "xlim": around(self._axis.places, self._axis.log, self._axis.margin),
            "xlog": self._axis.log,
            "xticks": self._axis.ticks,
            "ylim": around([*np.ravel(edges), *including], options.get("ylog", False)),
            "legend": keys if self._legend else (),
            # Lines that no control changes are painted once.
            "backdrop": None if changes else lambda ax: self._lines(ax, []),
        }
        return Panel(title, ylabel=ylabel, **own | options)

    def _invite(self, ax: Axes, heights: Iterable[float]) -> None:
        """Say what the empty axes are waiting for, at the height that is farthest from any mark."""
        points = [(self._axis.places[0], y) for y in heights if np.isfinite(y)]
        taken = (ax.transData + ax.transAxes.inverted()).transform(np.reshape(points, (-1, 2)))
        gaps = {y: np.abs(taken[:, 1] + 0.04 - y).min(initial=1) for y in (0.5, 0.7, 0.3, 0.9, 0.1)}
        height = max(gaps, key=lambda y: min(gaps[y], 0.25))
        style: Any = {"color": GREY, "style": "italic", "ha": "center", "va": "center"}
        ax.text(0.5, height, "slide to see the curve", transform=ax.transAxes, **style)

    def _indices(self, values: Sequence[Any]) -> list[int]:
        if len(values) != len(self._controls):
            raise ValueError(f"Give a value for each of {[c.name for c in self._controls]}.")
        return [control.index(v) for control, v in zip(self._controls, values, strict=True)]

    def _lines(self, ax: Axes, rest: list[int], stops: slice = slice(None)) -> None:
        order = (stops.start or 0) + np.argsort(self._axis.places[stops])
        x, joined = self._axis.places[order], self._axis.joined[order]
        for name, (color, line) in self._styles.items():
            mean, half_width = self._results[name][:, *rest][:, order]
            if name in self._levels:
                ax.axhline(mean[0], color=color, ls=line, lw=1.5, zorder=1.5)
                continue
            ax.add_artist(Line2D(x[joined], mean[joined], color=color, ls=line))
            low, high = (np.column_stack([x, mean + side * half_width]) for side in (-1, 1))
            if (banded := joined & np.isfinite(half_width)).any() and half_width.any():
                marks.polygon(ax, [*low[banded], *high[banded][::-1]], color, alpha=_BAND)
            if not joined.all():
                bar = {"color": color, "lw": 9, "alpha": _BAND, "solid_capstyle": "butt"}
                marks.segments(ax, low[~joined], high[~joined], **bar)
                marks.points(ax, np.column_stack([x, mean])[~joined], color, ms=7)


class _Axis:
    """Where each stop of a control stands, and which of them a line joins."""

    def __init__(self, control: Control, log: bool | None) -> None:
        stops = control.stops
        self.ticks: dict[float, str] | None = None
        if isinstance(control, Choice) or len(stops) == 1 or not all(map(is_number, stops)):
            self.places, self.joined = np.arange(len(stops)), np.zeros(len(stops), dtype=bool)
            self.log, self.margin = False, 0.5 / max(len(stops) - 1, 1)
            self.ticks = dict(enumerate(control.texts))
            return
        values = np.array(stops, dtype=float)
        positive = values[values > 0]
        low, high = positive.min(initial=np.inf), positive.max(initial=0)
        crowded_low = high >= 10 * low and np.median(positive) < (low + high) / 4
        self.log = bool(values.min() >= 0 and (crowded_low if log is None else log))
        self.joined, self.margin = (values > 0) | (not self.log), 0.04
        self.places = np.where(self.joined, values, low * (low / high) ** 0.2 if self.log else 0)
        gaps = np.diff(np.sort(np.log(self.places) if self.log else self.places))
        if gaps.min() > gaps.sum() / 6:  # few enough to label them all
            self.ticks = dict(zip(self.places, map(tick_text, values), strict=True))
        elif self.log:
            apart = dict.fromkeys(self.places[~self.joined], "0")
            self.ticks = apart | {tick: tick_text(tick) for tick in _round_numbers(low, high)}


def _one_number_each(curves: dict[str, Array]) -> dict[str, Array]:
    if not 1 <= len(curves) <= len(_STYLES):
        raise ValueError(f"It named {len(curves)} curves. There is room for 1 to {len(_STYLES)}.")
    for value in curves.values():
        if value.size != 1:
            raise ValueError(
                f"It returned {value.size} values. Return one number, such as their mean, or a "
                "dict with one number for each curve."
            )
        if np.isinf(value).any():
            raise ValueError(f"It returned {value.item()}, which is not a finite number.")
    return {name: value.reshape(()) for name, value in curves.items()}


def _round_numbers(low: float, high: float) -> list[float]:
    """At most four or five on a log axis, with 1 among them if it is in range."""
    powers = range(math.floor(math.log10(low)), math.floor(math.log10(high)) + 1)
    step, leading = math.ceil(len(powers) / 4), [1] if high >= 100 * low else [1, 3]
    ticks = (float(f"{n}e{power}") for power in powers if power % step == 0 for n in leading)
    return [tick for tick in ticks if low <= tick <= high]


def _summary(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Array:
    """The mean over the trials, and half of its 95% interval by Student's t."""
    values = np.asarray(values, dtype=float)
    trials = values if values.ndim > len(shape) else values[None]
    N, mean, half_width = len(trials), trials.mean(axis=0), 0.0
    if N > 1:
        from scipy.special import stdtrit  # slow to load, and a figure with no band can do without

        half_width = stdtrit(N - 1, 0.975) * (trials - trials[0]).std(axis=0, ddof=1) / np.sqrt(N)
    try:
        return np.array([np.broadcast_to(part, shape) for part in (mean, half_width)])
    except ValueError:
        raise ValueError(
            f"The results of {name!r} have shape {values.shape}. Give {('trials', *shape)}: an "
            "axis for the trials, one for each control in `by`, and last the stops of `along`."
        ) from None
