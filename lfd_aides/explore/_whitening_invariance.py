"""What a fitted Φ is blind to: the clerk's distortions, and who else comes with a new point."""

from functools import cache

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from lfd_aides._display import Choice, Figure, Panel, Slider, linear_stops, look
from lfd_aides._validation import Array, as_labels, as_matrix
from lfd_aides.preprocessing import Center, Normalize, Whiten

_STEPS = {"nothing": None, "center": Center, "normalize": Normalize, "whiten": Whiten}


def distortions(seed: int = 0) -> Figure:
    """Shift, rescale or shear the inputs, preprocess them, and count the changed 1-NN decisions."""
    N, half_side = 16, 1.3
    rng = np.random.default_rng(seed)
    frame = half_side * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
    # One example in each cell of a 4 × 4 board, so that they fill the frame.
    examples = look.grid((-0.75, 0.75), (-0.75, 0.75), 4) + rng.uniform(-0.2, 0.2, (N, 2))
    y = rng.permutation(np.resize([1, -1], N))
    X = np.vstack([half_side * examples, rng.uniform(-half_side, half_side, (400, 2)), frame])
    past, new, corners = slice(N), slice(N, -len(frame)), slice(-len(frame), None)

    @cache
    def outcome(distortion: str, amount: float, step: str) -> tuple[Array, Array]:
        """All the points as the learner receives them, and its decisions on the new ones."""
        Z, transform = _distort(X, distortion, amount), _STEPS[step]
        if transform:
            Z = transform().fit(Z[past]).transform(Z)
        return Z, y[_nearest(Z[past], Z[new])]

    undistorted = {step: outcome("shift", 0, step) for step in _STEPS}

    def draw(
        written: Axes, received: Axes, tally: Axes, amount: float, distortion: str, step: str
    ) -> str:
        changed = {
            name: outcome(distortion, amount, name)[1] != undistorted[name][1] for name in _STEPS
        }
        for ax, name in (written, "nothing"), (received, step):
            Z, before = outcome(distortion, amount, name)[0], undistorted[name][0][corners]
            look.polygon(ax, before, look.tint(look.GREY, 0.2))
            look.segments(ax, Z[corners][:-1], Z[corners][1:], color=look.INK, lw=1.5)
            look.classes(ax, Z[past], y, [1, -1], ms=6.5)
        shares = [changed[name].mean() for name in _STEPS]
        row = list(_STEPS).index(step)
        look.bars(tally, range(len(shares)), shares, look.FAINT, horizontal=True)
        look.bars(tally, row, shares[row], look.ORANGE, horizontal=True)
        for n, share in enumerate(shares):
            weight = "bold" if n == row else "normal"
            look.label(tally, [share, n], f"{share:.0%}", dx=4, ha="left", fontweight=weight)
        moved = _relation(outcome(distortion, amount, step)[0], undistorted[step][0])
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
            Slider("amount", "Amount of distortion", linear_stops(0, 1, 0.05), 1, "{:.0%}"),
            Choice("distortion", "Distortion", ["shift", "rescale", "shear"], "shear"),
            Choice("step", "Preprocessing", _STEPS, "normalize"),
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
                yticks=dict(enumerate(_STEPS)), xticks=[0, 0.2, 0.4], xformat="{x:.0%}",
            ),
        ],
        draw,
        presets={
            f"{distortion.capitalize()}, then {step}": {"distortion": distortion, "step": step}
            for distortion in ("shift", "rescale", "shear")
            for step in _STEPS
        },
    )  # fmt: skip


