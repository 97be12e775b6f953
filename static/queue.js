// One key does what a button of the queue does. The keys are those that the buttons declare.

let isLeaving = false;
addEventListener("pageshow", () => (isLeaving = false));
document.addEventListener("submit", (event) => (isLeaving = !event.defaultPrevented));

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select, dialog *");
  // A key that is held down must not accept tables that nobody has seen.
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || isTyping || isLeaving) return;
  document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toUpperCase())}"]`)?.click();
});

// The list's form has no default button, so that Enter on a tick does nothing.
document.querySelector("[name=wanted]")?.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter") target.nextElementSibling.click();
});
