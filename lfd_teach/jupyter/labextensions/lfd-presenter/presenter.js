// Presents a notebook's cells as slides. Jupyter and the site both use it, each as a `host`.
//
// `host.cells` each have a slide `type`, and `blocks()`: the elements to project, in order. The host
// also has `moved(place)`, `left(cell)`, `beyond(direction)` and `showCode(cells, pane, close)`.
// `start` is a cell, or a place: the numbers of a slide and of a step in it, from 0.
function lfdPresent(host, start) {
  const [HEADING, FIGURE] = ["h1, h2, h3, h4", ".lfd-figure, .lfd-alone"];
  const [SNUG_TYPE, SMALLEST_TYPE] = [80, 40]; // percent: to keep text together, and to fit one large block
  const make = (tag, className, properties) => Object.assign(document.createElement(tag), { className }, properties);
  const copies = (blocks) => blocks.map((block) => block.cloneNode(true));
  const [title, count, text, stage, code, bar] = ["title", "count", "text", "scene", "code", "bar"].map((part) => make("div", `lfd-${part}`));
  const hall = make("div", "lfd-hall", { tabIndex: -1, role: "main" });
  const slides = [];
  for (const cell of host.cells) {
    const opens = cell.type ? cell.type === "slide" : cell.blocks()[0]?.matches(HEADING);
    if (opens || !slides.length) slides.push([]);
    slides.at(-1).push(cell);
  }
  let [slide, step] = Array.isArray(start) ? start : [slides.findIndex((cells) => cells.includes(start)), 0];
  let [steps, onStage, seat, notes] = [[], null, null, null];

  // A live figure cannot be copied. While it is on the stage, an empty twin keeps its seat.
  const hold = (figure = null) => {
    if (figure === onStage) return;
    seat?.replaceWith(onStage);
    stage.replaceChildren();
    [onStage, seat] = [figure, figure && Object.assign(figure.cloneNode(), { lfd: figure.lfd })];
    figure?.replaceWith(seat);
    if (figure) stage.append(figure);
  };
  const isProjected = ({ type }) => type !== "skip" && type !== "notes";
  // A cue can bring back the figure of an earlier slide.
  const isOnShow = (cell) => (isProjected(cell) && slides[slide].includes(cell)) || blocksOf([cell]).includes(onStage);
  const blocksOf = (cells) => cells.filter(isProjected).flatMap((cell) => cell.blocks())
    .flatMap((block) => (block.matches("details") ? [...block.children] : block === seat ? onStage : block));

  const lay = (blocks, figure, percent) => {
    hall.dataset.beside = !figure ? "nothing" : figure.lfd.spec.size ? "figure" : "question";
    text.replaceChildren(...copies(blocks));
    text.style.setProperty("--share", percent / 100);
  };
  const overflows = () => text.scrollHeight > parseFloat(getComputedStyle(text).maxHeight) + 1 || text.scrollWidth > text.clientWidth + 1;
  const fits = (blocks, figure) => (lay(blocks, figure, figure ? 100 : SNUG_TYPE), !overflows());
  const lastThatFit = (blocks, figure) => (!blocks.length || fits(blocks, figure) ? blocks : lastThatFit(blocks.slice(1), figure));

  // Returns all that is on the screen after each press. It depends on nothing that happened before.
  const stepsOf = (number) => {
    const earlier = blocksOf(slides.slice(0, number).flat());
    const [figures, running] = [earlier.filter((block) => block.matches(FIGURE)), earlier.find((block) => block.matches(".lfd-waiting"))];
    const found = [{ text: [] }];
    let [now, gap] = [found[0], ""]; // the next block joins this press, or waits to "add" to the text or "clear" it
    const put = (change, waits = gap) => {
      const isBlank = !now.text.length && !now.figure;
      if (waits && !isBlank) found.push((now = { ...now, asks: false, aside: false, ...change }));
      else Object.assign(now, change);
      gap = "";
    };
    for (const cell of slides[number]) {
      if (cell.type === "subslide") gap = "clear";
      if (cell.type === "fragment") gap ||= "add";
      for (const block of blocksOf([cell])) {
        const awaited = block.matches(".lfd-waiting") ? block : block.matches(".cue") && running; // which may make the cue's figure
        if (awaited) return (put({ text: [awaited], figure: null, waits: true }, true), found);
        if (block.matches(HEADING)) put({ heading: block, text: [], figure: null }, true);
        else if (block.matches("summary")) gap = "clear";
        else if (block.matches(FIGURE)) {
          const { question, size } = block.lfd.spec;
          const beside = lastThatFit(now.text, block);
          const joins = !gap && !now.figure && beside.length === now.text.length;
          const opening = { figure: block, setting: "opening", text: beside };
          // A picture has no room for both text and a question, so the question takes a press of its own.
          if (question && size && joins && beside.length) put(opening);
          put({ ...opening, ...(question && { asks: true, text: size ? [] : beside }) }, !joins || now.figure);
          if (question) put({ setting: "answer", asks: true }, true);
          gap = question ? "clear" : "";
          figures.push(block);
        } else if (block.matches(".cue")) {
          const names = block.title.split(";").map((name) => name.trim()).filter(Boolean);
          const figure = figures.findLast(({ lfd }) => names.every((name) => name in lfd.spec.presets));
          const leads = Boolean(gap); // a cue that opens a cell comes with the text after it
          if (!names.length) now.figure = null;
          for (const setting of figure ? names : []) put({ figure, setting, text: leads ? [] : lastThatFit(now.text, figure) }, true);
          if (!leads) gap = "add";
        } else {
          const figure = now.figure?.lfd.spec.size ? now.figure : null;
          const joined = [...(gap === "clear" ? [] : now.text), block];
          const aside = !fits([block], figure); // too large to share the screen with the figure
          const isFull = !fits(joined, aside ? null : figure);
          put({ figure, aside, text: isFull ? [block] : joined }, gap || isFull || (figure && aside !== Boolean(now.aside)));
        }
      }
    }
    return found;
  };

  // `how` is "glide" or "jump" after a press. Otherwise a figure stays where it was dragged.
  const show = (how) => {
    // A figure that is running, or that an edit has broken, will bring its steps back.
    if (!steps.at(-1).waits && !code.firstChild) step = Math.min(step, steps.length - 1);
    const now = steps[step] ?? steps.at(-1);
    const figure = now.aside ? null : now.figure ?? null;
    const stays = figure === onStage;
    hold(figure);
    title.replaceChildren(...copies([...(now.heading?.childNodes ?? [])]));
    lay(now.text, figure, 100);
    for (let percent = 95; percent >= SMALLEST_TYPE && overflows(); percent -= 5) lay(now.text, figure, percent);
    hall.classList.toggle("lfd-asks", Boolean(now.asks));
    if (figure && (how || !stays)) {
      figure.lfd.present(now.setting, stays && how === "glide");
      // Until its new picture has come, a figure still has that of the rehearsal.
      const unveil = () => stage.classList.toggle("lfd-veiled", figure === onStage && figure.matches(".lfd-loading")) && requestAnimationFrame(unveil);
      if (!stays || how !== "glide") unveil();
    }
    [count.textContent, menu.selectedIndex, hall.dataset.place] = [`${slide + 1} / ${slides.length}`, slide, `${slide + 1}-${step + 1}`];
    notes?.document?.body.replaceChildren(...copies([title, ...slides[slide].flatMap((cell) => (cell.type === "notes" ? cell.blocks() : []))]));
    host.moved([slide, step]);
  };
  const refresh = (how) => {
    slide = Math.max(0, Math.min(slide, slides.length - 1));
    const waited = !how && !code.firstChild && steps[step]?.waits;
    steps = stepsOf(slide);
    if (waited && !steps[step] && slides[slide + 1]) jump(slide + 1, 0); // that code had nothing to show
    else show(how);
  };
  const closeCode = () => {
    code.dispatchEvent(new Event("close"));
    code.replaceChildren();
    hall.focus();
  };
  const jump = (...place) => {
    closeCode();
    [slide, step] = place;
    refresh("jump");
  };
  const turn = (by) => {
    if (code.firstChild) return closeCode();
    const next = Math.min(step, steps.length - 1) + by;
    if (steps[next]) {
      step = next;
      show("glide");
    } else if (by > 0 && steps.at(-1).waits) return;
    else if (slides[slide + by]) jump(slide + by, by > 0 ? 0 : Number.MAX_SAFE_INTEGER);
    else host.beyond?.(by);
  };
  const nudge = (stops) => {
    const slider = stage.querySelector("[type=range]");
    slider?.stepUp(stops);
    slider?.dispatchEvent(new Event("input"));
  };
  const openNotes = () => {
    notes = open("", "lfd-notes", "width=640,height=720");
    // That window lacks the formulas' fonts, so it shows the MathML that is kept for screen readers.
    notes.document.head.innerHTML = "<style>body {font: 22px/1.4 system-ui} mjx-math, .katex-html {display: none}</style>";
    notes.onkeydown = onKey;
    show();
  };
  const listening = new AbortController();
  const leave = () => {
    closeCode();
    hold();
    listening.abort();
    notes?.close();
    hall.remove();
    for (const behind of hidden) behind.inert = false;
    host.left(slides[slide][0]);
  };

  const menu = make("select", "", { ariaLabel: "Go to a slide", onchange: () => jump(menu.selectedIndex, 0) });
  slides.forEach((cells, n) => menu.add(new Option(`${n + 1} · ${blocksOf(cells).find((block) => block.matches(HEADING))?.textContent ?? ""}`)));
  const commands = [
    ["←", "PageUp", () => turn(-1)],
    ["→", "PageDown", () => turn(1)],
    ["Code (C)", "c", () => (code.firstChild ? closeCode() : host.showCode(host.cells.filter(isOnShow), code, closeCode))],
    ["More controls (M)", "m", () => hall.classList.toggle("lfd-all-controls")],
    ...(host.cells.some(({ type }) => type === "notes") ? [["Notes (N)", "n", openNotes]] : []),
    ["Full screen (F)", "f", () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen())],
    ["Leave (Esc)", "Escape", () => (code.firstChild ? closeCode() : leave())],
  ];
  const keys = Object.fromEntries(commands.map(([, key, action]) => [key, action]));
  Object.assign(keys, { " ": keys.PageDown, g: () => (menu.focus(), menu.showPicker?.()), "+": () => nudge(1), "=": () => nudge(1), "-": () => nudge(-1) });
  const arrows = { ArrowRight: keys.PageDown, ArrowDown: keys.PageDown, ArrowLeft: keys.PageUp, ArrowUp: keys.PageUp };
  Object.assign(arrows, { Home: () => jump(0, 0), End: () => jump(slides.length - 1, 0) });
  const onKey = (event) => {
    const { target, key } = event;
    if (event.altKey || event.ctrlKey || event.metaKey || (target.isContentEditable && !/^(Page|Escape)/.test(key))) return;
    const action = keys[key.length === 1 ? key.toLowerCase() : key] ?? (!target.matches("input, select, .lfd-handle") && arrows[key]);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };

  bar.append(menu, ...commands.map(([textContent, , onclick]) => make("button", "", { textContent, onclick })));
  hall.append(title, count, text, stage, code, bar);
  const hidden = [...document.body.children].filter((behind) => !behind.inert);
  for (const behind of hidden) behind.inert = true;
  document.body.append(hall);
  const { signal } = listening;
  addEventListener("keydown", onKey, { capture: true, signal });
  addEventListener("resize", () => refresh(), { signal });
  document.fonts.addEventListener("loadingdone", () => refresh(), { signal });
  // After the mouse, the arrows turn the page again. Some clickers send those.
  hall.onclick = ({ target, detail }) => detail && !target.closest("select, .lfd-code") && !code.firstChild && hall.focus();
  jump(slide, step);
  return { refresh: () => signal.aborted || refresh(), jump, leave };
}
