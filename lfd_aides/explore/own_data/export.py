"""A stand-alone script for one choice. Its model is written out from the very steps that we fit."""

import inspect
import re
from typing import Any

from lfd_aides.explore.own_data import final, methods
from lfd_aides.explore.own_data.problem import Problem, lock_away

_SCRIPT = """\
import pandas as pd
from lfd_aides.datasets import load_table
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
{imports}

{lock_away}
table = {reading}
target = {problem.target!r}
numbers = {problem.numbers!r}
texts = {problem.texts!r}
train, test = lock_away(table, {problem.split!r}, target, {problem.group!r})
train, test = train.dropna(subset=[target]){sample}, test.dropna(subset=[target])

for_numbers = make_pipeline({numeric})
for_texts = {one_hot}
prepare = make_column_transformer((for_numbers, numbers), (for_texts, texts))
model = make_pipeline(prepare, {last})
model.fit(train[numbers + texts], train[target].astype({kind}))
predicted, actual = model.predict(test[numbers + texts]), test[target].astype({kind})
error = {error}
print(f"test {problem.error_name}: {{error:{digits}}}")"""
_MISTAKES = {"kind": "str", "error": "(predicted != actual).mean()", "digits": ".1%"}
_RMS = {"kind": "float", "error": "((predicted - actual) ** 2).mean() ** 0.5", "digits": ".6g"}


def script(problem: Problem, method: str, reading: str) -> str:
    """Return the script. `reading` is the code that loads the table."""
    numeric, one_hot, last = methods.steps(problem, method)
    used = [*numeric, one_hot, *last, *(v for step in last for v in step.get_params().values())]
    kinds = [u if callable(u) else type(u) for u in used if callable(u) or hasattr(u, "fit")]
    imports = {f"from {k.__module__.split('._')[0]} import {k.__name__}" for k in kinds}
    fitted = len(final.fitted_rows(problem, method))
    return _SCRIPT.format(
        problem=problem,
        imports="\n".join(sorted(imports)),
        reading=reading,
        lock_away=inspect.getsource(lock_away),
        sample=f".tail({fitted})" * (fitted < len(problem.rows)),
        numeric=_code(*numeric),
        one_hot=_code(one_hot),
        last=_code(*last),
        **(_MISTAKES if problem.classifies else _RMS),
    )


def _code(*steps: Any) -> str:
    return re.sub(r"<function (\w+) at \w+>", r"\1", " ".join(", ".join(map(repr, steps)).split()))
