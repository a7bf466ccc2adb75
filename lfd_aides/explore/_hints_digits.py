"""Turns and shifts of real digits: as labelled copies, and as virtual examples."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from lfd_aides._display import Choice, Figure, Panel, Slider, log_stops, look
from lfd_aides._validation import Array, as_labels, as_matrix
from lfd_aides.explore._hints_strength import Strength, plain
from lfd_aides.hints import rotate, shift

_NEEDED = 3000
_DECAY = 1e-4
_MOVES: dict[str, list[Callable[..., Array]]] = {
    "turn 10°": [lambda X: rotate(X, 10), lambda X: rotate(X, -10)],
    "shift 1 pixel": [
        lambda X, step=step: shift(X, *step) for step in [(1, 0), (-1, 0), (0, 1), (0, -1)]
    ],
    "half turn": [lambda X: rotate(X, 180)],
}


def turned_copies(X: ArrayLike, y: ArrayLike) -> Figure:
    """1-NN on N digits, each with a copy turned either way, tested on 1,000 others, twice over."""
    X, y = _digits(X, y)
    angles, sizes = range(0, 181, 5), [100, 200, 300, 500]
    train, test = np.split(np.arange(_NEEDED).reshape(2, -1), [max(sizes)], axis=1)
    guesses = np.concatenate(
        [
            y[past][_nearest_with_copies(X[past], X[new], angles, sizes)]
            for past, new in zip(train, test, strict=True)
        ],
        axis=2,
    )
    truth = y[test.ravel()]
    six_or_nine = np.isin(truth, [6, 9])
    error = np.mean(guesses != truth, axis=2)
    swapped = np.mean((guesses == 15 - truth)[..., six_or_nine], axis=2)
    labels = [2, 4, 6, 7, 9]
    shown = X[[np.argmax(y == label) for label in labels]]

    def draw(sheet: Axes, curve: Axes, angle: int, N: int) -> str:
        copies = [shown, rotate(shown, angle), rotate(shown, -angle)]
        look.picture(sheet, look.digit_sheet(copies, len(labels), gap=3), (0, 5, 0, 3))
        errors, swaps, at = error[sizes.index(N)], swapped[sizes.index(N)], angles.index(angle)
        curve.axhline(errors[0], color=look.GREY, ls=":", lw=1.5)
        curve.plot(angles, errors, color=look.INK)
        curve.plot(angles, swaps, color=look.RED, ls="--")
        look.here(curve, [angle, errors[at], angle, swaps[at]])
        return (
            f"With {N} digits and their copies turned by {angle}° each way, 1-NN misreads "
            f"{errors[at]:.1%} of new digits, against {errors[0]:.1%} with no copies. Of the new "
            f"6s and 9s, it reads {swaps[at]:.1%} as the other one."
        )

    def headings(ax: Axes) -> None:
        for column, label in enumerate(labels):
            look.label(ax, [column + 0.5, 3.25], f"label {label}")
        for row, name in enumerate(["turned\nright", "turned\nleft", "original"]):
            look.label(ax, [-0.15, row + 0.5], name, ha="right")

    return Figure(
        "Labelled copies of turned digits",
        [
            Slider("angle", "Turn the copies by", angles, 0, "{}°"),
            Slider("N", "Labelled digits N", sizes, 500),
        ],
        [
            Panel(
                "What 1-NN is taught", "", "", (-1.1, 5.1), (-0.2, 3.6), equal=True,
                backdrop=headings,
            ),
            Panel(
                "On 2,000 new digits", "turn of the copies (degrees)", "share misread",
                (-5, 185), (-0.015, 0.47), xticks=range(0, 181, 30), yformat="{x:.0%}",
                legend=[
                    look.key("all digits", line="-"),
                    look.key("no copies", look.GREY, line=":"),
                    look.key("6 and 9 swapped", look.RED, line="--"),
                ],
            ),
        ],
        draw,
        presets={f"{angle}°": {"angle": angle} for angle in (10, 30, 60, 170, 180)},
    )  # fmt: skip


def virtual_digits(X: ArrayLike, y: ArrayLike) -> Figure:
    """Ten linear scores on 300 RBF features, with virtual examples from 1,000 unlabelled digits.

    The first 1,000 rows are the unlabelled ones, the next 1,000 the test set, and the next 1,000
    make five training sets.
    """
    X, y = _digits(X, y)
    strength, sizes = Strength(0.01, 100, 5), [50, 100, 200]
    unlabelled, test, train = np.split(X, 3)
    _, truth, labels = np.split(y, 3)
    centers = unlabelled[:300]
    V, T, Z = (_bumps(digits, centers) for digits in (unlabelled, test, train))
    Z, targets = Z.reshape(5, 200, -1), np.eye(10)[labels].reshape(5, 200, 10)

    def test_error(T: Array, fits: Array) -> Array:
        return np.array([np.mean((T @ w).argmax(axis=2) != truth) for w in fits])

    decays = np.array(log_stops(1e-4, 0.1, 2))[:, None]
    tuned = {N: test_error(T, _fits(Z[:, :N], targets[:, :N], decays)).min() for N in sizes}
    error, scores, pictures = {}, {}, {}
    for hint, moves in _MOVES.items():
        gaps = (V - _bumps(move(unlabelled), centers) for move in moves)
        # In the eigenvectors of DᵀD/M, the hint is weight decay with a strength for each weight.
        costs, basis = np.linalg.eigh(sum(D.T @ D for D in gaps) / (len(moves) * len(V)))
        penalties = np.outer(strength.stops, costs) + _DECAY
        Z_turned, T_turned = Z @ basis, T @ basis
        pairs = np.stack([T[:150], _bumps(moves[0](test[:150]), centers)], axis=1) @ basis
        pictures[hint] = look.digit_sheet(np.hstack([test[:6], moves[0](test[:6])]), 4, gap=3)
        for N in sizes:
            fits = _fits(Z_turned[:, :N], targets[:, :N], penalties)
            error[hint, N] = test_error(T_turned, fits)
            scores[hint, N] = np.einsum("npd,ldn->lnp", pairs, fits[:, 0][:, :, truth[:150]])

    def draw(sheet: Axes, plane: Axes, curve: Axes, lam: float, hint: str, N: int) -> str:
        at, errors = strength.stops.index(lam), error[hint, N]
        look.picture(sheet, pictures[hint], (0, 4, 0, 3))
        look.segments(sheet, [2, 0], [2, 3.4])
        look.points(plane, scores[hint, N][at], ms=5)
        curve.axhline(tuned[N], color=look.GREEN, ls="-.")
        strength.curve(curve, errors)
        strength.here(curve, lam, errors)
        return (
            f"With {N} labelled digits and the hint “{hint}” at λ = {plain(lam)}, the model "
            f"misreads {errors[at]:.1%} of new digits. With no hint it misreads {errors[0]:.1%}, "
            f"and with the best weight decay and no hint, {tuned[N]:.1%}."
        )

    def headings(ax: Axes) -> None:
        for column, name in enumerate(["x", "x′"] * 2):
            look.label(ax, [column + 0.5, 3.25], name)

    return Figure(
        "Virtual examples on digits",
        [
            strength.slider(),
            Choice("hint", "Hint", _MOVES),
            Slider("N", "Labelled digits N", sizes, 100),
        ],
        [
            Panel("Six pairs", "", "", (-0.2, 4.2), (-0.3, 3.7), equal=True, backdrop=headings),
            Panel(
                "Score of the true class", "h(x), a new digit", "h(x′), the same, moved",
                (-0.8, 1.8), (-0.8, 1.8), xticks=[0, 1], yticks=[0, 1],
                legend=[look.key("hint obeyed", look.GREY, line="--")],
                backdrop=lambda ax: ax.axline((0, 0), slope=1, color=look.GREY, ls="--", lw=1.5),
            ),
            strength.panel(
                "Mean of 5 training sets", "share misread", (0.1, 0.62), yformat="{x:.0%}",
                legend=[look.key("hint", line="-"), look.key("best decay", look.GREEN, line="-.")],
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


def _digits(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    X = as_matrix(X)
    y = as_labels(y, len(X))[:_NEEDED]
    if len(X) < _NEEDED or X.shape[1] != 256 or set(y) != set(range(10)):
        raise ValueError(
            f"Give at least {_NEEDED:,} digits in random order, as rows of 256 pixels with labels "
            "from 0 to 9. datasets.load_digits() does."
        )
    return X[:_NEEDED], y.astype(int)


def _nearest_with_copies(past: Array, new: Array, angles: range, sizes: list[int]) -> Array:
    """By size, angle and new digit: the row of `past` that is nearest, or has the nearest copy."""
    queries = -2 * new.astype(np.float32)  # single precision is twice as quick, and enough

    def distances(digits: Array) -> Array:
        """Squared, less ‖new‖², which cannot change their order."""
        digits = digits.astype(np.float32)
        return queries @ digits.T + (digits**2).sum(axis=1)

    upright, nearest = distances(past), []
    for angle in angles:
        left, right = (distances(rotate(past, turn)) for turn in (angle, -angle))
        least = np.minimum(upright, np.minimum(left, right))
        nearest.append([least[:, :N].argmin(axis=1) for N in sizes])
    return np.swapaxes(nearest, 0, 1)


def _bumps(X: Array, centers: Array) -> Array:
    return np.exp(
        (2 * X @ centers.T - (X**2).sum(axis=1)[:, None] - (centers**2).sum(axis=1)) / 100
    )


def _fits(Z: Array, targets: Array, penalties: Array) -> Array:
    """By row of penalties and training set: the w that minimizes E_in + Σ penaltyᵢ·wᵢ².

    There are fewer digits than features, so this solves for one unknown per digit.
    """
    N, fits = Z.shape[1], []
    for penalty in penalties:
        scaled = (Z / penalty).swapaxes(1, 2)
        fits.append(scaled @ np.linalg.solve(Z @ scaled + N * np.eye(N), targets))
    return np.array(fits)
