"""Opens the test set, and remembers that it did."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.stats import t as student_t

from lfd_aides._text import quoted
from lfd_aides._validation import Array
from lfd_aides.explore.own_data import methods
from lfd_aides.explore.own_data.compare import Progress, quietly
from lfd_aides.explore.own_data.methods import Settings
from lfd_aides.explore.own_data.source import Source
from lfd_aides.explore.own_data.split import Problem, labels


@dataclass(frozen=True)
class Score:
    method: str
    error: float
    interval: tuple[float, float]  # 95%, if the test rows, or their groups, are independent
    baseline: float
    tested: int
    unlabelled: int
    fitted: int


def most_rows(settings: Settings, method: str) -> int | None:
    """Cleaning compares every pair of training rows, and k-NN every test row with each of them."""
    if method == "cleaned":
        return 5_000
    return 100_000 if settings.learner == "k-NN" and method != "baseline" else None


def score(
    problem: Problem, settings: Settings, method: str, test: pd.DataFrame, progress: Progress
) -> Score:
    rows = test.dropna(subset=[problem.target])
    if rows.empty:
        raise ValueError(
            f"No test row has a value for {quoted(problem.target)}. Delete the rows without one "
            "from the file, or choose another way to lock rows away."
        )
    X, y = problem.sample(most_rows(settings, method) or len(problem.rows))
    X_test, y_test = rows[X.columns], labels(rows, problem.target, problem.task).to_numpy()
    with quietly():
        progress(0.1, f"fitting on {len(y):,} rows")
        model = methods.pipeline(problem, settings, method).fit(X, y)
        progress(0.5, f"predicting {len(rows):,} rows")
        losses = problem.losses(y_test, model.predict(X_test))
        guesses = methods.pipeline(problem, settings, "baseline").fit(X, y).predict(X_test)
    error, baseline, low, high = (
        float(problem.error(loss))
        for loss in (
            losses.mean(),
            problem.losses(y_test, guesses).mean(),
            *_interval(losses, problem.classifies, *_evidence(losses, rows, problem.group)),
        )
    )
    return Score(method, error, (low, high), baseline, len(rows), len(test) - len(rows), len(y))


def _evidence(losses: Array, rows: pd.DataFrame, group: str | None) -> tuple[float, float]:
    """How many independent rows these are worth, and how many standard errors make 95%."""
    if not group:
        return len(losses), 1.96
    gaps = losses - losses.mean()
    sums = np.bincount(pd.factorize(rows[group], use_na_sentinel=False)[0], gaps)
    worth = len(gaps) * (gaps @ gaps) / (sums @ sums) if len(sums) > 1 and sums.any() else 0
    return float(np.clip(worth, len(sums), len(gaps))), student_t.ppf(0.975, max(len(sums) - 1, 1))


def _interval(losses: Array, are_mistakes: bool, n: float, z: float) -> tuple[float, float]:
    mean = losses.mean()
    if are_mistakes:  # Wilson's, which does not shrink to nothing when no mistake is made
        middle = (mean + z**2 / (2 * n)) / (1 + z**2 / n)
        half = z * np.sqrt(mean * (1 - mean) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    else:
        middle, half = mean, z * losses.std() / np.sqrt(max(n - 1, 1))
    return max(middle - half, 0), middle + half


@dataclass
class _Opened:
    rows: Array  # a hash of each
    sample: pd.DataFrame
    results: dict[str, str] = field(default_factory=dict)  # in words, by the code of the choice


class Ledger:
    """Knows a table by its rows or its columns, so that a new split, another file name or a small
    edit does not make it a new table."""

    def __init__(self) -> None:
        self._tables: list[_Opened] = []

    def results(self, source: Source) -> dict[str, str]:
        """Every choice that has been scored on this table."""
        return self._find(source).results if self._tables else {}

    def record(self, source: Source, choice: str, result: str) -> None:
        opened = self._find(source)
        if not opened.results:
            self._tables.append(opened)
        if (earlier := opened.results.get(choice, result)) != result:
            opened.results[choice + earlier] = f"{earlier} (before the file was changed)"
        opened.results[choice] = result

    def _find(self, source: Source) -> _Opened:
        rows = source.row_hashes
        sample = source.table.iloc[:: 1 + len(rows) // 200].copy()
        for old in self._tables:
            same_columns = len(old.rows) == len(rows) and _agree(old.sample, sample)
            if same_columns or np.isin(rows, old.rows).mean() > 0.5:
                return old
        return _Opened(rows, sample)


def _agree(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    """In most columns. Ids that count up and lopsided labels would agree between strangers."""
    alike = []
    for name in old.columns.intersection(new.columns):
        known = old[name].notna() & new[name].notna()
        before, now = (table[name][known].astype(object) for table in (old, new))
        if not before.is_monotonic_increasing and before.value_counts().max() < 0.8 * len(before):
            alike.append((before == now).mean() > 0.9)
    return 2 * sum(alike) > len(alike)


ledger = Ledger()  # lasts as long as the kernel, so that rerunning a cell does not clear it
