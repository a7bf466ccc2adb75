"""The Bank of Learning: its customers, its applicant, and the unit of their incomes."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from lfd_aides._validation import Array, as_matrix
from lfd_aides.checks import call
from lfd_aides.explore._table import Table
from lfd_aides.figures import Choice, Figure, Handle, Panel, Points, Slider, look

Function = Callable[..., Any]

_MOST_DRAGGED = 12  # customers of one kind; more handles would hide the picture
_COLORS = look.BLUE, look.RED  # for good and approve, and for bad and deny
_VIEW = look.grid((-1.6, 1.6), (-1.6, 1.6), 65)  # around the applicant


def _normalizer(X: Array) -> Function:
    """Return Φ. `Normalize` would load scikit-learn, which homework 1 can do without."""
    mean, sigma = X.mean(axis=0), np.where(np.ptp(X, axis=0), X.std(axis=0), np.inf)
    return lambda rows: (rows - mean) / sigma


def _euclid(X: Array, x: Array) -> Array:
    return np.linalg.norm(X - x, axis=1)


def income_units(
    customers: ArrayLike, applicant: ArrayLike, outcomes: ArrayLike | None = None,
    distance: Function = _euclid, movable: bool = True,
) -> Figure:  # fmt: skip
    """The bank's verdict on the applicant, as the unit of income changes.

    Rows are (age, income), with incomes in thousands of dollars unless their median is 1,000 or
    more. `outcomes` has +1 for each customer who paid, and otherwise −1. `distance(X, x)` returns
    the distance from each row of X to x. If `movable`, up to 12 customers of each kind can be
    dragged, and `dragged("good")` and `dragged("bad")` read them back, in thousands. If not,
    the unit moves in finer steps.
    """
    bank = _Bank(customers, applicant, outcomes, distance)
    ledger = {"good": bank.X[:-1][bank.y == 1], "bad": bank.X[:-1][bank.y == -1]}

    def draw(plane: Axes, view: Axes, unit: float, inputs: str, **at: Any) -> str:
        good, bad = (at.get(kind, rows) for kind, rows in ledger.items())
        X, scale = np.vstack([good, bad, [at["age"], at["income"]]]), [1, 1000 / unit]
        y = np.repeat([1, -1], [len(good), len(bad)])
        Phi = np.asarray if inputs == "raw" else _normalizer(X[:-1] * scale)
        to_good, to_bad = bank.decide(plane, X, y, lambda rows: Phi(rows * scale), view)
        year, thousand = np.ptp(Phi(np.array([[0, 0], scale])), axis=0)
        if year and thousand:  # normalizing drops a column that never varies
            look.readout(view, f"at this scale, 1 year = {_dollars(1000 * year / thousand)}")
        return (
            f"With income in units of {_dollars(unit)},{' then normalized,' * (inputs != 'raw')} "
            f"Mr. Unknown is {to_good:,.3f} from {_nearest('good', y)} and {to_bad:,.3f} from "
            f"{_nearest('bad', y)}. Verdict: {_verdict(to_good, to_bad)}.{bank.note}"
        )

    ages = bank.slider(0, "age", "{:,.10g} years".format)
    incomes = bank.slider(1, "income", lambda thousands: _dollars(1000 * thousands))
    units = _units(10 if movable else 20)  # homework 1's answer is read at one of the 10
    controls = [units, ages, incomes, Choice("inputs", "Inputs", ["raw", "normalized"])]
    presets: dict[str, Any] = {f"Unit of ${unit}": {"unit": unit} for unit in (125, 160)}
    presets |= {"In dollars": {"unit": 1}, "Older": {"age": ages.nearest(45)}}
    if movable and max(map(len, ledger.values())) <= _MOST_DRAGGED:
        controls += [Points(k, f"a {k} customer", ledger[k], most=_MOST_DRAGGED) for k in ledger]
        if np.array_equal(bank.X, [[47, 35], [22, 40], [21, 36]]):
            presets["An example"] = {"unit": 100, "bad": [*ledger["bad"], [54, 36]]}
    to_scale: Any = {"bare": True, "equal": True, "readout": True, "width": 0.8}
    to_scale["backdrop"] = partial(look.label, at=(-1.5, -0.9), text="↑ income\n→ age", ha="left")
    view = Panel("What the algorithm sees", xlim=(-1.55, 1.55), ylim=(-1.1, 1.1), **to_scale)
    panels = [bank.panel("What the bank decides"), view]
    star = Handle("Mr. Unknown", lambda age, income: (age, income))
    return Figure("The Bank of Learning", controls, panels, draw, presets, handles=[star])


def your_normalizer(normalize: Function, customers: ArrayLike, applicant: ArrayLike) -> Figure:
    """The bank of `income_units` on raw inputs, and after `normalize(X_train, X_new)`."""
    bank = _Bank(customers, applicant, None, _euclid)

    def draw(raw: Axes, normalized: Axes, unit: float) -> str:
        X, y, scale = bank.X, bank.y, [1, 1000 / unit]
        Phi = partial(call, normalize, X[:-1] * scale)
        before = bank.decide(raw, X, y, lambda X: X * scale)
        good, bad = bank.decide(normalized, X, y, lambda X: Phi(X * scale, shape=X.shape))
        return (
            f"In units of {_dollars(unit)}, the raw verdict is {_verdict(*before)}. After your "
            f"function the squared distances are {good**2:.4f} to {_nearest('good', y)} and "
            f"{bad**2:.4f} to {_nearest('bad', y)}: {_verdict(good, bad)}.{bank.note}"
        )

    panels = [bank.panel("Raw inputs"), bank.panel("After your function")]
    return Figure("Your normalizer at the bank", [_units(10)], panels, draw)


class _Bank:
    """The customers and then the applicant, as the rows of X, with incomes in thousands."""

    def __init__(self, customers: Any, applicant: Any, outcomes: Any, distance: Function) -> None:
        N, self.distance = len(customers), distance
        ledger = Table(customers, np.resize([1, -1], N) if outcomes is None else outcomes, d=2)
        self.X = np.vstack([ledger.X, as_matrix([applicant], "applicant")])
        self.y, _ = ledger.signs()
        if np.median(self.X[:, 1]) >= 1000:
            self.X[:, 1] /= 1000
        guessed = outcomes is None and N > 2
        self.note = " With no outcomes given, customers are good and bad by turns." * guessed
        self.limits = [  # the lecture's own, wherever everyone fits in them
            (low, high) if low < min(x) <= max(x) < high else look.around(x, margin=0.15)
            for x, (low, high) in zip(self.X.T, [(15, 55), (30, 45)], strict=True)
        ]

    def slider(self, column: int, name: str, show: Callable[[float], str]) -> Slider:
        (low, high), own = self.limits[column], self.X[-1, column]
        ticks = MaxNLocator(40, steps=[1, 2, 5, 10]).tick_values(low, high)
        stops = {show(stop): stop for stop in [*np.round(ticks, 10), own] if low < stop < high}
        return Slider(name, f"His {name}", sorted(stops.values()), own, show)

    def panel(self, title: str) -> Panel:
        return Panel(title, "age (years)", "income ($1,000)", *self.limits, readout=True)

    def measure(self, X: Array, x: Array) -> Array:
        """Return `distance(X, x)` for a picture. Where it has no value, it is very far."""
        return np.nan_to_num(call(self.distance, X, x, shape=None), nan=1e30, posinf=1e30)

    def decide(self, ax: Axes, X: Array, y: Array, Phi: Function, view: Axes | None = None) -> Any:
        """Draw the verdicts at Φ(X), and return the distances to the nearest good and bad."""
        _draw_people(ax, X, y)  # first, so that they show while a function is unfinished
        grid = look.grid(self.limits[0], self.limits[1], 61)
        Z, Z_grid = np.split(Phi(np.vstack([X, grid])), [len(X)])
        distances = call(self.distance, Z[:-1], Z[-1], shape=y.shape)
        # One call serves the whole grid, unless it matters which rows are passed as X.
        table = np.array([self.measure(np.vstack([Z_grid, Z[-1]]), z) for z in Z[:-1]]).T
        if not (mutual := np.allclose(table[-1], distances, atol=0)):
            grid = look.grid(self.limits[0], self.limits[1], 30)
            table = np.array([self.measure(Z[:-1], z) for z in Phi(grid)])
        good, bad = (table[: len(grid), y == outcome].min(axis=1) for outcome in (1, -1))
        lead = bad - good + 1e-9 * abs(good) + 1e-12  # a tie is approved
        look.regions(ax, grid, lead)
        rivals = np.array([np.where(y == label, distances, np.inf).argmin() for label in (1, -1)])
        near = int((verdict := _verdict(*distances[rivals])) == "deny")
        look.readout(ax, verdict.upper(), color=_COLORS[near], weight="bold", size="large")
        look.segments(ax, X[-1], X[rivals[near]], color=look.INK, lw=2.5)
        kinds = ["Mr. Good", "Mr. Bad"] if len(y) == 2 else ["good", "bad"]
        side, span = round(np.sqrt(len(grid))), np.ptp(grid, axis=0)
        is_low = 0.16 < (X[-1, 1] - grid[0, 1]) / span[1] < 0.45  # so his name goes below him
        empty = [n for n in (0, -1, -side, side - 1) if (abs(X - grid[n]) > span / 4).any(1).all()]
        corners = {_verdict(0, lead[n]): grid[n] for n in empty}
        places = [*X[rivals], X[-1] - [0, 0.16 * span[1] * is_low], *corners.values()]
        colors = [*_COLORS, look.INK, *(_COLORS[region == "deny"] for region in corners)]
        look.tags(ax, places, [*kinds, "Mr. Unknown", *corners], colors)
        if view:
            reach = _euclid(Z[rivals], Z[-1]).max() or 1
            seen, around = (Z - Z[-1]) / reach, self.measure(Z[-1] + reach * _VIEW, Z[-1])
            look.segments(view, seen[-1], seen[rivals], color=look.INK, lw=1.5)
            _draw_people(view, seen[np.append(rivals, -1)], y[rivals])
            for n, strength in (1 - near, 0.15), (near, 0.5):
                inside = (distances[rivals[n]] - around) * mutual  # by Euclid, a disc
                look.shade(view, _VIEW, inside, look.tint(_COLORS[n], strength))
                text = f"to {('good', 'bad')[n]}\n{distances[rivals[n]]:,.3f}"
                look.label(view, [(1.12, -0.9), (-1.12, 0.9)][n], text, color=_COLORS[n])
        return distances[rivals]


def _units(per_decade: int) -> Slider:
    stops = Slider.log_stops(1, 100_000, per_decade)
    return Slider("unit", "Unit of income", stops, 1000, _dollars)


def _draw_people(ax: Axes, X: Array, y: Array) -> None:
    look.classes(ax, X[:-1], y, [1, -1], ms=13 if len(X) < 20 else 6, mew=1)
    look.points(ax, X[-1], look.INK, "*", ms=18)


def _nearest(kind: str, y: Array) -> str:
    return f"Mr. {kind.capitalize()}" if len(y) == 2 else f"the nearest {kind} customer"


def _verdict(to_good: float, to_bad: float) -> str:
    return "approve" if to_good <= to_bad else "deny"


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}".removesuffix(".00")
