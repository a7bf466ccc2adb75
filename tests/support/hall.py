"""Drives the presenter as a clicker does, in Jupyter or on the site, and reads its screen."""

# One call waits and reads, since the lecture has a hundred screens.
_SCREEN = """async () => {
  const moving = ".lfd-hall :is(.lfd-waiting, .lfd-loading, .lfd-veiled, [aria-busy])";
  const until = Date.now() + 120_000;
  while (!document.querySelector(".lfd-hall") || document.querySelector(moving)) {
    if (Date.now() > until) throw new Error("The screen did not come to rest.");
    await new Promise((wake) => setTimeout(wake, 10));
  }
  const [hall, text] = [".lfd-hall", ".lfd-text"].map((part) => document.querySelector(part));
  const seen = (selector) => [...hall.querySelectorAll(selector)].filter((n) => n.offsetParent);
  const said = (selector) => seen(selector).map((node) => node.innerText).join("\\n");
  const boxes = seen(".lfd-title, .lfd-text, .lfd-text > *, .lfd-body > *, .lfd-option");
  const spills = (node) => {
    const { left, right, bottom } = node.getBoundingClientRect();
    const limit = node.parentNode === text ? text.getBoundingClientRect().bottom : innerHeight;
    const scrolls = node.scrollWidth > node.clientWidth + 1 && !node.matches(".lfd-stage");
    return left < -1 || right > innerWidth + 1 || bottom > limit + 1 || scrolls;
  };
  const words = seen(".lfd-text :is(p, li, td), .lfd-body :is(p, button, label), .lfd-count");
  return {
    place: hall.dataset.place, title: said(".lfd-title"), text: said(".lfd-text"),
    question: said(".lfd-question > p"), verdict: said(".lfd-verdict"),
    sentence: said(".lfd-sentence"),
    cut: boxes.filter(spills).map((node) => node.className || node.innerText),
    type: Math.min(...words.map((node) => parseFloat(getComputedStyle(node).fontSize))),
    picture: seen(".lfd-picture").map((node) => node.offsetWidth / innerWidth)[0] ?? null,
  };
}"""


def screen(page):
    """What is projected, once the figure has come to rest."""
    return page.evaluate(_SCREEN)


def press(page, key, times=1):
    for _ in range(times):
        page.keyboard.press(key)
    return screen(page)


def walk(page, key):
    """Every screen from this one on, until the key does no more."""
    screens = [screen(page)]
    while (now := press(page, key))["place"] != screens[-1]["place"]:
        screens.append(now)
    return screens


def go_to(page, title):
    menu = page.get_by_label("Go to a slide")
    titles = menu.locator("option").all_text_contents()
    menu.select_option(index=next(n for n, text in enumerate(titles) if title in text))
    return screen(page)


def assert_each_answer_follows_its_question(screens):
    asked = [n for n, now in enumerate(screens) if now["question"] and not now["verdict"]]
    assert [n for n, now in enumerate(screens) if now["verdict"]] == [n + 1 for n in asked]
    for n in asked:
        result = screens[n + 1]
        assert "The answer is" in result["verdict"], result
        assert result["sentence"] not in [now["sentence"] for now in screens[: n + 1]], result
    return len(asked)
