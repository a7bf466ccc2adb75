"""A prediction with lettered answers, and what is said of each once the result is in."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from lfd_aides._text import as_html

LETTERS = "ABCD"
_NUMBER = re.compile(r"([−-]?\d[\d,]*(?:\.\d+)?)")


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    text: str
    answers: Sequence[Sequence[str]]
    right: str
    settled_at: Mapping[str, Any] | str = field(default_factory=dict)
    shows: Sequence[str] = ()

    def __post_init__(self) -> None:
        pairs = all(not isinstance(pair, str) and len(pair) == 2 for pair in self.answers)
        if not pairs or not 2 <= len(self.answers) <= len(LETTERS):
            raise ValueError(
                "List two to four answers, each as (the answer, why one might say so)."
            )
        if self.right not in self.options:
            raise ValueError(f"Give the right answer's letter, one of {list(self.options)}.")

    @classmethod
    def read(cls, path: str | PathLike[str]) -> dict[str, Any]:
        """Return the questions of a TOML file by name, so that no answer stands in a notebook."""
        tables = tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
        return {name: cls(**table) for name, table in tables.items()}

    @property
    def options(self) -> dict[str, str]:
        """Each answer as HTML, by its letter."""
        return {LETTERS[n]: as_html(answer) for n, (answer, _) in enumerate(self.answers)}

    @property
    def prompt(self) -> str:
        return f"<p><b>Predict.</b> {as_html(self.text)}</p>"

    def is_about(self, sentences: Sequence[str]) -> bool:
        """Return whether those are the sentences in `shows`, give or take some rounding."""
        then, now = (_NUMBER.split(" ".join(said)) for said in (self.shows or sentences, sentences))
        return then[::2] == now[::2] and all(map(_are_near, then[1::2], now[1::2]))

    def verdict(self, guess: str = "") -> str:
        """Return HTML: the guess and why it tempts, the right answer, and the others folded."""

        def explained(letter: str, heading: str) -> str:
            why = as_html(self.answers[LETTERS.index(letter)][1])
            return f"<p><b>{heading}</b> <i>{self.options[letter]}</i> {why}</p>"

        if guess == self.right:
            said = explained(guess, f"Your guess, {guess}, is right.")
        else:
            said = explained(guess, f"You guessed {guess}.") if guess else ""
            said += explained(self.right, f"The answer is {self.right}.")
        others = [explained(n, f"{n}.") for n in self.options if n not in (guess, self.right)]
        if others:
            said += f"<details><summary>Why the others tempt</summary>{''.join(others)}</details>"
        return said


def _are_near(first: str, second: str) -> bool:
    a, b = (float(text.replace(",", "").replace("−", "-")) for text in (first, second))
    last_digit = 10 ** -len(first.partition(".")[2])
    return abs(a - b) <= max(1.01 * last_digit, 0.02 * abs(a))
