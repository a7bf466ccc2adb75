"""The figures of lesson 06. Each runs an `experiment` from the lesson's page."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph

from lfd_aides._text import counted
from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.explore._table import Table
from lfd_aides.explore.nonlinear import manifolds
from lfd_aides.explore.nonlinear.manifolds import distortion, isomaps, missed, neighbor_error
from lfd_aides.figures import Figure, Handle, Panel, Slider, look
from lfd_aides.pca import PCA

Experiment = Callable[..., Any]

_VIEW = np.array([[1, 0], [0, 1], [0.26, 0.1]])  # nearly along the axis, so the layers stay apart


def bent_wire(experiment: Experiment) -> Figure:
    """One component of a wire that bends. `experiment(X)` returns z₁ and the rebuilt X."""

    def draw(plane: Axes, order: Axes, bend: int) -> str:
        X, position = manifolds.wire(bend)
        z, X_hat = call(experiment, X, shape=[(len(X),), X.shape])
        z = z if z @ position > 0 else -z  # an eigenvector's sign is up to the solver
        _draw_rebuilt(plane, X, position, X_hat)
        _draw_quarters(order, np.c_[position, z], position)
        _draw_quarters(order, np.c_[-2.6 + 0.45 * _quarter(position), z], position)
        return (
            f"The rebuilt points miss {missed(X, X_hat):.1%} of the variance. In z₁ alone, "
            f"{neighbor_error(z[:, None], _quarter(position)):.0%} are nearest to another color."
        )

    bend = Slider("bend", "Bend the wire", range(0, 101, 4), 0, "{}%")
    plane = Panel("The wire, and its rebuilt points in black", width=1.6, equal=True, bare=True)
    ticks = {-1.9: "z₁ alone", 4: "4", 8: "8", 12: "12"}
    order = Panel("What z₁ says", "position along the wire (cm)", "z₁ (cm)", xticks=ticks)
    return Figure("A wire bends", [bend], [plane, order], draw, {"Halfway": {"bend": 48}})


def _polar_component(X: Array, cut: float) -> tuple[Array, Array, Array]:
    P = np.c_[(np.arctan2(X[:, 1], X[:, 0]) - cut) % (2 * np.pi), np.hypot(*X.T)]
    v = np.linalg.eigh(np.cov(P.T))[1][:, -1]
    P_hat = P.mean(axis=0) + np.outer((P - P.mean(axis=0)) @ v, v)
    return P, P_hat, P_hat[:, [1]] * np.c_[np.cos(P_hat[:, 0] + cut), np.sin(P_hat[:, 0] + cut)]


def polar_pca(X: Array, position: Array, experiment: Experiment = _polar_component) -> Figure:
    """One component in polar coordinates. `experiment(X, cut)` returns P, and P and X rebuilt."""
    X, position, found = np.array(X), np.array(position), {}
    cuts = Slider("cut", "Direction of the cut", range(0, 360, 10), 180, "{}°")
    shifts = Slider("shift", "Move the pole left", np.linspace(0, 1, 5))
    for cut, shift in product(cuts.stops, shifts.stops):
        P, P_hat, X_hat = call(experiment, X + [shift, 0], np.radians(cut), shape=[X.shape] * 3)
        found[cut, shift] = P, P_hat, X_hat - [shift, 0]
    straight = (pca := PCA(1)).inverse_transform(pca.fit_transform(X))

    def draw(_: Axes, band: Axes, plane: Axes, cut: int, shift: float) -> str:
        (P, P_hat, X_hat), pole = found[cut, shift], np.array([-shift, 0])
        ray = np.ptp(X) * np.array([np.cos(np.radians(cut)), np.sin(np.radians(cut))])
        look.segments(plane, pole, pole + 3 * ray, ls="--", lw=2)
        look.points(plane, pole, look.GREY, "P", ms=10)
        look.tags(plane, np.array([pole, pole + 0.4 * ray]), ["pole", "cut"], [look.GREY] * 2)
        _draw_rebuilt(band, P, position, P_hat)
        _draw_rebuilt(plane, X, position, X_hat)
        return (
            f"With the cut at {cut}°, the rebuilt points on the right miss {missed(X, X_hat):.2%} "
            f"of the variance. Plain PCA misses {missed(X, straight):.1%}."
        )

    Ps, P_hats, X_hats = zip(*found.values(), strict=True)
    fitted = X, straight, *X_hats[:: len(shifts.stops)]  # to fit every pole would shrink the spiral
    plain = _plane("Plain PCA", fitted, backdrop=lambda a: _draw_rebuilt(a, X, position, straight))
    limits = Table(np.vstack(Ps + P_hats)).limits
    band = Panel("PCA after Φ", "angle past the cut", "radius", *limits, width=0.9)
    panels, presets = [plain, band, _plane("Mapped back", fitted)], {"Another pole": {"shift": 1}}
    return Figure("PCA in polar coordinates", [cuts, shifts], panels, draw, presets)


def rolled_sheet(experiment: Experiment, seed: int = 0) -> Figure:
    """Isomap on 300 points of a rolled sheet. `experiment(X, m)` returns the links and walks."""
    X, flat = manifolds.sheet(seed)
    sizes = Slider("neighbors", "Neighbors m", range(2, 23), 8)
    found = {m: call(experiment, X, m, shape=None) for m in sizes.stops}
    maps = isomaps({m: D for m, (_, D) in found.items()}, flat)
    graphs = {m: csr_array(linked) for m, (linked, _) in found.items()}  # the tables are large
    routes = {m: manifolds.end_to_end(found[m][1], flat) for m in maps}
    false, on_pca = manifolds.short_circuits(X, flat), distortion(PCA(2).fit_transform(X), flat)

    def draw(roll: Axes, chart: Axes, neighbors: int) -> str:
        linked = graphs[neighbors].toarray()
        links = np.argwhere(np.triu(linked + linked.T, 1))
        if neighbors not in maps:
            pieces, _ = connected_components(linked, connection="strong")
            _draw_quarters(roll, X @ _VIEW, flat[:, 0])
            look.segments(roll, *(X @ _VIEW)[links.T], zorder=4)
            look.label(chart, [0, 0], "No map: no walk joins two pieces")
            return f"With m = {neighbors}, the links leave the graph in {pieces} pieces."
        Z, jumps = maps[neighbors], links[false[*links.T]]
        _draw_graph({roll: X @ _VIEW, chart: Z}, flat, routes[neighbors], jumps, "short circuit")
        return (
            f"With m = {neighbors}, the graph has {counted(len(links), 'link')} and "
            f"{counted(len(jumps), 'short circuit')}. Distances on the map are off by "
            f"{distortion(Z, flat):.0%}, against {on_pca:.0%} on PCA's map."
        )

    presets = {f"m = {m}": {"neighbors": m} for m in (2, 4, 11, 12)}
    return Figure("Isomap on a rolled sheet", [sizes], _roll_and_map(maps), draw, presets)


def score_maps(experiment: Experiment) -> Figure:
    """The sheet's maps, scored. `experiment(Z, Z_before, D, strip)` returns a dict of shares."""
    X, flat = manifolds.sheet()
    walks: dict[float, Array] = {m: _walks(X, m) for m in range(7, 23)}
    maps, sizes = isomaps(walks, flat), Slider("neighbors", "Neighbors m", range(8, 23), 11)

    def scores(rng: object, neighbors: int) -> Any:
        return experiment(maps[neighbors], maps[neighbors - 1], walks[neighbors], flat)

    curves = look.Curves.of(scores, sizes, trials=1, traced=True, start=8, legend=True)

    def draw(chart: Axes, curve: Axes, neighbors: int) -> str:
        _draw_quarters(chart, maps[neighbors], flat[:, 0])
        curves.draw(curve, neighbors)
        curve.axhline(on_pca, color=look.GREY, ls=":", lw=1.5)
        look.label(curve, [8, on_pca], "error of PCA's map", dy=-10, ha="left", color=look.GREY)
        said = (f"{name} {share:.1%}" for name, (share, _) in curves.at(neighbors).items())
        return f"The scores of the map with m = {neighbors}: {', '.join(said)}."

    on_pca, ticks = distortion(PCA(2).fit_transform(X), flat), sizes.stops[::2]
    panel = curves.panel("Its scores", "off by", [on_pca], yformat="{x:.0%}", xticks=ticks)
    return Figure("Scoring Isomap's maps", [sizes], [_roll_and_map(maps)[1], panel], draw)


