"""The figures of lesson 01 that take a table, or make one."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.random import default_rng
from numpy.typing import ArrayLike

from lfd_aides import datasets
from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.explore import _batch as batch
from lfd_aides.explore._inputs import column_names, labelled, padded, two_classes
from lfd_aides.explore.scaling import experiments
from lfd_aides.figures import Choice, Figure, Panel, Slider, look

Function = Callable[..., Any]
Names = Sequence[str] | None

# The lesson's own columns keep their names when they come as a bare array.
_OUR_COLUMNS = {
    "bill_length_mm": "bill length (mm)",
    "bill_depth_mm": "bill depth (mm)",
    "flipper_length_mm": "flipper length (mm)",
    "body_mass_g": "body mass (g)",
    "age": "age (years)",
    "income": "income",
}


def three_learners(
    X: ArrayLike, y: ArrayLike, learners: Mapping[str, Function], names: Names = None
) -> Figure:
    """Refit each `learner(X, y, queries)` on two centered columns, as the second's unit changes.

    A learner gets the two classes as +1 and −1, and returns a score for each query.
    """
    X, labels, names = _table(X, y, names, ["flipper_length_mm", "bill_length_mm"], only_two=True)
    (y, classes), learners = two_classes(labels), dict(learners)
    if isinstance(labels[0], str):  # in the colors of `penguin_units`
        y, classes = -y, classes[::-1]
    units, quantity = _unit_slider(names[1], _stops(_spread_ratio(X), 0.01, 1000))
    limits = [padded(column) for column in X.T]
    grid = look.grid(limits[0], limits[1], 48)

    @cache
    def scores(name: str, unit: float) -> list[Array]:
        """On the examples, and on the grid."""
        Z = (np.vstack([X, grid]) - X.mean(axis=0)) / [1, unit]
        return np.split(call(learners[name], Z[: len(X)], y, Z, shape=(len(Z),)), [len(X)])

    def draw(*axes: Axes, unit: float) -> str:
        changes = []
        for ax, name in zip(axes, learners, strict=True):
            on_examples, on_grid = scores(name, unit)
            look.regions(ax, grid, on_grid)
            look.classes(ax, X, y, [1, -1], ms=5.5)
            changed = (on_examples > 0) != (scores(name, 1.0)[0] > 0)
            look.rings(ax, X[changed], ms=9)
            changes.append(f"{name}: {changed.sum()}")
        return (
            f"With {quantity} in units of {units.texts[units.index(unit)]}, this many of the "
            f"{len(X)} decisions differ from those in the recorded unit. {'. '.join(changes)}."
        )

    keys = [*look.class_keys(classes), look.ring_key("changed")]
    panels = [Panel(name, names[0], names[1], *limits, legend=keys) for name in learners]
    presets = {"A large unit": {"unit": 1000.0}, "A small unit": {"unit": 0.01}}
    return Figure("Learners under a change of unit", [units], panels, draw, presets)


def penguin_units(
    X: ArrayLike, y: ArrayLike, experiment: Function = experiments.misnamed, names: Names = None
) -> Figure:
    """The error as the last column's unit changes. The picture shows the first and last columns.

    `experiment(rng, X, y, unit, normalize)` returns True for each row that it gets wrong.
    """
    X, y, names = _table(X, y, names, list(_OUR_COLUMNS)[:4])
    classes, shown = np.unique(y).tolist(), X[:, [0, -1]]
    if not 2 <= len(classes) <= len(look.COLORS):
        raise ValueError(f"This figure needs 2 to 10 classes, and y has {len(classes)}.")
    units, quantity = _unit_slider(names[-1], _stops(_spread_ratio(X), 1, 100_000))
    scaling = Choice("inputs", "Inputs", ["raw", "normalized"])

    def run(n: int, unit: float, normalize: bool) -> Array:
        return call(experiment, default_rng(n), X, y, unit, normalize, shape=y.shape)

    wrong = np.array(
        [[[run(n, u, normalize) for u in units.stops] for normalize in (False, True)]
         for n in range(5)]
    )  # fmt: skip
    if not np.isin(wrong, [0, 1]).all():
        raise ValueError("The experiment must return True or False for each row: is it misnamed?")
    errors = look.Curves(units, {"error": wrong.mean(axis=3)}, by=[scaling], traced=True)

    def draw(examples: Axes, curve: Axes, unit: float, inputs: str) -> str:
        missed = wrong[:, scaling.index(inputs), units.index(unit)]
        look.rings(examples, shown[missed.mean(axis=0) > 0.5], ms=9)
        (error,) = errors.draw(curve, unit, inputs)
        share = 1 / (1 + (unit / _spread_ratio(X)) ** 2)
        said = (
            f"With {quantity} in units of {units.texts[units.index(unit)]}, the error on {inputs} "
            f"inputs is {error:.1%}."
        )
        if (unit, inputs) == (units.default, scaling.default):  # the share would give it away
            return said
        return (
            f"{said} In the raw inputs, {quantity} supplies {share:.2%} of the mean squared "
            "distance between two rows."
        )

    panels = [
        Panel(
            "Who is misnamed", names[0], names[-1], padded(X[:, 0]), padded(X[:, -1]),
            legend=[*look.class_keys(classes), look.ring_key("misnamed")],
            backdrop=lambda ax: look.classes(ax, shown, y, classes, ms=5),
        ),
        _share_panel(errors, "Mean of 5 runs", f"unit of {names[-1]}", "error"),
    ]  # fmt: skip
    presets: dict[str, Any] = {
        "A large unit": {"unit": 1000},
        "Normalized": {"inputs": "normalized"},
    }
    return Figure("The error under a change of unit", [units, scaling], panels, draw, presets)


def irrelevant_feature(
    trials: int = 200, experiment: Function = experiments.quiet_column
) -> Figure:
    """`experiment(rng, N, factor)` returns N rows of (z₁, z₂), their labels ±1, and E_out."""
    factors = Slider("factor", "Magnify x₂", range(1, 26), 1, "× {}")
    sizes = Slider("N", "Training examples N", [10, 20, 40, 80], 20)
    shown = {
        (factor, N): call(experiment, default_rng(0), N, factor, shape=[(N, 2), (N,), ()])
        for factor in factors.stops
        for N in sizes.stops
    }

    def trial(rng: np.random.Generator, N: int, factor: int) -> float:
        return experiment(rng, N, factor)[2]

    cost = look.Curves.of(trial, factors, sizes, trials=trials, traced=True, log=False)
    xlim, ylim = map(padded, np.vstack([Z for Z, _, _ in shown.values()]).T)
    grid = look.grid(xlim, ylim, 70)

    def draw(plane: Axes, curve: Axes, factor: int, N: int) -> str:
        Z, y, _ = shown[factor, N]
        look.regions(plane, grid, batch.lead(grid, Z[y > 0], Z[y <= 0]))
        plane.axvline(0, color=look.INK, ls=":", lw=1.5)
        look.classes(plane, Z, y > 0, [True, False], ms=7)
        (error,) = cost.draw(curve, factor, N)
        ((raw, _),) = cost.at(1, N).values()
        return (
            f"With {N} examples and x₂ magnified × {factor}, E_out is {error:.1%}"
            + f", against {raw:.1%} at × 1" * (factor > 1)
            + f". That is the mean over {trials} data sets; the left panel shows one."
        )

    keys = [*look.class_keys(["y = +1", "y = −1"]), look.key("x₁ = 0", line=":")]
    panels = [
        Panel("What 1-NN decides", "x₁", "x₂, magnified", xlim, ylim, equal=True, legend=keys),
        _share_panel(cost, f"Mean of {trials} data sets", "magnification of x₂", "E_out"),
    ]
    presets = {"× 25": {"factor": 25}, "× 25, N = 80": {"factor": 25, "N": 80}}
    return Figure("Magnifying a quiet column", [factors, sizes], panels, draw, presets)


def credit_units(
    X: ArrayLike,
    y: ArrayLike,
    experiment: Function = experiments.loan_decisions,
    names: Names = None,
) -> Figure:
    """Decisions on two columns, as the second is multiplied by a factor.

    `experiment(rng, X, y, factor)` gets the two classes as +1 and −1. It returns the numbers of
    the rows that it decides on, and its decision for each.
    """
    X, y, names = _table(X, y, names, ["age", "income"], only_two=True)
    y, classes = two_classes(y)
    stops = _stops(1 / _spread_ratio(X), 0.001, 1000)
    factors = Slider("factor", f"Multiply {names[1]} by", stops, 1, "{:,g}")
    first = call(experiment, default_rng(0), X, y, 1.0, shape=None)
    shape: list[Any] = [(np.size(first[0]) if isinstance(first, tuple | list) else 0,)] * 2
    runs = [
        [call(experiment, default_rng(n), X, y, f, shape=shape) for f in stops] for n in range(10)
    ]
    new, decisions = np.moveaxis(np.array(runs), 2, 0)  # each by [run, factor, row]
    same_rows = np.all(new == new[:, :1]) and np.isin(new, range(len(X))).all()
    if not same_rows or not np.all(np.abs(decisions) == 1):
        raise ValueError(
            "The experiment must return row numbers of X, the same at every factor, and then a "
            "decision of +1 or −1 for each."
        )
    new, changed = new.astype(int), decisions != decisions[:, [factors.index(1)]]
    results = {
        "changed": changed.mean(axis=2),
        "wrong": np.mean(decisions != y[new], axis=2),
        "wrong if all get one verdict": min(np.mean(y == 1), np.mean(y == -1)),
    }
    shares, shown = look.Curves(factors, results, traced=True), X[new[0, 0, :300]]

    def draw(people: Axes, curve: Axes, factor: float) -> str:
        look.classes(people, shown, decisions[0, factors.index(factor), :300], [1, -1], ms=5)
        look.rings(people, shown[changed[0, factors.index(factor), :300]], ms=9)
        share, error, _ = shares.draw(curve, factor)
        return (
            f"With {names[1]} multiplied by {factor:,g}, {share:.1%} of the decisions differ from "
            f"those in the recorded unit. The error is {error:.1%}, against "
            f"{shares.at(1)['wrong'][0]:.1%} in the recorded unit."
        )

    keys = [*look.class_keys([f"judged {name}" for name in classes]), look.ring_key("changed")]
    long_tail = bool(shown[:, 1].max() > 30 * shown[:, 1].min() > 0)
    up = names[1] + " (log scale)" * long_tail
    panels = [
        Panel(f"{len(shown)} of the decisions", names[0], up, ylog=long_tail, legend=keys),
        _share_panel(shares, "Mean of 10 runs", f"factor on {names[1]}", "share of decisions"),
    ]
    presets = {"× 1,000": {"factor": 1000.0}, "× 0.001": {"factor": 0.001}}
    return Figure("Decisions under a change of unit", [factors], panels, draw, presets)


def _table(
    X: ArrayLike, y: ArrayLike, names: Names, ours: list[str], only_two: bool = False
) -> tuple[Array, Array, list[str]]:
    """The data and its columns' names. `ours` are the columns that the lesson gives the figure."""
    rows, y = labelled(X, y)
    N, d = rows.shape
    if N < 10 or d < 2 or (only_two and d > 2):
        wanted = "two columns" if only_two else "two columns or more"
        raise ValueError(f"X has shape {rows.shape}. Give at least 10 rows, with {wanted}.")
    if names is None and not hasattr(X, "columns"):
        load = datasets.load_credit if "income" in ours else datasets.load_penguins
        if set(map(tuple, rows)) <= set(map(tuple, load(ours)[0])):
            names = [_OUR_COLUMNS[column] for column in ours]
    names = column_names(X, names)
    for column in np.flatnonzero(np.ptp(rows, axis=0) == 0):
        raise ValueError(f"The column {names[column]} never varies. Give columns that do.")
    return rows, y, names


