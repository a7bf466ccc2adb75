"""Real Jupyter servers on loopback and real Chromium, for tests, benchmarks and screenshots."""

import base64
import io
import json
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil
import pytest
from PIL import Image, ImageChops, ImageFilter, ImageStat
from playwright.sync_api import Error, sync_playwright

# The first is the same engine with no window around it, and starts much sooner.
PROGRAMS = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, PROGRAMS)), None)
FIREFOX = shutil.which("firefox") or shutil.which("firefox-esr")
# Not for printing, downloads or touch, which Playwright cannot try in the system's Firefox.
in_firefox_too = pytest.mark.parametrize("engine", ["chromium", "firefox"])
# Where CI is set, a missing browser is a failure.
needed = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium"),
]
OFFLINE = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
}


def other_python(name):
    """One with the libraries of tests/NAME.txt: "oldest", or "colab"."""
    built = shutil.which("python", path=Path(__file__).parents[2] / f".venv-{name}" / "bin")
    python = os.environ.get(f"{name.upper()}_PYTHON") or built
    if not python and not os.environ.get("CI"):
        pytest.skip(f".ci/run makes .venv-{name}")
    return str(python)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(command, port, folder, **variables):
    """Run a server with settings of its own until the block ends. Yields the process."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        own = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
        environment = os.environ | {name: f"{home}/{name}" for name in own} | variables
        environment["PATH"] = f"{Path(command[0]).parent}{os.pathsep}{environment['PATH']}"
        for name, setting in SETTINGS.items():
            file = Path(home, "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab", name)
            file.parent.mkdir(parents=True)
            file.with_suffix(".jupyterlab-settings").write_text(json.dumps(setting), "utf-8")
        exposed = b'{"LabApp": {"expose_app_in_browser": true}}'  # JupyterLab 3 drops the flag
        Path(home, "JUPYTER_CONFIG_DIR/jupyter_lab_config.json").write_bytes(exposed)
        log = Path(home, "log")
        with log.open("wb") as output:
            process = psutil.Popen(
                command, cwd=folder, env=environment, stdout=output, stderr=subprocess.STDOUT
            )
        try:
            deadline = time.monotonic() + 120
            while not _listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(log.read_text(encoding="utf-8"))
                time.sleep(0.1)
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for started in [*process.children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        started.kill()
            process.wait()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def jupyter(folder, app="jupyterlab", python=sys.executable, command=None, **variables):
    """Serve a folder. Yields a function from a path on the server to its address."""
    port, token = free_port(), secrets.token_hex(8)
    if app == "voila":
        options = ["--Voila.ip=127.0.0.1", f"--token={token}"]
    else:
        options = ["--ip=127.0.0.1", f"--ServerApp.token={token}", "--allow-root", *OFFLINE]
        options += ["--ServerApp.port_retries=0", "--expose-app-in-browser"]
    command = [*(command or [python, "-m", app]), "--no-browser", f"--port={port}", *options]
    with serving(command, port, folder, **variables):
        yield lambda path: f"http://127.0.0.1:{port}/{path}?token={token}"


@contextmanager
def launched(engine):
    """Chromium or Firefox, as the system has it."""
    with sync_playwright() as playwright:
        if engine == "firefox":
            if not FIREFOX and not os.environ.get("CI"):
                pytest.skip("needs Firefox")
            browser = playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX)
        else:
            options = ["--disable-gpu", "--disable-quic"]
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=options)
        try:
            yield browser
        finally:
            browser.close()


chromium = partial(launched, "chromium")


def new_page(browser, width=1280, height=720, **options):
    page = browser.new_page(viewport={"width": width, "height": height}, **options)
    page.set_default_timeout(120_000)
    return page


APP = "(window.jupyterapp || window.jupyterlab)"
NOTEBOOK = f"{APP}?.shell.currentWidget"


def command(page, name, arguments=None):
    page.evaluate(
        f"async ([n, a]) => {{ await {APP}.commands.execute(n, a) }}", [name, arguments or {}]
    )


def open_notebook(page, address):
    page.goto(address)
    page.wait_for_function(f"{NOTEBOOK}?.sessionContext?.session?.kernel?.status === 'idle'")


def run_all(page, address=None):
    """Run the open notebook, or the one at `address`. Returns its live figures."""
    if address:
        open_notebook(page, address)
    command(page, "notebook:run-all-cells")
    page.wait_for_function(
        f"""document.querySelectorAll('.lfd-figure .lfd-layer').length
            === {NOTEBOOK}.content.model.toJSON().cells.flatMap(cell => cell.outputs || [])
            .filter(output => output.data?.['image/jpeg']).length"""
    )
    return page.locator(".lfd-figure")


def in_view(figure):
    """Scroll to it as with the wheel, until the cells around it have their true heights."""
    figure.dispatch_event("wheel")
    for _ in range(3):
        figure.evaluate("node => node.scrollIntoView({block: 'center'})")
        figure.page.wait_for_timeout(100)
    return figure


def until(page, has_happened):
    """Wait for something that the page cannot see, such as a message to the kernel."""
    deadline = time.monotonic() + 120
    while not has_happened():
        assert time.monotonic() < deadline, "It did not happen."
        page.wait_for_timeout(100)


def sliders(figure):
    return figure.locator("[type=range], .noUi-handle, .ui-slider-handle")  # ours, ipywidgets 8, 7


def sentence(figure):
    return figure.locator(".lfd-sentence")


def track_of(slider):
    """The ends of its track, and its height on the screen."""
    box = slider.evaluate(
        "node => (node.closest('.slider-container') ?? node).getBoundingClientRect().toJSON()"
    )
    return box["left"] + 2, box["right"] - 2, box["top"] + box["height"] / 2


def drag(page, slider, share, steps=12):
    """Drag a slider with the mouse to a share of its track: 0 is the left end."""
    slider.scroll_into_view_if_needed()
    left, right, y = track_of(slider)
    page.mouse.move(middle(slider)[0], y)
    page.mouse.down()
    page.mouse.move(left - 6 + share * (right - left + 12), y, steps=steps)
    page.mouse.up()


def mouse_ticks(seconds):
    """Yield the share of that time gone by, 60 times a second. A late tick does not wait."""
    start, share, tick = time.perf_counter(), 0.0, 0
    while share < 1:
        time.sleep(max(0, start + (tick := tick + 1) / 60 - time.perf_counter()))
        yield (share := min(1, (time.perf_counter() - start) / seconds))


def sweep(page, figure, seconds):
    """Drag the first slider from its left end to its right, at the pace of a 60 Hz mouse."""
    left, right, y = track_of(sliders(figure).first)
    page.mouse.move(left, y)
    page.mouse.down()
    for share in mouse_ticks(seconds):
        page.mouse.move(left + share * (right - left), y)
    page.mouse.up()


def blank_frames(page, figure):
    """Films the screen during a sweep. Returns the frames that lack the picture, and all frames."""
    box = figure.locator(".lfd-picture, img").first.bounding_box()
    area = box["x"], box["y"], box["x"] + min(box["width"], 400), box["y"] + 300
    session, film = page.context.new_cdp_session(page), []

    def keep(frame):
        film.append(frame["data"])
        with suppress(Error):  # the last frame may come after the session has ended
            session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})

    session.on("Page.screencastFrame", keep)
    session.send("Page.startScreencast", {"format": "jpeg", "quality": 30})
    sweep(page, figure, 3)
    session.detach()
    frames = (Image.open(io.BytesIO(base64.b64decode(data))).convert("L") for data in film)
    return sum(ImageStat.Stat(frame.crop(area)).stddev[0] < 10 for frame in frames), len(film)


def settle(page):
    """Wait until each figure has come to rest, and shows the picture that is wanted."""
    page.locator(".lfd-loading, .lfd-figure[aria-busy]").first.wait_for(state="detached")


def grab(page, handle, right, down, steps=8):
    """Drag a handle in a picture by some pixels, with the mouse."""
    handle.evaluate("node => node.scrollIntoView({block: 'center'})")
    handle.hover()
    x, y = middle(handle)
    page.mouse.down()
    page.mouse.move(x + right, y + down, steps=steps)
    page.mouse.up()


def middle(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def likeness(element, image):
    """The worst gap in gray between the screen and a picture, both blurred: from 0 to 255."""
    seen = Image.open(io.BytesIO(element.screenshot())).resize(image.size)
    blurred = (each.convert("L").filter(ImageFilter.GaussianBlur(3)) for each in (seen, image))
    return ImageChops.difference(*blurred).getextrema()[1]
