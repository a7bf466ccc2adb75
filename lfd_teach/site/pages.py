"""Turns a lesson that has been run into a page, with nbconvert."""

import html
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbconvert import HTMLExporter
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from nbformat import NotebookNode

from lfd_teach.site.lessons import Lesson
from lfd_teach.site.pictures import FIGURE, QUESTION

_TEMPLATES = Path(__file__).parent / "templates"


def lesson_page(lesson: Lesson, lessons: list[Lesson]) -> str:
    place = lessons.index(lesson)
    return _render(
        "lesson.html.j2",
        lesson,
        lessons,
        steps=_steps(lesson.notebook.cells),
        before=lessons[place - 1] if place else None,
        after=next(iter(lessons[place + 1 :]), None),
    )


def index_page(lessons: list[Lesson]) -> str:
    covers = [next(filter(None, map(_figure_of, each.notebook.cells)), None) for each in lessons]
    return _render("contents.html.j2", lessons[0], lessons, covers=covers)


def _render(template: str, lesson: Lesson, lessons: list[Lesson], **values: Any) -> str:
    def prose(source: str, attachments: dict[str, Any] | None = None) -> str:
        renderer = _Renderer(
            escape=False,
            embed_images=True,
            exclude_anchor_links=True,
            path=str(lesson.path.parent),
            attachments=attachments,
        )
        renderer.pages = {each.path.name: f"{each.name}.html" for each in lessons}
        return MarkdownWithMath(renderer=renderer).render(source)

    exporter = HTMLExporter(
        template_name="basic",
        template_file=template,
        extra_template_paths=[str(_TEMPLATES)],
        filters={"prose": prose, "figure_of": _figure_of},
    )
    values |= {"lesson": lesson, "lessons": lessons, "FIGURE": FIGURE, "QUESTION": QUESTION}
    exporter.environment.globals.update(values)
    return exporter.from_notebook_node(nbformat.v4.new_notebook())[0]


def _figure_of(cell: NotebookNode) -> dict[str, Any] | None:
    shown = (output.get("data", {}).get(FIGURE) for output in cell.get("outputs", []))
    return next(filter(None, shown), None)


def _steps(cells: list[NotebookNode]) -> list[list[NotebookNode]]:
    """The cells of each screen of the presenting view, by their standard slide metadata."""
    steps: list[list[NotebookNode]] = []
    for cell in cells:
        unmarked = "slide" if cell.cell_type == "markdown" or _figure_of(cell) else "-"
        kind = cell.metadata.get("slideshow", {}).get("slide_type") or unmarked
        if not steps or kind in ("slide", "subslide", "fragment"):
            steps.append([])
        outputs = cell.get("outputs", [])
        asked = [output for output in outputs if QUESTION in output.get("data", {})]
        if len(asked) == 1 and _figure_of(
            cell
        ):  # a screen for the question, and one for its figure
            steps[-1].append(nbformat.from_dict(cell | {"source": "", "outputs": asked}))
            steps.append([])
            cell = nbformat.from_dict(cell | {"outputs": [o for o in outputs if o not in asked]})
        steps[-1].append(cell)
    return steps


class _Renderer(IPythonRenderer):
    """Marks the mathematics for KaTeX, and points links to notebooks at their pages."""

    pages: dict[str, str]

    def block_html(self, html: str) -> str:
        # Embedding images closes open tags, which would turn a folded answer out of its fold.
        return super().block_html(html) if "<img" in html else html + "\n"

    def inline_html(self, html: str) -> str:
        return super().inline_html(html) if "<img" in html else html

    def inline_math(self, body: str) -> str:
        return f'<span class="math">{html.escape(body)}</span>'

    def block_math(self, body: str) -> str:
        return f'<span class="math display">{html.escape(body)}</span>'

    def latex_environment(self, name: str, body: str) -> str:
        return self.block_math(f"\\begin{{{name}}}{body}\\end{{{name}}}")

    def link(self, text: str, url: str, title: str | None = None) -> str:
        target = unquote(url).split("#")[0].removeprefix("./")
        if target in self.pages:
            return super().link(text, self.pages[target], title)
        # Any other file beside the notebook is not part of the site.
        return super().link(text, url, title) if ":" in url else text
