"""The figures of lesson 03."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._text import signed
from lfd_aides._validation import Array, as_labels, as_matrix
from lfd_aides.checks import call
from lfd_aides.explore._inputs import digit_rows
from lfd_aides.explore.pca import experiments
from lfd_aides.figures import Choice, Figure, Panel, Slider, look

_TAG = {"boxstyle": "circle,pad=0.15", "fc": "white", "ec": look.BLUE}
_FEWEST = 100
_K_STOPS = [
    *range(10), *range(10, 20, 2), *range(20, 60, 5), *range(60, 100, 10), *range(100, 240, 20), 256
]  # fmt: skip
_K_LABEL = "numbers kept, k (of 256)"


def turn_direction(marks: ArrayLike) -> Figure:
    """Project the centered rows, each a (midterm, final), on a unit vector v that turns."""
    X = _centered(marks)
    angles = Slider("angle", "Direction of v", range(0, 181, 5), 0, "{}°")
    directions = experiments.unit(angles.stops)
    rebuilt, variance, error = experiments.project(X, directions)
    budget = look.Curves(
        angles,
        {"variance of z": variance, "error": error, "their sum": variance + error},
        styles=[(look.BLUE, "-"), (look.RED, "--"), (look.INK, ":")],
    )
    reach = 1.08 * np.linalg.norm(X, axis=1).max()

    def draw(plane: Axes, curve: Axes, angle: int) -> str:
        n = angles.index(angle)
        _line(plane, directions[n], 2 * reach, lw=1.2)
        look.segments(plane, X, rebuilt[n], color=look.RED, lw=1.2)
        look.points(plane, X, look.GREY, ms=5)
        look.points(plane, rebuilt[n], look.BLUE, "D", ms=5)
        look.label(plane, 0.92 * reach * directions[n], "v", fontweight="bold", bbox=_TAG)
        budget.draw(curve, angle, mark=["variance of z", "error"])
        return (
            f"At {angle}°, v = ({signed(directions[n, 0])}, {signed(directions[n, 1])}). "
            f"The variance of z is {variance[n]:.2f} and the reconstruction error is "
            f"{error[n]:.2f}. Their sum is {variance[n] + error[n]:.2f}."
        )

    best = angles.stops[variance.argmax()]
    return Figure(
        "One number for each student",
        [angles],
        [
            Panel(
                "Project on v", "midterm − its mean (marks)", "final − its mean (marks)",
                (-1.3 * reach, 1.3 * reach), (-reach, reach), equal=True,
                legend=[
                    look.key("student x", look.GREY, "o"),
                    look.key("rebuilt, z v", look.BLUE, "D"),
                    look.key("what is lost", look.RED, line="-"),
                ],
            ),
            budget.panel(
                "Kept and lost", "mean square (marks²)", xlabel="direction of v (degrees)",
                ylim=(0, 1.08 * X.var(axis=0).sum()), xticks=angles.stops[::6],
            ),
        ],
        draw,
        presets={
            "The average": {"angle": 45},
            "The final alone": {"angle": 90},
            "Best": {"angle": best},
            "Worst": {"angle": (best + 90) % 180},
        },
    )  # fmt: skip


def rebuild_digits(X: ArrayLike, y: ArrayLike) -> Figure:
    """One of each digit, rebuilt from its coordinates along k orthonormal directions."""
    X = digit_rows(X, _FEWEST)
    y, mean = as_labels(y, len(X)), X.mean(axis=0)
    originals = X[np.unique(y, return_index=True)[1][:10]]
    bases, lost = experiments.rival_bases(X)
    nouns = {"PCA": "principal components", "random": "random directions"}
    kept = Slider("k", "Numbers kept, k", _K_STOPS, 2)
    losses = look.Curves(
        kept,
        {name: shares[_K_STOPS] for name, shares in lost.items()},
        styles=[(look.BLUE, "-"), (look.PURPLE, "--"), (look.GREY, ":")],
        log=False,
    )

    def draw(sheet: Axes, curve: Axes, k: int, directions: str) -> str:
        V = bases[directions][:k]
        _tiles(sheet, mean + (originals - mean) @ V.T @ V, columns=5, top=42)
        losses.draw(curve, k, mark=[directions])
        return (
            f"With k = {k} of the {nouns.get(directions, directions)}, the reconstruction error "
            f"over all {len(y):,} digits is {lost[directions][k]:.1%} of their variance."
        )

    def backdrop(ax: Axes) -> None:
        _tiles(ax, originals, columns=5, top=0)
        _row_names(ax, {17: "original", 59: "rebuilt"})

    return Figure(
        "Digits rebuilt from k numbers",
        [kept, Choice("directions", "Directions", bases)],
        [
            _sheet("One of each digit", (-22, 90), 77, backdrop),
            losses.panel(
                "What is lost", "reconstruction error", xlabel=_K_LABEL, yformat="{x:.0%}"
            ),
        ],
        draw,
        presets={
            "The mean digit": {"k": 0},
            "k = 20": {"k": 20},
            "k = 50": {"k": 50},
            "50 pixels": {"k": 50, "directions": "busiest pixels"},
            "50 random directions": {"k": 50, "directions": "random"},
        },
    )  # fmt: skip


def digit_features(X: ArrayLike, y: ArrayLike) -> Figure:
    """One digit against the rest, on the top two components and on the course's two features.

    PCA and 15-NN learn from a random half of the digits, and are judged on the other half.
    """
    X = digit_rows(X, _FEWEST)
    y = as_labels(y, len(X))
    digits, shown = np.unique(y).tolist(), slice(600)
    y_test, features, votes = experiments.two_features(X, y)

    def draw(*axes: Axes, digit: int) -> str:
        truth = y_test == digit
        errors = [np.mean(((labels == digit).mean(axis=1) > 0.5) != truth) for labels in votes]
        for ax, Z, error in zip(axes, features, errors, strict=True):
            look.points(ax, Z[shown][truth[shown]], ms=7)
            look.readout(ax, f"{digit} against the rest: test error {error:.1%}")
        return (
            f"Asked whether a digit is {digit}, 15-NN is wrong {errors[0]:.1%} of the time on the "
            f"top two components, and {errors[1]:.1%} on intensity and symmetry. Always answering "
            f"no is wrong {truth.mean():.1%} of the time."
        )

    def panel(title: str, xlabel: str, ylabel: str, Z: Array) -> Panel:
        rest = look.tint(look.RED, 0.6)
        return Panel(
            title, xlabel, ylabel, readout=True,
            # The chosen digits' larger circles cover their crosses.
            backdrop=lambda ax: look.points(ax, Z, rest, "X", ms=5, mew=0),
            legend=[look.key("the chosen digit", look.BLUE, "o"), look.key("the rest", rest, "X")],
        )  # fmt: skip

    return Figure(
        "Two features for each digit",
        [Slider("digit", "Digit to pick out", digits, 1 if 1 in digits else None)],
        [
            panel("Found by PCA", "z₁ (pixel units)", "z₂ (pixel units)", features[0][shown]),
            panel("Made by hand", "intensity (share of ink)", "symmetry (0 is perfect)",
                  features[1][shown]),
        ],
        draw,
        presets={f"Digit {digit}": {"digit": digit} for digit in (0, 8) if digit in digits},
    )  # fmt: skip


def misses_the_target(trials: int = 200) -> Figure:
    """Two classes lie side by side, and the slider stretches them along their common length."""
    stops = Slider.linear_stops(0.2, 2.5, 0.1)
    spreads = Slider("spread", "Spread along the classes", stops, 0.5, "σ = {:.1f}")
    rng, y = np.random.default_rng(0), np.tile([1, -1], 50)
    clouds, errors = experiments.stretched_classes(rng, trials, y, stops)
    cost = look.Curves(spreads, {"keep z₁": errors[0], "keep z₂": errors[1]})
    heights, reach = rng.uniform(-1, 1, len(y)), 1.08 * np.abs(clouds[-1]).max()

    def draw(plane: Axes, kept: Axes, curve: Axes, spread: float) -> str:
        X = clouds[spreads.index(spread)]
        v = experiments.top_direction(X)
        v = v * np.sign(v[1])
        look.classes(plane, X, y, [1, -1], ms=5)
        _line(plane, v, 2 * reach, color=look.INK, zorder=4)
        look.classes(kept, np.column_stack([X @ v, heights]), y, [1, -1], ms=5)
        first, second = cost.draw(curve, spread)
        return (
            f"With a spread of {spread:g} along the classes, a linear model on z₁ has an "
            f"out-of-sample error of {first:.1%}. On z₂, which PCA would drop, it has "
            f"{second:.1%}. Each is a mean over {trials} data sets of {len(y)} points; one is "
            "shown."
        )

    classes = look.class_keys(["+1", "−1"])
    return Figure(
        "The top component can miss the target",
        [spreads],
        [
            Panel(
                "The inputs", "x₁ (no unit)", "x₂ (no unit)", (-reach, reach), (-reach, reach),
                equal=True, legend=[*classes, look.key("v₁", line="-")],
            ),
            Panel(
                "What z₁ keeps", "z₁ (no unit)", "height (random, no meaning)",
                (-1.42 * reach, 1.42 * reach), (-1.5, 1.5), yticks=[], legend=classes,
            ),
            cost.panel(
                "What it costs", "out-of-sample error", xlabel="spread along the classes, σ",
                yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={"Nearly round": {"spread": 1}, "Long classes": {"spread": 2}},
    )  # fmt: skip


def digit_components(X: ArrayLike) -> Figure:
    """Each vᵢ as an image, what it adds to the mean digit, and the digits at either end of it."""
    numbers = [*range(1, 19), 30, 50, 75, 100, 150, 200]
    pca, extremes = experiments.components(digit_rows(X, _FEWEST), numbers)
    places = np.subtract(numbers, 1)
    V, eigenvalues = pca.components_[places], pca.eigenvalues_[places]
    steps = np.linspace(-3, 3, 5)[:, None]

    def corner(n: int) -> Array:
        return np.array([18 * (n % 6), 25 * (n // 6)])

    def gallery(ax: Axes) -> None:
        for n, v in enumerate(V):
            left, top = corner(n)
            image = v.reshape(16, 16) / np.abs(v).max()
            look.picture(ax, image, (left, left + 16, top + 16, top), cmap="RdBu")
            look.label(ax, (left + 8, top + 20.4), str(numbers[n]))

    def draw(components: Axes, effect: Axes, i: int) -> str:
        n = numbers.index(i)
        frame = corner(n) + [(-0.6, -0.6), (16.6, -0.6), (16.6, 16.6), (-0.6, 16.6)]
        look.segments(components, frame, np.roll(frame, 1, axis=0), color=look.INK, lw=2.5)
        _tiles(effect, pca.mean_ + steps * np.sqrt(eigenvalues[n]) * V[n], columns=5, top=7)
        _tiles(effect, extremes[n, :5], columns=5, top=33)
        _tiles(effect, extremes[n, 5:], columns=5, top=59)
        return (
            f"Component {i} has variance λ = {eigenvalues[n]:.3f}, which is "
            f"{eigenvalues[n] / pca.eigenvalues_.sum():.2%} of the total."
        )

    def captions(ax: Axes) -> None:
        look.label(ax, (44, 3.5), "x̄ + z v, as z goes from −3√λ to +3√λ")
        look.label(ax, (44, 29.5), "the real digits with the lowest z")
        look.label(ax, (44, 55.5), "the real digits with the highest z")

    blue, red = "#2166AC", "#B2182B"  # near the ends of the color map
    keys = [look.area_key("adds ink", blue), look.area_key("takes ink away", red)]
    return Figure(
        "The principal components of digits",
        [Slider("i", "Component", numbers, 1)],
        [
            _sheet("Components as images", (-2, 108), 99, gallery, legend=keys),
            _sheet("What the framed one does", (-2, 90), 77, captions),
        ],
        draw,
        presets={"Component 2": {"i": 2}, "Component 100": {"i": 100}},
    )


def three_traps(marks: ArrayLike) -> Figure:
    """The top direction of (midterm, final) when not centered, in another unit, and whitened."""
    X = _centered(marks)
    eigenvalues, V = np.linalg.eigh(X.T @ X / len(X))
    if eigenvalues[0] <= 1e-10 * eigenvalues[1]:
        raise ValueError("These marks lie on one line, and cannot be whitened. Add some scatter.")
    original = V[:, -1]
    radius = np.linalg.norm(X, axis=1).max()
    shifts = np.linspace(0, 10 * np.ceil(radius / 6), 21)
    resamples = np.random.default_rng(0).integers(len(X), size=(12, len(X)))

    def show(ax: Axes, Z: Array, directions: Array, **style: Any) -> None:
        look.points(ax, Z, look.GREY, ms=4.5)
        _line(ax, directions, 3 * max(ax.get_xlim()), zorder=4, **style)

    def draw(
        moved: Axes, scaled: Axes, white: Axes, shift: float, factor: float, whitening: float
    ) -> str:
        off_center = X + [shift, 0]
        stretched = X * [factor, 1]
        whitened = X @ (V * eigenvalues ** (-whitening / 2)) @ V.T
        samples = whitened[resamples]
        v_moved, v_scaled = map(experiments.top_direction, (off_center, stretched))
        show(moved, off_center, v_moved)
        show(scaled, _fit_in_circle(stretched), v_scaled)
        fan = experiments.top_direction(samples - samples.mean(axis=1, keepdims=True))
        show(white, _fit_in_circle(whitened), fan, lw=1)
        small, large = np.linalg.eigvalsh(whitened.T @ whitened)
        return (
            f"Left: with {shift:g} marks added and no centering, v₁ is at {_angle(v_moved)}°. "
            f"Middle: with the midterm × {factor:g}, it is at {_angle(v_scaled)}°. "
            f"Right: {whitening:.0%} whitened, λ₁/λ₂ = {large / small:.2f}. "
            f"The untouched marks give {_angle(original)}°."
        )

    def panel(title: str, key: str, xlim: tuple[float, float] | None = None) -> Panel:
        unit, ticks = ("marks", None) if xlim else ("zoomed to fit", [0])
        left, right = xlim or (-1.08, 1.08)
        half = (right - left) / 2
        return Panel(
            title, f"midterm ({unit})", f"final ({unit})", (left, right), (-half, half),
            equal=True, xticks=ticks, yticks=ticks,
            backdrop=lambda ax: _line(ax, original, 3 * right, color=look.INK, ls=":", lw=1.5),
            legend=[look.key(key, look.BLUE, line="-"), look.key("at first", line=":")],
        )  # fmt: skip

    return Figure(
        "Three ways to mislead PCA",
        [
            Slider("shift", "Left: add to the midterm", shifts, 0, "{:g} marks"),
            Slider("factor", "Middle: multiply it by", Slider.log_stops(0.1, 10), 1, "{:g}"),
            Slider("whitening", "Right: whiten", Slider.linear_stops(0, 1, 0.05), 0, "{:.0%}"),
        ],
        [
            panel("Not centered", "v₁", (-radius, radius + shifts[-1])),
            panel("Another unit", "v₁"),
            panel("Whitened", "v₁, resampled"),
        ],
        draw,
        presets={
            "Midterm × 10": {"factor": 10},
            "All three": {"shift": shifts[-1], "factor": 10, "whitening": 1},
            "Fully whitened": {"whitening": 1},
        },
    )


def your_denoiser(rebuild: Callable[[Array, Array, int], Any], X: ArrayLike) -> Figure:
    """`rebuild(X_train, X_new, k)` learns from up to 500 clean digits, and gets 50 noisy ones."""
    X = digit_rows(X, _FEWEST)
    rng = np.random.default_rng(0)
    clean, train = np.split(X[rng.permutation(len(X))[:550]], [50])
    static = rng.normal(size=clean.shape)
    kept = Slider("k", "Components kept, k", _K_STOPS[1:], 30)
    noises = Slider("noise", "Noise in each pixel", np.arange(5) / 4, 0.75, "σ = {:g}")
    errors = experiments.denoising(train, clean, static, noises.stops)
    by_pca = look.Curves(kept, {"PCA": errors[:, _K_STOPS[1:]]}, by=[noises], log=False)

    @cache
    def attempt(k: int, noise: float) -> tuple[Array, float]:
        rebuilt = call(rebuild, train, clean + noise * static, k, shape=clean.shape)
        return rebuilt[:5].astype(np.float32), np.mean((rebuilt - clean) ** 2)

    def draw(sheet: Axes, curve: Axes, k: int, noise: float) -> str:
        _tiles(sheet, clean[:5] + noise * static[:5], columns=5, top=20)
        by_pca.draw(curve, k, noise, mark=[])
        rebuilt, error = attempt(k, noise)
        _tiles(sheet, rebuilt, columns=5, top=40)
        look.here(curve, [k, min(error, curve.get_ylim()[1])])
        return (
            f"With noise of σ = {noise:g}, the noisy digits differ from the clean ones by "
            f"{np.mean((noise * static) ** 2):.3f} per pixel, in mean square. After your function "
            f"with k = {k}, they differ by {error:.3f}."
        )

    def backdrop(ax: Axes) -> None:
        _tiles(ax, clean[:5], columns=5, top=0)
        _row_names(ax, {8: "clean", 28: "noisy", 48: "yours"})

    return Figure(
        "Your function takes noise out of digits",
        [kept, noises],
        [
            _sheet("Digits that it has not seen", (-16, 90), 57, backdrop),
            by_pca.panel(
                "Distance from the clean digits", "mean squared error per pixel", xlabel=_K_LABEL,
                legend=[
                    look.key("PCA", line="-"),
                    look.key("your function", look.ORANGE, "o", mec=look.INK),
                ],
            ),
        ],
        draw,
        presets={"All components": {"k": 256}, "No noise": {"noise": 0}},
    )  # fmt: skip


def _centered(marks: ArrayLike) -> Array:
    X = as_matrix(marks, "marks")
    if X.shape[1] != 2:
        raise ValueError(f"marks has {X.shape[1]} columns. Give two: (midterm, final).")
    if not np.ptp(X, axis=0).any():
        raise ValueError("All rows of marks are the same, so no direction has any variance.")
    return X - X.mean(axis=0)


def _angle(v: Array) -> int:
    return round(np.degrees(np.arctan2(v[1], v[0]))) % 180


def _fit_in_circle(X: Array) -> Array:
    return X / np.linalg.norm(X, axis=1).max()


def _line(ax: Axes, directions: Array, reach: float, **style: Any) -> None:
    """A line through the origin along each direction."""
    style = {"color": look.BLUE, "lw": 2} | style
    look.segments(ax, -reach * directions, reach * directions, **style)


def _sheet(
    title: str, xlim: tuple[int, int], height: int, backdrop: Callable[[Axes], None], **more: Any
) -> Panel:
    """A panel measured in the digits' own pixels, from the top down."""
    return Panel(
        title, "", "", xlim, (height, -2), equal=True, bare=True, backdrop=backdrop, **more
    )


def _tiles(ax: Axes, digits: Array, columns: int, top: float) -> None:
    sheet = look.digit_sheet(digits, columns)
    look.picture(ax, sheet, (0, sheet.shape[1], top + sheet.shape[0], top))


def _row_names(ax: Axes, names: dict[int, str]) -> None:
    for height, name in names.items():
        look.label(ax, (-3, height), name, ha="right")
