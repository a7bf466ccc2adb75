"""Figures for lesson 02: centering, normalizing and whitening."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._display import Choice, Figure, Panel, Slider, log_stops, look
from lfd_aides._validation import Array, as_labels, as_matrix
from lfd_aides.explore._whitening_cloud import many_roots, three_steps, your_whitener
from lfd_aides.explore._whitening_invariance import distortions, new_batch, whiten_each

__all__ = [
    "distortions",
    "many_roots",
    "new_batch",
    "soft_whitening",
    "thermometers",
    "three_steps",
    "your_whitener",
]


def thermometers(seed: int = 0) -> Figure:
    """d thermometers read one temperature, each with its own noise, so Σ is nearly singular."""
    trials, N, tests = 60, 40, 50
    noises, counts = log_stops(0.01, 1), [2, 4, 8]
    rng = np.random.default_rng(seed)
    temperature = rng.uniform(-3, 3, (trials, N + tests, 1))
    slips = rng.normal(size=(trials, N + tests, max(counts)))
    labels = {
        "is it above 0 °C?": temperature[..., 0] > 0,
        "is x₁ above x₂?": slips[..., 0] > slips[..., 1],
    }
    errors: dict[tuple[str, int, str], list[float]] = {}
    shown, spreads = {}, {}
    for d in counts:
        for noise in noises:
            X = temperature + noise * slips[..., :d]
            past = X[:, :N]
            normalized = (X - past.mean(axis=1, keepdims=True)) / past.std(axis=1, keepdims=True)
            spreads[noise, d] = np.linalg.eigvalsh(np.cov(past[0].T, bias=True))[[-1, 0]] ** 0.5
            for inputs, Z in ("normalized", normalized), ("whitened", whiten_each(past, X)):
                shown[noise, d, inputs] = Z[0, :N, :2].copy()
                nearest = _nearest(Z[:, :N], Z[:, N:])
                for question, y in labels.items():
                    error = np.mean(np.take_along_axis(y, nearest, axis=1) != y[:, N:])
                    errors.setdefault((question, d, inputs), []).append(error)

    def draw(left: Axes, middle: Axes, curve: Axes, noise: float, d: int, question: str) -> str:
        now = []
        for ax, inputs, color, line in (
            (left, "normalized", look.PURPLE, "--"),
            (middle, "whitened", look.INK, "-"),
        ):
            look.classes(ax, shown[noise, d, inputs], labels[question][0, :N], [True, False])
            curve.plot(noises, errors[question, d, inputs], color=color, ls=line)
            now.append(errors[question, d, inputs][noises.index(noise)])
        look.here(curve, [noise, now[0], noise, now[1]])
        widest, thinnest = spreads[noise, d]
        return (
            f"With {d} thermometers and noise of {noise:g} °C, whitening stretches this cloud's "
            f"thinnest direction {widest / thinnest:,.0f} times as much as its widest. Over "
            f"{trials} data sets of {N} examples, 1-NN errs {now[0]:.1%} of the time normalized "
            f"and {now[1]:.1%} whitened."
        )

    answers = look.class_keys(["yes", "no"])
    plane = "z₁ (no unit)", "z₂ (no unit)", (-3.7, 3.7), (-3.7, 3.7)
    return Figure(
        "Whitening a nearly singular covariance",
        [
            Slider("noise", "Noise of a thermometer", noises, 0.5, "{:g} °C"),
            Slider("d", "Thermometers d", counts, 2),
            Choice("question", "The question", labels),
        ],
        [
            Panel("Normalized", *plane, equal=True, legend=answers),
            Panel("Whitened", *plane, equal=True, legend=answers),
            Panel(
                "1-NN's error", "noise (°C)", "out-of-sample error", (0.008, 1.25), (0, 0.55),
                xlog=True, xticks=noises[::10], yformat="{x:.0%}",
                legend=[
                    look.key("normalized", look.PURPLE, line="--"), look.key("whitened", line="-"),
                ],
            ),
        ],
        draw,
        presets={
            "Nearly perfect": {"noise": 0.01},
            "Eight nearly perfect": {"noise": 0.01, "d": 8},
            "The gap matters": {"noise": 0.01, "question": "is x₁ above x₂?"},
        },
    )  # fmt: skip


def soft_whitening(X: ArrayLike, y: ArrayLike, seed: int = 0) -> Figure:
    """1-NN on digits after z = (Σ + εI)^(−1/2)(x − x̄): 1,000 examples name 1,000 new digits."""
    N, columns = 1000, 6
    X = as_matrix(X)
    if X.shape[1] != 256 or len(X) < 2 * N:
        raise ValueError(f"Give at least {2 * N:,} digits, each as a row of 256 pixels.")
    rows = np.random.default_rng(seed).permutation(len(X))[: 2 * N]
    y = as_labels(y, len(X))[rows]
    variances, V = np.linalg.eigh(np.cov(X[rows[:N]], rowvar=False, bias=True))
    # Turning back by Vᵀ changes no distance, so only the pictures need it.
    along = (X[rows] - X[rows[:N]].mean(axis=0)) @ V
    epsilons = log_stops(0.00001, 100, per_decade=3)
    sheets, misnamed, errors = {}, {}, {}
    for epsilon in epsilons:
        Z = along / np.sqrt(variances + epsilon)
        nearest = np.concatenate([_nearest(Z[:N], some) for some in np.split(Z[N:], 4)])
        wrong = y[nearest] != y[N:]
        seen = Z[N : N + columns] @ V.T
        seen /= 2.5 * seen.std(axis=1, keepdims=True)
        digits = np.vstack([X[rows[N : N + columns]], seen, X[rows[nearest[:columns]]]])
        sheets[epsilon] = look.digit_sheet(digits, columns)
        misnamed[epsilon], errors[epsilon] = np.flatnonzero(wrong[:columns]), wrong.mean()
    raw = np.mean(y[_nearest(along[:N], along[N:])] != y[N:])
    height, width = sheets[epsilons[0]].shape

    def draw(images: Axes, curve: Axes, epsilon: float) -> str:
        look.picture(images, sheets[epsilon], (0, width, 0, height))
        marks = np.array([(8 + 18 * n, -4) for n in misnamed[epsilon]])
        look.points(images, marks, look.RED, "X", ms=12)
        look.here(curve, [epsilon, errors[epsilon]])
        ratio = np.sqrt((variances[-1] + epsilon) / (variances[0] + epsilon))
        return (
            f"With ε = {_plain(epsilon)}, the thinnest direction is stretched {ratio:,.1f} times "
            f"as much as the widest, and 1-NN misnames {errors[epsilon]:.1%} of {N:,} new digits. "
            f"On raw pixels it misnames {raw:.1%}."
        )

    def name_rows(ax: Axes) -> None:
        for n, name in enumerate(["new\ndigit", "after Φ", "nearest\nexample"]):
            look.label(ax, [-3, height - 8 - 18 * n], name, ha="right")

    def curves(ax: Axes) -> None:
        ax.plot(epsilons, list(errors.values()), color=look.INK)
        ax.axhline(raw, color=look.PURPLE, ls="--")

    return Figure(
        "Whitening digits, gently",
        [Slider("epsilon", "Added variance ε", epsilons, epsilons[0], _plain)],
        [
            Panel(
                "What 1-NN sees and finds", "", "", (-24, width + 1), (-12, height + 12),
                equal=True, backdrop=name_rows, legend=[look.key("wrong digit", look.RED, "X")],
            ),
            Panel(
                "What it costs", "ε (squared pixel values)", "out-of-sample error", (6e-6, 170),
                (0, 0.8), xlog=True, yformat="{x:.0%}", backdrop=curves,
                xticks={epsilon: _plain(epsilon) for epsilon in epsilons[3::6]},
                legend=[
                    look.key("after Φ", line="-"), look.key("raw pixels", look.PURPLE, line="--"),
                ],
            ),
        ],
        draw,
        presets={"ε = 1": {"epsilon": 1}, "ε = 100": {"epsilon": 100}},
    )  # fmt: skip


def _nearest(X: Array, queries: Array) -> Array:
    """The row of X nearest to each query, for one centered data set or a stack of them."""
    scores = queries @ X.swapaxes(-1, -2)
    scores -= (X**2).sum(axis=-1)[..., None, :] / 2
    return scores.argmax(axis=-1)


def _plain(number: float) -> str:
    return np.format_float_positional(number, trim="-")
