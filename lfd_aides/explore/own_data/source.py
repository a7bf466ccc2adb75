"""A table, with what is needed to read it again."""

import io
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
