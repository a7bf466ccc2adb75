"""The numbers behind lesson 06: first the experiments on its page, then its data and measures."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components, shortest_path
from scipy.spatial.distance import cdist, pdist

from lfd_aides._validation import Array
from lfd_aides.checks import call

Stop = TypeVar("Stop")
Experiment = Callable[..., Any]

# In cm. The roll makes a turn and a quarter, and its layers are 1 apart.
CORE, LENGTH, WIDTH = 0.5, 8.8, 2.5


def top_component(X: Array) -> tuple[Array, Array]:
    mean = X.mean(axis=0)
    Sigma = (X - mean).T @ (X - mean) / len(X)
    v = np.linalg.eigh(Sigma)[1][:, -1]
    z = (X - mean) @ v
    return z, mean + np.outer(z, v)


def polar_component(X: Array, cut: float) -> tuple[Array, Array, Array]:
    past_cut = (np.arctan2(X[:, 1], X[:, 0]) - cut) % (2 * np.pi)
    P = np.column_stack([past_cut, np.linalg.norm(X, axis=1)])
    _, P_hat = top_component(P)
    angle, radius = P_hat[:, 0] + cut, P_hat[:, 1]
    X_hat = np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])
    return P, P_hat, X_hat


def walks(X: Array, m: int) -> tuple[Array, Array]:
    straight = cdist(X, X)
    reach = np.sort(straight, axis=1)[:, [m]]
    picks = straight <= reach
    linked = picks | picks.T
    return linked, shortest_path(straight * linked)


def off_by(A: Array, B: Array) -> Any:
    return np.linalg.norm(A - B) / np.linalg.norm(B)


def scores(Z: Array, Z_before: Array, D: Array, strip: Array) -> dict[str, float]:
    on_map = cdist(Z, Z)
    return {
        "error": off_by(on_map, cdist(strip, strip)),
        "change": off_by(on_map, cdist(Z_before, Z_before)),
        "misfit": off_by(on_map, D),
    }


def add_link(D: Array, a: int, b: int, length: float) -> Array:
    through = D[:, [a]] + length + D[[b], :]
    return np.minimum(D, np.minimum(through, through.T))


def kernel(A: Array, B: Array, r: float) -> Array:
    return np.exp(-cdist(A, B, "sqeuclidean") / (2 * r**2))


def center(rows: Array, K: Array) -> Array:
    return rows - K.mean(axis=0) - rows.mean(axis=1, keepdims=True) + K.mean()


def kernel_pca(X_train: Array, X_new: Array, k: int, r: float) -> Array:
    K = kernel(X_train, X_train, r)
    mu, U = np.linalg.eigh(center(K, K))
    mu, U = mu[::-1][:k], U[:, ::-1][:, :k]
    return center(kernel(X_new, X_train, r), K) @ U / np.sqrt(mu)


def bent_wires(seed: int, percents: Iterable[int]) -> tuple[Array, dict[int, Array]]:
    """Each point's position along the wire, and the points for each bend."""
    rng = np.random.default_rng(seed)
    theta = np.linspace(0.3, 6, 600)
    steps = np.diff((1 + theta) / 2 * np.exp(1j * theta))  # points of the plane as complex numbers
    heading = np.unwrap(np.angle(steps)) - 2 * np.pi
    along = np.cumsum(np.abs(steps))
    at = np.searchsorted(along, np.sort(rng.uniform(0, along[-1], 200)))
    noise = rng.normal(0, 0.08, len(at))
    wires = {}
    for percent in percents:
        direction = np.exp(1j * heading * percent / 100)
        points = np.cumsum(np.abs(steps) * direction)[at] + 1j * direction[at] * noise
        points -= points.mean()
        wires[percent] = np.column_stack([points.real, points.imag])
    return along[at], wires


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


def two_turns() -> tuple[Array, Array]:
    """A noisy spiral, and each point's position from its middle, as a column."""
    theta = np.sqrt(np.linspace(np.pi**2, (5 * np.pi) ** 2, 100))  # about evenly spaced
    spiral = theta[:, None] / np.pi * np.column_stack([np.cos(theta), np.sin(theta)])
    position = np.concatenate([[0], np.linalg.norm(np.diff(spiral, axis=0), axis=1).cumsum()])
    noise = np.random.default_rng(0).normal(0, 0.05, spiral.shape)
    return spiral + noise, position[:, None] - position.mean()


class Graph(NamedTuple):
    linked: Array
    D: Array
    pieces: int


def graph_of(experiment: Experiment, X: Array, m: int) -> Graph:
    """What a function like `walks` returns, checked. Between two pieces, a walk is infinite."""
    result = call(experiment, X, m, shape=None)
    if isinstance(result, tuple) and list(map(np.shape, result)) == [(len(X), len(X))] * 2:
        linked, D = np.logical_or(result[0], np.transpose(result[0])), np.asarray(result[1], float)
        pieces = connected_components(linked & (np.inf != D), directed=False)[0]
        if pieces > 1 or np.isfinite(D).all():
            return Graph(linked, D, pieces)
    raise ValueError(
        f"Return two arrays of shape {(len(X), len(X))}: which points are linked, and the length "
        f"of each walk, with no NaN. At m = {m}, your function did not."
    )


def flatten(D: Array, k: int = 2) -> Array:
    """Isomap's last step: k coordinates whose distances are close to D."""
    K = -(D**2) / 2
    mu, U = eigh(center(K, K), subset_by_index=[len(D) - k, len(D) - 1])
    return (U * np.sqrt(mu.clip(0)))[:, ::-1]


def steady(maps: Mapping[Stop, Array], reference: Array) -> dict[Stop, Array]:
    """The maps, each with the signs of the one before, so that none flips as a slider moves.

    An eigenvector's sign is up to the solver. The first map takes its signs from `reference`.
    """
    result = {}
    for stop, Z in maps.items():
        agreement = ((Z - Z.mean(axis=0)) * reference).sum(axis=0)
        reference = result[stop] = Z * np.where(agreement < 0, -1, 1)
    return result


def short_circuits(X: Array, flat: Array) -> Array:
    """Which pairs are less than half as far apart in space as they are on the true surface."""
    return 2 * cdist(X, X) < cdist(flat, flat)


def end_to_end(X: Array, flat: Array, linked: Array) -> list[int]:
    """The points on the shortest walk from one end of the sheet to the other."""
    start, walk = near_middle(flat, 0), [near_middle(flat, LENGTH)]
    _, previous = shortest_path(cdist(X, X) * linked, indices=start, return_predecessors=True)
    while walk[-1] != start:
        walk.append(previous[walk[-1]])
    return walk


def quarters(position: Array) -> Array:
    """0 for the quarter of the points that comes first along a curve, up to 3 for the last."""
    return np.argsort(np.argsort(position, kind="stable")) * 4 // len(position)


def missed(X: Array, rebuilt: Array) -> float:
    """The reconstruction error, as a share of the total variance."""
    return off_by(rebuilt - X.mean(axis=0), X - X.mean(axis=0)) ** 2


def distortion(Z: Array, flat: Array) -> float:
    return off_by(pdist(Z), pdist(flat))


def neighbor_error(Z: Array, y: Array) -> float:
    """The share of points whose nearest other point has a different label."""
    distances = cdist(Z, Z)
    np.fill_diagonal(distances, np.inf)
    return float(np.mean(y[distances.argmin(axis=1)] != y))
