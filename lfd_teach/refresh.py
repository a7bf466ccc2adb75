"""Rebuild notebooks from their plain-text sources, in a clone of the project.

    python run.py refresh            all lessons and homework masters
    python run.py refresh 01 hw1     those whose names start so
    python run.py refresh --pull 01  carry edits made in Jupyter back to the source

A lesson is run, and keeps each figure's default picture. A master keeps no outputs, and gets its
hand-in cell. A source in TOML is a title and a list of questions from the other masters.
"""

import argparse
import hashlib
import json
import re
import tomllib
from pathlib import Path
from typing import Any

import jupytext
import nbformat

from lfd_teach.execute import KERNEL, execute, figures_shown_by
from lfd_teach.homework.bank import compose
from lfd_teach.homework.masters import add_hand_in, is_hand_in, questions_of

ROOT = Path(__file__).parents[1]
STILL = figures_shown_by("lambda figure: figure.still()")


def pairs() -> dict[Path, Path]:
    """Each source, and the notebook that is built from it."""
    lessons = {
        source: ROOT / "notebooks" / f"{source.stem}.ipynb"
        for source in sorted(ROOT.glob("notebooks/src/*.md"))
    }
    masters = {
        source: ROOT / "assignments" / source.stem / f"{source.stem}.ipynb"
        for source in sorted(ROOT.glob("assignments/src/*"))
        if source.suffix in (".md", ".toml")
    }
    return lessons | masters


def read_source(source: Path) -> nbformat.NotebookNode:
    if source.suffix == ".toml":
        paper = tomllib.loads(source.read_text(encoding="utf-8"))
        names = {question.split(":")[0] for question in paper["questions"]}
        masters = {name: read_source(source.with_name(f"{name}.md")) for name in names}
        return compose(paper["title"], masters, paper["questions"])
    cells = jupytext.read(source, fmt="md:myst").cells
    is_lesson = source.parent.parent.name == "notebooks"
    for number, cell in enumerate(cells):
        cell.id = f"{source.stem.split('_')[0]}-{number}"
        if is_lesson:
            cell.metadata.setdefault("slideshow", {"slide_type": slide_type(cells, number)})
        elif "nbgrader" in cell.metadata:
            roles = {"grade": False, "solution": False, "task": False, "schema_version": 3}
            grading = roles | cell.metadata.nbgrader
            cell.metadata.nbgrader = {"locked": not grading["solution"]} | grading
            cell.id = grading["grade_id"]
    metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata=metadata)
    if questions_of(notebook):
        add_hand_in(notebook)
    return notebook


def slide_type(cells: list[nbformat.NotebookNode], number: int) -> str:
    """A heading opens a slide, other text, a figure or a question a step; code joins its text."""
    cell = cells[number]
    if cell.cell_type == "markdown":
        return "slide" if cell.source.startswith("#") else "subslide"
    return "subslide" if last_statement(cell.source).startswith("explore.") else "-"


def last_statement(code: str) -> str:
    return ["", *re.findall(r"^\w.*", code, re.M)][-1]


def contents(notebook: nbformat.NotebookNode) -> list[Any]:
    """What a pair must agree on: everything about the cells but their outputs."""
    return [
        [
            cell.cell_type,
            cell.source,
            [cell.metadata.get(key) for key in ("tags", "slideshow", "nbgrader")],
        ]
        for cell in notebook.cells
    ]


def fingerprint(notebook: nbformat.NotebookNode) -> str:
    return hashlib.sha256(json.dumps(contents(notebook), sort_keys=True).encode()).hexdigest()[:16]


def refresh(source: Path, target: Path) -> None:
    notebook = read_source(source)
    if target.exists():
        old = nbformat.read(target, 4)
        if fingerprint(old) not in (old.metadata.get("built_from"), fingerprint(notebook)):
            raise SystemExit(
                f"{target.name} was edited in Jupyter. Keep those edits with --pull, "
                "or delete the notebook to rebuild it from its source."
            )
    if target.parent.name == "notebooks":
        execute(notebook, STILL)
        code = (cell for cell in notebook.cells if cell.cell_type == "code")
        for count, cell in enumerate(code, start=1):
            for counted in (cell, *cell.outputs):
                if "execution_count" in counted:
                    counted.execution_count = count
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    notebook.metadata.built_from = fingerprint(notebook)
    target.parent.mkdir(exist_ok=True)
    nbformat.write(notebook, target)


def pull(source: Path, target: Path) -> None:
    notebook = nbformat.read(target, 4)
    built_from = notebook.metadata.get("built_from")
    if fingerprint(notebook) == built_from:
        return
    if source.suffix == ".toml":
        raise SystemExit(f"{target.name} is made of other masters' questions. Edit those instead.")
    if fingerprint(read_source(source)) not in (built_from, fingerprint(notebook)):
        raise SystemExit(f"Both {source.name} and {target.name} were edited. Merge them by hand.")
    notebook.cells = [
        cell for cell in notebook.cells if cell.source.strip() and not is_hand_in(cell)
    ]
    for number, cell in enumerate(notebook.cells):
        if cell.metadata.get("slideshow") == {"slide_type": slide_type(notebook.cells, number)}:
            del cell.metadata["slideshow"]
    notebook.metadata = nbformat.from_dict({"jupytext": {"notebook_metadata_filter": "-all"}})
    jupytext.write(notebook, source, fmt="md:myst")
    target.unlink()  # its cells are in the source now


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*")
    parser.add_argument("--pull", action="store_true")
    arguments = parser.parse_args()
    chosen = [
        pair for pair in pairs().items() if pair[0].stem.startswith(tuple(arguments.names) or "")
    ]
    if not chosen:
        parser.error(f"no source starts with {' or '.join(arguments.names)}")
    for source, target in chosen:
        if arguments.pull:
            pull(source, target)
        refresh(source, target)
        print(f"{target.relative_to(ROOT)}  {target.stat().st_size // 1000} kB")
