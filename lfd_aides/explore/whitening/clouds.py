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
_STOPS = np.arange(61) / 20
_FORMULAS = "x", r"x-\bar{x}", r"D(x-\bar{x})", r"\Sigma^{-1/2}(x-\bar{x})"
_GOALS = "", r"$\bar{z}=0$", r"$\tilde{\sigma}_i=1$", r"$\tilde{\Sigma}=I$"
_STAR = -0.6, 0.6
SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
_CIRCLE = 2 * np.array([[np.cos(t), np.sin(t)] for t in np.linspace(0, 2 * np.pi, 61)])
_CORRELATION = Slider("correlation", "Raw correlation", np.arange(-19, 20) / 20, 0.9, signed)
_SIGMA_2 = Slider("sigma_2", "Raw spread σ₂", np.arange(1, 7) / 4, 1.5, signed)


def three_steps(
    new_point: ArrayLike = _STAR,
    X: ArrayLike | None = None,
    names: Sequence[str] | None = None,
    stage: float = 0,
) -> Figure:
    """A cloud and a new point, given in σ from its mean, as they go through the three steps.

    `X` is a table of your own with two columns, which a data frame or `names` can name.
    The figure opens at `stage`: 0 is raw, 1 centered, 2 normalized and 3 whitened.
    """
    if (offset := np.array(new_point, dtype=float)).shape != (2,):
        raise ValueError("Give two numbers as new_point. For a table, call three_steps(X=...).")
    own = None if X is None else Table(X, names=names, d=2)
    stages = Slider("stage", "Preprocessing", _STOPS, stage, _stage)
    show = (lambda number: tick_text(float(f"{number:.4g}"))) if own else signed
    fitted = own and _part_way(own.X, offset)

    def draw(plane: Axes, matrix: Axes, stage: float, **shape: Any) -> str:
        (rows, Phi), stop = fitted or _part_way(_tilted(**shape), offset), stages.index(stage)
        Z, star = np.split(Phi(rows, stop), [-1])
        mean = Z.mean(axis=0) if stage < 1 else np.zeros(2)  # exactly, with no rounding error
        followed = rows[[0, len(Z) // 3, 2 * len(Z) // 3, -1]]
        # Grams and standard deviations cannot share one window, so it follows a table's cloud.
        middle, unit = np.zeros(2), 1.0
        if own:
            middle, unit = mean, np.max(np.abs(np.vstack([Z, star, _ellipse(Z)]) - mean) / [6, 3.5])
            draw_grid(plane, unit, -middle)
        elif stage:
            earlier = Phi(_ellipse(rows[:-1]), slice(0, stop, 20))
            look.segments(plane, earlier[:, :-1], earlier[:, 1:], color=look.FAINT, lw=1.5)
            look.label(plane, [5.4, 0.5], "raw", color=look.GREY)
        _draw_cloud(plane, (Z - middle) / unit, (star - middle) / unit)
        trails = (Phi(followed, slice(stop if own else 0, stop + 1)) - middle) / unit
        for n, color in enumerate([look.RED, look.GREEN, look.PURPLE, look.ORANGE]):
            plane.plot(*trails[:, n].T, "o-", color=color, lw=1.5, ms=4, markevery=20, zorder=4)
            if n < 3:  # the fourth is the star
                look.points(plane, trails[-1, n], color, ms=11, mec=look.INK, mew=1, zorder=5)
        look.polygon(matrix, SQUARE * [5, 0.5] + [5, stage], look.ORANGE, alpha=0.25)
        for (row, column), entry in np.ndenumerate(_covariance(Z)):
            strength = 0.04 + 0.3 * min(abs(entry), 3) ** 0.6
            color, at = look.RED if entry < 0 else look.BLUE, [4.7 + 3 * column, 5.9 + 2.2 * row]
            look.polygon(matrix, SQUARE * [1.45, 1.05] + at, look.tint(color, strength))
            look.label(matrix, at, show(entry), fontsize=12 if own else 20)
        distance = float(np.linalg.norm(star - mean))
        return (
            f"{_stage(stage).capitalize()}: {_describe(Z, mean, show)}. The new point is "
            f"{show(distance) if own else signed(distance, 3)} from the mean."
        )

    axes = (f"z₁, from {own.names[0][:20]}", f"z₂, from {own.names[1][:20]}") if own else "z"
    plane = plane_panel("", axes, 6.7, grid=not own, width=1.55)
    matrix = Panel("", "", "", (0, 10), (9.3, -0.6), bare=True, backdrop=_draw_formulas)
    presets: dict[str, Any] = {name.title(): {"stage": n} for n, name in enumerate(_STAGES)}
    if not own:
        presets |= {f"Whitened, correlation {r}": {"stage": 3, "correlation": r} for r in (-0.9, 0)}
    controls = [stages] if own else [stages, _SIGMA_2, _CORRELATION]
    return Figure("Center, normalize, whiten", controls, [plane, matrix], draw, presets)


def small_cloud() -> Figure:
    """A few inputs and a new point to drag. `dragged("cloud")` and `dragged("new")` return them."""

    def draw(raw: Axes, white: Axes, cloud: Array, new: Array) -> str:
        _draw_cloud(raw, cloud, new, size=11)
        least, most = np.abs(np.linalg.eigvalsh(_covariance(cloud)))
        said = f"The variances along the ellipse's axes are {most:.3f} and {least:.3f}."
        if least < 0.04**2:  # a spread of about a pixel
            look.label(white, [0, 1], "cannot be whitened", color=look.RED, fontweight="bold")
            return f"{said} These points lie on a line, as nearly as the picture can show."
        Z, star = map(Whiten().fit(cloud).transform, (cloud, new))
        draw_grid(white, unit := max(1, np.abs(star).max() / 3))
        _draw_cloud(white, Z / unit, star / unit, size=11)
        before, after = np.linalg.norm(new - cloud.mean(axis=0)), np.linalg.norm(star)
        said += f" The new point is {before:.2f} from the mean, and {after:.2f} after whitening."
        return said + " The right panel has zoomed out to keep it in view." * bool(unit > 1)

    def flown(cloud: Array, new: Array) -> bool:
        thin = 0.04**2 <= np.linalg.eigvalsh(_covariance(cloud))[0] < 0.25**2
        return bool(thin and np.linalg.norm(Whiten().fit(cloud).transform(new)) > 4)

    line = np.array([[-2, -1], [2, 1], [-0.6, -0.3], [0.6, 0.3]])
    across = np.array([[0, 0], [0, 0], [0, 1], [0, -1]])
    inputs = Points("cloud", "an input", line + 1.6 * across, most=12)
    points = inputs, Points("new", "The new point", [[0.8, 1.6]])
    panels = plane_panel("The inputs", "x"), plane_panel("Whitened", "z", grid=False)
    presets = {"Nearly in line": {"cloud": line + 0.35 * across}, "In line": {"cloud": line}}
    return Figure("Whiten a cloud of your own", points, panels, draw, presets, settled=flown)


def many_roots() -> Figure:
    """Points on an ellipse that are whitened and then turned, and how far they move."""
    turn = Slider("angle", "Turn (degrees)", range(-180, 181, 10), 90, partial(signed, decimals=0))
    X = Center().fit_transform(_ellipse(_tilted(0.8) * [1.7, 0.85])[:-1:3])
    rotations = [[[np.cos(t), np.sin(t)], [-np.sin(t), np.cos(t)]] for t in np.radians(turn.stops)]
    turned = Whiten().fit_transform(X) @ rotations
    ends = {"whitened": turned, "only normalized": X / X.std(axis=0)}
    squares = {name: ((Z - X) ** 2).sum(axis=-1).mean(axis=-1) for name, Z in ends.items()}
    moves = look.Curves(turn, squares, named=False)

    def draw(plane: Axes, curve: Axes, angle: int) -> str:
        Z, (move, level) = turned[turn.index(angle)], moves.draw(curve, angle)
        look.tags(curve, [(-65, 8.5), (130, level)], list(ends), [look.INK, look.PURPLE])
        look.polygon(plane, X, look.tint(look.GREY), zorder=-1)
        look.segments(plane, X, Z)
        look.points(plane, Z, ms=8)
        look.points(plane, X, look.GREY, "s", ms=6, zorder=1)
        look.rings(plane, radial := X[np.isclose(np.arctan2(*X.T), np.arctan2(*Z.T))], ms=14)
        kept = f"{len(radial)} points (ringed)" if len(radial) else "no points"
        return (
            f"Whitened and turned by {signed(angle, 0)}°: {_describe(Z, Z.mean(axis=0))}. The mean "
            f"squared move is {move:.2f}, and {kept} keep their direction."
        )

    curve = moves.panel("How far they move", "mean squared move", [0], xticks=turn.stops[::9])
    keys = [look.key("x − x̄", look.GREY, "s"), look.key("its z", look.BLUE, "o")]
    panels = plane_panel("Where each point goes", "z", 3.9, 2.9, legend=keys), curve
    return Figure("Many matrices whiten the same cloud", [turn], panels, draw)


def your_whitener(whiten: Callable[[Array, Array], ArrayLike]) -> Figure:
    """The cloud of `three_steps`, beside what `whiten(X_train, X_new)` makes of it."""

    def draw(before: Axes, after: Axes, correlation: float) -> str:
        rows, _ = _part_way(X := _tilted(correlation), np.array(_STAR))
        _draw_cloud(before, X, rows[-1])
        after.plot(*_CIRCLE.T, color=look.tint(look.GREEN, 0.4), lw=8)
        look.label(after, [0, -2.9], "the ellipse belongs on this ring", color=look.GREEN)
        Z, z = np.split(call(whiten, X, rows, shape=rows.shape), [-1])
        _draw_cloud(after, Z, z)
        lost = np.any(np.abs(Z) > [6, 4], axis=1).sum()
        warning = f" Points outside the picture: {lost}." if lost else ""
        return f"After your function {_describe(Z, Z.mean(axis=0))}.{warning}"

    panels = plane_panel("Raw inputs", "x"), plane_panel("Your result", "z")
    return Figure("Your whitener", [_CORRELATION], panels, draw)


def _tilted(correlation: float, sigma_2: float = 1.5) -> Array:
    """Return 120 rows with exactly this correlation, spreads of 0.5 and σ₂, and mean (4, 0.4)."""
    draws = np.random.default_rng(0).normal(size=(360, 2))
    draws = draws[np.linalg.norm(draws, axis=1) < 2.1][:120]  # no far tail
    draws[::40] = [1.6, 0.2], [0.1, -1.5], [-1.6, -0.3]  # far apart, for the eye to follow
    mixing = np.array([[1, correlation], [0, np.sqrt(1 - correlation**2)]]) * [0.5, sigma_2]
    return Whiten().fit_transform(draws) @ mixing + [4, 0.4]


def _part_way(X: Array, offset: Array) -> tuple[Array, Callable[[Array, Any], Array]]:
    """Return X with a last row `offset` σ from its mean, and Φ(rows, stop) as fitted on X alone."""
    whiten, sigma = Whiten().fit(X), X.std(axis=0)
    centered, normalized, whitened = (np.clip(_STOPS - n, 0, 1)[:, None, None] for n in range(3))
    W = (1 - whitened) * np.eye(2) / sigma**normalized + whitened * whiten.inverse_root_
    with_star = np.vstack([X, whiten.mean_ + offset * sigma])
    return with_star, lambda rows, stop: (rows - centered[stop] * whiten.mean_) @ W[stop]


def _covariance(Z: Array) -> Array:
    """Return Σ, rounded so that neither 0 nor 0.675 prints two ways as the cloud moves."""
    Sigma = np.cov(Z.T, bias=True)
    Sigma[np.abs(Sigma) < 1e-7 * np.outer(Z.std(axis=0), Z.std(axis=0))] = 0
    return np.vectorize(lambda entry: float(f"{entry:.9g}"))(Sigma)


def _ellipse(Z: Array) -> Array:
    lam, V = np.linalg.eigh(np.cov(Z.T, bias=True))
    return _CIRCLE * np.sqrt(np.abs(lam)) @ V.T + Z.mean(axis=0)


def _draw_cloud(ax: Axes, Z: Array, star: Array, size: float = 5) -> None:
    look.points(ax, Z, ms=size)
    look.polygon(ax, _ellipse(Z), (*look.tint(look.SKY, 1), 0.2), ec=look.INK, lw=1.5, zorder=2)
    look.points(ax, star, look.ORANGE, "*", ms=19, mec=look.INK, mew=0.8, zorder=6)
    look.tags(ax, star, ["new"])


def _draw_formulas(ax: Axes) -> None:
    for n, name in enumerate(_STAGES):
        for x, text in (0.15, name), (3.1, f"$z={_FORMULAS[n]}$"), (8.3, _GOALS[n]):
            look.label(ax, [x, n], text, ha="left", parse_math=True)
    look.label(ax, [6.2, 4.3], "the covariance matrix of z", color=look.GREY)
    look.label(ax, [1.9, 7], r"$\tilde{\Sigma}=$", fontsize=22, parse_math=True)


def draw_grid(ax: Axes, unit: float = 1, origin: ArrayLike = (0, 0)) -> None:
    """Rule a plane in round numbers, when a length of 1 in the panel stands for `unit`."""
    side = 10 ** np.ceil(np.log10(0.45 * unit))
    faint = np.mod(origin, side) + side * np.arange(-16, 16)[:, None]
    for at, color in (faint / unit, "#00000018"), (np.atleast_2d(origin) / unit, look.GREY):
        on_axes, reach = at[:, None] * np.eye(2), [[0, 7], [7, 0]]
        look.segments(ax, on_axes - reach, on_axes + reach, color=color, lw=0.8, zorder=0)
    ax.text(0.02, 0.93, f"grid: {tick_text(side)}", color=look.GREY, transform=ax.transAxes)


def plane_panel(
    title: str, names: Sequence[str], x: float = 6, y: float = 4, grid: bool = True, **options: Any
) -> Panel:
    """Return a panel of one scale that reaches ±x and ±y. Give its axes a letter, or two names."""
    across, up = (f"{names}₁", f"{names}₂") if isinstance(names, str) else names
    height = 0 if isinstance(names, str) else 0.6 - y  # a long name would run into the data

    def backdrop(ax: Axes) -> None:
        if grid:
            draw_grid(ax)
        look.polygon(ax, SQUARE * [x, y], "none", ec=look.FAINT, lw=1, clip_on=False)
        look.label(ax, [x, height], across, -3, -3, ha="right", va="top")
        look.label(ax, [0, y], up, 4, -2, ha="left", va="top")

    limits = (-x, x), (-y, y)
    return Panel(title, across, up, *limits, equal=True, bare=True, backdrop=backdrop, **options)


def _describe(Z: Array, mean: Array, show: Callable[[float], str] = signed) -> str:
    x, y, first, across, _, second = map(show, [*mean, *_covariance(Z).flat])
    return f"the mean is ({x}, {y}), the variances {first} and {second}, the covariance {across}"


def _stage(stage: float) -> str:
    done, percent = divmod(round(100 * stage), 100)
    return f"{percent}% {_STAGES[done + 1]}" if percent else _STAGES[done]
