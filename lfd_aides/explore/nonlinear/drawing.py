"""The figures of lesson 06. Each runs an `experiment` from the lesson's page."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph

from lfd_aides._text import counted
from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.explore._table import Table
from lfd_aides.explore.nonlinear import manifolds
from lfd_aides.explore.nonlinear.manifolds import distortion, isomaps, missed, neighbor_error
from lfd_aides.figures import Figure, Panel, Slider, look
from lfd_aides.pca import PCA

Experiment = Callable[..., Any]

_QUARTERS = look.class_keys(["1st", "2nd", "3rd", "4th quarter"])
_REBUILT = look.key("rebuilt from z₁", marker=".")
_VIEW = np.array([[1, 0], [0, 1], [0.26, 0.1]])  # nearly along the axis, so the layers stay apart


def bent_wire(experiment: Experiment) -> Figure:
    """One component of a wire that bends. `experiment(X)` returns z₁ and the rebuilt X."""

    def draw(plane: Axes, order: Axes, bend: int) -> str:
        X, position = manifolds.wire(bend)
        z, X_hat = call(experiment, X, shape=[(len(X),), X.shape])
        z = z if z @ position > 0 else -z  # an eigenvector's sign is up to the solver
        look.segments(plane, X[::4], X_hat[::4], color=look.FAINT)
        _draw_quarters(plane, X, position, X_hat)
        _draw_quarters(order, np.c_[position, z], position)
        return (
            f"Bent {bend}% of the way, the rebuilt points miss {missed(X, X_hat):.1%} of the "
            f"variance. Going by z₁ alone, {neighbor_error(z[:, None], _quarter(position)):.0%} of "
            "the points have a nearest neighbor from another quarter of the wire."
        )

    bend = Slider("bend", "Bend the wire", range(0, 101, 4), 0, "{}%")
    keys = [_REBUILT, look.key("what is missed", look.FAINT, line="-")]
    plane = Panel("The wire", "x₁ (cm)", "x₂ (cm)", equal=True, legend=keys)
    order = Panel("The feature", "position along the wire (cm)", "z₁", legend=_QUARTERS)
    presets = {"Halfway": {"bend": 48}, "A spiral": {"bend": 100}}
    return Figure("A wire bends into a spiral", [bend], [plane, order], draw, presets)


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
    plain = 1 - PCA(1).fit_transform(X).var() / X.var(axis=0).sum()

    def draw(plane: Axes, band: Axes, cut: int, shift: float) -> str:
        (P, P_hat, X_hat), pole, angle = found[cut, shift], np.array([-shift, 0]), np.radians(cut)
        ray = 3 * np.ptp(X) * np.array([np.cos(angle), np.sin(angle)])
        look.segments(plane, pole, pole + ray, ls="--", lw=2)
        look.points(plane, pole, look.GREY, "P", ms=10)
        _draw_quarters(plane, X, position, X_hat)
        _draw_quarters(band, P, position, P_hat)
        place = f"{shift:g} to the left of the origin" if shift else "at the origin"
        return (
            f"With the cut at {cut}° and the pole {place}, the rebuilt points miss "
            f"{missed(X, X_hat):.2%} of the variance. Plain PCA misses {plain:.1%}."
        )

    Ps, P_hats, X_hats = zip(*found.values(), strict=True)
    keys = [_REBUILT, look.key("cut", look.GREY, line="--"), look.key("pole", look.GREY, "P")]
    plane = Panel("In the plane", "x₁", "x₂", *_limits(X, *X_hats), equal=True, legend=keys)
    columns = "first column of P", "second column of P"
    band = Panel("What PCA sees", *columns, *_limits(*Ps, *P_hats), legend=_QUARTERS)
    presets = {"Opposite cut": {"cut": 0}, "Another pole": {"shift": 1}}
    return Figure("PCA in polar coordinates", [cuts, shifts], [plane, band], draw, presets)


def rolled_sheet(experiment: Experiment, seed: int = 0) -> Figure:
    """Isomap on 300 points of a rolled sheet. `experiment(X, m)` returns the links and walks."""
    X, flat = manifolds.sheet(seed)
    sizes = Slider("neighbors", "Neighbors m", range(2, 23), 8)
    found = {m: call(experiment, X, m, shape=None) for m in sizes.stops}
    maps = isomaps({m: D for m, (_, D) in found.items()}, flat)
    false, on_pca = manifolds.short_circuits(X, flat), distortion(PCA(2).fit_transform(X), flat)

    def draw(roll: Axes, chart: Axes, neighbors: int) -> str:
        linked, D = found[neighbors]
        links = np.argwhere(np.triu(linked + linked.T, 1))
        if neighbors not in maps:
            pieces, _ = connected_components(linked, connection="strong")
            _draw_quarters(roll, X @ _VIEW, flat[:, 0])
            look.segments(roll, *(X @ _VIEW)[links.T], zorder=4)
            look.label(chart, [0, 0], f"No map: the graph is in {pieces} pieces")
            return (
                f"With m = {neighbors}, the links (drawn on the left) leave the graph in {pieces} "
                "pieces. No walk joins two pieces, so nothing says how far apart they are."
            )
        Z, jumps = maps[neighbors], links[false[*links.T]]
        _draw_graph([(roll, X @ _VIEW), (chart, Z)], flat, D, jumps)
        return (
            f"With m = {neighbors}, the graph has {counted(len(links), 'link')} and "
            f"{counted(len(jumps), 'short circuit')}. Distances on the map are off by "
            f"{distortion(Z, flat):.0%}, against {on_pca:.0%} on PCA's map."
        )

    panels = [_roll_panel("short circuit"), _map_panel(flat - flat.mean(axis=0), *maps.values())]
    presets = {f"m = {m}": {"neighbors": m} for m in (2, 4, 11, 12, 22)}
    return Figure("Isomap on a rolled sheet", [sizes], panels, draw, presets)


def score_maps(experiment: Experiment) -> Figure:
    """The sheet's maps, scored. `experiment(Z, Z_before, D, strip)` returns a dict of shares."""
    X, flat = manifolds.sheet()
    walks: dict[float, Array] = {m: _walks(X, m) for m in range(7, 23)}
    maps, sizes = isomaps(walks, flat), Slider("neighbors", "Neighbors m", range(8, 23))

    def scores(rng: object, neighbors: int) -> Any:
        return experiment(maps[neighbors], maps[neighbors - 1], walks[neighbors], flat)

    curves = look.Curves.of(scores, sizes, trials=1, traced=True)

    def draw(chart: Axes, curve: Axes, neighbors: int) -> str:
        _draw_quarters(chart, maps[neighbors], flat[:, 0])
        curves.draw(curve, neighbors)
        said = (f"{name} {share:.1%}" for name, (share, _) in curves.at(neighbors).items())
        return f"The scores of the map with m = {neighbors}: {', '.join(said)}."

    panel = curves.panel("Its scores", "off by", yformat="{x:.0%}", xticks=sizes.stops[::2])
    return Figure("Scoring Isomap's maps", [sizes], [_map_panel(*maps.values()), panel], draw)


