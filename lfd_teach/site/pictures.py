"""Runs inside a lesson's kernel: writes a figure's pictures, and shows what the page needs."""

from pathlib import Path

from IPython.display import display

from lfd_aides.figures import Figure, Question
from lfd_teach.site.plan import describe, plan, states

FIGURE = "application/vnd.lfd-aides.figure+json"
QUESTION = "application/vnd.lfd-aides.question+json"
DENSITY = 1.5


def publish(shown: Figure | Question, folder: str) -> None:
    if question := shown.question if isinstance(shown, Figure) else shown:
        description = {
            "prompt": question.prompt,
            "options": question.options,
            "reminders": {letter: question.reminder(letter) for letter in question.options},
            "verdicts": {letter: question.verdict(letter) for letter in ["", *question.options]},
        }
        display({QUESTION: description}, raw=True)
    if isinstance(shown, Figure):
        _publish_figure(shown, folder)


def _publish_figure(figure: Figure, folder: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    own = Path(folder, str(len(list(Path(folder).iterdir())) + 1))
    own.mkdir()
    controls = plan(figure)
    sentences = []
    for number, state in enumerate(kept := states(controls)):
        frame = figure.render(figure.values(state), density=DENSITY)
        (own / f"{number}.webp").write_bytes(frame.encode("webp"))
        sentences.append(frame.sentence)
    description = {
        "title": figure.title,
        "number": own.name,
        "size": figure.size,
        "panels": len(figure.panels),
        "default": kept.index(figure.state()),
        "sentences": sentences,
        "asked": bool(figure.question),
        "settled": kept.index(figure.settled_state),
        "settling": [number for number, state in enumerate(kept) if figure.settles(state)],
        "controls": [
            {
                "kind": control.kind,
                "label": control.label,
                "texts": control.texts,
                "values": [describe(figure, option) for option in control.options],
                "default": control.default,
            }
            for control in controls
        ],
    }
    display({FIGURE: description}, raw=True)
