// The part of the menu that chooses what to take of a selection: its words, its address or a hidden value.

import { contentOf, elementOf, marksIn, nameOf, PICTURE, shortened, stretchOf, valuesOf, WORDS } from "./attributes.js";
import { byId, el, redraw } from "./dom.js";
import { rowAt } from "./marks.js";
import { assign, onSelect, select, selection } from "./selection.js";
import { colourOf, fieldNamed, isPage, store } from "./store.js";
import { toPoints } from "./text.js";

const MOST_LISTED = 40;
const LONGEST_SHOWN = 40;
// With no row to go by, the values within so many characters count as near.
const NEAR = 200;

export function setUpAttributeMenu() {
  onSelect(draw);
}

// An address goes in a link field, and words in any other.
export const suitsSelection = ({ type }) => !selection.value || (type === "link") === Boolean(selection.value.address);

// Selects a value. If a field has it already, that is the mark to change or remove.
export function selectValue(surface, stretch, value, more = {}) {
  const taken = marksIn(rowAt(surface, stretch[0])).find((found) => found.value === value);
  select(surface, stretch, { ...more, value, mark: taken?.mark, isGuess: taken?.kind === "guess" });
  byId("spoken").textContent = `${nameOf(value)} ${contentOf(value)}`;
}

// A click on the words of a link that a field has is a click on that mark.
export function openTakenLink(surface, index) {
  const point = toPoints(surface.text, index);
  const isHere = ({ attribute, on, is_icon: isIcon, start, end }) =>
    attribute === WORDS && on === surface.part && !isIcon && start <= point && point < end;
  const isJustWords = ({ start, end }) => !surface.text.slice(...stretchOf(surface, { start, end })).includes("\n");
  const taken = marksIn(rowAt(surface, index)).find(({ value }) => isHere(value) && isJustWords(value));
  if (taken) selectValue(surface, stretchOf(surface, taken.value), taken.value);
  return Boolean(taken);
}

let drawn = {};

function draw() {
  if (drawn.selection === selection && drawn.state === store.state) return;
  drawn = { selection, state: store.state };
  byId("menu").classList.toggle("for-value", Boolean(selection?.value));
  const { here = [], others = [] } = selection ? valuesAround() : {};
  const addresses = [WORDS, PICTURE]
    .map((kind) => here.findLast(({ attribute }) => attribute === kind))
    .filter(Boolean);
  if (selection) selection.link = addresses.find(({ attribute }) => attribute === WORDS);
  const hidden = [...here.toReversed(), ...others].filter((value) => !addresses.includes(value)).slice(0, MOST_LISTED);
  redraw(byId("menu-take"), selection && choices(addresses), selection?.value && chosen(selection.value));
  byId("menu-hidden").hidden = !hidden.length;
  if (!selection) byId("menu-hidden").open = false;
  redraw(byId("menu-hidden").querySelector("ul"), hidden.map(hiddenItem));
}

// `here` has the values of what is selected and of the elements around it, the outermost first.
function valuesAround() {
  const { surface, start, end, node, elements } = selection;
  const row = rowAt(surface, start);
  const [from, to] = [toPoints(surface.text, start), toPoints(surface.text, end)];
  const [first, last] = isPage ? reachOf(row, from, to) : [0, Infinity];
  const inRow = valuesOf(row)
    .filter((value) => !surface.kind || value.on === surface.part)
    .filter((value) => !isPage || (first <= value.start && value.end <= last));
  const isHere = node
    ? (value) => elements.has(elementOf(value))
    : (value) => value.on === surface.part && !value.is_icon && value.start < to && from < value.end;
  const distance = (value) => (value.on === surface.part ? Math.abs(value.start - from) : Infinity);
  // The elements around a row, and a heading's, reach beyond it.
  const here = valuesOf(row).filter(
    (value) =>
      isHere(value) &&
      (inRow.includes(value) || value.end - value.start < store.sample.text.length / 2 || value.attribute === WORDS),
  );
  return {
    here,
    others: inRow.filter((value) => !here.includes(value)).sort((one, other) => distance(one) - distance(other)),
  };
}

