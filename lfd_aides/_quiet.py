"""Silence that two threads can share.

JupyterLab may deliver a slider's message on another thread while a cell runs. `redirect_stdout`
and `catch_warnings` each put back what they found, so two that overlap leave silence for good.
"""

import re
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any


class _Muffler:
    """Stands in for `sys.stdout`, and drops what the listed threads write."""

    def __init__(self) -> None:
        self.stream: Any = None
        self.threads: list[int] = []

    def write(self, text: str) -> int:
        return len(text) if threading.get_ident() in self.threads else self.stream.write(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


_muffler, _changing = _Muffler(), threading.Lock()


@contextmanager
def no_printing() -> Iterator[None]:
    """For this thread alone. The first to come installs the muffler, and the last removes it."""
    with _changing:
        if not _muffler.threads and sys.stdout is not _muffler:
            _muffler.stream, sys.stdout = sys.stdout, _muffler
        _muffler.threads.append(threading.get_ident())
    try:
        yield
    finally:
        with _changing:
            _muffler.threads.remove(threading.get_ident())
            if not _muffler.threads:
                sys.stdout = _muffler.stream


@contextmanager
def no_warnings(message: str = "", kind: type = Warning, module: str = "") -> Iterator[None]:
    """Adds one filter, and takes that one away again. The patterns are `filterwarnings`' own."""
    filters: Any = warnings.filters
    filters.insert(0, entry := ("ignore", re.compile(message), kind, re.compile(module), 0))
    try:
        yield
    finally:
        with suppress(ValueError):  # the filters were reset meanwhile
            filters.remove(entry)
