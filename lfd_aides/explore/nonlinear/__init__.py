"""Figures for lesson 06: data that lie on a curve or a sheet, and how to flatten them."""

from lfd_aides.explore.nonlinear.drawing import (
    bent_wire,
    digit_map,
    kernel_width,
    one_false_link,
    polar_pca,
    rolled_sheet,
    your_isomap,
)

__all__ = [
    "bent_wire",
    "digit_map",
    "kernel_width",
    "one_false_link",
    "polar_pca",
    "rolled_sheet",
    "your_isomap",
]
