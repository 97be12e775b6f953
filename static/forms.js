// Small comforts for ordinary forms, asked for with data attributes.

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
  const button = event.submitter;
  if (event.defaultPrevented || !button) return;
  const idle = { ariaBusy: false };
  button.ariaBusy = true;
  if (button.dataset.busy) {
    Object.assign(idle, { innerHTML: button.innerHTML, disabled: false });
    Object.assign(button, { textContent: button.dataset.busy, disabled: true });
  }
  // The back button can bring this very page back.
  addEventListener("pageshow", () => Object.assign(button, idle), { once: true });
});

document.addEventListener("click", async ({ target }) => {
  if (!target.dataset?.copy) return;
  target.previousElementSibling.select();
  // Browsers have no clipboard for plain http on a network; the selected text is then there to copy by hand.
  await navigator.clipboard?.writeText(target.dataset.copy).then(() => (target.textContent = "Copied"));
});

// After the session has ended, a poll is answered with the sign-in page.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (new URL(detail.xhr.responseURL).pathname === "/sign-in") {
    detail.shouldSwap = false;
    location.reload();
  }
});

for (const form of document.querySelectorAll("[data-fills-time-zone]")) {
  form.elements.timezone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}

// Arrow keys change a closed list at every step, so someone at the keyboard submits with the button instead.
for (const form of document.querySelectorAll("[data-submits-choices]")) {
  let isTyping = false;
  form.addEventListener("keydown", () => (isTyping = true));
  form.addEventListener("pointerdown", () => (isTyping = false));
  form.addEventListener("change", ({ target }) => target.matches("select") && !isTyping && form.requestSubmit());
}

// Keeps the address of a search short enough to read and to pass on.
for (const form of document.querySelectorAll("[data-drops-blanks]")) {
  form.addEventListener("formdata", ({ formData }) => {
    for (const field of [...form.elements].slice(1)) {
      if (!field.value || field.selectedIndex === 0) formData.delete(field.name);
    }
  });
}
