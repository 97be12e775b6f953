// How a record's values look in a table, each on one line.

import { linksOf } from "./attributes.js";
import { el } from "./dom.js";
import { itemsOf } from "./lists.js";
import { colourOf, fieldNamed, store } from "./store.js";

const DATE_TYPES = ["date", "datetime"];
const LONGEST_CELL = 200;
// A moment that is written so says nothing that its normal form does not say better.
const FOR_MACHINES = /^(\/Date\(.*|\d{9,19}|[\d-]{10}[T ][\d:]{8}\.\d+\S*)$/;

// A field or a text may be called "constructor".
export const entryOf = (found, key) => (found && Object.hasOwn(found, key) ? found[key] : undefined);

export const chip = (name) => el("span", { class: `chip ${colourOf(name)}`, dir: "auto" }, name);

export function plainTable(columns, records) {
  const head = columns.map((name) => el("th", { scope: "col" }, chip(name)));
  const body = records.map((record) =>
    el(
      "tr",
      {},
      columns.map((name) => cell(record, name)),
    ),
  );
  return el("table", { class: "listing" }, el("thead", {}, el("tr", {}, head)), el("tbody", {}, body));
}

export function cell(record, name) {
  const text = entryOf(record.text, name) ?? "";
  return el(
    "td",
    { dir: "auto", tabindex: -1, "data-field": name, "data-text": text },
    content(name, text, valueOf(record, name)),
  );
}

// What the text is understood as.
export function valueOf(record, name) {
  const form = entryOf(record.values, name);
  const isDate = DATE_TYPES.includes(fieldNamed(name)?.type);
  return (isDate && entryOf(store.state.dates_in_words, form)) || form;
}

// "Sat 16 Jan 2027" needs no "16 Jan 2027" beside it.
const isPlainly = (text, value) =>
  text === value || (text.endsWith(` ${value}`) && !/\d/.test(text.slice(0, -value.length)));

function content(name, text, value) {
  if (value && fieldNamed(name)?.type === "link") return linksOf(text, value);
  if (store.state.lists.includes(name)) return itemsOf(text, value);
  if (value && FOR_MACHINES.test(text)) return el("span", { title: text }, value);
  const shown = text.length > LONGEST_CELL ? `${[...text].slice(0, LONGEST_CELL).join("")}…` : text;
  return [shown, Boolean(value) && !isPlainly(text, value) && el("small", { class: "value" }, value)];
}
