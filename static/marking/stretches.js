// Draws marks, guesses and suggestions into a text.

import { el } from "./dom.js";
import { stretchesOn } from "./marks.js";
import { colourOf } from "./store.js";

export function drawText(surface) {
  const pieces = [];
  let position = 0;
  for (const { kind, mark, also, start, end } of stretchesOn(surface)) {
    const attributes = { class: `${kind} ${colourOf(mark.field)}`, "data-field": also ? `${mark.field} and ${also.field}` : mark.field, "data-start": start };
    pieces.push(surface.text.slice(position, start), el("span", attributes, surface.text.slice(start, end)));
    position = end;
  }
  surface.element.replaceChildren(...pieces, surface.text.slice(position));
}