def one_false_link(experiment: Experiment) -> Figure:
    """A sound graph, plus one link. `experiment(D, a, b, length)` returns the new walks."""
    X, flat = manifolds.sheet()
    reaches = Slider.linear_stops(0.8, manifolds.LENGTH, 0.4)
    before, a = _walks(X, 8), manifolds.near_middle(flat, 0)
    ends, length = {r: manifolds.near_middle(flat, r) for r in reaches}, cdist(X, X)[a]
    walks = {r: call(experiment, before, a, b, length[b], shape=None) for r, b in ends.items()}
    maps = isomaps(walks, flat)

    def draw(roll: Axes, chart: Axes, reach: float) -> str:
        b, D, Z = ends[reach], walks[reach], maps[reach]
        _draw_graph([(roll, X @ _VIEW), (chart, Z)], flat, D, np.array([[a, b]]))
        apart, shortened = np.linalg.norm(flat[a] - flat[b]), (0.9 * before > D).sum()
        return (
            f"The added link is {length[b]:.1f} cm long, between points {apart:.1f} cm apart on "
            f"the sheet. It saves a tenth or more on {shortened / (D.size - len(D)):.0%} of all "
            f"walks, and distances on the map are off by {distortion(Z, flat):.0%}."
        )

    slider = Slider("reach", "Far end of the link", reaches, 1.2, "{:g} cm along")
    panels = [_roll_panel("the added link"), _map_panel(*maps.values())]
    presets = {"One turn on": {"reach": 6.4}, "Across the core": {"reach": 2.4}}
    return Figure("One more link", [slider], panels, draw, presets)


