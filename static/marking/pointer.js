// Selecting with a mouse or a finger.

import { openTakenLink } from "./attribute_menu.js";
import { byId } from "./dom.js";
import { stretchAt } from "./marks.js";
import { deselect, exact, extendTo, open, select, selection } from "./selection.js";
import { Surface } from "./surface.js";
import { snap, unitAt } from "./text.js";

// `intercept` may take a click for itself, by returning true.
export function listenToPointer(page, intercept = () => false) {
  let pressed = null;
  let isTouch = false;
  // The browser moves a tap's mouse events towards whatever looks clickable, and so off the word that was meant.
  let touched = null;

  page.addEventListener("pointerdown", (event) => {
    isTouch = event.pointerType === "touch";
    touched = isTouch ? event : null;
    pressed = event.button === 0 ? Surface.of(event.target) : null;
    if (!pressed && !byId("menu").contains(event.target) && !isTouch) deselect();
  });

  page.addEventListener("mousedown", (event) => {
    if (pressed && event.shiftKey) event.preventDefault();
  });

  // Browsers send this after a tap too, but not after a finger has scrolled.
  page.addEventListener("mouseup", (event) => {
    const surface = pressed;
    pressed = null;
    if (intercept(event)) return;
    if (!surface) {
      if (isTouch && !byId("menu").contains(event.target)) deselect();
    } else if (takeDragged(page, surface, event.altKey)) {
      page.getSelection().removeAllRanges();
    } else if (Surface.of(event.target) === surface && !isOnScrollBar(event)) {
      pick(surface, touched ?? event, event.shiftKey || (isTouch && !selection?.mark));
    }
  });

  // A long press brings up the browser's own handles.
  page.addEventListener("selectionchange", () => {
    const surface = isTouch && Surface.of(page.getSelection().anchorNode);
    if (surface) takeDragged(page, surface, false);
  });
}

const isOnScrollBar = ({ target, offsetX }) =>
  target.scrollHeight > target.clientHeight && target.clientWidth > 0 && offsetX > target.clientWidth;

function takeDragged(page, surface, cutsWords) {
  const native = page.getSelection();
  if (native.isCollapsed) return false;
  const range = native.getRangeAt(0);
  const dragged = [
    surface.offsetOf(range.startContainer, range.startOffset),
    surface.offsetOf(range.endContainer, range.endOffset),
  ];
  const stretch = snap(surface.text, dragged, exact || cutsWords);
  if (stretch) select(surface, stretch, { dragged });
  return Boolean(stretch);
}

function pick(surface, event, extending) {
  const index = surface.indexAt(event.clientX, event.clientY);
  // A click on a field's name is a click on its stretch, although the name is no part of the text.
  const found = stretchAt(surface, Number((surface.drawsInText && event.target.dataset.start) || index));
  const word = unitAt(surface.text, found ? Math.max(found.start, Math.min(index, found.end - 1)) : index, exact);
  const isBlank = !surface.text.slice(...word).trim();
  if (extending && selection?.surface === surface && !isBlank) extendTo(word);
  else if (found) open(surface, found, word);
  else if (isBlank && !surface.kind) deselect();
  else if (!openTakenLink(surface, index)) select(surface, surface.wholeAt(index) ?? word, { anchor: word });
}
