"""The figures of lesson 06. Each `experiment` defaults to the function on the lesson's page."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from lfd_aides._text import counted
from lfd_aides._validation import Array, as_matrix, as_targets
from lfd_aides.checks import call
from lfd_aides.explore._inputs import column_names, digit_rows, labelled, two_classes
from lfd_aides.explore.nonlinear import experiments
from lfd_aides.explore.nonlinear.experiments import Experiment, distortion, missed, steady
from lfd_aides.figures import Figure, Panel, Slider, look
from lfd_aides.pca import PCA

_QUARTER_KEYS = look.class_keys(["1st", "2nd", "3rd", "4th quarter"])
_REBUILT_KEY = look.key("rebuilt from z₁", marker=".")
_VIEW = np.array([[1, 0], [0, 1], [0.26, 0.1]])  # nearly along the axis, so the layers stay apart


def bent_wire(seed: int = 0, experiment: Experiment = experiments.top_component) -> Figure:
    """200 noisy points on a wire that bends. `experiment(X)` returns z₁ and the rebuilt X."""
    position, wires = experiments.bent_wires(seed, range(0, 101, 4))
    quarter = experiments.quarters(position)
    found = {bend: call(experiment, X, shape=[(len(X),), X.shape]) for bend, X in wires.items()}
    scores = steady({bend: z for bend, (z, _) in found.items()}, position)

    def draw(plane: Axes, order: Axes, bend: int) -> str:
        X, z, X_hat = wires[bend], scores[bend], found[bend][1]
        look.segments(plane, X[::4], X_hat[::4], color=look.FAINT)
        _draw_quarters(plane, X, quarter, X_hat)
        _draw_quarters(order, np.column_stack([position, z]), quarter)
        mixed = experiments.neighbor_error(z[:, None], quarter)
        return (
            f"Bent {bend}% of the way, the rebuilt points miss {missed(X, X_hat):.1%} of the "
            f"variance. Going by z₁ alone, {mixed:.0%} of the points have a nearest neighbor from "
            "another quarter of the wire."
        )

    limits = _around([*wires.values(), *(X_hat for _, X_hat in found.values())], 1.6)
    keys = [_REBUILT_KEY, look.key("what is missed", look.FAINT, line="-")]
    return Figure(
        "A wire bends into a spiral",
        [Slider("bend", "Bend the wire", wires, 0, "{}%")],
        [
            Panel("The wire", "x₁ (cm)", "x₂ (cm)", *limits, equal=True, legend=keys),
            Panel("The feature", "position along the wire (cm)", "z₁", legend=_QUARTER_KEYS),
        ],
        draw,
        presets={"Halfway": {"bend": 48}, "A spiral": {"bend": 100}},
    )


def polar_pca(
    X: ArrayLike,
    position: ArrayLike,
    experiment: Experiment = experiments.polar_component,
    names: Sequence[str] | None = None,
) -> Figure:
    """One component in polar coordinates, mapped back. `position` only colors the points.

    `experiment(X, cut)` gets X measured from the pole. It returns P, and P and X as rebuilt.
    """
    X, (across, up) = _in_plane(X, names)
    quarter = experiments.quarters(as_targets(position, len(X)))
    plain_missed = missed(X, experiments.top_component(X)[1])
    cuts = Slider("cut", "Direction of the cut", range(0, 360, 10), 180, "{}°")
    shifts = Slider("shift", "Move the pole left", np.linspace(0, _decade(X), 5))
    found = {}
    for cut, shift in product(cuts.stops, shifts.stops):
        P, P_hat, X_hat = call(experiment, X + [shift, 0], np.radians(cut), shape=[X.shape] * 3)
        found[cut, shift] = P, P_hat, X_hat - [shift, 0]
    every_P, every_P_hat, every_X_hat = zip(*found.values(), strict=True)
    limits = _around([X, *every_X_hat, np.outer(shifts.stops, [-1, 0])], 1.3)

    def draw(plane: Axes, band: Axes, cut: int, shift: float) -> str:
        (P, P_hat, X_hat), pole = found[cut, shift], np.array([-shift, 0])
        ray = 2 * np.ptp(limits[0]) * np.array([np.cos(np.radians(cut)), np.sin(np.radians(cut))])
        look.segments(plane, pole, pole + ray, ls="--", lw=2)
        look.points(plane, pole, look.GREY, "P", ms=10)
        _draw_quarters(plane, X, quarter, X_hat)
        _draw_quarters(band, P, quarter, P_hat)
        place = f"{shift:g} to the left of the origin" if shift else "at the origin"
        return (
            f"With the cut at {cut}° and the pole {place}, the rebuilt points miss "
            f"{missed(X, X_hat):.2%} of the variance. Plain PCA misses {plain_missed:.1%}."
        )

    keys = [_REBUILT_KEY, look.key("cut", look.GREY, line="--"), look.key("pole", look.GREY, "P")]
    return Figure(
        "PCA in polar coordinates",
        [cuts, shifts],
        [
            Panel("In the plane", across, up, *limits, equal=True, legend=keys),
            Panel(
                "What PCA sees", "first column of P", "second column of P",
                *_around(every_P + every_P_hat), legend=_QUARTER_KEYS,
            ),
        ],
        draw,
        presets={"Opposite cut": {"cut": 0}, "Another pole": {"shift": shifts.stops[-1]}},
    )  # fmt: skip


def rolled_sheet(seed: int = 0, experiment: Experiment = experiments.walks) -> Figure:
    """Isomap on 300 points of a rolled sheet. `experiment(X, m)` returns the links and walks."""
    X, flat = experiments.rolled_points(seed)
    graphs = {m: experiments.graph_of(experiment, X, m) for m in range(2, 23)}
    maps = steady({m: experiments.flatten(g.D) for m, g in graphs.items() if g.pieces == 1}, flat)
    links = {m: np.triu(g.linked, 1) for m, g in graphs.items()}
    pieces = {m: g.pieces for m, g in graphs.items()}
    routes = {m: experiments.end_to_end(X, flat, graphs[m].linked) for m in maps}
    quarter, false = experiments.quarters(flat[:, 0]), experiments.short_circuits(X, flat)
    seen, pca_distortion = X @ _VIEW, distortion(PCA(2).fit_transform(X), flat)

    def draw(roll: Axes, chart: Axes, neighbors: int) -> str:
        if neighbors not in maps:
            _draw_quarters(roll, seen, quarter)
            look.segments(roll, *seen[np.argwhere(links[neighbors]).T], zorder=4)
            look.label(chart, [0, 0], f"No map: the graph is in {pieces[neighbors]} pieces")
            return (
                f"With m = {neighbors}, the links (drawn on the left) leave the graph in "
                f"{pieces[neighbors]} pieces. No walk joins two pieces, so nothing says how far "
                "apart they are."
            )
        Z, jumps = maps[neighbors], np.argwhere(links[neighbors] & false)
        for ax, places in (roll, seen), (chart, Z):
            _draw_quarters(ax, places, quarter)
            _draw_links(ax, places, jumps, routes[neighbors])
        return (
            f"With m = {neighbors}, the graph has {counted(links[neighbors].sum(), 'link')} and "
            f"{counted(len(jumps), 'short circuit')}. Distances on the map are off by "
            f"{distortion(Z, flat):.0%}, against {pca_distortion:.0%} on PCA's map."
        )

    return Figure(
        "Isomap on a rolled sheet",
        [Slider("neighbors", "Neighbors m", graphs, 8)],
        [_roll_panel("short circuit"), _map_panel([flat - flat.mean(axis=0), *maps.values()])],
        draw,
        presets={f"m = {m}": {"neighbors": m} for m in (2, 4, 11, 12, 22)},
    )


def score_maps(seed: int = 0, experiment: Experiment = experiments.scores) -> Figure:
    """The sheet's maps again. `experiment(Z, Z_before, D, strip)` returns a dict of shares."""
    X, flat = experiments.rolled_points(seed)
    walks = {m: experiments.walks(X, m)[1] for m in range(7, 23)}
    maps = steady({m: experiments.flatten(D) for m, D in walks.items() if D.max() < np.inf}, flat)
    quarter, sizes = experiments.quarters(flat[:, 0]), list(maps)[1:]
    slider = Slider("neighbors", "Neighbors m", sizes)

    def scores(rng: object, neighbors: int) -> Any:
        given = maps[neighbors], maps[neighbors - 1], walks[neighbors], flat
        return call(experiment, *given, shape=None)

    curves = look.Curves.of(scores, slider, trials=1, traced=True)

    def draw(chart: Axes, curve: Axes, neighbors: int) -> str:
        _draw_quarters(chart, maps[neighbors], quarter)
        curves.draw(curve, neighbors)
        said = (f"{name} {share:.1%}" for name, (share, _) in curves.at(neighbors).items())
        return f"The scores of the map with m = {neighbors}: {', '.join(said)}."

    panel = curves.panel("Its scores", "off by", yformat="{x:.0%}", xticks=sizes[::2])
    return Figure("Scoring Isomap's maps", [slider], [_map_panel(maps.values()), panel], draw)


