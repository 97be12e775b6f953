// The keys of the queue.

import "./shortcuts.js";

// The list's form has no default button, so that Enter on a tick does nothing.
document.querySelector("[name=wanted]")?.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter") target.nextElementSibling.click();
});
