"""Figures for lesson 02: centering, normalizing and whitening."""

from lfd_aides.explore.whitening.drawing import (
    distortions,
    many_roots,
    new_batch,
    soft_whitening,
    thermometers,
    three_steps,
    your_whitener,
)

__all__ = [
    "distortions",
    "many_roots",
    "new_batch",
    "soft_whitening",
    "thermometers",
    "three_steps",
    "your_whitener",
]
