"""Figures of what the three steps do to a cloud of inputs."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._text import signed, tick_text
from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.explore._table import Table
from lfd_aides.figures import Figure, Panel, Points, Slider, look
from lfd_aides.preprocessing import Center, Whiten

_STAGES = "raw", "centered", "normalized", "whitened"
_STAR = -0.6, 0.6
SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
_TURN = np.linspace(0, 2 * np.pi, 61)
_CIRCLE = 2 * np.column_stack([np.cos(_TURN), np.sin(_TURN)])
_CORRELATION = Slider("correlation", "Raw correlation", np.arange(-19, 20) / 20, 0.9, signed)
_SIGMA_2 = Slider("sigma_2", "Raw spread σ₂", np.arange(1, 7) / 4, 1.5, signed)
_STAR_KEY = look.key("new point", look.ORANGE, "*", ms=13, mec=look.INK, mew=0.6)
_KEYS = look.key("inputs", look.BLUE, "o"), look.key("2σ ellipse", line="-"), _STAR_KEY


def three_steps(
    new_point: ArrayLike = _STAR, X: ArrayLike | None = None, names: Sequence[str] | None = None
) -> Figure:
    """A cloud and a new point, given in σ from its mean, as they go through the three steps.

    `X` is a table of your own with two columns, which a data frame or `names` can name.
    """
    if (offset := np.array(new_point, dtype=float)).shape != (2,):
        raise ValueError("Give two numbers as new_point. For a table, call three_steps(X=...).")
    controls = [Slider("stage", "Preprocessing", Slider.linear_stops(0, 3, 0.1), 0, _stage)]
    presets: dict[str, Any] = {_STAGES[n].title(): {"stage": n} for n in (1, 2, 3)}
    if X is None:
        controls += [_CORRELATION, _SIGMA_2]
        for n, r in (2, 0), (3, 0), (3, -0.9):
            presets[f"{_STAGES[n].title()}, correlation {r}"] = {"stage": n, "correlation": r}
        own, panels, width, height = None, [], 6.0, 4.0
    else:
        own = Table(X, names=names, d=2)
        width = height = max(_reach(*_part_way(own.X, offset, n)) for n in (2, 3))
        recorded = partial(_draw_cloud, Z=own.X, star=_part_way(own.X, offset, 0)[1])
        panels = [Panel("As recorded", own.names[0][:24], own.names[1][:24], backdrop=recorded)]

    def draw(*axes: Axes, stage: float, **shape: Any) -> str:
        plane, matrix = axes[-2:]
        raw, size = (own.X, own.X.std(axis=0).max()) if own else (_tilted(**shape), 1)
        Z, star = _part_way(raw, offset, stage, size)
        mean = Z.mean(axis=0) if stage < 1 else np.zeros(2)  # exactly, with no rounding error
        unit, show = 1.0, _significant if own else signed
        if own and stage < 2:  # grams and standard deviations cannot share one pair of axes
            unit = float(f"{_reach(Z, star) / height:.2g}")
            look.readout(plane, f"Zoomed: 1 stands for {tick_text(unit)}")
        _draw_cloud(plane, Z / unit, star / unit)
        look.points(plane, mean / unit, look.INK, "P", ms=10, mew=0.8, zorder=5)
        for (row, column), entry in np.ndenumerate(_covariance(Z)):
            strength = 0.04 + 0.3 * min(abs(entry), 3) ** 0.6
            color = look.tint(look.RED if entry < 0 else look.BLUE, strength)
            look.polygon(matrix, 0.48 * SQUARE + [column, row], color)
            look.label(matrix, [column, row], show(entry), fontsize=11 if own else 18)
        distance = float(np.linalg.norm(star - mean))
        return (
            f"{_stage(stage).capitalize()}: {_describe(Z, mean, show)}. The new point is "
            f"{show(distance) if own else signed(distance, 3)} from the mean."
        )

    keys, ticks = [*_KEYS, look.key("mean", marker="P")], {0.0: "z₁", 1.0: "z₂"}
    grid = "column", "row", (-0.5, 1.5), (1.5, -0.5)
    plane = plane_panel("The inputs after Φ", "z", width, height, readout=bool(own), legend=keys)
    matrix = Panel("Their covariance matrix", *grid, xticks=ticks, yticks=ticks, equal=True)
    return Figure("Center, normalize, whiten", controls, [*panels, plane, matrix], draw, presets)


def small_cloud() -> Figure:
    """A few inputs and a new point to drag. `dragged("cloud")` and `dragged("new")` return them."""

    def draw(raw: Axes, white: Axes, cloud: Array, new: Array) -> str:
        _draw_cloud(raw, cloud, new, size=9, entries=True)
        least, most = np.abs(np.linalg.eigvalsh(_covariance(cloud)))
        said = f"The variances along the ellipse's axes are {most:.3f} and {least:.3f}."
        if least < 0.04**2:  # a spread of about a pixel
            look.label(white, [0, 1], "cannot be whitened", color=look.RED, fontweight="bold")
            return (
                f"{said} These points lie on a line, as nearly as the picture can show. Whitening "
                "must divide by the spread across that line, and a true line has a spread of 0."
            )
        Z, star = map(Whiten().fit(cloud).transform, (cloud, new))
        beyond = np.abs(star).max() / 3.8
        _draw_cloud(white, Z, star / max(beyond, 1), size=9, entries=True)
        before, after = np.linalg.norm(new - cloud.mean(axis=0)), np.linalg.norm(star)
        said += f" The new point is {before:.2f} from the mean, and {after:.2f} after whitening."
        return f"{said} That is off the picture, so it is put at the edge." if beyond > 1 else said

    def thin(cloud: Array, new: Array) -> bool:
        return np.linalg.eigvalsh(_covariance(cloud))[0] < 0.25**2

    line = np.array([[-2, -1], [2, 1], [-0.6, -0.3], [0.6, 0.3]])
    across = np.array([[0, 0], [0, 0], [0, 1], [0, -1]])
    inputs = Points("cloud", "an input", line + 1.6 * across, most=12)
    points = inputs, Points("new", "The new point", [[0.8, 1.6]])
    raw = plane_panel("The inputs", "x", readout=True, legend=_KEYS)
    panels = raw, plane_panel("Whitened", "z", readout=True)
    presets = {"Nearly in line": {"cloud": line + 0.2 * across}, "In line": {"cloud": line}}
    return Figure("Whiten a cloud of your own", points, panels, draw, presets, settled=thin)


def many_roots() -> Figure:
    """A whitened cloud that is then turned, and how far its points end from where they began."""
    turn = Slider("angle", "Turn (degrees)", range(-180, 181, 10), show=partial(signed, decimals=0))
    X = Center().fit_transform(_tilted(0.7, N=24) * [1.8, 1])
    rotations = [[[np.cos(t), np.sin(t)], [-np.sin(t), np.cos(t)]] for t in np.radians(turn.stops)]
    turned = Whiten().fit_transform(X) @ rotations
    moves = look.Curves(turn, {"move": ((turned - X) ** 2).sum(axis=2).mean(axis=1)}, traced=True)

    def draw(plane: Axes, curve: Axes, angle: int) -> str:
        Z = turned[turn.index(angle)]
        look.segments(plane, X, Z)
        look.points(plane, Z, ms=7)
        look.points(plane, X, look.GREY, "s", ms=5, zorder=1)
        return (
            f"Whitened and turned by {signed(angle, 0)}°: {_describe(Z, Z.mean(axis=0))}. "
            f"The mean squared move from x to z is {moves.draw(curve, angle)[0]:.2f}."
        )

    keys = look.key("centered x", look.GREY, "s"), look.key("z", look.BLUE, "o")
    curve = moves.panel("How far the points move", "mean of ‖z − x‖²", [0], xticks=turn.stops[::9])
    panels = plane_panel("Where each point goes", "z", 4.2, 3.1, legend=keys), curve
    return Figure("Many matrices whiten the same cloud", [turn], panels, draw)


def your_whitener(whiten: Callable[[Array, Array], ArrayLike]) -> Figure:
    """The cloud of `three_steps`, beside what `whiten(X_train, X_new)` makes of it."""
    green = look.tint(look.GREEN, 0.4)

    def draw(before: Axes, after: Axes, correlation: float) -> str:
        X, star = _part_way(_tilted(correlation), np.array(_STAR), 0)
        _draw_cloud(before, X, star)
        after.plot(*_CIRCLE.T, color=green, lw=8)
        Z, z = np.split(call(whiten, X, np.vstack([X, star]), shape=(len(X) + 1, 2)), [-1])
        _draw_cloud(after, Z, z)
        lost = np.any(np.abs(Z) > [6, 4], axis=1).sum()
        warning = f" Points outside the picture: {lost}." if lost else ""
        return f"After your function {_describe(Z, Z.mean(axis=0))}.{warning}"

    raw = plane_panel("Raw inputs", "x", legend=_KEYS)
    ring = look.area_key("where the ellipse should go", green)
    panels = raw, plane_panel("Your result", "z", legend=[ring])
    return Figure("Your whitener", [_CORRELATION], panels, draw)


def _tilted(correlation: float, sigma_2: float = 1.5, N: int = 120) -> Array:
    """Return N rows with exactly this correlation, spreads of 0.5 and σ₂, and mean (4, 0.5)."""
    draws = np.random.default_rng(0).normal(size=(3 * N, 2))
    white = Whiten().fit_transform(draws[np.linalg.norm(draws, axis=1) < 2.2][:N])  # no far tail
    mixing = np.array([[1, correlation], [0, np.sqrt(1 - correlation**2)]]) * [0.5, sigma_2]
    return white @ mixing + [4, 0.5]


def _part_way(X: Array, offset: Array, stage: float, size: float = 1) -> tuple[Array, Array]:
    """Return the rows, and a point `offset` σ from their mean, at a stage from 0 to 3."""
    whiten, step, sigma = Whiten().fit(X), min(int(stage), 2), X.std(axis=0)
    ends = [np.eye(2) / size, np.eye(2) / size, np.diag(1 / sigma), whiten.inverse_root_]
    to_center, to_normalize = np.clip([1 - stage, 2 - stage], 0, 1)
    # Data of a `size` far from 1 shrinks by equal factors, or it would all change at the last stop.
    W = (ends[step] + (stage - step) * (ends[step + 1] - ends[step])) * size**to_normalize
    Z = np.vstack([X - whiten.mean_, offset * sigma]) @ W + whiten.mean_ * to_center
    return Z[:-1], Z[-1]


def _covariance(Z: Array) -> Array:
    """Return Σ, rounded so that neither 0 nor 0.675 prints two ways as the cloud moves."""
    Sigma = np.cov(Z.T, bias=True)
    Sigma[np.abs(Sigma) < 1e-7 * np.outer(Z.std(axis=0), Z.std(axis=0))] = 0
    return np.vectorize(lambda entry: float(f"{entry:.9g}"))(Sigma)


def _reach(Z: Array, star: Array) -> float:
    """Return a limit for both axes that holds the rows, their 2σ ellipse and the new point."""
    return 1.1 * np.abs([*Z, np.abs(Z.mean(axis=0)) + 2 * Z.std(axis=0), star]).max()


def _draw_cloud(ax: Axes, Z: Array, star: Array, size: float = 4.5, entries: bool = False) -> None:
    lam, V = np.linalg.eigh(np.cov(Z.T, bias=True))
    outline = _CIRCLE * np.sqrt(np.abs(lam)) @ V.T + Z.mean(axis=0)
    look.points(ax, Z, ms=size, mew=0)
    look.segments(ax, outline[:-1], outline[1:], color=look.INK, lw=1.5, zorder=4)
    look.points(ax, star, look.ORANGE, "*", ms=16, mec=look.INK, mew=0.6, zorder=6)
    if entries:
        first, across, _, second = map(signed, _covariance(Z).flat)
        look.readout(ax, f"Σ₁₁ = {first}     Σ₂₂ = {second}     Σ₁₂ = {across}")


def plane_panel(title: str, letter: str, x: float = 6, y: float = 4, **options: Any) -> Panel:
    """Return a panel of one scale that reaches ±x and ±y, with faint lines through the origin."""
    ends, axes = np.diag([x, y]), (f"{letter}₁", f"{letter}₂", (-x, x), (-y, y))
    cross = partial(look.segments, starts=-ends, ends=ends, color=look.FAINT, zorder=0)
    return Panel(title, *axes, equal=True, backdrop=cross, **options)


def _describe(Z: Array, mean: Array, show: Callable[[float], str] = signed) -> str:
    x, y, first, across, _, second = map(show, [*mean, *_covariance(Z).flat])
    spread = f"the variances are {first} and {second}, and the covariance is {across}"
    return f"the mean is ({x}, {y}), {spread}"


def _significant(number: float) -> str:
    return tick_text(float(f"{number:.4g}"))


def _stage(stage: float) -> str:
    done, tenths = divmod(round(10 * stage), 10)
    return f"{10 * tenths}% {_STAGES[done + 1]}" if tenths else _STAGES[done]
