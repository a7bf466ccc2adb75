"""The Bank of Learning: its customers, its applicant, and the unit of their incomes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from lfd_aides._validation import Array, as_matrix
from lfd_aides.checks import call
from lfd_aides.explore import _batch as batch
from lfd_aides.explore._table import Table
from lfd_aides.figures import Figure, Handle, Panel, Points, Slider, look

_MOST_DRAGGED = 12  # customers of one kind; more handles would hide the picture


def income_units(
    customers: ArrayLike, applicant: ArrayLike, outcomes: ArrayLike | None = None
) -> Figure:
    """The bank's verdict on the applicant, as the unit of income changes.

    Rows are (age, income), with incomes in thousands of dollars unless their median is 1,000 or
    more. `outcomes` has +1 for each customer who paid, and otherwise −1. Up to 12 customers of each
    kind can be dragged, and `dragged("good")` and `dragged("bad")` read them back, in thousands.
    """
    bank = _Bank(customers, applicant, outcomes)
    ledger = {"good": bank.X[:-1][bank.y == 1], "bad": bank.X[:-1][bank.y == -1]}

    def draw(plane: Axes, view: Axes, unit: float, age: float, income: float, **moved: Any) -> str:
        good, bad = (ledger | moved).values()
        X, y = np.vstack([good, bad, [age, income]]), np.repeat([1, -1], [len(good), len(bad)])
        to_good, to_bad = bank.decide(plane, X, y, lambda X: X * [1, 1000 / unit])
        bank.draw_true_to_scale(view, X * [1, 1000 / unit], y)
        look.readout(view, f"to good {to_good:,.3f}    to bad {to_bad:,.3f}")
        return (
            f"With income in units of {_dollars(unit)}, Mr. Unknown is {to_good:,.3f} from "
            f"{_nearest('good', y)} and {to_bad:,.3f} from {_nearest('bad', y)}. "
            f"Verdict: {_verdict(to_good, to_bad)}.{bank.note}"
        )

    controls: list[Any] = [
        bank.units,
        bank.slider(0, "age", "{:,.10g} years".format),
        bank.slider(1, "income", lambda thousands: _dollars(1000 * thousands)),
    ]
    links = [look.key("nearer", line="-", lw=2.5), look.key("farther", look.GREY, line=":")]
    view = Panel(
        "What the algorithm sees", "age (years)", "income (chosen unit)", (-1.75, 1.75), (-1, 1),
        xticks=[], yticks=[], equal=True, readout=True, legend=links,
    )  # fmt: skip
    presets: dict[str, Any] = {
        "In dollars": {"unit": 1.0},
        "Unit of $125": {"unit": 125.0},
        "Unit of $160": {"unit": 160.0},
        "Older": {"age": controls[1].nearest(45)},
    }
    if max(map(len, ledger.values())) <= _MOST_DRAGGED:
        for kind, rows in ledger.items():
            controls.append(Points(kind, f"a {kind} customer", rows, most=_MOST_DRAGGED))
    if np.array_equal(bank.X, [[47, 35], [22, 40], [21, 36]]):
        presets["An example"] = {"unit": 100.0, "bad": [*ledger["bad"], [54, 36]]}
    panels = [bank.panel("What the bank decides"), view]
    star = Handle("Mr. Unknown", lambda age, income: (age, income))
    return Figure("The Bank of Learning", controls, panels, draw, presets, handles=[star])


def your_normalizer(
    normalize: Callable[[Array, Array], Any], customers: ArrayLike, applicant: ArrayLike
) -> Figure:
    """The bank of `income_units` on raw inputs, and after `normalize(X_train, X_new)`."""
    bank = _Bank(customers, applicant)
    X, y = bank.X, bank.y

    def draw(raw: Axes, normalized: Axes, unit: float) -> str:
        scale = [1, 1000 / unit]
        before = bank.decide(raw, X, y, lambda rows: rows * scale)
        to_good, to_bad = bank.decide(
            normalized, X, y,
            lambda rows: call(normalize, X[:-1] * scale, rows * scale, shape=rows.shape),
        )  # fmt: skip
        return (
            f"In units of {_dollars(unit)}, the raw verdict is {_verdict(*before)}. After your "
            f"function the squared distances are {to_good**2:.4f} to {_nearest('good', y)} and "
            f"{to_bad**2:.4f} to {_nearest('bad', y)}: {_verdict(to_good, to_bad)}.{bank.note}"
        )

    panels = [bank.panel("Raw inputs"), bank.panel("After your function")]
    return Figure("Your normalizer at the bank", [bank.units], panels, draw)


class _Bank:
    """The customers and then the applicant, as the rows of X, with incomes in thousands."""

    def __init__(self, customers: Any, applicant: Any, outcomes: Any = None) -> None:
        N = len(customers)
        ledger = Table(customers, np.resize([1, -1], N) if outcomes is None else outcomes, d=2)
        self.X = np.vstack([ledger.X, as_matrix([applicant], "applicant")])
        self.y, _ = ledger.signs()
        if np.median(self.X[:, 1]) >= 1000:
            self.X[:, 1] /= 1000
        guessed = outcomes is None and N > 2
        self.note = " With no outcomes given, customers are good and bad by turns." * guessed
        self.limits = [  # the lecture's own, wherever everyone fits in them
            (low, high)
            if low < min(column) <= max(column) < high
            else look.around(column, margin=0.15)
            for column, (low, high) in zip(self.X.T, [(15, 55), (30, 45)], strict=True)
        ]
        self.units = Slider("unit", "Unit of income", Slider.log_stops(1, 100_000), 1000, _dollars)

    def slider(self, column: int, name: str, show: Callable[[float], str]) -> Slider:
        (low, high), own = self.limits[column], self.X[-1, column]
        ticks = MaxNLocator(40, steps=[1, 2, 5, 10]).tick_values(low, high)
        stops = {show(stop): stop for stop in [*np.round(ticks, 10), own] if low < stop < high}
        return Slider(name, f"Mr. Unknown's {name}", sorted(stops.values()), own, show)

    def panel(self, title: str) -> Panel:
        keys = [
            *look.class_keys(["good", "bad"]),
            look.key("Mr. Unknown", marker="*", ms=12),
            look.area_key("approve", look.tint(look.BLUE)),
            look.area_key("deny", look.tint(look.RED)),
        ]
        labels = "age (years)", "income ($1,000)"
        return Panel(title, *labels, *self.limits, readout=True, legend=keys)

    def decide(self, ax: Axes, X: Array, y: Array, Phi: Callable[[Array], Array]) -> Array:
        """Draw the people at X, decide with them at Φ(X), and return the applicant's distances."""
        grid = look.grid(self.limits[0], self.limits[1], 12 if len(y) == 2 else 80)
        Z, Z_grid = np.split(Phi(np.vstack([X, grid])), [len(X)])
        squared = batch.rough_distances(Z[:-1] - Z[-1], Z_grid - Z[-1])
        squared += np.sum((Z[:-1] - Z[-1]) ** 2, axis=1, keepdims=True)
        good, bad = (squared[y == outcome].min(axis=0) for outcome in (1, -1))
        look.regions(ax, grid, bad - good)
        distances = _draw_people(ax, X, Z, y)
        verdict = _verdict(*distances)
        color = look.BLUE if verdict == "approve" else look.RED
        look.readout(ax, verdict.upper(), color=color, fontweight="bold", fontsize="large")
        return distances

    def draw_true_to_scale(self, ax: Axes, Z: Array, y: Array) -> None:
        """Draw the people as on a map: one scale both ways, zoomed to fit, with a scale bar."""
        reach = max(np.ptp(self.limits[0]), 1.8 * np.ptp(Z[:, 1])) / 3
        middle = np.array([np.mean(self.limits[0]), (Z[:, 1].min() + Z[:, 1].max()) / 2])
        _draw_people(ax, (Z - middle) / reach + [0, 0.06], Z, y)
        power = 10 ** np.floor(np.log10(0.6 * reach))
        bar = max(m * power for m in (0.5, 1, 2, 5) if m * power <= 0.6 * reach)
        look.segments(ax, [1.65 - bar / reach, -0.93], [1.65, -0.93], lw=3)
        look.label(ax, [1.65, -0.93], f"{bar:,.10g} units", dy=9, ha="right", color=look.GREY)


def _draw_people(ax: Axes, X: Array, Z: Array, y: Array) -> Array:
    """Draw everyone, and return the distances to the nearest good and bad customers."""
    distances = np.linalg.norm(Z[:-1] - Z[-1], axis=1)
    rivals = [np.where(y == outcome, distances, np.inf).argmin() for outcome in (1, -1)]
    near, far = sorted(rivals, key=lambda row: distances[row])
    look.segments(ax, X[-1], X[far], ls=":", lw=2)
    look.segments(ax, X[-1], X[near], color=look.INK, lw=2.5)
    look.classes(ax, X[:-1], y, [1, -1], ms=13 if len(X) < 20 else 6)
    look.points(ax, X[-1], look.INK, "*", ms=18)
    return distances[rivals]


def _nearest(kind: str, y: Array) -> str:
    return f"Mr. {kind.capitalize()}" if len(y) == 2 else f"the nearest {kind} customer"


def _verdict(to_good: float, to_bad: float) -> str:
    return "approve" if to_good <= to_bad else "deny"


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}".removesuffix(".00")
