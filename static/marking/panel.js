// Everything around the rows: the count, questions, the fields and the resulting table.

import { linksOf } from "./attributes.js";
import { copiesOfRows, notRecords } from "./dismissed.js";
import { byId, el, plural, redraw } from "./dom.js";
import { drawForEach, itemsOf, listSwitch } from "./lists.js";
import { drawOwnPage } from "./own_page.js";
import { colourOf, fieldNamed, isPage, send, store } from "./store.js";

const SHORT_CELL = 10;
const LONG_CELL = 30;
const LONGEST_CELL = 120;
// A moment that is written so says nothing that its normal form does not say better.
const FOR_MACHINES = /^(\/Date\(.*|\d{9,19}|[\d-]{10}[T ][\d:]{8}\.\d+\S*)$/;

export function setUpPanel() {
  byId("undo").addEventListener("click", () => send({ action: "undo" }));
  byId("clean")?.addEventListener("click", () => send({ action: "clean" }));
  for (const button of document.querySelectorAll("[data-list]")) {
    button.addEventListener("click", () => send({ action: "list", path: JSON.parse(button.dataset.list) }));
  }
  byId("language").addEventListener("change", ({ target }) => send({ action: "language", language: target.value }));
}

export function drawPanel() {
  const { state, failure } = store;
  const used = state.fields.filter((field) => field.used);
  byId("undo").disabled = !state.can_undo;
  byId("language").value = state.language;
  byId("problem").textContent = failure || state.problem;
  byId("problem").hidden = !(failure || state.problem);
  redraw(byId("count"), count(state));
  redraw(byId("questions"), state.questions.map(question));
  redraw(byId("fields"), used.map(fieldItem), state.left_out.map(leftOutItem));
  drawOwnPage();
  drawForEach();
  const published = (state.described ?? [...state.rows, ...state.unplaced]).filter((row) => row.text && !row.skipped);
  const withoutMarks = store.sample.kinds ? " If you save without marks, they get all of a table's columns, or the most useful values." : "";
  redraw(byId("result"), state.columns.length ? table(state.columns, published.flatMap((row) => row.records ?? row)) : el("p", { class: "hint" }, `The records appear here as you mark.${withoutMarks}`));
}

// Every row is counted: as read, as not read, or by why it is left out.
function count({ rows: placed, unplaced, read, records, columns, described, outline, dismissed, copies, skipped: skippedRecords }) {
  const rows = (described ?? [...placed, ...unplaced]).filter((row) => row.state !== "dismissed");
  const skipped = rows.filter((row) => row.skipped).length;
  // A row that gives a record for each date may lose only some of them.
  const byRules = Math.max(skipped, skippedRecords);
  const leftOut = [byRules && `${byRules} left out by rules`, dismissed.length && notRecords(dismissed.length), copies.length && copiesOfRows(copies.length)];
  const line = (first, ...rest) => [el("strong", {}, first), ...rest.filter(Boolean).map((text) => ` · ${text}`)];
  if (described) return line(`${plural(records, "record")} found without marking`, ...leftOut, "save them as they are, or mark more fields on the page");
  if (isPage && !columns.length) return outline.length ? `The outlined list has ${plural(outline.length, "row")}, none marked yet` : "Nothing marked yet";
  if (!columns.length) return `${plural(placed.length, "row")}, none marked yet`;
  const held = rows.length - skipped - read;
  return line(`${read} of ${plural(rows.length - skipped, "row")} read`, records !== read && plural(records, "record"), held && `${held} not read`, ...leftOut);
}

function question({ field, text, example, options }) {
  const answer = ([label, settled]) => el("button", { onclick: () => send({ action: "answer", field, settled }) }, label);
  return el("div", { class: "notice warning actions" }, el("span", {}, `Is the ${field} “${example}” `, el("strong", {}, text)), options.map(answer));
}

function fieldItem({ name, type, many, answered, is_own: isOwn, can_be_list: canBeList, built_from: builtFrom }) {
  const control = (key, label) => ({ "data-key": `${key} ${name}`, "aria-label": label, title: label });
  const chip = { class: `chip ${colourOf(name)}`, dir: "auto" };
  const rename = ({ currentTarget: button }) => {
    const input = el("input", { value: name, maxlength: 60, dir: "auto", ...control("name", `A new name for ${name}`) });
    const finish = () => {
      input.onblur = null;
      const given = input.value.trim();
      if (given && given !== name) send({ action: "rename", field: name, name: given });
      else drawPanel();
    };
    input.onblur = finish;
    input.onkeydown = (event) => {
      if (event.key === "Escape") input.value = name;
      if (event.key !== "Escape" && event.key !== "Enter") return;
      event.preventDefault();
      finish();
    };
    button.replaceWith(input);
    input.select();
  };
  const retype = ({ target }) => send({ action: "type", field: name, type: target.value });
  const askAgain = () => send({ action: "answer", field: name, settled: {} });
  return el(
    "li",
    {},
    isOwn ? el("span", chip, name) : el("button", { ...control("name", `Rename ${name}`), ...chip, onclick: rename }, name),
    isOwn && el("small", { class: "quiet" }, "from the source"),
    builtFrom && el("small", { class: "quiet" }, `built from ${builtFrom.join(" and ")}`),
    !builtFrom && el("select", { ...control("type", `Type of ${name}`), onchange: retype }, store.types.map((option) => el("option", { selected: option === type }, option))),
    canBeList && listSwitch({ name, many }),
    fullness(name),
    answered && el("button", { ...control("ask", `Work out again how ${name} is written`), class: "plain", onclick: askAgain }, "↺"),
    el("button", { ...control("drop", `Remove the field ${name}`), class: "plain", onclick: () => send({ action: "drop", field: name }) }, "✕"),
  );
}

function fullness(name) {
  const { filled, records } = store.state;
  if (!Object.hasOwn(filled, name) || !records) return null;
  const title = `${filled[name]} of the ${plural(records, "record")} ${filled[name] === 1 ? "has" : "have"} this field`;
  return el("small", { class: filled[name] < records ? "fullness" : "fullness quiet", title }, `${filled[name]} of ${records}`);
}

function leftOutItem(name) {
  const restore = () => send({ action: "restore", field: name });
  return el("li", {}, el("button", { class: "plain", "data-key": `restore ${name}`, onclick: restore }, "Keep the source's ", el("bdi", {}, name)));
}

export function table(columns, rows) {
  const head = columns.map((name) => el("th", { scope: "col" }, el("span", { class: `chip ${colourOf(name)}`, dir: "auto" }, name)));
  const body = rows.map((row) => el("tr", {}, columns.map((name) => cell(row, name))));
  return el("table", { class: "listing" }, el("thead", {}, el("tr", {}, head)), el("tbody", {}, body));
}

function cell(row, name) {
  const [text = "", value] = [row.text, row.values].map((found) => (Object.hasOwn(found, name) ? found[name] : undefined));
  if (value && fieldNamed(name)?.type === "link") return el("td", { dir: "auto", class: "link", "data-field": name, "data-text": text }, linksOf(text, value));
  if (store.state.lists.includes(name)) return el("td", { dir: "auto", class: "list", "data-field": name, "data-text": text }, itemsOf(text, value));
  if (value && FOR_MACHINES.test(text)) return el("td", { class: "when", title: text, "data-field": name, "data-text": text }, value);
  const shown = text.length > LONGEST_CELL ? `${[...text].slice(0, LONGEST_CELL).join("")}…` : text;
  const width = text.length > LONG_CELL ? "long" : text.length <= SHORT_CELL && "when";
  return el("td", { dir: "auto", class: width, "data-field": name, "data-text": text }, shown, Boolean(value) && value !== text && el("small", { class: "value" }, value));
}
