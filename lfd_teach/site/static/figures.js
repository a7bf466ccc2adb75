// Gives each figure its frames from the ready pictures, and keeps it to the settings that have one.
for (const slot of document.querySelectorAll("[data-pictures]")) {
  const link = `<a download href="${slot.dataset.notebook}">$&</a>`;
  const linked = (text) => text.replace(/\bin the notebook\b/i, link);
  const spec = JSON.parse(slot.querySelector("script").textContent, (key, value) =>
    (["sentence", "prompt", "note"].includes(key) && value ? linked(value) : value));
  const ready = new Map(spec.frames?.map((frame, n) => [keyOf(frame.state), { ...frame, src: `${slot.dataset.pictures}/${n}.svg` }]));

  // As a share of the control's range, or of the picture.
  const gap = ({ stops, panel }, a, b) => {
    if (stops) return Math.abs(stops.indexOf(a) - stops.indexOf(b)) / stops.length;
    if (panel === undefined) return same(a, b) ? 0 : 1;
    const map = mapOf(spec, panel);
    return map.gap(map.place(a[0]), map.place(b[0])) / spec.size[0];
  };
  const nearest = (state, moved) => ready.has(keyOf(state)) ? state : best(spec.frames, (frame) =>
    spec.controls.reduce((sum, control, n) => sum + gap(control, state[n], frame.state[n]) * (moved.includes(n) ? 1000 : 1), 0)).state;
  const frames = (states) => states.map((state) => ready.get(keyOf(state)));
  spec.background = `${slot.dataset.pictures}/background.svg`;
  lfdFigure(slot.firstElementChild, spec, { frames, nearest });
}
