"""Figures for lesson 08: examples that do harm, and two ways to find them."""

from lfd_aides.explore.cleaning.drawing import (
    flagged_digits,
    islands,
    one_outlier,
    rare_cluster,
    two_noises,
    your_cleaner,
)

__all__ = ["flagged_digits", "islands", "one_outlier", "rare_cluster", "two_noises", "your_cleaner"]
