"""The kit from which every figure is made. docs/authoring.md shows how to make your own."""

from lfd_aides.figures import look
from lfd_aides.figures._controls import Choice, Slider
from lfd_aides.figures._description import Panel
from lfd_aides.figures._figure import Figure, Question
from lfd_aides.figures._handles import Handle, Points, Sketch, dragged
from lfd_aides.figures._sweep import sweep
from lfd_aides.figures._trials import Trials

__all__ = [
    "Choice", "Figure", "Handle", "Panel", "Points", "Question", "Sketch", "Slider", "Trials",
    "dragged", "look", "sweep",
]  # fmt: skip
