"""The lecture's questions, each short enough for a slide. Its figures are the lessons'."""

from pathlib import Path

from lfd_aides.figures import Question

QUESTIONS = Question.read(Path(__file__).with_name("questions.toml"))

__all__ = ["QUESTIONS"]
