"""Figures for lesson 04: the error that a procedure claims, against the error that it has."""

# ruff: noqa: F401
from lfd_aides.explore import exported
from lfd_aides.explore.snooping.leaks import (
    by_hand,
    patient_scores,
    pca_leak,
    peeking,
    real_selection_leak,
    scaling_leak,
    selection_leak,
    your_selection,
)
from lfd_aides.figures import Question

QUESTIONS = Question.read(f"{__path__[0]}/questions.toml")
__all__ = exported(globals())
