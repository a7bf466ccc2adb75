// The figure as an anywidget, with frames from the kernel.
const PATIENCE = 15_000; // milliseconds. A message is lost if the connection drops.
const drawn = ({ svg, ...frame }) => ({ ...frame, src: svg && `data:image/svg+xml,${encodeURIComponent(svg)}` });

async function render({ model, el }) {
  // Messages go by way of the stock box around this widget. anywidget drops all of its own, for good,
  // if it takes over two seconds to start.
  const box = await model.widget_manager.get_model(model.get("box"));
  const [spec, memory, waiting] = [model.get("spec"), model.get("memory"), new Map()];
  const receive = ({ id, frames }) => waiting.get(id)?.(frames.map(drawn));
  box.on("msg:custom", receive);
  const source = {
    frames(states, wanted) {
      if (same(states[0], spec.opening)) return [drawn(spec.frame)];
      const id = Math.random();
      box.send({ id, states, wanted }, {});
      return new Promise((resolve) => {
        waiting.set(id, resolve);
        setTimeout(resolve, PATIENCE, []);
      }).finally(() => waiting.delete(id));
    },
    keep(now) {
      model.set("memory", now);
      model.save_changes();
    },
  };
  const root = el.appendChild(document.createElement("div"));
  const isNew = !memory.state;
  lfdFigure(root, { ...spec, background: spec.size && drawn({ svg: spec.background }).src }, source, memory).keep();
  if (isNew) bringIntoView(root);
  return () => box.off("msg:custom", receive);
}

// Shift+Enter has moved on to the next cell, and Jupyter holds that in view while this output grows.
// No other figure may scroll: in Run All they would pull the page from under the hand.
function bringIntoView(root) {
  const until = performance.now() + 700;
  let isLeftAlone = true;
  for (const type of ["wheel", "keydown", "pointerdown"]) addEventListener(type, () => (isLeftAlone = false), { once: true, capture: true });
  const look = (now) => {
    if (!isLeftAlone || now > until) return;
    const { top, bottom, height } = root.getBoundingClientRect();
    const wasJustRun = root.closest(".jp-Cell")?.matches(".jp-mod-active, :has(+ .jp-mod-active)");
    if (wasJustRun && height && bottom > -innerHeight / 2 && top < innerHeight) root.scrollIntoView({ block: "nearest" });
    requestAnimationFrame(look);
  };
  requestAnimationFrame(look);
}

export default { render };
