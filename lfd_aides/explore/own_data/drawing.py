"""The figures of notebook 10. Every one is made from training rows alone."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from lfd_aides._text import quoted
from lfd_aides._validation import Array
from lfd_aides.explore.own_data import geometry
from lfd_aides.explore.own_data.compare import Comparison
from lfd_aides.explore.own_data.geometry import Encoded
from lfd_aides.explore.own_data.split import Problem, short
from lfd_aides.explore.own_data.survey import label_text
from lfd_aides.figures import Choice, Figure, Panel, Slider, look
from lfd_aides.pca import PCA
from lfd_aides.preprocessing import Normalize

_BARS, _CELLS, _PAIRS, _DIRECTIONS, _POINTS, _GROUPS = 8, 10, 30, 50, 400, 5
_K = 5
_FAR = 5  # standard deviations: one outlier must not squash every other point
_UNIT = "target's unit"
_PLAIN = "{x:,g}"


def units(problem: Problem, encoded: Encoded, feature: str) -> Figure:
    """The unit slider of lesson 01, on any one feature."""
    factors = Slider.log_stops(1e-6, 1e6, per_decade=2)
    errors, normalized = geometry.unit_errors(problem, feature, factors, _K)
    variance = {name: encoded.variance(name) for name in problem.features}
    others = sorted(variance.keys() - {feature}, key=lambda name: (-variance[name], name))
    names = [feature, *others[: _BARS - 1]]
    sizes = [variance[name] for name in names]
    if len(others) >= _BARS:
        names.append(f"the other {len(others) - _BARS + 1}")
        sizes.append(sum(variance[name] for name in others[_BARS - 1 :]))
    rows = min(len(problem.rows), geometry.DRAGGED_ROWS)
    sample = f" on a sample of {rows} rows" * (rows < len(problem.rows))

    slider = Slider("factor", "Multiply the column by", factors, 1, _factor)
    cost = look.Curves(slider, {"raw": errors, "normalized": normalized})

    def draw(bars: Axes, curve: Axes, factor: float) -> str:
        shares = np.array([sizes[0] * factor**2, *sizes[1:]])
        shares /= shares.sum() or 1
        look.bars(bars, 0, shares[0], look.ORANGE, horizontal=True)
        if others:
            look.bars(bars, np.arange(1, len(names)), shares[1:], look.BLUE, horizontal=True)
        error, _ = cost.draw(curve, factor)
        return (
            f"With {quoted(feature)} multiplied by {_factor(factor)}, it supplies {shares[0]:.1%} "
            f"of the mean squared distance between two rows. The cross-validation "
            f"{problem.error_name} of {_K}-NN{sample} is {problem.write(error)}, against "
            f"{problem.write(normalized)} with normalized numbers."
        )

    return Figure(
        "Which columns dominate the distance",
        [slider],
        [
            Panel(
                "Who decides the distance", "share of the squared distance", "",
                (0, 1), (len(names) - 0.4, -0.6), xformat="{x:.0%}",
                yticks={n: _cut(name) for n, name in enumerate(names)},
            ),
            cost.panel(
                f"What that does to {_K}-NN", _error_axis(problem),
                xlabel=f"factor on {_cut(feature, 28)}", xticks=factors[::6],
                ylim=_from_zero(problem, [*errors, normalized]), yformat=_error_format(problem),
            ),
        ],
        draw,
    )  # fmt: skip


def correlations(problem: Problem, encoded: Encoded) -> Figure:
    """Needs two numeric features."""
    names, X = problem.numbers, encoded.Z[:, : len(problem.numbers)]
    r, pairs = geometry.strongest_pairs(X, _PAIRS)
    while len(shown := sorted({i for pair in pairs for i in pair})) > _CELLS:
        pairs.pop()
    Z = Normalize().fit(X[:, shown]).transform(X[-_POINTS:, shown])
    groups, keys = _groups(problem)
    side, reach = len(shown), _reach(Z)

    def draw(matrix: Axes, plane: Axes, rank: int) -> str:
        i, j = pairs[rank - 1]
        a, b = shown.index(i), shown.index(j)
        look.rings(matrix, [a, b, b, a], marker="s", ms=150 / side, mew=3, mec=look.ORANGE)
        far = _scatter(plane, Z[:, [a, b]], groups)
        look.readout(plane, f"{_cut(names[j], 20)} against {_cut(names[i], 20)}")
        return (
            f"Pair {rank} by strength is {quoted(names[i])} (across) and {quoted(names[j])} (up), "
            f"with a correlation of {round(r[i, j], 2) + 0:.2f}. Near 1 or −1, a distance counts "
            f"one thing twice.{far}"
        )

    def cells(ax: Axes) -> None:
        edge = side - 0.5
        look.picture(ax, r[np.ix_(shown, shown)], (-0.5, edge, -0.5, edge), "RdBu")

    return Figure(
        "Correlations between the numeric columns",
        [Slider("rank", "Pair, from the most correlated", range(1, len(pairs) + 1))]
        * (len(pairs) > 1),
        [
            Panel(
                "Correlations" + f" among {side} of {len(names)} columns" * (side < len(names)),
                "column number", "", (-0.5, side - 0.5), (side - 0.5, -0.5), backdrop=cells,
                xticks={n: str(n + 1) for n in range(side)},
                yticks={n: f"{_cut(names[i])}  {n + 1}" for n, i in enumerate(shown)},
                legend=[
                    look.area_key("−1", "#67001F"), look.area_key("0", "#F7F7F7", ec=look.FAINT),
                    look.area_key("+1", "#053061"),
                ],
            ),
            Panel(
                "One pair", "first column (σ)", "second column (σ)", (-reach, reach),
                (-reach, reach), readout=True, legend=keys,
            ),
        ],
        draw if len(pairs) > 1 else lambda matrix, plane: draw(matrix, plane, 1),
    )  # fmt: skip


def spectrum(problem: Problem, encoded: Encoded) -> Figure:
    """Needs two numeric features."""
    X = encoded.Z[:, : len(problem.numbers)]
    d, count = X.shape[1], min(X.shape[1], _DIRECTIONS)
    shares, top_two = {}, {}
    for inputs, Z in {"normalized": Normalize().fit_transform(X), "raw": X}.items():
        pca = PCA(2).fit(Z)
        total = pca.eigenvalues_.sum() or 1
        shares[inputs] = pca.eigenvalues_[:count] / total
        top_two[inputs] = pca.transform(Z[-_POINTS:]) / np.sqrt(pca.eigenvalues_[0] or 1)
    groups, keys = _groups(problem)
    reach = max(map(_reach, top_two.values()))
    places = np.arange(1, count + 1)

    def draw(bars: Axes, plane: Axes, k: int, inputs: str) -> str:
        share = shares[inputs]
        look.bars(bars, places, share, look.FAINT)
        look.bars(bars, places[:k], share[:k], look.BLUE)
        bars.plot(places, share.cumsum(), color=look.INK)
        look.here(bars, [k, share[:k].sum()])
        far = _scatter(plane, top_two[inputs], groups)
        return (
            f"With {inputs} inputs, the top {k} of {d} directions keep {share[:k].sum():.1%} of "
            f"the variance. The picture of {len(groups)} rows uses the top two, which keep "
            f"{share[:2].sum():.1%}.{far}"
        )

    return Figure(
        "PCA of the numeric columns",
        [Slider("k", "Directions kept, k", places, 2), Choice("inputs", "Inputs", shares)],
        [
            Panel(
                "The spectrum", "direction", "share of the variance", (0.4, count + 0.6),
                (0, 1.04), yformat="{x:.0%}", xticks=places.tolist() if count <= 12 else None,
                legend=[look.area_key("each", look.BLUE), look.key("together", line="-")],
            ),
            Panel(
                "The top two directions", "z₁ (in σ of z₁)", "z₂ (in σ of z₁)", (-reach, reach),
                (-reach, reach), legend=keys,
            ),
        ],
        draw,
    )  # fmt: skip


def contest(comparison: Comparison) -> Figure:
    """Each method's folds, and its gap to a method of the student's choice."""
    problem, names = comparison.problem, list(comparison.losses)
    places, ticks = np.arange(len(names)), {float(n): name for n, name in enumerate(names)}
    folds = np.array([comparison.fold_errors(name) for name in names])
    unit = 100 if problem.classifies else 1
    gaps = {other: [comparison.gap(name, other) for name in names] for other in names}
    widest = max(abs(gap.size) + gap.noise for row in gaps.values() for gap in row)
    reach = 1.08 * unit * max(widest, folds.max() / 20) or 1

    def dots(ax: Axes) -> None:
        heights = places[:, None] + np.linspace(-0.2, 0.2, folds.shape[1])
        look.points(ax, np.stack([folds, heights], axis=2), look.SKY, clip_on=False)
        means = np.column_stack([[comparison.error(name) for name in names], places])
        look.points(ax, means, look.INK, "|", ms=20, mew=2.5, mec=look.INK, clip_on=False)

    def draw(_: Axes, ax: Axes, other: str) -> str:
        ax.axvline(0, color=look.GREY, lw=1)
        found: dict[str, list[str]] = {"Clearly better": [], "Within noise": [], "Worse": []}
        for n, (name, gap) in enumerate(zip(names, gaps[other], strict=True)):
            if name != other:
                kind = 1 if not gap.is_clear else 0 if gap.size < 0 else 2
                color, marker = (look.BLUE, look.GREY, look.RED)[kind], "<o>"[kind]
                low, high = unit * (gap.size - gap.noise), unit * (gap.size + gap.noise)
                look.segments(ax, [low, n], [high, n], color=color, lw=2.5)
                look.points(ax, [unit * gap.size, n], color, marker, ms=9)
                list(found.values())[kind].append(name)
        said = " ".join(f"{kind}: {', '.join(who)}." for kind, who in found.items() if who)
        error = problem.write(comparison.error(other))
        return f"The yardstick is {other}, with an {problem.error_name} of {error}. {said}"

    limits = (len(names) - 0.5, -0.5)
    return Figure(
        "The methods under cross-validation",
        [Choice("other", "Compare with", names, "raw" if "raw" in names else None)],
        [
            Panel(
                f"Five folds of {comparison.settings}", _error_axis(problem), "",
                _from_zero(problem, folds.ravel().tolist()), limits, yticks=ticks, backdrop=dots,
                xformat=_error_format(problem),
                legend=[
                    look.key("one fold", look.SKY, "o"), look.key("all five", marker="|", mew=2.5)
                ],
            ),
            Panel(
                "Is the gap more than noise?",
                f"gap to the yardstick ({'points' if problem.classifies else _UNIT})", "",
                (-reach, reach), limits, yticks=ticks, xformat=_PLAIN,
                xticks=[-(tick := float(f"{reach * 0.6:.1g}")), 0, tick],
                legend=[
                    look.key("better", look.BLUE, "<"), look.key("within noise", look.GREY, "o"),
                    look.key("worse", look.RED, ">"),
                ],
            ),
        ],
        draw,
    )  # fmt: skip


def _groups(problem: Problem) -> tuple[Array, list[Line2D]]:
    """For the rows that are drawn: the commonest classes, or the thirds of a numeric target."""
    target = problem.rows[problem.target]
    drawn = target.tail(_POINTS)
    if problem.classifies:
        common = target.value_counts().sort_index().nlargest(_GROUPS).index
        names = [_cut(label_text(label)) for label in common]
        groups = common.get_indexer(drawn) % (len(common) + 1)
        names += ["others"] * bool((groups == len(common)).any())
    else:
        cuts = np.unique(target.quantile([1 / 3, 2 / 3]))
        groups = np.searchsorted(cuts, drawn)
        names = [*(f"up to {short(cut)}" for cut in cuts), "higher"]
    return groups, look.class_keys(names)


def _reach(Z: Array) -> float:
    return 1.08 * min(np.abs(Z).max(), _FAR) or 1


def _scatter(ax: Axes, Z: Array, groups: Array) -> str:
    """Returns what the sentence has to add."""
    look.classes(ax, Z.clip(-_FAR, _FAR), groups, range(groups.max() + 1), ms=5)
    far = (np.abs(Z) > _FAR).any(axis=1).sum()
    return f" Rows beyond {_FAR}σ, drawn at the edge: {far}." if far else ""


def _cut(name: str, most: int = 20) -> str:
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: most - 7]}…{name[-6:]}"


def _factor(factor: float) -> str:
    return f"{factor:,.6f}".rstrip("0").rstrip(".")


def _from_zero(problem: Problem, errors: list[float]) -> tuple[float, float]:
    least = 0.05 if problem.classifies else 0  # so that whole percents can label the axis
    return 0, max(1.12 * max(errors), least) or 1


def _error_axis(problem: Problem) -> str:
    return "cross-validation error" if problem.classifies else f"RMS error ({_UNIT})"


def _error_format(problem: Problem) -> str:
    return "{x:.0%}" if problem.classifies else _PLAIN
