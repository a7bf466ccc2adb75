"""The numbers behind lesson 06."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial.distance import cdist, pdist
from sklearn import decomposition
from sklearn.manifold import Isomap

from lfd_aides._validation import Array
from lfd_aides.nonlinear import KernelPCA, Polar
from lfd_aides.pca import PCA

Stop = TypeVar("Stop")

# In cm. The roll makes a turn and a quarter, and its layers are 1 apart.
CORE, LENGTH, WIDTH = 0.5, 8.8, 2.5


def bent_wires(
    seed: int, percents: Iterable[int]
) -> tuple[Array, dict[int, Array], dict[int, Array]]:
    """Each point's position along the wire. Then, for each bend, the points and their z₁."""
    rng = np.random.default_rng(seed)
    theta = np.linspace(0.3, 6, 600)
    steps = np.diff((1 + theta) / 2 * np.exp(1j * theta))  # points of the plane as complex numbers
    heading = np.unwrap(np.angle(steps)) - 2 * np.pi
    along = np.cumsum(np.abs(steps))
    at = np.searchsorted(along, np.sort(rng.uniform(0, along[-1], 200)))
    noise = rng.normal(0, 0.08, len(at))

    def bent(percent: int) -> Array:
        direction = np.exp(1j * heading * percent / 100)
        points = np.cumsum(np.abs(steps) * direction)[at] + 1j * direction[at] * noise
        points -= points.mean()
        return np.column_stack([points.real, points.imag])

    position, wires = along[at], {percent: bent(percent) for percent in percents}
    scores = {percent: PCA(1).fit_transform(X) for percent, X in wires.items()}
    return position, wires, steady(scores, position[:, None])


def polar_component(polar: Polar, X: Array) -> tuple[Array, float]:
    """The top component as a line in polar coordinates, and the share of X that it misses."""
    pca = PCA(1).fit(polar.transform(X))
    z = pca.transform(polar.transform(X))
    line = pca.inverse_transform(np.linspace(z.min(), z.max(), 100)[:, None])
    return line, missed(X, polar.inverse_transform(pca.inverse_transform(z)))


def missed(X: Array, rebuilt: Array) -> float:
    """The reconstruction error, as a share of the total variance."""
    return float(((X - rebuilt) ** 2).mean() / X.var(axis=0).mean())


def isomaps(X: Array, flat: Array, sizes: Iterable[int]) -> dict[int, Array]:
    """scikit-learn's map for each number of neighbors that leaves the graph in one piece."""
    order = by_distance(X)
    whole = (m for m in sizes if pieces(X, links(order, m)) == 1)
    found = {m: Isomap(n_neighbors=m, eigen_solver="dense").fit_transform(X) for m in whole}
    return steady(found, flat)


def false_links(
    X: Array, flat: Array, sound: Array, targets: Mapping[float, int]
) -> tuple[dict[float, float], dict[float, Array]]:
    """With one more link, from the inner end to a target: the share of walks cut, and the map."""
    before, start = dijkstra(graph(X, sound), directed=False), ends(flat)[0]
    changed, maps = {}, {}
    for reach, end in targets.items():
        through = before[:, [start]] + np.linalg.norm(X[start] - X[end]) + before[[end]]
        D = np.minimum(before, np.minimum(through, through.T))
        changed[reach] = np.sum(before > D * 1.1) / (D.size - len(D))
        maps[reach] = flatten(D, 2)
    return changed, steady(maps, flat)


class Threshold(NamedTuple):
    Z: Array  # the training points and then the new ones, scaled to fit
    border: float  # midway between the classes' means of z₁
    wrong: Array  # for each new point
    on_grid: Array  # positive where it says core


def thresholds(
    X: Array, y: Array, X_new: Array, y_new: Array, widths: Sequence[float], grid: Array
) -> dict[float, Threshold]:
    points, found = np.vstack([X, X_new]), {}
    reference = PCA(2).fit(X).transform(points)
    for width in reversed(widths):  # the widest is plain PCA, and each takes the last one's signs
        model = KernelPCA(2, width).fit(X)
        Z = model.transform(points)
        scale = signs_like(Z, reference) / np.abs(Z).max(axis=0)
        reference = Z * scale
        old, new = np.split(reference[:, 0], [len(X)])
        core, ring = old[y == 1].mean(), old[y == -1].mean()
        border = (core + ring) / 2
        wrong = np.sign((new - border) * (core - ring)) != y_new
        on_grid = (model.transform(grid)[:, 0] * scale[0] - border) * (core - ring)
        found[width] = Threshold(reference, border, wrong, on_grid)
    return found


def digit_maps(X: Array) -> tuple[Array, dict[int, Array]]:
    """PCA's map, and Isomap's from the complete graph to the sparsest that is in one piece."""
    sizes = [3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 125, 150, 200]
    sizes, order = [m for m in sizes if m < len(X) - 1] + [len(X) - 1], by_distance(X)
    while pieces(X, links(order, sizes[0])) > 1:
        del sizes[0]
    flat, distances = PCA(2).fit_transform(X), cdist(X, X)
    isomap = Isomap(metric="precomputed", eigen_solver="dense", path_method="FW")
    found = {m: isomap.set_params(n_neighbors=m).fit_transform(distances) for m in sizes[::-1]}
    return flat, steady(found, flat)


