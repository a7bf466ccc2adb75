"""Turns a lesson that has been run into a page, with nbconvert."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbconvert import HTMLExporter

from lfd_teach.site.lessons import Lesson, slide_type
from lfd_teach.site.links import Links
from lfd_teach.site.pictures import FIGURE, QUESTION
from lfd_teach.site.prose import imports_aside, prose
from lfd_teach.site.steps import CUE, OF_A_PICTURE, figures_of, results_of, steps_of

_TEMPLATES = Path(__file__).parent / "templates"


class Pages:
    def __init__(
        self, lessons: Sequence[Lesson], homework: Sequence[Lesson], url: str | None
    ) -> None:
        self.lessons, self.links = lessons, Links(lessons, homework)
        self._shared = {"lessons": lessons, "homework": homework, "url": url}

    def lesson(self, lesson: Lesson) -> str:
        place, steps = self.lessons.index(lesson), steps_of(lesson)
        page = self.render(
            "lesson.html.j2",
            lesson=lesson,
            steps=steps,
            of_a_picture=OF_A_PICTURE.pattern,
            results=results_of(steps),
            before=self.lessons[place - 1] if place else None,
            after=next(iter(self.lessons[place + 1 :]), None),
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
                "has_words": partial(re.search, r"(?i)\b(?!array|dtype|true|false)[a-z]{3,}\b"),
                "imports_aside": imports_aside,
            },
        )
        exporter.environment.globals.update(self._shared, FIGURE=FIGURE, QUESTION=QUESTION)
        exporter.environment.globals.update(values)
        return exporter.from_notebook_node(nbformat.v4.new_notebook())[0]

    def _prose(self, source: str, lesson: Lesson, attachments: Any = None) -> str:
        return prose(source, partial(self.links.follow, lesson), attachments)
