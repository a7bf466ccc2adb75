"""The figures of lesson 06."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from lfd_aides._text import counted
from lfd_aides._validation import Array, as_matrix, as_targets
from lfd_aides.checks import call
from lfd_aides.explore._inputs import labelled
from lfd_aides.explore.nonlinear import experiments
from lfd_aides.figures import Figure, Panel, Slider, look
from lfd_aides.nonlinear import Polar
from lfd_aides.pca import PCA

_QUARTER_KEYS = look.class_keys(["1st", "2nd", "3rd", "4th quarter"])
_ERROR_KEY = look.key("what it misses", look.FAINT, line="-")
_VIEW = np.array([[1, 0], [0, 1], [0.26, 0.1]])  # nearly along the axis, so the layers stay apart
_WALK_KEY = look.key("shortest walk, end to end", line="-")


def bent_wire(seed: int = 0) -> Figure:
    """PCA on 200 noisy points along a wire, which bends into a spiral and keeps its length."""
    position, wires, scores = experiments.bent_wires(seed, range(0, 101, 4))
    quarter = experiments.quarters(position)

    def draw(plane: Axes, order: Axes, bend: int) -> str:
        X, z = wires[bend], scores[bend]
        v = (z.T @ X / (z.T @ z))[0]
        look.segments(plane, X[::4], z[::4] * v, color=look.FAINT)
        look.segments(plane, -10 * v, 10 * v, color=look.INK, lw=2)
        _draw_quarters(plane, X, quarter)
        _draw_quarters(order, np.column_stack([position, z]), quarter)
        missed, mixed = experiments.missed(X, z * v), experiments.neighbor_error(z, quarter)
        return (
            f"Bent {bend}% of the way, the top component misses {missed:.1%} of the "
            f"variance. Going by z₁ alone, {mixed:.0%} of the points "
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
                (-0.3, 12.6), (-7.2, 7.2), legend=_QUARTER_KEYS,
            ),
        ],
        draw,
        presets={"Halfway": {"bend": 48}, "A spiral": {"bend": 100}},
    )  # fmt: skip


def polar_pca(X: ArrayLike, position: ArrayLike) -> Figure:
    """One component in polar coordinates, mapped back. `position` only colors the points."""
    X = as_matrix(X).copy()
    quarter = experiments.quarters(as_targets(position, len(X)))
    reach = Polar().fit_transform(X)[:, 1].max()
    pca = PCA(1).fit(X)
    plain_missed = experiments.missed(X, pca.inverse_transform(pca.transform(X)))
    shifts = Slider.linear_stops(0, 1, 0.25)

    def draw(plane: Axes, band: Axes, cut: int, shift: float) -> str:
        polar = Polar(np.radians(cut), (-shift, 0)).fit(X)
        line, missed = experiments.polar_component(polar, X)
        ray = polar.inverse_transform([[polar.cut, 0], [polar.cut, 3 * reach]])

        look.segments(plane, *ray, ls="--", lw=2)
        look.points(plane, ray[0], look.GREY, "P", ms=10)
        _draw_quarters(plane, X, quarter)
        plane.plot(*polar.inverse_transform(line).T, color=look.INK, zorder=4)
        _draw_quarters(band, polar.transform(X) - [polar.cut, 0], quarter)
        band.plot(*(line - [polar.cut, 0]).T, color=look.INK, zorder=4)
        pole = f"{shift:g} cm left of the origin" if shift else "at the origin"
        return (
            f"With the cut at {cut}° and the pole {pole}, one polar component, mapped back, "
            f"misses {missed:.2%} of the variance. Plain PCA misses {plain_missed:.1%}."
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
                backdrop=fixed, legend=_QUARTER_KEYS,
            ),
        ],
        draw,
        presets={"In the gap": {"cut": 0}, "Wrong pole": {"cut": 0, "shift": 1}},
    )  # fmt: skip


def rolled_sheet(seed: int = 0) -> Figure:
    """scikit-learn's Isomap on 300 random points of a rolled sheet, for each size of graph."""
    X, flat = experiments.rolled_points(seed)
    quarter, ends = experiments.quarters(flat[:, 0]), experiments.ends(flat)
    order = experiments.by_distance(X)
    pairs = {m: experiments.links(order, m) for m in range(2, 23)}
    embeddings = experiments.isomaps(X, flat, pairs)
    seen, pca_distortion = X @ _VIEW, experiments.distortion(PCA(2).fit_transform(X), flat)

    def draw(roll: Axes, chart: Axes, neighbors: int) -> str:
        _draw_quarters(roll, seen, quarter, size=5)
        if neighbors not in embeddings:
            pieces = experiments.pieces(X, pairs[neighbors])
            look.segments(roll, *seen[pairs[neighbors].T], zorder=4)
            look.label(chart, [0, 0], f"No map: the graph is in {pieces} pieces")
            return (
                f"With {neighbors} neighbors, the links (drawn on the left) leave the graph in "
                f"{pieces} pieces. No walk joins two pieces, so nothing says how far "
                "apart they are."
            )
        Z = embeddings[neighbors]
        jumps = pairs[neighbors][experiments.short_circuits(X, flat, pairs[neighbors])]
        walk = experiments.shortest_walk(experiments.graph(X, pairs[neighbors]), *ends)
        _draw_quarters(chart, Z, quarter, size=5)
        for ax, places in (roll, seen), (chart, Z):
            _draw_links(ax, places, jumps, walk)
        return (
            f"With {neighbors} neighbors, the graph has {counted(len(pairs[neighbors]), 'link')}"
            f" and {counted(len(jumps), 'short circuit')}. Distances on the map are off by "
            f"{experiments.distortion(Z, flat):.0%}, against {pca_distortion:.0%} on PCA's map."
        )

    return Figure(
        "Isomap unrolls a sheet",
        [Slider("neighbors", "Neighbors m", pairs, 8)],
        _panels("short circuit", embeddings.values()),
        draw,
        presets={
            "In pieces": {"neighbors": 2},
            "Few links": {"neighbors": 4},
            "Last good map": {"neighbors": 11},
            "First short circuit": {"neighbors": 12},
            "Many links": {"neighbors": 22},
        },
    )


