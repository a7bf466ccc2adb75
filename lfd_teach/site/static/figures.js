// Swaps a figure's ready-made pictures. The values, picture and sentence always change together.
const withSubscripts = (sentence) => sentence.split(/(?<=\bE)_(in|out|cv|test|val|hint|aug)\b/)
  .map((text, n) => (n % 2 ? Object.assign(document.createElement("sub"), { textContent: text }) : text));
for (const { lastChild } of document.querySelectorAll(".still figcaption")) {
  lastChild.replaceWith(...withSubscripts(lastChild.textContent));
}

for (const figure of document.querySelectorAll(".lfd-figure")) {
  const { controls, sentences, opening, result, settling, handle } = JSON.parse(figure.querySelector("script").textContent);
  const rows = [...figure.querySelectorAll(".control")];
  const caption = figure.querySelector("figcaption");
  const loaded = new Map();
  let asked = 0;
  let shown = 0;

  const position = () =>
    rows.map((row) => Number(row.querySelector("[type=range], input:checked, select").value));
  const numberOf = (stops) => stops.reduce((n, stop, c) => n * controls[c].texts.length + stop, 0);

  const load = (number) => {
    if (!loaded.has(number)) {
      const image = new Image();
      image.src = `${figure.dataset.pictures}/${number}.svg`;
      loaded.set(number, new Promise((resolve, reject) => {
        image.onload = () => resolve(image);
        image.onerror = () => reject(loaded.delete(number));
      }));
    }
    return loaded.get(number);
  };

  const loadNeighbors = (event) => {
    const c = rows.indexOf(event.target.closest(".control"));
    for (const step of c < 0 ? [] : [1, -1, 2, -2, 3, -3]) {
      const stops = position();
      stops[c] += step;
      if (stops[c] in controls[c].texts) load(numberOf(stops)).catch(() => {});
    }
  };

  const announce = (stops) => rows.forEach((row, c) =>
    row.querySelector("[type=range]")?.setAttribute("aria-valuetext", controls[c].texts[stops[c]]));

  const say = (sentence) => caption.replaceChildren(...withSubscripts(sentence));

  const moveTo = (number) => {
    for (let c = rows.length - 1; c >= 0; c--) {
      const stop = number % controls[c].texts.length;
      number = (number - stop) / controls[c].texts.length;
      const radio = rows[c].querySelectorAll("[type=radio]")[stop];
      if (radio) radio.checked = true;
      else rows[c].querySelector("input, select").value = stop;
    }
    update();
  };

  const update = async () => {
    const stops = position();
    const number = numberOf(stops);
    const turn = ++asked;
    announce(stops);
    figure.classList.add("loading");
    const image = await load(number).catch(() => null);
    if (turn < shown) return; // a later picture has overtaken this one
    shown = turn;
    figure.classList.toggle("loading", turn < asked);
    figure.classList.toggle("missing", !image);
    say(image ? sentences[number] : "This picture could not be loaded. Was the whole folder copied?");
    placeHandle(number);
    if (settling.includes(number)) figure.dispatchEvent(new Event("settled"));
    for (const panel of image ? figure.querySelectorAll("img") : []) {
      panel.src = image.src;
      panel.alt = sentences[number];
    }
    rows.forEach((row, c) => {
      const { kind, texts, values } = controls[c];
      row.querySelector(".value")?.replaceChildren((kind === "menu" ? values : texts)[stops[c]]);
    });
  };

  const placeHandle = handle ? addHandle(figure, handle, () => numberOf(position()), moveTo) : () => {};
  placeHandle(numberOf(position()));
  announce(position());
  say(caption.textContent);
  figure.addEventListener("move", ({ detail }) =>
    moveTo({ opening: opening.number, result: result.number }[detail] ?? detail));
  figure.addEventListener("input", update);
  for (const type of ["input", "focusin", "pointerover"]) figure.addEventListener(type, loadNeighbors);
}
