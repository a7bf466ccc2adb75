"""The figures of lesson 04, with one look for the wrong way, the right way and the truth."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.random import Generator, default_rng
from numpy.typing import ArrayLike
from tqdm import tqdm

from lfd_aides._text import counted
from lfd_aides._validation import Array, as_labels, as_matrix, require_count
from lfd_aides.checks import Mistake, call
from lfd_aides.explore._inputs import two_classes
from lfd_aides.explore.snooping import experiments
from lfd_aides.figures import Choice, Figure, Panel, Slider, look

Experiment = Callable[..., Any]
Calls = Callable[[Generator], Iterable[tuple[Any, ...]]]

# By way: wrong, right, and right with spare rows.
_STYLES = [(look.RED, "-"), (look.BLUE, "--"), (look.GREEN, "-.")]
_MARKERS = "X", "o", "^"
_TRUTH = look.INK, ":"
_SHADE = look.tint(look.ORANGE)
_PERCENT = "{x:.0%}"
_MOST_MARKERS = 300
_RETURNS = {(): "one error", (2,): "a claimed error and a true one"}


def patient_scores(seed: int = 0, experiment: Experiment = experiments.one_study) -> Figure:
    """`experiment(rng, d, rows)` gives each group's scores and ±1 labels. Above 0 is called +1."""
    stops = [24, 50, 100, 200, 500, 1000, 2000, 5000]
    widths = Slider("d", "Columns measured, d", stops, show="{:,}")
    ways = Choice("rows", "Choose columns on", ["all rows", "training rows only"])
    studies = {
        setting: _groups(experiment(default_rng(seed), *setting))
        for setting in product(widths.stops, ways.stops)
    }
    names = list(studies[widths.default, ways.default])
    reach = 1.1 * max(np.abs(s).max() for groups in studies.values() for s, _ in groups.values())

    def draw(ax: Axes, d: int, rows: str) -> str:
        tallies = []
        for place, (name, (score, y)) in enumerate(studies[d, rows].items()):
            heights = np.linspace(-0.33, 0.33, len(y)) - place  # only to keep markers apart
            look.classes(ax, np.column_stack([score, heights]), y, [-1, 1])
            wrong = np.sum(np.where(score > 0, 1, -1) != y)
            tallies.append(f"{wrong} of {len(y)} {name} patients")
        return f"With d = {d:,}, choosing on {rows}, g is wrong on {', '.join(tallies)}."

    def border(ax: Axes) -> None:
        ax.axvline(0, color=look.INK, lw=1.5)
        for place in range(1, len(names)):
            ax.axhline(0.5 - place, color=look.GREY, lw=0.8)

    panel = Panel(
        "One marker for each patient", "← g says well        score        g says ill →", "",
        (-(reach or 1), reach or 1), (0.5 - len(names), 0.5), backdrop=border,
        yticks={-place: name for place, name in enumerate(names)},
        legend=look.class_keys(["really well", "really ill"]),
    )  # fmt: skip
    presets = {"5,000 columns": {"d": 5000}, "The right way": {"d": 5000, "rows": ways.stops[1]}}
    return Figure("A score made of noise", [widths, ways], [panel], draw, presets)


def selection_leak(
    trials: int = 100, seed: int = 0, experiment: Experiment = experiments.selection_trial
) -> Figure:
    """`experiment(X, y, k)` gives each way's E_cv, on 50 rows and d columns of pure noise."""
    stops = [100, 120, 200, 500, 1000, 2000, 5000]
    widths = Slider("d", "Columns measured, d", stops, 120, "{:,}")
    counts = Slider("k", "Columns kept, k", [1, 10, 100], 100)

    def calls(rng: Generator) -> Iterable[tuple[Any, ...]]:
        X, y = rng.normal(size=(50, widths.stops[-1])), np.tile([1, -1], 25)
        return ((X[:, :d], y, k) for k in counts.stops for d in widths.stops)

    E_cv = _run(experiment, calls, [counts, widths], trials, seed, returns=())
    ways = Choice("rows", "Choose them on", E_cv)
    claims = _curves(widths, E_cv, {"guessing": 0.5}, by=[counts], traced=True)

    def draw(spread: Axes, curve: Axes, d: int, k: int, rows: str) -> str:
        claimed = E_cv[rows][:, counts.index(k), widths.index(d)]
        _histogram(spread, claimed, ways.index(rows), step=1 / 50)
        claims.draw(curve, d, k, mark=[rows])
        return (
            f"With {k} of {d:,} noise columns, chosen on {rows}, E_cv averages "
            f"{claimed.mean():.1%} over {counted(trials, 'table')}. It runs from "
            f"{claimed.min():.0%} to {claimed.max():.0%}."
        )

    panels = [_histogram_panel("E_cv"), _mean_panel(claims, "E_cv")]
    presets = {
        "5,000 columns": {"d": 5000},
        "The right way": {"d": 5000, "rows": ways.stops[-1]},
        "One column": {"d": 5000, "k": 1},
    }
    return Figure("Cross-validation on noise", [widths, counts, ways], panels, draw, presets)


