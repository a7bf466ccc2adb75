"""What a notebook keeps of a figure and its question, for readers with no kernel."""

import base64
import html
from typing import Any

from IPython.display import display

from lfd_aides._text import as_html, controls_note
from lfd_aides.figures._description import Description
from lfd_aides.figures._pictures import pictures
from lfd_aides.figures._question import Prediction
from lfd_aides.figures._spec import verdicts

_DENSITY = 1.5


def still(figure: Description, picture: bytes, format: str, sentence: str) -> dict[str, Any]:
    """Arguments for IPython's `display`: a picture with its alt text."""
    mime, alt = f"image/{format}", f"{figure.title}. {sentence}"
    return {
        "data": {mime: base64.b64encode(picture).decode("ascii"), "text/plain": alt},
        "metadata": {mime: {"width": figure.size[0], "alt": alt}},
    }


def image(figure: Description, picture: bytes, format: str, sentence: str) -> str:
    """The same as HTML."""
    source = f"data:image/{format};base64,{base64.b64encode(picture).decode('ascii')}"
    alt = html.escape(f"{figure.title}. {sentence}")
    return f'<img src="{source}" width="{figure.size[0]}" alt="{alt}">'


def asked(question: Prediction) -> str:
    answers = (f"<b>{letter}.</b> {answer}" for letter, answer in question.options.items())
    return f"{question.prompt}<p>{'<br>'.join(answers)}</p>"


def show_question(question: Prediction) -> None:
    _display(asked(question) + folded(question), question.text)


def show_figure(figure: Description) -> None:
    """The question, the opening picture, and under a fold the picture that settles it."""
    if figure.question:
        _display(asked(figure.question), figure.question.text)
    opening = pictures.frame(figure, figure.state(), figure.size, _DENSITY)
    output = still(figure, opening.encode("png"), "png", opening.sentence)
    display(output["data"], metadata=output["metadata"], raw=True)
    caption = f"<p>{as_html(opening.sentence)}</p>"
    if figure.controls:
        caption += controls_note("; ".join(control.label for control in figure.controls))
    if figure.question:
        result = pictures.frame(figure, figure.settled_state, figure.size, 1)
        picture = image(figure, result.encode("png"), "png", result.sentence)
        caption += folded(figure, f"{picture}<p>{as_html(result.sentence)}</p>")
    _display(caption, opening.sentence)


def folded(subject: Description | Prediction, result: str = "") -> str:
    """Return the result and the verdict as HTML, under a fold."""
    return f"<details><summary>Show the answer</summary>{result}{verdicts(subject)['']}</details>"


def _display(page: str, text: str) -> None:
    display({"text/html": page, "text/plain": text}, raw=True)
