"""Packs the package that is running into a wheel, so that a site needs no clone and no network."""

import base64
import hashlib
from collections.abc import Iterator
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from lfd_teach.lab import PRESENTER, shipped_notebooks

_WHEEL = b"Wheel-Version: 1.0\nGenerator: lfd-aides\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_wheel(folder: Path) -> Path:
    """The same code gives the same bytes, so that students reinstall only when it has changed."""
    name = f"lfd_aides-{distribution('lfd-aides').version}"
    info = f"{name}.dist-info"
    contents = {inside: path.read_bytes() for inside, path in _files(info)}
    contents[f"{info}/WHEEL"] = _WHEEL
    record = [f"{inside},sha256={_hash(data)},{len(data)}\n" for inside, data in contents.items()]
    contents[f"{info}/RECORD"] = "".join([*sorted(record), f"{info}/RECORD,,\n"]).encode()
    with ZipFile(path := folder / f"{name}-py3-none-any.whl", "w") as wheel:
        for inside, data in sorted(contents.items()):
            wheel.writestr(ZipInfo(inside), data, ZIP_DEFLATED)
    return path


def _files(info: str) -> Iterator[tuple[str, Path]]:
    for package in "lfd_aides", "lfd_teach":
        root = Path(str(files(package)))
        for path in root.rglob("*.*"):
            inside = path.relative_to(root.parent)
            if path.is_file() and not any(p.startswith((".", "__pycache")) for p in inside.parts):
                yield inside.as_posix(), path
    for path in shipped_notebooks():
        yield f"lfd_teach/_notebooks/{path.name}", path
    for path in PRESENTER.iterdir():
        shared = f"{info.removesuffix('.dist-info')}.data/data/share/jupyter/labextensions"
        yield f"{shared}/{PRESENTER.name}/{path.name}", path
    for file in distribution("lfd-aides").files or []:
        if file.parts[0] == info and file.parts[1] in ("METADATA", "entry_points.txt", "licenses"):
            yield file.as_posix(), Path(file.locate())


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
