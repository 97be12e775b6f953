// Fields that are lists: making one, a record for each item, and showing the items.

import { byId, el, redraw } from "./dom.js";
import { rowAt } from "./marks.js";
import { assign, leave, onSelect, removeSelected, selection } from "./selection.js";
import { colourOf, fieldNamed, isPage, send, store } from "./store.js";
import { toPoints } from "./text.js";

// A further item stands next to the first, and the menu must stay small.
const MOST_OFFERED = 2;
const MOST_SHOWN = 30;
const LONGEST_ITEM = 120;

export function setUpListMenu(suitsSelection) {
  onSelect(() => {
    const names = selection
      ? fieldsToExtend()
          .filter((name) => suitsSelection(fieldNamed(name)))
          .slice(0, MOST_OFFERED)
      : [];
    redraw(
      byId("menu-items"),
      names.length > 0 && el("span", {}, "Another item of a list:"),
      names.map(itemButton),
      refusalButton(),
    );
  });
}

// Until a field is a list, each of its items may be guessed as a row of its own.
function fieldsToExtend() {
  const { mark, beforeClick } = selection;
  if (!mark) return fieldsInRow();
  return beforeClick && !fieldNamed(mark.field).many ? [mark.field] : [];
}

// The fields that the selection's row has already and that are no lists yet, the nearest first.
function fieldsInRow() {
  const { surface, start } = selection;
  const { rows } = store.state;
  const row = rows[rowAt(surface, start)];
  // On a page, a row may not yet reach as far as its items do.
  const marks = row ? [...row.marks, ...row.guesses] : isPage ? rows.flatMap((other) => other.marks) : [];
  const point = toPoints(surface.text, start);
  const distance = (mark) => (mark.part === surface.part || isPage ? Math.abs(mark.start - point) : Infinity);
  const near = marks.filter((mark) => !surface.kind || mark.part === surface.part);
  const names = near.toSorted((one, other) => distance(one) - distance(other)).map((mark) => mark.field);
  return [...new Set(names)].filter((name) => fieldNamed(name) && !fieldNamed(name).many);
}

function itemButton(name) {
  const label = `Add to the ${name} as another item of a list`;
  const attributes = { class: colourOf(name), "data-key": name, "aria-label": label, title: label };
  return el("button", { ...attributes, onclick: () => assign(name, { many: true }) }, "+ ", el("bdi", {}, name));
}

// An item whose mark is removed is still found beside the others. A rule keeps it out of every row.
function refusalButton() {
  if (!selection?.mark || selection.value || !fieldNamed(selection.mark.field)?.many) return null;
  const { surface, start, end, mark } = selection;
  const refuse = () => {
    const text = surface.text.slice(start, end);
    if (mark.field === store.state.for_each) {
      // It stays an item whose record is left out. Otherwise its time, link and badge would go to the item before it.
      leave();
      return send({ action: "add_rule", rule: { if: mark.field, is: text, then: "skip" } });
    }
    removeSelected();
    send({ action: "add_rule", rule: { in: mark.field, replace: text, with: "", whole: true } });
  };
  return el("button", { "data-key": "never", onclick: refuse }, "Never an item of ", el("bdi", {}, mark.field));
}

export function drawForEach() {
  const { fields, for_each: chosen } = store.state;
  const names = fields.filter(({ many, used }) => many && used).map(({ name }) => name);
  const options = names.map((name) => el("option", { value: name, selected: name === chosen }, name));
  const choose = ({ target }) => send({ action: "for_each", field: target.value });
  const choice = el(
    "select",
    { "data-key": "for each", onchange: choose },
    el("option", { value: "" }, "row"),
    options,
  );
  byId("for-each").hidden = !names.length;
  redraw(byId("for-each"), el("label", {}, "One record for each ", choice));
}

// `text` and `value` have one item a line.
export function itemsOf(text, value = "") {
  const items = text.split("\n").filter(Boolean);
  const forms = value.split("\n");
  const item = (written, index) => {
    const shown = written.length > LONGEST_ITEM ? `${[...written].slice(0, LONGEST_ITEM).join("")}…` : written;
    const form = forms.length === items.length && forms[index] !== written && forms[index];
    return el("li", { "data-text": written }, shown, form && el("small", { class: "value" }, form));
  };
  return [
    items.length > 0 && el("ul", { class: "list-items" }, items.slice(0, MOST_SHOWN).map(item)),
    items.length > MOST_SHOWN && el("small", { class: "quiet" }, `and ${items.length - MOST_SHOWN} more`),
  ];
}
