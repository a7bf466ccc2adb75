"""Who may import what. docs/development.md gives the rules."""

import ast
import graphlib
import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

from lfd_aides import figures
from tests.support.checking import public_names

ROOT = Path(__file__).parents[1]
MATHEMATICS = ["preprocessing", "pca", "neighbors"]
MATHEMATICS += ["selection", "nonlinear", "hints", "cleaning", "penalties"]
LAYERS = [
    ["_text", "_quiet", "_errors"], ["_validation"], ["_numerics"], MATHEMATICS,
    ["datasets"], ["figures"], ["checks"], ["explore"], ["lfd_teach"],
    ["__init__", "__main__"],  # the ways in
]  # fmt: skip
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("lfd_aides", "lfd_teach")
    for path in (ROOT / package).rglob("*.py")
}


def imports_of(path):
    """The full name of everything that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, path
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def home(name):
    return name if name in FILES else name.rpartition(".")[0]


IMPORTS = {module: set(imports_of(path)) for module, path in FILES.items()}
# The bare package is no import of anything: it loads each learner on first use.
OURS = [(module, n) for module, names in IMPORTS.items() for n in names if n.startswith("lfd_")]
OURS = [(module, name) for module, name in OURS if name != "lfd_aides"]


def layer(name):
    package, part, *_ = *name.split("."), "__init__"
    part = part if package == "lfd_aides" else package
    return next(n for n, parts in enumerate(LAYERS) if part in parts)


def test_imports_point_down_and_form_no_cycle():
    assert not [(module, name) for module, name in OURS if layer(home(name)) > layer(module)]
    graph = graphlib.TopologicalSorter()
    for module, name in OURS:
        graph.add(module, home(name))
    graph.prepare()  # raises CycleError


def test_a_private_name_stays_in_its_folder_and_those_inside_it():
    for module, name in OURS:
        parts = name.split(".")
        for n in (n for n, part in enumerate(parts) if part.startswith("_")):
            owner = FILES[".".join(parts[:n])]
            assert FILES[module].is_relative_to(owner.parent), (module, name)
            assert owner.name == "__init__.py", (module, name)


def test_lessons_use_only_the_public_kits_and_mathematics():
    used = [(module, name) for module, name in OURS if module.startswith("lfd_aides.explore")]
    kit = {name.split(".", 2)[2] for _, name in used if name.startswith("lfd_aides.figures")}
    assert (
        {"Figure", "look"}
        <= kit
        <= {*figures.__all__, *(f"look.{n}" for n in figures.look.__all__)}
    )
    for module, name in used:
        if name.split(".")[1] in ["checks", *MATHEMATICS]:
            last, code = name.rpartition(".")[2], FILES[module].read_text(encoding="utf-8")
            taken = re.findall(rf"(?<![\w.]){last}\.(\w+)", code) if name in FILES else [last]
            assert set(taken) <= set(public_names(importlib.import_module(home(name)))), module


@pytest.mark.parametrize(
    ("code", "loaded"),
    [
        (f"for name in dir(lfd_aides) + {MATHEMATICS[3:]}: getattr(lfd_aides, name)", "sklearn"),
        ("from lfd_aides.datasets import *; load_digits(); load_wine()", ""),
        ("import io; lfd_aides.datasets.load_table(io.BytesIO(b'a,b\\n1,2'))", "pandas"),
        ("import lfd_aides.checks.hw1, lfd_aides.explore.scaling", "matplotlib"),
    ],
    ids=["mathematics", "bundled data", "load_table", "homework 1"],
)
def test_a_heavy_library_is_imported_only_when_it_is_used(code, loaded):
    heavy = {"matplotlib", "ipywidgets", "IPython", "sklearn", "pandas", "lfd_teach"}
    heavy -= {"pandas"} if loaded == "sklearn" else set()  # scikit-learn imports it if it can
    program = f"import sys, lfd_aides\n{code}\nprint(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == loaded
