// Small comforts for ordinary forms, asked for with data attributes.

import { confirmed } from "./confirm.js";
import { csrfToken } from "./csrf.js";
import { icon } from "./icons.js";

const COPIED_MS = 2000;
let isConfirmed = false;

document.addEventListener("submit", askFirst, { capture: true });

async function askFirst(event) {
  const { target: form, submitter: button } = event;
  const question = button?.dataset.confirm ?? form.dataset.confirm;
  if (!question || isConfirmed) return;
  event.preventDefault();
  event.stopPropagation();
  isConfirmed = await confirmed(question, button?.textContent.trim() || "Go on");
  if (isConfirmed) submitAgain(form, button);
  isConfirmed = false;
}

// A list that refreshes itself may have replaced the form while the question was open.
function submitAgain(form, button) {
  if (!form.isConnected) document.body.append(Object.assign(form, { hidden: true }));
  form.requestSubmit(button);
}

document.addEventListener("submit", (event) => {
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
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(target.dataset.copy);
  target.replaceChildren(icon("check"), "Copied");
  setTimeout(() => target.replaceChildren(icon("copy"), "Copy"), COPIED_MS);
});

// On a phone, tabs are one row that scrolls.
for (const tab of document.querySelectorAll(".tabs > [aria-current]")) {
  tab.parentElement.scrollLeft = tab.offsetLeft - (tab.parentElement.clientWidth - tab.offsetWidth) / 2;
}

addEventListener(
  "formdata",
  ({ formData }) => {
    if (formData.has("csrfmiddlewaretoken") && csrfToken()) formData.set("csrfmiddlewaretoken", csrfToken());
  },
  { capture: true },
);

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