def one_false_link(seed: int = 0) -> Figure:
    """A sound graph on the same sheet, plus one straight link from its inner end."""
    X, flat = experiments.rolled_points(seed)
    quarter, ends = experiments.quarters(flat[:, 0]), experiments.ends(flat)
    sound = experiments.links(experiments.by_distance(X), 8)
    sound = sound[~experiments.short_circuits(X, flat, sound)]
    reaches = Slider.linear_stops(0.8, experiments.LENGTH, 0.4)
    targets = {reach: experiments.near_middle(flat, reach) for reach in reaches}
    changed, embeddings = experiments.false_links(X, flat, sound, targets)
    seen = X @ _VIEW

    def draw(roll: Axes, chart: Axes, reach: float) -> str:
        Z, link = embeddings[reach], np.array([[ends[0], targets[reach]]])
        pairs = np.unique(np.vstack([sound, np.sort(link)]), axis=0)
        walk = experiments.shortest_walk(experiments.graph(X, pairs), *ends)
        for ax, places in (roll, seen), (chart, Z):
            _draw_quarters(ax, places, quarter, size=5)
            _draw_links(ax, places, link, walk)
            look.rings(ax, places[link[0]], zorder=6)
        across, along = (experiments.lengths(places, link)[0] for places in (X, flat))
        return (
            f"To {len(sound):,} sound links we add one of {across:.1f} cm, "
            f"between points {along:.1f} cm apart on the sheet. It saves a "
            f"tenth or more on {changed[reach]:.0%} of all walks, and distances on the map are "
            f"off by {experiments.distortion(Z, flat):.0%}."
        )

    return Figure(
        "One false link",
        [Slider("reach", "Far end of the link", targets, 1.2, "{:g} cm along")],
        _panels("the added link", embeddings.values()),
        draw,
        presets={"One turn on": {"reach": 6.4}, "Across the core": {"reach": 2.4}},
    )


