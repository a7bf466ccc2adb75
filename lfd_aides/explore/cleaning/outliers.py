"""Figures in which leverage judges the points that a line is fitted to."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.cleaning import leverage
from lfd_aides.figures import Choice, Figure, Handle, Panel, Slider, Trials, look

_FITS = [
    look.key("least squares on all", line="-"),
    look.key("on the others", look.GREY, line="--"),
]


def one_outlier(x: ArrayLike, y: ArrayLike, e_cv: Callable[..., Any] | None = None) -> Figure:
    """A line's fit and each point's leverage, as an outlier joins points with x in [−1, 1].

    Leverage is the fall in `e_cv(Z, y)`, or by default in the leave-one-out squared error.
    """
    x, y = np.array(x), np.array(y)
    line, across = np.polyfit(x, y, 1), look.around([*x, 0, 3], margin=0.075)
    rises = Slider.linear_stops(-4, 4, 0.2)
    heights = Slider("height", "Height above the others' line", rises, 3, lambda h: _signed(h, 1))
    places = Slider("place", "Outlier's x", Slider.linear_stops(0, 3, 0.1))
    company = Choice("outlier", "Outlier", ["alone", "with a twin"])

    def spot(height: float, place: float) -> tuple[float, float]:
        return place, float(np.polyval(line, place)) + height

    def scored(height: float, place: float, copies: int) -> tuple[Array, Array, Array]:
        inputs, targets = np.vstack([np.c_[x, y], *[spot(height, place)] * copies]).T
        Z = np.vander(inputs, 2, increasing=True)
        if e_cv is None:
            return Z, targets, leverage(Z, targets)
        whole = call(e_cv, Z, targets, shape=())
        return Z, targets, whole - [e_cv(Z[m], targets[m]) for m in ~np.eye(len(Z), dtype=bool)]

    def draw(plane: Axes, scores: Axes, height: float, place: float, outlier: str) -> str:
        # Twins share one place. They are drawn a little apart so that both show.
        apart = [place] if outlier == "alone" else [place - 0.06, place + 0.06]
        Z, targets, ell = scored(height, place, len(apart))
        H, N = Z @ np.linalg.pinv(Z), len(x)
        target, fitted = targets[-1], H[-1] @ targets
        _line(plane, Z[:, 1], targets, across, color=look.INK)
        look.segments(plane, [place, target], [place, fitted], color=look.RED, lw=1.5)
        look.points(plane, np.c_[apart, targets[N:]], look.RED, "X", ms=12)
        _stems(scores, np.c_[x, ell[:N]], look.BLUE, ms=7)
        _stems(scores, np.c_[apart, ell[N:]], look.RED, marker="X", ms=12)
        return (
            f"{'The outlier' if outlier == 'alone' else 'Each twin'} has leverage "
            f"ℓ = {_signed(ell[-1], 4)}, which ranks {1 + np.sum(ell[:N] > ell[-1])} of {len(Z)}: "
            f"dropping it {'lowers' if ell[-1] > 0 else 'raises'} E_cv. The fit misses it by "
            f"{abs(fitted - target):.2f}, and its pull Hₙₙ is {H[-1, -1]:.2f}."
        )

    def others(ax: Axes) -> None:
        _line(ax, x, y, across, color=look.GREY, ls="--", lw=1.5)
        look.points(ax, np.c_[x, y], ms=7)

    extremes = [(height, place) for height in (-4, 0, 4) for place in places.stops[::5]]
    ylim = look.around([*y, *(spot(*at)[1] for at in extremes)])
    reach = look.around(np.hstack([scored(*at, n)[2] for at in extremes for n in (1, 2)]))
    keys, orange = [look.key("outlier", look.RED, "X", ms=10), *_FITS], look.tint(look.ORANGE)
    panels = [
        Panel("The fit", "x", "y", across, ylim, legend=keys, backdrop=others),
        Panel(
            "Each point's leverage", "x", "leverage ℓₙ", across, reach,
            legend=[look.area_key("E_cv is lower without it", orange)],
            backdrop=lambda ax: ax.axhspan(0, reach[1], color=orange, lw=0),
        ),
    ]  # fmt: skip
    presets: dict[str, dict[str, Any]] = {
        "On the line": {"height": 0},
        "Far out, off the line": {"place": 3},
        "Far out, on the line": {"height": 0, "place": 3},
        "Twins": {"place": 3, "outlier": "with a twin"},
    }
    controls, handles = [heights, places, company], [Handle("The outlier", spot)]
    return Figure("One outlier and its leverage", controls, panels, draw, presets, handles=handles)


def sound_point(experiment: Callable[..., Any]) -> Figure:
    """How often a point that is as sound as the others gets the top score, as it moves away.

    `experiment(rng, place)` returns x, y, f(x), and a dict that says which events happened.
    """
    places = Slider("place", "The last point's x", range(4))
    runs = Trials(experiment, places, trials=600)
    rates = look.Curves(places, runs.results, traced=True)
    chosen = int(np.argmax(sum(runs.at(3).values())))  # the first trial with the most events
    shown = {at: experiment(np.random.default_rng([0, chosen]), at) for at in places.stops}

    def draw(plane: Axes, curve: Axes, place: float) -> str:
        x, y, truth, events = shown[place]
        across = x.min(), max(x.max(), 3)
        _line(plane, x, y, across, color=look.INK)
        _line(plane, x[:-1], y[:-1], across, color=look.GREY, ls="--", lw=1.5)
        plane.plot(np.sort(x), truth[x.argsort()], color=look.GREEN, lw=3, zorder=1)
        look.points(plane, np.c_[x, y][:-1], ms=7)
        look.points(plane, [x[-1], y[-1]], look.RED, "X", ms=12)
        shares = "; ".join(map("{} {:.1%}".format, events, rates.draw(curve, place)))
        return f"The last point is at x = {x[-1]:g}. Share of the 600 trials: {shares}."

    keys = [look.key("last point", look.RED, "X", ms=10), look.key("f", look.GREEN, line="-", lw=3)]
    panels = [
        Panel("One chosen trial", "x", "y", legend=[*keys, *_FITS]),
        rates.panel("All trials", "share of the trials", including=[0, 0.24], yformat="{x:.0%}"),
    ]
    presets = {"Far out": {"place": 3}}
    return Figure("A sound point, further and further out", [places], panels, draw, presets)


def _line(ax: Axes, x: Array, y: Array, across: tuple[float, float], **style: Any) -> None:
    """Draw the least-squares line through the points."""
    ax.plot(across, np.polyval(np.polyfit(x, y, 1), across), **style)


def _stems(ax: Axes, tips: Array, color: str, **style: Any) -> None:
    look.segments(ax, tips * [1, 0], tips, color=color, lw=2)
    look.points(ax, tips, color, **style)


def _signed(value: float, decimals: int) -> str:
    return f"{value:+.{decimals}f}".replace("-", "−") if round(value, decimals) else "0"
