"""The figures of lesson 03. Each experiment takes and returns what its default does."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

import lfd_aides
from lfd_aides._text import plain, signed
from lfd_aides._validation import Array, as_labels
from lfd_aides.checks import Mistake, call
from lfd_aides.checks.pca import rebuild as check_rebuild
from lfd_aides.datasets import intensity_and_symmetry
from lfd_aides.explore.pca import experiments
from lfd_aides.explore.pca.parts import (
    Names,
    centered_cloud,
    direction,
    draw_axis,
    draw_tiles,
    in_scale,
    named_rows,
    plane_panel,
    shaded_digits,
    sheet_panel,
)
from lfd_aides.figures import Choice, Figure, Handle, Panel, Slider, look

Experiment = Callable[..., Any]

_ANGLES = range(0, 181, 5)
_K_STOPS = [
    *range(10), *range(10, 20, 2), *range(20, 60, 5), *range(60, 100, 10), *range(100, 240, 20), 256
]  # fmt: skip


def turn_direction(
    marks: ArrayLike, experiment: Experiment = experiments.project, names: Names = None
) -> Figure:
    """Two columns are centered, and projected on a unit vector v that turns."""
    X, labels, reach = centered_cloud(marks, names, " (centered)")
    angles = Slider("angle", "Direction of v", _ANGLES, 0, "{}°")
    results = [call(experiment, X, v, shape=[X.shape, (), ()]) for v in direction(_ANGLES)]
    rebuilt, variance, error = map(np.array, zip(*results, strict=True))
    budget = look.Curves(
        angles,
        {"variance of z": variance, "error": error, "their sum": variance + error},
        styles=[(look.BLUE, "-"), (look.RED, "--"), (look.INK, ":")],
        traced=True,
    )

    def draw(plane: Axes, curve: Axes, angle: int) -> str:
        n, v = angles.index(angle), direction(angle)
        draw_axis(plane, angle, reach, "v")
        look.segments(plane, X, rebuilt[n], color=look.RED, lw=1.2)
        look.points(plane, X, look.GREY, ms=5)
        look.points(plane, rebuilt[n], look.BLUE, "D", ms=5)
        readings = budget.draw(curve, angle, mark=["variance of z", "error"])
        kept, lost, both = (in_scale(value, X.var()) for value in readings)
        return (
            f"At {angle}°, v = ({signed(v[0])}, {signed(v[1])}). The variance of z is {kept} and "
            f"the reconstruction error is {lost}. Before rounding, their sum is {both}."
        )

    keys = [
        look.key("input x", look.GREY, "o"),
        look.key("rebuilt", look.BLUE, "D"),
        look.key("what is lost", look.RED, line="-"),
    ]
    best = angles.stops[variance.argmax()]
    return Figure(
        "Two numbers, and room for one",
        [angles],
        [
            plane_panel("Project on v", labels, reach, legend=keys),
            budget.panel("Kept and lost", "variance, or error", xticks=_ANGLES[::6]),
        ],
        draw,
        presets={f"{angle}°": {"angle": angle} for angle in (45, 90, best, (best + 90) % 180)},
        handles=[Handle("The tip of v", lambda angle: 0.9 * reach * direction(angle))],
    )


def rotation(marks: ArrayLike, names: Names = None) -> Figure:
    """One cloud as (x₁, x₂), as (z₁, z₂) on axes that turn, and as z₁ alone."""
    X, labels, reach = centered_cloud(marks, names, " (centered)")
    best = float(experiments.top_angle(X))
    ringed = np.prod(X @ direction([best, best + 90]).T, axis=1).argmax()  # far from both new axes
    stops = [best if angle == 5 * round(best / 5) else angle for angle in _ANGLES]

    def draw(*axes: Axes, angle: float) -> str:
        Z = X @ direction([angle, angle + 90]).T
        for ax, points, turn in zip(axes, (X, Z, Z * [1, 0]), (angle, 0, 0), strict=True):
            draw_axis(ax, turn, reach, "z₁")
            look.points(ax, points, look.GREY, ms=5)
            look.rings(ax, points[ringed])
        draw_axis(axes[0], angle + 90, reach, "z₂", look.RED)
        draw_axis(axes[1], 90, reach, "z₂", look.RED)
        first, second = Z.var(axis=0)
        correlation = np.mean(Z[:, 0] * Z[:, 1]) / (np.sqrt(first * second) + 1e-12 * reach**2)
        return (
            f"With the axes turned by {angle:.0f}°, z₁ has variance {in_scale(first, X.var())} "
            f"and z₂ has {in_scale(second, X.var())}. Their correlation is {signed(correlation)}."
        )

    return Figure(
        "Rotate, then drop",
        [Slider("angle", "Turn the axes by", stops, show="{:.0f}°")],
        [
            plane_panel("Inputs: (x₁, x₂)", labels, reach),
            plane_panel("Rotated: (z₁, z₂)", ["z₁", "z₂"], reach),
            plane_panel("Reduced: z₁ alone", ["z₁", "z₂, set to 0"], reach),
        ],
        draw,
        presets={"Along v₁": {"angle": best}},
    )


def rebuild_digits(
    X: ArrayLike,
    y: ArrayLike,
    rivals: Experiment = experiments.rivals,
    experiment: Experiment = experiments.share_lost,
) -> Figure:
    """One digit of each label, rebuilt from its coordinates along k orthonormal directions."""
    X, shades = shaded_digits(X)
    y, mean = as_labels(y, len(X)), X.mean(axis=0)
    originals = X[np.unique(y, return_index=True)[1][:10]]
    Sigma = np.cov(X, rowvar=False, bias=True)
    bases = call(rivals, Sigma, shape=None)
    if not isinstance(bases, dict) or not bases or not all(map(_is_basis, bases.values())):
        raise ValueError("rivals should return a dict of 256 × 256 arrays of orthonormal columns.")
    kept = Slider("k", "Numbers kept, k", _K_STOPS, 1)
    lost = {
        name: [call(experiment, Sigma, V[:, :k], shape=()) for k in _K_STOPS]
        for name, V in bases.items()
    }
    losses = look.Curves(kept, lost, log=False, traced=True)

    def draw(sheet: Axes, curve: Axes, k: int, directions: str) -> str:
        W = bases[directions][:, :k]
        draw_tiles(sheet, mean + (originals - mean) @ W @ W.T, shades, top=42)
        shares = zip(bases, losses.draw(curve, k, mark=[directions]), strict=True)
        listed = "; ".join(f"{name} {share:z.1%}" for name, share in shares)
        return f"Keeping {k} of 256 numbers, the share lost over {len(y):,} digits is: {listed}."

    backdrop = partial(named_rows, originals, shades, {17: "original", 59: "rebuilt"})
    return Figure(
        "Digits rebuilt from k numbers",
        [kept, Choice("directions", "Rebuild from", bases)],
        [
            sheet_panel("Some of the digits", (-22, 90), 77, backdrop),
            losses.panel("Reconstruction error", "share lost", yformat="{x:.0%}"),
        ],
        draw,
        presets={"k = 20": {"k": 20}}
        | {f"{name}, k = 50": {"k": 50, "directions": name} for name in bases},
    )


def digit_features(
    X: ArrayLike, y: ArrayLike, experiment: Experiment = experiments.vote_error
) -> Figure:
    """One digit against the rest, on the top two components and on the course's two features.

    PCA and the experiment learn from a random half of the digits, and the other half is the test.
    """
    X, (paper, ink) = shaded_digits(X)
    y = as_labels(y, len(X))
    if not 2 <= len(digits := np.unique(y).tolist()) <= 30:
        raise ValueError(f"This figure needs 2 to 30 different labels, and y has {len(digits)}.")
    train, test = np.array_split(np.random.default_rng(0).permutation(len(X)), 2)
    # The hand-made features are defined from −1 to 1. Converting in parts saves memory.
    parts = (2 * (part - paper) / (ink - paper) - 1 for part in np.array_split(X, 10))
    by_hand = np.vstack([intensity_and_symmetry(part) for part in parts])
    features, shown = [lfd_aides.PCA(2).fit(X[train]).transform(X), by_hand], test[:600]
    errors = {
        n: [call(experiment, Z[train], y[train] == n, Z[test], y[test] == n, shape=())
            for Z in features]
        for n in digits
    }  # fmt: skip

    def draw(*axes: Axes, digit: int) -> str:
        for ax, Z, error in zip(axes, features, errors[digit], strict=True):
            look.points(ax, Z[shown[y[shown] == digit]], ms=7)  # these cover their crosses
            look.readout(ax, f"{digit} against the rest: test error {error:.1%}")
        return (
            f"Asked whether a digit is {digit}, the learner is wrong {errors[digit][0]:.1%} of the "
            f"time on the top two components, and {errors[digit][1]:.1%} on intensity and "
            f"symmetry. Always answering no is wrong {np.mean(y[test] == digit):.1%} of the time."
        )

    rest = look.tint(look.RED, 0.6)
    keys = [look.key("the chosen digit", look.BLUE, "o"), look.key("the rest", rest, "X")]
    crosses = [partial(look.points, X=Z[shown], color=rest, marker="X", mew=0) for Z in features]
    panel = partial(Panel, readout=True, legend=keys)
    return Figure(
        "Two features for each digit",
        [Slider("digit", "Digit to pick out", digits, 1 if 1 in digits else None)],
        [
            panel("Found by PCA", "z₁", "z₂", backdrop=crosses[0]),
            panel("Made by hand", "intensity", "symmetry (0 is perfect)", backdrop=crosses[1]),
        ],
        draw,
        presets={f"Digit {digit}": {"digit": digit} for digit in (0, 8) if digit in digits},
    )


def misses_the_target(
    trials: int = 200,
    data: Experiment = experiments.side_by_side,
    experiment: Experiment = experiments.keep_one,
) -> Figure:
    """Two classes are stretched. Each trial draws `data` twice: to learn from, and to test on."""
    stops = Slider.linear_stops(0.2, 2.5, 0.1)
    spreads = Slider("spread", "Spread along the classes", stops, 0.4, "σ = {:.1f}")

    def trial(rng: np.random.Generator, spread: float) -> Any:
        return experiment(*data(rng, spread), *data(rng, spread))

    cost = look.Curves.of(trial, spreads, trials=trials, traced=True)
    samples = {spread: data(np.random.default_rng(0), spread) for spread in stops}
    reach = max(centered_cloud(X, None)[2] for X, _ in samples.values())

    def draw(plane: Axes, curve: Axes, spread: float) -> str:
        X, y = samples[spread]
        X = X - np.mean(X, axis=0)
        look.classes(plane, X, y, [1, -1], ms=5)
        draw_axis(plane, experiments.top_angle(X), reach, "v₁", look.INK)
        cost.draw(curve, spread)
        listed = "; ".join(f"{name}, {mean:.1%}" for name, (mean, _) in cost.at(spread).items())
        return f"With a spread of {spread:g}, the mean E_test of {trials} data sets is: {listed}."

    return Figure(
        "Two classes, and room for one feature",
        [spreads],
        [
            plane_panel("One data set", ["x₁", "x₂"], reach, legend=look.class_keys(["+1", "−1"])),
            cost.panel("Learning from one feature", "E_test", yformat="{x:.0%}"),
        ],
        draw,
        presets={"Nearly round": {"spread": 1.1}, "Long classes": {"spread": 2}},
    )


def digit_components(X: ArrayLike) -> Figure:
    """Each vᵢ as an image, what it adds to the mean digit, and the digits at either end of it."""
    X, shades = shaded_digits(X)
    numbers = [*range(1, 19), 30, 50, 75, 100, 150, 200]
    pca, places = lfd_aides.PCA(256).fit(X), np.subtract(numbers, 1)
    V, eigenvalues = pca.components_[places], pca.eigenvalues_[places]
    extremes = X[np.argsort(X @ V.T, axis=0, kind="stable").T[:, np.r_[:5, -5:0]]]
    corners = [(18 * (n % 6), 25 * (n // 6)) for n in range(len(numbers))]

    def gallery(ax: Axes) -> None:
        for number, (left, top), v in zip(numbers, corners, V, strict=True):
            image = v.reshape(16, 16) / np.abs(v).max() * np.sign(shades[1] - shades[0])
            look.picture(ax, image, (left, left + 16, top + 16, top), cmap="RdBu")
            look.label(ax, (left + 8, top + 20.4), str(number))

    def draw(components: Axes, effect: Axes, i: int) -> str:
        n = numbers.index(i)
        x, y = np.add(corners[n], [17, -1])
        unseen = [(x, y), (108, y), (108, 99), (-2, 99), (-2, y + 25), (x, y + 25)]
        look.polygon(components, unseen, "white")
        steps = np.linspace(-3, 3, 5)[:, None] * np.sqrt(max(eigenvalues[n], 0))
        for top, row in (7, pca.mean_ + steps * V[n]), (33, extremes[n, :5]), (59, extremes[n, 5:]):
            draw_tiles(effect, row, shades, top)
        return (
            f"Component {i} has variance λ = {in_scale(eigenvalues[n], eigenvalues[0] / 100)}, or "
            f"{eigenvalues[n] / pca.eigenvalues_.sum():z.2%} of the total."
        )

    def captions(ax: Axes) -> None:
        look.label(ax, (44, 3.5), "x̄ + z v, as z goes from −3√λ to +3√λ")
        look.label(ax, (44, 29.5), "the real digits with the lowest z")
        look.label(ax, (44, 55.5), "the real digits with the highest z")

    keys = [look.area_key("adds ink", look.BLUE), look.area_key("takes ink away", "firebrick")]
    return Figure(
        "The principal components of digits",
        [Slider("i", "Component", numbers, 1)],
        [
            sheet_panel("The components so far", (-2, 108), 99, gallery, legend=keys),
            sheet_panel("What the latest one does", (-2, 90), 77, captions),
        ],
        draw,
        presets={"Component 2": {"i": 2}, "Component 100": {"i": 100}},
    )


def three_traps(marks: ArrayLike, only: str | None = None, names: Names = None) -> Figure:
    """v₁ when not centered, in another unit, and whitened. `only` names one control to keep."""
    X, labels, reach = centered_cloud(marks, names)
    eigenvalues, V = np.linalg.eigh(X.T @ X / len(X))
    resamples = np.random.default_rng(0).integers(len(X), size=(12, len(X)))
    original, step = experiments.top_angle(X), float(plain(reach / 12, 1))

    def show(ax: Axes, trap: str, amount: float) -> str:
        if trap == "whitening":
            Z = X @ (V * eigenvalues ** (-amount / 2)) @ V.T
            angle = experiments.top_angle(Z[resamples] - Z[resamples].mean(axis=1, keepdims=True))
            small, large = np.linalg.eigvalsh(Z.T @ Z)
            said = f"When {amount:.0%} whitened, λ₁/λ₂ = {large / small:.2f}."
        else:
            Z, sign = (X + [amount, 0], "+") if trap == "shift" else (X * [amount, 1], "×")
            angle = experiments.top_angle(Z)
            said = f"With {labels[0]} {sign} {amount:g}, v₁ is at {angle:.0f}°."
        zoom = 1 if trap == "shift" else np.linalg.norm(Z, axis=1).max()
        look.points(ax, Z / zoom, look.GREY, ms=4.5)
        draw_axis(ax, angle, max(ax.get_xlim()))
        return said

    def draw(*axes: Axes, **values: float) -> str:
        said = [show(ax, trap, values[trap]) for ax, trap in zip(axes, chosen, strict=True)]
        return f"{' '.join(said)} At first, v₁ was at {original:.0f}°."

    keys = [look.key("v₁", look.BLUE, line="-"), look.key("at first", line=":")]
    first = partial(draw_axis, angle=original, reach=2 * reach + 1, color=look.INK, ls=":")
    plane = partial(plane_panel, backdrop=first, legend=keys)
    zoomed = [f"{label} (zoomed)" for label in labels]
    panels = {
        "shift": plane("With a shift", labels, reach + 10 * step, xlim=(-reach, reach + 20 * step)),
        "factor": plane("Another unit", zoomed, 1.08),
        "whitening": plane("v₁ of resamples", zoomed, 1.08),
    }
    if only not in (None, *panels):
        raise ValueError(f"only is {only!r}. Give one of {list(panels)}, or leave it out.")
    chosen = [only] if only else list(panels)
    if "whitening" in chosen and eigenvalues[0] <= 1e-14 * eigenvalues[1]:
        raise ValueError("These rows lie on one line, or nearly so, and cannot be whitened.")
    sliders = [
        Slider("shift", f"Add to {labels[0]}", step * np.arange(21)),
        Slider("factor", f"Multiply {labels[0]} by", Slider.log_stops(0.1, 10), 1),
        Slider("whitening", "Whiten", np.arange(21) / 20, show="{:.0%}"),
    ]
    controls = [slider for slider in sliders if slider.name in chosen]
    return Figure("What moves v₁?", controls, [panels[trap] for trap in chosen], draw)


def your_denoiser(rebuild: Experiment, X: ArrayLike) -> Figure:
    """`rebuild(X_train, X_new, k)` learns from up to 500 clean digits, and gets 50 noisy ones."""
    X, shades = shaded_digits(X)
    rng = np.random.default_rng(0)
    clean, train = np.split(X[rng.permutation(len(X))[:550]], [50])
    static, sigmas = rng.normal(size=clean.shape), np.ptp(shades) * np.arange(5) / 8
    kept = Slider("k", "Components kept, k", _K_STOPS[1:])
    noises = Slider("noise", "Noise in each pixel", sigmas, sigmas[3], "σ = {:.3g}")
    errors = experiments.denoising(train, clean, static, noises.stops)[:, _K_STOPS[1:]]
    by_pca = look.Curves(kept, {"PCA": errors}, by=[noises], log=False, traced=True)

    @cache
    def attempt(k: int, noise: float) -> tuple[Array, float]:
        try:
            rebuilt = call(rebuild, train, clean + noise * static, k, shape=clean.shape)
        except Mistake:
            if (feedback := check_rebuild(rebuild)).kind == "exercise_1":
                raise Mistake(feedback.kind, feedback.message) from None
            raise
        return rebuilt[:5].astype(np.float32), np.mean((rebuilt - clean) ** 2)

    def draw(sheet: Axes, curve: Axes, k: int, noise: float) -> str:
        draw_tiles(sheet, clean[:5] + noise * static[:5], shades, top=20)
        by_pca.draw(curve, k, noise, mark=[])
        rebuilt, error = attempt(k, noise)
        draw_tiles(sheet, rebuilt, shades, top=40)
        look.here(curve, [k, min(error, curve.get_ylim()[1])])
        before, after = (
            in_scale(e, sigmas[3] ** 2) for e in (noise**2 * np.mean(static**2), error)
        )
        return (
            f"With noise of σ = {noise:.3g}, the noisy digits differ from the clean ones by "
            f"{before} per pixel, in mean square. After your function with k = {k}, by {after}."
        )

    backdrop = partial(named_rows, clean[:5], shades, {8: "clean", 28: "noisy", 48: "yours"})
    keys = [look.key("PCA", line="-"), look.key("your function", look.ORANGE, "o", mec=look.INK)]
    return Figure(
        "Your function on noisy digits",
        [kept, noises],
        [
            sheet_panel("Digits that it has not seen", (-16, 90), 57, backdrop),
            by_pca.panel("Distance from the clean digits", "squared error per pixel", legend=keys),
        ],
        draw,
        presets={"k = 30": {"k": 30}, "No noise": {"k": 256, "noise": 0}},
    )


def _is_basis(V: Array) -> bool:
    return np.shape(V) == (256, 256) and np.allclose(np.transpose(V) @ V, np.eye(256), atol=1e-6)
