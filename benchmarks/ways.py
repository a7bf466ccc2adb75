"""Runs in the benchmark's kernel: one figure, drawn in the usual ways, to compare with ours."""

import ipywidgets as widgets
import matplotlib
from IPython import get_ipython
from IPython.display import display

from lfd_aides.figures import Points, _layout, _showing
from lfd_aides.figures._limits import fitted_panels
from lfd_aides.figures._style import STYLE

DENSITY = 2  # a raster picture must be this fine to be as sharp as ours on a laptop


def show(way, number):
    figure = [shown.subject for shown in _showing.shown if shown.live][number]
    box = globals()[way](figure)
    box.add_class("measured")
    display(box)


def interact(figure):
    import matplotlib.pyplot as plt

    get_ipython().run_line_magic("matplotlib", "inline")
    get_ipython().run_line_magic("config", "InlineBackend.print_figure_kwargs = {}")  # no cropping

    def draw(stop):
        with matplotlib.rc_context(STYLE):
            sheet = plt.figure(figsize=[side / 100 for side in figure.size], dpi=100 * DENSITY)
            axes = _layout.arrange(sheet, fitted_panels(figure))
            print(figure.draw(*axes, **figure.values(_states(figure)[stop])))
            plt.show()

    return widgets.interactive(draw, stop=_slider(figure))


def ipympl(figure):
    import matplotlib.pyplot as plt

    get_ipython().run_line_magic("matplotlib", "widget")
    matplotlib.rcParams.update(STYLE)
    with plt.ioff():
        sheet = plt.figure(figsize=[side / 100 for side in figure.size], dpi=100 * DENSITY)
    axes, slider = _layout.arrange(sheet, fitted_panels(figure)), _slider(figure)
    fixed = {artist for ax in axes for artist in ax.get_children()}

    def draw(_=None):
        for artist in {artist for ax in axes for artist in ax.get_children()} - fixed:
            artist.remove()
        figure.draw(*axes, **figure.values(_states(figure)[slider.index]))
        sheet.canvas.draw_idle()

    slider.observe(draw, "index")
    draw()
    return widgets.VBox([slider, sheet.canvas])


def _slider(figure):
    stops = range(len(_states(figure)))
    return widgets.SelectionSlider(options=stops, description="stop", layout={"width": "900px"})


def _states(figure):
    """Along the main slider. Points that have none are moved toward the origin."""
    main, rest = figure.controls[0], figure.state()[1:]
    if isinstance(main, Points):
        return [(main.index(main.value(0) * (1 - n / 20)), *rest) for n in range(10)]
    return [(stop, *rest) for stop in range(len(main.stops))]
