// Building an address for every record, out of one that the person pastes.

import { byId, el, plural, redraw } from "./dom.js";
import { post, send, store } from "./store.js";

const PAUSE_MS = 250;
const dialog = byId("built-link");
const form = dialog.querySelector("form");
const { address, field, own_page: ownPage, add, cancel } = form.elements;
// The values that were found in the address, and those of them that are to stay as they are written.
let found = [];
let fixed = new Set();
let timer = null;
let latest = null;

export function openBuiltLink() {
  const { fields, rows } = store.state;
  const isFree = (name) => !fields.some((other) => other.used && other.name === name);
  form.reset();
  field.value = ["link", "page", "document"].find(isFree) ?? "";
  ownPage.checked = !rows.some((row) => row.link);
  startOver();
  dialog.showModal();
}

address.addEventListener("input", startOver);
field.addEventListener("input", previewSoon);
cancel.addEventListener("click", () => dialog.close());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  add.disabled = true;
  await send({ action: "build_link", ...request() });
  if (store.failure) return show({ error: store.failure });
  dialog.close();
  byId("spoken").textContent = `The field ${field.value} was added.`;
});

const request = () => ({ address: address.value, name: field.value, fixed: [...fixed], is_own_page: ownPage.checked });

function startOver() {
  found = [];
  fixed = new Set();
  redraw(byId("built-link-preview"));
  previewSoon();
}

function previewSoon() {
  add.disabled = true;
  latest = null;
  clearTimeout(timer);
  if (address.value.trim() && field.value.trim()) timer = setTimeout(preview, PAUSE_MS);
}

async function preview() {
  const asked = (latest = request());
  const response = await post(dialog.dataset.previewUrl, asked).catch(() => null);
  if (response?.redirected) return location.reload();
  const answer = response?.ok ? await response.json() : { error: "Fieldmark did not answer. Is it still running?" };
  if (asked === latest) show(answer);
}

function show(answer) {
  add.disabled = Boolean(answer.error);
  if (!fixed.size) found = answer.found ?? [];
  const values = [...new Map(found.map((one) => [one.value, one])).values()];
  const choices =
    values.length > 1 &&
    el("fieldset", {}, el("legend", {}, "Differs from record to record:"), values.map(valueChoice));
  if (answer.error) {
    return redraw(byId("built-link-preview"), choices, el("p", { class: "notice error" }, answer.error));
  }
  const link = (href) =>
    el("li", {}, el("a", { href, class: "address", rel: "noreferrer nofollow", target: "_blank" }, href));
  redraw(
    byId("built-link-preview"),
    el("p", { class: "address found" }, withValues(answer)),
    choices,
    el(
      "p",
      {},
      el("strong", {}, `${answer.linked} of ${plural(answer.records, "record")}`),
      ` ${answer.linked === 1 ? "gets" : "get"} an address`,
      answer.others.length ? ", such as:" : ".",
    ),
    el("ul", {}, answer.others.map(link)),
    answer.warnings.map((warning) => el("p", { class: "notice warning" }, warning)),
  );
}

function withValues({ address: text, found: values }) {
  const pieces = [];
  let position = 0;
  for (const { field: name, start, end } of values) {
    pieces.push(
      text.slice(position, start),
      el("span", { class: "mark field-0", "data-field": name }, text.slice(start, end)),
    );
    position = end;
  }
  return [...pieces, text.slice(position)];
}

function valueChoice({ value, field: name }) {
  const onchange = ({ target }) => {
    if (target.checked) fixed.delete(value);
    else fixed.add(value);
    previewSoon();
  };
  return el(
    "label",
    {},
    el("input", { type: "checkbox", checked: !fixed.has(value), "data-key": value, onchange }),
    " ",
    el("bdi", {}, name),
  );
}
