"""Where a check's random numbers come from, and a student's own. The grader sets both."""

import hashlib
import unicodedata

import numpy as np
from numpy.random import Generator

NO_ID = "your id here"

# None draws new data for every call, so that no output can be memorized. Grading and tests fix it.
seed: int | None = None


def normal_id(student_id: object) -> str:
    return unicodedata.normalize("NFKC", str(student_id)).strip().casefold()


def is_missing(student_id: object) -> bool:
    return _parts(student_id)[0] in ("", NO_ID)


def variant(student_id: object, question: str) -> Generator:
    """The random numbers behind one student's version of one question, the same on any machine.

    In a course with a variant, `student_id` is a pair: the id, and the variant's word.
    """
    if is_missing(student_id):
        print("Set STUDENT_ID at the top first: your data, and so your answer, depend on it.")
    digest = hashlib.sha256(":".join([question, *_parts(student_id)]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def _parts(student_id: object) -> list[str]:
    return list(map(normal_id, student_id if isinstance(student_id, tuple) else [student_id]))
