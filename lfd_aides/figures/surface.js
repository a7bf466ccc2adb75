// Handles over a picture. Each follows the pointer at once, and the kernel catches up as it can.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const clamp = ([x, y], [left, top, right, bottom]) =>
  [Math.min(Math.max(x, left), right), Math.min(Math.max(y, top), bottom)];
const percent = (share) => `${100 * share}%`;

function render({ model, el }) {
  el.classList.add("lfd-surface");
  const nodes = new Map();
  const queue = [];
  let busy = false;

  const sendNext = () => {
    busy = queue.length > 0;
    if (busy) model.send(queue.shift());
    else place();
  };
  const send = (message) => {
    const last = queue.at(-1);
    if (message.to && last?.to && `${last.key}` === `${message.key}`) queue.pop();
    if (message.to || queue.length < 8) queue.push(message);
    if (!busy) sendNext();
  };
  const pointed = (event) => {
    const { left, top, width, height } = el.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height];
  };
  const put = (node, [x, y]) => Object.assign(node.style, { left: percent(x), top: percent(y) });

  const listen = (node, { press, move, key }) => {
    node.dataset.lmSuppressShortcuts = ""; // or Jupyter takes the arrow keys for itself
    node.onpointerdown = (event) => {
      if (event.button) return;
      node.setPointerCapture(event.pointerId);
      node.held = true;
      press(pointed(event));
    };
    node.onpointermove = (event) => node.held && move(pointed(event));
    node.onlostpointercapture = () => {
      node.held = false;
      if (!busy) place();
    };
    node.onkeydown = (event) => {
      if (!key(event)) return;
      event.preventDefault();
      event.stopPropagation();
    };
  };

  const newHandle = () => {
    const node = Object.assign(document.createElement("button"), { className: "lfd-handle" });
    let offset; // from the pointer to the middle, so that a press alone moves nothing
    listen(node, {
      press: ([x, y]) => (offset = [node.grip.at[0] - x, node.grip.at[1] - y]),
      move: ([x, y]) => {
        const to = clamp([x + offset[0], y + offset[1]], node.grip.box);
        put(node, to);
        send({ key: node.grip.key, to });
      },
      key: ({ key, shiftKey }) => {
        if (key in ARROWS) send({ key: node.grip.key, nudge: ARROWS[key].map((n) => n * (shiftKey ? 4 : 1)) });
        return key in ARROWS;
      },
    });
    return node;
  };

  const newPad = () => {
    const node = Object.assign(document.createElement("div"), { className: "lfd-handle lfd-pad", tabIndex: 0, role: "application" });
    node.innerHTML = '<svg preserveAspectRatio="none"><polyline/></svg><span></span>';
    let stroke = [];
    let number = -1;
    let pen = null;
    let penDown = false;
    const movePen = (to) => {
      const [left, top, right, bottom] = node.grip.box;
      pen = clamp(to, node.grip.box);
      put(node.lastChild, [(pen[0] - left) / (right - left), (pen[1] - top) / (bottom - top)]);
    };
    const extend = (to) => {
      movePen(to);
      stroke = [...stroke, pen];
      node.querySelector("polyline").setAttribute("points", stroke.join(" "));
      send({ key: [node.grip.key[0], number], to: stroke });
    };
    const begin = (to) => {
      [stroke, number] = [[], busy ? number + 1 : node.grip.strokes];
      extend(to);
    };
    listen(node, {
      press: begin,
      move: extend,
      key: ({ key }) => {
        const [left, top, right, bottom] = node.grip.box;
        pen ??= [(left + right) / 2, (top + bottom) / 2];
        if (key === " " && (penDown = !penDown)) begin(pen);
        if (key in ARROWS) {
          const to = [pen[0] + (ARROWS[key][0] * (right - left)) / 16, pen[1] + (ARROWS[key][1] * (bottom - top)) / 16];
          (penDown ? extend : movePen)(to);
        }
        return key === " " || key in ARROWS;
      },
    });
    return node;
  };

  function place() {
    const grips = new Map(model.get("grips").map((grip) => [`${grip.key}`, grip]));
    for (const [key, node] of nodes) if (!grips.has(key) && nodes.delete(key)) node.remove();
    for (const [key, grip] of grips) {
      if (!nodes.has(key)) nodes.set(key, el.appendChild(grip.at ? newHandle() : newPad()));
      const node = Object.assign(nodes.get(key), { grip });
      const help = grip.at ? `${grip.said}. Drag it, or use the arrow keys.` : "Space puts the pen down or lifts it, and the arrow keys move it.";
      node.setAttribute("aria-label", `${grip.label}: ${help}`);
      if (node.held || busy) continue;
      const [left, top, right, bottom] = grip.box;
      put(node, grip.at ?? [left, top]);
      if (grip.at) continue;
      Object.assign(node.style, { width: percent(right - left), height: percent(bottom - top) });
      node.firstChild.setAttribute("viewBox", [left, top, right - left, bottom - top].join(" "));
      node.querySelector("polyline").setAttribute("points", ""); // the picture has the ink now
    }
  }

  model.on("change:grips", place);
  model.on("msg:custom", sendNext);
  place();
}

export default { render };
