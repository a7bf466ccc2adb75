"""Times each figure's main slider in real JupyterLab, beside the usual ways of drawing it."""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import nbformat
from scipy.stats import trim_mean

from benchmarks.common import WATCH, header, row, solved
from lfd_teach.refresh import ROOT
from tests.support import browser
from tests.support.notebooks import lesson

PACE = 60  # milliseconds between a picture and the next key press
DRAG_SECONDS = 2


@contextmanager
def running(number):
    """A page on which a lesson has run in a fresh kernel, and the seconds that Run All took."""
    with tempfile.TemporaryDirectory() as folder:
        notebook = solved(number)
        notebook.cells.append(nbformat.v4.new_code_cell(""))
        nbformat.write(notebook, Path(folder, "lesson.ipynb"))
        with browser.jupyter(folder) as address, browser.chromium() as chromium:
            page = browser.new_page(chromium)
            page.add_init_script(path=WATCH)
            browser.open_notebook(page, address("lab/tree/lesson.ipynb"))
            page.wait_for_timeout(2000)  # JupyterLab is still starting
            start = time.perf_counter()
            browser.run_all(page)
            yield page, time.perf_counter() - start


def show(page, way, figure, steps):
    code = f"import sys; sys.path.append({str(ROOT)!r})\n"
    code += f"__import__('benchmarks.ways').ways.show({way!r}, {figure}, {steps})"
    page.evaluate(
        f"""code => {{ const notebook = {browser.NOTEBOOK}.content;
            notebook.activeCellIndex = notebook.widgets.length - 1;
            notebook.activeCell.model.sharedModel.setSource(code) }}""",
        code,
    )
    browser.command(page, "notebook:run-cell")
    box = page.locator(".measured")
    box.locator("img, canvas").first.wait_for(state="attached")
    box.evaluate("node => node.scrollIntoView({block: 'start'})")
    page.wait_for_timeout(1500 if way == "ipympl" else 400)
    return box


def step_times(page, ways, figure, steps):
    """Milliseconds for each way. Each starts from an empty cache, and visits no stop twice."""
    step = "(root, [n, rest]) => timeSteps(root, n, rest)"
    times = [show(page, way, figure, steps).evaluate(step, [steps, PACE]) for way in ways]
    return [trim_mean(seen, 0.2) for seen in times]  # a median would jump by whole frames


def every_figure(lessons, steps):
    header("Figure", "`interact`", "Ours", "Times faster", "Floor", "× floor")
    faster, over_floor, run_all = [], [], {}
    for number in lessons:
        figures = lesson(number).figures
        with running(number) as (page, run_all[number]):
            for n, (name, figure) in enumerate(figures.items()):
                count = min(steps, len(figure.controls[0].stops) - 1)
                # Ours goes first, so that a figure's own stored mathematics cannot help it.
                ours, usual, floor = step_times(page, ["shipped", "interact", "floor"], n, count)
                faster.append(usual / ours)
                over_floor.append(ours / floor)
                row(f"{number} {name}", round(usual), round(ours), f"{faster[-1]:.1f}",
                    round(floor), f"{over_floor[-1]:.2f}")  # fmt: skip
    print(f"\nTimes faster: median {median(faster):.1f}, least {min(faster):.1f}.")
    print(f"Times the floor: median {median(over_floor):.2f}, most {max(over_floor):.2f}.")
    header("Lesson", *run_all)
    row("Run All, s", *(f"{seconds:.1f}" for seconds in run_all.values()))


def drag_rate(page, box):
    """Pictures a second in one pass, and milliseconds from the release to the last of them."""
    page.evaluate("watchDrag()")
    browser.sweep(page, box, DRAG_SECONDS)
    page.wait_for_timeout(2500)
    seen = page.evaluate("(() => { const was = seen; window.seen = null; return was })()")
    during = sum(change <= seen["released"] for change in seen["changes"])
    rate = 1000 * during / (seen["released"] - seen["pressed"])
    return rate, max(0, seen["changes"][-1] - seen["released"])


def income_drag():
    header("Income slider", "Step, ms", "Pictures a second", "After release, ms", "Blank frames")
    with running("01") as (page, _):
        for way in "shipped", "floor", "interact", "ipympl":
            passes = [drag_rate(page, show(page, way, 0, 50)) for _ in range(5)]
            rate, wait = map(median, zip(*passes, strict=True))
            blank, frames = browser.blank_frames(page, show(page, way, 0, 50))
            (step,) = step_times(page, [way], 0, 20)
            row(way, round(step), f"{rate:.1f}", round(wait), f"{blank} of {frames}")
