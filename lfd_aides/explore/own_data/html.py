"""Text as HTML, with names shown as they were typed."""

import base64
import html
from collections.abc import Iterable, Sequence

from lfd_aides._text import as_html
from lfd_aides.figures import Figure

CSS = """<style>
.lfd-own {max-width: 910px}
.lfd-own .lfd-text .widget-html-content {line-height: 1.4; font-size: 15px; min-width: 0}
.lfd-own .lfd-text p, .lfd-own .lfd-text ul {margin: 6px 0}
.lfd-own .lfd-text table {border-collapse: collapse; font-size: 14px; color: inherit}
.lfd-own .lfd-text td, .lfd-own .lfd-text th {padding: 1px 10px; border-bottom: 1px solid #8884}
.lfd-own .lfd-text pre {font-size: 13px; padding: 8px; background: #8881; overflow: auto}
.lfd-own .widget-label {flex: none; text-align: left}
</style>"""


def paragraph(text: str, bold: str = "") -> str:
    return f"<p>{f'<b>{as_html(bold)}</b> ' * bool(bold)}{as_html(text)}</p>"


def bullets(items: Iterable[str]) -> str:
    inside = "".join(f"<li>{as_html(item)}</li>" for item in items)
    return inside and f"<ul>{inside}</ul>"


def alert(*parts: str) -> str:
    style = (
        "border-left: 5px solid #D55E00; background: #D55E0018; padding: 4px 12px; margin: 4px 0"
    )
    return f'<div role="alert" style="{style}">{"".join(parts)}</div>'


def table(head: Sequence[str], rows: Iterable[Sequence[str]], aligns: str) -> str:
    """`aligns` has an l or an r for each column."""

    def line(tag: str, cells: Sequence[str]) -> str:
        sides = ({"l": "left", "r": "right"}[align] for align in aligns)
        return "<tr>{}</tr>".format(
            "".join(
                f'<{tag} style="text-align: {side}">{as_html(cell)}</{tag}>'
                for cell, side in zip(cells, sides, strict=True)
            )
        )

    body = line("th", head) + "".join(line("td", row) for row in rows)
    return (
        f'<div tabindex="0" style="max-height: 330px; overflow: auto"><table>{body}</table></div>'
    )


def code(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"  # Jupyter looks for no formulas in a <pre>


def still(figure: Figure) -> str:
    frame = figure.render(density=1.5)
    source = f"data:image/png;base64,{base64.b64encode(frame.encode('png')).decode()}"
    alt = html.escape(f"{figure.title}. {frame.sentence}")
    return f'<img src="{source}" width="{figure.size[0]}" alt="{alt}">{paragraph(frame.sentence)}'