def one_false_link(seed: int = 0, experiment: Experiment = experiments.add_link) -> Figure:
    """A sound graph, plus one link. `experiment(D, a, b, length)` returns the new walks."""
    X, flat = experiments.rolled_points(seed)
    sound = experiments.walks(X, 8)[0] & ~experiments.short_circuits(X, flat)
    before = shortest_path(cdist(X, X) * sound)
    reaches = Slider.linear_stops(0.8, experiments.LENGTH, 0.4)
    a, found, maps = experiments.near_middle(flat, 0), {}, {}
    for reach in reaches:
        b, linked = experiments.near_middle(flat, reach), sound.copy()
        linked[a, b] = linked[b, a] = True
        D = call(experiment, before, a, b, np.linalg.norm(X[a] - X[b]), shape=before.shape)
        changed = np.sum(0.9 * before > D) / (D.size - len(D))
        found[reach] = b, changed, experiments.end_to_end(X, flat, linked)
        maps[reach] = experiments.flatten(D)
    maps, quarter = steady(maps, flat), experiments.quarters(flat[:, 0])

    def draw(roll: Axes, chart: Axes, reach: float) -> str:
        b, changed, route = found[reach]
        for ax, places in (roll, X @ _VIEW), (chart, maps[reach]):
            _draw_quarters(ax, places, quarter)
            _draw_links(ax, places, np.array([[a, b]]), route)
            look.rings(ax, places[[a, b]], zorder=6)
        across, along = (np.linalg.norm(places[a] - places[b]) for places in (X, flat))
        return (
            f"The added link is {across:.1f} cm long, between points {along:.1f} cm apart on the "
            f"sheet. It saves a tenth or more on {changed:.0%} of all walks, and distances on the "
            f"map are off by {distortion(maps[reach], flat):.0%}."
        )

    return Figure(
        "One more link",
        [Slider("reach", "Far end of the link", reaches, 1.2, "{:g} cm along")],
        [_roll_panel("the added link"), _map_panel(maps.values())],
        draw,
        presets={"One turn on": {"reach": 6.4}, "Across the core": {"reach": 2.4}},
    )


