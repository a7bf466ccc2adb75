"""What the commands share in handling files. It imports nothing heavy, since `lab` uses it."""

import hashlib
from pathlib import Path


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write(path: Path, content: bytes) -> None:
    """All at once, so that an interruption leaves no half of a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)


def is_hidden_or_outside(name: str) -> bool:
    return bool(Path(name).anchor) or any(part.startswith(".") for part in Path(name).parts)
