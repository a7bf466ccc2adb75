"""Runs one notebook with nbgrader's executor, so that a runaway cell costs only itself."""

import base64
import logging
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import closing
from pathlib import Path
from typing import Any

import nbformat
import psutil
from jupyter_core.utils import ensure_event_loop
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbgrader.preprocessors import Execute
from nbgrader.utils import is_solution

from lfd_teach.execute import ONE_THREAD, OwnKernel, figures_shown_by
from lfd_teach.homework import sandbox
from lfd_teach.homework.cells import Ungradable
from lfd_teach.homework.course import is_test
from lfd_teach.homework.markup import picture
from lfd_teach.homework.rebuild import ADDED, is_tagged
from lfd_teach.homework.watch import Limits, MachineFault, Watch

STOPPED = "CellStopped"  # the name of the error that we put in a cell that had to be stopped
_MOST_RESTARTS = 12
_SETUP_SECONDS = 300  # our own imports are not the student's to pay for, on a busy machine
_MOST_TIMEOUTS = 10  # a whole notebook may take this many times the limit for one cell
_MOST_OUTPUTS, _MOST_TEXT, _MOST_IMAGE = 20, 20_000, 3_000_000
_NO_ROOM = re.compile("No space left on device|Disk quota exceeded")
_LITTLE_ROOM, _MUCH_WRITTEN = 10**7, 10**8  # bytes
_KILLED = -9  # the exit status of a process that the system has ended


def run(
    notebook: NotebookNode,
    student_id: str,
    answers: list[str],
    files: Path,
    limits: Limits,
    stop: threading.Event,
    alone: bool = True,
) -> None:
    """Fill in the outputs. If a cell takes the kernel down, start again without that cell.

    `answers` are the names that the student is meant to define, and `files` is the master's folder.
    `alone` says that no other notebook is running, which could have taken the memory.
    """
    given = (cell for cell in notebook.cells if not is_students(cell))
    ours = [cell.source for cell in given if cell.cell_type == "code"]
    prelude = (
        f"__import__('importlib').import_module('lfd_teach.homework.inside')"
        f".prepare({student_id!r}, {ours!r}, {answers!r})\n"
        + figures_shown_by("lambda figure: None")
    )
    notebook.cells.insert(0, nbformat.v4.new_code_cell(prelude))
    most_seconds, seconds = _SETUP_SECONDS + _MOST_TIMEOUTS * limits.seconds, 0.0
    stopped: dict[int, str] = {}
    for _ in range(_MOST_RESTARTS):
        with (
            closing(ensure_event_loop()),
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        ):
            attempt = _Attempt(Path(folder), files, limits, stopped, stop)
            finished = attempt.run(notebook, alone, most_seconds - seconds)
        if (seconds := seconds + attempt.watch.total) > most_seconds:
            raise Ungradable(f"The notebook ran for over {most_seconds} s.")
        if finished:
            for index, reason in stopped.items():
                notebook.cells[index].outputs = [_error(STOPPED, reason)]
            del notebook.cells[0]
            for cell in filter(is_test, notebook.cells):
                _keep_the_verdict(cell)
            return
    raise Ungradable(f"The kernel died {_MOST_RESTARTS} times.")


def is_students(cell: NotebookNode) -> bool:
    return is_solution(cell) or is_tagged(cell, ADDED)


class _SandboxedKernel(OwnKernel):
    def __init__(self, folder: Path, files: Path) -> None:
        super().__init__(connection_file=str(folder / "kernel.json"))
        self._places = [folder, files.parents[1], Path.home()]
        self._variables = ONE_THREAD | sandbox.furnish(folder, files)

    def format_kernel_cmd(self, extra_arguments: list[str] | None = None) -> list[str]:
        launcher = [sys.executable, "-P", "-m", sandbox.__name__, *map(str, self._places)]
        return [*launcher, "-f", self.connection_file, *(extra_arguments or [])]

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        await super().start_kernel(**options | quiet | {"env": self._variables})


