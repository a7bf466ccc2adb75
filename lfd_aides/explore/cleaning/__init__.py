"""Figures for lesson 08: examples that do harm, and two ways to find them."""

# ruff: noqa: F401
from lfd_aides.explore import exported
from lfd_aides.explore.cleaning.labels import (
    flagged_digits,
    islands,
    rare_cluster,
    two_noises,
    your_cleaner,
)
from lfd_aides.explore.cleaning.outliers import one_outlier, sound_point
from lfd_aides.figures import Question

QUESTIONS = Question.read(f"{__path__[0]}/questions.toml")
__all__ = exported(globals())