def one_false_link(experiment: Experiment) -> Figure:
    """A sound graph, plus one link. `experiment(D, a, b, length)` returns the new walks."""
    X, flat = manifolds.sheet()
    reaches = Slider.linear_stops(0.8, manifolds.LENGTH, 0.4)
    before, a = _walks(X, 8), manifolds.near_middle(flat, 0)
    ends, length = {r: manifolds.near_middle(flat, r) for r in reaches}, cdist(X, X)[a]
    walks = {r: call(experiment, before, a, b, length[b], shape=None) for r, b in ends.items()}
    maps = isomaps(walks, flat)
    kept = {r: (manifolds.end_to_end(D, flat), D[a] < before[a]) for r, D in walks.items()}

    def draw(roll: Axes, chart: Axes, reach: float) -> str:
        b, (route, is_nearer), Z = ends[reach], kept[reach], maps[reach]
        _draw_graph({roll: X @ _VIEW, chart: Z}, flat, route, np.array([[a, b]]), "added link")
        look.points(roll, X[is_nearer] @ _VIEW, look.INK, ms=2.5, mew=0, zorder=4)
        first, count = flat[is_nearer, 0].min(initial=manifolds.LENGTH), is_nearer.sum()
        return (
            f"The link is {length[b]:.1f} cm long. It shortens the walks to {count} points, "
            f"none of them before {first:.1f} cm. The map is off by {distortion(Z, flat):.0%}."
        )

    slider = Slider("reach", "Far end of the link", reaches, 1.2, "{:g} cm along")
    end = Handle("The link's far end", lambda reach: X[ends[reach]] @ _VIEW)
    return Figure("One more link", [slider], _roll_and_map(maps), draw, handles=[end])


