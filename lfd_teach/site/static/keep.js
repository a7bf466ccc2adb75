// Taking a lesson away: as a notebook, or on paper.
function saveNotebook(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/x-ipynb+json" }));
  Object.assign(document.createElement("a"), { href, download: `${name}.ipynb` }).click();
}

// From the disk, a browser shows a linked file in place of saving it. But it will run a script.
addEventListener("click", (event) => {
  const link = event.target.closest("a[download][href$='.ipynb']");
  if (!link || location.protocol !== "file:") return;
  event.preventDefault();
  const src = link.getAttribute("href").replace(/^notebooks(.*)ipynb$/, "downloads$1js");
  document.head.append(Object.assign(document.createElement("script"), { src }));
});

// The browser's own Print gives the worksheet, with no results.
document.getElementById("print")?.addEventListener("change", ({ target }) => {
  document.body.dataset.printed = target.value;
  target.value = "";
  print();
});
addEventListener("afterprint", () => delete document.body.dataset.printed);
