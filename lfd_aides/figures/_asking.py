"""A question as live widgets: one click commits a guess, and the result brings the verdict."""

import ipywidgets as widgets

from lfd_aides.figures._live import Box, Live
from lfd_aides.figures._question import Prediction

_CSS = """
.lfd-question .widget-html-content {font-size: 15px; line-height: 1.35}
.lfd-question .widget-html-content p {margin: 0.2em 0}
.lfd-answer {position: relative; align-items: center}
.lfd-answer button {position: static; flex: none; width: 2.6em; font-weight: bold; contain: none}
.lfd-answer button:enabled::after {content: ""; position: absolute; inset: 0; z-index: 1}
.lfd-answer button.mod-primary:disabled {opacity: 1}
.lfd-verdict .widget-html-content:not(:empty) {border-left: 4px solid #56B4E9; padding: 0 0.8em}
"""


class Asking(Box):
    def __init__(self, question: Prediction, live: Live | None = None) -> None:
        self.question, self.live, self.guess = question, live, ""
        self._settled = live is None
        self.buttons = {letter: widgets.Button(description=letter) for letter in question.options}
        rows = [
            widgets.HBox([self.buttons[letter], widgets.HTML(answer)]).add_class("lfd-answer")
            for letter, answer in question.options.items()
        ]
        self.skip = widgets.Button(description="Show the answer", layout={"width": "11em"})
        self.verdict = widgets.HTML().add_class("lfd-verdict")
        prompt = widgets.HTML(f"<style>{_CSS}</style>{question.prompt}")
        super().__init__([prompt, *rows, *([live] if live else []), self.verdict, self.skip])
        self.add_class("lfd-question")

        for button in self.buttons.values():
            button.on_click(self._commit)
        self.skip.on_click(lambda _: self._give_away())
        if live:
            live.observe(lambda _: self._refresh(), "state")

    def _commit(self, chosen: widgets.Button) -> None:
        if not self.guess:  # a second click can be on its way before the buttons are disabled
            self.guess, chosen.button_style = chosen.description, "primary"
            for button in self.buttons.values():
                button.disabled = True
            self._refresh()

    def _give_away(self) -> None:
        if self.live:
            self.live.move_to(self.live.figure.settled_state)
        self._settled = True
        self._refresh(asked=True)

    def _refresh(self, asked: bool = False) -> None:
        self._settled |= bool(self.live and self.live.figure.settles(self.live.state))
        if self._settled and (self.guess or asked):
            self.verdict.value = self.question.verdict(self.guess)
            self.skip.layout.display = "none"
        elif self.guess:
            self.verdict.value = self.question.reminder(self.guess)
