"""The codes for a missing value that the user names."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lfd_aides._text import named, quoted
from lfd_aides._validation import Array
from lfd_aides.datasets.table import numbers
from lfd_aides.datasets.table.columns import Findings


class Codes:
    def __init__(self, missing: Any, names: Sequence[str]) -> None:
        given = missing if isinstance(missing, Mapping) else dict.fromkeys(names, missing)
        if unknown := [name for name in given if name not in names]:
            raise ValueError(
                f"missing= names {named(unknown)}. The columns are {named(names, 20)}."
            )
        self.of = {name: _listed(codes) for name, codes in given.items()}
        self.unseen = list(dict.fromkeys(code for codes in self.of.values() for code in codes))

    def blank(self, columns: dict[str, Array], findings: Findings) -> None:
        for name, codes in self.of.items():
            for code in codes:
                if (found := _places(columns[name], code)).any():
                    columns[name] = np.where(found, np.nan, columns[name])
                    findings.add(f"Read {quoted(code)} as a missing value", name)
                    self.unseen = [other for other in self.unseen if other != code]


def _listed(codes: Any) -> list[str]:
    listed = [] if codes is None else codes if pd.api.types.is_list_like(codes) else [codes]
    if not all(isinstance(code, str | int | float | np.number) for code in listed):
        raise ValueError("missing= must be like -200, or [-9, 'refused'], or {'glucose': 0}.")
    return [str(code).strip() for code in listed]


def _places(cells: Array, code: str) -> Array:
    if cells.dtype == object:
        return (pd.Series(cells).astype(str).str.strip() == code).to_numpy()
    number = numbers.parse(code)
    return cells == (np.nan if number is None else number.point)
