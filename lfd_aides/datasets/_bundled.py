"""The three bundled tables, as arrays."""

import csv
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from lfd_aides._validation import Array

DATA = Path(__file__).parent / "data"

CREDIT_COLUMNS = (
    "seniority", "time", "age", "expenses", "income", "assets", "debt", "amount", "price",
)  # fmt: skip
PENGUIN_COLUMNS = ("bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g")
WINE_COLUMNS = (
    "alcohol", "malic_acid", "ash", "alcalinity_of_ash", "magnesium", "total_phenols",
    "flavanoids", "nonflavanoid_phenols", "proanthocyanins", "color_intensity", "hue",
    "od280/od315_of_diluted_wines", "proline",
)  # fmt: skip


def load_credit(columns: Sequence[str] = CREDIT_COLUMNS) -> tuple[Array, Array]:
    """(X, y) for 4,039 real loan applicants. y is +1 for a good outcome and −1 for a bad one.

    The source gives no unit for income or the other sums of money.
    """
    X, status = _load("credit", columns, CREDIT_COLUMNS, "status", ("home", "marital", "job"))
    return X, np.where(status == "good", 1, -1)


def load_penguins(columns: Sequence[str] = PENGUIN_COLUMNS) -> tuple[Array, Array]:
    """(X, y) for 342 penguins, sorted by species. y is "Adelie", "Gentoo" or "Chinstrap"."""
    return _load("penguins", columns, PENGUIN_COLUMNS, "species")


def load_wine(columns: Sequence[str] = WINE_COLUMNS) -> tuple[Array, Array]:
    """(X, y) for 178 wines, sorted by cultivar. y is 0, 1 or 2."""
    X, cultivar = _load("wine", columns, WINE_COLUMNS, "cultivar")
    return X, cultivar.astype(int)


def _load(
    name: str, columns: Sequence[str], known: Sequence[str], target: str, needed: Sequence[str] = ()
) -> tuple[Array, Array]:
    """The complete rows: the same ones whichever columns are asked for."""
    columns = [columns] if isinstance(columns, str) else list(columns)
    for column in columns:
        if column not in known:
            raise ValueError(f"The {name} data has no column {column!r}. Choose from {known}.")
    with open(DATA / f"{name}.csv", encoding="utf-8", newline="") as file:
        rows = [
            row
            for row in csv.DictReader(file)
            if all(row[column] not in ("", "NA") for column in (*known, *needed))
        ]
    X = np.array([[row[column] for column in columns] for row in rows], dtype=float)
    return X, np.array([row[target] for row in rows])
