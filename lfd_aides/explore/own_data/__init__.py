"""The five steps of notebook 10, on a table of your own. Only `test` reads a test row."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from lfd_aides._text import counted, named, quoted
from lfd_aides.datasets.table.assemble import read
from lfd_aides.explore.own_data import columns, dependence, drawing, export, final, methods
from lfd_aides.explore.own_data.page import alert, paragraph, show, show_figure, table
from lfd_aides.explore.own_data.problem import COMPARED_ROWS, MOST_FEATURES, Problem, lock_away
from lfd_aides.explore.own_data.validation import Validation

__all__ = ["Project"]

_PENGUINS = Path(str(files("lfd_aides.datasets")), "data", "penguins.csv")
_CHANGE = 'Your choices go in the first cell, as in Project("mine.csv", target="price").'
_LUCK = "The best of several is partly luck. Report the first, or all of them, or test on new rows."
_DEPENDENT = "The rows may not be independent."
_SPLITS = {"random": "a random fifth", "stratified": "a stratified fifth", "time": "the last fifth"}


class Project:
    """A table and the choices made about it. With no `path`, the bundled penguins.

    target    the column to predict; by default the last
    features  the columns to predict it from; by default all that look usable
    without   columns to leave out of the features
    task      "classification" or "regression"; by default judged from the target
    split     "random", "stratified" or "time"
    group     a column, such as a patient's id, whose rows stay on one side of every split
    learner   "k-NN" with `k` neighbors, or "ridge" with weight decay `lam`
    keep      how many columns PCA and selection keep; by default half, and at most 10

    Any other keyword, such as `missing`, goes to `datasets.load_table`.
    """

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        *,
        target: str | None = None,
        features: Sequence[str] | None = None,
        without: Sequence[str] = (),
        task: str | None = None,
        split: str = "random",
        group: str | None = None,
        learner: str = "k-NN",
        k: int = 5,
        lam: float = 1.0,
        keep: int | None = None,
        **keywords: Any,
    ) -> None:
        _require("split", split, list(_SPLITS))
        _require("learner", learner, ["k-NN", "ridge"])
        _require("task", task or "regression", ["classification", "regression"])
        if not (k >= 1 and k == int(k) and lam >= 0 and (keep is None or keep >= 1)):
            raise ValueError("k= and keep= must be whole numbers from 1 up, and lam= at least 0.")
        self.path, self._keywords = Path(path or _PENGUINS).expanduser().absolute(), keywords
        self.table, self._report = read(self.path, **keywords)
        target = target or (self.table.columns[-1] if path else "species")
        _require("target", target, list(self.table))
        others = [name for name in self.table if name != target]
        for name in [*_listed(features), *_listed(without), *_listed(group)]:
            _require("column", name, others)
        self.target, self.split, self.group = target, split, group
        training, self._test = lock_away(self.table, split, target, group)
        self._flaws = {name: columns.flaw(training[name]) for name in others}
        usable = [name for name in others if not self._flaws[name] and name != group]
        wanted = set(usable if features is None else _listed(features)) - set(_listed(without))
        chosen = [name for name in others if name in wanted]
        self._cut_off = chosen[MOST_FEATURES:] if features is None else []
        self._problem = Problem(
            training.dropna(subset=[target]), target, chosen[: len(chosen) - len(self._cut_off)],
            task == "classification" if task else columns.holds_classes(training[target]),
            split, group, learner, int(k), lam, keep and int(keep),
        )  # fmt: skip
        self.numbers, self.texts = self._problem.numbers, self._problem.texts
        self.learner, self._tested = methods.learner(self._problem), ""

    def __repr__(self) -> str:
        problem = self._problem
        features = counted(len(problem.features) + len(self._cut_off), "feature")
        return (
            f"{self.path.name}: {'classification' if problem.classifies else 'regression'} of "
            f"{quoted(self.target)} from {f'the first {MOST_FEATURES} of ' * bool(self._cut_off)}"
            f"{features}, {self.split} split{f' by {quoted(self.group)}' * bool(self.group)}, "
        ) + (f"{problem.k}-NN" if problem.learner == "k-NN" else f"ridge with λ = {problem.lam:g}")

    def choose(self) -> None:
        """Show step 1: how the file was read, which columns are used, and what is locked away."""
        problem, (height, width), locked = self._problem, self.table.shape, len(self._test)
        said = [f"The file has {height:,} rows and {width:,} columns.", *self._report.notes]
        said.append(f"The features are {named(used := problem.features, 20)}.")
        for flaw in "empty", "constant", "id-like", "dates":
            if unused := [n for n in self._flaws if self._flaws[n] == flaw and n not in used]:
                said.append(f"Left out as {flaw}, unless features= names it: {named(unused)}.")
        if unlabelled := height - locked - len(problem.rows):
            said.append(f"Left out {counted(unlabelled, 'training row')} with no target.")
        cut = f"Past the limit, and left out unless features= names them: {named(self._cut_off)}."
        doubts = self._report.doubts + [cut] * bool(self._cut_off)
        how = f"They are {_SPLITS[self.split]}{' of the groups' * bool(self.group)}. {_CHANGE}"
        split = paragraph(how, f"{locked:,} rows are locked away.")
        self._show(*map(alert, doubts), *map(paragraph, said), split)

    def look(self, unit: str | None = None) -> None:
        """Show step 2: the training rows. The slider changes the unit of the feature `unit`."""
        problem, rows = self._problem, self._problem.rows.tail(5_000)
        variances = pd.Series({name: columns.spread(rows[name]) for name in problem.features})
        variances = variances.sort_values(ascending=False, kind="stable")
        _require("unit", unit := unit or variances.index[0], problem.features)
        shares = (variances / (variances.sum() or 1)).head(30).items()
        lines = [[n, *columns.summary(problem.rows[n]), f"{share:.1%}"] for n, share in shares]
        said = list(columns.remarks(problem))
        said += ["The table has the 30 features of largest share."] * (len(variances) > 30)
        said += ["Shares and pictures use 5,000 training rows."] * (len(rows) < len(problem.rows))
        head = ["feature", "missing", "distinct", "least", "most", "σ", "share of the distance"]
        self._show(*self._alarms("raw", "normalized"), table(head, lines), *map(paragraph, said))
        show_figure(drawing.units(problem, variances, unit, rows))
        if len(self.numbers) > 1:
            show_figure(drawing.directions(problem, rows[[*problem.features, self.target]]))

    def folds(self) -> tuple[pd.DataFrame, Any, Any]:
        """Return X and y of the training rows that step 3 uses, and each fold's (fitted, held)."""
        rows = self._usual.rows
        return rows[self._problem.features], self._problem.labels(rows), self._usual.folds

    def compare(self) -> None:
        """Show step 3: every method under cross-validation on the training rows."""
        problem, usual = self._problem, self._usual
        fewest = min(len(fitted) for fitted, _ in usual.folds)
        if problem.learner == "k-NN" and problem.k > fewest:
            raise ValueError(f"One fold is fitted on only {fewest} rows. Set k={fewest} or less.")
        best, rivals = usual.best, ["baseline", "normalized"]
        stricter = {check.way: check.strict for check, _ in self._doubts(best, "normalized")}

        def against(method: str) -> Iterator[str]:
            for other in rivals:
                wins, loses = usual.beats(method, other), usual.beats(other, method)
                yield "better" if wins else "worse" if loses else "within noise" * (method != other)

        head = ["method", problem.error_name, *(f"with {way}" for way in stricter)]
        ways = [usual, *stricter.values()]
        lines = [[m, *(way.written(m) for way in ways), *against(m)] for m in usual.methods]
        errors = table([*head, *(f"against {rival}" for rival in rivals)], lines)
        self._show(*self._alarms(best, "normalized"), errors)
        show(*self._conclusions(best, stricter))
        show_figure(drawing.contest(usual, stricter))

    def test(self, method: str | None = None) -> None:
        """Show step 4: the named method's score on the test rows. With none, they stay closed."""
        problem, earlier = self._problem, final.results_on(self.table)
        if method is None:
            cure = 'Write your one choice into this cell, as in project.test("normalized").'
            seen = [alert(f"It has been opened before, for {each}.") for each in earlier.values()]
            return self._show(paragraph(cure, "The test set is closed."), *seen)
        _require("method", method, methods.METHODS)
        rows = self._test.dropna(subset=[self.target])
        error, low, high = map(problem.write, final.score(problem, method, rows))
        baseline = problem.write(final.score(problem, "baseline", rows)[0])
        choice = str(self).removeprefix(f"{self.path.name}: ")
        earlier[export.script(problem, method, "") + error] = f"{method} ({choice}): {error}"
        self._tested, fitted = method, len(final.fitted_rows(problem, method))
        said = (
            f"That is for {method}, fitted on {fitted:,} training rows and scored on {len(rows):,} "
            f"test rows. If {'groups' if self.group else 'rows'} are independent, a 95% interval "
            f"is about {low} to {high}. The baseline scores {baseline}."
        )
        score = paragraph(said, f"Test {problem.error_name}: {error}.")
        self._show(score, *(alert(*warning) for warning in self._warnings()))

    def script(self) -> None:
        """Print step 5: a script that reproduces the choice of step 4 and its test score."""
        if not self._tested:
            return print("The script appears when you run this cell after opening the test set.")
        keywords = "".join(f", {key}={value!r}" for key, value in self._keywords.items())
        reading = f"load_table({self.path.as_posix()!r}{keywords})"
        for text, bold in self._warnings():
            print(textwrap.fill(f"{bold} {text}", 98, initial_indent="# ", subsequent_indent="# "))
        print(export.script(self._problem, self._tested, reading))

    @cached_property
    def _usual(self) -> Validation:
        rows = self._problem.rows.tail(COMPARED_ROWS)
        return Validation(self._problem, rows, self._problem.folds(rows))

    @cached_property
    def _checks(self) -> list[dependence.Check]:
        return list(dependence.checks(self._usual))

    def _doubts(self, *tried: str) -> Iterator[tuple[dependence.Check, str]]:
        """Yield each check that disagrees for one of these methods, and that in words."""
        for check in self._checks:
            if any(map(check.disagrees, tried)):
                shown = dict.fromkeys([tried[0], next(filter(check.disagrees, tried))])
                yield check, " ".join([*map(check.both_errors, shown), check.cure])

    def _alarms(self, *tried: str) -> list[str]:
        found = [alert(text, _DEPENDENT) for _, text in self._doubts(*tried)]
        return found + list(map(alert, columns.alarms(self._problem, self._flaws)))

    def _warnings(self) -> Iterator[tuple[str, str]]:
        """Yield what must stand beside the test score, and a headline for each."""
        for _, text in self._doubts(self._tested, self._usual.best, "normalized"):
            yield text, _DEPENDENT
        if len(results := final.results_on(self.table)) > 1:
            text = f"Its scores were: {'; '.join(results.values())}. {_LUCK}"
            yield text, "This table's test set has been opened for more than one choice or version."

    def _conclusions(self, best: str, stricter: dict[str, Validation]) -> Iterator[str]:
        problem, usual = self._problem, self._usual
        yield from (paragraph(f"Left out {name}: {why}") for name, why in usual.failures.items())
        if len(usual.rows) < len(problem.rows):
            yield paragraph(f"This uses {len(usual.rows):,} training rows. More tend to do better.")
        others = {each.way: each.strict for each in self._checks if each.way not in stricter}
        if self.group:
            folds = replace(problem, group=None).folds(usual.rows)
            others["the groups cut apart"] = Validation(problem, usual.rows, folds)
        if also := [f"{each.written(best)} with {way}" for way, each in others.items()]:
            yield paragraph(f"With the folds cut in other ways, {best} has {'; '.join(also)}.")
        if not any(usual.beats(method, "baseline") for method in usual.methods):
            why = "Either these features teach this learner little, or the rows are too few."
            yield paragraph(why, "No method beats the baseline by more than noise.")
            return
        tied = [other for other in usual.methods if other != best and not usual.beats(best, other)]
        but = " and ".join(f"{each.written(best)} with {way}" for way, each in stricter.items())
        error = usual.written(best) + f", but {but}" * bool(but)
        yield paragraph(
            f"Its lead is within noise over {', '.join(tied)}." if tied else "Its lead is clear.",
            f"The lowest {problem.error_name} is that of {best}: {error}.",
        )
        leaned_on = usual.leaned_on(best)
        errors = (f"{usual.without(name, best)} without {quoted(name)}" for name in leaned_on)
        yield paragraph(
            f"Its {problem.error_name} is {', '.join(errors)}; the baseline's is "
            f"{usual.written('baseline')}. Would you know each of these before the target? If not, "
            f"leave it out, as in without={leaned_on[:1]}.",
            f"That score leans most on {named(leaned_on)}.",
        )

    def _show(self, *parts: str) -> None:
        """Every output names its choices, so that none passes for another project's."""
        show(paragraph(str(self), style="font-size: smaller; margin: 0.6em 0"), *parts)


def _listed(names: Sequence[str] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else list(names)


def _require(what: str, value: Any, options: Sequence[str]) -> None:
    if value not in options:
        raise ValueError(f"The {what} cannot be {quoted(value)}. Choose from {named(options, 20)}.")
