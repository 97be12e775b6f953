// The names of fields on a page. A tag stands beside its text only where the page has room, and so hides nothing.
// The key above the page names every field, also in a list that has no room at all.

import { byId, el } from "../dom.js";
import { colourOf } from "../store.js";

// In pixels, as in the style sheet.
const TAG = { size: 10, height: 12, padding: 3 };
const KEY = { size: 12, padding: 8 };
const GAP = 2;

// Above, after and below. Before a text there may be a list's number, which cannot be measured.
const SIDES = [
  (box) => [box.left - 1, box.top - TAG.height],
  (box) => [box.right + GAP, box.top + (box.height - TAG.height) / 2],
  (box) => [box.left - 1, box.bottom + GAP],
];

const ruler = document.createElement("canvas").getContext("2d");
const widths = new Map();
let drawnKey = "";

const labelOf = ({ kind, field }) => (kind === "offer" ? `+ ${field}?` : field);
const overlap = (one, other) =>
  one.left < other.right && other.left < one.right && one.top < other.bottom && other.top < one.bottom;

function widthOf(label, { size, padding }) {
  const key = `${size} ${label}`;
  if (!widths.has(key)) {
    ruler.font = `600 ${size}px ${getComputedStyle(document.body).fontFamily}`;
    widths.set(key, Math.ceil(ruler.measureText(label).width) + 2 * padding);
  }
  return widths.get(key);
}

// `named` has what is drawn in view, each as {kind, field, row, box}. Gives the tags, each as {kind, field, label, box}.
// A field's tags are all on one side, and it has none if most would not fit: a few stray ones would only puzzle.
export function placeTags(named, texts, frame) {
  const taken = [...texts];
  const isFree = (box) => box.left >= 0 && box.right <= frame.width && !taken.some((other) => overlap(box, other));
  const tags = [];
  const shortestFirst = named.toSorted((one, other) => one.field.length - other.field.length);
  for (const [label, ofField] of Map.groupBy(shortestFirst, labelOf)) {
    const width = widthOf(label, TAG);
    const onSide = (side) =>
      ofField
        .map((one) => ({ ...one, label, box: new DOMRect(...side(one.box), width, TAG.height) }))
        .filter(({ box }) => isFree(box));
    let best = [];
    for (const side of SIDES) {
      if (best.length === ofField.length) break;
      const fitting = onSide(side);
      if (fitting.length > best.length) best = fitting;
    }
    if (2 * best.length < ofField.length) continue;
    for (const tag of best) {
      if (!isFree(tag.box)) continue;
      tags.push(tag);
      taken.push(tag.box);
    }
  }
  return tags;
}

// Where rows are single lines, each name stands over its column. `fields` has the names that are in use.
export function drawKey(fields, named, frame) {
  const entries = new Map(fields.map((field) => [field, { field }]));
  for (const one of named) if (!entries.has(one.field)) entries.set(one.field, one);
  const columns = columnsOf(named);
  const chips = [...entries.values()].map((one) => ({
    field: one.field,
    label: labelOf(one),
    left: columns.get(one.field) ?? Infinity,
  }));
  chips.sort((one, other) => one.left - other.left || 0);

  let position = 0;
  let room = frame.width - chips.reduce((sum, { label }) => sum + widthOf(label, KEY), 0);
  for (const chip of chips) {
    chip.indent =
      chip.left === Infinity ? 0 : Math.round(Math.max(0, Math.min(room, chip.left - KEY.padding - position)));
    room -= chip.indent;
    position += chip.indent + widthOf(chip.label, KEY);
  }
  const look = JSON.stringify(chips.map(({ field, label, indent }) => [label, indent, colourOf(field)]));
  if (look === drawnKey) return;
  drawnKey = look;
  byId("field-key").replaceChildren(...chips.map(keyItem));
}

function keyItem({ field, label, indent }) {
  const item = el(
    "li",
    {
      class: colourOf(field),
      "data-name": field,
      onpointerenter: () => singleOut(field),
      onpointerleave: () => singleOut(null),
    },
    el("bdi", {}, label),
  );
  item.style.marginLeft = `${indent}px`;
  return item;
}

// Gives where each field usually begins, if most rows are one line, one above the other.
function columnsOf(named) {
  const rows = [...Map.groupBy(named, ({ row }) => row).values()];
  const isOneLine = (row) => row.every(({ box }) => box.top < row[0].box.bottom && row[0].box.top < box.bottom);
  const lines = rows.filter(isOneLine);
  if (2 * lines.length <= rows.length) return new Map();
  const median = (all) => all.map(({ box }) => box.left).sort((one, other) => one - other)[all.length >> 1];
  return new Map([...Map.groupBy(lines.flat(), ({ field }) => field)].map(([field, all]) => [field, median(all)]));
}

// Colours alone do not tell ten fields apart, so a name that is pointed at lets the other fields fade.
function singleOut(field) {
  for (const box of byId("overlay").querySelectorAll("[data-field], [data-name]")) {
    box.classList.toggle("faded", field !== null && (box.dataset.field ?? box.dataset.name) !== field);
  }
}

// The other way round: the key shows the name of the field that the pointer is on.
export function nameInKey(field) {
  for (const item of byId("field-key").children) item.classList.toggle("pointed", item.dataset.name === field);
}
