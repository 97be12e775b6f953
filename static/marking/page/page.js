// Marking on a page: shown as it looks in a frame, or as plain text.

import { showPage } from "../../frame/frame.js";
import { byId, el, redraw } from "../dom.js";
import { listenToKeys } from "../keyboard.js";
import { rowAt } from "../marks.js";
import { listenToPointer } from "../pointer.js";
import { deselect, onSelect, repaint, selection } from "../selection.js";
import { store } from "../store.js";
import { drawText } from "../stretches.js";
import { Surface } from "../surface.js";
import { toUnits } from "../text.js";
import { plainButton, verdictOn } from "../verdict.js";
import { Elements } from "./elements.js";
import { FrameSurface } from "./frame_surface.js";
import { drawOverlay } from "./overlay.js";
import { drawPaging, takeLink } from "./paging.js";
import { showQuestion } from "./which_record.js";

const { part, text, view, is_detail: isDetail } = store.sample;
const frame = byId("page").querySelector("iframe");
const { document: page, texts, links, numbered } = await showPage(frame, view);
const framed = new FrameSurface(frame, texts, text, part);
const elements = new Elements(framed, numbered);
const plain = new Surface(byId("plain-page").firstElementChild, text, null, part);
const asked = new URLSearchParams(location.search).get("at");

// The row that the bar is about is the one at this place. Rows are found afresh after each change; places stay.
let place = asked === null ? null : toUnits(text, Number(asked));
let isDrawing = false;
let shownNode;

const current = () => (byId("plain").checked ? plain : framed);
const startOf = (row) => toUnits(text, store.state.rows[row].place[0]);
const focusedRow = () => (place === null ? store.state.next : rowAt(framed, place));

export function draw(change) {
  drawPaging();
  drawAdvice();
  if (current() === plain) drawText(plain);
  else drawOverlay(framed, focusedRow(), elements);
  if (change && store.ask) showQuestion(current(), store.ask);
}

function drawAdvice() {
  const { rows, next, columns, described } = store.state;
  const row = focusedRow();
  const isStarted = columns.length > 0 && !described;
  const goOn = next !== null && next !== row && isStarted && plainButton("next", "Show the row to mark next", () => goTo(next));
  const how = isDetail ? "Click or drag over a field to take from this page, and choose its name." : "Click or drag over a field of one record, such as its title, and choose its name.";
  const verdict = isStarted && rows[row] ? verdictOn(row) : [el("span", {}, isStarted ? "Click a guess to correct it, or mark a record that was missed." : how)];
  byId("advice").className = isStarted ? (rows[row]?.state ?? "") : "";
  redraw(byId("advice"), verdict, goOn, isStarted && rows[row] && !isDetail && plainButton("show", "Show it", () => goTo(row)));
}

export function goTo(row) {
  place = startOf(row);
  current().caret = [place, place];
  current().reveal(place);
  byId("advice").scrollIntoView({ block: "nearest" });
  current().focus({ preventScroll: true });
  draw();
}

function drawSoon() {
  if (isDrawing) return;
  isDrawing = true;
  requestAnimationFrame(() => {
    isDrawing = false;
    drawOverlay(framed, focusedRow(), elements);
    if (selection) repaint();
  });
}

page.body.tabIndex = 0;
page.head.append(Object.assign(page.createElement("style"), { textContent: "::highlight(selected) { background: #ffe066; color: black }" }));
listenToPointer(page, (event) => takeLink(event, links) || elements.takeClick(event));
listenToKeys(page);
page.addEventListener("scroll", drawSoon, true);
frame.addEventListener("restyled", drawSoon);
elements.keepIconsClickable(drawSoon);
new ResizeObserver(drawSoon).observe(page.body);

onSelect(() => {
  if (selection?.node !== shownNode) drawSoon();
  shownNode = selection?.node;
  if (!selection || selection.start === place) return;
  place = selection.start;
  drawAdvice();
  drawOverlay(framed, focusedRow(), elements);
});

byId("plain").addEventListener("change", ({ target }) => {
  deselect();
  byId("page").hidden = target.checked;
  byId("plain-page").hidden = !target.checked;
  draw();
  if (place !== null) current().reveal(place);
});

const first = place ?? (store.state.rows.length && !isDetail ? startOf(store.state.next ?? 0) : null);
if (first !== null) {
  framed.caret = plain.caret = [first, first];
  framed.reveal(first);
  // The page's style sheets come later, and move things.
  frame.addEventListener("restyled", () => place === null && !selection && framed.reveal(first));
}