def pca_leak(
    trials: int = 300, seed: int = 0, experiment: Experiment = experiments.pca_trial
) -> Figure:
    """`experiment(rng, stretch, k)` gives each way's E_test and E_out."""
    stretches = Slider("stretch", "Stretch of x₁, x₂ and x₃", [1, 1.25, 1.5, 2], 2, "× {:g}")
    counts = Slider("k", "Components kept, k", range(1, 6), 3)
    figure = _test_against_truth(experiment, stretches, counts, trials, seed)
    presets = {
        "No stretch": {"stretch": 1},
        "The right way": {"stretch": 1, "rows": figure.controls[2].stops[-1]},
        "Keep all five": {"stretch": 1, "k": 5},
        "Stretched, keep two": {"k": 2},
    }
    return replace(figure, title="PCA before the split", presets=presets)


def scaling_leak(
    trials: int = 1500, seed: int = 0, experiment: Experiment = experiments.scaling_trial
) -> Figure:
    """`experiment(rng, d, transform)` gives each way's E_test and E_out."""
    widths = Slider("d", "Number of columns d", [5, 12, 20, 24, 28])
    transforms = Choice("transform", "Transform Φ", ["normalize", "whiten"])
    figure = _test_against_truth(experiment, widths, transforms, trials, seed)
    presets = {
        f"{transform.capitalize()} on {rows}": {"d": 28, "transform": transform, "rows": rows}
        for transform, rows in product(transforms.stops, figure.controls[2].stops)
    }
    return replace(figure, title="Normalizing or whitening before the split", presets=presets)


def real_selection_leak(
    X: ArrayLike,
    y: ArrayLike,
    trials: int = 50,
    seed: int = 0,
    experiment: Experiment = experiments.sample_trial,
) -> Figure:
    """`experiment(X, y, X_new, y_new)` gives each way's E_cv and E_out, on N rows drawn from X.

    It gets as many rows of one class as of the other, labelled +1 and −1 in turn.
    """
    X = as_matrix(X)
    signs, names = two_classes(as_labels(y, len(X)))
    classes = [np.flatnonzero(signs == sign) for sign in (1, -1)]
    fewest = min(map(len, classes))
    if fewest < 40 or X.shape[1] <= 20:
        raise ValueError(
            "Give more than 20 columns to choose from, and at least 40 rows of each class. X has "
            f"{counted(X.shape[1], 'column')}, {counted(len(classes[0]), 'row')} of class "
            f"{names[0]}, and {len(classes[1]):,} of class {names[1]}."
        )
    sizes = Slider("N", "Examples N", [n for n in (20, 40, 60, 100, 160, 220) if n <= fewest])
    fresh = min(400, 2 * fewest - sizes.stops[-1])

    def calls(rng: Generator) -> Iterable[tuple[Any, ...]]:
        drawn = np.column_stack([rng.permutation(rows)[:fewest] for rows in classes]).ravel()
        new = X[drawn[-fresh:]], signs[drawn[-fresh:]]
        return ((X[drawn[:N]], signs[drawn[:N]], *new) for N in sizes.stops)

    errors = _run(experiment, calls, [sizes], trials, seed)
    ways = Choice("rows", "Choose columns on", errors)
    E_cv = {way: pairs[..., 0] for way, pairs in errors.items()}
    claims = _curves(sizes, E_cv, {"E_out": errors[ways.default][..., 1]}, traced=True, log=False)

    def draw(cloud: Axes, curve: Axes, N: int, rows: str) -> str:
        pairs = errors[rows][:, sizes.index(N)]
        _cloud(cloud, pairs, ways.index(rows))
        claims.draw(curve, N, mark=[rows])
        claimed, true = pairs.mean(axis=0)
        return (
            f"With N = {N} and the columns chosen on {rows}, E_cv averages {claimed:.1%} over "
            f"{counted(trials, 'trial')}. E_out, measured on {fresh} new rows, averages {true:.1%}."
        )

    cloud = _cloud_panel("One marker for each trial", "E_cv", np.array([*errors.values()]))
    panels = [cloud, _mean_panel(claims, "error")]
    presets = {"All": {"N": sizes.stops[-1]}, "The right way": {"N": 40, "rows": ways.stops[-1]}}
    return Figure("Choosing columns of real data", [sizes, ways], panels, draw, presets)


