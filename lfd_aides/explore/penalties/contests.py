"""Figures in which estimates of E_out compete to choose a model."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.polynomial.legendre import legvander
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.figures import Choice, Figure, Panel, Slider, Trials, look
from lfd_aides.penalties import vc_factor
from lfd_aides.preprocessing import Normalize

Errors = dict[str, Array]  # "E_out" and each method's estimate of it; the last axis is the model
Experiment = Callable[..., Errors]

_STYLES = {  # color, line and marker
    "E_out": (look.INK, "-", "*"),
    "no penalty": (look.GREY, ":", "v"),
    "leave-one-out": (look.BLUE, "-", "o"),
    "cross-validation": (look.BLUE, "-", "o"),
    "Rademacher": (look.GREEN, "--", "^"),
    "permutation": (look.RED, "-", "s"),
    "VC": (look.PURPLE, "-.", "D"),
}
_NOISES = np.array([0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2])
_REGRETS = (0.005, 10)  # what lies beyond is drawn at the edge
_TICKS = {0.01: "1%", 0.1: "10%", 1: "100%", 10: "≥ 1,000%"}
_ONE_TRIAL = Panel("One trial", ylabel="error ÷ best E_out", ylog=True, yticks=[0.3, 1, 3, 10, 30])


def _order_trial(rng: Generator, noises: Array) -> Errors:
    """Return the errors of orders 0 to 20 on a random polynomial target, by [noise, order]."""
    N, q = 100, np.arange(31)
    scale = np.sqrt(2 * q + 1)
    Z = legvander(rng.uniform(-1, 1, N), 30) * scale
    w_f = rng.normal(size=31) / scale * (q <= rng.integers(31))
    w_f /= np.linalg.norm(w_f)
    y = Z @ w_f + np.outer(np.sqrt(noises), rng.normal(size=N))
    U, R = np.linalg.qr(Z[:, :21])  # order Q projects y on the first Q + 1 columns of U
    w = ((y @ U)[:, None] * np.tri(21)) @ np.linalg.inv(R).T
    e, H_nn = w @ Z[:, :21].T - y[:, None], np.cumsum(U.T**2, axis=0)
    E_in, s2, Q = np.mean(e**2, axis=2), y.var(axis=1, keepdims=True), q[:21]
    return {
        "E_out": np.sum((w - w_f[:21]) ** 2, axis=2) + np.sum(w_f[21:] ** 2) + noises[:, None],
        "no penalty": E_in,
        "leave-one-out": np.mean((e / (1 - H_nn)) ** 2, axis=2),
        "Rademacher": E_in + 2 * s2 * (Q + 1) / N,
        "permutation": E_in + 2 * s2 * Q / (N - 1),
        "VC": E_in * vc_factor(N, Q + 1),
    }


def choose_order(
    trials: int = 2000, seed: int = 0, experiment: Experiment = _order_trial
) -> Figure:
    """Methods choose a polynomial's order, 0 to 20. `experiment(rng, noises)` is one trial."""
    errors = Trials(lambda rng: experiment(rng, _NOISES), trials=trials, seed=seed).results
    one = replace(_ONE_TRIAL, xlabel="order Q", xticks=range(0, 21, 5))
    return _contest("Choosing the order", errors, np.arange(21), "order {}", 7, one)


def choose_lambda(trials: int, experiment: Experiment) -> Figure:
    """Methods choose the weight decay. `experiment(rng, noises, lams)` is one trial."""
    lams = np.logspace(-3, 3, 19)
    errors = Trials(lambda rng: experiment(rng, _NOISES, lams), trials=trials).results
    one = replace(_ONE_TRIAL, xlabel="weight decay λ", xlog=True, xticks=[*lams[::6]])
    return _contest("Choosing λ", errors, lams, "λ = {:,.4g}", 12, one)


