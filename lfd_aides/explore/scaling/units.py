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
_PERCENT = "{x:.0%}"


def three_learners(
    X: ArrayLike, y: ArrayLike, learners: Mapping[str, Function], names: Names = None
) -> Figure:
    """Each `learner(X, y, queries)` on two centered columns, as the second's unit changes.

    A learner gets the two classes as +1 and −1, and returns a score for each query.
    """
    table, learners = _table(X, y, names, d=2), dict(learners)
    rows, (signs, classes), (across, up) = table.X, table.signs(), table.names
    units, quantity = _unit_slider(table, 0.01, 1000)
    grid = look.grid(table.limits[0], table.limits[1], 48)

    @cache
    def scores(name: str, unit: float) -> list[Array]:
        Z = (np.vstack([rows, grid]) - rows.mean(axis=0)) / [1, unit]
        score = call(learners[name], Z[: len(rows)], -signs, Z, shape=(len(Z),))
        return np.split(score, [len(rows)])

    def draw(*axes: Axes, unit: float) -> str:
        changes = []
        for ax, name in zip(axes, learners, strict=True):
            on_examples, on_grid = scores(name, unit)
            look.regions(ax, grid, on_grid)
            look.classes(ax, rows, signs, [-1, 1], ms=5.5)
            changed = (on_examples > 0) != (scores(name, 1.0)[0] > 0)
            look.rings(ax, rows[changed], ms=9)
            changes.append(f"{name}: {changed.sum()}")
        return (
            f"With {quantity} in units of {units.texts[units.index(unit)]}, this many of the "
            f"{len(rows)} decisions differ from those in the recorded unit. {'. '.join(changes)}."
        )

    keys = [*look.class_keys(classes[::-1]), look.ring_key("changed")]
    panels = [Panel(name, across, up, *table.limits, legend=keys) for name in learners]
    presets = {"A large unit": {"unit": 1000.0}, "A small unit": {"unit": 0.01}}
    return Figure("Learners under a change of unit", [units], panels, draw, presets)


def penguin_units(X: ArrayLike, y: ArrayLike, experiment: Function, names: Names = None) -> Figure:
    """The error as the last column's unit changes. The picture shows the first and last columns.

    `experiment(rng, X, y, unit, normalize)` returns True for each row that it gets wrong.
    """
    table = _table(X, y, names)
    if not 2 <= len(table.classes) <= len(look.COLORS):
        raise ValueError(f"This figure needs 2 to 10 classes, and y has {len(table.classes)}.")
    units, quantity = _unit_slider(table, 1, 100_000)
    scaling, shown = Choice("inputs", "Inputs", ["raw", "normalized"]), table.X[:, [0, -1]]

    def wrong(rng: Generator, unit: float, inputs: str) -> Array:
        normalize = inputs == "normalized"
        return call(experiment, rng, table.X, table.y, unit, normalize, shape=table.y.shape)

    runs = Trials(wrong, units, scaling, trials=5)
    results = {"error": runs.results["wrong"].mean(axis=-1)}
    errors = look.Curves(units, results, by=[scaling], traced=True)

    def draw(examples: Axes, curve: Axes, unit: float, inputs: str) -> str:
        look.rings(examples, shown[runs.at(unit, inputs)["wrong"].mean(axis=0) > 0.5], ms=9)
        (error,) = errors.draw(curve, unit, inputs)
        share = 1 / (1 + (unit / _balancing_unit(table.X)) ** 2)
        has_moved = (unit, inputs) != (1, "raw")  # before that, the share would give it away
        return (
            f"With {quantity} in units of {units.texts[units.index(unit)]}, the error on {inputs} "
            f"inputs is {error:.1%}."
        ) + has_moved * (
            f" In the raw inputs, {quantity} supplies {share:.2%} of the mean squared distance "
            "between two rows."
        )

    birds = Panel(
        "Who is misnamed", table.names[0], table.names[-1], table.limits[0], table.limits[-1],
        legend=[*look.class_keys(table.classes), look.ring_key("misnamed")],
        backdrop=lambda ax: look.classes(ax, shown, table.y, table.classes, ms=5),
    )  # fmt: skip
    xlabel = f"unit of {table.names[-1]}"
    panels = [
        birds,
        errors.panel("Mean of 5 runs", "error", [0, 0.4], xlabel=xlabel, yformat=_PERCENT),
    ]
    presets: Any = {"A large unit": {"unit": 1000}, "Normalized": {"inputs": "normalized"}}
    return Figure("The error under a change of unit", [units, scaling], panels, draw, presets)


