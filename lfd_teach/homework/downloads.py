"""Finds each student's files in a folder or a zip. A zip is read in place, never unpacked."""

import re
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PurePosixPath

from lfd_teach.errors import Refusal
from lfd_teach.homework.cells import Ungradable, read_cells, typed_id

LARGEST_ARCHIVE = 1_000_000_000  # bytes, packed or unpacked
LARGEST_FILE = 50_000_000
MOST_FILES = 20_000

_CANVAS = re.compile(r"(.+?)([_-]late)?_(\d+)_(\d+)_.+", re.I)
_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_", re.I)
_LITTER = ("__macosx", "thumbs.db", "desktop.ini", "timestamp.txt")


@dataclass
class File:
    path: PurePosixPath  # within the download
    time: float
    size: int
    open: Callable[[], bytes]
    name: str = ""  # the student's
    lms_id: str = ""
    upload: int = 0  # Canvas numbers uploads in order, and dates them all by the download
    late: bool = False

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in self.path.name.lower()

    def read(self) -> bytes:
        if self.size > LARGEST_FILE:
            raise Ungradable(f"The file is over the limit of {LARGEST_FILE // 10**6} MB.")
        try:
            return self.open()
        except (OSError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise Ungradable(f"The file cannot be read: {error}") from None


@contextmanager
def files_by_student(
    download: Path, assignment: str, ignore: Path | None = None
) -> Iterator[list[list[File]]]:
    """A list for each student: notebooks before other files, and then the newest first."""
    with _listing(download, ignore) as listed:
        files = [
            file
            for file in listed
            if not any(_is_litter(part) for part in file.path.parts) and file.path.name
        ]
        if not files:
            raise Refusal(f"{download} holds no files to grade.")
        _name_students([file for file in files if not _from_course_system(file)], assignment)
        students = defaultdict(list)
        for file in sorted(files, key=_recency, reverse=True):
            students[file.lms_id or file.name.casefold()].append(file)
        yield list(students.values())


def _is_litter(part: str) -> bool:
    return part.lower() in _LITTER or (part.startswith(".") and part != "..")


def _recency(file: File) -> tuple[bool, int, float, int, str]:
    # Between equal times, "hw1 (2)" is later than "hw1 (1)", and that is later than "hw1".
    return file.is_notebook, file.upload, file.time, len(file.path.name), file.path.name


@contextmanager
def _listing(download: Path, ignore: Path | None) -> Iterator[list[File]]:
    if download.is_dir():
        paths = [path for path in download.rglob("*") if path.is_file()]
        paths = [path for path in paths if not (ignore and path.samefile(ignore))]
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
            yield [_in_zip(archive, member) for member in members]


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


def _from_course_system(file: File) -> bool:
    """Fill in what Moodle or Canvas wrote into the file's name, if either did."""
    for part in file.path.parts:
        if moodle := _MOODLE.match(part):
            file.name, file.lms_id = _tidy(moodle[1]), f"Participant {moodle[2]}"
            return True
    if canvas := _CANVAS.fullmatch(file.path.name):
        file.name, file.late = _tidy(canvas[1]), bool(canvas[2])
        file.lms_id, file.upload = canvas[3], int(canvas[4])
    return bool(canvas)


def _name_students(files: list[File], assignment: str, depth: int = 0) -> None:
    """A file is named after its student, unless it lies in a folder of that student's own."""
    folders = defaultdict(list)
    for file in files:
        if len(file.path.parts) > depth + 1:
            folders[file.path.parts[depth]].append(file)
        else:
            file.name = _stem(file)
    for folder, inside in folders.items():
        below = {file.path.parts[depth + 1] for file in inside}
        named_as_given = any(part.lower().split(".")[0] == assignment.lower() for part in below)
        wraps_all = len(inside) == len(files) and not named_as_given
        if wraps_all or folder.lower() == assignment.lower() or _several_students(inside, below):
            _name_students(inside, assignment, depth + 1)
        else:
            for file in inside:
                file.name = _tidy(folder)


def _several_students(files: list[File], entries: set[str]) -> bool:
    """As in a folder for each section of the class."""
    ids = set()
    for file in files if len(entries) > 1 else []:
        with suppress(Ungradable):
            ids.add(typed_id(read_cells(file.read())).casefold())
    return len(ids - {""}) > 1


def _stem(file: File) -> str:
    """ "alice (2).ipynb.txt" is alice's."""
    stem = re.split(r"(?i)\.ipynb", file.path.name)[0] if file.is_notebook else file.path.stem
    return _tidy(re.sub(r"(?i)( ?\(\d\)| - copy| copy|-copy\d)+$", "", stem) or stem)


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip()
