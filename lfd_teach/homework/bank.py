"""The questions of a folder of masters, and a new master made of any of them."""

import copy
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lfd_teach.errors import Refusal
from lfd_teach.files import assignments_in, is_hidden_or_outside, read_notebook, write
from lfd_teach.homework.cells import Cell, cell_from
from lfd_teach.homework.masters import (
    Question,
    add_hand_in,
    add_up_points,
    answer_name,
    points_of,
    questions_of,
    role,
    vary,
)

_ID = re.compile(r"^STUDENT_ID *[:=].*", re.M)
_ONLY_IMPORTS = re.compile(r"(?:(?:import |from |#).*\n|\n)*")
_TITLE_AND_TOTAL = re.compile(r"\A# .*|\*\*[^*\n]*\d points?\.?\*\*")
_RUN_AGAIN = (
    "Some questions use the same names. Whenever you go back to a question, first run its cells "
    "again from its heading."
)


def list_questions(sources: Path) -> None:
    for name, path in _masters(sources).items():
        questions = questions_of(read_notebook(path))
        for q in questions:
            marked = sum(role(c).get("solution", False) and points_of([c]) > 0 for c in q.cells)
            points = f"{points_of(q.cells):3g} point{' ' if points_of(q.cells) == 1 else 's'}"
            cost = f"{q.minutes or '?':>3} min {points} {marked} to mark"
            about = "".join(f" | {part}" for part in (q.topic, q.needs) if part)
            print(f"{f'{name}:{q.number}':11}{cost}  {q.title}{about}")
        if not questions:
            print(f"{name} has no question: no heading that starts `## ` has points under it.")


def new(sources: Path, target: Path, questions: list[str], variant: str | None) -> None:
    if (
        not re.fullmatch(r"[A-Za-z0-9][\w-]{0,49}", target.stem)
        or target.stem != target.parent.name
    ):
        raise Refusal("Name an assignment with up to 50 letters, digits and dashes.")
    if target.exists():
        raise Refusal(f"{target} is already there. Choose another name.")
    paths, named = _masters(sources), {question.rpartition(":")[0] for question in questions}
    if unknown := [question for question in questions if question.rpartition(":")[0] not in paths]:
        raise Refusal(
            f"There is no question {unknown[0]}. Write MASTER:NUMBER, where MASTER is one of "
            f"{', '.join(paths)}."
        )
    paper = compose(target.stem, {name: read_notebook(paths[name]) for name in named}, questions)
    settings = ["new data", *vary(paper, variant)] if variant else []
    for name, content in _data_files([target.parent, *(paths[n].parent for n in named)]).items():
        write(target.parent / name, content)
    write(target, nbformat.writes(paper).encode())
    print(f"Made {target}", paper.cells[0].source.split("**")[1].rstrip("."), *settings, sep=", ")


def compose(title: str, masters: dict[str, NotebookNode], wanted: list[str]) -> NotebookNode:
    """A master with these questions, each named as in "hw1:2", and numbered anew from 1."""
    chosen = _choose(masters, wanted)
    top = _shared_code(chosen)
    cells = []
    run: list[Question] = []  # the latest questions, while they are one master's in its own order
    for number, (name, question) in enumerate(zip(wanted, chosen, strict=True), start=1):
        master = name.rpartition(":")[0]
        earlier = [q for q in questions_of(masters[master]) if q.number < question.number]
        run = run if run and run[-1] in earlier else []
        _refuse_loose_ends(name, question, run, earlier)
        # A set-up is repeated, since another question may have changed what it sets.
        has_run = [cell.source for cell in top + (_set_up(run[-1]) if run else [])]
        set_up = [cell for cell in _set_up(question) if cell.source not in has_run]
        heading, *rest = copy.deepcopy(question.cells)
        body = "".join(heading.source.partition("\n")[1:])
        heading.source = f"## {number}. {question.title or 'Question'} (0 points){body}"
        cells += [heading, *set_up, *rest]
        run.append(question)
    cells = [_head(title, chosen, cells), *top, *cells]
    _make_distinct(cells, re.sub(r"[^A-Za-z0-9]+", "-", title)[:50])
    metadata = masters[wanted[0].rpartition(":")[0]].metadata
    kept = {key: metadata[key] for key in ("kernelspec", "language_info") if key in metadata}
    paper = new_notebook(cells=cells, metadata=kept)
    add_hand_in(paper)
    add_up_points(paper)
    return paper


def _masters(sources: Path) -> dict[str, Path]:
    if not (found := assignments_in(sources)):
        raise Refusal(f"{sources} holds no master such as hw1/hw1.ipynb. Name a course folder.")
    return found


