"""Figures for lesson 02: centering, normalizing and whitening."""

# ruff: noqa: F401
from lfd_aides.explore import exported
from lfd_aides.explore.whitening.clouds import many_roots, small_cloud, three_steps, your_whitener
from lfd_aides.explore.whitening.effects import distortions, new_batch, soft_whitening, thermometers
from lfd_aides.figures import Question

QUESTIONS = Question.read(f"{__path__[0]}/questions.toml")
__all__ = exported(globals())
