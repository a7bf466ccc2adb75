"""Figures for lesson 03: principal components, of clouds and of digits."""

# ruff: noqa: F401
from lfd_aides.explore import exported
from lfd_aides.explore.pca.clouds import (
    far_point,
    grab_a_cloud,
    misses_the_target,
    mixture,
    rotation,
    three_traps,
    turn_cloud,
    turn_direction,
)
from lfd_aides.explore.pca.digits import (
    digit_components,
    digit_features,
    draw_a_digit,
    rebuild_digits,
    your_denoiser,
)
from lfd_aides.figures import Question

QUESTIONS = Question.read(f"{__path__[0]}/questions.toml")
__all__ = exported(globals())
