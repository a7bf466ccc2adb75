"""The picture that a notebook keeps of a figure, for readers with no kernel."""

import base64
from typing import Any

from IPython.display import display

from lfd_aides._text import as_html, controls_note
from lfd_aides.figures._canvas import Frame
from lfd_aides.figures._description import Description


def still(figure: Description, picture: bytes, format: str, sentence: str) -> dict[str, Any]:
    """Arguments for IPython's `display`: a picture with its alt text."""
    mime, alt = f"image/{format}", f"{figure.title}. {sentence}"
    return {
        "data": {mime: base64.b64encode(picture).decode("ascii"), "text/plain": alt},
        "metadata": {mime: {"width": figure.size[0], "alt": alt}},
    }


def show(figure: Description, frame: Frame) -> None:
    output = still(figure, frame.encode("png"), "png", frame.sentence)
    display(output["data"], metadata=output["metadata"], raw=True)
    caption = f"<p>{as_html(frame.sentence)}</p>"
    if figure.controls:
        caption += controls_note("; ".join(control.label for control in figure.controls))
    display({"text/html": caption, "text/plain": frame.sentence}, raw=True)
