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
_ONE_TRIAL = Panel("One trial", ylabel="error ÷ best E_out", ylog=True, yticks=[0.3, 1, 3, 10, 30])
_ALSO_RAN = "no penalty", "Rademacher"  # drawn, but left out of a contest's sentence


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
    return _contest("Choosing the order", errors, np.arange(21), "order {:g}", 7, one)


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
    picks, styles = _picks(errors), _styles(errors)
    table = _Regrets(E_out, picks | {baseline: np.full(E_out.shape[:2], fixed)})
    noises = Slider("noise", "Noise variance σ²", _NOISES, 1)
    shown = Slider("trial", "Trial on the left", range(1, len(E_out) + 1)[:10])

    def draw(curves: Axes, summary: Axes, noise: float, trial: int) -> str:
        at = trial - 1, noises.index(noise)
        for n, (name, (color, line, marker)) in enumerate(styles.items()):
            relative = np.minimum(errors[name][at] / E_out[at].min(), 1e4)
            curves.plot(models, relative, color=color, ls=line, lw=3 if name == "E_out" else 1.3)
            lowest = models[relative.argmin()], np.clip(relative.min(), 0.33, 45)
            # Later markers are smaller, so that all still show where several choose alike.
            look.points(curves, lowest, color, marker, ms=max(16 - 2 * n, 6))
        medians = table.draw(summary, at[1])
        rivals = [name for name in picks if name not in _ALSO_RAN] or list(picks)
        said = f"regret in {len(E_out):,} trials is {_listed({n: medians[n] for n in rivals})}"
        usual = (models[round(np.median(picks[name][:, at[1]]))] for name in rivals)
        named = ", ".join(model_name.format(float(f"{model:.2g}")) for model in usual)
        return f"At noise {noise:g}, the median {said}. Their median picks, in turn: {named}."

    keys = [look.key("E_out", marker="*", line="-", ms=12)]  # the table's rows name the rest
    one = replace(one, xlim=look.around(models, one.xlog), ylim=(0.3, 50), legend=keys)
    return Figure(title, [noises, shown], [one, table.panel()], draw)


def count_fits(trials: int, experiment: Experiment) -> Figure:
    """Methods choose the order with K fits of each. `experiment(rng, noises, K)` is one trial."""
    budgets = Slider("fits", "Fits K of each order", [2, 3, 5, 10])
    variances = np.array([0.02, 0.2, 1])
    noises = Slider("noise", "Noise variance σ²", variances)
    runs = Trials(lambda rng, fits: experiment(rng, variances, fits), budgets, trials=trials)
    E_out, picks, misses = runs.results["E_out"], _picks(runs.results), np.arange(-12, 13)
    table, shares = _Regrets(E_out, picks), {}
    for name, Q in picks.items():  # [trial, fits, noise]
        miss = np.clip(Q - E_out.argmin(axis=-1), -12, 12)
        shares[name] = np.mean(miss[..., None] == misses, axis=0)

    def draw(spread: Axes, summary: Axes, fits: int, noise: float) -> str:
        at, width = (budgets.index(fits), noises.index(noise)), 0.9 / len(picks)
        for n, (name, (color, _, _)) in enumerate(_styles(picks).items()):
            look.bars(spread, misses - 0.45 + (n + 0.5) * width, shares[name][at], color, width)
        said = _listed(table.draw(summary, *at))
        return f"With {fits} fits of each order, at noise {noise:g}, the median regret is {said}."

    labels = "How far off the choice is", "chosen order − best order", "share of trials"
    limits = (-13, 13), (0, 1.1 * np.max([*shares.values()]))
    ticks: dict[float, str] = {-12: "≤ −12", -6: "−6", 0: "0", 6: "6", 12: "≥ 12"}
    panels = [Panel(*labels, *limits, xticks=ticks, yformat="{x:.0%}"), table.panel()]
    presets = {"Five fits, noise 1": {"fits": 5, "noise": 1}}
    return Figure("What a fit buys", [budgets, noises], panels, draw, presets)


