// The changes that a person can make to a row's marks. `row` is an index into the state's rows; on a page it is
// null for text that lies in no row.

import { fieldNamed, isData, isPage, send, store } from "./store.js";
import { toPoints, toUnits } from "./text.js";

const KINDS = { mark: "marks", guess: "guesses", offer: "offers" };

// What is drawn on a surface, in order: {kind, mark, row, start, end}, the last two in UTF-16 units.
export const stretchesOn = (surface) => stretchesWithin(surface, 0, surface.text.length);

// Those that reach into a stretch of it. A whole page has tens of thousands.
export function stretchesWithin({ row: only, part, text }, from, to) {
  const { rows } = store.state;
  const [first, last] = [toPoints(text, from), toPoints(text, to)];
  const all = [];
  for (const [kind, list] of Object.entries(KINDS)) {
    for (const row of only === null ? rows.keys() : [only]) {
      for (const mark of rows[row][list]) {
        if (mark.start < last && first < mark.end && mark.part === part) {
          all.push({ kind, mark, row, start: toUnits(text, mark.start), end: toUnits(text, mark.end) });
        }
      }
    }
  }
  all.sort((one, other) => one.start - other.start);
  // A heading is a stretch of every row below it.
  const apart = [];
  for (const stretch of all) {
    const last = apart.at(-1);
    if (stretch.start >= (last?.end ?? 0)) apart.push(stretch);
    // One moment of data can give both a date and a time.
    else if (isData && stretch.kind !== "offer" && stretch.start === last.start && stretch.end === last.end) {
      last.also = stretch.mark;
    }
  }
  return apart;
}

export const stretchAt = (surface, index) =>
  stretchesWithin(surface, index, index + 2).find(({ start, end }) => start <= index && index < end);

export function rowAt(surface, index) {
  if (surface.row !== null) return surface.row;
  const point = toPoints(surface.text, index);
  const row = store.state.rows.findIndex(({ place }) => place[0] <= point && point < place[1]);
  return row >= 0 ? row : (stretchAt(surface, index)?.row ?? null);
}

// `link` is the one that the selected words are in, which is what a link field takes of them.
export function markFor({ surface: { part, text }, start, end, value, link }, field) {
  const taken = value ?? (fieldNamed(field)?.type === "link" && link);
  if (taken) return { field, part: taken.part, start: taken.start, end: taken.end };
  return { field, part, start: toPoints(text, start), end: toPoints(text, end) };
}

const about = (row) => (isPage ? { copy: store.sample.copy, place: store.state.rows[row]?.place } : { row });

// How the row is shown now. The server goes by that, among other things, to tell which record a mark belongs to.
const asShown = (row) => ({ ...about(row), guesses: store.state.rows[row]?.guesses ?? [] });

export const addMarks = (row, marks, more = {}) => send({ action: "mark", ...asShown(row), marks, ...more });

// Gives what a later request needs in order to count as made instead of this click.
export function clickGuess(row, guess) {
  const before = asShown(row);
  const marked = new Set(
    (isPage ? store.state.rows : [store.state.rows[row]]).flatMap(({ marks }) =>
      marks.map((mark) => JSON.stringify(mark)),
    ),
  );
  addMarks(row, [guess], { piece: true, is_click: true });
  return { ...before, taken_back: before.guesses.filter((other) => !marked.has(JSON.stringify(other))) };
}

export const removeMark = (row, mark) => addMarks(row, [], { replaces: mark });
export const acceptRow = (row) =>
  row !== null && addMarks(row, store.state.rows[row].guesses.length ? [] : store.state.rows[row].offers);
export const dismissRow = (row) => row !== null && send({ action: "dismiss", ...about(row) });
export const clearRow = (row) => send({ action: "clear", ...about(row) });
