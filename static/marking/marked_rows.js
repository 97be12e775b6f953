// The rows that have marks, wherever they lie in the source: a list of them, and steps from one to the next.

import { icon } from "../icons.js";
import { el, redraw } from "./dom.js";
import { isPage, store } from "./store.js";
import { toUnits } from "./text.js";

const LONGEST_NAME = 70;

export const BY_YOU = "Marked by you";
export const BY_FIELDMARK = "Marked by Fieldmark";

// In the source's order.
export function markedRows() {
  const { rows } = store.state;
  const marked = [...rows.keys()].filter((row) => rows[row].state === "marked");
  return marked.sort((one, other) => positionOf(one) - positionOf(other));
}

const positionOf = (row) => store.state.rows[row].place?.[0] ?? row;

export class MarkedRows {
  // `show` brings a row into view, and leaves the focus where it is.
  constructor(show) {
    this.show = show;
    this.opener = el("button", { class: "small", popovertarget: "marked-list" });
    this.list = el("div", { id: "marked-list", class: "menu", popover: true });
    const step = (label, name, direction) =>
      el(
        "button",
        { class: "small icon-only", "aria-label": label, title: label, onclick: () => this.step(direction) },
        icon(name),
      );
    const controls = [
      this.opener,
      step("Previous marked row", "chevron-up", -1),
      step("Next marked row", "chevron-down", 1),
    ];
    this.element = el("div", { id: "marked-rows", role: "group", "aria-label": "Marked rows" }, controls, this.list);
  }

  // `current` is the row that the person is at, if any.
  draw(current) {
    this.current = current ?? null;
    const marked = markedRows();
    const own = marked.filter((row) => !store.state.rows[row].is_suggested);
    const suggested = marked.filter((row) => store.state.rows[row].is_suggested);
    const counts = [
      own.length && `${own.length} marked by you`,
      suggested.length && `${suggested.length} ${own.length ? "" : "marked "}by Fieldmark`,
    ];
    this.element.hidden = !marked.length;
    redraw(this.opener, icon(own.length ? "marker" : "sparkle"), counts.filter(Boolean).join(", "));
    redraw(this.list, this.section(BY_YOU, own), this.section(BY_FIELDMARK, suggested));
  }

  section(title, rows) {
    const item = (row) =>
      el(
        "button",
        { "data-key": positionOf(row), "aria-current": row === this.current && "true", onclick: () => this.show(row) },
        el("bdi", {}, nameOf(row)),
      );
    return rows.length ? [el("p", {}, title), ...rows.map(item)] : [];
  }

  // From the last it goes on to the first.
  step(direction) {
    const rows = direction > 0 ? markedRows() : markedRows().reverse();
    const isFurther = (row) => this.current !== null && direction * (positionOf(row) - positionOf(this.current)) > 0;
    this.show(rows.find(isFurther) ?? rows[0]);
  }
}

function nameOf(row) {
  const parts = new Map(isPage ? [[store.sample.part, store.sample.text]] : store.sample.rows[row]);
  const marks = store.state.rows[row].marks.filter(({ part }) => parts.has(part));
  const titleFirst = marks.toSorted((one, other) => (other.field === "title") - (one.field === "title"));
  const texts = titleFirst.map(({ part, start, end }) =>
    parts.get(part).slice(toUnits(parts.get(part), start), toUnits(parts.get(part), end)),
  );
  const letters = [...texts.join(" · ")];
  if (!letters.length) return "A row with no marked text";
  return letters.slice(0, LONGEST_NAME).join("") + (letters.length > LONGEST_NAME ? "…" : "");
}
