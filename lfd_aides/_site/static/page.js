// Typesets the mathematics, and lets the keyboard reach whatever may scroll sideways.
for (const formula of document.querySelectorAll(".math")) {
  const displayMode = formula.classList.contains("display");
  katex.render(formula.textContent, formula, { displayMode, throwOnError: false, strict: false });
}

const markScrolling = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});
document.fonts.ready.then(() =>
  document.querySelectorAll("pre, table, .math.display, div.output").forEach((box) => markScrolling.observe(box)));
