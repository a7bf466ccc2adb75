"""Public names and their arguments stay for good. Add to public_names.txt; never take from it."""

import ast
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import lfd_aides
from lfd_teach.refresh import pairs, read_source

PINNED = Path(__file__).with_name("public_names.txt")


def arguments(function):
    parameters = inspect.signature(function).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    text = re.sub(r"<function (\w+) at \w+>", r"\1", str(inspect.Signature(bare)))
    return re.sub(r"=\([^()]{40,}\)", "=(...)", text)


def public_names():
    found = pkgutil.walk_packages(lfd_aides.__path__, "lfd_aides.")
    for module in [
        lfd_aides,
        *(importlib.import_module(m.name) for m in found if "._" not in m.name),
    ]:
        for name in getattr(module, "__all__", []):
            value, full = getattr(module, name), f"{module.__name__}.{name}"
            yield full + (arguments(value) if callable(value) else "")
            if inspect.isclass(value) and module is not lfd_aides:
                for method, function in inspect.getmembers(value, inspect.isfunction):
                    if method[0] != "_" and function.__module__.startswith("lfd_aides"):
                        yield f"{full}.{method}{arguments(function)}"


def test_the_public_names_are_the_pinned_ones():
    assert sorted(public_names()) == PINNED.read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("source", pairs(), ids=lambda source: source.stem)
def test_a_notebook_uses_only_public_names(source):
    code = "\n".join(cell.source for cell in read_source(source).cells if cell.cell_type == "code")
    nodes, modules, used = list(ast.walk(ast.parse(code))), {}, []
    for node in nodes:
        if isinstance(node, ast.ImportFrom) and node.module.startswith("lfd_aides"):
            assert "._" not in node.module
            for alias in node.names:
                parent = __import__(node.module, fromlist=[alias.name])
                if inspect.ismodule(value := getattr(parent, alias.name)):
                    assert alias.name[0] != "_"
                    modules[alias.asname or alias.name] = value
                else:
                    used.append((parent, alias.name))
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in modules:
            used.append((modules[node.value.id], node.attr))
    assert used and not [name for module, name in used if name not in module.__all__]
