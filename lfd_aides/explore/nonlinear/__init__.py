"""Figures for lesson 06: data that lie on a curve or a sheet, and how to flatten them."""

# ruff: noqa: F401
from lfd_aides.explore import exported
from lfd_aides.explore.nonlinear.drawing import (
    bent_wire,
    digit_map,
    kernel_width,
    one_false_link,
    polar_pca,
    rolled_sheet,
    score_maps,
    your_isomap,
)
from lfd_aides.figures import Question

QUESTIONS = Question.read(f"{__path__[0]}/questions.toml")
__all__ = exported(globals())
