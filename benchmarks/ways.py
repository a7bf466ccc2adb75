"""Runs in the benchmark's kernel: one figure, drawn by `interact`, to compare with ours."""

import ipywidgets as widgets
import matplotlib
from IPython import get_ipython
from IPython.display import display

from lfd_aides.figures import Figure, Points, _layout, _showing
from lfd_aides.figures._limits import fitted_panels
from lfd_aides.figures._style import STYLE

DENSITY = 2  # a raster picture must be this fine to be as sharp as ours on a laptop


def show(number):
    figures = [shown.live.subject for shown in _showing.shown]
    figure = [subject for subject in figures if isinstance(subject, Figure)][number]
    display(interact(figure).add_class("measured"))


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


def _slider(figure):
    stops = range(len(_states(figure)))
    return widgets.SelectionSlider(options=stops, description="stop", layout={"width": "900px"})


def _states(figure):
    """Along the main slider. Points that have none are moved toward the origin."""
    main, rest = figure.controls[0], figure.state()[1:]
    if isinstance(main, Points):
        return [(main.index(main.value(0) * (1 - n / 20)), *rest) for n in range(10)]
    return [(stop, *rest) for stop in range(len(main.stops))]
