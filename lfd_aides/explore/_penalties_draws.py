"""Random targets fitted one draw at a time, until their mean optimism is the penalty."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.polynomial.legendre import legvander
from numpy.typing import ArrayLike

from lfd_aides._display import Figure, Panel, Slider, log_stops, look
from lfd_aides._validation import Array, as_matrix, as_targets
from lfd_aides.checks._core import draw_with
from lfd_aides.penalties import ridge_permutation_penalty

_ORDERS = range(16)
_DRAWS = [*range(1, 13), 15, 20, 25, 30, 40, 50, 75, 100, 150, 200, 300, 400]
_GRID = np.linspace(-1, 1, 150)
_EXACT = look.key("exact", line="--", lw=1.5)


def random_signs(x: ArrayLike, seed: int = 0) -> Figure:
    """Polynomials fitted to coin flips at the inputs x, which lie in [−1, 1]."""
    x = _inputs(x)
    signs = np.random.default_rng(seed).choice([-1.0, 1.0], (_DRAWS[-1], len(x)))
    exact = np.array([2 * (Q + 1) / len(x) for Q in _ORDERS])

    def show_targets(ax: Axes, r: Array) -> None:
        look.classes(ax, np.column_stack([x, r]), r, [1, -1])

    return _one_draw_at_a_time(
        "The Rademacher penalty", x, signs, 0, exact, show_targets,
        Panel(
            "Fitting coin flips", "input x", "random sign r", (-1.06, 1.06), (-2, 2),
            xticks=[-1, 0, 1], yticks=[-1, 0, 1],
            legend=[*look.class_keys(["+1", "−1"]), look.key("fit g", line="-")],
        ),
        lambda order: f"The exact Rademacher penalty is {exact[order]:.3f}.",
    )  # fmt: skip


def shuffled_targets(x: ArrayLike, y: ArrayLike, seed: int = 0) -> Figure:
    """Polynomials fitted to shuffles of y at the inputs x, which lie in [−1, 1]."""
    x = _inputs(x)
    y = _varying(y, len(x))
    shuffles = np.random.default_rng(seed).permuted(np.tile(y, (_DRAWS[-1], 1)), axis=1)
    exact = np.array([ridge_permutation_penalty(legvander(x, Q), y) for Q in _ORDERS])
    E_in = [np.mean((_polynomial(x, y, Q, x) - y) ** 2) for Q in _ORDERS]

    def show_targets(ax: Axes, shuffled: Array) -> None:
        look.points(ax, np.column_stack([x, shuffled]))

    def real_targets(ax: Axes) -> None:
        ax.plot(np.sort(x), y[x.argsort()], color=look.FAINT, marker="s", ms=4, lw=1.2)

    def conclusion(order: int) -> str:
        return (
            f"The exact permutation penalty is {exact[order]:.3f}. On the real targets E_in is "
            f"{E_in[order]:.3f}, so the estimate of E_out is {E_in[order] + exact[order]:.3f}."
        )

    return _one_draw_at_a_time(
        "The permutation penalty", x, shuffles, y.mean(), exact, show_targets,
        Panel(
            "Fitting a shuffle", "input x", "target y", (-1.06, 1.06), _span(y), xticks=[-1, 0, 1],
            backdrop=real_targets,
            legend=[
                look.key("real", look.FAINT, "s", "-"), look.key("shuffled", look.BLUE, "o"),
                look.key("fit g", line="-"),
            ],
        ),
        conclusion,
    )  # fmt: skip


def your_penalty(penalty: Callable[[Array, Array], Any], x: ArrayLike, y: ArrayLike) -> Figure:
    """A kernel smoother of changing width, scored by `penalty(H, y)` and by real shuffles."""
    x = _inputs(x)
    y = _varying(y, len(x))
    widths = log_stops(0.01, 1)
    hats = [_smoother(x, x, width) for width in widths]
    shuffles = np.random.default_rng(0).permuted(np.tile(y - y.mean(), (2000, 1)), axis=1)
    simulated = np.array([2 * np.mean(shuffles * (shuffles @ H.T)) for H in hats])
    E_in = np.array([np.mean((H @ y - y) ** 2) for H in hats])

    def draw(data: Axes, curves: Axes, width: float) -> str:
        data.plot(_GRID, _smoother(_GRID, x, width) @ y, color=look.INK)
        yours = np.array([draw_with(penalty, H, y, shape=()) for H in hats])
        n = widths.index(width)
        curves.plot(widths, yours, color=look.RED)
        curves.plot(widths, E_in + yours, color=look.INK)
        look.here(curves, [width, E_in[n] + yours[n]])
        return (
            f"At width {width:g} your penalty is {yours[n]:.3f}, and {len(shuffles):,} shuffles "
            f"give {simulated[n]:.3f}. Your estimate of E_out is {E_in[n] + yours[n]:.3f}; it is "
            f"lowest at width {widths[np.argmin(E_in + yours)]:g}."
        )

    def references(ax: Axes) -> None:
        ax.plot(widths, E_in, color=look.GREY, ls=":")
        look.rings(ax, np.column_stack([widths, simulated]), ms=8)

    return Figure(
        "Your penalty chooses a width",
        [Slider("width", "Width of the smoother", widths, 0.025, "{:g}")],
        [
            Panel(
                "A weighted mean of the neighbors", "input x", "target y", (-1.06, 1.06), _span(y),
                backdrop=lambda ax: look.points(ax, np.column_stack([x, y])),
                legend=[look.key("data", look.BLUE, "o"), look.key("fit g", line="-")],
            ),
            Panel(
                "Your estimate of E_out", "width (unit of x)", "squared error", (0.009, 1.12),
                (-0.08 * y.var(), 2.2 * y.var()), xlog=True, backdrop=references,
                legend=[
                    look.ring_key("shuffles"), look.key("yours", look.RED, line="-"),
                    look.key("E_in", look.GREY, line=":"), look.key("E_in + yours", line="-"),
                ],
            ),
        ],
        draw,
    )  # fmt: skip


def _one_draw_at_a_time(
    title: str,
    x: Array,
    targets: Array,
    center: float,
    exact: Array,
    show_targets: Callable[[Axes, Array], None],
    first_panel: Panel,
    conclusion: Callable[[int], str],
) -> Figure:
    """Each row of `targets` is one draw, and `center` is the mean of a fresh target."""
    counts = np.arange(1, len(targets) + 1)
    fits = (_polynomial(x, targets.T, Q, x).T for Q in _ORDERS)
    optimism = np.array([2 * np.mean((targets - center) * g, axis=1) for g in fits])
    optimism = np.maximum(optimism, 0)  # a projection's is never negative, except by rounding
    means = optimism.cumsum(axis=1) / counts
    heights = (-0.04 * optimism.max(), 1.04 * optimism.max())

    def draw(fit: Axes, history: Axes, by_order: Axes, draws: int, order: int) -> str:
        newest = draws - 1
        show_targets(fit, targets[newest])
        fit.plot(_GRID, _polynomial(x, targets[newest], order, _GRID), color=look.INK)
        each = np.column_stack([counts, optimism[order]])[:draws]
        look.points(history, each, look.SKY, ms=4.5, mew=0, zorder=1)
        look.rings(history, each[-1], ms=9)
        look.segments(history, [0.8, exact[order]], [500, exact[order]], color=look.INK, ls="--")
        history.plot(counts[:draws], means[order, :draws], color=look.RED, lw=2.5)
        look.points(by_order, np.column_stack([_ORDERS, means[:, newest]]), look.RED, "s", ms=5)
        look.here(by_order, [order, means[order, newest]])
        return (
            f"On draw {draws}, a polynomial of order {order} is too optimistic by "
            f"{optimism[order, newest]:.3f}. The mean so far is {means[order, newest]:.3f}. "
            f"{conclusion(order)}"
        )

    return Figure(
        title,
        [
            Slider("draws", "Number of draws", _DRAWS, 5),
            Slider("order", "Order Q of the polynomial", _ORDERS, 5),
        ],
        [
            first_panel,
            Panel(
                "Draw by draw", "number of draws", "optimism (squared error)", (0.8, 500), heights,
                xlog=True, xticks=[1, 10, 100],
                legend=[
                    look.key("a draw", look.SKY, "o"), look.key("mean", look.RED, line="-"), _EXACT
                ],
            ),
            Panel(
                "Every order", "order Q", "optimism (squared error)", (-0.8, 15.8), heights,
                legend=[look.key("mean so far", look.RED, "s"), _EXACT],
                backdrop=lambda ax: ax.plot(_ORDERS, exact, color=look.INK, ls="--", lw=1.5),
            ),
        ],
        draw,
        presets={
            "One draw": {"draws": 1},
            "All draws": {"draws": 400},
            "All draws, order 0": {"draws": 400, "order": 0},
            "All draws, order 9": {"draws": 400, "order": 9},
        },
    )  # fmt: skip


def _polynomial(x: Array, y: Array, order: int, queries: Array) -> Array:
    return legvander(queries, order) @ np.linalg.lstsq(legvander(x, order), y, rcond=None)[0]


def _smoother(queries: Array, x: Array, width: float) -> Array:
    squared = (queries[:, None] - x) ** 2
    weights = np.exp((squared.min(axis=1, keepdims=True) - squared) / (2 * width**2))
    return weights / weights.sum(axis=1, keepdims=True)


def _inputs(x: ArrayLike) -> Array:
    inputs = as_matrix(np.reshape(x, (-1, 1)), "x")[:, 0].copy()
    if np.ndim(x) != 1 or np.abs(inputs).max() > 1 or len(np.unique(inputs)) < len(_ORDERS):
        raise ValueError(
            f"The picture fits orders up to {_ORDERS[-1]} on [−1, 1]. Give x as a flat list of at "
            f"least {len(_ORDERS)} different numbers in that range."
        )
    return inputs


def _varying(y: ArrayLike, N: int) -> Array:
    targets = as_targets(y, N).copy()
    if np.ptp(targets) == 0:
        raise ValueError("Every y is the same, so a shuffle changes nothing. Give a y that varies.")
    return targets


def _span(y: Array) -> tuple[float, float]:
    return y.min() - 0.2 * np.ptp(y), y.max() + 0.2 * np.ptp(y)
