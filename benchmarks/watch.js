// Watches a figure on every animation frame. `root` holds a slider or a handle, and one picture.
(() => {
  const frame = () => new Promise(requestAnimationFrame);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  let painted = 0; // pictures so far
  let source; // an Output widget may load the same picture more than once
  document.addEventListener("load", ({ target }) => {
    if (target.tagName !== "IMG" || target.src === source || target.closest(".lfd-figure")) return;
    source = target.src;
    painted++;
  }, true);

  // Ours are loaded first, and then put on the page.
  addEventListener("lfd-ready", ({ target }) => new MutationObserver(() => painted++)
    .observe(target.querySelector(".lfd-sheet") ?? target, { childList: true }));

  // Milliseconds from each key press to the frame with a new picture. A step may change none.
  window.timeSteps = async (root, steps, rest, patience = 1500) => {
    const times = [];
    const [ours, theirs] = [root.querySelector("[type=range]"), root.querySelector(".noUi-handle")];
    const handle = ours ?? theirs ?? root.querySelector(".lfd-handle");
    const read = (name) => Math.round(theirs.getAttribute(`aria-value${name}`));
    const [now, most] = ours ? [ours.valueAsNumber, Number(ours.max)] : theirs ? ["now", "max"].map(read) : [0, steps];
    const [key, room] = now > most / 2 ? ["ArrowLeft", now] : ["ArrowRight", most - now];
    for (let step = 0; step < Math.min(steps, room); step++) {
      await pause(rest + Math.random() * 17); // not in step with the frames
      const [before, start] = [painted, performance.now()];
      ours?.stepUp(key === "ArrowLeft" ? -1 : 1); // a made-up key does not move a native slider
      handle.dispatchEvent(ours ? new Event("input") : new KeyboardEvent("keydown", { key }));
      while (performance.now() - start < patience) {
        await frame();
        if (painted > before) {
          await frame(); // the one before has now been painted
          times.push(performance.now() - start);
          break;
        }
      }
    }
    return times;
  };

  window.watchDrag = () => {
    const seen = (window.seen = { changes: [] });
    addEventListener("pointerdown", () => (seen.pressed = performance.now()), { once: true, capture: true });
    addEventListener("pointerup", () => (seen.released = performance.now()), { once: true, capture: true });
    (async () => {
      for (let last = painted; window.seen === seen; await frame()) {
        if (painted > last) seen.changes.push(performance.now());
        last = painted;
      }
    })();
  };
})();
