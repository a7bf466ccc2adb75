"""Two ways in which a search goes wrong: it misses a pair, and it believes its own score."""

import numpy as np
from matplotlib.axes import Axes

from lfd_aides._display import Figure, Panel, Slider, look
from lfd_aides._validation import Array
from lfd_aides.explore import _selection_knn as knn

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def hidden_pair(trials: int = 100, seed: int = 0) -> Figure:
    """f = sign(x₁x₂) among d uniform columns. Each search keeps two, by leave-one-out 1-NN."""
    N, widths = 40, range(2, 23)
    rng = np.random.default_rng(seed)
    pairs = np.zeros((2, len(widths), trials, 2), dtype=int)  # [search, width, trial]
    for trial in range(trials):
        X = rng.uniform(-1, 1, (N, max(widths))).astype(np.float32)
        y = X[:, 0] * X[:, 1] > 0
        gaps = knn.gaps_to_others(X)
        places = rng.permutation(max(widths))  # ties go to the first column, so hide the pair
        for stop, d in enumerate(widths):
            columns = places[places < d]
            shuffled = gaps[columns]
            pairs[0, stop, trial] = columns[knn.forward(shuffled, y, 2)[0]]
            pairs[1, stop, trial] = columns[knn.backward(shuffled, y, 2)]
    pairs.sort(axis=3)
    found = np.mean(pairs[..., 1] == 1, axis=2)

    def draw(forward: Axes, backward: Axes, curve: Axes, d: int) -> str:
        stop = widths.index(d)
        names = []
        for ax, pair in zip((forward, backward), pairs[:, stop, -1], strict=True):
            if pair[1] == 1:
                _checkerboard(ax)
            look.classes(ax, X[:, pair], y, [True, False], ms=8)
            across, up = (f"x{i + 1}".translate(_SUBSCRIPTS) for i in pair)
            look.readout(ax, f"{across} across, {up} up")
            names.append(f"{across} and {up}")
        look.here(curve, [d, found[0, stop], d, found[1, stop]])
        return (
            f"Among {d} columns, forward selection finds the pair in {found[0, stop]:.0%} of "
            f"{trials} data sets, and backward selection in {found[1, stop]:.0%}. In the one "
            f"shown, forward keeps {names[0]}, and backward keeps {names[1]}."
        )

    def curves(ax: Axes) -> None:
        ax.plot(widths, 2 / np.array(widths), color=look.GREY, ls=":", lw=1.5)
        ax.plot(widths, found[0], color=look.INK)
        ax.plot(widths, found[1], color=look.PURPLE, ls="--")

    return Figure(
        "Two features that only work together",
        [Slider("d", "Columns in all, d", widths, 2)],
        [
            *(
                Panel(
                    f"What {search} keeps", "one column (no unit)", "the other (no unit)",
                    (-1.08, 1.08), (-1.08, 1.08), xticks=[-1, 0, 1], yticks=[-1, 0, 1],
                    readout=True, legend=look.class_keys(["f = +1", "f = −1"]),
                )
                for search in ("forward", "backward")
            ),
            Panel(
                "Who finds x₁ and x₂", "columns in all, d", "share of data sets",
                (1, max(widths) + 1), (0, 1.05), xticks=[2, 5, 10, 15, 20], yformat="{x:.0%}",
                backdrop=curves,
                legend=[
                    look.key("forward", line="-"), look.key("backward", look.PURPLE, line="--"),
                    look.key("2/d", look.GREY, line=":"),
                ],
            ),
        ],
        draw,
        presets={"Four columns": {"d": 4}, "Twenty columns": {"d": 20}},
    )  # fmt: skip