def peeking(
    mistakes: ArrayLike,
    trials: int = 200,
    seed: int = 0,
    experiment: Experiment = experiments.best_on_test,
    traced: bool = False,
) -> Figure:
    """Pick the best of the first M hypotheses on a test set of K examples. A tie goes to the first.

    `mistakes[m, n]` says whether hypothesis m gets example n wrong. `experiment(mistakes[:M], K)`
    gives the winner's claimed and true errors. Each trial after the first shuffles both the
    hypotheses and the examples. A `traced` figure opens at M = 1, and grows as the slider moves.
    """
    wrong = as_matrix(mistakes, "mistakes")
    if len(wrong) < 2 or wrong.shape[1] < 400 or np.any((wrong != 0) & (wrong != 1)):
        raise ValueError(
            "mistakes must hold True or False, with a row for each of at least 2 hypotheses and a "
            "column for each of at least 400 examples."
        )
    wrong = wrong.astype(bool)
    counts = sorted({min(round(M), len(wrong)) for M in Slider.log_stops(1, 1000)})
    tried = Slider("M", "Hypotheses tried, M", counts, 1 if traced else min(10, len(wrong)), "{:,}")
    tested = Slider("K", "Test examples K", [25, 50, 100, 200], 50)
    unshuffled = iter([wrong])  # for the first trial alone

    def calls(rng: Generator) -> Iterable[tuple[Any, ...]]:
        rows, columns = map(rng.permutation, wrong.shape)
        table = next(unshuffled, wrong[rows].take(columns, axis=1))
        return ((table[:M], K) for K in tested.stops for M in counts)

    (winners,) = _run(experiment, calls, [tested, tried], trials, seed, named=False).values()
    alone = np.array([[experiment(row[None], K) for row in wrong[:1000]] for K in tested.stops])
    claimed, true = {"claimed error": winners[..., 0]}, {"true error": winners[..., 1]}
    errors = _curves(tried, claimed, true, by=[tested], log=True, traced=traced)
    note = f" These are means over {trials} test sets; the left panel shows one." * (trials > 1)

    def draw(field: Axes, curve: Axes, M: int, K: int) -> str:
        look.points(field, alone[tested.index(K), :M, ::-1], look.GREY, ms=4, mew=0)
        look.here(field, winners[0, tested.index(K), tried.index(M), ::-1])
        claim, truth = errors.draw(curve, M, K, mark=["claimed error"])
        return (
            f"The best of {M:,} on a test set of {K} claims an error of {claim:.1%}, and its "
            f"true error is {truth:.1%}.{note}"
        )

    field = _cloud_panel("Each hypothesis, and the winner", "E_test", alone)
    panels = [field, _mean_panel(errors, "error", "The winner")]
    most = {"M": counts[-1]}
    presets = {"Try one": {"M": 1}, "Try all": most, "Try all, K = 200": {**most, "K": 200}}
    return Figure("Choosing a hypothesis on the test set", [tried, tested], panels, draw, presets)


