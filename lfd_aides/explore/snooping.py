"""Figures for lesson 04: the error that a procedure claims, against the error that it has."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._display import Choice, Figure, Panel, Slider, linear_stops, log_stops, look
from lfd_aides._validation import as_matrix, require_count
from lfd_aides.explore import _snooping_look as style
from lfd_aides.explore import _snooping_trials as experiments
from lfd_aides.explore._snooping_selection import (
    real_selection_leak,
    selection_leak,
    your_selection,
)

__all__ = [
    "pca_leak",
    "peeking",
    "real_selection_leak",
    "scaling_leak",
    "selection_leak",
    "your_selection",
]


def pca_leak(trials: int = 300, seed: int = 0) -> Figure:
    """Least squares on k of 5 principal components, judged by leave-one-out on 40 rows."""
    require_count("trials", trials, 10_000, "trials allowed")
    ways, stretches = ("all rows", "training rows only"), linear_stops(1, 2, 0.05)
    errors = {
        stretch: experiments.pca_errors(*experiments.pca_data(seed, trials, stretch))
        for stretch in stretches
    }
    ratios = np.stack([E_cv.mean(axis=1) / E_out.mean(axis=0) for E_cv, E_out in errors.values()])

    def draw(cloud: Axes, curve: Axes, stretch: float, k: int, rows: str) -> str:
        way = ways.index(rows)
        claimed, true = errors[stretch][0][way, :, k - 1], errors[stretch][1][:, k - 1]
        style.claims(cloud, claimed, true, way)
        style.curves(curve, stretches, ratios[:, :, k - 1].T)
        look.here(curve, [stretch, ratios[stretches.index(stretch), way, k - 1]])
        return (
            f"With a stretch of {stretch:g} and {k} of 5 components found on {rows}, "
            f"cross-validation claims a mean error of {claimed.mean():.2f} where the truth is "
            f"{true.mean():.2f} (standard error {true.std() / trials**0.5:.1g}). The claim is too "
            f"good in {np.mean(claimed < true):.0%} of {trials:,} trials."
        )

    ticks = [0.3, 1, 3, 10, 30]
    return Figure(
        "PCA before cross-validation",
        [
            Slider("stretch", "Stretch x₁, x₂ and x₃", stretches, 1, "× {:.2f}"),
            Slider("k", "Components kept, k", range(1, 6), 3),
            Choice("rows", "Fit PCA on", ways),
        ],
        [
            style.claim_panel(
                "One marker for each trial", "squared error", (0.22, 45),
                xlog=True, ylog=True, xticks=ticks, yticks=ticks,
            ),
            Panel(
                "Claim as a share of the truth", "stretch of x₁, x₂ and x₃ (times)",
                "mean claim ÷ mean truth", (0.96, 2.04), (0.7, 1.1), yformat=style.PERCENT,
                legend=style.way_keys(ways), backdrop=lambda ax: ax.axhline(1, **style.TRUTH),
            ),
        ],
        draw,
        presets={
            "The right way": {"rows": ways[1]},
            "Stretched": {"stretch": 2},
            "Stretched, keep two": {"stretch": 2, "k": 2},
            "Keep all five": {"k": 5},
            "Keep all five, the right way": {"k": 5, "rows": ways[1]},
        },
    )  # fmt: skip


def scaling_leak(trials: int = 1500, seed: int = 0) -> Figure:
    """Ridge (λ = 1) after normalizing or whitening, with 30 training rows and 10 test rows."""
    require_count("trials", trials, 10_000, "trials allowed")
    ways, widths = ("training + test", "training only", "training + spare"), np.arange(1, 29)
    rng = np.random.default_rng(seed)
    batches = []  # fifty trials at a time keep the memory small
    for done in range(0, trials, 50):
        data = experiments.ridge_data(rng, min(50, trials - done), widths[-1])
        batches.append([experiments.ridge_errors(*data, whiten) for whiten in (False, True)])
    errors = dict(zip(("normalize", "whiten"), np.concatenate(batches, axis=3), strict=True))
    ratios = {name: np.mean(E_test / E_out, axis=1) for name, (E_test, E_out) in errors.items()}

    def draw(cloud: Axes, curve: Axes, d: int, transform: str, rows: str) -> str:
        way = ways.index(rows)
        claimed, true = errors[transform][:, way, :, d - 1]
        ratio = ratios[transform][way, d - 1]
        style.claims(cloud, claimed, true, way)
        style.curves(curve, widths, ratios[transform])
        look.here(curve, [d, ratio])
        return (
            f"With d = {d} and Φ = {transform}, fitted on {rows}, the median test error is "
            f"{np.median(claimed):.2f} and the median true error {np.median(true):.2f}. Over "
            f"{trials:,} trials, the claim averages {ratio:.0%} of the truth."
        )

    ticks = [0.1, 1, 10, 100]
    return Figure(
        "Normalizing or whitening before the split",
        [
            Slider("d", "Columns d", widths, 28),
            Choice("transform", "Transform Φ", errors),
            Choice("rows", "Fit Φ on", ways),
        ],
        [
            style.claim_panel(
                "One marker for each trial", "squared error", (0.04, 150),
                xlog=True, ylog=True, xticks=ticks, yticks=ticks,
            ),
            Panel(
                "Claim as a share of the truth", "number of columns d", "mean of claimed ÷ true",
                (0, 29), (0.6, 1.15), yformat=style.PERCENT, legend=style.way_keys(ways),
                backdrop=lambda ax: ax.axhline(1, **style.TRUTH),
            ),
        ],
        draw,
        presets={
            "Normalize, the right way": {"rows": ways[1]},
            "Whiten": {"transform": "whiten"},
            "Whiten 5 columns": {"transform": "whiten", "d": 5},
            "Whiten, the right way": {"transform": "whiten", "rows": ways[1]},
            "Whiten with spare rows": {"transform": "whiten", "rows": ways[2]},
        },
    )  # fmt: skip


def peeking(mistakes: ArrayLike, trials: int = 200, seed: int = 0) -> Figure:
    """Pick the best of the first M hypotheses on a test set of K examples. A tie goes to the first.

    `mistakes[m, n]` says whether hypothesis m gets example n wrong. The test set is the first K
    examples, and all but the first 200 measure the true error. Each later trial shuffles both the
    hypotheses and the examples.
    """
    require_count("trials", trials, 10_000, "trials allowed")
    wrong, sizes = as_matrix(mistakes, "mistakes"), [25, 50, 100, 200]
    hypotheses, examples = wrong.shape
    if hypotheses < 2 or examples < 2 * sizes[-1] or np.any((wrong != 0) & (wrong != 1)):
        raise ValueError(
            "mistakes must hold True or False, with a row for each of at least 2 hypotheses and a "
            f"column for each of at least {2 * sizes[-1]} examples."
        )
    counts = sorted({min(round(M), hypotheses) for M in log_stops(1, 1000)})
    rng = np.random.default_rng(seed)
    by_example, totals = np.ascontiguousarray(wrong.T, dtype=np.int16), wrong.sum(axis=1)
    E_test = np.zeros((trials, len(sizes), hypotheses))
    E_out = np.zeros((trials, 1, hypotheses))
    for trial in range(trials):
        order, tested = (rng.permutation(n) if trial else np.arange(n) for n in wrong.shape)
        tallies = np.array([by_example[tested[:K]].sum(axis=0)[order] for K in sizes])
        E_test[trial] = tallies / np.array(sizes)[:, None]
        E_out[trial] = (totals[order] - tallies[-1]) / (examples - sizes[-1])
    winners = np.stack([E_test[..., :M].argmin(axis=2) for M in counts], axis=2)
    claimed, true = (np.take_along_axis(E, winners, axis=2).mean(axis=0) for E in (E_test, E_out))
    note = f" These are means over {trials} test sets; the left panel shows one." * (trials > 1)

    def draw(field: Axes, curve: Axes, M: int, K: int) -> str:
        size, count = sizes.index(K), counts.index(M)
        scores = np.column_stack([E_out[0, 0, :M], E_test[0, size, :M]])
        look.points(field, scores, look.GREY, ms=4, mew=0)
        look.here(field, scores[winners[0, size, count]])
        style.curves(curve, counts, claimed[[size]])
        curve.plot(counts, true[size], **style.TRUTH)
        look.here(curve, [M, claimed[size, count]])
        return (
            f"The best of {M:,} on a test set of {K} claims an error of "
            f"{claimed[size, count]:.1%}, and its true error is {true[size, count]:.1%}.{note}"
        )

    top = max(E_test[0].max(), E_out[0].max(), claimed.max(), true.max()) + 0.03
    return Figure(
        "Choosing a hypothesis on the test set",
        [
            Slider("M", "Hypotheses tried, M", counts, min(10, hypotheses), "{:,}"),
            Slider("K", "Test examples K", sizes, 50),
        ],
        [
            style.claim_panel(
                "Each hypothesis, and the winner", "error", (0, top),
                xformat=style.PERCENT, yformat=style.PERCENT,
            ),
            Panel(
                "The winner", "hypotheses tried, M", "error", (0.85, 1.2 * counts[-1]),
                (0, max(claimed.max(), true.max()) + 0.05), xlog=True, yformat=style.PERCENT,
                xticks=[M for M in (1, 10, 100, 1000) if counts[-1] >= M],
                legend=[*style.way_keys(["claimed error"]), style.truth_key()],
            ),
        ],
        draw,
        presets={
            "Try one": {"M": 1},
            "Try all": {"M": counts[-1]},
            "Try all, K = 200": {"M": counts[-1], "K": 200},
        },
    )  # fmt: skip
