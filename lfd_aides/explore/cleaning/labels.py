"""Figures in which a simpler classifier drops suspect labels, and 1-NN learns from the rest."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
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

_SIDE, _PERCENT = (-1.04, 1.04), "{x:.0%}"
_GRID = look.grid(_SIDE, _SIDE, 100)
_KEYS = [*look.class_keys(["+1", "−1"]), look.ring_key("dropped")]
_plane = partial(Panel, xlim=_SIDE, ylim=_SIDE, bare=True)
_MISTAKES = _plane("1-NN is wrong on the dark patches", legend=_KEYS, width=1.25)


def islands(f: Target, experiment: Experiment) -> Figure:
    """1-NN's regions and its mean error, as a share of the labels is flipped.

    `experiment(rng, f, share)` returns X, y, the mask of rows kept, and a dict of errors. The first
    of those is for the data as given, and the others stay hidden until the data is cleaned.
    """
    shares = Slider("share", "Labels flipped", Slider.linear_stops(0, 0.5, 0.02), 0, "{:.0%}")
    versions = Choice("data", "Training data", ["as given", "cleaned"])
    runs = Trials(lambda rng, share: experiment(rng, f, share), shares, trials=20)
    names, truth = list(runs.results), _on_grid(f)
    errors = {name: np.stack([E_out, E_out], axis=1) for name, E_out in runs.results.items()}
    for name in names[1:]:
        errors[name][:, versions.index("as given")] = np.nan  # which is not drawn
    cost = look.Curves(shares, errors | {"guessing": 0.5}, by=[versions], traced=True, legend=True)

    def draw(plane: Axes, curve: Axes, share: float, data: str) -> str:
        X, y, kept = runs.first(share)
        flipped, dropped = y != f(X), ~kept & (data == "cleaned")
        _draw_decisions(plane, X, y, ~dropped, truth)
        visible = names if data == "cleaned" else names[:1]
        *means, _ = cost.draw(curve, share, data, mark=visible, whole=share >= 0.2)
        said = f"{flipped.sum()} of the {len(y)} labels are flipped."
        if data == "cleaned":
            said += f" Cleaning drops {np.sum(dropped & flipped)} flipped and "
            said += f"{np.sum(dropped & ~flipped)} sound points."
        else:
            said += f" E_in is {np.mean(y * lead(X, X[y == 1], X[y == -1]) < 0):.0%}."
        return f"{said} {_listed(dict(zip(names, means, strict=True)))}"

    costs = cost.panel("Mean of 20 data sets", "E_out", [0], xformat=_PERCENT, yformat=_PERCENT)
    presets: dict[str, dict[str, Any]] = {
        "20% flipped, cleaned": {"share": 0.2, "data": "cleaned"},
        "None flipped, cleaned": {"data": "cleaned"},
        "Half flipped, cleaned": {"share": 0.5, "data": "cleaned"},
    }
    return Figure("A careless clerk", [shares, versions], [_MISTAKES, costs], draw, presets)


def rare_cluster(f: Target, experiment: Experiment) -> Figure:
    """What cleaning does to a small group whose true label is the opposite of its neighbors'.

    `experiment(rng, f, size, k)` returns X, y, the mask of rows kept, points that fill the group's
    place, and a dict of errors. k voters clean, and k = 0 keeps every row.
    """
    k = {"none": 0, "5-NN": 5, "15-NN": 15}
    sizes = Slider("size", "Examples in the group", range(1, 11), 3)
    cleaners = Choice("cleaner", "Cleaner", k)
    runs = Trials(
        lambda rng, size, cleaner: experiment(rng, f, size, k[cleaner]), sizes, cleaners, trials=12
    )
    truth, turn = _on_grid(f), np.linspace(0, 2 * np.pi, 60)

    def draw(plane: Axes, bars: Axes, size: int, cleaner: str) -> str:
        X, y, kept, group = runs.first(size, cleaner)
        center = (group.min(axis=0) + group.max(axis=0)) / 2
        radius = 1.05 * np.linalg.norm(group - center, axis=1).max()
        outside = np.linalg.norm(_GRID - center, axis=1) - radius  # negative in the group's place
        _draw_decisions(plane, X, y, kept, truth * outside)
        plane.plot(*(center + radius * np.c_[np.cos(turn), np.sin(turn)]).T, color=look.INK)
        look.tags(plane, center - [radius + 0.2, 0.15], ["the group"])
        errors: dict[str, Any] = {}
        for name, after in runs.at(size, cleaner).items():
            errors[name] = runs.at(size, "none")[name]
            errors[f"{name}, cleaned"] = np.nan if cleaner == "none" else after
        inside = np.linalg.norm(X - center, axis=1) <= radius
        count = (
            f"Examples of the group kept in this picture: {kept[inside].sum()} of {inside.sum()}."
        )
        return f"{count} {_draw_errors(bars, errors)}"

    panels = [_MISTAKES, _errors_panel(runs, most=1)]
    presets: dict[str, dict[str, Any]] = {
        "Eight in the group": {"size": 8, "cleaner": "15-NN"},
        "A gentler cleaner": {"cleaner": "5-NN"},
    }
    return Figure("A rare group", [sizes, cleaners], panels, draw, presets)


def two_noises(experiment: Experiment, f: Target) -> Figure:
    """Labels sign(x₂) that are reversed by a coin or by spots in the target f, and what each costs.

    `experiment(rng, f, N)` returns X, its labels under the coin and under f, and a dict of errors.
    """
    sizes = Slider("N", "Examples N", [100, 200, 350, 600, 1000, 2000], 100, "{:,}")
    targets, truth = Choice("target", "The spots", ["shown", "hidden"]), _on_grid(f)
    runs = Trials(lambda rng, N: experiment(rng, f, N), sizes, trials=16)

    def draw(coin: Axes, spots: Axes, bars: Axes, N: int, target: str) -> str:
        X, *labels = runs.first(N)
        Z, size = np.c_[np.ones(len(X)), X], 20 / N**0.2
        for ax, y in zip((coin, spots), labels, strict=True):
            odd = y * (Z @ np.linalg.lstsq(Z, y, rcond=None)[0]) < 0  # a line gets these wrong
            look.classes(ax, X[~odd], y[~odd], [1, -1], ms=0.7 * size, mew=0, alpha=0.3)
            look.classes(ax, X[odd], y[odd], [1, -1], ms=1.2 * size, mew=0)
        look.regions(coin, _GRID, _GRID[:, 1])
        look.regions(spots, _GRID, truth if target == "shown" else _GRID[:, 1])
        return f"N = {len(X):,}. {_draw_errors(bars, runs.at(N))}"

    planes = [_plane(f"Reversed {how}", legend=_KEYS[:2]) for how in ("by a coin", "in spots")]
    return Figure("Two kinds of noise", [sizes, targets], [*planes, _errors_panel(runs)], draw)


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

    def draw(sheet: Axes, bars: Axes, share: float) -> str:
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
        errors = {name: E_out[:, shares.index(share)] for name, E_out in runs.at().items()}
        caught = f"{np.sum(dropped & spoiled)} of the {spoiled.sum()} spoiled examples and "
        return (
            f"Cleaning drops {caught if spoiled.any() else ''}{np.sum(dropped & ~spoiled)} of the "
            f"{np.sum(~spoiled):,} untouched digits. {_draw_errors(bars, errors)}"
        )

    suspects = Panel(
        "The most suspect digits (framed if we spoiled the label)", "label in the training data",
        "rank by suspicion", (-0.55, 9.55), (rows + 0.55, 0.45),
        xticks=range(10), yticks=range(1, rows + 1), equal=True, width=1.7,
    )  # fmt: skip
    return Figure("The digits that get flagged", [shares], [suspects, _errors_panel(runs)], draw)


def your_cleaner(keep: Callable[[Array, Array, int], Any], f: Target) -> Figure:
    """1-NN with 20% of the labels flipped, on all rows and on those where `keep(X, y, k)` holds."""
    voters = Slider("k", "Voters k", [*range(1, 32, 2), 41, 51, 75, 101, 151, 199], 15)
    X = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    flipped, everyone = np.arange(200) < 40, np.full(200, True)
    y, truth = np.where(flipped, -f(X), f(X)), _on_grid(f)
    before = np.mean(truth * lead(_GRID, X[y == 1], X[y == -1]) < 0)

    def draw(_: Axes, plane: Axes, k: int) -> str:
        kept = call(keep, X, y, k, shape=y.shape) != 0
        if not kept.any():
            return f"With k = {k} your function keeps no point, so 1-NN has no data."
        after = _draw_decisions(plane, X, y, kept, truth)
        return (
            f"With k = {k}, cleaning drops {np.sum(~kept & flipped)} of the 40 flipped labels and "
            f"{np.sum(~kept & ~flipped)} of the 160 sound ones. The dark patches, where 1-NN is "
            f"wrong, go from {before:.1%} of the area to {after:.1%}."
        )

    uncleaned = partial(_draw_decisions, X=X, y=y, kept=everyone, truth=truth)
    panels = [
        _plane("1-NN, with 20% of the labels flipped", legend=_KEYS[:2], backdrop=uncleaned),
        _plane("1-NN, after cleaning", legend=_KEYS),
    ]
    return Figure("Before and after cleaning", [voters], panels, draw)


def _on_grid(f: Target) -> Array:
    """Return f at the points of the grid, blurred a little so that its border is drawn smoothly."""
    fine = f(look.grid(_SIDE, _SIDE, 298)).reshape(298, 298)
    return uniform_filter(fine.astype(float), 5)[::3, ::3].ravel()


def _draw_decisions(ax: Axes, X: Array, y: Array, kept: Array, truth: Array) -> float:
    """Darken the area where 1-NN on the rows kept differs from `truth`, and return its share."""
    decision = lead(_GRID, X[kept & (y == 1)], X[kept & (y == -1)])
    look.regions(ax, _GRID, truth)
    for sign, color in (1, look.BLUE), (-1, look.RED):
        look.shade(ax, _GRID, np.minimum(sign * decision, -sign * truth), look.tint(color, 0.6))
    look.classes(ax, X, y, [1, -1], ms=6.5, mew=0.6)
    look.rings(ax, X[~kept], ms=10, mew=1)
    return float(np.mean(truth * decision < 0))


def _errors_panel(runs: Trials, most: float | None = None) -> Panel:
    """Return a panel for `_draw_errors`, whose axis reaches `most`, or else past every mean."""
    errors = np.array([*runs.results.values()])
    title, ylabel = "How often 1-NN is wrong", f"mean of {errors.shape[1]} data sets"
    xlim = 0, most or 1.1 * errors.mean(axis=1).max()
    return Panel(title, "E_out", ylabel, xlim, (1, 0), yticks=[], xformat=_PERCENT)


def _draw_errors(ax: Axes, trials: Mapping[str, Any]) -> str:
    """Draw a named bar for each mean error, and return them in words. NaN is withheld."""
    errors = {name: np.mean(E_out) for name, E_out in trials.items()}
    for row, (name, error) in enumerate(errors.items()):
        at, color = (row + 0.65) / len(errors), look.PURPLE if "cleaned" in name else look.INK
        for length, paint in (1, look.tint(look.GREY)), (np.nan_to_num(error), color):
            look.bars(ax, at, length, paint, 0.1, horizontal=True)
        text = f"{name}: ?" if np.isnan(error) else f"{name}: {error:.1%}"
        look.label(ax, (0, at - 0.05), text, 5, 2, ha="left", va="bottom")
    return _listed(errors)


def _listed(errors: Mapping[str, float]) -> str:
    known = (f"{name}: {error:.1%}" for name, error in errors.items() if not np.isnan(error))
    return f"Mean E_out, {'; '.join(known)}."
