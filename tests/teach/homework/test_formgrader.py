"""nbgrader's form, in a real browser with no network."""

import base64
import io
import subprocess
import sys

from PIL import Image

from tests.support import browser
from tests.support.homework import Work, grades, hand_in, homework, new_course

pytestmark = browser.needed
ESSAY = "<img src=x onerror=top.ran=1> $\\sigma^2$ costs $5 and $6. ![plot](attachment:plot.png)"


def contents(course):
    kept = [*course.glob("autograded/**/*.*"), *course.glob("release/**/*.*")]
    return {path: path.read_bytes() for path in kept}


def test_the_form_tells_the_truth_does_no_harm_and_takes_a_mark(tmp_path):
    course = new_course(tmp_path / "Fall 2027")
    Image.new("L", (4000, 30)).save(photo := io.BytesIO(), "png")
    work = Work(course, "a").solve().write("should_they_normalize", ESSAY)
    pasted = {"image/png": base64.b64encode(photo.getvalue()).decode()}
    work["should_they_normalize"]["attachments"] = {"plot.png": pasted}
    assert homework("grade", course, "hw1", hand_in(course, **{"Ada King": work})) == 0
    subprocess.run([sys.executable, "-m", "nbgrader", "export"], cwd=course, check=True)
    assert ",21.0,30.0" in (course / "grades.csv").read_text(encoding="utf-8")
    before = contents(course)
    with browser.jupyter(course) as address, browser.chromium() as chromium:
        page = browser.new_page(chromium)
        page.route("https://**", lambda route: route.abort())
        page.goto(address("lab"))  # which sets the cookies
        page.goto(address("formgrader/manage_submissions/hw1"))
        page.get_by_text("needs manual grading").wait_for()
        assert page.get_by_text("King, Ada").count()
        page.locator("td.autograde a").click()
        page.get_by_text("Nothing was changed").wait_for()
        page.goto(address("formgrader/manage_assignments"))
        page.get_by_role("row").filter(has_text="hw1").locator("td.assign a").click()
        page.get_by_text("Nothing was changed").wait_for()
        assert contents(course) == before

        page.goto(address("formgrader/gradebook/hw1/hw1"))
        page.goto(page.get_by_text("Submission #1").evaluate("link => link.href"))
        page.wait_for_load_state("networkidle")
        essay = page.locator(".nbgrader_cell").filter(has_text="onerror")
        assert "costs $5 and $6" in essay.inner_text() and not page.evaluate("window.ran")
        assert essay.locator("math msup").is_visible()
        assert 0 < page.get_by_alt_text("A pasted picture").bounding_box()["width"] < 1280
        with page.expect_response(lambda response: response.request.method == "PUT"):
            page.locator("input#should_they_normalize").fill("3")
            page.keyboard.press("Tab")
    assert homework("export", course, "hw1") == 0
    assert [grades(course)["Ada King"][column] for column in ("score", "pending")] == ["24", "2"]


def test_run_all_goes_past_a_blank_answer_to_a_true_list_of_what_is_left(tmp_path):
    course = new_course(tmp_path / "course", "one-hour")
    work = Work(course, "s1", "one-hour").solve()
    work.write("last_approval_answer", "last_approval = None\nraise NotImplementedError()")
    (tmp_path / "work.ipynb").write_bytes(bytes(work))
    with browser.jupyter(tmp_path) as address, browser.chromium() as chromium:
        page = browser.new_page(chromium)
        browser.run_all(page, address("lab/tree/work.ipynb"))
        listed = page.locator(".jp-OutputArea", has_text="Question 5.").inner_text()
    assert "Question 1. BLANK" in listed and listed.count("BLANK") == 1