def new_batch(X: ArrayLike, species: ArrayLike, seed: int = 0) -> Figure:
    """1-NN on whitened (flipper, bill) in mm names 40 new penguins, a chosen number of them Gentoo.

    The new birds go through the Φ of the training birds, or through one refitted on themselves.
    """
    X = as_matrix(X).copy()
    y = as_labels(species, len(X)).copy()
    names, size, splits = np.unique(y).tolist(), 40, 20
    gentoo, others = np.flatnonzero(y == "Gentoo"), np.flatnonzero(y != "Gentoo")
    if X.shape[1] != 2 or min(len(gentoo), len(others)) < 2 * size:
        raise ValueError(
            f"Give two columns, flipper and bill length, for at least {2 * size} Gentoo penguins "
            f"and {2 * size} others."
        )
    rng = np.random.default_rng(seed)
    counts = range(0, size + 1, 2)
    sources = "the training birds", "the new batch"
    errors = np.zeros((len(sources), len(counts)))
    for _ in range(splits):  # the last split is the one on show
        (past_gentoo, new_gentoo), (past_others, new_others) = (
            np.array_split(rng.permutation(rows), 2) for rows in (gentoo, others)
        )
        past = np.r_[past_gentoo, past_others]
        batches = np.array([np.r_[new_gentoo[:n], new_others[: size - n]] for n in counts])
        phi = Whiten().fit(X[past])
        Z = phi.transform(X)
        sent = np.stack([Z[batches], whiten_each(X[batches])])
        wrong = (
            y[past][_nearest(Z[past], sent.reshape(-1, 2))].reshape(sent.shape[:3]) != y[batches]
        )
        errors += wrong.mean(axis=2) / splits

    def draw(plane: Axes, curve: Axes, count: int, source: str) -> str:
        which = sources.index(source), counts.index(count)
        look.classes(plane, sent[which], y[batches[which[1]]], names, ms=6.5)
        look.rings(plane, sent[which][wrong[which]])
        look.here(curve, [count, errors[which]])
        return (
            f"With {count} Gentoo among {size} new birds, and Φ fitted on {source}, 1-NN misnames "
            f"{errors[which]:.1%} of them. That is a mean over {splits} splits; the left panel "
            "shows one."
        )

    limits = (-4.6, 4.6), (-3.6, 3.6)

    def regions(ax: Axes) -> None:
        grid = look.grid(*limits, 90)
        gaps = np.array([cdist(grid, Z[past][y[past] == name]).min(axis=1) for name in names])
        for n, own in enumerate(gaps):
            lead = np.delete(gaps, n, axis=0).min(axis=0) - own
            look.shade(ax, grid, lead, look.tint(look.COLORS[n]))

    def curves(ax: Axes) -> None:
        ax.plot(counts, errors[0], color=look.INK)
        ax.plot(counts, errors[1], color=look.PURPLE, ls="--")

    return Figure(
        "New penguins go through the old transform",
        [
            Slider("count", "Gentoo in the batch", counts, 14, f"{{}} of {size}"),
            Choice("source", "Φ is fitted on", sources, sources[1]),
        ],
        [
            Panel(
                "Where the new birds land", "z₁ (whitened flipper)", "z₂ (whitened bill)",
                *limits, equal=True, backdrop=regions,
                legend=[*look.class_keys(names), look.ring_key("misnamed")],
            ),
            Panel(
                "What refitting costs", f"Gentoo among the {size} new birds", "share misnamed",
                (-1, size + 1), (0, 0.8), yformat="{x:.0%}", backdrop=curves,
                legend=[
                    look.key("training Φ", line="-"),
                    look.key("refitted Φ", look.PURPLE, line="--"),
                ],
            ),
        ],
        draw,
        presets={
            "All Gentoo": {"count": size},
            "All Gentoo, training Φ": {"count": size, "source": sources[0]},
        },
    )  # fmt: skip


def whiten_each(samples: Array, new: Array | None = None) -> Array:
    """`Whiten` for a stack of data sets at once: fit on each, and transform it or its `new`."""
    mean = samples.mean(axis=1, keepdims=True)
    _, s, Vt = np.linalg.svd((samples - mean) / np.sqrt(samples.shape[1]), full_matrices=False)
    return ((samples if new is None else new) - mean) @ (Vt.swapaxes(1, 2) / s[:, None]) @ Vt


def _nearest(X: Array, queries: Array) -> Array:
    return cdist(queries, X, "sqeuclidean").argmin(axis=1)


def _distort(X: Array, distortion: str, amount: float) -> Array:
    x_1, x_2 = X.T
    added = {"shift": 1, "rescale": x_2, "shear": x_1}[distortion]
    return np.column_stack([x_1, x_2 + 2 * amount * added])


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
