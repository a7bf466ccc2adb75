"""The kit as the first release had it, for figures written then. Use `lfd_aides.figures`."""

from functools import partial

from lfd_aides._errors import Mistake
from lfd_aides.figures import Choice, Figure, Panel, Slider, look  # noqa: F401

linear_stops, log_stops = Slider.linear_stops, Slider.log_stops
Unfinished = partial(Mistake, "unfinished")
