"""The figures of lesson 08."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.ndimage import uniform_filter

from lfd_aides._validation import Array, as_labels, as_targets
from lfd_aides.checks import call
from lfd_aides.cleaning import leverage
from lfd_aides.explore import _batch as batch
from lfd_aides.explore._inputs import digit_rows, unit_interval
from lfd_aides.explore.cleaning import experiments
from lfd_aides.explore.cleaning.experiments import N, Target
from lfd_aides.figures import Choice, Figure, Panel, Slider, look
from lfd_aides.neighbors import NearestNeighbor

_SIDE = (-1.04, 1.04)
_GRID = look.grid(_SIDE, _SIDE, 90)
_DOTTED: dict[str, Any] = {"color": look.INK, "ls": ":", "lw": 1.5}
_RAW, _CLEANED = "1-NN", "1-NN after cleaning"
_ENDS = np.array([-1.3, 3.3])
_SIZES = [
    40, 50, 60, 80, 100, 120, 150, 200, 250, 300, 350, 400, 500, 600, 700, 800, 1000, 1200, 1400,
    1700, 2000,
]  # fmt: skip


def islands(f: Target, trials: int = 20) -> Figure:
    """`f(X)` gives +1 or −1 for each point of the square [−1, 1]². A share of labels is flipped."""
    shares = Slider("share", "Labels flipped", Slider.linear_stops(0, 0.5, 0.02), 0, "{:.0%}")
    versions = Choice("data", "Training data", ["as given", "cleaned"])
    rng = np.random.default_rng(0)
    runs = [experiments.flipped_square(f, rng, shares.stops, seed) for seed in range(trials)]
    errors, (X, labellings, suspicion, _) = np.array([run.errors for run in runs]), runs[0]
    # The second curve stays out of sight until the student asks for cleaning.
    results = {_RAW: errors[:, :1], _CLEANED: errors[:, 1:] * [[np.nan], [1]]}
    cost = look.Curves(shares, results, by=[versions])
    border = _border(f)

    def draw(plane: Axes, curve: Axes, share: float, data: str) -> str:
        plane.plot(*border.T, **_DOTTED)
        stop, flips = shares.index(share), round(share * N)
        y, kept = labellings[stop], suspicion[stop] <= 0.5
        raw, cleaned = cost.draw(curve, share, data, mark=[_CLEANED if data == "cleaned" else _RAW])
        mean = f"on average over {trials} data sets"
        if data == "as given":
            _draw_plane(plane, X, y, np.ones(N, dtype=bool))
            return (
                f"{flips} of the {N} labels are flipped. 1-NN gets every training label right, and "
                f"differs from f on {raw:.1%} of the square, {mean}."
            )
        _draw_plane(plane, X, y, kept)
        caught = f"{np.sum(~kept[:flips])} of the {flips} flipped points and " if flips else ""
        return (
            f"15-NN drops {caught}{np.sum(~kept[flips:])} of the {N - flips} sound points. 1-NN "
            f"then differs from f on {cleaned:.1%} of the square, against {raw:.1%} "
            f"uncleaned, {mean}."
        )

    return Figure(
        "Flipped labels grow islands",
        [shares, versions],
        [
            _plane("What 1-NN decides", "f"),
            cost.panel(
                "What it costs", "error against f", xlabel="labels flipped", ylim=(0, 0.55),
                xformat="{x:.0%}", yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={
            "20% flipped": {"share": 0.2},
            "20% flipped, cleaned": {"share": 0.2, "data": "cleaned"},
            "None flipped, cleaned": {"data": "cleaned"},
            "Half flipped, cleaned": {"share": 0.5, "data": "cleaned"},
        },
    )  # fmt: skip


def one_outlier(x: ArrayLike, y: ArrayLike) -> Figure:
    """Least squares on points with x in [−1, 1], and one more at a height above their line."""
    x = unit_interval(x)
    y = as_targets(y, len(x)).copy()
    leverage(np.vander(x, 2), y)  # refuses, with its reason, points that cannot carry the figure
    line, fit = np.polyfit(x, y, 1), partial(experiments.with_outlier, x, y)
    heights, places = Slider.linear_stops(-4, 4, 0.2), Slider.linear_stops(0, 3, 0.5)
    corners = [
        fit(height, at, copies)[2] for height in (-4, 4) for at in places for copies in (1, 2)
    ]
    low, high = min(map(np.min, corners)), max(map(np.max, corners))
    levels = np.r_[y, np.polyval(line, [0, 3]) + 4, np.polyval(line, [0, 3]) - 4]

    def draw(plane: Axes, scores: Axes, height: float, place: float, outlier: str) -> str:
        targets, w, ell, H_nn = fit(height, place, 1 if outlier == "alone" else 2)
        fitted = float(np.polyval(w, place))
        plane.plot(_ENDS, np.polyval(w, _ENDS), color=look.INK)
        look.segments(plane, [place, targets[-1]], [place, fitted], color=look.RED, lw=1.5)
        # Twins share one place. They are drawn a little apart so that both show.
        apart = place + np.array([0] if outlier == "alone" else [-0.06, 0.06])
        look.points(plane, np.column_stack([apart, targets[len(x) :]]), look.RED, "X", ms=12)
        _stems(scores, x, ell[: len(x)], look.BLUE, "o", 7)
        _stems(scores, apart, ell[len(x) :], look.RED, "X", 12)
        rank = 1 + np.sum(ell[: len(x)] > ell[-1])
        return (
            f"{'The outlier' if outlier == 'alone' else 'Each twin'} has leverage "
            f"ℓ = {_with_sign(ell[-1], 4)}, which ranks {rank} of {len(ell)}: dropping it "
            f"{'lowers' if ell[-1] > 0 else 'raises'} the cross-validation error. The fit misses "
            f"it by {abs(fitted - targets[-1]):.2f}, and its Hₙₙ is {H_nn:.2f}."
        )

    def others(ax: Axes) -> None:
        ax.plot(_ENDS, np.polyval(line, _ENDS), color=look.GREY, ls="--", lw=1.5)
        look.points(ax, np.column_stack([x, y]), ms=7)

    return Figure(
        "One outlier and its leverage",
        [
            Slider("height", "Height above the others' line", heights, 3, _with_sign),
            Slider("place", "Outlier's x", places, 0, "{:g}"),
            Choice("outlier", "Outlier", ["alone", "with a twin"]),
        ],
        [
            Panel(
                "The fit", "x (no unit)", "y (no unit)", (-1.3, 3.3),
                (levels.min() - 0.5, levels.max() + 0.5), backdrop=others,
                legend=[
                    look.key("outlier", look.RED, "X", ms=10),
                    look.key("fit to all", line="-"),
                    look.key("fit to the others", look.GREY, line="--"),
                ],
            ),
            Panel(
                "Each point's leverage", "x (no unit)", "ℓₙ (squared unit of y)", (-1.3, 3.3),
                (low - 0.07 * (high - low), high + 0.07 * (high - low)),
                backdrop=lambda ax: ax.axhspan(0, 2 * high, color=look.tint(look.ORANGE), lw=0),
                legend=[look.area_key("harmful: better off without it", look.tint(look.ORANGE))],
            ),
        ],
        draw,
        presets={
            "On the line": {"height": 0},
            "Far out, off the line": {"place": 3},
            "Far out, on the line": {"height": 0, "place": 3},
            "Twins": {"place": 3, "outlier": "with a twin"},
        },
    )  # fmt: skip


def rare_cluster(f: Target, trials: int = 12) -> Figure:
    """As `islands` with 10% flipped, but inside one small disc the opposite label is the truth."""
    sizes = Slider("size", "Examples in the cluster", range(1, 16), 3)
    voters = {"none": 0, "5-NN": 5, "15-NN": 15}
    cleaners, rng = Choice("cleaner", "Cleaner", voters), np.random.default_rng(0)
    runs = [
        experiments.with_cluster(f, rng, 15, [*voters.values()], seed) for seed in range(trials)
    ]
    errors, (X, y, kept, _) = np.array([run[3] for run in runs]), runs[0]
    results = {_RAW: errors[:, 0, :1], _CLEANED: errors[:, 0] * [[np.nan], [1], [1]]}
    cost, means = look.Curves(sizes, results, by=[cleaners]), errors.mean(axis=0)
    rim = experiments.CLUSTER + 1.3 * experiments.CLUSTER_RADIUS * _circle(60)

    def draw(plane: Axes, curve: Axes, size: int, cleaner: str) -> str:
        keep = kept[size, voters[cleaner]]
        _draw_plane(plane, X[: N + size], y[: N + size], keep)
        plane.plot(*rim.T, **_DOTTED)
        cost.draw(curve, size, cleaner, mark=[_CLEANED if voters[cleaner] else _RAW])
        before, (within, overall, escaped) = means[:, [0, cleaners.index(cleaner)], size - 1].T
        if cleaner == "none":
            return (
                f"With {size} in the cluster and no cleaning, 1-NN is wrong on {within:.0%} of the "
                f"cluster's new members and on {overall:.1%} of everyone (means of {trials} data "
                "sets)."
            )
        return (
            f"Here {cleaner} drops {np.sum(~keep[N:])} of the cluster's {size}. "
            f"Over {trials} data sets, the error on its new members goes from {before[0]:.0%} to "
            f"{within:.0%}, the error on everyone goes from {before[1]:.1%} to {overall:.1%}, and "
            f"{escaped:.0%} of the flipped labels escape."
        )

    return Figure(
        "A rare but real cluster is cleaned away",
        [sizes, cleaners],
        [
            _plane("What 1-NN decides", "cluster"),
            cost.panel(
                "Who pays", "error inside the cluster", xlabel="examples in the cluster",
                ylim=(-0.03, 1.03), yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={
            "Cleaned": {"cleaner": "15-NN"},
            "A gentler cleaner": {"cleaner": "5-NN"},
            "Eight in the cluster": {"size": 8, "cleaner": "15-NN"},
        },
    )  # fmt: skip


def two_noises(trials: int = 16) -> Figure:
    """A straight border, with a tenth of the labels flipped by a coin or by spots in the target."""
    sizes = Slider("N", "Training examples N", _SIZES, 100, "{:,}")
    spots, X, labels, errors = experiments.coin_and_spots(trials, _SIZES)
    names = "coin", "coin, cleaned", "spots", "spots, cleaned"
    cost = look.Curves(
        sizes,
        dict(zip(names, errors.reshape(4, trials, -1), strict=True)),
        styles=[(look.INK, "-"), (look.PURPLE, "--"), (look.GREEN, "-."), (look.GREEN, ":")],
    )
    rims = spots.reshape(-1, 1, 2) + experiments.SPOT_RADIUS * _circle(13)

    def draw(coin: Axes, spotted: Axes, curve: Axes, N: int, target: str) -> str:
        for ax, y in zip((coin, spotted), labels, strict=True):
            look.classes(ax, X[:N], y[:N], [1, -1], ms=np.clip(110 / np.sqrt(N), 3, 6), mew=0)
        if target == "shown":
            coin.axhline(0, color=look.INK, lw=1)
            spotted.axhline(0, color=look.INK, lw=1)
            spotted.plot(*rims.reshape(-1, 2).T, color=look.INK, lw=0.8, zorder=4)
        coin_raw, coin_cleaned, spots_raw, spots_cleaned = cost.draw(curve, N)
        return (
            f"With N = {N:,}, cleaning with a line takes 1-NN's error on new labels from "
            f"{coin_raw:.1%} to {coin_cleaned:.1%} under the coin, and from {spots_raw:.1%} to "
            f"{spots_cleaned:.1%} under the spots. Each is a mean over {trials} data sets."
        )

    planes = [
        Panel(
            title, "x₁ (no unit)", "x₂ (no unit)", (-1.03, 1.03), (-1.03, 1.03), xticks=[-1, 0, 1],
            yticks=[-1, 0, 1], legend=look.class_keys(["y = +1", "y = −1"]),
        )
        for title in ("Stochastic: a coin", "Deterministic: spots")
    ]  # fmt: skip
    return Figure(
        "Two kinds of noise",
        [sizes, Choice("target", "Target f", ["hidden", "shown"])],
        [
            *planes,
            cost.panel(
                "What 1-NN pays", "error on new labels", xlabel="training examples N",
                xticks=[40, 200, 1000], ylim=(0, 0.26), yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={"Target shown": {"target": "shown"}, "N = 2,000": {"N": 2000}},
    )  # fmt: skip


def flagged_digits(X: ArrayLike, y: ArrayLike, trials: int = 4) -> Figure:
    """15-NN cleans 1,000 digits, some with a wrong label, for 1-NN. 1,000 others test it."""
    X, rows = digit_rows(X, 2000), 6
    if not np.isin(y := as_labels(y, len(X)), range(10)).all():
        raise ValueError("Give at least 2,000 digits, labelled from 0 to 9.")
    shares = Slider("share", "Labels spoiled", Slider.linear_stops(0, 0.2, 0.01), 0, "{:.0%}")
    rng, errors = np.random.default_rng(0), np.zeros((2, trials, len(shares.stops)))
    for trial in range(trials):  # the last is the one shown
        shown = experiments.spoiled_digits(X, y, rng, shares.stops, trial)
        errors[:, trial] = shown.errors
    cost = look.Curves(shares, {_RAW: errors[0], _CLEANED: errors[1]})

    def draw(sheet: Axes, curve: Axes, share: float) -> str:
        labels, suspicion = shown.y[shares.index(share)], shown.suspicion[shares.index(share)]
        dropped, spoiled = suspicion > 0.5, labels != shown.y[0]
        worst_first = np.argsort(-suspicion, kind="stable")[: dropped.sum()]
        tiles, frames = np.full((rows, 10, 256), np.nan), []
        for digit in range(10):
            column = worst_first[labels[worst_first] == digit][:rows]
            tiles[: len(column), digit] = shown.X[column]
            frames += [(digit, row + 1) for row in np.flatnonzero(spoiled[column])]
        look.picture(sheet, look.digit_sheet(tiles, 10, gap=4), (-0.4, 9.4, rows + 0.4, 0.6))
        box = 0.46 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1], [np.nan, np.nan]])
        outlines = np.array(frames).reshape(-1, 1, 2) + box
        sheet.plot(*outlines.reshape(-1, 2).T, color=look.RED, lw=1.5)
        raw, cleaned = cost.draw(curve, share)
        caught = f"{np.sum(dropped & spoiled)} of the {spoiled.sum()} spoiled examples and "
        return (
            f"15-NN drops {caught if share else ''}{np.sum(dropped & ~spoiled)} of the "
            f"{np.sum(~spoiled):,} untouched digits. Cleaning takes 1-NN's test error from "
            f"{raw:.1%} to {cleaned:.1%}, on average over {trials} draws."
        )

    return Figure(
        "The digits that get flagged",
        [shares],
        [
            Panel(
                "The most suspect digits", "label in the training data", "rank by suspicion",
                (-0.55, 9.55), (rows + 0.55, 0.45), xticks=range(10), yticks=range(1, rows + 1),
                equal=True, legend=[look.area_key("we spoiled its label", "white", ec=look.RED)],
            ),
            cost.panel(
                "Ten classes, 256 pixels", "test error", xlabel="labels spoiled",
                ylim=(0, 1.15 * errors.max()), xformat="{x:.0%}", yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={"10% spoiled": {"share": 0.1}},
    )  # fmt: skip


def your_cleaner(keep: Callable[[Array, Array, int], Any], f: Target) -> Figure:
    """1-NN with 20% of the labels flipped, on all rows and on those where `keep(X, y, k)` holds."""
    rng = np.random.default_rng(0)
    (X, truth), (tests, answers) = (experiments.sample(f, rng, count) for count in (N, 2000))
    y = experiments.flip(truth, 0.2)
    before = np.mean(NearestNeighbor().fit(X, y).predict(tests) != answers)
    border = _border(f)

    def uncleaned(ax: Axes) -> None:
        ax.plot(*border.T, **_DOTTED)
        _draw_plane(ax, X, y, np.ones(N, dtype=bool))

    def draw(_: Axes, plane: Axes, k: int) -> str:
        kept = call(keep, X, y, k, shape=(N,)) != 0
        if not kept.any():
            return f"With k = {k} your function keeps no point, so 1-NN has no data."
        plane.plot(*border.T, **_DOTTED)
        _draw_plane(plane, X, y, kept)
        after = np.mean(NearestNeighbor().fit(X[kept], y[kept]).predict(tests) != answers)
        return (
            f"With k = {k}, your function keeps {kept.sum()} points, of which "
            f"{np.sum(kept & (y != truth))} are flipped. On this data set the error against f goes "
            f"from {before:.1%} to {after:.1%}."
        )

    stops = [*range(1, 32, 2), 41, 51, 75, 101, 151, 199]
    return Figure(
        "Your cleaner",
        [Slider("k", "Neighbors that vote, k", stops, 15)],
        [_plane("1-NN on all the data", "f", uncleaned), _plane("After your function", "f")],
        draw,
        presets={"One voter": {"k": 1}, "Everyone votes": {"k": 199}},
    )


def _border(f: Target) -> Array:
    """Where f changes sign, as curves between rows of NaN."""
    side = np.linspace(*_SIDE, 300)
    labels = experiments.labels(f, look.grid(_SIDE, _SIDE, len(side))).reshape(len(side), -1)
    curves = contour_generator(side, side, uniform_filter(labels.astype(float), 5)).lines(0)
    gap = np.full((1, 2), np.nan)
    return np.vstack([gap, *(part for curve in curves for part in (np.asarray(curve), gap))])


def _plane(title: str, dotted: str, backdrop: Callable[[Axes], None] | None = None) -> Panel:
    keys = [*look.class_keys(["+1", "−1"]), look.ring_key("dropped"), look.key(dotted, line=":")]
    return Panel(
        title, "x₁ (no unit)", "x₂ (no unit)", _SIDE, _SIDE, xticks=[-1, 0, 1], yticks=[-1, 0, 1],
        legend=keys, backdrop=backdrop,
    )  # fmt: skip


def _draw_plane(ax: Axes, X: Array, y: Array, kept: Array) -> None:
    look.regions(ax, _GRID, batch.lead(_GRID, X[kept & (y == 1)], X[kept & (y == -1)]))
    look.classes(ax, X, y, [1, -1], ms=5.5)
    look.rings(ax, X[~kept], ms=9, mew=1)


def _circle(corners: int) -> Array:
    """A row of NaN ends it, so that several can be one line."""
    turn = np.r_[np.linspace(0, 2 * np.pi, corners), np.nan]
    return np.column_stack([np.cos(turn), np.sin(turn)])


def _stems(ax: Axes, x: Array, heights: Array, color: str, marker: str, size: float) -> None:
    tips = np.column_stack([x, heights])
    look.segments(ax, tips * [1, 0], tips, color=color, lw=2)
    look.points(ax, tips, color, marker, ms=size)


def _with_sign(value: float, decimals: int = 1) -> str:
    rounded = round(value, decimals)
    return f"{rounded:+.{decimals}f}".replace("-", "−") if rounded else "0"
