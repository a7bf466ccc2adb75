"""Lists the files of a folder or a zip. A zip is read in place, never unpacked."""

import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from lfd_teach.errors import Refusal
from lfd_teach.homework.cells import Ungradable

LARGEST_ARCHIVE = 1_000_000_000  # bytes, packed or unpacked
LARGEST_FILE = 50_000_000
MOST_FILES = 20_000

_DOWNLOADING = 120  # seconds from the making of a zip to its arrival
_LITTER = ("__macosx", "thumbs.db", "desktop.ini", "timestamp.txt")


@dataclass
class File:
    path: PurePosixPath  # within the download
    time: float
    size: int
    open: Callable[[], bytes]
    dated: bool = True  # False if the time is only that of the download

    def read(self) -> bytes:
        if self.size > LARGEST_FILE:
            raise Ungradable(f"The file is over the limit of {LARGEST_FILE // 10**6} MB.")
        try:
            return self.open()
        except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise Ungradable(f"The file cannot be read: {error}") from None


@contextmanager
def files_in(download: Path) -> Iterator[list[File]]:
    with _listing(download) as listed:
        yield [f for f in listed if f.path.name and not any(map(_is_litter, f.path.parts))]


def _is_litter(part: str) -> bool:
    return part.lower() in _LITTER or (part.startswith(".") and part != "..")


@contextmanager
def _listing(download: Path) -> Iterator[list[File]]:
    if download.is_dir():
        paths = [path for path in download.rglob("*") if path.is_file()]
        yield [_on_disk(path, path.relative_to(download)) for path in paths]
    elif not download.exists():
        raise Refusal(f"{download} does not exist.")
    elif download.suffix.lower() == ".ipynb":
        yield [_on_disk(download, Path(download.name))]
    else:
        _require_small(download, download.stat().st_size, 0)
        try:
            archive = zipfile.ZipFile(download)
        except zipfile.BadZipFile:
            raise Refusal(f"{download} is neither a folder nor a whole zip file.") from None
        with archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            _require_small(download, sum(member.file_size for member in members), len(members))
            files, saved = [_in_zip(archive, m) for m in members], download.stat().st_mtime
            yield [replace(file, dated=abs(file.time - saved) > _DOWNLOADING) for file in files]


def _require_small(download: Path, size: int, count: int) -> None:
    if size > LARGEST_ARCHIVE or count > MOST_FILES:
        raise Refusal(
            f"{download} is over the limit of {LARGEST_ARCHIVE // 10**6:,} MB unpacked, or of "
            f"{MOST_FILES:,} files. If you trust it, unpack it and grade the folder."
        )


def _on_disk(path: Path, within: Path) -> File:
    def refuse_link() -> bytes:
        raise Ungradable("The file is a link to some other file.")

    status = path.stat()
    name = PurePosixPath(within.as_posix().encode(errors="replace").decode())
    return File(
        name, status.st_mtime, status.st_size, refuse_link if path.is_symlink() else path.read_bytes
    )


def _in_zip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File:
    def read() -> bytes:
        with archive.open(member) as file:
            return file.read(LARGEST_FILE)  # a bounded read, whatever size the zip declares

    parts = [part for part in re.split(r"[/\\]", member.filename) if part.strip(".")]
    time = 0.0
    with suppress(ValueError):
        time = datetime(*member.date_time).timestamp()
    return File(PurePosixPath(*parts), time, member.file_size, read)