def kernel_width(X: Array, y: Array, X_new: Array, y_new: Array, experiment: Experiment) -> Figure:
    """Two classes in the plane, split by z₁. `experiment(X, X_new, k, r)` returns X_new's Z."""
    xlim, ylim = (both := Table(np.r_[X, X_new], np.r_[y, y_new])).limits
    (sign, classes), points = both.signs(), np.r_[both.X, look.grid(xlim, ylim, 56)]
    old, new, rest = np.split(np.arange(len(points)), [len(X), len(sign)])
    stops = Slider.log_stops(0.01, 10)
    widths = Slider("width", "Kernel width r", stops, 0.4)
    # The widest is plain PCA, whose signs the others follow.
    maps = {r: call(experiment, X, points, 2, r, shape=points.shape) for r in stops[::-1]}
    maps, found = manifolds.steady(maps, PCA(2).fit(X).transform(points)), {}
    for r in stops:
        Z = maps[r] / abs(maps[r][: len(sign)]).max(axis=0)
        plus, minus = (Z[old[sign[old] == side], 0].mean() for side in (1, -1))
        found[r] = Z, (plus + minus) / 2, (Z[:, 0] - (plus + minus) / 2) * (plus - minus)
    errors = [np.mean((margin[new] > 0) != (sign[new] > 0)) for _, _, margin in found.values()]
    nearest = np.mean(sign[cdist(X_new, X).argmin(axis=1)] != sign[new])
    rivals = {"z₁": errors, "a coin": 0.5, "1-NN": nearest}
    cost = look.Curves(widths, rivals, traced=True, start=10, legend=True)

    def draw(plane: Axes, chart: Axes, curve: Axes, width: float) -> str:
        Z, threshold, margin = found[width]
        look.regions(plane, points[rest], margin[rest])
        look.classes(plane, points[new], sign[new], [1, -1], ms=5)
        look.points(chart, Z[old], look.GREY, ".", mew=0)
        look.classes(chart, Z[new], sign[new], [1, -1], ms=5)
        chart.axvline(threshold, color=look.INK, ls=":", lw=1.5)
        error, *_ = cost.draw(curve, width)
        said = f"With r = {width:g}, a threshold on z₁ gets {error:.0%} of the new points wrong."
        piled = np.mean(cdist(Z[new], [np.median(Z[new], axis=0)]) < 0.05)  # a marker's size
        return f"{said} In the middle, {piled:.0%} lie on one spot." if piled > 0.75 else said

    plane, limits = _plane("New points", [both.X], legend=look.class_keys(classes)), (-1.1, 1.1)
    chart = Panel("The threshold on z₁", "z₁ (scaled to fit)", "z₂ (scaled to fit)", limits, limits)
    curve = cost.panel("Error on new points", including=[0, 0.6], yformat="{x:.0%}")
    presets = {f"r = {r}": {"width": r} for r in (10, 1, 0.4, 0.05)}
    return Figure("Kernel PCA on two classes", [widths], [plane, chart, curve], draw, presets)


