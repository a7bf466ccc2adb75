"""The Bank of Learning: two customers, one applicant, and a unit of income."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._display import Figure, Panel, Slider, linear_stops, log_stops, look
from lfd_aides._validation import Array, as_matrix
from lfd_aides.checks._core import draw_with

_AGES, _INCOMES = (15, 55), (30, 45)
_GRID = look.grid(_AGES, _INCOMES, 12)  # the border is straight, so a coarse grid is exact
_KEYS = [*look.class_keys(["Mr. Good", "Mr. Bad"]), look.key("Mr. Unknown", marker="*", ms=12)]
_LINKS = [look.key("nearer", line="-", lw=2.5), look.key("farther", look.GREY, line=":")]
_REGIONS = [
    look.area_key("approve", look.tint(look.BLUE)),
    look.area_key("deny", look.tint(look.RED)),
]


def income_units(customers: ArrayLike, applicant: ArrayLike) -> Figure:
    """Rows are (age in years, income in $1,000). Mr. Good comes first, then Mr. Bad."""
    people = _people(customers, applicant)
    own_age, own_income = people[2]

    def draw(ledger: Axes, view: Axes, unit: float, age: float, income: float) -> str:
        X = np.vstack([people[:2], [age, income]])
        scale = np.array([1, 1000 / unit])
        to_good, to_bad = _draw_bank(ledger, X, X * scale, _GRID * scale)
        _draw_true_to_scale(view, X * scale)
        look.readout(view, f"to Mr. Good {to_good:,.3f}    to Mr. Bad {to_bad:,.3f}")
        return (
            f"With income in units of {_dollars(unit)}, Mr. Unknown is {to_good:,.3f} from "
            f"Mr. Good and {to_bad:,.3f} from Mr. Bad. Verdict: {_verdict(to_good, to_bad)}."
        )

    ages = sorted({*linear_stops(18, 52, 1), own_age})
    incomes = sorted({*linear_stops(31, 44, 0.5), own_income})
    return Figure(
        "The Bank of Learning",
        [
            _unit_slider(),
            Slider("age", "Mr. Unknown's age", ages, own_age, "{:g} years"),
            Slider("income", "Mr. Unknown's income", incomes, own_income, _thousands),
        ],
        [
            _ledger("What the bank decides"),
            Panel(
                "What the algorithm sees", "age (years)", "income (chosen unit)",
                (-1.75, 1.75), (-1, 1), xticks=[], yticks=[], equal=True, readout=True,
                legend=_LINKS,
            ),
        ],
        draw,
        presets={
            "In dollars": {"unit": 1},
            "Just approved": {"unit": 125},
            "Just denied": {"unit": 160},
            "Aged 45": {"age": 45},
        },
    )  # fmt: skip


def your_normalizer(
    normalize: Callable[[Array, Array], Any], customers: ArrayLike, applicant: ArrayLike
) -> Figure:
    """The bank's decisions on raw inputs, beside those after `normalize(X_train, X_new)`."""
    X = _people(customers, applicant)

    def draw(raw: Axes, normalized: Axes, unit: float) -> str:
        measured = np.vstack([X, _GRID]) * [1, 1000 / unit]
        before = _draw_bank(raw, X, measured[:3], measured[3:])
        Z = draw_with(normalize, measured[:2], measured, shape=measured.shape)
        to_good, to_bad = _draw_bank(normalized, X, Z[:3], Z[3:])
        return (
            f"In units of {_dollars(unit)}, the raw verdict is {_verdict(*before)}. After your "
            f"function the squared distances are {to_good**2:.4f} to Mr. Good and {to_bad**2:.4f} "
            f"to Mr. Bad: {_verdict(to_good, to_bad)}."
        )

    panels = [_ledger("Raw inputs"), _ledger("After your function")]
    return Figure("Your normalizer at the bank", [_unit_slider()], panels, draw)


def _people(customers: ArrayLike, applicant: ArrayLike) -> Array:
    if np.shape(customers) != (2, 2) or np.shape(applicant) != (2,):
        raise ValueError("Give two customers and one applicant, each as (age, income in $1,000).")
    people = as_matrix(np.vstack([np.asarray(customers), np.asarray(applicant)]))
    if np.any((people < _GRID[0]) | (people > _GRID[-1])):
        raise ValueError(
            f"The picture covers ages {_AGES[0]} to {_AGES[1]} and incomes {_INCOMES[0]} to "
            f"{_INCOMES[1]}, in $1,000. Keep all three people inside it."
        )
    return people


def _unit_slider() -> Slider:
    return Slider("unit", "Unit of income", log_stops(1, 100_000), 1000, _dollars)


def _ledger(title: str) -> Panel:
    return Panel(
        title,
        "age (years)",
        "income ($1,000)",
        _AGES,
        _INCOMES,
        readout=True,
        legend=_KEYS + _REGIONS,
    )


def _draw_bank(ax: Axes, X: Array, Z: Array, grid: Array) -> Array:
    """Decide with the people at Z, draw them at X, and return the applicant's two distances."""
    to_good, to_bad = (((grid - customer) ** 2).sum(axis=1) for customer in Z[:2])
    look.regions(ax, _GRID, to_bad - to_good)
    distances = _draw_people(ax, X, Z)
    verdict = _verdict(*distances)
    color = look.BLUE if verdict == "approve" else look.RED
    look.readout(ax, verdict.upper(), color=color, fontweight="bold", fontsize="large")
    return distances


def _draw_people(ax: Axes, X: Array, Z: Array) -> Array:
    distances = np.linalg.norm(Z[:2] - Z[2], axis=1)
    near, far = np.argsort(distances, kind="stable")
    look.segments(ax, X[2], X[far], ls=":", lw=2)
    look.segments(ax, X[2], X[near], color=look.INK, lw=2.5)
    look.classes(ax, X[:2], [0, 1], [0, 1], ms=13)
    look.points(ax, X[2], look.INK, "*", ms=18)
    return distances


def _draw_true_to_scale(ax: Axes, Z: Array) -> None:
    """Like a map: one scale in both directions, zoomed to fit, with a bar that gives the scale."""
    reach = max(_AGES[1] - _AGES[0], 1.8 * np.ptp(Z[:, 1])) / 3
    middle = np.array([np.mean(_AGES), (Z[:, 1].min() + Z[:, 1].max()) / 2])
    _draw_people(ax, (Z - middle) / reach + [0, 0.06], Z)
    bar = max(m * 10.0**p for p in range(5) for m in (1, 2, 5) if m * 10.0**p <= 0.6 * reach)
    look.segments(ax, [1.65 - bar / reach, -0.93], [1.65, -0.93], lw=3)
    look.label(ax, [1.65, -0.93], f"{bar:,g} units", dy=9, ha="right", color=look.GREY)


def _verdict(to_good: float, to_bad: float) -> str:
    return "approve" if to_good <= to_bad else "deny"  # a tie goes to the earlier row


def _thousands(amount: float) -> str:
    return _dollars(1000 * amount)


def _dollars(amount: float) -> str:
    return f"${amount:,.2f}".removesuffix(".00")
