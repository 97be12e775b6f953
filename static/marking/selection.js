// The stretch of text that the menu and the number keys act on.

import { byId } from "./dom.js";
import { addMarks, clickGuess, markFor, removeMark, rowAt, stretchAt } from "./marks.js";
import { snap, step } from "./text.js";

const listeners = [];

// `anchor` is the word that it was begun from, `dragged` the stretch before snapping, `mark` the mark that it is.
// `beforeClick` is its row as it was before a click made marks of the guesses, and `ask` a question about it.
// With `value` it is a link, a picture or a hidden value at that stretch, and with `node` one that has no words.
export let selection = null;
export let exact = false;

export const onSelect = (listener) => listeners.push(listener);

export function select(surface, [start, end], more = {}) {
  selection?.surface.paint(null);
  selection = { surface, start, end, anchor: [start, end], ...more };
  byId("spoken").textContent = surface.text.slice(start, end);
  repaint();
}

export function deselect() {
  selection?.surface.paint(null);
  selection = null;
  repaint();
}

export function repaint() {
  selection?.surface.paint(selection.node ? null : selection.surface.rangeOf(selection.start, selection.end));
  listeners.forEach((listener) => listener());
}

export function extendTo([start, end]) {
  const { surface, anchor } = selection;
  select(surface, [Math.min(start, anchor[0]), Math.max(end, anchor[1])], { anchor, head: [start, end] });
}

export function setExact(value) {
  exact = value;
  const { surface, dragged } = selection ?? {};
  if (dragged) select(surface, snap(surface.text, dragged, exact) ?? dragged, { dragged });
  else repaint();
}

// Moves one edge by a word or a letter. A mark follows at once.
export function nudge(edge, direction) {
  const { surface, start, end, mark } = selection;
  const passed = step(surface.text, selection[edge], direction, exact);
  const grows = (edge === "start") === direction < 0;
  const unit = grows ? passed : passed && step(surface.text, passed[direction > 0 ? 1 : 0], direction, exact);
  const stretch = unit && (edge === "start" ? [unit[0], end] : [start, unit[1]]);
  if (!stretch || stretch[0] >= stretch[1]) return;
  select(surface, stretch);
  if (mark) {
    selection.mark = markFor(selection, mark.field);
    addMarks(rowAt(surface, start), [selection.mark], { replaces: mark, piece: true });
    repaint();
  }
}

// A suggestion is taken; a guess becomes a mark, and like one is then there to adjust.
export function open(surface, { kind, mark, row, start, end }, anchor) {
  const beforeClick = kind === "guess" && clickGuess(row, mark);
  if (kind === "offer") addMarks(row, [mark]);
  if (kind === "offer") deselect();
  else select(surface, [start, end], { mark, anchor, beforeClick });
}

// A guess that was clicked only to give it another field was wrong, and its row may be wrong too.
export function assign(field, more = {}) {
  const { surface, start, mark, beforeClick, isGuess } = selection;
  if (mark?.field !== field || isGuess || more.many) {
    addMarks(rowAt(surface, start), [markFor(selection, field)], { replaces: mark, ...beforeClick, ...more });
  }
  leave();
}

export function removeSelected() {
  const { surface, start, value, mark } = selection;
  const found = value ? mark && { row: rowAt(surface, start), mark } : stretchAt(surface, start);
  if (found && found.kind !== "offer") removeMark(found.row, found.mark);
  leave();
}

// The keyboard carries on from where the selection was.
export function leave() {
  const { surface, start, end } = selection;
  surface.caret = [start, end];
  surface.focus({ preventScroll: true });
  deselect();
}
