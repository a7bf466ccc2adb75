"""A straight-line fit, one point that moves, and every point's leverage."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._display import Choice, Figure, Panel, Slider, linear_stops, look
from lfd_aides._validation import Array, as_matrix, as_targets
from lfd_aides.cleaning import leverage

HEIGHTS = linear_stops(-4, 4, 0.2)
PLACES = linear_stops(0, 3, 0.5)
_ENDS = np.array([-1.3, 3.3])


def one_outlier(x: ArrayLike, y: ArrayLike) -> Figure:
    """Least squares on points with x in [−1, 1], and one more at a height above their line."""
    if np.ndim(x) != 1:
        raise ValueError("Give x as one number for each point, with no column of ones.")
    x = as_matrix(np.reshape(x, (-1, 1)), "x")[:, 0].copy()
    y = as_targets(y, len(x)).copy()
    if np.abs(x).max() > 1:
        raise ValueError("The picture has room for x from −1 to 1. Rescale x to fit.")
    leverage(_with_ones(x), y)  # refuses, with its reason, points that cannot carry the figure
    line = np.polyfit(x, y, 1)

    def data(height: float, place: float, copies: int) -> tuple[Array, Array]:
        level = np.polyval(line, place) + height
        return _with_ones(np.r_[x, [place] * copies]), np.r_[y, [level] * copies]

    corners = [
        leverage(*data(height, place, copies))
        for height in (HEIGHTS[0], HEIGHTS[-1])
        for place in PLACES
        for copies in (1, 2)
    ]
    low, high = min(map(np.min, corners)), max(map(np.max, corners))
    levels = np.r_[y, np.polyval(line, [0, 3]) + 4, np.polyval(line, [0, 3]) - 4]

    def draw(plane: Axes, scores: Axes, height: float, place: float, outlier: str) -> str:
        Z, targets = data(height, place, 1 if outlier == "alone" else 2)
        inverse = np.linalg.pinv(Z)
        w, H_nn, ell = inverse @ targets, Z[-1] @ inverse[:, -1], leverage(Z, targets)
        plane.plot(_ENDS, _with_ones(_ENDS) @ w, color=look.INK)
        look.segments(plane, [place, targets[-1]], [place, Z[-1] @ w], color=look.RED, lw=1.5)
        # Twins share one place. They are drawn a little apart so that both show.
        places = place + np.array([0] if outlier == "alone" else [-0.06, 0.06])
        look.points(plane, np.column_stack([places, targets[len(x) :]]), look.RED, "X", ms=12)
        _stems(scores, x, ell[: len(x)], look.BLUE, "o", 7)
        _stems(scores, places, ell[len(x) :], look.RED, "X", 12)
        rank = 1 + np.sum(ell[: len(x)] > ell[-1])
        return (
            f"{'The outlier' if outlier == 'alone' else 'Each twin'} has leverage "
            f"ℓ = {_signed(ell[-1], 4)}, which ranks {rank} of {len(ell)}: dropping it "
            f"{'lowers' if ell[-1] > 0 else 'raises'} the cross-validation error. The fit misses "
            f"it by {abs(Z[-1] @ w - targets[-1]):.2f}, and its Hₙₙ is {H_nn:.2f}."
        )

    def others(ax: Axes) -> None:
        ax.plot(_ENDS, np.polyval(line, _ENDS), color=look.GREY, ls="--", lw=1.5)
        look.points(ax, np.column_stack([x, y]), ms=7)

    return Figure(
        "One outlier and its leverage",
        [
            Slider("height", "Height above the others' line", HEIGHTS, 3, lambda h: _signed(h, 1)),
            Slider("place", "Outlier's x", PLACES, 0, "{:g}"),
            Choice("outlier", "Outlier", ["alone", "with a twin"]),
        ],
        [
            Panel(
                "The fit", "x (no unit)", "y (no unit)", (-1.3, 3.3),
                (levels.min() - 0.5, levels.max() + 0.5), backdrop=others,
                legend=[
                    look.key("outlier", look.RED, "X", ms=10),
                    look.key("fit to all", line="-"),
                    look.key("fit to the others", look.GREY, line="--"),
                ],
            ),
            Panel(
                "Each point's leverage", "x (no unit)", "ℓₙ (squared unit of y)", (-1.3, 3.3),
                (low - 0.07 * (high - low), high + 0.07 * (high - low)),
                backdrop=lambda ax: ax.axhspan(0, 2 * high, color=look.tint(look.ORANGE), lw=0),
                legend=[look.area_key("harmful: better off without it", look.tint(look.ORANGE))],
            ),
        ],
        draw,
        presets={
            "On the line": {"height": 0},
            "Far out, off the line": {"place": 3},
            "Far out, on the line": {"height": 0, "place": 3},
            "Twins": {"place": 3, "outlier": "with a twin"},
        },
    )  # fmt: skip


def _with_ones(x: Array) -> Array:
    return np.column_stack([np.ones(len(x)), x])


def _stems(ax: Axes, x: Array, heights: Array, color: str, marker: str, size: float) -> None:
    tips = np.column_stack([x, heights])
    look.segments(ax, tips * [1, 0], tips, color=color, lw=2)
    look.points(ax, tips, color, marker, ms=size)


def _signed(value: float, decimals: int) -> str:
    rounded = round(value, decimals)
    return f"{rounded:+.{decimals}f}".replace("-", "−") if rounded else "0"
