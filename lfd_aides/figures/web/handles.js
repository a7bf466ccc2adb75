// What is grabbed in a figure's picture. A place is [across, down], in shares of the whole picture.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const clamp = (place, box) => place.map((share, n) => Math.min(Math.max(share, box[n]), box[n + 2]));
const percent = (share) => `${100 * share}%`;

// From a panel's data to places and back. Going back rounds to about a pixel.
function mapOf({ size, panels }, panel) {
  const { box, limits, log } = panels[panel];
  const warp = (value, n) => (log[n] ? Math.log(value) : value);
  const along = (value, n) => (warp(value, n) - warp(limits[n][0], n)) / (warp(limits[n][1], n) - warp(limits[n][0], n));
  const value = (share, n) => {
    const [low, high] = limits[n].map((end) => warp(end, n));
    const warped = low + ((high - low) * (share - box[n])) / (box[n + 2] - box[n]);
    return log[n] ? Math.exp(warped) : warped;
  };
  return {
    box,
    place: (point) => clamp(point.map((x, n) => box[n] + along(x, n) * (box[n + 2] - box[n]) || 0), box),
    point: (place) => clamp(place, box).map((share, n) => {
      const scale = 10 ** -Math.floor(Math.log10(Math.abs(value(share + 1 / size[n], n) - value(share, n))));
      return Number((Math.round(value(share, n) * scale) / scale).toPrecision(12));
    }),
    gap: (a, b) => Math.hypot(...a.map((share, n) => (share - b[n]) * size[n])),
  };
}

function toolsOf(figure, { kind, label, most, panel }, n, set) {
  if (kind === "sketch") return [button("Clear", () => set([]))];
  const { box, place, point, gap } = mapOf(figure.spec, panel);
  const grid = [...Array(25).keys()].map((k) => [k % 5, Math.floor(k / 5)].map((i, m) => box[m] + ((i + 0.5) / 5) * (box[m + 2] - box[m])));
  const roomiest = () => point(best(grid, (free) => -Math.min(...figure.state[n].map((taken) => gap(free, place(taken))))));
  return !most ? [] : [
    button(`Add ${label}`, () => figure.state[n].length < most && set([...figure.state[n], roomiest()])),
    Object.assign(button("−", () => figure.state[n].length > 1 && set(figure.state[n].slice(0, -1))), { ariaLabel: `Remove ${label}`, title: `Remove ${label}` }),
  ];
}

