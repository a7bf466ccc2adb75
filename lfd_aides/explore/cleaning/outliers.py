"""Figures in which leverage judges the points that a line is fitted to."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.cleaning import leverage
from lfd_aides.figures import Choice, Figure, Handle, Panel, Slider, Trials, look


def one_outlier(x: ArrayLike, y: ArrayLike, e_cv: Callable[..., Any] | None = None) -> Figure:
    """A line's fit and each point's leverage, as an outlier joins points with x in [−1, 1].

    Leverage is the fall in `e_cv(Z, y)`, or by default in the leave-one-out squared error.
    """
    x, y = np.array(x), np.array(y)
    line, across = np.polyfit(x, y, 1), look.around([*x, 0, 3], margin=0.075)
    rises = Slider.linear_stops(-4, 4, 0.2)
    heights = Slider("height", "Height above the rest", rises, 3, lambda h: _signed(h, 1))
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
        miss = abs((fitted := H[-1] @ targets) - (target := targets[-1]))
        _draw_fits(plane, Z[:, 1], targets, N, across)
        look.segments(plane, [place, target], [place, fitted], color=look.RED, lw=1.5)
        look.points(plane, np.c_[apart, targets[N:]], look.RED, "X", ms=12)
        look.readout(plane, f"The fit misses the cross by {miss:.2f}", color=look.RED)
        look.segments(scores, np.c_[[*x, *apart], 0 * ell], np.c_[[*x, *apart], ell], lw=2)
        look.points(scores, np.c_[x, ell[:N]], ms=7)
        look.points(scores, np.c_[apart, ell[N:]], look.RED, "X", ms=12)
        return (
            f"{'The outlier' if outlier == 'alone' else 'Each twin'} has leverage "
            f"ℓ = {_signed(ell[-1], 4)}, which ranks {1 + np.sum(ell[:N] > ell[-1])} of {len(Z)}: "
            f"dropping it {'lowers' if ell[-1] > 0 else 'raises'} E_cv. The fit misses it by "
            f"{miss:.2f}, and its pull Hₙₙ is {H[-1, -1]:.2f}."
        )

    extremes = [(height, place) for height in (-4, 0, 4) for place in places.stops[::5]]
    ylim = look.around([*y, *(spot(*at)[1] for at in extremes)])
    reach = look.around(np.hstack([scored(*at, n)[2] for at in extremes for n in (1, 2)]))
    suspects = Panel(
        "Above 0, E_cv is lower without it", "x", "leverage ℓₙ", across, reach,
        backdrop=lambda ax: ax.axhspan(0, reach[1], color=look.tint(look.ORANGE), lw=0),
    )  # fmt: skip
    panels = [Panel("", "x", "y", across, ylim, readout=True, width=1.3), suspects]
    presets: dict[str, dict[str, Any]] = {
        "Far out, on the line": {"height": 0, "place": 3},
        "Twins": {"place": 3, "outlier": "with a twin"},
    }
    controls, handles = [heights, places, company], [Handle("The outlier", spot)]
    return Figure("One outlier and its leverage", controls, panels, draw, presets, handles=handles)


def sound_point(experiment: Callable[..., Any]) -> Figure:
    """How often a point that is as sound as the others gets the top score, as it moves away.

    `experiment(rng, place)` returns x, y, f(x), and a dict that says which events happened.
    """
    places = Slider("place", "The last point's x", Slider.linear_stops(0, 3, 0.5))
    runs = Trials(experiment, places, trials=600)
    chosen = int(np.argmax(sum(runs.at(3).values())))  # the first trial with the most events
    shown = {at: experiment(np.random.default_rng([0, chosen]), at) for at in places.stops}
    seats = np.mgrid[:20, :30].reshape(2, -1).T[:, ::-1] + 0.5  # a square for each trial
    marks = [(look.RED, "s", 8.0), (look.INK, "o", 4.0), (look.SKY, "+", 8.0)]
    styles = dict(zip(runs.results, itertools.cycle(marks)))

    def draw(plane: Axes, trials: Axes, place: float) -> str:
        x, y, truth, _ = shown[place]
        across, events = (x.min(), max(x.max(), 3)), runs.at(place)
        plane.plot(np.sort(x), truth[x.argsort()], color=look.tint(look.GREEN, 0.6), lw=5)
        look.label(plane, (x[0], truth[0]), "target f", 0, 42, ha="left", color=look.GREEN)
        _draw_fits(plane, x, y, len(x) - 1, across)
        look.points(plane, [x[-1], y[-1]], look.RED, "X", ms=12)
        order = np.lexsort([-happened for happened in reversed(events.values())])
        for name, (color, marker, size) in styles.items():
            look.points(trials, seats[events[name][order] > 0], color, marker, ms=size, mec=color)
        shares = "; ".join(f"{name} in {happened.mean():.1%}" for name, happened in events.items())
        return f"Of 600 trials with the last point at x = {x[-1]:g}, it {shares}."

    everyone = Panel(
        "600 trials, one square each", xlim=(0, 30), ylim=(0, 20), bare=True,
        legend=[look.key(name, color, mark, ms=ms) for name, (color, mark, ms) in styles.items()],
        backdrop=lambda ax: look.points(ax, seats, look.tint(look.GREY), "s", ms=8.5),
    )  # fmt: skip
    panels = [Panel("One chosen trial (the last point is red)", "x", "y", width=1.2), everyone]
    return Figure("A sound point, further and further out", [places], panels, draw)


def _draw_fits(ax: Axes, x: Array, y: Array, N: int, across: tuple[float, float]) -> None:
    """Draw the first N points, and the least-squares lines through all and through those alone."""
    look.points(ax, np.c_[x, y][:N], ms=7)
    fits = np.polyfit(x, y, 1), np.polyfit(x[:N], y[:N], 1)
    up = 1 if np.polyval(fits[0] - fits[1], 2) >= 0 else -1  # each name goes on the outer side
    styles = ("fit to all", look.INK, "-", up), ("fit to the rest", look.GREY, "--", -up)
    for fit, (name, color, line, side) in zip(fits, styles, strict=True):
        ax.plot(across, np.polyval(fit, across), color=color, ls=line)
        ha = "right" if side * fit[0] > 0 else "left"
        look.label(ax, (2, 2 * fit[0] + fit[1]), name, 0, 10 * side, ha=ha, color=color)


def _signed(value: float, decimals: int) -> str:
    return f"{value:+.{decimals}f}".replace("-", "−") if round(value, decimals) else "0"
