"""The figure of lesson 02 whose cloud the student arranges."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lfd_aides._text import signed
from lfd_aides._validation import Array
from lfd_aides.explore.whitening.drawing import CIRCLE, CLOUD_KEYS, draw_cloud, origin
from lfd_aides.figures import Figure, Panel, Points, look

_REACH = 4.0
_FLAT = 0.04  # a spread that the picture cannot tell from none: about a pixel


def small_cloud() -> Figure:
    """Drag a few inputs and a new point. `dragged("cloud")` and `dragged("new")` read them back."""

    def draw(raw: Axes, white: Axes, cloud: Array, new: Array) -> str:
        mean = cloud.mean(axis=0)
        Sigma, lam, V = _spread(cloud)
        draw_cloud(raw, cloud, CIRCLE * np.sqrt(lam) @ V.T + mean, new, size=9)
        _show_entries(raw, Sigma)
        said = f"The variances along the ellipse's axes are {lam[1]:.3f} and {lam[0]:.3f}."
        if lam[0] < _FLAT**2:
            look.label(white, [0, 1], "cannot be whitened", color=look.RED, fontweight="bold")
            return (
                f"{said} These points lie on a line, as nearly as the picture can show. Whitening "
                "must divide by the spread across that line, and a true line has a spread of 0."
            )
        W = V / np.sqrt(lam) @ V.T
        Z, star = (cloud - mean) @ W, (new - mean) @ W
        beyond = np.abs(star).max() / (0.95 * _REACH)
        draw_cloud(white, Z, CIRCLE, star / max(beyond, 1), size=9)
        _show_entries(white, Z.T @ Z / len(Z))
        return (
            f"{said} The new point is {np.linalg.norm(new - mean):.2f} from the mean, and "
            f"{np.linalg.norm(star):.2f} after whitening."
            + " That is off the picture, so it is drawn at the edge."
            * bool(beyond > 1)
        )

    def across(distance: float) -> list[list[float]]:
        """Four points, two of which are this far above and below the line through the others."""
        return [[-2, -1], [2, 1], [-0.6, -0.3 + distance], [0.6, 0.3 - distance]]

    limits, plane = (-_REACH, _REACH), dict[str, Any](equal=True, readout=True, backdrop=origin)
    return Figure(
        "Whiten a cloud of your own",
        [
            Points("cloud", "an input", across(1.6), most=12),
            Points("new", "The new point", [[0.8, 1.6]]),
        ],
        [
            Panel("The inputs", "x₁", "x₂", (-6, 6), limits, legend=CLOUD_KEYS, **plane),
            Panel("Whitened", "z₁", "z₂", (-6, 6), limits, **plane),
        ],
        draw,
        presets={"Nearly in line": {"cloud": across(0.2)}, "In line": {"cloud": across(0)}},
        settled=lambda cloud, new: _spread(cloud)[1][0] < 0.25**2,
    )


def _spread(X: Array) -> tuple[Array, Array, Array]:
    """Σ, its eigenvalues from the least up, and its eigenvectors."""
    X = X - X.mean(axis=0)
    Sigma = X.T @ X / len(X)
    lam, V = np.linalg.eigh(Sigma)
    return Sigma, np.abs(lam), V


def _show_entries(ax: Axes, Sigma: Array) -> None:
    first, across, _, second = map(signed, Sigma.flat)
    look.readout(ax, f"Σ₁₁ = {first}     Σ₂₂ = {second}     Σ₁₂ = {across}")
