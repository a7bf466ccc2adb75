// One figure: its question, controls, picture, handles and sentence. Jupyter and the site both use it.
//
// `spec` is what _spec.py writes. A state has an entry for each control: a stop's index, or its points.
// `source.frames(states, wanted)` promises frames for the first few of those states. A source that
// lacks some states also has `nearest(state, moved)`, and one that remembers has `keep(memory)`.
const make = (tag, className, properties = {}, ...children) => {
  const node = Object.assign(document.createElement(tag), { className }, properties);
  node.append(...children);
  return node;
};
const button = (textContent, onclick) => make("button", "lfd-button", { type: "button", textContent, onclick });
const keyOf = JSON.stringify;
const same = (a, b) => keyOf(a) === keyOf(b);
const changed = (state, entries) => Object.assign([...state], entries);
const best = (items, cost) => items.reduce((a, b) => (cost(b) < cost(a) ? b : a));
const isFree = (control) => !control.stops;

// Jupyter would take these keys for itself. All others, such as Ctrl+S and Shift+Enter, stay its own.
window.lfdKeys ??= !addEventListener("keydown", ({ target, key, shiftKey, ctrlKey, metaKey }) => {
  const ours = /^Arrow/.test(key) || (/^( |Enter|Home|End)$/.test(key) && !shiftKey && !ctrlKey && !metaKey);
  if (target.closest?.(".lfd-figure, .lfd-alone")) target.toggleAttribute("data-lm-suppress-shortcuts", ours);
}, true);

function lfdFigure(root, spec, source, memory = {}) {
  const [GLIDE, FOR_A_STOP] = [900, 70]; // milliseconds
  let { state = spec.opening, guess = "", revealed = false } = memory;
  let [frame, mine, gliding] = [{ settles: !spec.size }, null, 0];
  const parts = [];

  const figure = {
    spec,
    get state() { return state; },
    // A move by hand. `moved` lists the controls that must end as near as can be to where they were put.
    move(to, moved) {
      cancelAnimationFrame(gliding);
      root.ariaBusy = null;
      want(to, moved);
    },
    go(to, glide = true) {
      cancelAnimationFrame(gliding);
      const lost = spec.controls.some((c, n) => isFree(c) && !known.some((each) => same(each[n], state[n])) && !same(to[n], state[n]));
      if (lost) mine = state;
      const [from, start] = [state, performance.now()];
      const moved = to.flatMap((entry, n) => (same(entry, from[n]) ? [] : [n]));
      const takes = ({ kind, stops }, n) => (kind === "slider" ? FOR_A_STOP * Math.abs(stops.indexOf(to[n]) - stops.indexOf(from[n])) : GLIDE * (kind === "points"));
      const canGlide = glide && !matchMedia("(prefers-reduced-motion)").matches;
      const duration = canGlide ? Math.min(GLIDE, Math.max(0, ...moved.map((n) => takes(spec.controls[n], n)))) : 0;
      const step = (now) => {
        const share = duration ? Math.max(0, (now - start) / duration) : 1;
        root.ariaBusy = share < 1 || null; // so that only the last sentence is announced
        want(share < 1 ? between(spec, from, to, share) : to, moved);
        if (share < 1) gliding = requestAnimationFrame(step);
        else figure.keep();
      };
      step(start);
    },
    // For a presenter: "opening", "answer" or a preset's name, whatever happened before.
    present(name, glide = true) {
      [guess, revealed] = name === "answer" ? [guess, true] : ["", false];
      if (spec.size) figure.go({ ...spec.presets, opening: spec.opening, answer: spec.answer }[name], glide);
      mine = null;
      refresh();
    },
    commit(letter) {
      guess = letter;
      refresh();
      figure.keep();
    },
    // The first try leaves the student's own drawing in the picture.
    reveal(keepDrawing) {
      revealed = true;
      const drawn = (n) => keepDrawing && spec.controls[n].kind === "sketch" && !same(state[n], spec.opening[n]);
      if (spec.size) figure.go(spec.answer.map((entry, n) => (drawn(n) ? state[n] : entry)));
      refresh();
    },
    restore() {
      figure.go(mine, false);
      mine = null;
      refresh();
    },
    keep: () => source.keep?.({ state, guess, revealed }),
  };
  const known = [spec.opening, spec.answer, ...Object.values(spec.presets)];
  const refresh = () => parts.forEach((part) => part.update({ state, frame, guess, revealed, mine }));
  const want = (to, moved) => {
    state = source.nearest?.(to, moved) ?? to;
    if (!supply.want(state, moved[0])) refresh();
  };

  if (spec.question) parts.push(questionOf(figure));
  if (spec.size) parts.push(controlsOf(figure), pictureOf(figure));
  root.className = spec.size ? "lfd-figure" : "lfd-alone";
  Object.assign(root, { role: "group", ariaLabel: spec.title, lfd: figure });
  root.replaceChildren(make("div", "lfd-body", {}, ...parts.flatMap((part) => part.nodes)));
  const supply = spec.size && frameSupply(root, spec, source, (shown) => {
    frame = shown;
    refresh();
  });
  if (!supply?.want(state)) refresh();
  const announce = () => (root.isConnected ? root.dispatchEvent(new Event("lfd-ready", { bubbles: true })) : setTimeout(announce, 50));
  announce();
  return figure;
}

