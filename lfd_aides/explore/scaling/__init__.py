"""Figures for lesson 01: units, and the learners that mind them."""

# ruff: noqa: F401
from pathlib import Path

from lfd_aides.explore import exported
from lfd_aides.explore.scaling.bank import income_units, your_normalizer
from lfd_aides.explore.scaling.units import (
    credit_units,
    irrelevant_feature,
    penguin_units,
    three_learners,
)
from lfd_aides.figures import Question

QUESTIONS = Question.read(Path(__file__).with_name("questions.toml"))
__all__ = exported(globals())
