"""Figures for lesson 09: penalties that are measured by fitting random targets."""

from lfd_aides.explore._penalties_contest import choose_lambda, choose_order, count_fits
from lfd_aides.explore._penalties_draws import random_signs, shuffled_targets, your_penalty
from lfd_aides.explore._penalties_neighbors import choose_neighbors

__all__ = [
    "choose_lambda",
    "choose_neighbors",
    "choose_order",
    "count_fits",
    "random_signs",
    "shuffled_targets",
    "your_penalty",
]
