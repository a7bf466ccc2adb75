"""A student's own table, as the figures take it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lfd_aides._text import some
from lfd_aides._validation import Array, as_labels, as_matrix
from lfd_aides.figures import look

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Table:
    """Copies of `X` and `y`, the `classes` in y, and each column's name and axis limits.

    The names are those given, or else a data frame's own, or else x₁, x₂ and so on. `d` is the
    number of columns that the figure needs, if it needs more than just two or more.
    """

    def __init__(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        names: Sequence[str] | None = None,
        d: int | None = None,
    ) -> None:
        self.X = as_matrix(X).copy()
        N, columns = self.X.shape
        if N < 2 or columns != (d or max(2, columns)):
            wanted = f"Give several rows, with {d or 'two or more'} columns."
            raise ValueError(f"X has shape {self.X.shape}. {wanted}")
        self.y = np.zeros(N) if y is None else as_labels(y, N).copy()
        self.classes = np.unique(self.y).tolist()
        numbered = [f"x{n + 1}".translate(_SUBSCRIPTS) for n in range(columns)]
        self.names = list(map(str, getattr(X, "columns", numbered) if names is None else names))
        if isinstance(names, str) or len(self.names) != columns:
            raise ValueError(f"X has {columns} columns. Give a list with a name for each.")
        self.limits = [look.around(column) for column in self.X.T]

    def signs(self) -> tuple[Array, list[str]]:
        """Return y as +1 and −1, and the names of those two classes. The greater label is +1."""
        if len(self.classes) != 2:
            found = f"{len(self.classes)}: {some(self.classes)}"
            raise ValueError(f"This figure needs two classes, and y has {found}.")
        return np.where(self.y == self.classes[1], 1, -1), [str(c) for c in self.classes[::-1]]
