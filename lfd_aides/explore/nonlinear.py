"""Figures for lesson 06: data that lie on a curve or a sheet, and how to flatten them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial.distance import cdist

from lfd_aides._display import Figure, Panel, Slider, log_stops, look
from lfd_aides._validation import Array, as_labels, as_matrix
from lfd_aides.checks._core import draw_with
from lfd_aides.explore import _nonlinear_maps as maps
from lfd_aides.explore._nonlinear_sheet import one_false_link, rolled_sheet
from lfd_aides.explore._nonlinear_spiral import bent_wire, polar_pca
from lfd_aides.nonlinear import KernelPCA
from lfd_aides.pca import PCA

__all__ = [
    "bent_wire",
    "digit_map",
    "kernel_width",
    "one_false_link",
    "polar_pca",
    "rolled_sheet",
    "your_isomap",
]


def kernel_width(X: ArrayLike, y: ArrayLike, X_new: ArrayLike, y_new: ArrayLike) -> Figure:
    """Kernel PCA fitted on X in the plane, and tried on X_new. y is +1 (core) or −1 (ring)."""
    X, X_new = as_matrix(X).copy(), as_matrix(X_new, "X_new").copy()
    y, y_new = as_labels(y, len(X)).copy(), as_labels(y_new, len(X_new)).copy()
    if X.shape[1] != 2 or X_new.shape[1] != 2 or set(y) != {1, -1}:
        raise ValueError("Give points with two columns, and both of the labels +1 and −1.")
    reach = 1.1 * max(np.abs(X).max(), np.abs(X_new).max())
    limits = (-reach, reach), (-reach, reach)
    ticks = np.array([-1, 0, 1]) * float(f"{0.7 * reach:.1g}")
    grid = look.grid(*limits, 56)
    points = np.vstack([X, X_new])
    widths, distances = log_stops(0.01, 10), cdist(X_new, X)

    embeddings, borders, on_grid, error = {}, {}, {}, {}
    reference = PCA(2).fit(X).transform(points)
    for width in reversed(widths):  # the widest is plain PCA, and each takes the last one's signs
        model = KernelPCA(2, width).fit(X)
        Z = model.transform(points)
        scale = maps.signs_like(Z, reference) / np.abs(Z).max(axis=0)
        reference = embeddings[width] = Z * scale
        old, new = np.split(reference[:, 0], [len(X)])
        core, ring = old[y == 1].mean(), old[y == -1].mean()
        border = borders[width] = (core + ring) / 2
        error[width] = np.mean(np.sign((new - border) * (core - ring)) != y_new)
        on_grid[width] = (model.transform(grid)[:, 0] * scale[0] - border) * (core - ring)

    def draw(plane: Axes, chart: Axes, curve: Axes, width: float) -> str:
        old, new = np.split(embeddings[width], [len(X)])
        look.regions(plane, grid, on_grid[width])
        look.classes(plane, X_new, y_new, [1, -1], ms=5)
        look.points(chart, old, look.GREY, ".", mew=0)
        look.classes(chart, new, y_new, [1, -1], ms=5)
        chart.axvline(borders[width], color=look.INK, ls=":", lw=1.5)
        look.here(curve, [width, error[width]])
        alike = np.median(np.sum(distances < width, axis=1))
        return (
            f"At a width of {width:g} cm, a typical new point has {alike:.0f} of the {len(X)} "
            f"training points within one width of it. A threshold on z₁ gets "
            f"{error[width]:.0%} of the new points wrong."
        )

    return Figure(
        "Kernel PCA on a core inside a ring",
        [Slider("width", "Kernel width r", widths, 10, "{:g} cm")],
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
            Panel(
                "What it costs", "width r (cm)", "error on new points", (0.008, 12.5),
                (-0.02, 0.7), xlog=True, xticks=widths[::10], yformat="{x:.0%}",
                backdrop=lambda ax: ax.plot(widths, [error[w] for w in widths], color=look.INK),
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
    from sklearn.manifold import Isomap

    X = as_matrix(X).copy()
    y, N = as_labels(y, len(X)).copy(), len(X)
    digits = np.unique(y).tolist()
    if X.shape[1] != 256 or not 20 <= N <= 1000 or len(digits) > 10:
        raise ValueError("Give 20 to 1,000 digits, each a row of 256 pixels, and their labels.")
    order = maps.by_distance(X)
    sizes = [3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 125, 150, 200]
    sizes = [m for m in sizes if m < N - 1] + [N - 1]
    while connected_components(maps.graph(X, maps.links(order, sizes[0])), False)[0] > 1:
        del sizes[0]

    flat, distances = PCA(2).fit_transform(X), cdist(X, X)
    isomap = Isomap(metric="precomputed", eigen_solver="dense", path_method="FW")
    embeddings = maps.steady(
        {m: isomap.set_params(n_neighbors=m).fit_transform(distances) for m in sizes[::-1]}, flat
    )
    error = {m: maps.neighbor_error(embeddings[m], y) for m in sizes}
    pca_error, pixel_error = maps.neighbor_error(flat, y), maps.neighbor_error(X, y)

    def draw(chart: Axes, gallery: Axes, curve: Axes, neighbors: int) -> str:
        Z = embeddings[neighbors]
        Z = 2 * (Z - Z.min(axis=0)) / np.ptp(Z, axis=0) - 1
        look.classes(chart, Z, y, digits, ms=5)
        look.picture(gallery, _mosaic(X, Z), (-1, 1, -1, 1))
        look.here(curve, [neighbors, error[neighbors]])
        return (
            f"With {neighbors} neighbors, {error[neighbors]:.1%} of the digits lie next to a "
            f"different digit on Isomap's map. On PCA's map {pca_error:.1%} do, and in all 256 "
            f"pixels {pixel_error:.1%}."
        )

    def curves(ax: Axes) -> None:
        ax.plot(sizes, list(error.values()), color=look.INK)
        ax.axhline(pca_error, color=look.PURPLE, ls="--")
        ax.axhline(pixel_error, color=look.GREY, ls=":")

    return Figure(
        "Isomap on handwritten digits",
        [Slider("neighbors", "Neighbors m", sizes)],
        [
            Panel(
                "Isomap's map", "z₁ (scaled to fit)", "z₂ (scaled to fit)", (-1.1, 1.1),
                (-1.1, 1.1), xticks=[-1, 0, 1], yticks=[-1, 0, 1], legend=look.class_keys(digits),
            ),
            Panel("Who lives where", "", "", (-1, 1), (-1, 1), equal=True),
            Panel(
                "Nearest neighbor's error", "neighbors m", "leave-one-out error", (2.5, 1.2 * N),
                (0, 1.2 * max(error.values()) + 0.02), xlog=True, yformat="{x:.0%}",
                xticks=[m for m in (3, 10, 30, 100, 300) if m <= N], backdrop=curves,
                legend=[
                    look.key("Isomap", line="-"),
                    look.key("PCA", look.PURPLE, line="--"),
                    look.key("pixels", look.GREY, line=":"),
                ],
            ),
        ],
        draw,
        presets={"Every link": {"neighbors": N - 1}},
    )  # fmt: skip


def your_isomap(coordinates: Callable[[Array, int], Any]) -> Figure:
    """Isomap on a spiral of two turns, with `coordinates(D, k)` as its last step."""
    rng = np.random.default_rng(0)
    theta = np.sqrt(np.linspace(np.pi**2, (5 * np.pi) ** 2, 100))  # about evenly spaced
    spiral = theta[:, None] / np.pi * np.column_stack([np.cos(theta), np.sin(theta)])
    position = np.concatenate([[0], np.linalg.norm(np.diff(spiral, axis=0), axis=1).cumsum()])
    X = spiral + rng.normal(0, 0.05, spiral.shape)
    quarter, order = maps.quarters(position), maps.by_distance(X)
    truth = position - position.mean()
    walks = {m: dijkstra(maps.graph(X, maps.links(order, m)), directed=False) for m in range(2, 13)}
    # The student's map borrows its sign from ours, so that it does not flip during a drag.
    ours = maps.steady({m: maps.flatten(D, 1) for m, D in walks.items()}, truth[:, None])

    def draw(plane: Axes, line: Axes, neighbors: int) -> str:
        pairs = maps.links(order, neighbors)
        jumps = maps.short_circuits(X, position[:, None], pairs)
        look.segments(plane, *X[pairs[~jumps].T])
        look.segments(plane, *X[pairs[jumps].T], color=look.ORANGE, lw=2)
        maps.draw_quarters(plane, X, quarter)
        z = draw_with(coordinates, walks[neighbors], 1, shape=(len(X), 1))
        z = (z * maps.signs_like(z, ours[neighbors]))[:, 0]
        maps.draw_quarters(line, np.column_stack([truth, z]), quarter)
        return (
            f"With {neighbors} neighbors, the graph has {maps.count(jumps.sum(), 'short circuit')}."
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
                (-21, 21), (-21, 21), legend=maps.QUARTER_KEYS,
                backdrop=lambda ax: ax.plot([-21, 21], [-21, 21], color=look.FAINT),
            ),
        ],
        draw,
        presets={"Just sound": {"neighbors": 5}, "Broken": {"neighbors": 6}},
    )  # fmt: skip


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