def _spread_ratio(X: Array) -> float:
    """The unit in which the last column counts as much in a distance as all others together."""
    return float(np.sqrt(X[:, -1].var() / X[:, :-1].var(axis=0).sum()))


def _stops(balance: float, low: float, high: float) -> list[float]:
    """From low to high, or further if that is needed to go well to each side of `balance`."""
    power = round(np.log10(balance))
    return Slider.log_stops(min(low, 10.0 ** (power - 2)), max(high, 10.0 ** (power + 2)), 5)


def _unit_slider(name: str, stops: list[float]) -> tuple[Slider, str]:
    """And the quantity that it measures. A name such as "mass (g)" gives the recorded unit."""
    found = re.fullmatch(r"(.+) \((.+)\)", name)
    quantity, recorded = found.groups() if found else (name, "× the recorded one")
    return Slider("unit", f"Unit of {quantity}", stops, 1, lambda u: f"{u:,g} {recorded}"), quantity


def _share_panel(curves: look.Curves, title: str, xlabel: str, ylabel: str) -> Panel:
    """With room above the curves, so that the axis does not hint at which way they will go."""
    panel = curves.panel(title, ylabel, xlabel=xlabel, yformat="{x:.0%}")
    top = min(1.03, max(0.06, 1.6 * max(panel.ylim or ())))
    return replace(panel, ylim=(-0.03 * top, top))
