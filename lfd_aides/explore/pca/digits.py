"""The figures of lesson 03 on digits: rows of 256 pixels, from −1 for paper to +1 for ink."""

from collections.abc import Callable
from functools import partial
from statistics import mode
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.textpath import TextPath
from PIL import Image, ImageDraw

import lfd_aides  # its learners load on first use, so that homework 3 needs no scikit-learn
from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, call
from lfd_aides.checks.pca import rebuild as check_rebuild
from lfd_aides.datasets import intensity_and_symmetry
from lfd_aides.figures import Choice, Figure, Panel, Sketch, Slider, look

_KS = np.r_[:10, 10:20:2, 20:60:5, 60:100:10, 100:240:20, 256].tolist()
_PEN = 0.13  # a stroke's width, as a share of the digit's longer side: about that of MNIST
_FOUR = [[(4.2, 8.6), (2.4, 4.4), (7.6, 4.6)], [(6.8, 8.6), (6.0, 1.4)]]


def rebuild_digits(X: Array, y: Array, rivals: Callable, experiment: Callable) -> Figure:
    """One digit of each label, rebuilt from its coordinates along k orthonormal directions."""
    mean, Sigma = X.mean(axis=0), np.cov(X, rowvar=False, bias=True)
    originals, bases = X[np.unique(y, return_index=True)[1]], rivals(Sigma)
    kept = Slider("k", "Numbers kept, k", _KS, 1)
    lost = {name: [experiment(Sigma, V[:, :k]) for k in _KS] for name, V in bases.items()}

    def draw(sheet: Axes, curve: Axes, k: int, directions: str) -> str:
        W, n = bases[directions][:, :k], kept.index(k)
        _tiles(sheet, originals, top=0)
        _tiles(sheet, mean + (originals - mean) @ W @ W.T, top=42)
        for i, (name, shares) in enumerate(lost.items()):
            asked = i == 0 and k < 50  # the question is about the first method, at k = 50
            end, at = (n + 1, max(n, 2)) if asked else (None, _KS.index([50, 120, 120, 160][i % 4]))
            curve.plot(_KS[:end], shares[:end], color=look.COLORS[i], lw=3 if i == 0 else 1.5)
            dx, dy, ha = (-9, -8, "right") if i == 1 else (9, -18 if asked else 8, "left")
            look.label(curve, (_KS[at], shares[at]), name, dx, dy, ha=ha, color=look.COLORS[i])
        look.here(curve, (k, lost[directions][n]))
        listed = "; ".join(f"{name} {shares[n]:z.1%}" for name, shares in lost.items())
        return f"Keeping {k} of 256 numbers, the share lost over {len(y):,} digits is: {listed}."

    sheet = _sheet("", (-22, 90), 77, {"original": (-12, 17), "rebuilt": (-12, 59)})
    curve = Panel("", kept.label, "share lost", (-8, 264), (-0.04, 1.04), yformat="{x:.0%}")
    controls = [kept, Choice("directions", "Rebuild from", bases)]
    presets = {"k = 20": {"k": 20}} | {f"{n}, k = 50": {"k": 50, "directions": n} for n in bases}
    return Figure("Digits rebuilt from k numbers", controls, [sheet, curve], draw, presets)


def digit_features(X: Array, y: Array, experiment: Callable) -> Figure:
    """One digit against the rest, on the top two components and on the course's two features."""
    train, test = np.array_split(np.random.default_rng(0).permutation(len(X)), 2)
    features = lfd_aides.PCA(2).fit(X[train]).transform(X), intensity_and_symmetry(X)
    targets, shown = [y == digit for digit in range(10)], test[:600]
    errors = [[experiment(Z[train], t[train], Z[test], t[test]) for Z in features] for t in targets]

    def draw(*axes: Axes, digit: int) -> str:
        for ax, Z, error in zip(axes, features, errors[digit], strict=True):
            _numerals(ax, Z[shown][targets[digit][shown]], digit, look.BLUE)
            look.readout(ax, f"{digit} against the rest: test error {error:.1%}")
        said = "Test error: PCA {:.1%}; handmade features {:.1%}; always answering no {:.1%}."
        return said.format(*errors[digit], targets[digit][test].mean())

    rest = [partial(look.points, X=Z[shown], color=look.FAINT, ms=5) for Z in features]
    learned = Panel("Found by PCA", "z₁", "z₂", readout=True, backdrop=rest[0])
    by_hand = Panel("Made by hand", "intensity", "symmetry", readout=True, backdrop=rest[1])
    digit = Slider("digit", "Digit to pick out", range(10), 1)
    return Figure("Two features", [digit], [learned, by_hand], draw, {"Digit 0": {"digit": 0}})


