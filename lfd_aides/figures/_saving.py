"""One setting of a figure as a file for slides."""

import hashlib
import io
from pathlib import Path

from lfd_aides.figures._canvas import Canvas
from lfd_aides.figures._description import Description, State

# Where each format keeps the sentence. With no date, the same picture gives the same bytes.
_FORMATS = {"png": ("Description", {}), "svg": ("Description", {"Date": None})}
_FORMATS["pdf"] = "Subject", {"CreationDate": None}
_DENSITY = 3  # wider than a projector's 1,920 pixels


def save(figure: Description, state: State, path: Path) -> Path:
    format = path.suffix.lower().removeprefix(".")
    if format not in _FORMATS:
        raise ValueError(f"End the name {path.name!r} in .png, .svg or .pdf, to choose a format.")
    field, undated = _FORMATS[format]
    canvas, output = Canvas(figure, density=_DENSITY), io.BytesIO()
    try:
        with canvas.drawn(state) as (sentence, _):
            metadata = {"Title": figure.title, field: sentence, **undated}
            canvas.sheet.savefig(output, format=format, metadata=metadata)
    finally:
        canvas.forget_pixels()
    if path.exists() and (old := path.read_bytes()) != output.getvalue():
        kept = f"{path.stem}-{hashlib.sha256(old).hexdigest()[:8]}{path.suffix}"
        (path.parent / "replaced").mkdir(exist_ok=True)
        print(f"The earlier {path.name} is now {path.replace(path.parent / 'replaced' / kept)}.")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(output.getvalue())
    return path
