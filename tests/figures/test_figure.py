import subprocess
import sys
from types import SimpleNamespace

import ipywidgets
import matplotlib
import matplotlib.style
import nbformat
import numpy as np
import pytest

from lfd_aides.figures import Choice, Figure, Panel, Slider, _live, look, sweep
from lfd_aides.figures._canvas import Canvas
from lfd_aides.figures._live import Live
from lfd_aides.figures._plain import plain_widgets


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
    assert Slider.log_stops(0.001, 100_000)[::10] == [0.001, 0.01, 0.1, 1, 10, 100, 1e3, 1e4, 1e5]


def test_unknown_controls_and_stops_are_refused():
    with pytest.raises(ValueError, match="no control 'speed'"):
        wave().render({"speed": 1})
    with pytest.raises(ValueError, match="no stop at 2.5"):
        wave().state({"cycles": 2.5})


def test_a_program_that_names_a_stop_which_is_gone_gets_the_nearest():
    assert wave().render({"cycles": 5.8}).sentence == wave().render({"cycles": 6}).sentence
    assert wave().render({"cycles": 5.8}).sentence != wave().render({"cycles": 5}).sentence


def test_any_size_and_density():
    assert wave().render(size=(390, 500), density=2).image.size == (780, 1000)


def of_every_kind():
    """Made anew, since an artist takes its defaults from the style of the moment."""

    def draw(ax):
        ax.plot([0, 1], marker="o")
        ax.scatter([0.2], [0.7])
        ax.bar(0.5, 0.3, 0.1)
        look.bars(ax, 0.8, 0.4, look.BLUE, 0.1)
        look.label(ax, [0.2, 0.2], "text")

    keys = [look.key("line", marker="s", line="--"), look.area_key("area", look.RED)]
    return [
        Figure("", [], [Panel("Title", "x", "y", legend=keys)], draw),
        sweep(lambda rng, n: {"a": rng.random() * n, "b": n}, Slider("n", "n", [1, 2]), trials=3),
    ]


@pytest.mark.parametrize("style", ["ggplot", "dark_background", "seaborn-v0_8-poster", "classic"])
def test_a_style_chosen_after_import_neither_spoils_a_figure_nor_is_changed(style, tmp_path):
    def seen(folder):
        first, second = of_every_kind()
        return first.render(), second.render(), first.save(folder / "x.svg").read_bytes()

    plain = seen(tmp_path / "plain")
    with matplotlib.style.context([style, {"axes.facecolor": "black", "lines.linewidth": 9}]):
        theirs = matplotlib.rcParams.copy()
        assert seen(tmp_path / "styled") == plain
        assert dict.items(matplotlib.rcParams) == dict.items(theirs)


@pytest.mark.parametrize("change", [{"xlim": (0, 9)}, {"title": "mine"}, {"ylabel": "height"}])
def test_a_draw_that_changes_its_axes_is_told_and_spoils_no_later_picture(change):
    def draw(ax, changes):
        ax.plot([0, 1])
        ax.set(**change if changes else {})

    figure = Figure("", [Choice("changes", "", [False, True])], [Panel(xlim=(0, 1))], draw)
    canvas = Canvas(figure)
    plain = canvas.render((0,))
    with pytest.raises(ValueError, match=f"changed the {next(iter(change))} .* in the Panel"):
        canvas.render((1,))
    assert canvas.render((0,)) == plain


def test_a_description_that_cannot_work_is_refused_at_once():
    size = Slider("size", "Size", np.linspace(0, 1, 11))
    assert size.texts[3] == "0.3" and size.index(0.3) == 3
    for make, message in [
        (lambda: Figure("", [size], [Panel(), Panel()], lambda ax, size: ""), r"\(ax, ax, size\)"),
        (lambda: Figure("", [size], [Panel()], lambda ax, width: ""), r"\(ax, size\)"),
        (lambda: Figure("", [size], Panel(), lambda ax, size: ""), "list of one or more panels"),
        (lambda: Figure("", size, [Panel()], lambda ax, size: ""), "List the controls"),
        (lambda: Slider("k", "k", []), "no stops"),
        (lambda: Slider("k", "k", [1.01, 1.02], show="{:.0f}"), "read the same"),
        (lambda: Slider.log_stops(0, 10), "0 < low"),
    ]:
        with pytest.raises(ValueError, match=message):
            make()