def kernel_width(X: ArrayLike, y: ArrayLike, X_new: ArrayLike, y_new: ArrayLike) -> Figure:
    """Kernel PCA fitted on X in the plane, and tried on X_new. y is +1 (core) or −1 (ring)."""
    (X, y), (X_new, y_new) = labelled(X, y), labelled(X_new, y_new)
    if X.shape[1] != 2 or X_new.shape[1] != 2 or set(y) != {1, -1}:
        raise ValueError("Give points with two columns, and both of the labels +1 and −1.")
    reach = 1.1 * max(np.abs(X).max(), np.abs(X_new).max())
    limits = (-reach, reach), (-reach, reach)
    ticks = np.array([-1, 0, 1]) * float(f"{0.7 * reach:.1g}")
    grid = look.grid(*limits, 56)
    widths = Slider("width", "Kernel width r", Slider.log_stops(0.01, 10), 10, "{:g} cm")
    found = experiments.thresholds(X, y, X_new, y_new, widths.stops, grid)
    cost = look.Curves(widths, {"error": np.transpose([found[r].wrong for r in widths.stops])})
    distances = cdist(X_new, X)

    def draw(plane: Axes, chart: Axes, curve: Axes, width: float) -> str:
        old, new = np.split(found[width].Z, [len(X)])
        look.regions(plane, grid, found[width].on_grid)
        look.classes(plane, X_new, y_new, [1, -1], ms=5)
        look.points(chart, old, look.GREY, ".", mew=0)
        look.classes(chart, new, y_new, [1, -1], ms=5)
        chart.axvline(found[width].border, color=look.INK, ls=":", lw=1.5)
        (error,) = cost.draw(curve, width)
        alike = np.median(np.sum(distances < width, axis=1))
        return (
            f"At a width of {width:g} cm, a typical new point has {alike:.0f} of the {len(X)} "
            f"training points within one width of it. A threshold on z₁ gets "
            f"{error:.0%} of the new points wrong."
        )

    return Figure(
        "Kernel PCA on a core inside a ring",
        [widths],
        [
            Panel(
                "New points, judged by z₁", "x₁ (cm)", "x₂ (cm)", *limits, equal=True,
                xticks=ticks, yticks=ticks,
                legend=look.class_keys(["core", "ring"]),
            ),
            Panel(
                "After kernel PCA", "z₁ (scaled to fit)", "z₂ (scaled to fit)",
                (-1.1, 1.1), (-1.1, 1.1), xticks=[-1, 0, 1], yticks=[-1, 0, 1],
                legend=[look.key("training", look.GREY, "."), look.key("threshold", line=":")],
            ),
            cost.panel(
                "What it costs", "error on new points", xlabel="width r (cm)", ylim=(-0.02, 0.7),
                yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={
            "Wide": {"width": 1},
            "About right": {"width": 0.4},
            "Narrow": {"width": 0.05},
            "Very narrow": {"width": 0.01},
        },
    )  # fmt: skip


def digit_map(X: ArrayLike, y: ArrayLike) -> Figure:
    """Isomap on a few hundred digits, from the sparsest graph in one piece to the complete one."""
    X, y = labelled(X, y)
    N = len(X)
    digits = np.unique(y).tolist()
    if X.shape[1] != 256 or not 20 <= N <= 1000 or len(digits) > 10:
        raise ValueError("Give 20 to 1,000 digits, each a row of 256 pixels, and their labels.")
    flat, embeddings = experiments.digit_maps(X)
    sizes = Slider("neighbors", "Neighbors m", sorted(embeddings))
    errors = [experiments.neighbor_error(embeddings[m], y) for m in sizes.stops]
    rivals = {
        "PCA": experiments.neighbor_error(flat, y),
        "pixels": experiments.neighbor_error(X, y),
    }
    styles = [(look.INK, "-"), (look.PURPLE, "--"), (look.GREY, ":")]
    cost = look.Curves(sizes, {"Isomap": errors, **rivals}, styles=styles)

    def draw(chart: Axes, gallery: Axes, curve: Axes, neighbors: int) -> str:
        Z = embeddings[neighbors]
        Z = 2 * (Z - Z.min(axis=0)) / np.ptp(Z, axis=0) - 1
        look.classes(chart, Z, y, digits, ms=5)
        look.picture(gallery, _mosaic(X, Z), (-1, 1, -1, 1))
        error, pca_error, pixel_error = cost.draw(curve, neighbors)
        return (
            f"With {neighbors} neighbors, {error:.1%} of the digits lie next to a "
            f"different digit on Isomap's map. On PCA's map {pca_error:.1%} do, and in all 256 "
            f"pixels {pixel_error:.1%}."
        )

    return Figure(
        "Isomap on handwritten digits",
        [sizes],
        [
            Panel(
                "Isomap's map", "z₁ (scaled to fit)", "z₂ (scaled to fit)", (-1.1, 1.1),
                (-1.1, 1.1), xticks=[-1, 0, 1], yticks=[-1, 0, 1], legend=look.class_keys(digits),
            ),
            Panel("Who lives where", xlim=(-1, 1), ylim=(-1, 1), equal=True, bare=True),
            cost.panel(
                "Nearest neighbor's error", "leave-one-out error", xlabel="neighbors m",
                xticks=[m for m in (3, 10, 30, 100, 300) if sizes.stops[0] <= m <= N],
                ylim=(0, 1.2 * max(errors) + 0.02), yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={"Every link": {"neighbors": N - 1}},
    )  # fmt: skip


def your_isomap(coordinates: Callable[[Array, int], Any]) -> Figure:
    """Isomap on a spiral of two turns, with `coordinates(D, k)` as its last step."""
    X, truth, walks = experiments.two_turns(range(2, 13))
    quarter, order = experiments.quarters(truth), experiments.by_distance(X)
    # The student's map borrows its sign from ours, so that it does not flip during a drag.
    ours = {m: experiments.flatten(D, 1) for m, D in walks.items()}
    ours = experiments.steady(ours, truth[:, None])

    def draw(plane: Axes, line: Axes, neighbors: int) -> str:
        pairs = experiments.links(order, neighbors)
        jumps = experiments.short_circuits(X, truth[:, None], pairs)
        look.segments(plane, *X[pairs[~jumps].T])
        look.segments(plane, *X[pairs[jumps].T], color=look.ORANGE, lw=2)
        _draw_quarters(plane, X, quarter)
        z = call(coordinates, walks[neighbors], 1, shape=(len(X), 1))
        z = (z * experiments.signs_like(z, ours[neighbors]))[:, 0]
        _draw_quarters(line, np.column_stack([truth, z]), quarter)
        return (
            f"With {neighbors} neighbors, the graph has {counted(jumps.sum(), 'short circuit')}."
            f" Your z₁ is {np.abs(z - truth).mean():.1f} cm from the true position on average."
        )

    return Figure(
        "Your Isomap on a spiral",
        [Slider("neighbors", "Neighbors m", walks, 4)],
        [
            Panel(
                "The graph", "x₁ (cm)", "x₂ (cm)", (-6.5, 5.5), (-4.2, 5.2), equal=True,
                legend=[
                    look.key("link", look.GREY, line="-"),
                    look.key("short circuit", look.ORANGE, line="-"),
                ],
            ),
            Panel(
                "After your function", "true position from the middle (cm)", "your z₁ (cm)",
                (-21, 21), (-21, 21), legend=_QUARTER_KEYS,
                backdrop=lambda ax: ax.plot([-21, 21], [-21, 21], color=look.FAINT),
            ),
        ],
        draw,
        presets={"Just sound": {"neighbors": 5}, "Broken": {"neighbors": 6}},
    )  # fmt: skip


def _draw_quarters(ax: Axes, X: Array, quarter: Array, size: float = 5.5) -> None:
    look.classes(ax, X, quarter, range(4), ms=size)


def _draw_links(ax: Axes, places: Array, jumps: Array, walk: list[int]) -> None:
    look.segments(
        ax, *places[jumps.T], color=look.ORANGE, lw=4 if len(jumps) < 9 else 1.5, zorder=4
    )
    ax.plot(*places[walk].T, color=look.INK, lw=1.8, zorder=5)


def _draw_paper(ax: Axes) -> None:
    along = np.linspace(0, experiments.LENGTH, 177)
    front, back = (
        experiments.rolled(np.column_stack([along, np.full_like(along, depth)])) @ _VIEW
        for depth in (0, experiments.WIDTH)
    )
    for n in range(len(along) - 1):
        look.polygon(ax, [front[n], front[n + 1], back[n + 1], back[n]], "#00000012", aa=False)
    look.segments(ax, front[::8], back[::8], color=look.FAINT, lw=0.8)
    ax.plot(*back.T, color=look.FAINT, lw=1.2)
    ax.plot(*front.T, color=look.GREY, lw=1.5)


def _panels(link: str, embeddings: Iterable[Array]) -> list[Panel]:
    wide, tall = np.maximum(1.04 * np.abs(np.vstack(list(embeddings))).max(axis=0), [5.2, 3.4])
    return [
        Panel(
            "The rolled sheet, in three dimensions", xlim=(-1.4, 2.5), ylim=(-1.35, 2.05),
            equal=True, bare=True, backdrop=_draw_paper,
            legend=[_WALK_KEY, look.key(link, look.ORANGE, line="-", lw=4)],
        ),
        Panel(
            "Isomap's map", "z₁ (cm)", "z₂ (cm)", (-wide, wide), (-tall, tall), equal=True,
            legend=_QUARTER_KEYS,
        ),
    ]  # fmt: skip


def _mosaic(X: Array, Z: Array, side: int = 10) -> Array:
    """Cut the map, which spans [−1, 1]², into squares, and show the most central digit in each."""
    place = (Z * [1, -1] + 1) / 2 * side
    column, row = np.clip(place, 0, side - 1).astype(int).T
    off_center = np.hypot(place[:, 0] - column - 0.5, place[:, 1] - row - 0.5)
    central_first = np.argsort(off_center, kind="stable")
    squares, first = np.unique((row * side + column)[central_first], return_index=True)
    tiles = np.full((side * side, 256), np.nan)
    tiles[squares] = X[central_first[first]]
    return look.digit_sheet(tiles, side)