function between(spec, from, to, share) {
  const blend = (a, b) => (Array.isArray(a) ? a.map((x, n) => blend(x, b[n])) : Number((a + share * (b - a)).toPrecision(4)));
  return spec.controls.map(({ kind, stops }, n) => {
    if (kind === "slider") return stops[Math.round(blend(stops.indexOf(from[n]), stops.indexOf(to[n])))];
    return kind === "points" && from[n].length === to[n].length && !same(from[n], to[n]) ? blend(from[n], to[n]) : to[n];
  });
}

// Gets the wanted frame first, and then, while the figure is in view, those that may be wanted next.
function frameSupply(root, spec, source, show) {
  const [MOST_KEPT, MOST_AHEAD, AT_ONCE, BATCH] = [160, 90, 2, 6];
  const [CALM, RESTING] = [150, 600]; // milliseconds
  const [cache, asked, inFlight] = [new Map(), new Set(), { true: 0, false: 0 }];
  let [wanted, active, turn, shownTurn, inView] = [null, 0, 0, 0, false];
  let [movedAt, waitUntil, wait, timer] = [0, 0, CALM, 0];

  const paint = (frame, at) => {
    if (at <= shownTurn) return; // a later frame has overtaken this one
    shownTurn = at;
    root.classList.toggle("lfd-loading", at < turn);
    show(frame);
  };
  const loaded = (frame) => new Promise((resolve) => {
    if (!frame.src) return resolve(frame);
    const image = make("img", "lfd-layer", { draggable: false, src: frame.src });
    image.onload = () => resolve({ ...frame, image });
    image.onerror = () => resolve({ error: "This picture could not be loaded. Was the whole folder copied?" });
  });

  const ask = async (states, isWanted) => {
    const [keys, at] = [states.map((state) => keyOf(state)), turn];
    keys.forEach((key) => asked.add(key));
    inFlight[isWanted]++;
    const frames = await Promise.all((await source.frames(states, isWanted)).map(loaded));
    frames.forEach((frame, n) => cache.set(keys[n], frame));
    for (const key of cache.keys()) if (cache.size > MOST_KEPT) cache.delete(key);
    keys.forEach((key) => asked.delete(key));
    inFlight[isWanted]--;
    wait = frames.length ? CALM : Math.min(2 * wait, 5000); // the source has better things to do
    if (isWanted || !frames.length) waitUntil = performance.now() + wait;
    if (cache.has(keyOf(wanted))) paint(cache.get(keyOf(wanted)), turn);
    else if (isWanted && frames.length) paint(frames[0], at);
    pump();
  };

  // The stops of the control in hand, the nearest first. Once the hand rests, a step of each other too.
  const likelyNext = (isResting) => spec.controls.flatMap(({ stops = [] }, n) => stops.map((stop, place) => {
    const gap = Math.abs(place - stops.indexOf(wanted[n]));
    return [n === active ? gap : gap === 1 && isResting ? 1000 : Infinity, changed(wanted, { [n]: stop }), n];
  })).filter(([cost]) => cost < Infinity).sort((a, b) => a[0] - b[0]).slice(0, MOST_AHEAD)
    .map(([, state, n]) => source.nearest?.(state, [n]) ?? state);

  const pump = () => {
    const isMissing = (state) => !cache.has(keyOf(state)) && !asked.has(keyOf(state));
    const fetchAhead = () => {
      const untilResting = movedAt + RESTING - performance.now();
      const ahead = likelyNext(untilResting <= 0).filter(isMissing);
      while (ahead.length && inFlight.false < AT_ONCE) ask(ahead.splice(0, BATCH), false);
      if (untilResting > 0) timer = setTimeout(fetchAhead, untilResting);
    };
    clearTimeout(timer);
    if (shownTurn < turn && isMissing(wanted) && inFlight.true < AT_ONCE) ask([wanted], true);
    if (inView && !inFlight.true) timer = setTimeout(fetchAhead, waitUntil - performance.now());
  };

  new IntersectionObserver((entries) => {
    inView = entries.at(-1).intersectionRatio > 0.3;
    if (!entries.at(-1).isIntersecting) cache.clear();
    pump();
  }, { threshold: [0, 0.35] }).observe(root);
  for (const type of ["pointerover", "focusin"]) root.addEventListener(type, ({ target }) => {
    active = Number(target.closest("[data-control]")?.dataset.control ?? active);
    pump();
  });

  return {
    // Returns whether the frame was at hand, and so is on show already.
    want(state, control = active) {
      if (same(state, wanted)) return false;
      [wanted, active, turn, movedAt] = [state, control, turn + 1, performance.now()];
      const found = cache.get(keyOf(state));
      if (found) {
        cache.delete(keyOf(state)); // and so to the back of the queue
        cache.set(keyOf(state), found);
        paint(found, turn);
      } else root.classList.add("lfd-loading");
      pump();
      return Boolean(found);
    },
  };
}

