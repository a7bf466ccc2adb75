"""Opens the test set, and remembers that it did."""

import numpy as np
import pandas as pd
from scipy.stats import t as student_t

from lfd_aides._text import quoted
from lfd_aides._validation import Array
from lfd_aides.explore.own_data.methods import pipeline, quietly
from lfd_aides.explore.own_data.problem import Problem


def fitted_rows(problem: Problem, method: str) -> pd.DataFrame:
    """Cleaning compares every pair of training rows, and k-NN every test row with each of them."""
    most = 100_000 if problem.learner == "k-NN" else len(problem.rows)
    return problem.rows.tail(5_000 if method == "cleaned" else most)


def score(problem: Problem, method: str, test: pd.DataFrame) -> list[float]:
    """Return the test error, and the two ends of its 95% interval."""
    if test.empty:
        raise ValueError(f"No test row has {quoted(problem.target)}. Delete the rows without it.")
    rows, features = fitted_rows(problem, method), problem.features
    with quietly():
        model = pipeline(problem, method).fit(rows[features], problem.labels(rows))
        losses = problem.losses(problem.labels(test), model.predict(test[features]))
    mean, (n, z) = losses.mean(), _evidence(losses, test, problem.group)
    middle, half = mean, z * losses.std() / np.sqrt(max(n - 1, 1))
    if problem.classifies:  # Wilson's, which does not shrink to nothing when no mistake is made
        middle = (mean + z**2 / (2 * n)) / (1 + z**2 / n)
        half = z * np.sqrt(mean * (1 - mean) / n + z**2 / (4 * n**2)) / (1 + z**2 / n)
    return list(problem.error([mean, max(middle - half, 0), middle + half]))


def _evidence(losses: Array, rows: pd.DataFrame, group: str | None) -> tuple[float, float]:
    """Return how many independent rows these are worth, and how many standard errors make 95%."""
    if not group:
        return len(losses), 1.96
    gaps = losses - losses.mean()
    sums = np.bincount(pd.factorize(rows[group], use_na_sentinel=False)[0], gaps)
    worth = len(gaps) * (gaps @ gaps) / (sums @ sums) if len(sums) > 1 and sums.any() else 0
    return float(np.clip(worth, len(sums), len(gaps))), student_t.ppf(0.975, max(len(sums) - 1, 1))


# For each table: its rows' hashes, a sample, and its scores. Rerunning a cell does not clear it.
opened: list[tuple[Array, pd.DataFrame, dict[str, str]]] = []


def results_on(table: pd.DataFrame) -> dict[str, str]:
    """Return the record of this table's test scores. A small edit does not make it a new table."""
    hashes = pd.util.hash_pandas_object(table, index=False).to_numpy()
    sample = table.iloc[:: 1 + len(table) // 200].copy()
    for old, seen, results in opened:
        if len(old) == len(hashes) and _agree(seen, sample) or np.isin(hashes, old).mean() > 0.5:
            return results
    opened.append((hashes, sample, {}))
    return opened[-1][2]


def _agree(old: pd.DataFrame, new: pd.DataFrame) -> bool:
    """In most columns. Ids that count up and lopsided labels would agree between strangers."""
    alike = []
    for name in old.columns.intersection(new.columns):
        known = old[name].notna() & new[name].notna()
        before, now = (table[name][known].astype(object) for table in (old, new))
        if not before.is_monotonic_increasing and before.value_counts().max() < 0.8 * len(before):
            alike.append((before == now).mean() > 0.9)
    return 2 * sum(alike) > len(alike)
