"""Times each figure in real JupyterLab, beside `interact`."""

import math
import re
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import nbformat
from scipy.stats import trim_mean

from benchmarks.common import WATCH, header, row, solved
from lfd_teach.refresh import ROOT
from tests.support import browser
from tests.support.notebooks import shows_a_figure

PACE = 100  # milliseconds between a picture and the next key press
DRAG_SECONDS = 2
SLOW_LINK = {"offline": False, "latency": 100}
SLOW_LINK |= dict.fromkeys(["downloadThroughput", "uploadThroughput"], 5e6 / 8)


class Lab(NamedTuple):
    page: object
    figures: dict  # by the name of the function that made each
    run_all: float  # seconds


@contextmanager
def running(number):
    """A lesson, run in a fresh kernel."""
    with tempfile.TemporaryDirectory() as folder:
        notebook = solved(number)
        code = (c.source for c in notebook.cells if c.cell_type == "code")
        names = [re.findall(r"^explore\.(\w+)\(", c, re.M)[-1] for c in code if shows_a_figure(c)]
        notebook.cells.append(nbformat.v4.new_code_cell(""))
        nbformat.write(notebook, Path(folder, "lesson.ipynb"))
        server = browser.jupyter(folder, PYTHONPATH=str(ROOT))
        with server as address, browser.chromium() as chromium:
            page = browser.new_page(chromium)
            page.add_init_script(path=WATCH)
            browser.open_notebook(page, address("lab/tree/lesson.ipynb"))
            page.wait_for_timeout(2000)  # JupyterLab is still starting
            start = time.perf_counter()
            figures = browser.run_all(page).all()
            seconds = time.perf_counter() - start
            names = [name + "_again" * names[:n].count(name) for n, name in enumerate(names)]
            yield Lab(page, dict(zip(names, figures, strict=True)), seconds)


def in_view(lab, box, wait=1000):
    browser.in_view(box)
    lab.page.wait_for_timeout(wait)
    return box


def usual(lab, name):
    """The same figure, drawn by `interact`."""
    code = f"__import__('benchmarks.ways').ways.show({list(lab.figures).index(name)})"
    lab.page.evaluate(
        f"""code => {{ const notebook = {browser.NOTEBOOK}.content;
            notebook.activeCellIndex = notebook.widgets.length - 1;
            notebook.activeCell.model.sharedModel.setSource(code) }}""",
        code,
    )
    browser.command(lab.page, "notebook:run-cell")
    box = lab.page.locator(".measured")
    box.locator("img").first.wait_for(state="attached")
    return in_view(lab, box, 400)


def step_of(box, count):
    """Milliseconds for a step of the main slider, to stops that it has not yet visited."""
    times = box.evaluate("(root, [n, rest]) => timeSteps(root, n, rest)", [count, PACE])
    return trim_mean(times, 0.2)  # a median would jump by whole animation frames


def summarize(measures):
    for measure, values in measures.items():
        low, middle, high = (f"{f(values):.3g}" for f in (min, median, max))
        print(f"{measure}: median {middle}, from {low} to {high}, of {len(values)}")


def every_figure(lessons, count):
    """`interact` has no handles, so its rate is one over the time of a step of the main slider."""
    header("Figure", "Step, ms", "`interact`", "A dragged point, pictures a second")
    steps, gains, rates, drag_gains, run_all = [], [], [], [], []
    for number in lessons:
        with running(number) as lab:
            run_all.append(lab.run_all)
            ours, dragged = {}, {}
            for name, box in lab.figures.items():
                if in_view(lab, box).locator("[type=range]").count():
                    ours[name] = step_of(box, count)
                if (handle := box.locator(".lfd-handle").first).count():
                    dragged[name] = drag_rate(lab.page, partial(circle, lab.page, handle))[0]
            for name in lab.figures:
                slow = step_of(usual(lab, name), 4)
                if name in ours:
                    steps.append(ours[name])
                    gains.append(slow / ours[name])
                if name in dragged:
                    rates.append(dragged[name])
                    drag_gains.append(dragged[name] * slow / 1000)
                found = ours.get(name), slow, dragged.get(name)
                row(f"{number} {name}", *(f"{value:.0f}" if value else "" for value in found))
    summarize({"Step, ms": steps, "Times faster than interact": gains, "Run All, s": run_all})
    if rates:
        summarize({"A dragged point, a second": rates, "Times interact's rate": drag_gains})


def drag_rate(page, drag):
    """Pictures a second in one pass, and milliseconds from the release to the last of them."""
    page.evaluate("watchDrag()")
    drag()
    page.wait_for_timeout(1500)
    seen = page.evaluate("(() => { const was = seen; window.seen = null; return was })()")
    during = sum(change <= seen["released"] for change in seen["changes"])
    rate = 1000 * during / (seen["released"] - seen["pressed"])
    return rate, max(0, max(seen["changes"], default=0) - seen["released"])


def income_drag():
    """Each is a figure's first drag, 1.5 seconds after its slider was taken to the left end."""

    def report(name, lab, box):
        browser.drag(lab.page, browser.sliders(box).first, 0, steps=1)
        lab.page.wait_for_timeout(1500)
        rate, wait = drag_rate(lab.page, lambda: browser.sweep(lab.page, box, DRAG_SECONDS))
        blank = "{} of {}".format(*browser.blank_frames(lab.page, box))
        row(name, f"{rate:.1f}", round(wait), blank)

    header("Income slider", "Pictures a second", "After release, ms", "Blank frames")
    for link in "loopback", "slow link":
        with running("01") as lab:
            if link == "slow link":
                send = lab.page.context.new_cdp_session(lab.page).send
                send("Network.enable")
                send("Network.emulateNetworkConditions", SLOW_LINK)
            report(link, lab, in_view(lab, lab.figures["income_units"]))
            if link == "loopback":
                report("interact", lab, usual(lab, "income_units"))


def circle(page, handle):
    """Once around, at the pace of a 60 Hz mouse."""
    x, y = browser.middle(handle)
    page.mouse.move(x, y)
    page.mouse.down()
    for share in browser.mouse_ticks(DRAG_SECONDS):
        angle = 2 * math.pi * share
        page.mouse.move(x + 70 * (math.cos(angle) - 1), y + 70 * math.sin(angle))
    page.mouse.up()