def kernel_width(
    X: ArrayLike,
    y: ArrayLike,
    X_new: ArrayLike,
    y_new: ArrayLike,
    experiment: Experiment = experiments.kernel_pca,
    names: Sequence[str] | None = None,
) -> Figure:
    """Two classes in the plane, split by z₁. `experiment(X, X_new, k, r)` returns X_new's Z."""
    X, (across, up) = _in_plane(X, names)
    (X, y), (X_new, y_new) = labelled(X, y), labelled(X_new, y_new)
    if X_new.shape[1] != 2 or len(X) > 5000 or not set(y_new) <= set(y):
        raise ValueError(
            "Give at most 5,000 rows of X, and new points with its columns and labels."
        )
    sign, classes = two_classes(y)
    sign_new = np.where(y_new == y[sign == 1][0], 1, -1)
    limits = _around([X, X_new], 1)
    grid, widest = look.grid(*limits, 56), _decade(10 * X)
    widths = Slider("width", "Kernel width r", Slider.log_stops(widest / 1001, widest), widest)
    points, maps, errors = np.vstack([X, X_new, grid]), {}, {}
    old, new, rest = np.split(np.arange(len(points)), [len(X), len(X) + len(X_new)])
    for r in widths.stops[::-1]:  # the widest is plain PCA, whose signs the others follow
        Z = call(experiment, X, points, 2, r, shape=points.shape)
        maps[r] = Z / np.abs(Z[: rest[0]]).max(axis=0).clip(1e-300)
    maps, borders, margins = steady(maps, PCA(2).fit(X).transform(points)), {}, {}
    for r, Z in maps.items():
        plus, minus = (Z[old[sign == side], 0].mean() for side in (1, -1))
        borders[r] = (plus + minus) / 2
        margins[r] = (Z[:, 0] - borders[r]) * (plus - minus)
        errors[r] = np.mean(np.where(margins[r][new] > 0, 1, -1) != sign_new)
    cost = look.Curves(widths, {"error": [errors[r] for r in widths.stops]}, traced=True)

    def draw(plane: Axes, chart: Axes, curve: Axes, width: float) -> str:
        look.regions(plane, grid, margins[width][rest])
        look.classes(plane, X_new, sign_new, [1, -1], ms=5)
        look.points(chart, maps[width][old], look.GREY, ".", mew=0)
        look.classes(chart, maps[width][new], sign_new, [1, -1], ms=5)
        chart.axvline(borders[width], color=look.INK, ls=":", lw=1.5)
        (error,) = cost.draw(curve, width)
        return f"With r = {width:g}, a threshold on z₁ gets {error:.0%} of the new points wrong."

    keys = [look.key("training", look.GREY, "."), look.key("threshold", line=":")]
    return Figure(
        "Kernel PCA on two classes",
        [widths],
        [
            Panel(
                "New points", across, up, *limits, equal=True, legend=look.class_keys(classes),
                xticks=list(MaxNLocator(3).tick_values(*limits[0])[1:-1]),
            ),
            _scaled_panel("After the reduction", keys),
            cost.panel("The threshold's error", "error on new points", yformat="{x:.0%}"),
        ],
        draw,
        presets={f"r = {widest * n:g}": {"width": widest * n} for n in (0.1, 0.04, 0.005, 0.001)},
    )  # fmt: skip


