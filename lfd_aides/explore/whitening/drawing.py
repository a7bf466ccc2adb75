"""The figures of lesson 02."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._text import plain, signed, some, tick_text
from lfd_aides._validation import Array, as_labels, as_matrix
from lfd_aides.checks import call
from lfd_aides.explore._inputs import column_names, digit_rows, labelled
from lfd_aides.explore.whitening import experiments
from lfd_aides.figures import Choice, Figure, Panel, Slider, look
from lfd_aides.neighbors import NearestNeighbor
from lfd_aides.preprocessing import Center, Normalize, Whiten

Experiment = Callable[..., Any]

_STEPS = {"nothing": None, "center": Center, "normalize": Normalize, "whiten": Whiten}
_STAGES = ("raw", "centered", "normalized", "whitened")
_TURN = np.linspace(0, 2 * np.pi, 61)
CIRCLE = 2 * np.column_stack([np.cos(_TURN), np.sin(_TURN)])
_CORRELATION = Slider(
    "correlation", "Raw correlation", Slider.linear_stops(-0.95, 0.95, 0.05), 0.9, signed
)
CLOUD_KEYS = [
    look.key("inputs", look.BLUE, "o"),
    look.key("2σ ellipse", line="-"),
    look.key("new point", look.ORANGE, "*", ms=13, mec=look.INK, mew=0.6),
]


def three_steps(
    new_point: ArrayLike = (-0.6, 0.6),
    X: ArrayLike | None = None,
    names: Sequence[str] | None = None,
) -> Figure:
    """A cloud is centered, normalized and whitened, and a new point goes through the same Φ.

    `new_point` says how many σ that point lies from the mean in each column. `X` is a table of
    your own with two columns, which a data frame or `names` can name.
    """
    offset, white = np.array(new_point, dtype=float), experiments.white_cloud(120)
    if offset.shape != (2,) or not np.all(np.abs(offset) <= (0.7 if X is None else 100)):
        raise ValueError(
            "new_point counts standard deviations from the mean. Give two numbers from −0.7 to "
            "0.7, so that it stays in the picture. For data of your own, call three_steps(X=...)."
        )
    controls = [Slider("stage", "Preprocessing", Slider.linear_stops(0, 3, 0.1), 0, _stage)]
    presets: dict[str, Any] = {_STAGES[n].capitalize(): {"stage": n} for n in (1, 2, 3)}
    panels, reach, own = [], 4.0, None
    if X is None:
        controls += [
            _CORRELATION,
            Slider("sigma_2", "Raw spread σ₂", np.arange(1, 7) / 4, 1.5, signed),
        ]
        for n, r in (2, 0), (3, 0), (3, -0.9):
            presets[f"{_STAGES[n].capitalize()}, correlation {r}"] = {"stage": n, "correlation": r}
    else:
        Whiten().fit(X)  # which says why, if the data cannot be whitened
        own = _cloud(_two_columns(X), offset)
        x_1, x_2 = (name[:24] for name in column_names(X, names))
        panels = [Panel("As recorded", x_1, x_2, backdrop=lambda ax: draw_cloud(ax, *own[:3]))]
        reach = 1.1 * max(_reach(*map(experiments.part_way(own[0], n), own)) for n in (2, 3))

    def draw(*axes: Axes, stage: float, **shape: float) -> str:
        plane, table = axes[-2:]
        raw = own or _cloud(experiments.tilted(white, **shape), offset)
        Phi = experiments.part_way(raw[0], stage, raw[0].std(axis=0).max() if own else 1)
        Z, outline, star, mean = map(Phi, raw)
        show, unit = _significant if own else signed, 1.0
        if own and stage < 2:  # grams and standard deviations cannot share one pair of axes
            unit = float(f"{1.1 * _reach(Z, outline, star) / reach:.2g}")
            look.readout(plane, f"Zoomed: 1 stands for {tick_text(unit)}")
        draw_cloud(plane, Z / unit, outline / unit, star / unit)
        look.points(plane, mean / unit, look.INK, "P", ms=10, mew=0.8, zorder=5)
        _draw_matrix(table, _covariance(Z), show)
        distance = float(np.linalg.norm(star - mean))
        return (
            f"{_stage(stage).capitalize()}: the mean is ({show(mean[0])}, {show(mean[1])}), "
            f"{_describe(Z, show)}. The new point is {show(distance) if own else f'{distance:.3f}'}"
            " from the mean."
        )

    def name_cells(ax: Axes) -> None:
        for n, name in enumerate(["z₁", "z₂"]):
            look.label(ax, [n + 0.5, 2.15], name, fontsize="large")
            look.label(ax, [-0.17, 1.5 - n], name, fontsize="large")

    plane = Panel(
        "The inputs after Φ", "z₁", "z₂", (-reach, reach) if own else (-6, 6), (-reach, reach),
        equal=True, readout=bool(own), backdrop=origin,
        legend=[*CLOUD_KEYS, look.key("mean", marker="P")],
    )  # fmt: skip
    table = Panel(
        "Their covariance matrix", xlim=(-0.35, 2.35), ylim=(-0.05, 2.3), equal=True, bare=True,
        backdrop=name_cells,
    )  # fmt: skip
    return Figure("Center, normalize, whiten", controls, [*panels, plane, table], draw, presets)


def distortions(seed: int = 0, experiment: Experiment = experiments.decide) -> Figure:
    """Shift, rescale or shear the inputs, preprocess them, and count the decisions that change.

    `experiment(Phi, X, y, X_new)` returns a decision for each new point.
    """
    y, *board = experiments.board(seed)

    @cache
    def received(distortion: str, amount: float, step: str) -> tuple[Array, ...]:
        X, X_new, frame = (experiments.distort(part, distortion, amount) for part in board)
        Phi = kind().fit(X).transform if (kind := _STEPS[step]) else np.array
        decisions = call(experiment, Phi, X, y, X_new, shape=(len(X_new),))
        return Phi(X), Phi(X_new), Phi(frame), decisions

    def draw(left: Axes, right: Axes, amount: float, distortion: str, step: str) -> str:
        for ax, done in (left, "nothing"), (right, step):
            Z, Z_new, frame, decisions = received(distortion, amount, done)
            _, plain_new, plain_frame, plain_decisions = received("shift", 0, done)
            look.polygon(ax, plain_frame, look.tint(look.GREY, 0.2))
            look.segments(ax, frame[:-1], frame[1:], color=look.INK, lw=1.5)
            look.classes(ax, Z, y, [1, -1], ms=6.5)
        changed = decisions != plain_decisions
        look.points(right, Z_new[changed], look.INK, ms=3, mew=0, zorder=2)
        written = {
            "shift": f"x₂ + {2 * amount:g}",
            "rescale": f"{1 + 2 * amount:g}·x₂",
            "shear": f"x₂ + {2 * amount:g}·x₁",
        }[distortion]
        return (
            f"The clerk writes {written} for x₂, and we {step.replace('nothing', 'do nothing')}. "
            f"The learner's inputs are {_relation(Z_new, plain_new)}, and {changed.sum()} of "
            f"{len(changed)} decisions on new points change."
        )

    kinds = Choice("distortion", "Distortion", ["shift", "rescale", "shear"], "shear")
    amounts = Slider("amount", "Amount of distortion", Slider.linear_stops(0, 1, 0.05), 1, "{:.0%}")
    limits = (-5.5, 5.5), (-4.2, 4.2)
    return Figure(
        "Which step undoes which distortion",
        [amounts, kinds, Choice("step", "Preprocessing", _STEPS, "normalize")],
        [
            Panel(
                "The clerk writes", "x₁", "x₂", *limits, equal=True,
                legend=look.class_keys(["approve", "deny"]),
            ),
            Panel(
                "The learner receives", "z₁", "z₂", *limits, equal=True,
                legend=[
                    look.area_key("with no distortion", look.tint(look.GREY, 0.2)),
                    look.key("a decision that changed", marker="o", ms=3),
                ],
            ),
        ],
        draw,
        presets={
            f"{kind.capitalize()}, then {step}": {"distortion": kind, "step": step}
            for kind, step in itertools.product(kinds.stops, _STEPS)
        },
    )  # fmt: skip


def thermometers(seed: int = 0, experiment: Experiment = experiments.thermometer_trial) -> Figure:
    """d thermometers read one temperature, each with its own noise, so Σ is nearly singular.

    `experiment(rng, noise, d, question)` returns a dict of errors, a dict of inputs, and their
    labels, as True or False. Each error gets a curve, and the first two inputs get a panel each.
    """
    trials, noises = 50, Slider.log_stops(0.01, 1, 5)
    controls = [
        Slider("noise", "Noise of a thermometer", noises, 1, "{:g} °C"),
        Slider("d", "Thermometers d", [2, 4, 8]),
        Choice("question", "The question", ["is it above 0 °C?", "is x₁ above x₂?"]),
    ]

    @wraps(experiment)
    def errors(*rng: Any, **values: Any) -> Any:
        match experiment(*rng, **values):
            case Mapping() as E_out, Mapping() as inputs, _ if inputs:
                return E_out
        raise ValueError("Return three things: a dict of errors, a dict of inputs, and y.")

    cost = look.Curves.of(errors, *controls, trials=trials, seed=seed, traced=True)
    shown = {}
    for at in itertools.product(*(control.stops for control in controls)):
        _, inputs, y = experiment(np.random.default_rng([seed, 0]), *at)
        # A single column is drawn along the first axis.
        clouds = [np.pad(as_matrix(Z, name), [(0, 0), (0, 1)])[:, :2] for name, Z in inputs.items()]
        shown[at] = [(Z, as_labels(y, len(Z)) > 0) for Z in clouds[:2]]

    def draw(*axes: Axes, noise: float, d: int, question: str) -> str:
        for ax, (Z, y) in zip(axes, shown[noise, d, question], strict=False):
            look.classes(ax, Z, y, [True, False], ms=5)
        cost.draw(axes[-1], noise, d, question)
        found = (f"{mean:.1%} {name}" for name, (mean, _) in cost.at(noise, d, question).items())
        return (
            f"With {d} thermometers and noise of {noise:g} °C, E_out is {some(found, 6)}. Each is "
            f"a mean over {trials} data sets, and the clouds show two columns of one set."
        )

    reach = 1.1 * _reach(*(Z for pair in shown.values() for Z, _ in pair))
    plane, keys = ("z₁", "z₂", (-reach, reach), (-reach, reach)), look.class_keys(["yes", "no"])
    panels = [Panel(name.capitalize(), *plane, equal=True, legend=keys) for name in inputs]
    curve = cost.panel(
        "The error", "E_out (log scale)", xlabel="noise (°C)", ylog=True,
        yticks={p / 100: f"{p:g}%" for p in Slider.log_stops(0.01, 100, 3)},
    )  # fmt: skip
    return Figure(
        "Whitening a nearly singular covariance",
        controls,
        [*panels[:2], curve],
        draw,
        presets={
            "Nearly perfect": {"noise": 0.01},
            "Eight nearly perfect": {"noise": 0.01, "d": 8},
            "The other question": {"noise": 0.01, "question": "is x₁ above x₂?"},
        },
    )


def new_batch(
    X: ArrayLike, species: ArrayLike, seed: int = 0, experiment: Experiment = experiments.name_batch
) -> Figure:
    """Half of the rows train a learner, which names a new batch with more or less of one class.

    X has two columns, and the class is the last in sorted order: for the penguins, Gentoo.
    `experiment(X, y, X_new, refit)` returns Z, Z_new, and a label for each new row.
    """
    X, y = labelled(_two_columns(X), species)
    names, trials = np.unique(y).tolist(), 20
    special, kind = y == names[-1], "class " * (not isinstance(names[-1], str)) + str(names[-1])
    size = 2 * min(20, special.sum() // 4, (~special).sum() // 4)
    if size < 10 or len(names) > len(look.COLORS):
        raise ValueError(
            f"Give 2 to {len(look.COLORS)} classes, with at least 20 rows of the last ({kind}) and "
            f"20 others. You have {len(names)}, with {special.sum()} and {(~special).sum()} rows."
        )
    stops, typical = range(0, size + 1, 2), 2 * round(size * special.mean() / 2)
    counts = Slider("count", f"{kind} in the batch", stops, typical, f"{{}} of {size}")
    training = "the training birds" if kind == "Gentoo" else "the training set"
    sources = {training: "training Φ", "the new batch": "refitted Φ"}
    shown, errors = {}, np.zeros((2, trials, len(stops)))
    for refit, trial, stop in np.ndindex(errors.shape):
        past, new = experiments.split(np.random.default_rng([seed, trial]), special, 2 * stop, size)
        Z, Z_new, guesses = call(
            experiment, X[past], y[past], X[new], bool(refit),
            shape=[(len(past), 2), (size, 2), (size,)], text=True,
        )  # fmt: skip
        errors[refit, trial, stop] = np.mean(guesses != y[new])
        shown[refit, stop] = Z, Z_new, y[past], y[new], guesses != y[new]  # the last trial stays
    cost = look.Curves(counts, dict(zip(sources.values(), errors, strict=True)), traced=True)

    def draw(plane: Axes, curve: Axes, count: int, source: str) -> str:
        refit = list(sources).index(source)
        Z, Z_new, y_past, y_new, wrong = shown[refit, counts.index(count)]
        for name, color in zip(names, look.COLORS, strict=False):
            look.points(plane, Z[y_past == name], look.tint(color, 0.3), ms=8, mew=0, zorder=1)
        look.classes(plane, Z_new, y_new, names, ms=6.5)
        look.rings(plane, Z_new[wrong])
        return (
            f"With {count} {kind} among {size} new rows, and Φ fitted on {source}, "
            f"{cost.draw(curve, count, mark=[sources[source]])[refit]:.1%} are misnamed. That is a "
            f"mean over {trials} splits; the left panel shows one, with its training rows pale."
        )

    points = np.vstack([part for parts in shown.values() for part in parts[:2]])
    room = 0.06 * np.ptp(points, axis=0).max()
    xlim, ylim = zip(points.min(axis=0) - room, points.max(axis=0) + room, strict=True)
    return Figure(
        "A new batch, and two ways to transform it",
        [counts, Choice("source", "The batch's Φ is fitted on", sources, "the new batch")],
        [
            Panel(
                "Where the new batch lands", "z₁", "z₂", xlim, ylim, equal=True,
                legend=[*look.class_keys(names), look.ring_key("misnamed")],
            ),
            cost.panel("The error on the batch", "share misnamed", ylim=(0, 1), yformat="{x:.0%}"),
        ],
        draw,
        presets={
            f"All {kind}": {"count": size},
            f"All {kind}, training Φ": {"count": size, "source": training},
        },
    )  # fmt: skip


def soft_whitening(
    X: ArrayLike, y: ArrayLike, seed: int = 0, experiment: Experiment = experiments.name_digits
) -> Figure:
    """Digits after z = (Σ + εI)^(−1/2)(x − x̄). Up to 1,000 examples name as many new digits.

    `experiment(X, y, X_new, epsilon)` returns Z_new, and a label for each new row.
    """
    X = digit_rows(X, 20)
    y = as_labels(y, len(X))
    past, new = np.array_split(np.random.default_rng(seed).permutation(len(X))[:2000], 2)
    # ε is a variance, so its stops follow the square of the pixels' range.
    scale = 10.0 ** round(2 * np.log10(np.ptp(X) / 2))
    stops = [float(f"{scale * stop:.1g}") for stop in Slider.log_stops(1e-5, 100, 2)]
    epsilons = Slider("epsilon", "Added variance ε", stops, stops[-1], plain)
    originals, truth = np.interp(X[new[:6]], [X.min(), X.max()], [-1, 1]), y[new]
    shown, shapes = {}, [(len(new), 256), (len(new),)]
    for stop in stops:
        Z, guesses = call(experiment, X[past], y[past], X[new], stop, shape=shapes, text=True)
        shown[stop] = look.digit_sheet([originals, 0.4 * Z[:6] / Z[:6].std()], 6), guesses
    wrong = np.transpose([guesses != truth for _, guesses in shown.values()])
    raw = np.mean(NearestNeighbor().fit(X[past], y[past]).predict(X[new]) != truth)
    cost = look.Curves(epsilons, {"after Φ": wrong, "1-NN on raw pixels": raw}, traced=True)

    def draw(images: Axes, curve: Axes, epsilon: float) -> str:
        sheet, guesses = shown[epsilon]
        look.picture(images, sheet, (0, 106, 0, 34))
        for n, guess in enumerate(guesses[:6]):
            mark, color = ("✓", look.INK) if guess == truth[n] else ("✗", look.RED)
            look.label(images, [8 + 18 * n, -7], f"{guess!s:.5}\n{mark}", color=color)
        return (
            f"With ε = {plain(epsilon)}, {cost.draw(curve, epsilon)[0]:.1%} of {len(truth):,} new "
            f"digits are misnamed. On raw pixels, 1-NN misnames {raw:.1%}."
        )

    def name_rows(ax: Axes) -> None:
        for height, name in (26, "new\ndigit"), (8, "after Φ"), (-7, "named"):
            look.label(ax, [-3, height], name, ha="right")

    return Figure(
        "Whitening digits, gently",
        [epsilons],
        [
            Panel(
                "What the learner sees", xlim=(-24, 107), ylim=(-16, 46), equal=True, bare=True,
                backdrop=name_rows,
            ),
            cost.panel("The error on new digits", "E_out", ylim=(0, 1), yformat="{x:.0%}"),
        ],
        draw,
        presets={f"ε = {plain(stop)}": {"epsilon": stop} for stop in stops[::10]},
    )  # fmt: skip


def many_roots() -> Figure:
    """Whiten with the symmetric root, then turn: the cloud stays white, but moves farther."""
    angles = Slider("angle", "Turn after whitening", range(-180, 181, 10), show=_degrees)
    X = Center().fit_transform(experiments.tilted(experiments.white_cloud(24), 0.7) * [1.8, 1])
    white, radians = Whiten().fit_transform(X), np.radians(angles.stops)
    turned = white @ np.array([[[np.cos(t), np.sin(t)], [-np.sin(t), np.cos(t)]] for t in radians])
    moves = look.Curves(angles, {"move": ((turned - X) ** 2).sum(axis=2).mean(axis=1)}, traced=True)

    def draw(plane: Axes, curve: Axes, angle: int) -> str:
        Z = turned[angles.index(angle)]
        look.segments(plane, X, Z)
        look.points(plane, Z, ms=7)
        return (
            f"Whitened and turned by {_degrees(angle)}: {_describe(Z)}. "
            f"The mean squared move from x to z is {moves.draw(curve, angle)[0]:.2f}."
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
        presets={"No turn": {"angle": 0}},
    )  # fmt: skip


def your_whitener(whiten: Callable[[Array, Array], Any]) -> Figure:
    """The cloud of `three_steps`, beside what `whiten(X_train, X_new)` makes of it."""
    white, limits = experiments.white_cloud(120), ((-6, 6), (-4, 4))

    def draw(before: Axes, after: Axes, correlation: float) -> str:
        X, outline, star, _ = _cloud(experiments.tilted(white, correlation), np.array([-0.6, 0.6]))
        draw_cloud(before, X, outline, star)
        rows = np.vstack([X, outline, star])
        Z, outline, star = np.split(call(whiten, X, rows, shape=rows.shape), [len(X), -1])
        draw_cloud(after, Z, outline, star)
        x, y = map(signed, Z.mean(axis=0))
        lost = np.any(np.abs(Z) > np.max(limits, axis=1), axis=1).sum()
        warning = f" Points outside the picture: {lost}." if lost else ""
        return f"After your function the mean is ({x}, {y}), {_describe(Z)}.{warning}"

    def target(ax: Axes) -> None:
        origin(ax)
        ax.plot(*CIRCLE.T, color=look.tint(look.GREEN, 0.4), lw=8)

    ring = look.area_key("where the ellipse should go", look.tint(look.GREEN, 0.4))
    panels = [
        Panel("Raw inputs", "x₁", "x₂", *limits, equal=True, backdrop=origin, legend=CLOUD_KEYS),
        Panel("Your result", "z₁", "z₂", *limits, equal=True, backdrop=target, legend=[ring]),
    ]
    return Figure("Your whitener", [_CORRELATION], panels, draw)


def _two_columns(X: ArrayLike) -> Array:
    X = as_matrix(X)
    if X.shape[1] != 2:
        raise ValueError(f"X has shape {X.shape}. Give two columns, one for each axis.")
    return X.copy()


def _cloud(X: Array, offset: Array) -> tuple[Array, Array, Array, Array]:
    """The rows, their 2σ ellipse, a new point so many σ from their mean, and that mean."""
    fit = Whiten().fit(X)
    return X, CIRCLE @ fit.root_ + fit.mean_, offset * X.std(axis=0) + fit.mean_, fit.mean_


def _reach(*parts: Array) -> float:
    return max(np.abs(part).max() for part in parts)


def origin(ax: Axes) -> None:
    ax.axhline(0, color=look.FAINT, lw=1, zorder=0)
    ax.axvline(0, color=look.FAINT, lw=1, zorder=0)


def draw_cloud(ax: Axes, Z: Array, outline: Array, star: Array, size: float = 4.5) -> None:
    look.points(ax, Z, ms=size, mew=0)
    look.segments(ax, outline[:-1], outline[1:], color=look.INK, lw=1.5, zorder=4)
    look.points(ax, star, look.ORANGE, "*", ms=16, mec=look.INK, mew=0.6, zorder=6)


def _draw_matrix(ax: Axes, Sigma: Array, show: Callable[[float], str]) -> None:
    square = 0.48 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    for (row, column), value in np.ndenumerate(Sigma):
        middle = [column + 0.5, 1.5 - row]
        strength = 0.04 + 0.3 * min(abs(value), 3) ** 0.6
        look.polygon(ax, square + middle, look.tint(look.RED if value < 0 else look.BLUE, strength))
        look.label(ax, middle, show(value), fontsize=18 if show is signed else 11)


def _covariance(Z: Array) -> Array:
    """Rounded, so that neither 0 nor an entry such as 0.675 prints two ways as the cloud moves."""
    Sigma = np.cov(Z, rowvar=False, bias=True)
    Sigma[np.abs(Sigma) < 1e-7 * np.outer(Z.std(axis=0), Z.std(axis=0))] = 0
    return np.vectorize(lambda entry: float(f"{entry:.9g}"))(Sigma)


def _describe(Z: Array, show: Callable[[float], str] = signed) -> str:
    first, across, _, second = map(show, _covariance(Z).flat)
    return f"the variances are {first} and {second}, and the covariance is {across}"


def _significant(number: float) -> str:
    return tick_text(float(f"{number:.4g}"))


def _stage(stage: float) -> str:
    done, tenths = divmod(round(10 * stage), 10)
    return f"{10 * tenths}% {_STAGES[done + 1]}" if tenths else _STAGES[done]


def _degrees(angle: int) -> str:
    return f"{signed(angle, 0)}°"


def _relation(Z: Array, before: Array) -> str:
    """How Z differs from `before`, of which it is an affine image."""
    if np.allclose(Z, before):
        return "just as without the distortion"
    A = np.linalg.lstsq(before - before[0], Z - Z[0], rcond=None)[0]
    if np.allclose(A, np.eye(2)):
        return "only shifted"
    if np.allclose(A.T @ A, np.eye(2)):
        return f"only turned, by {abs(np.degrees(np.arctan2(A[0, 1], A[0, 0]))):.1f}°"
    return "out of shape"
