"""The estimates compete at choosing a model, on problems whose E_out is known."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lfd_aides._display import Figure, Panel, Slider, log_stops, look
from lfd_aides._validation import Array
from lfd_aides.explore import _penalties_look as methods
from lfd_aides.explore import _penalties_trials as experiment
from lfd_aides.explore._penalties_trials import BUDGETS, LAMBDAS, ORDERS, Trials, chosen, regret

_NOISES = [noise for noise in log_stops(0.01, 10) if 0.02 <= noise <= 2]
_SHORT = {
    "E_in": "E_in", "leave-one-out": "LOO", "Rademacher": "Rad.", "permutation": "perm.", "VC": "VC"
}  # fmt: skip
_ROWS: dict[float, str] = dict(enumerate(_SHORT.values()))
# Later markers are smaller, so that all still show where several methods choose alike.
_SIZES = {"E_out": 9, "E_in": 8, "leave-one-out": 11, "Rademacher": 11, "permutation": 7, "VC": 6}
_SHOWN = 10
_HEIGHTS = (0.3, 20)
_REGRETS = (0.005, 10)  # what lies beyond is drawn at the edge
_REGRET_TICKS = {0.01: "1%", 0.1: "10%", 1: "100%", 10: "1,000%"}


def choose_order(trials: int = 2000, seed: int = 0) -> Figure:
    """Five estimates choose the order of a polynomial, 0 to 20, on 100 examples."""
    results = experiment.run(experiment.by_order, trials, seed)
    axes = {"xlabel": "order Q", "xlim": (-0.8, 20.8)}
    return _contest("Choosing the order", results, ORDERS, _NOISES, axes, "order {:g}".format)


def choose_lambda(trials: int = 2000, seed: int = 0) -> Figure:
    """Five estimates choose the weight decay for a polynomial of order 20, on 100 examples."""
    results = experiment.run(experiment.by_lambda, trials, seed)
    axes = {
        "xlabel": "weight decay λ", "xlim": (0.0006, 1700), "xlog": True,
        "xticks": [0.001, 0.1, 10, 1000],
    }  # fmt: skip
    noises = [noise for noise in _NOISES if noise >= 0.05]  # below, the penalties leave the panel
    return _contest("Choosing λ", results, LAMBDAS, noises, axes, "λ = {:,.4g}".format)


def count_fits(trials: int = 1000, seed: int = 0) -> Figure:
    """K-fold cross-validation against K − 1 shuffles: the same number of fits for each order."""
    rng = np.random.default_rng([seed, 1])
    results = experiment.run(lambda batch: experiment.by_budget(batch, rng), trials, seed)
    names = ("cross-validation", "permutation")
    edges = np.arange(-12.5, 13)
    regrets, misses = {}, {}
    for noise in _NOISES:
        E_out = results.E_out(noise)
        for fits in BUDGETS:
            for name, estimates in results.on_a_budget(fits, noise).items():
                regrets[noise, fits, name] = np.quantile(regret(E_out, estimates), [0.5, 0.9])
                miss = np.clip(estimates.argmin(axis=1) - E_out.argmin(axis=1), -12, 12)
                misses[noise, fits, name] = np.histogram(miss, edges)[0] / trials

    def draw(cost: Axes, spread: Axes, fits: int, noise: float) -> str:
        for name in names:
            marker = methods.STYLES[name][1]
            medians, tails = np.clip([regrets[noise, k, name] for k in BUDGETS], *_REGRETS).T
            methods.curve(cost, name, BUDGETS, medians, marker=marker, ms=6)
            methods.curve(cost, name, BUDGETS, tails, marker=marker, ms=6, mfc="white", ls="--")
            shares = misses[noise, fits, name]
            methods.curve(spread, name, edges[1:] - 0.5, shares, marker=marker, ms=4.5)
        methods.cursor(cost, fits)
        folds, shuffles = (regrets[noise, fits, name] for name in names)
        return (
            f"With {fits} fits of each order, {fits}-fold cross-validation has a median regret of "
            f"{folds[0]:,.1%}, and stays under {folds[1]:,.0%} in 9 of 10 trials. The penalty from "
            f"{fits - 1} shuffle{'s' * (fits > 2)} has {shuffles[0]:,.1%} and {shuffles[1]:,.0%}."
        )

    keys = [methods.key(name) for name in names]
    return Figure(
        "What a fit buys",
        [Slider("fits", "Fits of each order", BUDGETS, 5), _noise_slider(_NOISES)],
        [
            Panel(
                "Regret for the price", "fits of each order", "regret", (1.7, 120), (0.01, 15),
                xlog=True, ylog=True, xticks=BUDGETS, yticks=_REGRET_TICKS,
                legend=[
                    look.key("median", look.GREY, "o", "-", lw=1.5),
                    look.key("9 in 10 are below", look.GREY, "o", "--", lw=1.5, mfc="white"),
                ],
            ),
            Panel(
                "How far off the choice is", "chosen order − best order", "share of trials",
                (-13, 13), (-0.01, 1.05 * max(share.max() for share in misses.values())),
                xticks={-12: "≤ −12", -6: "−6", 0: "0", 6: "6", 12: "≥ 12"}, yformat="{x:.0%}",
                legend=keys,
            ),
        ],
        draw,
        presets={
            "Two fits": {"fits": 2},
            "Leave-one-out": {"fits": 100},
            "Little noise": {"noise": 0.02},
        },
    )  # fmt: skip


def _contest(
    title: str,
    results: Trials,
    candidates: Array,
    noises: Sequence[float],
    axes: Mapping[str, Any],
    write: Callable[[float], str],
) -> Figure:
    trials = len(results.E_out(1))
    scores = {noise: _scores(results, noise) for noise in noises}
    shown = results.first(_SHOWN)

    def draw(one: Axes, regrets: Axes, claims: Axes, noise: float, trial: int) -> str:
        curves = {"E_out": shown.E_out(noise), **shown.estimates(noise)}
        best = curves["E_out"][trial - 1].min()
        picks = {}
        for name, errors in curves.items():
            relative = np.minimum(errors[trial - 1] / best, 1e4)
            picks[name] = candidates[relative.argmin()]
            methods.curve(one, name, candidates, relative)
            lowest = np.clip(relative.min(), _HEIGHTS[0] * 1.08, _HEIGHTS[1] / 1.08)
            methods.mark(one, name, [picks[name], lowest], _SIZES[name])
        quantiles = np.array([scores[noise][name] for name in _SHORT])
        _intervals(regrets, np.clip(quantiles[:, 0], *_REGRETS))
        _intervals(claims, np.clip(quantiles[:, 1], 0.1, 10))
        medians = ", ".join(f"{name} {score[0][1]:.1%}" for name, score in scores[noise].items())
        return (
            f"At noise {noise:g}, the median regret in {trials:,} trials is: {medians}. At its "
            f"choice, permutation claims a median {scores[noise]['permutation'][1][1]:.2f} times "
            f"E_out, and VC {scores[noise]['VC'][1][1]:.2f}. In trial {trial}, "
            f"{write(picks['E_out'])} is best and permutation picks {write(picks['permutation'])}."
        )

    spread = [
        look.key("median", look.GREY, "o"),
        look.key("middle 80%", look.FAINT, line="-", lw=5),
    ]
    return Figure(
        title,
        [
            _noise_slider(noises),
            Slider("trial", "Trial on the left", range(1, min(trials, _SHOWN) + 1)),
        ],
        [
            Panel(
                "One trial", ylabel="error ÷ best E_out", ylog=True, yticks=[0.5, 1, 2, 5, 10],
                ylim=_HEIGHTS, **axes,
                legend=[methods.key("E_out"), *(methods.key(*names) for names in _SHORT.items())],
            ),
            Panel(
                "How good a choice?", "regret", "", (0.0038, 14), (4.6, -0.6), xlog=True,
                xticks=_REGRET_TICKS, yticks=_ROWS, legend=spread,
            ),
            Panel(
                "How true a number?", "estimate ÷ E_out", "", (0.08, 12), (4.6, -0.6), xlog=True,
                xticks=[0.1, 0.3, 1, 3, 10], yticks=_ROWS,
                legend=spread, backdrop=lambda ax: ax.axvline(1, color=look.INK, lw=1),
            ),
        ],
        draw,
        presets={"Little noise": {"noise": noises[0]}, "Much noise": {"noise": noises[-1]}},
    )  # fmt: skip


def _scores(results: Trials, noise: float) -> dict[str, Array]:
    """For each method, three quantiles of its regret, and of its estimate over its E_out."""
    E_out = results.E_out(noise)
    return {
        name: np.quantile(
            [regret(E_out, estimates), estimates.min(axis=1) / chosen(E_out, estimates)],
            [0.1, 0.5, 0.9],
            axis=1,
        ).T
        for name, estimates in results.estimates(noise).items()
    }


def _intervals(ax: Axes, quantiles: Array) -> None:
    """A bar and its median for each method. The bars are one artist, which paints faster."""
    low, medians, high = (np.column_stack([values, list(_ROWS)]) for values in quantiles.T)
    look.segments(ax, low, high, color=look.FAINT, lw=7, solid_capstyle="butt")
    for method, median in zip(_SHORT, medians, strict=True):
        methods.mark(ax, method, median, 10)


def _noise_slider(noises: Sequence[float]) -> Slider:
    return Slider("noise", "Noise variance σ²", noises, 1, "{:g}")
