"""Figures for lesson 01: units, and the learners that mind them."""

from lfd_aides.explore.scaling.drawing import (
    credit_units,
    income_units,
    irrelevant_feature,
    penguin_units,
    three_learners,
    your_normalizer,
)

__all__ = [
    "credit_units",
    "income_units",
    "irrelevant_feature",
    "penguin_units",
    "three_learners",
    "your_normalizer",
]
