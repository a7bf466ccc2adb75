"""PCA on handwritten digits: the bundled ones, or any others with 256 pixels to a row."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from lfd_aides._display import Choice, Figure, Panel, Slider, linear_stops, look
from lfd_aides._validation import Array, as_labels, as_matrix
from lfd_aides.checks._core import draw_with
from lfd_aides.datasets import intensity_and_symmetry
from lfd_aides.pca import PCA
from lfd_aides.preprocessing import Normalize

_PIXELS = 256
_FEWEST = 100
_K_STOPS = (
    *range(10), *range(10, 20, 2), *range(20, 60, 5), *range(60, 100, 10), *range(100, 240, 20),
    _PIXELS,
)  # fmt: skip
_K_AXIS: dict[str, Any] = {"xlabel": "numbers kept, k (of 256)", "xlim": (-5, 261)}


def rebuild_digits(X: ArrayLike, y: ArrayLike) -> Figure:
    """One of each digit, rebuilt from its coordinates along k orthonormal directions."""
    X = _digits(X)
    y = as_labels(y, len(X))
    originals = X[np.unique(y, return_index=True)[1][:10]]
    pca = PCA(_PIXELS).fit(X)
    sigma = pca.components_.T * pca.eigenvalues_ @ pca.components_
    bases = {
        "PCA": pca.components_,
        "busiest pixels": np.eye(_PIXELS)[np.argsort(-sigma.diagonal(), kind="stable")],
        "random": np.linalg.qr(np.random.default_rng(0).normal(size=sigma.shape))[0],
    }
    nouns = {"PCA": "principal components", "random": "random directions"}
    keys = [
        look.key("PCA", look.BLUE, line="-"),
        look.key("busiest pixels", look.PURPLE, line="--"),
        look.key("random", look.GREY, line=":"),
    ]
    lost = {
        name: _tail_sums((V @ sigma * V).sum(axis=1) / sigma.trace()) for name, V in bases.items()
    }

    def draw(sheet: Axes, curve: Axes, k: int, directions: str) -> str:
        V = bases[directions][:k]
        _tiles(sheet, pca.mean_ + (originals - pca.mean_) @ V.T @ V, columns=5, top=42)
        look.here(curve, [k, lost[directions][k]])
        return (
            f"With k = {k} of the {nouns.get(directions, directions)}, the reconstruction error "
            f"over all {len(y):,} digits is {lost[directions][k]:.1%} of their variance."
        )

    def backdrop(ax: Axes) -> None:
        _tiles(ax, originals, columns=5, top=0)
        _row_names(ax, {17: "original", 59: "rebuilt"})

    def curves(ax: Axes) -> None:
        for errors, key in zip(lost.values(), keys, strict=True):
            ax.plot(errors, color=key.get_color(), ls=key.get_linestyle())

    return Figure(
        "Digits rebuilt from k numbers",
        [Slider("k", "Numbers kept, k", _K_STOPS, 2), Choice("directions", "Directions", bases)],
        [
            _sheet("One of each digit", (-22, 90), 77, backdrop),
            Panel(
                "What is lost", ylabel="reconstruction error", ylim=(-0.02, 1.03), **_K_AXIS,
                yformat="{x:.0%}", backdrop=curves, legend=keys,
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
    X = _digits(X)
    y = as_labels(y, len(X)).copy()
    digits = np.unique(y).tolist()
    train, test = np.array_split(np.random.default_rng(0).permutation(len(X)), 2)
    features = PCA(2).fit(X[train]).transform(X), intensity_and_symmetry(X)
    shown = test[:600]

    def neighbors_labels(Z: Array) -> Array:
        Z = Normalize().fit(Z[train]).transform(Z)
        return y[train][KDTree(Z[train]).query(Z[test], k=15)[1]]

    votes = [neighbors_labels(Z) for Z in features]

    def draw(*axes: Axes, digit: int) -> str:
        truth = y[test] == digit
        errors = [np.mean(((labels == digit).mean(axis=1) > 0.5) != truth) for labels in votes]
        for ax, Z, error in zip(axes, features, errors, strict=True):
            look.points(ax, Z[shown[y[shown] == digit]], ms=7)
            look.readout(ax, f"{digit} against the rest: test error {error:.1%}")
        return (
            f"Asked whether a digit is {digit}, 15-NN is wrong {errors[0]:.1%} of the time on the "
            f"top two components, and {errors[1]:.1%} on intensity and symmetry. Always answering "
            f"no is wrong {truth.mean():.1%} of the time."
        )

    def panel(title: str, xlabel: str, ylabel: str, Z: Array) -> Panel:
        low, high = Z.min(axis=0), Z.max(axis=0)
        xlim, ylim = zip(low - 0.05 * (high - low), high + 0.05 * (high - low), strict=True)
        rest = look.tint(look.RED, 0.6)
        return Panel(
            title, xlabel, ylabel, xlim, ylim, readout=True,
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


def digit_components(X: ArrayLike) -> Figure:
    """Each vᵢ as an image, what it adds to the mean digit, and the digits at either end of it."""
    X = _digits(X)
    numbers = [*range(1, 19), 30, 50, 75, 100, 150, 200]
    pca = PCA(_PIXELS).fit(X)
    places = np.subtract(numbers, 1)
    V, eigenvalues = pca.components_[places], pca.eigenvalues_[places]
    order = np.argsort((X - pca.mean_) @ V.T, axis=0, kind="stable").T
    lowest, highest = X[order[:, :5]], X[order[:, -5:]]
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
        _tiles(effect, lowest[n], columns=5, top=33)
        _tiles(effect, highest[n], columns=5, top=59)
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


def your_denoiser(rebuild: Callable[[Array, Array, int], Any], X: ArrayLike) -> Figure:
    """`rebuild(X_train, X_new, k)` learns from up to 500 clean digits, and gets 50 noisy ones."""
    X = _digits(X)
    rng = np.random.default_rng(0)
    clean, train = np.split(X[rng.permutation(len(X))[:550]], [50])
    static = rng.normal(size=clean.shape)
    pca = PCA(_PIXELS).fit(train)
    # Along each component we either keep the noise or lose the signal.
    kept = np.r_[0, np.cumsum(((static @ pca.components_.T) ** 2).mean(axis=0))] / _PIXELS
    lost = _tail_sums((pca.transform(clean) ** 2).mean(axis=0)) / _PIXELS

    @cache
    def attempt(k: int, noise: float) -> tuple[Array, float]:
        rebuilt = draw_with(rebuild, train, clean + noise * static, k, shape=clean.shape)
        return rebuilt[:5].astype(np.float32), np.mean((rebuilt - clean) ** 2)

    def draw(sheet: Axes, curve: Axes, k: int, noise: float) -> str:
        _tiles(sheet, clean[:5] + noise * static[:5], columns=5, top=20)
        curve.plot(lost + noise**2 * kept, color=look.INK)
        rebuilt, error = attempt(k, noise)
        _tiles(sheet, rebuilt, columns=5, top=40)
        look.here(curve, [k, min(error, curve.get_ylim()[1])])
        return (
            f"With noise of σ = {noise:g}, the noisy digits differ from the clean ones by "
            f"{noise**2 * kept[-1]:.3f} per pixel, in mean square. After your function with "
            f"k = {k}, they differ by {error:.3f}."
        )

    def backdrop(ax: Axes) -> None:
        _tiles(ax, clean[:5], columns=5, top=0)
        _row_names(ax, {8: "clean", 28: "noisy", 48: "yours"})

    return Figure(
        "Your function takes noise out of digits",
        [
            Slider("k", "Components kept, k", _K_STOPS[1:], 30),
            Slider("noise", "Noise in each pixel", linear_stops(0, 1, 0.25), 0.75, "σ = {:g}"),
        ],
        [
            _sheet("Digits that it has not seen", (-16, 90), 57, backdrop),
            Panel(
                "Distance from the clean digits", ylabel="mean squared error per pixel",
                ylim=(-0.02, 1.08), **_K_AXIS,
                legend=[
                    look.key("PCA", line="-"),
                    look.key("your function", look.ORANGE, "o", mec=look.INK),
                ],
            ),
        ],
        draw,
        presets={"All components": {"k": _PIXELS}, "No noise": {"noise": 0}},
    )  # fmt: skip


def _digits(X: ArrayLike) -> Array:
    X = as_matrix(X)
    if X.shape[1] != _PIXELS or len(X) < _FEWEST:
        raise ValueError(
            f"X has shape {X.shape}. Give at least {_FEWEST} digits, each a row of {_PIXELS} "
            "pixels, as datasets.load_digits does."
        )
    if not np.ptp(X, axis=0).any():
        raise ValueError("All rows of X are the same, so no direction has any variance.")
    return X


def _tail_sums(values: Array) -> Array:
    """Entry k is the sum of all but the first k values."""
    return np.r_[np.cumsum(np.maximum(values, 0)[::-1])[::-1], 0]


def _sheet(
    title: str, xlim: tuple[int, int], height: int, backdrop: Callable[[Axes], None], **more: Any
) -> Panel:
    """A panel measured in the digits' own pixels, from the top down."""
    return Panel(title, "", "", xlim, (height, -2), equal=True, backdrop=backdrop, **more)


def _tiles(ax: Axes, digits: Array, columns: int, top: float) -> None:
    sheet = look.digit_sheet(digits, columns)
    look.picture(ax, sheet, (0, sheet.shape[1], top + sheet.shape[0], top))


def _row_names(ax: Axes, names: dict[int, str]) -> None:
    for height, name in names.items():
        look.label(ax, (-3, height), name, ha="right")
