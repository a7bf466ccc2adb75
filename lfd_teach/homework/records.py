"""What nbgrader's gradebook has no place for: COURSE/records/hw1/KEY.json, one to a student."""

import json
import re
from dataclasses import asdict, dataclass, field

from lfd_teach.errors import Refusal
from lfd_teach.homework.course import Assignment, digest, write

FORMAT = 1


@dataclass
class Record:
    key: str  # the student's id in the gradebook, and the name of their folders
    name: str
    lms_id: str
    file: str
    download: str
    upload: int
    time: float
    late: bool
    typed_id: str = ""
    other_files: list[str] = field(default_factory=list)
    unreadable: str = ""  # why the file could not even be copied
    graded_from: str = ""  # a digest of all that decided the grade; if that changes, grade again
    seeding_id: str = ""
    reason: str = ""  # why there is no grade

    def save(self, assignment: Assignment) -> None:
        content = json.dumps({"format": FORMAT} | asdict(self), indent=1)
        write(assignment.records / f"{self.key}.json", content.encode())


def load_records(assignment: Assignment) -> list[Record]:
    records = []
    for path in sorted(assignment.records.glob("*.json")):
        try:
            fields = json.loads(path.read_bytes())
            if fields.pop("format") > FORMAT:
                raise Refusal(f"{path} was written by a newer lfd-aides. Upgrade to read it.")
            records.append(Record(**fields))
        except (ValueError, KeyError, TypeError):
            raise Refusal(f"{path} is damaged. Delete it and grade that student again.") from None
    return records


def key_for(name: str, lms_id: str) -> str:
    """A name that is safe for a folder on any system, and that no other student shares."""
    full = f"{name}_{lms_id.split()[-1]}".replace(" ", "_") if lms_id else name
    safe = re.sub(r"[^\w.@-]", "_", full).strip(".-")[:40]
    if safe and safe == full and not re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", safe):
        return safe
    return f"{safe.replace('.', '_')}_{digest(full.casefold().encode())[:6]}"