def digit_components(X: Array) -> Figure:
    """Each vᵢ as an image, what it adds to the mean digit, and the digits at either end of it."""
    which = Slider("i", "Component", [*range(1, 13), 15, 20, 30, 50, 75, 100])
    pca = lfd_aides.PCA(256).fit(X)
    V = pca.components_[np.subtract(which.stops, 1)]
    extremes = X[np.argsort(X @ V.T, axis=0, kind="stable").T[:, np.r_[:5, -5:0]]]

    def draw(gallery: Axes, large: Axes, effect: Axes, i: int) -> str:
        n, variance = which.index(i), pca.eigenvalues_[i - 1]
        _tiles(gallery, 5 * V[:12], 0, "RdBu", columns=3)  # one scale of color for them all
        look.picture(large, 5 * V[n].reshape(16, 16), (0, 70, 70, 0), "RdBu")
        steps = pca.mean_ + np.outer(np.linspace(-3, 3, 5) * np.sqrt(variance), V[n])
        for top, row in (7, steps), (33, extremes[n, :5]), (59, extremes[n, 5:]):
            _tiles(effect, row, top)
        return f"Component {i} has λ = {variance:.3f}, of {pca.eigenvalues_.sum():.0f} in all."

    rows = "x̄ + z v, from z = −3√λ to +3√λ", "real digits, lowest z", "real digits, highest z"
    panels = [
        _sheet("The first twelve", (-2, 54), 72, {}, width=0.7),
        _sheet("This one", (-4, 74), 80, {"blue adds ink, red takes it away": (35, 75)}, width=0.9),
        _sheet("What it does", (-2, 90), 77, {t: (44, 3.5 + 26 * n) for n, t in enumerate(rows)}),
    ]
    return Figure("The principal components of digits", [which], panels, draw)


def your_denoiser(rebuild: Callable, X: Array) -> Figure:
    """50 noisy digits after `rebuild(X_train, X_new, k)`, which learns from 500 clean ones."""
    rng, feedback = np.random.default_rng(0), check_rebuild(rebuild)
    clean, train = np.split(X[rng.permutation(len(X))[:550]], [50])
    static, V = rng.normal(size=clean.shape), lfd_aides.PCA(256).fit(train).components_.T
    kept = Slider("k", "Components kept, k", _KS[1:], 20)
    noises = Slider("noise", "Noise in each pixel", [0, 0.25, 0.5, 0.75, 1], 0.75, "σ = {:g}")
    # Along each component we either keep the noise or lose the digit.
    let_in, lost = (np.mean((A @ V) ** 2, axis=0) / 256 for A in (static, clean - train.mean(0)))
    errors = [[s**2 * let_in[:k].sum() + lost[k:].sum() for k in _KS[1:]] for s in noises.stops]
    by_pca = look.Curves(kept, {"PCA": errors}, by=[noises], log=False, traced=True, start=1)

    def draw(sheet: Axes, curve: Axes, k: int, noise: float) -> str:
        noisy = clean + noise * static
        _tiles(sheet, np.vstack([clean[:5], noisy[:5]]), top=0)
        look.points(curve, (k, *by_pca.draw(curve, k, noise, mark=[])), look.INK, zorder=6)
        curve.axhline(level := noise**2 * let_in.sum(), color=look.PURPLE, ls="--", lw=1.5)
        look.tags(curve, (180, level), ["the noisy digits"], [look.PURPLE])
        if feedback.kind == "exercise_1":  # or else its fault would be blamed on `rebuild`
            raise Mistake(feedback.kind, feedback.message)
        rebuilt = call(rebuild, train, noisy, k, shape=clean.shape)
        _tiles(sheet, rebuilt[:5], top=36)
        before, after = np.mean((noisy - clean) ** 2), np.mean((rebuilt - clean) ** 2)
        look.here(curve, [k, min(after, curve.get_ylim()[1])])
        return f"The noisy digits are off by {before:.3f} per pixel, and yours by {after:.3f}."

    rows = {"clean": (-8, 8), "noisy": (-8, 26), "yours": (-8, 44)}
    sheet = _sheet("Digits that it has not seen", (-16, 90), 55, rows)
    curve = by_pca.panel("Distance from the clean digits", "squared error per pixel")
    presets = {"No noise": {"k": 256, "noise": 0}}
    return Figure("Your function on noisy digits", [kept, noises], [sheet, curve], draw, presets)


