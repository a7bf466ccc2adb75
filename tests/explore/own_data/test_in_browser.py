"""A messy file goes through all five steps in real JupyterLab. Set SHOTS to keep screenshots."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from nbconvert import HTMLExporter
from playwright.sync_api import expect

from lfd_teach.refresh import ROOT
from tests.support import browser
from tests.support.tables import AGE, INCOME, PAID, customers, messy_csv

pytestmark = browser.needed

NOTEBOOK = "10_your_own_data.ipynb"


def says(step, text):
    expect(step).to_contain_text(text, timeout=120_000)


def choose(step, label, option):
    menu = step.locator(".widget-dropdown", has_text=label).locator("select")
    says(menu, option)  # the kernel may still be filling the menu
    options = [text.replace("\xa0", " ") for text in menu.locator("option").all_text_contents()]
    menu.select_option(index=options.index(option))


def upload(step, path):
    with step.page.expect_file_chooser() as dialog:
        step.locator(".widget-upload").click()
    dialog.value.set_files(path)


def shoot(page, step, name):
    if folder := os.environ.get("SHOTS"):
        browser.settle(page)
        step.screenshot(path=Path(folder, f"{name}.png"))


def test_an_uploaded_file_goes_through_all_five_steps(tmp_path):
    served, mine = tmp_path / "served", tmp_path / "clientèle.csv"
    served.mkdir()
    shutil.copy(ROOT / "notebooks" / NOTEBOOK, served)
    mine.write_bytes(messy_csv(customers()))
    with browser.jupyter(served) as address, browser.chromium() as chromium:
        page = browser.new_page(chromium, 1400, 2200)
        browser.open_notebook(page, address(f"lab/tree/{NOTEBOOK}"))
        browser.command(page, "notebook:run-all-cells")
        file, look, compare, test, script = (page.locator(".lfd-own").nth(n) for n in range(5))
        says(script, "once you open the test set")
        says(compare, "The lowest error")
        says(test, "The test set is closed.")
        shoot(page, look, "0-penguins")

        upload(file, mine)
        says(file, "“clientèle.csv” has 150 rows")
        path = file.get_by_placeholder("data/mine.csv")
        for rows in 40, 50:  # the second time, the text in the box is the same
            customers(rows, seed=1).to_csv(served / "other.csv", index=False)
            path.fill("other.csv")
            path.press("Enter")
            says(file, f"“other.csv” has {rows} rows")
        upload(file, mine)
        says(file, "“clientèle.csv” has 150 rows and 6 columns")
        says(file, f"Column “{AGE}” holds numbers, but also “forty” in row 13")
        says(file, f"classification of “{PAID}” from 4 features")
        says(compare, "have not been compared yet")
        choose(file, "Lock away", "a stratified fifth")
        says(file, "They are a stratified fifth.")
        file.locator(".widget-select-multiple select").select_option(index=[1, 2, 3])
        says(file, "from 3 features")
        shoot(page, file, "1-choose")

        says(look, f"With “{INCOME}” multiplied by 1, it supplies 100.0%")
        browser.settle(page)
        browser.drag(page, browser.handles(look).first, 0)
        says(look, f"With “{INCOME}” multiplied by 0.000001, it supplies 0.0%")
        choose(look, "Change the unit of", AGE)
        says(look, f"With “{AGE}” multiplied by 1,")
        shoot(page, look, "2-look")

        compare.get_by_role("button", name="Compare").click()
        says(compare, "It is clearly below that of: baseline, raw")
        shoot(page, compare, "3-compare")

        choose(test, "My one choice", "normalized")
        says(test, "The button scores normalized")
        test.get_by_role("button", name="Open the test set").click()
        says(test, "Test error: ")
        assert "no longer honest" not in test.inner_text()
        score = re.search(r"Test error: ([\d.]+%)", test.inner_text())[1]
        says(script, "model.fit")
        code = script.locator("pre").inner_text()
        shoot(page, script, "5-script")

        browser.settle(page)
        assert page.get_by_text(re.compile("Test error: ")).filter(visible=True).count() == 1
        browser.command(page, "docmanager:save")
        exported = HTMLExporter().from_filename(str(served / NOTEBOOK))[0]
        assert (
            f"Test error: {score}" in re.sub("</?span>", "", exported) and "model.fit" in exported
        )
        assert len(re.findall(r'<img alt="[^"]{60,}"', exported)) == 4
        assert "penguins.csv" not in exported

        choose(test, "My one choice", "raw")
        says(test, "A second look is not a test.")
        test.get_by_role("button", name="Open the test set").click()
        says(test, "This number is no longer honest.")
        shoot(page, test, "4-test")
        assert page.locator(".lfd-own mjx-container, .lfd-own .MathJax").count() == 0

    (tmp_path / "mine.py").write_text(code, encoding="utf-8")
    for folder in tmp_path, served:
        command = [sys.executable, tmp_path / "mine.py"]
        ran = subprocess.run(command, cwd=folder, capture_output=True, check=True)
        assert ran.stdout.decode().strip() == f"test error: {score}"
