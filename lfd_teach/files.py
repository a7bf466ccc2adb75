"""What the commands share in handling files. It imports nothing heavy, since `lab` uses it."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

from lfd_teach.errors import Refusal

if TYPE_CHECKING:
    from nbformat import NotebookNode


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write(path: Path, content: bytes) -> None:
    """All at once, so that an interruption leaves no half of a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def read_notebook(path: Path) -> "NotebookNode":
    import nbformat

    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), 4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise Refusal(f"{path} is not a readable notebook: {error}") from None


def assignments_in(folder: Path) -> dict[str, Path]:
    """Return each NAME/NAME.ipynb by its name, as nbgrader lays them out."""
    return {p.stem: p for p in sorted(folder.glob("*/*.ipynb")) if p.stem == p.parent.name}


def is_hidden_or_outside(name: str) -> bool:
    return bool(Path(name).anchor) or any(part.startswith(".") for part in Path(name).parts)
