"""The kit for feedback on an answer, then a module for each lesson's practice and each homework.

docs/authoring.md shows how to write a check, and a question with each student's own numbers.
In each module, what is public is what it defines without a leading underscore.
"""

from lfd_aides._errors import Mistake
from lfd_aides.checks._core import call, check, close, form_check, number
from lfd_aides.checks.seeding import variant

__all__ = ["Mistake", "call", "check", "close", "form_check", "number", "variant"]
