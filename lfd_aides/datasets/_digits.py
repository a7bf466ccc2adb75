"""Handwritten digits at 16 × 16, bundled or from the course's own files."""

import gzip
import re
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
        if len(text) > _LARGEST_FILE:
            raise ValueError(f"it is over the limit of {_LARGEST_FILE // 10**6} MB of text")
        text = text.replace(";", " ").replace('"', " ")
        if not (text := re.sub(r"\A(?:[^\W\d].*|\s)*", "", text)):  # less a title or a header
            raise ValueError("it holds no digits")
        is_decimal = len(re.findall(r"(?<!\S)\S*\d(?!\S)", text.partition("\n")[0])) == 257
        rows = np.loadtxt(text.replace(",", "." if is_decimal else " ").splitlines(), ndmin=2)
    except (ValueError, gzip.BadGzipFile, EOFError) as error:
        cause = str(error).split(";")[0].rstrip(".")  # the rest advises NumPy's own arguments
        raise ValueError(f"{path.name} cannot be read: {cause}. {_FORMAT}") from None
    fits = np.isin(rows[:, 0], range(10)) & (np.abs(rows[:, 1:]) <= 1).all(axis=1)
    if rows.shape[1] != 257 or not fits.all():
        raise ValueError(f"Row {fits.argmin() + 1} of {path.name} is not a digit. {_FORMAT}")
    return rows[:, 1:], rows[:, 0].astype(int)


def intensity_and_symmetry(X: ArrayLike) -> Array:
    """The course's two hand-made features of each digit: how much ink, and how mirror-like."""
    X = as_matrix(X)
    if X.shape[1] != 256:
        raise ValueError(f"X has {X.shape[1]} columns. Give each digit as a row of 256 pixels.")
    images = X.reshape(-1, 16, 16)
    asymmetry = np.abs(images - images[:, :, ::-1]) + np.abs(images - images[:, ::-1])
    return np.column_stack([(X.mean(axis=1) + 1) / 2, -4 * asymmetry.mean(axis=(1, 2))])
