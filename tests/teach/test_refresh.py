"""The committed notebooks, and the script that keeps them paired with their sources."""

import re

import nbformat
import pytest

from lfd_teach import refresh
from lfd_teach.refresh import ROOT, contents, pairs, read_source
from tests.support.notebooks import shows_a_figure

each_pair = pytest.mark.parametrize("source", pairs(), ids=lambda source: source.stem)


def test_every_notebook_has_a_source():
    found = {*ROOT.glob("notebooks/*.ipynb"), *ROOT.glob("assignments/*/*.ipynb")}
    assert found == set(pairs().values())


@each_pair
def test_a_notebook_has_the_cells_of_its_source(source):
    built = nbformat.read(pairs()[source], 4)
    assert contents(built) == contents(read_source(source)), "run: python run.py refresh"


@each_pair
def test_a_notebook_reads_well_before_it_is_run(source):
    path = pairs()[source]
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert path.stat().st_size < 1_000_000
    assert "widget-view" not in path.read_text(encoding="utf-8")
    assert "widgets" not in notebook.metadata
    for cell in notebook.cells:
        for link in re.findall(r"\]\((?!http)([^)#]+\.ipynb)", cell.source):
            assert (path.parent / link).exists(), link
        outputs = cell.get("outputs", [])
        assert not any(o.output_type == "error" or o.get("name") == "stderr" for o in outputs)
        if path.parent.name == "notebooks" and "outputs" in cell and shows_a_figure(cell.source):
            (picture,) = (output for output in outputs if "image/png" in output.get("data", {}))
            assert len(picture.metadata["image/png"]["alt"]) > 30


def test_edits_made_in_jupyter_are_never_overwritten_and_can_be_pulled(tmp_path):
    source, target = tmp_path / "hw1.md", tmp_path / "hw1" / "hw1.ipynb"
    source.write_bytes((ROOT / "assignments" / "src" / "hw1.md").read_bytes())
    refresh.refresh(source, target)
    edited = nbformat.read(target, 4)
    edited.cells[0].source += "\n\nDue on Friday."
    nbformat.write(edited, target)
    with pytest.raises(SystemExit, match="edited in Jupyter"):
        refresh.refresh(source, target)
    refresh.pull(source, target)
    assert contents(read_source(source)) == contents(edited)
