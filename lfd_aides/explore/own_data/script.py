"""A stand-alone script for one choice. Its model is written out from the very pipeline we fit."""

import inspect
import json
import textwrap
from collections import defaultdict
from typing import Any

from sklearn.base import BaseEstimator

from lfd_aides.explore.own_data import final, methods
from lfd_aides.explore.own_data.methods import Settings
from lfd_aides.explore.own_data.source import EXAMPLE, Source, place_for
from lfd_aides.explore.own_data.split import Problem

_WIDTH = 92
_SHUFFLE = "{rows} = {rows}.sample(frac=1, random_state=0)"
_LAST_FIFTH = "test = {rows}.tail(len({rows}) // 5)"
_SPLITS = {
    "random": [_SHUFFLE, _LAST_FIFTH],
    "stratified": [_SHUFFLE, 'test = {rows}.sort_values(target, kind="stable").iloc[2::5]'],
    "time": [_LAST_FIFTH],
}


def script(source: Source, problem: Problem, settings: Settings, method: str) -> str:
    writer = _Writer({"numbers": problem.numbers, "text": problem.texts})
    model = writer.code(methods.pipeline(problem, settings, method), taken=len("model = "))
    writer.imports["lfd_aides.datasets"].add("load_table")
    path, remark = _literal(source.file.path.as_posix()), ""
    if source.file.upload is not None:
        path, remark = _literal(place_for(source.file).name), "  # run this in the file's folder"
    elif source.file.path == EXAMPLE:
        writer.imports["importlib.resources"].add("files")
        path = f'files("lfd_aides.datasets") / "data" / "{EXAMPLE.name}"'
    keywords = "".join(f", {key}={_literal(value)}" for key, value in source.keywords.items())
    most = final.most_rows(settings, method)
    sample = f".tail({most})" if most and most < len(problem.rows) else ""
    groups = {name: columns for name, columns in writer.variables.items() if columns}
    kind = "str" if problem.classifies else "float"
    lines = [
        *(
            f"from {module} import {', '.join(sorted(names))}"
            for module, names in sorted(writer.imports.items())
        ),
        "",
        f"table = load_table({path}{keywords}){remark}",
        f"target = {_literal(problem.target)}",
        *(f"{name} = {_names(columns)}" for name, columns in groups.items()),
        f"features = {' + '.join(groups)}",
        "",
        *_split(problem),
        f"train = table.drop(test.index).dropna(subset=[target]){sample}",
        "test = test.dropna(subset=[target])",
        "",
        f"model = {model}",
        f"model.fit(train[features], train[target].astype({kind}))",
        f"predicted, actual = model.predict(test[features]), test[target].astype({kind})",
        "error = (predicted != actual).mean()"
        if problem.classifies
        else "error = ((predicted - actual) ** 2).mean() ** 0.5",
        f'print(f"test {problem.error_name}: {{error:{".1%" if problem.classifies else ".6g"}}}")',
    ]
    return "\n".join(lines) + "\n"


def _split(problem: Problem) -> list[str]:
    rule = _SPLITS[problem.split]
    if not problem.group:
        return [line.format(rows="table") for line in rule]
    return [
        f"group = {_literal(problem.group)}",
        "groups = table.drop_duplicates(group)  # one row stands for each group",
        *(line.format(rows="groups") for line in rule),
        *(line.format(rows="table") for line in rule[:-1]),
        "test = table[table[group].isin(test[group])]",
    ]


def _literal(value: Any) -> str:
    """Accents stay as typed, and so does a quote wherever Python allows it."""
    if isinstance(value, str) and '"' not in value and value.isprintable():
        return json.dumps(value, ensure_ascii=False)
    return repr(value)


def _names(columns: list[str]) -> str:
    lines = [""]
    for name in map(_literal, columns):
        if lines[-1] and len(lines[-1]) + len(name) > _WIDTH - 14:
            lines.append("")
        lines[-1] += f"{name}, "
    if len(lines) == 1:
        return f"[{lines[0][:-2]}]"
    return "[\n" + "".join(f"    {line.rstrip()}\n" for line in lines) + "]"


class _Writer:
    """Like an estimator's repr, which however abbreviates, and names no imports."""

    def __init__(self, variables: dict[str, list[str]]) -> None:
        self.variables = variables
        self.imports: dict[str, set[str]] = defaultdict(set)

    def code(self, value: Any, taken: int = 0) -> str:
        """`taken` is how much of the line is already used."""
        if isinstance(value, BaseEstimator):
            return self._call(value, taken)
        if isinstance(value, tuple):
            return f"({', '.join(self.code(part, taken + 14) for part in value)})"
        if isinstance(value, list):
            for name, columns in self.variables.items():
                if value is columns:
                    return name
            return self._wrapped("[", [self.code(part, 4) for part in value], "]", taken)
        return self._imported(value) if callable(value) else _literal(value)

    def _call(self, estimator: BaseEstimator, taken: int) -> str:
        name, arguments = self._imported(type(estimator)), []
        for key, parameter in inspect.signature(type(estimator)).parameters.items():
            value = getattr(estimator, key)
            if parameter.default is parameter.empty:
                arguments.append(self.code(value, taken + len(name)))
            elif repr(value) != repr(parameter.default) or key in ("n_neighbors", "alpha"):
                arguments.append(f"{key}={self.code(value)}")
        if arguments and arguments[0].startswith("["):
            return f"{name}({', '.join(arguments)})"
        return self._wrapped(f"{name}(", arguments, ")", taken)

    def _wrapped(self, start: str, parts: list[str], end: str, taken: int) -> str:
        line = start + ", ".join(parts) + end
        if "\n" not in line and taken + len(line) <= _WIDTH - 8:
            return line
        return f"{start}\n" + textwrap.indent(",\n".join(parts), "    ") + f",\n{end}"

    def _imported(self, thing: Any) -> str:
        self.imports[thing.__module__.split("._")[0]].add(thing.__name__)
        return str(thing.__name__)
