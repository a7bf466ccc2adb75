"""What nbgrader's gradebook has no place for: COURSE/records/hw1/KEY.json, one to a student."""

import json
import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from lfd_teach.errors import Refusal
from lfd_teach.files import digest, write
from lfd_teach.homework.course import Assignment

FORMAT = 3


@dataclass(frozen=True)
class Mark:
    """What a marker made of one answer."""

    question: str
    answer: str  # a digest of it
    out_of: float
    comments: dict[str, str | None]  # by the cell that each stands under
    waits: bool  # for the marker, who has yet to give a score or to accept the tests'
    score: float | None = None
    extra: float | None = None
    time: float = field(default=0, compare=False)

    def describe(self) -> str:
        points = (
            f"{self.score:g} of {self.out_of:g}" if self.score is not None else "its tests' score"
        )
        comments = "".join(f" Comment: {comment}" for comment in self.comments.values() if comment)
        return f"It had {points}{f' and {self.extra:g} extra' if self.extra else ''}.{comments}"

    def rescaled(self, out_of: float) -> "Mark":
        """Return the same share of a question that now has other points."""
        if self.score is None or self.out_of in (0, out_of):
            return replace(self, out_of=out_of)
        return replace(self, out_of=out_of, score=round(self.score * out_of / self.out_of, 2))


@dataclass
class Upload:
    """One file that was handed in, as it was first seen."""

    file: str  # its path within the download
    name: str  # whose it is, going by that path
    time: float
    dated: bool = True  # False if the time is only that of the download
    system: str = ""  # "canvas" or "moodle", if the path is one of theirs
    lms_id: str = ""
    attachment: int = 0  # Canvas numbers uploads in order
    late: bool = False  # as the course system says
    digest: str = ""
    typed_id: str = ""
    problem: str = ""  # why it is not a notebook of this assignment
    run: int = 0  # counts the times that `grade` has found something new
    credited: str = ""  # whose it is by the instructor's word, whatever else it says
    group_id: str = ""  # the id whose data it is graded on, for a group or by `--as-typed`
    marks: list[Mark] = field(default_factory=list)

    def keep(self, mark: Mark) -> None:
        others = (m for m in self.marks if (m.question, m.answer) != (mark.question, mark.answer))
        self.marks = [*others, mark]

    def is_shared_with(self, other: "Upload") -> bool:
        return bool(self.credited and other.credited) and self.digest == other.digest


@dataclass
class Record:
    """One student. A file that has joined a record leaves it only by `credit`."""

    key: str  # the student's id in the gradebook, and the name of their folders
    uploads: list[Upload]
    submitted: str = ""  # the digest of the upload that was put in nbgrader's submitted folder
    graded_from: str = ""  # a digest of all that decided the grade; if that changes, grade again
    seeding_id: str = ""
    reason: str = ""  # why there is no grade
    lacking: list[str] = field(default_factory=list)  # modules that the grader did not have
    redefined: list[str] = field(default_factory=list)  # answers given again below their tests
    graded: str = ""  # the digest of the upload that nbgrader's form shows
    autograded: str = ""  # the digest of the notebook that we wrote for that form
    entered: list[Mark] | None = None  # as we left them in the gradebook. None before format 3.

    @property
    def shown(self) -> Upload:
        """The upload that nbgrader's form shows."""
        return next((u for u in self.uploads[::-1] if u.digest == self.graded), self.counting)

    def marks(self, question: str) -> list[Mark]:
        """Return the marks of each answer that this student has given to it, the latest last."""
        given = (mark for upload in self.uploads for mark in upload.marks)
        return sorted((mark for mark in given if mark.question == question), key=lambda m: m.time)

    def earlier_mark(self, question: str) -> Mark | None:
        """Return the marker's last decision on that question, if it gave points."""
        marks = self.marks(question)
        withdrawn = {answer for answer, m in {m.answer: m for m in marks}.items() if m.waits}
        last = next((mark for mark in marks[::-1] if mark.answer not in withdrawn), None)
        return last if last and (last.score is not None or last.extra) else None

    def is_called(self, name: str) -> bool:
        names = [self.key, *(upload.credited or upload.name for upload in self.uploads[:1])]
        return name.casefold() in map(str.casefold, names)

    @property
    def counting(self) -> Upload:
        """The newest notebook of this assignment, or failing that the newest file."""
        uploads = [upload for upload in self.uploads if not upload.problem] or self.uploads
        last_attachment = max(upload.attachment for upload in uploads)
        return max((u for u in uploads if u.attachment in (0, last_attachment)), key=_recency)

    @property
    def later_failure(self) -> Upload | None:
        """A file that was meant to replace the one that counts, but cannot."""
        last = max(self.uploads, key=lambda upload: (upload.run, upload.attachment, upload.time))
        return last if last.problem and not self.counting.problem else None

    def path(self, assignment: Assignment) -> Path:
        return assignment.records / f"{self.key}.json"

    def save(self, assignment: Assignment) -> None:
        content = json.dumps({"format": FORMAT} | asdict(self), indent=1).encode()
        if not (path := self.path(assignment)).exists() or path.read_bytes() != content:
            write(path, content)


