"""Decides where a notebook's links lead on the site, and which files go there with it."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from lfd_teach.files import is_hidden_or_outside
from lfd_teach.site.lessons import ANSWERS, Lesson, page_name


class Links:
    """A link in the text is the instructor's word that a file is for students. Code is not."""

    def __init__(self, lessons: Sequence[Lesson], homework: Sequence[Lesson]) -> None:
        self.pages = {each.name: f"{each.name}.html" for each in lessons}
        self.pages |= {each.name: f"notebooks/{each.name}.ipynb" for each in homework}
        self.carried: dict[str, Path] = {}
        for each in homework:  # it has been released, with the files beside it
            for name in _named_in_code(each):
                self._carry(each, name)

    def follow(self, lesson: Lesson, link: str) -> str | None:
        """The address on the site, or None if there is none."""
        parts = urlsplit(link)
        if parts.scheme or parts.netloc or not parts.path:
            return link
        target, section = Path(unquote(parts.path)), f"#{parts.fragment}" * bool(parts.fragment)
        if target.suffix == ".ipynb":
            if page := self.pages.get(page_name(target)):
                return page + section
            lesson.warn(f"the link to {target} is plain text, since that notebook is not here.")
        elif reason := self._carry(lesson, target.as_posix()):
            lesson.warn(f"{target} is left out, since it {reason}.")
        else:
            return f"notebooks/{quote(target.as_posix())}{section}"
        return None

    def warn_of_files_left(self, lesson: Lesson) -> None:
        for name in _named_in_code(lesson) - self.carried.keys():
            lesson.warn(f"its code uses {name}. For students to get that, link to it in the text.")

    def _carry(self, lesson: Lesson, name: str) -> str:
        """Returns the reason why not."""
        path = lesson.path.parent / name
        if is_hidden_or_outside(name):
            return "is hidden, or not in the notebook's folder"
        if not path.is_file():
            return "is not a file beside the notebook"
        if path.suffix == ".ipynb" or ANSWERS.search(path.read_text("utf-8", errors="replace")):
            return "may hold answers to homework"
        if name not in self.carried or not lesson.kept:
            self.carried[name] = path
        return ""


def _named_in_code(lesson: Lesson) -> set[str]:
    code = "\n".join(cell.source for cell in lesson.handed_out.cells if cell.cell_type == "code")
    names = map(Path, re.findall(r"""["']([\w ./-]{1,100}\.\w+)["']""", code))
    return {name.as_posix() for name in names if (lesson.path.parent / name).is_file()}