def choose_neighbors(
    credit: tuple[Array, Array], digits: tuple[Array, Array], experiment: Experiment
) -> Figure:
    """k-NN on 100 rows of each (X, ±1 labels). `experiment(rng, X, y, ks, N)` is one trial."""
    ks = Slider("k", "Neighbors k", range(1, 50, 2), 7)
    sources, N = Choice("data", "Data", ["credit", "digits"]), 100

    def trial(rng: Generator, data: str) -> Errors:
        X, y = credit if data == "credit" else digits
        rows = rng.permutation(len(X))[: N + 500]
        Z = Normalize().fit(X[rows[:N]]).transform(X[rows]) if data == "credit" else X[rows]
        return experiment(rng, Z, y[rows], np.array(ks.stops), N)

    errors = Trials(trial, sources, trials=40).results
    lines = [style[:2] for style in _styles(errors).values()]
    # Traced from the largest k, so that the curves open long, and only the smallest k wait.
    means = look.Curves(
        ks, errors, by=[sources], styles=lines, log=True, traced=True, start=49, legend=True
    )

    def draw(curves: Axes, k: int, data: str) -> str:
        found = dict(zip(errors, means.draw(curves, k, data), strict=True))
        E_out = found.pop("E_out")
        return f"On {data}, {k}-NN has an E_out of {E_out:.1%}. The estimates are {_listed(found)}."

    panel = means.panel("Mean of 40 training sets", "error", [0.62], yformat="{x:.0%}")
    presets: Any = {"digits, k = 1": {"data": "digits", "k": 1}}
    return Figure("Choosing the number of neighbors", [ks, sources], [panel], draw, presets)


class _Regrets:
    """The shares by which the E_out of each method's picks exceeds the best, as a table of bars."""

    def __init__(self, E_out: Array, picks: dict[str, Array]) -> None:
        chosen = [np.take_along_axis(E_out, pick[..., None], -1)[..., 0] for pick in picks.values()]
        regrets = np.array(chosen) / E_out.min(axis=-1) - 1  # [method, trial, settings…]
        spread = np.quantile(regrets, [0.1, 0.5, 0.9], axis=1)
        self._scores: Any = np.array([*spread, regrets.mean(axis=1)])
        self._styles = _styles(picks)

    def draw(self, ax: Axes, *setting: int) -> dict[str, float]:
        """Draw a row for each method, and return the medians."""
        scores = self._scores[:, :, *setting]
        # What lies beyond the ticks is drawn at the edge.
        low, median, high, mean = (np.c_[s.clip(0.005, 10), range(len(s))] for s in scores)
        look.segments(ax, low, high, color=look.FAINT, lw=9, solid_capstyle="butt")
        look.points(ax, mean, look.INK, "|", mec=look.INK, mew=2, ms=14, zorder=4)
        for row, (color, _, marker) in enumerate(self._styles.values()):
            look.points(ax, median[row], color, marker, ms=12)
            look.label(ax, (130, row), f"{scores[1, row]:,.0%}", ha="right")
        return dict(zip(self._styles, scores[1], strict=True))

    def panel(self) -> Panel:
        keys = [look.key("median", look.GREY, "o"), look.key("mean", marker="|", mew=2, ms=11)]
        keys.append(look.key("middle 80%", look.FAINT, line="-", lw=5))
        ticks = {0.01: "1%", 0.1: "10%", 1: "100%", 10: "≥ 1,000%"}
        rows: dict[float, str] = dict(enumerate(self._styles))
        frame = "All trials; medians at right", "regret", "", (0.003, 150), (len(rows) - 0.4, -0.6)
        return Panel(*frame, xlog=True, xticks=ticks, yticks=rows, legend=keys, width=1.25)


def _picks(errors: Errors) -> dict[str, Array]:
    """Return the model at which each method's estimate is lowest."""
    return {name: found.argmin(axis=-1) for name, found in errors.items() if name != "E_out"}


def _listed(shares: dict[str, Any]) -> str:
    """Return words such as "5.0% for VC and 4.1% for permutation"."""
    *others, last = (f"{share:.1%} for {name}" for name, share in shares.items())
    return f"{', '.join(others)} and {last}" if others else last


def _styles(names: Iterable[str]) -> dict[str, tuple[str, str, str]]:
    spare = cycle([(look.ORANGE, "--", "X"), (look.SKY, "-", "p"), (look.COLORS[7], ":", "<")])
    return {name: _STYLES.get(name) or next(spare) for name in names}
