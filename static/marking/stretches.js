// Draws marks, guesses and suggestions into a text.

import { el } from "./dom.js";
import { stretchesWithin } from "./marks.js";
import { colourOf, store } from "./store.js";

// A mark that Fieldmark has placed behaves like any other, but must not look like the person's own.
export function classOf({ kind, field, row }) {
  const isSuggested = kind === "mark" && store.state.rows[row].suggested.includes(field);
  return `${kind} ${colourOf(field)}${isSuggested ? " suggested" : ""}`;
}

// The classes of a row, or of its outline.
export const lookOf = ({ state, is_suggested: isSuggested, skipped }) =>
  `${state}${isSuggested ? " suggested" : ""}${skipped ? " skipped" : ""}`;

// By default all of the text, into the surface's own element.
export function drawText(surface, element = surface.element, from = 0, to = surface.text.length) {
  const pieces = [];
  let position = from;
  for (const { kind, mark, also, row, start, end } of stretchesWithin(surface, from, to)) {
    const attributes = {
      class: classOf({ kind, field: mark.field, row }),
      "data-field": also ? `${mark.field} and ${also.field}` : mark.field,
      "data-start": start,
    };
    pieces.push(
      surface.text.slice(position, start),
      el("span", attributes, surface.text.slice(Math.max(from, start), Math.min(to, end))),
    );
    position = Math.min(to, end);
  }
  element.replaceChildren(...pieces, surface.text.slice(position, to));
}
