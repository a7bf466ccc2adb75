"""Runs inside a lesson's kernel: writes a figure's pictures, and shows what the page needs."""

from pathlib import Path
from typing import Any

from IPython.display import display

from lfd_aides.figures import Choice, Figure, Handle, Question, Slider
from lfd_teach.site.plan import State, describe, plan, snaps, states

FIGURE = "application/vnd.lfd-aides.figure+json"
QUESTION = "application/vnd.lfd-aides.question+json"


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
        background, layer, sentence = figure.layers(**figure.values(state))
        (own / f"{number}.svg").write_text(layer, encoding="utf-8")
        sentences.append(sentence)
    (own / "background.svg").write_text(background, encoding="utf-8")

    def setting(state: State) -> dict[str, Any]:
        stops = {
            n: stop
            for n, (stop, control) in enumerate(zip(state, figure.controls, strict=True))
            if isinstance(control, Slider | Choice) and (n == 0 or stop != figure.state()[n])
        }
        return {"number": kept.index(state), "label": describe(figure, stops)}

    description = {
        "title": figure.title,
        "number": own.name,
        "size": figure.size,
        "panels": len(figure.panels),
        "sentences": sentences,
        "handle": _handle(figure, kept) if snaps(figure) else None,
        "more_in_notebook": bool(figure.grabbed) and not snaps(figure),
        "asked": bool(figure.question),
        "opening": setting(figure.state()),
        "result": setting(figure.settled_state),
        "presets": {name: setting(figure.state(values)) for name, values in figure.presets.items()},
        "settling": [number for number, state in enumerate(kept) if figure.settles(state)],
        "controls": [
            {
                "kind": control.kind,
                "label": control.label,
                "texts": control.texts,
                "values": control.values
                or [describe(figure, option) for option in control.options],
                "default": control.default,
            }
            for control in controls
        ],
    }
    display({FIGURE: description}, raw=True)


def _handle(figure: Figure, kept: list[State]) -> dict[str, Any]:
    """For each picture, the handle's place, and a number shared by those that a drag can reach."""
    (grip,) = figure.grabbed
    moved = grip.moves if isinstance(grip, Handle) else [grip.name]
    fixed = [n for n, control in enumerate(figure.controls) if control.name not in moved]
    families: dict[State, int] = {}
    spots = [
        [
            *(round(share, 4) for share in figure.grips(**figure.values(state))[0]["at"]),
            families.setdefault(tuple(state[n] for n in fixed), len(families)),
        ]
        for state in kept
    ]
    return {"label": grip.label, "panel": grip.panel, "spots": spots}