def test_stops_stay_between_their_ends():
    assert Slider.log_stops(0.02, 30, 3) == [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20]
    assert Slider.linear_stops(0, 1, 0.35) == [0, 0.35, 0.7]
    assert Slider.linear_stops(0, 0.3, 0.1) == [0, 0.1, 0.2, 0.3]


def test_a_picture_matrix_has_its_first_row_on_top():
    def draw(ax):
        look.picture(ax, [[1, -1], [-1, -1]], (0, 1, 0, 1))
        return ""

    image = (
        Figure("", [], [Panel(xlim=(0, 1), ylim=(0, 1), bare=True)], draw)
        .render()
        .image.convert("L")
    )
    assert [image.getpixel((x, y)) for y in (100, 300) for x in (100, 400)] == [0, 255, 255, 255]


def frames_from(live, states, wanted=True):
    sent = []
    live.send = sent.append
    live._answer(None, {"id": 1, "states": states, "wanted": wanted}, None)
    return sent[0]["frames"]


def test_the_kernel_sends_the_described_picture_and_keeps_text_as_text():
    figure = wave()
    (frame,) = frames_from(Live(figure), [[4.000000000000001, 0]])  # as Colab may round
    assert frame["svg"] == Canvas(figure).layers(figure.state({"cycles": 5})).layer
    assert frame["svg"] != figure.frame(figure.state())["svg"]
    assert "&lt;b&gt;3&lt;/b&gt;" in frame["sentence"]


def test_an_error_shows_the_line_that_raised_it_and_spoils_no_other_frame():
    broken, sound = frames_from(Live(wave()), [[8, 0], [1, 0]])
    assert "ZeroDivisionError" in broken["error"] and "12 // (9 - cycles)" in broken["error"]
    assert "lfd_aides" not in broken["error"] and sound["svg"]


def test_nothing_is_drawn_ahead_while_a_cell_runs(monkeypatch):
    live = Live(wave())
    assert frames_from(live, [[2, 0]], wanted=False)
    monkeypatch.setattr(Live, "a_cell_is_running", True)
    assert not frames_from(live, [[2, 0]], wanted=False) and frames_from(live, [[2, 0]])


def test_slow_pictures_are_not_drawn_ahead_but_one_hiccup_is_forgiven(monkeypatch):
    live, clock, seconds = Live(wave()), [0], iter([5, 0, 5, 5, 0, 0])
    monkeypatch.setattr(_live, "time", SimpleNamespace(perf_counter=lambda: sum(clock)))
    monkeypatch.setattr(_live, "frame_of", lambda *_: clock.append(next(seconds)))
    drawn = [len(frames_from(live, [[2, 0]], wanted)) for wanted in [False] * 5 + [True, False]]
    assert drawn == [1, 1, 1, 1, 0, 1, 1]


def test_a_typo_in_an_experiment_shows_its_own_line_and_none_of_ours():
    def experiment(rng, n):
        return rng.nromal()

    with pytest.raises(ValueError) as failure:
        sweep(experiment, Slider("n", "n", [1, 2]))
    shown = failure.value._render_traceback_()
    assert len(shown) == 4 and "nromal'" in shown[0] and shown[-1] == "    return rng.nromal()"


def test_the_plain_sliders_take_the_inexact_indices_that_colab_sends():
    slider, *_, sentence = plain_widgets(wave()).children
    slider.set_state({"value": 5.000000000000001})
    assert slider.description == "Cycles: 6" and "&lt;b&gt;4" in sentence.value


def test_closing_leaves_no_widget_behind():
    registry = getattr(ipywidgets.widgets.widget, "_instances", None)
    registry = ipywidgets.Widget.widgets if registry is None else registry  # ipywidgets 7
    before = set(registry)
    Live(wave()).close()
    assert set(registry) == before


def test_a_frame_outlives_the_canvass_pixels():
    first = wave().render()
    kept = first.image.tobytes()
    assert wave().render({"cycles": 7}).image.tobytes() != kept == first.image.tobytes()


@pytest.mark.slow
def test_nbval_fails_a_figure_that_cannot_be_drawn_and_passes_an_unsolved_exercise(tmp_path):
    cells = [
        "from lfd_aides.checks import call\nfrom lfd_aides.figures import *",
        "Figure('', [], [Panel()], lambda ax: call(None, shape=()))",
        "Figure('', [], [Panel()], lambda ax: 1 / 0)",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    nbformat.write(notebook, tmp_path / "x.ipynb")
    command = [sys.executable, "-m", "pytest", "-q", "--nbval-lax", "--nbval-current-env"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert said.startswith("..F") and "ZeroDivisionError" in said
