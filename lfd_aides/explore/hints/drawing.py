"""The figures of lesson 07. Each repeats an experiment from the page, and judges what it learns."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.polynomial.legendre import legval, legvander
from numpy.random import Generator, default_rng

from lfd_aides._text import plain
from lfd_aides._validation import Array
from lfd_aides.checks import call
from lfd_aides.figures import Choice, Figure, Panel, Slider, Trials, look
from lfd_aides.hints import rotate, shift

Function = Callable[..., Any]

LINE, VIRTUAL = np.linspace(-1, 1, 201), np.linspace(0.05, 1, 20)
PENALTY_STYLES = [(look.BLUE, "-"), (look.GREEN, "-."), (look.PURPLE, "--"), (look.RED, ":")]
FIT_KEY = look.key("fit g", look.BLUE, line="-")


def cosine(x: Array) -> Array:
    """Return the lesson's even target, which homework 7 shares."""
    return np.cos(1.5 * np.pi * x)


def even_fits(x: Array, y: Array, lams: Sequence[float]) -> list[Array]:
    """Return the weights for each λ, as the lesson does. Homework 7 has no such cell."""
    Z, D = legvander(x, 8), legvander(VIRTUAL, 8) - legvander(-VIRTUAL, 8)
    A, B, b = Z.T @ Z / len(Z), D.T @ D / len(D), Z.T @ y / len(Z)
    return [np.linalg.solve(A + lam * B, b) for lam in lams]


def symmetry(
    x: Array, y: Array, experiment: Function = even_fits, target: Function = cosine
) -> Figure:
    """A fit to noisy values of f. `experiment(x, y, lams)` returns Legendre weights for each λ."""
    x, y, truth, lams = np.array(x), np.array(y), target(LINE), _strengths(1e-5, 100, 3)
    stops = [N for N in (12, 15, 20, 30, 40, 60, 80) if len(x) >= N]
    sizes = Slider("N", "Training examples N", stops, 15)
    fits = {N: _run(experiment, x[:N], y[:N], lams.stops)["hint"] for N in stops}
    medians = {"hint": np.median(_fit_errors(experiment, target, lams, sizes)["hint"], axis=0)}
    typical = look.Curves(lams, medians, by=[sizes], styles=PENALTY_STYLES, traced=True)

    def draw(plane: Axes, curve: Axes, lam: float, N: int) -> str:
        w = fits[N][lams.index(lam)]
        g, here, there = (legval(at, w) for at in (LINE, VIRTUAL, -VIRTUAL))
        _draw_data(plane, x[:N], y[:N], truth)
        plane.plot(LINE, g, color=look.BLUE, lw=2.5)
        plane.plot(LINE, g[::-1], color=look.RED, lw=1.2, zorder=1.8)
        ends = np.c_[VIRTUAL, here], np.c_[VIRTUAL, there]
        look.segments(plane, *ends, color=look.ORANGE, lw=1.5, zorder=1.5)
        (median,) = typical.draw(curve, lam, N)
        E_in, E_hint = np.mean((legval(x[:N], w) - y[:N]) ** 2), np.mean((here - there) ** 2)
        return (
            f"At λ = {plain(lam)}, the fit to these {N} points has E_in = {E_in:.5f}, E_hint = "
            f"{E_hint:.4f} on the pairs shown, and E_out = {np.mean((g - truth) ** 2):.3f}. "
            f"Over 200 data sets of this size the median E_out is {median:.3f}, against "
            f"{typical.at(0, N)['hint'][0]:.3f} at λ = 0."
        )

    mirror = look.key("g(−x)", look.RED, line="-", lw=1.2)
    gap = look.key("gap in a pair", look.ORANGE, "|", ms=10, mew=1.5)
    plane = _plane("One data set", np.r_[y, truth], FIT_KEY, mirror, gap)
    panels = [plane, typical.panel("Median of 200 data sets", "E_out", ylog=True)]
    more_data = {f"λ = 0, N = {N}": {"N": N} for N in (30, 40) if N in stops}
    presets = {"λ = 100": {"lam": 100}} | more_data
    return Figure("A hint of symmetry", [lams, sizes], panels, draw, presets)


