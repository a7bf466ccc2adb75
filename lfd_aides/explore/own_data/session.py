"""Keeps the five steps of notebook 10 in agreement with one study."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeAlias

import ipywidgets as widgets
from IPython.display import display

from lfd_aides._quiet import no_warnings
from lfd_aides._stand_in import StandIn
from lfd_aides._text import controls_note
from lfd_aides.explore.own_data import html
from lfd_aides.explore.own_data.source import File
from lfd_aides.explore.own_data.study import Study
from lfd_aides.figures import Figure

Part: TypeAlias = str | Figure | widgets.Widget  # HTML, a figure, or controls
LABELLED = {"description_width": "initial"}
# A letter that the font lacks is drawn as a box. The sentence below has it right.
_MISSING_LETTER = "Glyph .* missing|Matplotlib currently does not support"


class Session:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.file, self.keywords = study.source.file, dict(study.source.keywords)
        self.failure = ""  # why the file that was asked for last could not be read
        self.steps: dict[int, Step] = {}
        # JupyterLab may deliver a widget's message on another thread while a cell is running.
        self.lock = threading.RLock()

    def read(self, file: File, keywords: dict[str, Any]) -> None:
        old, self.file, self.keywords = self.study, file, keywords
        self.failure = "Reading was interrupted."
        try:
            self.study = Study.of(file, keywords, split=old.split)
        except (ValueError, OSError) as error:
            self.failure = str(error)
            return
        self.failure = ""
        self.study.inherit(old)

    @contextmanager
    def changing(self, first: int) -> Iterator[None]:
        """Blank the later steps before a change, so that none shows an old result meanwhile."""
        with self.lock:
            affected = [self.steps[number] for number in sorted(self.steps) if number >= first]
            for step in affected:
                if step.number > first:
                    step.show([html.paragraph("Waiting for the step above…")])
            try:
                yield
            finally:
                for step in affected:
                    step.refresh()

    def retire(self) -> None:
        with self.lock:
            while self.steps:
                self.steps.popitem()[1].retire()


class Step:
    """One lasting box of widgets, however often its cell is run."""

    number: int
    title: str
    offers = ""  # its controls, in words, for a reader with no kernel

    def __init__(self, session: Session) -> None:
        self.session = session
        self._style = widgets.HTML(html.CSS, layout={"display": "none"})
        self._bar = widgets.FloatProgress(min=0, max=1)
        self._doing = widgets.Label()
        self._progress = widgets.HBox([self._bar, self._doing], layout={"display": "none"})
        self.box = widgets.VBox()
        self.box.add_class("lfd-own")
        self._texts: list[Any] = []
        self._lives: dict[Figure, Any] = {}
        self._stand_in = StandIn()
        self._stills: dict[Figure, str] | None = None  # once it has been shown in a cell
        self._syncing = False
        self.build()

    @property
    def study(self) -> Study:
        if self.session.failure:
            raise ValueError("No table is loaded. Step 1 says why.")
        return self.session.study

    def build(self) -> None:
        """Make the controls."""

    def work(self) -> None:
        """What takes too long to be done after every click."""

    def content(self) -> Iterator[Part]:
        raise NotImplementedError

    def retire(self) -> None:
        """Leave only a note. Open widgets, and IPython's `Out`, would keep the table for good."""
        self.show([html.paragraph("A new project was started. Run this cell again.")])
        box, note, hider = self.box, self._texts[0], self._stand_in.hider
        box.children = [hider, note]
        for value in vars(self).values():
            _close(value, but=(box, note, hider))
        vars(self).clear()
        self.box = box

    def parts(self) -> list[Part]:
        parts: list[Part] = []
        self._syncing = True
        try:
            for part in self.content():
                parts.append(part)
        except Exception as error:  # raised here, it would vanish into the browser's log
            parts.append(failure(error))
        finally:
            self._syncing = False
        return parts

    def refresh(self) -> None:
        self.show(self.parts())

    def show(self, parts: Sequence[Part]) -> None:
        old, self._lives = self._lives, {}
        children, used = [self._style, self._stand_in.hider], 0
        for part in parts:
            if isinstance(part, Figure):
                with no_warnings(_MISSING_LETTER):
                    self._lives[part] = old.pop(part) if part in old else part.widget()
                children.append(self._lives[part])
            elif isinstance(part, str):
                # Reused, so that the controls between them stay on the page and keep the focus.
                if used == len(self._texts):
                    self._texts.append(widgets.HTML().add_class("lfd-text"))
                self._texts[used].value = part
                children.append(self._texts[used])
                used += 1
            else:
                children.append(part)
        self.box.children = [*children, self._progress]
        for text in self._texts[used:]:
            text.value = ""
        for live in old.values():
            live.close()
        if self._stills is not None:
            self._keep(parts, update=True)

    def _keep(self, parts: Sequence[Part], update: bool) -> None:
        """What a saved or exported notebook shows of this step."""
        old = self._stills or {}
        with no_warnings(_MISSING_LETTER):
            self._stills = {p: old.get(p) or html.still(p) for p in parts if isinstance(p, Figure)}
        page = "".join(p if isinstance(p, str) else self._stills.get(p, "") for p in parts)
        kept = {"text/html": self._stand_in.html(page), "text/plain": repr(self)}
        display(kept, raw=True, display_id=self._stand_in.name, update=update)

    def on_change(self, widget: Any, action: Callable[[Any], None], trait: str = "value") -> None:
        def changed(change: Any) -> None:
            with self.session.lock:
                if not self._syncing:
                    self.act(lambda: action(change.new))

        widget.observe(changed, trait)

    def on_click(self, button: Any, action: Callable[[], None]) -> None:
        button.on_click(lambda _: self.act(action))

    def act(self, action: Callable[[], None]) -> None:
        try:
            with self.session.changing(self.number):
                action()
        except Exception as error:
            self.show([*self.parts(), failure(error)])
        finally:
            self._progress.layout.display = "none"

    def progress(self, share: float, doing: str) -> None:
        self._bar.value, self._doing.value = share, doing
        self._progress.layout.display = None

    def __repr__(self) -> str:
        return f"<step {self.number}: {self.title}. Run the notebook to see it.>"

    def _ipython_display_(self) -> None:
        if not hasattr(self, "session"):  # retired
            display(self.box)
            return
        self._stand_in.show_live(self.box)
        self._keep([], update=False)
        self.run()

    def run(self) -> None:
        with self.session.lock:
            self.refresh()
            try:
                self.work()
            except ValueError as error:
                if failure(error) not in (parts := self.parts()):
                    self.show([*parts, failure(error)])
            finally:
                self._progress.layout.display = "none"

    def still(self) -> None:
        """Show the step as plain HTML and pictures, for a notebook that is read and not run."""
        self.work()
        for part in self.parts():
            if isinstance(part, Figure):
                part.still()
            elif isinstance(part, str) and part:
                display({"text/html": part}, raw=True)
        if self.offers:
            display({"text/html": controls_note(self.offers)}, raw=True)


def failure(error: Exception) -> str:
    kind = "" if isinstance(error, ValueError) else f"{type(error).__name__}: "
    return html.alert(html.paragraph(f"{kind}{error}"))


def row(*controls: Any) -> Any:
    return widgets.HBox(controls, layout={"flex_flow": "row wrap", "grid_gap": "0 14px"})


def menu(label: str, options: Any = (), width: str = "auto") -> Any:
    return widgets.Dropdown(
        description=label, options=options, style=LABELLED, layout={"width": width}
    )


def offer(widget: Any, options: Sequence[Any], value: Any) -> None:
    """New options reset the selection, so they are sent only if they differ."""
    if tuple(widget.options) != tuple(options):
        widget.options = tuple(options)
    widget.value = value


def _close(thing: Any, but: tuple[Any, ...]) -> None:
    if isinstance(thing, list | tuple):
        for part in thing:
            _close(part, but)
    elif isinstance(thing, widgets.Widget) and thing not in but:
        _close([getattr(thing, name, None) for name in ("children", "layout", "style")], but)
        thing.close()
