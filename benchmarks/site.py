"""Builds the whole site and measures it: python -m benchmarks.site [DIR]"""

import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from axe_playwright_python.sync_playwright import Axe

from benchmarks.common import header, machine, row
from lfd_teach.site.build import build
from tests.support import browser, hall

# The most animation frames that any step takes, on a second pass when the pictures are loaded.
FRAMES = """async () => {
  let most = 0;
  for (const figure of document.querySelectorAll(".lfd-figure")) {
    figure.scrollIntoView();
    const slider = figure.querySelector("[type=range]");
    if (slider) for (const counted of [false, true]) for (const stop of [1, 2, 3, 4, 0]) {
      if (stop > slider.max || stop == slider.value) continue;
      slider.value = stop;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      let frames = 0;
      do { await new Promise(requestAnimationFrame); frames++; }
      while (figure.matches(".lfd-loading"));
      if (counted) most = Math.max(most, frames);
    }
  }
  return most;
}"""


def cut_screens(page):
    page.emulate_media(reduced_motion="reduce")
    page.evaluate("document.querySelector('a[rel=next]')?.remove(), location.hash = 'present'")
    return [now["place"] for now in hall.walk(page, "PageDown") if now["cut"]]


def measure(chromium, path):
    page, requested = browser.new_page(chromium, offline=True), set()
    page.on("request", lambda request: requested.add(request.url))
    page.goto(path.as_uri(), wait_until="networkidle")
    assert all(url.startswith("file:") for url in requested), requested
    size = sum(Path(url2pathname(urlparse(url).path)).stat().st_size for url in requested)
    frames, bad_formulas = page.evaluate(FRAMES), page.locator(".katex-error").count()
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    serious = set()
    for width in 390, 1280:
        page.set_viewport_size({"width": width, "height": 720})
        page.wait_for_timeout(300)
        violations = Axe().run(page).response["violations"]
        serious |= {v["id"] for v in violations if v["impact"] in ("serious", "critical")}
        if page.evaluate("document.documentElement.scrollWidth") > width:
            serious.add(f"wider than {width}")
    cut = cut_screens(page) if page.locator("#present").count() else []
    row(path.stem, f"{size / 1e6:.2f}", frames, sorted(serious) or 0, bad_formulas, cut or 0)
    page.close()


def main(folder):
    machine("matplotlib", "pillow")
    start = time.perf_counter()
    build(folder, url="https://example.edu/aides")
    seconds = time.perf_counter() - start
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6
    print(f"Built in {seconds:.0f} s: {size:.0f} MB, {len([*folder.rglob('*.svg')]):,} pictures.")
    header("Page", "MB at first", "Frames a step", "Serious faults", "Bad formulas", "Cut screens")
    with browser.chromium() as chromium:
        for path in sorted(folder.glob("*.html")):
            measure(chromium, path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(*sys.argv[1:2] or [scratch]).resolve())
