"""Run a notebook in real JupyterLab, drag every control to both ends, and save what was seen.

    python -m scripts.screenshots notebooks/01_scaling_and_nearest_neighbor.ipynb FOLDER

FOLDER gets one sheet per figure and, with --pages, the whole notebook a screen at a time.
"""

import argparse
import io
import shutil
import tempfile
from pathlib import Path

from PIL import Image

from tests.support import browser


def figure_shots(page, figure):
    def shot():
        browser.settle(page)
        return Image.open(io.BytesIO(figure.screenshot()))

    browser.in_view(figure)
    yield shot()
    if (answer := figure.get_by_role("button", name="Show the answer")).count():
        answer.click()
        yield shot()
    for slider in browser.sliders(figure).all():
        for end in 0, 1:
            browser.drag(page, slider, end, steps=3)
            yield shot()
        figure.get_by_role("button", name="Reset").click()
    for handle in figure.locator(".lfd-handle").all()[-2:]:
        browser.grab(page, handle, 60, -60)
        yield shot()
    for button in figure.locator(".lfd-choice [aria-pressed=false]").element_handles():
        button.click()
        yield shot()


def sheet(shots):
    width, height = (max(sizes) + 10 for sizes in zip(*(shot.size for shot in shots), strict=True))
    result = Image.new("RGB", (2 * width, (len(shots) + 1) // 2 * height), "grey")
    for n, shot in enumerate(shots):
        result.paste(shot, (n % 2 * width, n // 2 * height))
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebook", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pages", action="store_true")
    parser.add_argument("--only", type=int, nargs="+", help="these figures alone, counted from 1")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as served:
        shutil.copy(arguments.notebook, served)
        with browser.jupyter(served) as address, browser.chromium() as chromium:
            page = browser.new_page(chromium, 1280, 1800 if arguments.pages else 720)
            figures = browser.run_all(page, address(f"lab/tree/{arguments.notebook.name}"))
            if arguments.pages:
                page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
                scroller = page.locator(".jp-WindowedPanel-outer")
                for n in range(scroller.evaluate("node => node.scrollHeight") // 1600 + 1):
                    scroller.evaluate(f"node => node.scrollTop = {n * 1600}")
                    browser.settle(page)
                    scroller.screenshot(path=arguments.folder / f"page{n + 1}.png")
            for n, figure in enumerate(figures.all(), start=1):
                if not arguments.only or n in arguments.only:
                    shots = list(figure_shots(page, figure))
                    sheet(shots).save(arguments.folder / f"figure{n}.png")
    print(*sorted(arguments.folder.iterdir()), sep="\n")


if __name__ == "__main__":
    main()
