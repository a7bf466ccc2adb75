import numpy as np
from sklearn.decomposition import KernelPCA

from lfd_aides.checks import nonlinear
from tests.support.checking import Cases, CheckContract


def gaps_of(angles):
    angles = np.sort(angles)
    return angles, (np.roll(angles, -1) - angles) % (2 * np.pi)


def cut_at(share):
    def cut(angles):
        angles, gaps = gaps_of(angles)
        return (angles + share * gaps)[gaps.argmax()]

    return cut


def mean_of_the_ends(angles):
    angles, gaps = gaps_of(angles)
    return ((angles + np.roll(angles, -1)) / 2)[gaps.argmax()]


def inner_gaps_only(angles):
    angles, gaps = gaps_of(angles)
    return (angles + gaps / 2)[gaps[:-1].argmax()]


def scaled(K, k, power=0.5, centered=True, step=-1):
    J = np.eye(len(K)) - centered / len(K)
    mu, U = np.linalg.eigh(J @ K @ J)
    return U[:, ::step][:, :k] * mu[::step][:k] ** power


class TestNonlinear(CheckContract):
    module = nonlinear
    cases = {
        nonlinear.best_cut: Cases(
            right=[cut_at(0.5), lambda angles: cut_at(0.5)(angles % (2 * np.pi)) - 2 * np.pi],
            wrong={
                "gap_size": lambda angles: gaps_of(angles)[1].max(),
                "gap_edge": [cut_at(0), cut_at(1)],
                "opposite": mean_of_the_ends,
                "no_wraparound": inner_gaps_only,
                "nearly_right": lambda angles: cut_at(0.5)(angles).round(2),
                "wrong": lambda angles: angles.mean(),
            },
        ),
        nonlinear.coordinates: Cases(
            right=[
                lambda D, k: -scaled(-(D**2) / 2, k),
                lambda D, k: KernelPCA(k, kernel="precomputed").fit_transform(-(D**2) / 2),
            ],
            wrong={
                "smallest": [
                    lambda D, k: scaled(-(D**2) / 2, k, step=1),
                    lambda D, k: scaled(D**2 / 2, k),
                ],
                "order": lambda D, k: scaled(-(D**2) / 2, k)[:, ::-1],
                "unit_length": lambda D, k: scaled(-(D**2) / 2, k, power=0),
                "no_root": lambda D, k: scaled(-(D**2) / 2, k, power=1),
                "no_half": lambda D, k: scaled(-(D**2), k),
                "variance": lambda D, k: scaled(-(D**2) / 2 / len(D), k),
                "not_centered": lambda D, k: scaled(-(D**2) / 2, k, centered=False),
                "not_squared": lambda D, k: scaled(-D / 2, k),
                "transposed": lambda D, k: scaled(-(D**2) / 2, k).T,
                "nearly_right": lambda D, k: -scaled(-(D**2) / 2, k).round(2),
                "wrong": lambda D, k: 3 * scaled(-(D**2) / 2, k),
            },
        ),
    }