def lucky_columns(trials: int = 40, seed: int = 0) -> Figure:
    """Forward selection of k among d columns for 1-NN, when the labels are coin flips."""
    N, most = 30, 4
    widths = (4, 5, 6, 7, 8, 9, 10, 12, 14, 16, 18, 20, 25, 30, 35, 40, 50, 60, 70, 80, 100)
    rng = np.random.default_rng(seed)
    claimed, nested = np.zeros((2, trials, len(widths), most))
    for trial in range(trials):
        X = rng.standard_normal((N, max(widths)), dtype=np.float32)
        claimed[trial], nested[trial] = _claimed_and_nested(X, rng.random(N) < 0.5, widths, most)
    rows = np.array([1, 0])[:, None] + np.linspace(-0.3, 0.3, trials)

    def draw(dots: Axes, curve: Axes, d: int, k: int) -> str:
        own, honest = (errors[:, widths.index(d), k - 1] for errors in (claimed, nested))
        look.points(dots, np.column_stack([own, rows[0]]), look.RED, "X", ms=7)
        look.points(dots, np.column_stack([honest, rows[1]]), look.BLUE, ms=7)
        curve.plot(widths, claimed[:, :, k - 1].mean(axis=0), color=look.RED, ls="--")
        curve.plot(widths, nested[:, :, k - 1].mean(axis=0), color=look.BLUE)
        look.here(curve, [d, own.mean(), d, honest.mean()])
        return (
            f"Keeping {k} of {d} columns of noise, the search's own score claims an error of "
            f"{own.mean():.1%}. Repeating the search inside each fold gives {honest.mean():.1%}. "
            f"The truth is 50%. Both are means over {trials} data sets of {N} examples."
        )

    truth = look.key("truth", look.GREY, line=":")
    return Figure(
        "A search on pure noise",
        [
            Slider("d", "Columns to choose from, d", widths, 4),
            Slider("k", "Columns kept, k", range(1, most + 1), most),
        ],
        [
            Panel(
                "One mark for each data set", "estimated error", "selection is done",
                (-0.03, 1.05), (-0.5, 1.5), xformat="{x:.0%}", xticks=[0, 0.25, 0.5, 0.75, 1],
                yticks={1: "before\nthe loop", 0: "inside\nthe loop"}, legend=[truth],
                backdrop=lambda ax: ax.axvline(0.5, color=look.GREY, ls=":", lw=1.5),
            ),
            Panel(
                "On average", "columns to choose from, d", "estimated error", (3.5, 115), (0, 0.6),
                xlog=True, xticks=[4, 10, 20, 50, 100], yformat="{x:.0%}",
                backdrop=lambda ax: ax.axhline(0.5, color=look.GREY, ls=":", lw=1.5),
                legend=[
                    look.key("before the loop", look.RED, line="--"),
                    look.key("inside the loop", look.BLUE, line="-"), truth,
                ],
            ),
        ],
        draw,
        presets={"A hundred columns": {"d": 100}, "One of a hundred": {"d": 100, "k": 1}},
    )  # fmt: skip


def _claimed_and_nested(X: Array, y: Array, widths: tuple[int, ...], k: int) -> tuple[Array, Array]:
    """[width, step]: the search's own E_cv, and the 5-fold error of searching and then fitting."""
    gaps = knn.gaps_to_others(X)
    claimed = np.array([knn.forward(gaps[:d], y, k)[1] for d in widths])
    wrong = np.zeros(claimed.shape)
    for held in (np.arange(len(X)) % 5 == fold for fold in range(5)):
        inner, known = knn.gaps_to_others(X[~held]), y[~held]
        orders = np.array([knn.forward(inner[:d], known, k)[0] for d in widths])
        distances = knn.squared_gaps(X[held], X[~held])[orders].cumsum(axis=1)
        wrong += np.sum(known[distances.argmin(axis=3)] != y[held], axis=2)
    return claimed, wrong / len(X)


def _checkerboard(ax: Axes) -> None:
    for x, y in (2, 2), (-2, -2), (2, -2), (-2, 2):
        color = look.tint(look.BLUE if x * y > 0 else look.RED)
        look.polygon(ax, [(0, 0), (x, 0), (x, y), (0, y)], color)