def hint_and_rivals(x: Array, y: Array, experiment: Function, target: Function) -> Figure:
    """As `symmetry`, for an experiment that returns a dict of fits. A tilt adds tilt · x to f."""
    x, y, truth = np.array(x), np.array(y), target(LINE)
    lams = _strengths(1e-5, 100, 2, "Strength λ")
    tilts = Slider("tilt", "Tilt of f", [0, 0.25, 0.5])
    sizes = Slider("N", "Training examples N", [N for N in (15, 40) if len(x) >= N])
    errors = _fit_errors(experiment, target, lams, sizes, tilts)

    def summary(statistic: Function, *arguments: float) -> look.Curves:
        results = {name: statistic(E, *arguments, axis=0) for name, E in errors.items()}
        return look.Curves(lams, results, by=[tilts, sizes], styles=PENALTY_STYLES, traced=True)

    median, unlucky, mean = summary(np.median), summary(np.quantile, 0.9), summary(np.mean)

    def fit(rng: Generator, N: int, tilt: float) -> dict[str, Array]:
        return _run(experiment, x[:N], y[:N] + tilt * x[:N], lams.stops)

    fits = Trials(fit, sizes, tilts, trials=1)

    def draw(plane: Axes, left: Axes, right: Axes, lam: float, tilt: float, N: int) -> str:
        _draw_data(plane, x[:N], y[:N] + tilt * x[:N], truth + tilt * LINE)
        for (w,), (color, line) in zip(fits.at(N, tilt).values(), PENALTY_STYLES, strict=False):
            plane.plot(LINE, legval(LINE, w[lams.index(lam) % len(w)]), color=color, ls=line, lw=2)
        at = lam, tilt, N
        columns = median.draw(left, *at), unlucky.draw(right, *at), mean.at(*at).values()
        rows = zip(errors, *columns, strict=True)
        said = (f"{name} {a:,.3f}, {b:,.3f} and {c:,.3f}" for name, a, b, (c, _) in rows)
        return (
            f"At λ = {plain(lam)}, with N = {N} and a tilt of {tilt:g}, the median, 90th "
            f"percentile and mean of E_out over 200 data sets are: {'; '.join(said)}."
        )

    both = np.hstack([np.quantile(E, [0.5, 0.9], axis=0).ravel() for E in errors.values()])
    panels = [
        _plane("One data set", np.r_[y, truth, y + x / 2]),
        median.panel("Median", "E_out", including=both.tolist(), ylog=True),
        unlucky.panel("90th percentile", "E_out", including=both.tolist(), ylog=True),
    ]
    false = {f"Tilt 0.5, N = {N}": {"lam": 100, "tilt": 0.5, "N": N} for N in sizes.stops}
    presets = {f"λ = {lam}": {"lam": lam} for lam in (0.01, 100)} | false
    return Figure("The hint beside its rivals", [lams, tilts, sizes], panels, draw, presets)