class _Attempt(Execute):
    """One kernel's try at the notebook. It adds to `stopped` each cell that must not run again."""

    def __init__(
        self,
        folder: Path,
        files: Path,
        limits: Limits,
        stopped: dict[int, str],
        stop: threading.Event,
    ) -> None:
        super().__init__(
            timeout=None,  # the watch keeps the time
            iopub_timeout=30,
            shutdown_kernel="immediate",
            store_widget_state=False,
            record_timing=False,
            log=logging.Logger("quiet", logging.CRITICAL),
        )
        self.folder, self.limits, self.stopped, self.stop = folder, limits, stopped, stop
        self.kernel = kernel = _SandboxedKernel(folder, files)
        self.watch = Watch(
            lambda: getattr(kernel.provisioner, "process", None), limits.megabytes, stop
        )
        self.running = 0
        self.started = False  # whether any of the student's code has come up
        self.too_slow = f"It ran for over {limits.seconds} s. Look for an endless loop."

    def create_kernel_manager(self) -> Any:
        return self.kernel

    def run(self, notebook: NotebookNode, alone: bool, seconds_left: float) -> bool:
        """Return whether the kernel lived to the end. Otherwise note the cell at fault."""
        self.seconds_left = seconds_left
        self.watch.start()
        try:
            self.preprocess(notebook, {"metadata": {"path": str(self.folder / sandbox.WORK)}})
        except (CellTimeoutError, DeadKernelError, RuntimeError) as error:
            self.stopped[self.running] = self._cause_of_death(error, alone)
            return False
        finally:
            self.watch.done.set()
        self._require_room(notebook)
        return True

    def _cause_of_death(self, error: Exception, alone: bool) -> str:
        watch = self.watch
        if self.stop.is_set():
            raise InterruptedError
        if watch.verdict == "time":
            return self.too_slow
        if watch.verdict == "memory":
            return f"It used over {self.limits.megabytes} MB of memory."
        if watch.verdict or not isinstance(error, DeadKernelError) or not self.running:
            raise MachineFault(f"The machine stalled, or could not start a kernel ({error}).")
        is_short = not alone or psutil.virtual_memory().available < self.limits.megabytes * 10**6
        if watch.process and watch.process.poll() == _KILLED and is_short:
            raise MachineFault("The system ended the kernel, most likely for want of memory.")
        return "It ended the kernel."

    def _require_room(self, notebook: NotebookNode) -> None:
        errors = [o.evalue for c in notebook.cells for o in c.get("outputs", []) if "evalue" in o]
        is_full = errors and shutil.disk_usage(self.folder).free < _LITTLE_ROOM
        if is_full or any(map(_NO_ROOM.search, errors)):
            written = sum(path.lstat().st_size for path in self.folder.rglob("*"))
            if written < _MUCH_WRITTEN:
                raise MachineFault(f"The disk of {self.folder.parent} is full.")

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Any:
        self.started |= is_students(cell)
        if (
            index in self.stopped
            or cell.cell_type != "code"
            or self.watch.total > self.seconds_left
        ):
            return cell, resources
        self.running = index
        self.watch.allow(self.limits.seconds if self.started else _SETUP_SECONDS)
        result = super().preprocess_cell(cell, resources, index)
        if self.watch.interrupted:
            cell.outputs = [_error(STOPPED, self.too_slow)]
            if is_test(cell):
                self.stopped[index] = self.too_slow
        return result

    def output(self, outs: list[Any], msg: dict[str, Any], display_id: Any, cell_index: int) -> Any:
        """Keep a little text and a few pictures, and nothing that a browser would run."""
        content = msg["content"]
        if "data" in content:
            content["data"], content["metadata"] = _inert(content["data"]), {}
        is_picture = len(content.get("data", {})) > 1
        alike = sum((len(out.get("data", {})) > 1) == is_picture for out in outs)
        if alike >= _MOST_OUTPUTS and msg["msg_type"] in ("stream", "display_data"):
            return None
        for key in content.keys() & {"text", "evalue"}:
            content[key] = content[key][:_MOST_TEXT]
        if "traceback" in content:
            content["traceback"] = [line[:_MOST_TEXT] for line in content["traceback"][:20]]
        return super().output(outs, msg, None, cell_index)


def _inert(data: dict[str, Any]) -> dict[str, str]:
    """Return an output's text, and any picture as an `img`, in which even SVG runs no script."""
    kept = {"text/plain": str(data.get("text/plain", ""))[:_MOST_TEXT]}
    for kind in "image/png", "image/jpeg", "image/svg+xml":
        if isinstance(image := data.get(kind), str) and len(image) < _MOST_IMAGE:
            is_text = kind.endswith("xml")
            encoded = (
                base64.b64encode(image.encode(errors="replace")).decode() if is_text else image
            )
            return kept | {"text/html": picture(kind, encoded)}
    return kept


def _keep_the_verdict(test: NotebookNode) -> None:
    """nbgrader would give 0 for a mere warning, and marks for a value shown before an error."""
    errors = [output for output in test.outputs if output.output_type == "error"]
    test.outputs = errors[-1:] or [o for o in test.outputs if o.get("name") != "stderr"]


def _error(name: str, message: str) -> NotebookNode:
    return nbformat.v4.new_output("error", ename=name, evalue=message, traceback=[message])