def _recency(upload: Upload) -> tuple[float, int, int, str]:
    # Between equal times, "hw1 (2)" is later than "hw1 (1)", and that is later than "hw1".
    return upload.time, upload.run, len(upload.file), upload.file


def load_records(assignment: Assignment, key: str = "*") -> list[Record]:
    records = []
    for path in sorted(assignment.records.glob(f"{key}.json")):
        try:
            fields = json.loads(path.read_bytes())
            if (format := fields.pop("format")) > FORMAT:
                raise Refusal(f"{path} was written by a newer lfd-aides. Upgrade to read it.")
            records.append(_from_format_1(assignment, fields) if format == 1 else _from(fields))
            if format < FORMAT:  # `keep_marks` then adds its marks
                assignment.set_aside(path)
                records[-1].save(assignment)
        except (ValueError, KeyError, TypeError):
            raise Refusal(f"{path} is damaged. Put it back from a backup.") from None
    return records


def _from(fields: dict[str, Any]) -> Record:
    record = Record(**fields)
    record.uploads = [Upload(**upload) for upload in fields["uploads"]]
    for upload, given in zip(record.uploads, fields["uploads"], strict=True):
        upload.marks = [Mark(**mark) for mark in given.get("marks", [])]
    if record.entered:
        record.entered = [Mark(**mark) for mark in fields["entered"]]
    return record


def _from_format_1(assignment: Assignment, old: dict[str, Any]) -> Record:
    """Return a record of format 1, which knew of one file and kept it in the submitted folder."""
    system = "canvas" if old["upload"] else "moodle" if old["lms_id"] else ""
    upload = Upload(
        old["file"], old["name"], old["time"], system != "canvas", system, old["lms_id"],
        old["upload"], old["late"], typed_id=old["typed_id"], problem=old["unreadable"],
    )  # fmt: skip
    if old["reason"].startswith(("The file ", "The notebook is not ", "The notebook has more ")):
        upload.problem = old["reason"]
    submitted = assignment.file("submitted", old["key"])
    if submitted.exists() and not old["unreadable"]:
        upload.digest = digest(content := submitted.read_bytes())
        write(assignment.kept(upload.digest), content)
    kept = upload.digest, old["graded_from"], old["seeding_id"], old["reason"]
    return Record(old["key"], [upload], *kept)


def key_for(name: str, lms_id: str) -> str:
    """A name that is safe for a folder on any system, and that no other name shares."""
    full = f"{name}_{lms_id.split()[-1]}".replace(" ", "_") if lms_id else name
    safe = re.sub(r"[^\w.@-]", "_", full).strip(".-")[:40]
    if safe and safe == full and not re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", safe):
        return safe
    return f"{safe.replace('.', '_')}_{digest(full.casefold().encode())[:6]}"
