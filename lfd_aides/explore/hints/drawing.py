"""The figures of lesson 07."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.polynomial.legendre import legval, legvander
from numpy.typing import ArrayLike

from lfd_aides._text import plain
from lfd_aides._validation import Array, as_labels, as_targets
from lfd_aides.checks import call
from lfd_aides.explore._inputs import column_names, digit_rows, labelled, two_classes, unit_interval
from lfd_aides.explore.hints import experiments
from lfd_aides.explore.hints.experiments import LINE, NOISE, TRIALS, Experiment, Target, stacked
from lfd_aides.figures import Choice, Figure, Panel, Slider, look

_FIT_KEY = look.key("fit g", look.BLUE, line="-")
_STYLES = [(look.BLUE, "-"), (look.GREEN, "-."), (look.PURPLE, "--"), (look.RED, ":")]
_VIRTUAL = np.linspace(0.05, 1, 20)


def symmetry(
    x: ArrayLike,
    y: ArrayLike,
    experiment: Experiment = experiments.even_fits,
    target: Target = experiments.f,
) -> Figure:
    """The hint f(−x) = f(x) on the first N of at least 15 noisy values y of `target(x)`.

    `experiment(x, y, lams)` returns the weights of the Legendre polynomials, for each λ.
    """
    x, y, f = _sample(x, y, target)
    strengths, sizes = _strengths(1e-5, 100, 3), _sizes([12, 15, 20, 30, 40, 60, 80], len(x), 15)
    lams = strengths.stops
    errors = stacked([experiments.curve_errors(experiment, target, N, lams) for N in sizes.stops])
    name, fits = next(iter(errors)), _fits(experiment, x, y, sizes, lams)
    medians = {name: np.median(errors[name], axis=1)}
    typical = look.Curves(strengths, medians, by=[sizes], styles=_STYLES, traced=True)

    def draw(plane: Axes, curve: Axes, lam: float, N: int) -> str:
        w = fits[N][name][strengths.index(lam)]
        g, here, there = (legval(at, w) for at in (LINE, _VIRTUAL, -_VIRTUAL))
        _draw_data(plane, x[:N], y[:N], f)
        plane.plot(LINE, g, color=look.BLUE, lw=2.5)
        plane.plot(LINE, g[::-1], color=look.RED, lw=1.2, zorder=1.8)
        ends = np.c_[_VIRTUAL, here], np.c_[_VIRTUAL, there]
        look.segments(plane, *ends, color=look.ORANGE, lw=1.5, zorder=1.5)
        (median,) = typical.draw(curve, lam, N)
        E_in, E_hint = np.mean((legval(x[:N], w) - y[:N]) ** 2), np.mean((here - there) ** 2)
        return (
            f"At λ = {plain(lam)}, the fit to these {N} points has E_in = {E_in:.5f}, "
            f"E_hint = {E_hint:.4f} on the pairs shown, and E_out = {np.mean((g - f) ** 2):.3f}. "
            f"Over {TRIALS} data sets of this size the median E_out is {median:.3f}, against "
            f"{typical.at(0, N)[name][0]:.3f} at λ = 0."
        )

    keys = [
        _FIT_KEY,
        look.key("g(−x)", look.RED, line="-", lw=1.2),
        look.key("gap in a pair", look.ORANGE, "|", ms=10, mew=1.5),
    ]
    return Figure(
        "A hint of symmetry",
        [strengths, sizes],
        [
            _plane("One data set", [*y, *f], keys),
            typical.panel(f"Median of {TRIALS} data sets", "E_out", ylog=True),
        ],
        draw,
        presets={
            "λ = 100": {"lam": 100},
            **{f"λ = 0, N = {N}": {"N": N} for N in (30, 40) if N in sizes.stops},
        },
    )


def hint_and_rivals(
    x: ArrayLike,
    y: ArrayLike,
    experiment: Experiment = experiments.rival_fits,
    target: Target = experiments.f,
) -> Figure:
    """Penalties on typical and on unlucky data. A tilt adds a multiple of x to the target and y.

    The arguments are as for `symmetry`, but the experiment returns a dict of such lists.
    """
    x, y, f = _sample(x, y, target)
    strengths, sizes = _strengths(1e-5, 100, 2, "Strength λ"), _sizes([15, 40], len(x), 15)
    tilts, lams = Slider("tilt", "Tilt of f", [0, 0.25, 0.5]), strengths.stops
    fits = {tilt: _fits(experiment, x, y + tilt * x, sizes, lams) for tilt in tilts.stops}
    by_tilt = (
        stacked([experiments.curve_errors(experiment, target, N, lams, t) for N in sizes.stops], 1)
        for t in tilts.stops
    )
    errors = stacked(list(by_tilt), 1)  # by [data set, tilt, size, λ]
    median, unlucky, mean = (
        look.Curves(
            strengths, {name: summary(E, axis=0) for name, E in errors.items()},
            by=[tilts, sizes], styles=_STYLES, traced=True,
        )
        for summary in (np.median, lambda E, axis: np.quantile(E, 0.9, axis), np.mean)
    )  # fmt: skip

    def draw(plane: Axes, left: Axes, right: Axes, lam: float, tilt: float, N: int) -> str:
        _draw_data(plane, x[:N], y[:N] + tilt * x[:N], f + tilt * LINE)
        for weights, (color, line) in zip(fits[tilt][N].values(), _STYLES, strict=False):
            w = weights[strengths.index(lam) % len(weights)]
            plane.plot(LINE, legval(LINE, w), color=color, ls=line, lw=2)
        at = lam, tilt, N
        rows = zip(
            mean.at(*at).items(), median.draw(left, *at), unlucky.draw(right, *at), strict=True
        )
        said = (f"{name} {a:,.3f}, {b:,.3f} and {c:,.3f}" for (name, (c, _)), a, b in rows)
        return (
            f"At λ = {plain(lam)}, with N = {N} and a tilt of {tilt:g}, the median, 90th "
            f"percentile and mean of E_out over {TRIALS} data sets are: {'; '.join(said)}."
        )

    span = np.concatenate([np.quantile(E, [0.5, 0.9], axis=0).ravel() for E in errors.values()])
    scale: dict[str, Any] = {"ylog": True, "ylim": (span.min() / 2, span.max() * 2)}
    false = {f"Tilt 0.5, N = {N}": {"lam": 100, "tilt": 0.5, "N": N} for N in sizes.stops}
    return Figure(
        "The hint beside its rivals",
        [strengths, tilts, sizes],
        [
            _plane("One data set", [*y, *f, *(y + x / 2)], []),
            median.panel("Median", "E_out", **scale),
            unlucky.panel("90th percentile", "E_out", **scale),
        ],
        draw,
        presets={"λ = 0.01": {"lam": 0.01}, "λ = 100": {"lam": 100}, **false},
    )


def turned_copies(
    X: ArrayLike, y: ArrayLike, experiment: Experiment = experiments.read_with_copies
) -> Figure:
    """A learner on N digits and their copies, tested on up to 1,000 others, twice over.

    `experiment(X, y, X_new, angle)` returns a list of copies of X, and its guesses for X_new.
    """
    X, y = _digits(X, y)
    stops = [0, 10, 20, 30, 45, 60, 90, 120, 150, 170, 180]
    angles = Slider("angle", "Angle of the copies", stops, 0, "{}°")
    sizes = Slider("N", "Labelled digits N", [100, 500], 500)
    wrong, swapped = experiments.misreadings(experiment, X, y, sizes.stops, stops)
    shares = {"all digits": wrong, "at 0°": wrong[..., :1].mean(axis=0), "6 and 9 swapped": swapped}
    styles = [(look.INK, "-"), (look.GREY, ":"), (look.RED, "--")]
    misread = look.Curves(angles, shares, by=[sizes], styles=styles, log=False, traced=True)
    labels = [2, 4, 6, 7, 9]
    # The five to show come first. The rest are for a learner that needs more rows than that.
    rows = [*(np.argmax(y == label) for label in labels), *range(95)]
    copies = (experiments.copies_and_guesses(experiment, X[rows], y[rows], X[:1], a) for a in stops)
    sheets = [np.vstack([X[rows[:5]], *moved[:2, :5]]) for moved, _ in copies]

    def draw(sheet: Axes, curve: Axes, angle: int, N: int) -> str:
        shown = sheets[angles.index(angle)]
        look.picture(sheet, look.digit_sheet(shown, 5, gap=3), (0, 5, 3 - len(shown) / 5, 3))
        error, upright, swaps = misread.draw(curve, angle, N)
        return (
            f"With {N} digits and their copies at {angle}°, the learner misreads {error:.1%} of "
            f"new digits, against {upright:.1%} with the copies at 0°. Of the new 6s and 9s, it "
            f"reads {swaps:.1%} as the other one."
        )

    def headings(ax: Axes) -> None:
        for column, label in enumerate(labels):
            look.label(ax, [column + 0.5, 3.25], f"label {label}")
        for row in range(len(sheets[0]) // 5):
            look.label(ax, [-0.15, 2.5 - row], f"copy {row}" if row else "original", ha="right")

    return Figure(
        "Labelled copies of digits",
        [angles, sizes],
        [
            Panel(
                "What the learner is taught", xlim=(-1.1, 5.1), ylim=(-0.2, 3.6), equal=True,
                bare=True, backdrop=headings,
            ),
            misread.panel(
                f"On {len(wrong):,} new digits", "share misread", xlabel="angle (degrees)",
                xticks=range(0, 181, 30), yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={f"{angle}°": {"angle": angle} for angle in (10, 30, 60, 170, 180)},
    )  # fmt: skip


def credit_policy(
    X: ArrayLike,
    y: ArrayLike,
    experiment: Experiment = experiments.policy_scores,
    names: Sequence[str] | None = None,
) -> Figure:
    """A score that should rise with the second of two columns. The greater label is the good one.

    `experiment(X, y, X_new, lams)` returns a dict of scores for X_new. Its first entry is a list,
    with scores for each λ. A rival may give just one set.
    """
    table, labels = labelled(X, y)
    if len(table) < 200 or table.shape[1] != 2 or table.min() <= 0:
        raise ValueError(
            "Give at least 200 rows of two positive columns, such as age and income. The score "
            "takes their logarithms, and a raise multiplies the second."
        )
    (other, rising), outcome = column_names(X, names), two_classes(labels)[0]
    strengths = _strengths(0.1, 10_000, 2)
    sizes = _sizes([100, 400], len(table) // 2, 100, "Past customers N")
    fixed = np.quantile(table[:, 0], [0.1, 0.5, 0.9], method="nearest")
    low, high = np.quantile(table[:, 1], [0.01, 0.99])
    along = np.geomspace(low, high, 60)
    shown = np.array([(a, b) for a in fixed for b in along])
    runs = [
        experiments.banks(experiment, table, outcome, shown, N, strengths.stops)
        for N in sizes.stops
    ]
    aucs, hurt, scores = zip(*runs, strict=True)
    named = {name.replace("x₂", rising): auc for name, auc in stacked(aucs, 1).items()}
    quality = look.Curves(strengths, named, by=[sizes], styles=_STYLES, traced=True)
    policy = look.Curves(strengths, stacked(hurt, 1), by=[sizes])
    styles = [(look.INK, "-"), (look.RED, "--"), (look.GREY, ":")]

    def draw(bank: Axes, ranking: Axes, lam: float, N: int) -> str:
        curves = scores[sizes.index(N)][strengths.index(lam)].reshape(3, -1)
        for score, (color, line) in zip(curves, styles, strict=True):
            bank.plot(along, score, color=color, ls=line, lw=2.5)
        rows = zip(named, quality.draw(ranking, lam, N), policy.at(lam, N).values(), strict=True)
        said = (f"{name}, AUC {auc:.3f} and {share:.1%} hurt" for name, auc, (share, _) in rows)
        return (
            f"With N = {N} and λ = {plain(lam)}: {'; '.join(said)}. Hurt means that 25% more "
            f"{rising} lowers the score by over {experiments.NOTICED}."
        )

    keys = [
        look.key(f"{other} {plain(value)}", color, line=line)
        for value, (color, line) in zip(fixed, styles, strict=True)
    ]
    return Figure(
        "A bank's policy as a hint",
        [strengths, sizes],
        [
            Panel("One bank's score", rising, "score g", None, _room(scores, 0.05), legend=keys),
            quality.panel("Mean of 20 banks", "AUC (0.5 is chance)"),
        ],
        draw,
        presets={f"λ = 10,000, N = {N}": {"lam": 10_000, "N": N} for N in sizes.stops},
    )


def virtual_digits(
    X: ArrayLike, y: ArrayLike, experiment: Experiment = experiments.digit_scores
) -> Figure:
    """The digits are split evenly into virtual examples, a test set, and five training sets.

    `experiment(X, y, V, V_moved, X_new, lams)` returns a dict as for `credit_policy`, with ten
    scores for each new digit.
    """
    X, y = _digits(X, y)
    strengths, hints = _strengths(0.1, 100, 2), Choice("hint", "Hint", experiments.MOVES)
    sizes = Slider("N", "Labelled digits N", [50, 100], 100)
    runs = {
        (hint, N): experiments.virtual_examples(experiment, X, y, hint, N, strengths.stops)
        for hint in hints.stops
        for N in sizes.stops
    }
    errors = stacked([stacked([runs[h, N][0] for N in sizes.stops], 1) for h in hints.stops], 1)
    misread = look.Curves(strengths, errors, by=[hints, sizes], styles=_STYLES, traced=True)
    limits = _room([pairs for _, pairs in runs.values()], 0.05)

    def draw(plane: Axes, curve: Axes, lam: float, hint: str, N: int) -> str:
        look.points(plane, runs[hint, N][1][strengths.index(lam)], ms=5)
        rows = zip(errors, misread.draw(curve, lam, hint, N), strict=True)
        return (
            f"With {N} labelled digits and the hint “{hint}” at λ = {plain(lam)}, the share of new "
            f"digits misread is: {'; '.join(f'{name} {error:.1%}' for name, error in rows)}."
        )

    return Figure(
        "Virtual examples on digits",
        [strengths, hints, sizes],
        [
            Panel(
                "Score of the true class", "g(x), a new digit", "g(x′), the same, moved",
                limits, limits, legend=[look.key("hint obeyed", look.GREY, line="--")],
                backdrop=lambda ax: ax.axline((0, 0), slope=1, color=look.GREY, ls="--", lw=1.5),
            ),
            misread.panel("Mean of 5 training sets", "share misread", yformat="{x:.0%}"),
        ],
        draw,
        presets={
            f"{hint}, λ = {lam}": {"lam": lam, "hint": hint}
            for hint in hints.stops
            for lam in (1, 100)
        },
    )  # fmt: skip


def your_odd_fit(fit_odd: Callable[[Array, Array, Array, Array, float], Any]) -> Figure:
    """`fit_odd(Z, y, V, V_mirror, lam)` on 15 noisy values of sin(πx), all of them at x > 0."""
    rng = np.random.default_rng(0)
    x = (np.arange(15) + rng.uniform(size=15)) / 15
    y = np.sin(np.pi * x) + NOISE / 2 * rng.normal(size=15)
    f = np.sin(np.pi * LINE)
    Z, V, V_mirror = (legvander(at, 5) for at in (x, _VIRTUAL, -_VIRTUAL))

    def draw(plane: Axes, lam: float) -> str:
        g = legval(LINE, call(fit_odd, Z, y, V, V_mirror, lam, shape=(6,)))
        plane.plot(LINE, g, color=look.BLUE, lw=2.5)
        right, left = (np.mean((g - f)[side * LINE > 0] ** 2) for side in (1, -1))
        return (
            f"At λ = {plain(lam)}, E_out is {right:.3f} on the right, where the data are, and "
            f"{left:.3f} on the left, where there are none."
        )

    panel = _plane("Data on one side only", f, [_FIT_KEY], lambda ax: _draw_data(ax, x, y, f))
    title = "Your fit with a hint of odd symmetry"
    return Figure(title, [_strengths(1e-7, 1, 3)], [panel], draw, presets={"λ = 1": {"lam": 1}})


def _strengths(
    low: float, high: float, steps: int, label: str = "Strength of the hint λ"
) -> Slider:
    return Slider("lam", label, [0.0, *Slider.log_stops(low, high, steps)], 0, plain)


def _sizes(stops: list[int], most: int, start: int, label: str = "Training examples N") -> Slider:
    return Slider("N", label, [N for N in stops if most >= N], start)


def _fits(
    experiment: Experiment, x: Array, y: Array, sizes: Slider, lams: Sequence[float]
) -> dict[int, experiments.Results]:
    return {N: experiments.results(experiment, x[:N], y[:N], lams, each=None) for N in sizes.stops}


def _sample(x: ArrayLike, y: ArrayLike, target: Target) -> tuple[Array, Array, Array]:
    """The data, and the target along the line."""
    x = unit_interval(x)
    if len(x) < 15 or len(set(x[:12])) < 9:
        raise ValueError("Give at least 15 values of x, with 9 different ones in the first 12.")
    y = as_targets(y, len(x)).copy()
    if np.mean((y - call(target, x, shape=x.shape)) ** 2) > (2 * NOISE) ** 2:
        raise ValueError(
            f"E_out is measured against the target, so y must be target(x) plus noise of about "
            f"{NOISE}. Pass your own curve as `target`, scaled so that the noise has that size."
        )
    return x, y, call(target, LINE, shape=LINE.shape)


def _digits(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Up to 3,000, in random order, with pixels from −1 (paper) to +1 (ink)."""
    X = digit_rows(X, 1500)
    rows = np.random.default_rng(0).permutation(len(X))[:3000]
    X, (labels, y) = X[rows], np.unique(as_labels(y, len(X))[rows], return_inverse=True)
    if [str(label).removesuffix(".0") for label in labels] != list("0123456789"):
        raise ValueError("Give labels from 0 to 9, with some of each digit.")
    X -= (X.min() + X.max()) / 2
    X /= X.min() if X.mean() > 0 else X.max()  # most of an image is paper
    return X, y


def _room(values: ArrayLike, margin: float) -> tuple[float, float]:
    room = margin * np.ptp(values) or 1
    return np.min(values) - room, np.max(values) + room


def _plane(
    title: str, heights: ArrayLike, keys: list[Any], backdrop: Callable[[Axes], None] | None = None
) -> Panel:
    keys = [look.key("data", marker="o", ms=6), look.key("target f", look.GREY, line="--"), *keys]
    return Panel(
        title, "input x", "output y", (-1.04, 1.04), _room(heights, 0.35), xticks=[-1, 0, 1],
        legend=keys, backdrop=backdrop,
    )  # fmt: skip


def _draw_data(ax: Axes, x: Array, y: Array, f: Array) -> None:
    ax.plot(LINE, f, color=look.GREY, ls="--", lw=1.5, zorder=1)
    look.points(ax, np.column_stack([x, y]), look.INK)
