"""1-NN in a square with some labels flipped, before and after cleaning."""

from collections.abc import Callable
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from numpy.random import Generator
from scipy.ndimage import uniform_filter

from lfd_aides._display import Choice, Figure, Panel, Slider, Unfinished, linear_stops, look
from lfd_aides._validation import Array
from lfd_aides.checks._core import draw_with
from lfd_aides.explore._cleaning_votes import Jury, Ranking, nearest_label, squared_distances

Target = Callable[[Array], Array]

N = 200
_SIDE = (-1.04, 1.04)
_GRID = look.grid(_SIDE, _SIDE, 90)
_LIFTED_GRID = np.vstack([-2 * _GRID.T, np.ones(len(_GRID))]).astype(np.float32)
_DOTTED: dict[str, Any] = {"color": look.INK, "ls": ":", "lw": 1.5}
RAW = look.key("1-NN", line="-")
CLEANED = look.key("1-NN after cleaning", look.PURPLE, line="--")


def islands(f: Target, trials: int = 20) -> Figure:
    """`f(X)` gives +1 or −1 for each point of the square [−1, 1]². A share of labels is flipped."""
    shares = linear_stops(0, 0.5, 0.02)
    rng = np.random.default_rng(0)

    def trial(seed: int) -> tuple[Array, dict[float, tuple[Array, Array]], Array]:
        (X, truth), (tests, answers) = _sample(f, rng, N), _sample(f, rng, 500)
        jury, ranking = Jury(squared_distances(X, X), seed), Ranking(squared_distances(tests, X))
        labelled, errors = {}, []
        for share in shares:
            y = _flip(truth, share)
            kept = jury.suspicion(y) <= 0.5
            labelled[share] = y, kept
            nearest = ranking.order[:, 0], ranking.nearest(kept)
            errors.append([np.mean(y[rows] != answers) for rows in nearest])
        return X, labelled, np.array(errors)

    X, labelled, first = trial(0)
    raw, cleaned = np.mean([first, *(trial(n)[2] for n in range(1, trials))], axis=0).T

    border = _border(f)

    def draw(plane: Axes, curve: Axes, share: float, data: str) -> str:
        plane.plot(*border.T, **_DOTTED)
        (y, kept), stop, flips = labelled[share], shares.index(share), round(share * N)
        mean = f"on average over {trials} data sets"
        if data == "as given":
            _draw_plane(plane, X, y, np.ones(N, dtype=bool))
            look.here(curve, [share, raw[stop]])
            return (
                f"{flips} of the {N} labels are flipped. 1-NN gets every training label right, and "
                f"differs from f on {raw[stop]:.1%} of the square, {mean}."
            )
        _draw_plane(plane, X, y, kept)
        curve.plot(shares, cleaned, color=look.PURPLE, ls="--")
        look.here(curve, [share, cleaned[stop]])
        caught = f"{np.sum(~kept[:flips])} of the {flips} flipped points and " if flips else ""
        return (
            f"15-NN drops {caught}{np.sum(~kept[flips:])} of the {N - flips} sound points. 1-NN "
            f"then differs from f on {cleaned[stop]:.1%} of the square, against {raw[stop]:.1%} "
            f"uncleaned, {mean}."
        )

    return Figure(
        "Flipped labels grow islands",
        [
            Slider("share", "Labels flipped", shares, 0, "{:.0%}"),
            Choice("data", "Training data", ["as given", "cleaned"]),
        ],
        [
            _plane("What 1-NN decides", "f"),
            Panel(
                "What it costs", "labels flipped", "error against f", (-0.01, 0.51), (0, 0.55),
                xformat="{x:.0%}", yformat="{x:.0%}", legend=[RAW, CLEANED],
                backdrop=lambda ax: ax.plot(shares, raw, color=look.INK),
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


def rare_cluster(f: Target, trials: int = 12) -> Figure:
    """As `islands` with 10% flipped, but inside one small disc the opposite label is the truth."""
    sizes = range(1, 16)
    cleaners = {"none": 0, "5-NN": 5, "15-NN": 15}
    center, radius = np.array([0.45, -0.55]), 0.12
    rare = -_labels(f, center[None])[0]
    rng = np.random.default_rng(0)

    def outside(count: int) -> tuple[Array, Array]:
        X, y = _sample(f, rng, 2 * count)
        rows = np.flatnonzero(np.linalg.norm(X - center, axis=1) > 1.3 * radius)[:count]
        return X[rows], y[rows]

    def inside(count: int) -> Array:
        angle, reach = rng.uniform(0, 2 * np.pi, count), radius * np.sqrt(rng.random(count))
        return center + reach[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])

    def trial(seed: int) -> tuple[Array, Array, dict[tuple[int, str], Array], Array]:
        (X, truth), (tests, answers) = outside(N), outside(400)
        X, y = np.vstack([X, inside(sizes[-1])]), np.r_[_flip(truth, 0.1), [rare] * sizes[-1]]
        among = squared_distances(X, X)
        ranking = Ranking(squared_distances(np.vstack([tests, inside(100)]), X))
        kept, errors = {}, np.empty((len(cleaners), 3, len(sizes)))
        for size in sizes:
            jury = Jury(among[: N + size, : N + size], seed)
            for n, (name, k) in enumerate(cleaners.items()):
                keep = jury.suspicion(y[: N + size], k) <= 0.5 if k else np.ones(N + size, bool)
                kept[size, name] = keep
                guesses = y[ranking.nearest(np.r_[keep, np.zeros(sizes[-1] - size, bool)])]
                within, elsewhere = (
                    np.mean(guesses[400:] != rare),
                    np.mean(guesses[:400] != answers),
                )
                overall = (size * within + N * elsewhere) / (N + size)
                errors[n, :, size - 1] = within, overall, keep[:N][y[:N] != truth].mean()
        return X, y, kept, errors

    X, y, kept, first = trial(0)
    means = np.mean([first, *(trial(n)[3] for n in range(1, trials))], axis=0)
    error = dict(zip(cleaners, means, strict=True))
    turn = np.linspace(0, 2 * np.pi, 60)
    rim = center + 1.3 * radius * np.column_stack([np.cos(turn), np.sin(turn)])

    def draw(plane: Axes, curve: Axes, size: int, cleaner: str) -> str:
        _draw_plane(plane, X[: N + size], y[: N + size], kept[size, cleaner])
        plane.plot(*rim.T, **_DOTTED)
        (within, overall, escaped), before = error[cleaner][:, size - 1], error["none"][:, size - 1]
        look.here(curve, [size, within])
        if cleaner == "none":
            return (
                f"With {size} in the cluster and no cleaning, 1-NN is wrong on {within:.0%} of the "
                f"cluster's new members and on {overall:.1%} of everyone (means of {trials} data "
                "sets)."
            )
        curve.plot(sizes, error[cleaner][0], color=look.PURPLE, ls="--")
        return (
            f"Here {cleaner} drops {np.sum(~kept[size, cleaner][N:])} of the cluster's {size}. "
            f"Over {trials} data sets, the error on its new members goes from {before[0]:.0%} to "
            f"{within:.0%}, the error on everyone goes from {before[1]:.1%} to {overall:.1%}, and "
            f"{escaped:.0%} of the flipped labels escape."
        )

    return Figure(
        "A rare but real cluster is cleaned away",
        [
            Slider("size", "Examples in the cluster", sizes, 3),
            Choice("cleaner", "Cleaner", cleaners),
        ],
        [
            _plane("What 1-NN decides", "cluster"),
            Panel(
                "Who pays", "examples in the cluster", "error inside the cluster",
                (0, 16), (-0.03, 1.03), yformat="{x:.0%}", legend=[RAW, CLEANED],
                backdrop=lambda ax: ax.plot(sizes, error["none"][0], color=look.INK),
            ),
        ],
        draw,
        presets={
            "Cleaned": {"cleaner": "15-NN"},
            "A gentler cleaner": {"cleaner": "5-NN"},
            "Eight in the cluster": {"size": 8, "cleaner": "15-NN"},
        },
    )  # fmt: skip


def your_cleaner(keep: Callable[[Array, Array, int], Any], f: Target) -> Figure:
    """1-NN with 20% of the labels flipped, on all rows and on those where `keep(X, y, k)` holds."""
    rng = np.random.default_rng(0)
    (X, truth), (tests, answers) = _sample(f, rng, N), _sample(f, rng, 2000)
    y = _flip(truth, 0.2)
    before = np.mean(nearest_label(X, y, tests) != answers)

    border = _border(f)

    def uncleaned(ax: Axes) -> None:
        ax.plot(*border.T, **_DOTTED)
        _draw_plane(ax, X, y, np.ones(N, dtype=bool))

    def draw(_: Axes, plane: Axes, k: int) -> str:
        kept = draw_with(keep, X, y, k, shape=(N,)) != 0
        if not kept.any():
            raise Unfinished(f"With k = {k} your function keeps no point, so 1-NN has no data.")
        plane.plot(*border.T, **_DOTTED)
        _draw_plane(plane, X, y, kept)
        after = np.mean(nearest_label(X[kept], y[kept], tests) != answers)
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


def _labels(f: Target, X: Array) -> Array:
    y = np.asarray(f(X.copy()))
    if y.shape != (len(X),) or not np.isin(y, [1, -1]).all():
        raise ValueError("f(X) must give +1 or −1 for each row of X, as np.where(..., 1, -1) does.")
    return y.astype(np.int8)


def _sample(f: Target, rng: Generator, count: int) -> tuple[Array, Array]:
    X = rng.uniform(-1, 1, (count, 2))
    return X, _labels(f, X)


def _flip(y: Array, share: float) -> Array:
    """The rows are in random order, so flipping the first ones lets a slider only add flips."""
    return np.where(np.arange(len(y)) < round(share * len(y)), -y, y)


def _border(f: Target) -> Array:
    """Where f changes sign, as curves between rows of NaN."""
    side = np.linspace(*_SIDE, 300)
    labels = _labels(f, look.grid(_SIDE, _SIDE, len(side))).reshape(len(side), -1)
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
    # ‖x‖² − 2xᵀq orders the points as their distances to q do, and is one matrix product.
    lifted = np.column_stack([X, (X**2).sum(axis=1)]).astype(np.float32)
    to_plus, to_minus = (
        (lifted[kept & (y == label)] @ _LIFTED_GRID).min(axis=0, initial=99) for label in (1, -1)
    )
    look.regions(ax, _GRID, to_minus - to_plus)
    look.classes(ax, X, y, [1, -1], ms=5.5)
    look.rings(ax, X[~kept], ms=9, mew=1)
