// One click commits a guess. The verdict comes once the figure has shown the result.
const asked = [...document.querySelectorAll(".lfd-question, .lfd-figure[data-asked]")];
for (const [n, question] of asked.entries()) {
  if (!question.matches(".lfd-question")) continue;
  const { reminders, verdicts } = JSON.parse(question.querySelector("script").textContent);
  const figure = asked[n + 1]?.matches(".lfd-figure") ? asked[n + 1] : null;
  const buttons = question.querySelectorAll("button");
  const verdict = Object.assign(document.createElement("div"), { className: "verdict", ariaLive: "polite" });
  const skip = Object.assign(document.createElement("button"), { className: "skip", textContent: "Show the answer" });
  (figure?.parentNode ?? question).after(verdict, skip);
  verdict.after(Object.assign(document.createElement("div"), { className: "key with-answers", innerHTML: verdicts[""] }));
  let guess = "";
  let settled = !figure;
  let said = "";

  const refresh = () => {
    skip.hidden ||= settled && guess !== "";
    const due = skip.hidden ? verdicts[guess] : (reminders[guess] ?? "");
    if (due !== said) verdict.innerHTML = said = due;
  };

  for (const button of buttons) button.onclick = () => {
    guess = button.value;
    button.ariaPressed = "true";
    buttons.forEach((each) => (each.disabled = true));
    refresh();
  };
  skip.onclick = () => {
    skip.hidden = true;
    figure?.dispatchEvent(new CustomEvent("move", { detail: "result" }));
    refresh();
  };
  figure?.addEventListener("settled", () => {
    settled = true;
    refresh();
  });
}
