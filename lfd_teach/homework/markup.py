"""Markdown with formulas as HTML that needs no script and no network. HTML in it stays text."""

import html
import re
from typing import Any
from xml.etree import ElementTree

from latex2mathml.converter import convert_to_element
from mistune import HTMLRenderer
from nbconvert.filters.markdown_mistune import MarkdownWithMath, MathInlineParser

_FORMULA = re.compile(r'<span data-tex="([^"]*)">.*?</span>', re.S)


def prose(markdown: str) -> str:
    parser = MarkdownWithMath(_Renderer(escape=True), inline=MathInlineParser(hard_wrap=True))
    try:
        return parser.render(markdown.replace("\u200b", ""))
    except RecursionError:
        return tag("pre", markdown)


def tag(name: str, text: str) -> str:
    return f"<{name}>{html.escape(text)}</{name}>\n"


def with_tex(page: str) -> str:
    """For a Markdown cell: Jupyter removes MathML, and typesets TeX itself."""
    return _FORMULA.sub(r"\1", page)


class _Renderer(HTMLRenderer):
    def inline_math(self, body: str) -> str:
        return _formula(body, "inline")

    def block_math(self, body: str) -> str:
        return _formula(body, "block")

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(f"\\begin{{{name}}}{body}\\end{{{name}}}")

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return super().image(text, url, title) if url.startswith("data:image/") else text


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
