"""Times each figure in real JupyterLab, beside the usual ways to draw it and beside a release."""

import math
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

import nbformat
from scipy.stats import trim_mean

from benchmarks.common import WATCH, header, row, solved
from lfd_teach.refresh import ROOT, shows_a_figure
from tests.support import browser
from tests.support.notebooks import SOURCES, lesson

PACE = 100  # milliseconds between a picture and the next key press
DRAG_SECONDS = 2
SLOW_LINK = {"offline": False, "latency": 100}
SLOW_LINK |= dict.fromkeys(["downloadThroughput", "uploadThroughput"], 5e6 / 8)


class Lab(NamedTuple):
    page: object
    figures: dict  # by the name of the function that made each
    run_all: float  # seconds
    received: list  # the size of each message from the kernel


class Steps(NamedTuple):
    first: float  # milliseconds
    later: float
    kilobytes: float


@contextmanager
def checkout(commit):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "archive", "-o", f"{folder}/all.tar", commit], cwd=ROOT, check=True)
        shutil.unpack_archive(f"{folder}/all.tar", folder)
        yield Path(folder)


@contextmanager
def running(number, root=ROOT):
    """A lesson of that checkout, run on its own package in a fresh kernel."""
    with tempfile.TemporaryDirectory() as folder:
        notebook = solved(number, root / SOURCES[number].relative_to(ROOT))
        code = (c.source for c in notebook.cells if c.cell_type == "code")
        names = [re.findall(r"^explore\.(\w+)\(", c, re.M)[-1] for c in code if shows_a_figure(c)]
        notebook.cells.append(nbformat.v4.new_code_cell(""))
        nbformat.write(notebook, Path(folder, "lesson.ipynb"))
        server = browser.jupyter(folder, PYTHONPATH=str(root))
        with server as address, browser.chromium() as chromium:
            page, received = browser.new_page(chromium), []
            page.on("websocket", lambda s: s.on("framereceived", lambda f: received.append(len(f))))
            page.add_init_script(path=WATCH)
            browser.open_notebook(page, address("lab/tree/lesson.ipynb"))
            page.wait_for_timeout(2000)  # JupyterLab is still starting
            start = time.perf_counter()
            figures = browser.run_all(page).all()
            seconds = time.perf_counter() - start
            names = [name + "_again" * names[:n].count(name) for n, name in enumerate(names)]
            yield Lab(page, dict(zip(names, figures, strict=True)), seconds, received)


def in_view(lab, box, wait=400):
    box.evaluate("node => node.scrollIntoView({block: 'start'})")
    lab.page.wait_for_timeout(wait)
    return box


def usual(lab, way, name):
    """The same figure, drawn by `interact` or by ipympl."""
    code = f"__import__('benchmarks.ways').ways.show({way!r}, {list(lab.figures).index(name)})"
    lab.page.evaluate(
        f"""code => {{ const notebook = {browser.NOTEBOOK}.content;
            notebook.activeCellIndex = notebook.widgets.length - 1;
            notebook.activeCell.model.sharedModel.setSource(code) }}""",
        code,
    )
    browser.command(lab.page, "notebook:run-cell")
    box = lab.page.locator(".measured")
    box.locator("img, canvas").first.wait_for(state="attached")
    return in_view(lab, box, 1500 if way == "ipympl" else 400)


def steps_of(lab, box, count):
    """Of the main slider, to stops that it has not yet visited."""
    lab.received.clear()
    first, *later = box.evaluate("(root, [n, rest]) => timeSteps(root, n, rest)", [count, PACE])
    # A median would jump by whole animation frames.
    return Steps(first, trim_mean(later, 0.2), sum(lab.received) / 1000 / (1 + len(later)))