def kernel_width(X: Array, y: Array, X_new: Array, y_new: Array, experiment: Experiment) -> Figure:
    """Two classes in the plane, split by z₁. `experiment(X, X_new, k, r)` returns X_new's Z."""
    both = Table(np.r_[X, X_new], np.r_[y, y_new])
    (sign, classes), limits = both.signs(), _limits(both.X)
    points = np.r_[both.X, look.grid(*limits, 56)]
    old, new, rest = np.split(np.arange(len(points)), [len(X), len(sign)])
    widths = Slider("width", "Kernel width r", Slider.log_stops(0.01, 10), 10)
    # The widest is plain PCA, whose signs the others follow.
    maps = {r: call(experiment, X, points, 2, r, shape=points.shape) for r in widths.stops[::-1]}
    maps, found = manifolds.steady(maps, PCA(2).fit(X).transform(points)), {}
    for r in widths.stops:
        Z = maps[r] / abs(maps[r][: len(sign)]).max(axis=0)
        plus, minus = (Z[old[sign[old] == side], 0].mean() for side in (1, -1))
        found[r] = Z, (plus + minus) / 2, (Z[:, 0] - (plus + minus) / 2) * (plus - minus)
    errors = [np.mean((margin[new] > 0) != (sign[new] > 0)) for _, _, margin in found.values()]
    cost = look.Curves(widths, {"error": errors}, traced=True)

    def draw(plane: Axes, chart: Axes, curve: Axes, width: float) -> str:
        Z, threshold, margin = found[width]
        look.regions(plane, points[rest], margin[rest])
        look.classes(plane, points[new], sign[new], [1, -1], ms=5)
        look.points(chart, Z[old], look.GREY, ".", mew=0)
        look.classes(chart, Z[new], sign[new], [1, -1], ms=5)
        chart.axvline(threshold, color=look.INK, ls=":", lw=1.5)
        (error,) = cost.draw(curve, width)
        return f"With r = {width:g}, a threshold on z₁ gets {error:.0%} of the new points wrong."

    keys = look.class_keys(classes)
    plane = Panel("New points", "x₁", "x₂", *limits, equal=True, xticks=[-1, 0, 1], legend=keys)
    keys = [look.key("training", look.GREY, "."), look.key("threshold", line=":")]
    chart = _scaled_panel("After the reduction", keys)
    curve = cost.panel("The threshold's error", "error on new points", yformat="{x:.0%}")
    presets = {f"r = {r}": {"width": r} for r in (1, 0.4, 0.05, 0.01)}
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
    cost = look.Curves(sizes, {"the map": errors, **levels}, traced=True)

    def draw(chart: Axes, gallery: Axes, curve: Axes, neighbors: int) -> str:
        Z = 2 * (maps[neighbors] - maps[neighbors].min(axis=0)) / np.ptp(maps[neighbors], 0) - 1
        look.classes(chart, Z, y, digits, ms=5)
        away = cdist(look.grid((-0.9, 0.9), (0.9, -0.9), 10), Z, "chebyshev")  # [square, digit]
        central = np.where(away.min(axis=1)[:, None] < 0.1001, X[away.argmin(axis=1)], np.nan)
        look.picture(gallery, look.digit_sheet(central, 10), (-1, 1, -1, 1))
        error, pca_error, pixel_error = cost.draw(curve, neighbors)
        return (
            f"With m = {neighbors}, {error:.1%} of the digits lie next to a different digit on "
            f"this map. On PCA's map {pca_error:.1%} do, and in all 256 pixels {pixel_error:.1%}."
        )

    chart = _scaled_panel("The map", look.class_keys(digits))
    gallery = Panel("Who lives where", xlim=(-1, 1), ylim=(-1, 1), equal=True, bare=True)
    curve = cost.panel("Nearest neighbor's error", "leave-one-out error", yformat="{x:.0%}")
    presets = {"Every link": {"neighbors": len(X) - 1}}
    return Figure("Isomap on handwritten digits", [sizes], [chart, gallery, curve], draw, presets)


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
        return (
            f"With m = {neighbors}, the graph has {counted(len(jumps), 'short circuit')}. "
            f"Your z₁ is {np.abs(z - truth).mean():.1f} cm from the true position on average."
        )

    sizes = Slider("neighbors", "Neighbors m", walks, 4)
    keys = [look.key("link", look.GREY, line="-"), look.key("short circuit", look.ORANGE, line="-")]
    plane = Panel("The graph", "x₁ (cm)", "x₂ (cm)", *_limits(X), equal=True, legend=keys)
    labels = "true position from the middle (cm)", "your z₁ (cm)"
    line = Panel("After your function", *labels, (-21, 21), (-21, 21), legend=_QUARTERS)
    presets = {f"m = {m}": {"neighbors": m} for m in (5, 6)}
    return Figure("Your Isomap on a spiral", [sizes], [plane, line], draw, presets)


