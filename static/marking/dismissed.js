// The rows that are left out as not records or as copies: a list under the result, from which they can be brought back.

import { byId, el, plural, redraw } from "./dom.js";
import { send, store } from "./store.js";

const MOST_LISTED = 200;

export const notRecords = (count) => `${count} not ${count === 1 ? "a record" : "records"}`;
export const copiesOfRows = (count) => `${count} ${count === 1 ? "copy" : "copies"} left out`;

// `show` goes to a row of the source.
export function drawDismissed(show) {
  const { dismissed, copies, is_partial: isPartial } = store.state;
  byId("dismissed").inert = isPartial;
  if (isPartial) return (byId("dismissed").firstElementChild.textContent = "Counting rows…");
  const rows = [...dismissed, ...copies];
  const causes = [
    dismissed.length && `as not ${dismissed.length === 1 ? "a record" : "records"}`,
    copies.length && `as ${copies.length === 1 ? "a copy" : "copies"}`,
  ];
  byId("dismissed").hidden = !rows.length;
  byId("dismissed").firstElementChild.textContent =
    `${plural(rows.length, "row")} left out ${causes.filter(Boolean).join(" or ")}`;
  const more = rows.length > MOST_LISTED && el("li", { class: "quiet" }, `And ${rows.length - MOST_LISTED} more`);
  redraw(
    byId("dismissed-rows"),
    rows.slice(0, MOST_LISTED).map((row) => item(row, show)),
    more,
  );
}

function item({ text, reason, row, way_back: wayBack }, show) {
  const name = text.replaceAll("\n", " · ") || "A row with no text";
  const button = (label, onclick) =>
    el("button", { "data-key": `${label} ${row}`, "aria-label": `${label}: ${name}`, onclick }, label);
  return el(
    "li",
    {},
    el("div", {}, el("bdi", {}, name), el("small", {}, reason)),
    row !== null && button("Show", () => show(row)),
    wayBack && button("It is a record", () => send(wayBack)),
  );
}
