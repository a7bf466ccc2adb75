"""One look for every figure: colors, legend keys, and artists that are cheap to draw."""

from lfd_aides.figures._limits import around
from lfd_aides.figures._style import (
    BLUE,
    COLORS,
    FAINT,
    GREEN,
    GREY,
    INK,
    MARKERS,
    ORANGE,
    PURPLE,
    RED,
    SKY,
)  # fmt: skip
from lfd_aides.figures.look.curves import Curves
from lfd_aides.figures.look.images import digit_sheet, picture
from lfd_aides.figures.look.marks import (
    area_key,
    bars,
    class_keys,
    classes,
    grid,
    here,
    key,
    label,
    points,
    polygon,
    readout,
    regions,
    ring_key,
    rings,
    segments,
    shade,
    tags,
    tint,
)  # fmt: skip

__all__ = [
    "BLUE", "COLORS", "FAINT", "GREEN", "GREY", "INK", "MARKERS", "ORANGE", "PURPLE", "RED", "SKY",
    "Curves", "area_key", "around", "bars", "class_keys", "classes", "digit_sheet", "grid", "here",
    "key", "label", "picture", "points", "polygon", "readout", "regions", "ring_key", "rings",
    "segments", "shade", "tags", "tint",
]  # fmt: skip