// Sets a property only if it changes, since even an equal value can cost a new layout.
const put = (node, property, value) => node[property] === value || (node[property] = value);

function questionOf(figure) {
  const { question, opening, answer } = figure.spec;
  const options = Object.entries(question.options).map(([value, text]) =>
    make("button", "lfd-option", { type: "button", value, innerHTML: `<b>${value}</b> <span>${text}</span>`, onclick: () => figure.commit(value) }));
  const [status, verdict] = [make("span", ""), make("div", "lfd-verdict", { ariaLive: "polite" })];
  let [said, isAway, wasSeen] = ["", false, false];
  const go = button("", () => figure.reveal(!isAway));
  const asking = make("div", "lfd-asking", {}, make("div", "lfd-options", {}, ...options), make("div", "lfd-status", {}, status, go));
  return {
    nodes: [make("div", "lfd-question", { innerHTML: question.prompt }, make("div", "lfd-answers", {}, asking, verdict))],
    update({ state, frame, guess, revealed }) {
      const decided = Boolean(guess || revealed);
      const judged = decided && Boolean(frame.settles);
      const strayed = state.some((entry, n) => same(opening[n], answer[n]) && !same(entry, answer[n]));
      wasSeen = decided && (wasSeen || judged);
      isAway = decided && (wasSeen || strayed || revealed);
      for (const option of options) {
        put(option, "disabled", decided);
        put(option, "ariaPressed", `${option.value === guess}`);
      }
      const next = isAway ? "The verdict is for the question's own setting." : "Now find out.";
      put(status, "textContent", decided ? `${guess && `Your guess is ${guess}. `}${next}` : "");
      put(go, "textContent", isAway ? "Go there" : "Show the answer");
      put(asking, "hidden", judged);
      const verdictNow = judged ? question.verdicts[guess] : "";
      if (said !== verdictNow) verdict.innerHTML = said = verdictNow;
    },
  };
}