def _contest(
    title: str, errors: Errors, models: Array, model_name: str, fixed: int, one: Panel
) -> Figure:
    """One trial's errors, by [trial, noise, model], beside the regrets of all the trials.

    The baseline always picks `models[fixed]`.
    """
    E_out, baseline = errors["E_out"], f"always {model_name.format(models[fixed])}"
    picks = _picks(errors) | {baseline: np.full(E_out.shape[:2], fixed)}
    regrets = np.array([_regret(E_out, pick) for pick in picks.values()])
    scores = np.array([*np.quantile(regrets, [0.1, 0.5, 0.9], axis=1), regrets.mean(axis=1)])
    styles = _styles(errors) | {baseline: (look.INK, "", "h")}
    noises = Slider("noise", "Noise variance σ²", _NOISES, 1)
    shown = Slider("trial", "Trial on the left", range(1, len(E_out) + 1)[:10])

    def draw(curves: Axes, summary: Axes, noise: float, trial: int) -> str:
        at, said = (trial - 1, noises.index(noise)), []
        for n, name in enumerate(errors):
            color, line, marker = styles[name]
            relative = np.minimum(errors[name][at] / E_out[at].min(), 1e4)
            width = 2.6 if name == "E_out" else 1.5
            curves.plot(models, relative, color=color, ls=line, lw=width)
            lowest = models[relative.argmin()], np.clip(relative.min(), 0.33, 45)
            # Later markers are smaller, so that all still show where several choose alike.
            look.points(curves, lowest, color, marker, ms=max(14 - 1.7 * n, 6))
        for row, name in enumerate(picks):
            low, median, high, mean = ((r, row) for r in scores[:, row, at[1]].clip(*_REGRETS))
            look.segments(summary, low, high, color=look.FAINT, lw=7, solid_capstyle="butt")
            look.points(summary, median, styles[name][0], styles[name][2], ms=10)
            look.points(summary, mean, look.INK, "|", mec=look.INK, mew=2, ms=14, zorder=4)
            said.append(f"{name} {scores[1, row, at[1]]:.1%}")
        return (
            f"At noise {noise:g}, the median regret in {len(E_out):,} trials is: {', '.join(said)}."
            f" In trial {trial}, {model_name.format(models[E_out[at].argmin()])} is best."
        )

    one = replace(one, xlim=look.around(models, one.xlog), ylim=(0.3, 50), legend=_keys(errors))
    keys = [look.key("median", look.GREY, "o"), look.key("mean", marker="|", mew=2, ms=11)]
    keys.append(look.key("middle 80%", look.FAINT, line="-", lw=5))
    summary = _rows("All the trials", "regret", (0.0038, 25), picks, keys, xlog=True, xticks=_TICKS)
    presets = {f"Noise {noise}": {"noise": noise} for noise in (0.02, 0.05, 0.3, 2)}
    return Figure(title, [noises, shown], [one, summary], draw, presets)


def count_fits(trials: int, experiment: Experiment) -> Figure:
    """Methods choose the order with K fits of each. `experiment(rng, noises, K)` is one trial."""
    budgets = Slider("fits", "Fits K of each order", [2, 3, 5, 10])
    variances = np.array([0.02, 0.2, 1])
    noises = Slider("noise", "Noise variance σ²", variances)
    runs = Trials(lambda rng, fits: experiment(rng, variances, fits), budgets, trials=trials)
    E_out, picks, misses = runs.results["E_out"], _picks(runs.results), range(-12, 13)
    medians, shares = {}, {}
    for name, Q in picks.items():  # [trial, fits, noise]
        medians[name] = np.median(_regret(E_out, Q), axis=0)
        miss = np.clip(Q - E_out.argmin(axis=-1), -12, 12)
        shares[name] = np.mean(miss[..., None] == misses, axis=0)
    price = _traced(budgets, {name: m.T.clip(*_REGRETS) for name, m in medians.items()}, noises)

    def draw(cost: Axes, spread: Axes, fits: int, noise: float) -> str:
        price.draw(cost, fits, noise)
        at = budgets.index(fits), noises.index(noise)
        for name, (color, _, marker) in _styles(picks).items():
            spread.plot(misses, shares[name][at], color=color, marker=marker, ms=4, lw=1.5)
        said = ", ".join(f"{name} {median[at]:.1%}" for name, median in medians.items())
        return (
            f"With {fits} fits of each order, at noise {noise:g}, the median regret in {trials:,} "
            f"trials is: {said}."
        )

    cost = price.panel("Regret for the price", "median regret", _REGRETS, ylog=True, yticks=_TICKS)
    labels = "How far off the choice is", "chosen order − best order", "share of trials"
    limits = (-13, 13), look.around([*shares.values()])
    ticks: dict[float, str] = {-12: "≤ −12", -6: "−6", 0: "0", 6: "6", 12: "≥ 12"}
    spread = Panel(*labels, *limits, xticks=ticks, yformat="{x:.0%}", legend=_keys(picks))
    presets = {"Ten fits": {"fits": 10}, "Five fits, noise 1": {"fits": 5, "noise": 1}}
    return Figure("What a fit buys", [budgets, noises], [cost, spread], draw, presets)


