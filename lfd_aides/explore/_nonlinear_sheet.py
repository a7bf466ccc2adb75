"""Isomap on a rolled sheet, whose true flat shape we know."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial.distance import pdist

from lfd_aides._display import Figure, Panel, Slider, linear_stops, look
from lfd_aides._validation import Array
from lfd_aides.explore import _nonlinear_maps as maps
from lfd_aides.pca import PCA

# In cm. The roll makes a turn and a quarter, and its layers are 1 apart.
_CORE, _LENGTH, _WIDTH = 0.5, 8.8, 2.5
_VIEW = np.array([[1, 0], [0, 1], [0.26, 0.1]])  # nearly along the axis, so the layers stay apart
_WALK_KEY = look.key("shortest walk, end to end", line="-")


def rolled_sheet(seed: int = 0) -> Figure:
    """scikit-learn's Isomap on 300 random points of a rolled sheet, for each size of graph."""
    from sklearn.manifold import Isomap

    X, flat = _sample(seed)
    quarter, order, ends = maps.quarters(flat[:, 0]), maps.by_distance(X), _ends(flat)
    pairs = {m: maps.links(order, m) for m in range(2, 23)}
    graphs = {m: maps.graph(X, pairs[m]) for m in pairs}
    pieces = {m: connected_components(graphs[m], directed=False)[0] for m in pairs}
    embeddings = maps.steady(
        {
            m: Isomap(n_neighbors=m, eigen_solver="dense").fit_transform(X)
            for m in pairs
            if pieces[m] == 1
        },
        flat,
    )
    seen, pca_distortion = X @ _VIEW, _distortion(PCA(2).fit_transform(X), flat)

    def draw(roll: Axes, chart: Axes, neighbors: int) -> str:
        maps.draw_quarters(roll, seen, quarter, size=5)
        if pieces[neighbors] > 1:
            look.segments(roll, *seen[pairs[neighbors].T], zorder=4)
            look.label(chart, [0, 0], f"No map: the graph is in {pieces[neighbors]} pieces")
            return (
                f"With {neighbors} neighbors, the links (drawn on the left) leave the graph in "
                f"{pieces[neighbors]} pieces. No walk joins two pieces, so nothing says how far "
                "apart they are."
            )
        Z = embeddings[neighbors]
        jumps = pairs[neighbors][maps.short_circuits(X, flat, pairs[neighbors])]
        walk = _walk(graphs[neighbors], *ends)
        maps.draw_quarters(chart, Z, quarter, size=5)
        for ax, places in (roll, seen), (chart, Z):
            _draw_links(ax, places, jumps, walk)
        return (
            f"With {neighbors} neighbors, the graph has {maps.count(len(pairs[neighbors]), 'link')}"
            f" and {maps.count(len(jumps), 'short circuit')}. Distances on the map are off by "
            f"{_distortion(Z, flat):.0%}, against {pca_distortion:.0%} on PCA's map."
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
    X, flat = _sample(seed)
    quarter, order, ends = maps.quarters(flat[:, 0]), maps.by_distance(X), _ends(flat)
    sound = maps.links(order, 8)
    sound = sound[~maps.short_circuits(X, flat, sound)]
    before = dijkstra(maps.graph(X, sound), directed=False)

    start, targets, changed, embeddings = ends[0], {}, {}, {}
    for reach in linear_stops(0.8, _LENGTH, 0.4):
        end = targets[reach] = _nearest(flat, reach)
        through = before[:, [start]] + np.linalg.norm(X[start] - X[end]) + before[[end]]
        D = np.minimum(before, np.minimum(through, through.T))
        changed[reach] = np.sum(before > D * 1.1) / (D.size - len(D))
        embeddings[reach] = maps.flatten(D, 2)
    embeddings = maps.steady(embeddings, flat)
    seen = X @ _VIEW

    def draw(roll: Axes, chart: Axes, reach: float) -> str:
        Z, link = embeddings[reach], np.array([[start, targets[reach]]])
        walk = _walk(maps.graph(X, np.unique(np.vstack([sound, np.sort(link)]), axis=0)), *ends)
        for ax, places in (roll, seen), (chart, Z):
            maps.draw_quarters(ax, places, quarter, size=5)
            _draw_links(ax, places, link, walk)
            look.rings(ax, places[link[0]], zorder=6)
        return (
            f"To {len(sound):,} sound links we add one of {maps.lengths(X, link)[0]:.1f} cm, "
            f"between points {maps.lengths(flat, link)[0]:.1f} cm apart on the sheet. It saves a "
            f"tenth or more on {changed[reach]:.0%} of all walks, and distances on the map are "
            f"off by {_distortion(Z, flat):.0%}."
        )

    return Figure(
        "One false link",
        [Slider("reach", "Far end of the link", targets, 1.2, "{:g} cm along")],
        _panels("the added link", embeddings.values()),
        draw,
        presets={"One turn on": {"reach": 6.4}, "Across the core": {"reach": 2.4}},
    )


def _rolled(flat: Array) -> Array:
    """Roll (length, width) up along a spiral. That bends the sheet and stretches nothing."""
    theta = np.linspace(0, 3 * np.pi, 2000)
    spiral = (_CORE + theta / (2 * np.pi)) * np.exp(1j * theta)
    along = np.concatenate([[0], np.cumsum(np.abs(np.diff(spiral)))])
    points = np.interp(flat[:, 0], along, spiral)
    return np.column_stack([points.real, points.imag, flat[:, 1]])


def _sample(seed: int) -> tuple[Array, Array]:
    """300 points in space, and their places on the flat sheet."""
    flat = np.random.default_rng(seed).uniform(0, [_LENGTH, _WIDTH], (300, 2))
    return _rolled(flat), flat


def _nearest(flat: Array, along: float) -> int:
    """The point nearest to a place on the sheet's middle line."""
    return int(np.linalg.norm(flat - [along, _WIDTH / 2], axis=1).argmin())


def _ends(flat: Array) -> tuple[int, int]:
    return _nearest(flat, 0), _nearest(flat, _LENGTH)


def _walk(graph: csr_matrix, start: int, end: int) -> list[int]:
    _, previous = dijkstra(graph, directed=False, indices=start, return_predecessors=True)
    walk = [end]
    while walk[-1] != start:
        walk.append(previous[walk[-1]])
    return walk


def _distortion(Z: Array, flat: Array) -> float:
    """The root-mean-square error of all distances, as a share of the root-mean-square distance."""
    true = pdist(flat)
    return float(np.linalg.norm(pdist(Z) - true) / np.linalg.norm(true))


def _draw_links(ax: Axes, places: Array, jumps: Array, walk: list[int]) -> None:
    look.segments(
        ax, *places[jumps.T], color=look.ORANGE, lw=4 if len(jumps) < 9 else 1.5, zorder=4
    )
    ax.plot(*places[walk].T, color=look.INK, lw=1.8, zorder=5)


def _draw_paper(ax: Axes) -> None:
    along = np.linspace(0, _LENGTH, 177)
    front, back = (
        _rolled(np.column_stack([along, np.full_like(along, depth)])) @ _VIEW
        for depth in (0, _WIDTH)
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
            "The rolled sheet, in three dimensions", "", "", (-1.4, 2.5), (-1.35, 2.05), equal=True,
            backdrop=_draw_paper, legend=[_WALK_KEY, look.key(link, look.ORANGE, line="-", lw=4)],
        ),
        Panel(
            "Isomap's map", "z₁ (cm)", "z₂ (cm)", (-wide, wide), (-tall, tall), equal=True,
            legend=maps.QUARTER_KEYS,
        ),
    ]  # fmt: skip
