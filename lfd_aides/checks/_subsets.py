"""What the checks of a student's search over columns share."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

from numpy.random import Generator

from lfd_aides.checks import Mistake, call
from lfd_aides.selection import greedy_search

_PATIENCE = 20_000  # far more evaluations than any search of a few columns needs


class Landscape:
    """A made-up `error(columns)`: one random number for each subset of d columns."""

    def __init__(self, rng: Generator, d: int, flat: bool = False) -> None:
        self.d = d
        subsets = [frozenset(s) for k in range(1, d + 1) for s in combinations(range(d), k)]
        self.errors = {subset: 0.25 if flat else rng.random() for subset in subsets}

    def __call__(self, columns: Iterable[int]) -> float:
        columns = list(columns)
        if len(set(columns)) < len(columns) or frozenset(columns) not in self.errors:
            raise ValueError(
                f"error({columns}) needs one or more different columns from 0 to {self.d - 1}"
            )
        return self.errors[frozenset(columns)]

    def search_with(self, function: Any, *arguments: Any) -> list[int]:
        """The columns that `function(error, *arguments)` returns, in ascending order."""
        calls = 0

        def error(columns: Iterable[int]) -> float:
            nonlocal calls
            calls += 1
            if calls > _PATIENCE:
                raise RuntimeError("too many calls")
            return self(columns)

        try:
            result = call(function, error, *arguments, shape=None)
        except Mistake:
            if calls <= _PATIENCE:
                raise
            raise Mistake(
                "endless",
                f"Your search called `error` {_PATIENCE:,} times and had not finished. Does every "
                "round make progress, also when errors tie?",
            ) from None
        try:
            self(result := list(result))
        except (TypeError, ValueError):
            raise Mistake(
                "shape", f"Return a list of different column numbers from 0 to {self.d - 1}."
            ) from None
        return sorted(map(int, result))


def greedy_columns(error: Any, d: int, k: int, forward: bool) -> list[int]:
    return next(step.kept for step in greedy_search(error, d, forward) if len(step.kept) == k)
