"""What nbgrader's gradebook has no place for: COURSE/records/hw1/KEY.json, one to a student."""

import json
import re
from dataclasses import asdict, dataclass, field
from typing import Any

from lfd_teach.errors import Refusal
from lfd_teach.files import digest, write
from lfd_teach.homework.course import Assignment

FORMAT = 2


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


@dataclass
class Record:
    """One student. A file that has joined a record never leaves it, so no mark changes hands."""

    key: str  # the student's id in the gradebook, and the name of their folders
    uploads: list[Upload]
    submitted: str = ""  # the digest of the upload that was put in nbgrader's submitted folder
    graded_from: str = ""  # a digest of all that decided the grade; if that changes, grade again
    seeding_id: str = ""
    reason: str = ""  # why there is no grade
    lacking: list[str] = field(default_factory=list)  # modules that the grader did not have
    redefined: list[str] = field(default_factory=list)  # answers given again below their tests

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

    def save(self, assignment: Assignment) -> None:
        content = json.dumps({"format": FORMAT} | asdict(self), indent=1)
        write(assignment.records / f"{self.key}.json", content.encode())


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
            if format == 1:
                records.append(_from_format_1(assignment, fields))
                assignment.set_aside(path)
                records[-1].save(assignment)
            else:
                uploads = [Upload(**upload) for upload in fields.pop("uploads")]
                records.append(Record(uploads=uploads, **fields))
        except (ValueError, KeyError, TypeError):
            raise Refusal(f"{path} is damaged. Delete it and grade that student again.") from None
    return records


def _from_format_1(assignment: Assignment, old: dict[str, Any]) -> Record:
    """That knew of one file for each student, and kept it in the submitted folder."""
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
