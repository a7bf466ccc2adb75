"""Figures for lesson 04: the error that a procedure claims, against the error that it has."""

from lfd_aides.explore.snooping.drawing import (
    pca_leak,
    peeking,
    real_selection_leak,
    scaling_leak,
    selection_leak,
    your_selection,
)

__all__ = [
    "pca_leak",
    "peeking",
    "real_selection_leak",
    "scaling_leak",
    "selection_leak",
    "your_selection",
]
