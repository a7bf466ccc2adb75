"""Fits the limits that a panel leaves out, once, so that they stay still during a drag."""

import itertools
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib.figure
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from numpy.typing import ArrayLike

from lfd_aides._validation import Array
from lfd_aides.figures._description import Description, Limits, Panel, State

_MOST_STATES = 300
_fitted: WeakKeyDictionary[Description, list[Panel]] = WeakKeyDictionary()


def around(values: ArrayLike, log: bool = False, margin: float = 0.05) -> Limits:
    """Limits that hold all of the values which the axis can show, with a margin."""
    values = np.ravel(np.asarray(values, dtype=float))
    values = values[np.isfinite(values)]
    values = np.log10(values[values > 0]) if log else values
    low, high = (values.min(), values.max()) if len(values) else (0, 1)
    size = max(abs(low), abs(high))
    room = margin * (high - low) if high - low > 1e-12 * size else size / 10 or 1
    return (10 ** (low - room), 10 ** (high + room)) if log else (low - room, high + room)


def fitted_panels(figure: Description) -> Sequence[Panel]:
    if not any(panel.xlim is None or panel.ylim is None for panel in figure.panels):
        return figure.panels
    if figure not in _fitted:
        _fitted[figure] = _fit(figure)
    return _fitted[figure]


def _fit(figure: Description) -> list[Panel]:
    axes = list(matplotlib.figure.Figure().subplots(1, len(figure.panels), squeeze=False)[0])
    for ax, panel in zip(axes, figure.panels, strict=True):
        if panel.backdrop:
            panel.backdrop(ax)
    reached = [[_take_extent(ax) for ax in axes]]
    for state in _survey(figure):
        with suppress(Exception):  # the error is shown if the student goes there
            figure.draw(*axes, **figure.values(state))
        reached.append([_take_extent(ax) for ax in axes])
    fitted = []
    extents: Array = np.concatenate(reached, axis=2)  # [panel, x or y, value]
    for ax, panel, (x, y) in zip(axes, figure.panels, extents, strict=True):
        low, high = around(y, panel.ylog)
        ylim = (high, low) if ax.yaxis_inverted() else (low, high)  # as `imshow` leaves it
        fitted.append(
            replace(
                panel,
                xlim=around(x, panel.xlog) if panel.xlim is None else panel.xlim,
                ylim=ylim if panel.ylim is None else panel.ylim,
                equal=panel.equal or ax.get_aspect() == 1,
            )
        )
    return fitted


def _survey(figure: Description) -> list[State]:
    """Every state, or of very many: the corners, the presets, and each control moved by itself."""
    stops = [range(len(control.stops)) for control in figure.controls]
    presets = map(figure.state, figure.presets.values())
    if math.prod(map(len, stops)) <= _MOST_STATES:
        return [*itertools.product(*stops), *presets]
    start = figure.state()
    alone = ((*start[:n], i, *start[n + 1 :]) for n, own in enumerate(stops) for i in own)
    corners = itertools.product(*((0, own[-1]) for own in stops))
    return list(dict.fromkeys([*alone, *corners, *presets]))


def _take_extent(ax: Axes) -> Array:
    """The extreme x and y of what is drawn, in two rows. It leaves the axes empty."""
    # matplotlib measures what its own methods add. The artists of `look` skip that work.
    seen: list[Any] = [ax.dataLim.get_points(), [ax.dataLim.minpos]]
    seen += [line.get_xydata() for line in ax.lines if line.get_transform() is ax.transData]
    seen += [patch.get_path().vertices for patch in ax.patches if isinstance(patch, PathPatch)]
    seen += [np.reshape(image.get_extent(), (2, 2)).T for image in ax.images]
    for artist in [*ax.lines, *ax.patches, *ax.collections, *ax.images, *ax.texts]:
        artist.remove()
    points = np.ma.masked_invalid(np.vstack(seen))
    extremes = (
        points.min(axis=0),
        points.max(axis=0),
        np.ma.masked_less_equal(points, 0).min(axis=0),
    )
    return np.ma.filled(np.ma.column_stack(extremes), np.nan)
