"""Figures for lesson 03: principal components, in the plane and on digits."""

from lfd_aides.explore.pca.drawing import (
    digit_components,
    digit_features,
    misses_the_target,
    rebuild_digits,
    three_traps,
    turn_direction,
    your_denoiser,
)

__all__ = [
    "digit_components",
    "digit_features",
    "misses_the_target",
    "rebuild_digits",
    "three_traps",
    "turn_direction",
    "your_denoiser",
]
