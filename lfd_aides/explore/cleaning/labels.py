"""Figures in which a simpler classifier drops suspect labels, and 1-NN learns from the rest."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.ndimage import uniform_filter

from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.explore._batch import lead
from lfd_aides.figures import Choice, Figure, Panel, Slider, Trials, look

Target = Callable[[Array], Array]  # gives +1 or −1 for each point of the square [−1, 1]²
Experiment = Callable[..., Any]

_SIDE, _TICKS, _PERCENT = (-1.04, 1.04), [-1, 0, 1], "{x:.0%}"
_GRID = look.grid(_SIDE, _SIDE, 90)
_KEYS = [*look.class_keys(["+1", "−1"]), look.ring_key("dropped")]
_square = partial(
    Panel, xlabel="x₁", ylabel="x₂", xlim=_SIDE, ylim=_SIDE, xticks=_TICKS, yticks=_TICKS
)


def islands(f: Target, experiment: Experiment) -> Figure:
    """1-NN's regions and its mean error, as a share of the labels is flipped.

    `experiment(rng, f, share)` returns X, y, the mask of rows kept, and a dict of errors. The first
    of those is for the data as given, and the others stay hidden until the data is cleaned.
    """
    shares = Slider("share", "Labels flipped", Slider.linear_stops(0, 0.5, 0.02), 0, "{:.0%}")
    versions = Choice("data", "Training data", ["as given", "cleaned"])
    runs = Trials(lambda rng, share: experiment(rng, f, share), shares, trials=20)
    names, border = list(runs.results), _border(f)
    errors = {name: np.stack([E_out, E_out], axis=1) for name, E_out in runs.results.items()}
    for name in names[1:]:
        errors[name][:, versions.index("as given")] = np.nan  # which is not drawn
    cost = look.Curves(shares, errors, by=[versions], traced=True)

    def draw(plane: Axes, curve: Axes, share: float, data: str) -> str:
        X, y, kept = runs.first(share)
        flipped, dropped = y != f(X), ~kept & (data == "cleaned")
        _draw_decisions(plane, X, y, ~dropped, border)
        visible = names if data == "cleaned" else names[:1]
        means = _listed(visible, cost.draw(curve, share, data, mark=visible))
        said = f"{flipped.sum()} of the {len(y)} labels are flipped."
        if data == "cleaned":
            said += f" Cleaning drops {np.sum(dropped & flipped)} flipped and "
            said += f"{np.sum(dropped & ~flipped)} sound points."
        return f"{said} Mean E_out over 20 data sets: {means}."

    panels = [
        _square("What 1-NN decides", legend=[*_KEYS, look.key("f", line=":")]),
        cost.panel("What it costs", "E_out", xformat=_PERCENT, yformat=_PERCENT),
    ]
    presets: dict[str, dict[str, Any]] = {
        "20% flipped": {"share": 0.2},
        "20% flipped, cleaned": {"share": 0.2, "data": "cleaned"},
        "None flipped, cleaned": {"data": "cleaned"},
        "Half flipped, cleaned": {"share": 0.5, "data": "cleaned"},
    }
    return Figure("A careless clerk", [shares, versions], panels, draw, presets)


def rare_cluster(f: Target, experiment: Experiment) -> Figure:
    """What cleaning does to a small group whose true label is the opposite of its neighbors'.

    `experiment(rng, f, size, k)` returns X, y, the mask of rows kept, points that fill the group's
    place, and a dict of errors. k voters clean, and k = 0 keeps every row.
    """
    k = {"none": 0, "5-NN": 5, "15-NN": 15}
    sizes = Slider("size", "Examples in the group", range(1, 16), 3)
    cleaners = Choice("cleaner", "Cleaner", k)
    runs = Trials(
        lambda rng, size, cleaner: experiment(rng, f, size, k[cleaner]), sizes, cleaners, trials=12
    )
    cost = look.Curves(sizes, runs.results, by=[cleaners], traced=True)
    turn = np.linspace(0, 2 * np.pi, 60)

    def draw(plane: Axes, curve: Axes, size: int, cleaner: str) -> str:
        X, y, kept, group = runs.first(size, cleaner)
        center = (group.min(axis=0) + group.max(axis=0)) / 2
        radius = 1.05 * np.linalg.norm(group - center, axis=1).max()
        _draw_decisions(plane, X, y, kept, center + radius * np.c_[np.cos(turn), np.sin(turn)])
        now = _listed(runs.results, cost.draw(curve, size, cleaner))
        if cleaner == "none":
            return f"Mean E_out over 12 data sets, with {size} in the group and no cleaning: {now}."
        inside = np.linalg.norm(X - center, axis=1) <= radius
        before = _listed(runs.results, map(np.mean, runs.at(size, "none").values()))
        return (
            f"Here cleaning drops {np.sum(inside & ~kept)} of the {inside.sum()} in the ring. "
            f"Mean E_out over 12 data sets: {now}. Before cleaning: {before}."
        )

    panels = [
        _square("What 1-NN decides", legend=[*_KEYS, look.key("group", line=":")]),
        cost.panel("What it costs", "E_out", ylim=(-0.03, 1.03), yformat=_PERCENT),
    ]
    presets: dict[str, dict[str, Any]] = {
        "Cleaned": {"cleaner": "15-NN"},
        "A gentler cleaner": {"cleaner": "5-NN"},
        "Eight in the group": {"size": 8, "cleaner": "15-NN"},
    }
    return Figure("A rare group", [sizes, cleaners], panels, draw, presets)


def two_noises(experiment: Experiment, f: Target) -> Figure:
    """Labels that are reversed by a coin or by spots in the target f, and what each costs.

    `experiment(rng, f, N)` returns X, its labels under the coin and under f, and a dict of errors.
    """
    stops = [50, 70, 100, 150, 200, 300, 400, 500, 700, 1000, 1400, 2000]
    sizes = Slider("N", "Training examples N", stops, 100, "{:,}")
    targets, border = Choice("target", "The spotted target", ["hidden", "shown"]), _border(f)
    runs = Trials(lambda rng, N: experiment(rng, f, N), sizes, trials=16)
    styles = [(color, line) for color in (look.INK, look.GREEN, look.PURPLE) for line in ("-", ":")]
    cost = look.Curves(sizes, runs.results, styles=styles, traced=True)

    def draw(coin: Axes, spots: Axes, curve: Axes, N: int, target: str) -> str:
        X, *labels = runs.first(N)
        for ax, y in zip((coin, spots), labels, strict=True):
            look.classes(ax, X, y, [1, -1], ms=np.clip(110 / np.sqrt(N), 3, 6), mew=0)
        if target == "shown":
            spots.plot(*border.T, color=look.INK, lw=0.8, zorder=4)
        means = _listed(runs.results, cost.draw(curve, N))
        return f"With N = {len(X):,}, the mean E_out over 16 data sets is: {means}."

    panels = [
        _square("Stochastic: a coin", legend=look.class_keys(["y = +1", "y = −1"])),
        _square("Deterministic: spots", legend=look.class_keys(["y = +1", "y = −1"])),
        cost.panel("What it costs", "E_out", yformat=_PERCENT),
    ]
    presets: dict[str, Any] = {"Target shown": {"target": "shown"}, "N = 2,000": {"N": 2000}}
    return Figure("Two kinds of noise", [sizes, targets], panels, draw, presets)


def flagged_digits(X: ArrayLike, y: ArrayLike, experiment: Experiment) -> Figure:
    """The digits that a cleaner suspects most, and the mean error, as labels are spoiled.

    `experiment(rng, X, y, shares)` lists, for each share: the training rows, their labels, how
    suspect each is (it is dropped if that is above 0), and a dict of errors.
    """
    X, y, rows = np.array(X), np.array(y), 6
    ink = X.min(), X.max()
    shares = Slider("share", "Labels spoiled", Slider.linear_stops(0, 0.2, 0.01), 0.1, "{:.0%}")
    box = 0.46 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1], [np.nan, np.nan]])

    def spoil(rng: Generator) -> tuple[Any, ...]:
        *shown, errors = zip(*experiment(rng, X, y, shares.stops), strict=True)
        return *shown, {name: [E_out[name] for E_out in errors] for name in errors[0]}

    runs = Trials(spoil, trials=4)
    cost = look.Curves(shares, runs.results, traced=True)

    def draw(sheet: Axes, curve: Axes, share: float) -> str:
        train, labels, behind = (part[shares.index(share)] for part in runs.first())
        dropped, spoiled = behind > 0, labels != y[train]
        worst_first = np.argsort(-1.0 * behind, kind="stable")[: dropped.sum()]
        tiles, frames = np.full((rows, 10, 256), np.nan), []
        for digit in range(10):
            for row, n in enumerate(worst_first[labels[worst_first] == digit][:rows]):
                tiles[row, digit] = X[train[n]]
                frames += [box + (digit, row + 1)] if spoiled[n] else []
        pixels = look.digit_sheet(tiles, 10, gap=4)
        look.picture(sheet, pixels, (-0.4, 9.4, rows + 0.4, 0.6), limits=ink)
        sheet.plot(*np.reshape(frames, (-1, 2)).T, color=look.RED, lw=1.5)
        caught = f"{np.sum(dropped & spoiled)} of the {spoiled.sum()} spoiled examples and "
        return (
            f"Cleaning drops {caught if spoiled.any() else ''}{np.sum(dropped & ~spoiled)} of the "
            f"{np.sum(~spoiled):,} untouched digits. Mean E_out over 4 draws: "
            f"{_listed(runs.results, cost.draw(curve, share))}."
        )

    suspects = Panel(
        "The most suspect digits", "label in the training data", "rank by suspicion",
        (-0.55, 9.55), (rows + 0.55, 0.45), xticks=range(10), yticks=range(1, rows + 1),
        equal=True, legend=[look.area_key("we spoiled its label", "white", ec=look.RED)],
    )  # fmt: skip
    panels = [suspects, cost.panel("What it costs", "E_out", xformat=_PERCENT, yformat=_PERCENT)]
    presets = {"None spoiled": {"share": 0}}
    return Figure("The digits that get flagged", [shares], panels, draw, presets)


def your_cleaner(keep: Callable[[Array, Array, int], Any], f: Target) -> Figure:
    """1-NN with 20% of the labels flipped, on all rows and on those where `keep(X, y, k)` holds."""
    voters = Slider(
        "k", "Neighbors that vote, k", [*range(1, 32, 2), 41, 51, 75, 101, 151, 199], 15
    )
    X, X_test = np.split(np.random.default_rng(0).uniform(-1, 1, (2200, 2)), [200])
    flipped, everyone = np.arange(200) < 40, np.full(200, True)
    y, y_test, border = np.where(flipped, -f(X), f(X)), f(X_test), _border(f)

    def error(kept: Array) -> float:
        return np.mean(np.sign(lead(X_test, X[kept & (y == 1)], X[kept & (y == -1)])) != y_test)

    def draw(_: Axes, plane: Axes, k: int) -> str:
        kept = call(keep, X, y, k, shape=y.shape) != 0
        if not kept.any():
            return f"With k = {k} your function keeps no point, so 1-NN has no data."
        _draw_decisions(plane, X, y, kept, border)
        return (
            f"With k = {k}, your function keeps {kept.sum()} points, of which "
            f"{np.sum(kept & flipped)} are flipped. On this data set the error against f goes "
            f"from {error(everyone):.1%} to {error(kept):.1%}."
        )

    plane = partial(_square, legend=[*_KEYS, look.key("f", line=":")])
    uncleaned = partial(_draw_decisions, X=X, y=y, kept=everyone, dotted=border)
    panels = [plane("1-NN on all the data", backdrop=uncleaned), plane("After your function")]
    presets = {"One voter": {"k": 1}, "Everyone votes": {"k": 199}}
    return Figure("Your cleaner", [voters], panels, draw, presets)


def _border(f: Target) -> Array:
    """Return where f changes sign, as curves between rows of NaN."""
    side, gap = np.linspace(*_SIDE, 300), np.full((1, 2), np.nan)
    labels = f(look.grid(_SIDE, _SIDE, 300)).reshape(300, 300)
    curves = contour_generator(side, side, uniform_filter(labels.astype(float), 5)).lines(0)
    return np.vstack([gap, *(np.r_[curve, gap] for curve in curves)])


def _draw_decisions(ax: Axes, X: Array, y: Array, kept: Array, dotted: Array) -> None:
    """Draw the data, 1-NN's regions from the rows kept, rings on the rest, and a dotted curve."""
    look.regions(ax, _GRID, lead(_GRID, X[kept & (y == 1)], X[kept & (y == -1)]))
    look.classes(ax, X, y, [1, -1], ms=5.5)
    look.rings(ax, X[~kept], ms=9, mew=1)
    ax.plot(*dotted.T, color=look.INK, ls=":", lw=1.5)


def _listed(names: Iterable[str], errors: Iterable[float]) -> str:
    return "; ".join(map("{} {:.1%}".format, names, errors))
