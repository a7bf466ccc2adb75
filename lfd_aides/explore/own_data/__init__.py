"""The five steps of notebook 10, on a table of your own. See docs/your-data.md.

Only `choose`, `steps`, `session`, `html` and `drawing` know of widgets or plotting. Only `final` is
ever handed the test rows.
"""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar

from lfd_aides.explore.own_data.choose import Choose
from lfd_aides.explore.own_data.session import Session, Step
from lfd_aides.explore.own_data.source import EXAMPLE, File
from lfd_aides.explore.own_data.steps import Compare, Look, Open, Script
from lfd_aides.explore.own_data.study import Study

__all__ = ["Project"]


class Project:
    """A table and the choices made about it. Show each step as the last line of a cell.

    With no `path` it starts on the bundled penguins. Every argument can also be set in the
    widgets, but those written here survive a rerun. `task` is "classification" or "regression",
    `split` is "random", "stratified" or "time", and `learner` is "k-NN" or "ridge". `group` names
    a column, such as a patient's id, whose rows must stay together on one side of every split. Any
    other keyword, such as `missing`, goes to `datasets.load_table`.
    """

    _latest: ClassVar[Session | None] = None

    def __init__(
        self,
        path: str | PathLike[str] | None = None,
        *,
        target: str | None = None,
        features: Sequence[str] | None = None,
        task: str | None = None,
        split: str = "random",
        learner: str = "k-NN",
        group: str | None = None,
        **keywords: Any,
    ) -> None:
        file = File(EXAMPLE if path is None else Path(path).expanduser().absolute())
        study = Study.of(file, keywords, target=target, split=split)
        study.set_settings(learner=learner)
        if group is not None:
            study.set_group(group)
        if features is not None:
            study.set_features(features)
        if task is not None:
            study.set_task(task)
        # Cells further down may still show the last project's results.
        if Project._latest:
            Project._latest.retire()
        self._session = Project._latest = Session(study)

    def choose(self) -> Step:
        """Step 1: the file, the target, the features, and which rows are locked away."""
        return self._step(Choose)

    def look(self) -> Step:
        """Step 2: the columns of the training rows, their units, correlations and PCA."""
        return self._step(Look)

    def compare(self) -> Step:
        """Step 3: every method under cross-validation on the training rows."""
        return self._step(Compare)

    def test(self, method: str | None = None) -> Step:
        """Step 4: a button that opens the test set. Naming a method opens it at once.

        The methods are "baseline", "raw", "normalized", "whitened", "PCA", "selected", "cleaned".
        """
        step = self._step(Open)
        if method is not None:
            with self._session.changing(step.number):
                step.study.open_test_set(method)
        return step

    def script(self) -> Step:
        """Step 5: a script that reproduces the choice of step 4 and its test score."""
        return self._step(Script)

    def _step(self, kind: type[Step]) -> Step:
        with self._session.lock:
            if kind.number not in self._session.steps:
                self._session.steps[kind.number] = kind(self._session)
            return self._session.steps[kind.number]
