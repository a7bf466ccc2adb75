"""Feature selection: keep the columns with which a learner validates best.

Selection looks at y, so it is part of learning. To measure it honestly, put it in a pipeline and
validate the whole pipeline:

    model = make_pipeline(Normalize(), ForwardSelection(NearestNeighbor(5), 2), NearestNeighbor(5))
    cross_val_score(model, X, y)
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.feature_selection import SelectorMixin

from lfd_aides._numerics.subsets import subset_error
from lfd_aides._validation import Array, as_labels, require_count
from lfd_aides._validation.estimators import Estimator

__all__ = ["BackwardSelection", "ForwardSelection", "greedy_search"]


class Step(NamedTuple):
    kept: list[int]  # after the step, ascending
    error: float
    tried: dict[int, float]  # for each column that could have moved, the error if it had


def greedy_search(error: Callable[[list[int]], float], d: int, forward: bool) -> Iterator[Step]:
    """Add or drop the one column that gives the least `error(columns)`, again and again.

    Yields (kept, error, tried) for each size from 1 up to d, or from d down to 1. The earlier
    column wins a tie.
    """
    kept = set() if forward else set(range(d))
    if not forward:
        yield Step(sorted(kept), error(sorted(kept)), {})
    while len(kept) != (d if forward else 1):
        movable = set(range(d)) - kept if forward else kept
        tried = {i: error(sorted(kept ^ {i})) for i in sorted(movable)}  # ^ adds i, or drops it
        best = min(tried, key=tried.__getitem__)
        kept = kept ^ {best}
        yield Step(sorted(kept), tried[best], tried)


class _Selection(SelectorMixin, Estimator):
    _forward: bool

    def __init__(
        self,
        learner: Any,
        k: int | None = None,
        *,
        cv: Any = 5,
        error: Callable[[Array, Array], float] | None = None,
        seed: int | None = 0,
    ) -> None:
        self.learner = learner
        self.k = k
        self.cv = cv
        self.error = error
        self.seed = seed

    def _fit(self, X: Array, y: ArrayLike) -> None:
        labels = as_labels(y, len(X))
        if self.k is not None:
            require_count("k", self.k, X.shape[1], "columns")
        E_cv = subset_error(self.learner, X, labels, self.cv, self.error, self.seed)

        self.subsets_: dict[int, list[int]] = {}
        self.errors_: dict[int, float] = {}
        for kept, error, _ in greedy_search(E_cv, X.shape[1], self._forward):
            self.subsets_[len(kept)], self.errors_[len(kept)] = kept, error
            if len(kept) == self.k:
                break
        size = self.k or min(sorted(self.errors_), key=self.errors_.__getitem__)
        self.columns_ = np.array(self.subsets_[size])

    def transform(self, X: ArrayLike) -> Array:
        return self._new_inputs(X)[:, self.columns_]

    def _get_support_mask(self) -> Array:
        self._require_fitted()
        return np.isin(np.arange(self.n_features_in_), self.columns_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class ForwardSelection(_Selection):
    """Start with no columns, and keep adding the one that gives the least E_cv.

    `learner` is any classifier or regressor with `fit` and `predict`. Only copies are fitted.
    `k` is how many columns to keep. With None the search visits every size and keeps the best,
    the smallest if several tie. Among columns that tie, the earliest moves.
    `cv` is a number of folds, shuffled by `seed` and with each class spread evenly over them, or a
    scikit-learn splitter, or a list of (training rows, held-out rows). All candidates share them.
    `error(y, predictions)` scores all the held-out rows together, and less is better. The default
    is the share of mistakes for a classifier, and the mean squared error for a regressor.

    Learns `columns_`, the kept columns in ascending order, and for each size that it visited
    `subsets_[size]` and `errors_[size]`. Those errors chose the columns, so they are too low as
    estimates of E_out. Reaching k of d columns takes at most k·d cross-validations.
    """

    _forward = True


class BackwardSelection(_Selection):
    """Start with all the columns, and keep dropping the one whose loss gives the least E_cv.

    It takes and learns the same things as `ForwardSelection`. It can keep columns that only work
    together, but needs about (d² − k²)/2 cross-validations, and a learner that can cope with all d.
    """

    _forward = False
