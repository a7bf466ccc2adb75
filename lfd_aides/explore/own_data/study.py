"""The student's choices and all that follows from them. A change discards what it makes stale."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import pandas as pd

from lfd_aides._text import named, quoted
from lfd_aides.explore.own_data import final, leaks, survey
from lfd_aides.explore.own_data.compare import Comparison, Progress, compare, unwatched
from lfd_aides.explore.own_data.methods import LEARNERS, METHODS, Settings, why_not
from lfd_aides.explore.own_data.script import script
from lfd_aides.explore.own_data.source import EXAMPLE, EXAMPLE_TARGET, File, Source, load
from lfd_aides.explore.own_data.split import SPLITS, TASKS, Problem, guess_task, lock_away, pose


class Study:
    """One table. What needs choices that cannot work raises a ValueError with the cure."""

    def __init__(self, source: Source, target: str | None = None, split: str = "random") -> None:
        self.group: str | None = None
        self.source = source
        self.settings = Settings()
        self.comparison: Comparison | None = None
        self.score: final.Score | None = None
        _require("split", split, SPLITS)
        self.split = split
        is_example = source.file.path == EXAMPLE and EXAMPLE_TARGET in source.table
        self.set_target(target or (EXAMPLE_TARGET if is_example else source.table.columns[-1]))

    @classmethod
    def of(cls, file: File, keywords: Mapping[str, Any], **choices: Any) -> "Study":
        return cls(load(file, keywords), **choices)

    def set_target(self, target: str) -> None:
        """Also guesses the task and the features afresh."""
        _require("target", target, list(self.source.table))
        self.target, self.group = target, None if self.group == target else self.group
        self._lock_away()
        self.task, self.features = self._guesses()

    def set_split(self, split: str) -> None:
        _require("split", split, SPLITS)
        self._split_again(split, self.group)

    def set_group(self, group: str | None) -> None:
        """It stops being a feature, since no held-out row will share its value."""
        if group is not None:
            _require("group", group, self.candidates)
        self._split_again(self.split, group)
        self.features = tuple(name for name in self.features if name != group)

    def inherit(self, old: "Study") -> None:
        """Keep the choices that were made for an earlier version of this table."""
        self.settings = old.settings
        shared = len(self.columns.keys() & old.columns.keys()) / len(old.columns)
        is_namesake = self.source.file.path.name == old.source.file.path.name
        if old.target not in self.columns or not (is_namesake or shared > 0.5):
            return
        self.set_target(old.target)
        if old.group in self.columns:
            self.set_group(old.group)
        task, suggested = old._guesses()
        if old.task != task:
            self.set_task(old.task)
        if old.features != suggested:
            mended = (set(self.features) & old.columns.keys()) - set(suggested)
            self.set_features([n for n in self.candidates if n in mended or n in old.features])

    def set_task(self, task: str) -> None:
        _require("task", task, TASKS)
        self.task = task
        self._discard()

    def set_features(self, features: Sequence[str]) -> None:
        features = [features] if isinstance(features, str) else list(features)
        candidates = self.candidates
        for name in features:
            _require("feature", name, candidates)
        self.features = tuple(name for name in candidates if name in features)
        self._discard()

    def set_settings(self, **changes: Any) -> None:
        _require("learner", changes.get("learner", self.settings.learner), LEARNERS)
        self.settings = replace(self.settings, **changes)
        self.comparison = self.score = None

    @property
    def candidates(self) -> list[str]:
        return [name for name in self.source.table if name != self.target]

    @property
    def sizes(self) -> tuple[int, int]:
        """How many rows are for training, and how many are locked away."""
        return len(self._training), len(self._test_rows)

    @cached_property
    def problem(self) -> Problem:
        return pose(self._training, self.target, self.features, self.task, self.split, self.group)

    @cached_property
    def likely_group(self) -> str | None:
        return None if self.group else leaks.likely_group(self.problem, self.columns)

    def compare(self, progress: Progress = unwatched) -> Comparison:
        if not self.comparison:
            problem, found = self.problem, compare(self.problem, self.settings, progress)
            if group := self.group or self.likely_group:
                other = replace(problem, group=None if self.group else group)
                with suppress(ValueError):  # the sample may hold too few groups
                    found = replace(found, other_way=compare(other, self.settings, progress))
            self.comparison = found
        return self.comparison

    def open_test_set(self, method: str, progress: Progress = unwatched) -> final.Score:
        _require("method", method, METHODS)
        problem, self.score = self.problem, None
        if reason := why_not(problem, method):
            raise ValueError(f"{quoted(method)} cannot be tested. {reason}")
        test = self.source.table.iloc[self._test_rows]
        score = final.score(problem, self.settings, method, test, progress)
        result = f"{self.describe(method)}: {problem.write(score.error)}"
        final.ledger.record(self.source, self._identity(method), result)
        self.score = score
        return score

    def other_results(self, method: str | None) -> list[str]:
        """What the test set of this table has already revealed about any other choice."""
        results = final.ledger.results(self.source)
        own = self._identity(method) if method and results else None
        return [result for choice, result in results.items() if choice != own]

    def describe(self, method: str) -> str:
        learner = "" if method == "baseline" else f" {self.settings}"
        count = len(self.features)
        return (
            f"{method}{',' * bool(learner)}{learner}, {quoted(self.target)} from {count} "
            f"feature{'s' * (count != 1)}, {self.split} split"
        ) + f" by {quoted(self.group)}" * bool(self.group)

    def script(self, method: str) -> str:
        return script(self.source, self.problem, self.settings, method)

    def _identity(self, method: str) -> str:
        """The script from the target on: the same for the same choice, wherever the file is."""
        return self.script(method).partition("\ntarget = ")[2]

    def _guesses(self) -> tuple[str, tuple[str, ...]]:
        features = survey.suggested_features(self.columns, self.target)
        return guess_task(self._training[self.target]), tuple(
            f for f in features if f != self.group
        )

    def _split_again(self, split: str, group: str | None) -> None:
        """Guesses that were left alone are made again, from the new training rows."""
        is_guessed = (self.task, self.features) == self._guesses()
        self.split, self.group = split, group
        self._lock_away()
        if is_guessed:
            self.task, self.features = self._guesses()

    def _lock_away(self) -> None:
        training, self._test_rows = lock_away(
            self.source.table, self.split, self.target, self.group
        )
        self._training: pd.DataFrame = self.source.table.iloc[training]
        self.columns = survey.profiles(self._training)
        self._discard()

    def _discard(self) -> None:
        for derived in "problem", "likely_group":
            vars(self).pop(derived, None)
        self.comparison = self.score = None


def _require(what: str, value: Any, options: Sequence[str]) -> None:
    if value not in options:
        raise ValueError(f"The {what} cannot be {quoted(value)}. Choose from {named(options, 20)}.")
