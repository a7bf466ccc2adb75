"""Ordinary notebook outputs, which are saved and exported like any other."""

import html
import io
import re
from collections.abc import Iterable, Sequence

from IPython.display import Image, display

from lfd_aides._quiet import no_warnings
from lfd_aides._text import as_html
from lfd_aides.figures import Figure

_ALERT = "border-left: 5px solid #D55E00; background: #D55E0018; padding: 8px 12px; margin: 8px 0"


def paragraph(text: str, bold: str = "") -> str:
    return f"<p>{f'<b>{as_html(bold)}</b> ' * bool(bold)}{as_html(text)}</p>"


def alert(text: str, bold: str = "") -> str:
    return f'<div role="alert" style="{_ALERT}">{paragraph(text, bold)}</div>'


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{as_html(cell)} </{tag}>' for cell in cells)}</tr>\n"

    return f"<table>{line('th', head)}{''.join(line('td', row) for row in rows)}</table>"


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