def two_turns(sizes: Iterable[int]) -> tuple[Array, Array, dict[int, Array]]:
    """A noisy spiral, each point's position from its middle, and the shortest walks by size."""
    rng = np.random.default_rng(0)
    theta = np.sqrt(np.linspace(np.pi**2, (5 * np.pi) ** 2, 100))  # about evenly spaced
    spiral = theta[:, None] / np.pi * np.column_stack([np.cos(theta), np.sin(theta)])
    position = np.concatenate([[0], np.linalg.norm(np.diff(spiral, axis=0), axis=1).cumsum()])
    X = spiral + rng.normal(0, 0.05, spiral.shape)
    walks = {m: dijkstra(graph(X, links(by_distance(X), m)), directed=False) for m in sizes}
    return X, position - position.mean(), walks


def quarters(position: Array) -> Array:
    """0 for the quarter of the points that comes first along a curve, up to 3 for the last."""
    return np.argsort(np.argsort(position, kind="stable")) * 4 // len(position)


def signs_like(Z: Array, reference: Array) -> Array:
    """For each column of Z, the ±1 that makes it agree with the same column of `reference`."""
    return np.where(((Z - Z.mean(axis=0)) * reference).sum(axis=0) < 0, -1, 1)


def steady(maps: Mapping[Stop, Array], reference: Array) -> dict[Stop, Array]:
    """The maps, each with the signs of the one before, so that none flips as a slider moves.

    An eigenvector's sign is up to the solver. The first map takes its signs from `reference`.
    """
    result = {}
    for stop, Z in maps.items():
        reference = result[stop] = Z * signs_like(Z, reference)
    return result


def flatten(D: Array, k: int) -> Array:
    """Isomap's last step: k coordinates whose distances are close to D."""
    solver = decomposition.KernelPCA(k, kernel="precomputed", eigen_solver="dense")
    return solver.fit_transform(-(D**2) / 2)


def neighbor_error(Z: Array, y: Array) -> float:
    """The share of points whose nearest other point has a different label."""
    return float(np.mean(y[by_distance(Z)[:, 0]] != y))


def by_distance(X: Array) -> Array:
    """Row n lists the other points, nearest to xₙ first."""
    return np.argsort(cdist(X, X) - np.eye(len(X)), axis=1, kind="stable")[:, 1:]


def links(order: Array, neighbors: int) -> Array:
    """Each pair (a, b) with a < b in which one is among the other's nearest, as Isomap has it."""
    linked = np.zeros((len(order), len(order)), dtype=bool)
    np.put_along_axis(linked, order[:, :neighbors], True, axis=1)
    return np.argwhere(np.triu(linked | linked.T))


def lengths(X: Array, pairs: Array) -> Array:
    return np.linalg.norm(X[pairs[:, 0]] - X[pairs[:, 1]], axis=1)


def graph(X: Array, pairs: Array) -> csr_matrix:
    return csr_matrix((lengths(X, pairs), tuple(pairs.T)), shape=(len(X), len(X)))


def short_circuits(X: Array, flat: Array, pairs: Array) -> Array:
    """Which links are less than half as long as the way between their ends on the true surface."""
    return 2 * lengths(X, pairs) < lengths(flat, pairs)


def pieces(X: Array, pairs: Array) -> int:
    return connected_components(graph(X, pairs), directed=False)[0]


def rolled(flat: Array) -> Array:
    """Roll (length, width) up along a spiral. That bends the sheet and stretches nothing."""
    theta = np.linspace(0, 3 * np.pi, 2000)
    spiral = (CORE + theta / (2 * np.pi)) * np.exp(1j * theta)
    along = np.concatenate([[0], np.cumsum(np.abs(np.diff(spiral)))])
    points = np.interp(flat[:, 0], along, spiral)
    return np.column_stack([points.real, points.imag, flat[:, 1]])


def rolled_points(seed: int) -> tuple[Array, Array]:
    """300 points in space, and their places on the flat sheet."""
    flat = np.random.default_rng(seed).uniform(0, [LENGTH, WIDTH], (300, 2))
    return rolled(flat), flat


def near_middle(flat: Array, along: float) -> int:
    """The point nearest to a place on the sheet's middle line."""
    return int(np.linalg.norm(flat - [along, WIDTH / 2], axis=1).argmin())


def ends(flat: Array) -> tuple[int, int]:
    return near_middle(flat, 0), near_middle(flat, LENGTH)


def shortest_walk(graph: csr_matrix, start: int, end: int) -> list[int]:
    _, previous = dijkstra(graph, directed=False, indices=start, return_predecessors=True)
    walk = [end]
    while walk[-1] != start:
        walk.append(previous[walk[-1]])
    return walk


def distortion(Z: Array, flat: Array) -> float:
    """The root-mean-square error of all distances, as a share of the root-mean-square distance."""
    true = pdist(flat)
    return float(np.linalg.norm(pdist(Z) - true) / np.linalg.norm(true))
