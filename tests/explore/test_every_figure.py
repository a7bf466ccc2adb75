"""Every figure that a lesson shows, with the exercises solved, at the ends of all its controls."""

import itertools
import re

import numpy as np
from matplotlib.collections import Collection
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text

from lfd_aides.figures import Points, Sketch, Slider, _layout
from lfd_aides.figures._canvas import Canvas
from tests.support.notebooks import canvas, each_lesson, lesson, says

pytestmark = each_lesson()


def along(figure, n, indices):
    default = figure.state()
    return [(*default[:n], index, *default[n + 1 :]) for index in indices]


def extremes(figure):
    ends = [(0, len(control.stops) - 1) for control in figure.controls]
    states = {
        figure.state(),
        *itertools.product(*ends),
        *map(figure.state, figure.presets.values()),
    }
    return sorted(states.union(*(along(figure, n, pair) for n, pair in enumerate(ends))), key=repr)


def plotted(figure, state):
    """The numbers behind everything drawn that is not text."""
    data = []
    with canvas(figure).drawn(state) as (_, artists):
        for artist in artists:
            if isinstance(artist, Line2D):
                data.append(artist.get_xydata())
            elif isinstance(artist, Patch):
                data.append(artist.get_transform().transform(artist.get_path().vertices))
            elif isinstance(artist, AxesImage):
                data.append(artist.get_array())
            elif isinstance(artist, Collection):
                data += [artist.get_offsets(), *(path.vertices for path in artist.get_paths())]
    return [np.nan_to_num(np.asarray(values, dtype=float)).round(9).tobytes() for values in data]


def test_every_stop_draws_and_every_control_changes_the_plotted_data(number):
    for name, figure in lesson(number).figures.items():
        rows = [control for control in figure.controls if control not in figure.grabbed]
        assert figure.controls and len(rows) <= 5, "more would not fit a small screen"
        for n, control in enumerate(figure.controls):
            named = (figure.state(values)[n] for values in figure.presets.values())
            entries = dict.fromkeys([*range(len(control.stops)), *named])
            if isinstance(control, Points):
                entries[control.index(0.9 * control.value(0))] = None
            pictures = [plotted(figure, s) for s in along(figure, n, entries)]
            assert any(picture != pictures[0] for picture in pictures), (name, control.name)


def test_corners_have_a_sentence_and_legible_text(number):
    for name, figure in lesson(number).figures.items():
        canvas(figure).render(figure.state())  # which places the fixed text
        sheet = canvas(figure).sheet
        slots = [slot.padded(1) for slot in _layout.slots(sheet, figure.panels)]
        fixed = [*sheet.texts, *(text for legend in sheet.legends for text in legend.texts)]
        for ax in (ax for ax in sheet.axes if ax.axison):
            assert ax.get_xlabel() or ax.get_ylabel()
            for axis in ax.xaxis, ax.yaxis:
                low, high = sorted(axis.get_view_interval())
                ticks = axis.get_ticklabels(), axis.get_ticklocs()
                fixed += [
                    axis.label,
                    *(t for t, at in zip(*ticks, strict=True) if low <= at <= high),
                ]
        for state in extremes(figure):
            where = name, figure.values(state)
            with canvas(figure).drawn(state) as (sentence, _):
                assert re.search(r"\d", sentence) and len(sentence) <= 230, (where, sentence)
                assert not re.search(r"\b(nan|inf|waiting)\b|[-−]0\.0+\b", sentence), sentence
                texts = [*fixed, *(text for ax in sheet.axes for text in ax.texts)]
                boxes = [(t, Text.get_window_extent(t)) for t in texts if t.get_text()]
            for text, box in boxes:
                assert text.get_fontsize() >= 11.3, (where, text)
                inside = (slot.contains(*box.p0) and slot.contains(*box.p1) for slot in slots)
                assert any(inside), ("clipped", where, text)
            for (a, box_a), (b, box_b) in itertools.combinations(boxes, 2):
                assert not box_a.padded(-1).overlaps(box_b.padded(-1)), ("overlap", where, a, b)


def test_a_picture_does_not_depend_on_what_was_drawn_before(number):
    for name, figure in lesson(number).figures.items():
        used = canvas(figure)
        for state in reversed(extremes(figure)):
            used.render(state)
        fresh = Canvas(figure)
        for before, after in zip(fresh.axes, used.axes, strict=True):
            assert before.axis() == after.axis(), ("the axes jumped", name)
        for state in figure.state(), extremes(figure)[-1]:
            assert used.render(state) == fresh.render(state), name


def test_each_panel_opens_on_its_data(number):
    for name, figure in lesson(number).figures.items():
        with canvas(figure).drawn(figure.state()):
            for ax in canvas(figure).axes:
                markers = [line.get_xydata() for line in ax.lines if line.get_linestyle() == "None"]
                inside = [ax.viewLim.contains(*point) for points in markers for point in points]
                assert sum(inside) >= 0.95 * len(inside), name


def dragged_about(figure):
    """Each state on the way, as every slider and point is dragged to its ends."""
    for n, control in enumerate(figure.controls):
        if isinstance(control, Slider):
            yield from along(figure, n, [0, len(control.stops) - 1])
    values = {}
    for corner in [0, 0], [1, 1], [0.5, 0.5]:
        for control in (each for each in figure.grabbed if each in figure.controls):
            panel = figure.panels[control.panel]
            point = [
                np.interp(c, [0, 1], ends)
                for c, ends in zip(corner, [panel.xlim, panel.ylim], strict=True)
            ]
            rows = [[point]] if isinstance(control, Sketch) else list(control.value(0))
            for row in range(len(rows)):
                rows[row] = rows[row] if isinstance(control, Sketch) else point
                values[control.name] = rows
                yield figure.state(values)


def test_dragging_changes_each_picture_and_never_brings_nonsense(number):
    assert len(lesson(number).figures) >= 4
    for name, figure in lesson(number).figures.items():
        states = dict.fromkeys(dragged_about(figure))
        assert any(plotted(figure, s) != plotted(figure, figure.state()) for s in states), name
        for state in states:
            assert not re.search(r"\b(nan|inf)\b", says(figure, **figure.values(state))), name


def test_exercises_start_unattempted_and_their_folded_solutions_pass(number):
    exercises = lesson(number).exercises
    assert len(exercises) >= 2
    for blank, solved in exercises:
        assert (blank.kind, solved.kind) == ("not_attempted", "passed"), solved
