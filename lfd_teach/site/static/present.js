// The page as the presenter's host. The address ends in #present-SLIDE-STEP, so a reload stays put.
if (document.getElementById("present")) {
  const cells = [...document.querySelectorAll(".cell")].map((node) => ({
    node,
    type: node.dataset.type,
    blocks: () => [...node.children].flatMap((block) => (block.matches(".slot") ? block.firstElementChild : block.matches(".aside, .kernel, .saved") ? [] : block)),
  }));
  let presentation;
  const host = {
    cells,
    moved: ([slide, step]) => history.replaceState(null, "", `#present-${slide + 1}-${step + 1}`),
    left({ node }) {
      presentation = null;
      history.replaceState(null, "", location.pathname);
      node.scrollIntoView();
    },
    beyond(by) {
      const lesson = document.querySelector(by > 0 ? "a[rel=next]" : "a[rel=prev]");
      if (lesson) location.href = `${lesson.href}#present${by > 0 ? "" : "-999-999"}`;
    },
    showCode(shown, pane) {
      const code = shown.flatMap(({ node }) => [...node.querySelectorAll(".code")].map((block) => block.cloneNode(true)));
      const note = code.length ? ["To change it, download the", document.querySelector("header [download]").cloneNode(true)] : ["This slide has no code."];
      pane.append(make("div", "lfd-listing", {}, ...code), make("nav", "", {}, ...note));
    },
  };
  const followAddress = () => {
    const asked = location.hash.match(/^#present(?:-(\d+))?(?:-(\d+))?$/);
    if (!asked) return;
    const place = [(asked[1] ?? 1) - 1, (asked[2] ?? 1) - 1];
    if (presentation) presentation.jump(...place);
    else presentation = lfdPresent(host, place);
  };
  addEventListener("hashchange", followAddress);
  addEventListener("beforeprint", () => presentation?.leave());
  document.getElementById("present").onclick = () => (presentation = lfdPresent(host, cells.find(({ node }) => node.getBoundingClientRect().bottom > 80)));
  followAddress();
}
