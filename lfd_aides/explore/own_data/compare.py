"""Cross-validation of every method on the same folds, and which gaps are more than noise."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.base import clone

from lfd_aides._quiet import no_warnings
from lfd_aides._validation import Array
from lfd_aides.explore.own_data import methods
from lfd_aides.explore.own_data.methods import COMPARED_ROWS, METHODS, Settings
from lfd_aides.explore.own_data.split import FOLDS, Problem

Progress = Callable[[float, str], None]  # the share that is done, and what comes next

# Two standard errors, times Nadeau and Bengio's correction for folds whose training rows overlap:
# √(1 + 5/4) = 1.5 for five folds.
_STANDARD_ERRORS = 3


def unwatched(share: float, doing: str) -> None:
    """Progress that nobody is shown."""


class Gap(NamedTuple):
    size: float  # one method's error less another's
    noise: float

    @property
    def is_clear(self) -> bool:
        return abs(self.size) > self.noise


@dataclass(frozen=True, eq=False)
class Comparison:
    problem: Problem
    settings: Settings
    rows: int
    losses: dict[str, list[Array]]  # for each method and fold, one for each held-out row
    left_out: dict[str, str]  # the methods that could not be tried, and why
    other_way: "Comparison | None" = None  # with groups kept whole, if here they are not

    def error(self, method: str) -> float:
        return float(self.problem.error(np.concatenate(self.losses[method]).mean()))

    def fold_errors(self, method: str) -> Array:
        return self.problem.error(np.array([fold.mean() for fold in self.losses[method]]))

    @property
    def best(self) -> str:
        return min(self.losses, key=self.error)

    def gap(self, method: str, other: str) -> Gap:
        """Paired, because both methods met the same rows.

        Five folds can agree by luck, and rows in time order are not independent, so the standard
        error is taken both ways and the larger counts.
        """
        gaps = [a - b for a, b in zip(self.losses[method], self.losses[other], strict=True)]
        by_row, by_fold = np.concatenate(gaps), np.array([gap.mean() for gap in gaps])
        noise = _STANDARD_ERRORS * max(g.std(ddof=1) / np.sqrt(len(g)) for g in (by_row, by_fold))
        a, b = self.error(method), self.error(other)
        if not self.problem.classifies and a + b:
            noise /= a + b  # a − b = (a² − b²)/(a + b)
        return Gap(a - b, float(noise + 1e-9 * (a + b)))  # rounding is noise too

    def verdict(self) -> str:
        best, write = self.best, self.problem.write
        if not any(self._beats(method, "baseline") for method in self.losses):
            return (
                f"No method beats the baseline by more than noise. Either {self.settings} can "
                "learn little from these features, or there are too few rows to show it."
            )
        others = [method for method in self.losses if method != best]
        tied = [method for method in others if not self._beats(best, method)]
        beaten = [method for method in others if method not in tied]
        return " ".join(
            [
                f"The lowest {self.problem.error_name} is {write(self.error(best))}, for {best}.",
                *[f"It is clearly below that of: {', '.join(beaten)}."] * bool(beaten),
                *[f"Its lead is within noise over: {', '.join(tied)}."] * bool(tied),
            ]
        )

    def _beats(self, method: str, other: str) -> bool:
        gap = self.gap(method, other)
        return gap.is_clear and gap.size < 0


def compare(problem: Problem, settings: Settings, progress: Progress = unwatched) -> Comparison:
    X, y = problem.sample(COMPARED_ROWS)
    folds = problem.folds(y)
    fewest = min(len(fitted) for fitted, _ in folds)
    if settings.learner == "k-NN" and settings.k > fewest:
        raise ValueError(
            f"One fold is fitted on only {fewest} rows. Choose a k of at most {fewest}, or ridge."
        )
    losses, left_out = {}, {}
    for n, method in enumerate(METHODS):
        if reason := methods.why_not(problem, method):
            left_out[method] = reason
            continue
        model, by_fold = methods.pipeline(problem, settings, method), []
        try:
            for fold, (fitted, held) in enumerate(folds):
                progress((n + fold / FOLDS) / len(METHODS), f"{method}, fold {fold + 1}")
                with quietly():
                    predictions = clone(model).fit(X.iloc[fitted], y[fitted]).predict(X.iloc[held])
                by_fold.append(problem.losses(y[held], predictions))
            losses[method] = by_fold
        except ValueError as error:
            left_out[method] = f"A fold could not be fitted: {str(error).splitlines()[0]}"
    return Comparison(problem, settings, len(y), losses, left_out)


@contextmanager
def quietly() -> Iterator[None]:
    """A column may be constant in one fold. scikit-learn copes, but warns on every fit."""
    with no_warnings("", UserWarning, "sklearn"), np.errstate(divide="ignore", invalid="ignore"):
        yield