def every_figure(lessons, count, release):
    header("Figure", "Step, ms", "First", "kB", "`interact`", release, "Its kB")
    ours, slow, theirs, run_all = {}, {}, {}, {}
    with checkout(release) as old:
        for number in lessons:
            with running(number, old) as lab:
                for name, box in lab.figures.items():
                    theirs[name] = steps_of(lab, in_view(lab, box), count)
            with running(number) as lab:
                run_all[number] = lab.run_all
                for name, box in lab.figures.items():
                    ours[name] = steps_of(lab, in_view(lab, box), count)
                for name in lab.figures:
                    slow[name] = steps_of(lab, usual(lab, "interact", name), 4).later
                    first, later, size = ours[name]
                    before = map(round, theirs[name][1:]) if name in theirs else ("", "")
                    row(f"{number} {name}", *map(round, (later, first, size, slow[name])), *before)
    for measure, values in {
        "Step, ms": [steps.later for steps in ours.values()],
        "Times faster than interact": [slow[name] / ours[name].later for name in ours],
        f"Times a step of {release}": [
            ours[n].later / theirs[n].later for n in ours.keys() & theirs
        ],
        "A first step, in later steps": [steps.first / steps.later for steps in ours.values()],
        "kB for a step": [steps.kilobytes for steps in ours.values()],
        f"kB for a step of {release}": [steps.kilobytes for steps in theirs.values()],
        "Run All, s": run_all.values(),
    }.items():
        print(
            f"{measure}: median {median(values):.3g}, from {min(values):.3g} to {max(values):.3g}"
        )


def drag_rate(page, drag):
    """Pictures a second in one pass, and milliseconds from the release to the last of them."""
    page.evaluate("watchDrag()")
    drag()
    page.wait_for_timeout(1500)
    seen = page.evaluate("(() => { const was = seen; window.seen = null; return was })()")
    during = sum(change <= seen["released"] for change in seen["changes"])
    rate = 1000 * during / (seen["released"] - seen["pressed"])
    return rate, max(0, seen["changes"][-1] - seen["released"])


def slider_rate(lab, box):
    browser.drag(lab.page, browser.handles(box).first, 0, steps=1)  # a sweep takes hold of it there
    lab.page.wait_for_timeout(1500)
    return drag_rate(lab.page, lambda: browser.sweep(lab.page, box, DRAG_SECONDS))


def income_drag(release):
    """Each is a figure's first drag, so that no picture comes from an earlier one."""

    def report(name, lab, box):
        rate, wait = slider_rate(lab, box)
        row(
            name,
            f"{rate:.1f}",
            round(wait),
            "{} of {}".format(*browser.blank_frames(lab.page, box)),
        )

    header("Income slider", "Pictures a second", "After release, ms", "Blank frames")
    with checkout(release) as old:
        for link in "loopback", "slow link":
            for name, root in (release, old), ("ours", ROOT):
                with running("01", root) as lab:
                    bank = in_view(lab, lab.figures["income_units"], 3000)
                    if link == "slow link":
                        send = lab.page.context.new_cdp_session(lab.page).send
                        send("Network.enable")
                        send("Network.emulateNetworkConditions", SLOW_LINK)
                    report(f"{name}, {link}", lab, bank)
                    for way in ("interact", "ipympl") * ((name, link) == ("ours", "loopback")):
                        report(way, lab, usual(lab, way, "income_units"))


def circle(page, handle):
    """Once around, at the pace of a 60 Hz mouse."""
    x, y = browser.middle(handle)
    page.mouse.move(x, y)
    page.mouse.down()
    start = time.perf_counter()
    while (elapsed := time.perf_counter() - start) < DRAG_SECONDS:
        time.sleep(-elapsed % (1 / 60))
        angle = 2 * math.pi * elapsed / DRAG_SECONDS
        page.mouse.move(x + 70 * (math.cos(angle) - 1), y + 70 * math.sin(angle))
    page.mouse.up()


def every_handle(lessons):
    """`interact` has no handles, so its rate is one over the time of a step of the main slider."""
    header("Figure", "Pictures a second", "After release, ms", "`interact`", "Times as many")
    for number in lessons:
        if not any(figure.grabbed for figure in lesson(number).figures.values()):
            continue
        with running(number) as lab:
            for name, box in lab.figures.items():
                if (handles := box.locator(".lfd-handle")).count():
                    in_view(lab, box)
                    rate, wait = drag_rate(lab.page, lambda h=handles: circle(lab.page, h.first))
                    slow = 1000 / steps_of(lab, usual(lab, "interact", name), 6).later
                    row(
                        f"{number} {name}",
                        f"{rate:.1f}",
                        round(wait),
                        f"{slow:.1f}",
                        f"{rate / slow:.1f}",
                    )
