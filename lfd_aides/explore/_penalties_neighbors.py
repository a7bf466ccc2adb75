"""The penalties for classification, choosing the k of k-NN on real data."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator
from numpy.typing import ArrayLike

from lfd_aides._display import Choice, Figure, Panel, Slider, look
from lfd_aides._validation import Array, as_matrix, as_targets
from lfd_aides.explore import _penalties_look as methods
from lfd_aides.preprocessing import Normalize

_KS = np.arange(1, 50, 2)
_TRAIN, _TEST, _TRIALS, _DRAWS = 100, 500, 40, 20
_ESTIMATES = ("leave-one-out", "Rademacher", "permutation")
_CURVES = ("E_out", "E_in", *_ESTIMATES)


def choose_neighbors(
    credit: tuple[ArrayLike, ArrayLike], digits: tuple[ArrayLike, ArrayLike], seed: int = 0
) -> Figure:
    """k-NN on 100 rows of each (X, y), with y = ±1. Credit is normalized on the training rows."""
    rng = np.random.default_rng(seed)
    errors = {  # trial, curve, k
        "credit": np.array(list(_trials(*credit, rng, normalize=True))),
        "digits": np.array(list(_trials(*digits, rng, normalize=False))),
    }

    def draw(curves: Axes, sums: Axes, k: int, data: str) -> str:
        mean = dict(zip(_CURVES, errors[data].mean(axis=0), strict=True))
        at_k = {name: values[k // 2] for name, values in mean.items()}
        methods.cursor(curves, k)
        for name in _CURVES:
            methods.curve(curves, name, _KS, mean[name])
            methods.mark(curves, name, [k, at_k[name]], 7)
        for place, name in enumerate(_ESTIMATES):
            look.bars(sums, place, at_k[name], look.tint(methods.STYLES[name][0], 0.7))
        look.bars(sums, [1, 2], [at_k["E_in"]] * 2, look.FAINT, zorder=2)
        methods.curve(sums, "E_out", [-0.6, 2.6], [at_k["E_out"]] * 2, zorder=3)

        picks = errors[data][:, 2:].argmin(axis=2)
        outcome = np.take_along_axis(errors[data][:, 0], picks, axis=1).mean(axis=0)
        said = ", ".join(f"{name} {at_k[name]:.1%}" for name in _ESTIMATES)
        return (
            f"On {data}, {k}-NN has E_in {at_k['E_in']:.1%} and E_out {at_k['E_out']:.1%}. The "
            f"estimates are: {said}. When each chooses its own k, E_out is {outcome[0]:.1%}, "
            f"{outcome[1]:.1%} and {outcome[2]:.1%}, in that order."
        )

    heights = (-0.015, max(0.55, *(e.mean(axis=0).max() + 0.02 for e in errors.values())))
    return Figure(
        "Choosing the number of neighbors",
        [Slider("k", "Neighbors k", _KS, 5), Choice("data", "Data", errors)],
        [
            Panel(
                f"Mean of {_TRIALS} training sets", "neighbors k", "share misclassified", (-1, 51),
                heights, yformat="{x:.0%}", xticks=[1, 9, 19, 29, 39, 49],
                legend=[methods.key(name) for name in _CURVES],
            ),
            Panel(
                "The estimates at this k", "", "share misclassified", (-0.6, 2.6), heights,
                xticks=dict(enumerate(_ESTIMATES)), yformat="{x:.0%}",
                legend=[
                    look.key("E_out", line="-", lw=2.6),
                    look.area_key("E_in, under the penalty", look.FAINT),
                ],
            ),
        ],
        draw,
        presets={
            "Credit, k = 25": {"k": 25},
            "Digits": {"data": "digits"},
            "Digits, k = 1": {"data": "digits", "k": 1},
        },
    )  # fmt: skip


def _trials(X: ArrayLike, y: ArrayLike, rng: Generator, normalize: bool) -> Iterator[list[Array]]:
    X = as_matrix(X)
    y = as_targets(y, len(X))
    if len(y) < _TRAIN + _TEST or not np.isin(y, (-1, 1)).all():
        raise ValueError(f"Give at least {_TRAIN + _TEST} rows, each labelled +1 or −1.")
    for _ in range(_TRIALS):
        rows = rng.choice(len(y), _TRAIN + _TEST, replace=False)
        Z = Normalize().fit(X[rows[:_TRAIN]]).transform(X[rows]) if normalize else X[rows]
        signs = rng.choice([-1, 1], (_DRAWS, _TRAIN))
        shuffles = rng.permuted(np.tile(y[rows[:_TRAIN]], (_DRAWS, 1)), axis=1)
        yield _errors(Z, y[rows], signs, shuffles)


def _errors(Z: Array, y: Array, signs: Array, shuffles: Array) -> list[Array]:
    """Each of `_CURVES` at every k. The first rows train, and the rest measure E_out."""
    N = signs.shape[1]
    distances = (Z[:N] ** 2).sum(axis=1) - 2 * Z @ Z[:N].T  # squared, less a constant in each row
    np.fill_diagonal(distances, -np.inf)  # a point is its own nearest neighbor, even among twins
    ranking = distances.argsort(axis=1)

    def vote(labels: Array, neighbors: Array) -> Array:
        return np.sign(labels[..., neighbors[:, : _KS[-1]]].cumsum(axis=-1)[..., _KS - 1])

    def penalty(targets: Array, center: float) -> Array:
        return np.mean((targets - center)[..., None] * vote(targets, ranking[:N]), axis=(0, 1)) / 2

    wrong = vote(y, ranking) != y[:, None]
    E_in = wrong[:N].mean(axis=0)
    return [
        wrong[N:].mean(axis=0),
        E_in,
        np.mean(vote(y, ranking[:N, 1:]) != y[:N, None], axis=0),
        E_in + penalty(signs, 0),
        E_in + penalty(shuffles, y[:N].mean()),
    ]
