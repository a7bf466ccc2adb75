"""The figures of lesson 07. Each repeats an experiment from the page, and judges what it learns."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import product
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
STYLES = [(look.BLUE, "-"), (look.GREEN, "-."), (look.PURPLE, "--"), (look.RED, ":")]
WITH_BASELINE = [(look.BLUE, "-"), (look.INK, "--"), (look.GREY, ":")]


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
    sizes = Slider("N", "Examples N", [N for N in (12, 15, 20, 30, 40) if len(x) >= N], 15)
    fits = {N: _run(experiment, x[:N], y[:N], lams.stops)["hint"] for N in sizes.stops}
    others = _refits(experiment, target, lams, sizes)["hint"]
    E_ins, E_outs = np.median(others[..., :2], axis=0).transpose(2, 0, 1)
    medians = {"E_out": E_outs, "E_in": E_ins, "no hint": E_outs[:, :1]}
    typical = look.Curves(lams, medians, by=[sizes], styles=WITH_BASELINE, traced=True)

    def draw(plane: Axes, crowd: Axes, curve: Axes, lam: float, N: int) -> str:
        w = fits[N][lams.index(lam)]
        g, here, there = (legval(at, w) for at in (LINE, VIRTUAL, -VIRTUAL))
        _draw_fits(plane, x[:N], y[:N], truth, g, g[::-1])
        look.segments(plane, np.c_[VIRTUAL, here], np.c_[VIRTUAL, there], color=look.ORANGE, lw=2)
        gapped = np.r_[LINE[::4], np.nan]  # so that one line can hold all the fits
        weights = others[:30, sizes.index(N), lams.index(lam), 2:]
        crowd.plot(np.tile(gapped, 30), legval(gapped, weights.T).ravel(), color=look.SKY, lw=0.8)
        crowd.plot(LINE, truth, color=look.GREY, ls="--", lw=2)
        median, _, unhinted = typical.draw(curve, lam, N)
        E_in, E_hint = np.mean((legval(x[:N], w) - y[:N]) ** 2), np.mean((here - there) ** 2)
        return (
            f"At λ = {plain(lam)}, the fit to our {N} points has E_in = {E_in:.5f}, E_hint = "
            f"{E_hint:.4f} and E_out = {np.mean((g - truth) ** 2):.3f}. Over 200 data sets the "
            f"median E_out is {median:.3f}, against {unhinted:.3f} at λ = 0."
        )

    panels = [
        _plane("Our fit and its mirror image", np.r_[y, truth], ["g(x)", "g(−x)"], 1.2),
        _plane("30 other data sets", np.r_[y, truth], [], 0.85),
        typical.panel("Median of 200", "error", [0.002, 100], ylog=True),
    ]
    presets = {"λ = 100": {"lam": 100}} | {f"λ = 0, N = {N}": {"N": N} for N in sizes.stops[3:]}
    return Figure("A hint of symmetry", [lams, sizes], panels, draw, presets)


def hint_and_rivals(x: Array, y: Array, experiment: Function, target: Function) -> Figure:
    """As `symmetry`, for a dict of fits. All but the first are rivals, each at its best λ."""
    x, y, truth, lams = np.array(x), np.array(y), target(LINE), _strengths(1e-5, 100, 2)
    tilts = Choice("tilt", "Tilt of f", [0, 0.5])
    sizes = Slider("N", "Examples N", [N for N in (15, 40) if len(x) >= N])
    others = _refits(experiment, target, lams, sizes, tilts)
    settings = [(N, tilt) for N in sizes.stops for tilt in tilts.stops]
    fits = {(N, t): _run(experiment, x[:N], (y + t * x)[:N], lams.stops) for N, t in settings}

    def draw(plane: Axes, strips: Axes, lam: float, tilt: float, N: int) -> str:
        curves, said = [], []
        for n, (name, results) in enumerate(others.items()):
            by_lam = results[:, tilts.index(tilt), sizes.index(N), :, 1]
            stop = np.median(by_lam, axis=0).argmin() if n else lams.index(lam) % by_lam.shape[1]
            curves.append(legval(LINE, fits[N, tilt][name][stop]))
            marks = np.quantile(E := by_lam[:, stop], [0.5, 0.9])
            dots = np.c_[n + np.linspace(-0.3, 0.1, 200), E.clip(1e-3, 1e3)]
            look.points(strips, dots, STYLES[n % 4][0], ms=4.5, zorder=1)
            strips.plot([n - 0.35, n + 0.15], [marks, marks], color=look.INK, lw=2)
            for at, text, dy in zip(marks.clip(2e-3, 800), ["50%", "90%"], [-6, 6], strict=True):
                look.label(strips, [n + 0.2, at], text, dy=dy, ha="left")
            where = f"its best λ, {lams.texts[stop]}" if n else f"λ = {plain(lam)}"
            spread = f"median {marks[0]:,.3f}, 90th percentile {marks[1]:,.3f}"
            said.append(f"{name} at {where}: {spread}, mean {E.mean():,.3f}")
        _draw_fits(plane, x[:N], (y + tilt * x)[:N], truth + tilt * LINE, *curves)
        return f"E_out for {'. For '.join(said)}."

    limits = (-0.45, len(others) - 0.45), (7e-4, 2e3)
    names: dict[float, str] = dict(enumerate(others))
    strips = Panel("A dot for each of 200 data sets", "", "E_out", *limits, ylog=True, xticks=names)
    panels = [_plane("Our data set", np.r_[y, truth, y + x / 2], [*others], 0.9), strips]
    presets = {f"Tilt 0.5, N = {N}": {"lam": 100, "tilt": 0.5, "N": N} for N in sizes.stops}
    return Figure("The hint beside its rivals", [lams, tilts, sizes], panels, draw, presets)


def turned_copies(X: Array, y: Array, experiment: Function) -> Figure:
    """Digits and copies. `experiment(X, y, X_new, angle)` returns the copies and its guesses."""
    stops, shown = [0, 10, 20, 30, 45, 60, 90, 120, 150, 170, 180], [7, 6, 9]
    angles = Slider("angle", "Angle of the copies", stops, show="{}°")
    # The two halves share no digit, so that each new digit is an independent test.
    pasts, news = np.hsplit(default_rng(0).permutation(len(X))[:3000].reshape(2, -1), [500])

    def read(rng: Generator, angle: int, half: int) -> tuple[Any, ...]:
        past, new = pasts[half], news[half]
        copies, guesses = call(experiment, X[past], y[past], X[new], angle, shape=None)
        taught = np.stack([X[past], *copies], axis=1)  # [digit, version, pixel]
        mistakes: dict[str, tuple[Array, Array]] = {}
        for (label, guess), _ in Counter(zip(y[new], guesses, strict=True)).most_common():
            if label != guess and guess in y[past] and len(mistakes) < 3:
                digit = X[new[(y[new] == label) & (guesses == guess)][0]]
                alike = np.vstack(taught[y[past] == guess])
                nearest = alike[np.linalg.norm(alike - digit, axis=1).argmin()]
                mistakes[f"{label} read\nas {guess}"] = digit, nearest.copy()
        firsts = {f"label {n}": taught[np.argmax(y[past] == n), :3].copy() for n in shown}
        return firsts, mistakes, guesses  # no views, which would keep every turned digit

    runs = Trials(read, angles, Choice("half", "Half", [0, 1]), trials=1)
    guesses, labels = np.hstack(runs.results["read"][0]).T, y[news].reshape(-1, 1)
    wrong, swapped = guesses != labels, (guesses == 15 - labels)[np.isin(labels.ravel(), [6, 9])]
    shares = {"all digits": wrong, "6 ↔ 9": swapped, "no copies": wrong[:, 0].mean()}
    misread = look.Curves(angles, shares, styles=WITH_BASELINE, traced=True, legend=True)

    def draw(left: Axes, middle: Axes, curve: Axes, angle: int) -> str:
        for ax, rows in zip([left, middle], runs.first(angle, 0), strict=True):
            for n, (name, images) in enumerate(rows.items()):
                extent = 0, len(images), -n - 0.9, -n - 0.05
                look.picture(ax, look.digit_sheet(images, len(images), gap=4), extent)
                look.label(ax, [-0.1, -n - 0.5], name, ha="right")
        error, swaps, upright = misread.draw(curve, angle)
        return (
            f"With copies at {angle}°, the learner misreads {error:.1%} of new digits, against "
            f"{upright:.1%} with no copies. It reads {swaps:.1%} of the 6s and 9s as each other."
        )

    axes: dict[str, Any] = {"xticks": range(0, 181, 60), "xformat": "{x:g}°", "yformat": "{x:.0%}"}
    panels = [
        _sheet("What it is taught", ["original", "copy", "copy"]),
        _sheet("Commonest mistakes", ["new", "nearest"]),
        misread.panel(f"On {news.size:,} new digits", "share misread", width=4.8, **axes),
    ]
    presets = {f"{angle}°": {"angle": angle} for angle in (10, 30, 60, 170)}
    return Figure("Labelled copies of digits", [angles], panels, draw, presets)


def credit_policy(X: Array, y: Array, experiment: Function, names: Sequence[str]) -> Figure:
    """A score that should rise with x₂. `experiment(X, y, X_new, lams)` returns scores by name."""
    lams, sizes = _strengths(0.1, 10_000, 2), Choice("N", "Past customers N", [100, 400])
    ages = np.quantile(X[:, 0], [0.1, 0.5, 0.9], method="nearest")
    incomes = np.geomspace(np.quantile(X[:, 1], 0.01), np.quantile(X[:, 1], 0.99), 60)
    shown, people = list(product(ages, incomes)), [f"{names[0]} {age:g}" for age in ages]

    def bank(rng: Generator, N: int) -> tuple[Any, ...]:
        order = rng.permutation(len(X))
        past, new = order[:N], order[len(X) // 2 :][:1500]
        X_new = np.vstack([X[new], X[new] * [1, 1.25], shown])
        scores, judged = _run(experiment, X[past], y[past], X_new, lams.stops), {}
        for name, by_lam in scores.items():
            now, raised, _ = np.hsplit(by_lam, [len(new), 2 * len(new)])
            hurt = np.mean(raised < now - 0.01, axis=1)  # a penalty leaves tiny falls
            judged[name.replace("x₂", names[1])] = np.array([[auc(s, y[new]) for s in now], hurt])
        return past, next(iter(scores.values()))[:, -len(shown) :].reshape(-1, 3, 60), judged

    banks = Trials(bank, sizes, trials=20)
    aucs, hurt = ({name: both[:, :, n] for name, both in banks.results.items()} for n in (0, 1))
    quality = look.Curves(lams, aucs, by=[sizes], styles=STYLES, traced=True, legend=True)
    policy = look.Curves(lams, hurt, by=[sizes])

    def draw(plane: Axes, curve: Axes, lam: float, N: int) -> str:
        past, by_lam = banks.first(N)
        look.points(plane, np.c_[X[past, 1], y[past]], look.GREY, ms=5, zorder=1)
        for score, line in zip(scores := by_lam[lams.index(lam)], ["-", "--", ":"], strict=True):
            falling = np.where(np.gradient(score) < -0.002, score, np.nan)
            plane.plot(incomes, falling, color=look.tint(look.RED, 0.6), lw=8, zorder=1.5)
            plane.plot(incomes, score, color=look.INK, ls=line, lw=2)
        look.tags(plane, scores[:, -1:] * [0, 1] + [span[1], -0.2], people)
        rows = zip(aucs, quality.draw(curve, lam, N), policy.at(lam, N).values(), strict=True)
        said = (f"{name}, AUC {area:.3f} with {share:.1%} hurt" for name, area, (share, _) in rows)
        return f"Over 20 banks, at N = {N} and λ = {lam:,g}: {'; '.join(said)}."

    ticks, span = {-1.0: "bad −1", 0.0: "0", 1.0: "good +1"}, (0, 1.25 * incomes[-1])
    plane = Panel("One bank, with falls shaded", names[1], "score g", span, yticks=ticks)
    panels = [plane, quality.panel("Mean of 20 banks", "AUC (0.5 is chance)", [0.57, 0.665])]
    presets = {"λ = 10,000, N = 400": {"lam": 10_000, "N": 400}}
    return Figure("A bank's policy as a hint", [lams, sizes], panels, draw, presets)


def virtual_digits(X: Array, y: Array, experiment: Function) -> Figure:
    """Hints on digits. `experiment(X, y, V, V_moved, X_new, lams)` returns scores by name."""
    moves: dict[str, tuple[Function, list[tuple[int, ...]]]] = {
        "turn 10°": (rotate, [(10,), (-10,)]),
        "shift 1 pixel": (shift, [(1, 0), (-1, 0), (0, 1), (0, -1)]),
        "half turn": (rotate, [(180,)]),
    }
    lams, hints = _strengths(0.1, 300, 2), Choice("hint", "Hint", moves)
    unlabelled, new, pool = np.array_split(default_rng(0).permutation(len(X))[:3000], 3)
    V, V_moved, X_new = X[unlabelled], {}, {}
    for hint, (move, ways) in moves.items():
        parts = zip(np.array_split(V, len(ways)), ways, strict=True)
        V_moved[hint] = np.vstack([move(part, *way) for part, way in parts])
        X_new[hint] = np.vstack([X[new], move(X[new[:150]], *ways[0])])

    def learn(rng: Generator, hint: str) -> tuple[Array, dict[str, Array]]:
        past = rng.permutation(pool)[:100]
        scores = _run(experiment, X[past], y[past], V, V_moved[hint], X_new[hint], lams.stops, d=2)
        pairs = next(iter(scores.values()))[:, np.c_[:150, -150:0], y[new[:150], None]]
        guesses = {name: by_lam[:, :-150].argmax(axis=2) for name, by_lam in scores.items()}
        return pairs, {name: np.mean(g != y[new], axis=1) for name, g in guesses.items()}

    runs = Trials(learn, hints, trials=5)
    misread = look.Curves(lams, runs.results, by=[hints], styles=STYLES, traced=True, legend=True)

    def draw(plane: Axes, curve: Axes, lam: float, hint: str) -> str:
        plane.plot(span, span, color=look.GREY, ls="--", lw=1.5)
        look.label(plane, [span[1]] * 2, "hint obeyed", -22, -8, ha="right", color=look.GREY)
        look.points(plane, runs.first(hint)[0][lams.index(lam)], ms=5)
        rows = zip(runs.results, misread.draw(curve, lam, hint), strict=True)
        said = "; ".join(f"{name} {error:.1%}" for name, error in rows)
        return f"With “{hint}” at λ = {plain(lam)}, the share of new digits misread is: {said}."

    span = look.around([runs.first(hint) for hint in moves])
    plane = Panel("Score for the true label", "before the move", "after the move", span, span)
    axes: dict[str, Any] = {"ylog": True, "yticks": [0.15, 0.2, 0.3, 0.5], "yformat": "{x:.0%}"}
    panels = [plane, misread.panel("Mean of 5 training sets", "share misread", [0.12], **axes)]
    presets = {f"{hint}, λ = 1": {"lam": 1, "hint": hint} for hint in moves}
    return Figure("Virtual examples on digits", [lams, hints], panels, draw, presets)


def your_odd_fit(fit_odd: Function) -> Figure:
    """`fit_odd(Z, y, V, V_mirror, lam)` on 15 noisy values of sin(πx), all of them at x > 0."""
    rng, lams = default_rng(0), _strengths(1e-7, 1, 3)
    x = (np.arange(15) + rng.uniform(size=15)) / 15
    y, truth = np.sin(np.pi * x) + 0.1 * rng.normal(size=15), np.sin(np.pi * LINE)
    Z, V, V_mirror = (legvander(at, 5) for at in (x, VIRTUAL, -VIRTUAL))

    def draw(plane: Axes, lam: float) -> str:
        _draw_fits(plane, x, y, truth)  # first, so that it shows while the exercise is unsolved
        g = legval(LINE, call(fit_odd, Z, y, V, V_mirror, lam, shape=(6,)))
        plane.plot(LINE, g, color=look.BLUE, lw=2.5)
        right, left = (np.mean((g - truth)[side * LINE > 0] ** 2) for side in (1, -1))
        return (
            f"At λ = {plain(lam)}, E_out is {right:.3f} on the right, where the data are, and "
            f"{left:.3f} on the left, where there are none."
        )

    plane = _plane("Data on one side only", truth, ["your fit"])
    return Figure("Your fit with a hint of odd symmetry", [lams], [plane], draw)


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


def _refits(
    experiment: Function, target: Function, lams: Slider, sizes: Slider, *tilts: Choice
) -> dict[str, Array]:
    """Return E_in, E_out and then the weights, by [data set, tilt if any, size, λ]."""
    # The 200 data sets are fixed, because students copy homework 7's readings from the figure.
    rng, truth = default_rng(1), target(LINE)
    points = np.array([(rng.uniform(-1, 1, 200), rng.normal(0, 0.2, 200)) for _ in range(40)])

    def refit(rng: Generator, N: int, n: int, tilt: float = 0) -> dict[str, Array]:
        x, noise = points[:N, :, n].T
        y, found = target(x) + noise + tilt * x, {}
        for name, w in _run(experiment, x, y, lams.stops).items():
            g = w @ legvander(np.concatenate([x, LINE]), w.shape[1] - 1).T
            misses = g[:, :N] - y, g[:, N:] - truth - tilt * LINE
            found[name] = np.column_stack([*(np.mean(miss**2, axis=1) for miss in misses), w])
        return found

    runs = Trials(refit, sizes, Choice("n", "Data set", range(200)), *tilts, trials=1)
    return {name: found[0] for name, found in runs.results.items()}


def _strengths(low: float, high: float, steps: int) -> Slider:
    stops = [0.0, *Slider.log_stops(low, high, steps)]
    return Slider("lam", "Strength λ", stops, show=lambda n: f"{n:,g}" if n > 1 else plain(n))


def _plane(title: str, heights: Array, names: Sequence[str], width: float = 1) -> Panel:
    """Return the panel for fits to f. It has a legend, since they come to lie on each other."""
    keys = [look.key(name, STYLES[n % 4][0], line="-") for n, name in enumerate(names)]
    keys.append(look.key("target f", look.GREY, line="--"))
    limits = (-1.04, 1.04), look.around(heights, margin=0.3)
    return Panel(title, "x", "y", *limits, xticks=[-1, 0, 1], width=width, legend=keys)


def _sheet(title: str, headings: Sequence[str]) -> Panel:
    def backdrop(ax: Axes) -> None:
        for column, heading in enumerate(headings):
            look.label(ax, [column + 0.5, 0.2], heading)

    limits, width = [(-0.9, len(headings)), (-3.05, 0.45)], len(headings) + 1
    return Panel(title, "", "", *limits, width=width, equal=True, bare=True, backdrop=backdrop)


def _draw_fits(ax: Axes, x: Array, y: Array, truth: Array, *fits: Array) -> None:
    ax.plot(LINE, truth, color=look.GREY, ls="--", lw=1.5, zorder=1)
    look.points(ax, np.c_[x, y], look.INK)
    for n, g in enumerate(fits):
        ax.plot(LINE, g, color=STYLES[n % 4][0], lw=1.5 if n else 2.5, zorder=2.9 - n / 10)
