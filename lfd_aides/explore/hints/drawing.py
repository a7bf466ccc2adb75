"""The figures of lesson 07."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.polynomial.legendre import legvander
from numpy.typing import ArrayLike

from lfd_aides._text import plain
from lfd_aides._validation import Array, as_labels, as_matrix, as_targets
from lfd_aides.checks import call
from lfd_aides.explore._inputs import digit_rows, unit_interval
from lfd_aides.explore.hints import experiments
from lfd_aides.explore.hints.experiments import LINE, MOVES, ON_LINE, ORDER, TRIALS, VIRTUAL, D
from lfd_aides.figures import Choice, Figure, Panel, Slider, look
from lfd_aides.hints import fit_invariant, rotate

_TARGET_KEY = look.key("target f", look.GREY, line="--")
_DATA_KEY = look.key("data", marker="o", ms=6)
_FIT_KEY = look.key("fit g", look.BLUE, line="-")
_HINT_AND_DECAY = [(look.INK, "-"), (look.GREEN, "-.")]
_STRENGTH_LABEL = "strength λ (no unit)"
_AGES = {25: (look.BLUE, "-"), 40: (look.RED, "--"), 55: (look.PURPLE, ":")}
_INCOMES = np.geomspace(30, 500, 60)


def symmetry(x: ArrayLike, y: ArrayLike) -> Figure:
    """The hint f(−x) = f(x) on the first N of at least 15 noisy values y of cos(1.5πx)."""
    x, y = _sample(x, y)
    strengths, sizes = _strengths(1e-5, 100, 3), _sizes([12, 15, 20, 30, 40, 60, 80], len(x))
    trials = experiments.Trials(sizes.stops[-1])
    fits = (trials.fits(N, experiments.HINT, strengths.stops) for N in sizes.stops)
    medians = [trials.median_error(by_strength)[0] for by_strength in fits]
    typical = look.Curves(strengths, {"hint": medians}, by=[sizes])
    Z, f = legvander(x, ORDER), experiments.even(LINE)

    def draw(plane: Axes, curve: Axes, lam: float, N: int) -> str:
        w = fit_invariant(Z[:N], y[:N], D, lam)
        g = ON_LINE @ w
        _draw_fit(plane, x[:N], y[:N], g)
        plane.plot(LINE, g[::-1], color=look.RED, lw=1.2, zorder=1.8)
        here, there = (
            np.column_stack([VIRTUAL, legvander(side * VIRTUAL, ORDER) @ w]) for side in (1, -1)
        )
        look.segments(plane, here, there, color=look.ORANGE, lw=1.5, zorder=1.5)
        (median,) = typical.draw(curve, lam, N)
        E_in, E_hint = np.mean((Z[:N] @ w - y[:N]) ** 2), np.mean((D @ w) ** 2)
        return (
            f"At λ = {plain(lam)}, the fit to these {N} points has E_in = {E_in:.5f}, "
            f"E_hint = {E_hint:.4f} and E_out = {np.mean((g - f) ** 2):.3f}. Over {TRIALS} data "
            f"sets of this size the median E_out is {median:.3f}, against "
            f"{medians[sizes.index(N)][0]:.3f} with no hint."
        )

    keys = [
        _DATA_KEY,
        _TARGET_KEY,
        _FIT_KEY,
        look.key("g(−x)", look.RED, line="-", lw=1.2),
        look.key("virtual example", look.ORANGE, "|", ms=10, mew=1.5),
    ]
    return Figure(
        "A hint of symmetry",
        [strengths, sizes],
        [
            _plane("One data set", keys, lambda ax: _draw_target(ax, f)),
            _median_panel(typical),
        ],
        draw,
        presets={
            "λ = 1": {"lam": 1},
            "λ = 100": {"lam": 100},
            **{f"No hint, N = {N}": {"N": N} for N in (30, 40) if N in sizes.stops},
        },
    )


def turned_copies(X: ArrayLike, y: ArrayLike) -> Figure:
    """1-NN on N digits, each with a copy turned either way, tested on 1,000 others, twice over."""
    X, y = _digits(X, y)
    angles = Slider("angle", "Turn the copies by", range(0, 181, 5), 0, "{}°")
    sizes = Slider("N", "Labelled digits N", [100, 200, 300, 500], 500)
    guesses, truth = experiments.guesses_with_copies(X, y, angles.stops, sizes.stops)
    wrong = guesses != truth[:, None, None]
    swapped = (guesses == 15 - truth[:, None, None])[np.isin(truth, [6, 9])]
    misread = look.Curves(
        angles,
        {"all digits": wrong, "no copies": wrong[..., :1].mean(axis=0), "6 and 9 swapped": swapped},
        by=[sizes],
        styles=[(look.INK, "-"), (look.GREY, ":"), (look.RED, "--")],
    )
    labels = [2, 4, 6, 7, 9]
    shown = X[[np.argmax(y == label) for label in labels]]

    def draw(sheet: Axes, curve: Axes, angle: int, N: int) -> str:
        copies = [shown, rotate(shown, angle), rotate(shown, -angle)]
        look.picture(sheet, look.digit_sheet(copies, len(labels), gap=3), (0, 5, 0, 3))
        error, without, swaps = misread.draw(curve, angle, N)
        return (
            f"With {N} digits and their copies turned by {angle}° each way, 1-NN misreads "
            f"{error:.1%} of new digits, against {without:.1%} with no copies. Of the new "
            f"6s and 9s, it reads {swaps:.1%} as the other one."
        )

    def headings(ax: Axes) -> None:
        for column, label in enumerate(labels):
            look.label(ax, [column + 0.5, 3.25], f"label {label}")
        for row, name in enumerate(["turned\nright", "turned\nleft", "original"]):
            look.label(ax, [-0.15, row + 0.5], name, ha="right")

    return Figure(
        "Labelled copies of turned digits",
        [angles, sizes],
        [
            Panel(
                "What 1-NN is taught", xlim=(-1.1, 5.1), ylim=(-0.2, 3.6), equal=True, bare=True,
                backdrop=headings,
            ),
            misread.panel(
                "On 2,000 new digits", "share misread", xlabel="turn of the copies (degrees)",
                xticks=range(0, 181, 30), yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={f"{angle}°": {"angle": angle} for angle in (10, 30, 60, 170, 180)},
    )  # fmt: skip


def credit_policy(X: ArrayLike, y: ArrayLike) -> Figure:
    """A score on (age, income), fitted to N applicants and tested on 1,500 others, over 6 draws.

    y is +1 for a good loan and −1 for a bad one.
    """
    X = as_matrix(X)
    y = as_targets(y, len(X))
    if len(X) < 2000 or X.shape[1] != 2 or X.min() <= 0 or set(y) != {-1, 1}:
        raise ValueError(
            "Give at least 2,000 rows of positive (age, income), with outcomes of +1 and −1. "
            'datasets.load_credit(["age", "income"]) does.'
        )
    strengths = _strengths(0.1, 10_000, 5)
    sizes = Slider("N", "Past customers N", [100, 200, 400], 100)
    decays = Slider.log_stops(0.001, 1, 2)
    hint, decay = experiments.credit_scores(X, y, strengths.stops, sizes.stops, decays)
    best = decay.auc.mean(axis=0).argmax(axis=1, keepdims=True)

    def against_decay(own: Array, rival: Array) -> look.Curves:
        results = {"hint": own, "best decay": np.take_along_axis(rival.mean(axis=0), best, axis=1)}
        return look.Curves(strengths, results, by=[sizes], styles=_HINT_AND_DECAY)

    policy, quality = (
        against_decay(hint.punished, decay.punished),
        against_decay(hint.auc, decay.auc),
    )
    along = {age: experiments.credit_features(experiments.table([age], _INCOMES)) for age in _AGES}

    def draw(scores: Axes, harm: Axes, ranking: Axes, lam: float, N: int) -> str:
        w = hint.weights[0, sizes.index(N), strengths.index(lam)]
        for age, (color, line) in _AGES.items():
            scores.plot(_INCOMES, along[age] @ w, color=color, ls=line, lw=2.5)
        punished, punished_by_decay = policy.draw(harm, lam, N)
        auc, auc_by_decay = quality.draw(ranking, lam, N)
        return (
            f"With {N} past customers and λ = {plain(lam)}, a 25% raise lowers the score by more "
            f"than {experiments.NOTICED} for {punished:.1%} of new applicants, and the AUC is "
            f"{auc:.3f}. With the best weight decay and no hint it is {punished_by_decay:.1%}, and "
            f"the AUC is {auc_by_decay:.3f}. These are means of {len(hint.auc)} draws; the left "
            "panel shows one."
        )

    ages = [look.key(f"age {age}", color, line=line) for age, (color, line) in _AGES.items()]
    return Figure(
        "A bank's policy as a hint",
        [strengths, sizes],
        [
            Panel(
                "One bank's score", "income (recorded unit)", "credit score h",
                (30, 500), (-2.3, 1.8), xlog=True, xticks=[30, 100, 300], legend=ages,
            ),
            policy.panel(
                "Punished for a raise", "share of applicants", xlabel=_STRENGTH_LABEL,
                yformat="{x:.0%}",
            ),
            quality.panel(
                "Ranking quality", "AUC (0.5 is chance)", xlabel=_STRENGTH_LABEL, ylim=(0.5, 0.67)
            ),
        ],
        draw,
        presets={"λ = 10,000": {"lam": 10_000}, "N = 400": {"N": 400}},
    )  # fmt: skip


def hint_and_rivals(x: ArrayLike, y: ArrayLike) -> Figure:
    """The hint, weight decay and mirrored copies, as a tilt makes the hint false.

    x and y are as for `symmetry`. The tilt adds a multiple of x to the target and to y.
    """
    x, y = _sample(x, y)
    strengths = _strengths(1e-5, 100, 3, "Strength of the penalty λ", 0.01)
    stops = Slider.linear_stops(0, 0.5, 0.1)
    tilts = Slider("tilt", "Tilt of f", stops, 0, lambda t: f"{t:g}" if t else "0 (f is even)")
    sizes = _sizes([12, 15, 20, 40], len(x))
    trials = experiments.Trials(sizes.stops[-1])
    methods: dict[str, Callable[[int], Array]] = {
        "hint": lambda N: trials.fits(N, experiments.HINT, strengths.stops),
        "decay": lambda N: trials.fits(N, experiments.DECAY, strengths.stops),
        "copies": trials.fits_to_copies,
    }
    medians = {
        name: np.array([trials.median_error(fits(N), stops) for N in sizes.stops])
        for name, fits in methods.items()
    }
    styles = [(look.BLUE, "-"), (look.GREEN, "-."), (look.PURPLE, ":")]
    typical = look.Curves(strengths, medians, by=[sizes, tilts], styles=styles)
    Z = legvander(x, ORDER)

    def draw(hinted: Axes, decayed: Axes, curves: Axes, lam: float, tilt: float, N: int) -> str:
        tilted = y[:N] + tilt * x[:N]
        for ax, penalties, color in (hinted, (lam, 0), look.BLUE), (decayed, (0, lam), look.GREEN):
            _draw_target(ax, experiments.even(LINE) + tilt * LINE)
            g = ON_LINE @ fit_invariant(Z[:N], tilted, D, *penalties)
            _draw_fit(ax, x[:N], tilted, g, color)
        typical.draw(curves, lam, N, tilt)
        hint, decay, (copies,) = (m[sizes.index(N), tilts.index(tilt)] for m in medians.values())
        at = strengths.index(lam)
        return (
            f"With a tilt of {tilt:g} and N = {N}, the median E_out at λ = {plain(lam)} is "
            f"{hint[at]:.3f} with the hint and {decay[at]:.3f} with weight decay. At the best λ "
            f"for each it is {hint.min():.3f} and {decay.min():.3f}. Mirrored copies give "
            f"{copies:.3f}, and the plain fit gives {hint[0]:.3f}."
        )

    return Figure(
        "The hint beside weight decay and labelled copies",
        [strengths, tilts, sizes],
        [
            _plane("Hint", [_DATA_KEY, _TARGET_KEY, _FIT_KEY]),
            _plane(
                "Weight decay", [_DATA_KEY, _TARGET_KEY, look.key("fit g", look.GREEN, line="-")]
            ),
            _median_panel(typical),
        ],
        draw,
        presets={
            "λ = 100": {"lam": 100},
            **{
                f"Tilt 0.5, N = {N}": {"lam": 100, "tilt": 0.5, "N": N}
                for N in (15, 40)
                if N in sizes.stops
            },
        },
    )


def virtual_digits(X: ArrayLike, y: ArrayLike) -> Figure:
    """Ten linear scores on 300 RBF features, with virtual examples from 1,000 unlabelled digits.

    The first 1,000 rows are the unlabelled ones, the next 1,000 the test set, and the next 1,000
    make five training sets.
    """
    X, y = _digits(X, y)
    strengths, hints = _strengths(0.01, 100, 5), Choice("hint", "Hint", MOVES)
    sizes = Slider("N", "Labelled digits N", [50, 100, 200], 100)
    decays = Slider.log_stops(1e-4, 0.1, 2)
    errors, tuned, scores = experiments.virtual_examples(X, y, strengths.stops, sizes.stops, decays)
    results = {"hint": errors, "best decay": tuned[:, None]}
    misread = look.Curves(strengths, results, by=[hints, sizes], styles=_HINT_AND_DECAY)
    shown = X[1000:1006].copy()

    def draw(sheet: Axes, plane: Axes, curve: Axes, lam: float, hint: str, N: int) -> str:
        pairs = np.hstack([shown, MOVES[hint][0](shown)])
        look.picture(sheet, look.digit_sheet(pairs, 4, gap=3), (0, 4, 0, 3))
        look.segments(sheet, [2, 0], [2, 3.4])
        look.points(plane, scores[hints.index(hint), sizes.index(N), strengths.index(lam)], ms=5)
        error, by_decay = misread.draw(curve, lam, hint, N)
        without, _ = misread.at(0, hint, N)["hint"]
        return (
            f"With {N} labelled digits and the hint “{hint}” at λ = {plain(lam)}, the model "
            f"misreads {error:.1%} of new digits. With no hint it misreads {without:.1%}, "
            f"and with the best weight decay and no hint, {by_decay:.1%}."
        )

    def headings(ax: Axes) -> None:
        for column, name in enumerate(["x", "x′"] * 2):
            look.label(ax, [column + 0.5, 3.25], name)

    return Figure(
        "Virtual examples on digits",
        [strengths, hints, sizes],
        [
            Panel(
                "Six pairs", xlim=(-0.2, 4.2), ylim=(-0.3, 3.7), equal=True, bare=True,
                backdrop=headings,
            ),
            Panel(
                "Score of the true class", "h(x), a new digit", "h(x′), the same, moved",
                (-0.8, 1.8), (-0.8, 1.8), xticks=[0, 1], yticks=[0, 1],
                legend=[look.key("hint obeyed", look.GREY, line="--")],
                backdrop=lambda ax: ax.axline((0, 0), slope=1, color=look.GREY, ls="--", lw=1.5),
            ),
            misread.panel(
                "Mean of 5 training sets", "share misread", xlabel=_STRENGTH_LABEL,
                yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={
            "λ = 1": {"lam": 1},
            "Shift, λ = 1": {"lam": 1, "hint": "shift 1 pixel"},
            "Shift, λ = 100": {"lam": 100, "hint": "shift 1 pixel"},
            "Half turn, λ = 1": {"lam": 1, "hint": "half turn"},
        },
    )  # fmt: skip


def your_odd_fit(fit_odd: Callable[[Array, Array, Array, Array, float], Any]) -> Figure:
    """`fit_odd(Z, y, V, V_mirror, lam)` on 15 noisy values of sin(πx), all of them at x > 0."""
    rng = np.random.default_rng(0)
    x = (np.arange(15) + rng.uniform(size=15)) / 15
    y = np.sin(np.pi * x) + experiments.NOISE / 2 * rng.normal(size=15)
    f = np.sin(np.pi * LINE)
    Z, V, V_mirror, on_line = (legvander(at, 5) for at in (x, VIRTUAL, -VIRTUAL, LINE))

    def draw(plane: Axes, lam: float) -> str:
        g = on_line @ call(fit_odd, Z, y, V, V_mirror, lam, shape=(6,))
        plane.plot(LINE, g, color=look.BLUE, lw=2.5)
        squared = (g - f) ** 2
        return (
            f"At λ = {plain(lam)}, your fit's mean squared distance from f is "
            f"{squared[LINE > 0].mean():.3f} on the right, where the data are, and "
            f"{squared[LINE < 0].mean():,.3f} on the left, where there are none."
        )

    def backdrop(ax: Axes) -> None:
        _draw_target(ax, f)
        look.points(ax, np.column_stack([x, y]), look.INK)

    return Figure(
        "Your fit with a hint of odd symmetry",
        [_strengths(1e-7, 1, 3)],
        [_plane("Data on one side only", [_DATA_KEY, _TARGET_KEY, _FIT_KEY], backdrop)],
        draw,
        presets={"λ = 1": {"lam": 1}},
    )


def _strengths(
    low: float,
    high: float,
    per_decade: int,
    label: str = "Strength of the hint λ",
    start: float = 0,
) -> Slider:
    return Slider("lam", label, [0.0, *Slider.log_stops(low, high, per_decade)], start, plain)


def _sizes(stops: list[int], most: int) -> Slider:
    return Slider("N", "Training examples N", [N for N in stops if most >= N], 15)


def _sample(x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    x = unit_interval(x)
    if len(x) < 15:
        raise ValueError(f"x has {len(x)} numbers. Give at least 15, between −1 and 1.")
    return x, as_targets(y, len(x)).copy()


def _digits(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    X = digit_rows(X, 3000)
    y = as_labels(y, len(X))[:3000]
    if set(y) != set(range(10)):
        raise ValueError("Give at least 3,000 digits in random order, with labels from 0 to 9.")
    return X[:3000], y.astype(int)


def _median_panel(medians: look.Curves) -> Panel:
    labels = f"Median of {TRIALS} data sets", "E_out (squared error)"
    return medians.panel(*labels, xlabel=_STRENGTH_LABEL, ylim=(0.0015, 40), ylog=True)


def _plane(title: str, keys: list[Any], backdrop: Callable[[Axes], None] | None = None) -> Panel:
    return Panel(
        title, "input x (no unit)", "output y (no unit)", (-1.04, 1.04), (-2.5, 2.5),
        xticks=[-1, 0, 1], legend=keys, backdrop=backdrop,
    )  # fmt: skip


def _draw_target(ax: Axes, f: Array) -> None:
    ax.plot(LINE, f, color=look.GREY, ls="--", lw=1.5, zorder=1)


def _draw_fit(ax: Axes, x: Array, y: Array, g: Array, color: str = look.BLUE) -> None:
    ax.plot(LINE, g, color=color, lw=2.5)
    look.points(ax, np.column_stack([x, y]), look.INK)
