"""The figures of lesson 08."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.ndimage import uniform_filter

from lfd_aides._text import plain
from lfd_aides._validation import Array, as_labels, as_matrix, as_targets
from lfd_aides.checks import call
from lfd_aides.cleaning import leverage
from lfd_aides.explore import _batch as batch
from lfd_aides.explore._inputs import column_names, digit_rows
from lfd_aides.explore.cleaning import experiments
from lfd_aides.explore.cleaning.experiments import Target, Trial
from lfd_aides.explore.cleaning.parts import repeat
from lfd_aides.figures import Choice, Figure, Handle, Panel, Slider, look

Experiment = Callable[..., Trial]

_SIDE = (-1.04, 1.04)
_GRID = look.grid(_SIDE, _SIDE, 90)
_DOTTED: dict[str, Any] = {"color": look.INK, "ls": ":", "lw": 1.5}
_DASHED: dict[str, Any] = {"color": look.GREY, "ls": "--", "lw": 1.5}
_FITS = [
    look.key("least squares on all", line="-"),
    look.key("on the others", look.GREY, line="--"),
]
_PERCENT = "{x:.0%}"
_SIZES = [50, 70, 100, 150, 200, 300, 400, 500, 700, 1000, 1400, 2000]
_MOST_REFITTED = 50  # points, since scoring N of them by the definition takes N² fits


def islands(
    f: Target, trials: int = 20, experiment: Experiment = experiments.careless_clerk
) -> Figure:
    """`f(X)` gives +1 or −1 for each point of the square [−1, 1]². A share of labels is flipped.

    `experiment(rng, f, share)` returns X, y, the mask of rows kept, and a dict of errors. The first
    of those is for the data as given, and the others stay hidden until the data is cleaned.
    """
    shares = Slider("share", "Labels flipped", Slider.linear_stops(0, 0.5, 0.02), 0, "{:.0%}")
    versions, border = Choice("data", "Training data", ["as given", "cleaned"]), _border(f)
    shown, errors = repeat(
        lambda rng, share: experiment(rng, f, share), "X, y, kept,", shares, trials=trials
    )
    names = list(errors)
    results = {name: errors[name][:, None] * [[np.nan], [1]] for name in names}
    results[names[0]] = errors[names[0]][:, None]
    cost = look.Curves(shares, results, by=[versions], traced=True)

    def draw(plane: Axes, curve: Axes, share: float, data: str) -> str:
        (X, y, kept), cleaned = shown[share,], data == "cleaned"
        flipped, dropped = y != f(X), (kept == 0) & cleaned
        plane.plot(*border.T, **_DOTTED)
        _draw_plane(plane, X, y, ~dropped)
        visible = names if cleaned else names[:1]
        means = cost.draw(curve, share, data, mark=visible)
        said = f"{flipped.sum()} of the {len(y)} labels are flipped."
        if cleaned:
            said += f" Cleaning drops {np.sum(dropped & flipped)} flipped and "
            said += f"{np.sum(dropped & ~flipped)} sound points."
        return f"{said} Mean E_out over {trials} data sets: {_listed(visible, means)}."

    return Figure(
        "A careless clerk",
        [shares, versions],
        [
            _plane("What 1-NN decides", "f"),
            cost.panel("What it costs", "E_out", xformat=_PERCENT, yformat=_PERCENT),
        ],
        draw,
        presets={
            "20% flipped": {"share": 0.2},
            "20% flipped, cleaned": {"share": 0.2, "data": "cleaned"},
            "None flipped, cleaned": {"data": "cleaned"},
            "Half flipped, cleaned": {"share": 0.5, "data": "cleaned"},
        },
    )


def one_outlier(
    x: ArrayLike,
    y: ArrayLike,
    e_cv: Callable[[Array, Array], Any] = experiments.e_cv,
    names: Sequence[str] | None = None,
) -> Figure:
    """Least squares on some points, and on one more at a height above their line.

    `e_cv(Z, y)` is the error whose fall is a point's leverage. `names` are those of x and y.
    """
    if names is None:
        names = [str(getattr(v, "name", None) or own) for v, own in ((x, "x"), (y, "y"))]
    if np.ndim(x) != 1:
        raise ValueError("Give x as one number for each point, with no column of ones.")
    x = as_matrix(np.asanyarray(x)[:, None], "x")[:, 0].copy()
    y = as_targets(y, len(x)).copy()
    xlabel, ylabel = column_names(np.c_[x, y], names)
    if len(np.unique(x)) < 4:
        raise ValueError("Give points at four or more different values of x.")
    if e_cv is not experiments.e_cv and len(x) > _MOST_REFITTED:
        raise ValueError(f"Give at most {_MOST_REFITTED} points, or leave `e_cv` out: it is slow.")

    # The sliders keep their stops on any data: x counts half ranges, and y a power of ten.
    fills = np.abs(x).max() <= 1 <= np.ptp(x)
    middle, half = (0, 1) if fills else ((x.min() + x.max()) / 2, np.ptp(x) / 2)
    u, ends = (x - middle) / half, np.array([-1.3, 3.3])
    line, across = np.polyfit(u, y, 1), middle + half * ends
    scatter = max(np.std(y - np.polyval(line, u)), y.std() / 10) or 0.5
    power = round(np.log10(2 * scatter))
    unit = 10.0**power

    def spot(height: float, place: float) -> tuple[float, float]:
        return middle + half * place, np.polyval(line, place) + height * unit

    def scored(height: float, place: float, copies: int) -> tuple[Array, Array, Array]:
        Z = np.vander(np.r_[u, [place] * copies], 2, increasing=True)
        targets = np.r_[y, [spot(height, place)[1]] * copies]
        if e_cv is experiments.e_cv:  # whose scores have a closed form
            return Z, targets, leverage(Z, targets)
        whole = call(e_cv, Z, targets, shape=())
        return Z, targets, whole - [e_cv(Z[m], targets[m]) for m in ~np.eye(len(Z), dtype=bool)]

    heights, places = Slider.linear_stops(-4, 4, 0.2), Slider.linear_stops(0, 3, 0.1)
    tried = itertools.product((-4, 0, 4), places[::5], (1, 2))
    corners = np.hstack([scored(*setting)[2] for setting in tried])
    room = 0.07 * np.ptp(corners) or 1
    low, high = corners.min() - room, corners.max() + room
    levels = np.r_[y, np.polyval(line, [0, 3]) + 4 * unit, np.polyval(line, [0, 3]) - 4 * unit]

    def draw(plane: Axes, scores: Axes, height: float, place: float, outlier: str) -> str:
        Z, targets, ell = scored(height, place, 1 if outlier == "alone" else 2)
        at, pulls = middle + half * place, Z[-1] @ np.linalg.pinv(Z)  # the last row of H
        _line(plane, middle + half * Z[:, 1], targets, across, color=look.INK)
        look.segments(plane, [at, targets[-1]], [at, pulls @ targets], color=look.RED, lw=1.5)
        # Twins share one place. They are drawn a little apart so that both show.
        apart = at + half * np.array([0] if outlier == "alone" else [-0.06, 0.06])
        look.points(plane, np.column_stack([apart, targets[len(x) :]]), look.RED, "X", ms=12)
        _stems(scores, x, ell[: len(x)], look.BLUE, "o", 7)
        _stems(scores, apart, ell[len(x) :], look.RED, "X", 12)
        rank, miss = 1 + np.sum(ell[: len(x)] > ell[-1]), abs(pulls @ targets - targets[-1])
        return (
            f"{'The outlier' if outlier == 'alone' else 'Each twin'} has leverage "
            f"ℓ = {_with_sign(ell[-1], 4 - 2 * power)}, which ranks {rank} of {len(ell)}: dropping "
            f"it {'lowers' if ell[-1] > 0 else 'raises'} E_cv. The fit misses it by "
            f"{miss:,.{max(2 - power, 0)}f}, and its pull Hₙₙ is {pulls[-1]:.2f}."
        )

    def show_place(place: float) -> str:
        return plain(round(middle + half * place, 2 - int(np.floor(np.log10(half)))), 15)

    def others(ax: Axes) -> None:
        _line(ax, x, y, across, **_DASHED)
        look.points(ax, np.column_stack([x, y]), ms=7)

    return Figure(
        "One outlier and its leverage",
        [
            Slider(
                "height", "Height above the others' line", heights, 3,
                lambda height: _with_sign(height * unit, 1 - power),
            ),
            Slider("place", f"Outlier's {xlabel}", places, 0, show_place),
            Choice("outlier", "Outlier", ["alone", "with a twin"]),
        ],
        [
            Panel(
                "The fit", xlabel, ylabel, tuple(across),
                (levels.min() - unit / 2, levels.max() + unit / 2), backdrop=others,
                legend=[look.key("outlier", look.RED, "X", ms=10), *_FITS],
            ),
            Panel(
                "Each point's leverage", xlabel, "leverage ℓₙ", tuple(across), (low, high),
                backdrop=lambda ax: ax.axhspan(0, high, color=look.tint(look.ORANGE), lw=0),
                legend=[look.area_key("E_cv is lower without it", look.tint(look.ORANGE))],
            ),
        ],
        draw,
        presets={
            "On the line": {"height": 0},
            "Far out, off the line": {"place": 3},
            "Far out, on the line": {"height": 0, "place": 3},
            "Twins": {"place": 3, "outlier": "with a twin"},
        },
        handles=[Handle("The outlier", spot)],
    )  # fmt: skip


def sound_point(trials: int = 600, experiment: Experiment = experiments.careful_clerk) -> Figure:
    """How often a point that is as sound as the others gets the top score, as it moves away.

    `experiment(rng, place)` returns x, y, f(x), and a dict that says which events happened.
    """
    places = Slider("place", "The last point's x", range(4))
    _, events = repeat(experiment, "x, y, truth,", places, trials=trials)
    rates = look.Curves(places, events, traced=True)
    chosen = int(np.argmax(sum(happened[:, -1] for happened in events.values())))
    shown = {at: experiment(np.random.default_rng([0, chosen]), at)[:3] for at in places.stops}

    def draw(plane: Axes, curve: Axes, place: float) -> str:
        x, y, truth = map(np.asarray, shown[place])
        across = np.array([x.min(), max(x.max(), places.stops[-1])])
        _line(plane, x, y, across, color=look.INK)
        _line(plane, x[:-1], y[:-1], across, **_DASHED)
        plane.plot(np.sort(x), truth[x.argsort()], color=look.GREEN, lw=3, zorder=1)
        look.points(plane, np.column_stack([x, y])[:-1], ms=7)
        look.points(plane, [x[-1], y[-1]], look.RED, "X", ms=12)
        shares = _listed(events, rates.draw(curve, place))
        return f"The last point is at x = {x[-1]:g}. Share of the {trials:,} trials: {shares}."

    keys = [look.key("last point", look.RED, "X", ms=10), look.key("f", look.GREEN, line="-", lw=3)]
    highest = 1.3 * max(happened.mean(axis=0).max() for happened in events.values())
    return Figure(
        "A sound point, further and further out",
        [places],
        [
            Panel("One chosen trial", "x", "y", legend=[*keys, *_FITS]),
            rates.panel(
                "All trials", "share of the trials", ylim=(0, max(highest, 0.25)), yformat=_PERCENT
            ),
        ],
        draw,
        presets={"Far out": {"place": 3}},
    )


def rare_cluster(
    f: Target, trials: int = 12, experiment: Experiment = experiments.rare_group
) -> Figure:
    """As `islands` with 10% flipped, but for one small group the opposite label is the truth.

    `experiment(rng, f, size, k)` returns X, y, the mask of rows kept, points that fill the group's
    place, and a dict of errors. k voters clean, and k = 0 keeps every row.
    """
    experiments.labels(f, _GRID)
    sizes = Slider("size", "Examples in the group", range(1, 16), 3)
    voters = {"none": 0, "5-NN": 5, "15-NN": 15}
    cleaners = Choice("cleaner", "Cleaner", voters)
    shown, errors = repeat(
        lambda rng, size, cleaner: experiment(rng, f, size, voters[cleaner]),
        "X, y, kept, group,", sizes, cleaners, trials=trials,
    )  # fmt: skip
    cost = look.Curves(sizes, errors, by=[cleaners], traced=True)
    turn = np.linspace(0, 2 * np.pi, 60)

    def draw(plane: Axes, curve: Axes, size: int, cleaner: str) -> str:
        X, y, kept, group = shown[size, cleaner]
        center = (group.min(axis=0) + group.max(axis=0)) / 2
        radius = 1.05 * np.linalg.norm(group - center, axis=1).max()
        _draw_plane(plane, X, y, kept != 0)
        plane.plot(*(center + radius * np.c_[np.cos(turn), np.sin(turn)]).T, **_DOTTED)
        said = f"Mean E_out over {trials} data sets"
        now = _listed(errors, cost.draw(curve, size, cleaner))
        if cleaner == "none":
            return f"{said}, with {size} in the group and no cleaning: {now}."
        inside = np.linalg.norm(X - center, axis=1) <= radius
        before = _listed(errors, (mean for mean, _ in cost.at(size, "none").values()))
        return (
            f"Here cleaning drops {np.sum(inside & (kept == 0))} of the {inside.sum()} in the "
            f"ring. {said}: {now}. Before cleaning: {before}."
        )

    return Figure(
        "A rare group",
        [sizes, cleaners],
        [
            _plane("What 1-NN decides", "group"),
            cost.panel("What it costs", "E_out", ylim=(-0.03, 1.03), yformat=_PERCENT),
        ],
        draw,
        presets={
            "Cleaned": {"cleaner": "15-NN"},
            "A gentler cleaner": {"cleaner": "5-NN"},
            "Eight in the group": {"size": 8, "cleaner": "15-NN"},
        },
    )


def two_noises(
    trials: int = 16,
    experiment: Experiment = experiments.coin_and_spots,
    f: Target = experiments.spotted,
) -> Figure:
    """A straight border, with a tenth of the labels flipped by a coin or by spots in the target.

    `experiment(rng, f, N)` returns X, its labels under the coin and under f, and a dict of errors.
    """
    sizes, border = Slider("N", "Training examples N", _SIZES, 100, "{:,}"), _border(f)
    shown, errors = repeat(
        lambda rng, N: experiment(rng, f, N), "X, coin, spots,", sizes, trials=trials
    )
    styles = [(color, line) for color in (look.INK, look.GREEN, look.PURPLE) for line in ("-", ":")]
    cost = look.Curves(sizes, errors, styles=styles, traced=True)

    def draw(coin: Axes, spots: Axes, curve: Axes, N: int, target: str) -> str:
        X, *labels = shown[N,]
        for ax, y in zip((coin, spots), labels, strict=True):
            look.classes(ax, X, y, [1, -1], ms=np.clip(110 / np.sqrt(N), 3, 6), mew=0)
        if target == "shown":
            spots.plot(*border.T, color=look.INK, lw=0.8, zorder=4)
        means = _listed(errors, cost.draw(curve, N))
        return f"With N = {len(X):,}, the mean E_out over {trials} data sets is: {means}."

    keys = look.class_keys(["y = +1", "y = −1"])
    planes = [
        Panel(title, "x₁", "x₂", _SIDE, _SIDE, xticks=[-1, 0, 1], yticks=[-1, 0, 1], legend=keys)
        for title in ("Stochastic: a coin", "Deterministic: spots")
    ]
    return Figure(
        "Two kinds of noise",
        [sizes, Choice("target", "The spotted target", ["hidden", "shown"])],
        [*planes, cost.panel("What it costs", "E_out", yformat=_PERCENT)],
        draw,
        presets={"Target shown": {"target": "shown"}, "N = 2,000": {"N": 2000}},
    )


def flagged_digits(
    X: ArrayLike,
    y: ArrayLike,
    trials: int = 4,
    experiment: Callable[..., list[Trial]] = experiments.spoil_digits,
) -> Figure:
    """15-NN cleans 1,000 digits, some with a wrong label, for 1-NN. 1,000 others test it.

    `experiment(rng, X, y, shares)` lists, for each share: the training rows, their labels, how
    suspect each is (it is dropped if that is above 0), and a dict of errors.
    """
    X, rows = digit_rows(X, 2000), 6
    if not np.isin(y := as_labels(y, len(X)), range(10)).all():
        raise ValueError("Give at least 2,000 digits, labelled from 0 to 9.")
    digits, ink = y.astype(int), (X.min(), X.max())
    results: list[Trial] = []
    shares = Slider("share", "Labels spoiled", Slider.linear_stops(0, 0.2, 0.01), 0.1, "{:.0%}")

    def trial(rng: Generator, share: float) -> Trial:
        if share == 0:  # where each trial starts
            results[:] = experiment(rng, X, digits, shares.stops)
        return results[shares.index(share)]

    shown, errors = repeat(trial, "train, labels, behind,", shares, trials=trials)
    cost = look.Curves(shares, errors, traced=True)
    suspects = np.unique(np.hstack([train[behind > 0] for train, _, behind in shown.values()]))
    images = dict(zip(suspects, X[suspects], strict=True))

    def draw(sheet: Axes, curve: Axes, share: float) -> str:
        train, labels, behind = shown[share,]
        dropped, spoiled = behind > 0, labels != digits[train]
        worst_first = np.argsort(-1.0 * behind, kind="stable")[: dropped.sum()]
        tiles, frames = np.full((10, rows, 256), np.nan), []
        for digit in range(10):
            for row, n in enumerate(worst_first[labels[worst_first] == digit][:rows]):
                tiles[digit, row] = images[train[n]]
                frames += [(digit, row + 1)] if spoiled[n] else []
        pixels = look.digit_sheet(tiles.swapaxes(0, 1), 10, gap=4)
        look.picture(sheet, pixels, (-0.4, 9.4, rows + 0.4, 0.6), limits=ink)
        box = 0.46 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1], [np.nan, np.nan]])
        outlines = np.array(frames).reshape(-1, 1, 2) + box
        sheet.plot(*outlines.reshape(-1, 2).T, color=look.RED, lw=1.5)
        caught = f"{np.sum(dropped & spoiled)} of the {spoiled.sum()} spoiled examples and "
        return (
            f"Cleaning drops {caught if spoiled.any() else ''}{np.sum(dropped & ~spoiled)} of the "
            f"{np.sum(~spoiled):,} untouched digits. Mean E_out over {trials} draws: "
            f"{_listed(errors, cost.draw(curve, share))}."
        )

    return Figure(
        "The digits that get flagged",
        [shares],
        [
            Panel(
                "The most suspect digits", "label in the training data", "rank by suspicion",
                (-0.55, 9.55), (rows + 0.55, 0.45), xticks=range(10), yticks=range(1, rows + 1),
                equal=True, legend=[look.area_key("we spoiled its label", "white", ec=look.RED)],
            ),
            cost.panel("What it costs", "E_out", xformat=_PERCENT, yformat=_PERCENT),
        ],
        draw,
        presets={"None spoiled": {"share": 0}},
    )  # fmt: skip


def your_cleaner(keep: Callable[[Array, Array, int], Any], f: Target) -> Figure:
    """1-NN with 20% of the labels flipped, on all rows and on those where `keep(X, y, k)` holds."""
    border, rng = _border(f), np.random.default_rng(0)
    X, y, *_ = experiments.careless_clerk(rng, f, 0.2)
    tests = rng.uniform(-1, 1, (2000, 2))
    truth, answers = experiments.labels(f, X), experiments.labels(f, tests)
    before = np.mean(experiments.vote(X, y, tests, 1) != answers)

    def uncleaned(ax: Axes) -> None:
        ax.plot(*border.T, **_DOTTED)
        _draw_plane(ax, X, y, np.full(len(y), True))

    def draw(_: Axes, plane: Axes, k: int) -> str:
        kept = call(keep, X, y, k, shape=y.shape) != 0
        if not kept.any():
            return f"With k = {k} your function keeps no point, so 1-NN has no data."
        plane.plot(*border.T, **_DOTTED)
        _draw_plane(plane, X, y, kept)
        after = np.mean(experiments.vote(X[kept], y[kept], tests, 1) != answers)
        return (
            f"With k = {k}, your function keeps {kept.sum()} points, of which "
            f"{np.sum(kept & (y != truth))} are flipped. On this data set the error against f goes "
            f"from {before:.1%} to {after:.1%}."
        )

    stops = [*range(1, 32, 2), 41, 51, 75, 101, 151, 199]
    return Figure(
        "Your cleaner",
        [Slider("k", "Neighbors that vote, k", stops, 15)],
        [_plane("1-NN on all the data", "f", uncleaned), _plane("After your function", "f")],
        draw,
        presets={"One voter": {"k": 1}, "Everyone votes": {"k": 199}},
    )


def _border(f: Target) -> Array:
    """Where f changes sign, as curves between rows of NaN."""
    side = np.linspace(*_SIDE, 300)
    labels = experiments.labels(f, look.grid(_SIDE, _SIDE, len(side))).reshape(len(side), -1)
    curves = contour_generator(side, side, uniform_filter(labels.astype(float), 5)).lines(0)
    gap = np.full((1, 2), np.nan)
    return np.vstack([gap, *(part for curve in curves for part in (np.asarray(curve), gap))])


def _plane(title: str, dotted: str, backdrop: Callable[[Axes], None] | None = None) -> Panel:
    keys = [*look.class_keys(["+1", "−1"]), look.ring_key("dropped"), look.key(dotted, line=":")]
    return Panel(
        title, "x₁", "x₂", _SIDE, _SIDE, xticks=[-1, 0, 1], yticks=[-1, 0, 1],
        legend=keys, backdrop=backdrop,
    )  # fmt: skip


def _draw_plane(ax: Axes, X: Array, y: Array, kept: Array) -> None:
    look.regions(ax, _GRID, batch.lead(_GRID, X[kept & (y == 1)], X[kept & (y == -1)]))
    look.classes(ax, X, y, [1, -1], ms=5.5)
    look.rings(ax, X[~kept], ms=9, mew=1)


def _stems(ax: Axes, x: Array, heights: Array, color: str, marker: str, size: float) -> None:
    tips = np.column_stack([x, heights])
    look.segments(ax, tips * [1, 0], tips, color=color, lw=2)
    look.points(ax, tips, color, marker, ms=size)


def _line(ax: Axes, x: Array, y: Array, across: Array, **style: Any) -> None:
    """The least-squares line through the points."""
    ax.plot(across, np.polynomial.Polynomial.fit(x, y, 1)(across), **style)


def _listed(names: Iterable[str], shares: Iterable[float]) -> str:
    return "; ".join(f"{name} {share:.1%}" for name, share in zip(names, shares, strict=False))


def _with_sign(value: float, decimals: int) -> str:
    rounded = round(value, decimals)
    return f"{rounded:+,.{max(decimals, 0)}f}".replace("-", "−") if rounded else "0"
