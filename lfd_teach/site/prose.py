"""A cell's Markdown as HTML, with its mathematics marked for KaTeX and its links redirected."""

import html
import re
from collections.abc import Callable
from typing import Any

from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

Follow = Callable[[str], str | None]  # from a link to its address on the site
_LINK = re.compile(r"""(<a [^>]*?href=)(["'])(?P<link>.*?)\2([^>]*>(?P<text>.*?)</a>)""", re.S)
_IMAGE = re.compile(r"""(<img [^>]*?src=)(["'])(?P<link>.*?)\2([^>]*>(?P<text>))""", re.S)
_IN_THE_NOTEBOOK = re.compile(r"(<(a|pre)\b.*?</\2>|<[^>]*>)|\bin the notebook\b", re.S | re.I)


def prose(source: str, follow: Follow, attachments: Any = None) -> str:
    def redirected(tag: re.Match[str]) -> str:
        address = follow(html.unescape(tag["link"]))
        return tag["text"] if address is None else f'{tag[1]}"{html.escape(address)}"{tag[4]}'

    page = MarkdownWithMath(_Renderer(escape=False, attachments=attachments)).render(source)
    return _LINK.sub(redirected, _IMAGE.sub(redirected, page))


def with_downloads(page: str, notebook: str) -> str:
    """Return the page with a link on the words "in the notebook", which mark a need for Python."""
    link = f'<a download href="{notebook}">{{}}</a>'.format
    return _IN_THE_NOTEBOOK.sub(lambda found: found[1] or link(found[0]), page)


class _Renderer(IPythonRenderer):
    def heading(self, text: str, level: int, **_: Any) -> str:
        """With the anchor that Jupyter gives it, so that links to sections work."""
        anchor = re.sub(r"<[^>]*>", "", text).replace(" ", "-").replace('"', "&quot;")
        return f'<h{level} id="{anchor}">{text}</h{level}>\n'

    def inline_math(self, body: str) -> str:
        return f'<span class="math">{html.escape(body)}</span>'

    def block_math(self, body: str) -> str:
        return f'<span class="math display">{html.escape(body)}</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(f"\\begin{{{name}}}{body}\\end{{{name}}}")