def digit_map(X: Array, y: Array, experiment: Experiment) -> Figure:
    """Isomap on digits, up to the complete graph. `experiment(X, m)` returns links and walks."""
    X, y, flat, digits = np.array(X), np.array(y), PCA(2).fit_transform(X), np.unique(y).tolist()
    stops = [200, 150, 125, 100, 80, 60, 50, 40, 30, 25, 20, 15, 12, 10, 8, 7, 6, 5, 4, 3]
    stops = [len(X) - 1, *(m for m in stops if m < len(X) - 1)]  # PCA's map first, for its signs
    maps = isomaps({m: call(experiment, X, m, shape=None)[1] for m in stops}, flat)
    sizes = Slider("neighbors", "Neighbors m", sorted(maps))
    levels = {"PCA": neighbor_error(flat, y), "pixels": neighbor_error(X, y)}
    errors = [neighbor_error(maps[m], y) for m in sizes.stops]
    cost = look.Curves(sizes, {"Isomap": errors, **levels}, traced=True, legend=True)

    def draw(chart: Axes, gallery: Axes, curve: Axes, neighbors: int) -> str:
        Z = 2 * (maps[neighbors] - maps[neighbors].min(axis=0)) / np.ptp(maps[neighbors], 0) - 1
        look.classes(chart, Z, y, digits, ms=5)
        away = cdist(look.grid((-0.9, 0.9), (0.9, -0.9), 10), Z, "chebyshev")  # [square, digit]
        central = np.where(away.min(axis=1)[:, None] < 0.1001, X[away.argmin(axis=1)], np.nan)
        look.picture(gallery, look.digit_sheet(central, 10), (-1, 1, -1, 1))
        ours, pca, pixels = (f"{share:.1%}" for share in cost.draw(curve, neighbors))
        return f"The error is {ours} on this map, {pca} on PCA's map, and {pixels} in all pixels."

    square, keys = [(-1, -1), (1, 1)], look.class_keys(digits)
    curve = cost.panel("Nearest neighbor's error", including=[0, 0.6], yformat="{x:.0%}")
    panels = _plane("Isomap's map", square, legend=keys), _plane("A digit from each place", square)
    return Figure("Isomap on handwritten digits", [sizes], [*panels, curve], draw)


