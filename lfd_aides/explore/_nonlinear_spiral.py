"""A curve in the plane: PCA fails on it, and succeeds in polar coordinates."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._display import Figure, Panel, Slider, linear_stops, look
from lfd_aides._validation import Array, as_matrix, as_targets
from lfd_aides.explore import _nonlinear_maps as maps
from lfd_aides.nonlinear import Polar
from lfd_aides.pca import PCA


def bent_wire(seed: int = 0) -> Figure:
    """PCA on 200 noisy points along a wire, which bends into a spiral and keeps its length."""
    rng = np.random.default_rng(seed)
    theta = np.linspace(0.3, 6, 600)
    steps = np.diff((1 + theta) / 2 * np.exp(1j * theta))  # points of the plane as complex numbers
    heading = np.unwrap(np.angle(steps)) - 2 * np.pi
    along = np.cumsum(np.abs(steps))
    at = np.searchsorted(along, np.sort(rng.uniform(0, along[-1], 200)))
    noise = rng.normal(0, 0.08, len(at))
    position, quarter = along[at], maps.quarters(along[at])

    def bent(percent: int) -> Array:
        direction = np.exp(1j * heading * percent / 100)
        points = np.cumsum(np.abs(steps) * direction)[at] + 1j * direction[at] * noise
        points -= points.mean()
        return np.column_stack([points.real, points.imag])

    wires = {percent: bent(percent) for percent in range(0, 101, 4)}
    scores = maps.steady({p: PCA(1).fit_transform(X) for p, X in wires.items()}, position[:, None])

    def draw(plane: Axes, order: Axes, bend: int) -> str:
        X, z = wires[bend], scores[bend]
        v = (z.T @ X / (z.T @ z))[0]
        look.segments(plane, X[::4], z[::4] * v, color=look.FAINT)
        look.segments(plane, -10 * v, 10 * v, color=look.INK, lw=2)
        maps.draw_quarters(plane, X, quarter)
        maps.draw_quarters(order, np.column_stack([position, z]), quarter)
        return (
            f"Bent {bend}% of the way, the top component misses {_missed(X, z * v):.1%} of the "
            f"variance. Going by z₁ alone, {maps.neighbor_error(z, quarter):.0%} of the points "
            "have a nearest neighbor from another quarter of the wire."
        )

    return Figure(
        "A wire bends into a spiral",
        [Slider("bend", "Bend the wire", wires, 0, "{}%")],
        [
            Panel(
                "The wire and its top component", "x₁ (cm)", "x₂ (cm)", (-7.2, 7.2), (-4.5, 4.5),
                equal=True, legend=[look.key("top component", line="-"), _ERROR_KEY],
            ),
            Panel(
                "Does z₁ tell you where you are?", "position along the wire (cm)", "z₁ (cm)",
                (-0.3, 12.6), (-7.2, 7.2), legend=maps.QUARTER_KEYS,
            ),
        ],
        draw,
        presets={"Halfway": {"bend": 48}, "A spiral": {"bend": 100}},
    )  # fmt: skip


def polar_pca(X: ArrayLike, position: ArrayLike) -> Figure:
    """One component in polar coordinates, mapped back. `position` only colors the points."""
    X = as_matrix(X).copy()
    quarter = maps.quarters(as_targets(position, len(X)))
    reach = Polar().fit_transform(X)[:, 1].max()
    plain = PCA(1).fit(X)
    plain_missed = _missed(X, plain.inverse_transform(plain.transform(X)))
    shifts = linear_stops(0, 1, 0.25)

    def draw(plane: Axes, band: Axes, cut: int, shift: float) -> str:
        polar = Polar(np.radians(cut), (-shift, 0)).fit(X)
        P = polar.transform(X)
        pca = PCA(1).fit(P)
        z = pca.transform(P)
        line = pca.inverse_transform(np.linspace(z.min(), z.max(), 100)[:, None])
        ray = polar.inverse_transform([[polar.cut, 0], [polar.cut, 3 * reach]])
        rebuilt = polar.inverse_transform(pca.inverse_transform(z))

        look.segments(plane, *ray, ls="--", lw=2)
        look.points(plane, ray[0], look.GREY, "P", ms=10)
        maps.draw_quarters(plane, X, quarter)
        plane.plot(*polar.inverse_transform(line).T, color=look.INK, zorder=4)
        maps.draw_quarters(band, P - [polar.cut, 0], quarter)
        band.plot(*(line - [polar.cut, 0]).T, color=look.INK, zorder=4)
        pole = f"{shift:g} cm left of the origin" if shift else "at the origin"
        return (
            f"With the cut at {cut}° and the pole {pole}, one polar component, mapped back, "
            f"misses {_missed(X, rebuilt):.2%} of the variance. Plain PCA misses "
            f"{plain_missed:.1%}."
        )

    def fixed(ax: Axes) -> None:
        for edge in 0, 2 * np.pi:
            ax.axvline(edge, color=look.GREY, ls="--")

    turn = dict(zip(np.arange(5) * np.pi / 2, ["0", "π/2", "π", "3π/2", "2π"], strict=True))
    low, high = X.min(axis=0) - 0.15 * reach, X.max(axis=0) + 0.15 * reach
    low, high = np.minimum(low, -0.85 * reach), np.maximum(high, 0.85 * reach)
    return Figure(
        "PCA in polar coordinates",
        [
            Slider("cut", "Direction of the cut", range(0, 360, 10), 180, "{}°"),
            Slider("shift", "Move the pole left", shifts, 0, "{:g} cm"),
        ],
        [
            Panel(
                "Mapped back to the plane", "x₁ (cm)", "x₂ (cm)",
                (low[0] - 0.25 * reach, high[0] + 0.25 * reach), (low[1], high[1]), equal=True,
                legend=[
                    look.key("top component", line="-"),
                    look.key("cut", look.GREY, line="--"),
                    look.key("pole", look.GREY, "P"),
                ],
            ),
            Panel(
                "What PCA sees", "angle θ past the cut (radians)", "radius ρ (cm)",
                (-0.25, 2 * np.pi + 0.25), (0, 1.05 * (reach + shifts[-1])), xticks=turn,
                backdrop=fixed, legend=maps.QUARTER_KEYS,
            ),
        ],
        draw,
        presets={"In the gap": {"cut": 0}, "Wrong pole": {"cut": 0, "shift": 1}},
    )  # fmt: skip


_ERROR_KEY = look.key("what it misses", look.FAINT, line="-")


def _missed(X: Array, rebuilt: Array) -> float:
    """The reconstruction error, as a share of the total variance."""
    return float(((X - rebuilt) ** 2).mean() / X.var(axis=0).mean())
