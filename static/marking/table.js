// The table of records. Only the lines in view are drawn. A cell leads to its place in the source, and back.

import { icon } from "../icons.js";
import { cell, chip, entryOf, valueOf } from "./cells.js";
import { addingHead, columnHead } from "./columns.js";
import { byId, el, plural, redraw } from "./dom.js";
import { dismissRow, rowAt, stretchAt } from "./marks.js";
import { showPane } from "./panes.js";
import { openRuleAt } from "./rule_menu.js";
import { onSelect, selection } from "./selection.js";
import { colourOf, fieldNamed, isPage, store } from "./store.js";
import { toUnits } from "./text.js";

// So many lines are drawn above and below those in view.
const SPARE_LINES = 12;
// A column is as wide as most of its first values, within these numbers of characters.
const MEASURED_LINES = 40;
const NARROWEST = 21;
const WIDEST = 48;
// Only the end of an address is shown.
const WIDEST_LINK = 34;
// Of a row in which no field was found, so many characters are shown.
const LONGEST_OPENING = 300;

const region = byId("result");
const table = region.querySelector("table");
const [body] = table.tBodies;

let goTo = null;
// A line is a record or a held row: {row, key, text, values, held}. Its `row` is null if the source does not show it.
let lines = [];
let columns = [];
let firstDrawn = null;
// The cell that was pointed at, here or in the source: {key, field}.
let active = null;
// The selection in the source that the table has gone to. It is announced again whenever the source scrolls.
let followed = {};

// `showInSource` takes a row and a field.
export function setUpTable(showInSource) {
  goTo = showInSource;
  region.addEventListener("scroll", () => drawLines());
  new ResizeObserver(() => drawLines(true)).observe(region);
  body.addEventListener("click", ({ target }) => pointAt(target.closest("td, th")));
  body.addEventListener("keyup", ({ key, target }) => {
    if (key.startsWith("Arrow") || key === "Enter") pointAt(target.closest("td, th"));
  });
  table.tHead.addEventListener("keyup", ({ key }) => key === "Escape" && drawHead());
  onSelect(followSource);
}

export function drawTable(change) {
  const { state } = store;
  const known = columns;
  columns = state.columns;
  lines = state.is_partial && region.scrollTop ? withFresh(linesOf(state)) : linesOf(state);
  region.hidden = !columns.length;
  byId("no-table").hidden = columns.length > 0;
  table.style.setProperty("--columns", columns.length);
  table.ariaRowCount = lines.length + 1;
  const hadFocus = region.contains(document.activeElement);
  drawHead();
  drawLines(true);
  drawCellBar();
  if (hadFocus && !region.contains(document.activeElement)) region.focus();
  const added = columns.findIndex((name) => !known.includes(name));
  if (change?.action === "mark" && added >= 0) bringIntoView(table.tHead.rows[0].cells[added + 1]);
}

const bringIntoView = (element) => element?.scrollIntoView({ block: "nearest", inline: "nearest" });

function linesOf({ rows, unplaced, described }) {
  const placedCount = described ? 0 : rows.length;
  return (described ?? [...rows, ...unplaced]).flatMap((shown, number) => {
    const row = number < placedCount ? number : null;
    // On a page rows are found afresh after each change, and only their places stay.
    const key = shown.place ? `at ${shown.place[0]}` : `row ${number}`;
    if (shown.skipped || shown.state === "dismissed") return [];
    if (!shown.text) return shown.cause ? { row, key, text: shown.held_text, values: {}, held: shown.reason } : [];
    return (shown.records ?? [shown]).map(({ text, values }, item) => ({ row, key: `${key} ${item}`, text, values }));
  });
}

// Until all rows are read again the others stay, so that the table does not jump. Their row numbers are outdated.
function withFresh(fresh) {
  const byKey = new Map(fresh.map((line) => [line.key, line]));
  return lines.map((line) => byKey.get(line.key) ?? { ...line, row: null });
}

const remarkOn = (line, name) => entryOf(entryOf(store.state.odd, name), entryOf(line.text, name));

function drawHead() {
  // A name that is being typed must not be lost.
  if (table.tHead.querySelector("input")) return;
  const count = (test) => (store.state.is_partial ? 0 : lines.filter(test).length);
  const isHeld = (line) => line.held;
  const held = count(isHeld);
  const label = `Find ${plural(held, "row")} not read`;
  const findHeld =
    held > 0 &&
    el(
      "button",
      { class: "count-odd", "data-key": "held", "aria-label": label, title: label, onclick: () => findNext(isHeld) },
      icon("alert"),
      String(held),
    );
  const heads = columns.map((name, number) => {
    const isOdd = (line) => remarkOn(line, name);
    const head = columnHead(name, number, count(isOdd), () => findNext(isOdd, name));
    head.style.setProperty("--width", `${widthOf(name)}ch`);
    return head;
  });
  const numbering = el("th", { scope: "col", class: "numbering" }, el("span", { class: "unseen" }, "Row"), findHeld);
  redraw(table.tHead, el("tr", {}, numbering, heads, addingHead(markInSource)));
}

function widthOf(name) {
  const lengthOf = (line) => [...new Set([entryOf(line.text, name), valueOf(line, name)])].join("  ").length;
  const lengths = lines
    .slice(0, MEASURED_LINES)
    .map(lengthOf)
    .sort((one, other) => one - other);
  const usual = lengths[Math.floor(lengths.length * 0.9)] ?? 0;
  const widest = fieldNamed(name)?.type === "link" ? WIDEST_LINK : WIDEST;
  return Math.min(widest, Math.max(NARROWEST, usual + 2, name.length + 15));
}

