"""Gives the user a copy of the notebooks, and opens JupyterLab on it."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

# One line for each notebook that we wrote: its SHA-256 and its name.
_COPIED = ".lfd-aides-copied"


def shipped_notebooks() -> list[Path]:
    package = Path(__file__).parent
    in_wheel, in_checkout = package / "_notebooks", package.parent / "notebooks"
    return sorted((in_wheel if in_wheel.is_dir() else in_checkout).glob("*.ipynb"))


def copy_notebooks(folder: Path) -> list[str]:
    """Add the missing ones and update those that are as we left them. Returns the edited ones."""
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / _COPIED
    ours = set(record.read_text(encoding="utf-8").splitlines() if record.exists() else [])
    edited = []
    for notebook in shipped_notebooks():
        copy, line = folder / notebook.name, _line(notebook)
        if not os.path.lexists(copy) or _line(copy) in ours - {line}:
            partial = folder / f".{notebook.name}.partial"
            partial.write_bytes(notebook.read_bytes())
            partial.replace(copy)
            ours.add(line)
        elif _line(copy) != line:
            edited.append(notebook.name)
    if ours:
        record.write_text("\n".join(sorted(ours)) + "\n", encoding="utf-8")
    return edited


def lab(folder: Path, arguments: Sequence[str]) -> None:
    for name in copy_notebooks(folder):
        print(f"Kept your {name}. Rename or delete it to get a fresh copy.")
    print(f"Your notebooks are in {folder.resolve()}. Begin with 00_start_here.ipynb.", flush=True)
    os.chdir(folder)
    # So that the kernel is this Python, even if its environment was never activated.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    command = [sys.executable, "-m", "jupyterlab", *arguments]
    if os.name == "nt":
        raise SystemExit(subprocess.call(command))
    os.execv(sys.executable, command)  # so that Ctrl-C reaches JupyterLab alone


def _line(notebook: Path) -> str:
    return f"{hashlib.sha256(notebook.read_bytes()).hexdigest()} {notebook.name}"
