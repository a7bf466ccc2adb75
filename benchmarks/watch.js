// Watches a figure on every animation frame. `root` holds a slider or a handle, and one picture.
(() => {
  const frame = () => new Promise(requestAnimationFrame);
  const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

  let painted = 0; // pictures so far: loaded into an image, or drawn on ipympl's canvas
  const drawImage = CanvasRenderingContext2D.prototype.drawImage;
  CanvasRenderingContext2D.prototype.drawImage = function (...parts) {
    painted++;
    return drawImage.apply(this, parts);
  };

  let source; // an Output widget may load the same picture more than once
  document.addEventListener("load", ({ target }) => {
    if (target.tagName !== "IMG" || target.src === source) return;
    source = target.src;
    painted++;
  }, true);

  // Milliseconds from each key press to the frame with a new picture. A step may change none.
  window.timeSteps = async (root, steps, rest, patience = 1500) => {
    const times = [];
    const slider = root.querySelector(".noUi-handle");
    const handle = slider ?? root.querySelector(".lfd-handle");
    const [now, most] = slider ? ["now", "max"].map((name) => Math.round(slider.getAttribute(`aria-value${name}`))) : [0, steps];
    const [key, room] = now > most / 2 ? ["ArrowLeft", now] : ["ArrowRight", most - now];
    for (let step = 0; step < Math.min(steps, room); step++) {
      await pause(rest + Math.random() * 17); // not in step with the frames
      const [before, start] = [painted, performance.now()];
      handle.dispatchEvent(new KeyboardEvent("keydown", { key }));
      while (performance.now() - start < patience) {
        await frame();
        if (painted > before) {
          times.push(performance.now() - start);
          break;
        }
      }
    }
    return times;
  };

  window.watchDrag = () => {
    const seen = (window.seen = { changes: [] });
    addEventListener("mousedown", () => (seen.pressed = performance.now()), { once: true, capture: true });
    addEventListener("mouseup", () => (seen.released = performance.now()), { once: true, capture: true });
    (async () => {
      for (let last = painted; window.seen === seen; await frame()) {
        if (painted > last) seen.changes.push(performance.now());
        last = painted;
      }
    })();
  };
})();
