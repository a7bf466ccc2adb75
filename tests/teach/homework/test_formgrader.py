import subprocess
import sys

from tests.support import browser
from tests.support.homework import PICTURE, Work, grades, hand_in, homework, new_course

pytestmark = browser.needed
ESSAY = "<img src=x onerror=top.ran=1> ![plot](attachment:plot.png)"


def test_a_mark_typed_into_nbgraders_form_reaches_the_table(tmp_path):
    course = new_course(tmp_path / "Fall 2027 [A]")
    work = Work(course, "a").solve().write("should_they_normalize", ESSAY)
    work["should_they_normalize"]["attachments"] = {"plot.png": {"image/png": PICTURE}}
    assert homework("grade", course, "hw1", hand_in(course, a=work)) == 0
    subprocess.run([sys.executable, "-m", "nbgrader", "export"], cwd=course, check=True)
    assert ",21.0,30.0" in (course / "grades.csv").read_text(encoding="utf-8")
    with browser.jupyter(course) as address, browser.chromium() as chromium:
        page = browser.new_page(chromium)
        page.goto(address("lab"))  # which sets the cookies
        page.goto(address("formgrader/gradebook/hw1/hw1"))
        page.goto(page.get_by_text("Submission #1").evaluate("link => link.href"))
        assert "onerror" in page.inner_text("body") and not page.evaluate("window.ran")
        page.wait_for_load_state("networkidle")
        assert page.get_by_alt_text("A pasted picture").evaluate("image => image.naturalWidth") == 1
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator("input#should_they_normalize").fill("3")
            page.keyboard.press("Tab")
    assert homework("export", course, "hw1") == 0
    assert [grades(course)["a"][column] for column in ("score", "pending")] == ["24", "2"]
