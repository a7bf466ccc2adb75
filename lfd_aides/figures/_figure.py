"""A figure and a question, and each way of showing them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from lfd_aides.figures._canvas import Frame
from lfd_aides.figures._description import Description, State
from lfd_aides.figures._pictures import pictures
from lfd_aides.figures._question import Prediction
from lfd_aides.figures._saving import save
from lfd_aides.figures._spec import frame_of, spec_of


class Question(Prediction):
    """A prediction to commit to, with two to four lettered answers.

    Each of `answers` is a pair of plain texts: the answer, and why it is right or why it tempts.
    `right` is a letter. `settled_at` gives the values of a figure's controls that show the result,
    or the name of one of its presets. `shows` may list the figure's sentences at its opening and
    there. If an edit then changes what the figure says, there is no verdict.

    End a cell with `figure.ask(question)`, or with a question that needs no figure.
    """

    def spec(self) -> dict[str, Any]:
        """Return the question as plain data for web/figure.js."""
        return spec_of(self)

    def still(self) -> None:
        """Show the question with its answer folded, for a notebook that is read and not run."""
        from lfd_aides.figures._stored import show_question

        show_question(self)

    def __repr__(self) -> str:
        return f"<question: {self.text}>"

    def _ipython_display_(self) -> None:
        from lfd_aides.figures._showing import show

        show(self)


class Figure(Description):
    """Controls, panels, and a function that draws one setting and says it in a sentence.

    `draw(*axes, **values)` adds artists to the panels and returns the sentence, as plain text.
    The artists are removed once they are painted, so no picture depends on an earlier one.
    `draw` must change nothing else about the axes, and must give the same result every time.

    The first control is the main one. `presets` names each setting that the lesson's text asks
    for, by the values that differ from the defaults, so that the static site keeps it.

    `Points` and a `Sketch` are controls that are dragged in the picture, and `handles` move sliders
    from there. `settled(**values)` says whether a setting answers the figure's question, where
    reaching one place is not the test.

    End a cell with a figure to show it.
    """

    def ask(self, question: Question) -> "Figure":
        """The same figure under a question. The verdict shows at the question's own setting."""
        return replace(self, question=question)

    def render(
        self,
        values: Mapping[str, Any] | None = None,
        size: tuple[int, int] | None = None,
        density: float = 1,
    ) -> Frame:
        """One setting with no widgets: `.image` is a Pillow image, and `.sentence` reads it.

        A number goes to the nearest stop, so a program outlives a change in a slider's stops.
        """
        return pictures.frame(self, self.nearest_state(values or {}), size or self.size, density)

    def frame(self, state: State) -> dict[str, Any]:
        """Return one state for web/figure.js: its SVG layer, its sentence, and if it answers."""
        return frame_of(self, state)

    def spec(self, stops: Sequence[Sequence[int]] | None = None) -> dict[str, Any]:
        """Return the figure as plain data for web/figure.js, with all or some of the stops."""
        return spec_of(self, stops)

    def save(self, path: str | PathLike[str], **values: Any) -> Path:
        """Write one setting as .png, .svg or .pdf. Another file of that name moves to replaced/."""
        return save(self, self.state(values), Path(path).expanduser())

    def still(self) -> None:
        """Show the opening picture and its sentence, for a notebook that is read and not run."""
        from lfd_aides.figures._stored import show_figure

        show_figure(self)

    def __repr__(self) -> str:
        return f"<figure: {self.title}>"

    def _ipython_display_(self) -> None:
        from lfd_aides.figures._showing import show

        show(self)
