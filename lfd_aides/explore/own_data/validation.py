"""Cross-validation of the methods: which gaps are more than noise, and what the best leans on."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from lfd_aides._validation import Array
from lfd_aides.explore.own_data.methods import METHODS, pipeline, quietly
from lfd_aides.explore.own_data.problem import Folds, Problem

_SCRAMBLED_ROWS = 4_000  # predicted in each fold, for all the features together


def is_clearly_positive(gaps: Array) -> bool:
    """Return whether the mean is over three standard errors.

    That is two, times Nadeau and Bengio's √(1 + 5/4) for five folds whose training rows overlap.
    """
    return bool(gaps.mean() > 3 * gaps.std(ddof=1) / np.sqrt(len(gaps)) + 1e-9)


@dataclass(eq=False)
class Validation:
    """Some training rows, cut into folds. A method is run when it is first asked about."""

    problem: Problem
    rows: pd.DataFrame
    folds: Folds
    failures: dict[str, str] = field(default_factory=dict)
    _losses: dict[str, Array] = field(default_factory=dict)

    def losses(self, method: str) -> Array:
        """Return each row's loss: NaN if it is never held out, or if the method fails."""
        if method not in self._losses:
            problem, losses = self.problem, np.full(len(self.rows), np.nan)
            X, y = self.rows[problem.features], problem.labels(self.rows)
            try:
                for fitted, held in self.folds:
                    with quietly():
                        model = pipeline(problem, method).fit(X.iloc[fitted], y[fitted])
                        losses[held] = problem.losses(y[held], model.predict(X.iloc[held]))
            except ValueError as error:
                losses[:], self.failures[method] = np.nan, str(error).splitlines()[0]
            self._losses[method] = losses
        return self._losses[method]

    def by_fold(self, method: str) -> list[Array]:
        return [self.losses(method)[held] for _, held in self.folds]

    def error(self, method: str) -> float:
        return float(self.problem.error(np.concatenate(self.by_fold(method)).mean()))

    def written(self, method: str) -> str:
        return self.problem.write(self.error(method))

    @property
    def methods(self) -> list[str]:
        return [method for method in METHODS if not np.isnan(self.error(method))]

    @property
    def best(self) -> str:
        return min(self.methods[1:], key=self.error, default="baseline")  # which comes first

    def beats(self, method: str, other: str) -> bool:
        """Return whether the lead is clear both from row to row and from fold to fold.

        Each fold's gaps are shares of its own loss, since a later fold can be on a larger scale.
        So half of the other's loss in every fold is always clear from fold to fold.
        """
        pairs = zip(self.by_fold(method), self.by_fold(other), strict=True)
        gaps = [(b - a) / ((a + b).mean() or 1) for a, b in pairs]
        both = np.concatenate(gaps), np.array([fold.mean() for fold in gaps])
        return self.error(method) < self.error(other) and all(map(is_clearly_positive, both))

    def leaned_on(self, method: str) -> list[str]:
        """Return up to three features, by how much the loss rises when each is scrambled."""
        problem, rng = self.problem, np.random.default_rng(0)
        X, y, d = self.rows[problem.features], problem.labels(self.rows), len(problem.features)
        rise = np.zeros(d + 1)
        for fitted, held in self.folds:
            # A copy of some held-out rows for each feature, and one more that stays as it is.
            some = rng.choice(held, max(20, min(4 * len(held), _SCRAMBLED_ROWS // d)))
            donors, copies = rng.choice(held, len(some)), np.arange(d + 1)[:, None]
            scrambled = {
                name: X[name].to_numpy()[np.where(copies == i, donors, some).ravel()]
                for i, name in enumerate(X)
            }
            with quietly():
                model = pipeline(problem, method).fit(X.iloc[fitted], y[fitted])
                guesses = model.predict(pd.DataFrame(scrambled)).reshape(d + 1, -1)
            rise += problem.losses(y[some], guesses).mean(axis=1)
        rise = rise[:d] - rise[d]
        top = np.argsort(-rise, kind="stable")[:3]
        return [problem.features[i] for i in top if i == top[0] or rise[i] > rise.max() / 10]

    def without(self, feature: str, method: str) -> str:
        if not (rest := [name for name in self.problem.features if name != feature]):
            return self.written("baseline")
        fewer = replace(self.problem, features=rest)
        return Validation(fewer, self.rows, self.folds).written(method)
