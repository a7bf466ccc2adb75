"""Figures for lesson 05: columns that do not matter, and searches for the ones that do."""

from lfd_aides.explore.selection.drawing import (
    against_pca,
    greedy_steps,
    hidden_pair,
    lucky_columns,
    noise_columns,
    your_filter,
)

__all__ = [
    "against_pca",
    "greedy_steps",
    "hidden_pair",
    "lucky_columns",
    "noise_columns",
    "your_filter",
]
