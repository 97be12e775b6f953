// One key presses the button or follows the link that declares it.

let isLeaving = false;
addEventListener("pageshow", () => (isLeaving = false));
document.addEventListener("submit", (event) => (isLeaving = !event.defaultPrevented));

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select, dialog *");
  const isSelecting = event.shiftKey && event.key.startsWith("Arrow");
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping || isSelecting) return;
  // A key that is held down must not act on pages that nobody has seen.
  if (event.repeat || isLeaving) return;
  document.querySelector(`[aria-keyshortcuts~="${CSS.escape(event.key)}" i]`)?.click();
});
