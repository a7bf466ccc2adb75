// The presenting view: one step to a screen. The address ends in #present-N, so a reload stays put.
if (document.getElementById("present")) {
  const [LARGEST_TYPE, SMALLEST_TYPE] = [32, 18]; // pixels, on a screen 720 high
  const main = document.querySelector("main");
  const steps = [...main.querySelectorAll(".step")].filter((s) => s.querySelector(".cell:not(.aside)"));
  const byId = (id) => document.getElementById(id);
  const presenting = () => document.body.classList.contains("presenting");
  let current = 0;
  let question = null; // the step to return to after a look at its figure

  const fit = () => {
    if (!presenting()) return;
    const step = steps[current];
    const scale = Math.min(innerHeight / 720, Math.max(innerWidth / 1280, 0.8));
    const boxes = [main, ...step.querySelectorAll("pre, table, .math.display")];
    const spills = () =>
      main.scrollHeight > main.clientHeight || boxes.some((box) => box.scrollWidth > box.clientWidth);
    for (let size = LARGEST_TYPE; size >= SMALLEST_TYPE; size--) {
      main.style.fontSize = `${size * scale}px`;
      if (!spills()) break;
    }
  };

  const show = (n) => {
    question = null;
    current = Math.max(0, Math.min(n, steps.length - 1));
    document.body.classList.add("presenting");
    steps.forEach((step, m) => step.classList.toggle("current", m === current));
    main.querySelectorAll("details[open]").forEach((answer) => (answer.open = false));
    const headings = steps.slice(0, current + 1).flatMap((s) => [...s.querySelectorAll("h1, h2, h3")]);
    const heading = headings.at(-1)?.cloneNode(true);
    byId("topic").replaceChildren(...(heading?.childNodes ?? []));
    byId("count").textContent = `${current + 1} / ${steps.length}`;
    history.replaceState(null, "", `#present-${current + 1}`);
    main.scrollTop = 0;
    fit();
  };

  const leave = () => {
    document.body.classList.remove("presenting");
    main.style.fontSize = "";
    history.replaceState(null, "", location.pathname);
    steps[current].scrollIntoView();
  };

  const followAddress = () => {
    const asked = location.hash.match(/^#present(?:-(\d+))?$/);
    if (asked) show(Number(asked[1] ?? 1) - 1);
  };

  const reveal = () =>
    steps[current].querySelector(".skip:not([hidden]), details:not([open]) > summary")?.click();
  const flipToFigure = () => {
    if (question !== null) return show(question);
    const from = current;
    const figure = steps.slice(0, from).findLastIndex((step) => step.querySelector(".lfd-figure"));
    if (figure < 0) return;
    show(figure);
    question = from;
  };
  const forward = () => show(question ?? current + 1);
  const back = () => show(current - 1);

  document.addEventListener("keydown", (event) => {
    if (!presenting() || event.altKey || event.ctrlKey || event.metaKey) return;
    // A focused control keeps its arrows. A clicker's page keys always turn the page.
    const keys = { PageDown: forward, PageUp: back, Escape: leave };
    Object.assign(keys, { a: reveal, A: reveal, f: flipToFigure, F: flipToFigure });
    if (!event.target.matches("input, select")) {
      Object.assign(keys, { ArrowRight: forward, ArrowDown: forward, ArrowLeft: back, ArrowUp: back });
      Object.assign(keys, { Home: () => show(0), End: () => show(steps.length) });
      if (!event.target.matches("button, summary")) keys[" "] = forward;
    }
    if (event.key in keys) {
      event.preventDefault();
      keys[event.key]();
    }
  });
  // After a drag with the mouse, the arrows should turn the page again.
  main.addEventListener("click", (event) => {
    if (presenting() && event.detail && event.target.matches("input")) event.target.blur();
  });
  main.addEventListener("toggle", fit, true);
  addEventListener("resize", fit);
  addEventListener("hashchange", followAddress);
  document.fonts.addEventListener("loadingdone", fit);

  byId("present").onclick = () => show(steps.findIndex((s) => s.getBoundingClientRect().bottom > 80));
  byId("forward").onclick = forward;
  byId("figure").onclick = flipToFigure;
  byId("back").onclick = back;
  byId("leave").onclick = leave;
  followAddress();
}