function handlesOf(figure) {
  const { spec } = figure;
  const nodes = new Map();
  const move = (entries) => figure.move(changed(figure.state, entries), Object.keys(entries).map(Number));

  // Each grip has a label and a place, can be moved `to` one, and can be nudged in a direction.
  const ofSliders = ({ label, panel, moves, spots }) => {
    const { gap } = mapOf(spec, panel);
    const stopsAt = (spot) => Object.fromEntries(moves.map((n, k) => [n, spot[2 + k]]));
    const at = spots.find((spot) => moves.every((n, k) => spot[2 + k] === figure.state[n])).slice(0, 2);
    const ahead = (spot, way) => way.reduce((sum, sign, n) => sum + Math.sign(sign) * (spot[n] - at[n]) * spec.size[n], 0);
    return {
      label, panel, at, said: moves.map((n) => spec.controls[n].texts[spec.controls[n].stops.indexOf(figure.state[n])]),
      to: (place) => move(stopsAt(best(spots, (spot) => gap(place, spot)))),
      nudge(way) { // to the nearest stop that lies that way, and most nearly straight that way
        const onward = spots.filter((spot) => ahead(spot, way) > 0.01);
        if (onward.length) move(stopsAt(best(onward, (spot) => gap(at, spot) ** 2 / ahead(spot, way))));
      },
    };
  };
  const ofPoints = ({ label, panel, stride }, n) => figure.state[n].map((own, row, all) => {
    const { box, place, point } = mapOf(spec, panel);
    const to = (target) => move({ [n]: changed(figure.state[n], { [row]: point(target) }) });
    return {
      label: all.length > 1 ? `${label} ${row + 1}` : label, panel, at: place(own), said: own, to,
      nudge: (way) => to(place(own).map((share, m) => share + stride * way[m] * (box[m + 2] - box[m]))),
    };
  });

  const listen = (node, { press, drag, key }) => {
    const pointed = ({ clientX, clientY }) => {
      const { left, top, width, height } = node.frame;
      return [(clientX - left) / width, (clientY - top) / height];
    };
    node.onpointerdown = (event) => {
      if (event.button) return;
      node.setPointerCapture(event.pointerId);
      node.frame = node.parentNode.getBoundingClientRect();
      press(pointed(event));
    };
    node.onpointermove = (event) => node.frame && drag(pointed(event));
    node.onlostpointercapture = () => ((node.frame = null), figure.keep());
    node.onkeydown = (event) => {
      if (!(event.key in ARROWS) && event.key !== " ") return;
      event.preventDefault();
      key(ARROWS[event.key], event.shiftKey ? 4 : 1);
      figure.keep();
    };
    return node;
  };

  const newHandle = () => {
    const node = make("button", "lfd-handle", { type: "button" });
    let offset; // from the pointer to the middle, so that a press alone moves nothing
    return listen(node, {
      press: (place) => (offset = place.map((share, n) => node.grip.at[n] - share)),
      drag: (place) => node.grip.to(place.map((share, n) => share + offset[n])),
      key: (way, times) => way && node.grip.nudge(way.map((sign) => sign * times)),
    });
  };

  const newPad = ({ label, panel }, n) => {
    const [MOST_STROKES, MOST_IN_A_STROKE] = [30, 500];
    const { box, point } = mapOf(spec, panel);
    const tip = make("span", "");
    const node = make("div", "lfd-handle lfd-pad", { tabIndex: 0, role: "application" }, tip);
    node.ariaLabel = `${label}: Space puts the pen down or lifts it, and the arrow keys move it.`;
    node.style.cssText = `left: ${percent(box[0])}; top: ${percent(box[1])}; width: ${percent(box[2] - box[0])}; height: ${percent(box[3] - box[1])}`;
    let [pen, isDown] = [[(box[0] + box[2]) / 2, (box[1] + box[3]) / 2], false];
    const begin = (place) => {
      const strokes = same(figure.state[n], spec.opening[n]) ? [] : figure.state[n];
      move({ [n]: [...strokes.slice(0, MOST_STROKES - 1), [point(place)]] });
    };
    const extend = (place) => {
      const stroke = [...(figure.state[n].at(-1) ?? []).slice(0, MOST_IN_A_STROKE - 1), point(place)];
      move({ [n]: [...figure.state[n].slice(0, -1), stroke] });
    };
    return listen(node, {
      press: begin,
      drag: extend,
      key(way) {
        if (!way) return (isDown = !isDown) && begin(pen);
        pen = clamp(pen.map((share, m) => share + (way[m] * (box[m + 2] - box[m])) / 16), box);
        const [left, top] = pen.map((share, m) => percent((share - box[m]) / (box[m + 2] - box[m])));
        Object.assign(tip.style, { left, top });
        if (isDown) extend(pen);
      },
    });
  };

  let placed;
  return {
    place(state, sheets) {
      if (placed?.state === state && placed.sheets === sheets) return;
      placed = { state, sheets };
      const grips = new Map(spec.handles.map((handle, n) => [`slider ${n}`, ofSliders(handle)]));
      spec.controls.forEach((control, n) => {
        if (control.panel === undefined) return; // it has stops, or cannot be dragged here
        if (control.kind === "points") ofPoints(control, n).forEach((grip, row) => grips.set(`${n} ${row}`, grip));
        else grips.set(`pad ${n}`, { panel: control.panel, create: () => newPad(control, n) });
      });
      for (const [key, node] of nodes) if (!grips.has(key) && nodes.delete(key)) node.remove();
      for (const [key, grip] of grips) {
        if (!nodes.has(key)) nodes.set(key, (grip.create ?? newHandle)());
        const [node, sheet] = [Object.assign(nodes.get(key), { grip }), sheets[grip.panel] ?? sheets[0]];
        if (node.parentNode !== sheet) sheet.append(node);
        if (!grip.at) continue;
        put(node, "ariaLabel", `${grip.label}: at ${grip.said.join(", ")}. Drag it, or use the arrow keys.`);
        Object.assign(node.style, { left: percent(grip.at[0]), top: percent(grip.at[1]) });
      }
    },
  };
}
