"""Controls that are grabbed in the picture, as the kernel sees them."""

import numpy as np
import pytest

from lfd_aides.figures import Figure, Handle, Panel, Points, Slider, dragged
from lfd_aides.figures._live import Live
from tests.support.notebooks import run_cell

POINTS = """from lfd_aides.figures import *
def draw(ax, pad, size, dots, ink):
    look.points(ax, dots, ms=size)
    for stroke in ink:
        pad.plot(*stroke.T)
    return f"Size {size}. Dots {dots.round().tolist()}. Strokes {[len(s) > 2 for s in ink]}."
controls = [
    Slider("size", "Size", [6, 9]),
    Points("dots", "a dot", [[2, 10], [8, 10]], most=3),
    Sketch("ink", "A pad", [[(0, 0), (1, 1)]], panel=1),
]
panels = [Panel("", "x", "y", (0, 10), (1, 100), ylog=True), Panel("", "", "", (0, 1), (0, 1))]
question = Question("Big?", [("Yes.", "So it is."), ("No.", "It tempts.")], "A", {"size": 9})
Figure("Dots", controls, panels, draw, {"Far": {"dots": [[9, 90]]}}).ask(question)"""
SNAPS = """sliders = [Slider("x", "x", range(5), 1), Slider("y", "y", range(5), 1)]
panels = [Panel("", "x", "y", (-1, 5), (-1, 5))] * 2
Figure("Snaps", sliders, panels, lambda _, ax, x, y: look.points(ax, [x, y]) or f"At {x} and {y}.",
       handles=[Handle("The dot", lambda x, y: (x, y), panel=1)])"""
LONE = """Figure("Lone", [Points("lone", "The dot", [1, 1])], [Panel("", "x", "y", (0, 7), (0, 5))],
       lambda ax, lone: look.points(ax, lone) or f"Lone at {lone[0]}.")"""


def test_a_handles_spots_lie_over_its_point():
    run_cell(POINTS, names := {})
    figure = run_cell(SNAPS, names)
    (spot,) = (spot for spot in figure.spec()["handles"][0]["spots"] if spot[2:] == [3, 1])
    pixels = np.asarray(figure.render({"x": 3, "y": 1}).image, dtype=int)
    rows, columns = np.nonzero(pixels[..., 2] - pixels[..., 0] > 100)
    at = np.multiply(spot[:2], figure.size)
    assert at == pytest.approx([columns.mean() + 0.5, rows.mean() + 0.5], abs=1)


def test_points_are_read_back_as_the_browser_last_had_them():
    Live(run_cell(POINTS, {})).view.memory = {"state": [1, [[9, 90]], []]}
    dragged("dots")[:] = 0
    assert (dragged("dots").tolist(), dragged("ink")) == ([[9, 90]], [])


def test_a_handle_that_cannot_work_is_refused():
    k, dot, panel = (
        Slider("k", "k", [1]),
        Points("p", "p", [0, 0]),
        Panel("", "", "", (0, 1), (0, 1)),
    )
    for make, message in [
        (lambda: Points("p", "p", [1, 2, 3]), "a row of two numbers"),
        (lambda: Points("p", "p", np.ones((41, 2))), "40 can be dragged"),
        (lambda: Figure("", [dot], [Panel()], lambda ax, p: ""), "Give limits"),
        (lambda: Figure("", [dot, k], [panel], lambda ax, p, k: ""), "sliders and choices first"),
        (
            lambda: Figure("", [k], [panel], lambda ax, k: "", handles=[Handle("h", lambda n: n)]),
            "'k'",
        ),
        (lambda: dragged("nothing"), "No figure so far"),
    ]:
        with pytest.raises(ValueError, match=message):
            make()
