// Cuts a step into what each press shows, and shows it: some text, and the figure that it speaks of.
const stage = (() => {
  const [LARGEST_TYPE, TYPE, SMALLEST_TYPE] = [32, 23, 16]; // pixels, on a screen 720 high
  const [main, holder] = [document.querySelector("main"), document.getElementById("stage")];
  let home = null; // where the figure on the stage belongs

  const hold = (number) => {
    const slot = main.querySelector(`.slot[data-figure="${number}"]`);
    if (slot === home) return;
    home?.prepend(holder.firstChild);
    holder.classList.remove("panned");
    if ((home = slot)) holder.append(slot.querySelector(".lfd-figure"));
  };

  const blocksOf = (step) =>
    [...step.querySelectorAll(".cell > *, .cell > details > *")]
      .filter((block) => !block.matches("details, .aside, .more, .skip, .key"));

  const display = (step, shown) => {
    for (const block of blocksOf(step)) block.classList.toggle("off", !shown.includes(block));
    for (const fold of step.querySelectorAll(".cell > details")) {
      fold.open = shown.some((block) => block.parentNode === fold);
      fold.classList.toggle("off", !fold.open);
    }
  };

  const fitsAt = (size) => {
    main.style.fontSize = `${size * Math.min(innerHeight / 720, Math.max(innerWidth / 1280, 0.8))}px`;
    const boxes = [main, ...main.querySelectorAll(".current :is(pre, table, .math.display)")];
    return main.scrollHeight <= main.clientHeight && boxes.every((box) => box.scrollWidth <= box.clientWidth);
  };

  // Each is {figure, blocks}, and may move the figure to a setting, pan it, or reveal an answer.
  const beatsOf = (step) => {
    const beats = [];
    let [figure, blocks, waiting] = [step.dataset.figure, [], null];
    // A figure that is yet to come waits for the first text that mentions it.
    const slot = main.querySelector(`.slot[data-figure="${figure}"]`);
    let early = slot && step.compareDocumentPosition(slot) === Node.DOCUMENT_POSITION_FOLLOWING;
    let pinned = early ? undefined : figure;
    const fits = (some, beside, size) => {
      hold(beside);
      display(step, some);
      return fitsAt(size);
    };
    const emit = (more = {}) => {
      if (!waiting && !("setting" in more)) return;
      const beat = { figure: pinned, blocks: [...blocks], ...waiting, ...more };
      waiting = null;
      hold(pinned);
      const wide = holder.querySelector('[data-panels="3"]') && ![undefined, "opening"].includes(beat.setting);
      beats.push(...(wide ? [{ ...beat, panned: false }, { ...beat, panned: true, reveals: false }] : [beat]));
    };
    for (const block of blocksOf(step)) {
      if (block.matches(".cue")) {
        if (!waiting?.reveals) emit();
        pinned = figure;
        JSON.parse(block.dataset.settings).forEach((setting) => emit({ setting }));
      } else if (block.matches(".slot")) {
        if (figure !== block.dataset.figure) emit();
        pinned = figure = block.dataset.figure;
        emit({ setting: "opening" });
      } else if (block.matches(".verdict")) {
        emit();
        [blocks, waiting] = [[block], { reveals: true }];
        emit(figure ? { setting: "result" } : {});
      } else {
        const reveals = block.matches("summary");
        if (reveals) emit();
        if (early && new RegExp(main.dataset.ofAPicture, "i").test(block.textContent)) {
          if (!blocks.at(-1)?.matches("h1, h2, h3")) emit();
          [early, pinned] = [false, figure];
          if (!waiting) blocks = [];
        }
        const leads = blocks.length && waiting && blocks.at(-1).matches("summary, h1, h2, h3");
        const joined = [...blocks, block, ...(reveals ? [block.nextElementSibling] : [])];
        if (!blocks.length || !fits(joined, pinned, TYPE) || (block.matches(".code") && pinned)) {
          if (!leads) emit();
          blocks = leads ? blocks.slice(-1) : [];
          const room = !early && !block.matches(".code") && fits([...blocks, block], figure, TYPE - 4);
          pinned = room ? figure : undefined;
        }
        blocks.push(block);
        waiting = { reveals: reveals || waiting?.reveals };
      }
    }
    emit();
    return beats.length ? beats : [{ figure, blocks }];
  };

  const fit = () => {
    const largest = home ? TYPE + 3 : LARGEST_TYPE;
    for (let size = largest; size >= SMALLEST_TYPE && !fitsAt(size); size--);
  };

  const play = (step, { figure, blocks, setting, panned }) => {
    hold(figure);
    display(step, blocks);
    if (blocks[0]?.matches(".verdict")) blocks[0].parentNode.querySelector(".skip").click();
    if (setting !== undefined) holder.firstChild.dispatchEvent(new CustomEvent("move", { detail: setting }));
    if (panned !== undefined || setting === "opening") holder.classList.toggle("panned", Boolean(panned));
    main.scrollTop = 0;
    fit();
  };

  const clear = () => {
    hold();
    main.style.fontSize = "";
    main.querySelectorAll("details[open]").forEach((fold) => (fold.open = false));
  };

  return { holder, beatsOf, play, hold, fit, clear };
})();