def your_isomap(coordinates: Experiment) -> Figure:
    """Isomap on a spiral of two turns, with `coordinates(D, k)` as its last step."""
    X, truth = manifolds.two_turns()
    walks: dict[float, Array] = {m: _walks(X, m) for m in range(2, 13)}
    ours, false = isomaps(walks, truth), manifolds.short_circuits(X, truth)

    def draw(plane: Axes, line: Axes, neighbors: int) -> str:
        picks = kneighbors_graph(X, neighbors).toarray()
        links = np.argwhere(np.triu(picks + picks.T))
        jumps = links[false[*links.T]]
        look.segments(plane, *X[links.T])
        look.segments(plane, *X[jumps.T], color=look.ORANGE, lw=2)
        _draw_quarters(plane, X, truth[:, 0])
        z = call(coordinates, walks[neighbors], 1, shape=truth.shape)
        z = z if np.vdot(z, ours[neighbors][:, 0]) > 0 else -z  # our signs hold during a drag
        line.plot(truth, truth, color=look.FAINT)
        _draw_quarters(line, np.c_[truth, z], truth[:, 0])
        off, found = np.abs(z - truth).mean(), counted(len(jumps), "short circuit")
        return f"The graph has {found}. Your z₁ is {off:.1f} cm from the truth, on average."

    sizes = Slider("neighbors", "Neighbors m", walks, 4)
    plane = _plane("Links, with short circuits in orange", [X])
    line = Panel("Your map", "true position (cm)", "your z₁ (cm)", (-21, 21), (-21, 21))
    return Figure("Your Isomap on a spiral", [sizes], [plane, line], draw)


def _walks(X: Array, m: int) -> Array:
    return shortest_path(kneighbors_graph(X, m, mode="distance"), directed=False)


def _quarter(position: Array) -> Array:
    """0 for the quarter of the points that comes first along a curve, up to 3 for the last."""
    return position.argsort().argsort() * 4 // len(position)


def _draw_quarters(ax: Axes, X: Array, position: Array) -> None:
    look.classes(ax, X, _quarter(position), range(4), ms=6)


def _draw_rebuilt(ax: Axes, X: Array, position: Array, X_hat: Array) -> None:
    look.segments(ax, X[::3], X_hat[::3], color=look.FAINT)
    _draw_quarters(ax, X, position)
    look.points(ax, X_hat, look.INK, ms=3, mew=0, zorder=4)


def _draw_graph(views: dict[Axes, Any], flat: Array, route: Array, jumps: Array, name: str) -> None:
    """At the places of each panel, the walk `route`, and the links `jumps` under that name."""
    width = 6 if len(jumps) < 9 else 1.5
    for ax, places in views.items():
        _draw_quarters(ax, places, flat[:, 0])
        look.segments(ax, *places[jumps.T], color=look.ORANGE, lw=width, zorder=4)
        ax.plot(*places[route].T, color=look.INK, lw=1.8, zorder=5)
    look.label([*views][0], [0.65, -0.3], name if len(jumps) else "", c=look.ORANGE, weight="bold")


def _draw_paper(ax: Axes) -> None:
    front = manifolds.rolled(np.linspace([0, 0], [manifolds.LENGTH, 0], 177)) @ _VIEW
    back = front + manifolds.WIDTH * _VIEW[2]
    for strip in np.stack([front[:-1], front[1:], back[1:], back[:-1]], axis=1):
        look.polygon(ax, strip, "#00000012", aa=False)
    ax.plot(*front.T, color=look.GREY, lw=1.5)


def _plane(title: str, clouds: Any, **options: Any) -> Panel:
    return Panel(title, "", "", *Table(np.vstack(clouds)).limits, equal=True, bare=True, **options)


def _roll_and_map(maps: dict[float, Array]) -> list[Panel]:
    roll = _plane("The roll, and a walk in black", [(-1.2, -1.2), (2.3, 1.9)], backdrop=_draw_paper)
    strip = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * [manifolds.LENGTH, manifolds.WIDTH] / 2
    options = {"width": 1.4, "backdrop": lambda ax: look.polygon(ax, strip, "#00000012")}
    return [roll, _plane("Isomap's map, over the true strip", [*maps.values(), strip], **options)]
