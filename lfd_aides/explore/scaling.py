"""Figures for lesson 01: units, and the learners that mind them."""

from collections.abc import Callable, Mapping
from functools import cache

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._display import Choice, Figure, Panel, Slider, log_stops, look
from lfd_aides._validation import Array, as_labels, as_matrix
from lfd_aides.explore._bank import income_units, your_normalizer
from lfd_aides.neighbors import NearestNeighbor
from lfd_aides.preprocessing import Normalize

__all__ = [
    "credit_units",
    "income_units",
    "irrelevant_feature",
    "penguin_units",
    "three_learners",
    "your_normalizer",
]


def penguin_units(X: ArrayLike, y: ArrayLike) -> Figure:
    """5-NN on the four penguin measurements, as the unit of mass (the last, in grams) changes."""
    X, y = as_matrix(X).copy(), np.array(y)
    species = np.unique(y).tolist()
    units = log_stops(1, 100_000, per_decade=5)
    rng = np.random.default_rng(0)
    shuffles = [rng.permutation(len(X)) % 5 for _ in range(5)]

    def mistakes(unit: float, normalized: bool) -> Array:
        """For each shuffle, which penguins 5-fold cross-validation gets wrong."""
        measured = X / [1, 1, 1, unit]
        wrong = np.zeros((len(shuffles), len(X)), dtype=bool)
        for n, folds in enumerate(shuffles):
            for held in (folds == fold for fold in range(5)):
                Z = Normalize().fit(measured[~held]).transform(measured) if normalized else measured
                wrong[n, held] = (
                    NearestNeighbor(5).fit(Z[~held], y[~held]).predict(Z[held]) != y[held]
                )
        return wrong

    wrong = {
        inputs: {unit: mistakes(unit, inputs == "normalized") for unit in units}
        for inputs in ("raw", "normalized")
    }
    errors = {inputs: [w.mean() for w in by_unit.values()] for inputs, by_unit in wrong.items()}
    shown = X[:, [0, 3]] / [1, 1000]

    def draw(birds: Axes, curve: Axes, unit: float, inputs: str) -> str:
        look.rings(birds, shown[wrong[inputs][unit].mean(axis=0) > 0.5], ms=9)
        error = wrong[inputs][unit].mean()
        look.here(curve, [unit, error])
        variances = (X / [1, 1, 1, unit]).var(axis=0) if inputs == "raw" else np.ones(4)
        return (
            f"With mass in units of {_mass(unit)} and {inputs} inputs, mass supplies "
            f"{variances[3] / variances.sum():.2%} of the mean squared distance between two "
            f"penguins, and 5-NN names the wrong species {error:.1%} of the time."
        )

    def curves(ax: Axes) -> None:
        ax.plot(units, errors["raw"], color=look.INK)
        ax.plot(units, errors["normalized"], color=look.PURPLE, ls="--")

    return Figure(
        "Penguin species under a change of unit",
        [Slider("unit", "Unit of mass", units, 1, _mass), Choice("inputs", "Inputs", wrong)],
        [
            Panel(
                "Who is misnamed", "bill length (mm)", "body mass (kg)", (30, 61), (2.5, 6.5),
                legend=[*look.class_keys(species), look.ring_key("misnamed")],
                backdrop=lambda ax: look.classes(ax, shown, y, species, ms=5),
            ),
            Panel(
                "5-NN on all four measurements", "unit of mass", "cross-validation error",
                (0.7, 140_000), (0, 0.3), xlog=True, yformat="{x:.0%}", backdrop=curves,
                xticks={unit: _mass(unit) for unit in units[::5]},
                legend=[look.key("raw", line="-"), look.key("normalized", look.PURPLE, line="--")],
            ),
        ],
        draw,
        presets={"Kilograms": {"unit": 1000}, "Normalized": {"inputs": "normalized"}},
    )  # fmt: skip


