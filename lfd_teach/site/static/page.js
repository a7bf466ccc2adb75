// Typesets the mathematics, and lets the keyboard reach whatever may scroll sideways.
const macros = {};
for (const formula of document.querySelectorAll(".math")) {
  const displayMode = formula.classList.contains("display");
  const short = formula.textContent.replace(/\\[a-z]+|[{}\s]/gi, "").length < 20;
  // Unlike Jupyter's MathJax, KaTeX minds whether a macro is new, and lacks \DeclareMathOperator.
  const source = formula.textContent
    .replace(/\\DeclareMathOperator(\*?)\s*(\{?\\[a-z]+\}?)\s*(\{.*?\})/gi, "\\newcommand$2{\\operatorname$1$3}")
    .replace(/\\(?:re)?newcommand\s*\{?(\\[a-z]+)\}?/gi, "\\def$1{}\\renewcommand{$1}");
  katex.render(source, formula, { displayMode, macros, globalGroup: true, throwOnError: false, strict: false });

  // A browser would break the line between a formula and its full stop. Long ones must still wrap.
  const punctuation = formula.nextSibling?.nodeValue?.match(/^[.,;:?)]+/)?.[0];
  if (punctuation && short && !displayMode) {
    formula.nextSibling.deleteData(0, punctuation.length);
    formula.append(punctuation);
    formula.style.whiteSpace = "nowrap";
  }
}

const markScrolling = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});
document.fonts.ready.then(() =>
  document.querySelectorAll("pre, table, .math.display, div.output").forEach((box) => markScrolling.observe(box)));
