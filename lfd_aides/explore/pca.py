"""Figures for lesson 03: principal components, in the plane and on digits."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.special import ndtr

from lfd_aides._display import Figure, Panel, Slider, linear_stops, log_stops, look
from lfd_aides._validation import Array, as_matrix
from lfd_aides.explore._pca_digits import (
    digit_components,
    digit_features,
    rebuild_digits,
    your_denoiser,
)

__all__ = [
    "digit_components",
    "digit_features",
    "misses_the_target",
    "rebuild_digits",
    "three_traps",
    "turn_direction",
    "your_denoiser",
]

_TAG = {"boxstyle": "circle,pad=0.15", "fc": "white", "ec": look.BLUE}


def turn_direction(marks: ArrayLike) -> Figure:
    """Project the centered rows, each a (midterm, final), on a unit vector v that turns."""
    X = _centered(marks)
    angles = np.arange(0, 181, 5)
    directions = _unit(angles)
    # Each is measured on its own, so that their constant sum is a finding.
    Z = directions @ X.T
    rebuilt = Z[:, :, None] * directions[:, None]
    variance = Z.var(axis=1)
    error = ((X - rebuilt) ** 2).sum(axis=2).mean(axis=1)
    total = X.var(axis=0).sum()
    reach = 1.08 * np.linalg.norm(X, axis=1).max()

    def draw(plane: Axes, curve: Axes, angle: int) -> str:
        n = angle // 5
        _line(plane, directions[n], 2 * reach, lw=1.2)
        look.segments(plane, X, rebuilt[n], color=look.RED, lw=1.2)
        look.points(plane, X, look.GREY, ms=5)
        look.points(plane, rebuilt[n], look.BLUE, "D", ms=5)
        look.label(plane, 0.92 * reach * directions[n], "v", fontweight="bold", bbox=_TAG)
        look.here(curve, [angle, variance[n], angle, error[n]])
        return (
            f"At {angle}°, v = ({_signed(directions[n, 0])}, {_signed(directions[n, 1])}). "
            f"The variance of z is {variance[n]:.2f} and the reconstruction error is "
            f"{error[n]:.2f}. Their sum is {variance[n] + error[n]:.2f}."
        )

    def curves(ax: Axes) -> None:
        ax.plot(angles, variance, color=look.BLUE)
        ax.plot(angles, error, color=look.RED, ls="--")
        ax.plot(angles, variance + error, color=look.INK, ls=":")

    best = angles[variance.argmax()]
    return Figure(
        "One number for each student",
        [Slider("angle", "Direction of v", angles, 0, "{}°")],
        [
            Panel(
                "Project on v", "midterm − its mean (marks)", "final − its mean (marks)",
                (-1.3 * reach, 1.3 * reach), (-reach, reach), equal=True,
                legend=[
                    look.key("student x", look.GREY, "o"),
                    look.key("rebuilt, z v", look.BLUE, "D"),
                    look.key("what is lost", look.RED, line="-"),
                ],
            ),
            Panel(
                "Kept and lost", "direction of v (degrees)", "mean square (marks²)",
                (-4, 184), (0, 1.08 * total), xticks=angles[::6].tolist(), backdrop=curves,
                legend=[
                    look.key("variance of z", look.BLUE, line="-"),
                    look.key("error", look.RED, line="--"),
                    look.key("their sum", line=":"),
                ],
            ),
        ],
        draw,
        presets={
            "The average": {"angle": 45},
            "The final alone": {"angle": 90},
            "Best": {"angle": best},
            "Worst": {"angle": (best + 90) % 180},
        },
    )  # fmt: skip


def three_traps(marks: ArrayLike) -> Figure:
    """The top direction of (midterm, final) when not centered, in another unit, and whitened."""
    X = _centered(marks)
    eigenvalues, V = np.linalg.eigh(X.T @ X / len(X))
    if eigenvalues[0] <= 1e-10 * eigenvalues[1]:
        raise ValueError("These marks lie on one line, and cannot be whitened. Add some scatter.")
    original = V[:, -1]
    radius = np.linalg.norm(X, axis=1).max()
    shifts = np.linspace(0, 10 * np.ceil(radius / 6), 21)
    resamples = np.random.default_rng(0).integers(len(X), size=(12, len(X)))

    def show(ax: Axes, Z: Array, directions: Array, **style: Any) -> None:
        look.points(ax, Z, look.GREY, ms=4.5)
        _line(ax, directions, 3 * max(ax.get_xlim()), zorder=4, **style)

    def draw(
        moved: Axes, scaled: Axes, white: Axes, shift: float, factor: float, whitening: float
    ) -> str:
        off_center = X + [shift, 0]
        stretched = X * [factor, 1]
        whitened = X @ (V * eigenvalues ** (-whitening / 2)) @ V.T
        samples = whitened[resamples]
        v_moved, v_scaled = _top_direction(off_center), _top_direction(stretched)
        show(moved, off_center, v_moved)
        show(scaled, _fit_in_circle(stretched), v_scaled)
        fan = _top_direction(samples - samples.mean(axis=1, keepdims=True))
        show(white, _fit_in_circle(whitened), fan, lw=1)
        small, large = np.linalg.eigvalsh(whitened.T @ whitened)
        return (
            f"Left: with {shift:g} marks added and no centering, v₁ is at {_angle(v_moved)}°. "
            f"Middle: with the midterm × {factor:g}, it is at {_angle(v_scaled)}°. "
            f"Right: {whitening:.0%} whitened, λ₁/λ₂ = {large / small:.2f}. "
            f"The untouched marks give {_angle(original)}°."
        )

    def panel(title: str, key: str, xlim: tuple[float, float] | None = None) -> Panel:
        unit, ticks = ("marks", None) if xlim else ("zoomed to fit", [0])
        left, right = xlim or (-1.08, 1.08)
        half = (right - left) / 2
        return Panel(
            title, f"midterm ({unit})", f"final ({unit})", (left, right), (-half, half),
            equal=True, xticks=ticks, yticks=ticks,
            backdrop=lambda ax: _line(ax, original, 3 * right, color=look.INK, ls=":", lw=1.5),
            legend=[look.key(key, look.BLUE, line="-"), look.key("at first", line=":")],
        )  # fmt: skip

    return Figure(
        "Three ways to mislead PCA",
        [
            Slider("shift", "Left: add to the midterm", shifts, 0, "{:g} marks"),
            Slider("factor", "Middle: multiply it by", log_stops(0.1, 10), 1, "{:g}"),
            Slider("whitening", "Right: whiten", linear_stops(0, 1, 0.05), 0, "{:.0%}"),
        ],
        [
            panel("Not centered", "v₁", (-radius, radius + shifts[-1])),
            panel("Another unit", "v₁"),
            panel("Whitened", "v₁, resampled"),
        ],
        draw,
        presets={
            "Midterm × 10": {"factor": 10},
            "All three": {"shift": shifts[-1], "factor": 10, "whitening": 1},
            "Fully whitened": {"whitening": 1},
        },
    )


def misses_the_target(trials: int = 200) -> Figure:
    """Two classes lie side by side, and the slider stretches them along their common length."""
    N, noise = 100, 0.4
    spreads = linear_stops(0.2, 2.5, 0.1)
    along, across = _unit(np.array([45, 135]))  # diagonal, so both columns have the same spread
    rng = np.random.default_rng(0)
    y = np.tile([1, -1], N // 2)
    lengthwise, crosswise = rng.normal(size=(2, trials, N, 1))
    heights = rng.uniform(-1, 1, N)

    def inputs(spread: float) -> Array:
        return spread * lengthwise * along + (y[:, None] + noise * crosswise) * across

    def errors(spread: float) -> Array:
        """The mean E_out of least squares on z₁, and on z₂."""
        X = inputs(spread)
        mean = X.mean(axis=1, keepdims=True)
        centered = X - mean
        V = np.linalg.eigh(centered.swapaxes(1, 2) @ centered)[1][:, :, ::-1]
        # With balanced classes, least squares on one centered feature just picks its sign.
        W = V * np.sign(y @ (centered @ V))[:, None]
        # Within a class the score is Gaussian, so its error needs no test set.
        gap, threshold = across @ W, (mean @ W)[:, 0]
        sigma = np.hypot(spread * (along @ W), noise * gap)
        return np.mean(ndtr((threshold - gap) / sigma) + ndtr(-(threshold + gap) / sigma), 0) / 2

    error = {spread: errors(spread) for spread in spreads}
    longest = inputs(spreads[-1])[0]
    reach = 1.08 * np.abs(longest - longest.mean(axis=0)).max()

    def draw(plane: Axes, kept: Axes, curve: Axes, spread: float) -> str:
        X = inputs(spread)[0]
        X = X - X.mean(axis=0)
        v = _top_direction(X)
        v = v * np.sign(v[1])
        look.classes(plane, X, y, [1, -1], ms=5)
        _line(plane, v, 2 * reach, color=look.INK, zorder=4)
        look.classes(kept, np.column_stack([X @ v, heights]), y, [1, -1], ms=5)
        first, second = error[spread]
        look.here(curve, [spread, first, spread, second])
        return (
            f"With a spread of {spread:g} along the classes, a linear model on z₁ has an "
            f"out-of-sample error of {first:.1%}. On z₂, which PCA would drop, it has "
            f"{second:.1%}. Each is a mean over {trials} data sets of {N} points; one is shown."
        )

    def curves(ax: Axes) -> None:
        first, second = np.transpose(list(error.values()))
        ax.plot(spreads, first, color=look.INK)
        ax.plot(spreads, second, color=look.PURPLE, ls="--")

    classes = look.class_keys(["+1", "−1"])
    return Figure(
        "The top component can miss the target",
        [Slider("spread", "Spread along the classes", spreads, 0.5, "σ = {:.1f}")],
        [
            Panel(
                "The inputs", "x₁ (no unit)", "x₂ (no unit)", (-reach, reach), (-reach, reach),
                equal=True, legend=[*classes, look.key("v₁", line="-")],
            ),
            Panel(
                "What z₁ keeps", "z₁ (no unit)", "height (random, no meaning)",
                (-1.42 * reach, 1.42 * reach), (-1.5, 1.5), yticks=[], legend=classes,
            ),
            Panel(
                "What it costs", "spread along the classes, σ", "out-of-sample error",
                (0, 2.6), (-0.02, 0.55), yformat="{x:.0%}", xticks=[0, 1, 2], backdrop=curves,
                legend=[look.key("keep z₁", line="-"), look.key("keep z₂", look.PURPLE, line="--")],
            ),
        ],
        draw,
        presets={"Nearly round": {"spread": 1}, "Long classes": {"spread": 2}},
    )  # fmt: skip


def _centered(marks: ArrayLike) -> Array:
    X = as_matrix(marks, "marks")
    if X.shape[1] != 2:
        raise ValueError(f"marks has {X.shape[1]} columns. Give two: (midterm, final).")
    if not np.ptp(X, axis=0).any():
        raise ValueError("All rows of marks are the same, so no direction has any variance.")
    return X - X.mean(axis=0)


def _unit(degrees: Array) -> Array:
    return np.column_stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def _top_direction(X: Array) -> Array:
    """The top eigenvector of XᵀX, with no centering, for one X or a stack of them."""
    return np.linalg.eigh(X.swapaxes(-1, -2) @ X)[1][..., -1]


def _angle(v: Array) -> int:
    return round(np.degrees(np.arctan2(v[1], v[0]))) % 180


def _signed(value: float) -> str:
    return f"{value:z.2f}".replace("-", "−")


def _fit_in_circle(X: Array) -> Array:
    return X / np.linalg.norm(X, axis=1).max()


def _line(ax: Axes, directions: Array, reach: float, **style: Any) -> None:
    """A line through the origin along each direction."""
    style = {"color": look.BLUE, "lw": 2} | style
    look.segments(ax, -reach * directions, reach * directions, **style)
