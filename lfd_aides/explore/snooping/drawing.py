"""The figures of lesson 04, with one look for the wrong way, the right way and the truth."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._validation import Array, as_labels, as_matrix, require_count
from lfd_aides.checks import Mistake, call
from lfd_aides.explore.snooping import experiments
from lfd_aides.figures import Choice, Figure, Panel, Slider, look

_WAYS = {"all rows": "all rows", "training rows only": "training rows"}  # and their short names
# By way: wrong, right, and right with spare rows.
_STYLES = [(look.RED, "-"), (look.BLUE, "--"), (look.GREEN, "-.")]
_MARKERS = "X", "o", "^"
_TRUTH = look.INK, ":"
_TWO_WAYS_AND_TRUTH = [*_STYLES[:2], _TRUTH]
_SHADE = look.tint(look.ORANGE)
_PERCENT = "{x:.0%}"
_MOST_MARKERS = 300


def selection_leak(trials: int = 100, seed: int = 0) -> Figure:
    """1-NN on the best k of d columns of pure noise, with 50 rows and five folds."""
    _require_trials(trials)
    N, stops = 50, [round(d) for d in Slider.log_stops(100, 10_000)]
    widths = Slider("d", "Noise columns on offer, d", stops, 5000, "{:,}")
    counts = Slider("k", "Columns kept, k", [1, 3, 10, 30, 100], 100)
    ways = Choice("rows", "Choose them on", _WAYS)
    errors, kept, agreement = experiments.selection_leak(seed, trials, N, stops, counts.stops)
    results = {"all rows": errors[0], "training rows": errors[1], "true error": 0.5}
    claims = look.Curves(widths, results, by=[counts], styles=_TWO_WAYS_AND_TRUTH)

    def draw(columns: Axes, spread: Axes, curve: Axes, d: int, k: int, rows: str) -> str:
        way, width = ways.index(rows), widths.index(d)
        look.points(
            columns, agreement[kept[way, width, :k]], _STYLES[way][0], _MARKERS[way], ms=5.5
        )
        claimed = errors[way, :, counts.index(k), width]
        _histogram(spread, claimed, way, step=1 / N)
        spread.axvline(0.5, color=look.INK, ls=":", lw=1.5)
        claims.draw(curve, d, k, mark=[_WAYS[rows]])
        return (
            f"With the best {k} of {d:,} noise columns chosen on {rows}, cross-validation claims "
            f"a mean error of {claimed.mean():.1%} over {trials} trials, from {claimed.min():.0%} "
            f"to {claimed.max():.0%}. The true error is 50%."
        )

    def same_sign(ax: Axes) -> None:
        for side in -2, 2:
            look.polygon(ax, [(0, 0), (side, 0), (side, side), (0, side)], _SHADE)

    return Figure(
        "Choosing columns before cross-validation",
        [widths, counts, ways],
        [
            Panel(
                "Kept columns, one fold", "mean y·x, training rows", "mean y·x, hidden rows",
                (-0.8, 0.8), (-1.4, 1.4), backdrop=same_sign,
                legend=[look.area_key("same sign on both", _SHADE)],
            ),
            _histogram_panel(f"{trials} trials", legend=[look.key("true error", line=":")]),
            claims.panel(
                "Mean of the trials", "claimed error", xlabel="columns on offer, d",
                ylim=(-0.01, 0.6), yformat=_PERCENT,
            ),
        ],
        draw,
        presets={
            "The right way": {"rows": "training rows only"},
            "Nothing to choose": {"d": 100},
            "Nothing to choose, the right way": {"d": 100, "rows": "training rows only"},
            "One column": {"k": 1},
        },
    )  # fmt: skip


def pca_leak(trials: int = 300, seed: int = 0) -> Figure:
    """Least squares on k of 5 principal components, judged by leave-one-out on 40 rows."""
    _require_trials(trials)
    stops = Slider.linear_stops(1, 2, 0.05)
    stretches = Slider("stretch", "Stretch x₁, x₂ and x₃", stops, 1, "× {:.2f}")
    counts = Slider("k", "Components kept, k", range(1, 6), 3)
    ways = Choice("rows", "Fit PCA on", _WAYS)
    errors = [experiments.pca_errors(*experiments.pca_data(seed, trials, s)) for s in stops]
    E_cv, E_out = (np.stack(by_stretch, axis=-1) for by_stretch in zip(*errors, strict=True))
    ratios = {rows: experiments.ratio_of_means(E_cv[way], E_out) for way, rows in enumerate(_WAYS)}
    shares = look.Curves(stretches, {**ratios, "truth": 1}, by=[counts], styles=_TWO_WAYS_AND_TRUTH)

    def draw(cloud: Axes, curve: Axes, stretch: float, k: int, rows: str) -> str:
        way, stop = ways.index(rows), stretches.index(stretch)
        claimed, true = E_cv[way, :, k - 1, stop], E_out[:, k - 1, stop]
        _claims(cloud, claimed, true, way)
        shares.draw(curve, stretch, k, mark=[rows])
        return (
            f"With a stretch of {stretch:g} and {k} of 5 components found on {rows}, "
            f"cross-validation claims a mean error of {claimed.mean():.2f} where the truth is "
            f"{true.mean():.2f} (standard error {true.std() / trials**0.5:.1g}). The claim is too "
            f"good in {np.mean(claimed < true):.0%} of {trials:,} trials."
        )

    return Figure(
        "PCA before cross-validation",
        [stretches, counts, ways],
        [
            _squared_claims((0.22, 45), [0.3, 1, 3, 10, 30]),
            shares.panel(
                "Claim as a share of the truth", "mean claim ÷ mean truth",
                xlabel="stretch of x₁, x₂ and x₃ (times)", yformat=_PERCENT,
            ),
        ],
        draw,
        presets={
            "The right way": {"rows": "training rows only"},
            "Stretched": {"stretch": 2},
            "Stretched, keep two": {"stretch": 2, "k": 2},
            "Keep all five": {"k": 5},
            "Keep all five, the right way": {"k": 5, "rows": "training rows only"},
        },
    )  # fmt: skip


def scaling_leak(trials: int = 1500, seed: int = 0) -> Figure:
    """Ridge (λ = 1) after normalizing or whitening, with 30 training rows and 10 test rows."""
    _require_trials(trials)
    widths = Slider("d", "Columns d", range(1, 29), 28)
    transforms = Choice("transform", "Transform Φ", ["normalize", "whiten"])
    ways = Choice("rows", "Fit Φ on", ["training + test", "training only", "training + spare"])
    errors = experiments.scaling_leak(seed, trials, widths.stops[-1])
    ratios = dict(zip(ways.stops, np.moveaxis(errors[:, 0] / errors[:, 1], 0, 2), strict=True))
    shares = look.Curves(widths, {**ratios, "truth": 1}, by=[transforms], styles=[*_STYLES, _TRUTH])

    def draw(cloud: Axes, curve: Axes, d: int, transform: str, rows: str) -> str:
        way = ways.index(rows)
        claimed, true = errors[transforms.index(transform)][:, way, :, d - 1]
        _claims(cloud, claimed, true, way)
        ratio = shares.draw(curve, d, transform, mark=[rows])[way]
        return (
            f"With d = {d} and Φ = {transform}, fitted on {rows}, the median test error is "
            f"{np.median(claimed):.2f} and the median true error {np.median(true):.2f}. Over "
            f"{trials:,} trials, the claim averages {ratio:.0%} of the truth."
        )

    return Figure(
        "Normalizing or whitening before the split",
        [widths, transforms, ways],
        [
            _squared_claims((0.04, 150), [0.1, 1, 10, 100]),
            shares.panel(
                "Claim as a share of the truth", "mean of claimed ÷ true",
                xlabel="number of columns d", ylim=(0.6, 1.15), yformat=_PERCENT,
            ),
        ],
        draw,
        presets={
            "Normalize, the right way": {"rows": "training only"},
            "Whiten": {"transform": "whiten"},
            "Whiten 5 columns": {"transform": "whiten", "d": 5},
            "Whiten, the right way": {"transform": "whiten", "rows": "training only"},
            "Whiten with spare rows": {"transform": "whiten", "rows": "training + spare"},
        },
    )  # fmt: skip


def real_selection_leak(X: ArrayLike, y: ArrayLike, trials: int = 50, seed: int = 0) -> Figure:
    """1-NN on the best 20 columns of N rows drawn from real data, half labelled +1 and half −1."""
    _require_trials(trials)
    X, k, fresh = as_matrix(X), 20, 400
    y, rng = as_labels(y, len(X)), np.random.default_rng(seed)
    sizes = Slider("N", "Examples N", range(20, 221, 10), 40)
    ways = Choice("rows", "Choose columns on", _WAYS)
    draws = [experiments.real_selection(rng, X, y, sizes.stops, fresh, k) for _ in range(trials)]
    errors = np.stack(draws, axis=1)
    results = dict(zip([*_WAYS.values(), "true error"], errors, strict=True))
    claims = look.Curves(sizes, results, styles=_TWO_WAYS_AND_TRUTH)

    def draw(cloud: Axes, curve: Axes, N: int, rows: str) -> str:
        way, size = ways.index(rows), sizes.index(N)
        _claims(cloud, errors[way, :, size], errors[2, :, size], way)
        claims.draw(curve, N, mark=[_WAYS[rows]])
        claimed, true = errors[[way, 2], :, size].mean(axis=1)
        return (
            f"With {k} columns chosen on {rows} and N = {N}, cross-validation claims a mean error "
            f"of {claimed:.1%} over {trials} trials. On {fresh} fresh examples the final "
            f"hypothesis has a mean error of {true:.1%}."
        )

    return Figure(
        "Choosing columns of real data before cross-validation",
        [sizes, ways],
        [
            _claim_panel(f"{trials} trials", "error", (0, 0.7), xformat=_PERCENT, yformat=_PERCENT),
            claims.panel(
                "Mean of the trials", "error", xlabel="number of examples N", ylim=(0, 0.5),
                yformat=_PERCENT,
            ),
        ],
        draw,
        presets={"The right way": {"rows": "training rows only"}, "N = 220": {"N": 220}},
    )  # fmt: skip


def peeking(mistakes: ArrayLike, trials: int = 200, seed: int = 0) -> Figure:
    """Pick the best of the first M hypotheses on a test set of K examples. A tie goes to the first.

    `mistakes[m, n]` says whether hypothesis m gets example n wrong. The test set is the first K
    examples, and all but the first 200 measure the true error. Each later trial shuffles both the
    hypotheses and the examples.
    """
    _require_trials(trials)
    wrong, sizes = as_matrix(mistakes, "mistakes"), [25, 50, 100, 200]
    hypotheses, examples = wrong.shape
    if hypotheses < 2 or examples < 2 * sizes[-1] or np.any((wrong != 0) & (wrong != 1)):
        raise ValueError(
            "mistakes must hold True or False, with a row for each of at least 2 hypotheses and a "
            f"column for each of at least {2 * sizes[-1]} examples."
        )
    counts = sorted({min(round(M), hypotheses) for M in Slider.log_stops(1, 1000)})
    tried = Slider("M", "Hypotheses tried, M", counts, min(10, hypotheses), "{:,}")
    tested = Slider("K", "Test examples K", sizes, 50)
    E_test, E_out = experiments.contests(wrong, seed, trials, sizes)
    winners = np.stack([E_test[..., :M].argmin(axis=2) for M in counts], axis=2)
    claimed, true = (np.take_along_axis(E, winners, axis=2) for E in (E_test, E_out))
    results = {"claimed error": claimed, "true error": true}
    errors = look.Curves(tried, results, by=[tested], styles=[_STYLES[0], _TRUTH], log=True)
    note = f" These are means over {trials} test sets; the left panel shows one." * (trials > 1)

    def draw(field: Axes, curve: Axes, M: int, K: int) -> str:
        size, count = sizes.index(K), counts.index(M)
        scores = np.column_stack([E_out[0, 0, :M], E_test[0, size, :M]])
        look.points(field, scores, look.GREY, ms=4, mew=0)
        look.here(field, scores[winners[0, size, count]])
        claim, truth = errors.draw(curve, M, K, mark=["claimed error"])
        return (
            f"The best of {M:,} on a test set of {K} claims an error of {claim:.1%}, and its "
            f"true error is {truth:.1%}.{note}"
        )

    worst = np.mean([claimed, true], axis=1).max()
    top = max(E_test[0].max(), E_out[0].max(), worst) + 0.03
    return Figure(
        "Choosing a hypothesis on the test set",
        [tried, tested],
        [
            _claim_panel(
                "Each hypothesis, and the winner", "error", (0, top), xformat=_PERCENT,
                yformat=_PERCENT,
            ),
            errors.panel(
                "The winner", "error", xlabel="hypotheses tried, M", ylim=(0, worst + 0.05),
                yformat=_PERCENT,
            ),
        ],
        draw,
        presets={
            "Try one": {"M": 1},
            "Try all": {"M": counts[-1]},
            "Try all, K = 200": {"M": counts[-1], "K": 200},
        },
    )  # fmt: skip


def your_selection(predict_held: Callable[[Array, Array, Array, int], Any]) -> Figure:
    """`predict_held(X, y, held, k)` beside the wrong way, as 10 of 500 columns gain a signal."""
    trials, d, k, stops = 40, 500, 10, Slider.linear_stops(0, 1, 0.05)
    signals = Slider("signal", "Strength of the signal", stops, 0, "{:.2f} σ")
    yours, waiting = partial(call, predict_held, shape=(40,)), None
    try:
        errors = experiments.planted_signal(yours, trials, d, k, stops)
    except Mistake as mistake:
        errors, waiting = np.full((2, 1, len(stops)), np.nan), mistake
    results = {"all rows": errors[0], "your function": errors[1], "guessing": 0.5}
    claims = look.Curves(signals, results, styles=_TWO_WAYS_AND_TRUTH)

    def draw(spread: Axes, curve: Axes, signal: float) -> str:
        if waiting:
            raise waiting.with_traceback(None)
        claims.draw(curve, signal, mark=["your function"])
        leaky, own = errors[..., signals.index(signal)]
        _histogram(spread, own, 1, step=1 / 40)
        return (
            f"With a signal of {signal:.2f} σ in {k} of {d} columns, your function errs on "
            f"{own.mean():.1%} of the held-out rows over {trials} trials (standard error "
            f"{own.std() / trials**0.5:.1%}). Choosing the columns on all rows claims "
            f"{leaky.mean():.1%}."
        )

    return Figure(
        "Your function on noise, and on a signal",
        [signals],
        [
            _histogram_panel(f"Your function, {trials} trials"),
            claims.panel(
                "Mean of the trials", "claimed error", xlabel="strength of the signal (σ)",
                ylim=(-0.01, 0.65), yformat=_PERCENT,
            ),
        ],
        draw,
    )  # fmt: skip


def _require_trials(trials: int) -> None:
    require_count("trials", trials, 10_000, "trials allowed")


def _squared_claims(limits: tuple[float, float], ticks: list[float]) -> Panel:
    axes = {"xlog": True, "ylog": True, "xticks": ticks, "yticks": ticks}
    return _claim_panel("One marker for each trial", "squared error", limits, **axes)


def _claim_panel(title: str, measure: str, limits: tuple[float, float], **options: Any) -> Panel:
    """Claimed error against true error. What falls below the diagonal is too good to be true."""
    low, high = limits

    def backdrop(ax: Axes) -> None:
        look.polygon(ax, [(low, low), (high, low), (high, high)], _SHADE)
        ax.plot(limits, limits, color=look.INK, ls=":", lw=1.5)

    keys = [look.key("claim = truth", line=":"), look.area_key("claim too good", _SHADE)]
    labels = f"true {measure}", f"claimed {measure}"
    return Panel(title, *labels, limits, limits, legend=keys, backdrop=backdrop, **options)


def _claims(ax: Axes, claimed: Array, true: Array, way: int) -> None:
    """A marker for each of the first trials. One that is off the scale sits on the edge."""
    trials = np.clip(np.column_stack([true, claimed])[:_MOST_MARKERS], *ax.get_xlim())
    look.points(ax, trials, _STYLES[way][0], _MARKERS[way], ms=5, mew=0.3)


def _histogram_panel(title: str, **options: Any) -> Panel:
    return Panel(
        title, "claimed error", "trials (tallest bar = 1)", (-0.02, 0.86), (0, 1.05),
        xformat=_PERCENT, yticks=[0, 0.5, 1], **options,
    )  # fmt: skip


def _histogram(ax: Axes, errors: Array, way: int, step: float) -> None:
    """The errors are multiples of `step`, and each multiple gets a bar."""
    counts = np.bincount(np.rint(errors / step).astype(int))
    at = np.flatnonzero(counts)
    look.bars(ax, at * step, counts[at] / counts.max(), _STYLES[way][0], width=0.85 * step)
