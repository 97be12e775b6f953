// One key follows a link of the reading view. The keys are those that the links declare.

document.addEventListener("keydown", (event) => {
  // With Shift, the arrows select text.
  if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey || event.repeat) return;
  document.querySelector(`a[aria-keyshortcuts~="${CSS.escape(event.key)}" i]`)?.click();
});
