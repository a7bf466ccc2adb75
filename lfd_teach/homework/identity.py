"""Which files are one student's, and who that is on the roster. In doubt, nothing is merged."""

import itertools
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator

from lfd_teach.homework.names import is_personal, squashed, words
from lfd_teach.homework.records import Record, Upload
from lfd_teach.homework.roster import Student, plain_id

_SHORTEST_PART = 3  # letters of a longer name that may stand for a student: "Homework 1" names none
_MOST_WORDS = 6  # of a student's name
_GRADESCOPES = re.compile(r"submission_\d+")  # a folder that names nobody, but is one student's


class Identities:
    def __init__(self, roster: list[Student], assignment: str) -> None:
        self.roster, self._assignment = roster, assignment
        self._by_name: dict[str, set[Student]] = defaultdict(set)
        self._by_id: dict[str, set[Student]] = defaultdict(set)
        self._by_number: dict[str, set[Student]] = defaultdict(set)
        self._by_word: dict[str, set[Student]] = defaultdict(set)
        for student in roster:
            for word in re.findall(r"[^\W\d]{2,}", " ".join(words(student.name))):
                self._by_word[word].add(student)
            for spelling in _spellings(student):
                self._by_name[spelling].add(student)
            for known_id in filter(None, (student.id, *student.aliases)):
                self._by_id[plain_id(known_id)].add(student)
            self._by_number[_digits(student.lms_id)].add(student)
        self._signs: dict[Hashable, set[Hashable]] = {}

    def named(self, text: str) -> Student | None:
        """Return the one student of the roster with that id, login, name or number."""
        return (
            _only(self._by_id[plain_id(text)])
            or _only(self._by_name[plain_id(squashed(text))])
            or _only({student for student in self.roster if student.lms_id == text})
        )

    def owner(self, upload: Upload, records: list[Record]) -> Record | None:
        """Return the one record that a new file surely belongs to."""
        same_account = [r for r in records if any(_one_account(upload, u) for u in r.uploads)]
        fits = same_account or [
            record
            for record in records
            if any(self._signs_of(upload) & self._signs_of(other) for other in record.uploads)
            and not any(self._differ(upload, other) for other in record.uploads)
        ]
        if len(fits) > 1:
            sender = upload.name.casefold(), upload.lms_id
            fits = [r for r in fits if sender in [(u.name.casefold(), u.lms_id) for u in r.uploads]]
        return fits[0] if len(fits) == 1 else None

    def match(self, records: list[Record]) -> dict[str, Student]:
        """Each record's student, by the record's key. No student gets two records."""
        matched: dict[str, Student] = {}
        signs = self._by_credit, self._by_account, self._by_undisputed_name, self._best_guess
        for has_problem, sign in itertools.product((False, True), signs):
            claims, taken = defaultdict(list), set(matched.values())
            for record in records:
                if record.key not in matched and bool(record.counting.problem) == has_problem:
                    heard = (u for u in record.uploads if sign == signs[0] or not u.credited)
                    student = _only(set(map(sign, heard)))
                    if student and student not in taken:
                        claims[student].append(record)
            for student, rivals in claims.items():
                # A file that comes later cannot unseat one that is already graded.
                ranks = [
                    (r.uploads[0].run, self._by_typed_id(r.counting) != student) for r in rivals
                ]
                if ranks.count(min(ranks)) == 1:
                    matched[rivals[ranks.index(min(ranks))].key] = student
        return matched

    def suspects(self, record: Record, owner: Student | None = None) -> set[Student]:
        """Return the students whom the record's files point to, or name beside their `owner`."""
        signs = [] if owner else [self._by_account, self._by_file_name, self._by_typed_id]
        found = {student for u in record.uploads for sign in signs if (student := sign(u))}
        owners = set(words(owner.name if owner else ""))
        for upload in (upload for upload in record.uploads if not upload.credited):
            for part in _runs(upload.file) - owners:
                found |= self._by_name.get(plain_id(part), set()) if part[2:] else set()
                found |= self._by_word.get(part, set())
        return found - {owner}

    def is_personal(self, upload: Upload) -> bool:
        return bool(upload.system) or is_personal(upload.name, self._assignment)

    def _signs_of(self, upload: Upload) -> set[Hashable]:
        """Two files that share a sign are one student's, unless something tells them apart."""
        seen = upload.name, upload.lms_id, upload.typed_id, upload.credited, upload.digest
        if seen not in self._signs:
            self._signs[seen] = set(filter(None, self._find_signs(upload)))
        return self._signs[seen]

    def _find_signs(self, upload: Upload) -> Iterator[Hashable]:
        """A typed id is no sign by itself: one slip of a digit makes it a classmate's."""
        if upload.credited:
            yield self._by_credit(upload) or ("name", upload.credited.casefold())
            return
        typed = plain_id(upload.typed_id)
        yield (named := self._by_account(upload) or self._by_file_name(upload))
        if upload.system:
            return
        if self.is_personal(upload) or _GRADESCOPES.fullmatch(upload.name):
            yield "name", upload.name.casefold()
        elif typed:
            yield "content", upload.digest
        if typed and not named and squashed(typed) in _runs(upload.name):
            yield self._by_typed_id(upload) or ("id", typed)

    def _differ(self, new: Upload, old: Upload) -> bool:
        if old.credited:
            return False
        if new.system and new.system == old.system and not _one_account(new, old):
            return True
        two_ids = len({plain_id(new.typed_id), plain_id(old.typed_id)} - {""}) == 2
        # Only the roster can show that one of two ids is a slip.
        return two_ids and (not self._surely(new) or self._surely(new) != self._surely(old))

    def _by_credit(self, upload: Upload) -> Student | None:
        return self.named(upload.credited) if upload.credited else None

    def _best_guess(self, upload: Upload) -> Student | None:
        """The typed id comes last, because a copied notebook carries a classmate's."""
        return self._by_account(upload) or self._by_file_name(upload) or self._by_typed_id(upload)

    def _surely(self, upload: Upload) -> Student | None:
        is_disputed = self._by_file_name(upload) and not self._by_undisputed_name(upload)
        return self._by_account(upload) if is_disputed else self._best_guess(upload)

    def _by_undisputed_name(self, upload: Upload) -> Student | None:
        named = self._by_file_name(upload)
        return named if upload.system or self._by_typed_id(upload) in (None, named) else None

    def _by_account(self, upload: Upload) -> Student | None:
        if not (number := _digits(upload.lms_id)):
            return None
        if upload.system == "canvas":
            return _only(
                self._by_number[number] or {s for s in self._by_id[number] if not s.lms_id}
            )
        # Moodle numbers groups too, so the name must agree, or be its word for one that is hidden.
        student, name = _only(self._by_number[number]), squashed(upload.name)
        hidden = student and name in ("participant", squashed(student.lms_id).rstrip(number))
        return student if hidden or student in self._by_name[name] else None

    def _by_file_name(self, upload: Upload) -> Student | None:
        found = (
            self._by_name[plain_id(squashed(upload.name))] if self.is_personal(upload) else set()
        )
        if upload.system == "canvas":  # a namesake has another number
            found = {student for student in found if not student.lms_id.isdigit()}
        if not found and not upload.system and self.is_personal(upload):
            parts = (part for part in _runs(upload.name) if len(part) >= _SHORTEST_PART)
            found = set().union(*(self._by_name[plain_id(part)] for part in parts))
        return _only(found) or _only(found & {self._by_typed_id(upload)})

    def _by_typed_id(self, upload: Upload) -> Student | None:
        found = self._by_id[plain_id(upload.typed_id)]
        return _only(found) or _only({s for s in found if s.id == upload.typed_id})


def _one_account(a: Upload, b: Upload) -> bool:
    """Canvas's number is a student's for good. Moodle's may also be a group's."""
    same_name = a.name.casefold() == b.name.casefold()
    same_number = bool(a.system) and (a.system, a.lms_id) == (b.system, b.lms_id)
    return (
        same_number and not b.credited and (same_name or (a.system == "canvas" and bool(a.lms_id)))
    )


def _only(students: set[Student] | set[Student | None]) -> Student | None:
    found = [student for student in students if student]
    return found[0] if len(found) == 1 else None


def _spellings(student: Student) -> set[str]:
    """Canvas files "Ada King" and "King, Ada" as kingada, and Moodle as Ada King."""
    name = words(student.name)
    turned = {"".join(name[n:] + name[:n]) for n in range(len(name))}
    return {plain_id(squashed(text)) for text in (*turned, student.id, *student.aliases)} - {""}


def _runs(name: str) -> set[str]:
    """Each stretch of a name's words."""
    parts = words(name)
    return {"".join(parts[n : n + k + 1]) for n in range(len(parts)) for k in range(_MOST_WORDS)}


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))