def irrelevant_feature(trials: int = 200) -> Figure:
    """f = sign(x₁), and x₂ is noise with a 25th of x₁'s spread, which normalizing magnifies."""
    full = 25
    factors = np.arange(1, full + 1)
    sizes = [10, 20, 40, 80]
    rng = np.random.default_rng(0)
    samples = rng.uniform(-1, 1, (trials, max(sizes), 2)) / [1, full]
    tests = rng.uniform(-1, 1, (trials, 50, 2)) / [1, full]
    grid = look.grid((-1.1, 1.1), (-1.1, 1.1), 70)

    def errors(N: int) -> Array:
        """E_out of 1-NN at each magnification, averaged over all the trials at once."""
        across, up = (
            np.subtract(tests[:, :, None, i], samples[:, None, :N, i]) ** 2 for i in (0, 1)
        )
        nearest = np.array([(across + factor**2 * up).argmin(axis=2) for factor in factors])
        guesses = samples[np.arange(trials)[:, None], nearest, 0] > 0
        return np.mean(guesses != (tests[:, :, 0] > 0), axis=(1, 2))

    error = {N: errors(N) for N in sizes}

    def draw(plane: Axes, curve: Axes, factor: int, N: int) -> str:
        Z = samples[0, :N] * [1, factor]
        y = np.sign(Z[:, 0])
        look.regions(plane, grid, _lead(grid, Z, y))
        plane.axvline(0, color=look.INK, ls=":", lw=1.5)
        look.classes(plane, Z, y, [1, -1], ms=7)
        curve.plot(factors, error[N], color=look.INK)
        look.here(curve, [factor, error[N][factor - 1]])
        return (
            f"With x₂ magnified × {factor}, 1-NN on {N} examples has an out-of-sample error of "
            f"{error[N][factor - 1]:.1%}. Raw inputs give {error[N][0]:.1%} and equal spreads give "
            f"{error[N][-1]:.1%}. Each is a mean over {trials} data sets; the left panel shows one."
        )

    notes = {1: " (raw)", full: " (equal σ)"}
    return Figure(
        "Normalizing magnifies a feature that does not matter",
        [
            Slider("factor", "Magnify x₂", factors, 1, lambda n: f"× {n}{notes.get(n, '')}"),
            Slider("N", "Training examples N", sizes, 20),
        ],
        [
            Panel(
                "What 1-NN decides", "x₁, useful (no unit)", "x₂, noise, magnified",
                (-1.1, 1.1), (-1.1, 1.1), equal=True,
                legend=[*look.class_keys(["f = +1", "f = −1"]), look.key("true border", line=":")],
            ),
            Panel(
                "What it costs", "magnification of x₂ (times)", "out-of-sample error",
                (0, full + 1), (0, 0.2), yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={"Normalized": {"factor": full}, "Normalized, N = 80": {"factor": full, "N": 80}},
    )  # fmt: skip


def credit_units(X: ArrayLike, y: ArrayLike) -> Figure:
    """1-NN on (age, income): 500 past customers decide on 1,000 applicants, over 10 draws."""
    X = as_matrix(X).copy()
    y = as_labels(y, len(X)).copy()
    factors = log_stops(0.001, 1000, per_decade=5)
    rng = np.random.default_rng(0)
    draws = np.array([rng.permutation(len(X))[:1500] for _ in range(10)])
    past, new = draws[:, :500], draws[:, 500:]

    def decide(factor: float) -> Array:
        Z = X * [1, factor]
        return np.array(
            [
                NearestNeighbor().fit(Z[p], y[p]).predict(Z[n])
                for p, n in zip(past, new, strict=True)
            ]
        )

    decisions = {factor: decide(factor) for factor in factors}
    changed = {factor: d != decisions[1] for factor, d in decisions.items()}
    error = {factor: np.mean(d != y[new]) for factor, d in decisions.items()}
    shown = X[new[0, :300]]

    def draw(people: Axes, curve: Axes, factor: float) -> str:
        look.classes(people, shown, decisions[factor][0, :300], [1, -1], ms=5)
        look.rings(people, shown[changed[factor][0, :300]], ms=9)
        share = changed[factor].mean()
        look.here(curve, [factor, share, factor, error[factor]])
        return (
            f"With income multiplied by {factor:,g}, {share:.1%} of the decisions differ from "
            f"those in the recorded unit. The error is {error[factor]:.1%}, against "
            f"{error[1]:.1%} in the recorded unit."
        )

    def curves(ax: Axes) -> None:
        ax.plot(factors, [c.mean() for c in changed.values()], color=look.INK)
        ax.plot(factors, list(error.values()), color=look.PURPLE, ls="--")

    return Figure(
        "Real credit decisions under a change of unit",
        [Slider("factor", "Multiply income by", factors, 1, "{:,g}")],
        [
            Panel(
                "300 of the applicants", "age (years)", "income (recorded unit)",
                (16, 70), (shown[:, 1].min() * 0.8, shown[:, 1].max() * 1.2), ylog=True,
                yticks=[30, 100, 300],
                legend=[*look.class_keys(["approved", "denied"]), look.ring_key("changed")],
            ),
            Panel(
                "Mean of 10 random draws", "factor on income", "share of applicants",
                (0.0007, 1400), (-0.015, 0.5), xlog=True, yformat="{x:.0%}", backdrop=curves,
                xticks=factors[::5],
                legend=[
                    look.key("decision changed", line="-"),
                    look.key("decision wrong", look.PURPLE, line="--"),
                ],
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
    X = as_matrix(X).copy()
    y, learners = as_labels(y, len(X)).copy(), dict(learners)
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

    keys = [
        *look.class_keys(["Adelie", "Chinstrap"]),
        look.ring_key("changed"),
    ]
    return Figure(
        "Three learners under a change of unit",
        [Slider("unit", "Unit of bill length", log_stops(0.01, 1000, 5), 1, "{:,g} mm")],
        [
            Panel(name, "flipper length (mm)", "bill length (mm)", *limits, legend=keys)
            for name in learners
        ],
        draw,
        presets={"Meters": {"unit": 1000}, "Hundredths of a millimeter": {"unit": 0.01}},
    )


def _mass(grams: float) -> str:
    return f"{grams:g} g" if grams < 1000 else f"{grams / 1000:g} kg"


def _lead(queries: Array, X: Array, y: Array) -> Array:
    """Positive where 1-NN says +1, and smooth across the border."""
    squared = (X**2).sum(axis=1)[:, None] - 2 * X @ queries.T
    return squared[y < 0].min(axis=0, initial=1e9) - squared[y > 0].min(axis=0, initial=1e9)
