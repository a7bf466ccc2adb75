"""The JupyterHub recipe of docs/site.md, on loopback: python -m benchmarks.hub_correction

It needs git, and `configurable-http-proxy` as `benchmarks.hub` does.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

import nbformat

from benchmarks.common import machine
from benchmarks.hub import STUDENTS, hub_in
from lfd_teach.site.build import build
from tests.support import browser
from tests.support.site import NOTEBOOK

ANSWER, CORRECTION = "mine = 'my own work'", "The bank has now had three customers"


def publish(folder):
    build(folder / "site", folder / NOTEBOOK.name, url="http://127.0.0.1/aides")
    who = ["-c", "user.name=instructor", "-c", "user.email=instructor@example.edu"]
    for words in ["init", "-b", "main"], ["add", "."], [*who, "commit", "-m", "Lessons"]:
        subprocess.run(
            ["git", *words], cwd=folder / "site/notebooks", check=True, capture_output=True
        )


def follow_the_link(page, address, folder):
    query = (
        f"repo={folder / 'site/notebooks'}&branch=main&urlpath=lab/tree/notebooks/{NOTEBOOK.name}"
    )
    browser.open_notebook(page, f"{address}/hub/user-redirect/git-pull?{query}")


def main(folder):
    machine("jupyterhub", "nbgitpuller")
    shutil.copy(NOTEBOOK, folder)
    publish(folder)
    with hub_in(folder) as (_, enter):
        page, address = enter(STUDENTS[0])
        follow_the_link(page, address, folder)
        page.evaluate(
            f"""source => {browser.NOTEBOOK}.content.widgets.map(cell => cell.model.sharedModel)
                .find(cell => cell.source.includes("def nearest_label")).setSource(source)""",
            ANSWER,
        )
        browser.run_all(page)
        browser.settle(page)
        browser.command(page, "docmanager:save")

        lesson = nbformat.read(folder / NOTEBOOK.name, 4)
        cell = next(cell for cell in lesson.cells if "has had two customers" in cell.source)
        cell.source = cell.source.replace("The Bank of Learning has had two customers", CORRECTION)
        lesson.cells.insert(4, nbformat.v4.new_markdown_cell("A new cell."))
        nbformat.write(lesson, folder / NOTEBOOK.name)
        publish(folder)

        follow_the_link(page, address, folder)
        merged = nbformat.read(folder / STUDENTS[0] / "notebooks" / NOTEBOOK.name, 4)
        nbformat.validate(merged)
        sources = "\n".join(cell.source for cell in merged.cells)
        assert all(part in sources for part in (ANSWER, CORRECTION, "A new cell."))
        figures = browser.run_all(page).count()
        print(f"The work and the correction are both there, and {figures} figures run.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
