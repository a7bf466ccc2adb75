"""Figures for lesson 07: three hints, their rivals, and what a false one costs."""

from lfd_aides.explore.hints.drawing import (
    credit_policy,
    hint_and_rivals,
    symmetry,
    turned_copies,
    virtual_digits,
    your_odd_fit,
)

__all__ = [
    "credit_policy",
    "hint_and_rivals",
    "symmetry",
    "turned_copies",
    "virtual_digits",
    "your_odd_fit",
]
