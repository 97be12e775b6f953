// The field for a time zone: it lists the zones that fit what is typed, and offers the browser's own.

const picker = document.querySelector(".zone-picker");
const input = picker.querySelector("input");
const list = picker.querySelector("[role=listbox]");
const ownButton = picker.querySelector("button");
const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

input.addEventListener("focus", () => input.select());
input.addEventListener("input", listZones);
input.addEventListener("keydown", handleKey);
input.addEventListener("blur", close);
// Without this, a press in the list would take the focus and so close it.
list.addEventListener("mousedown", (event) => event.preventDefault());
list.addEventListener("click", ({ target }) => choose(target.closest("[data-zone]")?.dataset.zone));
ownButton.addEventListener("click", () => choose(ownZone));
ownButton.lastElementChild.textContent = `Use this browser's: ${ownZone}`;
offerOwnZone();

async function listZones() {
  const typed = input.value;
  offerOwnZone();
  if (!typed.trim()) return close();
  const answer = await fetch(`${picker.dataset.optionsUrl}?${new URLSearchParams({ typed })}`);
  const options = await answer.text();
  const isOutdated = typed !== input.value || document.activeElement !== input;
  if (isOutdated || !answer.ok || answer.redirected) return;
  list.innerHTML = options;
  list.hidden = false;
  input.ariaExpanded = true;
  highlight(list.querySelector("[data-zone]"));
}

function handleKey(event) {
  const current = list.querySelector("[aria-selected=true]");
  if (list.hidden) return;
  if (event.key === "Escape") close();
  else if (event.key === "ArrowDown") highlight(current?.nextElementSibling);
  else if (event.key === "ArrowUp") highlight(current?.previousElementSibling);
  else if (event.key === "Enter") choose(current?.dataset.zone);
  else return;
  event.preventDefault();
}

function highlight(option) {
  if (!option) return;
  for (const other of list.children) other.ariaSelected = other === option;
  input.setAttribute("aria-activedescendant", option.id);
  option.scrollIntoView({ block: "nearest" });
}

function choose(zone) {
  if (!zone) return;
  input.value = zone;
  input.focus();
  close();
  offerOwnZone();
}

function close() {
  list.hidden = true;
  input.ariaExpanded = false;
  input.removeAttribute("aria-activedescendant");
}

// An empty field names the zone that holds for it in its placeholder.
function offerOwnZone() {
  ownButton.hidden = (input.value || input.placeholder).includes(ownZone);
}
