import { setUpValueMenu } from "./data_values.js";
import { drawDismissed } from "./dismissed.js";
import { drawFurtherPages } from "./further_pages.js";
import { listenToKeys } from "./keyboard.js";
import { setUpMenu } from "./menu.js";
import { drawPanel, setUpPanel } from "./panel.js";
import { setUpPanes, showPane } from "./panes.js";
import { listenToPointer } from "./pointer.js";
import { setUpRuleMenu } from "./rule_menu.js";
import { drawRules } from "./rules.js";
import { repaint } from "./selection.js";
import { isBusy, isPage, send, settled, store, subscribe } from "./store.js";
import { drawTable, setUpTable } from "./table.js";

setUpPanes(store.state.columns.length && !location.search ? "table" : "source");
const view = await import(isPage ? "./page/page.js" : "./rows.js");

function showRow(row) {
  showPane("source");
  view.goTo(row);
}

function draw(change) {
  // Another tab has added rows to the sample, which this page has no text for.
  if (!isPage && store.state.rows.length !== store.sample.rows.length) return location.reload();
  drawPanel();
  drawTable(change);
  drawDismissed(showRow);
  drawRules();
  drawFurtherPages();
  view.draw(change);
  repaint();
}

setUpMenu();
setUpValueMenu();
setUpPanel();
setUpTable(view.goTo);
listenToPointer(document);
listenToKeys(document);
subscribe(draw);
draw();
setUpRuleMenu();

document.addEventListener("visibilitychange", () => document.hidden || send());
addEventListener("pageshow", (event) => event.persisted && send());
addEventListener("beforeunload", (event) => isBusy() && event.preventDefault());

// The next page must see the last mark.
for (const form of document.querySelectorAll("[data-leaves]")) {
  form.addEventListener("submit", (event) => {
    if (!isBusy()) return;
    event.preventDefault();
    settled().then(() => form.requestSubmit());
  });
}
