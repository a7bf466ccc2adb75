"""Ordinary notebook outputs. They avoid <p> and <th>, which a sanitized export prints as text."""

import html
import io
import re
from collections.abc import Iterable, Sequence

from IPython.display import Image, display

from lfd_aides._quiet import no_warnings
from lfd_aides._text import as_html
from lfd_aides.figures import Figure

_ALERT = "border-left: 5px solid #D55E00; background: #D55E0018; padding: 1px 12px; margin: 8px 0"


def paragraph(text: str, bold: str = "", style: str = "margin: 0.6em 0") -> str:
    return f'<div style="{style}">{f"<b>{as_html(bold)}</b> " * bool(bold)}{as_html(text)}</div>'


def alert(text: str, bold: str = "") -> str:
    return f'<blockquote role="alert" style="{_ALERT}">{paragraph(text, bold)}</blockquote>'


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [[f'<td role="columnheader"><b>{as_html(name)}</b> </td>' for name in head]]
    lines += [[f"<td>{as_html(cell)} </td>" for cell in row] for row in rows]
    body = "".join(f"<tr>{''.join(cells)}</tr>\n" for cells in lines)
    return f"<table>{body}</table>"


def show(*parts: str) -> None:
    page = "\n".join(parts)
    display({"text/html": page, "text/plain": html.unescape(re.sub("<.*?>", "", page))}, raw=True)


def show_figure(figure: Figure) -> None:
    """Show a figure that has controls live, and any other as a picture with its sentence."""
    # A letter that the font lacks is drawn as a box. The sentence has it right.
    with no_warnings("Glyph .* missing|Matplotlib currently does not support"):
        if figure.controls:
            return display(figure)
        frame = figure.render(density=1.5)
    frame.image.save(png := io.BytesIO(), "png")
    display(Image(png.getvalue(), width=figure.size[0], metadata={"alt": figure.title}))
    show(paragraph(frame.sentence))