def _choose(masters: dict[str, NotebookNode], wanted: list[str]) -> list[Question]:
    chosen: list[Question] = []
    texts: list[list[str]] = []
    for name in wanted:
        master, _, number = name.rpartition(":")
        known = {str(question.number): question for question in questions_of(masters[master])}
        if number not in known:
            raise Refusal(
                f"There is no question {name}. {master} has {', '.join(known) or 'none'}."
            )
        heading, *rest = (cell.source for cell in known[number].cells)
        if (text := [known[number].title, heading.partition("\n")[2], *rest]) in texts:
            raise Refusal(f"{name} is the same question as {wanted[texts.index(text)]}.")
        chosen.append(known[number])
        texts.append(text)
    if not chosen:
        raise Refusal("Name at least one question, such as hw1:2.")
    return chosen


def _shared_code(chosen: list[Question]) -> list[NotebookNode]:
    """What goes at the top: the cell for the id, and the imports that all of the masters have."""
    ids = [line for q in chosen for cell in _code(q.before) for line in _ID.findall(cell.source)]
    shared = set.intersection(*({cell.source for cell in _set_up(q)} for q in chosen))
    imports = [c for c in _set_up(chosen[0]) if _ONLY_IMPORTS.fullmatch(f"{c.source}\n")]
    return [*map(new_code_cell, ids[:1]), *(cell for cell in imports if cell.source in shared)]


def _set_up(question: Question) -> list[NotebookNode]:
    """Copies of the code that its master runs first, less the line that sets the id."""
    cells = copy.deepcopy(_code(question.before))
    for cell in cells:
        cell.source = _ID.sub("", cell.source).strip()
    return [cell for cell in cells if cell.source]


def _refuse_loose_ends(
    name: str, q: Question, run: list[Question], earlier: list[Question]
) -> None:
    present = _defined([*q.before, *q.cells, *(cell for other in run for cell in other.cells)])
    missing = {used for cell in q.cells for used in cell_from(cell).uses} - present
    for other in reversed(earlier):
        if found := sorted(missing & _defined(other.cells)):
            raise Refusal(
                f"{name} uses `{found[0]}` from question {other.number} of its master. Put that "
                "question just before it, or give it a cell of its own that defines the name."
            )


def _head(title: str, chosen: list[Question], cells: list[NotebookNode]) -> NotebookNode:
    """The title, the totals, and once each paragraph that the masters open with."""
    minutes = [question.minutes or 0 for question in chosen]
    total = f"**About {sum(minutes)} minutes, 0 points.**" if all(minutes) else "**0 points.**"
    texts = [cell for q in chosen for cell in q.before if cell.cell_type == "markdown"]
    paragraphs = [f"# {title}", total, _RUN_AGAIN * _share_a_name(cells)]
    for cell in texts:
        paragraphs += map(str.strip, _TITLE_AND_TOTAL.sub("", cell.source).split("\n\n"))
    head = new_markdown_cell("\n\n".join(filter(None, dict.fromkeys(paragraphs))))
    if pictures := {k: v for cell in texts for k, v in cell.get("attachments", {}).items()}:
        head.attachments = pictures
    return head


def _share_a_name(cells: list[NotebookNode]) -> bool:
    """Whether two answers, or two different given statements, set a name that some cell reads."""
    given = [c for c in _code(cells) if not role(c).get("solution") and not points_of([c])]
    statements = {part.strip() for cell in given for part in re.split(r"\n(?=\w)", cell.source)}
    names = [*map(answer_name, cells), *(n for s in statements for n in Cell("code", s).defines)]
    return any(names.count(name) > 1 for cell in cells for name in cell_from(cell).uses)


def _make_distinct(cells: list[NotebookNode], prefix: str) -> None:
    """Give each cell an id and a grade id that no other has, and drop its outputs."""
    taken = {"hand_in", "hand_in_text"}
    for number, cell in enumerate(cells):
        name = role(cell).get("grade_id") or f"{prefix}-{number}"
        while name[-64:] in taken:
            name += f"-{number}"
        cell.id = name[-64:]
        taken.add(cell.id)
        if "grade_id" in role(cell):
            role(cell)["grade_id"] = name
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)


def _data_files(folders: list[Path]) -> dict[Path, bytes]:
    """What lies beside the masters, by its path from them."""
    files: dict[Path, bytes] = {}
    for folder in folders:
        for path in folder.rglob("*"):
            name = path.relative_to(folder)
            if not path.is_file() or path.suffix == ".ipynb" or is_hidden_or_outside(str(name)):
                continue
            if files.setdefault(name, path.read_bytes()) != path.read_bytes():
                raise Refusal(f"{path} differs from another file of that name. Rename one.")
    return files


def _code(cells: list[NotebookNode]) -> list[NotebookNode]:
    return [cell for cell in cells if cell.cell_type == "code"]


def _defined(cells: list[NotebookNode]) -> set[str]:
    return {name for cell in cells for name in cell_from(cell).defines}
