"""Checks for the practice in lesson 04."""

import re
from collections.abc import Set
from typing import Any

import numpy as np
from numpy.random import Generator

from lfd_aides._validation import Array
from lfd_aides.checks import Mistake, _scalers, call, check, close
from lfd_aides.checks._core import refuse_near_miss

_SNIPPETS = "ABCDEF"
_GAPS_REMAIN = (
    "gaps_remain",
    "A NaN is left. The plain mean of a column with a gap is itself NaN, and `== np.nan` is never "
    "true.",
)


@check
def predict_held(rng: Generator, function: Any) -> str:
    """`function(X, y, held, k)` gives 1-NN's labels for the held rows, on the best k columns."""
    for k in 4, 7:
        X, held = rng.normal(size=(90, 60)), rng.permutation(90) < 50
        y = np.zeros(90, dtype=int)
        y[held], y[~held] = (rng.permutation(np.tile([1, -1], half)) for half in (25, 20))
        _require_honest_fold(function, X, y, held, k)
    return "Your predictions are right, and no test label can change them."


@check
def fill_gaps(rng: Generator, function: Any) -> str:
    """`function(X_train, X_new)` fills each NaN of X_new with its training column's mean."""
    for N, d in (15, 3), (24, 5):
        X, X_new = (_scalers.uneven_data(rng, rows, d) for rows in (N, 11))
        for table in X, X_new:
            table[rng.permutation(d), np.arange(d)] = np.nan
        gaps = np.isnan(X_new)
        filled = call(function, X, X_new, shape=X_new.shape, if_nan=_GAPS_REMAIN)
        means = np.nanmean(X, axis=0)
        if close(filled, np.where(gaps, means, X_new)):
            continue
        if not close(filled[~gaps], X_new[~gaps]):
            raise Mistake("changed_known", "Leave the values that are not missing as they are.")
        _scalers.require_fitted_on_training(function, X, X_new)
        fills = (filled * gaps).sum(axis=0)
        if close(fills, np.nan_to_num(X).mean(axis=0)):
            raise Mistake("gaps_as_zeros", "You count each gap as a 0, which drags the mean down.")
        if close(fills, np.full(d, np.nanmean(X))):
            raise Mistake("one_mean", "Each column needs its own mean. Which `axis` is that?")
        if close(fills, np.nanmedian(X, axis=0)):
            raise Mistake("median", "You fill with the median. That is honest, but use the mean.")
        refuse_near_miss(fills, means)
        raise Mistake("wrong", "A gap should get the mean of its column's known values.")
    return "Each gap gets its training column's mean, whatever other new rows come with it."


@check
def find_the_leak(rng: Generator, answer: Any) -> str:
    """The letters of the snippets that snoop, as a string or a collection."""
    if answer is None or answer is ...:
        raise Mistake("not_attempted", "Replace `None` with your letters, in quotes.")
    letters = _letters(answer)
    if letters == set("ACDF"):
        return "You found every leak, and accused no honest snippet."
    if not letters <= set(_SNIPPETS):
        raise Mistake("shape", 'Give only letters from A to F, in one string such as "X, Y".')
    # One at a time, so that the feedback does not spell out the answer.
    if "A" not in letters:
        raise Mistake("missed_fit", "Look at each call that fits. Which rows has it been given?")
    if "B" in letters:
        raise Mistake(
            "fixed_transform", "Not every step before a split leaks. Does it learn from other rows?"
        )
    if "C" not in letters:
        raise Mistake("missed_choice", "Choosing is learning too. Does a test score pick a model?")
    if "D" not in letters:
        raise Mistake("missed_twins", "Is every test row really a stranger to the training set?")
    if "E" in letters:
        raise Mistake(
            "nested", "A search is safe if it is scored on rows that it was never given. Is one?"
        )
    raise Mistake("missed_best_score", "Is a winner ever scored on the folds that made it win?")


def _letters(answer: Any) -> set[str]:
    """Whatever is left of a list, however it is typed, without its punctuation and small words."""
    is_list = isinstance(answer, list | tuple | Set)
    text = " ".join(map(str, answer)) if is_list else str(answer)
    text = re.sub(r"\b(SNIPPETS?|ONLY|ALSO|PLUS)\b|AND", " ", text.upper())
    # "D-F" is a range, but the dashes in "A-C-D" only separate.
    for first, last in re.findall(r"(?<![\w–-])([A-F])[–-]([A-F])(?![\w–-])", text):
        text += _SNIPPETS[_SNIPPETS.index(first) : _SNIPPETS.index(last)]
    return set(re.findall(r"[^\W_]", text))


def _require_honest_fold(function: Any, X: Array, y: Array, held: Array, k: int) -> None:
    guesses, after_flips = (
        call(function, X, labels, held, k, shape=y[held].shape)
        for labels in (y, np.where(held, -y, y))
    )

    def follows(order: Array) -> bool:
        gaps = X[held][:, None, order] - X[~held][:, order]
        return close(guesses, y[~held][(gaps**2).sum(axis=2).argmin(axis=1)])

    agreement = y[~held] @ X[~held]
    by_size = np.argsort(np.abs(agreement))
    if follows(by_size[-k:]) and close(guesses, after_flips):
        return
    if close(guesses, y[held]) and close(after_flips, -y[held]):
        raise Mistake(
            "own_neighbor", "You return the test labels. Is each row its own nearest neighbor?"
        )
    if not close(guesses, after_flips):
        raise Mistake(
            "used_held_labels",
            "We flipped the test labels, and your predictions changed. That is a leak: score "
            "the columns on the training rows only.",
        )
    if follows(by_size[:k]):
        raise Mistake(
            "sorted_upward", "You keep the worst columns. `argsort` puts the least first."
        )
    if follows(np.argsort(agreement)[-k:]):
        raise Mistake(
            "no_absolute_value", "A column that runs against the labels is just as useful. Use |…|."
        )
    if follows(by_size):
        raise Mistake("no_selection", "You measure distance on all the columns. Keep only `k`.")
    raise Mistake(
        "wrong",
        "No test label leaks, but some predictions are not 1-NN's on the best `k` columns.",
    )
