"""Steps 2 to 5: look, compare, test, and take the code home."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import ipywidgets as widgets

from lfd_aides._text import quoted
from lfd_aides.explore.own_data import drawing, geometry, html, leaks, methods, survey
from lfd_aides.explore.own_data.compare import Comparison
from lfd_aides.explore.own_data.session import Part, Step, menu, offer, row
from lfd_aides.explore.own_data.source import place_for
from lfd_aides.explore.own_data.split import Problem
from lfd_aides.explore.own_data.study import Study
from lfd_aides.figures import Figure


class Look(Step):
    number, title = 2, "look at the training rows"
    offers = "the column whose unit changes"

    def build(self) -> None:
        self.column = menu("Change the unit of", width="420px")
        self.on_change(self.column, self._choose)
        self._forget()

    def _forget(self) -> None:
        self._problem: Problem | None = None
        self._units: Figure | None = None
        self._others: list[Part] = []

    def act(self, action: Any) -> None:
        with self.session.lock:  # the unit slider is a what-if, and changes no later step
            action()
            self.refresh()

    def content(self) -> Iterator[Part]:
        if (problem := self.study.problem) is not self._problem:
            self._survey(problem)
        yield self._summary
        offer(self.column, problem.features, self._feature)
        yield self.column
        self._units = self._units or drawing.units(problem, self._encoded, self._feature)
        yield self._units
        yield from self._others

    def _choose(self, feature: str) -> None:
        self._feature, self._units = feature, None

    def _survey(self, problem: Problem) -> None:
        self._forget()
        self._encoded = encoded = geometry.encode(
            problem, problem.sample(geometry.SURVEYED_ROWS)[0]
        )
        variances = {name: encoded.variance(name) for name in problem.features}
        self._feature = max(variances, key=variances.__getitem__)
        self._summary = _columns(self.study, variances, len(encoded.Z))
        if len(problem.numbers) > 1:
            self._others = [
                drawing.correlations(problem, encoded),
                drawing.spectrum(problem, encoded),
            ]
        else:
            self._others = [html.paragraph("Correlations and PCA need two numeric features.")]
        self._problem = problem


def _columns(study: Study, variances: dict[str, float], surveyed: int) -> str:
    problem, total = study.problem, sum(variances.values()) or 1
    rows = [
        [
            name,
            "target" if name == problem.target else "feature" if name in variances else "not used",
            ("number" if column.is_number else "text") + f", {column.flaw}" * bool(column.flaw),
            f"{column.missing:,}",
            f"{column.distinct:,}",
            *survey.scale(problem.rows[name]),
            f"{variances[name] / total:.1%}" if name in variances else "",
        ]
        for name, column in sorted(
            study.columns.items(),
            key=lambda item: (item[0] != problem.target, -variances.get(item[0], -1)),
        )
    ]
    said = survey.remarks(problem, study.columns)
    if surveyed < len(problem.rows):
        said.append(
            f"Shares of the distance, correlations and PCA use {_sample(problem, surveyed)}."
        )
    head = ["column", "role", "kind", "missing", "distinct", "least", "most", "σ", "of distance"]
    alarms = leaks.alarms(problem, study.columns, study.likely_group)
    alerts = "".join(html.alert(html.paragraph(alarm)) for alarm in alarms)
    return alerts + html.table(head, rows, "lllrrrrrr") + html.bullets(said)


class Compare(Step):
    number, title = 3, "compare the methods"
    offers = "the learner; k or λ; how many columns PCA and selection keep"

    def build(self) -> None:
        self.menus = {
            "learner": menu("Learner", methods.LEARNERS),
            "k": menu("Neighbors k", [1, 3, 5, 9, 15, 25, 51]),
            "lam": menu("Weight decay λ", [(f"{10.0**n:g}", 10.0**n) for n in range(-2, 5)]),
            "keep": menu(
                "PCA and selection keep",
                [("half, at most 10", 0), *((str(n), n) for n in (1, 2, 3, 5, 10, 20, 50))],
            ),
        }
        for name, control in self.menus.items():
            self.on_change(control, partial(self._set, name))
        self.button = widgets.Button(description="Compare", button_style="primary")
        self.on_click(self.button, self._compare)
        self._controls = row(*self.menus.values(), self.button)
        self._forget()

    def _forget(self) -> None:
        self._drawn: tuple[Comparison, Figure] | None = None

    def work(self) -> None:
        self._compare()
        self.refresh()

    def _set(self, name: str, value: Any) -> None:
        self.study.set_settings(**{name: value})

    def _compare(self) -> None:
        self.study.compare(self.progress)

    def content(self) -> Iterator[Part]:
        study = self.study
        problem, settings, comparison = study.problem, study.settings, study.comparison
        for name, control in self.menus.items():
            control.value = getattr(settings, name)
        self.menus["k"].layout.display = None if settings.learner == "k-NN" else "none"
        self.menus["lam"].layout.display = "none" if settings.learner == "k-NN" else None
        self.button.disabled = comparison is not None
        yield self._controls
        if not comparison:
            self._forget()
            yield html.paragraph("These choices have not been compared yet. Press Compare.")
            return
        rows = [
            [
                method,
                problem.write(comparison.error(method)),
                "{} to {}".format(*map(problem.write, (min(folds), max(folds)))),
                methods.describe(problem, settings, method),
            ]
            for method in comparison.losses
            for folds in [comparison.fold_errors(method)]
        ]
        said = [f"Left out {method}. {why}" for method, why in comparison.left_out.items()]
        if problem.split == "time":
            earlier = "the groups that began before it" if problem.group else "the rows before it"
            said.append(f"Each fold is predicted from {earlier} alone.")
        if comparison.rows < len(problem.rows):
            said.append(
                f"This uses {_sample(problem, comparison.rows)}. More rows tend to lower the "
                "errors, and can change their order."
            )
        yield (
            html.table(["method", problem.error_name, "folds", "what it is"], rows, "lrrl")
            + html.bullets(said)
            + html.paragraph("", comparison.verdict())
            + _both_ways(comparison)
        )
        if not self._drawn or self._drawn[0] is not comparison:
            self._drawn = comparison, drawing.contest(comparison)
        yield self._drawn[1]


class Open(Step):
    number, title = 4, "open the test set"
    offers = "the method; a button that opens the test set"

    def build(self) -> None:
        self.method = menu("My one choice", width="280px")
        self.button = widgets.Button(description="Open the test set", button_style="danger")
        self.on_change(self.method, self._choose)
        self.on_click(self.button, self._open)
        self._controls = row(self.method, self.button)
        self._chosen: tuple[Study, str] | None = None

    def _choose(self, method: str) -> None:
        self._chosen, self.study.score = (self.study, method), None

    def _open(self) -> None:
        self.study.open_test_set(self.method.value, self.progress)

    def content(self) -> Iterator[Part]:
        study = self.study
        problem, score = study.problem, study.score
        usable = [method for method in methods.METHODS if not methods.why_not(problem, method)]
        if score:
            self._chosen = study, score.method
        if self._chosen and (self._chosen[0] is not study or self._chosen[1] not in usable):
            self._chosen = None
        method = self._chosen[1] if self._chosen else ""
        offer(self.method, [("choose a method…", ""), *((name, name) for name in usable)], method)
        self.button.disabled = not method or score is not None
        yield self._controls
        if not score:
            earlier = study.other_results(method)
            yield _warning(earlier, is_open=False) + html.paragraph(
                f"The button scores {study.describe(method)}."
                if method
                else "Nothing is scored until you choose a method and press the button.",
                "The test set is closed.",
            )
            return
        low, high = map(problem.write, score.interval)
        said = [f"Test rows left out for a missing target: {score.unlabelled:,}."]
        said *= bool(score.unlabelled)
        units = "groups" if problem.group else "rows"
        if score.fitted < len(problem.rows):
            said.append(f"To finish in seconds, it was fitted on {_sample(problem, score.fitted)}.")
        yield (
            _warning(study.other_results(method), is_open=True)
            + html.paragraph(
                f"That is for {study.describe(method)}, on {score.tested:,} test rows. If {units} "
                f"are independent, a 95% interval is about {low} to {high}. The baseline scores "
                f"{problem.write(score.baseline)}.",
                f"Test {problem.error_name}: {problem.write(score.error)}.",
            )
            + html.bullets(said)
        )


class Script(Step):
    number, title = 5, "take the code with you"

    def content(self) -> Iterator[Part]:
        study = self.study
        if not study.score:
            yield html.paragraph("The script appears here once you open the test set in step 4.")
            return
        method = study.score.method
        remark = "# This test set has scored other choices too, so its score is optimistic.\n"
        yield html.code(remark * bool(study.other_results(method)) + study.script(method))
        if (upload := study.source.file.upload) is not None:
            if not (place := place_for(study.source.file)).exists():
                place.write_bytes(upload)
            yield html.paragraph(f"The script reads your upload from {place.absolute()}.")


def _both_ways(comparison: Comparison) -> str:
    if not (other := comparison.other_way):
        return ""
    mixed, whole = (other, comparison) if comparison.problem.group else (comparison, other)
    write, group = comparison.problem.write, quoted(whole.problem.group)
    tried = [method for method in whole.losses if method in mixed.losses]
    rows = [
        [way, *(write(result.error(method)) for method in tried)]
        for way, result in [("groups cut apart", mixed), ("groups kept together", whole)]
    ]
    which = "second" if whole is comparison else "first"
    return html.paragraph(
        f"In the first row, a held-out row can have relatives with its own {group} among the rows "
        "that are fitted. In the second it has none. A gap between them is what a method gains by "
        f"recognizing a group, which is no help with a new one. Your test set is like the {which}.",
        "The error, both ways.",
    ) + html.table(["folds", *tried], rows, "l" + "r" * len(tried))


def _warning(earlier: list[str], is_open: bool) -> str:
    if not earlier:
        return ""
    return html.alert(
        html.paragraph(
            "This table's test set was already opened for another choice:",
            "This number is no longer honest." if is_open else "A second look is not a test.",
        ),
        html.bullets(earlier),
        html.paragraph(
            "Once test scores can sway which choice you keep, the test rows have become part of "
            "training, and the best of those scores is partly luck. Report the first score, or "
            "all of them, or test on new rows."
        ),
    )


def _sample(problem: Problem, count: int) -> str:
    which = "the latest" if problem.split == "time" else "a random sample of"
    return f"{which} {count:,} of the {len(problem.rows):,} training rows"
