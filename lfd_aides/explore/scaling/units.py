"""Learners under a change of unit, on real tables and on a made-up one."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator
from numpy.typing import ArrayLike

from lfd_aides import datasets
from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.explore._batch import lead
from lfd_aides.explore._table import Table
from lfd_aides.figures import Choice, Figure, Panel, Slider, Trials, look

Function = Callable[..., Any]
Names = Sequence[str] | None

_PENGUINS = ["bill length (mm)", "bill depth (mm)", "flipper length (mm)", "body mass (g)"]


def three_learners(
    X: ArrayLike, y: ArrayLike, learners: Mapping[str, Function], names: Names = None
) -> Figure:
    """Each `learner(X, y, queries)` on two centered columns, as the second's unit changes.

    A learner gets the two classes as +1 and −1, and returns a score for each query.
    """
    table, learners = _table(X, y, names, d=2), dict(learners)
    rows, (signs, _), (across, up) = table.X, table.signs(), table.names
    units, setting = _unit_slider(table, 0.01, 1000)
    grid = look.grid(table.limits[0], table.limits[1], 48)

    @cache
    def scores(name: str, unit: float) -> list[Array]:
        Z = (np.vstack([rows, grid]) - rows.mean(axis=0)) / [1, unit]
        score = call(learners[name], Z[: len(rows)], -signs, Z, shape=(len(Z),))
        return np.split(score, [len(rows)])

    def draw(*axes: Axes, unit: float) -> str:
        counts = []
        for ax, name in zip(axes, learners, strict=True):
            on_examples, on_grid = scores(name, unit)
            changed = (on_examples > 0) != (scores(name, 1.0)[0] > 0)
            look.regions(ax, grid, on_grid)
            look.classes(ax, rows, signs, [-1, 1], ms=5.5)
            look.rings(ax, rows[changed], ms=9)
            counts.append(f"{name}: {changed.sum()}.")
        _name_classes(axes[0], table)
        return f"{setting(unit)}, this many decisions change (ringed). {' '.join(counts)}"

    panels = [Panel(name, across, up, *table.limits) for name in learners]
    presets = {"A small unit": {"unit": 0.01}}
    return Figure("Learners under a change of unit", [units], panels, draw, presets)


def penguin_units(X: ArrayLike, y: ArrayLike, experiment: Function, names: Names = None) -> Figure:
    """The error as the last column's unit changes. The picture shows the first and last columns.

    `experiment(rng, X, y, unit, normalize)` returns True for each row that it gets wrong.
    """
    table = _table(X, y, names)
    if not 2 <= len(table.classes) <= len(look.COLORS):
        raise ValueError(f"This figure needs 2 to 10 classes, and y has {len(table.classes)}.")
    (units, setting), (across, *_, up) = _unit_slider(table, 1, 1000), table.names
    scaling, shown = Choice("inputs", "Inputs", ["raw", "normalized"]), table.X[:, [0, -1]]

    def wrong(rng: Generator, unit: float, inputs: str) -> Array:
        return call(experiment, rng, table.X, table.y, unit, inputs != "raw", shape=table.y.shape)

    runs = Trials(wrong, units, scaling, trials=4)
    blind, commonest = min((np.mean(table.y != label), str(label)) for label in table.classes)
    results = {"neighbors": runs.results["wrong"].mean(axis=-1), f"always say {commonest}": blind}
    errors = look.Curves(units, results, by=[scaling], traced=True)

    def draw(examples: Axes, bars: Axes, curve: Axes, unit: float, inputs: str) -> str:
        look.classes(examples, shown, table.y, table.classes, ms=5)
        look.rings(examples, shown[runs.at(unit, inputs)["wrong"].mean(axis=0) > 0.5], ms=8, mew=1)
        _name_classes(examples, table)
        Z = np.column_stack([table.X[:, :-1], table.X[:, -1] / unit])
        variances = (Z if inputs == "raw" else Z / Z.std(axis=0)).var(axis=0)
        shares = variances / variances.sum()
        look.bars(bars, [*ticks], [1] * len(ticks), look.tint(look.GREY), horizontal=True)
        look.bars(bars, [*ticks], shares[[*ticks]], look.INK, horizontal=True)
        error, _ = errors.draw(curve, unit, inputs)
        share = f"That column supplies {shares[-1]:.2%} of the mean squared distance."
        return f"{setting(unit)}, the error on {inputs} inputs is {error:.1%}. {share}"

    last = list(enumerate(table.names))[-6:]  # there is room for no more bars
    ticks: Any = {column: name.split(" (")[0].replace(" ", "\n") for column, name in last}
    room = (0, 1.05), (last[0][0] - 0.6, last[-1][0] + 0.6)
    panels = [
        Panel("Mistakes are ringed", across, up, table.limits[0], table.limits[-1], width=1.2),
        Panel("Distance", "share", "", *room, yticks=ticks, xticks={1: "100%"}, width=0.6),
        errors.panel("Error", "", [0], xlabel=f"unit of {up}", yformat="{x:.0%}"),
    ]
    presets = {"Normalized": {"inputs": "normalized"}}
    return Figure("The error under a change of unit", [units, scaling], panels, draw, presets)


def irrelevant_feature(trials: int, experiment: Function) -> Figure:
    """1-NN's regions and its mean error, as x₂ is magnified.

    `experiment(rng, N, factor)` returns N rows of (z₁, z₂), their labels ±1, and E_out.
    """
    factors = Slider("factor", "Magnify x₂", range(1, 26), 1, "× {}")
    sizes = Slider("N", "Examples N", [10, 20, 40, 80], 20)
    runs = Trials(lambda rng, factor, N: experiment(rng, N, factor), factors, sizes, trials=trials)
    (E_out,) = runs.results.values()
    results = {"1-NN": E_out, "at × 1": E_out.mean(axis=0)[:, :1], "tossing a coin": 0.5}
    errors = look.Curves(factors, results, by=[sizes], traced=True, log=False)
    recorded, seen = (list(map(look.around, runs.first(n, 80)[0].T)) for n in (1, 25))
    grid = look.grid(recorded[0], recorded[1], 70)

    def draw(plane: Axes, view: Axes, curve: Axes, factor: int, N: int) -> str:
        (X, _), (Z, y) = runs.first(1, N), runs.first(factor, N)
        stretch = (Z.std(axis=0) + 1e-12) / (X.std(axis=0) + 1e-12)
        score = lead((grid - X[0]) * stretch + Z[0], Z[y > 0], Z[y <= 0])
        look.regions(plane, grid, score)
        for truth in grid.T[np.all((X.T > 0) == (y > 0), axis=1)][:1]:  # if f is a column's sign
            look.shade(plane, grid, -score * truth, look.tint(look.INK, 0.55))
        look.classes(plane, X, y > 0, [True, False], ms=8)
        look.classes(view, Z, y > 0, [True, False], ms=8)
        error, raw, _ = errors.draw(curve, factor, N)
        found = f"{error:.1%}" + f", against {raw:.1%} at × 1" * (factor > 1)
        return f"With N = {N} and x₂ × {factor}, the mean E_out of {trials} data sets is {found}."

    ticks = {tick: f"{100 * tick:g}%" for tick in (0.002, 0.005, 0.02, 0.05, 0.2, 0.5)}
    panels = [
        Panel("1-NN is wrong in the grey", "x₁", "x₂", *recorded, width=1.15),
        Panel("What 1-NN sees", "x₁", "x₂, magnified", *seen, xticks=[], yticks=[], equal=True),
        errors.panel("", "E_out (log scale)", [0.002], ylog=True, yticks=ticks),
    ]
    presets = {"× 25, N = 80": {"factor": 25, "N": 80}}
    return Figure("Magnifying a quiet column", [factors, sizes], panels, draw, presets)


def credit_units(X: ArrayLike, y: ArrayLike, experiment: Function, names: Names = None) -> Figure:
    """Decisions on two columns, as the second is multiplied by a factor.

    `experiment(rng, X, y, factor)` gets the two classes as +1 and −1. It returns the numbers of
    the rows that it decides on, the same at every factor, and its decision for each.
    """
    table = _table(X, y, names, d=2)
    (signs, classes), (across, up) = table.signs(), table.names
    factors = Slider("factor", f"Multiply {up} by", _stops(table.X, 0.001, 1000, -1), 1, "{:,g}")

    def trial(rng: Generator, factor: float) -> tuple[Array, dict[str, Array]]:
        new, decisions = experiment(rng, table.X.copy(), signs.copy(), factor)
        return table.X[new], {"decisions": decisions, "wrong": decisions != signs[new]}

    runs = Trials(trial, factors, trials=10)
    decisions, shown = runs.results["decisions"], runs.first(1)[0][:300]
    changed = decisions != decisions[:, [factors.index(1)]]
    results = {"changed": changed.mean(axis=2), "wrong": runs.results["wrong"].mean(axis=2)}
    blind, usual = min((np.mean(signs != 1), classes[0]), (np.mean(signs != -1), classes[1]))
    shares = look.Curves(factors, results | {f"wrong if all judged {usual}": blind}, traced=True)

    def draw(people: Axes, curve: Axes, factor: float) -> str:
        look.classes(people, shown, decisions[0, factors.index(factor), :300], [1, -1], ms=5)
        look.rings(people, shown[changed[0, factors.index(factor), :300]], ms=9)
        share, error, _ = shares.draw(curve, factor)
        against = f", against {shares.at(1)['wrong'][0]:.1%} at × 1" * (factor != 1)
        errors = f"The error is {error:.1%}{against}."
        return f"With {up} multiplied by {factor:,g}, {share:.1%} of decisions change. {errors}"

    keys = [*look.class_keys([f"judged {name}" for name in classes]), look.ring_key("changed")]
    long_tail = bool(shown[:, 1].max() > 30 * shown[:, 1].min() > 0)
    ylabel = up + " (log scale)" * long_tail
    panels = [
        Panel(f"{len(shown)} of the decisions", across, ylabel, ylog=long_tail, legend=keys),
        shares.panel("Mean of 10 runs", "share of decisions", [0.6], yformat="{x:.0%}"),
    ]
    presets = {"× 0.001": {"factor": 0.001}}
    return Figure("Decisions under a change of unit", [factors], panels, draw, presets)


def _table(X: ArrayLike, y: ArrayLike, names: Names, d: int | None = None) -> Table:
    """Return the table. The lesson's own columns keep their names even as a bare array."""
    table = Table(X, y, names, d)
    penguins, credit = datasets.load_penguins()[0], datasets.load_credit(["age", "income"])[0]
    ours = [(penguins, _PENGUINS), (credit, ["age (years)", "income"])]
    for known, known_names in [*ours, (penguins[:, [2, 0]], _PENGUINS[2::-2])]:
        if names is None and set(map(tuple, table.X)) <= set(map(tuple, known)):
            table.names = known_names
    for column in np.flatnonzero(np.ptp(table.X, axis=0) == 0):
        raise ValueError(f"The column {table.names[column]} never varies. Give columns that do.")
    return table


