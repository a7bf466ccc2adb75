"""The figures of lesson 02."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._text import plain, signed
from lfd_aides._validation import Array, as_labels
from lfd_aides.checks import call
from lfd_aides.explore import _batch as batch
from lfd_aides.explore._inputs import digit_rows, labelled
from lfd_aides.explore.whitening import experiments
from lfd_aides.explore.whitening.experiments import STEPS
from lfd_aides.figures import Choice, Figure, Panel, Slider, look

_MEAN, _SIGMA_1, _SIGMA_2 = np.array([4.0, 0.5]), 0.5, 1.5
_STAGES = ("raw", "centered", "normalized", "whitened")
_TURN = np.linspace(0, 2 * np.pi, 61)
_CIRCLE = 2 * np.column_stack([np.cos(_TURN), np.sin(_TURN)])
_KEYS = [look.key("inputs", look.BLUE, "o"), look.key("2σ ellipse", line="-", lw=1.5)]
_STAR_KEY = look.key("new point", look.ORANGE, "*", ms=13, mec=look.INK, mew=0.6)


def three_steps(new_point: ArrayLike = (-0.6, 0.6)) -> Figure:
    """A cloud is centered, normalized and whitened, and a new point goes through the same Φ.

    `new_point` says how many σ that point lies from the mean in each column, from −0.7 to 0.7.
    """
    offset = np.array(new_point, dtype=float)
    if offset.shape != (2,) or not np.all(np.abs(offset) <= 0.7):
        raise ValueError(
            "new_point counts standard deviations from the mean. Give two numbers from −0.7 to "
            "0.7, so that it stays in the picture."
        )
    white = experiments.white_cloud(120)

    def draw(plane: Axes, table: Axes, stage: float, correlation: float, sigma_2: float) -> str:
        sigma = np.array([_SIGMA_1, sigma_2])
        mixing = experiments.mixing(correlation, sigma)
        W = experiments.part_way(white @ mixing, sigma, stage)
        mean = _MEAN * max(0, 1 - stage)
        Z, star = white @ mixing @ W + mean, (offset * sigma) @ W + mean
        _draw_cloud(plane, Z, _CIRCLE @ mixing @ W + mean, star)
        look.points(plane, mean, look.INK, "P", ms=10, mew=0.8, zorder=5)
        _draw_matrix(table, _covariance(Z))
        return (
            f"{_stage(stage).capitalize()}: the mean is ({mean[0]:.2f}, {mean[1]:.2f}), "
            f"{_describe(Z)}. The new point is {np.linalg.norm(star - mean):.3f} from the mean."
        )

    def name_cells(ax: Axes) -> None:
        for n, name in enumerate(["z₁", "z₂"]):
            look.label(ax, [n + 0.5, 2.15], name, fontsize="large")
            look.label(ax, [-0.17, 1.5 - n], name, fontsize="large")

    return Figure(
        "Center, normalize, whiten",
        [
            Slider("stage", "Preprocessing", Slider.linear_stops(0, 3, 0.1), 0, _stage),
            _correlation_slider(),
            Slider("sigma_2", "Raw spread σ₂", np.arange(1, 7) / 4, _SIGMA_2, "{:.2f}"),
        ],
        [
            Panel(
                "The inputs after Φ", "z₁ (no unit)", "z₂ (no unit)", (-6.3, 6.3), (-3.7, 4.2),
                equal=True, backdrop=_origin, xticks=range(-6, 7, 2),
                legend=[*_KEYS, look.key("mean", marker="P"), _STAR_KEY],
            ),
            Panel(
                "Their covariance matrix", xlim=(-0.35, 2.35), ylim=(-0.05, 2.3), equal=True,
                bare=True, backdrop=name_cells,
            ),
        ],
        draw,
        presets={
            "Centered": {"stage": 1},
            "Normalized": {"stage": 2},
            "Whitened": {"stage": 3},
            "Normalized, no correlation": {"stage": 2, "correlation": 0},
            "Whitened, no correlation": {"stage": 3, "correlation": 0},
            "Whitened, correlation −0.9": {"stage": 3, "correlation": -0.9},
        },
    )  # fmt: skip


def distortions(seed: int = 0) -> Figure:
    """Shift, rescale or shear the inputs, preprocess them, and count the changed 1-NN decisions."""
    ledger, y = experiments.clerks_ledger(seed)
    outcome = cache(partial(experiments.received, ledger, y))
    undistorted = {step: outcome("shift", 0, step) for step in STEPS}

    def draw(
        written: Axes, received: Axes, tally: Axes, amount: float, distortion: str, step: str
    ) -> str:
        changed = {
            name: outcome(distortion, amount, name)[1] != undistorted[name][1] for name in STEPS
        }
        for ax, name in (written, "nothing"), (received, step):
            Z, before = outcome(distortion, amount, name)[0], undistorted[name][0].frame
            look.polygon(ax, before, look.tint(look.GREY, 0.2))
            look.segments(ax, Z.frame[:-1], Z.frame[1:], color=look.INK, lw=1.5)
            look.classes(ax, Z.past, y, [1, -1], ms=6.5)
        shares = [changed[name].mean() for name in STEPS]
        row = list(STEPS).index(step)
        look.bars(tally, range(len(shares)), shares, look.FAINT, horizontal=True)
        look.bars(tally, row, shares[row], look.ORANGE, horizontal=True)
        for n, share in enumerate(shares):
            weight = "bold" if n == row else "normal"
            look.label(tally, [share, n], f"{share:.0%}", dx=4, ha="left", fontweight=weight)
        moved = _relation(outcome(distortion, amount, step)[0].new, undistorted[step][0].new)
        action = "do nothing" if step == "nothing" else step
        return (
            f"The clerk writes {_formula(distortion, amount)} for x₂, and we {action}. "
            f"The learner's inputs are {moved}, and {changed[step].sum()} of "
            f"{len(changed[step])} decisions on new points change."
        )

    limits = (-4.2, 4.2), (-4.2, 4.2)
    return Figure(
        "Which step undoes which distortion",
        [
            Slider("amount", "Amount of distortion", Slider.linear_stops(0, 1, 0.05), 1, "{:.0%}"),
            Choice("distortion", "Distortion", ["shift", "rescale", "shear"], "shear"),
            Choice("step", "Preprocessing", STEPS, "normalize"),
        ],
        [
            Panel(
                "The clerk writes", "x₁ (no unit)", "x₂ (no unit)", *limits, equal=True,
                legend=look.class_keys(["y = +1", "y = −1"]),
            ),
            Panel(
                "The learner receives", "z₁ (no unit)", "z₂ (no unit)", *limits, equal=True,
                legend=[
                    look.key("distorted", line="-", lw=1.5),
                    look.area_key("undistorted", look.tint(look.GREY, 0.2)),
                ],
            ),
            Panel(
                "1-NN changes its mind", "share of new points", "", (0, 0.5), (3.6, -0.6),
                yticks=dict(enumerate(STEPS)), xticks=[0, 0.2, 0.4], xformat="{x:.0%}",
            ),
        ],
        draw,
        presets={
            f"{distortion.capitalize()}, then {step}": {"distortion": distortion, "step": step}
            for distortion in ("shift", "rescale", "shear")
            for step in STEPS
        },
    )  # fmt: skip


def thermometers(seed: int = 0) -> Figure:
    """d thermometers read one temperature, each with its own noise, so Σ is nearly singular."""
    trials, N = 60, 40
    noises = Slider("noise", "Noise of a thermometer", Slider.log_stops(0.01, 1), 0.5, "{:g} °C")
    counts = Slider("d", "Thermometers d", [2, 4, 8], 2)
    questions = Choice("question", "The question", ["is it above 0 °C?", "is x₁ above x₂?"])
    Z, y, stretch, errors = experiments.thermometer_errors(
        seed, trials, N, counts.stops, noises.stops
    )
    cost = look.Curves(
        noises, {"whitened": errors[1], "normalized": errors[0]}, by=[counts, questions]
    )

    def draw(left: Axes, middle: Axes, curve: Axes, noise: float, d: int, question: str) -> str:
        at = counts.index(d), noises.index(noise)
        for ax, clouds in zip((left, middle), Z, strict=True):
            look.classes(ax, clouds[at], y[questions.index(question)], [True, False])
        whitened, normalized = cost.draw(curve, noise, d, question)
        return (
            f"With {d} thermometers and noise of {noise:g} °C, whitening stretches this cloud's "
            f"thinnest direction {stretch[at]:,.0f} times as much as its widest. Over "
            f"{trials} data sets of {N} examples, 1-NN errs {normalized:.1%} of the time "
            f"normalized and {whitened:.1%} whitened."
        )

    answers = look.class_keys(["yes", "no"])
    plane = "z₁ (no unit)", "z₂ (no unit)", (-3.7, 3.7), (-3.7, 3.7)
    return Figure(
        "Whitening a nearly singular covariance",
        [noises, counts, questions],
        [
            Panel("Normalized", *plane, equal=True, legend=answers),
            Panel("Whitened", *plane, equal=True, legend=answers),
            cost.panel(
                "1-NN's error", "out-of-sample error", xlabel="noise (°C)", ylim=(0, 0.55),
                yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={
            "Nearly perfect": {"noise": 0.01},
            "Eight nearly perfect": {"noise": 0.01, "d": 8},
            "The gap matters": {"noise": 0.01, "question": "is x₁ above x₂?"},
        },
    )  # fmt: skip


def new_batch(X: ArrayLike, species: ArrayLike, seed: int = 0) -> Figure:
    """1-NN on whitened (flipper, bill) in mm names 40 new penguins, a chosen number of them Gentoo.

    The new birds go through the Φ of the training birds, or through one refitted on themselves.
    """
    X, y = labelled(X, species)
    names, size = np.unique(y).tolist(), 40
    if X.shape[1] != 2 or min(np.sum(y == "Gentoo"), np.sum(y != "Gentoo")) < 2 * size:
        raise ValueError(
            f"Give two columns, flipper and bill length, for at least {2 * size} Gentoo penguins "
            f"and {2 * size} others."
        )
    counts = Slider("count", "Gentoo in the batch", range(0, size + 1, 2), 14, f"{{}} of {size}")
    sources = {"the training birds": "training Φ", "the new batch": "refitted Φ"}
    rng = np.random.default_rng(seed)
    splits = [experiments.new_batches(rng, X, y, counts.stops) for _ in range(20)]
    errors, shown = np.mean([split.wrong for split in splits], axis=3), splits[-1]
    cost = look.Curves(counts, {name: errors[:, n] for n, name in enumerate(sources.values())})

    def draw(plane: Axes, curve: Axes, count: int, source: str) -> str:
        at = list(sources).index(source), counts.index(count)
        look.classes(plane, shown.sent[at], shown.truth[at[1]], names, ms=6.5)
        look.rings(plane, shown.sent[at][shown.wrong[at]])
        error = cost.draw(curve, count, mark=[sources[source]])[at[0]]
        return (
            f"With {count} Gentoo among {size} new birds, and Φ fitted on {source}, 1-NN misnames "
            f"{error:.1%} of them. That is a mean over {len(errors)} splits; the left panel "
            "shows one."
        )

    limits = (-4.6, 4.6), (-3.6, 3.6)

    def regions(ax: Axes) -> None:
        grid = look.grid(*limits, 90)
        for name, color in zip(names, look.COLORS, strict=False):
            lead = batch.lead(grid, shown.Z[shown.y == name], shown.Z[shown.y != name])
            look.shade(ax, grid, lead, look.tint(color))

    return Figure(
        "New penguins go through the old transform",
        [counts, Choice("source", "Φ is fitted on", sources, "the new batch")],
        [
            Panel(
                "Where the new birds land", "z₁ (whitened flipper)", "z₂ (whitened bill)",
                *limits, equal=True, backdrop=regions,
                legend=[*look.class_keys(names), look.ring_key("misnamed")],
            ),
            cost.panel(
                "What refitting costs", "share misnamed", ylim=(0, 0.8), yformat="{x:.0%}",
                xlabel=f"Gentoo among the {size} new birds",
            ),
        ],
        draw,
        presets={
            "All Gentoo": {"count": size},
            "All Gentoo, training Φ": {"count": size, "source": "the training birds"},
        },
    )  # fmt: skip


def soft_whitening(X: ArrayLike, y: ArrayLike, seed: int = 0) -> Figure:
    """1-NN on digits after z = (Σ + εI)^(−1/2)(x − x̄): 1,000 examples name 1,000 new digits."""
    X = digit_rows(X, 2000)
    rows = np.random.default_rng(seed).permutation(len(X))[:2000]
    epsilons = Slider("epsilon", "Added variance ε", Slider.log_stops(1e-5, 100, 3), show=plain)
    variances, examples, wrong, raw = experiments.softly_whitened(
        X[rows], as_labels(y, len(X))[rows], epsilons.stops
    )
    cost = look.Curves(epsilons, {"after Φ": wrong, "raw pixels": raw})
    height, width = look.digit_sheet(examples[0], 6).shape

    def draw(images: Axes, curve: Axes, epsilon: float) -> str:
        stop = epsilons.index(epsilon)
        look.picture(images, look.digit_sheet(examples[stop], 6), (0, width, 0, height))
        marks = [(8 + 18 * n, -4) for n in range(6) if wrong[n, stop]]
        look.points(images, marks, look.RED, "X", ms=12)
        error, _ = cost.draw(curve, epsilon)
        ratio = np.sqrt((variances[-1] + epsilon) / (variances[0] + epsilon))
        return (
            f"With ε = {plain(epsilon)}, the thinnest direction is stretched {ratio:,.1f} times "
            f"as much as the widest, and 1-NN misnames {error:.1%} of {len(wrong):,} new digits. "
            f"On raw pixels it misnames {raw:.1%}."
        )

    def name_rows(ax: Axes) -> None:
        for n, name in enumerate(["new\ndigit", "after Φ", "nearest\nexample"]):
            look.label(ax, [-3, height - 8 - 18 * n], name, ha="right")

    return Figure(
        "Whitening digits, gently",
        [epsilons],
        [
            Panel(
                "What 1-NN sees and finds", xlim=(-24, width + 1), ylim=(-12, height + 12),
                equal=True, bare=True, backdrop=name_rows,
                legend=[look.key("wrong digit", look.RED, "X")],
            ),
            cost.panel(
                "What it costs", "out-of-sample error", xlabel="ε (squared pixel values)",
                ylim=(0, 0.8), yformat="{x:.0%}",
            ),
        ],
        draw,
        presets={"ε = 1": {"epsilon": 1}, "ε = 100": {"epsilon": 100}},
    )  # fmt: skip


def many_roots() -> Figure:
    """Whiten with the symmetric root, then turn: the cloud stays white, but moves farther."""
    angles = Slider("angle", "Turn after whitening", range(-180, 181, 10), 60, _degrees)
    X, turned = experiments.turned_roots(angles.stops)
    moves = look.Curves(angles, {"move": ((turned - X) ** 2).sum(axis=2).mean(axis=1)})

    def draw(plane: Axes, curve: Axes, angle: int) -> str:
        Z = turned[angles.index(angle)]
        look.segments(plane, X, Z)
        look.points(plane, Z, ms=7)
        (move,) = moves.draw(curve, angle)
        return (
            f"Whitened and turned by {_degrees(angle)}: {_describe(Z)}. "
            f"The mean squared move from x to z is {move:.2f}."
        )

    return Figure(
        "Many matrices whiten the same cloud",
        [angles],
        [
            Panel(
                "Where each point goes", "first coordinate", "second coordinate",
                (-4.2, 4.2), (-3.1, 3.1), equal=True,
                backdrop=lambda ax: look.points(ax, X, look.GREY, "s", ms=5),
                legend=[look.key("centered x", look.GREY, "s"), look.key("z", look.BLUE, "o")],
            ),
            moves.panel(
                "How far the points move", "mean of ‖z − x‖²", xlabel="turn (degrees)",
                ylim=(0, 10), xticks=angles.stops[::9],
            ),
        ],
        draw,
        presets={"The symmetric root": {"angle": 0}},
    )  # fmt: skip


def your_whitener(whiten: Callable[[Array, Array], Any]) -> Figure:
    """The cloud of `three_steps`, beside what `whiten(X_train, X_new)` makes of it."""
    white = experiments.white_cloud(120)
    sigma = np.array([_SIGMA_1, _SIGMA_2])
    limits = (-5.8, 5.8), (-3.7, 4.2)

    def draw(before: Axes, after: Axes, correlation: float) -> str:
        mixing = experiments.mixing(correlation, sigma)
        X = np.vstack([white @ mixing, _CIRCLE @ mixing, sigma * [-0.6, 0.6]]) + _MEAN
        parts = [len(white), -1]
        _draw_cloud(before, *np.split(X, parts))
        Z = call(whiten, X[: len(white)], X, shape=X.shape)
        cloud, outline, star = np.split(Z, parts)
        _draw_cloud(after, cloud, outline, star)
        x, y = map(signed, cloud.mean(axis=0))
        lost = np.any((cloud < np.min(limits, axis=1)) | (cloud > np.max(limits, axis=1)), axis=1)
        warning = f" Points outside the picture: {lost.sum()}." if lost.any() else ""
        return f"After your function the mean is ({x}, {y}), {_describe(cloud)}.{warning}"

    def target(ax: Axes) -> None:
        _origin(ax)
        ax.plot(*_CIRCLE.T, color=look.tint(look.GREEN, 0.4), lw=8)

    return Figure(
        "Your whitener",
        [_correlation_slider()],
        [
            Panel(
                "Raw inputs", "x₁ (no unit)", "x₂ (no unit)", *limits, equal=True,
                backdrop=_origin, legend=[*_KEYS, _STAR_KEY],
            ),
            Panel(
                "After your function", "z₁ (no unit)", "z₂ (no unit)", *limits, equal=True,
                backdrop=target,
                legend=[look.area_key("where the ellipse should go", look.tint(look.GREEN, 0.4))],
            ),
        ],
        draw,
    )  # fmt: skip


def _correlation_slider() -> Slider:
    stops = Slider.linear_stops(-0.95, 0.95, 0.05)
    return Slider("correlation", "Raw correlation", stops, 0.9, signed)


def _origin(ax: Axes) -> None:
    ax.axhline(0, color=look.FAINT, lw=1, zorder=0)
    ax.axvline(0, color=look.FAINT, lw=1, zorder=0)


def _draw_cloud(ax: Axes, Z: Array, outline: Array, star: Array) -> None:
    look.points(ax, Z, ms=4.5)
    look.segments(ax, outline[:-1], outline[1:], color=look.INK, lw=1.5, zorder=4)
    look.points(ax, star, look.ORANGE, "*", ms=16, mec=look.INK, mew=0.6, zorder=6)


def _draw_matrix(ax: Axes, Sigma: Array) -> None:
    square = 0.48 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    for (row, column), value in np.ndenumerate(Sigma):
        middle = [column + 0.5, 1.5 - row]
        strength = 0.04 + 0.3 * min(abs(value), 3) ** 0.6
        look.polygon(ax, square + middle, look.tint(look.RED if value < 0 else look.BLUE, strength))
        look.label(ax, middle, signed(value), fontsize=18)


def _covariance(Z: Array) -> Array:
    # Rounded, so that an entry such as 0.675 does not print two ways as the cloud moves.
    return np.cov(Z, rowvar=False, bias=True).round(9)


def _describe(Z: Array) -> str:
    (first, across), (_, second) = _covariance(Z)
    return f"the variances are {first:.2f} and {second:.2f}, and the covariance is {signed(across)}"


def _stage(stage: float) -> str:
    done, tenths = divmod(round(10 * stage), 10)
    return f"{10 * tenths}% {_STAGES[done + 1]}" if tenths else _STAGES[done]


def _degrees(angle: int) -> str:
    return f"{angle}°".replace("-", "−")


def _formula(distortion: str, amount: float) -> str:
    return {
        "shift": f"x₂ + {2 * amount:g}",
        "rescale": f"{1 + 2 * amount:g}·x₂",
        "shear": f"x₂ + {2 * amount:g}·x₁",
    }[distortion]


def _relation(Z: Array, before: Array) -> str:
    """How Z differs from `before`, of which it is an affine image."""
    if np.allclose(Z, before):
        return "just as without the distortion"
    A = np.linalg.lstsq(before - before[0], Z - Z[0], rcond=None)[0]
    if np.allclose(A, np.eye(2)):
        return "only shifted"
    if np.allclose(A.T @ A, np.eye(2)):
        return f"only turned, by {abs(np.degrees(np.arctan2(A[0, 1], A[0, 0]))):.1f}°"
    return "still out of shape"
