"""Runs a notebook in a fresh kernel, with a function of our choice showing its figures."""

import os
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import nbformat
from joblib import cpu_count
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import ensure_event_loop
from nbclient import NotebookClient

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
# For kernels that run side by side: more threads would only fight each other.
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_FILES_FOR_A_KERNEL, _FILES_TO_SPARE = 36, 40


def kernels_at_once(wanted: int | None) -> int:
    """One to a core, but no more than the limit on open files allows: on macOS that is 256."""
    jobs = wanted or cpu_count()
    most_files = os.sysconf("SC_OPEN_MAX") if os.name == "posix" else -1
    room = (most_files - _FILES_TO_SPARE) // _FILES_FOR_A_KERNEL if most_files > 0 else jobs
    return max(1, min(jobs, room))


class OwnKernel(AsyncKernelManager):
    """A kernel of this very Python, whatever "python3" is registered to mean on the machine."""

    def __init__(self, **options: object) -> None:
        options |= {
            "kernel_name": "python3",
            "kernel_spec_manager": KernelSpecManager(kernel_dirs=[]),
        }
        super().__init__(**options)


def figures_shown_by(function: str) -> str:
    """Code that makes a kernel pass each figure and question to `function`, and build no widget."""
    return "\n".join(
        "get_ipython().display_formatter.ipython_display_formatter.for_type("
        f"__import__('lfd_aides.figures').figures.{kind}, {function})"
        for kind in ("Figure", "Question")
    )


def execute(
    notebook: nbformat.NotebookNode,
    prelude: str,
    folder: Path | None = None,
    after_cell: Callable[..., None] | None = None,
) -> None:
    """Fill in the notebook's outputs, after running `prelude`. An error in a cell is raised."""
    notebook.cells.insert(0, nbformat.v4.new_code_cell(prelude))
    try:
        with tempfile.TemporaryDirectory() as empty, closing(ensure_event_loop()):
            NotebookClient(
                notebook,
                kernel_manager_class=OwnKernel,
                timeout=900,
                on_cell_executed=after_cell,
                record_timing=False,
                store_widget_state=False,
                coalesce_streams=True,
                extra_arguments=["--HistoryManager.enabled=False", "--log-level=ERROR"],
                resources={"metadata": {"path": str(folder or empty)}},
            ).execute(env=os.environ | ONE_THREAD)
    finally:
        del notebook.cells[0]
