// Taking a lesson away: as a notebook, or on paper.
function saveNotebook(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: `${name}.ipynb` }).click();
}

// From the disk, a browser shows a linked file in place of saving it. But it will run a script.
for (const link of location.protocol === "file:" ? document.querySelectorAll("a[data-notebook]") : []) {
  link.onclick = (event) => {
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `downloads/${link.dataset.notebook}.js` }));
  };
}

// The browser's own Print gives the worksheet.
document.getElementById("print")?.addEventListener("change", ({ target }) => {
  document.body.classList.toggle("answers", target.value === "answers");
  target.value = "";
  print();
});
addEventListener("afterprint", () => document.body.classList.remove("answers"));