def _walks(X: Array, m: int) -> Array:
    return shortest_path(kneighbors_graph(X, m, mode="distance"), directed=False)


def _limits(*clouds: Array) -> tuple[Any, Any]:
    x, y = np.vstack(clouds).T
    return look.around(x), look.around(y)


def _quarter(position: Array) -> Array:
    """0 for the quarter of the points that comes first along a curve, up to 3 for the last."""
    return position.argsort().argsort() * 4 // len(position)


def _draw_quarters(ax: Axes, X: Array, position: Array, rebuilt: Any = ()) -> None:
    look.classes(ax, X, _quarter(position), range(4), ms=5.5)
    look.points(ax, rebuilt, look.INK, ms=2.5, mew=0, zorder=4)


def _draw_graph(views: list[tuple[Axes, Array]], flat: Array, D: Array, jumps: Array) -> None:
    width = 4 if len(jumps) < 9 else 1.5
    for ax, places in views:
        _draw_quarters(ax, places, flat[:, 0])
        look.segments(ax, *places[jumps.T], color=look.ORANGE, lw=width, zorder=4)
        ax.plot(*places[manifolds.end_to_end(D, flat)].T, color=look.INK, lw=1.8, zorder=5)


def _draw_paper(ax: Axes) -> None:
    front = manifolds.rolled(np.linspace([0, 0], [manifolds.LENGTH, 0], 177)) @ _VIEW
    back = front + manifolds.WIDTH * _VIEW[2]
    for strip in np.stack([front[:-1], front[1:], back[1:], back[:-1]], axis=1):
        look.polygon(ax, strip, "#00000012", aa=False)
    look.segments(ax, front[::8], back[::8], color=look.FAINT, lw=0.8)
    ax.plot(*front.T, color=look.GREY, lw=1.5)


def _roll_panel(link: str) -> Panel:
    keys = [look.key("shortest walk, end to end", line="-"), look.key(link, look.ORANGE, line="-")]
    title, limits = "The rolled sheet, in three dimensions", ((-1.4, 2.5), (-1.35, 2.05))
    return Panel(title, "", "", *limits, equal=True, bare=True, backdrop=_draw_paper, legend=keys)


def _map_panel(*maps: Array) -> Panel:
    return Panel("The map", "z₁ (cm)", "z₂ (cm)", *_limits(*maps), equal=True, legend=_QUARTERS)


def _scaled_panel(title: str, keys: list[Any]) -> Panel:
    labels, limits, ticks = ("z₁ (scaled to fit)", "z₂ (scaled to fit)"), (-1.1, 1.1), [-1, 0, 1]
    return Panel(title, *labels, limits, limits, xticks=ticks, yticks=ticks, legend=keys)