def digit_map(X: ArrayLike, y: ArrayLike, experiment: Experiment = experiments.walks) -> Figure:
    """Isomap on digits, from the sparsest graph in one piece to the complete one."""
    X, y = labelled(digit_rows(X, 20), y)
    N, digits = len(X), np.unique(y).tolist()
    if N > 1000 or len(digits) > 10:
        raise ValueError("Give at most 1,000 digits, with at most 10 different labels.")
    stops = [3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 125, 150, 200]
    stops, flat = [m for m in stops if m < N - 1] + [N - 1], PCA(2).fit_transform(X)
    graphs = ((m, experiments.graph_of(experiment, X, m)) for m in stops[::-1])
    maps = steady({m: experiments.flatten(g.D) for m, g in graphs if g.pieces == 1}, flat)
    if not maps:
        raise ValueError("At every m, the graph is in several pieces. Link more points.")
    sizes = Slider("neighbors", "Neighbors m", sorted(maps))
    errors = {
        "the map": [experiments.neighbor_error(maps[m], y) for m in sizes.stops],
        "PCA": experiments.neighbor_error(flat, y),
        "pixels": experiments.neighbor_error(X, y),
    }
    cost, ink = look.Curves(sizes, errors, traced=True), (X.min(), X.max())

    def draw(chart: Axes, gallery: Axes, curve: Axes, neighbors: int) -> str:
        Z = maps[neighbors]
        Z = 2 * (Z - Z.min(axis=0)) / np.ptp(Z, axis=0).clip(1e-300) - 1
        look.classes(chart, Z, y, digits, ms=5)
        look.picture(gallery, _mosaic(X, Z), (-1, 1, -1, 1), limits=ink)
        error, pca_error, pixel_error = cost.draw(curve, neighbors)
        return (
            f"With m = {neighbors}, {error:.1%} of the digits lie next to a different digit on "
            f"this map. On PCA's map {pca_error:.1%} do, and in all 256 pixels {pixel_error:.1%}."
        )

    return Figure(
        "Isomap on handwritten digits",
        [sizes],
        [
            _scaled_panel("The map", look.class_keys(digits)),
            Panel("Who lives where", xlim=(-1, 1), ylim=(-1, 1), equal=True, bare=True),
            cost.panel("Nearest neighbor's error", "leave-one-out error", yformat="{x:.0%}"),
        ],
        draw,
        presets={"Every link": {"neighbors": sizes.stops[-1]}},
    )


