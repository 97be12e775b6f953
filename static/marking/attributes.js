// Links, pictures and hidden values: what the sample has of them, and which are marked.
// A value is {part, attribute, text, address, on, start, end}: `on` is the part in whose text it stands.

import { el } from "./dom.js";
import { isPage, store } from "./store.js";
import { toUnits } from "./text.js";

export const WORDS = "(words)";
export const PICTURE = "(picture)";
const NAMES = { [WORDS]: "link", [PICTURE]: "picture", title: "tooltip", alt: "description", "aria-label": "label" };
const KINDS = { mark: "marks", guess: "guesses" };

// A piece of a value has a name such as "title(date)".
export function nameOf({ attribute }) {
  const [, whole, kind] = attribute.match(/^([^()]+)\((date|time|price)\d*\)$/) ?? [];
  if (kind) return `${kind} in ${NAMES[whole] ?? whole}`;
  return NAMES[attribute] ?? attribute;
}

export const contentOf = ({ address, text }) => address || text;
export const elementOf = ({ part }) => Number.parseInt(part.slice(1), 10);
const isAttribute = ({ part }) => /^#\d+ \S+$/.test(part);
const isClickable = (address) => /^(https?:\/\/|mailto:|tel:)/i.test(address ?? "");

// A page has its values as a whole, and a feed has them by row.
export const valuesOf = (row) => store.sample.attributes[isPage ? 0 : row] ?? [];

const indexes = new WeakMap();

// A definition may have marked a link's "href", which the screen offers as the link itself.
function valueMarked(mark, row) {
  const values = valuesOf(row);
  if (!indexes.has(values)) {
    indexes.set(values, new Map(values.flatMap((value) => [value.part, ...value.same].map((part) => [part, value]))));
  }
  return indexes.get(values).get(mark.part);
}

// The marks and guesses on a row's values, each as {kind, mark, row, value}.
export function marksIn(row) {
  const state = store.state.rows[row];
  if (!state) return [];
  const all = Object.entries(KINDS).flatMap(([kind, list]) => state[list].map((mark) => ({ kind, mark, row })));
  return all
    .filter(({ mark }) => isAttribute(mark))
    .map((found) => ({ ...found, value: valueMarked(found.mark, row) }))
    .filter(({ value }) => value);
}

export const stretchOf = (surface, { start, end }) => [toUnits(surface.text, start), toUnits(surface.text, end)];

// A link field in the table: its words lead to its address.
export function linksOf(text, value) {
  const words = text.split("\n");
  return value.split("\n").map((address, index) => {
    const shown = words[index] === address ? shortened(address) : words[index];
    const link = isClickable(address)
      ? el("a", { href: address, title: address, rel: "noreferrer nofollow", target: "_blank" }, shown)
      : shown;
    return el("div", {}, link, words[index] !== address && el("small", { class: "value" }, shortened(address)));
  });
}

const underlined = new Highlight();
const rangesBySurface = new WeakMap();
CSS.highlights.set("link", underlined);

// A feed's text is plain, and would not show which of its words are links.
export function underlineLinks(surface) {
  rangesBySurface.get(surface)?.forEach((range) => underlined.delete(range));
  const links = valuesOf(surface.row).filter(
    (value) => value.attribute === WORDS && value.on === surface.part && !value.is_icon,
  );
  rangesBySurface.set(
    surface,
    links.map((value) => surface.rangeOf(...stretchOf(surface, value))),
  );
  rangesBySurface.get(surface).forEach((range) => underlined.add(range));
}

const LONGEST_ADDRESS = 28;

// The end of an address says most about it.
export function shortened(address, longest = LONGEST_ADDRESS) {
  const bare = address.replace(/^https?:\/\/(www\.)?/i, "");
  if (bare.length <= longest) return bare;
  const end = bare.slice(1 - longest);
  return `…${end.slice(Math.max(0, end.search(/\/./)))}`;
}
