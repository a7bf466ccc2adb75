"""Figures of what the three steps do to a learner's decisions. The lesson gives each experiment."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator, default_rng

from lfd_aides._text import plain, some
from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.explore.whitening.clouds import SQUARE, draw_grid, plane_panel
from lfd_aides.figures import Choice, Figure, Panel, Slider, Trials, look
from lfd_aides.neighbors import NearestNeighbor
from lfd_aides.preprocessing import Center, Normalize, Whiten

_STEPS = {"nothing": None, "center": Center, "normalize": Normalize, "whiten": Whiten}
_WRITTEN = {"shift": "x₂ + {0:g}", "rescale": "{1:g}·x₂", "shear": "x₂ + {0:g}·x₁"}


def distortions(experiment: Callable[..., Any]) -> Figure:
    """The decisions of `experiment(Phi, X, y, X_new)` that change when x₂ is distorted."""
    amounts = Slider("amount", "Amount", Slider.linear_stops(0, 1, 0.05), 1, "{:.0%}")
    kinds = Choice("distortion", "Distortion", _WRITTEN, "shear")
    steps = Choice("step", "Preprocessing", _STEPS, "normalize")
    rng = default_rng(0)
    examples = look.grid((-0.75, 0.75), (-0.75, 0.75), 4) + rng.uniform(-0.2, 0.2, (16, 2))
    y = rng.permutation(np.resize([1, -1], 16))
    x_1, x_2 = 1.3 * np.vstack([examples, rng.uniform(-1, 1, (400, 2)), SQUARE]).T

    @cache
    def received(distortion: str, amount: float, step: str) -> tuple[Array, ...]:
        added = 2 * amount * {"shift": 1, "rescale": x_2, "shear": x_1}[distortion]
        X, X_new, frame = np.split(np.column_stack([x_1, x_2 + added]), [16, 416])
        Phi = kind().fit(X).transform if (kind := _STEPS[step]) else np.array
        return Phi(X), Phi(X_new), Phi(frame), call(experiment, Phi, X, y, X_new, shape=(400,))

    def draw(*axes: Axes, amount: float, distortion: str, step: str) -> str:
        _, Z_new, _, decisions = distorted = received(distortion, amount, step)
        written = *received(distortion, amount, "nothing")[:3], decisions
        plainly = received("shift", 0, step)
        unit, changed = 0.6 if step in ("normalize", "whiten") else 1, decisions != plainly[3]
        for ax, (Z, new, frame, said) in zip(axes, (written, plainly, distorted), strict=True):
            draw_grid(ax, zoom := 1 if ax is axes[0] else unit)
            look.polygon(ax, frame / zoom, "none", ec=look.INK, lw=1.5, zorder=4)
            for label, color in (1, look.BLUE), (-1, look.RED):
                look.points(ax, new[said == label] / zoom, look.tint(color, 0.35), ms=6, mew=0)
            look.classes(ax, Z / zoom, y, [1, -1], ms=8, zorder=5)
        look.points(axes[2], Z_new[changed] / unit, look.INK, ms=3.5, mew=0)
        look.label(axes[2], [5.2, -4.2], f"• {changed.sum()} changed", ha="right", weight="bold")
        return (
            f"The clerk writes {_WRITTEN[distortion].format(2 * amount, 1 + 2 * amount)} for x₂, "
            f"and we {step.replace('nothing', 'do nothing')}. The learner's inputs are "
            f"{_relation(Z_new, plainly[1])}, and {changed.sum()} of 400 new decisions change."
        )

    titles = "Φ of the original inputs", "Φ of what the clerk writes"
    panels = [plane_panel("The clerk writes", "x", 3.6, 4.7, grid=False, width=0.68)]
    panels += [plane_panel(title, "z", 5.4, 4.7, grid=False) for title in titles]
    pairs = [("shift", "nothing"), ("rescale", "center"), ("rescale", "normalize")]
    pairs += [("shear", "normalize"), ("shear", "whiten")]
    presets = {f"{d.title()}, then {step}": {"distortion": d, "step": step} for d, step in pairs}
    return Figure("Which step undoes what", [amounts, kinds, steps], panels, draw, presets)


def thermometers(experiment: Callable[..., Any]) -> Figure:
    """The errors and inputs that `experiment(rng, noise, d, question)` returns by name, with y."""
    controls = [
        Slider("noise", "Noise", Slider.log_stops(0.01, 1, 5), 1, "{:g} °C"),
        Slider("d", "Thermometers d", [2, 4, 8]),
        Choice("question", "Question", ["is it above 0 °C?", "is x₁ above x₂?"]),
    ]
    errors_last = wraps(experiment)(lambda rng, **setting: experiment(rng, **setting)[::-1])
    runs = Trials(errors_last, *controls, trials=50)
    (first, whole), *rest = runs.results.items()  # drawn in full, and named at its flat end
    cost = look.Curves(controls[0], {"": whole} | dict(rest), by=controls[1:], traced=True)
    baseline = look.Curves(controls[0], {first: whole}, by=controls[1:])

    def draw(*axes: Axes, noise: float, d: int, question: str) -> str:
        y, inputs = runs.first(noise, d, question)
        for ax, Z in zip(axes[:-1], inputs.values(), strict=False):
            look.classes(ax, np.c_[Z, np.zeros(len(Z))][:, :2], y > 0, [True, False], ms=5)
        (end,) = baseline.draw(axes[-1], 0.01, d, question, mark=[])
        look.label(axes[-1], (0.01, end), first, dy=13 if end > 0.25 else -13, ha="left")
        means = cost.draw(axes[-1], noise, d, question, whole=question != controls[2].default)
        errors = some((f"{E:.1%} {name}" for name, E in zip(runs.results, means, strict=True)), 6)
        return f"With {d} thermometers and noise of {noise:g} °C, the mean E_out is {errors}."

    names, keys = runs.first(*(c.default for c in controls))[1], look.class_keys(["yes", "no"])
    panels = [plane_panel(name.capitalize(), "z", 4.5, 4.5, legend=keys) for name in names][:2]
    curve = cost.panel("Errors", "E_out", [-0.06, 0.56], xlabel="noise (°C)", yformat="{x:.0%}")
    presets: dict[str, Any] = {"Eight nearly perfect": {"noise": 0.01, "d": 8}}
    presets["The other question"] = {"noise": 0.01, "question": "is x₁ above x₂?"}
    return Figure("Thermometers side by side", controls, [*panels, curve], draw, presets)


def new_batch(X: Array, species: Array, experiment: Callable[..., Any]) -> Figure:
    """New penguins, as `experiment(X, y, X_new, refit)` places and names them: Z, Z_new, names."""
    counts = Slider("count", "Gentoo in the batch", range(0, 41, 2), 14, "{} of 40")
    fits = {"the training birds": "training Φ", "the new batch": "refitted Φ"}
    sources = Choice("source", "Fit its Φ on", fits, "the new batch")
    names, kinds = np.unique(species), (species == "Gentoo", species != "Gentoo")

    def trial(rng: Generator, count: int, source: str) -> Any:
        gentoo, others = (np.array_split(rng.permutation(np.flatnonzero(k)), 2) for k in kinds)
        past, new = np.r_[gentoo[0], others[0]], np.r_[gentoo[1][:count], others[1][: 40 - count]]
        Z, Z_new, guesses = experiment(X[past], species[past], X[new], source == "the new batch")
        wrong = guesses != species[new]
        return Z, Z_new, species[past], species[new], wrong, wrong.mean()

    runs = Trials(trial, counts, sources, trials=20)
    errors = dict(zip(fits.values(), runs.results["trial"].swapaxes(0, 1), strict=True))
    cost = look.Curves(counts, errors | {"training Φ": np.nan}, traced=True)  # that is drawn whole

    def draw(plane: Axes, curve: Axes, count: int, source: str) -> str:
        Z, Z_new, y, y_new, wrong = runs.first(count, source)
        for name, color in zip(names, look.COLORS, strict=False):
            look.points(plane, Z[y == name], look.tint(color, 0.3), ms=8, mew=0, zorder=0.5)
        look.segments(plane, runs.first(count, "the training birds")[1], Z_new, lw=0.6, zorder=1)
        look.classes(plane, Z_new, y_new, list(names), ms=7)
        look.rings(plane, Z_new[wrong], mew=0.8)
        curve.plot(counts.stops, steady := errors["training Φ"].mean(axis=0), color=look.INK)
        look.label(curve, (40, steady[-1]), "training Φ", dy=13, ha="right")
        cost.draw(curve, count, mark=[])
        look.here(curve, (count, error := errors[fits[source]][:, counts.index(count)].mean()))
        return (
            f"With {count} Gentoo among 40 new birds, and Φ fitted on {source}, {error:.1%} are "
            "misnamed, as a mean over 20 splits. In the split shown, those have a ring."
        )

    plane = Panel("", "z₁", "z₂", equal=True, legend=look.class_keys(names.tolist()))
    curve = cost.panel("The error on the batch", "share misnamed", ylim=(0, 1), yformat="{x:.0%}")
    presets = {"All Gentoo, training Φ": {"count": 40, "source": "the training birds"}}
    return Figure("Two ways to transform a batch", [counts, sources], [plane, curve], draw, presets)


def soft_whitening(X: Array, y: Array, experiment: Callable[..., Any]) -> Figure:
    """New digits, as `experiment(X, y, X_new, epsilon)` whitens and names them: Z_new, names."""
    epsilons = Slider("epsilon", "Added variance ε", Slider.log_stops(1e-5, 100, 2), 100, plain)
    past, new = np.array_split(default_rng(0).permutation(len(X))[:2000], 2)
    runs = (experiment(X[past], y[past], X[new], epsilon) for epsilon in epsilons.stops)
    results = [(np.array(Z[:6]), guesses) for Z, guesses in runs]
    originals, truth = X[new[:6]], y[new]
    wrong = np.transpose([guesses != truth for _, guesses in results])
    raw = np.mean(NearestNeighbor().fit(X[past], y[past]).predict(X[new]) != truth)
    cost = look.Curves(epsilons, {"after Φ": wrong, "raw pixels": raw}, traced=True)

    def draw(images: Axes, curve: Axes, epsilon: float) -> str:
        Z, guesses = (part[:6] for part in results[epsilons.index(epsilon)])
        look.picture(images, look.digit_sheet([originals, 0.4 * Z / Z.std()], 6), (0, 106, 0, 34))
        for n, guess in enumerate(guesses):
            mark, color = ("✓", look.INK) if guess == truth[n] else ("✗", look.RED)
            look.label(images, [8 + 18 * n, -5], f"{guess} {mark}", color=color, fontsize=18)
        look.label(images, [53, 38], "six new digits, and under each its z")
        look.label(images, [53, -13], "what 1-NN calls them")
        return (
            f"With ε = {plain(epsilon)}, {cost.draw(curve, epsilon)[0]:.1%} of {len(truth):,} new "
            f"digits are misnamed. On raw pixels, 1-NN misnames {raw:.1%}."
        )

    sheet = Panel("", "", "", (-1, 107), (-19, 46), equal=True, bare=True, width=1.4)
    curve = cost.panel("The error on new digits", "E_out", ylim=(0, 1), yformat="{x:.0%}")
    return Figure("Whitening digits, gently", [epsilons], [sheet, curve], draw)


def _relation(Z: Array, before: Array) -> str:
    """Return words for how Z differs from `before`, of which it is an affine image."""
    A = np.linalg.lstsq(before - before[0], Z - Z[0], rcond=None)[0]
    if np.allclose(A, np.eye(2)):
        return "just as without the distortion" if np.allclose(Z, before) else "only shifted"
    turn = abs(np.degrees(np.arctan2(A[0, 1], A[0, 0])))
    return f"only turned, by {turn:.1f}°" if np.allclose(A.T @ A, np.eye(2)) else "out of shape"
