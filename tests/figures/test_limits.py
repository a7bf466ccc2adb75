"""Limits that a panel leaves out."""

import numpy as np
import pytest

from lfd_aides.figures import Figure, Panel, Slider, look
from lfd_aides.figures._canvas import Canvas

SIZE = Slider("size", "Size", [1, 10, 100], 10)
CORNERS = np.array([[2, 30], [3, 50]])
WAYS = {
    "plot": lambda ax, X: ax.plot(*X.T),
    "scatter": lambda ax, X: ax.scatter(*X.T),
    "fill_between": lambda ax, X: ax.fill_between(X[:, 0], *X[:, 1]),
    "points": look.points,
    "segments": lambda ax, X: look.segments(ax, *X),
    "polygon": lambda ax, X: look.polygon(ax, X, look.BLUE),
    "picture": lambda ax, X: look.picture(ax, [[0]], X.T.ravel()),
}


def limits(draw, controls=(SIZE,), **panel):
    return Canvas(Figure("", list(controls), [Panel(**panel)], draw)).axes[0].axis()


@pytest.mark.parametrize("way", WAYS.values(), ids=WAYS)
def test_they_hold_what_every_setting_draws_and_little_more(way):
    def draw(ax, size):
        way(ax, size * CORNERS)

    assert limits(draw) == pytest.approx([2 - 14.9, 300 + 14.9, 30 - 248.5, 5000 + 248.5])
    low, high, *given = limits(draw, xlog=True, ylim=(0, 1))
    assert 1.5 < low < 2 and 300 < high < 400 and given == [0, 1]


def test_they_are_fitted_once_and_stay_still():
    drawn = []

    def draw(ax, size):
        drawn.append(size)
        ax.plot([0, size])

    figure = Figure("", [SIZE], [Panel()], draw)
    canvas = Canvas(figure)
    start = canvas.axes[0].axis()
    assert len({canvas.render((stop,)).image.tobytes() for stop in range(3)}) == 3
    assert canvas.axes[0].axis() == Canvas(figure, density=2).axes[0].axis() == start
    assert drawn == [1, 10, 100] * 2 and canvas.axes[0].axison


def test_the_backdrop_counts_and_gaps_failures_and_levels_do_no_harm():
    def draw(ax, size):
        ax.axhline(2)
        ax.plot([10, 20, np.nan, 15], [1, 1 / (size != 10), np.nan, np.inf])

    found = limits(draw, backdrop=lambda ax: look.points(ax, [30, 1]))
    assert found == pytest.approx([9, 31, 0.95, 2.05])
    assert limits(lambda ax, size: ax.plot([5, 5], [0, 0])) == pytest.approx([4.5, 5.5, -1, 1])
    assert np.isfinite(limits(lambda ax, size: "nothing", ylog=True)).all()


def test_a_log_axis_starts_at_the_least_positive_value():
    for way in WAYS["plot"], WAYS["scatter"], WAYS["points"]:
        X = np.array([[1, 0], [2, 0.01], [3, 1]])
        *_, low, high = limits(lambda ax, size, way=way, X=X: way(ax, X), ylog=True)
        assert 0.005 < low < 0.01 and 1 < high < 2


def test_an_image_keeps_its_first_row_on_top():
    *_, bottom, top = limits(lambda ax, size: ax.imshow(np.eye(4) * size))
    assert bottom > 3.5 and top < -0.5


def test_very_many_settings_are_sampled_at_their_corners_and_along_each_control():
    calls = []

    def draw(ax, a, b, c):
        calls.append(a)
        look.points(ax, [a * b * c, a * (40 - a)])

    _, right, _, top = limits(draw, [Slider(name, name, range(41)) for name in "abc"])
    assert right > 40**3 and top > 400 and len(calls) < 150
