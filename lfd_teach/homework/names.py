"""What a file's place in a download says of who handed it in, and when."""

import re
import statistics
import unicodedata
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath

from dateutil import parser

from lfd_teach.homework.records import Upload

_CANVAS = re.compile(r"(.+?)([_-]late)?_([1-9]\d*)_(?:([1-9]\d*)_.+|(?:text|link)\.html)", re.I)
_CANVAS_ANONYMOUS = re.compile(r"(late_)?(anon_[a-z\d]{5})_(\d+)_.+", re.I)
_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_", re.I)
_COPY = re.compile(r"( ?\(\d\)| - copy| copy|-copy\d)+$", re.I)
_YEAR, _MONTH, _DAY = r"20[2-9]\d", r"(?:0?[1-9]|1[0-2])", r"(?:0?[1-9]|[12]\d|3[01])"
_DATE = re.compile(
    rf"(?<![^\W_])(?:{_YEAR}[-_.]{_MONTH}[-_.]{_DAY}|{_DAY}[-_.]{_DAY}[-_.]{_YEAR}"
    rf"|(?<=[-_ ]){_YEAR}[01]\d[0-3]\d(?=[-_]\d{{4}})|[A-Za-z]{{3,9}} {_DAY}, {_YEAR})(?!\d)"
)
_CLOCK = re.compile(r"[-_ T](\d\d?)[-_.:]?([0-5]\d)(?:[-_.:]?([0-5]\d))?( [AP]M)?(?!\d)")
_ANYONES = re.compile(
    r"answers?|assignment|completed?|copy|correct(ed)?|docs?|download|files?|final|fixed|homework"
    r"|hw|late|latest|my|new|notebook|of|old|redo|resubmi\w+|revised|solutions?|submissions?|untitled"
    r"|updated?|v|version|work"
)
_SAME_MOMENT = 30  # seconds


def words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", "".join(letters).casefold())


def squashed(text: str) -> str:
    return "".join(words(text))


def is_personal(name: str, assignment: str) -> bool:
    """Not a name such as "hw1 final" or "submission_501", which any student's file could have."""
    own, common = (re.findall(r"\D+?(?=\d|\b)", " ".join(words(n))) for n in (name, assignment))
    own, common = ([part.strip() for part in parts if part.strip()] for parts in (own, common))
    is_number = not own and bool(words(name))
    return is_number or any(part not in common and not _ANYONES.fullmatch(part) for part in own)


def read_names(uploads: list[Upload], assignment: str) -> None:
    """Fill in all that each path says, and whether each time can be believed."""
    for upload in uploads:
        _read_moodle(upload)
    _read_canvas([upload for upload in uploads if not upload.system], assignment)
    others = [upload for upload in uploads if not upload.system]
    _name_by_place(others, assignment)
    _doubt_shared_times(uploads)
    for upload in others:
        _read_date(upload)


def _read_moodle(upload: Upload) -> None:
    if moodle := next(filter(None, map(_MOODLE.match, _parts(upload))), None):
        upload.system, upload.name, upload.lms_id = "moodle", moodle[1], f"Participant {moodle[2]}"


def _read_canvas(uploads: list[Upload], assignment: str) -> None:
    """Students put numbers in names too, so a name must also lie where Canvas would put it."""
    folders = defaultdict(list)
    for upload in uploads:
        folders[_parts(upload)[:-1]].append(upload)
    for folder, inside in folders.items():
        found = [(u, m) for u in inside if (m := _canvas_name(_parts(u)[-1], assignment))]
        is_a_download = len(folders) == 1 or not folder or "submissions" in folder[-1].lower()
        for upload, match in found if is_a_download or len({m[3] for _, m in found}) > 1 else []:
            upload.system, upload.dated = "canvas", False
            if match.re is _CANVAS_ANONYMOUS:
                upload.name, upload.late, upload.attachment = (
                    match[2],
                    bool(match[1]),
                    int(match[3]),
                )
            else:
                upload.name, upload.late, upload.lms_id = match[1], bool(match[2]), match[3]
                upload.attachment = int(match[4] or 0)


def _canvas_name(name: str, assignment: str) -> re.Match[str] | None:
    if anonymous := _CANVAS_ANONYMOUS.fullmatch(name):
        return anonymous
    match, date = _CANVAS.fullmatch(name), _DATE.search(name)
    is_blackboards = date and name[: date.start()].endswith("_attempt_")
    if not match or is_blackboards or (date and date.start() <= match.start(3)):
        return None
    return match if is_personal(match[1], assignment) else None


def _name_by_place(uploads: list[Upload], assignment: str, depth: int = 0) -> None:
    """A file is named after its student, unless it lies in a folder of that student's own."""
    folders = defaultdict(list)
    for upload in uploads:
        if len(_parts(upload)) > depth + 1:
            folders[_parts(upload)[depth]].append(upload)
        else:
            upload.name = _stem(_parts(upload)[-1])
    for folder, inside in folders.items():
        below = {_parts(upload)[depth + 1] for upload in inside}
        files = (_parts(upload)[-1] for upload in inside if len(_parts(upload)) == depth + 2)
        names_nobody = any(not is_personal(_stem(file), assignment) for file in files)
        wraps_all = len(inside) == len(uploads) and not names_nobody
        # As in a folder for each section of the class.
        holds_several = len(below) > 1 and len({u.typed_id.casefold() for u in inside} - {""}) > 1
        if wraps_all or holds_several or folder.lower() == assignment.lower():
            _name_by_place(inside, assignment, depth + 1)
        else:
            for upload in inside:
                upload.name = folder.strip()


def _stem(name: str) -> str:
    """ "alice (2).ipynb.txt" is alice's."""
    stem, *rest = re.split(r"(?i)\.ipynb", name)
    stem = stem if rest else PurePosixPath(name).stem
    return (_COPY.sub("", stem) or stem).strip()


def _doubt_shared_times(uploads: list[Upload]) -> None:
    """A class does not hand in within one minute: that is when the files were zipped or copied."""
    middle = statistics.median_low(upload.time for upload in uploads)
    together = [upload for upload in uploads if abs(upload.time - middle) <= _SAME_MOMENT]
    some, everyone = ({(u.name, u.lms_id) for u in group} for group in (together, uploads))
    if len(some) > max(1, len(everyone) / 2):
        for upload in together:
            upload.dated = False


def _read_date(upload: Upload) -> None:
    """Course systems name each attempt by its student, and then its date and time."""
    name = upload.name
    if date := _DATE.search(name):
        upload.name = name[: date.start()].strip(" _-") or name
        if clock := _CLOCK.match(name, date.end()):
            hour, minute, second, noon = clock.groups("")
            with suppress(ValueError, OverflowError):
                text = f"{date[0].replace('_', '-')} {hour}:{minute}:{second or '00'}{noon}"
                moment: datetime = parser.parse(text)
                upload.time, upload.dated = moment.timestamp(), True


def _parts(upload: Upload) -> tuple[str, ...]:
    return PurePosixPath(unicodedata.normalize("NFC", upload.file)).parts
