"""Our notebooks use only what an instructor can use."""

import ast
import inspect

import pytest

from lfd_teach.refresh import pairs, read_source
from tests.support.checking import public_names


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
    assert used and not [name for module, name in used if name not in public_names(module)]
