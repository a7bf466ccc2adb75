"""The figures of notebook 10. Every one is made from training rows alone."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.spatial.distance import cdist

from lfd_aides._text import plain, quoted, signed
from lfd_aides._validation import Array
from lfd_aides.explore.own_data.methods import pipeline, quietly
from lfd_aides.explore.own_data.problem import Problem, short
from lfd_aides.explore.own_data.validation import Validation
from lfd_aides.figures import Figure, Panel, Slider, look
from lfd_aides.pca import PCA

_DRAGGED_ROWS, _POINTS, _BARS, _K = 600, 400, 8, 5


def units(problem: Problem, variances: pd.Series, feature: str, rows: pd.DataFrame) -> Figure:
    """The unit slider of lesson 01, on any one feature. `variances` are in falling order."""
    factors, rows = Slider.log_stops(1e-6, 1e6, per_decade=2), rows.tail(_DRAGGED_ROWS)
    errors = _unit_errors(problem, feature, factors, rows)
    slider = Slider("factor", f"Multiply {_cut(feature)} by", factors, 1, plain)
    curve, others = look.Curves(slider, {"raw": errors}), variances.drop(feature)
    names = [_cut(name) for name in [feature, *others.index[: _BARS - 1]]]

    def draw(bars: Axes, cost: Axes, factor: float) -> str:
        shares = np.array([variances[feature] * factor**2, *others])
        shares /= shares.sum() or 1
        for n, share in enumerate(shares[:_BARS]):
            look.bars(bars, n, share, look.BLUE if n else look.ORANGE, horizontal=True)
        return (
            f"With {quoted(feature)} multiplied by {plain(factor)}, it supplies {shares[0]:.1%} of "
            f"the squared distance. On {len(rows)} training rows, raw {_K}-NN then has an "
            f"{problem.error_name} of {problem.write(curve.draw(cost, factor)[0])}."
        )

    limits, ticks = (len(names) - 0.4, -0.6), {float(n): name for n, name in enumerate(names)}
    label, top, form = _error_axis(problem, errors.max())
    bars = Panel("Who decides", "share of the distance", "", (0, 1), limits, yticks=ticks)
    cost = curve.panel(f"Raw {_K}-NN", label, ylim=(0, top), xticks=factors[::6], yformat=form)
    return Figure("Which columns dominate the distance", [slider], [bars, cost], draw)


def _unit_errors(problem: Problem, feature: str, factors: list[float], rows: pd.DataFrame) -> Array:
    """Return E_cv at each factor. One fit for each would take far too long."""
    X, y, losses = rows[problem.features], problem.labels(rows), []
    y = np.unique(y, return_inverse=True)[1] if problem.classifies else y
    for fitted, held in problem.folds(rows):
        with quietly():
            prepare = pipeline(problem, "raw")[0].fit(X.iloc[fitted])
            Z = prepare.transform(X)
            # The feature's own columns of Z are those that change when its values change places.
            moved = (prepare.transform(X.assign(**{feature: np.roll(X[feature], 1)})) != Z).any(0)
        own, rest = (cdist(Z[held][:, m], Z[fitted][:, m], "sqeuclidean") for m in (moved, ~moved))
        k = min(_K, len(fitted))
        near = y[fitted][[np.argpartition(rest + f**2 * own, k - 1)[:, :k] for f in factors]]
        votes = (near[..., None] == np.arange(y.max() + 1)).sum(2) if problem.classifies else None
        losses.append(problem.losses(y[held], near.mean(2) if votes is None else votes.argmax(2)))
    return problem.error(np.hstack(losses).mean(axis=1))


def directions(problem: Problem, rows: pd.DataFrame) -> Figure:
    """Correlations and PCA of two or more numeric features."""
    with quietly():
        Z = pipeline(problem, "normalized")[0].fit_transform(rows)[:, : len(problem.numbers)]
    r, pca, names = Z.T @ Z / len(Z), PCA(2).fit(Z), problem.numbers
    apart = np.abs(r) - 2 * np.eye(len(r))
    i, j = np.unravel_index(apart.argmax(), r.shape)
    shown = np.sort(np.argsort(-apart.max(axis=1), kind="stable")[:_BARS])
    kept = np.cumsum([0, *pca.eigenvalues_]) / (pca.eigenvalues_.sum() or 1)
    target, edges = rows[problem.target].tail(_POINTS), (-0.5, len(shown) - 0.5)
    if not problem.classifies:
        middle = short(target.median())
        target = (target > target.median()).map({False: f"up to {middle}", True: "higher"})
    kinds = target.value_counts().index[:5]

    def draw(matrix: Axes, curve: Axes, plane: Axes) -> str:
        look.picture(matrix, r[np.ix_(shown, shown)], (*edges, *edges[::-1]), "RdBu")
        curve.plot(kept, color=look.INK, marker="o", ms=4, clip_on=False)
        look.classes(plane, pca.transform(Z[-_POINTS:]), target, kinds, ms=4)
        return (
            f"The strongest correlation is {signed(r[i, j])}, between {quoted(names[i])} and "
            f"{quoted(names[j])}. After normalizing, the top two of {len(r)} directions keep "
            f"{kept[2]:.0%} of the variance."
        )

    numbers = {float(n): str(n + 1) for n in range(len(shown))}
    ticks = {float(n): f"{_cut(names[i], 17)} {n + 1}" for n, i in enumerate(shown)}
    signs = [look.area_key("−1", "#67001F"), look.area_key("+1", "#053061")]
    keys, steps = look.class_keys([_cut(str(kind)) for kind in kinds]), 1 + len(r) // 5
    square = "", "", edges, edges[::-1]
    panels = [
        Panel("Correlations", *square, xticks=numbers, yticks=ticks, legend=signs, width=1.7),
        Panel("PCA", "directions", "variance kept", ylim=(0, 1), xticks=range(0, len(kept), steps)),
        Panel("The top two", "z₁", "z₂", legend=keys),
    ]
    return Figure("Correlations and PCA of the numeric columns", [], panels, draw)


def contest(usual: Validation, stricter: dict[str, Validation]) -> Figure:
    """Each method's error in each fold, and in any stricter folds that disagree."""
    problem, names = usual.problem, usual.methods
    folds = problem.error(np.array([[f.mean() for f in usual.by_fold(name)] for name in names]))
    ways = {"all five folds": usual} | stricter
    errors, places = [list(map(way.error, names)) for way in ways.values()], range(len(names))

    def draw(ax: Axes) -> str:
        ax.plot(folds, places, color=look.SKY, lw=0.8, marker="o", ms=5, clip_on=False)
        for n, each in enumerate(errors):
            color, marker = look.COLORS[n], look.MARKERS[n]
            look.points(ax, np.column_stack([each, places]), color, marker, ms=11, clip_on=False)
        return "Each thin line joins the errors on one fold, where all methods met the same rows."

    fold = look.key("one fold", look.SKY, "o", "-", ms=5)
    keys = [fold, *look.class_keys([_cut(way, 36) for way in ways])]
    label, top, form = _error_axis(problem, max(folds.max(), np.nanmax(errors)))
    limits, ticks = (len(names) - 0.5, -0.5), {float(n): name for n, name in enumerate(names)}
    panel = Panel("", label, "", (0, top), limits, yticks=ticks, xformat=form, legend=keys)
    return Figure("The methods under cross-validation", [], [panel], draw)


def _cut(name: str, most: int = 20) -> str:
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: most - 7]}…{name[-6:]}"


def _error_axis(problem: Problem, largest: float) -> tuple[str, float, str]:
    """Return its label, its upper limit and the format of its ticks."""
    if problem.classifies:
        return "cross-validation error", max(1.1 * largest, 0.05), "{x:.0%}"
    return "cross-validation RMS error", 1.1 * largest or 1, "{x:,g}"
