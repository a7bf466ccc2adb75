"""Puts a finished site into its folder, replacing only files that an earlier build wrote."""

from contextlib import suppress
from pathlib import Path

from lfd_teach.errors import Refusal
from lfd_teach.files import digest

# One line for each file that we wrote: its SHA-256 and its path.
_WRITTEN = ".lfd-aides-site"


def require_ours(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise Refusal(f"{folder} is a file. Name a new folder for the site.")
    names = {path.name for path in folder.glob("*")} - {".git"}
    if names and _WRITTEN not in names:
        raise Refusal(f"{folder} holds files that this command did not make. Name a new folder.")
    written = _written(folder)
    _require_untouched(folder, {_name(line) for line in written}, written)


def written_names(folder: Path) -> list[str]:
    """Of the files that an earlier build wrote, and that are still there."""
    return sorted(name for name in {*map(_name, _written(folder))} if (folder / name).exists())


def install(built: Path, folder: Path) -> None:
    new = {_line(built, path) for path in built.rglob("*") if path.is_file()}
    old = _written(folder)
    new_names, old_names = {*map(_name, new)}, {*map(_name, old)}
    _require_untouched(folder, new_names | old_names, old)
    folder.mkdir(parents=True, exist_ok=True)
    _record(folder, old | new)  # first, so that an interrupted build can be run again
    for name in new_names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (built / name).replace(folder / name)
    for name in old_names - new_names:
        (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            (folder / name).parent.rmdir()
    _record(folder, new)


def _require_untouched(folder: Path, names: set[str], written: set[str]) -> None:
    for path in (folder / name for name in sorted(names)):
        if not path.resolve().is_relative_to(folder.resolve()):
            raise Refusal(f"{path} leads out of {folder}. Name a new folder.")
        if path.exists() and _line(folder, path) not in written:
            raise Refusal(f"{path} has changes of yours. Move it away, or name a new folder.")


def _written(folder: Path) -> set[str]:
    record = folder / _WRITTEN
    return set(record.read_text(encoding="utf-8").splitlines() if record.exists() else [])


def _record(folder: Path, lines: set[str]) -> None:
    (folder / _WRITTEN).write_text("\n".join(sorted(lines)), encoding="utf-8")


def _line(folder: Path, path: Path) -> str:
    return f"{digest(path.read_bytes())} {path.relative_to(folder).as_posix()}"


def _name(line: str) -> str:
    return line.partition(" ")[2]