def your_isomap(coordinates: Callable[[Array, int], Any]) -> Figure:
    """Isomap on a spiral of two turns, with `coordinates(D, k)` as its last step."""
    X, truth = experiments.two_turns()
    graphs = {m: experiments.walks(X, m) for m in range(2, 13)}
    quarter, false = experiments.quarters(truth[:, 0]), experiments.short_circuits(X, truth)
    # The student's map borrows its sign from ours, so that it does not flip during a drag.
    ours = steady({m: experiments.flatten(D, 1) for m, (_, D) in graphs.items()}, truth)

    def draw(plane: Axes, line: Axes, neighbors: int) -> str:
        linked, D = graphs[neighbors]
        sound, jumps = (np.argwhere(np.triu(linked & which, 1)) for which in (~false, false))
        look.segments(plane, *X[sound.T])
        look.segments(plane, *X[jumps.T], color=look.ORANGE, lw=2)
        _draw_quarters(plane, X, quarter)
        (z,) = steady({0: call(coordinates, D, 1, shape=truth.shape)}, ours[neighbors]).values()
        _draw_quarters(line, np.hstack([truth, z]), quarter)
        return (
            f"With m = {neighbors}, the graph has {counted(len(jumps), 'short circuit')}. "
            f"Your z₁ is {np.abs(z - truth).mean():.1f} cm from the true position on average."
        )

    keys = [look.key("link", look.GREY, line="-"), look.key("short circuit", look.ORANGE, line="-")]
    return Figure(
        "Your Isomap on a spiral",
        [Slider("neighbors", "Neighbors m", graphs, 4)],
        [
            Panel("The graph", "x₁ (cm)", "x₂ (cm)", *_around([X], 1.3), equal=True, legend=keys),
            Panel(
                "After your function", "true position from the middle (cm)", "your z₁ (cm)",
                (-21, 21), (-21, 21), legend=_QUARTER_KEYS,
                backdrop=lambda ax: ax.plot([-21, 21], [-21, 21], color=look.FAINT),
            ),
        ],
        draw,
        presets={f"m = {m}": {"neighbors": m} for m in (5, 6)},
    )  # fmt: skip


def _in_plane(X: ArrayLike, names: Sequence[str] | None) -> tuple[Array, list[str]]:
    points = as_matrix(X).copy()
    if points.shape[1] != 2 or len(np.unique(points, axis=0)) < 3:
        raise ValueError(f"X has shape {points.shape}. Give two columns, and 3 different rows.")
    return points, column_names(X, names)


def _decade(X: Array) -> float:
    """The power of ten that suits the spread of X: 1 for a spread from 0.5 to 5."""
    return float(f"1e{np.floor(np.log10(2 * np.sqrt(X.var(axis=0).sum()))):.0f}")


def _around(clouds: Iterable[Array], aspect: float | None = None) -> tuple[Any, Any]:
    """Limits that hold all of the points. With an `aspect`, x spans that many times y's range."""
    points = np.vstack(list(clouds))
    middle, half = (points.min(axis=0) + points.max(axis=0)) / 2, 0.54 * np.ptp(points, axis=0)
    half = max(half[0] / aspect, half[1]) * np.array([aspect, 1]) if aspect else half + (half == 0)
    xlim, ylim = zip(middle - half, middle + half, strict=True)
    return xlim, ylim


def _draw_quarters(ax: Axes, X: Array, quarter: Array, rebuilt: Array | None = None) -> None:
    look.classes(ax, X, quarter, range(4), ms=5.5)
    if rebuilt is not None:
        look.points(ax, rebuilt, look.INK, ms=2.5, mew=0, zorder=4)


def _draw_links(ax: Axes, places: Array, jumps: Array, walk: list[int]) -> None:
    width = 4 if len(jumps) < 9 else 1.5
    look.segments(ax, *places[jumps.T], color=look.ORANGE, lw=width, zorder=4)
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


def _roll_panel(link: str) -> Panel:
    keys = [look.key("shortest walk, end to end", line="-"), look.key(link, look.ORANGE, line="-")]
    return Panel(
        "The rolled sheet, in three dimensions", xlim=(-1.4, 2.5), ylim=(-1.35, 2.05),
        equal=True, bare=True, backdrop=_draw_paper, legend=keys,
    )  # fmt: skip


def _map_panel(maps: Iterable[Array]) -> Panel:
    limits = _around(maps, 1.5)
    return Panel("The map", "z₁ (cm)", "z₂ (cm)", *limits, equal=True, legend=_QUARTER_KEYS)


def _scaled_panel(title: str, keys: Sequence[Any]) -> Panel:
    labels, limits, ticks = ("z₁ (scaled to fit)", "z₂ (scaled to fit)"), (-1.1, 1.1), [-1, 0, 1]
    return Panel(title, *labels, limits, limits, xticks=ticks, yticks=ticks, legend=keys)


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
