"""What students take from a site: the notebooks, their files, and the means to run them."""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from importlib.metadata import requires, version
from pathlib import Path

import nbformat

from lfd_teach.files import digest
from lfd_teach.site.lessons import SET_UP, Lesson
from lfd_teach.site.wheel import write_wheel

_COURSE = "course.json"
# No lesson imports these, and whatever has opened a notebook has its own.
_FRONT_END = {"jupyterlab", "nbclient", "nbconvert", "nbformat"}


def published_at(site: Path) -> str | None:
    record = site / _COURSE
    return json.loads(record.read_bytes())["url"] if record.exists() else None


def write_handout(
    site: Path, notebooks: Sequence[Lesson], carried: Mapping[str, Path], url: str | None
) -> None:
    folder = site / "notebooks"
    for made in folder, site / "downloads":
        made.mkdir()
    for name, path in carried.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
    wheel = write_wheel(site) if url else None
    for each in notebooks:
        notebook = nbformat.from_dict(each.handed_out)
        if wheel:
            notebook.cells.insert(0, _set_up_cell(f"{url}/{wheel.name}"))
            if notebook.nbformat_minor < 5:
                del notebook.cells[0]["id"]
        text = nbformat.writes(notebook) + "\n"
        (folder / f"{each.name}.ipynb").write_bytes(text.encode())
        # A page that is opened from the disk may load a script, but may not download a file.
        script = f"saveNotebook({json.dumps(each.name)}, {json.dumps(text)});"
        (site / "downloads" / f"{each.name}.js").write_text(script, encoding="utf-8")
    if wheel:
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        course = {
            "url": url,
            "wheel": wheel.name,
            "wheel_sha256": digest(wheel.read_bytes()),
            "files": {p.relative_to(folder).as_posix(): digest(p.read_bytes()) for p in paths},
        }
        (site / _COURSE).write_text(json.dumps(course, indent=1), encoding="utf-8")
        (site / "start.py").write_text(f"{_script('start')}\n\nstart({url!r})\n", encoding="utf-8")


def _set_up_cell(wheel: str) -> nbformat.NotebookNode:
    least = re.findall(r"^([\w-]+)>=([\d.]+)$", "\n".join(requires("lfd-aides") or []), re.M)
    needs = {name: number for name, number in least if name not in _FRONT_END}
    call = f"_set_up(\n    {wheel!r},\n    {version('lfd-aides')!r},\n    {needs},\n)"
    folded = {"cellView": "form", "jupyter": {"source_hidden": True}}  # in Colab, and in Jupyter
    source = f"{_script('set_up')}\n\n{call}"
    assert source.startswith(SET_UP)
    return nbformat.v4.new_code_cell(source, id="lfd-set-up", metadata=folded)


def _script(name: str) -> str:
    return (Path(__file__).with_name("scripts") / f"{name}.py").read_text(encoding="utf-8")
