"""The figures of lesson 03 on two columns, where a principal component is a line in the plane."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lfd_aides._text import signed
from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.figures import Figure, Handle, Panel, Points, Slider, look

_XS = ["x₁", "x₂"]
_ANGLES = range(0, 181, 5)
_BEFORE: dict[str, Any] = {"color": look.INK, "ls": ":"}


def project(X: Array, v: Array) -> tuple[Array, float, float]:
    """Return X rebuilt from z = Xv, the variance of z, and the error. Homework 3 relies on it."""
    X_hat = np.outer(X @ v, v)
    return X_hat, np.var(X @ v), np.mean(np.sum((X - X_hat) ** 2, axis=1))


def turn_direction(marks: Array, experiment: Callable = project, names: list[str] = _XS) -> Figure:
    """The centered marks projected on a unit vector v that turns, with what is kept and lost."""
    X, reach = _centered(marks)
    angles = Slider("angle", "Direction of v", _ANGLES, 0, "{}°")
    results = [call(experiment, X, v, shape=[X.shape, (), ()]) for v in _unit(_ANGLES)]
    rebuilt, variance, error = map(np.array, zip(*results, strict=True))
    curves = {"variance of z": variance, "error": error, "their sum": variance + error}
    styles = [(look.BLUE, "-"), (look.RED, "--"), (look.INK, ":")]
    budget = look.Curves(angles, curves, styles=styles, traced=True)

    def draw(plane: Axes, curve: Axes, angle: int) -> str:
        X_hat, v = rebuilt[angles.index(angle)], _unit(angle)
        _axis(plane, angle, "v")
        look.segments(plane, X, X_hat, color=look.RED, lw=1.2)
        look.points(plane, X, look.GREY, ms=5)
        look.points(plane, X_hat, look.BLUE, "D", ms=5)
        kept, lost, both = budget.draw(curve, angle, mark=["variance of z", "error"])
        return (
            f"At {angle}°, v = ({signed(v[0])}, {signed(v[1])}). The variance of z is {kept:.2f} "
            f"and the reconstruction error is {lost:.2f}. Before rounding, their sum is {both:.2f}."
        )

    keys = [look.key("input x", look.GREY, "o"), look.key("rebuilt", look.BLUE, "D")]
    keys.append(look.key("what is lost", look.RED, line="-"))
    plane = _plane("Project on v", names, reach, " (centered)", legend=keys)
    panels = [plane, budget.panel("Kept and lost", "variance, or error", xticks=_ANGLES[::6])]
    best = _ANGLES[variance.argmax()]
    presets = {f"{angle}°": {"angle": angle} for angle in (45, 90, best, (best + 90) % 180)}
    tip = Handle("The tip of v", lambda angle: 0.9 * reach * _unit(angle))
    return Figure("Two numbers, and room for one", [angles], panels, draw, presets, handles=[tip])


def rotation(marks: Array, names: list[str]) -> Figure:
    """One cloud as (x₁, x₂), as (z₁, z₂) on axes that turn, and as z₁ alone."""
    X, reach = _centered(marks)
    best = _top_angle(X)
    ringed = np.prod(X @ _unit([best, best + 90]).T, axis=1).argmax()  # far from both new axes
    stops = [best if angle == 5 * round(best / 5) else angle for angle in _ANGLES]

    def draw(*axes: Axes, angle: float) -> str:
        Z = X @ _unit([angle, angle + 90]).T
        for ax, points, turn in zip(axes, (X, Z, Z * [1, 0]), (angle, 0, 0), strict=True):
            _axis(ax, turn, "z₁")
            look.points(ax, points, look.GREY, ms=5)
            look.rings(ax, points[ringed])
        _axis(axes[0], angle + 90, "z₂", look.RED)
        _axis(axes[1], 90, "z₂", look.RED)
        return (
            f"With the axes turned by {angle:.0f}°, z₁ has variance {Z[:, 0].var():.2f} and z₂ "
            f"has {Z[:, 1].var():.2f}. Their correlation is {signed(np.corrcoef(Z.T)[0, 1])}."
        )

    panels = [
        _plane("Inputs: (x₁, x₂)", names, reach, " (centered)"),
        _plane("Rotated: (z₁, z₂)", ["z₁", "z₂"], reach),
        _plane("Reduced: z₁ alone", ["z₁", "z₂, set to 0"], reach),
    ]
    angles = Slider("angle", "Turn the axes by", stops, show="{:.0f}°")
    return Figure("Rotate, then drop", [angles], panels, draw, {"Along v₁": {"angle": best}})


def misses_the_target(data: Callable, experiment: Callable) -> Figure:
    """Two classes that are stretched, and the error of learning them from one component."""
    spreads = Slider("spread", "Spread along the classes", np.arange(2, 26) / 10, 0.4, "σ = {:.1f}")

    def trial(rng: np.random.Generator, spread: float) -> Any:
        return experiment(*data(rng, spread), *data(rng, spread))

    errors = look.Curves.of(trial, spreads, trials=200, traced=True)
    _, reach = _centered(data(np.random.default_rng(0), max(spreads.stops))[0])

    def draw(plane: Axes, curve: Axes, spread: float) -> str:
        X, y = data(np.random.default_rng(0), spread)
        X, _ = _centered(X)
        look.classes(plane, X, y, [1, -1], ms=5)
        _axis(plane, _top_angle(X), "v₁", look.INK)
        errors.draw(curve, spread)
        listed = "; ".join(f"{name}, {mean:.1%}" for name, (mean, _) in errors.at(spread).items())
        return f"With a spread of {spread:g}, the mean E_test of 200 data sets is: {listed}."

    plane = _plane("One data set", _XS, reach, legend=look.class_keys(["+1", "−1"]))
    panels = [plane, errors.panel("Learning from one feature", "E_test", yformat="{x:.0%}")]
    presets = {"Nearly round": {"spread": 1.1}, "Long classes": {"spread": 2.0}}
    return Figure("Two classes, and room for one feature", [spreads], panels, draw, presets)


def three_traps(marks: Array, only: str, names: list[str]) -> Figure:
    """v₁ of the marks after the one trap that `only` names: "shift", "factor" or "whitening"."""
    X, reach = _centered(marks)
    eigenvalues, V = np.linalg.eigh(X.T @ X / len(X))
    resamples = np.random.default_rng(0).integers(len(X), size=(12, len(X)))

    def draw(ax: Axes, shift: float = 0, factor: float = 1, whitening: float = 0) -> str:
        Z = X @ (V * eigenvalues ** (-whitening / 2)) @ V.T * [factor, 1] + [shift, 0]
        if only == "whitening":
            _axis(ax, [_top_angle(rows - rows.mean(axis=0)) for rows in Z[resamples]])
            said = f"When {whitening:.0%} whitened, λ₁/λ₂ = {np.linalg.cond(Z.T @ Z):.2f}."
        else:
            _axis(ax, _top_angle(Z))
            change = f"+ {shift}" if only == "shift" else f"× {factor:g}"
            said = f"With {names[0]} {change}, v₁ is at {_top_angle(Z):.0f}°."
        zoom = 1 if only == "shift" else np.linalg.norm(Z, axis=1).max()
        look.points(ax, Z / zoom, look.GREY, ms=4.5)
        return f"{said} At first, v₁ was at {_top_angle(X):.0f}°."

    slider = {
        "shift": Slider("shift", f"Add to {names[0]}", range(0, 61, 3)),
        "factor": Slider("factor", f"Multiply {names[0]} by", Slider.log_stops(0.1, 10), 1),
        "whitening": Slider("whitening", "Whiten", np.arange(21) / 20, show="{:.0%}"),
    }[only]
    keys = [look.key("v₁", look.BLUE, line="-"), look.key("at first", line=":")]
    plane = partial(_plane, backdrop=partial(_axis, angle=_top_angle(X), **_BEFORE), legend=keys)
    shifted = plane("With a shift", names, reach + 30, xlim=(-reach, reach + 60))
    zoomed = plane("Another unit" if only == "factor" else "Resamples", names, 1.08, " (zoomed)")
    return Figure("What moves v₁?", [slider], [shifted if only == "shift" else zoomed], draw)


def far_point(marks: Array, names: list[str]) -> Figure:
    """v₁ of the centered marks, without and with one more row that can be dragged."""
    X, reach = _centered(marks)
    before, angles = _top_angle(X), range(181)
    far = 1.25 * np.linalg.norm(X, 2)  # past √(Nλ₁), one row outweighs the cloud in any direction
    along, across = _unit([before, before + 90])
    without = np.var(X @ _unit(angles).T, axis=0)

    def draw(plane: Axes, curve: Axes, extra: Array) -> str:
        rows, _ = _centered(np.vstack([X, extra]))
        angle = _top_angle(rows)
        look.points(plane, X, look.GREY, ms=3.5, mew=0, zorder=1)
        _axis(plane, before, **_BEFORE)
        _axis(plane, angle)
        look.points(plane, extra, look.RED, "X", ms=12)
        curve.plot(angles, without, **_BEFORE)
        curve.plot(angles, np.var(rows @ _unit(angles).T, axis=0), color=look.BLUE)
        look.here(curve, [angle, np.var(rows @ _unit(angle))])
        share = np.sum(rows[-1] ** 2) / np.sum(rows**2)
        return (
            f"The extra row is 1 of {len(rows)}, and supplies {share:.0%} of the total variance. "
            f"With it, v₁ is at {angle:.0f}°. Without it, {before:.0f}°."
        )

    def turned(extra: Array) -> bool:
        return 45 < abs(_top_angle(_centered(np.vstack([X, extra]))[0]) - before) < 135

    keys = [look.key("with the extra row", look.BLUE, line="-"), look.key("without", line=":")]
    limits = (0, 180), (0, without.max() + 2 * (1.15 * far) ** 2 / (len(X) + 1))
    words = "The variance in each direction", "direction (degrees)", "variance"
    plane = _plane("Where v₁ points", names, 1.15 * far, " (centered)")
    panels = [plane, Panel(*words, *limits, xticks=angles[::30], legend=keys)]
    extra = Points("extra", "The extra row", [0.7 * reach * across])
    presets = {"Far across": {"extra": [far * across]}, "Far along": {"extra": [far * along]}}
    return Figure("One far point", [extra], panels, draw, presets, settled=turned)


def _centered(X: Array) -> tuple[Array, float]:
    """Return X less its mean, and a radius that holds those rows however they turn."""
    X = np.asarray(X) - np.mean(X, axis=0)
    return X, 1.15 * np.linalg.norm(X, axis=1).max()


def _top_angle(X: Array) -> float:
    """Return the direction of the top eigenvector of XᵀX, in degrees. It does not center X."""
    v = np.linalg.eigh(X.T @ X)[1][:, -1]
    return float(np.degrees(np.arctan2(v[1], v[0])) % 180)


def _unit(degrees: Any) -> Array:
    return np.stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], axis=-1)


def _axis(ax: Axes, angle: Any, name: str = "", color: str = look.BLUE, ls: str = "-") -> None:
    """Draw a line through the origin at each angle, across the whole panel."""
    end = ax.get_xlim()[1] * _unit(angle)
    look.segments(ax, -2 * end, 2 * end, color=color, lw=1.5, ls=ls)
    if name:
        look.label(ax, 0.9 * end, name, bbox={"boxstyle": "circle,pad=0.1", "fc": "w", "ec": color})


def _plane(title: str, names: list[str], reach: float, note: str = "", **options: Any) -> Panel:
    options = {"xlim": (-reach, reach), "ylim": (-reach, reach)} | options
    return Panel(title, names[0] + note, names[1] + note, equal=True, **options)
