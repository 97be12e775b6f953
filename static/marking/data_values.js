// What is known of each value in rows of data, and the field that the menu proposes for one.

import { byId, el, redraw } from "./dom.js";
import { addMarks } from "./marks.js";
import { assign, deselect, onSelect, selection } from "./selection.js";
import { fieldNamed, store } from "./store.js";
import { toPoints } from "./text.js";

// The other items of a list are found from these.
const MARKED_ITEMS = 3;
const TYPE_NAMES = { datetime: "date and time" };

const kinds = new Map(store.sample.kinds?.map((kind, rank) => [kind.name, { ...kind, rank }]));

export const familyOf = (part) => part.split("\t")[0];
export const kindOf = (family) =>
  kinds.get(family) ?? { label: family, field: "value", type: "automatic", rank: kinds.size };

// A name that a field has already gets a number, since the person has asked for a new field.
function freeName({ field }) {
  let name = field;
  for (let number = 2; fieldNamed(name)?.used; number++) name = `${field} ${number}`;
  return name;
}

export function takeList({ row, part, kind }) {
  const field = freeName(kind);
  const items = store.sample.rows[row].filter(([other]) => familyOf(other) === familyOf(part)).slice(0, MARKED_ITEMS);
  deselect();
  addMarks(
    row,
    items.map(([item, text]) => ({ field, part: item, start: 0, end: toPoints(text, text.length) })),
    { many: true, type: kind.type },
  );
  byId("spoken").textContent = `${kind.label} is now the list ${field}.`;
}

export function setUpValueMenu() {
  onSelect(() => {
    const { surface, start, end, mark, value } = selection ?? {};
    const isWhole = surface?.kind && !value && start === 0 && end === surface.text.length;
    redraw(byId("menu-proposal"), isWhole && (mark ? otherHalf(surface, mark) : proposal(surface)));
  });
}

// A moment that is marked as the date can give the time too.
function otherHalf(surface, mark) {
  const name = { date: "time", time: "date" }[fieldNamed(mark.field)?.type];
  if (surface.kind.type !== "datetime" || !name || fieldNamed(name).used) return null;
  return el(
    "button",
    { "data-key": "other half", onclick: () => assign(name, { replaces: undefined, taken_back: [] }) },
    `Take the ${name} from it too`,
  );
}

function proposal(surface) {
  const { kind } = surface;
  const name = freeName(kind);
  const type = kind.type !== "text" && el("small", {}, TYPE_NAMES[kind.type] ?? kind.type);
  const button = (key, words, onclick) =>
    el(
      "button",
      { class: "primary", "data-key": key, onclick },
      el("span", {}, `${words} “`, el("bdi", {}, name), "”"),
      type,
    );
  const takeAll = () => {
    surface.focus({ preventScroll: true });
    takeList(surface);
  };
  if (kind.is_list) return button("list", "New list", takeAll);
  return button("value", "New field", () => assign(name, { type: kind.type }));
}
