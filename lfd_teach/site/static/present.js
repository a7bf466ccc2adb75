// The presenting view. The address ends in #present-N, or #short-N, so a reload stays put.
if (document.getElementById("present")) {
  const byId = (id) => document.getElementById(id);
  const presenting = () => document.body.classList.contains("presenting");
  const all = [...document.querySelectorAll(".step")].filter((s) => s.querySelector(".cell > :not(.aside, .more)"));
  const visible = (selector) => [...document.querySelectorAll(selector)].filter((node) => node.offsetParent);
  let [path, steps, current, beats, beat] = ["present", all, 0, [], 0];

  // Cutting a step into beats tries the figure on and off the stage, which would drop the focus.
  const keepingFocus = (change) => {
    const [focused, panned] = [document.activeElement, stage.holder.classList.contains("panned")];
    const figure = stage.holder.firstChild;
    change(() => stage.holder.classList.toggle("panned", panned && figure === stage.holder.firstChild));
    if (focused.offsetParent) focused.focus({ preventScroll: true });
  };

  const play = (n) => stage.play(steps[current], beats[(beat = Math.max(0, Math.min(n, beats.length - 1)))]);

  const show = (n, startingAt = 0) => keepingFocus((restorePan) => {
    current = Math.max(0, Math.min(n, steps.length - 1));
    document.body.classList.add("presenting");
    all.forEach((step) => step.classList.toggle("current", step === steps[current]));
    const headings = steps.slice(0, current + 1).flatMap((s) => [...s.querySelectorAll("h1, h2, h3")]);
    byId("topic").replaceChildren(...(headings.at(-1)?.cloneNode(true).childNodes ?? []));
    byId("count").textContent = `${current + 1} / ${steps.length}`;
    history.replaceState(null, "", `#${path}-${current + 1}`);
    beats = stage.beatsOf(steps[current]);
    stage.hold(beats[0].figure);
    restorePan();
    play(startingAt);
  });

  const begin = (chosen, n) => {
    const short = all.filter((step) => "short" in step.dataset);
    [path, steps] = chosen === "short" && short.length ? ["short", short] : ["present", all];
    show(n);
  };

  const leave = () => {
    document.body.classList.remove("presenting");
    stage.clear();
    history.replaceState(null, "", location.pathname);
    steps[current].scrollIntoView();
  };

  const followAddress = () => {
    const asked = location.hash.match(/^#(present|short)(?:-(\d+))?$/);
    if (asked) begin(asked[1], Number(asked[2] ?? 1) - 1);
  };

  const forward = () => {
    const next = document.querySelector("a[rel=next]");
    if (beat < beats.length - 1) play(beat + 1);
    else if (current < steps.length - 1) show(current + 1);
    else if (next) location.href = `${next.href}#${path}`;
  };
  const back = () => (beat ? play(beat - 1) : current && show(current - 1, Infinity));
  const reveal = () => {
    const next = beats.findIndex(({ reveals }, n) => reveals && n > beat);
    if (next > 0) play(next);
  };
  const flipToFigure = () => {
    const last = all.slice(0, all.indexOf(steps[current]) + 1).findLast((step) => step.dataset.figure);
    stage.hold(stage.holder.firstChild ? undefined : last?.dataset.figure);
    stage.fit();
  };
  const pan = () => stage.holder.classList.toggle("panned");
  const nudge = (stops) => {
    const slider = stage.holder.querySelector("[type=range]");
    slider?.stepUp(stops);
    slider?.dispatchEvent(new Event("input", { bubbles: true }));
  };
  // Tab goes round what is on the screen, from the main slider. The bar has keys of its own.
  const nextControl = ({ shiftKey }) => {
    const figures = "#stage :is([type=range], :checked:is(input), select, button)";
    const controls = visible(`${figures}, .current :is(button:enabled, a)`);
    const now = controls.indexOf(document.activeElement);
    controls.at(now < 0 ? 0 : (now + (shiftKey ? -1 : 1)) % controls.length)?.focus();
  };

  document.addEventListener("keydown", (event) => {
    if (!presenting() || event.altKey || event.ctrlKey || event.metaKey) return;
    const keys = { PageDown: forward, " ": forward, PageUp: back, Escape: leave, Tab: nextControl };
    Object.assign(keys, { a: reveal, f: flipToFigure, p: pan });
    Object.assign(keys, { "+": () => nudge(1), "=": () => nudge(1), "-": () => nudge(-1) });
    if (!event.target.matches("input, select")) { // a focused control keeps its arrows
      Object.assign(keys, { ArrowRight: forward, ArrowDown: forward, ArrowLeft: back, ArrowUp: back });
      Object.assign(keys, { Home: () => show(0), End: () => show(steps.length) });
    }
    const action = keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (action) {
      event.preventDefault();
      action(event);
    }
  });
  // After a drag with the mouse, the arrows should turn the page again.
  stage.holder.addEventListener("click", (event) => event.detail && event.target.matches("input") && event.target.blur());
  document.querySelector(".remote").onmousedown = (event) => event.preventDefault();
  addEventListener("resize", () => presenting() && stage.fit());
  document.fonts.addEventListener("loadingdone", () => presenting() && stage.fit());
  addEventListener("hashchange", followAddress);
  addEventListener("beforeprint", () => presenting() && leave());

  byId("present").onclick = () => begin("present", all.findIndex((s) => s.getBoundingClientRect().bottom > 80));
  byId("short")?.addEventListener("click", () => begin("short", 0));
  for (const [id, action] of Object.entries({ forward, back, leave, pan, figure: flipToFigure })) byId(id).onclick = action;
  followAddress();
}
