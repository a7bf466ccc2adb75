import asyncio
import io
from functools import partial
from types import SimpleNamespace

import ipywidgets
import matplotlib
import numpy as np
import pytest
from PIL import Image

from lfd_aides._display import Choice, Figure, Panel, Slider, live, log_stops, look
from lfd_aides._display.ahead import DrawingAhead
from lfd_aides._display.pictures import Pictures


def wave(draws=None):
    def draw(ax, cycles, sign):
        if draws is not None:
            draws.append(cycles)
        x = np.linspace(0, 1)
        ax.plot(x, sign * np.sin(cycles * x))
        return f"<b>{12 // (9 - cycles)}</b> $1 to $2"

    controls = [Slider("cycles", "Cycles", range(1, 10), 2), Choice("sign", "Sign", [1, -1])]
    return Figure("Wave", controls, [Panel("Wave", "x", "y", (0, 1), (-1, 1))], draw)


def test_log_stops_land_exactly_on_powers_of_ten():
    assert log_stops(0.001, 100_000)[::10] == [0.001, 0.01, 0.1, 1, 10, 100, 1e3, 1e4, 1e5]


def test_unknown_controls_and_stops_are_refused():
    with pytest.raises(ValueError, match="no control 'speed'"):
        wave().render({"speed": 1})
    with pytest.raises(ValueError, match="no stop at 2.5"):
        wave().render({"cycles": 2.5})


def test_any_size_and_density():
    assert wave().render(size=(390, 500), density=2).image.size == (780, 1000)


def test_a_users_style_neither_spoils_a_figure_nor_is_changed():
    plain = wave().render()
    with matplotlib.rc_context({"axes.facecolor": "black", "lines.linewidth": 9}):
        assert wave().render() == plain
        assert matplotlib.rcParams["axes.facecolor"] == "black"


def test_a_picture_matrix_has_its_first_row_on_top():
    def draw(ax):
        look.picture(ax, [[1, -1], [-1, -1]], (0, 1, 0, 1))
        return ""

    image = Figure("", [], [Panel("", "", "", (0, 1), (0, 1))], draw).render().image.convert("L")
    assert [image.getpixel((x, y)) for y in (100, 300) for x in (100, 400)] == [0, 255, 255, 255]


def test_live_widgets_show_the_described_picture_and_keep_text_as_text():
    figure = wave()
    shown = live.Live(figure)
    shown.controls[0].index = 4
    expected = figure.render({"cycles": 5}, density=2)
    assert bytes(shown.image.value) == expected.encode("jpeg")
    assert Image.open(io.BytesIO(shown.image.value)).size == (960, 700)
    assert "&lt;b&gt;3&lt;/b&gt;" in shown.sentence.value


def test_an_error_shows_under_the_figure_and_clears():
    shown = live.Live(wave())
    first = bytes(shown.image.value)
    shown.controls[0].index = 8
    assert "ZeroDivisionError" in shown.sentence.value
    assert shown.image.layout.visibility == "hidden"
    live.pictures._pictures.clear()
    shown.controls[0].index = 1
    assert (bytes(shown.image.value), shown.image.layout.visibility) == (first, None)


def test_closing_leaves_no_widget_behind():
    registry = getattr(ipywidgets.widgets.widget, "_instances", None)
    registry = ipywidgets.Widget.widgets if registry is None else registry  # ipywidgets 7
    before = set(registry)
    live.Live(wave()).close()
    assert set(registry) == before


def test_the_cache_is_used_and_bounded():
    draws = []
    figure = wave(draws)
    pictures = Pictures(most_bytes=3.5 * len(Pictures().get(figure, (0, 0))[0]))
    draws.clear()
    for index in [0, 1, 0, 1, 2, 3, 4, 5, 0]:
        pictures.get(figure, (index, 0))
        assert pictures.bytes <= pictures.most_bytes
    assert draws == [1, 2, 3, 4, 5, 6, 1]


def test_a_frame_outlives_the_pixels_that_canvases_share():
    first = wave().render()
    kept = first.image.tobytes()
    assert wave().render({"cycles": 7}).image.tobytes() != kept == first.image.tobytes()


def test_idle_time_goes_to_the_handles_neighbors_and_then_to_new_figures(monkeypatch):
    timers, draws, closed_draws = [], [], []
    loop = SimpleNamespace(call_later=lambda delay, *call: timers.append(partial(*call)))
    monkeypatch.setattr(asyncio, "get_running_loop", lambda: loop)
    figure, closed, ahead = wave(draws), wave(closed_draws), DrawingAhead(Pictures())
    ahead.shown(figure)
    ahead.shown(closed)
    ahead.moved(figure, (0, 0), 0, 1)  # overtaken by the next move
    ahead.moved(figure, (2, 1), 0, -1)
    ahead.forget(closed)
    while timers:
        timers.pop(0)()
    assert draws[:5] == [3, 2, 1, 4, 5]
    assert draws[5:] == [2, 1, 3, 4, 5, 6, 7, 8, 9]  # the last one raises, unseen
    assert not closed_draws