def your_selection(predict_held: Callable[[Array, Array, Array, int], Any]) -> Figure:
    """`predict_held(X, y, held, k)` beside the wrong way, as 10 of 500 columns gain a signal."""
    trials, d, k, y, held = 40, 500, 10, np.tile([1, -1], 40), np.arange(80) >= 40
    stops = Slider.linear_stops(0, 1, 0.1)
    signals = Slider("signal", "Strength of the signal", stops, show="{:.1f} σ")

    def both_ways(X: Array) -> dict[str, float]:
        Z = X[:, experiments.best_columns(X, y, k)]
        leaky = experiments.nearest_labels(Z[~held], y[~held], Z[held])
        yours = call(predict_held, X, y, held, k, shape=leaky.shape)
        return {"all rows": np.mean(leaky != y[held]), "your function": np.mean(yours != y[held])}

    def calls(rng: Generator) -> Iterable[tuple[Any, ...]]:
        noise, planted = rng.normal(size=(len(y), d)), np.outer(y, rng.permutation(d) < k)
        return ((noise + signal * planted,) for signal in stops)

    waiting = None
    try:
        errors = _run(both_ways, calls, [signals], trials, seed=0, returns=())
    except Mistake as mistake:
        errors, waiting = {"your function": np.full((1, len(stops)), np.nan)}, mistake
    claims = _curves(signals, errors, {"guessing": 0.5})

    def draw(spread: Axes, curve: Axes, signal: float) -> str:
        if waiting:
            raise waiting.with_traceback(None)
        leaky, own, _ = claims.draw(curve, signal, mark=["your function"])
        _histogram(spread, errors["your function"][:, signals.index(signal)], 1, step=1 / 40)
        return (
            f"With a signal of {signal:.1f} σ in {k} of {d} columns, your function's E_test "
            f"averages {own:.1%} over {trials} trials. Choosing on all rows claims {leaky:.1%}."
        )

    panels = [_histogram_panel("your E_test"), _mean_panel(claims, "E_test")]
    return Figure("Your function on noise, and on a signal", [signals], panels, draw)


def _test_against_truth(
    experiment: Experiment, main: Slider, other: Slider | Choice, trials: int, seed: int
) -> Figure:
    """For `experiment(rng, main, other)`: a cloud of trials, and the mean of E_test ÷ E_out."""

    def calls(rng: Generator) -> Iterable[tuple[Any, ...]]:
        start = rng.integers(2**62)  # the same numbers at every setting make a smooth curve
        return ((default_rng(start), a, b) for b in other.stops for a in main.stops)

    errors = _run(experiment, calls, [other, main], trials, seed)
    if min(pairs.min() for pairs in errors.values()) <= 0:
        raise ValueError("This figure divides errors, so they must be above 0. Add some noise.")
    ways = Choice("rows", "Fit Φ on", errors)
    ratios = {way: pairs[..., 0] / pairs[..., 1] for way, pairs in errors.items()}
    shares = _curves(main, ratios, {"honest": 1}, by=[other], traced=True)

    def draw(cloud: Axes, curve: Axes, rows: str, **values: Any) -> str:
        a, b = values[main.name], values[other.name]
        _cloud(cloud, errors[rows][:, other.index(b), main.index(a)], ways.index(rows))
        shares.draw(curve, a, b, mark=[rows])
        share, doubt = shares.at(a, b)[rows]
        margin = f", give or take {doubt:.0%}" * (trials > 1)
        return (
            f"With {main.name} = {a}, {other.name} = {b} and Φ fitted on {rows}, E_test averages "
            f"{share:.0%} of E_out over {counted(trials, 'trial')}{margin}."
        )

    cloud = _cloud_panel(
        "One marker for each trial", "E_test", np.array([*errors.values()]), log=True
    )
    panels = [cloud, _mean_panel(shares, "E_test ÷ E_out", including=(0.7, 1.3))]
    return Figure("", [main, other, ways], panels, draw)