def turned_copies(X: Array, y: Array, experiment: Function) -> Figure:
    """Digits and copies. `experiment(X, y, X_new, angle)` returns the copies and its guesses."""
    stops = [0, 10, 20, 30, 45, 60, 90, 120, 150, 170, 180]
    angles = Slider("angle", "Angle of the copies", stops, show="{}°")
    sizes, shown = Slider("N", "Labelled digits N", [100, 500], 500), [2, 4, 6, 7, 9]
    # The two halves share no digit, so that each new digit is an independent test.
    pasts, news = np.hsplit(default_rng(0).permutation(len(X))[:3000].reshape(2, -1), [500])

    def read(rng: Generator, angle: int, N: int, half: int) -> tuple[Array, Array]:
        past = pasts[half, :N]
        copies, guesses = call(experiment, X[past], y[past], X[news[half]], angle, shape=None)
        rows = [np.argmax(y[past] == label) for label in shown]
        return np.vstack([images[rows] for images in (X[past], *copies[:2])]), guesses

    runs = Trials(read, angles, sizes, Choice("half", "Half", [0, 1]), trials=1)
    guesses = np.vstack(runs.results["read"][0].transpose(1, 3, 0, 2))  # [new digit, size, angle]
    labels = y[news].reshape(-1, 1, 1)
    wrong, swapped = guesses != labels, (guesses == 15 - labels)[np.isin(labels.ravel(), [6, 9])]
    shares = {"all digits": wrong, "at 0°": wrong[..., :1].mean(axis=0), "6 and 9 swapped": swapped}
    styles = [(look.INK, "-"), (look.GREY, ":"), (look.RED, "--")]
    misread = look.Curves(angles, shares, by=[sizes], styles=styles, log=False, traced=True)

    def draw(sheet: Axes, curve: Axes, angle: int, N: int) -> str:
        (images,) = runs.first(angle, N, 0)
        look.picture(sheet, look.digit_sheet(images, 5, gap=3), (0, 5, 3 - len(images) / 5, 3))
        error, upright, swaps = misread.draw(curve, angle, N)
        return (
            f"With {N} digits and their copies at {angle}°, the learner misreads {error:.1%} of "
            f"new digits, against {upright:.1%} with the copies at 0°. Of the new 6s and 9s, it "
            f"reads {swaps:.1%} as the other one."
        )

    def headings(ax: Axes) -> None:
        for column, label in enumerate(shown):
            look.label(ax, [column + 0.5, 3.25], f"label {label}")
        for row in range(len(runs.first(0, 100, 0)[0]) // 5):
            look.label(ax, [-0.15, 2.5 - row], f"copy {row}" if row else "original", ha="right")

    title, limits = "What the learner is taught", [(-1.1, 5.1), (-0.2, 3.6)]
    sheet = Panel(title, "", "", *limits, equal=True, bare=True, backdrop=headings)
    axes: dict[str, Any] = {"xlabel": "angle (degrees)", "xticks": range(0, 181, 30)}
    curve = misread.panel(
        f"On {news.size:,} new digits", "share misread", yformat="{x:.0%}", **axes
    )
    presets = {f"{angle}°": {"angle": angle} for angle in (10, 30, 60, 170, 180)}
    return Figure("Labelled copies of digits", [angles, sizes], [sheet, curve], draw, presets)


def credit_policy(X: Array, y: Array, experiment: Function, names: Sequence[str]) -> Figure:
    """A score that should rise with x₂. `experiment(X, y, X_new, lams)` returns scores by name."""
    lams, sizes = _strengths(0.1, 10_000, 2), Slider("N", "Past customers N", [100, 400])
    ages = np.quantile(X[:, 0], [0.1, 0.5, 0.9], method="nearest")
    incomes = np.geomspace(np.quantile(X[:, 1], 0.01), np.quantile(X[:, 1], 0.99), 60)
    shown = [(age, income) for age in ages for income in incomes]

    def bank(rng: Generator, N: int) -> tuple[Array, dict[str, Array]]:
        order = rng.permutation(len(X))
        past, new = order[:N], order[len(X) // 2 :][:1500]
        X_new = np.vstack([X[new], X[new] * [1, 1.25], shown])
        scores, judged = _run(experiment, X[past], y[past], X_new, lams.stops), {}
        for name, by_lam in scores.items():
            now, raised, _ = np.hsplit(by_lam, [len(new), 2 * len(new)])
            hurt = np.mean(raised < now - 0.01, axis=1)  # a penalty leaves tiny falls
            judged[name.replace("x₂", names[1])] = np.array([[auc(s, y[new]) for s in now], hurt])
        return next(iter(scores.values()))[:, -len(shown) :].reshape(-1, 3, 60), judged

    banks = Trials(bank, sizes, trials=20)
    aucs, hurt = ({name: both[:, :, n] for name, both in banks.results.items()} for n in (0, 1))
    quality = look.Curves(lams, aucs, by=[sizes], styles=PENALTY_STYLES, traced=True)
    policy = look.Curves(lams, hurt, by=[sizes])
    styles = [(look.INK, "-"), (look.RED, "--"), (look.GREY, ":")]

    def draw(plane: Axes, curve: Axes, lam: float, N: int) -> str:
        for score, (color, line) in zip(banks.first(N)[0][lams.index(lam)], styles, strict=True):
            plane.plot(incomes, score, color=color, ls=line, lw=2.5)
        rows = zip(aucs, quality.draw(curve, lam, N), policy.at(lam, N).values(), strict=True)
        said = (f"{name}, AUC {area:.3f} and {share:.1%} hurt" for name, area, (share, _) in rows)
        return (
            f"With N = {N} and λ = {plain(lam)}: {'; '.join(said)}. Hurt means that 25% more "
            f"{names[1]} lowers the score by over 0.01."
        )

    labels = (f"{names[0]} {plain(age)}" for age in ages)
    keys = [look.key(text, c, line=line) for text, (c, line) in zip(labels, styles, strict=True)]
    plane = Panel("One bank's score", names[1], "score g", legend=keys)
    panels = [plane, quality.panel("Mean of 20 banks", "AUC (0.5 is chance)")]
    presets = {f"λ = 10,000, N = {N}": {"lam": 10_000, "N": N} for N in sizes.stops}
    return Figure("A bank's policy as a hint", [lams, sizes], panels, draw, presets)


def virtual_digits(X: Array, y: Array, experiment: Function) -> Figure:
    """Hints on digits. `experiment(X, y, V, V_moved, X_new, lams)` returns scores by name."""
    moves: dict[str, tuple[Function, list[tuple[int, ...]]]] = {
        "turn 10°": (rotate, [(10,), (-10,)]),
        "shift 1 pixel": (shift, [(1, 0), (-1, 0), (0, 1), (0, -1)]),
        "half turn": (rotate, [(180,)]),
    }
    lams, hints = _strengths(0.1, 100, 2), Choice("hint", "Hint", moves)
    sizes = Slider("N", "Labelled digits N", [50, 100], 100)
    unlabelled, new, pool = np.array_split(default_rng(0).permutation(len(X))[:3000], 3)
    V, V_moved, X_new = X[unlabelled], {}, {}
    for hint, (move, ways) in moves.items():
        parts = zip(np.array_split(V, len(ways)), ways, strict=True)
        V_moved[hint] = np.vstack([move(part, *way) for part, way in parts])
        X_new[hint] = np.vstack([X[new], move(X[new[:150]], *ways[0])])

    def learn(rng: Generator, N: int, hint: str) -> tuple[Array, dict[str, Array]]:
        past = rng.permutation(pool)[:N]
        scores = _run(experiment, X[past], y[past], V, V_moved[hint], X_new[hint], lams.stops, d=2)
        pairs = next(iter(scores.values()))[:, np.c_[:150, -150:0], y[new[:150], None]]
        guesses = {name: by_lam[:, :-150].argmax(axis=2) for name, by_lam in scores.items()}
        return pairs, {name: np.mean(g != y[new], axis=1) for name, g in guesses.items()}

    runs = Trials(learn, sizes, hints, trials=5)
    misread = look.Curves(lams, runs.results, by=[hints, sizes], styles=PENALTY_STYLES, traced=True)

    def draw(plane: Axes, curve: Axes, lam: float, hint: str, N: int) -> str:
        plane.axline((0, 0), slope=1, color=look.GREY, ls="--", lw=1.5)
        look.points(plane, runs.first(N, hint)[0][lams.index(lam)], ms=5)
        rows = zip(runs.results, misread.draw(curve, lam, hint, N), strict=True)
        return (
            f"With {N} labelled digits and the hint “{hint}” at λ = {plain(lam)}, the share of new "
            f"digits misread is: {'; '.join(f'{name} {error:.1%}' for name, error in rows)}."
        )

    span = look.around([runs.first(N, hint) for N in sizes.stops for hint in moves])
    labels = "Score of the true class", "g(x), a new digit", "g(x′), the same, moved"
    plane = Panel(*labels, span, span, legend=[look.key("hint obeyed", look.GREY, line="--")])
    panels = [plane, misread.panel("Mean of 5 training sets", "share misread", yformat="{x:.0%}")]
    presets = {f"{h}, λ = {lam}": {"lam": lam, "hint": h} for h in moves for lam in (1, 100)}
    return Figure("Virtual examples on digits", [lams, hints, sizes], panels, draw, presets)


def your_odd_fit(fit_odd: Function) -> Figure:
    """`fit_odd(Z, y, V, V_mirror, lam)` on 15 noisy values of sin(πx), all of them at x > 0."""
    rng = default_rng(0)
    x = (np.arange(15) + rng.uniform(size=15)) / 15
    y, truth = np.sin(np.pi * x) + 0.1 * rng.normal(size=15), np.sin(np.pi * LINE)
    Z, V, V_mirror = (legvander(at, 5) for at in (x, VIRTUAL, -VIRTUAL))

    def draw(plane: Axes, lam: float) -> str:
        g = legval(LINE, call(fit_odd, Z, y, V, V_mirror, lam, shape=(6,)))
        plane.plot(LINE, g, color=look.BLUE, lw=2.5)
        right, left = (np.mean((g - truth)[side * LINE > 0] ** 2) for side in (1, -1))
        return (
            f"At λ = {plain(lam)}, E_out is {right:.3f} on the right, where the data are, and "
            f"{left:.3f} on the left, where there are none."
        )

    plane = _plane(
        "Data on one side only", truth, FIT_KEY, backdrop=lambda ax: _draw_data(ax, x, y, truth)
    )
    title = "Your fit with a hint of odd symmetry"
    return Figure(title, [_strengths(1e-7, 1, 3)], [plane], draw, {"λ = 1": {"lam": 1}})


def auc(score: Array, y: Array) -> float:
    """Return the chance that a good customer outscores a bad one. A tie counts as half."""
    good, bad = np.sort(score[y > 0]), np.sort(score[y <= 0])
    beaten = bad.searchsorted(good, "left") + bad.searchsorted(good, "right")
    return float(beaten.mean() / (2 * len(bad)))


def _run(experiment: Function, *arguments: Any, d: int = 1) -> dict[str, Array]:
    """Return each named result, of d axes, by λ. A rival that ignores λ may give just one."""
    found = call(experiment, *arguments, shape=None)
    named = found if isinstance(found, Mapping) else {"hint": found}
    return {name: np.array(np.asarray_chkfinite(v), ndmin=d + 1) for name, v in named.items()}


def _fit_errors(
    experiment: Function, target: Function, lams: Slider, sizes: Slider, *tilts: Slider
) -> dict[str, Array]:
    """Return E_out by [data set, tilt if any, size, λ]."""
    # The 200 data sets are fixed, because students copy homework 7's readings from the figure.
    rng, truth = default_rng(1), target(LINE)
    points = [(rng.uniform(-1, 1, 200), rng.normal(0, 0.2, 200)) for _ in range(max(sizes.stops))]
    data_sets, features = np.transpose(points), cache(lambda count: legvander(LINE, count - 1).T)

    def errors(rng: Generator, N: int, n: int, tilt: float = 0) -> dict[str, Array]:
        x, noise = data_sets[n, :, :N]
        fits = _run(experiment, x, target(x) + noise + tilt * x, lams.stops)
        curves = {name: w @ features(w.shape[1]) for name, w in fits.items()}
        return {name: np.mean((g - truth - tilt * LINE) ** 2, axis=1) for name, g in curves.items()}

    runs = Trials(errors, sizes, Choice("n", "Data set", range(200)), *tilts, trials=1)
    return {name: E[0] for name, E in runs.results.items()}


def _strengths(
    low: float, high: float, steps: int, label: str = "Strength of the hint λ"
) -> Slider:
    return Slider("lam", label, [0.0, *Slider.log_stops(low, high, steps)], show=plain)


def _plane(title: str, heights: Array, *keys: Any, **options: Any) -> Panel:
    legend = [look.key("data", marker="o", ms=6), look.key("target f", look.GREY, line="--"), *keys]
    limits = (-1.04, 1.04), look.around(heights, margin=0.35)
    return Panel(title, "input x", "output y", *limits, xticks=[-1, 0, 1], legend=legend, **options)


def _draw_data(ax: Axes, x: Array, y: Array, truth: Array) -> None:
    ax.plot(LINE, truth, color=look.GREY, ls="--", lw=1.5, zorder=1)
    look.points(ax, np.c_[x, y], look.INK)