function controlsOf(figure) {
  const { controls, presets, opening, note } = figure.spec;
  const set = (n, entry) => figure.move(changed(figure.state, { [n]: entry }), [n]);
  const updates = [];
  const rows = controls.flatMap(({ kind, label, stops, texts }, n) => {
    const row = make(kind === "slider" ? "label" : "div", `lfd-control lfd-${kind}`, {}, make("span", "", { textContent: label }));
    row.dataset.control = n;
    if (kind === "slider") {
      const input = make("input", "", { type: "range", min: 0, max: stops.length - 1, ariaLabel: label, onchange: figure.keep });
      input.oninput = () => set(n, stops[input.value]);
      const value = make("b", "lfd-value");
      value.style.width = `${Math.max(...texts.map((text) => text.length)) + 1}ch`;
      row.append(input, value);
      updates.push((state) => {
        const place = stops.indexOf(state[n]);
        put(input, "value", `${place}`);
        put(input, "ariaValueText", texts[place]);
        put(value, "textContent", texts[place]);
      });
    } else if (kind === "choice") {
      const choices = texts.map((text, place) => button(text, () => (set(n, stops[place]), figure.keep())));
      Object.assign(row, { role: "group", ariaLabel: label }).append(...choices);
      updates.push((state) => choices.forEach((choice, place) => put(choice, "ariaPressed", `${stops[place] === state[n]}`)));
    }
    return stops ? [row] : [];
  });

  const tools = controls.flatMap((control, n) => (control.panel === undefined ? [] : toolsOf(figure, control, n, (entry) => (set(n, entry), figure.keep()))));
  const menu = make("select", "lfd-button", { ariaLabel: "Go to a setting" }, new Option("Go to…", ""));
  for (const [name, state] of Object.entries(presets)) {
    // A name in the menu is out of sight, and so cannot give an answer away.
    if (controls.some((control, n) => isFree(control) && !same(state[n], opening[n]))) tools.push(button(name, () => figure.go(state)));
    else menu.add(new Option(name));
  }
  menu.onchange = () => (figure.go(presets[menu.value]), (menu.value = ""));
  const back = button("Back to mine", figure.restore);
  const reset = button("Reset", () => figure.present("opening", false));
  const bar = make("div", "lfd-tools", {}, ...tools, back, ...(menu.length > 1 ? [menu] : []), reset);
  return {
    nodes: [make("div", "lfd-controls", {}, ...rows, bar), ...(note ? [make("p", "lfd-note", { innerHTML: note })] : [])],
    update({ state, mine }) {
      updates.forEach((update) => update(state));
      put(back, "hidden", !mine);
    },
  };
}

function pictureOf(figure) {
  const { size: [width, height], slots, background, title } = figure.spec;
  const [stage, sentence] = [make("div", "lfd-stage"), make("p", "lfd-sentence", { ariaLive: "polite" })];
  const [phone, handles] = [matchMedia("(max-width: 600px)"), handlesOf(figure)];
  let [sheets, shown, last] = [[], null, null];
  stage.style.setProperty("--ratio", width / height);

  // On a phone, each panel is a window on the whole picture, below the one before.
  const lay = () => {
    const windows = phone.matches ? slots : [[0, 1]];
    sheets = windows.map(() => make("div", "lfd-sheet", {}, make("img", "", { src: background, alt: "", draggable: false }), make("span", "")));
    stage.replaceChildren(...windows.map(([left, right], n) => {
      const pane = make("div", "lfd-picture", {}, sheets[n]);
      pane.style.cssText = `--left: ${left}; --share: ${right - left}`;
      return pane;
    }));
    shown = null;
  };
  const update = ({ state, frame } = last) => {
    last = { state, frame };
    handles.place(state, sheets);
    if (frame === shown) return;
    shown = frame;
    sentence.innerHTML = frame.sentence ?? "";
    const layer = frame.image ?? make("pre", "lfd-error", { role: "alert", textContent: frame.error ?? "", hidden: !frame.error });
    layer.alt = `${title}. ${sentence.textContent}`;
    sheets.forEach((sheet, n) => sheet.children[1].replaceWith(n ? layer.cloneNode(true) : layer));
  };
  phone.onchange = () => (lay(), update());
  lay();
  return { nodes: [stage, sentence], update };
}
