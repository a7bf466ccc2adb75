"""Says whose a file is, for good. Its marks go with it."""

import copy
import shutil
from pathlib import Path

from lfd_teach.errors import Refusal
from lfd_teach.files import digest
from lfd_teach.homework.collect import free_key
from lfd_teach.homework.course import Assignment
from lfd_teach.homework.grade import bring_up_to_date, require_full_marks
from lfd_teach.homework.identity import Identities
from lfd_teach.homework.marks import entry_of, keep_marks
from lfd_teach.homework.records import Record, Upload, load_records
from lfd_teach.homework.roster import plain_id, roster_of
from lfd_teach.homework.watch import Limits


def credit(
    assignment: Assignment, file: str, names: list[str], as_typed: bool, limits: Limits
) -> None:
    keep_marks(assignment, records := load_records(assignment))
    identities = Identities(roster_of(assignment).students, assignment.name)
    upload, students = _find(file, records), [identities.named(name) for name in names]
    for name, student in zip(names, students, strict=True):
        if identities.roster and not student:
            raise Refusal(
                f"{name} is not one student of the roster. Give a name, an id or a login."
            )
    require_full_marks(assignment, limits, "No grade was changed")

    def is_it(other: Upload) -> bool:
        return (other.file, other.digest) == (upload.file, upload.digest)

    holders = [record for record in records if any(map(is_it, record.uploads))]
    marks = [mark for r in holders for u in r.uploads if is_it(u) for mark in u.marks]
    by_student = {student: key for key, student in identities.match(records).items()}
    # A group worked on one set of data: that of the member whose id the file bears.
    ids = [student.id for student in students if student and student.id]
    is_accepted = as_typed or not ids or plain_id(upload.typed_id) in map(plain_id, ids)
    group_id = (upload.typed_id if is_accepted else ids[0]) if as_typed or names[1:] else ""
    for record in holders:
        record.uploads = [other for other in record.uploads if not is_it(other)]
        if record.graded == upload.digest:
            record.entered = []
    owners = []
    for name, student in zip(names, students, strict=True):
        owner = next(
            (r for r in records if r.key == by_student.get(student))
            if student
            else (r for r in records if r.is_called(name)),
            None,
        )
        own = copy.deepcopy(upload)
        own.credited, own.group_id, own.marks = name, group_id, list(marks)
        if not owner:
            records.append(owner := Record(free_key(assignment, name, own, records), []))
        if owner not in owners:
            owner.uploads.append(own)
            owners.append(owner)
    for record in owners:  # first, so that an interruption loses no file
        record.save(assignment)
        print(f"{record.key} is credited with it, and is graded on {record.counting.file}.")
    for record in holders:
        if record.uploads:
            record.save(assignment)
        else:
            _retire(assignment, record)
    remaining = [record for record in records if record.uploads]
    bring_up_to_date(assignment, remaining, limits, only=[*owners, *holders])


def _find(file: str, records: list[Record]) -> Upload:
    """Return the upload with that name in the table, or with the content of that file on disk."""
    path = Path(file).expanduser()
    uploads = [(record.key, upload) for record in records for upload in record.uploads]
    found = [(key, upload) for key, upload in uploads if upload.file == path.as_posix()]
    if path.is_file():
        content = digest(path.read_bytes())
        same = [(key, upload) for key, upload in uploads if upload.digest == content]
        found = [(key, u) for key, u in same if path.resolve().match(u.file)] or same
    found = [(key, upload) for key, upload in found if not upload.credited] or found
    if not found:
        raise Refusal(f"No file {file} was handed in. Grade it first, or see the column `file`.")
    if len({key for key, _ in found}) > 1 and len({(u.file, u.digest) for _, u in found}) > 1:
        rows = ", ".join(dict.fromkeys(key for key, _ in found))
        raise Refusal(
            f"{file} may be that of any of these: {rows}. Give its full path on the disk."
        )
    return found[-1][1]


def _retire(assignment: Assignment, record: Record) -> None:
    """Remove the row of a record that has no file left. Its marks have gone with its files."""
    with assignment.gradebook() as gradebook:
        if entry_of(gradebook, assignment, record):
            gradebook.remove_submission(assignment.name, record.key)
    for path in assignment.file("submitted", record.key), record.path(assignment):
        if path.exists():
            assignment.set_aside(path)
    for stage in "submitted", "autograded", "feedback":
        shutil.rmtree(assignment.file(stage, record.key).parent, ignore_errors=True)
    record.path(assignment).unlink()
