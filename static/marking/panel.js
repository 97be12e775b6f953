// Everything around the table and the source: the toolbar, the count, questions and the options.

import { copiesOfRows, notRecords } from "./dismissed.js";
import { byId, el, plural, redraw } from "./dom.js";
import { drawForEach } from "./lists.js";
import { drawOwnPage } from "./own_page.js";
import { showPane } from "./panes.js";
import { isPage, send, store } from "./store.js";

export function setUpPanel() {
  byId("undo").addEventListener("click", () => send({ action: "undo" }));
  byId("clean")?.addEventListener("click", () => startAgain({ action: "clean" }, "source", "suggest"));
  byId("suggest")?.addEventListener("click", () => startAgain({ action: "suggest" }, "table", "clean"));
  byId("lists")?.addEventListener("click", ({ target }) => {
    const { list, table } = target.closest("button")?.dataset ?? {};
    if (list) send({ action: "list", path: JSON.parse(list) });
    if (table) send({ action: "suggest", table: Number(table) });
  });
  byId("language").addEventListener("change", ({ target }) => send({ action: "language", language: target.value }));
}

// The two buttons take turns, so the focus goes from one to the other.
async function startAgain(change, pane, otherButton) {
  await send(change);
  if (store.failure) return;
  showPane(pane);
  if (document.activeElement.matches("body, #clean, #suggest")) byId(otherButton).focus();
}

export function drawPanel() {
  const { state, failure } = store;
  byId("undo").disabled = !state.can_undo;
  byId("discard").dataset.confirm = state.can_undo ? "Discard the marks made since the last save?" : "";
  byId("suggested").hidden = !state.is_suggested;
  if (byId("seen")) byId("seen").value = state.fingerprint;
  if (byId("clean")) {
    byId("clean").hidden = state.is_clean;
    byId("suggest").hidden = !state.is_clean;
  }
  byId("language").value = state.language;
  byId("problem").textContent = failure || state.problem;
  byId("problem").hidden = !(failure || state.problem);
  redraw(byId("count"), state.is_partial ? "Reading all rows…" : count(state));
  redraw(byId("questions"), state.questions.map(question));
  drawOwnPage();
  drawForEach();
}

// Every row is counted: as read, as not read, or by why it is left out.
function count({
  rows: placed,
  unplaced,
  read,
  records,
  columns,
  described,
  outline,
  dismissed,
  copies,
  skipped: skippedRecords,
}) {
  const rows = (described ?? [...placed, ...unplaced]).filter((row) => row.state !== "dismissed");
  const skipped = rows.filter((row) => row.skipped).length;
  // A row that gives a record for each date may lose only some of them.
  const byRules = Math.max(skipped, skippedRecords);
  const leftOut = [
    byRules && `${byRules} left out by rules`,
    dismissed.length && notRecords(dismissed.length),
    copies.length && copiesOfRows(copies.length),
  ];
  const line = (first, ...rest) => [el("strong", {}, first), ...rest.filter(Boolean).map((text) => ` · ${text}`)];
  if (described) {
    return line(
      `${plural(records, "record")} found without marking`,
      ...leftOut,
      "save them as they are, or mark more fields on the page",
    );
  }
  if (isPage && !columns.length) {
    return outline.length
      ? `The outlined list has ${plural(outline.length, "row")}, none marked yet`
      : "Nothing marked yet";
  }
  if (!columns.length) return `${plural(placed.length, "row")}, none marked yet`;
  const held = rows.length - skipped - read;
  return line(
    `${read} of ${plural(rows.length - skipped, "row")} read`,
    records !== read && plural(records, "record"),
    held && `${held} not read`,
    ...leftOut,
  );
}

function question({ field, text, example, options }) {
  const answer = ([label, settled]) =>
    el("button", { onclick: () => send({ action: "answer", field, settled }) }, label);
  return el(
    "div",
    { class: "notice warning actions" },
    el("span", {}, `Is the ${field} “${example}” `, el("strong", {}, text)),
    options.map(answer),
  );
}