const lineHeight = () => parseFloat(getComputedStyle(body).lineHeight) + 1;

function drawLines(isChanged = false) {
  const height = lineHeight();
  const inView = Math.ceil(region.clientHeight / height);
  const top = Math.min(Math.floor(region.scrollTop / height), lines.length - inView);
  const first = Math.max(0, top - (top % SPARE_LINES) - SPARE_LINES);
  if (first === firstDrawn && !isChanged) return;
  firstDrawn = first;
  const drawn = lines.slice(first, first + inView + 3 * SPARE_LINES);
  body.style.setProperty("--above", `${first * height}px`);
  body.style.setProperty("--below", `${(lines.length - first - drawn.length) * height}px`);
  redraw(
    body,
    drawn.map((line, index) => tableRow(line, first + index)),
  );
  showActive();
}

function tableRow(line, index) {
  const cells = columns.map((name) => {
    const drawn = cell(line, name);
    const remark = remarkOn(line, name);
    drawn.dataset.key = `${line.key} ${name}`;
    drawn.className = colourOf(name);
    drawn.classList.toggle("odd", Boolean(remark));
    if (remark) drawn.title = remark;
    return drawn;
  });
  const isBlank = line.held && !Object.keys(line.text).length;
  const opening =
    isBlank &&
    el("td", { colspan: columns.length, tabindex: -1, class: "quiet", dir: "auto" }, openingOf(line.row) || line.held);
  const number = el(
    "th",
    { scope: "row", class: "numbering", tabindex: -1, title: line.held },
    line.held && icon("alert"),
    line.held && el("span", { class: "unseen" }, "Not read: "),
    String(index + 1),
  );
  return el("tr", { class: line.held && "held", "aria-rowindex": index + 2 }, number, opening || cells);
}

function openingOf(row) {
  if (row === null) return "";
  const { text, rows } = store.sample;
  const whole = isPage
    ? text.slice(...store.state.rows[row].place.map((point) => toUnits(text, point)))
    : rows[row].map(([, part]) => part).join("\n");
  return whole.slice(0, LONGEST_OPENING).trim().replaceAll("\n", " · ");
}

const activeIndex = () => (active ? lines.findIndex((line) => line.key === active.key) : -1);
const activeRow = () => (active ? body.rows[activeIndex() - firstDrawn] : undefined);
const activeCell = () => [...(activeRow()?.cells ?? [])].find((one) => one.dataset.field === active.field);

function showActive() {
  for (const element of body.querySelectorAll(".active")) element.classList.remove("active");
  activeRow()?.classList.add("active");
  activeCell()?.classList.add("active");
}

function activate(index, field) {
  active = { key: lines[index].key, field };
  showActive();
  drawCellBar();
}

function reveal(index, field) {
  const top = index * lineHeight();
  const room = region.clientHeight - table.tHead.offsetHeight - lineHeight();
  if (top < region.scrollTop || top > region.scrollTop + room) region.scrollTop = top - room / 2;
  drawLines();
  activate(index, field);
  bringIntoView(activeCell());
}

function pointAt(pointed) {
  if (!pointed) return;
  activate(firstDrawn + pointed.parentNode.sectionRowIndex, pointed.dataset.field);
  showInSource();
}

function showInSource() {
  const { row } = lines[activeIndex()];
  if (row !== null) goTo(row, active.field ?? columns[0]);
}

// Each press goes to the next one, and from the last to the first.
function findNext(test, field) {
  const current = activeIndex();
  const later = lines.findIndex((line, index) => index > current && test(line));
  reveal(later >= 0 ? later : lines.findIndex(test), field);
  showInSource();
}

function followSource() {
  if (!selection || (followed.selection === selection && followed.lines === lines)) return;
  followed = { selection, lines };
  const { surface, start, mark } = selection;
  const row = rowAt(surface, start);
  const index = row === null ? -1 : lines.findIndex((line) => line.row === row);
  if (index >= 0) reveal(index, (mark ?? stretchAt(surface, start)?.mark)?.field);
}

function markInSource() {
  showPane("source");
  const row = lines[Math.max(0, activeIndex())]?.row ?? null;
  if (row !== null) goTo(row);
}

// Under the table: the whole value of the active cell, what is odd about it, and what can be done with it.
function drawCellBar() {
  const line = lines[activeIndex()];
  byId("table-hint").hidden = Boolean(line);
  if (!line) return redraw(byId("cell-bar"));
  const field = columns.includes(active.field) && active.field;
  const text = entryOf(line.text, field)?.replaceAll("\n", " · ");
  const remark = line.held ? `Not read. ${line.held}` : remarkOn(line, field);
  const button = (sign, label, onclick, kind = "") =>
    el("button", { class: `small ${kind}`, "data-key": label, onclick }, icon(sign), label);
  const isInSource = line.row !== null;
  const isWholeRow = isInSource && !store.sample.is_detail && !store.state.rows[line.row].records;
  const makeRule = () => {
    reveal(activeIndex(), field);
    openRuleAt(activeCell());
  };
  redraw(
    byId("cell-bar"),
    el(
      "p",
      { role: "status", title: [remark, text].filter(Boolean).join("\n") },
      field ? chip(field) : el("span", { class: "quiet" }, `Row ${activeIndex() + 1}`),
      remark && el("span", { class: "reason" }, remark),
      field && el("bdi", { class: !text && "quiet" }, text ?? "Empty"),
    ),
    isInSource && button("target", "In the source", () => showPane("source"), "for-narrow"),
    store.state.rule_fields.includes(field) && button("filter", "Make a rule…", makeRule),
    isWholeRow && button("close", "Leave out this row", () => dismissRow(line.row)),
  );
}
