"""Choosing columns before the split: on noise, on real data, and by the student's function."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._display import Choice, Figure, Panel, Slider, linear_stops, log_stops, look
from lfd_aides._display.figure import Unfinished
from lfd_aides._validation import Array, as_labels, as_matrix, require_count
from lfd_aides.checks._core import draw_with
from lfd_aides.explore import _snooping_look as style
from lfd_aides.explore import _snooping_trials as experiments

_WAYS = ("all rows", "training rows only")
_KEYS = [*style.way_keys(["all rows", "training rows"]), style.truth_key()]


def selection_leak(trials: int = 100, seed: int = 0) -> Figure:
    """1-NN on the best k of d columns of pure noise, with 50 rows and five folds."""
    require_count("trials", trials, 10_000, "trials allowed")
    N, counts = 50, [1, 3, 10, 30, 100]
    widths = [round(d) for d in log_stops(100, 10_000)]
    rng = np.random.default_rng(seed)
    first, y = experiments.noise(rng, N, widths[-1]), experiments.alternating_labels(N)
    tables = (experiments.noise(rng, N, widths[-1]) if n else first for n in range(trials))
    errors = np.array([experiments.selection_on_noise(X, widths, counts) for X in tables])
    means = errors.mean(axis=0)
    kept = experiments.best_columns(first, y, widths, max(counts))[:, :, 0]
    hidden, training = np.split(y[:, None] * first, [N // experiments.FOLDS])
    agreement = np.column_stack([training.mean(axis=0), hidden.mean(axis=0)])

    def draw(columns: Axes, spread: Axes, curve: Axes, d: int, k: int, rows: str) -> str:
        way, width, count = _WAYS.index(rows), widths.index(d), counts.index(k)
        shown = agreement[kept[way, width, :k]]
        look.points(columns, shown, style.COLORS[way], style.MARKERS[way], ms=5.5)
        claimed = errors[:, way, width, count]
        style.histogram(spread, claimed, way, step=1 / N)
        spread.axvline(0.5, **style.TRUTH)
        style.curves(curve, widths, means[:, :, count])
        look.here(curve, [d, claimed.mean()])
        return (
            f"With the best {k} of {d:,} noise columns chosen on {rows}, cross-validation claims "
            f"a mean error of {claimed.mean():.1%} over {trials} trials, from {claimed.min():.0%} "
            f"to {claimed.max():.0%}. The true error is 50%."
        )

    def same_sign(ax: Axes) -> None:
        for side in -2, 2:
            look.polygon(ax, [(0, 0), (side, 0), (side, side), (0, side)], look.tint(look.ORANGE))

    return Figure(
        "Choosing columns before cross-validation",
        [
            Slider("d", "Noise columns on offer, d", widths, 5000, "{:,}"),
            Slider("k", "Columns kept, k", counts, 100),
            Choice("rows", "Choose them on", _WAYS),
        ],
        [
            Panel(
                "Kept columns, one fold", "mean y·x, training rows", "mean y·x, hidden rows",
                (-0.8, 0.8), (-1.4, 1.4), backdrop=same_sign,
                legend=[look.area_key("same sign on both", look.tint(look.ORANGE))],
            ),
            style.histogram_panel(f"{trials} trials", legend=[style.truth_key()]),
            Panel(
                "Mean of the trials", "columns on offer, d", "claimed error", (85, 11_800),
                (-0.01, 0.6), xlog=True, xticks=widths[::10], yformat=style.PERCENT, legend=_KEYS,
                backdrop=lambda ax: ax.axhline(0.5, **style.TRUTH),
            ),
        ],
        draw,
        presets={
            "The right way": {"rows": _WAYS[1]},
            "Nothing to choose": {"d": 100},
            "Nothing to choose, the right way": {"d": 100, "rows": _WAYS[1]},
            "One column": {"k": 1},
        },
    )  # fmt: skip


def real_selection_leak(X: ArrayLike, y: ArrayLike, trials: int = 50, seed: int = 0) -> Figure:
    """1-NN on the best 20 columns of N rows drawn from real data, half labelled +1 and half −1."""
    require_count("trials", trials, 10_000, "trials allowed")
    X = as_matrix(X)
    y = as_labels(y, len(X))
    k, fresh, sizes = 20, 400, list(range(20, 221, 10))
    half = (sizes[-1] + fresh) // 2
    classes = [np.flatnonzero(y == label) for label in (1, -1)]
    if min(map(len, classes)) < half or X.shape[1] < k:
        raise ValueError(f"Give at least {k} columns, and {half} rows of each label, +1 and −1.")
    rng = np.random.default_rng(seed)
    results = []
    for _ in range(trials):
        drawn = np.column_stack([rng.choice(rows, half, replace=False) for rows in classes]).ravel()
        sample, unseen = np.split(np.asfortranarray(X[drawn], np.float32), [sizes[-1]])
        results.append([experiments.selection_on_sample(sample[:N], unseen, k) for N in sizes])
    errors: Array = np.transpose(results)  # (wrong, right or true; size; trial)
    means = errors.mean(axis=2)

    def draw(cloud: Axes, curve: Axes, N: int, rows: str) -> str:
        way, size = _WAYS.index(rows), sizes.index(N)
        style.claims(cloud, errors[way, size], errors[2, size], way)
        look.here(curve, [N, means[way, size]])
        return (
            f"With {k} columns chosen on {rows} and N = {N}, cross-validation claims a mean error "
            f"of {means[way, size]:.1%} over {trials} trials. On {fresh} fresh examples the final "
            f"hypothesis has a mean error of {means[2, size]:.1%}."
        )

    def curves(ax: Axes) -> None:
        style.curves(ax, sizes, means[:2])
        ax.plot(sizes, means[2], **style.TRUTH)

    return Figure(
        "Choosing columns of real data before cross-validation",
        [Slider("N", "Examples N", sizes, 40), Choice("rows", "Choose columns on", _WAYS)],
        [
            style.claim_panel(
                f"{trials} trials", "error", (0, 0.7), xformat=style.PERCENT, yformat=style.PERCENT
            ),
            Panel(
                "Mean of the trials", "number of examples N", "error", (10, 230), (0, 0.5),
                yformat=style.PERCENT, legend=_KEYS, backdrop=curves,
            ),
        ],
        draw,
        presets={"The right way": {"rows": _WAYS[1]}, "N = 220": {"N": 220}},
    )  # fmt: skip


def your_selection(predict_held: Callable[[Array, Array, Array, int], Any]) -> Figure:
    """`predict_held(X, y, held, k)` beside the wrong way, as 10 of 500 columns gain a signal."""
    trials, N, d, k = 40, 80, 500, 10
    signals = linear_stops(0, 1, 0.05)
    y, held = experiments.alternating_labels(N), np.arange(N) >= 40

    def wrong_way(X: Array) -> Array:
        Z = X[:, np.argsort(-np.abs(y @ X))[:k]]
        return y[~held][((Z[held, None] - Z[~held]) ** 2).sum(axis=2).argmin(axis=1)]

    rng = np.random.default_rng(0)
    errors = np.zeros((2, len(signals), trials))
    waiting = ""
    try:
        for trial in range(trials):
            noise = rng.normal(size=(N, d))
            planted = np.outer(y, rng.permutation(d) < k)
            for n, signal in enumerate(signals):
                X = noise + signal * planted
                yours = draw_with(predict_held, X, y, held, k, shape=y[held].shape)
                errors[:, n, trial] = np.mean([wrong_way(X), yours] != y[held], axis=1)
    except Unfinished as reason:
        waiting = str(reason)
    means = errors.mean(axis=2)

    def draw(spread: Axes, curve: Axes, signal: float) -> str:
        if waiting:
            raise Unfinished(waiting)
        n = signals.index(signal)
        style.histogram(spread, errors[1, n], 1, step=1 / held.sum())
        style.curves(curve, signals, means)
        look.here(curve, [signal, means[1, n]])
        return (
            f"With a signal of {signal:.2f} σ in {k} of {d} columns, your function errs on "
            f"{means[1, n]:.1%} of the held-out rows over {trials} trials (standard error "
            f"{errors[1, n].std() / trials**0.5:.1%}). Choosing the columns on all rows claims "
            f"{means[0, n]:.1%}."
        )

    keys = [*style.way_keys(["all rows", "your function"]), style.truth_key("guessing")]
    return Figure(
        "Your function on noise, and on a signal",
        [Slider("signal", "Strength of the signal", signals, 0, "{:.2f} σ")],
        [
            style.histogram_panel(f"Your function, {trials} trials"),
            Panel(
                "Mean of the trials", "strength of the signal (σ)", "claimed error", (-0.03, 1.03),
                (-0.01, 0.65), yformat=style.PERCENT,
                legend=keys, backdrop=lambda ax: ax.axhline(0.5, **style.TRUTH),
            ),
        ],
        draw,
    )  # fmt: skip
