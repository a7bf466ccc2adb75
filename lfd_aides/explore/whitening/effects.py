"""Figures of what the three steps do to a learner's decisions. The lesson gives each experiment."""

from collections.abc import Callable
from functools import cache, wraps
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator, default_rng

from lfd_aides._text import plain, some
from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.explore.whitening.clouds import SQUARE, plane_panel
from lfd_aides.figures import Choice, Figure, Panel, Slider, Trials, look
from lfd_aides.neighbors import NearestNeighbor
from lfd_aides.preprocessing import Center, Normalize, Whiten

_STEPS = {"nothing": None, "center": Center, "normalize": Normalize, "whiten": Whiten}
_WRITTEN = {"shift": "x₂ + {0:g}", "rescale": "{1:g}·x₂", "shear": "x₂ + {0:g}·x₁"}


def distortions(experiment: Callable[..., Any]) -> Figure:
    """The decisions of `experiment(Phi, X, y, X_new)` that change when x₂ is distorted."""
    amounts = Slider("amount", "Amount of distortion", Slider.linear_stops(0, 1, 0.05), 1, "{:.0%}")
    kinds = Choice("distortion", "Distortion", _WRITTEN, "shear")
    steps = Choice("step", "Preprocessing", _STEPS, "normalize")
    rng, pale = default_rng(0), look.tint(look.GREY, 0.2)
    examples = look.grid((-0.75, 0.75), (-0.75, 0.75), 4) + rng.uniform(-0.2, 0.2, (16, 2))
    y = rng.permutation(np.resize([1, -1], 16))
    x_1, x_2 = 1.3 * np.vstack([examples, rng.uniform(-1, 1, (400, 2)), SQUARE]).T

    @cache
    def received(distortion: str, amount: float, step: str) -> tuple[Array, ...]:
        added = 2 * amount * {"shift": 1, "rescale": x_2, "shear": x_1}[distortion]
        X, X_new, frame = np.split(np.column_stack([x_1, x_2 + added]), [16, 416])
        Phi = kind().fit(X).transform if (kind := _STEPS[step]) else np.array
        return Phi(X), Phi(X_new), Phi(frame), call(experiment, Phi, X, y, X_new, shape=(400,))

    def draw(left: Axes, right: Axes, amount: float, distortion: str, step: str) -> str:
        for ax, done in (left, "nothing"), (right, step):
            Z, Z_new, frame, decisions = received(distortion, amount, done)
            _, before, plain_frame, plain_decisions = received("shift", 0, done)
            look.polygon(ax, plain_frame, pale)
            look.segments(ax, frame[:-1], frame[1:], color=look.INK, lw=1.5)
            look.classes(ax, Z, y, [1, -1], ms=6.5)
        changed = decisions != plain_decisions
        look.points(right, Z_new[changed], look.INK, ms=3, mew=0, zorder=2)
        return (
            f"The clerk writes {_WRITTEN[distortion].format(2 * amount, 1 + 2 * amount)} for x₂, "
            f"and we {step.replace('nothing', 'do nothing')}. The learner's inputs are "
            f"{_relation(Z_new, before)}, and {changed.sum()} of 400 new decisions change."
        )

    dot = look.key("a decision that changed", marker="o", ms=3)
    keys = look.area_key("with no distortion", pale), dot
    written = plane_panel("The clerk writes", "x", legend=look.class_keys(["approve", "deny"]))
    panels = written, plane_panel("The learner receives", "z", legend=keys)
    pairs = product(kinds.stops, steps.stops)
    presets = {f"{d.title()}, then {step}": {"distortion": d, "step": step} for d, step in pairs}
    controls = amounts, kinds, steps
    return Figure("Which step undoes which distortion", controls, panels, draw, presets)


def thermometers(experiment: Callable[..., Any]) -> Figure:
    """The errors and inputs that `experiment(rng, noise, d, question)` returns by name, with y."""
    controls = [
        Slider("noise", "Noise of a thermometer", Slider.log_stops(0.01, 1, 5), 1, "{:g} °C"),
        Slider("d", "Thermometers d", [2, 4, 8]),
        Choice("question", "The question", ["is it above 0 °C?", "is x₁ above x₂?"]),
    ]
    errors_last = wraps(experiment)(lambda rng, **setting: experiment(rng, **setting)[::-1])
    runs = Trials(errors_last, *controls, trials=50)
    cost = look.Curves(controls[0], runs.results, by=controls[1:], traced=True)

    def draw(*axes: Axes, noise: float, d: int, question: str) -> str:
        y, inputs = runs.first(noise, d, question)
        for ax, Z in zip(axes[:-1], inputs.values(), strict=False):
            look.classes(ax, np.c_[Z, np.zeros(len(Z))][:, :2], y > 0, [True, False], ms=5)
        means = zip(runs.results, cost.draw(axes[-1], noise, d, question), strict=True)
        errors = some((f"{mean:.1%} {name}" for name, mean in means), 6)
        return (
            f"With {d} thermometers and noise of {noise:g} °C, E_out is {errors}. Each is a mean "
            "over 50 data sets, and the clouds show two columns of one set."
        )

    names, keys = runs.first(*(c.default for c in controls))[1], look.class_keys(["yes", "no"])
    panels = [plane_panel(name.capitalize(), "z", 4.5, 4.5, legend=keys) for name in names][:2]
    ticks = {p / 100: f"{p:g}%" for p in Slider.log_stops(0.01, 100, 3)}
    curve = cost.panel("Errors", "E_out (log scale)", xlabel="noise (°C)", ylog=True, yticks=ticks)
    presets: dict[str, Any] = {
        "Eight nearly perfect": {"noise": 0.01, "d": 8},
        "The other question": {"noise": 0.01, "question": "is x₁ above x₂?"},
    }
    return Figure("Whitening a nearly singular Σ", controls, [*panels, curve], draw, presets)


