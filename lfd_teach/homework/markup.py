"""Markdown with formulas as HTML that needs no script and no network. HTML in it stays text."""

import html
import re
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from mistune import HTMLRenderer
from nbconvert.filters.markdown_mistune import MarkdownWithMath, MathInlineParser

_FORMULA = re.compile(r'<span data-tex="([^"]*)">.*?</span>', re.S)
# As in "$5 and $6": no formula ends in a space, or just before a digit.
_MONEY = re.compile(r"\$\$.*?\$\$|\\\$|`[^`]*`|\$(?!\d)[^$]*\$|\$[^$]*[^$\s]\$(?!\d)|(\$)", re.S)


def prose(markdown: str) -> str:
    parser = MarkdownWithMath(_Renderer(escape=True), inline=MathInlineParser(hard_wrap=True))
    try:
        text = _MONEY.sub(lambda found: "\\$" if found[1] else found[0], markdown)
        page = parser.render(text.replace("\u200b", ""))
        return page.replace("<table>", '<table class="table">')  # which nbgrader's form pads
    except RecursionError:
        return tag("pre", markdown)


def tag(name: str, text: str) -> str:
    return f"<{name}>{html.escape(text)}</{name}>\n"


def picture(kind: str, base64: str) -> str:
    source = html.escape(f"data:{kind};base64,{base64}")
    return f'<img alt="The plot that this code draws" style="max-width: 100%" src="{source}">'


def with_tex(page: str) -> str:
    """For a Markdown cell: Jupyter removes MathML, and typesets TeX itself."""
    return _FORMULA.sub(r"\1", page)


class _Renderer(HTMLRenderer):
    def text(self, text: str) -> str:
        return super().text(text).replace("$", "<span>$</span>")  # or MathJax would pair them up

    def inline_math(self, body: str) -> str:
        return _formula(body, "inline")

    def block_math(self, body: str) -> str:
        return _formula(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(f"\\begin{{{name}}}{body}\\end{{{name}}}")

    def image(self, text: str, url: str, title: str | None = None) -> str:
        if not url.startswith("data:image/"):
            return text
        return super().image(text, url, title).replace("<img ", '<img style="max-width: 100%" ', 1)


def _formula(tex: str, display: str) -> str:
    dollars = "$$" if display == "block" else "$"
    source = html.escape(f"{dollars}{tex}{dollars}")
    try:
        root: Any = convert_to_element(tex, display=display)
    except Exception:  # the converter has no common class for its errors
        return source
    for element in root.iter():
        element.text = html.unescape(element.text or "")
        for unsafe in "href", "style":
            element.attrib.pop(unsafe, None)
    mathml = ElementTree.tostring(root, encoding="unicode", method="html")
    return f'<span data-tex="{source}">{mathml}</span>'
