"""Figures for lesson 07: three hints, their rivals, and what a false one costs."""

from lfd_aides.explore._hints_credit import credit_policy
from lfd_aides.explore._hints_curve import hint_and_rivals, symmetry, your_odd_fit
from lfd_aides.explore._hints_digits import turned_copies, virtual_digits

__all__ = [
    "credit_policy",
    "hint_and_rivals",
    "symmetry",
    "turned_copies",
    "virtual_digits",
    "your_odd_fit",
]
