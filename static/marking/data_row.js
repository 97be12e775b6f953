// One row of data on screen: its useful values under readable names, with the rest folded away and searchable.

import { takenValues } from "./attribute_menu.js";
import { underlineLinks } from "./attributes.js";
import { openBuiltLink } from "./built_link.js";
import { familyOf, kindOf, takeList } from "./data_values.js";
import { el, plural, redraw } from "./dom.js";
import { stretchesOn } from "./marks.js";
import { RowView } from "./row.js";
import { fieldNamed, store } from "./store.js";
import { drawText, lookOf } from "./stretches.js";
import { Surface } from "./surface.js";
import { snap } from "./text.js";
import { smallButton, verdictOn } from "./verdict.js";

// A row that is not being worked on shows only enough to be recognised.
const IN_BRIEF = 3;
const FEW_VALUES = 8;
const ITEMS_IN_BRIEF = 5;
const MOST_ITEMS = 100;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export class DataRowView extends RowView {
  // `findIn` goes on with a search in another row.
  constructor(number, findIn) {
    super(number, []);
    this.findIn = findIn;
    this.useful = el("div");
    this.rest = el("div", { class: "rest" });
    this.search = el("input", {
      type: "search",
      placeholder: "Find a value, or its name",
      "aria-label": "Find a value in this row",
      oninput: () => this.drawValues(),
    });
    this.search.addEventListener("keydown", (event) => this.leaveSearch(event));
    this.fold = el("details", { ontoggle: () => this.drawValues() }, el("summary"), this.search, this.rest);
    this.element.append(this.useful, this.fold, this.footer);
    this.lines = new Map();
    this.kept = new Set();
  }

  // The row's parts by the name that the items of a list share, the most useful first.
  get families() {
    const rank = ([one], [other]) => kindOf(one).rank - kindOf(other).rank;
    return (this.grouped ??= new Map(
      [...Map.groupBy(store.sample.rows[this.number], ([part]) => familyOf(part))].sort(rank),
    ));
  }

  draw(isOnTop) {
    const state = store.state.rows[this.number];
    this.isOnTop ||= isOnTop;
    const look = JSON.stringify([state, store.state.fields.map((field) => [field.name, field.many]), this.isOnTop]);
    if (look === this.look) return;
    this.look = look;
    this.element.className = `row data ${lookOf(state)}`;
    this.drawValues();
    const needsLink = this.isOnTop && !state.link && state.state !== "dismissed";
    const surfaces = this.parts.map(({ surface }) => surface);
    redraw(
      this.footer,
      takenValues(this.number, surfaces),
      verdictOn(this.number),
      needsLink && smallButton("build", "Build its address…", openBuiltLink),
    );
  }

  drawValues() {
    const focused = this.element.contains(document.activeElement) && document.activeElement;
    const { marks, guesses, offers } = store.state.rows[this.number];
    const taken = new Set([...marks, ...guesses, ...offers].map((mark) => familyOf(this.textPartOf(mark))));
    const names = [...this.families.keys()];
    const useful = names
      .filter((name) => kindOf(name).is_useful)
      .slice(0, this.isOnTop || names.length <= FEW_VALUES ? Infinity : IN_BRIEF);
    // What has been shown stays, so that nothing moves from under the pointer when its mark is removed.
    for (const name of [...useful, ...taken]) this.kept.add(name);
    const others = names.filter((name) => !this.kept.has(name));
    const matching = this.fold.open ? others.filter((name) => this.matches(name)) : [];

    this.parts = [];
    place(
      this.useful,
      names.filter((name) => this.kept.has(name)).map((name) => this.drawLine(name)),
    );
    place(
      this.rest,
      matching.map((name) => this.drawLine(name)),
    );
    if (this.fold.open && !matching.length) this.rest.append(el("p", { class: "hint" }, this.whereElse(names)));
    this.fold.hidden = !others.length;
    this.fold.firstChild.textContent = plural(others.length, "more value");
    if (focused && focused !== document.activeElement) focused.focus({ preventScroll: true });
  }

  textPartOf(mark) {
    return (
      store.sample.attributes[this.number].find(({ part, same }) => part === mark.part || same.includes(mark.part))
        ?.on ?? mark.part
    );
  }

  matches(name) {
    const texts = this.families
      .get(name)
      .flatMap(([part, text]) => [text, store.sample.moments[this.number][part] ?? ""]);
    const whole = folded([name, kindOf(name).label, ...texts].join(" "));
    return folded(this.search.value)
      .split(/\s+/)
      .every((word) => whole.includes(word));
  }

  whereElse(names) {
    if (names.some((name) => this.matches(name))) return "That is among the values above.";
    const words = folded(this.search.value).trim();
    const other = store.sample.rows.findIndex((row) =>
      row.some(([part, text]) => folded(`${kindOf(familyOf(part)).label} ${text}`).includes(words)),
    );
    if (other < 0) return "No row here has that.";
    return [
      "This row does not have that. ",
      el("button", { onclick: () => this.findIn(other, this.search.value) }, "Go to one that does"),
    ];
  }

  leaveSearch(event) {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    this.rest.querySelector(".text")?.focus();
  }

  findValue(words = this.search.value) {
    this.search.value = words;
    this.fold.open = true;
    this.drawValues();
    this.search.focus();
  }

  drawLine(name) {
    if (!this.lines.has(name)) this.lines.set(name, this.newLine(name));
    const { line, items, more, take, isWhole } = this.lines.get(name);
    let hidden = this.families.get(name).length - items.length;
    items.forEach(({ surface, item }, index) => {
      item.hidden = !isWhole && index >= ITEMS_IN_BRIEF && !stretchesOn(surface).some(({ kind }) => kind === "mark");
      if (item.hidden) return hidden++;
      drawText(surface);
      underlineLinks(surface);
      this.parts.push({ line, surface });
    });
    more.hidden = !hidden;
    more.disabled = Boolean(isWhole);
    more.textContent = `and ${hidden} more`;
    take.hidden =
      !kindOf(name).is_list ||
      items.some(({ surface }) => stretchesOn(surface).some(({ mark }) => fieldNamed(mark.field)?.many));
    return line;
  }

  newLine(name) {
    const { label, is_list: isList } = kindOf(name);
    const items = this.families
      .get(name)
      .slice(0, MOST_ITEMS)
      .map(([part, text], index) => {
        const attributes = {
          class: "text",
          dir: "auto",
          tabindex: 0,
          role: "textbox",
          "aria-readonly": "true",
          "data-part": part,
        };
        const element = el("div", { ...attributes, "aria-label": isList ? `${label} ${index + 1}` : label });
        const moment = store.sample.moments[this.number][part];
        return {
          surface: new ValueSurface(element, text, this, part),
          item: el("div", { class: "item" }, element, moment && el("small", {}, moment)),
        };
      });
    const showAll = () => {
      this.lines.get(name).isWhole = true;
      this.drawValues();
      items[ITEMS_IN_BRIEF].surface.focus();
    };
    const more = el("button", { class: "small", onclick: showAll });
    const take = el(
      "button",
      { "aria-label": `Take ${label} as a list`, onclick: () => takeList(items[0].surface) },
      "Take as a list",
    );
    const values = el(
      "div",
      { class: isList ? "values several" : "values" },
      items.map(({ item }) => item),
      more,
      take,
    );
    return { line: el("div", { class: "part" }, el("bdi", { title: label }, label), values), items, more, take };
  }
}

// One click takes all of a value, or all that lies between the pieces that fields have.
class ValueSurface extends Surface {
  constructor(element, text, view, part) {
    super(element, text, view.number, part);
    this.view = view;
    this.kind = kindOf(familyOf(part));
  }

  wholeAt(index) {
    const pieces = stretchesOn(this).filter(({ start, end }) => index < start || end <= index);
    if (!pieces.length) return [0, this.text.length];
    const from = pieces.findLast(({ end }) => end <= index)?.end ?? 0;
    const to = pieces.find(({ start }) => index < start)?.start ?? this.text.length;
    return snap(this.text, [from, to]);
  }
}

// Leaves the lines alone if they are in place, since a moved element loses its scroll position.
function place(region, lines) {
  const isInPlace =
    lines.length === region.children.length && lines.every((line, index) => line === region.children[index]);
  if (!isInPlace) region.replaceChildren(...lines);
}