def irrelevant_feature(trials: int, experiment: Function) -> Figure:
    """1-NN's regions and its mean error, as x₂ is magnified.

    `experiment(rng, N, factor)` returns N rows of (z₁, z₂), their labels ±1, and E_out.
    """
    factors = Slider("factor", "Magnify x₂", range(1, 26), 1, "× {}")
    sizes = Slider("N", "Training examples N", [10, 20, 40, 80], 20)
    runs = Trials(lambda rng, factor, N: experiment(rng, N, factor), factors, sizes, trials=trials)
    errors = look.Curves(factors, runs.results, by=[sizes], traced=True, log=False)
    square = [look.around(column) for column in runs.first(25, 80)[0].T]
    grid = look.grid(square[0], square[1], 70)

    def draw(plane: Axes, curve: Axes, factor: int, N: int) -> str:
        Z, y = runs.first(factor, N)
        look.regions(plane, grid, lead(grid, Z[y > 0], Z[y <= 0]))
        plane.axvline(0, color=look.INK, ls=":", lw=1.5)
        look.classes(plane, Z, y > 0, [True, False], ms=7)
        (error,) = errors.draw(curve, factor, N)
        ((raw, _),) = errors.at(1, N).values()
        return (
            f"With {N} examples and x₂ magnified × {factor}, E_out is {error:.1%}"
            + f", against {raw:.1%} at × 1" * (factor > 1)
            + f". That is the mean over {trials} data sets; the left panel shows one."
        )

    keys = [*look.class_keys(["y = +1", "y = −1"]), look.key("x₁ = 0", line=":")]
    panels = [
        Panel("What 1-NN decides", "x₁", "x₂, magnified", *square, equal=True, legend=keys),
        errors.panel(f"Mean of {trials} data sets", "E_out", [0, 0.2], yformat=_PERCENT),
    ]
    presets = {"× 25": {"factor": 25}, "× 25, N = 80": {"factor": 25, "N": 80}}
    return Figure("Magnifying a quiet column", [factors, sizes], panels, draw, presets)


def credit_units(X: ArrayLike, y: ArrayLike, experiment: Function, names: Names = None) -> Figure:
    """Decisions on two columns, as the second is multiplied by a factor.

    `experiment(rng, X, y, factor)` gets the two classes as +1 and −1. It returns the numbers of
    the rows that it decides on, the same at every factor, and its decision for each.
    """
    table = _table(X, y, names, d=2)
    (signs, classes), (across, up) = table.signs(), table.names
    stops = _stops(1 / _balancing_unit(table.X), 0.001, 1000)
    factors = Slider("factor", f"Multiply {up} by", stops, 1, "{:,g}")

    def trial(rng: Generator, factor: float) -> tuple[Array, dict[str, Array]]:
        new, decisions = experiment(rng, table.X.copy(), signs.copy(), factor)
        return table.X[new], {"decisions": decisions, "wrong": decisions != signs[new]}

    runs = Trials(trial, factors, trials=10)
    decisions, shown = runs.results["decisions"], runs.first(1)[0][:300]
    changed = decisions != decisions[:, [factors.index(1)]]
    results = {
        "changed": changed.mean(axis=2),
        "wrong": runs.results["wrong"].mean(axis=2),
        "wrong if all get one verdict": min(np.mean(signs == 1), np.mean(signs == -1)),
    }
    shares = look.Curves(factors, results, traced=True)

    def draw(people: Axes, curve: Axes, factor: float) -> str:
        look.classes(people, shown, decisions[0, factors.index(factor), :300], [1, -1], ms=5)
        look.rings(people, shown[changed[0, factors.index(factor), :300]], ms=9)
        share, error, _ = shares.draw(curve, factor)
        return (
            f"With {up} multiplied by {factor:,g}, {share:.1%} of the decisions differ from "
            f"those in the recorded unit. The error is {error:.1%}, against "
            f"{shares.at(1)['wrong'][0]:.1%} in the recorded unit."
        )

    keys = [*look.class_keys([f"judged {name}" for name in classes]), look.ring_key("changed")]
    long_tail = bool(shown[:, 1].max() > 30 * shown[:, 1].min() > 0)
    ylabel = up + " (log scale)" * long_tail
    panels = [
        Panel(f"{len(shown)} of the decisions", across, ylabel, ylog=long_tail, legend=keys),
        shares.panel("Mean of 10 runs", "share of decisions", [0.6], yformat=_PERCENT),
    ]
    presets = {"× 1,000": {"factor": 1000.0}, "× 0.001": {"factor": 0.001}}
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


def _balancing_unit(X: Array) -> float:
    """Return the unit in which the last column counts as much as all the others together."""
    return float(np.sqrt(X[:, -1].var() / X[:, :-1].var(axis=0).sum()))


def _stops(balance: float, low: float, high: float) -> list[float]:
    """Return stops from low to high, or further, so as to go well to each side of `balance`."""
    power = round(np.log10(balance))
    return Slider.log_stops(min(low, 10.0 ** (power - 2)), max(high, 10.0 ** (power + 2)), 5)


def _unit_slider(table: Table, low: float, high: float) -> tuple[Slider, str]:
    """Return a slider for the last column's unit, and the name of its quantity."""
    found = re.fullmatch(r"(.+) \((.+)\)", table.names[-1])  # such as "mass (g)"
    quantity, recorded = found.groups() if found else (table.names[-1], "× the recorded one")
    stops = _stops(_balancing_unit(table.X), low, high)
    return Slider("unit", f"Unit of {quantity}", stops, 1, lambda u: f"{u:,g} {recorded}"), quantity
