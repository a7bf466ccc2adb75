"""Film the bank in real JupyterLab, for the top of the README: python -m scripts.film_the_bank"""

import io
import tempfile
from pathlib import Path

import nbformat
from PIL import Image

from lfd_teach.refresh import ROOT
from tests.support import browser

BANK = """from lfd_aides.explore import scaling
scaling.income_units([[47, 35], [22, 40]], [21, 36])"""
MOVE, REST = 110, 1200  # milliseconds that a frame stays


def frames(page, figure):
    def shot(milliseconds):
        browser.settle(page)
        return Image.open(io.BytesIO(figure.screenshot())).convert("RGB"), milliseconds

    yield shot(REST)
    for step in range(1, 16):  # from thousands of dollars to tens
        browser.drag(page, browser.sliders(figure).first, 0.6 - 0.02 * step, steps=1)
        yield shot(REST if step == 15 else MOVE)
    star, good = figure.locator(".lfd-handle").all()[:2]
    for handle, right, down in (star, 7, -7), (good, -8, -9):
        for step in range(1, 11):
            browser.grab(page, handle, right, down, steps=1)
            yield shot(REST if step == 10 else MOVE)


def main():
    with tempfile.TemporaryDirectory() as folder:
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(BANK)])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, Path(folder, "bank.ipynb"))
        with browser.jupyter(folder) as address, browser.chromium() as chromium:
            page = browser.new_page(chromium, 1400, 900)
            figure = browser.run_all(page, address("lab/tree/bank.ipynb")).first
            images, durations = zip(*frames(page, figure), strict=True)
    first, *rest = (image.crop((0, 0, *images[0].size)) for image in images)
    first.save(
        ROOT / "docs/bank.gif", save_all=True, append_images=rest, duration=durations, loop=0
    )


if __name__ == "__main__":
    main()
