"""What a student hands in from real JupyterLab is what they last ran, also after a reload."""

import re

import nbformat

from lfd_teach.refresh import ROOT
from tests.support import browser
from tests.support.tables import customers

pytestmark = browser.needed

NOTEBOOK = "10_your_own_data.ipynb"


def run_and_save(page, path, until):
    """Run all cells, and save until the file on the disk holds those words."""
    browser.command(page, "notebook:run-all-cells")
    for _ in range(120):
        browser.command(page, "docmanager:save")
        if until in path.read_text(encoding="utf-8"):
            return
        page.wait_for_timeout(500)
    raise AssertionError(f"{until!r} was never saved")


def test_the_saved_file_and_its_export_hold_the_last_run(tmp_path):
    notebook = nbformat.read(ROOT / "notebooks" / NOTEBOOK, 4)
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        cell.source = cell.source.replace("None,  # your", '"mine.csv",  # your')
        cell.source = cell.source.replace('"species"', '"spent"').replace("test()", 'test("PCA")')
    nbformat.write(notebook, path := tmp_path / NOTEBOOK)
    customers(70)[:60].to_csv(tmp_path / "mine.csv", index=False)
    with browser.jupyter(tmp_path) as address, browser.chromium() as chromium:
        page = browser.new_page(chromium)
        browser.open_notebook(page, address(f"lab/tree/{NOTEBOOK}"))
        run_and_save(page, path, "def lock_away")

        customers(70).to_csv(tmp_path / "mine.csv", index=False)
        browser.open_notebook(page, address(f"lab/tree/{NOTEBOOK}"))  # a reload: the kernel lives
        run_and_save(page, path, "# This table's test set has been opened")
        with page.expect_download() as download:
            page.get_by_role("menuitem", name="File", exact=True).click()
            page.get_by_text("Save and Export Notebook As").hover()
            page.get_by_role("menuitem", name="HTML", exact=True).click()
            page.locator(".jp-Dialog .jp-mod-accept").click()  # it offers to sanitize the page
        exported = download.value.path().read_text(encoding="utf-8")

    saved = path.read_text(encoding="utf-8")
    (score,) = set(re.findall(r"Test RMS error: [\d.]+\.", saved))
    for kept in saved, exported:
        assert "has 70 rows" in kept and score in kept and "model.fit(train" in kept
        assert "has 60 rows" not in kept and "penguins.csv" not in kept
    assert "<td>whitened </td>" in exported
    pictures = [
        o["data"] for c in nbformat.read(path, 4).cells for o in c.get("outputs", []) if "data" in o
    ]
    pictures = [data["image/png"].strip() for data in pictures if "image/png" in data]
    assert len(pictures) >= 2 and all(picture in exported for picture in pictures[-2:])
