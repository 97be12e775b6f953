// The screen that builds a collection. The form holds all that is entered, and each change sends it whole for a result.

const form = document.querySelector("#building");
const result = form.querySelector("#preview");
const find = (id) => document.getElementById(id);

let isUnsaved = "unsaved" in form.dataset;
let editCount = 0;
// The count at which the request that is under way was sent.
let sentAt = 0;
// What is unfolded or scrolled stays so when an answer draws it again.
let kept = [];
let scrolledTo = 0;
let dragged = null;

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
  for (const label of form.querySelectorAll(`[data-column="${target.dataset.names}"]`)) {
    label.textContent = target.value || target.placeholder;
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
  else if (button.dataset.move === "up") item.after(...items.slice(0, place).slice(-1));
  else item.before(...items.slice(place + 1, place + 2));
  button.scrollIntoView({ block: "nearest" });
  noteEdit();
}

form.addEventListener("dragstart", ({ target, dataTransfer }) => {
  dragged = target.matches?.(".grip") ? target.closest("li") : null;
  if (dragged) dataTransfer.setDragImage(dragged, 0, 0);
});

form.addEventListener("dragover", (event) => {
  const item = event.target.closest("li");
  if (!dragged || item?.parentElement !== dragged.parentElement) return;
  event.preventDefault();
  const { top, height } = item.getBoundingClientRect();
  if (item === dragged) return;
  if (event.clientY < top + height / 2) item.before(dragged);
  else item.after(dragged);
});

form.addEventListener("dragend", () => dragged && noteEdit());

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
  const parts = form.querySelectorAll("details, .choices, .scroll");
  scrolledTo = scrollY;
  kept = [...parts].map(({ id, open, scrollTop, scrollLeft }) => [id, { open, scrollTop, scrollLeft }]);
});

// The first comes before htmx gives the focus back, which it cannot do within what is folded.
for (const swap of ["htmx:oobAfterSwap", "htmx:afterSwap"]) {
  form.addEventListener(swap, () => {
    for (const [id, state] of kept) Object.assign(find(id) ?? {}, state);
    scrollTo(scrollX, scrolledTo);
  });
}

result.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (sentAt !== editCount) return;
  result.ariaBusy = false;
  find("failure").hidden = Boolean(detail.successful);
  find("name").placeholder = find("proposed-name")?.textContent ?? "";
});

form.addEventListener("submit", () => (isUnsaved = false));
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
addEventListener("pageshow", askForResult);
