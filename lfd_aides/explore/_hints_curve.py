"""Symmetry, on a curve that the student can see: a polynomial of order 8 on [−1, 1]."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.polynomial.legendre import legvander
from numpy.typing import ArrayLike

from lfd_aides._display import Figure, Panel, Slider, linear_stops, look
from lfd_aides._validation import Array, as_matrix, as_targets
from lfd_aides.checks._core import draw_with
from lfd_aides.explore._hints_strength import Strength, plain
from lfd_aides.hints import fit_invariant

_ORDER, _NOISE, _TRIALS = 8, 0.2, 200
_STRENGTH = Strength(1e-5, 100, 3)
_LINE = np.linspace(-1, 1, 201)
_ON_LINE = legvander(_LINE, _ORDER)
_VIRTUAL = np.linspace(0.05, 1, 20)
_D = legvander(_VIRTUAL, _ORDER) - legvander(-_VIRTUAL, _ORDER)
_HINT, _DECAY = _D.T @ _D / len(_D), np.eye(_ORDER + 1)
_TARGET_KEY = look.key("target f", look.GREY, line="--")
_DATA_KEY = look.key("data", marker="o", ms=6)
_FIT_KEY = look.key("fit g", look.BLUE, line="-")


def symmetry(x: ArrayLike, y: ArrayLike) -> Figure:
    """The hint f(−x) = f(x) on the first N of at least 15 noisy values y of cos(1.5πx)."""
    x, y = _sample(x, y)
    sizes = [N for N in (12, 15, 20, 30, 40, 60, 80) if len(x) >= N]
    trials = _Trials(max(sizes))
    typical = {N: trials.median_error(trials.fits(N, _HINT))[0] for N in sizes}
    Z, f = legvander(x, _ORDER), _even(_LINE)

    def draw(plane: Axes, curve: Axes, lam: float, N: int) -> str:
        w = fit_invariant(Z[:N], y[:N], _D, lam)
        g = _ON_LINE @ w
        _draw_fit(plane, x[:N], y[:N], g)
        plane.plot(_LINE, g[::-1], color=look.RED, lw=1.2, zorder=1.8)
        here, there = (
            np.column_stack([_VIRTUAL, legvander(side * _VIRTUAL, _ORDER) @ w]) for side in (1, -1)
        )
        look.segments(plane, here, there, color=look.ORANGE, lw=1.5, zorder=1.5)
        _STRENGTH.curve(curve, typical[N])
        _STRENGTH.here(curve, lam, typical[N])
        E_in, E_hint = np.mean((Z[:N] @ w - y[:N]) ** 2), np.mean((_D @ w) ** 2)
        return (
            f"At λ = {plain(lam)}, the fit to these {N} points has E_in = {E_in:.5f}, "
            f"E_hint = {E_hint:.4f} and E_out = {np.mean((g - f) ** 2):.3f}. Over {_TRIALS} data "
            f"sets of this size the median E_out is {typical[N][_STRENGTH.stops.index(lam)]:.3f}, "
            f"against {typical[N][0]:.3f} with no hint."
        )

    keys = [
        _DATA_KEY,
        _TARGET_KEY,
        _FIT_KEY,
        look.key("g(−x)", look.RED, line="-", lw=1.2),
        look.key("virtual example", look.ORANGE, "|", ms=10, mew=1.5),
    ]
    return Figure(
        "A hint of symmetry",
        [_STRENGTH.slider(), Slider("N", "Training examples N", sizes, 15)],
        [
            _plane("One data set", keys, lambda ax: _draw_target(ax, f)),
            _errors(f"Median of {_TRIALS} data sets", []),
        ],
        draw,
        presets={
            "λ = 1": {"lam": 1},
            "λ = 100": {"lam": 100},
            **{f"No hint, N = {N}": {"N": N} for N in (30, 40) if N in sizes},
        },
    )


def hint_and_rivals(x: ArrayLike, y: ArrayLike) -> Figure:
    """The hint, weight decay and mirrored copies, as a tilt makes the hint false.

    x and y are as for `symmetry`. The tilt adds a multiple of x to the target and to y.
    """
    x, y = _sample(x, y)
    sizes = [N for N in (12, 15, 20, 40) if len(x) >= N]
    tilts = linear_stops(0, 0.5, 0.1)
    trials = _Trials(max(sizes))
    errors = {
        N: [
            trials.median_error(fits, tilts)
            for fits in (trials.fits(N, _HINT), trials.fits(N, _DECAY), trials.fits_to_copies(N))
        ]
        for N in sizes
    }
    Z = legvander(x, _ORDER)

    def draw(hinted: Axes, decayed: Axes, curves: Axes, lam: float, tilt: float, N: int) -> str:
        tilted = y[:N] + tilt * x[:N]
        for ax, strengths, color in (hinted, (lam, 0), look.BLUE), (decayed, (0, lam), look.GREEN):
            _draw_target(ax, _even(_LINE) + tilt * _LINE)
            g = _ON_LINE @ fit_invariant(Z[:N], tilted, _D, *strengths)
            _draw_fit(ax, x[:N], tilted, g, color)
        hint, decay, (copies,) = (error[tilts.index(tilt)] for error in errors[N])
        _STRENGTH.curve(curves, decay, look.GREEN, ls="-.")
        _STRENGTH.curve(curves, hint, look.BLUE)
        curves.axhline(copies, color=look.PURPLE, ls=":")
        _STRENGTH.here(curves, lam, hint, decay)
        at = _STRENGTH.stops.index(lam)
        return (
            f"With a tilt of {tilt:g} and N = {N}, the median E_out at λ = {plain(lam)} is "
            f"{hint[at]:.3f} with the hint and {decay[at]:.3f} with weight decay. At the best λ "
            f"for each it is {hint.min():.3f} and {decay.min():.3f}. Mirrored copies give "
            f"{copies:.3f}, and the plain fit gives {hint[0]:.3f}."
        )

    keys = [
        look.key("hint", look.BLUE, line="-"),
        look.key("decay", look.GREEN, line="-."),
        look.key("copies", look.PURPLE, line=":"),
    ]
    return Figure(
        "The hint beside weight decay and labelled copies",
        [
            _STRENGTH.slider("Strength of the penalty λ", 0.01),
            Slider("tilt", "Tilt of f", tilts, 0, lambda t: f"{t:g}" if t else "0 (f is even)"),
            Slider("N", "Training examples N", sizes, 15),
        ],
        [
            _plane("Hint", [_DATA_KEY, _TARGET_KEY, _FIT_KEY]),
            _plane(
                "Weight decay", [_DATA_KEY, _TARGET_KEY, look.key("fit g", look.GREEN, line="-")]
            ),
            _errors(f"Median of {_TRIALS} data sets", keys),
        ],
        draw,
        presets={
            "λ = 100": {"lam": 100},
            **{
                f"Tilt 0.5, N = {N}": {"lam": 100, "tilt": 0.5, "N": N}
                for N in (15, 40)
                if N in sizes
            },
        },
    )


def your_odd_fit(fit_odd: Callable[[Array, Array, Array, Array, float], Any]) -> Figure:
    """`fit_odd(Z, y, V, V_mirror, lam)` on 15 noisy values of sin(πx), all of them at x > 0."""
    rng = np.random.default_rng(0)
    x = (np.arange(15) + rng.uniform(size=15)) / 15
    y = np.sin(np.pi * x) + _NOISE / 2 * rng.normal(size=15)
    f = np.sin(np.pi * _LINE)
    Z, V, V_mirror, on_line = (legvander(at, 5) for at in (x, _VIRTUAL, -_VIRTUAL, _LINE))

    def draw(plane: Axes, lam: float) -> str:
        g = on_line @ draw_with(fit_odd, Z, y, V, V_mirror, lam, shape=(6,))
        plane.plot(_LINE, g, color=look.BLUE, lw=2.5)
        squared = (g - f) ** 2
        return (
            f"At λ = {plain(lam)}, your fit's mean squared distance from f is "
            f"{squared[_LINE > 0].mean():.3f} on the right, where the data are, and "
            f"{squared[_LINE < 0].mean():,.3f} on the left, where there are none."
        )

    def backdrop(ax: Axes) -> None:
        _draw_target(ax, f)
        look.points(ax, np.column_stack([x, y]), look.INK)

    return Figure(
        "Your fit with a hint of odd symmetry",
        [Strength(1e-7, 1, 3).slider()],
        [_plane("Data on one side only", [_DATA_KEY, _TARGET_KEY, _FIT_KEY], backdrop)],
        draw,
        presets={"λ = 1": {"lam": 1}},
    )


class _Trials:
    """Many data sets, fitted all at once.

    A fit is linear in y, so it is kept in two parts: the weights for the noisy even target, and
    those for a tilt of 1. Every tilt is a mix of the two.
    """

    def __init__(self, size: int) -> None:
        rng = np.random.default_rng(1)
        # Drawn point by point, so that the first N points do not depend on the size.
        draws = [(rng.uniform(-1, 1, _TRIALS), rng.normal(size=_TRIALS)) for _ in range(size)]
        self.x, noise = np.transpose(draws, (1, 2, 0))
        self.y = np.stack([_even(self.x) + _NOISE * noise, self.x], axis=2)

    def fits(self, N: int, penalty: Array) -> Array:
        """Indexed by λ, data set, weight and part."""
        penalties = np.multiply.outer(_STRENGTH.stops, penalty)[:, None]
        return _solve(self.x[:, :N], self.y[:, :N], penalties)

    def fits_to_copies(self, N: int) -> Array:
        x, y = self.x[:, :N], self.y[:, :N]
        return _solve(np.hstack([x, -x]), np.hstack([y, y]), np.zeros((1, 1, 1, 1)))

    @staticmethod
    def median_error(fits: Array, tilts: Sequence[float] = (0,)) -> Array:
        """Indexed by tilt and λ. The mean of (g − f)² on the line is a quadratic in w."""
        gram = _ON_LINE.T @ _ON_LINE / len(_LINE)
        medians = []
        for tilt in tilts:
            w, f = fits[..., 0] + tilt * fits[..., 1], _even(_LINE) + tilt * _LINE
            errors = (w * (w @ gram - 2 * f @ _ON_LINE / len(f))).sum(axis=2) + np.mean(f**2)
            medians.append(np.median(errors, axis=1))
        return np.array(medians)


def _solve(x: Array, y: Array, penalties: Array) -> Array:
    Z = legvander(x, _ORDER)
    ZT = Z.swapaxes(1, 2) / x.shape[1]
    return np.linalg.solve(ZT @ Z + penalties, (ZT @ y)[None])


def _even(x: Array) -> Array:
    return np.cos(1.5 * np.pi * x)


def _sample(x: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    x = np.asarray(x)
    if x.ndim != 1 or len(x) < 15 or np.abs(as_matrix(x[:, None], "x")).max() > 1:
        raise ValueError("Give x as a list of at least 15 numbers between −1 and 1.")
    return x.astype(float), as_targets(y, len(x)).copy()


def _plane(title: str, keys: list[Any], backdrop: Callable[[Axes], None] | None = None) -> Panel:
    return Panel(
        title, "input x (no unit)", "output y (no unit)", (-1.04, 1.04), (-2.5, 2.5),
        xticks=[-1, 0, 1], legend=keys, backdrop=backdrop,
    )  # fmt: skip


def _errors(title: str, keys: list[Any]) -> Panel:
    return _STRENGTH.panel(title, "E_out (squared error)", (0.0015, 40), ylog=True, legend=keys)


def _draw_target(ax: Axes, f: Array) -> None:
    ax.plot(_LINE, f, color=look.GREY, ls="--", lw=1.5, zorder=1)


def _draw_fit(ax: Axes, x: Array, y: Array, g: Array, color: str = look.BLUE) -> None:
    ax.plot(_LINE, g, color=color, lw=2.5)
    look.points(ax, np.column_stack([x, y]), look.INK)
