"""Places the panels. Each gets a slot that holds all of its text and its legend."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure as Sheet
from matplotlib.legend import Legend
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator, StrMethodFormatter
from matplotlib.transforms import Bbox

from lfd_aides._text import tick_text
from lfd_aides.figures._description import Panel, Ticks
from lfd_aides.figures._style import typeset

# In CSS pixels, of which there are 100 to the inch.
_TITLE, _READOUT, _GAP, _RIGHT = 26, 20, 4, 22
_DEPTH = 100


def slots(sheet: Sheet, panels: Sequence[Panel]) -> list[Bbox]:
    """Return each panel's slot in CSS pixels: side by side, or stacked on an upright sheet."""
    width, height = sheet.get_size_inches() * 100
    edges = np.cumsum([0, *(panel.width for panel in panels)])
    pairs = itertools.pairwise(edges / edges[-1])
    if height > width:
        return [Bbox.from_extents(0, (1 - b) * height, width, (1 - a) * height) for a, b in pairs]
    return [Bbox.from_extents(a * width, 0, b * width, height) for a, b in pairs]


def arrange(sheet: Sheet, panels: Sequence[Panel]) -> list[Axes]:
    density = sheet.dpi / 100
    width, height = sheet.get_size_inches() * 100
    places = slots(sheet, panels)
    axes = [_axes(sheet, panel) for panel in panels]
    legends = [_legend(sheet, panel, slot) for panel, slot in zip(panels, places, strict=True)]

    def overhang(ax: Axes, axis: Axis, edge: str) -> float:
        box = axis.get_tightbbox() if ax.axison else None
        return (getattr(ax.bbox, edge) - getattr(box, edge)) / density if box else 0

    for ax, panel, slot, legend in zip(axes, panels, places, legends, strict=True):
        keys = legend.get_window_extent().height / density if legend else 0
        bottom = _GAP + overhang(ax, ax.xaxis, "y0") + keys
        top = (_TITLE if panel.title else 2 * _GAP) + _READOUT * panel.readout
        ax.set_position(Bbox.from_extents(0.1, (slot.y0 + bottom) / height, 0.9, slot.y1 / height))
        left = _GAP + overhang(ax, ax.yaxis, "x0")
        right = _RIGHT if ax.axison else _GAP
        box = Bbox.from_extents(slot.x0 + left, slot.y0 + bottom, slot.x1 - right, slot.y1 - top)
        ax.set_position(Bbox(box.get_points() / [width, height]))
        if panel.equal:
            ax.set_aspect("equal", anchor="N")
        # Above the middle of the axes, unless that would push a long title out of its slot.
        title = sheet.text(0, (slot.y1 - _GAP) / height, panel.title, va="top", ha="center")
        title.set(fontweight="bold")
        typeset([title])
        half = title.get_window_extent().width / density / 2
        title.set_x(min((box.x0 + box.x1) / 2, slot.x1 - 2 - half) / width)
    return axes


def _axes(sheet: Sheet, panel: Panel) -> Axes:
    ax = sheet.add_axes((0.1, 0.2, 0.8, 0.7))
    ax.set(xscale="log" if panel.xlog else "linear", yscale="log" if panel.ylog else "linear")
    ax.set(xlabel=panel.xlabel, ylabel=panel.ylabel, xlim=panel.xlim, ylim=panel.ylim)
    _ticks(ax.xaxis, panel.xticks, panel.xformat, panel.xlog)
    _ticks(ax.yaxis, panel.yticks, panel.yformat, panel.ylog)
    if panel.bare:
        ax.set_axis_off()
    if panel.backdrop:
        blank = set(ax.get_children())
        panel.backdrop(ax)
        for artist in set(ax.get_children()) - blank:  # under all else, in a saved file too
            artist.set_zorder(artist.get_zorder() - _DEPTH)
    ax.set(xlim=panel.xlim, ylim=panel.ylim)
    typeset([ax.xaxis.label, ax.yaxis.label, *ax.texts])
    return ax


def _ticks(axis: Axis, ticks: Ticks | None, format: str | None, log: bool) -> None:
    axis.set_minor_locator(NullLocator())
    if format or log:
        write = StrMethodFormatter(format) if format else FuncFormatter(lambda x, _: tick_text(x))
        axis.set_major_formatter(write)
    if ticks is not None:
        axis.set_ticks(list(ticks), list(ticks.values()) if isinstance(ticks, Mapping) else None)
    elif not log:  # fixed, so that they do not depend on the size of the picture
        limits = axis.get_view_interval()
        round_values = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(*limits)
        axis.set_ticks([tick for tick in round_values if min(limits) <= tick <= max(limits)])


def _legend(sheet: Sheet, panel: Panel, slot: Bbox) -> Legend | None:
    """In as few rows as fit the slot, read from left to right."""
    width, height = sheet.get_size_inches() * 100
    anchor = ((slot.x0 + slot.x1) / 2 / width, slot.y0 / height)
    for rows in range(1, len(panel.legend) + 1):
        columns = -(-len(panel.legend) // rows)
        by_column = [key for first in range(columns) for key in panel.legend[first::columns]]
        legend = sheet.legend(
            handles=by_column, ncols=columns, loc="lower center", bbox_to_anchor=anchor
        )
        typeset(legend.texts)
        if columns == 1 or legend.get_window_extent().width * 100 / sheet.dpi < slot.width - _GAP:
            return legend
        legend.remove()
    return None