def draw_a_digit(X: Array, y: Array) -> Figure:
    """A drawing rebuilt from k components of X, and named by its five nearest rows on those."""
    pca, y = lfd_aides.PCA(256).fit(X), y.copy()
    Z, V, mean = pca.transform(X).astype(np.float32), pca.components_, pca.mean_

    def draw(pad: Axes, sheet: Axes, chart: Axes, k: int, strokes: list[Array]) -> str:
        if not strokes:
            return "The pad is empty. In the notebook, draw one digit from 0 to 9 in it."
        for stroke in strokes:
            pad.plot(*stroke.T, color=look.INK, lw=7, solid_capstyle="round", marker="o", ms=6)
        x = as_pixels(strokes)
        z = V @ (x - mean)
        nearest = np.argsort(away := np.linalg.norm(Z[:, :k] - z[:k].astype(Z.dtype), axis=1))[:5]
        look.picture(sheet, look.digit_sheet([x, mean + z[:k] @ V[:k]], 2), (1.5, 86.5, 49, 9))
        _tiles(sheet, mean + Z[nearest] @ V, top=66)
        look.rings(chart, Z[nearest, :2], ms=8, zorder=8)
        look.points(chart, z[:2], look.ORANGE, "*", ms=26, mec=look.INK, mew=0.8, zorder=7)
        name, lost = mode(y[nearest]), np.sum(z[k:] ** 2) / np.sum(z**2)
        said = f"With k = {k}, the vote names your drawing {name}. Rebuilding it loses {lost:.0%}."
        # At k = 2 the distance is so small that it would answer the question.
        return said + f" The nearest digit is {away.min():.2f} away." * (k > 2)

    def some_digits(ax: Axes) -> None:
        for digit, color in enumerate(look.COLORS):
            _numerals(ax, Z[:200, :2][y[:200] == digit], digit, color)

    grey = partial(look.polygon, corners=[(0, 0), (10, 0), (10, 10), (0, 10)], color="0.94")
    captions = {"16 × 16": (21, 4), "rebuilt": (67, 4), "the five nearest": (44, 60)}
    limits = look.around(Z[:, 0], margin=0), look.around(Z[:, 1], margin=0)
    keys = [look.key("yours", look.ORANGE, "*", ms=13), look.ring_key("nearest")]
    panels = [
        Panel("Draw here", "", "", (0, 10), (0, 10), equal=True, bare=True, backdrop=grey),
        _sheet("What the learner gets", (-2, 90), 86, captions),
        Panel("The map of (z₁, z₂)", "", "", *limits, bare=True, backdrop=some_digits, legend=keys),
    ]
    kept = Slider("k", "Components kept, k", [2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 100, 256])
    presets = {"No digit": {"strokes": [[(2, 2), (8, 8)], [(2, 8), (8, 2)]], "k": 20}}
    pad = Sketch("strokes", "The drawing pad", _FOUR)
    return Figure("Draw a digit", [kept, pad], panels, draw, presets)


def as_pixels(strokes: list[Array]) -> Array:
    """Return a drawing as 256 pixels. As in the bundled digits, its ink just fits the square."""
    points, side = np.vstack(strokes), 128
    middle, size = (points.min(axis=0) + points.max(axis=0)) / 2, np.ptp(points, axis=0).max() or 1
    image, radius = Image.new("L", (side, side)), _PEN * side / 2
    pen = ImageDraw.Draw(image)
    for stroke in strokes:
        # MNIST's ink fades out over a pixel or so, which the margin stands for.
        path = side / 2 + (stroke - middle) / size * [1, -1] * (0.95 - _PEN) * side
        pen.line(path.ravel().tolist(), fill=255, width=round(2 * radius))
        for corner in path:
            pen.ellipse([*(corner - radius), *(corner + radius)], fill=255)
    return np.asarray(image.resize((16, 16), Image.Resampling.BILINEAR)).ravel() / 127.5 - 1


def _numerals(ax: Axes, places: Array, digit: int, color: str) -> None:
    glyph: Any = TextPath((-0.3, -0.35), str(digit), size=1)
    look.points(ax, places, color, glyph, ms=9, mec=color, mew=0.5)


def _sheet(title: str, xlim: Any, height: int, captions: dict[str, Any], **more: Any) -> Panel:
    def write(ax: Axes) -> None:
        for text, place in captions.items():
            look.label(ax, place, text)

    return Panel(title, "", "", xlim, (height, -2), equal=True, bare=True, backdrop=write, **more)


def _tiles(ax: Axes, digits: Any, top: float, cmap: str = "gray_r", columns: int = 5) -> None:
    sheet = look.digit_sheet(digits, columns)
    look.picture(ax, sheet, (0, sheet.shape[1], top + sheet.shape[0], top), cmap)
