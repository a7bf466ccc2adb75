"""Reads the cells out of whatever a student handed in, trusting nothing about it."""

import ast
import json
import re
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from IPython.core.inputtransformer2 import TransformerManager

_MOST_CELLS = 1000
_ID_LINE = re.compile(
    r"""^STUDENT_ID\s*(?::\s*str\s*)?=\s*(?:(["'])(.*?)\1|(\w+)\s*(?:#|$)).*""", re.M
)
_ATTACHED = re.compile(
    r"""!\[[^][]*\]\(attachment:([^)\n]+)\)|<img [^<>]*src=["']attachment:([^"'<>]+)[^<>]*>"""
)
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp);base64,[\w+/=]+")
_MOST_PICTURED = 50_000_000  # characters in a cell, however often it shows one picture
_WRAPPER = re.compile(r"\A\s*%%(time|capture|prun)\b.*")  # what it wraps runs as usual
_NO_ID = ("", "your id here", "none")


class Ungradable(Exception):
    """The message is the reason that the instructor and the student see."""


@dataclass(eq=False)
class Cell:
    kind: str
    source: str
    id: str = ""
    grade_id: str = ""

    @cached_property
    def text(self) -> str:
        """The source, without the spacing that editors change."""
        return " ".join(self.source.split())

    @cached_property
    def defines(self) -> set[str]:
        names = set()
        for statement in self._tree.body:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                names.add(statement.name)
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                names |= {(alias.asname or alias.name).split(".")[0] for alias in statement.names}
            else:
                names |= _names(statement, ast.Store)
        return names

    @cached_property
    def uses(self) -> set[str]:
        local = {node.arg for node in ast.walk(self._tree) if isinstance(node, ast.arg)}
        return _names(self._tree, ast.Load) - _names(self._tree, ast.Store) - local

    @property
    def strings(self) -> set[str]:
        constants = (node.value for node in ast.walk(self._tree) if isinstance(node, ast.Constant))
        return {value for value in constants if isinstance(value, str)}

    @cached_property
    def _tree(self) -> ast.Module:
        try:
            with warnings.catch_warnings(action="ignore"):
                code = self.source if self.kind == "code" else ""
                return ast.parse(TransformerManager().transform_cell(_WRAPPER.sub("", code)))
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return ast.Module([], [])


def read_cells(content: bytes) -> list[Cell]:
    for start, kind in (b"%PDF", "a PDF"), (b"PK", "a zip or Office file"):
        if content.startswith(start):
            raise Ungradable(f"The file is {kind}, not a notebook.")
    if not content.strip():
        raise Ungradable("The file is empty.")
    try:
        cells = [cell_from(cell) for cell in json.loads(content)["cells"]]
    except (ValueError, RecursionError) as error:
        raise Ungradable(f"The file is not a notebook, or its JSON is broken: {error}.") from None
    except (KeyError, TypeError, AttributeError):
        raise Ungradable("The file is JSON, but it does not hold a notebook's cells.") from None
    if len(cells) > _MOST_CELLS:
        raise Ungradable(f"The notebook has more than {_MOST_CELLS} cells.")
    return cells


def cell_from(cell: dict[str, Any]) -> Cell:
    source = "".join(cell.get("source") or "").replace("\r\n", "\n")
    source = source.encode(errors="replace").decode()  # JSON allows half of a surrogate pair
    source = _with_pictures(source, cell.get("attachments") or {})
    metadata = cell.get("metadata") or {}
    grade_id = (metadata.get("nbgrader") or {}).get("grade_id", "")
    kind = "code" if cell["cell_type"] == "code" else "markdown"
    return Cell(kind, source, str(cell.get("id") or metadata.get("id", "")), str(grade_id))


def _with_pictures(source: str, attachments: dict[str, Any]) -> str:
    """A pasted picture is kept beside the text. Within it, it goes wherever the text goes."""
    room = _MOST_PICTURED

    def inline(link: re.Match[str]) -> str:
        nonlocal room
        name = link[1] or link[2]
        for kind, data in (attachments.get(name) or attachments.get(unquote(name)) or {}).items():
            address = f"data:{kind};base64,{''.join(''.join(data).split())}"
            if (room := room - len(address)) > 0 and _PICTURE.fullmatch(address):
                return f"![A pasted picture]({address})"
        return link[0]

    return _ATTACHED.sub(inline, source) if attachments else source


def typed_id(cells: list[Cell]) -> str:
    """The first id that the student gave to STUDENT_ID, or ""."""
    for cell in cells:
        for match in _ID_LINE.finditer(cell.source if cell.kind == "code" else ""):
            typed = (match[2] or match[3] or "").strip()
            if typed.casefold() not in _NO_ID:
                return typed
    return ""


def with_id(source: str, student_id: str) -> str:
    return _ID_LINE.sub(lambda _: f"STUDENT_ID = {student_id!r}", source)


def _names(tree: ast.AST, use: type) -> set[str]:
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, use)}
