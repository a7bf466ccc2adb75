"""Handwritten digits at 16 × 16, bundled or from the course's own files."""

import gzip
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from lfd_aides._validation import Array, as_matrix
from lfd_aides.datasets._bundled import DATA

_LARGEST_FILE = 100_000_000  # characters; the course's training file has 13 million
_FORMAT = "Each line of a ZipDigits file holds a digit from 0 to 9, then 256 values in [-1, 1]."


def load_digits(path: str | Path | None = None) -> tuple[Array, Array]:
    """(X, y): a row of X holds 256 pixels, from −1 (paper) to +1 (ink), and y is the digit.

    Without a path, 5,000 MNIST digits in random order. With one, the course's `ZipDigits.train`
    or `ZipDigits.test`, plain or as `.gz`.
    """
    if path is None:
        with np.load(DATA / "digits.npz") as digits:
            return digits["pixels"] / 127.5 - 1, digits["labels"].astype(int)

    path = Path(path).expanduser()
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(_LARGEST_FILE + 1)
    except (UnicodeError, gzip.BadGzipFile, EOFError) as error:
        raise ValueError(f"{path.name} cannot be read as UTF-8 text: {error}. {_FORMAT}") from None
    if len(text) > _LARGEST_FILE:
        raise ValueError(f"{path.name} is over the limit of {_LARGEST_FILE // 10**6} MB of text.")
    rows = np.array(list(_rows(text, path.name)))
    if len(rows) == 0:
        raise ValueError(f"{path.name} holds no digits. {_FORMAT}")
    return rows[:, 1:], rows[:, 0].astype(int)


def intensity_and_symmetry(X: ArrayLike) -> Array:
    """The course's two hand-made features of each digit: how much ink, and how mirror-like."""
    X = as_matrix(X)
    if X.shape[1] != 256:
        raise ValueError(f"X has {X.shape[1]} columns. Give each digit as a row of 256 pixels.")
    images = X.reshape(-1, 16, 16)
    asymmetry = np.abs(images - images[:, :, ::-1]) + np.abs(images - images[:, ::-1])
    return np.column_stack([(X.mean(axis=1) + 1) / 2, -4 * asymmetry.mean(axis=(1, 2))])


def _rows(text: str, name: str) -> Iterable[Array]:
    started = False
    for number, line in enumerate(text.splitlines(), start=1):
        fields = line.replace(";", " ").replace('"', " ").split()
        # Among fields that are already apart, a comma can only be a decimal comma.
        apart = len(fields) == 257
        fields = " ".join(fields).replace(",", "." if apart else " ").split()
        if not fields or (not started and fields[0].lstrip("#")[:1].isalpha() or fields[0] == "#"):
            continue  # an empty line, or a title or header above the data
        started = True
        try:
            row = np.array(fields, dtype=float)
        except ValueError as error:
            raise ValueError(f"{name}, line {number}: {error}. {_FORMAT}") from None
        if len(row) != 257:
            raise ValueError(f"{name}, line {number} has {len(row)} values, not 257. {_FORMAT}")
        if row[0] not in range(10) or not np.all(np.abs(row[1:]) <= 1):
            raise ValueError(f"{name}, line {number} has a value out of range. {_FORMAT}")
        yield row
