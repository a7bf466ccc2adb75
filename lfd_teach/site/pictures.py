"""Runs inside a lesson's kernel: writes a figure's pictures, and shows what the page needs."""

from pathlib import Path
from typing import Any

from IPython.display import display

from lfd_aides.figures import Figure, Question
from lfd_teach.site.plan import State, can_be_dragged, plan

FIGURE = "application/vnd.lfd-aides.figure+json"
QUESTION = "application/vnd.lfd-aides.question+json"
_NOTE = (
    "Here are the settings that the text names. In the notebook you can also drag in the picture."
)


def publish(shown: Figure | Question, folder: str) -> None:
    if isinstance(shown, Figure):
        display({FIGURE: _figure(shown, Path(folder))}, raw=True)
    else:
        display({QUESTION: shown.spec()}, raw=True)


def _figure(figure: Figure, folder: Path) -> dict[str, Any]:
    """Return the figure's spec with its `frames`, whose pictures are written to a new folder."""
    folder.mkdir(parents=True, exist_ok=True)
    (own := folder / str(len(list(folder.iterdir())) + 1)).mkdir()
    states = plan(figure)
    stops = [sorted({s[n] for s in states if isinstance(s[n], int)}) for n in range(len(states[0]))]
    spec: dict[str, Any] = figure.spec(stops) | {"number": own.name, "frames": []}
    (own / "background.svg").write_text(spec.pop("background"), encoding="utf-8")
    for number, state in enumerate(states):
        frame = figure.frame(state)
        (own / f"{number}.svg").write_text(frame.pop("svg"), encoding="utf-8")
        spec["frames"].append(frame | {"state": figure.as_json(state)})
    for control in (control for control in spec["controls"] if "panel" in control):
        control |= {"most": None, "stride": 1 / 6}  # a key goes on to the next place of the grid
        if not can_be_dragged(figure):
            del control["panel"]
    if figure.grabbed and not can_be_dragged(figure):
        spec |= {"handles": [], "note": _NOTE}
    named = {"opening": figure.state(), "answer": figure.settled_state}
    named |= {name: figure.state(values) for name, values in figure.presets.items()}
    spec["stills"] = {
        name: {"name": name, "number": states.index(state), "label": _describe(figure, state)}
        for name, state in named.items()
    }
    return spec


def _describe(figure: Figure, state: State) -> str:
    """Return the setting of the main control, and of each other that is not as it starts."""
    return "; ".join(
        f"{control.label}: {control.texts[stop]}"
        for n, (control, stop) in enumerate(zip(figure.controls, state, strict=True))
        if control not in figure.grabbed and (n == 0 or stop != figure.state()[n])
    )
