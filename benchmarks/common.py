import platform
from importlib.metadata import version
from pathlib import Path

from joblib import cpu_count

from lfd_teach.refresh import read_source
from lfd_teach.site.lessons import folded_solution
from tests.support.notebooks import SOURCES

WATCH = Path(__file__).with_name("watch.js")


def solved(number):
    """A lesson with its folded solutions filled in, so that every figure has work to do."""
    notebook = read_source(SOURCES[number])
    for cell, following in zip(notebook.cells, notebook.cells[1:], strict=False):
        if "exercise" in cell.metadata.get("tags", []):
            cell.source = f"{folded_solution(following)}\n{cell.source.splitlines()[-1]}"
    return notebook


def machine(*packages):
    versions = ", ".join(f"{package} {version(package)}" for package in packages)
    print(
        f"{cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, {versions}"
    )


def header(*columns):
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
