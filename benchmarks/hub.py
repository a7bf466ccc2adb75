"""Ten students drag at once on a real JupyterHub, on loopback: python -m benchmarks.hub

It needs `configurable-http-proxy` on the PATH, from npm or conda-forge.
"""

import secrets
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import nbformat
import numpy as np

from benchmarks.common import WATCH, header, machine, row, solved
from tests.support import browser

PACE = 250  # milliseconds between a picture and the next key press

STUDENTS = [f"student{n}" for n in range(10)]


def settings(folder, port, password):
    return f"""
c.JupyterHub.bind_url = "http://127.0.0.1:{port}"
c.JupyterHub.hub_bind_url = "http://127.0.0.1:{browser.free_port()}"
c.ConfigurableHTTPProxy.api_url = "http://127.0.0.1:{browser.free_port()}"
c.JupyterHub.authenticator_class = "dummy"
c.DummyAuthenticator.password = {password!r}
c.Authenticator.allowed_users = {set(STUDENTS)!r}
c.JupyterHub.spawner_class = "simple"
c.SimpleLocalProcessSpawner.home_dir_template = {str(folder / "{username}")!r}
c.Spawner.http_timeout = 120
c.Spawner.args = {["--allow-root", "--LabApp.expose_app_in_browser=True", *browser.OFFLINE]!r}
"""


@contextmanager
def hub_in(folder):
    """Yields the hub's process, and a function that logs a student in."""
    port, password = browser.free_port(), secrets.token_hex(8)
    (folder / "hub.py").write_text(settings(folder, port, password), encoding="utf-8")
    command = [sys.executable, "-m", "jupyterhub", "-f", "hub.py"]
    with browser.serving(command, port, folder) as hub, browser.chromium() as chromium:
        time.sleep(5)  # the proxy listens before the hub is ready
        yield hub, partial(log_in, chromium, f"http://127.0.0.1:{port}", password)


def log_in(chromium, address, password, student):
    page = browser.new_page(chromium)
    page.add_init_script(path=WATCH)
    page.goto(f"{address}/hub/login")
    page.fill("#username_input", student)
    page.fill("#password_input", password)
    page.click("#login_submit")
    page.wait_for_url(f"**/user/{student}/lab*")
    return page, address


def bank_of(student, page, address):
    bank = browser.run_all(page, f"{address}/user/{student}/lab/tree/lesson.ipynb").first
    bank.evaluate("node => node.scrollIntoView({block: 'center'})")
    return bank


def step_together(banks, steps):
    start = "(root, [n, pace]) => { window.times = timeSteps(root, n, pace, 20000) }"
    for bank in banks:
        bank.evaluate(start, [steps, PACE])
    times = np.concatenate([bank.page.evaluate("window.times") for bank in banks])
    assert len(times) == steps * len(banks), "a step brought no picture"
    return [round(time) for time in np.percentile(times, [50, 95])]


def main():
    machine("jupyterhub", "jupyterlab")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for student in STUDENTS:
            (folder / student).mkdir()
            nbformat.write(solved("01"), folder / student / "lesson.ipynb")
        with hub_in(folder) as (hub, enter):
            banks = [bank_of(student, *enter(student)) for student in STUDENTS]
            header("Dragging at once", "Median step, ms", "95th percentile, ms")
            row(1, *step_together(banks[:1], 20))
            browser.drag(banks[0].page, browser.sliders(banks[0]).first, 0, steps=1)
            row(len(banks), *step_together(banks, 20))
            for part in "ipykernel_launcher", "jupyterhub-singleuser":
                found = [p for p in hub.children(recursive=True) if part in " ".join(p.cmdline())]
                size = np.mean([process.memory_info().rss for process in found]) / 1e6
                print(f"{part}: {size:.0f} MB resident, the mean of {len(found)}")


if __name__ == "__main__":
    main()
