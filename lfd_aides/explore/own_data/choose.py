"""Step 1: the file, the target, the features, and which rows are locked away."""

import ast
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from lfd_aides._text import quoted
from lfd_aides.explore.own_data import html
from lfd_aides.explore.own_data.session import LABELLED, Part, Step, menu, offer, row
from lfd_aides.explore.own_data.source import EXAMPLE, File
from lfd_aides.explore.own_data.split import TASKS

_SPLITS = {
    "random": "a random fifth",
    "stratified": "a stratified fifth",
    "time": "the last fifth (rows in time order)",
}
_HINTS = {"sep": "; or \\t", "decimal": ". or ,", "encoding": "cp1252", "header": "0, or None",
          "sheet": "its name", "missing": "-999"}  # fmt: skip


class Choose(Step):
    number, title = 1, "choose the table and lock the test rows away"
    offers = "upload or path; how to read it; target; task; features; split; groups"

    def build(self) -> None:
        self.upload = widgets.FileUpload(
            accept=".csv,.tsv,.txt,.data,.dat,.xlsx",
            description="Upload, up to 10 MB",
            layout={"width": "200px"},
        )
        self.path = widgets.Text(
            description="or a path", placeholder="data/mine.csv", continuous_update=False,
            style=LABELLED, layout={"width": "440px"},
        )  # fmt: skip
        self.read = widgets.Button(description="Read the path")
        self.keywords = {
            key: widgets.Text(
                description=f"{key}=", placeholder=hint, continuous_update=False, style=LABELLED,
                layout={"width": "280px"},
            )
            for key, hint in _HINTS.items()
        }  # fmt: skip
        self.target = menu("Target", width="400px")
        self.task = menu("Task", TASKS, "400px")
        self.split = menu("Lock away", [(text, how) for how, text in _SPLITS.items()], "400px")
        self.group = menu("Keep together", width="400px")
        self.features = widgets.SelectMultiple(
            description="Features", rows=9, style=LABELLED, layout={"width": "440px"}
        )
        hint = widgets.Label("Ctrl-click or ⌘-click adds or drops a feature.")
        self._file = widgets.VBox(
            [row(self.upload, self.path, self.read), row(*self.keywords.values())]
        )
        menus = widgets.VBox([self.target, self.task, self.split, self.group, hint])
        self._columns = row(menus, self.features)

        # ipywidgets 7 fills in `value` in an observer of its own, which runs before this one.
        self.on_change(
            self.upload,
            self._uploaded,
            "_counter" if self.upload.has_trait("_counter") else "value",
        )
        self.on_click(self.read, self._read_path)
        self.on_change(self.path, lambda typed: self._read_path() if typed else None)
        # Enter on a path that has not changed, as when its file has been mended.
        self.path.on_msg(lambda *_: self.act(self._read_path) if self.path.value else None)
        for box in self.keywords.values():
            self.on_change(box, lambda _: self._read(self.session.file, self._typed_keywords()))
        self.on_change(self.target, lambda name: self.study.set_target(name))
        self.on_change(self.task, lambda task: self.study.set_task(task))
        self.on_change(self.split, lambda how: self.study.set_split(how))
        self.on_change(self.group, lambda name: self.study.set_group(name or None))
        self.on_change(self.features, lambda names: self.study.set_features(names))

    def content(self) -> Iterator[Part]:
        session = self.session
        if session.file.upload is not None:
            self.path.value = ""
        if isinstance(self.upload.value, tuple):  # or the same file again would be no change
            self.upload.value = ()
        for key, box in self.keywords.items():
            box.value = str(session.keywords.get(key, "")).replace("\t", "\\t")
        yield self._file
        name = quoted(session.file.path.name)
        if session.failure:
            cure = html.paragraph("A keyword goes in its box above. Then press Enter.")
            yield html.alert(
                html.paragraph(session.failure, f"{name} could not be read."),
                cure * any(f"{key}=" in session.failure for key in _HINTS),
            )
            return
        study = self.study
        rows, columns = study.source.table.shape
        report = study.source.report
        example = ", the bundled example," * (session.file.path == EXAMPLE)
        yield (
            html.paragraph(f"{name}{example} has {rows:,} rows and {columns:,} columns.")
            + html.alert(*map(html.paragraph, report.doubts)) * bool(report.doubts)
            + html.bullets(report.notes)
        )
        offer(self.target, list(study.columns), study.target)
        offer(self.features, study.candidates, study.features)
        groups = [(f"rows with the same {name}", name) for name in study.candidates]
        offer(self.group, [("nothing: each row stands alone", ""), *groups], study.group or "")
        self.task.value, self.split.value = study.task, study.split
        yield self._columns
        training, test = study.sizes
        count = len(study.problem.features)
        whole = f" of the groups in {quoted(study.group)}" * bool(study.group)
        yield html.paragraph(
            f"They are {_SPLITS[study.split]}{whole}. The other {training:,} are for training: "
            f"{study.task} of {quoted(study.target)} from {count} feature{'s' * (count != 1)}.",
            f"{test:,} rows are locked away.",
        )

    def _uploaded(self, _: Any) -> None:
        files = self.upload.value
        if isinstance(files, dict):  # ipywidgets 7
            files = [{"name": name, **file} for name, file in files.items()]
        if files:
            self._read_new(File(Path(files[-1]["name"]), bytes(files[-1]["content"])))

    def _read_path(self) -> None:
        typed = self.path.value.strip().strip("\"'")  # Windows copies a path with its quotes
        if not typed:
            raise ValueError("Type the path of a file first.")
        self._read_new(File(Path(typed).expanduser().absolute()))

    def _read_new(self, file: File) -> None:
        """Keywords that settled one file could make another be misread."""
        is_same = file.path.name == self.session.file.path.name
        self._read(file, self.session.keywords if is_same else {})

    def _read(self, file: File, keywords: dict[str, Any]) -> None:
        self.progress(0.3, "reading")
        self.session.read(file, keywords)

    def _typed_keywords(self) -> dict[str, Any]:
        """As a message spells them, with or without the quotes."""
        keywords: dict[str, Any] = {}
        for key, box in self.keywords.items():
            typed = box.value.strip().removeprefix(f"{key}=")
            text = typed.removeprefix("r" * (key == "sep")).strip("\"'“”")
            if key == "sep" and (text or box.value):
                keywords[key] = "\t" if text in ("\\t", "tab") else text or " "
            elif key == "header" and (text.isdecimal() or text.lower() == "none"):
                keywords[key] = int(text) if text.isdecimal() else None
            elif key == "missing" and typed:
                keywords[key] = _as_value(typed)
            elif text:
                keywords[key] = text
        return keywords


def _as_value(typed: str) -> Any:
    """A Python literal, or else words with commas between them."""
    try:
        return ast.literal_eval(typed.replace("−", "-"))
    except (ValueError, SyntaxError, TypeError):
        return [word.strip() for word in typed.split(",")]
