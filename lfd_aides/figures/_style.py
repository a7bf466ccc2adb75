"""The palette, and matplotlib's settings for every figure, whatever the user's own may be."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.artist import Artist
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from lfd_aides._text import SUBSCRIPT

# Okabe and Ito's colorblind-safe palette.
BLUE, RED, GREEN, PURPLE, ORANGE, SKY = (
    "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9",
)  # fmt: skip
INK, GREY, FAINT = "#1A1A1A", "#6B6B6B", "#C8C8C8"

# Class n has this color and this shape in every lesson. +1 is class 0 and −1 is class 1.
COLORS = (BLUE, RED, GREEN, PURPLE, ORANGE, SKY, GREY, "#8C510A", "#332288", "#999933")
MARKERS = ("o", "X", "^", "s", "D", "v", "P", "<", ">", "p")

# JupyterLab may deliver a slider's messages on another thread, and matplotlib's style is global.
PAINTING = threading.RLock()

_NOT_STYLE = {"backend", "interactive"}
STYLE: dict[Any, Any] = {
    key: matplotlib.rcParamsDefault[key] for key in matplotlib.rcParamsDefault.keys() - _NOT_STYLE
} | {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=COLORS),
    "font.size": 11.3,  # 22 pixels when the picture is 1,280 wide
    "text.color": INK,
    "text.parse_math": False,  # "$1 to $1,000" is money
    "xtick.color": INK,
    "ytick.color": INK,
    "lines.linewidth": 2,
    "legend.frameon": False,
    "legend.borderaxespad": 0,
    "legend.borderpad": 0.3,
    "legend.columnspacing": 1.0,
    "legend.handlelength": 1.5,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.25,
    "pdf.fonttype": 42,  # text that can be searched and edited
    "svg.hashsalt": "lfd_aides",  # the same picture gives the same file
}


@contextmanager
def styled() -> Iterator[None]:
    """Compared afresh each time, since the user can choose a style at any moment."""
    with PAINTING:
        params: Any = matplotlib.rcParams  # `_get` and `_set` skip its slow checks, and are stable
        theirs = {key: value for key in STYLE if (value := params._get(key)) != STYLE[key]}
        try:
            for key in theirs:
                params._set(key, STYLE[key])
            yield
        finally:
            for key, value in theirs.items():
                params._set(key, value)


def typeset(artists: Iterable[Artist]) -> None:
    """Give E_out and its kin a true subscript. That is slow, so all other text is left plain."""
    for text in (artist for artist in artists if isinstance(artist, Text)):
        if SUBSCRIPT.search(plain := text.get_text()):
            text.set_text(SUBSCRIPT.sub(r"$\\mathregular{\1_{\2}}$", plain.replace("$", r"\$")))
            text.set_parse_math(True)
