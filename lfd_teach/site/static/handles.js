// A figure's one handle. It snaps to the places for which there is a ready picture.
function addHandle(figure, { label, panel, spots }, current, moveTo) {
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const panels = figure.querySelectorAll(".panel");
  const node = Object.assign(document.createElement("button"), { className: "lfd-handle" });
  node.ariaLabel = `${label}: drag it, or use the arrow keys.`;
  node.style.setProperty("--panel", panel);
  const stacked = matchMedia("(max-width: 700px)");
  const attach = () => panels[stacked.matches ? panel : 0].append(node);
  stacked.onchange = attach;
  attach();

  const size = () => {
    const { width, height } = node.parentNode.getBoundingClientRect();
    return [width * (stacked.matches ? panels.length : 1), height];
  };
  // Goes to the spot of least cost. `cost` gets the way to it from `origin`, in pixels.
  const go = (origin, cost) => {
    const [family, [width, height]] = [spots[current()][2], size()];
    const costs = spots.map(([x, y, own]) =>
      own === family ? cost((x - origin[0]) * width, (y - origin[1]) * height) : Infinity);
    const least = Math.min(...costs);
    if (least < costs[current()]) moveTo(costs.indexOf(least));
  };

  let grabbed;
  node.onpointerdown = (event) => {
    node.setPointerCapture(event.pointerId);
    grabbed = { spot: spots[current()], x: event.clientX, y: event.clientY };
  };
  node.onlostpointercapture = () => (grabbed = null);
  node.onpointermove = ({ clientX, clientY }) =>
    grabbed && go(grabbed.spot, (x, y) => Math.hypot(x + grabbed.x - clientX, y + grabbed.y - clientY));
  node.onkeydown = (event) => {
    if (!(event.key in ARROWS)) return;
    event.preventDefault();
    event.stopPropagation();
    const [across, down] = ARROWS[event.key];
    go(spots[current()], (x, y) => {
      const ahead = x * across + y * down;
      return ahead > 0.1 ? (x * x + y * y) / ahead : Infinity;
    });
  };
  return (number) => {
    node.style.setProperty("--x", spots[number][0]);
    node.style.setProperty("--y", spots[number][1]);
  };
}
