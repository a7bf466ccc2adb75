"""Figures for lesson 05: columns that do not matter, and searches for the ones that do."""

# ruff: noqa: F401
from lfd_aides.explore import exported
from lfd_aides.explore.selection.noise import noise_columns, your_filter
from lfd_aides.explore.selection.search import against_pca, greedy_steps, hidden_pair, lucky_columns
from lfd_aides.figures import Question

QUESTIONS = Question.read(f"{__path__[0]}/questions.toml")
__all__ = exported(globals())
