"""Each lesson's figures in Chromium, in the room that JupyterLab has at 1280 × 720."""

from pathlib import Path
from urllib.parse import quote

from lfd_aides import figures
from tests.support import browser
from tests.support.notebooks import each_lesson, lesson

pytestmark = [each_lesson(), *browser.needed]
WEB = Path(figures.__file__).with_name("web")
MEASURE = """async ([spec, frame, guess]) => {
  const root = document.querySelector("div");
  lfdFigure(root, spec, { frames: () => [frame] }, { state: frame.state, guess });
  while (root.matches(".lfd-loading")) await new Promise(requestAnimationFrame);
  const [body, picture] = [".lfd-body", ".lfd-picture"].map((part) => root.querySelector(part));
  const said = root.querySelector(".lfd-verdict")?.innerText ?? "";
  return { height: body.scrollHeight, picture: picture.offsetHeight, said };
}"""


def source(svg):
    return f"data:image/svg+xml,{quote(svg)}"


def test_with_any_verdict_a_figure_fits_and_its_picture_stays_large(number):
    with browser.chromium() as chromium:
        page = browser.new_page(chromium)
        page.set_content('<!doctype html><div style="width: 848px"></div>')
        page.add_style_tag(path=WEB / "figure.css")
        for script in "figure.js", "handles.js":
            page.add_script_tag(path=WEB / script)
        for name, figure in lesson(number).figures.items():
            spec, frame = figure.spec(), figure.frame(figure.settled_state)
            spec["background"] = source(spec["background"])
            frame |= {"src": source(frame["svg"]), "state": spec["answer"]}
            for guess in ["", *(figure.question.options if figure.question else "")]:
                seen = page.evaluate(MEASURE, [spec, frame, guess])
                assert bool(seen["said"]) == bool(guess), (name, guess)
                assert seen["height"] <= 560 and seen["picture"] >= 260, (name, guess, seen)
