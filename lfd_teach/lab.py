"""Gives the user a copy of the notebooks, and opens JupyterLab on it."""

import itertools
import json
import os
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from http.client import HTTPException
from pathlib import Path
from urllib.parse import quote
from urllib.request import urlopen

from lfd_teach.files import digest, is_hidden_or_outside, write

# One line for each file that we wrote: its SHA-256 and its name.
_COPIED = ".lfd-aides-copied"
_SITE = ".lfd-aides-from"  # the address of the class's site, if the notebooks come from there
LECTURE = "lecture.ipynb"
# Our presenter, and our settings. They take effect for this run, and nothing is installed.
JUPYTER = Path(__file__).with_name("jupyter")
PRESENTER = JUPYTER / "labextensions" / "lfd-presenter"


def shipped_notebooks() -> list[Path]:
    package = Path(__file__).parent
    in_wheel, in_checkout = package / "_notebooks", package.parent / "notebooks"
    return sorted((in_wheel if in_wheel.is_dir() else in_checkout).glob("*.ipynb"))


def copy_notebooks(folder: Path) -> list[str]:
    """Add the missing ones and update those that are as we left them. Returns the edited ones."""
    shipped = {notebook.name: notebook.read_bytes() for notebook in shipped_notebooks()}
    digests = {name: digest(content) for name, content in shipped.items()}
    return _deliver(folder, digests, shipped.__getitem__)


def fetch_notebooks(folder: Path, url: str) -> None:
    """The same from a site. A new version of an edited file is put beside it."""

    def read(name: str) -> bytes:
        with urlopen(f"{url}/{quote(name)}", timeout=15) as response:
            return response.read()

    digests = json.loads(read("course.json"))["files"]
    _deliver(folder, digests, lambda name: read(f"notebooks/{name}"), beside=True)
    (folder / _SITE).write_text(url, encoding="utf-8")


def _deliver(
    folder: Path, digests: Mapping[str, str], read: Callable[[str], bytes], beside: bool = False
) -> list[str]:
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / _COPIED
    ours = set(record.read_text(encoding="utf-8").splitlines() if record.exists() else [])

    def is_free(name: str) -> bool:
        return not os.path.lexists(folder / name) or _line(folder, name) in ours

    def put(name: str, target: str) -> None:
        write(folder / target, read(name))
        ours.update([f"{digests[name]} {name}", _line(folder, target)])
        record.write_text("\n".join(sorted(ours)) + "\n", encoding="utf-8")

    edited = []
    for name, wanted in digests.items():
        if is_hidden_or_outside(name):
            raise ValueError(f"{name!r} is not a file that a course may hold")
        if (folder / name).exists() and _line(folder, name) == f"{wanted} {name}":
            continue
        if is_free(name):
            put(name, name)
            continue
        edited.append(name)
        if beside and f"{wanted} {name}" not in ours:
            stem = Path(name).stem
            names = (Path(name).with_stem(f"{stem} (update {n})") for n in itertools.count(1))
            put(name, target := next(filter(is_free, map(Path.as_posix, names))))
            print(f"Kept your {name}. Your instructor's new version is beside it: {target}")
    return edited


def lab(
    folder: Path, arguments: Sequence[str], url: str | None = None, lecture: bool = False
) -> None:
    if not url and (folder / _SITE).exists():
        url = (folder / _SITE).read_text(encoding="utf-8")
    if url:
        try:
            fetch_notebooks(folder, url)
        except (OSError, HTTPException, ValueError, KeyError) as error:
            if not (folder / _SITE).exists():
                raise OSError(f"Could not get a course from {url}: {error}") from None
            print(f"Could not look for updates at {url} ({error}). Opening what you have.")
    else:
        for name in copy_notebooks(folder):
            print(f"Kept your {name}. Rename or delete it to get a fresh copy.")
    if lecture:
        if not (folder / LECTURE).exists():
            raise OSError(f"The course in {folder} has no {LECTURE}. Name another folder.")
        arguments = [f"--LabApp.default_url=/lab/tree/{LECTURE}?present", *arguments]
    begin = "Page Down steps through the lecture" if lecture else "Begin with 00_start_here.ipynb"
    print(f"Your notebooks are in {folder.resolve()}. {begin}.", flush=True)
    os.chdir(folder)
    # So that the kernel is this Python, even if its environment was never activated.
    _put_first("PATH", Path(sys.executable).parent)
    _put_first("JUPYTER_PATH", JUPYTER)
    _put_first("JUPYTER_CONFIG_PATH", JUPYTER)
    if not Path("nbgrader_config.py").exists():
        _put_first("JUPYTER_CONFIG_PATH", JUPYTER / "outside_a_course")
    command = [sys.executable, "-m", "jupyterlab", *arguments]
    if os.name == "nt":
        raise SystemExit(subprocess.call(command))
    os.execv(sys.executable, command)  # so that Ctrl-C reaches JupyterLab alone


def _put_first(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))


def _line(folder: Path, name: str) -> str:
    return f"{digest((folder / name).read_bytes())} {name}"
