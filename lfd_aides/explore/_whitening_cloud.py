"""One cloud of points on its way to being white."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._display import Figure, Panel, Slider, linear_stops, look
from lfd_aides._validation import Array
from lfd_aides.checks._core import draw_with
from lfd_aides.preprocessing import Whiten

_MEAN, _SIGMA_1, _SIGMA_2 = np.array([4.0, 0.5]), 0.5, 1.5
_STAGES = ("raw", "centered", "normalized", "whitened")
_TURN = np.linspace(0, 2 * np.pi, 61)
_CIRCLE = 2 * np.column_stack([np.cos(_TURN), np.sin(_TURN)])
_KEYS = [look.key("inputs", look.BLUE, "o"), look.key("2σ ellipse", line="-", lw=1.5)]
_STAR_KEY = look.key("new point", look.ORANGE, "*", ms=13, mec=look.INK, mew=0.6)


def three_steps(new_point: ArrayLike = (-0.6, 0.6)) -> Figure:
    """A cloud is centered, normalized and whitened, and a new point goes through the same Φ.

    `new_point` says how many σ that point lies from the mean in each column, from −0.7 to 0.7.
    """
    offset = np.array(new_point, dtype=float)
    if offset.shape != (2,) or not np.all(np.abs(offset) <= 0.7):
        raise ValueError(
            "new_point counts standard deviations from the mean. Give two numbers from −0.7 to "
            "0.7, so that it stays in the picture."
        )
    white = _white_cloud(120)

    def draw(plane: Axes, table: Axes, stage: float, correlation: float, sigma_2: float) -> str:
        sigma = np.array([_SIGMA_1, sigma_2])
        mixing = _mixing(correlation, sigma)
        # Each matrix is symmetric and positive definite, so no blend of two flattens the cloud.
        matrices = [
            np.eye(2),
            np.eye(2),
            np.diag(1 / sigma),
            Whiten().fit(white @ mixing).inverse_root_,
        ]
        step = min(int(stage), 2)
        W = matrices[step] + (stage - step) * (matrices[step + 1] - matrices[step])
        mean = _MEAN * max(0, 1 - stage)
        Z, star = white @ mixing @ W + mean, (offset * sigma) @ W + mean
        _draw_cloud(plane, Z, _CIRCLE @ mixing @ W + mean, star)
        look.points(plane, mean, look.INK, "P", ms=10, mew=0.8, zorder=5)
        _draw_matrix(table, _covariance(Z))
        return (
            f"{_stage(stage).capitalize()}: the mean is ({mean[0]:.2f}, {mean[1]:.2f}), "
            f"{_describe(Z)}. The new point is {np.linalg.norm(star - mean):.3f} from the mean."
        )

    def name_cells(ax: Axes) -> None:
        for n, name in enumerate(["z₁", "z₂"]):
            look.label(ax, [n + 0.5, 2.15], name, fontsize="large")
            look.label(ax, [-0.17, 1.5 - n], name, fontsize="large")

    return Figure(
        "Center, normalize, whiten",
        [
            Slider("stage", "Preprocessing", linear_stops(0, 3, 0.1), 0, _stage),
            _correlation_slider(),
            Slider("sigma_2", "Raw spread σ₂", linear_stops(0.25, 1.5, 0.25), _SIGMA_2, "{:.2f}"),
        ],
        [
            Panel(
                "The inputs after Φ", "z₁ (no unit)", "z₂ (no unit)", (-6.3, 6.3), (-3.7, 4.2),
                equal=True, backdrop=_origin, xticks=range(-6, 7, 2),
                legend=[*_KEYS, look.key("mean", marker="P"), _STAR_KEY],
            ),
            Panel(
                "Their covariance matrix", "", "", (-0.35, 2.35), (-0.05, 2.3), equal=True,
                backdrop=name_cells,
            ),
        ],
        draw,
        presets={
            "Centered": {"stage": 1},
            "Normalized": {"stage": 2},
            "Whitened": {"stage": 3},
            "Normalized, no correlation": {"stage": 2, "correlation": 0},
            "Whitened, no correlation": {"stage": 3, "correlation": 0},
            "Whitened, correlation −0.9": {"stage": 3, "correlation": -0.9},
        },
    )  # fmt: skip


def many_roots() -> Figure:
    """Whiten with the symmetric root, then turn: the cloud stays white, but moves farther."""
    X = _white_cloud(24) @ _mixing(0.7, np.array([0.9, 1.5]))
    white = Whiten().fit_transform(X)
    angles = range(-180, 181, 10)
    turned = {}
    for angle in angles:
        cos, sin = np.cos(np.radians(angle)), np.sin(np.radians(angle))
        turned[angle] = white @ [[cos, sin], [-sin, cos]]
    moves = {angle: ((Z - X) ** 2).sum(axis=1).mean() for angle, Z in turned.items()}

    def draw(plane: Axes, curve: Axes, angle: int) -> str:
        look.segments(plane, X, turned[angle])
        look.points(plane, turned[angle], ms=7)
        look.here(curve, [angle, moves[angle]])
        return (
            f"Whitened and turned by {_degrees(angle)}: {_describe(turned[angle])}. "
            f"The mean squared move from x to z is {moves[angle]:.2f}."
        )

    return Figure(
        "Many matrices whiten the same cloud",
        [Slider("angle", "Turn after whitening", angles, 60, _degrees)],
        [
            Panel(
                "Where each point goes", "first coordinate", "second coordinate",
                (-4.2, 4.2), (-3.1, 3.1), equal=True,
                backdrop=lambda ax: look.points(ax, X, look.GREY, "s", ms=5),
                legend=[look.key("centered x", look.GREY, "s"), look.key("z", look.BLUE, "o")],
            ),
            Panel(
                "How far the points move", "turn (degrees)", "mean of ‖z − x‖²", (-190, 190),
                (0, 10), xticks=angles[::9],
                backdrop=lambda ax: ax.plot(angles, list(moves.values()), color=look.INK),
            ),
        ],
        draw,
        presets={"The symmetric root": {"angle": 0}},
    )  # fmt: skip


def your_whitener(whiten: Callable[[Array, Array], Any]) -> Figure:
    """The cloud of `three_steps`, beside what `whiten(X_train, X_new)` makes of it."""
    white = _white_cloud(120)
    sigma = np.array([_SIGMA_1, _SIGMA_2])
    limits = (-5.8, 5.8), (-3.7, 4.2)

    def draw(before: Axes, after: Axes, correlation: float) -> str:
        mixing = _mixing(correlation, sigma)
        X = np.vstack([white @ mixing, _CIRCLE @ mixing, sigma * [-0.6, 0.6]]) + _MEAN
        parts = [len(white), -1]
        _draw_cloud(before, *np.split(X, parts))
        Z = draw_with(whiten, X[: len(white)], X, shape=X.shape)
        cloud, outline, star = np.split(Z, parts)
        _draw_cloud(after, cloud, outline, star)
        x, y = map(_signed, cloud.mean(axis=0))
        lost = np.any((cloud < np.min(limits, axis=1)) | (cloud > np.max(limits, axis=1)), axis=1)
        warning = f" Points outside the picture: {lost.sum()}." if lost.any() else ""
        return f"After your function the mean is ({x}, {y}), {_describe(cloud)}.{warning}"

    def target(ax: Axes) -> None:
        _origin(ax)
        ax.plot(*_CIRCLE.T, color=look.tint(look.GREEN, 0.4), lw=8)

    return Figure(
        "Your whitener",
        [_correlation_slider()],
        [
            Panel(
                "Raw inputs", "x₁ (no unit)", "x₂ (no unit)", *limits, equal=True,
                backdrop=_origin, legend=[*_KEYS, _STAR_KEY],
            ),
            Panel(
                "After your function", "z₁ (no unit)", "z₂ (no unit)", *limits, equal=True,
                backdrop=target,
                legend=[look.area_key("where the ellipse should go", look.tint(look.GREEN, 0.4))],
            ),
        ],
        draw,
    )  # fmt: skip


def _white_cloud(N: int) -> Array:
    """Bell-shaped, with no far tail to leave the picture, and with mean 0 and Σ = I exactly."""
    draws = np.random.default_rng(0).normal(size=(3 * N, 2))
    return Whiten().fit_transform(draws[np.linalg.norm(draws, axis=1) < 2.2][:N])


def _mixing(correlation: float, sigma: Array) -> Array:
    """The matrix that gives white rows this correlation and these spreads."""
    return np.array([[1, correlation], [0, np.sqrt(1 - correlation**2)]]) * sigma


def _correlation_slider() -> Slider:
    return Slider("correlation", "Raw correlation", linear_stops(-0.95, 0.95, 0.05), 0.9, _signed)


def _origin(ax: Axes) -> None:
    ax.axhline(0, color=look.FAINT, lw=1, zorder=0)
    ax.axvline(0, color=look.FAINT, lw=1, zorder=0)


def _draw_cloud(ax: Axes, Z: Array, outline: Array, star: Array) -> None:
    look.points(ax, Z, ms=4.5)
    look.segments(ax, outline[:-1], outline[1:], color=look.INK, lw=1.5, zorder=4)
    look.points(ax, star, look.ORANGE, "*", ms=16, mec=look.INK, mew=0.6, zorder=6)


def _draw_matrix(ax: Axes, Sigma: Array) -> None:
    square = 0.48 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    for (row, column), value in np.ndenumerate(Sigma):
        middle = [column + 0.5, 1.5 - row]
        strength = 0.04 + 0.3 * min(abs(value), 3) ** 0.6
        look.polygon(ax, square + middle, look.tint(look.RED if value < 0 else look.BLUE, strength))
        look.label(ax, middle, _signed(value), fontsize=18)


def _covariance(Z: Array) -> Array:
    # Rounded, so that an entry such as 0.675 does not print two ways as the cloud moves.
    return np.cov(Z, rowvar=False, bias=True).round(9)


def _describe(Z: Array) -> str:
    (first, across), (_, second) = _covariance(Z)
    return (
        f"the variances are {first:.2f} and {second:.2f}, and the covariance is {_signed(across)}"
    )


def _stage(stage: float) -> str:
    done, tenths = divmod(round(10 * stage), 10)
    return f"{10 * tenths}% {_STAGES[done + 1]}" if tenths else _STAGES[done]


def _signed(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def _degrees(angle: int) -> str:
    return f"{angle}°".replace("-", "−")
