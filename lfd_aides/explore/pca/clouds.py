"""The figures of lesson 03 on two or three columns, where a principal component can be seen."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lfd_aides._text import signed
from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.figures import Figure, Handle, Panel, Points, Slider, look
from lfd_aides.figures.look import BLUE, FAINT, GREY, INK, RED

_XS, _ZS = ["x₁", "x₂"], ["z₁", "z₂"]
_ANGLES = range(0, 181, 5)
_CLOUD = [(-3.6, -2.3), (-2.9, -3.9), (-2.6, -0.4), (-0.7, -2.4), (-0.9, 0.9), (1.5, -0.6), (1, 2)]
_SHARES = Panel("", "angle", "share kept", (0, 180), (0, 1.1), xformat="{x:g}°", yformat="{x:.0%}")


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
    best, total = _ANGLES[variance.argmax()], X.var(axis=0).sum()
    curves = {"variance of z": variance, "error": error}
    budget = look.Curves(angles, curves, styles=[(BLUE, "-"), (RED, "--")], traced=True)

    def draw(plane: Axes, curve: Axes, angle: int) -> str:
        _axis(plane, angle, "v")
        _projection(plane, X, rebuilt[angles.index(angle)])
        if angle >= best:  # any sooner, the flat line would give the answer away
            curve.axhline(total, color=INK, ls=":", lw=1.5)
            look.label(curve, (180, total), "total", dy=10, ha="right")
        kept, lost = budget.draw(curve, angle, whole=angle >= best)
        v, both = _unit(angle), kept + lost
        look.bars(curve, angle - 3, kept, look.tint(BLUE, 0.4), 6)
        look.bars(curve, angle + 3, lost, look.tint(RED, 0.4), 6)
        return (
            f"At {angle}°, v = ({signed(v[0])}, {signed(v[1])}). The variance of z is {kept:.2f} "
            f"and the reconstruction error is {lost:.2f}. Before rounding, their sum is {both:.2f}."
        )

    curve = budget.panel("", "", [0, 1.12 * total], xticks=_ANGLES[::6])
    plane = _plane("", names, reach, 1.35, {"● student": GREY, "◆ rebuilt": BLUE, "— lost": RED})
    presets = {f"{angle}°": {"angle": angle} for angle in (45, 60, 90, 150)}
    tip = Handle("The tip of v", lambda angle: 0.93 * reach * _unit(angle))
    parts = "Two numbers, and room for one", [angles], [plane, curve], draw, presets
    return Figure(*parts, handles=[tip], settled=lambda angle: angle >= best)


def mixture(marks: Array) -> Figure:
    """A unit vector as a₁v₁ + a₂v₂, and its variance as the area of two bars of widths aᵢ²."""
    eigenvalues = np.linalg.eigvalsh(np.cov(marks, rowvar=False, bias=True))[::-1]

    def draw(plane: Axes, bars: Axes, angle: int) -> str:
        a, w = _unit(angle), _unit(angle) ** 2
        for i, color in enumerate([BLUE, RED]):
            look.segments(plane, a * [i, 0], a * [1, i], color=color, lw=6, solid_capstyle="butt")
            look.bars(bars, (i + w[0]) / 2, eigenvalues[i], look.tint(color, 0.5), w[i])
        plane.plot(*_unit(range(91)).T, color=FAINT, zorder=1)
        plane.plot([0, a[0]], [0, a[1]], color=INK, marker="o", markevery=[1], ms=9)
        places = [a + [0.09, 0], a * [0.5, 0], a * [1, 0.5] + [0.08, -0.03]]
        look.tags(plane, places, ["v", "a₁", "a₂"], [INK, BLUE, RED])
        bars.axhline(variance := w @ eigenvalues, color=INK, ls=":")
        look.label(bars, (1, variance), "variance along v", dy=10, ha="right")
        terms = " + ".join(map("{:.2f} × {:.1f}".format, w, eigenvalues))
        return f"The variance is the colored area: a₁²λ₁ + a₂²λ₂ = {terms} ≈ {variance:.0f}."

    plane = Panel("v = a₁v₁ + a₂v₂", "along v₁", "along v₂", *[(-0.03, 1.18)] * 2, equal=True)
    ticks, limits = {eigenvalues[0]: "λ₁", eigenvalues[1]: "λ₂"}, (0, 1.15 * eigenvalues[0])
    bars = Panel("Widths a₁² and a₂² add up to 1", "width", "", (0, 1), limits, yticks=ticks)
    angles = Slider("angle", "Angle from v₁", range(0, 91, 3), 39, "{}°")
    tip = Handle("The tip of v", lambda angle: _unit(angle))
    return Figure("A mixture of eigenvalues", [angles], [plane, bars], draw, handles=[tip])


def rotation(marks: Array, names: list[str]) -> Figure:
    """One cloud as (x₁, x₂), as (z₁, z₂) on axes that turn, and as z₁ alone."""
    X, reach = _centered(marks)
    best = _top_angle(X)
    ringed = np.prod(X @ _unit([best, best + 90]).T, axis=1).argmax()  # far from both new axes

    def draw(inputs: Axes, rotated: Axes, reduced: Axes, angle: float) -> str:
        Z = X @ _unit([angle, angle + 90]).T
        for ax, points, turn in (inputs, X, angle), (rotated, Z, 0):
            _axis(ax, turn, "z₁")
            _axis(ax, turn + 90, "z₂", RED)
            look.points(ax, points, GREY)
            look.rings(ax, points[ringed])
        _projection(reduced, Z, Z * [1, 0], strength=0.25)
        look.rings(reduced, Z[ringed] * [1, 0])
        said = "At {:.0f}°, z₁ has variance {:.2f} and z₂ has {:.2f}. Their correlation is {}."
        return said.format(angle, *Z.var(axis=0), signed(np.corrcoef(Z.T)[0, 1]))

    titles = {"Inputs: (x₁, x₂)": names, "Rotate: (z₁, z₂)": [], "Drop z₂: (z₁)": []}
    panels = [_plane(title, axes, reach, 1.05) for title, axes in titles.items()]
    angles = _angles("angle", "Turn the axes by", _ANGLES, best, 20)
    tip = Handle("The z₁ axis", lambda angle: 0.93 * reach * _unit(angle))
    return Figure("Rotate, then drop", [angles], panels, draw, handles=[tip])


def grab_a_cloud() -> Figure:
    """Points to drag, with their principal axes and projection, before and after the rotation."""

    def draw(inputs: Axes, rotated: Axes, cloud: Array) -> str:
        X, _ = _centered(cloud)
        angle = (_top_angle(X) + 45) % 180 - 45  # so that v₁ does not flip as it passes the level
        Z = X @ (V := _unit([angle, angle + 90])).T
        for ax, axes, origin in (inputs, V, cloud.mean(axis=0)), (rotated, np.eye(2), 0):
            arms, points = 2 * Z.std(axis=0)[:, None] * axes, origin + Z @ axes
            look.polygon(ax, origin + _unit(range(0, 361, 6)) @ arms, look.tint(BLUE, 0.13))
            look.segments(ax, origin - 20 * axes[0], origin + 20 * axes[0], color=BLUE, lw=2)
            look.segments(ax, origin - arms[1], origin + arms[1], color=GREY, lw=2)
            _projection(ax, points, origin + Z[:, :1] * axes[0])
            for point, color in zip(points, look.COLORS[::-1], strict=False):
                look.points(ax, point, color, ms=13, mew=1, clip_on=ax is rotated)
            look.tags(ax, np.clip(origin + arms, -4.5, 4.5), ["v₁", "v₂"], [BLUE, GREY])
        first, second = Z.var(axis=0)
        said = "λ₁ = {:.2f}. The error of dropping z₂ is λ₂ = {:.2f}, which is {:.0%} of λ₁ + λ₂."
        return said.format(first, second, second / max(first + second, 1e-9))

    along = _unit(_top_angle(_centered(np.array(_CLOUD))[0]))
    start, pulled = (np.vstack([_CLOUD, np.mean(_CLOUD, axis=0) + r * along]) for r in (0.9, 7.5))
    ring = _unit(range(0, 360, 45)) * [3.03, 3]  # an exact tie would leave v₁ to rounding
    presets = {"Pull one out": {"cloud": pulled}, "A ring": {"cloud": ring}}
    panels = [_plane("Inputs", _XS, 5, 1.1), _plane("Rotated", _ZS, 5, 1.6, width=1.45)]
    points = Points("cloud", "Point", start, most=len(look.COLORS))
    return Figure("A cloud to grab", [points], panels, draw, presets)


def turn_cloud(table: Array, y: Array, names: list[str]) -> Figure:
    """Three columns as a cloud to turn, and its spread across, up and into the screen."""
    X, far = _centered(table)
    reach = 1.08 * np.quantile(np.linalg.norm(X, axis=1), 0.99)  # or one far row shrinks the rest
    labels, classes = np.unique(y, return_inverse=True)
    thinnest, *widest = np.linalg.eigh(X.T @ X)[1].T
    a, b, c = thinnest * np.copysign(1, thinnest[2])
    best = {"turn": np.degrees(np.arctan2(-a, c)), "tilt": np.degrees(np.arcsin(-b))}
    corners = 1.1 * reach * (np.array([*np.ndindex(2, 2, 2)]) - 0.5)
    edges = np.array([(p, q) for p in corners for q in corners if sum(p != q) == sum(p < q) == 1])
    rows = 0.3 - 0.14 * classes + np.random.default_rng(0).uniform(-0.06, 0.06, len(X))

    def screen(turn: float, tilt: float) -> Array:
        """Return the directions across, up and out of the screen, as columns."""
        (c, s), (C, S) = _unit([turn, tilt])
        return np.array([[c, -s * S, -s * C], [0, C, -S], [s, c * S, c * C]])

    def knob(turn: float, tilt: float) -> Array:
        return np.array([1.8 * turn, tilt]) * reach / 95

    def draw(view: Axes, strips: Axes, turn: float, tilt: float) -> str:
        Z, flat = X @ screen(turn, tilt), screen(turn, tilt)[:, :2]
        look.segments(view, edges[:, 0] @ flat, edges[:, 1] @ flat, color=FAINT)
        rim = 0.85 * reach * flat / np.hypot(*flat.T).clip(0.01)[:, None]  # clear of the points
        look.segments(view, (0, 0), rim, color=INK, ls=":")
        for layer, size in zip(np.array_split(Z[:, 2].argsort(), 3), (4, 5.5, 7), strict=True):
            look.classes(view, Z[layer, :2], y[layer], labels.tolist(), ms=size)
        if abs(thinnest @ screen(turn, tilt))[2] > 0.99:  # only once the best view is found
            for v, name in zip(widest @ flat, ["v₂", "v₁"], strict=True):
                _axis(view, _top_angle(v[None]), name, INK)
        look.here(view, at := knob(turn, tilt))
        look.label(view, at, "drag" if {"turn": turn, "tilt": tilt} == starts else "", dy=-20)
        look.tags(view, [*rim, at], [*names, ""])  # the names keep off the knob too
        spreads = np.column_stack([Z.T.ravel(), np.ravel([rows + 2, rows + 1, rows])])
        look.classes(strips, spreads, np.tile(y, 3), labels.tolist(), ms=3, mew=0)
        shares = Z.var(axis=0) / Z.var(axis=0).sum()
        for i, name in enumerate(["across", "up", "into the screen, and lost"]):
            look.label(strips, (0, 2.55 - i), f"{name}: {shares[i]:.0%}")
        return f"This view shows {1 - shares[2]:.1%} of the total variance."

    view = _plane("", [], reach, 1.8, dict(zip(labels, look.COLORS, strict=False)), width=1.9)
    strips = Panel("Variance in each direction", "", "", (-far, far), (-0.2, 2.8), bare=True)
    starts = {"turn": -35, "tilt": 15}
    sliders = [_angles(n, n.title(), range(-90, 91, 5), best[n], starts[n]) for n in starts]
    parts = "A cloud in three dimensions", sliders, [view, strips], draw, {"PCA's view": best}
    grip = [Handle("The knob that turns the cloud", knob)]
    return Figure(*parts, handles=grip, settled=lambda **at: abs(thinnest @ screen(**at))[2] > 0.99)


def misses_the_target(data: Callable, experiment: Callable) -> Figure:
    """Two classes that are stretched, and the error of learning them from one component."""
    spreads = Slider("spread", "Spread along the classes", np.arange(4, 21) / 10, 0.7, "σ = {:.1f}")

    def trial(rng: np.random.Generator, spread: float) -> Any:
        return experiment(*data(rng, spread), *data(rng, spread))

    errors = look.Curves.of(trial, spreads, trials=200, traced=True, start=0.4)
    longest, _ = _centered(data(np.random.default_rng(0), max(spreads.stops))[0])

    def draw(plane: Axes, curve: Axes, spread: float) -> str:
        X, y = data(np.random.default_rng(0), spread)
        look.classes(plane, X := _centered(X)[0], y, [1, -1], alpha=0.45)
        _axis(plane, angle := _top_angle(X), "v₁", INK)
        look.classes(plane, project(X, _unit(angle))[0], y, [1, -1], ms=5.5, mew=0.2)
        curve.axhline(0.5, color=GREY, ls=":")
        errors.draw(curve, spread)
        listed = "; ".join(f"{name}, {mean:.1%}" for name, (mean, _) in errors.at(spread).items())
        return f"With a spread of {spread:g}, the mean E_test of 200 data sets is: {listed}."

    plane = _plane("", _XS, 1.05 * np.abs(longest).max(), 1.35, {"y = +1": BLUE, "y = −1": RED})
    curve = errors.panel("", "E_test (a coin has 50%)", [0.6], yformat="{x:.0%}")
    return Figure("Two classes, and room for one feature", [spreads], [plane, curve], draw)


def three_traps(marks: Array, only: str, names: list[str]) -> Figure:
    """v₁ of the marks after the one trap that `only` names: "shift", "factor" or "whitening"."""
    X, reach = _centered(marks)
    eigenvalues, V = np.linalg.eigh(X.T @ X / len(X))
    resamples = np.random.default_rng(0).integers(len(X), size=(12, len(X)))

    def draw(*axes: Axes, shift: float = 0, factor: float = 1, whitening: float = 0) -> str:
        Z = X @ (V * eigenvalues ** (-whitening / 2)) @ V.T * [factor, 1] + [shift, 0]
        clouds = [_centered(rows)[0] for rows in Z[resamples]] if only == "whitening" else [Z]
        _compare(axes[0], axes[1], X, Z, list(map(_top_angle, clouds)))
        if only == "shift":
            look.points(axes[0], X + [60, 0], FAINT)
        look.points(axes[0], Z if only == "shift" else Z * reach / _centered(Z)[1], GREY)
        said = f"The top eigenvector is at {_top_angle(Z):.0f}°."
        if only == "whitening":
            said = f"When {whitening:.0%} whitened, λ₁/λ₂ = {np.linalg.cond(Z.T @ Z):.2f}."
        return f"{said} At first, v₁ was at {_top_angle(X):.0f}°."

    slider = {
        "shift": Slider("shift", f"Add to {names[0]}", range(0, 61, 3)),
        "factor": Slider("factor", f"Multiply {names[0]} by", Slider.log_stops(0.1, 10), 1),
        "whitening": Slider("whitening", "Whiten", np.arange(21) / 20, show="{:.0%}"),
    }[only]
    room = {"xlim": (-reach, 0.8 * reach + 60), "width": 1.6} if only == "shift" else {}
    plane = _plane("", names, reach, 1.35, {"··· v₁ at first": INK}, **room)
    return Figure("What moves v₁?", [slider], [plane, _SHARES], draw)


def far_point(marks: Array, names: list[str]) -> Figure:
    """v₁ of the centered marks, without and with one more row that can be dragged."""
    X, reach = _centered(marks)
    before = _top_angle(X)
    far = 1.2 * np.linalg.norm(X, 2)  # past √(Nλ₁), one row outweighs the cloud in any direction
    along, across = _unit([before, (before + 90) % 180])  # both point upward

    def draw(plane: Axes, curve: Axes, extra: Array) -> str:
        rows, _ = _centered(np.vstack([X, extra]))
        look.points(plane, X, GREY, ms=5)
        look.points(plane, extra, RED, "X", ms=14, clip_on=False)
        _compare(plane, curve, X, rows, angle := _top_angle(rows))
        return f"With the extra row, v₁ is at {angle:.0f}°. Without it (dotted), {before:.0f}°."

    extra = Points("extra", "The extra row", [reach * across])
    presets = {"Far across": {"extra": [far * across]}, "Far along": {"extra": [far * along]}}
    plane = _plane("", names, far, 1.05, ylim=(-1.1 * reach, far), width=1.45)
    return Figure("One far point", [extra], [plane, _SHARES], draw, presets)


def _compare(plane: Axes, curve: Axes, X: Array, Z: Array, tops: Any) -> None:
    """Draw v₁ of X and the angles `tops` of Z, and the share of each that a direction keeps."""
    for rows, angle, color, line in (X, _top_angle(X), INK, ":"), (Z, tops, BLUE, "-"):
        _axis(plane, angle, "", color, line)
        shares = np.sum((rows @ _unit(range(181)).T) ** 2, axis=0) / np.sum(rows**2)
        curve.plot(shares, color=color, ls=line, lw=2.5 if line == ":" else 1.5)
    look.here(curve, np.column_stack([tops, np.interp(tops, range(181), shares)]))


def _centered(X: Array) -> tuple[Array, float]:
    """Return X less its mean, and a radius that holds those rows however they turn."""
    X = np.asarray(X) - np.mean(X, axis=0)
    return X, 1.08 * np.linalg.norm(X, axis=1).max()


def _top_angle(X: Array) -> float:
    """Return the direction of the top eigenvector of XᵀX, in degrees. It does not center X."""
    v = np.linalg.eigh(X.T @ X)[1][:, -1]
    return float(np.degrees(np.arctan2(v[1], v[0])) % 180)


def _unit(degrees: Any) -> Array:
    return np.stack([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))], axis=-1)


def _angles(name: str, label: str, stops: range, best: float, start: int) -> Slider:
    """Return a slider on which `best` takes the place of the nearest stop."""
    exact = [best if stop == 5 * round(best / 5) else stop for stop in stops]
    return Slider(name, label, exact, exact[stops.index(start)], "{:z.0f}°")


def _axis(ax: Axes, angle: Any, name: str, color: str = BLUE, ls: str = "-") -> None:
    """Draw a line through the origin at that angle, across the whole panel."""
    end = ax.get_ylim()[1] * _unit(angle)
    look.segments(ax, -4 * end, 4 * end, color=color, lw=2.5 if ls == ":" else 1.5, ls=ls)
    if name:
        look.label(ax, 0.93 * end, name, bbox={"boxstyle": "round,pad=0.2", "fc": "w", "ec": color})


def _projection(ax: Axes, X: Array, X_hat: Array, strength: float = 1) -> None:
    look.segments(ax, X, X_hat, color=look.tint(RED, strength), lw=1.2)
    look.points(ax, X, look.tint(GREY, strength))
    look.points(ax, X_hat, BLUE, "D", ms=5.5)


def _plane(title: str, axes: Any, reach: float, wide: float, key: Any = (), **more: Any) -> Panel:
    """Return a bare panel. Its corners name its `axes`, and each color in `key`."""

    def backdrop(ax: Axes) -> None:
        left, right, low, high = ax.axis()
        if axes:
            look.segments(ax, [(left, 0), (0, low)], [(right, 0), (0, high)], color=FAINT)
            look.label(ax, (left, high), f"↑ {axes[1]}", ha="left", va="top")
            look.label(ax, (right, low), f"{axes[0]} →", -4, ha="right", va="bottom")
        for n, (text, color) in enumerate(dict(key).items()):
            look.label(ax, (right, high), text, -4, -8 - 15 * n, ha="right", color=color)

    limits: Any = {"xlim": (-wide * reach, wide * reach), "ylim": (-reach, reach)}
    return Panel(title, equal=True, bare=True, backdrop=backdrop, **limits | more)
