// Marking without a pointer. templates/marking/keys.html tells people about these keys.

import { byId } from "./dom.js";
import { acceptRow, dismissRow, rowAt, stretchAt } from "./marks.js";
import {
  assign,
  deselect,
  exact,
  extendTo,
  leave,
  open,
  removeSelected,
  select,
  selection,
  setExact,
} from "./selection.js";
import { send, store } from "./store.js";
import { Surface } from "./surface.js";
import { step } from "./text.js";

export function listenToKeys(page) {
  page.addEventListener("keydown", (event) => {
    if (handle(event)) event.preventDefault();
  });
}

function handle(event) {
  const action = actionFor(event);
  action?.();
  return Boolean(action);
}

function actionFor(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key === "Escape" && selection) return leave;
  if ((event.ctrlKey || event.metaKey) && key === "s") return save;
  if (event.target.matches("input:not([type=checkbox]), select, dialog *")) return null;
  if (event.ctrlKey || event.metaKey) return key === "z" && !event.shiftKey ? undo : null;
  if (event.altKey) return null;
  if (selection) {
    // By its place, since some layouts need Shift for digits.
    const digit = event.code.match(/^(?:Digit|Numpad)([1-9])$/)?.[1];
    const field = digit && store.state.fields[Number(digit) - 1];
    if (field) return () => assign(field.name);
    if (key === "Delete" || key === "Backspace") return removeSelected;
  }
  const surface = Surface.of(event.target);
  if (key === "/" && surface?.view) return () => surface.view.findValue();
  if (!surface || !ON_SURFACE[key]) return null;
  return () => ON_SURFACE[key](surface, event);
}

function undo() {
  deselect();
  send({ action: "undo" });
}

function save() {
  // A name that is being typed is sent when its box loses the focus.
  byId("save").focus();
  byId("save").click();
}

function answerRow(surface, answer) {
  answer(rowAt(surface, placeOn(surface)));
  deselect();
}

const ON_SURFACE = {
  ArrowRight: (surface, event) => move(surface, isRightToLeft(surface) ? -1 : 1, event.shiftKey),
  ArrowLeft: (surface, event) => move(surface, isRightToLeft(surface) ? 1 : -1, event.shiftKey),
  Home: (surface, event) => land(surface, step(surface.text, 0, 1, exact), event.shiftKey),
  End: (surface, event) => land(surface, step(surface.text, surface.text.length, -1, exact), event.shiftKey),
  ArrowDown: (surface) => moveVertically(surface, 1),
  ArrowUp: (surface) => moveVertically(surface, -1),
  Enter: enter,
  e: () => setExact(!exact),
  a: (surface) => answerRow(surface, acceptRow),
  n: (surface) => answerRow(surface, dismissRow),
};

const placeOn = (surface) => (selection?.surface === surface ? selection.start : (surface.caret?.[0] ?? 0));
const isRightToLeft = (surface) => surface.element.matches(":dir(rtl)");

function move(surface, direction, extending) {
  let from = surface.caret ?? [0, 0];
  if (selection?.surface === surface) from = (extending && selection.head) || [selection.start, selection.end];
  land(surface, step(surface.text, from[direction > 0 ? 1 : 0], direction, exact), extending);
}

function land(surface, unit, extending) {
  if (!unit) return;
  if (extending && selection?.surface === surface) extendTo(unit);
  else select(surface, unit);
  surface.reveal(unit[0]);
}

function moveVertically(surface, direction) {
  if (surface.row === null) {
    const { text } = surface;
    const lineStart = text.lastIndexOf("\n", Math.max(0, placeOn(surface) - 1));
    const target = direction > 0 ? text.indexOf("\n", placeOn(surface)) : text.lastIndexOf("\n", lineStart - 1) + 1;
    return target >= 0 && land(surface, step(text, target, 1, exact), false);
  }
  deselect();
  const texts = [...byId("rows").querySelectorAll(".text")].filter((text) => text.checkVisibility());
  texts[texts.indexOf(surface.element) + direction]?.focus();
}

function enter(surface) {
  if (selection?.surface !== surface) {
    if (!surface.kind) return move(surface, 1, false);
    select(surface, [0, surface.text.length]);
  }
  const found = !selection.mark && !selection.head && stretchAt(surface, selection.start);
  if (found) open(surface, found, selection.anchor);
  else byId("menu").querySelector("button").focus();
}
