"""Figures for lesson 05: columns that do not matter, and searches for the ones that do."""

from lfd_aides.explore._selection_hurts import hidden_pair, lucky_columns
from lfd_aides.explore._selection_noise import noise_columns, your_filter
from lfd_aides.explore._selection_tables import against_pca, greedy_steps

__all__ = [
    "against_pca",
    "greedy_steps",
    "hidden_pair",
    "lucky_columns",
    "noise_columns",
    "your_filter",
]