def choose_neighbors(
    credit: tuple[Array, Array], digits: tuple[Array, Array], experiment: Experiment
) -> Figure:
    """k-NN on 100 rows of each (X, ±1 labels). `experiment(rng, X, y, ks, N)` is one trial."""
    ks = Slider("k", "Neighbors k", range(1, 50, 2), 49)
    sources, N = Choice("data", "Data", ["credit", "digits"]), 100

    def trial(rng: Generator, data: str) -> Errors:
        X, y = credit if data == "credit" else digits
        rows = rng.permutation(len(X))[: N + 500]
        Z = Normalize().fit(X[rows[:N]]).transform(X[rows]) if data == "credit" else X[rows]
        return experiment(rng, Z, y[rows], np.array(ks.stops), N)

    errors = Trials(trial, sources, trials=40).results
    means, picks = _traced(ks, errors, sources), _picks(errors)
    outcomes = np.array([_chosen(errors["E_out"], pick).mean(axis=0) for pick in picks.values()])

    def draw(curves: Axes, at_k: Axes, k: int, data: str) -> str:
        found = dict(zip(errors, means.draw(curves, k, data), strict=True))
        for row, (name, (color, _, _)) in enumerate(_styles(picks).items()):
            look.bars(at_k, row, found[name], color, horizontal=True)
        at_k.axvline(found["E_out"], color=look.INK, lw=2.6, zorder=3)
        said = ", ".join(f"{name} {found[name]:.1%}" for name in picks)
        chosen = ", ".join(f"{E_out:.1%}" for E_out in outcomes[:, sources.index(data)])
        return (
            f"On {data}, {k}-NN has E_out {found['E_out']:.1%}. The estimates are: {said}. When "
            f"each chooses its own k, E_out is {chosen}, in that order."
        )

    share, keys = "share misclassified", [look.key("E_out", line="-", lw=2.6)]
    curves = means.panel("Mean of 40 training sets", share, including=[0.62], yformat="{x:.0%}")
    at_k = _rows("The estimates at this k", share, (0, 0.65), picks, keys, xformat="{x:.0%}")
    presets: Any = {"k = 1": {"k": 1}, "digits, k = 1": {"data": "digits", "k": 1}}
    return Figure("Choosing the number of neighbors", [ks, sources], [curves, at_k], draw, presets)


def _picks(errors: Errors) -> dict[str, Array]:
    """Return the model at which each method's estimate is lowest."""
    return {name: found.argmin(axis=-1) for name, found in errors.items() if name != "E_out"}


def _chosen(E_out: Array, pick: Array) -> Array:
    return np.take_along_axis(E_out, pick[..., None], axis=-1)[..., 0]


def _regret(E_out: Array, pick: Array) -> Array:
    """Return the share by which the chosen model's E_out exceeds the best one's."""
    return _chosen(E_out, pick) / E_out.min(axis=-1) - 1


def _styles(names: Iterable[str]) -> dict[str, tuple[str, str, str]]:
    spare = cycle([(look.ORANGE, "--", "X"), (look.SKY, "-", "p"), (look.COLORS[7], ":", "<")])
    return {name: _STYLES.get(name) or next(spare) for name in names}


def _keys(names: Iterable[str]) -> list[Any]:
    styles = _styles(names).items()
    return [look.key(name, color, marker, line) for name, (color, line, marker) in styles]


def _traced(along: Slider, results: Errors, by: Slider | Choice) -> look.Curves:
    styles = [style[:2] for style in _styles(results).values()]
    return look.Curves(along, results, by=[by], styles=styles, traced=True)


def _rows(title: str, xlabel: str, xlim: Any, names: Errors, keys: Any, **axis: Any) -> Panel:
    """Return a panel with a row for each name, from the top down."""
    rows: dict[float, str] = dict(enumerate(names))
    return Panel(title, xlabel, "", xlim, (len(rows) - 0.4, -0.6), yticks=rows, legend=keys, **axis)
