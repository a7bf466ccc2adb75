"""The curves and the sheet of lesson 06, and how their maps are made and measured."""

import numpy as np
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import KernelPCA

from lfd_aides._validation import Array

# In cm. The roll makes a turn and a quarter, with layers 1 apart.
CORE, LENGTH, WIDTH = 0.5, 8.8, 2.5


def wire(bend: float, seed: int = 0) -> tuple[Array, Array]:
    """200 noisy points on a wire bent `bend`% of the way to a spiral, and their positions on it."""
    rng, theta = np.random.default_rng(seed), np.linspace(0.3, 6, 600)
    steps = np.diff((1 + theta) / 2 * np.exp(1j * theta))  # points of the plane as complex numbers
    heading = np.exp(1j * (np.unwrap(np.angle(steps)) - 2 * np.pi) * bend / 100)
    along = np.cumsum(abs(steps))
    at = np.searchsorted(along, np.sort(rng.uniform(0, along[-1], 200)))
    points = np.cumsum(abs(steps) * heading)[at] + 1j * heading[at] * rng.normal(0, 0.08, 200)
    return np.c_[points.real, points.imag] - [points.real.mean(), points.imag.mean()], along[at]


def two_turns() -> tuple[Array, Array]:
    """A noisy spiral, and each point's position from its middle, as a column."""
    theta = np.sqrt(np.linspace(np.pi**2, (5 * np.pi) ** 2, 100))  # about evenly spaced
    spiral = theta[:, None] / np.pi * np.c_[np.cos(theta), np.sin(theta)]
    position = np.r_[0, np.linalg.norm(np.diff(spiral, axis=0), axis=1).cumsum()]
    noise = np.random.default_rng(0).normal(0, 0.05, spiral.shape)
    return spiral + noise, position[:, None] - position.mean()


def rolled(flat: Array) -> Array:
    """Places (length, width) on a sheet, after it is rolled up. That stretches nothing."""
    theta = np.linspace(0, 3 * np.pi, 2000)
    spiral = (CORE + theta / (2 * np.pi)) * np.exp(1j * theta)
    points = np.interp(flat[:, 0], np.r_[0, abs(np.diff(spiral)).cumsum()], spiral)
    return np.c_[points.real, points.imag, flat[:, 1]]


def sheet(seed: int = 0) -> tuple[Array, Array]:
    """300 points on the rolled sheet, and their places on the flat one."""
    flat = np.random.default_rng(seed).uniform(0, [LENGTH, WIDTH], (300, 2))
    return rolled(flat), flat


def near_middle(flat: Array, along: float) -> int:
    """The point nearest to a place on the sheet's middle line."""
    return int(cdist(flat, [[along, WIDTH / 2]]).argmin())


def short_circuits(X: Array, flat: Array) -> Array:
    """Which pairs are less than half as far apart in space as they are on the true surface."""
    return 2 * cdist(X, X) < cdist(flat, flat)


def end_to_end(D: Array, flat: Array) -> Array:
    """The points on the shortest walk from one end of the sheet to the other, in order."""
    start, end = near_middle(flat, 0), near_middle(flat, LENGTH)
    order = D[start].argsort()
    return order[np.isclose(D[start, order] + D[order, end], D[start, end])]


def steady(maps: dict[float, Array], reference: Array) -> dict[float, Array]:
    """The maps, each with the signs of the one before it, so that none flips as a slider moves."""
    result = {}
    for stop, Z in maps.items():
        agreement = ((Z - Z.mean(axis=0)) * reference).sum(axis=0)
        reference = result[stop] = Z * np.where(agreement < 0, -1, 1)
    return result


def isomaps(walks: dict[float, Array], reference: Array) -> dict[float, Array]:
    """Isomap's map for each table of walks whose graph is in one piece, with steady signs."""
    flatten = KernelPCA(2, kernel="precomputed", random_state=0).fit_transform
    maps = {stop: flatten(-(D**2) / 2) for stop, D in walks.items() if np.isfinite(D).all()}
    return steady(maps, reference)


def missed(X: Array, rebuilt: Array) -> float:
    """The reconstruction error, as a share of the total variance."""
    return np.mean((X - rebuilt) ** 2) / X.var(axis=0).mean()


def distortion(Z: Array, flat: Array) -> float:
    """The error of the map's distances, as a share of their true size."""
    return float(np.linalg.norm(pdist(Z) - pdist(flat)) / np.linalg.norm(pdist(flat)))


def neighbor_error(Z: Array, y: Array) -> float:
    """The share of points whose nearest other point has a different label."""
    distances = cdist(Z, Z) + np.diag(np.full(len(Z), np.inf))
    return float(np.mean(y[distances.argmin(axis=1)] != y))