def _stops(X: Array, low: float, high: float, sign: int = 1) -> list[float]:
    """Return units (factors, if `sign` is −1) either side of where the last column rules."""
    power = sign * round(np.log10(X[:, -1].var() / X[:, :-1].var(axis=0).sum()) / 2)
    low, high = min(low, 10.0 ** (power - 2)), max(high, 10.0 ** (power + 1))
    return Slider.log_stops(low, high, 10 if high <= 1000 * low else 5)


def _unit_slider(table: Table, low: float, high: float) -> tuple[Slider, Function]:
    """Return a slider for the last column's unit, and what puts one of its stops into words."""
    found = re.fullmatch(r"(.+) \((.+)\)", table.names[-1])  # such as "mass (g)"
    quantity, recorded = found.groups() if found else (table.names[-1], "× the recorded one")
    stops = _stops(table.X, low, high)
    units = Slider("unit", f"Unit of {quantity}", stops, 1, lambda u: f"{u:,g} {recorded}")
    return units, lambda unit: f"With {quantity} in units of {unit:,g} {recorded}"


def _name_classes(ax: Axes, table: Table) -> None:
    """Name each class in a clear spot near it, in a picture of the first and last columns."""
    shown = ax.transLimits.transform(table.X[:, [0, -1]])
    spots = look.grid((0.18, 0.82), (0.04, 0.88), 9)
    crowd = (np.abs(spots[:, None] + [0, 0.06] - shown) < [0.2, 0.05]).all(axis=2).sum(axis=1)
    middles = (shown[table.y == label].mean(axis=0) for label in table.classes)
    places = spots[[np.argmin(np.hypot(*(spots - middle).T) + crowd / 8) for middle in middles]]
    names = [str(label) for label in table.classes]
    look.tags(ax, ax.transLimits.inverted().transform(places), names, look.COLORS)
