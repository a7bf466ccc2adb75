"""Figures for lesson 07: three hints, their rivals, and what a false one costs."""

# ruff: noqa: F401
from lfd_aides.explore import exported
from lfd_aides.explore.hints.drawing import (
    credit_policy,
    hint_and_rivals,
    symmetry,
    turned_copies,
    virtual_digits,
    your_odd_fit,
)
from lfd_aides.figures import Question

QUESTIONS = Question.read(f"{__path__[0]}/questions.toml")
__all__ = exported(globals())
