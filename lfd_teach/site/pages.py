"""Turns a lesson that has been run into a page, with nbconvert."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbconvert import HTMLExporter

from lfd_teach.site.cues import CUE, cued, figures_of, results_of
from lfd_teach.site.lessons import Lesson, slide_type
from lfd_teach.site.links import Links
from lfd_teach.site.pictures import FIGURE, QUESTION
from lfd_teach.site.prose import prose, with_downloads

_TEMPLATES = Path(__file__).parent / "templates"


class Pages:
    def __init__(
        self, lessons: Sequence[Lesson], homework: Sequence[Lesson], url: str | None
    ) -> None:
        self.lessons, self.links = lessons, Links(lessons, homework)
        self._shared = {"lessons": lessons, "homework": homework, "url": url}

    def lesson(self, lesson: Lesson) -> str:
        # The lecture stands apart from the lessons, which lead from one to the next.
        chain = [each for each in self.lessons if each.is_lecture == lesson.is_lecture]
        place = chain.index(lesson)
        page = self.render(
            "lesson.html.j2",
            lesson=lesson,
            cued=partial(cued, lesson),
            results=results_of(lesson),
            before=chain[place - 1] if place else None,
            after=next(iter(chain[place + 1 :]), None),
        )
        self.links.warn_of_files_left(lesson)
        return page

    def render(self, template: str, **values: Any) -> str:
        exporter = HTMLExporter(
            template_name="basic",
            template_file=template,
            extra_template_paths=[str(_TEMPLATES)],
            filters={
                "prose": self._prose,
                "figures_of": figures_of,
                "slide_type": slide_type,
                "split_at_cues": CUE.split,
            },
        )
        exporter.environment.globals.update(self._shared, FIGURE=FIGURE, QUESTION=QUESTION)
        exporter.environment.globals.update(values)
        return exporter.from_notebook_node(nbformat.v4.new_notebook())[0]

    def _prose(self, source: str, lesson: Lesson, attachments: Any = None) -> str:
        page = prose(source, partial(self.links.follow, lesson), attachments)
        return with_downloads(page, f"notebooks/{lesson.name}.ipynb")
