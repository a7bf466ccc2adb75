"""Adds a download's files to the students' histories. Nothing that is there is ever dropped."""

import itertools
from dataclasses import replace
from pathlib import Path

from lfd_teach.errors import Refusal
from lfd_teach.files import digest, write
from lfd_teach.homework.cells import Ungradable, read_cells, typed_id
from lfd_teach.homework.course import Assignment
from lfd_teach.homework.downloads import File, files_in
from lfd_teach.homework.identity import Identities
from lfd_teach.homework.names import read_names
from lfd_teach.homework.rebuild import Template
from lfd_teach.homework.records import Record, Upload, key_for

# Receipts and indexes. A course system's own names are trusted whatever they end in.
_NOT_WORK = (".txt", ".yml", ".yaml", ".csv", ".tsv", ".xlsx", ".xml", ".json", "index.html")


def collect(
    assignment: Assignment,
    template: Template,
    download: Path,
    records: list[Record],
    identities: Identities,
) -> None:
    uploads = _uploads(assignment, template, download)
    run = 1 + max((upload.run for record in records for upload in record.uploads), default=0)
    new = [upload for upload in uploads if not _is_known(upload, records, run)]
    # The surest first, so that a file which says less can join one which says more.
    new.sort(key=lambda u: (not u.system, bool(u.problem), not u.typed_id, u.time, u.file))
    for upload in new:
        upload.run = run
        if owner := identities.owner(upload, records):
            owner.uploads.append(upload)
        else:
            name = upload.name if identities.is_personal(upload) else upload.typed_id or upload.name
            records.append(Record(free_key(assignment, name, upload, records), [upload]))
    for record in records:
        record.save(assignment)


def _uploads(assignment: Assignment, template: Template, download: Path) -> list[Upload]:
    with files_in(download) as files:
        uploads = [_examine(file, assignment, template) for file in files]
    work = [u for u in uploads if _may_be_work(u)]
    if not work:
        raise Refusal(f"{download} holds no files to grade.")
    read_names(work, assignment.name)
    if sum(u.problem == template.foreign for u in work) > 1 and all(u.problem for u in work):
        raise Refusal(
            f"No notebook in {download} is {assignment.name}, so nothing was changed. Is it "
            "another assignment's download?"
        )
    return work


def _may_be_work(upload: Upload) -> bool:
    name = upload.file.lower()
    is_moodles = "_assignsubmission_" in name
    return not upload.problem or ".ipynb" in name or is_moodles or not name.endswith(_NOT_WORK)


def _examine(file: File, assignment: Assignment, template: Template) -> Upload:
    upload = Upload(str(file.path), "", file.time, file.dated)
    try:
        upload.digest = digest(content := file.read())
        upload.typed_id = typed_id(cells := read_cells(content))
        if not template.recognizes(cells):
            raise Ungradable(template.foreign)
    except Ungradable as problem:
        upload.problem = str(problem)
    else:
        if not assignment.kept(upload.digest).exists():
            write(assignment.kept(upload.digest), content)
    return upload


def _is_known(upload: Upload, records: list[Record], run: int) -> bool:
    """A file that was seen before keeps its first date, since copying a file changes that."""
    sender = upload.name.casefold(), upload.lms_id, upload.attachment
    for record in records:
        for n, old in enumerate(record.uploads):
            same_sender = (old.name.casefold(), old.lms_id, old.attachment) == sender
            if old.digest == upload.digest and (old.file == upload.file or same_sender):
                current = record.counting
                put_back = current.file == upload.file and current.digest != upload.digest
                if put_back and upload.time > current.time and not upload.problem:
                    record.uploads.append(replace(old, time=upload.time, run=run, marks=[]))
                elif old.file == upload.file and (same_sender or not old.run):
                    said = "name", "system", "lms_id", "attachment", "late", "typed_id", "problem"
                    record.uploads[n] = replace(old, **{key: getattr(upload, key) for key in said})
                return True
    return False


def free_key(assignment: Assignment, name: str, upload: Upload, records: list[Record]) -> str:
    """Return a new key for the gradebook. One is reused only for the very file that had it."""
    base = key_for(name, "" if upload.credited else upload.lms_id)
    taken = {record.key.casefold() for record in records}
    for key in itertools.chain([base], (f"{base}-{n}" for n in itertools.count(2))):
        left = assignment.file("submitted", key)
        is_anothers = left.exists() and digest(left.read_bytes()) != upload.digest
        if key.casefold() not in taken and not is_anothers:
            break
    return key