def _run(
    experiment: Experiment,
    calls: Calls,
    controls: Sequence[Slider | Choice],
    trials: int,
    seed: int,
    returns: tuple[int, ...] = (2,),
    named: bool = True,
) -> dict[str, Array]:
    """For each way, what the experiment returns, by trial and then by the stop of each control.

    `calls(rng)` gives the experiment's arguments at all the settings of one trial.
    """
    require_count("trials", trials, 10_000, "trials allowed")
    wanted = f"a dict with, for each of 1 to 3 ways, {_RETURNS[returns]}"
    results: dict[str, list[Any]] = {}
    for n in tqdm(range(trials), "Running the trials", delay=3, leave=False, file=sys.stdout):
        for arguments in calls(default_rng([seed, n])):
            result = experiment(*arguments)
            ways = result if named else {"": result}
            if not (
                isinstance(ways, Mapping)
                and 1 <= len(ways) <= len(_STYLES)
                and (not results or ways.keys() == results.keys())
                and all(_are_numbers(errors, returns) for errors in ways.values())
            ):
                raise ValueError(
                    f"The experiment must always return {wanted if named else _RETURNS[returns]}, "
                    f"with no NaN or infinity. In trial {n + 1} it returned {result!r:.200}."
                )
            for way, errors in ways.items():
                results.setdefault(way, []).append(errors)
    shape = trials, *(len(control.stops) for control in controls), *returns
    return {way: np.reshape(errors, shape) for way, errors in results.items()}


def _are_numbers(values: Any, shape: tuple[int, ...]) -> bool:
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        return False
    return numbers.shape == shape and bool(np.isfinite(numbers).all())


def _groups(study: Any) -> dict[str, Array]:
    with suppress(AttributeError, TypeError, ValueError):
        groups = {name: as_matrix(pair) for name, pair in study.items()}
        if groups and all(np.isin(y, [1, -1]).all() for _, y in groups.values()):
            return groups
    raise ValueError(
        "The experiment must return a dict with a pair (scores, labels) for each group: a number "
        "for each patient, with no NaN or infinity, and as many labels, each +1 or −1."
    )


def _curves(
    along: Slider, ways: Mapping[str, Array], truth: Mapping[str, Any], **options: Any
) -> look.Curves:
    return look.Curves(along, {**ways, **truth}, styles=[*_STYLES[: len(ways)], _TRUTH], **options)


def _mean_panel(
    curves: look.Curves,
    ylabel: str,
    title: str = "Mean of the trials",
    including: tuple[float, float] = (0, 0.05),
) -> Panel:
    """The axis always reaches `including`, so that its ends do not hint at the result."""
    panel = curves.panel(title, ylabel, yformat=_PERCENT)
    heights = [*including, *(panel.ylim or ())]
    return replace(panel, ylim=(min(heights), max(heights)))


def _cloud_panel(title: str, claim: str, errors: Array, log: bool = False) -> Panel:
    """Claimed error against true error. What falls below the diagonal is too good to be true."""
    low, high = np.quantile(errors, [0, 0.999]) * [0.8, 1.25] if log else (0, np.max(errors) + 0.03)
    limits = low, high

    def backdrop(ax: Axes) -> None:
        look.polygon(ax, [(low, low), (high, low), (high, high)], _SHADE)
        ax.plot(limits, limits, color=look.INK, ls=":", lw=1.5)

    keys = [look.key("claim = truth", line=":"), look.area_key("claim too good", _SHADE)]
    ticks = Slider.log_stops(low, high, 2) if log and 10 < high / low < 1000 else None
    format = None if log else _PERCENT
    return Panel(
        title, "true error, E_out", f"claimed error, {claim}", limits, limits, xlog=log, ylog=log,
        xticks=ticks, yticks=ticks, xformat=format, yformat=format, legend=keys, backdrop=backdrop,
    )  # fmt: skip


def _cloud(ax: Axes, pairs: Array, way: int) -> None:
    """A marker for each of the first trials. One that is off the scale sits on the edge."""
    trials = np.clip(pairs[:_MOST_MARKERS, ::-1], *ax.get_xlim())
    look.points(ax, trials, _STYLES[way][0], _MARKERS[way], ms=5, mew=0.3)


def _histogram_panel(claim: str) -> Panel:
    return Panel(
        "How the trials spread", claim, "trials (tallest bar = 1)", (-0.02, 1.02), (0, 1.05),
        xformat=_PERCENT, yticks=[0, 0.5, 1], legend=[look.key("guessing", line=":")],
        backdrop=lambda ax: ax.axvline(0.5, color=look.INK, ls=":", lw=1.5),
    )  # fmt: skip


def _histogram(ax: Axes, errors: Array, way: int, step: float) -> None:
    """The errors are multiples of `step`, and each multiple gets a bar."""
    at, counts = np.unique(np.rint(errors / step), return_counts=True)
    look.bars(ax, at * step, counts / counts.max(), _STYLES[way][0], width=0.85 * step)
