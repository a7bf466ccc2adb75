"""Figures for lesson 09: penalties that are found by fitting random targets."""

# ruff: noqa: F401
from lfd_aides.explore import exported
from lfd_aides.explore.penalties.contests import (
    choose_lambda,
    choose_neighbors,
    choose_order,
    count_fits,
)
from lfd_aides.explore.penalties.optimism import (
    random_signs,
    real_optimism,
    shuffled_targets,
    your_penalty,
)
from lfd_aides.figures import Question

QUESTIONS = Question.read(f"{__path__[0]}/questions.toml")
__all__ = exported(globals())
