// The heads of the table's columns: each field's name, type, fullness and odd values, and the ways to change it.

import { icon } from "../icons.js";
import { entryOf } from "./cells.js";
import { el, plural } from "./dom.js";
import { colourOf, fieldNamed, send, store } from "./store.js";

const ICONS = { date: "calendar", datetime: "calendar", time: "clock", number: "number", price: "tag", link: "link" };
const NARROWEST_PIXELS = 150;

// By field: the width that its column was dragged to.
const chosenWidths = new Map();

const control = (key, name, label) => ({ "data-key": `${key} ${name}`, "aria-label": label, title: label });

// `findOdd` goes to the column's next odd value.
export function columnHead(name, number, oddCount, findOdd) {
  const field = fieldNamed(name) ?? { name };
  const drop = () => send({ action: "drop", field: name });
  const options = optionsOf(field);
  const menuId = `column-${number}`;
  const odd =
    oddCount > 0 &&
    el(
      "button",
      {
        ...control("odd", name, `Find ${plural(oddCount, "odd value")} of ${name}`),
        class: "count-odd",
        onclick: findOdd,
      },
      icon("alert"),
      String(oddCount),
    );
  const head = el(
    "th",
    { scope: "col", class: colourOf(name), "aria-label": name },
    el(
      "div",
      { class: "column-name" },
      nameOf(field),
      options.length > 0 &&
        el(
          "button",
          { ...control("options", name, `Options of ${name}`), class: "icon-only ghost small", popovertarget: menuId },
          icon("chevron-down"),
        ),
      field.used &&
        el(
          "button",
          { ...control("drop", name, `Remove the field ${name}`), class: "icon-only ghost small", onclick: drop },
          icon("close"),
        ),
    ),
    el("div", { class: "column-facts" }, typeOf(field), odd, fullnessOf(name)),
    el("div", { id: menuId, class: "menu", popover: true }, options),
    el("div", {
      class: "column-edge",
      title: "Drag to change the width",
      onpointerdown: (event) => resize(event, name),
    }),
  );
  head.style.width = chosenWidths.get(name) ?? "";
  return head;
}

function resize({ target: edge, pointerId }, name) {
  const head = edge.parentNode;
  edge.setPointerCapture(pointerId);
  edge.onpointermove = ({ clientX }) => {
    head.style.width = `${Math.max(NARROWEST_PIXELS, clientX - head.getBoundingClientRect().left)}px`;
    chosenWidths.set(name, head.style.width);
  };
  edge.onlostpointercapture = () => (edge.onpointermove = null);
}

function nameOf({ name, type, many, used, is_own: isOwn }) {
  const label = [icon(many ? "list" : (ICONS[type] ?? "text")), el("bdi", {}, name)];
  if (isOwn || !used) return el("span", { class: "chip", title: "The source itself names this field" }, label);
  return el(
    "button",
    {
      ...control("name", name, `Rename ${name}`),
      class: "chip",
      onclick: ({ currentTarget }) => rename(currentTarget, name),
    },
    label,
  );
}

function rename(button, name) {
  const input = el("input", {
    value: name,
    maxlength: 60,
    dir: "auto",
    list: "known-fields",
    autocomplete: "off",
    "aria-label": `A new name for ${name}`,
  });
  const finish = (keepsFocus) => {
    input.onblur = null;
    input.replaceWith(button);
    if (keepsFocus) button.focus();
    const given = input.value.trim();
    if (!given || given === name) return;
    button.querySelector("bdi").textContent = given;
    button.dataset.key = `name ${given}`;
    chosenWidths.set(given, chosenWidths.get(name));
    send({ action: "rename", field: name, name: given });
  };
  input.onblur = () => finish(false);
  input.onkeydown = (event) => {
    if (event.key === "Escape") input.value = name;
    if (event.isComposing || (event.key !== "Escape" && event.key !== "Enter")) return;
    event.preventDefault();
    finish(true);
  };
  button.replaceWith(input);
  input.select();
}

function typeOf({ name, type, used, built_from: builtFrom }) {
  if (!used || builtFrom) return el("span", {}, type);
  const retype = ({ target }) => send({ action: "type", field: name, type: target.value });
  return el(
    "select",
    { ...control("type", name, `Type of ${name}`), onchange: retype },
    store.types.map((option) => el("option", { selected: option === type }, option)),
  );
}

function fullnessOf(name) {
  const { filled, records, is_partial: isPartial } = store.state;
  const count = entryOf(filled, name);
  if (count === undefined || !records || isPartial) return null;
  const bar = el("span", { class: "fullness-bar" });
  bar.style.width = `${(100 * count) / records}%`;
  const title = `${count} of the ${plural(records, "record")} ${count === 1 ? "has" : "have"} this field`;
  return el("span", { class: count < records ? "fullness partly" : "fullness", title }, `${count} of ${records}`, bar);
}

function optionsOf({ name, many, answered, is_own: isOwn, can_be_list: canBeList, built_from: builtFrom }) {
  const item = (sign, label, change) =>
    el("button", { onclick: () => send({ field: name, ...change }) }, icon(sign), label);
  return [
    isOwn && el("p", {}, "It comes from the source. To name it yourself, mark it."),
    builtFrom && el("p", {}, `It is built from ${builtFrom.join(" and ")}.`),
    canBeList &&
      item(many ? "text" : "list", many ? "Make it a single value" : "Make it a list", { action: "many", many: !many }),
    moveButton(name, -1, "left"),
    moveButton(name, 1, "right"),
    answered && item("refresh", "Work out again how it is written", { action: "answer", settled: {} }),
  ].filter(Boolean);
}

// Fields that only rules set, and those of records' own pages, always come last.
function moveButton(name, step, side) {
  const fields = store.state.columns.filter((one) => fieldNamed(one)?.can_be_list || fieldNamed(one)?.built_from);
  const place = fields.indexOf(name);
  const neighbour = fields[place + step];
  if (store.sample.is_detail || place < 0 || !neighbour) return null;
  const move = () => send({ action: "reorder", fields: fields.with(place, neighbour).with(place + step, name) });
  return el("button", { onclick: move }, icon(`chevron-${side}`), `Move ${side}`);
}

// The head after the last column. `showSource` brings the source into view.
export function addingHead(showSource) {
  const restore = (name) =>
    el(
      "button",
      { onclick: () => send({ action: "restore", field: name }) },
      icon("plus"),
      el("span", {}, "Keep the source's ", el("bdi", {}, name)),
    );
  return el(
    "th",
    { scope: "col", class: "adding" },
    el(
      "button",
      { ...control("add", "field", "Add a field"), class: "icon-only ghost", popovertarget: "adding-menu" },
      icon("plus"),
    ),
    el(
      "div",
      { id: "adding-menu", class: "menu", popover: true },
      el("button", { onclick: showSource }, icon("marker"), "Mark it in the source"),
      store.state.left_out.map(restore),
    ),
  );
}
