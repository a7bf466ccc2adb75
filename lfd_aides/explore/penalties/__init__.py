"""Figures for lesson 09: penalties that are measured by fitting random targets."""

from lfd_aides.explore.penalties.drawing import (
    choose_lambda,
    choose_neighbors,
    choose_order,
    count_fits,
    random_signs,
    shuffled_targets,
    your_penalty,
)

__all__ = [
    "choose_lambda",
    "choose_neighbors",
    "choose_order",
    "count_fits",
    "random_signs",
    "shuffled_targets",
    "your_penalty",
]
