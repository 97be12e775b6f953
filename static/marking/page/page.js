// Marking on a page: shown as it looks in a frame, or as plain text.

import { showPage } from "../../frame/frame.js";
import { byId, el, redraw } from "../dom.js";
import { listenToKeys } from "../keyboard.js";
import { MarkedRows } from "../marked_rows.js";
import { rowAt } from "../marks.js";
import { listenToPointer } from "../pointer.js";
import { deselect, onSelect, repaint, selection } from "../selection.js";
import { store } from "../store.js";
import { lookOf } from "../stretches.js";
import { toPoints, toUnits } from "../text.js";
import { smallButton, verdictOn } from "../verdict.js";
import { Elements } from "./elements.js";
import { FrameSurface } from "./frame_surface.js";
import { drawOverlay, pointAt } from "./overlay.js";
import { drawPaging, takeLink } from "./paging.js";
import { PlainSurface } from "./plain_surface.js";
import { showQuestion } from "./which_record.js";

const SELECTED_STYLE = "::highlight(selected) { background: #ffe066; color: black }";

const { part, text, view, is_detail: isDetail } = store.sample;
const frame = byId("page").querySelector("iframe");
const {
  document: page,
  texts,
  links,
  numbered,
} = await showPage(frame, { ...view, sheets: [...view.sheets, { css: SELECTED_STYLE }] });
const framed = new FrameSurface(frame, texts, text, part);
const elements = new Elements(framed, numbered);
const plain = new PlainSurface(byId("plain-page").firstElementChild, text, null, part);
const asked = new URLSearchParams(location.search).get("at");
const markedRows = new MarkedRows(show);

// The row that the bar is about is the one at this place. Rows are found afresh after each change; places stay.
let place = asked === null ? null : toUnits(text, Number(asked));
// The field of that row which the person asked to see.
let lit = null;
let isDrawing = false;
let shownNode;

const current = () => (byId("plain").checked ? plain : framed);
const startOf = (row) => toUnits(text, store.state.rows[row].place[0]);
const focusedRow = () => (place === null ? store.state.next : rowAt(framed, place));

export function draw(change) {
  drawPaging();
  drawAdvice();
  drawMarks();
  if (change && store.ask) showQuestion(current(), store.ask);
}

function drawMarks() {
  if (current() === plain) plain.draw();
  else drawOverlay(framed, elements, focusedRow(), lit);
}

function drawAdvice() {
  const { rows, next, columns, described } = store.state;
  const row = focusedRow();
  const isStarted = columns.length > 0 && !described;
  const goOn =
    next !== null && next !== row && isStarted && smallButton("next", "Show the row to mark next", () => goTo(next));
  const how = isDetail
    ? "Click or drag over a field to take from this page, and choose its name."
    : "Click or drag over a field of one record, such as its title, and choose its name.";
  const verdict =
    isStarted && rows[row]
      ? verdictOn(row)
      : [el("span", {}, isStarted ? "Click a guess to correct it, or mark a record that was missed." : how)];
  byId("advice").className = isStarted && rows[row] ? lookOf(rows[row]) : "";
  redraw(
    byId("advice"),
    verdict,
    goOn,
    isStarted && rows[row] && !isDetail && smallButton("show", "Show it", () => goTo(row)),
  );
  markedRows.draw(place === null ? null : row);
}

// With a field it only shows that, and the focus stays where it is.
export function goTo(row, field) {
  show(row, field);
  if (!field) current().focus({ preventScroll: true });
}

function show(row, field = null) {
  const { marks, guesses } = store.state.rows[row];
  const mark = [...marks, ...guesses].find((one) => one.field === field);
  place = startOf(row);
  lit = field;
  current().caret = [place, place];
  if (!mark) current().reveal(toUnits(text, store.state.rows[row].place[1]) - 1);
  current().reveal(mark ? toUnits(text, mark.start) : place);
  byId("advice").scrollIntoView({ block: "nearest" });
  drawAdvice();
  drawMarks();
}

// Of several stretches, as in a page of columns, the server gets the one that the person works in.
function stretchInView() {
  const stretches = current().stretchesInView();
  const longestFirst = stretches.toSorted(([from, to], [otherFrom, otherTo]) => otherTo - otherFrom - (to - from));
  const stretch = stretches.find(([from, to]) => from <= place && place <= to) ?? longestFirst[0] ?? [0];
  return stretch.map((index) => toPoints(text, index));
}

function drawSoon() {
  if (isDrawing) return;
  isDrawing = true;
  requestAnimationFrame(() => {
    isDrawing = false;
    drawMarks();
    if (selection) repaint();
  });
}

store.inView = stretchInView;
if (!isDetail) byId("advice").after(markedRows.element);
page.body.tabIndex = 0;
listenToPointer(page, (event) => takeLink(event, links) || elements.takeClick(event));
listenToKeys(page);
page.addEventListener("scroll", drawSoon, true);
page.addEventListener("pointermove", pointAt);
plain.element.addEventListener("scroll", drawSoon);
frame.addEventListener("restyled", drawSoon);
elements.keepIconsClickable(drawSoon);
const resizes = new ResizeObserver(drawSoon);
for (const element of [page.body, frame]) resizes.observe(element);

onSelect(() => {
  if (selection?.node !== shownNode) drawSoon();
  shownNode = selection?.node;
  if (!selection || selection.start === place) return;
  place = selection.start;
  lit = null;
  drawAdvice();
  // Drawing into the plain text would take the selection's place from under it.
  if (current() === framed) drawMarks();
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
