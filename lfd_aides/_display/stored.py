"""The picture that a notebook keeps of a figure, for readers with no kernel."""

import base64
import html
from typing import Any

from IPython.display import display

from lfd_aides._display.figure import Figure


def still(figure: Figure, picture: bytes, format: str, sentence: str) -> dict[str, Any]:
    """Arguments for IPython's `display`: a picture with its alt text."""
    mime, alt = f"image/{format}", f"{figure.title}. {sentence}"
    return {
        "data": {mime: base64.b64encode(picture).decode("ascii"), "text/plain": alt},
        "metadata": {mime: {"width": figure.size[0], "alt": alt}},
    }


def escape(text: str) -> str:
    # The span stops Jupyter from reading two dollar signs as a formula.
    return html.escape(text).replace("$", "<span>$</span>")


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def controls_note(controls: str) -> str:
    return f"<small>{paragraph(f'Run the notebook to get the controls: {controls}.')}</small>"


def show(figure: Figure) -> None:
    frame = figure.render(density=1.5)
    output = still(figure, frame.encode("png"), "png", frame.sentence)
    display(output["data"], metadata=output["metadata"], raw=True)
    caption = paragraph(frame.sentence)
    if figure.controls:
        caption += controls_note("; ".join(control.label for control in figure.controls))
    display({"text/html": caption, "text/plain": frame.sentence}, raw=True)
