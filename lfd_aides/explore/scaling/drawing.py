"""The figures of lesson 01."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._validation import Array, as_matrix
from lfd_aides.checks import call
from lfd_aides.explore import _batch as batch
from lfd_aides.explore._inputs import labelled
from lfd_aides.explore.scaling import experiments
from lfd_aides.figures import Choice, Figure, Panel, Slider, look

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

    ages = sorted({*Slider.linear_stops(18, 52, 1), own_age})
    incomes = sorted({*Slider.linear_stops(31, 44, 0.5), own_income})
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
        Z = call(normalize, measured[:2], measured, shape=measured.shape)
        to_good, to_bad = _draw_bank(normalized, X, Z[:3], Z[3:])
        return (
            f"In units of {_dollars(unit)}, the raw verdict is {_verdict(*before)}. After your "
            f"function the squared distances are {to_good**2:.4f} to Mr. Good and {to_bad**2:.4f} "
            f"to Mr. Bad: {_verdict(to_good, to_bad)}."
        )

    panels = [_ledger("Raw inputs"), _ledger("After your function")]
    return Figure("Your normalizer at the bank", [_unit_slider()], panels, draw)


def penguin_units(X: ArrayLike, y: ArrayLike) -> Figure:
    """5-NN on the four penguin measurements, as the unit of mass (the last, in grams) changes."""
    X, y = labelled(X, y)
    species, shown = np.unique(y).tolist(), X[:, [0, 3]] / [1, 1000]
    units = Slider("unit", "Unit of mass", Slider.log_stops(1, 100_000, 5), 1, _mass)
    wrong = {
        inputs: experiments.penguin_mistakes(X, y, units.stops, inputs == "normalized")
        for inputs in ("raw", "normalized")
    }
    errors = look.Curves(units, {inputs: birds.mean(axis=2) for inputs, birds in wrong.items()})

    def draw(birds: Axes, curve: Axes, unit: float, inputs: str) -> str:
        missed = wrong[inputs][:, units.index(unit)]
        look.rings(birds, shown[missed.mean(axis=0) > 0.5], ms=9)
        errors.draw(curve, unit, mark=[inputs])
        variances = (X / [1, 1, 1, unit]).var(axis=0) if inputs == "raw" else np.ones(4)
        return (
            f"With mass in units of {_mass(unit)} and {inputs} inputs, mass supplies "
            f"{variances[3] / variances.sum():.2%} of the mean squared distance between two "
            f"penguins, and 5-NN names the wrong species {missed.mean():.1%} of the time."
        )

    return Figure(
        "Penguin species under a change of unit",
        [units, Choice("inputs", "Inputs", wrong)],
        [
            Panel(
                "Who is misnamed", "bill length (mm)", "body mass (kg)", (30, 61), (2.5, 6.5),
                legend=[*look.class_keys(species), look.ring_key("misnamed")],
                backdrop=lambda ax: look.classes(ax, shown, y, species, ms=5),
            ),
            errors.panel(
                "5-NN on all four measurements", "cross-validation error", xlabel="unit of mass",
                ylim=(0, 0.3), yformat="{x:.0%}", xticks={u: _mass(u) for u in units.stops[::5]},
            ),
        ],
        draw,
        presets={"Kilograms": {"unit": 1000}, "Normalized": {"inputs": "normalized"}},
    )  # fmt: skip


def irrelevant_feature(trials: int = 200) -> Figure:
    """f = sign(x₁), and x₂ is noise with a 25th of x₁'s spread, which normalizing magnifies."""
    notes = {1: " (raw)", 25: " (equal σ)"}
    factors = Slider("factor", "Magnify x₂", range(1, 26), 1, lambda n: f"× {n}{notes.get(n, '')}")
    sizes = Slider("N", "Training examples N", [10, 20, 40, 80], 20)
    X, errors = experiments.magnified_noise(trials, sizes.stops, factors.stops)
    cost = look.Curves(factors, {"1-NN": errors}, by=[sizes])
    grid = look.grid((-1.1, 1.1), (-1.1, 1.1), 70)

    def draw(plane: Axes, curve: Axes, factor: int, N: int) -> str:
        Z = X[:N] * [1, factor]
        y = np.sign(Z[:, 0])
        look.regions(plane, grid, batch.lead(grid, Z[y > 0], Z[y < 0]))
        plane.axvline(0, color=look.INK, ls=":", lw=1.5)
        look.classes(plane, Z, y, [1, -1], ms=7)
        (error,) = cost.draw(curve, factor, N)
        raw, *_, equal = errors[:, sizes.index(N)].mean(axis=0)
        return (
            f"With x₂ magnified × {factor}, 1-NN on {N} examples has an out-of-sample error of "
            f"{error:.1%}. Raw inputs give {raw:.1%} and equal spreads give {equal:.1%}. Each is "
            f"a mean over {trials} data sets; the left panel shows one."
        )

    return Figure(
        "Normalizing magnifies a feature that does not matter",
        [factors, sizes],
        [
            Panel(
                "What 1-NN decides", "x₁, useful (no unit)", "x₂, noise, magnified",
                (-1.1, 1.1), (-1.1, 1.1), equal=True,
                legend=[*look.class_keys(["f = +1", "f = −1"]), look.key("true border", line=":")],
            ),
            cost.panel(
                "What it costs", "out-of-sample error", xlabel="magnification of x₂ (times)",
                ylim=(0, 0.2), yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={"Normalized": {"factor": 25}, "Normalized, N = 80": {"factor": 25, "N": 80}},
    )  # fmt: skip


def credit_units(X: ArrayLike, y: ArrayLike) -> Figure:
    """1-NN on (age, income): 500 past customers decide on 1,000 applicants, over 10 draws."""
    X, y = labelled(X, y)
    factors = Slider("factor", "Multiply income by", Slider.log_stops(0.001, 1000, 5), 1, "{:,g}")
    new, decisions = experiments.credit_decisions(X, y, factors.stops)
    changed, wrong = decisions != decisions[:, [factors.index(1)]], decisions != y[new][:, None]
    shares = look.Curves(
        factors, {"decision changed": changed.mean(axis=2), "decision wrong": wrong.mean(axis=2)}
    )
    shown = X[new[0, :300]]

    def draw(people: Axes, curve: Axes, factor: float) -> str:
        look.classes(people, shown, decisions[0, factors.index(factor), :300], [1, -1], ms=5)
        look.rings(people, shown[changed[0, factors.index(factor), :300]], ms=9)
        share, error = shares.draw(curve, factor)
        return (
            f"With income multiplied by {factor:,g}, {share:.1%} of the decisions differ from "
            f"those in the recorded unit. The error is {error:.1%}, against "
            f"{shares.at(1)['decision wrong'][0]:.1%} in the recorded unit."
        )

    return Figure(
        "Real credit decisions under a change of unit",
        [factors],
        [
            Panel(
                "300 of the applicants", "age (years)", "income (recorded unit)",
                (16, 70), (shown[:, 1].min() * 0.8, shown[:, 1].max() * 1.2), ylog=True,
                yticks=[30, 100, 300],
                legend=[*look.class_keys(["approved", "denied"]), look.ring_key("changed")],
            ),
            shares.panel(
                "Mean of 10 random draws", "share of applicants", xlabel="factor on income",
                xticks=factors.stops[::5], ylim=(-0.015, 0.5), yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={"Income × 1,000": {"factor": 1000}, "Income × 0.001": {"factor": 0.001}},
    )  # fmt: skip


def three_learners(
    X: ArrayLike, y: ArrayLike, learners: Mapping[str, Callable[[Array, Array, Array], Array]]
) -> Figure:
    """Refit each `learner(X, y, queries)` on centered (flipper, bill) as the bill's unit changes.

    A learner returns a score for each query: positive for Adelie (+1), negative for Chinstrap.
    """
    (X, y), learners = labelled(X, y), dict(learners)
    limits = (170, 215), (31, 59)
    grid = look.grid(*limits, 48)
    queries = np.vstack([X, grid])

    @cache
    def scores(name: str, unit: float) -> list[Array]:
        """On the penguins, and on the grid."""
        Z = (queries - X.mean(axis=0)) / [1, unit]
        return np.split(learners[name](Z[: len(X)], y, Z), [len(X)])

    def draw(*axes: Axes, unit: float) -> str:
        changes = []
        for ax, name in zip(axes, learners, strict=True):
            on_birds, on_grid = scores(name, unit)
            look.regions(ax, grid, on_grid)
            look.classes(ax, X, y, [1, -1], ms=5.5)
            changed = (on_birds > 0) != (scores(name, 1.0)[0] > 0)
            look.rings(ax, X[changed], ms=9)
            changes.append(f"{name}: {changed.sum()}")
        return (
            f"With the bill in units of {unit:,g} mm in place of millimeters, this many of the "
            f"{len(X)} decisions change. {'. '.join(changes)}."
        )

    keys = [*look.class_keys(["Adelie", "Chinstrap"]), look.ring_key("changed")]
    return Figure(
        "Three learners under a change of unit",
        [Slider("unit", "Unit of bill length", Slider.log_stops(0.01, 1000, 5), 1, "{:,g} mm")],
        [
            Panel(name, "flipper length (mm)", "bill length (mm)", *limits, legend=keys)
            for name in learners
        ],
        draw,
        presets={"Meters": {"unit": 1000}, "Hundredths of a millimeter": {"unit": 0.01}},
    )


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
    return Slider("unit", "Unit of income", Slider.log_stops(1, 100_000), 1000, _dollars)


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


def _mass(grams: float) -> str:
    return f"{grams:g} g" if grams < 1000 else f"{grams / 1000:g} kg"
