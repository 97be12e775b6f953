// The screen that builds a collection. The form holds all that is entered, and each change sends it whole for a result.

const form = document.querySelector("#building");
const result = form.querySelector("#result");
const find = (id) => document.getElementById(id);

let isUnsaved = "unsaved" in form.dataset;
let editCount = 0;
// The count at which the request that is under way was sent.
let sentAt = 0;
let unfolded = [];

function askForResult() {
  editCount += 1;
  result.ariaBusy = true;
  htmx.trigger(result, "edited");
}

function noteEdit() {
  isUnsaved = true;
  askForResult();
}

form.addEventListener("input", ({ target }) => {
  if (!target.name) return narrowSources();
  for (const option of form.querySelectorAll(`option[data-column="${target.dataset.names}"]`)) {
    option.textContent = target.value || target.placeholder;
  }
  if (target.name === "name") isUnsaved = true;
  else noteEdit();
});

form.addEventListener("click", ({ target }) => {
  const button = target.closest("button, a");
  if (!button) return;
  if ("discards" in button.dataset) isUnsaved = false;
  else if (button.dataset.move) move(button);
  else if (button.dataset.opens) openColumn(button.dataset.opens);
  else if ("removes" in button.dataset) removeFilter(button);
  else if (button.id === "add-filter") addFilter();
  else if (button.id === "retry") askForResult();
});

function narrowSources() {
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
  const wanted = plain(find("find-source").value);
  for (const label of find("sources").querySelectorAll("label")) {
    const isFound = plain(label.querySelector("bdi").textContent).includes(wanted);
    label.hidden = !isFound || (find("only-ticked").checked && !label.control.checked);
  }
}

// Its neighbours move, since an element that is moved loses the focus.
function move(button) {
  const item = button.closest("li");
  const items = [...item.parentElement.children];
  const place = items.indexOf(item);
  if (button.dataset.move === "first") item.after(...items.slice(0, place));
  else if (button.dataset.move === "up") item.after(items[place - 1] ?? "");
  else item.before(items[place + 1] ?? "");
  button.scrollIntoView({ block: "nearest" });
  noteEdit();
}

function openColumn(key) {
  form.elements.opened.value = form.elements.opened.value === key ? "" : key;
  askForResult();
}

function addFilter() {
  const filter = find("spare-filter");
  if (!filter) return;
  Object.assign(filter, { hidden: false, disabled: false });
  filter.querySelector("select").focus();
  noteEdit();
}

function removeFilter(button) {
  button.closest("fieldset").remove();
  find("add-filter")?.focus();
  noteEdit();
}

result.addEventListener("htmx:beforeRequest", () => (sentAt = editCount));

// An answer that a further edit has overtaken would undo that edit. The next request is already waiting.
result.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (sentAt !== editCount) detail.shouldSwap = false;
  unfolded = [...form.querySelectorAll("details[open]")].map((details) => details.id);
});

form.addEventListener("htmx:oobAfterSwap", () => unfolded.forEach((id) => find(id)?.setAttribute("open", "")));

result.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (sentAt !== editCount) return;
  result.ariaBusy = false;
  find("failure").hidden = Boolean(detail.successful);
  if (detail.successful) find("name").placeholder = result.querySelector("[data-proposed-name]")?.dataset.proposedName ?? "";
});

form.addEventListener("submit", () => (isUnsaved = false));
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
addEventListener("pageshow", askForResult);
