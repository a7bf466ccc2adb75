"""Runs in the benchmark's kernel: one figure, drawn in each of the ways that are compared."""

from unittest.mock import Mock

import ipywidgets as widgets
import matplotlib
from IPython import get_ipython
from IPython.display import display
from lfd_aides.figures.ahead import DrawingAhead

from lfd_aides.figures import layout, live, look
from lfd_aides.figures._canvas import Canvas
from lfd_aides.figures._pictures import DENSITY, Pictures


def show(way, number, steps):
    figure = live._shown[number][2].figure
    for _, _, shown in live._shown:  # so that no way pays for another's drawing ahead
        live.ahead.forget(shown.figure)
    box = globals()[way](figure, steps)
    box.add_class("measured")
    display(box)


def shipped(figure, steps, cached=True):
    live.pictures = Pictures() if cached else Pictures(most_bytes=0)
    live.ahead = DrawingAhead(live.pictures) if cached else Mock()
    shown = live.Live(figure)
    shown.controls[0].index = 0
    live.ahead.shown(figure)
    return shown.box


def uncached(figure, steps):
    return shipped(figure, steps, cached=False)


def floor(figure, steps):
    canvas, slider = Canvas(figure, density=DENSITY), _slider(figure)
    ready = [canvas.render(_state(figure, n)).encode("jpeg") for n in range(steps + 1)]
    image = widgets.Image(value=ready[0], format="jpeg", layout={"width": f"{figure.size[0]}px"})
    slider.observe(lambda change: setattr(image, "value", ready[change.new]), "index")
    return widgets.VBox([slider, image])


def interact(figure, steps):
    import matplotlib.pyplot as plt

    get_ipython().run_line_magic("matplotlib", "inline")
    get_ipython().run_line_magic("config", "InlineBackend.print_figure_kwargs = {}")  # no cropping

    def draw(stop):
        with matplotlib.rc_context(look.STYLE):
            sheet = plt.figure(figsize=[side / 100 for side in figure.size], dpi=100 * DENSITY)
            axes = layout.arrange(sheet, figure.panels)
            print(figure.draw(*axes, **figure.values(_state(figure, stop))))
            plt.show()

    return widgets.interactive(draw, stop=_slider(figure))


def ipympl(figure, steps):
    import matplotlib.pyplot as plt

    get_ipython().run_line_magic("matplotlib", "widget")
    matplotlib.rcParams.update(look.STYLE)
    with plt.ioff():
        sheet = plt.figure(figsize=[side / 100 for side in figure.size], dpi=100 * DENSITY)
    axes, slider = layout.arrange(sheet, figure.panels), _slider(figure)
    fixed = {artist for ax in axes for artist in ax.get_children()}

    def draw(_=None):
        for artist in {artist for ax in axes for artist in ax.get_children()} - fixed:
            artist.remove()
        figure.draw(*axes, **figure.values(_state(figure, slider.index)))
        sheet.canvas.draw_idle()

    slider.observe(draw, "index")
    draw()
    return widgets.VBox([slider, sheet.canvas])


def _slider(figure):
    stops = range(len(figure.controls[0].stops))
    return widgets.SelectionSlider(options=stops, description="stop", layout={"width": "900px"})


def _state(figure, stop):
    return stop, *figure.state()[1:]
