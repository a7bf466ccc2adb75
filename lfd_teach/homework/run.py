"""Runs one notebook with nbgrader's executor, so that a runaway cell costs only itself."""

import logging
import os
import shutil
import subprocess
import tempfile
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass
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
from lfd_teach.homework.cells import Ungradable
from lfd_teach.homework.course import is_test
from lfd_teach.homework.rebuild import ADDED

STOPPED = "CellStopped"  # the name of the error that we put in a cell that had to be stopped
_MOST_RESTARTS = 12
_SETUP_SECONDS = 300  # our own imports are not the student's to pay for, on a busy machine
_MOST_TIMEOUTS = 10  # a whole notebook may take this many times the limit for one cell
_MOST_OUTPUTS, _MOST_TEXT, _MOST_IMAGE = 20, 20_000, 500_000


@dataclass(frozen=True)
class Limits:
    seconds: int
    megabytes: int


def run(
    notebook: NotebookNode,
    student_id: str,
    answers: list[str],
    files: Path,
    limits: Limits,
    stop: threading.Event,
) -> NotebookNode:
    """Fill in the outputs. If a cell takes the kernel down, start again without that cell.

    `answers` are the names that the student is meant to define.
    """
    given = (cell for cell in notebook.cells if not is_students(cell))
    ours = [cell.source for cell in given if cell.cell_type == "code"]
    prelude = (
        f"__import__('importlib').import_module('lfd_teach.homework.inside')"
        f".prepare({student_id!r}, {ours!r}, {answers!r})\n"
        + figures_shown_by("lambda figure: None")
    )
    notebook.cells.insert(0, nbformat.v4.new_code_cell(prelude))
    most_seconds = _SETUP_SECONDS + _MOST_TIMEOUTS * limits.seconds
    deadline = time.monotonic() + most_seconds
    stopped: dict[int, str] = {}
    for _ in range(_MOST_RESTARTS):
        attempt = _Attempt(limits, stopped, deadline, stop)
        with closing(ensure_event_loop()):
            finished = attempt.run_in_copy_of(files, notebook)
        if stop.is_set():
            raise InterruptedError
        if finished:
            for index, reason in stopped.items():
                notebook.cells[index].outputs = [_error(STOPPED, reason)]
            del notebook.cells[0]
            for cell in filter(is_test, notebook.cells):
                _keep_the_verdict(cell)
            return notebook
        if time.monotonic() > deadline:
            raise Ungradable(f"The notebook ran for over {most_seconds} s.")
    if not stopped:
        raise RuntimeError(f"No kernel could be started. {attempt.failure}")
    raise Ungradable(f"The kernel died {_MOST_RESTARTS} times.")


def is_students(cell: NotebookNode) -> bool:
    return is_solution(cell) or ADDED in cell.metadata.get("tags", [])


class _QuietKernel(OwnKernel):
    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        own = {"IPYTHONDIR": f"{options['cwd']}/.ipython", "NBGRADER_EXECUTION": "autograde"}
        options |= {"env": os.environ | ONE_THREAD | own}
        await super().start_kernel(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)


class _Attempt(Execute):
    """One kernel's try at the notebook. It adds to `stopped` each cell that must not run again."""

    def __init__(
        self, limits: Limits, stopped: dict[int, str], deadline: float, stop: threading.Event
    ) -> None:
        super().__init__(
            kernel_manager_class=_QuietKernel,
            timeout=limits.seconds,
            iopub_timeout=min(limits.seconds, 10),
            shutdown_kernel="immediate",
            store_widget_state=False,
            record_timing=False,
            log=logging.Logger("quiet", logging.CRITICAL),
        )
        self.limits, self.stopped, self.deadline, self.stop = limits, stopped, deadline, stop
        self.running = 0
        self.started = False  # whether any of the student's code has come up
        self.too_slow = f"It ran for over {limits.seconds} s. Look for an endless loop."
        self.death, self.failure = "It ended the kernel.", ""

    def run_in_copy_of(self, files: Path, notebook: NotebookNode) -> bool:
        done = threading.Event()
        threading.Thread(target=self._watch, args=[done], daemon=True).start()
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            ignored = shutil.ignore_patterns("*.ipynb", ".*")
            shutil.copytree(files, folder, ignore=ignored, dirs_exist_ok=True)
            try:
                self.preprocess(notebook, {"metadata": {"path": folder}})
                return True
            except (CellTimeoutError, DeadKernelError, RuntimeError) as error:
                self.failure = str(error)
                if self.running:  # otherwise the kernel failed to start, and gets another try
                    timed_out = isinstance(error, CellTimeoutError)
                    self.stopped[self.running] = self.too_slow if timed_out else self.death
                return False
            finally:
                done.set()

    def preprocess_cell(self, cell: NotebookNode, resources: Any, index: int) -> Any:
        self.started |= is_students(cell)
        if index in self.stopped or cell.cell_type != "code":
            return cell, resources
        self.running = index
        self.timeout = self.limits.seconds if self.started else _SETUP_SECONDS
        result = super().preprocess_cell(cell, resources, index)
        if any(output.get("ename") == "CellTimeoutError" for output in cell.outputs):
            cell.outputs = [_error(STOPPED, self.too_slow)]
            if is_test(cell):
                self.stopped[index] = self.too_slow
        return result

    def output(self, outs: list[Any], msg: dict[str, Any], display_id: Any, cell_index: int) -> Any:
        """Keep a little text and a few pictures, and nothing that a browser would run."""
        content = msg["content"]
        if len(outs) >= _MOST_OUTPUTS and msg["msg_type"] in ("stream", "display_data"):
            return None
        if "data" in content:
            text, image = (content["data"].get(kind, "") for kind in ("text/plain", "image/png"))
            content["data"], content["metadata"] = {"text/plain": str(text)[:_MOST_TEXT]}, {}
            if _is_small_base64(image):
                content["data"]["image/png"] = image
        for key in content.keys() & {"text", "evalue"}:
            content[key] = content[key][:_MOST_TEXT]
        if "traceback" in content:
            content["traceback"] = [line[:_MOST_TEXT] for line in content["traceback"][:20]]
        return super().output(outs, msg, None, cell_index)

    def _watch(self, done: threading.Event) -> None:
        while not done.wait(0.1):
            pid = getattr(getattr(self.km, "provisioner", None), "pid", None)
            with suppress(psutil.Error):
                if pid is None:
                    continue
                kernel = psutil.Process(pid)
                family = [kernel, *kernel.children(recursive=True)]
                used = sum(process.memory_info().rss for process in family)
                if used > self.limits.megabytes * 10**6:
                    self.death = f"It used over {self.limits.megabytes} MB of memory."
                elif not self.stop.is_set() and time.monotonic() < self.deadline:
                    continue
                for process in family:
                    process.kill()


def _is_small_base64(image: object) -> bool:
    return isinstance(image, str) and 0 < len(image) < _MOST_IMAGE and not set(image) & set("<>\"'")


def _keep_the_verdict(test: NotebookNode) -> None:
    """nbgrader would give 0 for a mere warning, and marks for a value shown before an error."""
    errors = [output for output in test.outputs if output.output_type == "error"]
    test.outputs = errors[-1:] or [o for o in test.outputs if o.get("name") != "stderr"]


def _error(name: str, message: str) -> NotebookNode:
    return nbformat.v4.new_output("error", ename=name, evalue=message, traceback=[message])
