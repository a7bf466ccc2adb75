"""Runs inside a lesson's kernel: writes a figure's pictures, and shows what the page needs."""

from pathlib import Path

from IPython.display import display

from lfd_aides.figures import Figure
from lfd_teach.site.plan import describe, plan, states

FIGURE = "application/vnd.lfd-aides.figure+json"
DENSITY = 1.5


def publish(figure: Figure, folder: str) -> None:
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
