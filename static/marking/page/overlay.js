// Marks and rows, drawn over the frame rather than into it, so that the page's own styles cannot get at them.

import { byId, el } from "../dom.js";
import { stretchesOn } from "../marks.js";
import { colourOf, fieldNamed, store } from "../store.js";
import { toUnits } from "../text.js";

export function drawOverlay(surface, focused, elements) {
  const { innerHeight } = surface.frame.contentWindow;
  const isInView = (box) => box.height > 0 && box.bottom > 0 && box.top < innerHeight;
  const { rows, outline } = store.state;
  let places = store.sample.is_detail ? [] : rows;
  if (outline.length) places = outline.map((place) => ({ place, state: "likely" }));
  const outlines = places.flatMap(({ place, state, skipped }, row) => {
    const box = surface.rangeOf(...place.map((point) => toUnits(surface.text, point))).getBoundingClientRect();
    return isInView(box) ? [boxAt(box, 4, { class: `outline ${state}${skipped ? " skipped" : ""}${row === focused ? " focused" : ""}` })] : [];
  });
  const stretches = stretchesOn(surface).flatMap(({ kind, mark, row, start, end }, index, all) =>
    lines(surface.boxesOf(start, end)).map((box, line) => {
      const attributes = { class: `${kind} ${colourOf(mark.field)}`, "data-field": !line && !followsItem(all[index - 1], mark, row) && mark.field, "data-text": !line && surface.text.slice(start, end) };
      return isInView(box) && boxAt(box, 1, attributes);
    }),
  );
  const values = elements.boxes().filter(({ box }) => isInView(box)).map(({ kind, field, box }) => boxAt(box, 3, { class: `${kind} of-value ${colourOf(field)}`, "data-field": field }));
  byId("overlay").replaceChildren(...outlines, ...values, ...stretches.filter(Boolean));
}

// Only the first item of a list is named, since a name would cover the item above.
const followsItem = (before, { field }, row) => before?.row === row && before.mark.field === field && Boolean(fieldNamed(field)?.many);

// Joins the boxes that lie side by side.
function lines(boxes) {
  const joined = [];
  for (const box of boxes) {
    const last = joined.at(-1);
    if (last && Math.abs(last.top - box.top) < box.height / 2 && Math.abs(box.left - last.right) < 12) last.width = box.right - last.left;
    else joined.push(DOMRect.fromRect(box));
  }
  return joined;
}

function boxAt({ left, top, width, height }, margin, attributes) {
  const box = el("div", attributes);
  Object.assign(box.style, { left: `${left - margin}px`, top: `${top - margin}px`, width: `${width + 2 * margin}px`, height: `${height + 2 * margin}px` });
  return box;
}