def new_batch(X: Array, species: Array, experiment: Callable[..., Any]) -> Figure:
    """New penguins, as `experiment(X, y, X_new, refit)` places and names them: Z, Z_new, names."""
    counts = Slider("count", "Gentoo in the batch", range(0, 41, 2), 14, "{} of 40")
    fits = {"the training birds": "training Φ", "the new batch": "refitted Φ"}
    sources = Choice("source", "The batch's Φ is fitted on", fits, "the new batch")
    names, kinds = np.unique(species), (species == "Gentoo", species != "Gentoo")

    def trial(rng: Generator, count: int, source: str) -> Any:
        gentoo, others = (np.array_split(rng.permutation(np.flatnonzero(k)), 2) for k in kinds)
        past, new = np.r_[gentoo[0], others[0]], np.r_[gentoo[1][:count], others[1][: 40 - count]]
        Z, Z_new, guesses = experiment(X[past], species[past], X[new], source == "the new batch")
        wrong = guesses != species[new]
        return Z, Z_new, species[past], species[new], wrong, wrong.mean()

    runs = Trials(trial, counts, sources, trials=20)
    errors = dict(zip(fits.values(), runs.results["trial"].swapaxes(0, 1), strict=True))
    cost = look.Curves(counts, errors, traced=True)

    def draw(plane: Axes, curve: Axes, count: int, source: str) -> str:
        Z, Z_new, y, y_new, wrong = runs.first(count, source)
        for name, color in zip(names, look.COLORS, strict=False):
            look.points(plane, Z[y == name], look.tint(color, 0.3), ms=8, mew=0, zorder=1)
        look.classes(plane, Z_new, y_new, list(names), ms=6.5)
        look.rings(plane, Z_new[wrong])
        error = cost.draw(curve, count, mark=[fits[source]])[sources.index(source)]
        return (
            f"With {count} Gentoo among 40 new rows, and Φ fitted on {source}, {error:.1%} are "
            "misnamed, as a mean over 20 splits. The left panel shows one, its training rows pale."
        )

    keys = [*look.class_keys(list(names)), look.ring_key("misnamed")]
    plane = Panel("Where the new batch lands", "z₁", "z₂", equal=True, legend=keys)
    curve = cost.panel("The error on the batch", "share misnamed", ylim=(0, 1), yformat="{x:.0%}")
    presets = {"All Gentoo, training Φ": {"count": 40, "source": "the training birds"}}
    title = "A new batch, and two ways to transform it"
    return Figure(title, [counts, sources], [plane, curve], draw, presets)


def soft_whitening(X: Array, y: Array, experiment: Callable[..., Any]) -> Figure:
    """New digits, as `experiment(X, y, X_new, epsilon)` whitens and names them: Z_new, names."""
    epsilons = Slider("epsilon", "Added variance ε", Slider.log_stops(1e-5, 100, 2), 100, plain)
    past, new = np.array_split(default_rng(0).permutation(len(X))[:2000], 2)
    results = {epsilon: experiment(X[past], y[past], X[new], epsilon) for epsilon in epsilons.stops}
    originals, truth = X[new[:6]], y[new]
    wrong = np.transpose([guesses != truth for _, guesses in results.values()])
    raw = np.mean(NearestNeighbor().fit(X[past], y[past]).predict(X[new]) != truth)
    cost = look.Curves(epsilons, {"after Φ": wrong, "1-NN on raw pixels": raw}, traced=True)

    def draw(images: Axes, curve: Axes, epsilon: float) -> str:
        Z, guesses = (part[:6] for part in results[epsilon])
        look.picture(images, look.digit_sheet([originals, 0.4 * Z / Z.std()], 6), (0, 106, 0, 34))
        for n, guess in enumerate(guesses):
            mark, color = ("✓", look.INK) if guess == truth[n] else ("✗", look.RED)
            look.label(images, [8 + 18 * n, -7], f"{guess}\n{mark}", color=color)
        return (
            f"With ε = {plain(epsilon)}, {cost.draw(curve, epsilon)[0]:.1%} of {len(truth):,} new "
            f"digits are misnamed. On raw pixels, 1-NN misnames {raw:.1%}."
        )

    rows = {26.0: "new digit", 8.0: "after Φ", -7.0: "named"}
    axes = "six of the new digits", "", (-2, 108), (-16, 36)
    sheet = Panel("What the learner sees", *axes, xticks=[], yticks=rows, equal=True)
    curve = cost.panel("The error on new digits", "E_out", ylim=(0, 1), yformat="{x:.0%}")
    return Figure("Whitening digits, gently", [epsilons], [sheet, curve], draw)


def _relation(Z: Array, before: Array) -> str:
    """Return words for how Z differs from `before`, of which it is an affine image."""
    A = np.linalg.lstsq(before - before[0], Z - Z[0], rcond=None)[0]
    if np.allclose(A, np.eye(2)):
        return "just as without the distortion" if np.allclose(Z, before) else "only shifted"
    turn = abs(np.degrees(np.arctan2(A[0, 1], A[0, 0])))
    return f"only turned, by {turn:.1f}°" if np.allclose(A.T @ A, np.eye(2)) else "out of shape"
