// One row on screen: its parts with their marks, what became of it, and what can be done with it.

import { takenValues } from "./attribute_menu.js";
import { underlineLinks } from "./attributes.js";
import { el, redraw } from "./dom.js";
import { stretchesOn } from "./marks.js";
import { store } from "./store.js";
import { drawText, lookOf } from "./stretches.js";
import { Surface } from "./surface.js";
import { smallButton, verdictOn } from "./verdict.js";

const ALWAYS_SHOWN = ["title", "summary"];
const NAMED_PARTS = 2;
const LONG_TEXT = 300;

export class RowView {
  constructor(number, texts = store.sample.rows[number]) {
    this.number = number;
    this.element = el("article", { "data-row": number });
    this.footer = el("footer");
    this.parts = texts.map(([part, text]) => {
      const element = el("div", {
        class: "text",
        dir: "auto",
        tabindex: 0,
        role: "textbox",
        "aria-readonly": "true",
        "aria-label": part,
        "data-part": part,
      });
      return {
        line: el("div", { class: "part" }, el("span", { title: part }, part), element),
        surface: new Surface(element, text, number, part),
      };
    });
  }

  draw() {
    const state = store.state.rows[this.number];
    const colours = store.state.fields.map((field) => field.name);
    const look = JSON.stringify([state, colours, this.showsAll]);
    if (look === this.look) return;
    this.look = look;
    this.element.className = `row ${lookOf(state)}`;
    const shown = this.parts.filter(
      ({ surface }, index) =>
        this.showsAll || !index || ALWAYS_SHOWN.includes(surface.part) || stretchesOn(surface).length,
    );
    // Putting a part back into the page would cost it its focus and its scroll position.
    if (shown.length + 1 !== this.element.children.length || !shown.every(({ line }) => line.parentNode)) {
      this.element.replaceChildren(...shown.map(({ line }) => line), this.footer);
    }
    for (const { surface } of shown) {
      drawText(surface);
      underlineLinks(surface);
    }
    const [status, ...buttons] = verdictOn(this.number);
    redraw(
      this.footer,
      takenValues(
        this.number,
        shown.map(({ surface }) => surface),
      ),
      status,
      this.moreButton(this.parts.filter((part) => !shown.includes(part))),
      buttons,
    );
  }

  moreButton(hidden) {
    const names = hidden.map(({ surface }) => surface.part);
    if (!names.length) return null;
    const showAll = () => {
      this.showsAll = true;
      this.draw();
      hidden[0].surface.focus();
    };
    let label = `Show its other text: ${names.slice(0, NAMED_PARTS).join(", ")}`;
    if (names.length > NAMED_PARTS) label += ` and ${names.length - NAMED_PARTS} more`;
    return smallButton("more", label, showAll);
  }

  // Scrolls to a field's place in it, or else to the row, and lights that up.
  show(field) {
    const isOfField = ({ dataset }) => dataset.field === field || dataset.field.split(" and ").includes(field);
    const places = [...this.element.querySelectorAll("[data-field]")].filter(isOfField);
    for (const earlier of document.querySelectorAll("#rows .lit")) earlier.classList.remove("lit");
    for (const element of [this.element, ...places]) element.classList.add("lit");
    (places[0] ?? this.element).scrollIntoView({ block: "center" });
  }

  // In a long text the first mark may lie below what shows.
  revealMarks() {
    for (const { line, surface } of this.parts) {
      const [first] =
        line.isConnected && surface.text.length > LONG_TEXT && !surface.element.scrollTop ? stretchesOn(surface) : [];
      if (first && !line.contains(document.activeElement)) surface.reveal(first.start);
    }
  }
}