function reachOf(row, from, to) {
  if (store.sample.is_detail) return [0, Infinity];
  const places = [store.state.rows[row]?.place, ...store.state.outline];
  return places.find((place) => place && place[0] <= from && from < place[1]) ?? [from - NEAR, to + NEAR];
}

function choices(addresses) {
  const { surface, start, end, node, value, asText } = selection;
  if (!addresses.length && !value) return null;
  const option = (key, label, isChosen, onclick) =>
    el("button", { "data-key": key, "aria-pressed": String(isChosen), onclick }, label);
  const words = !node && option("words", "Its words", !value, () => select(surface, [start, end], asText));
  const wording = (one) => (addresses.length > 1 ? `The ${nameOf(one)}'s address` : "Its address");
  return el(
    "div",
    { class: "choices", role: "group", "aria-label": "What to take" },
    words,
    addresses.map((one) => option(one.part, wording(one), one === value, () => choose(one))),
  );
}

function choose(value) {
  const { surface, start, end, node, elements, asText } = selection;
  byId("menu-hidden").open = false;
  selectValue(surface, [start, end], value, { node, elements, asText: selection.value ? asText : selection });
  (
    byId("menu-take").querySelector(".primary") ??
    byId("menu-fields").querySelector("button") ??
    byId("menu-other")
  ).focus({ preventScroll: true });
}

function chosen(value) {
  const name = !selection.mark && proposedName(value);
  const shown = value.address ? shortened(value.address, LONGEST_SHOWN) : value.text;
  const add = () => assign(name, { type: value.address ? "link" : "automatic" });
  return [
    el(
      "p",
      { title: contentOf(value) },
      ![WORDS, PICTURE].includes(value.attribute) && el("span", { class: "quiet" }, `${nameOf(value)} `),
      el("bdi", { class: "value" }, shown),
    ),
    name &&
      el(
        "button",
        { class: "primary", "data-key": "proposed", onclick: add },
        el("span", {}, "New field “", el("bdi", {}, name), "”"),
      ),
  ].filter(Boolean);
}

// The server has worked out what a field of this value might be called.
const proposedName = ({ name }) => !fieldNamed(name) && name;

// An address that is a part of a feed's row, such as its enclosure, goes by the name of that part.
function labelOf(value) {
  if (value.attribute !== WORDS) return nameOf(value);
  if (value.text !== value.address) return `link “${value.text}”`;
  return value.name;
}

function hiddenItem(value) {
  const taken = marksIn(rowAt(selection.surface, selection.start)).filter((found) => found.value === value);
  const content = value.address ? shortened(value.address) : value.text;
  const chips = taken.map(({ mark }) => el("span", { class: `chip ${colourOf(mark.field)}` }, mark.field));
  const attributes = {
    "data-key": value.part,
    title: contentOf(value),
    "aria-pressed": String(value === selection.value),
    onclick: () => choose(value),
  };
  return el(
    "li",
    {},
    el(
      "button",
      attributes,
      el("bdi", { class: "quiet" }, labelOf(value)),
      chips,
      el("bdi", { class: "value" }, content),
    ),
  );
}

// In a feed's row: a line with the values that fields have, since they are not in its text.
export function takenValues(row, surfaces) {
  const item = ({ kind, mark, value }) => {
    const surface = surfaces.find(({ part, element }) => part === value.on && element.isConnected) ?? surfaces[0];
    const stretch = surface.part === value.on && value.start < value.end ? stretchOf(surface, value) : [0, 1];
    const attributes = {
      class: `${kind} ${colourOf(mark.field)}`,
      "data-field": mark.field,
      "data-key": `value ${mark.field} ${mark.part}`,
      title: contentOf(value),
    };
    return el(
      "button",
      { ...attributes, onclick: () => selectValue(surface, stretch, value) },
      value.address ? shortened(value.address) : value.text,
    );
  };
  const items = marksIn(row).map(item);
  return items.length > 0 && el("div", { class: "taken" }, items);
}
