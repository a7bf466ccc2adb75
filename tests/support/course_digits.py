"""The course's own digits, which may not be shipped. Tests that need them skip without them."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("ZIPDIGITS", "."))


def course_digits(part):
    found = sorted(FOLDER.glob(f"ZipDigits.{part}*"))
    if not found:
        pytest.skip("set ZIPDIGITS to the folder that holds the course's ZipDigits files")
    return found[0]
