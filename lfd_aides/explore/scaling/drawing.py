"""The figures of lesson 01."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.random import default_rng
from numpy.typing import ArrayLike

from lfd_aides import datasets
from lfd_aides._validation import Array, as_labels, as_matrix
from lfd_aides.checks import call
from lfd_aides.explore import _batch as batch
from lfd_aides.explore._inputs import column_names, labelled, two_classes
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


def income_units(
    customers: ArrayLike,
    applicant: ArrayLike,
    outcomes: ArrayLike | None = None,
    in_dollars: bool | None = None,
) -> Figure:
    """Rows are (age, income). `outcomes` has +1 for each customer who paid, and otherwise −1.

    Without it, the customers are good and bad by turns. Without `in_dollars`, incomes are read as
    thousands of dollars unless their median is 1,000 or more.
    """
    bank = _Bank(customers, applicant, outcomes, in_dollars)
    good, bad = bank.names

    def draw(ledger: Axes, view: Axes, unit: float, age: float, income: float) -> str:
        X, scale = np.vstack([bank.X[:-1], [age, income]]), [1, 1000 / unit]
        to_good, to_bad = bank.decide(ledger, X, X * scale, bank.grid * scale)
        bank.draw_true_to_scale(view, X * scale)
        look.readout(view, f"to good {to_good:,.3f}    to bad {to_bad:,.3f}")
        return (
            f"With income in units of {_dollars(unit)}, Mr. Unknown is {to_good:,.3f} from {good} "
            f"and {to_bad:,.3f} from {bad}. Verdict: {_verdict(to_good, to_bad)}.{bank.note}"
        )

    controls = [
        bank.units,
        bank.slider(0, "age", "{:,.10g} years".format),
        bank.slider(1, "income", lambda thousands: _dollars(1000 * thousands)),
    ]
    links = [look.key("nearer", line="-", lw=2.5), look.key("farther", look.GREY, line=":")]
    view = Panel(
        "What the algorithm sees", "age (years)", "income (chosen unit)", (-1.75, 1.75), (-1, 1),
        xticks=[], yticks=[], equal=True, readout=True, legend=links,
    )  # fmt: skip
    presets = {
        "In dollars": {"unit": 1.0},
        "Unit of $125": {"unit": 125.0},
        "Unit of $160": {"unit": 160.0},
        "Older": {"age": controls[1].nearest(45)},
    }
    panels = [bank.panel("What the bank decides"), view]
    return Figure("The Bank of Learning", controls, panels, draw, presets)


def your_normalizer(
    normalize: Function,
    customers: ArrayLike,
    applicant: ArrayLike,
    outcomes: ArrayLike | None = None,
    in_dollars: bool | None = None,
) -> Figure:
    """The bank of `income_units` on raw inputs, and after `normalize(X_train, X_new)`."""
    bank = _Bank(customers, applicant, outcomes, in_dollars)
    X, (good, bad) = bank.X, bank.names

    def draw(raw: Axes, normalized: Axes, unit: float) -> str:
        measured = np.vstack([X, bank.grid]) * [1, 1000 / unit]
        before = bank.decide(raw, X, *np.split(measured, [len(X)]))
        Z = call(normalize, measured[: len(X) - 1], measured, shape=measured.shape)
        to_good, to_bad = bank.decide(normalized, X, *np.split(Z, [len(X)]))
        return (
            f"In units of {_dollars(unit)}, the raw verdict is {_verdict(*before)}. After your "
            f"function the squared distances are {to_good**2:.4f} to {good} and {to_bad**2:.4f} "
            f"to {bad}: {_verdict(to_good, to_bad)}.{bank.note}"
        )

    panels = [bank.panel("Raw inputs"), bank.panel("After your function")]
    return Figure("Your normalizer at the bank", [bank.units], panels, draw)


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
    limits = [_limits(column) for column in X.T]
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
        return (
            f"With {quantity} in units of {units.texts[units.index(unit)]}, the error on {inputs} "
            f"inputs is {error:.1%}. In the raw inputs, {quantity} supplies {share:.2%} of the "
            "mean squared distance between two rows."
        )

    panels = [
        Panel(
            "Who is misnamed", names[0], names[-1], _limits(X[:, 0]), _limits(X[:, -1]),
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
    xlim, ylim = map(_limits, np.vstack([Z for Z, _, _ in shown.values()]).T)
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
        "wrong if all judged alike": min(np.mean(y == 1), np.mean(y == -1)),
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
    panels = [
        Panel(f"{len(shown)} of the decisions", names[0], names[1], ylog=long_tail, legend=keys),
        _share_panel(shares, "Mean of 10 runs", f"factor on {names[1]}", "share of decisions"),
    ]
    presets = {"× 1,000": {"factor": 1000.0}, "× 0.001": {"factor": 0.001}}
    return Figure("Decisions under a change of unit", [factors], panels, draw, presets)


class _Bank:
    """X holds the customers and then the applicant, with incomes in thousands of dollars."""

    def __init__(self, customers: Any, applicant: Any, outcomes: Any, in_dollars: Any) -> None:
        customers = as_matrix(customers, "customers")
        N = len(customers)
        if N < 2 or customers.shape[1] != 2 or np.shape(applicant) != (2,):
            raise ValueError("Give two or more customers and one applicant, each as (age, income).")
        self.X = np.vstack([customers, as_matrix([applicant], "applicant")])
        if np.median(self.X[:, 1]) >= 1000 if in_dollars is None else in_dollars:
            self.X[:, 1] /= 1000
        by_turns = np.resize([1, -1], N)
        self.y, _ = two_classes(
            by_turns if outcomes is None else as_labels(outcomes, N, "outcomes")
        )
        guessed = outcomes is None and N > 2
        self.note = " With no outcomes given, customers are good and bad by turns." * guessed
        self.names, self._keys = [["Mr. Good", "Mr. Bad"]] * 2
        if N > 2:
            self.names = ["the nearest good customer", "the nearest bad one"]
            self._keys = ["good", "bad"]
        self.limits = [  # the lecture's own, wherever everyone fits in them
            (low, high) if low < column.min() and column.max() < high else _limits(column, 0.15)
            for column, (low, high) in zip(self.X.T, [(15, 55), (30, 45)], strict=True)
        ]
        self.grid = look.grid(self.limits[0], self.limits[1], 12 if N == 2 else 80)
        self.units = Slider("unit", "Unit of income", Slider.log_stops(1, 100_000), 1000, _dollars)

    def slider(self, column: int, name: str, show: Callable[[float], str]) -> Slider:
        (low, high), own = self.limits[column], self.X[-1, column]
        ticks = MaxNLocator(40, steps=[1, 2, 5, 10]).tick_values(low, high)
        stops = {show(stop): stop for stop in [*np.round(ticks, 10), own] if low < stop < high}
        return Slider(name, f"Mr. Unknown's {name}", sorted(stops.values()), own, show)

    def panel(self, title: str) -> Panel:
        keys = [
            *look.class_keys(self._keys),
            look.key("Mr. Unknown", marker="*", ms=12),
            look.area_key("approve", look.tint(look.BLUE)),
            look.area_key("deny", look.tint(look.RED)),
        ]
        labels = "age (years)", "income ($1,000)"
        return Panel(title, *labels, *self.limits, readout=True, legend=keys)

    def decide(self, ax: Axes, X: Array, Z: Array, grid: Array) -> Array:
        """Decide with the people at Z, draw them at X, and return the applicant's two distances."""
        squared = batch.rough_distances(Z[:-1] - Z[-1], grid - Z[-1])
        squared += np.sum((Z[:-1] - Z[-1]) ** 2, axis=1, keepdims=True)
        good, bad = (squared[self.y == outcome].min(axis=0) for outcome in (1, -1))
        look.regions(ax, self.grid, bad - good)
        distances = self._draw_people(ax, X, Z)
        verdict = _verdict(*distances)
        color = look.BLUE if verdict == "approve" else look.RED
        look.readout(ax, verdict.upper(), color=color, fontweight="bold", fontsize="large")
        return distances

    def draw_true_to_scale(self, ax: Axes, Z: Array) -> None:
        """Like a map: one scale in both directions, zoomed to fit, and a bar that gives it."""
        reach = max(np.ptp(self.limits[0]), 1.8 * np.ptp(Z[:, 1])) / 3
        middle = np.array([np.mean(self.limits[0]), (Z[:, 1].min() + Z[:, 1].max()) / 2])
        self._draw_people(ax, (Z - middle) / reach + [0, 0.06], Z)
        power = 10 ** np.floor(np.log10(0.6 * reach))
        bar = max(m * power for m in (0.5, 1, 2, 5) if m * power <= 0.6 * reach)
        look.segments(ax, [1.65 - bar / reach, -0.93], [1.65, -0.93], lw=3)
        look.label(ax, [1.65, -0.93], f"{bar:,.10g} units", dy=9, ha="right", color=look.GREY)

    def _draw_people(self, ax: Axes, X: Array, Z: Array) -> Array:
        """Returns the distances to the nearest good customer and the nearest bad one."""
        distances = np.linalg.norm(Z[:-1] - Z[-1], axis=1)
        rivals = [np.where(self.y == outcome, distances, np.inf).argmin() for outcome in (1, -1)]
        near, far = sorted(rivals, key=lambda row: distances[row])
        look.segments(ax, X[-1], X[far], ls=":", lw=2)
        look.segments(ax, X[-1], X[near], color=look.INK, lw=2.5)
        look.classes(ax, X[:-1], self.y, [1, -1], ms=13 if len(X) < 20 else 6)
        look.points(ax, X[-1], look.INK, "*", ms=18)
        return distances[rivals]


def _verdict(to_good: float, to_bad: float) -> str:
    return "approve" if to_good <= to_bad else "deny"


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}".removesuffix(".00")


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


def _limits(values: Array, margin: float = 0.06) -> tuple[float, float]:
    room = margin * (np.ptp(values) or abs(values[0]) or 1)
    return values.min() - room, values.max() + room


def _share_panel(curves: look.Curves, title: str, xlabel: str, ylabel: str) -> Panel:
    """With room above the curves, so that the axis does not hint at which way they will go."""
    panel = curves.panel(title, ylabel, xlabel=xlabel, yformat="{x:.0%}")
    top = min(1.03, max(0.06, 1.6 * max(panel.ylim or ())))
    return replace(panel, ylim=(-0.03 * top, top))
