"""A table, with what is needed to read it again."""

import io
import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

import pandas as pd

from lfd_aides._validation import Array
from lfd_aides.datasets.table.assemble import read
from lfd_aides.datasets.table.body import Report

EXAMPLE = Path(str(files("lfd_aides.datasets")), "data", "penguins.csv")
EXAMPLE_TARGET = "species"


@dataclass(frozen=True)
class File:
    path: Path
    upload: bytes | None = None  # an uploaded file has a name, but is on no disk


@dataclass(frozen=True, eq=False)
class Source:
    file: File
    keywords: Mapping[str, Any]
    table: pd.DataFrame
    report: Report

    @cached_property
    def row_hashes(self) -> Array:
        return pd.util.hash_pandas_object(self.table, index=False).to_numpy()


def load(file: File, keywords: Mapping[str, Any]) -> Source:
    stream = file.path if file.upload is None else io.BytesIO(file.upload)
    return Source(file, dict(keywords), *read(stream, **keywords))


def place_for(upload: File) -> Path:
    """Beside the notebook, under its own name unless a different file has that."""
    path = Path(upload.path.name)
    others = (path.with_stem(f"{path.stem} ({n})") for n in itertools.count(2))
    places = itertools.chain([path], others)
    return next(p for p in places if not p.exists() or p.read_bytes() == upload.upload)
