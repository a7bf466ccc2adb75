"""Figures for lesson 08: examples that do harm, and two ways to find them."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._display import Choice, Figure, Panel, Slider, linear_stops, look
from lfd_aides._validation import Array, as_labels, as_matrix
from lfd_aides.explore._cleaning_islands import CLEANED, RAW, islands, rare_cluster, your_cleaner
from lfd_aides.explore._cleaning_outlier import one_outlier
from lfd_aides.explore._cleaning_votes import (
    Jury,
    Ranking,
    bootstrap_copies,
    nearest_label,
    squared_distances,
)

__all__ = ["flagged_digits", "islands", "one_outlier", "rare_cluster", "two_noises", "your_cleaner"]

_NOISE = 0.1  # the share of labels that either kind of noise flips
_CELL = 0.25  # each cell of an 8 × 8 board over the square holds one spot
_SPOT_RADIUS = _CELL * np.sqrt(_NOISE / np.pi)
_SIZES = [
    40, 50, 60, 80, 100, 120, 150, 200, 250, 300, 350, 400, 500, 600, 700, 800, 1000, 1200, 1400,
    1700, 2000,
]  # fmt: skip


def two_noises(trials: int = 16) -> Figure:
    """A straight border, with a tenth of the labels flipped by a coin or by spots in the target."""
    rng = np.random.default_rng(0)
    corners = np.stack(np.meshgrid(*[np.arange(-1, 1, _CELL)] * 2, indexing="ij"), axis=2)
    spots = corners + rng.uniform(_SPOT_RADIUS, _CELL - _SPOT_RADIUS, corners.shape)

    def sample(count: int) -> tuple[Array, Array]:
        """Inputs, and their labels under the coin and under the spots."""
        X = rng.uniform(-1, 1, (count, 2))
        own_spot = spots[tuple(((X + 1) // _CELL).astype(int).T)]
        flips = rng.random(count) < _NOISE, np.linalg.norm(X - own_spot, axis=1) < _SPOT_RADIUS
        return X, np.where(X[:, 1] > 0, 1, -1) * np.where(flips, -1, 1)

    def test_set() -> tuple[Array, Array]:
        """Exactly a tenth of it is flipped in each way, which steadies the comparison."""
        X, (_, spotted) = sample(1000)
        sides = np.where(X[:, 1] > 0, 1, -1)
        rows = np.r_[np.flatnonzero(spotted != sides)[:40], np.flatnonzero(spotted == sides)[:360]]
        coin = np.where(rng.permutation(400) < 40, -1, 1)
        return X[rows], np.array([sides[rows] * coin, spotted[rows]])

    samples = [(sample(_SIZES[-1]), test_set()) for _ in range(trials)]
    errors = np.zeros((len(_SIZES), 2, 2))  # by N, kind of noise, and raw or cleaned
    for by_kind, N in zip(errors, _SIZES, strict=True):
        copies = bootstrap_copies(N)
        for (X, labels), (tests, answers) in samples:
            nearest = nearest_label(X[:N], np.arange(N), tests)
            for pair, y, answer in zip(by_kind, labels[:, :N], answers, strict=True):
                kept = _a_line_agrees(X[:N], y, copies)
                guesses = y[nearest], nearest_label(X[:N][kept], y[kept], tests)
                pair += np.mean(guesses != answer, axis=1) / trials
    X, labels = samples[0][0]
    turn = np.r_[np.linspace(0, 2 * np.pi, 13), np.nan]
    rims = spots.reshape(-1, 1, 2) + _SPOT_RADIUS * np.column_stack([np.cos(turn), np.sin(turn)])

    def draw(coin: Axes, spotted: Axes, curve: Axes, N: int, target: str) -> str:
        for ax, y in zip((coin, spotted), labels, strict=True):
            look.classes(ax, X[:N], y[:N], [1, -1], ms=np.clip(110 / np.sqrt(N), 3, 6), mew=0)
        if target == "shown":
            coin.axhline(0, color=look.INK, lw=1)
            spotted.axhline(0, color=look.INK, lw=1)
            spotted.plot(*rims.reshape(-1, 2).T, color=look.INK, lw=0.8, zorder=4)
        curve.axvline(N, color=look.ORANGE, zorder=1)
        (coin_raw, coin_cleaned), (spots_raw, spots_cleaned) = errors[_SIZES.index(N)]
        return (
            f"With N = {N:,}, cleaning with a line takes 1-NN's error on new labels from "
            f"{coin_raw:.1%} to {coin_cleaned:.1%} under the coin, and from {spots_raw:.1%} to "
            f"{spots_cleaned:.1%} under the spots. Each is a mean over {trials} data sets."
        )

    looks = [
        ("coin", errors[:, 0, 0], look.INK, "-"),
        ("spots", errors[:, 1, 0], look.GREEN, "-."),
        ("coin, cleaned", errors[:, 0, 1], look.PURPLE, "--"),
        ("spots, cleaned", errors[:, 1, 1], look.GREEN, ":"),
    ]

    def curves(ax: Axes) -> None:
        for _, error, color, line in looks:
            ax.plot(_SIZES, error, color=color, ls=line)

    planes = [
        Panel(
            title, "x₁ (no unit)", "x₂ (no unit)", (-1.03, 1.03), (-1.03, 1.03), xticks=[-1, 0, 1],
            yticks=[-1, 0, 1], legend=look.class_keys(["y = +1", "y = −1"]),
        )
        for title in ("Stochastic: a coin", "Deterministic: spots")
    ]  # fmt: skip
    return Figure(
        "Two kinds of noise",
        [
            Slider("N", "Training examples N", _SIZES, 100, "{:,}"),
            Choice("target", "Target f", ["hidden", "shown"]),
        ],
        [
            *planes,
            Panel(
                "What 1-NN pays", "training examples N", "error on new labels", (36, 2200),
                (0, 0.26), xlog=True, xticks=[40, 200, 1000], yformat="{x:.0%}", backdrop=curves,
                legend=[look.key(name, color, line=line) for name, _, color, line in looks],
            ),
        ],
        draw,
        presets={"Target shown": {"target": "shown"}, "N = 2,000": {"N": 2000}},
    )  # fmt: skip


def flagged_digits(X: ArrayLike, y: ArrayLike, trials: int = 4) -> Figure:
    """15-NN cleans 1,000 digits, some with a wrong label, for 1-NN. 1,000 others test it."""
    X = as_matrix(X)
    y = as_labels(y, len(X))
    N, rows = 1000, 6
    if X.shape[1] != 256 or len(X) < 2 * N or not np.isin(y, range(10)).all():
        raise ValueError("Give at least 2,000 digits as rows of 256 pixels, labelled from 0 to 9.")
    shares = linear_stops(0, 0.2, 0.01)
    rng = np.random.default_rng(0)
    errors = np.zeros((len(shares), 2))
    labelled = {}
    for trial in range(trials):
        train, test = np.split(rng.permutation(len(X))[: 2 * N], 2)
        pixels, truth = X[train], y[train].astype(np.int8)
        jury = Jury(squared_distances(pixels, pixels), trial)
        ranking = Ranking(squared_distances(X[test], pixels))
        mistaken, spoiled_at = (truth + rng.integers(1, 10, N)) % 10, rng.permutation(N)
        for pair, share in zip(errors, shares, strict=True):
            labels = np.where(spoiled_at < round(share * N), mistaken, truth)
            suspicion = jury.suspicion(labels)
            nearest = ranking.order[:, 0], ranking.nearest(suspicion <= 0.5)
            pair += np.mean(labels[np.array(nearest)] != y[test], axis=1) / trials
            labelled[share] = labels, suspicion  # the last trial stays, and is the one shown

    def draw(sheet: Axes, curve: Axes, share: float) -> str:
        labels, suspicion = labelled[share]
        dropped, spoiled = suspicion > 0.5, labels != truth
        worst_first = np.argsort(-suspicion, kind="stable")[: dropped.sum()]
        tiles, frames = np.full((rows, 10, 256), np.nan), []
        for digit in range(10):
            column = worst_first[labels[worst_first] == digit][:rows]
            tiles[: len(column), digit] = pixels[column]
            frames += [(digit, row + 1) for row in np.flatnonzero(spoiled[column])]
        look.picture(sheet, look.digit_sheet(tiles, 10, gap=4), (-0.4, 9.4, rows + 0.4, 0.6))
        box = 0.46 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1], [np.nan, np.nan]])
        outlines = np.array(frames).reshape(-1, 1, 2) + box
        sheet.plot(*outlines.reshape(-1, 2).T, color=look.RED, lw=1.5)
        raw, cleaned = errors[shares.index(share)]
        look.here(curve, [share, raw, share, cleaned])
        caught = f"{np.sum(dropped & spoiled)} of the {spoiled.sum()} spoiled examples and "
        return (
            f"15-NN drops {caught if share else ''}{np.sum(dropped & ~spoiled)} of the "
            f"{np.sum(~spoiled):,} untouched digits. Cleaning takes 1-NN's test error from "
            f"{raw:.1%} to {cleaned:.1%}, on average over {trials} draws."
        )

    def curves(ax: Axes) -> None:
        ax.plot(shares, errors[:, 0], color=look.INK)
        ax.plot(shares, errors[:, 1], color=look.PURPLE, ls="--")

    return Figure(
        "The digits that get flagged",
        [Slider("share", "Labels spoiled", shares, 0, "{:.0%}")],
        [
            Panel(
                "The most suspect digits", "label in the training data", "rank by suspicion",
                (-0.55, 9.55), (rows + 0.55, 0.45), xticks=range(10), yticks=range(1, rows + 1),
                equal=True, legend=[look.area_key("we spoiled its label", "white", ec=look.RED)],
            ),
            Panel(
                "Ten classes, 256 pixels", "labels spoiled", "test error", (-0.005, 0.205),
                (0, 1.15 * errors.max()), xformat="{x:.0%}", yformat="{x:.0%}", backdrop=curves,
                legend=[RAW, CLEANED],
            ),
        ],
        draw,
        presets={"10% spoiled": {"share": 0.1}},
    )  # fmt: skip


def _a_line_agrees(X: Array, y: Array, copies: Array) -> Array:
    """The rows kept when the simple model is the sign of a least-squares fit."""
    Z = np.column_stack([np.ones(len(X)), X])
    moments = copies @ (Z[:, :, None] * Z[:, None]).reshape(-1, 9)
    w = np.linalg.solve(moments.reshape(-1, 3, 3), (copies @ (Z * y[:, None]))[..., None])[..., 0]
    held = copies > 0
    return 2 * np.sum(held & (w @ Z.T * y <= 0), axis=0) <= held.sum(axis=0)
