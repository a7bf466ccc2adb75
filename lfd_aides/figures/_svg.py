"""Artists as a small SVG: sharp at any size, and a fraction of a JPEG to send."""

import io
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import matplotlib
import matplotlib.figure
import numpy as np
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

_POINTS_TO_THE_INCH = 72
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_FONTS = ["DejaVu Sans", "Verdana"]  # of much the same width
_OUTLINE, _DECIMALS = re.compile(r' d="[^"]*"'), re.compile(r"(?<=\.\d)\d+")
_SPACES = re.compile(r"(?<=\S)  +(?=\S)")  # a browser would collapse these in a text
_FEW, _ASIDE = 4, 50
# matplotlib remembers these for one renderer only, and each frame has its own.
_extent = lru_cache(1000)(text_to_path.get_text_width_height_descent)


def svg_of(sheet: matplotlib.figure.Figure, paint: Callable[[Any], object], outlines: bool) -> str:
    """With `outlines`, letters are drawn as shapes: the same on any machine, but much larger."""
    text, dpi = io.StringIO(), sheet.dpi
    style: Any = {"svg.fonttype": "path" if outlines else "none", "font.sans-serif": _FONTS}
    before = {key: matplotlib.rcParams[key] for key in style}
    matplotlib.rcParams.update(style)
    sheet.set_dpi(_POINTS_TO_THE_INCH)
    try:
        renderer = Compact(*sheet.bbox.size, text, metadata=_NO_METADATA)
        paint(renderer)
        renderer.finalize()
    finally:
        sheet.set_dpi(dpi)
        matplotlib.rcParams.update(before)
    whole = text.getvalue()
    rounded = _OUTLINE.sub(lambda d: _DECIMALS.sub("", d[0]), whole[whole.index("<svg") :])
    spaced = _SPACES.sub(lambda run: "\xa0" * len(run[0]), rounded)
    return re.sub(r"\s*\n\s*", " ", spaced)


class Compact(RendererSVG):
    _marks = 0

    def open_group(self, s: str, gid: str | None = None) -> None:
        """Groups only name the artists."""

    def close_group(self, s: str) -> None:
        pass

    def get_text_width_height_descent(self, s: str, prop: Any, ismath: Any) -> Any:
        return _extent(s, prop.copy(), ismath)

    def draw_markers(
        self,
        gc: Any,
        marker_path: Any,
        marker_trans: Any,
        path: Any,
        trans: Any,
        rgbFace: Any = None,
    ) -> None:
        """As the corners of one invisible line: 12 bytes each, where matplotlib takes 100."""
        places = trans.transform(path.vertices)
        places = places[(np.abs(places) < 1e6).all(axis=1)]
        if len(places) <= _FEW or gc.get_clip_path()[0] is not None:
            return super().draw_markers(gc, marker_path, marker_trans, path, trans, rgbFace)
        self._marks += 1
        name, clip, writer = f"mark{self._marks}", gc.get_clip_rectangle(), self.writer
        # Away from the picture's edge, at which an outline would be cut.
        aside = marker_trans + Affine2D().translate(_ASIDE, self.height - _ASIDE)
        middle = {"refX": f"{_ASIDE}", "refY": f"{_ASIDE}", "markerUnits": "userSpaceOnUse"}
        writer.start("marker", id=name, overflow="visible", **middle)
        gc.set_clip_rectangle(None)
        self.draw_path(gc, marker_path, aside, rgbFace)
        gc.set_clip_rectangle(clip)
        writer.end("marker")

        left, bottom, width, height = clip.bounds if clip else (0, 0, self.width, self.height)
        box = {"x": left, "y": self.height - bottom - height, "width": width, "height": height}
        writer.start("svg", {key: f"{value:.1f}" for key, value in box.items()})
        corners = (places - [left, bottom + height]) * [1, -1]
        points = ("%.1f," * corners.size % tuple(corners.ravel().tolist()))[:-1]
        writer.element("polyline", points=points, fill="none", style=f"marker:url(#{name})")
        writer.end("svg")
