"""The one mechanism from controls to picture, and the one look. See docs/development.md."""

from lfd_aides._display import look
from lfd_aides._display.controls import Choice, Slider, linear_stops, log_stops
from lfd_aides._display.figure import Figure, Panel, Unfinished

__all__ = ["Choice", "Figure", "Panel", "Slider", "Unfinished", "linear_stops", "log_stops", "look"]
